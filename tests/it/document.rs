//! `Document` with real files, the real watcher and a manual clock: external saves, merging and saving.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{Receiver, channel},
    },
    time::{Duration, Instant, SystemTime},
};

use marchpad::{
    app::document::{ConflictResolution, Document, ExternalChange, InitialState, SaveError},
    platform::{ManualRuntime, Runtime},
    storage::{FileErrorKind, History, SliderOverrides},
};

use crate::test_directory::{TestDirectory, make_read_only, read_file};

pub const INITIAL_TEXT: &str = "one\ntwo\nthree\n";
/// Timeout of every wait. Only a failing test reaches it.
const WAIT_TIMEOUT: Duration = Duration::from_secs(20);
/// The interval of a polling watcher.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// A `Document` and the editor's text, driven as `Playground` drives them.
pub struct DocumentHarness {
    pub document: Document,
    pub text: String,
    pub initial_state: InitialState,
    changes: Vec<ExternalChange>,
    wake_receiver: Receiver<()>,
    clock: Arc<ManualRuntime>,
}

impl DocumentHarness {
    pub fn open(directory: &TestDirectory, path: &Path) -> Self {
        Self::open_with(directory, path, false)
    }

    fn open_with(directory: &TestDirectory, path: &Path, poll: bool) -> Self {
        let (wake, wake_receiver) = channel();
        let wake = Arc::new(move || wake.send(()).unwrap_or_default());
        let (document, initial_state) = Document::open(path, &directory.data_directory, poll, wake).unwrap();
        Self {
            document,
            text: initial_state.text.clone(),
            initial_state,
            changes: Vec::new(),
            wake_receiver,
            clock: directory.get_clock().clone(),
        }
    }

    pub fn replace_text(&mut self, old: &str, new: &str) {
        self.text = self.text.replace(old, new);
        self.document.update_draft(&self.text, &SliderOverrides::new());
    }

    pub fn save(&mut self) -> Result<(), SaveError> {
        self.document.save(&self.text)
    }

    fn apply_external_change(&mut self, now: Instant) {
        let change = self.document.poll_external_change(&self.text, now);
        self.changes.extend(change.clone());
        if let Some(text) = change.and_then(ExternalChange::into_text) {
            self.text = text;
        }
    }

    /// Waits briefly for a wake. If none comes, advances the clock, so that a polling watcher reads the file again.
    #[track_caller]
    fn wait_for_wake(&self, start_time: Instant) {
        assert!(start_time.elapsed() < WAIT_TIMEOUT, "timed out with text {:?} after {:?}", self.text, self.changes);
        let timeout = Duration::from_millis(if self.document.is_polling() { 1 } else { 100 });
        if self.wake_receiver.recv_timeout(timeout).is_err() {
            self.clock.advance_clock(POLL_INTERVAL);
        }
    }

    /// Until `condition` is true: advances the clock to the document's deadline or waits for a wake, then applies external
    /// changes.
    #[track_caller]
    pub fn run_until(&mut self, condition: impl Fn(&Self) -> bool) {
        let start_time = Instant::now();
        while !condition(self) {
            match self.document.get_next_deadline() {
                Some(deadline) => self.clock.advance_clock(deadline.saturating_duration_since(self.clock.get_time())),
                None => self.wait_for_wake(start_time),
            }
            self.apply_external_change(self.clock.get_time());
        }
    }

    #[track_caller]
    fn wait_for_text(&mut self, text: &str) {
        self.run_until(|editor| editor.text == text);
    }

    /// Waits for watcher events until `condition` is true, without applying external changes.
    #[track_caller]
    fn wait_for_watcher(&mut self, condition: impl Fn(&mut Self) -> bool) {
        let start_time = Instant::now();
        while !condition(self) {
            self.wait_for_wake(start_time);
        }
    }

    #[track_caller]
    fn wait_for_candidate(&mut self, text: &str) {
        self.wait_for_watcher(|editor| editor.document.poll_candidate(&editor.text).as_deref() == Some(text));
    }
}

pub fn open_test_document() -> (TestDirectory, PathBuf, DocumentHarness) {
    let directory = TestDirectory::with_manual_clock();
    let path = directory.write_file("my 作品/scene 一.wgsl", INITIAL_TEXT);
    let editor = DocumentHarness::open(&directory, &path);
    (directory, path, editor)
}

pub fn read_history_texts(directory: &TestDirectory, path: &Path) -> Vec<String> {
    let history = History::new(&directory.data_directory);
    history.list_versions(path).iter().map(|version| history.read_text(version).unwrap()).collect()
}

