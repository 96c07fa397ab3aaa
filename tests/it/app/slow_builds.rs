//! A slow compile blocks nothing later: not an edit, a thumbnail, X-ray, a verdict, an export or quitting.

use std::{path::Path, sync::Arc, time::Duration};

use glam::UVec2;
use marchpad::{
    app::{Command, CourseCommand, Playground, Preference, ThumbnailKey, ViewportPoint, XrayCommand},
    gpu::{Gpu, PipelineSet, RenderMode, SLOW_BUILD_THRESHOLD, get_build_debounce, xray::XrayView},
    lesson::{GradeStatus, Submission},
    shader::{LiteralMode, Params},
    storage::{History, Settings},
};
use pollster::FutureExt;

use super::{POLL_INTERVAL, PlaygroundTestExt, attach_and_start, create_export_command, create_red_shader};
use crate::{
    build_gate::{BLOCKED_STATEMENT, BuildGate},
    lessons::{create_answer_source, get_solution_source},
    program::create_pixel_shader,
    shader::{compile_valid, run_with_large_stack},
    test_directory::TestDirectory,
};

/// Returns a shader that outputs `red` and blocks at the `BuildGate`. Each value gives a different structure hash, so
/// no two share a pipeline.
fn create_blocked_shader(red: u8) -> String {
    create_pixel_shader(&format!(
        "{BLOCKED_STATEMENT} let red_{red} = {red}.0; return vec4f(red_{red} / 255.0, 0.0, 0.0, 1.0);"
    ))
}

fn start_with_gate(directory: &TestDirectory, gate: &BuildGate, text: &str) -> Playground {
    let mut playground = attach_and_start(directory, directory.write_file("a.wgsl", text), gate.gpu.clone());
    playground.wait_until("the first frame", |playground| !playground.is_compiling());
    playground
}

/// Opens the lesson `circle` with a correct answer whose builds are blocked.
fn start_blocked_lesson(directory: &TestDirectory, gate: &BuildGate) -> Playground {
    let mut playground = start_with_gate(directory, gate, &create_red_shader(10));
    playground.run_command(Command::Course(CourseCommand::Open(1)));
    playground.wait_until("the starter", |playground| {
        !playground.is_compiling() && playground.get_course_session().get_verdict().is_some()
    });
    playground
        .get_buffer_mut()
        .replace_all(&create_answer_source("circle", &format!("{BLOCKED_STATEMENT} return length(p) - radius;")));
    playground.wait_until("the blocked check", |_| gate.get_blocked_count() > 0);
    playground
}

#[test]
fn a_trivial_edit_renders_after_seven_blocked_builds() {
    let (directory, gate) = (TestDirectory::in_memory_with_manual_clock(), BuildGate::new());
    let mut playground = start_with_gate(&directory, &gate, &create_red_shader(10));
    let advance_clock = || directory.get_clock().advance_clock(Duration::from_millis(50));
    for edit_count in 1..=7 {
        directory.write_file("a.wgsl", create_blocked_shader(edit_count));
        playground.wait_until("the build", |_| {
            advance_clock();
            gate.get_blocked_count() >= edit_count.into()
        });
    }
    // The last build turns slow. From then on, the trivial edit must not wait for any debounce.
    directory.get_clock().advance_clock(SLOW_BUILD_THRESHOLD);
    directory.write_file("a.wgsl", create_red_shader(200));
    playground.wait_for_red_channel(200);
    gate.open();
}

#[test]
fn fifty_slow_edits_start_few_builds_and_their_devices_are_released() {
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::new());
    let mut playground = start_with_gate(&directory, &gate, &create_red_shader(10));
    for red in 1..=50 {
        let text = create_blocked_shader(red);
        playground.get_buffer_mut().replace_all(&text);
        playground.wait_until("the check", |playground| {
            playground.get_shader().get_program().is_some_and(|program| **program.get_text() == text)
        });
    }
    playground.wait_until("the third build", |_| gate.get_blocked_count() >= 3);
    playground.get_buffer_mut().replace_all(&create_red_shader(200));
    playground.wait_for_red_channel(200);
    assert!(gate.get_blocked_count() <= 10, "{} builds", gate.get_blocked_count());

    gate.open();
    playground.wait_until("the release of the devices", |_| gate.gpu.count_devices() <= 5);
    playground.get_buffer_mut().replace_all(&create_blocked_shader(1));
    playground.wait_for_red_channel(1);
}

