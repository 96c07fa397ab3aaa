//! The active file's version history: recording, comparing and restoring versions.

use std::path::PathBuf;

use super::{event::Event, notification::Notice, open_shader::OpenShader, worker::Worker};
use crate::{
    gpu::Pixels,
    revision::{Revision, Versioned},
    shader::Program,
    storage::{DiffLine, FileError, History, Version, diff_lines},
};

pub struct VersionHistory {
    versions: Vec<Version>,
    comparison: Option<VersionComparison>,
    store: History,
    io_worker: Worker<History>,
    /// The program of the viewport's frame. It becomes a version before its text is replaced.
    displayed_program: Option<Versioned<Program>>,
    last_recorded_revision: Revision,
}

/// The diff from the editor's text to a version.
pub struct VersionComparison {
    pub version: Version,
    pub lines: Vec<DiffLine>,
    text: String,
    /// The buffer revision that `lines` were computed for.
    revision: Option<Revision>,
}

/// The event that follows a write to the history of `path`.
fn create_history_event(store: &History, path: PathBuf, result: Result<(), FileError>) -> Event {
    match result {
        Ok(()) => Event::Versions(path.clone(), store.list_versions(&path)),
        Err(error) => Event::Notice(Notice::new_info(tr!(
            "This version is not in the history: {error}",
            "このバージョンは履歴に残せませんでした: {error}"
        ))),
    }
}

impl VersionHistory {
    pub(super) fn new(store: History, io_worker: Worker<History>) -> Self {
        Self {
            versions: Vec::new(),
            comparison: None,
            store,
            io_worker,
            displayed_program: None,
            last_recorded_revision: Revision::default(),
        }
    }

    /// Newest first.
    pub fn get_versions(&self) -> &[Version] {
        &self.versions
    }

    pub(super) fn set_versions(&mut self, versions: Vec<Version>) {
        self.versions = versions;
    }

    pub fn get_comparison(&self) -> Option<&VersionComparison> {
        self.comparison.as_ref()
    }

    pub(super) fn close_comparison(&mut self) {
        self.comparison = None;
    }

    pub(super) fn set_displayed_program(&mut self, program: Option<Versioned<Program>>) {
        self.displayed_program = program;
    }

    pub(super) fn get_store(&self) -> &History {
        &self.store
    }

    pub(super) fn refresh_versions(&mut self, shader: &OpenShader) {
        self.comparison = None;
        let path = shader.get_path().to_owned();
        self.io_worker.submit_task(move |store| Some(Event::Versions(path.clone(), store.list_versions(&path))));
    }

    /// Records the displayed program without a thumbnail, unless it is the last one recorded.
    pub(super) fn record_displayed_program(&mut self, shader: &OpenShader) {
        if let Some(program) = &self.displayed_program
            && program.get_revision() != self.last_recorded_revision
        {
            self.record_program(shader, program.clone(), None);
        }
    }

    pub(super) fn record_program(
        &mut self,
        shader: &OpenShader,
        program: Versioned<Program>,
        thumbnail: Option<Pixels>,
    ) {
        self.last_recorded_revision = program.get_revision();
        let path = shader.get_path().to_owned();
        self.io_worker.submit_task(move |store| {
            let result = store.record_compiled(&path, program.get_text()).and_then(|version| match thumbnail {
                Some(Pixels { size, rgba }) => store.set_thumbnail(&version, size.x, size.y, rgba.as_flattened()),
                None => Ok(()),
            });
            Some(create_history_event(store, path, result))
        });
    }

    /// Adds `text` to the open file's history unless it is there already, whether or not it compiles.
    pub(super) fn preserve_text(&self, shader: &OpenShader, text: &str) {
        if text.trim_start().is_empty() {
            return;
        }
        let is_valid = shader.get_program().is_some_and(|program| **program.get_text() == *text);
        let add_version = if is_valid { History::record_compiled } else { History::record_backup };
        let (path, text) = (shader.get_path().to_owned(), text.to_owned());
        self.io_worker.submit_task(move |store| {
            let result = (!store.contains(&path, &text)).then(|| add_version(store, &path, &text).map(drop))?;
            Some(create_history_event(store, path, result))
        });
    }

    pub(super) fn compare_version(&mut self, shader: &OpenShader, version: Option<Version>) -> Result<(), FileError> {
        self.comparison = match version {
            Some(version) => Some(VersionComparison {
                text: self.store.read_text(&version)?,
                version,
                lines: Vec::new(),
                revision: None,
            }),
            None => None,
        };
        self.update_comparison(shader);
        Ok(())
    }

    /// Recomputes the diff if the buffer has changed. Returns whether it did.
    pub(super) fn update_comparison(&mut self, shader: &OpenShader) -> bool {
        let buffer = shader.get_buffer();
        let Some(comparison) =
            self.comparison.as_mut().filter(|comparison| comparison.revision != Some(buffer.get_revision()))
        else {
            return false;
        };
        (comparison.lines, comparison.revision) =
            (diff_lines(buffer.get_text(), &comparison.text), Some(buffer.get_revision()));
        true
    }
}
