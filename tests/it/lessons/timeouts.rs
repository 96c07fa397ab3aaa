//! Grading continues after an answer that compiles slowly, and after a lost device.

use std::{
    sync::{Arc, OnceLock, Weak},
    time::{Duration, Instant},
};

use marchpad::{
    gpu::Gpu,
    lesson::{Course, GradeStatus, Grader, Submission},
    platform::{ManualRuntime, native::NativeFileSystem},
};
use pollster::FutureExt;

use super::{create_answer_source, get_solution_source};
use crate::{
    app::POLL_INTERVAL,
    build_gate::{BLOCKED_STATEMENT, BuildGate, generate_slow_function},
    shader::run_with_large_stack,
    test_directory::TestDirectory,
};

fn write_submission(directory: &TestDirectory, name: &str, circle_source: String) {
    let submission = Submission::new(&Course::get_built_in(), name, [("circle".into(), circle_source)].into());
    submission.save(&NativeFileSystem, &directory.get_path(&format!("class/{name}.json"))).unwrap();
}

#[test]
fn a_slow_answer_times_out_and_the_next_is_graded() {
    let gate = BuildGate::new();
    let blocked = create_answer_source("circle", &format!("{BLOCKED_STATEMENT} return length(p) - radius;"));
    let (clock, timeout) = (Arc::new(ManualRuntime::default()), Duration::from_millis(500));
    let mut grader = Grader::new(Course::get_built_in(), &gate.gpu).with_timeout(timeout, clock.clone());
    let verdict = std::thread::scope(|scope| {
        let grading = scope.spawn(|| run_with_large_stack(|| grader.grade_answer(1, &blocked).block_on()));
        while !grading.is_finished() {
            if gate.get_blocked_count() > 0 {
                clock.advance_clock(timeout);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        grading.join().unwrap().unwrap()
    });
    assert_eq!(verdict.status, GradeStatus::Error);
    assert!(verdict.message.starts_with("timed out"), "{}", verdict.message);
    assert_eq!(
        run_with_large_stack(|| grader.grade_answer(1, &get_solution_source("circle")).block_on()).unwrap().status,
        GradeStatus::Passed
    );

    // The abandoned check finishes in the background, and releases its device.
    drop(grader);
    gate.open();
    let deadline = Instant::now() + Duration::from_secs(60);
    while gate.gpu.count_devices() > 0 {
        assert!(Instant::now() < deadline, "the device of the abandoned check is still open");
        std::thread::sleep(POLL_INTERVAL);
    }
}

#[test]
fn grade_prints_its_table_and_exits_while_the_driver_is_compiling() {
    let directory = TestDirectory::new();
    write_submission(
        &directory,
        "Ada",
        create_answer_source("circle", "return slow(p.x) - radius;") + &generate_slow_function(),
    );
    write_submission(&directory, "Bo", create_answer_source("circle", "return lenght(p);"));
    let run_grade = |options: &str| {
        let mut command = directory.create_command(&format!("lesson grade class --timeout 1 {options}"));
        crate::program::run_process(command.env("MESA_SHADER_CACHE_DISABLE", "true")).assert_exit(0, &[]).stdout
    };
    let table = run_grade("");
    let rows: Vec<_> =
        table.lines().map(|line| line.split_whitespace().take(3).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[..3], ["Name 1 2", "Ada . !", "Bo . !"]);
    assert!(run_grade("--show Ada").contains("timed out"));
}

#[test]
fn device_loss_during_grading_does_not_fail_the_answer() {
    // The hook holds its own adapter weakly, and destroys the device in the first build of the learner's text.
    let (weak_gpu, first_loss) = (Arc::new(OnceLock::<Weak<Gpu>>::new()), std::sync::Once::new());
    let hook_gpu = weak_gpu.clone();
    let gpu = Arc::new(Gpu::new_headless().block_on().unwrap().with_build_hook(move |program| {
        if program.get_text().contains("let learner") {
            first_loss.call_once(|| hook_gpu.get().and_then(Weak::upgrade).unwrap().destroy_devices());
        }
    }));
    weak_gpu.set(Arc::downgrade(&gpu)).unwrap();
    let text = create_answer_source("circle", "let learner = length(p); return learner - radius;");
    assert_eq!(
        run_with_large_stack(|| Grader::new(Course::get_built_in(), &gpu).grade_answer(1, &text).block_on())
            .unwrap()
            .status,
        GradeStatus::Passed
    );
}
