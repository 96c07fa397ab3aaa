//! Changing the active file or its path, which concerns every state type.

use std::path::Path;

use super::Playground;
use crate::{
    app::{
        command::{CommandResult, Preference},
        course_notices::create_resume_lesson_notice,
        notification::Question,
        open_shader::OpenShader,
        preset_id::PresetId,
        preset_load::PresetLoad,
        recovery_notices::{create_orphaned_draft_notice, create_recovered_draft_notice, create_recovery_copy_notice},
    },
    storage::{self, FileError},
};

impl Playground {
    pub(super) fn open_file(&mut self, file: &Path) -> CommandResult {
        // A deleted file may still have unsaved text, in the background or in a draft.
        let is_missing = file.has_root() && !self.get_data_directory().get_file_system().exists(file);
        let may_have_unsaved_text = self.workspace.has_background_file(file) || is_missing;
        if may_have_unsaved_text && self.switch_to_file(file).is_ok() {
            return Ok(());
        }
        let file_system = self.get_data_directory().get_file_system();
        let opened = match storage::open_shader(file_system, file) {
            Err(_) if storage::image::is_image(file) => return self.workspace.add_image(file, &mut self.notifications),
            opened => opened?,
        };
        match PresetLoad::from_file(&opened, PresetId::from_path(file_system, file), &mut self.workspace)? {
            None => Ok(self.switch_to_file(&opened.ensure_editable_file(self.get_data_directory())?)?),
            load => self.load_preset(load),
        }
    }

    /// Creates and opens a file that contains `text`.
    pub(super) fn open_new_file(&mut self, text: &str) -> CommandResult {
        Ok(self.switch_to_file(&self.workspace.create_file(text)?)?)
    }

    /// Makes `path` the active file and resets the time to 0. Does nothing if it is already active.
    pub(super) fn switch_to_file(&mut self, path: &Path) -> Result<(), FileError> {
        if self.get_shader().has_path(path) {
            return Ok(());
        }
        let (shader, is_recovered) = self.workspace.take_or_open_file(path)?;
        self.save_lesson();
        self.notifications.clear_messages();
        self.workspace.activate_file(shader, &mut self.notifications);
        self.preset_loader.handle_file_switched();
        self.presets.handle_file_switched();
        self.rendering.handle_file_switched();
        self.handle_values_changed();
        self.handle_file_opened(is_recovered);
        Ok(())
    }

    /// Refreshes all state that depends on the active file's path.
    pub(super) fn handle_file_opened(&mut self, is_recovered: bool) {
        if is_recovered {
            self.notifications.push(create_recovered_draft_notice());
        }
        let path = self.workspace.get_active().get_path();
        if let Some(notice) = create_recovery_copy_notice(self.get_data_directory().get_file_system(), path) {
            self.notifications.push(notice);
        }
        self.preferences.set_preference(Preference::RecentFile(path.into()));
        self.update_current_lesson();
        self.refresh_questions();
        self.presets.refresh_list(self.get_shader());
        self.workspace.refresh_versions();
    }

    pub(super) fn save_as(&mut self, path: &Path) -> CommandResult {
        let path = self.workspace.resolve_save_path(path)?;
        self.save_lesson();
        self.workspace.save_as(&path, &mut self.notifications)?;
        self.handle_file_opened(false);
        Ok(())
    }

    /// Restores and saves the original text and values as one undo step.
    pub(super) fn restore_original(&mut self) -> CommandResult {
        self.workspace.restore_original_text()?;
        self.change_values(OpenShader::reset_values);
        self.workspace.save_file(&mut self.notifications)
    }

    /// Queues the notice for `question`, unless the question no longer applies.
    pub(super) fn ask_question(&mut self, question: Question) {
        let notice = match &question {
            Question::ResumeLesson(path) => {
                create_resume_lesson_notice(path, &self.course_session, self.get_data_directory())
            }
            Question::OrphanedDraft(path) => create_orphaned_draft_notice(path, self.get_shader()),
        };
        notice.into_iter().for_each(|notice| self.notifications.push(notice));
    }

    /// Call when the language or the active file changes: the text and the actions of a question depend on both.
    pub(super) fn refresh_questions(&mut self) {
        for question in self.notifications.take_questions() {
            self.ask_question(question);
        }
    }
}
