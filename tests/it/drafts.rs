//! Unsaved text and slider values across quitting, kills, full disks and second windows.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Command, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use marchpad::{
    app::document::Document,
    platform::{ManualRuntime, native::NativePlatform},
    shader::Value,
    storage::{DataDirectory, SliderOverride, SliderOverrides},
};

use crate::{
    app::WAIT_TIMEOUT,
    document::{DocumentHarness, INITIAL_TEXT, open_test_document, read_history_texts},
    test_directory::{TestDirectory, list_files_recursively, read_file},
};

/// Environment variable that marks a child process, and holds its working directory.
const CHILD_DIRECTORY_VARIABLE: &str = "MARCHPAD_TEST_CHILD_DIRECTORY";

fn list_draft_files(directory: &TestDirectory) -> Vec<PathBuf> {
    let files = list_files_recursively(&directory.data_directory.get_drafts_directory()).into_iter();
    files.filter(|path| path.extension() == Some("json".as_ref())).collect()
}

/// Opens the document if this process is the child of a test. Also returns its initial text and its clock.
fn open_child_document() -> Option<(Document, String, Arc<ManualRuntime>)> {
    let directory = PathBuf::from(env::var_os(CHILD_DIRECTORY_VARIABLE)?);
    let clock = Arc::new(ManualRuntime::default());
    let data_directory = DataDirectory::from_root(NativePlatform::with_runtime(clock.clone()), directory.join("home"));
    let (document, initial_state) =
        Document::open(&directory.join("a.wgsl"), &data_directory, false, Arc::new(|| ())).unwrap();
    Some((document, initial_state.text, clock))
}

/// Configures `command`, which starts this test binary, to run `test` as the child.
fn configure_child<'a>(command: &'a mut Command, test: &str, directory: &TestDirectory) -> &'a mut Command {
    command.args(["--exact", &format!("drafts::{test}"), "--nocapture"]).env(CHILD_DIRECTORY_VARIABLE, &directory.root)
}

#[test]
fn quitting_keeps_unsaved_text_and_exact_values() {
    let (directory, path, mut editor) = open_test_document();
    assert!(!editor.initial_state.is_recovered && !directory.data_directory.get_root().exists());
    let mut rng = fastrand::Rng::with_seed(7);
    let mut create_override =
        || SliderOverride { value: Value::Number(rng.f64()), literal: Value::Number(rng.f64() / 7.0) };
    let values: SliderOverrides = (0..100).map(|index| (format!("k{index}"), create_override())).collect();
    let mut with_nan = values.clone();
    with_nan.insert("broken".into(), SliderOverride { value: Value::Number(f64::NAN), ..create_override() });
    editor.document.update_draft("typed", &with_nan);
    drop(editor);

    let mut editor = DocumentHarness::open(&directory, &path);
    assert_eq!(
        (&*editor.text, &editor.initial_state.values, editor.initial_state.is_recovered),
        ("typed", &values, true)
    );
    editor.save().unwrap();
    drop(editor);

    let mut editor = DocumentHarness::open(&directory, &path);
    assert_eq!((&editor.initial_state.values, editor.initial_state.is_recovered), (&values, false));
    editor.document.update_draft("typed", &SliderOverrides::new());
    drop(editor);
    assert!(list_draft_files(&directory).is_empty());
}

#[test]
fn a_draft_is_merged_with_external_changes_made_while_closed() {
    let cases = [
        (Some("one\ntwo\noutside\n"), "one\ntyped\noutside\n", false),
        (Some("one\noutside\nthree\n"), "one\ntyped\nthree\n", true),
        (None, "one\ntyped\nthree\n", false),
    ];
    for (file, text, has_conflict) in cases {
        let (directory, path, mut editor) = open_test_document();
        editor.replace_text("two", "typed");
        drop(editor);
        file.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
        for _restart in 0..2 {
            let editor = DocumentHarness::open(&directory, &path);
            assert_eq!((&*editor.text, editor.document.get_conflict().is_some()), (text, has_conflict));
            assert!(editor.initial_state.is_recovered);
        }
        assert_eq!(read_history_texts(&directory, &path).is_empty(), !has_conflict);
    }
}

#[test]
fn two_windows_recover_separate_drafts() {
    let (directory, path, mut first) = open_test_document();
    first.replace_text("two", "first");
    drop(first);
    let first = DocumentHarness::open(&directory, &path);
    let mut second = DocumentHarness::open(&directory, &path);
    assert_eq!(second.text, INITIAL_TEXT);
    directory.get_clock().advance_clock(Duration::from_secs(1));
    second.replace_text("two", "second");
    drop((first, second));

    let windows = [(); 3].map(|()| DocumentHarness::open(&directory, &path));
    assert_eq!(windows.map(|editor| editor.text), ["one\nsecond\nthree\n", "one\nfirst\nthree\n", INITIAL_TEXT]);
}

