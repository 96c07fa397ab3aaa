//! `probe` and `distance`, compared with analytic results.

use glam::{DVec3, UVec2};
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, RenderJob, xray::DiagramOptions},
    shader::FrameInputs,
};
use pollster::FutureExt;
use serde_json::Value;

use super::{MARCH_FOR_LOOP, SPHERE_SCENE, create_custom_marcher};
use crate::{
    program::create_pixel_shader,
    shader::{compile_valid, run_with_large_stack},
    test_directory::TestDirectory,
};

fn run_probe(text: &str, pixel: &str) -> Value {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    directory
        .run_marchpad(&format!("probe a.wgsl --size 101x101 --pixel {pixel} --json"))
        .assert_exit(0, &[])
        .parse_json()
}

fn parse_vector(value: &Value) -> DVec3 {
    serde_json::from_value::<[f64; 3]>(value.clone()).unwrap().into()
}

fn list_step_distances(trace: &Value) -> Vec<f64> {
    trace["steps"].as_array().unwrap().iter().map(|step| step["distance"].as_f64().unwrap()).collect()
}

/// Asserts that `trace` matches an f64 march toward the unit sphere from distance 5, along a ray that passes
/// `ray_offset` from its center.
#[track_caller]
fn assert_matches_sphere_trace(trace: &Value, ray_offset: f64, is_hit: impl Fn(f64, f64) -> bool) {
    let (mut expected, mut depth) = (Vec::new(), 0.0);
    loop {
        let distance = ray_offset.hypot((25.0 - ray_offset * ray_offset).sqrt() - depth) - 1.0;
        expected.push(distance);
        if is_hit(distance, depth) {
            break;
        }
        depth += distance;
    }
    let actual = list_step_distances(trace);
    assert!(
        actual.len() == expected.len() && actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "{actual:?} {expected:?}"
    );
    assert_eq!(trace["ending"], "hit");
    assert!(parse_vector(&trace["normal"]).distance(parse_vector(&trace["last"]["position"])) < 0.01);
}

#[test]
fn the_library_marcher_matches_an_analytic_sphere_trace() {
    let is_hit = |distance, depth| distance < 0.0001 + 0.0002 * depth;
    assert_matches_sphere_trace(&run_probe(SPHERE_SCENE, "50,50"), 0.0, is_hit);
    assert_matches_sphere_trace(&run_probe(SPHERE_SCENE, "70,50"), 5.0 * (40.0 / 101.0 / 2.4f64).atan().sin(), is_hit);
}

#[test]
fn custom_marchers_match_an_analytic_sphere_trace() {
    let helper = format!(
        "{SPHERE_SCENE}fn map(p: vec3f) -> f32 {{ var q = p; for (var i = 0; i < 2; i++) {{ q = -q; }} return scene(q); }}
        fn walk(start: vec3f, ray: vec3f) -> vec3f {{
            var p = start;
            loop {{ let d = map(p); if d < 0.001 || d > 50.0 {{ return p; }} p += d * ray; }}
            return p;
        }}"
    );
    for text in [
        create_custom_marcher(SPHERE_SCENE, MARCH_FOR_LOOP),
        "fn scene(p: vec3f) -> vec2f { return vec2f(length(p) - 1.0, 7.0); }\n".to_owned()
            + &create_custom_marcher("fn map(p: vec3f) -> f32 { return SCENE(p).x; }", MARCH_FOR_LOOP)
                .replace("scene(", "map(")
                .replace("SCENE", "scene"),
        create_custom_marcher(
            SPHERE_SCENE,
            "var d = scene(p); while d >= 0.001 && d < 50.0 { p += d * ray; d = scene(p); }",
        ),
        create_custom_marcher(SPHERE_SCENE, &format!("p.x += 0.0 * scene(vec3f(9.0)); {MARCH_FOR_LOOP}")),
        create_custom_marcher(
            &helper,
            "for (var bounce = 0; bounce < 2; bounce++) { p = walk(p - f32(bounce) * ray, ray); }",
        ),
        create_custom_marcher(SPHERE_SCENE, MARCH_FOR_LOOP).replace(
            "fn pixel(frag: vec2f) -> vec4f {",
            "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f { let frag = at.xy;",
        ),
    ] {
        assert_matches_sphere_trace(
            &run_probe(&text, "50,33"),
            5.0 * (34.0 / 101.0 / 2.0f64).atan().sin(),
            |distance, _| distance < 0.001,
        );
    }
}

#[test]
fn each_termination_reason_is_distinguished() {
    let ground = create_custom_marcher("fn scene(p: vec3f) -> f32 { return p.y + 1.0; }", MARCH_FOR_LOOP);
    let inside = SPHERE_SCENE.replace("1.0", "9.0");
    for (text, pixel, ending, phrase) in [
        (SPHERE_SCENE, "0,0", "escaped", "Escaped"),
        (&ground, "50,51", "out_of_steps", "all 40 steps"),
        (&ground, "50,100", "hit", "Hit"),
        (&ground, "50,0", "escaped", "Escaped"),
        (&inside, "50,50", "started_inside", "already -4.00"),
        ("fn scene(p: vec2f) -> f32 { return length(p) - 0.5; }", "50,50", "no_march", "Inside: at (0.00, 0.00)"),
    ] {
        let trace = run_probe(text, pixel);
        assert!(trace["ending"] == ending && trace["explanation"].as_str().unwrap().contains(phrase), "{trace}");
    }
}

