//! Combining, modifying, moving and repeating shapes, each against the distance to what should result.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};

use super::{
    case::{Case, Property::*, assert_cases, create_2d_case, create_case},
    geometry::{
        compute_segment_distance, create_convex_hull_sdf, create_polygon_sdf, find_minimum, generate_radial_vertices,
        get_box_vertices, revolve_sdf, sample_arc, to_vertices,
    },
};

const BOX_HALF_SIZE: DVec3 = dvec3(0.9, 0.5, 0.2);

/// The polynomial smooth minimum as a blend of the two, which is not how the library writes it.
fn compute_smooth_min(a: f64, b: f64, k: f64) -> f64 {
    if k <= 0.0 {
        return a.min(b);
    }
    let weight = (0.5 + 0.5 * (b - a) / k).clamp(0.0, 1.0);
    b + (a - b) * weight - k * weight * (1.0 - weight)
}

fn create_blend_cases() -> Vec<Case> {
    let pair = "circle(p.xy + vec2f(0.5, 0.0), 1.0), circle(p.xy - vec2f(0.5, 0.0), 1.0)";
    let sample_left_arc = |from, to| sample_arc((-0.5, 0.0), 1.0, from, to);
    let sample_right_arc = |from, to| sample_arc((0.5, 0.0), 1.0, from, to);
    let mut cases = vec![
        create_2d_case(
            ExactOutside,
            &format!("unite({pair})"),
            create_polygon_sdf(sample_left_arc(60.0, 300.0).chain(sample_right_arc(-120.0, 120.0))),
        ),
        create_2d_case(
            ExactInside,
            &format!("intersect({pair})"),
            create_polygon_sdf(sample_left_arc(-60.0, 60.0).chain(sample_right_arc(120.0, 240.0))),
        ),
        create_2d_case(
            ExactInside,
            &format!("subtract({pair})"),
            create_polygon_sdf(sample_left_arc(60.0, 300.0).chain(sample_right_arc(240.0, 120.0))),
        ),
        create_case(Equal, "blend_share(p.x, p.y, 0.5)", |p| {
            (compute_smooth_min(p.x, p.y + 1e-7, 0.5) - compute_smooth_min(p.x, p.y, 0.5)) / 1e-7
        }),
    ];
    for k in [-1.0, 0.0, 1e-30, 0.6, 50.0, 1e30] {
        // At a huge `k`, f32 has no digits left for a slope.
        let property = if k > 1.0 { Equal } else { Lipschitz };
        let forms = [
            ("smin_poly", 1.0, 1.0),
            ("smooth_unite", 1.0, 1.0),
            ("smooth_intersect", -1.0, -1.0),
            ("smooth_subtract", -1.0, 1.0),
        ];
        cases.extend(forms.map(|(name, a, b)| {
            create_case(property, format!("{name}(p.x, p.y, {k:e}f)"), move |p| {
                a * compute_smooth_min(a * p.x, b * p.y, k)
            })
        }));
    }
    for (property, k) in [(Equal, -1.0), (Equal, 0.0), (Lipschitz, 1.0), (Lipschitz, 5.0), (Lipschitz, 200.0)] {
        let rate = f64::max(k, 1e-6);
        let compute_reference = move |p: DVec3| -((-rate * p.x).exp() + (-rate * p.y).exp()).ln() / rate;
        cases.push(create_case(property, format!("smin_exp(p.x, p.y, {k:?})"), compute_reference));
    }
    cases.push(create_case(Lipschitz, "smin_exp(p.x, p.y, 1e30)", |p| p.x.min(p.y)));
    cases.push(create_case(Equal, "smin_exp(1e30, p.x, 1e30) + smin_poly(p.y, 1e30, 0.0)", |p| p.x + p.y));
    cases
}

fn create_modifier_cases() -> Vec<Case> {
    let box_sdf = create_convex_hull_sdf(get_box_vertices(BOX_HALF_SIZE));
    let list_slab_vertices = |z| generate_radial_vertices(3, &[1.0]).map(move |corner| corner.extend(z));
    let stretched = create_convex_hull_sdf(get_box_vertices(dvec3(0.7, 0.3, 0.5)));
    vec![
        create_case(Exact, "rounded(box(p, vec3f(0.9, 0.5, 0.2)), 0.3)", move |p| box_sdf(p) - 0.3),
        create_case(Exact, "shell(sphere(p, 1.0), 0.4)", |p| (p.length() - 1.2).max(0.8 - p.length())),
        create_case(
            Exact,
            "extrude(polygon(p.xy, 1.0, 3), p.z, 0.4)",
            create_convex_hull_sdf(list_slab_vertices(0.4).chain(list_slab_vertices(-0.4)).collect()),
        ),
        create_case(
            Exact,
            "rhombus(revolve(p, 1.0), vec2f(0.5, 0.7))",
            revolve_sdf(create_polygon_sdf(to_vertices([(0.5, 0.0), (1.0, 0.7), (1.5, 0.0), (1.0, -0.7)]))),
        ),
        create_case(ExactOutside, "sphere(elongate(p, vec3f(0.7, 0.3, 0.5)), 0.6)", move |p| stretched(p) - 0.6),
    ]
}

