//! The learner's workspace, submissions, grading and `doctor`.

use std::fs;

use marchpad::{
    lesson::{Course, LearnerWorkspace, Submission},
    platform::native::{NativeFileSystem, NativePlatform},
};

use super::{create_answer_source, get_solution_source};
use crate::{
    program::{get_repository_path, run_process},
    test_directory::{TestDirectory, list_files_recursively, read_file},
};

#[test]
fn restarting_a_lesson_keeps_the_answer_and_a_pass_is_recorded() {
    let directory = TestDirectory::new();
    assert_eq!(
        directory.run_marchpad("lesson start 9 --dir mine").assert_exit(0, &[]).stdout.trim(),
        "mine/box.wgsl".replace('/', std::path::MAIN_SEPARATOR_STR)
    );
    directory.run_marchpad("lesson check box mine/box.wgsl").assert_exit(1, &[]);
    directory.run_marchpad("lesson start box --dir mine --lang ja").assert_exit(0, &[]);
    assert!(read_file(directory.get_path("mine/box.wgsl")).contains("ここに書きます"));

    let path = directory.write_file("mine/box.wgsl", get_solution_source("box"));
    directory.run_marchpad("lesson start box --dir mine --lang ja").assert_exit(0, &[]);
    assert_eq!(read_file(path), get_solution_source("box"));
    directory.run_marchpad("lesson check box mine/box.wgsl").assert_exit(0, &[]);
    let list = directory.run_marchpad("lesson list --dir mine --json").assert_exit(0, &[]).parse_json();
    let passed: Vec<_> =
        list.as_array().unwrap().iter().filter(|lesson| lesson["passed"] == true).map(|lesson| &lesson["id"]).collect();
    assert_eq!(passed, ["box"]);
}

#[test]
fn unknown_keys_and_corrupt_progress_files_are_preserved() {
    let directory = TestDirectory::new();
    let sample = read_file(get_repository_path("tests/samples/v1/progress.json"));
    let path = directory.write_file("mine/progress.json", sample.replace("\"name\"", "\"badge\": 7, \"name\""));
    let workspace = LearnerWorkspace::from_directory(NativePlatform::new(), directory.get_path("mine"));
    workspace.update_progress(|progress| progress.get_record_mut("melt").hints = 1).unwrap();
    assert_eq!(["combine", "melt"].map(|id| workspace.read_progress().lessons[id].hints), [2, 1]);
    assert!(read_file(&path).contains("\"badge\": 7"));

    fs::write(&path, &sample[..20]).unwrap();
    workspace.update_progress(|progress| progress.get_record_mut("box").passed = true).unwrap();
    assert!(
        list_files_recursively(workspace.get_directory())
            .iter()
            .any(|file| fs::read(file).unwrap() == sample.as_bytes()[..20])
    );
}

fn write_submission(directory: &TestDirectory, file: &str, name: &str, lessons: &[(&str, String)]) {
    let lessons = lessons.iter().map(|(id, text)| ((*id).into(), text.clone())).collect();
    Submission::new(&Course::get_built_in(), name, lessons)
        .save(&NativeFileSystem, &directory.get_path(&format!("class/{file}")))
        .unwrap();
}

