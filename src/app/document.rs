//! Synchronizes the editor's text with one watched file. It owns no buffer and does not depend on the compiler: methods
//! take the editor's text and return its replacement.

mod save;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use crate::{
    platform::{FileSystem, Instant},
    revision::Revision,
    storage::{
        DataDirectory, Draft, DraftStore, FileError, FileErrorKind, FileSnapshot, FileWatcher, History,
        SliderOverrides, TextFormat, UnsavedText, WakeCallback, merge_three_way,
    },
};
pub use save::SaveError;

/// How long the file must be unchanged to count as completely written.
const FILE_CHANGE_DEBOUNCE: Duration = Duration::from_millis(120);
/// The debounce for an empty file: most saves begin by truncating it.
const EMPTY_FILE_DEBOUNCE: Duration = Duration::from_secs(1);

/// The editor's state when a file is opened.
#[derive(Clone, Debug, PartialEq)]
pub struct InitialState {
    pub text: String,
    pub values: SliderOverrides,
    /// Whether `text` includes unsaved edits from an earlier run.
    pub is_recovered: bool,
}

/// A change that another program made to the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExternalChange {
    /// The editor had no unsaved edits. Holds the file's new text.
    Reloaded(String),
    /// Holds the three-way merge of the change and the unsaved edits.
    Merged(String),
    /// The editor keeps its text, and [`Document::get_conflict`] returns the file's.
    Conflict,
    /// The file was deleted or is no longer text. The editor keeps its text.
    Unreadable(FileError),
}

impl ExternalChange {
    /// The editor's new text, if it has one.
    pub fn into_text(self) -> Option<String> {
        match self {
            Self::Reloaded(text) | Self::Merged(text) => Some(text),
            Self::Conflict | Self::Unreadable(_) => None,
        }
    }
}

/// The file and the editor changed the same lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The file's text.
    pub external_text: String,
    /// The 1-based line of the first conflict in the editor's text.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictResolution {
    /// The editor's text as it is.
    KeepEditorText,
    /// The file's text as it is.
    UseExternalText,
    /// The edits of both; in a conflict, the editor's lines precede the file's.
    MergeBoth,
}

/// An external text whose debounce has not elapsed.
struct Candidate {
    snapshot: Arc<FileSnapshot>,
    text: Arc<str>,
    revision: Revision,
}

pub struct Document {
    path: PathBuf,
    data_directory: DataDirectory,
    history: History,
    history_error: Option<FileError>,
    poll: bool,
    wake: WakeCallback,
    watcher: FileWatcher,
    /// The latest file snapshot that has been applied.
    processed_snapshot: Arc<FileSnapshot>,
    /// The last result of [`Self::poll_candidate`].
    last_candidate: Option<Candidate>,
    /// The merge base: the file text that the editor's text derives from.
    base_text: String,
    /// Retained when the file is deleted, so that saving recreates it in the same format.
    format: TextFormat,
    conflict: Option<Conflict>,
    drafts: DraftStore,
    /// The draft last sent to `drafts`.
    draft: Draft,
}

impl Document {
    /// A deleted file still opens if its draft has unsaved text.
    pub fn open(
        path: &Path,
        data_directory: &DataDirectory,
        poll: bool,
        wake: WakeCallback,
    ) -> Result<(Self, InitialState), FileError> {
        let file_system = data_directory.get_file_system();
        let path = file_system.make_absolute(path).map_err(FileError::map_io(path))?;
        let path = match (path.parent(), path.file_name()) {
            (Some(directory), Some(name)) if directory.iter().any(|part| part == "..") => {
                file_system.resolve_path(directory).join(name)
            }
            _ => path,
        };
        let watcher = FileWatcher::start(data_directory.get_platform().clone(), &path, poll, wake.clone());
        let snapshot = watcher.get_latest_snapshot();
        let (drafts, draft) = DraftStore::open(&path, data_directory, wake.clone());
        let UnsavedText { base, text } = match (draft.unsaved.clone(), &snapshot.contents) {
            (None, Ok(file)) => UnsavedText { base: file.text.clone(), text: file.text.clone() },
            (Some(unsaved), Ok(_) | Err(FileError { kind: FileErrorKind::NotFound, .. })) => unsaved,
            (_, Err(error)) => return Err(error.clone()),
        };
        let mut document = Self {
            path,
            data_directory: data_directory.clone(),
            history: History::new(data_directory),
            history_error: None,
            poll,
            wake,
            watcher,
            processed_snapshot: snapshot.clone(),
            last_candidate: None,
            base_text: base,
            format: TextFormat::default(),
            conflict: None,
            drafts,
            draft,
        };
        let text = document.apply_snapshot(snapshot, &text).and_then(ExternalChange::into_text).unwrap_or(text);
        let initial =
            InitialState { is_recovered: document.is_dirty(&text), values: document.draft.values.clone(), text };
        Ok((document, initial))
    }

