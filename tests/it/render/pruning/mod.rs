//! A pruned scene has the field and the image of the scene as written.

mod generator;

use generator::SceneGenerator;
use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, RenderJob, RenderMode, ScenePruner},
    shader::{FrameInputs, LiteralMode, SceneTable, Value},
};
use pollster::FutureExt;

use crate::{
    program::compute_match_fraction,
    shader::{compile_valid, run_with_large_stack},
    test_directory::TestDirectory,
};

/// Samples the field at random points, most among the shapes and some up to 600 away.
const FIELD_SAMPLER: &str = "fn marchpad_measure(index: u32) -> vec4f {
    let p = (scatter3(vec3f(f32(index))) * 2.0 - 1.0) * 2.4 * select(1.0, exp2(f32(index / 4u % 9u)), index % 4u == 0u);
    return vec4f(p, scene(p));
}\n";
const SAMPLE_COUNT: u32 = 8192;

fn create_job(text: &str) -> RenderJob {
    RenderJob::new(compile_valid(&format!("{text}\n{FIELD_SAMPLER}")), FrameInputs::default(), UVec2::new(96, 54))
}

/// Returns a row of `count` statements `d = min(d, SHAPE)`, where `write_shape` gets the point of each.
fn write_row(count: usize, write_shape: impl Fn(String) -> String) -> String {
    let write_point = |index: usize| {
        format!(
            "p - vec3f({:?}, {:?}, {:?})",
            (index % 5) as f32 - 2.0,
            (index / 5 % 4) as f32 - 1.5,
            (index / 20) as f32 - 2.0
        )
    };
    (0..count).map(|index| format!("d = min(d, {});\n", write_shape(write_point(index)))).collect()
}

fn write_spheres(count: usize, extra_statements: &str) -> String {
    let spheres = write_row(count, |point| format!("sphere({point}, 0.2)"));
    format!("fn scene(p: vec3f) -> f32 {{\nvar d = p.y + 2.0;\n{spheres}{extra_statements}\nreturn d;\n}}\n")
}

/// A scene that is faster pruned on every adapter.
fn write_large_scene(extra_statements: &str) -> String {
    write_spheres(0, &(write_row(160, |point| format!("box({point}, vec3f(0.2))")) + extra_statements))
}

struct Comparison {
    renderer: OffscreenRenderer,
    pruner: ScenePruner,
}

impl Comparison {
    fn new() -> Self {
        let gpu = Gpu::new_headless().block_on().unwrap();
        Self { renderer: OffscreenRenderer::new(&gpu), pruner: ScenePruner::new(&gpu).into_forced() }
    }

    fn prune_job(&mut self, job: &RenderJob) -> RenderJob {
        let pruned_job = run_with_large_stack(|| self.pruner.prune_job(job));
        pruned_job.unwrap_or_else(|| panic!("the scene was not recognized:\n{}", job.program.get_text()))
    }

    fn assert_same_field(&mut self, job: &RenderJob) {
        let pruned_job = self.prune_job(job);
        let [expected, actual] = [job, &pruned_job]
            .map(|job| run_with_large_stack(|| self.renderer.run_measure_pass(job, SAMPLE_COUNT).block_on()).unwrap());
        for ([x, y, z, expected], [.., actual]) in expected.into_iter().zip(actual) {
            let tolerance = 2e-5 * (1.0 + x.abs() + y.abs() + z.abs());
            assert!(
                (expected - actual).abs() <= tolerance,
                "{actual} is not {expected} at ({x}, {y}, {z}) with {:?} in:\n{}",
                job.inputs,
                job.program.get_text()
            );
        }
    }

    fn count_shapes(&mut self, text: &str) -> usize {
        self.assert_same_field(&create_job(text));
        self.pruner.get_scene().unwrap().get_shape_spans().len()
    }
}

/// `MARCHPAD_SCENES` sets the number of scenes.
fn list_seeds(default_count: u64) -> std::ops::Range<u64> {
    0..std::env::var("MARCHPAD_SCENES").map_or(default_count, |count| count.parse().unwrap())
}

#[test]
fn generated_scenes_keep_their_field_while_time_and_sliders_change() {
    let mut comparison = Comparison::new();
    for seed in list_seeds(3) {
        let mut job = create_job(&SceneGenerator::generate_scene(seed));
        comparison.assert_same_field(&job);
        job.inputs.time = 1.7;
        job.inputs.params.insert("softness".into(), Value::from_components(&[0.4]));
        job.inputs.params.insert("shift".into(), Value::from_components(&[-0.3, 0.2, 0.1]));
        comparison.assert_same_field(&job);
        job.inputs.params.insert("count".into(), Value::from_components(&[2.0]));
        comparison.assert_same_field(&job);
    }
}

#[test]
fn generated_scenes_keep_their_image() {
    let mut comparison = Comparison::new();
    for seed in list_seeds(2) {
        let mut job = create_job(&SceneGenerator::generate_scene(1000 + seed));
        job.inputs.time = 0.6;
        let pruned_job = comparison.prune_job(&job);
        let [expected, actual] = [&job, &pruned_job].map(|job| {
            run_with_large_stack(|| comparison.renderer.render_image(job, RenderMode::Direct).block_on()).unwrap().0
        });
        let match_fraction = compute_match_fraction(&expected, &actual, 2);
        assert!(match_fraction >= 0.998, "{match_fraction} with seed {seed}");
    }
}

#[test]
fn a_shape_that_moves_through_a_reused_grid_keeps_its_field() {
    let mut comparison = Comparison::new();
    let mut job = create_job(&write_spheres(40, "d = smin_poly(d, sphere(p - vec3f(frame.time - 2.0), 0.3), 0.2);"));
    for time in [0.0, 0.01, 0.02, 0.2, 0.31, 0.9, 0.91, 3.0] {
        job.inputs.time = time;
        comparison.assert_same_field(&job);
    }
}