#[test]
fn a_compile_error_or_infinite_loop_affects_only_that_answer() {
    let directory = TestDirectory::new();
    let infinite_loop = create_answer_source("circle", "var d = radius; while d > 0.0 { d += abs(p.x); } return d;");
    write_submission(
        &directory,
        "a.json",
        "Ada",
        &[("pixels", "fn (".into()), ("circle", infinite_loop), ("combine", get_solution_source("combine"))],
    );
    write_submission(
        &directory,
        "in/a directory/b.json",
        "Bo",
        &[("circle", create_answer_source("circle", "return length(p);"))],
    );
    directory.write_file("class/c.json", read_file(get_repository_path("tests/samples/v1/handin.json")));
    directory.run_marchpad("lesson start circle").assert_exit(0, &[]);
    directory.run_marchpad("lesson start pixels").assert_exit(0, &[]);
    directory.write_file("home/lessons/raymarching/circle.wgsl", get_solution_source("circle"));
    directory.run_marchpad("lesson check circle home/lessons/raymarching/circle.wgsl").assert_exit(0, &[]);
    directory.write_file("home/lessons/raymarching/circle.wgsl", "// Playing on costs no pass.");
    let submission_path = directory.run_marchpad("lesson hand-in Cy").assert_exit(0, &[]).stdout;
    fs::copy(submission_path.trim(), directory.get_path("class/Cy.handin.json")).unwrap();

    let table = directory.run_marchpad("lesson grade class").assert_exit(0, &[]).stdout;
    let rows: Vec<_> =
        table.lines().map(|line| line.split_whitespace().take(4).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[..6], ["Name 1 2 3", "Ada ! ! ok", "Bo . x .", "Cy . ok .", "山田 花子 . ok", "Passed 0 2 1"]);

    directory.write_file("class/torn.json", "{\"version\": 1, \"cou");
    directory.write_file("class/new.json", "{\"version\": 2}");
    let output = directory
        .run_marchpad("lesson grade class --json")
        .assert_exit(1, &["torn.json: this is not a hand-in", "new.json: a newer"]);
    assert_eq!(output.parse_json()[0]["lessons"]["combine"], "passed");
    directory.run_marchpad("lesson grade home/lessons/nowhere").assert_exit(1, &["no such file or directory"]);
}

#[test]
fn a_submission_with_200_lessons_is_graded() {
    let directory = TestDirectory::new();
    let ids: Vec<_> = (0..200).map(|number| format!("lesson-{number}")).collect();
    let lessons: Vec<_> = ids.iter().map(|id| (id.as_str(), "/".repeat(30_000))).collect();
    write_submission(&directory, "a.json", "Ada", &lessons);
    assert!(directory.run_marchpad("lesson grade class").assert_exit(0, &[]).stdout.contains("Ada"));
}

#[test]
fn csv_names_are_escaped_against_formula_injection() {
    let directory = TestDirectory::new();
    for (number, name) in ["=1+1", "007", "Lee, \"Al\"\n\u{1b}Jr", "x;@SUM(A1)", "佐藤"].into_iter().enumerate() {
        write_submission(&directory, &format!("n{number}.json"), name, &[]);
    }
    let stdout = directory.run_marchpad("lesson grade class --csv").assert_exit(0, &[]).stdout;
    assert!(stdout.starts_with("\u{feff}name,file,passed,pixels,"));
    let names: Vec<_> =
        csv::Reader::from_reader(stdout.as_bytes()).records().map(|row| row.unwrap()[0].to_owned()).collect();
    assert_eq!(names, ["'007", "'=1+1", "Lee, \"Al\" Jr", "x;'@SUM(A1)", "佐藤"]);
}

#[test]
fn submitting_requires_a_lesson_and_overwrites_only_an_earlier_submission() {
    let directory = TestDirectory::new();
    directory.run_marchpad("lesson hand-in Al --dir mine").assert_exit(1, &["no lessons here"]);
    directory.run_marchpad("lesson start 1 --dir mine").assert_exit(0, &[]);
    for _ in 0..2 {
        assert!(
            directory
                .run_marchpad("lesson hand-in ../Al --dir mine")
                .assert_exit(0, &[])
                .stdout
                .ends_with("-Al.handin.json\n")
        );
    }
    directory.write_file("mine/Bo.handin.json", "notes");
    directory.run_marchpad("lesson hand-in Bo --dir mine").assert_exit(1, &["already exists"]);
}

#[test]
fn doctor_succeeds_on_a_working_machine_and_gives_each_failure_a_remedy() {
    let directory = TestDirectory::new();
    let stdout = directory.run_marchpad("doctor").assert_exit(0, &[]).stdout;
    for expected in
        ["adapter:", "ok    driver:", "ok    test render:", "speed:", "all 15 work", "fonts:", "file watching:"]
    {
        assert!(stdout.contains(expected), "{expected} in {stdout}");
    }
    assert_eq!(list_files_recursively(directory.data_directory.get_root()).len(), 0);

    let mut command = directory.create_command("doctor");
    let output = run_process(
        command.env("WGPU_BACKEND", "noop").env("MARCHPAD_HOME", directory.write_file("file", "").join("home")),
    );
    let stdout = output.assert_exit(1, &["2 failed"]).stdout;
    assert!(
        stdout.contains("FAIL  adapter")
            && stdout.contains("FAIL  data directory")
            && stdout.contains("Set MARCHPAD_HOME"),
        "{stdout}"
    );
}