    pub fn get_file_system(&self) -> &dyn FileSystem {
        self.data_directory.get_file_system()
    }

    /// The absolute path. Symlinks are resolved only if the given path contained `..`.
    pub fn get_path(&self) -> &Path {
        &self.path
    }

    /// The merge base: the file text that the editor's text derives from.
    pub fn get_base_text(&self) -> &str {
        &self.base_text
    }

    /// Whether `editor_text` differs from the file.
    pub fn is_dirty(&self, editor_text: &str) -> bool {
        !self.processed_snapshot.contents.as_ref().is_ok_and(|file| file.text == editor_text)
    }

    /// Whether the file is not valid UTF-8, so that overwriting it would lose characters.
    pub fn is_lossy(&self) -> bool {
        self.processed_snapshot.contents.as_ref().is_ok_and(|file| file.is_lossy)
    }

    pub fn is_missing(&self) -> bool {
        self.get_read_error().is_some_and(|error| error.kind == FileErrorKind::NotFound)
    }

    /// The error of the latest read, if it failed.
    pub fn get_read_error(&self) -> Option<&FileError> {
        self.processed_snapshot.contents.as_ref().err()
    }

    /// The error of the latest draft or backup write. While there is one, a crash can lose unsaved work.
    pub fn get_draft_error(&self) -> Option<FileError> {
        self.drafts.get_last_error().or_else(|| self.history_error.clone())
    }

    pub fn is_polling(&self) -> bool {
        self.watcher.is_polling()
    }

    pub fn get_conflict(&self) -> Option<&Conflict> {
        self.conflict.as_ref()
    }

    fn get_pending_snapshot(&self) -> Option<Arc<FileSnapshot>> {
        Some(self.watcher.get_latest_snapshot()).filter(|latest| !is_same_snapshot(latest, &self.processed_snapshot))
    }

    /// Returns the latest external text, possibly partially written, so that it can be compiled before the debounce
    /// ends. It is the same `Arc` until it is accepted or replaced. Returns `None` while there are unsaved edits, which
    /// may only be merged with a debounced text.
    pub fn poll_candidate(&mut self, editor_text: &str) -> Option<Arc<str>> {
        let previous = self.last_candidate.take();
        let snapshot = self.get_pending_snapshot().filter(|_| editor_text == self.base_text)?;
        let text =
            &snapshot.contents.as_ref().ok().filter(|file| file.text != editor_text && !is_blank(&file.text))?.text;
        let candidate =
            previous.filter(|previous| is_same_snapshot(&previous.snapshot, &snapshot)).unwrap_or_else(|| Candidate {
                snapshot: snapshot.clone(),
                text: text.as_str().into(),
                revision: Revision::generate(),
            });
        Some(self.last_candidate.insert(candidate).text.clone())
    }

    /// The revision of the text that [`Self::poll_candidate`] last returned.
    pub(super) fn get_candidate_revision(&self) -> Option<Revision> {
        self.last_candidate.as_ref().map(|candidate| candidate.revision)
    }

    /// Applies the text that [`Self::poll_candidate`] last returned, unless the user has typed since.
    pub fn accept_candidate(&mut self, editor_text: &str) -> Option<String> {
        let Candidate { snapshot, .. } = self.last_candidate.take().filter(|_| editor_text == self.base_text)?;
        self.apply_snapshot(snapshot, editor_text)?.into_text()
    }

    /// Returns when [`Self::poll_external_change`] next has a change to apply.
    pub fn get_next_deadline(&self) -> Option<Instant> {
        let snapshot = self.get_pending_snapshot()?;
        let debounce = match &snapshot.contents {
            Ok(file) if file.text == self.base_text => Duration::ZERO,
            Ok(file) if is_blank(&file.text) => EMPTY_FILE_DEBOUNCE,
            _ => FILE_CHANGE_DEBOUNCE,
        };
        Some(snapshot.changed_at + debounce)
    }

    /// Applies and returns an external change once its debounce has elapsed.
    pub fn poll_external_change(&mut self, editor_text: &str, now: Instant) -> Option<ExternalChange> {
        let snapshot = self.get_pending_snapshot()?;
        // Rereads the file, because a polling watcher may not have seen the second half of a save yet.
        let is_stable = now >= self.get_next_deadline()? && is_same_snapshot(&snapshot, &self.watcher.reread_file());
        if is_stable { self.apply_snapshot(snapshot, editor_text) } else { None }
    }

    fn apply_snapshot(&mut self, snapshot: Arc<FileSnapshot>, editor_text: &str) -> Option<ExternalChange> {
        self.mark_snapshot_processed(snapshot.clone());
        let change = match &snapshot.contents {
            Ok(file) => self.reconcile_external_text(&file.text, editor_text),
            Err(error) => Some(ExternalChange::Unreadable(error.clone())),
        };
        match &change {
            Some(ExternalChange::Reloaded(text) | ExternalChange::Merged(text)) => self.rebase_draft(text),
            _ => self.rebase_draft(editor_text),
        }
        change
    }

