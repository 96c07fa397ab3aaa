//! Which marchers use the pre-pass, and that it never changes their image.

use std::fs;

use glam::{IVec2, UVec2};
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, Pixels, RenderJob, RenderMode},
    shader::{FrameInputs, Params, PrePassDisabledReason, compile},
};
use pollster::FutureExt;

use crate::{
    program::{compute_match_fraction, get_repository_path},
    shader::{compile_valid, run_with_large_stack},
    test_directory::TestDirectory,
};

const SPHERE_SCENE: &str = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }\n";
const GROUND_SCENE: &str = "fn scene(p: vec3f) -> f32 { return min(sphere(p, 1.0), p.y + 1.0); }\n";
const SAMPLE_STATEMENT: &str = "let gap = scene(ray.origin + depth * ray.direction);";

/// Returns a shader that runs `march` and outputs `color`. `march` can read `ray` and set `depth`, `hit` and `extra`.
fn create_shader(scene: &str, march: &str, color: &str) -> String {
    format!(
        "{scene}fn pixel(frag: vec2f) -> vec4f {{
            let ray = camera(frag);
            var depth = head_start(ray.origin, ray.direction);
            var hit = false;
            var extra = 0.0;
            {march}
            let lit = 0.6 + 0.3 * normal(ray.origin + depth * ray.direction);
            let sky = vec3f(0.1 + 0.1 * ray.direction.y);
            return vec4f({color}, 1.0);
        }}"
    )
}

fn create_loop(limit: &str, hit_test: &str, step: &str) -> String {
    format!(
        "for (var i = 0; i < {limit} && depth < 20.0; i++) {{ {SAMPLE_STATEMENT} if {hit_test} {{ hit = true; break; }} {step} }}"
    )
}

fn get_disabled_reason(text: &str) -> Option<PrePassDisabledReason> {
    run_with_large_stack(|| compile_valid(text).analyze_marcher(&Params::new()).err())
}

#[test]
fn an_outline_a_glow_and_the_end_of_a_miss_are_drawn_as_without_the_pre_pass() {
    let directory = TestDirectory::new();
    for name in ["outline.wgsl", "glow.wgsl", "miss.wgsl"] {
        let text = fs::read_to_string(get_repository_path(&format!("tests/cases/{name}"))).unwrap();
        assert_eq!(get_disabled_reason(&text), Some(PrePassDisabledReason::ImageMismatch), "{name}");
        directory.write_file(name, text);
        let [default, direct] =
            ["", "--no-accel"].map(|flag| directory.render_image(&format!("{name} --size 1280x720 {flag}")));
        assert_eq!(compute_match_fraction(&default, &direct, 0), 1.0, "{name}");
    }
}

#[test]
fn an_image_that_depends_on_the_hit_alone_keeps_the_pre_pass() {
    let standard = create_loop("100", "gap < 0.001", "depth += gap;");
    let accumulating = create_loop("100", "gap < 0.001", "depth += gap; extra += gap;");
    let cases = [
        (standard.as_str(), "select(sky, lit, hit)"),
        (&standard, "select(sky, lit, depth < 20.0)"),
        (&standard, "lit * f32(hit)"),
        (&standard, "mix(lit, sky, smoothstep(5.0, 20.0, depth))"),
        (&standard, "vec3f(min(depth, 20.0) / 20.0)"),
        (&standard, "vec3f(exp(-0.5 * depth))"),
        (&accumulating, "select(sky, lit, hit) + 0.0 * extra"),
    ];
    for (march, color) in cases {
        assert_eq!(get_disabled_reason(&create_shader(SPHERE_SCENE, march, color)), None, "{color}");
    }
    let supersampled = "fn pixel(frag: vec2f) -> vec4f {
        var sum = vec3f(0.0);
        for (var i = 0; i < 4; i++) {
            let ray = camera(frag + 0.25 * f32(i));
            sum += shade(ray, march(ray));
        }
        return vec4f(sum / 4.0, 1.0);
    }";
    assert_eq!(get_disabled_reason(&format!("{SPHERE_SCENE}{supersampled}")), None);
}