#[test]
fn in_a_shared_directory_a_learner_overwrites_only_their_own_submission() {
    let (directory, course) = (TestDirectory::new(), Course::get_built_in());
    let submit_answer = |workspace_name: &str, text: &str| {
        directory.write_file(&format!("{workspace_name}/pixels.wgsl"), text);
        LearnerWorkspace::from_directory(NativePlatform::new(), directory.get_path(workspace_name))
            .write_submission(&course, "Ada", Some(&directory.get_path("class")), |_| None)
            .unwrap()
    };
    let (first, second) = (submit_answer("one", "// same"), submit_answer("other", "// same"));
    assert!(first.ends_with("class/Ada.handin.json") && second != first);
    assert_eq!([submit_answer("other", "// hers"), submit_answer("one", "// mine")], [second.clone(), first.clone()]);
    assert_eq!(
        [first, second].map(|path| Submission::read_file(&NativeFileSystem, &path).unwrap().lessons["pixels"].clone()),
        ["// mine", "// hers"]
    );
    assert_eq!(list_files_recursively(&directory.get_path("class")).len(), 2);
}

#[test]
fn a_submission_with_any_file_name_is_graded_or_reported_as_skipped() {
    let directory = TestDirectory::new();
    let graded = [".json", "b.handin.json.txt", "no extension", "progress.json", "1/2/3/e.json"];
    for (file, name) in graded.into_iter().chain([".Trash/f.json", "1/2/3/4/g.json"]).zip("ABCDEFG".chars()) {
        write_submission(&directory, file, &name.to_string(), &[]);
    }
    for file in ["._a.handin.json", "notes.txt", "1/progress.json", "1/2/3/4/other.json", "late.zip", "torn.handin"] {
        directory.write_file(&format!("class/{file}"), "{");
    }
    let skipped = ["f.json: not graded", "g.json: not graded", "late.zip: not graded", "torn.handin: this is not"];
    let output = directory.run_marchpad("lesson grade class --json").assert_exit(1, &skipped);
    assert_eq!(output.stderr.lines().count(), skipped.len(), "{}", output.stderr);
    assert_eq!(
        output.parse_json().as_array().unwrap().iter().map(|row| &row["name"]).collect::<Vec<_>>(),
        ["A", "B", "C", "D", "E"]
    );
}

#[test]
fn grade_show_prints_the_code_and_verdicts_of_one_learner() {
    let directory = TestDirectory::new();
    let broken = create_answer_source("combine", "return lenght(p); // \u{1b}[2J");
    let line = broken.lines().position(|line| line.contains("lenght")).unwrap() + 1;
    let lessons = [
        ("pixels", get_solution_source("pixels")),
        ("circle", create_answer_source("circle", "return length(p);")),
        ("combine", broken),
    ];
    write_submission(&directory, "a.json", "Ada Lovelace", &lessons);
    write_submission(&directory, "b.json", "Bo", &[]);
    assert!(directory.run_marchpad("lesson grade class").assert_exit(0, &[]).stdout.contains("--show NAME"));
    let stdout = directory.run_marchpad("lesson grade class --show ada").assert_exit(0, &[]).stdout;
    for part in ["1/15", "return length(p);", "Is the radius subtracted?", &format!(">{line:>4} |"), "`length`"] {
        assert!(stdout.contains(part), "{part} in {stdout}");
    }
    assert!(!stdout.contains("centred") && !stdout.contains("Bo") && !stdout.contains('\u{1b}'), "{stdout}");
    let lesson_report =
        directory.run_marchpad("lesson grade class --show a.json --lesson 1 --lang ja").assert_exit(0, &[]).stdout;
    assert!(
        lesson_report.contains("fn ink") && lesson_report.contains("お手本と一致") && !lesson_report.contains("lenght"),
        "{lesson_report}"
    );
    directory.run_marchpad("lesson grade class --show Cy").assert_exit(1, &["nobody named `Cy`"]);
}
