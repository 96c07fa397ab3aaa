//! The open files and the version history: switching, editing and saving. It knows nothing of rendering, presets or
//! lessons. No operation drops unsaved text.

mod inactive_files;
mod validation_scheduler;

use std::path::{Path, PathBuf};

use super::{
    command::{Command, CommandResult},
    document::{ConflictResolution, Document, ExternalChange, SaveError},
    event::ValidationResult,
    notification::{Notice, NotificationQueue},
    open_shader::{DiagnosticSet, OpenShader},
    validator::Validator,
    versions::VersionHistory,
};
use crate::{
    gpu::Pixels,
    platform::Instant,
    revision::Versioned,
    shader::{self, Program, glsl, limits, write_params_to_source},
    storage::{self, DataDirectory, FileError, Version, image},
};
pub(super) use inactive_files::InactiveFiles;
use validation_scheduler::{TextOrigin, ValidationScheduler};

pub(super) struct Workspace {
    active: OpenShader,
    inactive_files: InactiveFiles,
    history: VersionHistory,
    validation: ValidationScheduler,
    data_directory: DataDirectory,
}

impl Workspace {
    pub fn new(
        active: OpenShader,
        inactive_files: InactiveFiles,
        history: VersionHistory,
        validator: Validator,
        data_directory: DataDirectory,
    ) -> Self {
        Self { active, inactive_files, history, validation: ValidationScheduler::new(validator), data_directory }
    }

    pub fn get_active(&self) -> &OpenShader {
        &self.active
    }

    pub fn get_active_mut(&mut self) -> &mut OpenShader {
        &mut self.active
    }

    pub fn get_history(&self) -> &VersionHistory {
        &self.history
    }

    pub fn get_history_mut(&mut self) -> &mut VersionHistory {
        &mut self.history
    }

    pub fn get_data_directory(&self) -> &DataDirectory {
        &self.data_directory
    }

    /// The active file, then the background files.
    pub fn iter_files(&self) -> impl Iterator<Item = &OpenShader> {
        [&self.active].into_iter().chain(self.inactive_files.get_background_files())
    }

    pub fn iter_files_mut(&mut self) -> impl Iterator<Item = &mut OpenShader> {
        [&mut self.active].into_iter().chain(self.inactive_files.get_background_files_mut())
    }

    pub fn has_background_file(&self, path: &Path) -> bool {
        self.inactive_files.get_background_files().iter().any(|shader| shader.has_path(path))
    }

    /// Returns the argument of [`Self::activate_file`], and whether unsaved text was recovered from a draft.
    pub fn take_or_open_file(&mut self, path: &Path) -> Result<(OpenShader, bool), FileError> {
        self.inactive_files.take_or_open_file(path)
    }

    pub fn activate_file(&mut self, shader: OpenShader, notifications: &mut NotificationQueue) {
        self.record_final_versions();
        self.history.set_displayed_program(None);
        self.active.update_draft();
        let previous = std::mem::replace(&mut self.active, shader);
        self.validation.invalidate_submission();
        if previous.is_dirty() {
            let notice = Notice::new_info(tr!(
                "Your unsaved text in {} is kept.",
                "{} の未保存のテキストは残してあります。",
                previous.get_file_name()
            ));
            notifications
                .push(notice.with_action(tr_static!("Go back", "戻る"), Command::Open(previous.get_path().into())));
        }
        self.inactive_files.insert_file(previous);
    }

    /// Adds the displayed program and the saved text to the version history. Call before the active file closes.
    pub fn record_final_versions(&mut self) {
        self.history.record_displayed_program(&self.active);
        self.history.preserve_text(&self.active, self.active.get_document().get_base_text());
    }

    /// Creates a file that contains `text` in the data directory, and returns its path.
    pub fn create_file(&self, text: &str) -> CommandResult<PathBuf> {
        let (text, extension) = (storage::normalize_line_endings(text), glsl::get_file_extension(text));
        if text.len() > limits::MAX_SOURCE_BYTES {
            return Err(storage::FileErrorKind::TooLarge { limit: limits::MAX_SOURCE_BYTES }.into());
        }
        // A reused name could match the draft of a deleted file, or a preset from another user.
        let name = self
            .data_directory
            .get_platform()
            .get_runtime()
            .get_timestamp()
            .to_zoned_datetime(jiff::tz::TimeZone::system())
            .strftime("sketch-%Y%m%d-%H%M%S")
            .to_string();
        let path = storage::create_numbered(
            self.data_directory.get_file_system(),
            &self.data_directory.get_shaders_directory(),
            &name,
            extension,
            text.as_bytes(),
        )?;
        Ok(path)
    }