#[test]
fn an_image_that_can_show_the_path_of_the_march_gets_no_pre_pass() {
    let sliders = "const zero = 0.0; // @slider 0..1\nconst limit = 100; // @slider 1..200\n";
    let with_step = |step| create_loop("100", "gap < 0.001", step);
    let (standard, shaded) = (with_step("depth += gap;"), "select(sky, lit, hit)");
    let cases = [
        (standard.clone(), "lit"),
        (standard.clone(), "vec3f(3.0 / depth)"),
        (standard.clone(), "vec3f(exp(-0.1 * depth))"),
        (standard.clone(), "select(zero * lit, lit, hit)"),
        (standard.clone(), "select(sky, lit, depth < 25.0)"),
        (standard.clone(), "vec3f(dpdx(min(depth, 20.0)))"),
        (standard.clone(), "select(sky, lit, hit) + extra"),
        (with_step("extra += 0.01; depth += gap;"), "select(sky, lit - extra, hit)"),
        (with_step("extra = gap; depth += gap;"), "select(sky, lit * extra, hit)"),
        (with_step("if gap < 0.05 { extra = 1.0; } depth += gap;"), "select(sky + extra, lit, hit)"),
        (with_step("if gap < 0.05 { discard; } depth += gap;"), shaded),
        (with_step("if i == 5 { extra = 1.0; } depth += gap;"), "select(sky, lit * extra, hit)"),
        (with_step("depth += 1.2 * gap;"), shaded),
        (with_step("depth += gap; depth += gap;"), shaded),
        (with_step("depth += max(gap, 0.05);"), shaded),
        (with_step("depth += 0.1;"), shaded),
        (create_loop("100", "gap < 0.05", "depth += gap;"), shaded),
        (create_loop("100", "min(gap, ray.origin.y + depth * ray.direction.y) < 0.001", "depth += gap;"), shaded),
        (create_loop("8", "gap < 0.001", "depth += gap;"), shaded),
        (create_loop("limit", "gap < 0.001", "depth += gap;"), shaded),
        (standard.replace("ray.direction)", "ray.direction + vec3f(0.0, 0.5, 0.0))"), shaded),
    ];
    for (index, (march, color)) in cases.into_iter().enumerate() {
        // This case alone shows the head start itself.
        let march = if color.ends_with("+ extra") { format!("extra = depth; {march}") } else { march };
        let text = format!("{sliders}{}", create_shader(SPHERE_SCENE, &march, color));
        assert_eq!(get_disabled_reason(&text), Some(PrePassDisabledReason::ImageMismatch), "case {index}:\n{text}");
    }
}

/// Draws with and without the pre-pass, checks that the images agree, and returns whether the pre-pass ran.
#[track_caller]
pub(super) fn compare_with_direct(renderer: &mut OffscreenRenderer, text: &str) -> bool {
    let mut job = RenderJob::new(compile(text).unwrap(), FrameInputs::default(), UVec2::new(480, 270));
    job.options.allows_automatic_head_start = true;
    let (default, disabled_reason) = renderer.render_image(&job, RenderMode::PrePass).block_on().unwrap();
    let (direct, _) = renderer.render_image(&job, RenderMode::Direct).block_on().unwrap();
    let match_fraction = compute_match_fraction(&default, &direct, 8);
    assert!(match_fraction >= 0.999, "{match_fraction} of the pixels agree:\n{text}");
    let get_color = |image: &Pixels, position: IVec2| {
        let position = position.clamp(IVec2::ZERO, image.size.as_ivec2() - 1).as_uvec2();
        image.rgba[(position.y * image.size.x + position.x) as usize]
    };
    let differs = |first: [u8; 4], second: [u8; 4]| (0..3).any(|channel| first[channel].abs_diff(second[channel]) > 8);
    for position in (0..direct.rgba.len() as i32).map(|index| IVec2::new(index % 480, index / 480)) {
        let color = get_color(&direct, position);
        let mut neighbors = (0..9).map(|index| get_color(&direct, position + IVec2::new(index % 3, index / 3) - 1));
        let is_accepted =
            !differs(color, get_color(&default, position)) || neighbors.any(|other| differs(color, other));
        assert!(is_accepted, "pixel {position} differs away from any silhouette:\n{text}");
    }
    disabled_reason.is_none()
}

