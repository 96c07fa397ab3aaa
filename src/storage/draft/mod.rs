//! Autosave of unsaved text and slider values in a background task, for crash recovery.

mod slot;
mod writer;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use slot::{DraftFile, list_orphaned_drafts, recover_draft};
use writer::{DraftWriter, WriteSignal};

use super::{DataDirectory, FileError, JsonFile, WakeCallback, disk};
use crate::shader::Value;

/// Delay between a change and the start of its write.
const WRITE_DEBOUNCE: Duration = Duration::from_millis(200);
/// How long [`DraftStore::write_and_wait`] blocks.
const WRITE_TIMEOUT: Duration = Duration::from_millis(500);
/// How long [`DraftStore::flush`] blocks before it reports an error.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

/// A slider's value, and the source literal that it overrides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SliderOverride {
    pub value: Value,
    pub literal: Value,
}

/// Keyed by slider name.
pub type SliderOverrides = BTreeMap<String, SliderOverride>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnsavedText {
    /// The file's contents when editing began.
    pub base: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub unsaved: Option<UnsavedText>,
    pub values: SliderOverrides,
}

/// Writes one window's drafts of one file. Dropping it writes the last one.
pub struct DraftStore {
    directory: PathBuf,
    writer: Arc<DraftWriter>,
    signal_sender: flume::Sender<WriteSignal>,
}

impl DraftStore {
    /// Also returns the draft recovered from an earlier run. `wake` is called when [`Self::get_last_error`] changes.
    pub fn open(shader: &Path, data_directory: &DataDirectory, wake: WakeCallback) -> (Self, Draft) {
        let (platform, directory) = (data_directory.get_platform(), get_slot_directory(shader, data_directory));
        let (slot, draft) = recover_draft(&directory, data_directory).unzip();
        let writer = Arc::new(DraftWriter::new(platform.clone(), shader, directory, slot, wake));
        let (signal_sender, signals) = flume::unbounded();
        let task_writer = writer.clone();
        platform.get_runtime().spawn("draft-writer", async move || task_writer.run(signals).await);
        (Self { directory: data_directory.get_drafts_directory(), writer, signal_sender }, draft.unwrap_or_default())
    }

    /// The path of the shader with the newest orphaned draft that has unsaved text.
    pub fn find_orphaned_shader(data_directory: &DataDirectory) -> Option<PathBuf> {
        let orphans = disk::list_directory(data_directory.get_file_system(), &data_directory.get_drafts_directory())
            .flat_map(|directory| list_orphaned_drafts(directory, data_directory));
        let orphans = orphans.map(|(draft_file, _)| draft_file).filter(|draft_file| draft_file.draft.unsaved.is_some());
        orphans.max_by_key(|draft_file| draft_file.microseconds).map(|draft_file| draft_file.shader.into())
    }

    /// Whether a draft of `shader` holds unsaved text, whether or not a window has it open.
    pub(super) fn has_unsaved_text(shader: &Path, data_directory: &DataDirectory) -> bool {
        let file_system = data_directory.get_file_system();
        let paths = disk::list_directory(file_system, &get_slot_directory(shader, data_directory));
        let mut drafts = paths.filter_map(|path| DraftFile::read_json(file_system, &path).ok());
        drafts.any(|draft_file| draft_file.draft.unsaved.is_some())
    }

    /// Writes `draft` after a short delay, so that a burst of typing causes one write.
    pub fn write_debounced(&self, draft: Draft) {
        self.writer.schedule_write(draft, WRITE_DEBOUNCE);
        _ = self.signal_sender.send(None);
    }

    /// Writes `draft` in the background with no debounce delay.
    pub fn write_now(&self, draft: Draft) {
        self.writer.schedule_write(draft, Duration::ZERO);
        _ = self.signal_sender.send(None);
    }

    /// Blocks until `draft` is written or a short timeout expires. Skips the write if `draft` is already on disk.
    pub fn write_and_wait(&self, draft: Draft) {
        self.write_with_timeout(draft, WRITE_TIMEOUT);
    }

    /// Like [`Self::write_and_wait`], but `Ok` guarantees that `draft` is on disk.
    pub fn flush(&self, draft: Draft) -> Result<(), FileError> {
        if self.write_with_timeout(draft, FLUSH_TIMEOUT) {
            self.get_last_error().map_or(Ok(()), Err)
        } else {
            Err(FileError::map_io(&self.directory)(std::io::ErrorKind::TimedOut.into()))
        }
    }

    /// Returns whether the write was attempted within `timeout`.
    fn write_with_timeout(&self, draft: Draft, timeout: Duration) -> bool {
        self.writer.schedule_write(draft, Duration::ZERO);
        let platform = &self.writer.platform;
        // A browser cannot wait for a task. Its file system never blocks, so the write needs no timeout.
        if !platform.get_file_system().may_block() {
            self.writer.write_pending();
            // The task retries a failed write.
            _ = self.signal_sender.send(None);
            return true;
        }
        let (completion_sender, completion) = flume::bounded(0);
        _ = self.signal_sender.send(Some(completion_sender));
        platform.get_runtime().block_with_timeout(timeout, Box::pin(async { _ = completion.recv_async().await }))
    }

    /// The error of the last write. A failed write is retried until it succeeds.
    pub fn get_last_error(&self) -> Option<FileError> {
        self.writer.get_last_error()
    }
}

impl Drop for DraftStore {
    fn drop(&mut self) {
        self.writer.close_slot();
    }
}

fn get_slot_directory(shader: &Path, data_directory: &DataDirectory) -> PathBuf {
    data_directory.get_drafts_directory().join(disk::compute_path_key(data_directory.get_file_system(), shader))
}