    /// Applies external changes to the file, and submits any new text for validation. Returns whether the panels need a
    /// repaint.
    pub fn process_text_changes(&mut self, now: Instant, notifications: &mut NotificationQueue) -> bool {
        let change = self.active.with_document(|document, text| document.poll_external_change(text, now));
        let has_changed = change.is_some();
        let merge_message = tr_static!(
            "Another program changed the file. Its change is merged with your typing.",
            "ほかのプログラムがファイルを変更しました。その変更を、入力中の内容と統合しました。"
        );
        match change {
            Some(ExternalChange::Merged(_)) => notifications.push(Notice::new_info(merge_message)),
            Some(_) => _ = notifications.remove_matching(|notice| notice.text == merge_message),
            None => {}
        }
        if change == Some(ExternalChange::Conflict) {
            self.refresh_versions();
        }
        if let Some(text) = change.and_then(ExternalChange::into_text) {
            self.reload_text(&text);
        }
        self.validation.submit_changes(&mut self.active);
        self.history.update_comparison(&self.active) || has_changed
    }

    /// Makes the next update validate the editor's text again.
    pub fn invalidate_validation(&mut self) {
        self.validation.invalidate_submission();
    }

    /// Returns whether the active file has a new program.
    pub fn handle_validation_result(&mut self, validation: ValidationResult) -> bool {
        let Some(origin) = self.validation.accept_result(&mut self.active, &validation) else { return false };
        let ValidationResult { sources, result, .. } = validation;
        if origin == TextOrigin::External {
            self.reload_text(sources.get_main_text());
            self.validation.mark_validated(&self.active);
        }
        let is_valid = result.is_ok();
        match result {
            Ok(program) => self.active.set_program(program),
            Err(list) => self.active.set_validation_errors(DiagnosticSet { sources, list }),
        }
        is_valid
    }

    /// Replaces the editor's text as one undo step, after adding the old text to the version history.
    pub fn replace_text(&mut self, text: &str) {
        self.record_editor_text();
        self.active.get_buffer_mut().replace_all(text);
    }

    /// Like [`Self::replace_text`], for text that another program wrote.
    fn reload_text(&mut self, text: &str) {
        self.record_editor_text();
        self.active.get_buffer_mut().replace_all_externally(text);
    }

    /// Adds the displayed program and the editor's text to the version history.
    fn record_editor_text(&mut self) {
        self.history.record_displayed_program(&self.active);
        self.history.preserve_text(&self.active, self.active.get_text());
    }

    /// Inserts an `@image` declaration for `path`, as one undo step.
    pub fn add_image(&mut self, path: &Path, notifications: &mut NotificationQueue) -> CommandResult {
        let file = image::import_image(self.data_directory.get_file_system(), path, self.active.get_path())?;
        let (text, name) = shader::attach_image(self.active.get_text(), self.active.get_buffer().get_cursor(), &file);
        let call = if glsl::is_glsl(&text) { "texture" } else { "sample_image" };
        self.replace_text(&text);
        notifications.push(Notice::new_info(tr!(
            "{file} is now `{name}`. Read it with `{call}({name}, uv)`.",
            "{file} を `{name}` にしました。`{call}({name}, uv)` で読み取れます。"
        )));
        Ok(())
    }

    /// Saves immediately if there were no other unsaved edits, so that an external editor sees the values.
    pub fn write_values_to_source(&mut self, notifications: &mut NotificationQueue) -> CommandResult {
        let was_saved = !self.active.is_dirty();
        self.replace_text(&write_params_to_source(self.active.get_text(), &self.active.get_modified_values()));
        if was_saved { self.save_if_dirty(notifications) } else { Ok(()) }
    }

    pub fn save_if_dirty(&mut self, notifications: &mut NotificationQueue) -> CommandResult {
        if self.active.is_dirty() { self.save_file(notifications) } else { Ok(()) }
    }

    pub fn save_file(&mut self, notifications: &mut NotificationQueue) -> CommandResult {
        self.history.preserve_text(&self.active, self.active.get_document().get_base_text());
        match self.active.with_document(Document::save) {
            Err(error @ SaveError::Lossy) => {
                notifications.push(
                    Notice::new_error(error)
                        .with_action(tr_static!("Save as UTF-8", "UTF-8 で保存"), Command::ForceSave),
                );
            }
            Err(error) => return Err(error.into()),
            Ok(()) => self.handle_file_saved(notifications),
        }
        Ok(())
    }

    pub fn force_save(&mut self, notifications: &mut NotificationQueue) -> CommandResult {
        self.active.with_document(Document::force_save)?;
        self.handle_file_saved(notifications);
        Ok(())
    }

