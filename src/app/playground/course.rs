//! Course commands, and what opening and saving files means for the course session.

use std::path::Path;

use super::Playground;
use crate::{
    app::{
        command::{CommandResult, CourseCommand, XrayCommand},
        course_notices::{create_backup_notice, create_left_lesson_notice, create_submission_error_notice},
        event::CourseEvent,
        notification::Notice,
        open_shader::OpenShader,
    },
    i18n::Language,
    lesson::{Course, Lesson},
};

/// The file that the window opens if none is given.
pub const DEFAULT_FILE: &str = "builtin:lattice";

impl Playground {
    pub(super) fn handle_course_command(&mut self, command: CourseCommand) -> CommandResult {
        let (course, language) = (self.course_session.get_course().clone(), Language::get_current());
        match (command, self.course_session.get_lesson_index().map(|index| &course.lessons[index])) {
            (CourseCommand::Load(directory), _) => {
                let course = Course::load(self.get_data_directory().get_file_system(), directory.as_deref())?;
                self.save_lesson();
                self.course_session.set_course(course, self.workspace.get_data_directory());
                self.handle_course_command(CourseCommand::Continue)?;
                // The file may be the same one, as when a teacher loads a course again after changing it.
                self.update_current_lesson();
            }
            (CourseCommand::Continue, _) => {
                self.open_lesson(self.course_session.get_progress().get_current_index(&course))?
            }
            (CourseCommand::Open(index), _) => self.open_lesson(index)?,
            (CourseCommand::OpenRelative(offset), _) => {
                self.course_session.get_relative_lesson_index(offset).map_or(Ok(()), |index| self.open_lesson(index))?
            }
            (CourseCommand::SetComparisonMode(mode), _) => self.course_session.set_comparison_mode(mode),
            (CourseCommand::Submit(name, directory), _) => {
                self.save_lesson();
                self.course_session.submit_lessons(name, directory, self.workspace.iter_files());
            }
            (CourseCommand::BeginSubmission, _) => self.course_session.clear_submission_result(),
            (_, None) => {}
            (CourseCommand::Leave, _) => {
                let previous_file = self
                    .course_session
                    .get_previous_file()
                    .filter(|path| self.get_data_directory().get_file_system().exists(path))
                    .map(Path::to_owned);
                self.open_file(&previous_file.unwrap_or_else(|| DEFAULT_FILE.into()))?;
            }
            (CourseCommand::RevealHint, Some(lesson)) => self.course_session.reveal_next_hint(lesson),
            (CourseCommand::RestartLesson, Some(lesson)) => {
                self.replace_lesson_text(lesson, &lesson.get_starter_source(language))?;
                self.change_values(OpenShader::reset_values);
            }
            (CourseCommand::ApplySolution, Some(lesson)) => {
                self.replace_lesson_text(lesson, &lesson.get_solution_source(language))?
            }
        }
        Ok(())
    }

    fn open_lesson(&mut self, index: usize) -> CommandResult {
        let Some(lesson) = self.course_session.get_course().lessons.get(index) else { return Ok(()) };
        Ok(self.switch_to_file(&self.course_session.get_workspace().start_lesson(lesson, Language::get_current())?)?)
    }

    /// Updates the active lesson after a file was opened.
    pub(super) fn update_current_lesson(&mut self) {
        let previous_index = self.course_session.get_lesson_index();
        self.course_session
            .handle_file_opened(self.workspace.get_active().get_path(), self.workspace.get_data_directory());
        let index = self.course_session.get_lesson_index();
        self.rendering.set_in_lesson(index.is_some());
        if previous_index.or(index).is_some() {
            self.rendering.handle_xray_command(XrayCommand::SelectRay(None));
            self.rendering.handle_xray_command(XrayCommand::SetView(Default::default()));
        }
        match (previous_index, index) {
            // Resumes playback: a pause applied to the previous shader.
            (None, Some(_)) => self.rendering.get_playback_mut().set_playing(true),
            (Some(previous_index), None) => self.notifications.push(create_left_lesson_notice(previous_index)),
            _ => {}
        }
    }

    /// Autosaves the lesson file. On failure, the text stays unsaved and is kept in its draft.
    pub(super) fn save_lesson(&mut self) {
        if self.course_session.get_lesson_index().is_some() {
            _ = self.workspace.save_if_dirty(&mut self.notifications);
        }
        if !self.get_viewport().is_program_disabled() {
            let gpu = self.rendering.get_workers().map(|workers| &workers.gpu);
            self.course_session.grade_saved_text(self.workspace.get_active(), gpu);
        }
    }

    /// Replaces the text as one undo step, and backs up the learner's edits.
    fn replace_lesson_text(&mut self, lesson: &Lesson, text: &str) -> CommandResult {
        let previous_text = self.workspace.get_active().get_text();
        let has_edits = previous_text != text && previous_text != lesson.get_starter_source(Language::get_current());
        let backup_path = has_edits
            .then(|| self.course_session.get_workspace().back_up_attempt(lesson, previous_text))
            .transpose()?;
        self.workspace.replace_text(text);
        self.save_lesson();
        if let Some(backup_path) = backup_path {
            self.notifications.push(create_backup_notice(&backup_path, &self.course_session));
        }
        Ok(())
    }

    pub(super) fn handle_course_event(&mut self, event: CourseEvent) {
        if let CourseEvent::Submitted(result) = &event {
            // The dialog may have been closed by now, and a failure must not go unseen.
            self.notifications.remove_matching(Notice::is_error);
            if let Err(error) = result {
                self.notifications.push(create_submission_error_notice(error));
            }
        }
        if self.course_session.handle_event(event) {
            self.save_lesson();
        }
    }
}
