//! Noise, palettes, the camera and light. The scene is a unit sphere on a plane.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};
use pollster::FutureExt;

use super::{
    case::{Case, Property::*, SPHERE_ON_PLANE, assert_cases, create_2d_case, create_case},
    run_measure_pass,
};

fn create_noise_cases() -> Vec<Case> {
    let create_noise_case = |code, max_slope| create_case(Noise(max_slope), code, |_| 0.5);
    let hashes = ["hash1(p.x)", "hash2(p.xy)", "hash3(p)", "scatter2(p.xy).y", "scatter3(p).z"];
    let mut cases: Vec<_> = hashes.map(|code| create_noise_case(code, f64::INFINITY)).into();
    cases.extend([
        create_noise_case("noise2(4.0 * p.xy)", 4.0 * 2.2),
        create_noise_case("noise3(4.0 * p)", 4.0 * 2.6),
        create_noise_case("fbm2(4.0 * p.xy, 3)", 4.0 * 2.2 * 3.0),
        create_noise_case("fbm3(4.0 * p, 3)", 4.0 * 2.6 * 3.0),
        create_case(Equal, "fbm2(p.xy, 0) - noise2(p.xy) + hash3(-p) - hash3(vec3f(0.0) - p)", |_| 0.0),
        create_2d_case(Exact, "voronoi2(p.xy)", |p| {
            let squares = (-4..4).flat_map(|x| (-4..4).map(move |y| dvec3(x.into(), y.into(), 0.0)));
            super::geometry::find_minimum(
                squares.map(|square| (square + 0.18 + 0.64 * compute_scatter(square)).truncate().distance(p)),
            )
        }),
        create_case(Equal, "scatter3(p).z", |p| compute_scatter(p).z),
    ]);
    cases
}

/// Integer reference of the hash. Every adapter must match it, because saved scenes depend on it.
fn compute_scatter(p: DVec3) -> DVec3 {
    let bits = p.as_vec3().to_array().map(|x| x.to_bits() ^ (x.to_bits() >> 15));
    let terms = bits.into_iter().zip([0x9E37_79B1, 0x7FEB_352D, 0x2C1B_3C6D]);
    let seed = terms.fold(0, |sum: u32, (bits, stride)| sum.wrapping_add(bits.wrapping_mul(stride)));
    DVec3::from([0x68E3_1DA4, 0xB529_7A4D, 0x1B56_C4E9].map(|offset| {
        let rounds = [(16, 0x85EB_CA6B), (13, 0xC2B2_AE35), (16, 1)];
        let mixed = rounds
            .iter()
            .fold(seed.wrapping_add(offset), |x, &(shift, multiplier)| (x ^ (x >> shift)).wrapping_mul(multiplier));
        f64::from(mixed >> 8) / f64::from(1 << 24)
    }))
}

fn create_color_cases() -> Vec<Case> {
    let create_color_case = |code: &str, [r, g, b]: [f64; 3]| {
        create_case(Equal, format!("distance({code}, vec3f({r:?}, {g:?}, {b:?}))"), |_| 0.0)
    };
    vec![
        create_case(Equal, "palette(p.x, vec3f(0.5), vec3f(0.7), vec3f(2.0), vec3f(0.1)).g", |p| {
            (0.5 + 0.7 * (TAU * (2.0 * p.x + 0.1)).cos()).clamp(0.0, 1.0)
        }),
        create_color_case("rainbow(-2.0 / 3.0)", [0.41, 0.98, 0.41]),
        create_color_case("ramp(0.5, vec3f(0.0), vec3f(0.2, 0.4, 0.9), vec3f(1.0))", [0.2, 0.4, 0.9]),
        create_color_case("sunset(-3.0)", [0.14, 0.08, 0.34]),
        create_color_case("ocean(7.0)", [0.86, 0.98, 0.92]),
        create_color_case("hsv(1.0 / 12.0, 1.0, 1.0)", [1.0, 0.5, 0.0]),
        create_color_case("hsv(-0.5, 0.5, 0.8)", [0.4, 0.8, 0.8]),
        create_color_case("to_light(vec3f(-1.0, 0.5, 1.0))", [0.0, 0.2176, 1.0]),
        create_color_case("tone_map(vec3f(-1.0, 0.01, 1e30))", [0.0, 0.1233, 1.0]),
        create_color_case("vec3f(centred(vec2f(100.0, 25.0)), 0.0)", [1.0, -0.5, 0.0]),
        create_color_case("camera(vec2f(50.0)).origin", [0.0, 1.4, -4.8]),
        create_color_case(
            "look_at(vec2f(50.0), vec3f(3.0, 5.0, 0.0), vec3f(0.0, 1.0, 0.0), 2.0).origin",
            [3.0, 5.0, 0.0],
        ),
        create_color_case(
            "look_at(vec2f(100.0, 50.0), vec3f(5.0, 0.0, 0.0), vec3f(0.0), 0.75).direction",
            [-0.6, 0.0, 0.8],
        ),
        create_color_case(
            "look_at(vec2f(50.0, 100.0), vec3f(0.0, 5.0, 0.0), vec3f(0.0), 0.75).direction",
            [0.0, -0.6, 0.8],
        ),
    ]
}