    /// Writes the slider values into the text, and saves it.
    pub fn save_with_values(&mut self) -> Result<(), SaveError> {
        self.replace_text(&self.active.get_text_with_values());
        self.active.with_document(Document::save)
    }

    /// Returns the argument of [`Self::save_as`] for the `path` that the user chose.
    pub fn resolve_save_path(&self, path: &Path) -> CommandResult<PathBuf> {
        if storage::is_preset(path) {
            return Err(tr_static!(
                "a name that ends in .toml would open as a preset; end it in .wgsl",
                "末尾が .toml の名前はプリセットとして開かれます。末尾を .wgsl にしてください"
            )
            .into());
        }
        let extension = glsl::get_file_extension(self.active.get_text());
        Ok(if path.extension().is_some() { path.into() } else { path.with_extension(extension) })
    }

    pub fn save_as(&mut self, path: &Path, notifications: &mut NotificationQueue) -> CommandResult {
        let program = self.active.get_program();
        let images = program.map(|program| image::EmbeddedImages::from_program(program)).unwrap_or_default();
        let notes = images.copy_with_shader(self.data_directory.get_file_system(), path, || {
            self.active.save_as(path, &self.data_directory)
        })?;
        self.handle_file_saved(notifications);
        if !notes.is_empty() {
            notifications.push(Notice::new_info(notes.join("\n")));
        }
        Ok(())
    }

    fn handle_file_saved(&mut self, notifications: &mut NotificationQueue) {
        notifications.remove_matching(Notice::is_error);
        self.active.update_draft();
        self.record_editor_text();
    }

    /// Restores the original text as one undo step. The replaced text is backed up in the version history.
    pub fn restore_original_text(&mut self) -> CommandResult {
        let original = self.active.get_original_text().map(str::to_owned).ok_or(tr_static!(
            "this file is not a copy of a built-in or stored shader",
            "このファイルは、内蔵シェーダーやプリセット内のシェーダーのコピーではありません"
        ))?;
        self.history.get_store().record_backup(self.active.get_path(), self.active.get_text())?;
        self.replace_text(&original);
        Ok(())
    }

    pub fn resolve_conflict(&mut self, resolution: ConflictResolution, notifications: &mut NotificationQueue) {
        if let Some(text) = self.active.with_document(|document, text| document.resolve_conflict(text, resolution)) {
            self.replace_text(&text);
        }
        notifications.remove_matching(Notice::is_error);
        self.refresh_versions();
    }

    /// Reverts to the active file's saved text, as one undo step.
    pub fn revert_to_saved(&mut self) -> CommandResult {
        if let Some(saved) = self.active.with_document(Document::discard_unsaved_text)? {
            self.replace_text(&saved);
        }
        self.refresh_versions();
        Ok(())
    }

    /// The version history of a deleted file cannot be opened, so the text is also copied to the trash.
    pub fn discard_draft(&mut self, path: &Path, notifications: &mut NotificationQueue) -> CommandResult {
        let (mut shader, _) = self.take_or_open_file(path)?;
        let copy = self.data_directory.write_to_trash(path, shader.get_text().as_bytes())?;
        shader.with_document(Document::discard_unsaved_text)?;
        let copy = copy.display();
        notifications.push(Notice::new_info(tr!(
            "Discarded. A copy is in {copy}.",
            "破棄しました。コピーは {copy} にあります。"
        )));
        Ok(())
    }

    /// Merges the unsaved edits of `path` into the active file, as one undo step.
    pub fn merge_draft(&mut self, path: &Path) -> CommandResult {
        let (mut shader, _) = self.take_or_open_file(path)?;
        self.replace_text(&shader.get_document().merge_unsaved_into(shader.get_text(), self.active.get_text()));
        self.active.update_draft();
        self.active.get_document().flush_draft()?;
        shader.with_document(Document::discard_unsaved_text)?;
        Ok(())
    }

    pub fn refresh_versions(&mut self) {
        self.history.refresh_versions(&self.active);
    }

    pub fn record_stable_program(&mut self, program: Versioned<Program>, thumbnail: Pixels) {
        self.history.record_program(&self.active, program, Some(thumbnail));
    }

    /// Shows the diff between `version` and the editor's text. `None` closes it.
    pub fn compare_version(&mut self, version: Option<Version>) -> Result<(), FileError> {
        self.history.compare_version(&self.active, version)
    }

    pub fn restore_version(&mut self, version: &Version) -> CommandResult {
        let text = self.history.get_store().read_text(version)?;
        self.replace_text(&text);
        self.history.close_comparison();
        Ok(())
    }
}
