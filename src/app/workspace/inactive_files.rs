//! The files that are not active: those with unsaved changes, and the undo history of closed ones.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

use crate::{
    app::{
        buffer::{Buffer, Selection},
        open_shader::OpenShader,
    },
    storage::{DataDirectory, FileError, WakeCallback},
};

/// The number of closed files whose undo history is retained.
const MAX_CLOSED_BUFFERS: usize = 16;

pub(in crate::app) struct InactiveFiles {
    /// Files that stay in memory because they have unsaved changes.
    background_files: Vec<OpenShader>,
    /// Oldest first. Undoing a preset load may return to one of these files.
    closed_buffers: VecDeque<(PathBuf, Buffer)>,
    data_directory: DataDirectory,
    poll: bool,
    wake: WakeCallback,
}

impl InactiveFiles {
    pub fn new(data_directory: DataDirectory, poll: bool, wake: WakeCallback) -> Self {
        Self { background_files: Vec::new(), closed_buffers: VecDeque::new(), data_directory, poll, wake }
    }

    pub(super) fn get_background_files(&self) -> &[OpenShader] {
        &self.background_files
    }

    pub(super) fn get_background_files_mut(&mut self) -> &mut [OpenShader] {
        &mut self.background_files
    }

    /// Removes `path` from the background files, or else opens it. Also returns whether unsaved text was recovered from
    /// a draft.
    pub fn take_or_open_file(&mut self, path: &Path) -> Result<(OpenShader, bool), FileError> {
        if let Some(index) = self.background_files.iter().position(|shader| shader.has_path(path)) {
            return Ok((self.background_files.remove(index), false));
        }
        let (mut shader, is_recovered) = OpenShader::open(path, &self.data_directory, self.poll, self.wake.clone())?;
        self.restore_undo_history(&mut shader);
        Ok((shader, is_recovered))
    }

    /// Keeps `shader` in the background if closing it could lose a change, and otherwise only its undo history.
    pub(super) fn insert_file(&mut self, shader: OpenShader) {
        if shader.is_dirty() || shader.has_modified_values() && shader.get_document().flush_draft().is_err() {
            return self.background_files.push(shader);
        }
        if self.closed_buffers.len() == MAX_CLOSED_BUFFERS {
            self.closed_buffers.pop_front();
        }
        self.closed_buffers.push_back((shader.get_path().into(), shader.into_buffer()));
    }

    /// Gives a newly opened `shader` the undo history that its file had when it was closed.
    fn restore_undo_history(&mut self, shader: &mut OpenShader) {
        let index = self.closed_buffers.iter().rposition(|(path, _)| shader.has_path(path));
        let Some((_, mut buffer)) = index.and_then(|index| self.closed_buffers.remove(index)) else { return };
        buffer.replace_all_externally(shader.get_text());
        buffer.set_selection(Selection::from_offset(0));
        *buffer.get_values_mut() = shader.get_values().clone();
        *shader.get_buffer_mut() = buffer;
    }
}