#[test]
fn a_draft_write_error_is_reported_and_retried() {
    let (directory, _, mut editor) = open_test_document();
    let blocking_file = directory.write_file("home/drafts", "");
    editor.replace_text("two", "typed");
    directory.get_clock().advance_clock(Duration::from_millis(200));
    editor.run_until(|editor| editor.document.get_draft_error().is_some());
    fs::remove_file(blocking_file).unwrap();
    directory.get_clock().advance_clock(Duration::from_secs(1));
    editor.run_until(|editor| editor.document.get_draft_error().is_none());
    assert!(read_file(&list_draft_files(&directory)[0]).contains("typed"));
}

#[test]
fn a_corrupt_draft_is_moved_to_the_trash() {
    for damaged in [&b"{\"version\": 1, \"uns"[..], &[0; 64]] {
        let (directory, path, mut editor) = open_test_document();
        editor.replace_text("two", "2");
        drop(editor);
        fs::write(&list_draft_files(&directory)[0], damaged).unwrap();
        assert_eq!(DocumentHarness::open(&directory, &path).text, INITIAL_TEXT);
        assert_eq!(directory.read_trash(), [damaged]);
    }
}

/// Set `MARCHPAD_KILLS` for a long run.
#[test]
fn a_kill_leaves_no_torn_file_and_unsaved_text_is_recovered() {
    // Every line holds the number, so that a torn write is detectable.
    let create_text = |number: u64| format!("{number}\n").repeat(5000);
    let parse_number = |contents: &str| {
        let number = contents.lines().next().unwrap().parse().unwrap();
        assert!(contents == create_text(number), "torn at {number}");
        number
    };
    if let Some((mut document, initial_text, clock)) = open_child_document() {
        for edit_number in (parse_number(&initial_text) + 1..).take(100_000) {
            document.update_draft(&create_text(edit_number), &SliderOverrides::new());
            clock.advance_clock(Duration::from_millis(150));
            if edit_number % 3 == 0 {
                document.save(&create_text(edit_number)).unwrap();
                println!("\nsaved {edit_number}");
            }
        }
    }
    let directory = TestDirectory::with_manual_clock();
    let path = directory.write_file("a.wgsl", create_text(0));
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..env::var("MARCHPAD_KILLS").map_or(20, |kills| kills.parse().unwrap()) {
        let mut command = Command::new(env::current_exe().unwrap());
        configure_child(&mut command, "a_kill_leaves_no_torn_file_and_unsaved_text_is_recovered", &directory);
        let start_time = Instant::now();
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut saves = lines.filter_map(|line| line.strip_prefix("saved ")?.parse::<u64>().ok());
        let first = saves.next().expect("the child should save at least once");
        // The delay selects the moment of the kill.
        std::thread::sleep(Duration::from_micros(rng.u64(..30_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        // A save waits up to 500 ms for its draft. On a slower disk, an older draft may remain.
        if start_time.elapsed() >= Duration::from_millis(500) {
            fs::remove_dir_all(directory.data_directory.get_drafts_directory()).unwrap_or_default();
        }

        let saved = parse_number(&read_file(&path));
        assert!(saved >= saves.last().unwrap_or(first));
        let editor = DocumentHarness::open(&directory, &path);
        assert!(parse_number(&editor.text) >= saved && editor.document.get_conflict().is_none());
    }
}

#[test]
fn the_draft_is_written_during_continuous_editing() {
    if let Some((mut document, _, clock)) = open_child_document() {
        // The clock stops 10 ms after the last edit, so a write that each edit postponed would never be due.
        for edit_number in 0..25 {
            document.update_draft(&format!("typed {edit_number}"), &SliderOverrides::new());
            clock.advance_clock(Duration::from_millis(10));
        }
        // Holds the draft until the parent kills this process or exits.
        _ = std::io::stdin().read_line(&mut String::new());
        std::process::abort();
    }
    let directory = TestDirectory::with_manual_clock();
    let path = directory.write_file("a.wgsl", INITIAL_TEXT);
    let mut command = Command::new(env::current_exe().unwrap());
    configure_child(&mut command, "the_draft_is_written_during_continuous_editing", &directory);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let start_time = Instant::now();
    while list_draft_files(&directory).is_empty() {
        assert!(start_time.elapsed() < WAIT_TIMEOUT && child.try_wait().unwrap().is_none(), "no draft was written");
        std::thread::yield_now();
    }
    assert_eq!(
        DocumentHarness::open(&directory, &path).text,
        INITIAL_TEXT,
        "the running child should still own the draft"
    );
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(DocumentHarness::open(&directory, &path).text.starts_with("typed "));
}

/// A limit on file size makes a write fail part-way, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_space_keeps_the_old_file() {
    if let Some((mut document, ..)) = open_child_document() {
        assert!(document.save(&"typed\n".repeat(100_000)).is_err());
        return println!("the save was refused");
    }
    let directory = TestDirectory::with_manual_clock();
    let path = directory.write_file("a.wgsl", INITIAL_TEXT);
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$0\" \"$@\""]).arg(env::current_exe().unwrap());
    let output =
        configure_child(&mut shell, "a_write_that_runs_out_of_space_keeps_the_old_file", &directory).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("the save was refused"), "{output:?}");
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    let mut files = list_files_recursively(&directory.root);
    files.retain(|file| file.extension() != Some("lock".as_ref()));
    assert_eq!((&*read_file(&path), files), (INITIAL_TEXT, vec![path]));
}