#[test]
fn a_marcher_runs_out_of_steps_at_the_same_pixels_with_a_head_start() {
    run_with_large_stack(|| {
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
        for step in ["depth += gap;", "depth += 0.5 * gap;"] {
            let march = format!("attempts += 0.25; {}", create_loop("40", "gap < 0.001", step));
            let text = create_shader(GROUND_SCENE, &march, "select(sky, lit, hit) * attempts");
            assert!(compare_with_direct(&mut renderer, &format!("var<private> attempts: f32 = 0.75;\n{text}")));
        }
    });
}

/// A random marcher. Only one that accumulates a value or shows the end of a miss is `is_path_dependent`.
pub(super) fn generate_shader(rng: &mut fastrand::Rng, is_path_dependent: bool) -> String {
    let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
    let scene = pick(&[
        SPHERE_SCENE,
        GROUND_SCENE,
        "fn scene(p: vec3f) -> f32 { return sphere(floor_mod3(p, vec3f(4.0)) - 2.0, 0.6); }\n",
        "fn scene(p: vec3f) -> f32 { return min(torus(p, 1.2, 0.05), sphere(p - vec3f(2.0, 0.0, 4.0), 0.7)); }\n",
    ]);
    let limit = pick(&["48", "100", "300"]);
    let hit_test =
        pick(&["gap < 0.001", "abs(gap) < 0.0005", "gap <= 0.0002 * depth", "0.0001 + depth * 0.0001 > gap"]);
    let step = pick(&["depth += gap;", "depth = 0.8 * gap + depth;", "depth += gap / 2.0;"]);
    let shaded =
        pick(&["select(sky, lit, hit)", "mix(sky, lit, f32(hit))", "select(sky, lit * exp(-0.03 * depth), hit)"]);
    let accumulation = pick(&[
        "",
        "extra += 0.01;",
        "extra += 0.05 * exp(-5.0 * gap);",
        "extra = max(extra, step(gap, 0.08));",
        "if gap < 0.3 { extra = 0.3; }",
    ]);
    let color = match (is_path_dependent, accumulation) {
        (false, _) => shaded.to_owned(),
        (true, "") => "select(fract(ray.origin + depth * ray.direction), lit, hit)".to_owned(),
        (true, _) => format!("{shaded} + {}", pick(&["extra", "extra * f32(hit)", "select(extra, 0.0, hit)"])),
    };
    let march = match rng.usize(..3) {
        0 => create_loop(limit, hit_test, &format!("{accumulation} {step}")),
        1 => format!(
            "var i = {limit}; while !hit && i > 0 && depth < 20.0 {{ {SAMPLE_STATEMENT} hit = {hit_test}; {accumulation} {step} i--; }}"
        ),
        _ => format!(
            "var i = 0u; loop {{ {SAMPLE_STATEMENT} if {hit_test} {{ hit = true; break; }} {accumulation} {step} if depth > 20.0 {{ break; }}
            continuing {{ i++; break if i == {limit}u; }} }}"
        ),
    };
    create_shader(scene, &march, &color)
}

#[test]
fn random_marchers_draw_the_same_image_with_and_without_the_pre_pass() {
    run_with_large_stack(|| {
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
        let mut rng = fastrand::Rng::with_seed(12);
        for index in 0..300 {
            let is_path_dependent = index % 3 == 0;
            let text = generate_shader(&mut rng, is_path_dependent);
            let uses_pre_pass = if index < 18 {
                compare_with_direct(&mut renderer, &text)
            } else {
                get_disabled_reason(&text).is_none()
            };
            assert_eq!(uses_pre_pass, !is_path_dependent, "{text}");
        }
    });
}
