//! The pre-pass preserves the image, and is disabled where it would not.

use std::fs;

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, RenderJob, RenderMode},
    shader::{FrameInputs, PrePassDisabledReason},
};
use pollster::FutureExt;

use crate::{
    program::{compute_match_fraction, get_repository_path},
    shader::{compile_valid, run_with_large_stack},
    test_directory::TestDirectory,
};

/// Returns the fraction of pixels that match with and without the pre-pass, and the reason if it was disabled.
fn compare_render_modes(text: &str, size: &str) -> (f64, Option<String>) {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    let [default, direct] =
        ["", "--no-accel"].map(|flag| directory.render_image(&format!("a.wgsl --size {size} {flag}")));
    let timing = directory
        .run_marchpad(&format!("bench a.wgsl --size {size} --frames 1 --json"))
        .assert_exit(0, &[])
        .parse_json();
    (compute_match_fraction(&default, &direct, 8), timing["plain_reason"].as_str().map(String::from))
}

#[track_caller]
fn assert_pre_pass_preserves_image(scene: &str) {
    let text = fs::read_to_string(get_repository_path(&format!("tests/scenes/{scene}.wgsl"))).unwrap();
    let (match_fraction, disabled_reason) = compare_render_modes(&text, "1280x720");
    assert!(match_fraction >= 0.99, "{match_fraction}");
    assert_eq!(disabled_reason, None);
}

#[test]
fn the_pre_pass_preserves_a_fractal() {
    assert_pre_pass_preserves_image("fractal");
}

#[test]
fn the_pre_pass_preserves_terrain() {
    assert_pre_pass_preserves_image("terrain");
}

#[test]
fn the_pre_pass_preserves_thin_rods() {
    assert_pre_pass_preserves_image("rods");
}

#[test]
fn the_pre_pass_preserves_a_single_object() {
    assert_pre_pass_preserves_image("object");
}

#[test]
fn the_pre_pass_preserves_an_interior() {
    assert_pre_pass_preserves_image("interior");
}

#[test]
fn a_reflected_ray_does_not_use_the_pre_pass_depth() {
    let text = "fn scene(p: vec3f) -> f32 { return min(sphere(p, 1.0), p.y + 1.05); }
        fn shade(ray: Ray, hit: Hit) -> vec3f {
            let n = normal(hit.position);
            let second = march(Ray(hit.position + 0.01 * n, reflect(ray.direction, n)));
            return vec3f(f32(hit.found), f32(hit.found && second.found), 0.0);
        }";
    let (match_fraction, disabled_reason) = compare_render_modes(text, "320x180");
    assert!(match_fraction >= 0.99 && disabled_reason.is_none(), "{match_fraction} {disabled_reason:?}");
}

#[track_caller]
fn assert_pre_pass_disabled(text: &str, reason: &str) {
    let (match_fraction, disabled_reason) = compare_render_modes(text, "320x180");
    assert_eq!((match_fraction, disabled_reason.as_deref()), (1.0, Some(reason)));
}

#[test]
fn a_steep_field_disables_the_pre_pass() {
    assert_pre_pass_disabled(
        "fn scene(p: vec3f) -> f32 { return sphere(p * 3.0, 3.0); }",
        "the field is steeper than 1",
    );
}

#[test]
fn glow_accumulated_in_scene_disables_the_pre_pass() {
    let text = "var<private> glow: f32;
        fn scene(p: vec3f) -> f32 { glow += 0.02; return sphere(p, 1.0); }
        fn shade(ray: Ray, hit: Hit) -> vec3f { return vec3f(glow); }";
    assert_pre_pass_disabled(text, "`scene` uses a variable that the shader changes");
}

#[test]
fn glow_accumulated_by_the_marcher_disables_the_pre_pass() {
    let text = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }
        fn pixel(frag: vec2f) -> vec4f {
            let ray = camera(frag);
            var depth = head_start(ray.origin, ray.direction);
            var glow = 0.0;
            for (var i = 0; i < 40 && depth < 30.0; i++) {
                depth += scene(ray.origin + depth * ray.direction);
                glow += 0.03;
            }
            return vec4f(glow);
        }";
    assert_pre_pass_disabled(text, "a head start would change the image");
}

#[test]
fn a_pre_pass_that_the_driver_rejects_falls_back_to_direct_rendering() {
    run_with_large_stack(|| {
        let gpu = Gpu::new_headless().block_on().unwrap().with_module_transform(|module| {
            if module.global_variables.iter().any(|(_, global)| global.name.as_deref() == Some("marchpad_cones")) {
                module.entry_points[0].name = "missing".into();
            }
        });
        let program = compile_valid("fn scene(p: vec3f) -> f32 { return length(p) - 1.0; }");
        let job = RenderJob::new(program, FrameInputs::default(), UVec2::splat(16));
        let mut renderer = OffscreenRenderer::new(&gpu);
        let [accelerated, direct] =
            [RenderMode::PrePass, RenderMode::Direct].map(|mode| renderer.render_image(&job, mode).block_on().unwrap());
        assert_eq!(accelerated, (direct.0, Some(PrePassDisabledReason::NotBuilt)));
    });
}