fn create_light_cases() -> Vec<Case> {
    let create_condition_case = |code: &str| create_case(Equal, format!("f32({code})"), |_| 1.0);
    let ray = "Ray(vec3f(0.0, 0.0, -5.0), vec3f(0.0, 0.0, 1.0))";
    let up = "vec3f(0.0, 1.0, 0.0)";
    let format_daylight_call =
        |x: f64| format!("daylight({ray}, Hit(true, vec3f({x:?}, -1.0, 0.5), 5.0, 1), paint(p)).r");
    vec![
        create_case(Equal, format!("march({ray}).depth + head_start(p, {up})"), |_| 4.0),
        create_condition_case("distance(normal(vec3f(0.6, 0.8, 0.0)), vec3f(0.6, 0.8, 0.0)) < 0.002"),
        create_case(Equal, format!("fresnel(vec3f(0.0, p.y, 0.0), {up})"), |p| {
            0.04 + 0.96 * (1.0 + p.y).clamp(0.0, 1.0).powi(5)
        }),
        create_condition_case(&format!("all(visibility(vec3f(9.0, -1.0, 0.0), {up}, {up}) > vec2f(0.99))")),
        create_condition_case(&format!("all(visibility(vec3f(0.5, -1.0, 0.0), {up}, {up}) < vec2f(0.01, 0.6))")),
        create_condition_case(&format!("{} > 4.0 * {}", format_daylight_call(-3.0), format_daylight_call(1.0))),
        create_condition_case(&format!("sky_light({up}).b > 2.0 * sky_light({up}).r")),
        create_condition_case(&format!(
            "distance(shade({ray}, Hit(false, p, 100.0, 1)), tone_map(sky_light(vec3f(0.0, 0.0, 1.0)))) < 0.001"
        )),
    ]
}

pub fn create_cases() -> Vec<Case> {
    [create_noise_cases(), create_color_cases(), create_light_cases()].into_iter().flatten().collect()
}

#[test]
fn noise_color_and_light_functions_meet_their_contracts() {
    assert_cases(&create_cases());
}

#[test]
fn the_edge_of_a_shadow_brightens_with_no_bands() {
    // The sphere's shadow on the plane ends near x = 2, and its soft edge by x = 2.8.
    let sweep = "fn marchpad_measure(index: u32) -> vec4f {
        let p = vec3f(1.8 + 0.005 * f32(index), -1.0, 0.0);
        return vec4f(visibility(p, vec3f(0.0, 1.0, 0.0), vec3f(-0.6, 0.8, 0.0)), 0.0, 0.0);
    }";
    let light: Vec<_> =
        run_measure_pass(&[SPHERE_ON_PLANE, sweep].concat(), 200).iter().map(|measured| measured[0]).collect();
    assert!(light[0] == 0.0 && light[199] == 1.0, "{light:?}");
    let slopes: Vec<_> = light.windows(2).map(|pair| pair[1] - pair[0]).collect();
    // Banding shows as a discontinuity in the slope of the light.
    let max_slope_change = slopes.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    assert!(
        slopes.iter().all(|&slope| slope >= 0.0) && max_slope_change < 0.003,
        "a slope change of {max_slope_change} in {slopes:?}"
    );
}

#[test]
fn a_field_divided_for_safety_is_lit_like_the_exact_one() {
    let [exact, halved] = ["1.0", "2.0"].map(|divisor| {
        let text = format!("fn scene(p: vec3f) -> f32 {{ return min(sphere(p, 1.0), p.y + 1.0) / {divisor}; }}");
        crate::program::render_source(&text, "--size 48x48")
    });
    assert!(crate::program::compute_match_fraction(&exact, &halved, 6) > 0.95);
}

#[test]
fn fog_does_not_affect_a_model_at_any_zoom_and_hides_the_far_limit() {
    let text = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }
        fn paint(p: vec3f) -> vec3f { return vec3f(0.0); }
        fn marchpad_measure(index: u32) -> vec4f {
            let ray = Ray(vec3f(0.0, 0.0, -5.0), vec3f(0.0, 0.0, 1.0));
            let depths = vec3f(1.0, 1.0 + 5.0 / frame.zoom, 99.9);
            return vec4f(shade(ray, Hit(index < 3u, vec3f(0.0, 0.0, -1.0), depths[index % 3u], 1)), 0.0);
        }";
    for zoom in [2.0, 1.0, 0.5, 0.1] {
        let mut job = super::create_job(text, glam::UVec2::splat(100));
        job.inputs.view.zoom = zoom;
        let measured =
            crate::shader::run_with_large_stack(|| super::create_renderer().run_measure_pass(&job, 4).block_on())
                .unwrap();
        let [near, model, last, sky] = [0, 1, 2, 3].map(|index| measured[index][2]);
        assert!((model - near).abs() < 0.004 && (last - sky).abs() < 0.004 && sky > 3.0 * near, "{zoom}: {measured:?}");
    }
}

#[test]
fn sunlight_fades_smoothly_at_the_terminator() {
    // From 0.3 radians before the terminator, to the terminator.
    let sweep = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }
    fn marchpad_measure(index: u32) -> vec4f {
        let sun = normalize(vec3f(-0.74, 0.46, -0.46));
        let angle = 0.1 * f32(3u - index);
        let p = sin(angle) * sun + cos(angle) * normalize(vec3f(sun.z, 0.0, -sun.x));
        return vec4f(daylight(Ray(5.0 * p, -p), Hit(true, p, 4.0, 1), vec3f(1.0)), 0.0);
    }";
    let red: Vec<_> = run_measure_pass(sweep, 4).iter().map(|light| light[0]).collect();
    assert!(red.is_sorted_by(|a, b| a > b) && red[2] - red[3] < 0.3 * (red[0] - red[1]), "{red:?}");
}
