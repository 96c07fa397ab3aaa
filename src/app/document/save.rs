//! Saving. The file is reread first, so that no change is overwritten that the user has not seen.

use std::{path::Path, sync::Arc};

use super::Document;
use crate::{
    shader::limits::MAX_SOURCE_BYTES,
    storage::{FileError, FileErrorKind, FileSnapshot, TextFile, read_text, save_preserving_links},
};

/// Nothing was written. [`Document::force_save`] overrides all variants but [`Self::File`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SaveError {
    /// [`Document::poll_external_change`] has yet to apply a change.
    #[error("{}", tr_static!("not saved: another program has just changed the file; look at the change, then save again", "保存していません。ほかのプログラムがたった今ファイルを変更しました。変更を確認してから、もう一度保存してください"))]
    ExternalChangePending,
    #[error("{}", tr_static!("not saved: another program changed the same lines; choose which version to keep", "保存していません。ほかのプログラムが同じ行を変更しました。どちらを残すか選んでください"))]
    Conflict,
    #[error("{}", tr!("not saved: the file isn't UTF-8, and saving would lose the characters shown as \u{fffd}", "保存していません。ファイルが UTF-8 ではないため、保存すると \u{fffd} と表示されている文字が失われます"))]
    Lossy,
    #[error("{}", tr!("not saved: {0}", "保存していません: {0}", .0))]
    File(#[from] FileError),
}

impl Document {
    /// Writes `editor_text` in the file's format. Recreates a deleted file or directory.
    pub fn save(&mut self, editor_text: &str) -> Result<(), SaveError> {
        let snapshot = self.watcher.reread_file();
        match &snapshot.contents {
            Ok(file) if file.text == editor_text => {
                self.apply_snapshot(snapshot, editor_text);
                return Ok(());
            }
            Ok(file) if self.conflict.as_ref().is_some_and(|conflict| conflict.external_text == file.text) => {
                return Err(SaveError::Conflict);
            }
            Ok(file) if file.text != self.base_text => return Err(SaveError::ExternalChangePending),
            Ok(file) if file.is_lossy => return Err(SaveError::Lossy),
            Ok(file) if !file.text.is_empty() => self.format = file.format,
            Err(error) if error.kind != FileErrorKind::NotFound => return Err(error.clone().into()),
            _ => {}
        }
        self.write_draft_and_wait(editor_text);
        self.write_file(&self.path, editor_text)?;
        self.mark_saved(editor_text);
        Ok(())
    }

    /// Copies the file to the trash and overwrites it. Requires the user's confirmation.
    pub fn force_save(&mut self, editor_text: &str) -> Result<(), SaveError> {
        self.write_draft_and_wait(editor_text);
        self.back_up_and_write(&self.path, editor_text)?;
        self.mark_saved(editor_text);
        Ok(())
    }

    /// Saves to `path` and watches that file from now on. An existing file is first copied to the trash.
    pub fn save_as(&mut self, path: &Path, editor_text: &str) -> Result<(), SaveError> {
        if self.get_file_system().is_same_file(path, &self.path) {
            return self.save(editor_text);
        }
        self.back_up_and_write(path, editor_text)?;
        let (mut document, initial) = Self::open(path, &self.data_directory, self.poll, self.wake.clone())?;
        if initial.is_recovered {
            document.preserve_in_history(&[&initial.text]);
        }
        document.format = self.format;
        document.mark_saved(editor_text);
        document.update_draft(editor_text, &self.draft.values);
        // The edits are saved now, so reopening the old file must not recover them.
        if self.draft.unsaved.take().is_some() {
            self.drafts.write_now(self.draft.clone());
        }
        *self = document;
        Ok(())
    }

    /// If the process is killed during a save, a draft older than the file would be recovered as a conflict.
    fn write_draft_and_wait(&mut self, editor_text: &str) {
        self.draft.unsaved = self.get_unsaved_changes(editor_text);
        self.drafts.write_and_wait(self.draft.clone());
    }

    fn back_up_and_write(&self, path: &Path, editor_text: &str) -> Result<(), FileError> {
        let file_system = self.get_file_system();
        if file_system.is_file(path)
            && !read_text(file_system, path).is_ok_and(|existing| existing.text == editor_text && !existing.is_lossy)
        {
            self.data_directory.copy_to_trash(path)?;
        }
        self.write_file(path, editor_text)
    }

    fn write_file(&self, path: &Path, editor_text: &str) -> Result<(), FileError> {
        // Never write what could not be opened again.
        if editor_text.len() > MAX_SOURCE_BYTES {
            return Err(FileError::new(path, FileErrorKind::TooLarge { limit: MAX_SOURCE_BYTES }));
        } else if editor_text.contains('\0') {
            return Err(FileError::new(
                path,
                FileErrorKind::Malformed(
                    tr_static!(
                        "the text holds a NUL character; delete it",
                        "テキストに NUL 文字が含まれています。削除してください"
                    )
                    .into(),
                ),
            ));
        }
        save_preserving_links(self.get_file_system(), path, &self.format.encode_text(editor_text))
    }

    fn mark_saved(&mut self, editor_text: &str) {
        // Rereading supersedes any read of the old contents that the watcher has in progress.
        let mut snapshot = self.watcher.reread_file();
        if !snapshot.contents.as_ref().is_ok_and(|file| file.text == editor_text) {
            // Another program has already rewritten the file. Its change stays pending, based on this save.
            let written_file = TextFile { text: editor_text.into(), format: self.format, is_lossy: false };
            snapshot = Arc::new(FileSnapshot { contents: Ok(written_file), changed_at: snapshot.changed_at });
        }
        self.history_error = None;
        self.apply_snapshot(snapshot, editor_text);
    }
}