#[test]
fn a_slow_search_for_an_infinite_loop_does_not_block_the_next_edit() {
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::for_threads(|name| name == "render"));
    let mut playground = start_with_gate(&directory, &gate, &create_red_shader(10));
    playground
        .get_buffer_mut()
        .replace_all(&create_pixel_shader(&format!("{BLOCKED_STATEMENT} loop {{}} return vec4f(1.0);")));
    playground.wait_until("the blocked search", |_| gate.get_blocked_count() == 1);
    playground.get_buffer_mut().replace_all(&create_red_shader(200));
    playground.wait_for_red_channel(200);
    assert!(!playground.get_shader().get_diagnostics().has_error());
    gate.open();
}

#[test]
fn the_debounce_doubles_with_each_slow_build_after_the_first() {
    assert_eq!([0, 1, 2, 3, 6].map(|count| get_build_debounce(count).as_millis()), [0, 0, 250, 500, 4000]);
    assert_eq!(get_build_debounce(usize::MAX), Duration::from_secs(16_384));
}

#[test]
fn a_cached_pipeline_is_not_used_on_a_device_that_a_build_blocks() {
    let gate = BuildGate::new();
    let build_pipelines = |gpu: &Gpu, text: &str| {
        let program = compile_valid(text);
        run_with_large_stack(|| {
            PipelineSet::build(gpu, &program, &Params::new(), LiteralMode::Baked, RenderMode::Direct).block_on()
        })
        .unwrap()
    };
    let pipeline_sets = [1, 2, 3, 4].map(|red| build_pipelines(&gate.gpu, &create_red_shader(red)));
    assert!(gate.gpu.reserve_device(&pipeline_sets[0]));
    std::thread::scope(|scope| {
        let build_thread = scope.spawn(|| build_pipelines(&gate.gpu, &create_blocked_shader(5)));
        while gate.get_blocked_count() == 0 && !build_thread.is_finished() {
            std::thread::sleep(POLL_INTERVAL);
        }
        let availability = pipeline_sets.each_ref().map(|pipelines| gate.gpu.reserve_device(pipelines));
        gate.open();
        // The build takes the least recently used device that is not reserved. A GPU compiles without blocking.
        assert_eq!(availability, [true, !gate.gpu.is_cpu(), true, true]);
    });
    assert!(gate.gpu.reserve_device(&pipeline_sets[1]));
}

#[test]
fn a_slow_thumbnail_or_viewport_build_blocks_no_thumbnail_screenshot_or_export() {
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::new());
    let history = History::new(&directory.data_directory);
    let [blocked, unblocked] = [create_blocked_shader(1), create_red_shader(20)]
        .map(|text| ThumbnailKey::Version(history.record_compiled(Path::new("other.wgsl"), &text).unwrap()));
    let mut playground = start_with_gate(&directory, &gate, &create_red_shader(10));
    playground.run_command(Command::RequestThumbnail(blocked.clone()));
    playground.wait_until("the blocked thumbnail", |_| gate.get_blocked_count() == 1);

    playground.run_command(Command::Screenshot);
    playground.wait_until("the screenshot", |playground| !playground.get_notifications().is_empty());
    assert_eq!(
        directory.read_png(directory.data_directory.get_screenshots_directory().join("a.png")).get_pixel(0, 0),
        [10, 0, 0, 255]
    );
    playground.run_command(create_export_command(directory.get_path("out.png")));
    playground.wait_until("the export", |playground| playground.get_export_progress().is_none());
    assert_eq!(directory.read_png("out.png").get_pixel(0, 0), [10, 0, 0, 255]);

    playground.get_buffer_mut().replace_all(&create_blocked_shader(2));
    playground.wait_until("the blocked viewport build", |_| gate.get_blocked_count() == 2);
    assert_eq!(playground.wait_for_thumbnail(&unblocked), [20, 0, 0, 255]);
    gate.open();
    assert_eq!(playground.wait_for_thumbnail(&blocked), [1, 0, 0, 255]);
}