fn save_by_rename(path: &Path, text: &str) {
    fs::write(path.with_extension("tmp"), text).unwrap();
    // On Windows a rename can fail while a reader has the file open, so editors retry.
    let try_rename =
        |_| fs::rename(path.with_extension("tmp"), path).inspect_err(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!((0..500).map(try_rename).any(|result| result.is_ok()));
}

#[test]
fn ten_saves_by_rename_are_all_detected() {
    let (_directory, path, mut editor) = open_test_document();
    for save in 0..10 {
        let text = format!("save {save}");
        save_by_rename(&path, &text);
        editor.wait_for_candidate(&text);
        editor.text = editor.document.accept_candidate(&editor.text).unwrap();
        assert!(editor.text == text && !editor.document.is_dirty(&text));
        assert_eq!(editor.document.poll_candidate(&text), None);
    }
    assert!(!editor.document.is_polling());
}

#[test]
fn a_save_in_two_writes_reloads_only_the_complete_text() {
    for poll in [false, true] {
        let directory = TestDirectory::with_manual_clock();
        let path = directory.write_file("a.wgsl", INITIAL_TEXT);
        let mut editor = DocumentHarness::open_with(&directory, &path, poll);

        let truncation_time = editor.clock.get_time();
        let mut file = File::create(&path).unwrap();
        editor.wait_for_watcher(|editor| editor.document.get_next_deadline().is_some());
        assert_eq!(editor.document.poll_candidate(INITIAL_TEXT), None);
        editor.apply_external_change(truncation_time + Duration::from_millis(900));

        let partial_write_time = editor.clock.get_time();
        file.write_all(b"first half, ").unwrap();
        editor.wait_for_candidate("first half, ");
        editor.apply_external_change(partial_write_time + Duration::from_millis(100));

        file.write_all(b"second half").unwrap();
        editor.wait_for_text("first half, second half");
        assert_eq!(editor.changes, [ExternalChange::Reloaded(editor.text.clone())]);
    }
}

#[test]
fn the_last_of_five_saves_with_equal_size_and_mtime_is_loaded() {
    for poll in [false, true] {
        let directory = TestDirectory::with_manual_clock();
        let path = directory.get_path("a.wgsl");
        let save_version = |number: u8| {
            let mut file = File::create(&path).unwrap();
            write!(file, "save {number}").unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
        };
        save_version(0);
        let mut editor = DocumentHarness::open_with(&directory, &path, poll);
        (1..=5).for_each(save_version);
        editor.wait_for_text("save 5");
        assert_eq!(editor.document.is_polling(), poll);
    }
}

#[test]
fn watching_resumes_when_the_file_or_its_directory_is_recreated() {
    let (directory, path, mut editor) = open_test_document();
    let parent_directory = path.parent().unwrap();
    let removals: [&dyn Fn() -> std::io::Result<()>; 3] =
        [&|| fs::remove_file(&path), &|| fs::remove_dir_all(parent_directory), &|| {
            fs::rename(parent_directory, directory.get_path("moved"))
        }];
    for remove in removals {
        let before = editor.text.clone();
        remove().unwrap();
        editor.run_until(|editor| editor.document.is_missing());
        assert!(editor.text == before && editor.document.is_dirty(&before));
        fs::create_dir_all(parent_directory).unwrap();
        for text in ["back", "and changed"] {
            fs::write(&path, text).unwrap();
            editor.wait_for_text(text);
        }
        assert!(!editor.document.is_missing() && !editor.document.is_polling());
    }
}

#[test]
fn saving_recreates_a_deleted_directory() {
    let directory = TestDirectory::with_manual_clock();
    let path = directory.write_file("deep/er/a.wgsl", "a\r\nb\r\n");
    let mut editor = DocumentHarness::open(&directory, &path);
    fs::remove_dir_all(directory.get_path("deep")).unwrap();
    editor.save().unwrap();
    assert_eq!(read_file(&path), "a\r\nb\r\n");
    fs::write(&path, "later").unwrap();
    editor.wait_for_text("later");
}

#[cfg(unix)]
#[test]
fn a_symlink_is_followed_kept_and_may_be_retargeted() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = TestDirectory::with_manual_clock();
    let (first, second) =
        (directory.write_file("a/real.wgsl", INITIAL_TEXT), directory.write_file("b/other.wgsl", "second"));
    let link = directory.get_path("link.wgsl");
    symlink("a/real.wgsl", &link).unwrap();
    let mut editor = DocumentHarness::open(&directory, &link);
    save_by_rename(&first, "first");
    editor.wait_for_text("first");

    symlink(&second, directory.get_path("new link")).unwrap();
    fs::rename(directory.get_path("new link"), &link).unwrap();
    editor.wait_for_text("second");
    save_by_rename(&second, "second again");
    editor.wait_for_text("second again");

    fs::set_permissions(&second, fs::Permissions::from_mode(0o640)).unwrap();
    editor.replace_text("again", "typed");
    editor.save().unwrap();
    assert!(link.is_symlink());
    assert_eq!([read_file(&first), read_file(&second)], ["first", "second typed"]);
    assert_eq!(fs::metadata(&second).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn saving_updates_every_hard_link() {
    let (directory, path, mut editor) = open_test_document();
    fs::hard_link(&path, directory.get_path("link.wgsl")).unwrap();
    for text in [INITIAL_TEXT.repeat(2), "short".into()] {
        editor.document.save(&text).unwrap();
        assert_eq!([read_file(&path), directory.read_file("link.wgsl")], [text.clone(), text]);
    }
}

#[test]
fn every_encoding_and_line_ending_is_decoded_and_preserved_on_save() {
    let formats: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let text = "// 格子 🎲\n\tone\nno final newline";
    for format in formats {
        let directory = TestDirectory::with_manual_clock();
        let path = directory.write_file("a.wgsl", format(text));
        let mut editor = DocumentHarness::open(&directory, &path);
        assert!(editor.text == text && !editor.document.is_lossy());
        editor.replace_text("one", "1\n2");
        editor.save().unwrap();
        assert_eq!(fs::read(&path).unwrap(), format(&editor.text));
        assert!(!editor.document.is_dirty(&editor.text));
        assert_eq!(editor.document.get_next_deadline(), None);
    }
}

#[test]
fn a_non_utf8_file_is_overwritten_only_by_a_forced_save() {
    let directory = TestDirectory::with_manual_clock();
    let original = b"// \x8a\x69\x8e\x71\none\n";
    let path = directory.write_file("a.wgsl", original);
    let mut editor = DocumentHarness::open(&directory, &path);
    assert!(editor.document.is_lossy());
    editor.save().unwrap();
    editor.replace_text("one", "typed");
    assert_eq!(editor.save(), Err(SaveError::Lossy));
    assert_eq!(fs::read(&path).unwrap(), original);

    editor.document.force_save(&editor.text).unwrap();
    assert!(read_file(&path) == editor.text && !editor.document.is_lossy());
    assert_eq!(directory.read_trash(), [original]);
}

#[test]
fn a_file_that_becomes_binary_does_not_change_the_editor_text() {
    let (directory, path, mut editor) = open_test_document();
    fs::write(&path, b"\x89PNG").unwrap();
    editor.run_until(|editor| editor.document.get_read_error().is_some());
    assert_eq!(editor.text, INITIAL_TEXT);
    assert!(editor.save().unwrap_err().to_string().contains("PNG"));
    for path in [&path, &directory.root, &directory.get_path("gone.wgsl")] {
        assert!(Document::open(path, &directory.data_directory, false, Arc::new(|| ())).is_err());
    }
}

#[test]
fn a_truncated_file_is_loaded_after_a_delay_and_its_text_is_backed_up() {
    let (directory, path, mut editor) = open_test_document();
    fs::write(&path, "").unwrap();
    editor.wait_for_watcher(|editor| editor.document.get_next_deadline().is_some());
    editor.apply_external_change(editor.clock.get_time() + Duration::from_secs(1));
    assert_eq!((&*editor.text, read_history_texts(&directory, &path)), ("", vec![INITIAL_TEXT.into()]));
}

#[test]
fn an_edit_and_an_external_change_on_adjacent_lines_are_merged() {
    let (_directory, path, mut editor) = open_test_document();
    editor.replace_text("one", "typed");
    save_by_rename(&path, "one\noutside\nthree\n");
    assert_eq!(editor.save(), Err(SaveError::ExternalChangePending));
    assert_eq!(editor.document.poll_candidate(&editor.text), None);
    editor.wait_for_text("typed\noutside\nthree\n");
    assert_eq!(read_file(&path), "one\noutside\nthree\n");
    editor.save().unwrap();
    assert_eq!(read_file(&path), editor.text);
}

#[test]
fn a_candidate_is_rejected_after_a_later_edit() {
    let (_directory, path, mut editor) = open_test_document();
    save_by_rename(&path, "one\ntwo\noutside\n");
    editor.wait_for_candidate("one\ntwo\noutside\n");
    editor.replace_text("one", "typed");
    assert_eq!(editor.document.accept_candidate(&editor.text), None);
    editor.wait_for_text("typed\ntwo\noutside\n");
}

#[test]
fn a_slow_save_in_two_writes_loses_no_edit() {
    let (_directory, path, mut editor) = open_test_document();
    editor.replace_text("three", "typed");
    fs::write(&path, "outside\ntw").unwrap();
    editor.run_until(|editor| editor.document.get_conflict().is_some());
    fs::write(&path, "outside\ntwo\nthree\n").unwrap();
    editor.wait_for_text("outside\ntwo\ntyped\n");
    assert_eq!(editor.document.get_conflict(), None);
}

#[test]
fn a_conflict_keeps_and_offers_both_versions() {
    let (mine, theirs) = ("one\nmine\nthree\n", "one\ntheirs\nthree\nfour\n");
    let both = "one\nmine\ntheirs\nthree\nfour\n";
    for (resolution, text) in [
        (ConflictResolution::KeepEditorText, None),
        (ConflictResolution::UseExternalText, Some(theirs)),
        (ConflictResolution::MergeBoth, Some(both)),
    ] {
        let (directory, path, mut editor) = open_test_document();
        editor.replace_text("two", "mine");
        save_by_rename(&path, theirs);
        editor.run_until(|editor| editor.changes == [ExternalChange::Conflict]);
        assert_eq!((&*editor.text, &*editor.document.get_conflict().unwrap().external_text), (mine, theirs));
        assert_eq!((editor.save(), &*read_file(&path)), (Err(SaveError::Conflict), theirs));

        assert_eq!(editor.document.resolve_conflict(mine, resolution).as_deref(), text);
        editor.document.save(text.unwrap_or(mine)).unwrap();
        assert_eq!(read_file(&path), text.unwrap_or(mine));
        assert_eq!(read_history_texts(&directory, &path), [mine, theirs]);
    }
}

#[test]
fn own_saves_are_not_reported_as_external_changes() {
    let (_directory, path, mut editor) = open_test_document();
    for save in 0..50 {
        editor.text = format!("save {save}");
        editor.save().unwrap();
        editor.text += " and more";
        editor.apply_external_change(editor.clock.get_time() + WAIT_TIMEOUT);
    }
    assert_eq!((&*read_file(&path), editor.changes), ("save 49", vec![]));
}

#[test]
fn a_failed_save_keeps_the_file_and_the_unsaved_text() {
    let (directory, path, mut editor) = open_test_document();
    let too_large = editor.document.save(&" ".repeat(2 << 20));
    assert!(too_large.unwrap_err().to_string().contains("too large"));
    make_read_only(&path);
    editor.replace_text("two", "typed");
    assert!(matches!(editor.save(), Err(SaveError::File(error)) if error.kind == FileErrorKind::ReadOnly));
    drop(editor);
    assert_eq!(
        [read_file(&path), DocumentHarness::open(&directory, &path).text],
        [INITIAL_TEXT, "one\ntyped\nthree\n"]
    );
}

#[test]
fn save_as_moves_the_unsaved_text_and_the_watcher_to_the_new_path() {
    let (directory, path, mut editor) = open_test_document();
    let other = directory.write_file("other.wgsl", "someone's work");
    editor.replace_text("two", "typed");
    editor.document.save_as(&other, &editor.text).unwrap();
    assert_eq!((editor.document.get_path(), read_file(&other)), (&*other, editor.text.clone()));
    assert_eq!(directory.read_trash(), [b"someone's work"]);
    fs::write(&other, "later").unwrap();
    editor.wait_for_text("later");
    assert_eq!(DocumentHarness::open(&directory, &path).text, INITIAL_TEXT);
}

#[test]
fn random_edits_and_saves_end_with_the_latest_version_of_each_line() {
    let mut rng = fastrand::Rng::with_seed(6);
    let directory = TestDirectory::with_manual_clock();
    let mut lines: Vec<_> = (0..6).map(|line| format!("<{line}>")).collect();
    let path = directory.write_file("a.wgsl", lines.join("\n"));
    let mut editor = DocumentHarness::open(&directory, &path);
    for step in 0..300 {
        // The editor modifies the even lines, and the external program the odd ones.
        let (line, new) = (rng.usize(..6), format!("<step {step}>"));
        match rng.u8(..8) {
            0 => assert!(matches!(editor.save(), Ok(()) | Err(SaveError::ExternalChangePending))),
            1 => editor.apply_external_change(editor.clock.get_time() + WAIT_TIMEOUT),
            2 => {
                editor.document.poll_candidate(&editor.text);
                editor.text = editor.document.accept_candidate(&editor.text).unwrap_or(editor.text);
            }
            3 => {
                drop(editor);
                editor = DocumentHarness::open(&directory, &path);
            }
            _ if line % 2 == 0 => editor.replace_text(&std::mem::replace(&mut lines[line], new), &lines[line]),
            _ => save_by_rename(
                &path,
                &read_file(&path).replace(&std::mem::replace(&mut lines[line], new), &lines[line]),
            ),
        }
    }
    editor.wait_for_text(&lines.join("\n"));
}