#[test]
fn the_grid_follows_a_transform_that_all_shapes_share() {
    let mut comparison = Comparison::new();
    for point in ["rotate_y(point - vec3f(0.0, 0.3, 0.0), frame.time)", "repeat3(point, vec3f(6.0, 0.0, 6.0))"] {
        let text = write_spheres(100, "")
            .replace("(p: vec3f) -> f32 {", &format!("(point: vec3f) -> f32 {{ let p = {point};"));
        let mut job = create_job(&text);
        let [first_tables, later_tables] = [0.0, 1.0].map(|time| {
            job.inputs.time = time;
            comparison.assert_same_field(&job);
            comparison.prune_job(&job).scene_tables.unwrap()
        });
        assert!(later_tables.mean_shape_count < 10.0, "{} shapes per call with {point}", later_tables.mean_shape_count);
        let [first_cells, later_cells] =
            [&first_tables, &later_tables].map(|tables| tables.get_words(SceneTable::Cells));
        assert!(first_cells == later_cells, "the grid changed with {point}");
    }
}

#[test]
fn shapes_are_found_through_functions_loops_structs_and_blends_of_the_users() {
    let text = "struct Part { gap: f32, id: i32 }
        fn blend(a: Part, b: Part) -> Part {
            let h = saturate(0.5 + 2.5 * (b.gap - a.gap));
            return Part(mix(b.gap, a.gap, h) - 0.2 * h * (1.0 - h), select(b.id, a.id, h > 0.5));
        }
        fn pair(p: vec3f) -> f32 { return max(box(p, vec3f(0.2)), -sphere(p, 0.25)); }
        fn scene(p: vec3f) -> f32 {
            var part = Part(p.y + 1.0, 0);
            for (var i = 1; i <= 10; i++) { part = blend(part, Part(0.5 * pair(2.0 * p - f32(i - 5)), i)); }
            return part.gap;
        }";
    assert_eq!(Comparison::new().count_shapes(text), 21);
}

#[test]
fn each_shape_has_the_span_of_its_call() {
    let text =
        write_spheres(20, "d = max(d, -hole(p));") + "fn hole(p: vec3f) -> f32 { return 2.0 * torus(p, 1.0, 0.1); }";
    let (mut comparison, job) = (Comparison::new(), create_job(&text));
    comparison.prune_job(&job);
    let spans = comparison.pruner.get_scene().unwrap().get_shape_spans();
    let calls: Vec<_> = spans.iter().map(|span| span.as_ref().map(|span| &text[span.range.clone()])).collect();
    assert_eq!(calls[..2], [None, Some("sphere(p - vec3f(-2.0, -1.5, -2.0), 0.2)")]);
    assert_eq!(calls[21..], [Some("torus(p, 1.0, 0.1)")]);
}

#[test]
fn only_a_shape_of_a_new_kind_needs_a_new_pipeline() {
    let mut comparison = Comparison::new();
    let mut compute_key = |text: String| {
        let job = comparison.prune_job(&create_job(&(text + "fn paint(p: vec3f) -> vec3f { return 0.5 + 0.5 * p; }")));
        job.program.compute_module_key(&job.inputs.params, LiteralMode::Baked).unwrap()
    };
    let key = compute_key(write_spheres(20, ""));
    assert_eq!(compute_key(write_spheres(31, "d = min(d, sphere(p - vec3f(9.0, 0.0, 1.0), 0.7));")), key);
    assert_ne!(compute_key(write_spheres(20, "d = min(d, torus(p, 1.0, 0.1));")), key);
}

#[test]
fn a_scene_is_rendered_as_written_unless_pruning_is_safe_and_faster() {
    let gpu = Gpu::new_headless().block_on().unwrap();
    let is_pruned = |text: &str| run_with_large_stack(|| ScenePruner::new(&gpu).prune_job(&create_job(text))).is_some();
    assert!(is_pruned(&write_large_scene("")));
    assert!(!is_pruned(&write_spheres(16, "")), "few shapes");
    assert!(!is_pruned(&(write_large_scene("glow += d;") + "var<private> glow: f32;")), "a side effect");
    let small_object = write_spheres(100, "d /= 8.0;")
        .replace("(p: vec3f) -> f32 {", "(point: vec3f) -> f32 { let p = 8.0 * point;")
        .replace("p.y + 2.0", "1e9");
    let step_view = "fn shade(ray: Ray, hit: Hit) -> vec3f { return vec3f(f32(hit.steps)); }";
    assert!(!is_pruned(&(small_object + step_view)), "most steps are far from the shapes");
    let unbounded = write_row(100, |point| format!("length({point}) - tan(9.0 * p.x)"));
    assert!(!is_pruned(&write_spheres(0, &unbounded)), "no shape can be dropped");
}

#[test]
fn render_prunes_a_large_scene_unless_acceleration_is_off() {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", write_large_scene(""));
    let [(default, default_log), (written, written_log)] = ["", "--no-accel"].map(|flag| {
        let mut command = directory.create_command(&format!("render a.wgsl --size 160x90 -o a.png {flag}"));
        let output = crate::program::run_process(command.env("RUST_LOG", "marchpad=info")).assert_exit(0, &[]);
        (directory.read_png("a.png"), output.stderr)
    });
    let is_pruned = default_log.contains("pruning is on") && !default_log.contains("pruning is off");
    assert!(is_pruned && !written_log.contains("pruning"), "{default_log}{written_log}");
    let match_fraction = compute_match_fraction(&default, &written, 8);
    assert!(match_fraction >= 0.995, "{match_fraction}");
}