#[test]
fn a_slow_x_ray_build_does_not_block_the_x_ray_of_the_next_edit() {
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::for_threads(|name| name == "inspection"));
    let text = format!("fn scene(p: vec2f) -> f32 {{ {BLOCKED_STATEMENT} return 0.25 + 0.0 * p.x; }}");
    let mut playground = start_with_gate(&directory, &gate, &text);
    playground.run_command(Command::Resize(UVec2::splat(32)));
    playground.run_command(Command::Xray(XrayCommand::SetView(XrayView::Normals)));
    playground.run_command(Command::Xray(XrayCommand::SetHoveredPoint(Some(ViewportPoint::CENTER))));
    playground.wait_until("the blocked X-ray", |_| gate.get_blocked_count() > 0);
    playground.get_buffer_mut().replace_all("fn scene(p: vec2f) -> f32 { return 0.5 + 0.0 * p.x; }");
    playground.wait_until("the readout", |playground| playground.get_inspector().get_readout().is_some());
    assert_eq!(playground.get_inspector().get_readout().unwrap().last_step.distance, 0.5);
    gate.open();
}

#[test]
fn slow_grading_blocks_neither_submission_nor_the_next_verdict() {
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::for_threads(|name| name == "grader"));
    let mut playground = start_blocked_lesson(&directory, &gate);
    playground.run_command(Command::Course(CourseCommand::Submit("Ada".into(), None)));
    playground
        .wait_until("the submission", |playground| playground.get_course_session().get_submission_result().is_some());
    let submission = Submission::read_file(
        directory.get_file_system(),
        playground.get_course_session().get_submission_result().unwrap().as_ref().unwrap(),
    )
    .unwrap();
    assert_eq!(submission.lessons["circle"], playground.get_shader().get_text());

    playground.get_buffer_mut().replace_all(&get_solution_source("circle"));
    playground.wait_until(
        "the passing verdict",
        |playground| matches!(playground.get_course_session().get_verdict(), Some(Ok(verdict)) if verdict.status == GradeStatus::Passed),
    );
    gate.open();
}

#[test]
fn quitting_during_slow_grading_writes_the_lesson_history_and_settings() {
    let (directory, gate) = (TestDirectory::in_memory(), BuildGate::for_threads(|name| name == "grader"));
    let mut playground = start_blocked_lesson(&directory, &gate);
    playground.wait_until("the frame", |playground| !playground.is_compiling());
    let (path, text) =
        (playground.get_shader().get_path().to_owned(), Arc::<str>::from(playground.get_shader().get_text()));
    // Submitting saves the lesson, which queues its grading before the preference is written.
    playground.run_command(Command::Course(CourseCommand::Submit("Ada".into(), None)));
    playground.run_command(Command::SetPreference(Preference::RecentFile("last.wgsl".into())));
    playground.detach_workers();
    drop(playground);

    assert_eq!(directory.read_file(&path), *text);
    assert!(
        History::new(&directory.data_directory).list_versions(&path).iter().any(|version| version.matches_text(&text))
    );
    assert!(Settings::load(&directory.data_directory).recent[0].ends_with("last.wgsl"));
    // Grading still records the passing answer if the process keeps running.
    gate.open();
    let passed_path = path.with_file_name("passed").join("circle.wgsl");
    super::open_playground(&directory, &create_red_shader(10))
        .wait_until("the passing verdict", |_| directory.has_file(&passed_path));
}
