//! Verdict latency, and the time to grade a class: `cargo bench --bench lessons`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use marchpad::{
    app::{Command, CourseCommand, Playground},
    gpu::Gpu,
    i18n::Language,
    lesson::{Course, Expectation, GradeStatus, Grader, Submission},
    platform::native::{NativeFileSystem, NativePlatform},
    shader::STACK_SIZE,
    storage::DataDirectory,
};
use pollster::FutureExt;

const LEARNER_COUNT: usize = 30;

/// Adds a branch that is never taken, so that no cache, the driver's included, has seen `text`.
fn make_unique(text: &str, number: usize) -> String {
    let branch = format!("if frame.zoom > {}.{} {{ discard; }}", 9 + number, std::process::id());
    text.replacen("// ▼", &format!("{branch} // ▼"), 1)
}

/// Runs the playground until its verdict has `status`, and returns the elapsed milliseconds.
fn wait_for_verdict(playground: &mut Playground, status: GradeStatus) -> u128 {
    let start = Instant::now();
    while !matches!(playground.get_course_session().get_verdict(), Some(Ok(verdict)) if verdict.status == status) {
        assert!(start.elapsed() < Duration::from_secs(30), "{:?}", playground.get_course_session().get_verdict());
        playground.update();
        std::thread::sleep(Duration::from_millis(1));
    }
    start.elapsed().as_millis()
}

/// Times each edit until its verdict, while both images render as in the window. Wrong and correct answers alternate.
fn time_verdicts(gpu: &Arc<Gpu>) {
    let (course, directory) = (Course::get_built_in(), tempfile::tempdir().unwrap());
    let data_directory = DataDirectory::from_root(NativePlatform::new(), directory.path());
    let mut playground =
        Playground::start("builtin:starter".as_ref(), data_directory, Default::default(), Arc::new(|| {})).unwrap();
    playground.attach_gpu(gpu.clone(), Duration::from_millis(16));
    playground.run_command(Command::Resize(glam::UVec2::new(460, 325)));
    println!("{:<10} {:>9} {:>10} {:>11}", "lesson", "open, ms", "median, ms", "slowest, ms");
    for (index, lesson) in course.lessons.iter().enumerate() {
        playground.run_command(Command::Course(CourseCommand::Open(index)));
        let open = wait_for_verdict(&mut playground, GradeStatus::NotStarted);
        let wrong = lesson.get_known_answers().iter().filter(|answer| answer.expectation == Expectation::Wrong);
        let right = (lesson.get_solution_code(Language::English), GradeStatus::Passed);
        let mut times = Vec::new();
        for (code, status) in wrong.take(3).flat_map(|answer| [(&*answer.code, GradeStatus::Failed), right]) {
            // The learner reads the lesson, or the last verdict.
            let pause = Instant::now() + Duration::from_millis(if times.is_empty() { 2000 } else { 400 });
            while Instant::now() < pause {
                playground.update();
                std::thread::sleep(Duration::from_millis(1));
            }
            playground
                .get_buffer_mut()
                .replace_all(&make_unique(&lesson.fill_gap(code, Language::English), times.len()));
            times.push(wait_for_verdict(&mut playground, status));
        }
        times.sort_unstable();
        println!("{:<10} {open:>9} {:>10} {:>11}", lesson.id, times[times.len() / 2], times[times.len() - 1]);
    }
}

/// Every learner submits a distinct text for every lesson, and one in ten has an infinite loop.
fn time_grading(gpu: &Gpu) {
    let (course, directory) = (Course::get_built_in(), tempfile::tempdir().unwrap());
    for learner in 0..LEARNER_COUNT {
        let texts = course.lessons.iter().enumerate().map(|(index, lesson)| {
            let answers: Vec<_> =
                lesson.get_known_answers().iter().filter(|answer| answer.expectation != Expectation::Starter).collect();
            let code = &answers[learner % answers.len()].code;
            let infinite_loop = if learner % 10 == 0 && index == 6 { "while frame.zoom > 0.0 {}\n" } else { "" };
            (
                lesson.id.clone(),
                make_unique(&lesson.fill_gap(&format!("{infinite_loop}{code}"), Language::English), 100 + learner),
            )
        });
        let name = format!("Learner {learner}");
        Submission::new(&course, &name, texts.collect())
            .save(&NativeFileSystem, &directory.path().join(format!("{name}.handin.json")))
            .unwrap();
    }
    let start = Instant::now();
    let report = Grader::new(course, gpu).grade_directory(&NativeFileSystem, directory.path(), "").block_on().unwrap();
    let passed: usize = report.rows.iter().map(|row| row.count_passed()).sum();
    println!("grading {} learners ({passed} passes): {:.1} s", report.rows.len(), start.elapsed().as_secs_f64());
}

fn main() {
    let run_benchmarks = || {
        let gpu = Arc::new(Gpu::new_headless().block_on().unwrap());
        println!("{}", gpu.describe_adapter());
        time_verdicts(&gpu);
        time_grading(&gpu);
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(run_benchmarks).unwrap().join().unwrap();
}