    fn mark_snapshot_processed(&mut self, snapshot: Arc<FileSnapshot>) {
        if let Ok(file) = &snapshot.contents
            && !file.text.is_empty()
        {
            self.format = file.format;
        }
        (self.processed_snapshot, self.last_candidate, self.conflict) = (snapshot, None, None);
    }

    fn reconcile_external_text(&mut self, external_text: &str, editor_text: &str) -> Option<ExternalChange> {
        let change = if external_text == self.base_text || external_text == editor_text {
            None
        } else if editor_text == self.base_text {
            if is_blank(external_text) {
                self.preserve_in_history(&[editor_text]);
            }
            Some(ExternalChange::Reloaded(external_text.into()))
        } else {
            let merged = merge_three_way(&self.base_text, editor_text, external_text);
            if !merged.conflict_lines.is_empty() || is_blank(external_text) {
                // The base stays, so that a later change to the file can still merge.
                self.preserve_in_history(&[external_text, editor_text]);
                self.conflict = Some(Conflict {
                    external_text: external_text.into(),
                    line: *merged.conflict_lines.first().unwrap_or(&1),
                });
                return Some(ExternalChange::Conflict);
            }
            Some(ExternalChange::Merged(merged.text))
        };
        self.base_text = external_text.into();
        change
    }

    /// Resolves the conflict without saving. Returns the editor's new text if it changes.
    pub fn resolve_conflict(&mut self, editor_text: &str, resolution: ConflictResolution) -> Option<String> {
        let Conflict { external_text, .. } = self.conflict.take()?;
        self.preserve_in_history(&[editor_text]);
        let text = match resolution {
            ConflictResolution::KeepEditorText => editor_text.into(),
            ConflictResolution::UseExternalText => external_text.clone(),
            ConflictResolution::MergeBoth => merge_three_way(&self.base_text, editor_text, &external_text).text,
        };
        self.base_text = external_text;
        self.rebase_draft(&text);
        Some(text).filter(|text| text != editor_text)
    }

    /// Returns `other_text` with this file's unsaved edits merged into it.
    pub fn merge_unsaved_into(&self, editor_text: &str, other_text: &str) -> String {
        merge_three_way(&self.base_text, editor_text, other_text).text
    }

    /// Moves the unsaved text from the draft to the version history. Returns the file's text if it is readable.
    pub fn discard_unsaved_text(&mut self, editor_text: &str) -> Result<Option<String>, FileError> {
        self.history.record_backup(&self.path, editor_text)?;
        let saved = self.processed_snapshot.contents.as_ref().ok().map(|file| file.text.clone());
        (self.base_text, self.conflict, self.draft.unsaved) = (saved.clone().unwrap_or_default(), None, None);
        self.drafts.write_and_wait(self.draft.clone());
        Ok(saved)
    }

    fn preserve_in_history(&mut self, texts: &[&str]) {
        let mut texts = texts.iter().filter(|text| !is_blank(text));
        self.history_error = texts.try_for_each(|text| self.history.record_backup(&self.path, text).map(drop)).err();
    }

    /// Call on every change. The unsaved text and `values` are restored at the next start.
    pub fn update_draft(&mut self, editor_text: &str, values: &SliderOverrides) {
        if self.draft.values != *values || !self.is_draft_current(editor_text) {
            self.draft = Draft { unsaved: self.get_unsaved_changes(editor_text), values: values.clone() };
            self.drafts.write_debounced(self.draft.clone());
        }
    }

    /// Blocks until the latest draft is on disk.
    pub fn flush_draft(&self) -> Result<(), FileError> {
        self.drafts.flush(self.draft.clone())
    }

    /// Call after `base_text` changes. A draft with the old base would conflict with the file, so the write is not
    /// debounced.
    fn rebase_draft(&mut self, editor_text: &str) {
        if !self.is_draft_current(editor_text) {
            self.draft.unsaved = self.get_unsaved_changes(editor_text);
            self.drafts.write_now(self.draft.clone());
        }
    }

    fn get_unsaved_changes(&self, editor_text: &str) -> Option<UnsavedText> {
        self.is_dirty(editor_text).then(|| UnsavedText { base: self.base_text.clone(), text: editor_text.into() })
    }

    fn is_draft_current(&self, editor_text: &str) -> bool {
        match &self.draft.unsaved {
            Some(unsaved) => {
                self.is_dirty(editor_text) && unsaved.text == editor_text && unsaved.base == self.base_text
            }
            None => !self.is_dirty(editor_text),
        }
    }
}

fn is_same_snapshot(first: &FileSnapshot, second: &FileSnapshot) -> bool {
    first.changed_at == second.changed_at && first.contents == second.contents
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}