fn create_transform_cases() -> Vec<Case> {
    let create_rotation_case = |call: &str, axis: DVec3| {
        let inverse_rotation = DQuat::from_axis_angle(axis.normalize(), -0.7);
        let box_sdf = create_convex_hull_sdf(
            get_box_vertices(BOX_HALF_SIZE).into_iter().map(|corner| inverse_rotation * corner).collect(),
        );
        create_case(Exact, format!("box({call}, vec3f(0.9, 0.5, 0.2))"), box_sdf)
    };
    let create_warp_case = |name: &str, get_rotation: fn(DVec3) -> DQuat| {
        let box_sdf = create_convex_hull_sdf(get_box_vertices(BOX_HALF_SIZE));
        create_case(Lipschitz, format!("box({name}(p, 1.5), vec3f(0.9, 0.5, 0.2)) / (1.0 + 1.5 * 1.03)"), move |p| {
            box_sdf(get_rotation(p) * p) / (1.0 + 1.5 * 1.03)
        })
    };
    vec![
        create_rotation_case("vec3f(rotate2(p.xy, 0.7), p.z)", DVec3::Z),
        create_rotation_case("rotate_x(p, 0.7)", DVec3::X),
        create_rotation_case("rotate_y(p, 0.7)", DVec3::Y),
        create_rotation_case("rotate_z(p, 0.7)", DVec3::Z),
        create_rotation_case("rotate_about(p, vec3f(1.0, 2.0, -3.0), 0.7)", dvec3(1.0, 2.0, -3.0)),
        create_case(Exact, "sphere(mirror3(p, vec3f(2.0, 0.0, 2.0)) - vec3f(1.0, 0.5, 0.0), 0.6)", |p| {
            p.distance(dvec3(1.0, 0.5, 0.0)).min(p.distance(dvec3(0.0, 0.5, -1.0))) - 0.6
        }),
        create_2d_case(Exact, "circle(mirror2(p.xy, vec2f(1.0, -1.0)) - vec2f(1.0, 0.0), 0.6)", |p| {
            p.distance(DVec2::X).min(p.distance(DVec2::Y)) - 0.6
        }),
        create_warp_case("twist", |p| DQuat::from_rotation_y(1.5 * p.y)),
        create_warp_case("bend", |p| DQuat::from_rotation_z(1.5 * p.x)),
    ]
}

/// Returns the SDF of spheres of radius 0.3 at every combination of `xs`, `ys` and `zs`.
fn create_spheres_sdf(xs: &'static [f64], ys: &'static [f64], zs: &'static [f64]) -> impl Fn(DVec3) -> f64 {
    let list_points_at_x = move |x| ys.iter().flat_map(move |&y| zs.iter().map(move |&z| dvec3(x, y, z)));
    let centers: Vec<_> = xs.iter().copied().flat_map(list_points_at_x).collect();
    move |p| find_minimum(centers.iter().map(|center| center.distance(p))) - 0.3
}

fn create_repetition_cases() -> Vec<Case> {
    const ONES: &[f64] = &[-2.0, -1.0, 0.0, 1.0, 2.0];
    const HALVES: &[f64] = &[-1.5, -0.5, 0.5, 1.5];
    const WIDE: &[f64] = &[-1.5, 0.0, 1.5];
    let create_disc_case = |code, xs, ys| {
        let spheres_sdf = create_spheres_sdf(xs, ys, &[0.0]);
        create_2d_case(Exact, code, move |p| spheres_sdf(p.extend(0.0)))
    };
    let compute_spoke_distance = |p: DVec2, index: u32| {
        let direction = DVec2::from_angle(TAU * f64::from(index) / 7.0).extend(0.0);
        compute_segment_distance(p.extend(0.0), 0.6 * direction, 1.3 * direction)
    };
    vec![
        create_case(Equal, "floor_mod(p.x, 0.5)", |p| p.x.rem_euclid(0.5)),
        create_disc_case("circle(floor_mod2(p.xy, vec2f(1.0, 2.0)) - vec2f(0.5, 1.0), 0.3)", HALVES, &[-1.0, 1.0]),
        create_case(Exact, "sphere(floor_mod3(p, vec3f(1.0)) - 0.5, 0.3)", create_spheres_sdf(HALVES, HALVES, HALVES)),
        create_case(Exact, "sphere(repeat3(p, vec3f(1.0, 0.0, 1.5)), 0.3)", create_spheres_sdf(ONES, &[0.0], WIDE)),
        create_disc_case("circle(repeat2(p.xy, vec2f(1.5, 1.0)), 0.3)", WIDE, ONES),
        create_case(
            Exact,
            "sphere(repeat_limited3(p, vec3f(1.0, 1.0, 0.7), vec3i(2, 0, 3)), 0.3)",
            create_spheres_sdf(&[-0.5, 0.5], &[0.0], &[-0.7, 0.0, 0.7]),
        ),
        create_disc_case("circle(repeat_limited2(p.xy, vec2f(1.0), vec2i(4, 1)), 0.3)", HALVES, &[0.0]),
        create_2d_case(Exact, "segment(repeat_polar(p.xy, 7), vec2f(0.6, 0.0), vec2f(1.3, 0.0), 0.2)", move |p| {
            find_minimum((0..7).map(|index| compute_spoke_distance(p, index))) - 0.2
        }),
        create_case(Equal, "dot(cell_index3(p, vec3f(0.7, 0.0, 0.9)), vec3f(1.0, 10.0, 100.0))", |p| {
            (p.x / 0.7).round() + 100.0 * (p.z / 0.9).round()
        }),
        create_case(Equal, "dot(cell_index2(p.xy, vec2f(0.7)), vec2f(1.0, 10.0))", |p| {
            (p.xy() / 0.7).round().dot(dvec2(1.0, 10.0))
        }),
    ]
}

pub fn create_cases() -> Vec<Case> {
    [create_blend_cases(), create_modifier_cases(), create_transform_cases(), create_repetition_cases()]
        .into_iter()
        .flatten()
        .collect()
}

#[test]
fn operators_give_the_distance_to_the_shape_they_make() {
    assert_cases(&create_cases());
}