#[test]
fn probe_steps_match_the_distance_command_and_its_color_matches_render() {
    let (directory, arguments) = (TestDirectory::new(), "lattice --size 160x90 --time 0.3 --set smin_k=2");
    let trace =
        directory.run_marchpad(&format!("probe {arguments} --pixel 101,20 --json")).assert_exit(0, &[]).parse_json();
    let points = trace["steps"].as_array().unwrap().iter().map(|step| parse_vector(&step["position"]));
    let points: String = points.map(|point| format!(" --at {},{},{}", point.x, point.y, point.z)).collect();
    let printed = directory.run_marchpad(&format!("distance {arguments}{points}")).assert_exit(0, &[]).stdout;
    let (printed, steps): (Vec<f64>, _) =
        (printed.lines().map(|line| line.parse().unwrap()).collect(), list_step_distances(&trace));
    assert!(
        steps.len() > 5 && printed.len() == steps.len() && printed.iter().zip(steps).all(|(a, b)| (a - b).abs() < 1e-5)
    );

    let rendered = directory.render_image(&format!("{arguments} --no-accel")).get_pixel(101, 20);
    assert!((0..3).all(|channel| trace["colour"][channel].as_u64().unwrap().abs_diff(rendered[channel].into()) <= 1));
}

#[test]
fn distance_evaluates_an_uncalled_scene_with_slider_values() {
    let directory = TestDirectory::new();
    let scene = "const r = 1.0; // @slider 0..2\nfn scene(p: vec2f) -> f32 { return length(p) - r; }\n";
    directory.write_file("a.wgsl", scene.to_owned() + &create_pixel_shader("return vec4f();"));
    assert_eq!(
        directory.run_marchpad("distance a.wgsl --at -3,4 --at 0,0 --set r=0.25").assert_exit(0, &[]).stdout,
        "4.75\n-0.25\n"
    );
    assert_eq!(
        directory.run_marchpad("distance a.wgsl --at 0.1,0 --json").assert_exit(0, &[]).stdout.trim(),
        r#"[{"at":[0.1,0.0],"distance":-0.9}]"#
    );
    directory.run_marchpad("distance a.wgsl --at 1,2,3").assert_exit(1, &["2D"]);
}

#[test]
fn invalid_probe_and_distance_requests_report_their_cause() {
    let directory = TestDirectory::new();
    directory.write_file("plain.wgsl", create_pixel_shader("return vec4f();"));
    directory.write_file("endless.wgsl", "fn scene(p: vec3f) -> f32 {\nloop {}\nreturn 1.0; }");
    directory.run_marchpad("probe plain.wgsl --pixel 1,1").assert_exit(1, &["needs a `scene`"]);
    directory.run_marchpad("render plain.wgsl -o a.png --view steps").assert_exit(1, &["needs a `scene`"]);
    directory.run_marchpad("render blobs -o a.png --view depth").assert_exit(1, &["no rays"]);
    directory.run_marchpad("probe endless.wgsl --pixel 1,1").assert_exit(1, &["endless.wgsl:2:1"]);
    directory.run_marchpad("distance endless.wgsl --at 1,1,1").assert_exit(1, &["does not end"]);
    directory.run_marchpad("probe lattice --pixel 1280,1").assert_exit(1, &["outside"]);
    directory.run_marchpad("distance lattice --at 1").assert_exit(2, &["X,Y"]);
}

#[test]
fn the_diagram_uses_the_private_variables_of_the_traced_pixel() {
    let draw_diagram = |radius: &str| {
        let scene = "var<private> radius: f32;\nfn scene(p: vec3f) -> f32 { return length(p) - radius; }\n";
        let text = create_custom_marcher(scene, &format!("radius = {radius}; {MARCH_FOR_LOOP}"));
        let job = RenderJob::new(compile_valid(&text), FrameInputs::default(), UVec2::splat(101));
        run_with_large_stack(|| {
            let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
            let trace = renderer.trace_ray(&job, UVec2::new(40, 30), 100).block_on().unwrap();
            renderer
                .render_diagram(&job, &trace, DiagramOptions { size: UVec2::splat(32), zoom: 1.0, focus_step: 0 })
                .block_on()
                .unwrap()
                .pixels
        })
    };
    let per_pixel = draw_diagram("select(1.0, 2.0, all(frag == vec2f(40.5, 70.5)))");
    assert_eq!(crate::program::compute_match_fraction(&per_pixel, &draw_diagram("2.0"), 2), 1.0);
}
