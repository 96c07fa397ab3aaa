//! The course session: the active lesson, the learner's progress, and the grading of their text.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use super::{
    build_worker::BuildWorker,
    command::ComparisonMode,
    event::{CourseEvent, Event},
    gpu_workers::GpuWorkers,
    latest_task::LatestTask,
    lesson_target::LessonTarget,
    notification::Notice,
    open_shader::OpenShader,
    render_state::RenderState,
    worker::{EventSender, Worker},
};
use crate::{
    gpu::Gpu,
    i18n::Language,
    lesson::{Course, CourseProgress, GradeStatus, Grader, GraderError, LearnerWorkspace, Lesson, Verdict},
    platform::Instant,
    revision::Versioned,
    shader::Program,
    storage::{DataDirectory, FileError, History},
};

/// How long quitting waits for the verdict on a saved text. On timeout, the text is graded when it is next opened.
const VERDICT_QUIT_TIMEOUT: Duration = Duration::from_secs(1);

pub struct CourseSession {
    course: Arc<Course>,
    workspace: LearnerWorkspace,
    progress: CourseProgress,
    lesson_index: Option<usize>,
    verdict: Option<Result<Verdict, GraderError>>,
    target: LessonTarget,
    submission_result: Option<Result<PathBuf, FileError>>,
    /// The file that was open before the lessons.
    previous_file: Option<PathBuf>,
    /// The language that the active lesson's starter was last written in.
    starter_language: Option<Language>,
    /// Started when it is first needed.
    grader: Option<BuildWorker<Grader>>,
    /// Canceled when another file opens, so that the grader skips the queued tasks, as when a presenter pages ahead.
    grading_task: LatestTask<Versioned<Program>>,
    /// The path and text last submitted to the grader by a save.
    last_saved: Option<(PathBuf, String)>,
    io_worker: Worker<History>,
    event_sender: EventSender,
}

impl CourseSession {
    pub(super) fn new(
        course: Arc<Course>,
        data_directory: &DataDirectory,
        io_worker: Worker<History>,
        event_sender: EventSender,
    ) -> Self {
        let workspace = LearnerWorkspace::in_data_directory(data_directory, &course);
        Self {
            course,
            progress: workspace.read_progress(),
            workspace,
            lesson_index: None,
            verdict: None,
            target: LessonTarget::default(),
            submission_result: None,
            previous_file: None,
            starter_language: None,
            grader: None,
            grading_task: LatestTask::default(),
            last_saved: None,
            io_worker,
            event_sender,
        }
    }

    pub fn get_course(&self) -> &Arc<Course> {
        &self.course
    }

    pub fn get_workspace(&self) -> &LearnerWorkspace {
        &self.workspace
    }

    pub fn get_progress(&self) -> &CourseProgress {
        &self.progress
    }

    /// The lesson that the active file belongs to.
    pub fn get_lesson_index(&self) -> Option<usize> {
        self.lesson_index
    }

    /// The verdict on the latest valid text, once it is graded.
    pub fn get_verdict(&self) -> Option<&Result<Verdict, GraderError>> {
        self.verdict.as_ref()
    }

    pub fn get_target(&self) -> &LessonTarget {
        &self.target
    }

    pub(super) fn set_comparison_mode(&mut self, mode: ComparisonMode) {
        self.target.set_comparison_mode(mode);
    }

    /// The output path or the error of the last submission.
    pub fn get_submission_result(&self) -> Option<&Result<PathBuf, FileError>> {
        self.submission_result.as_ref()
    }

    pub(super) fn clear_submission_result(&mut self) {
        self.submission_result = None;
    }

    pub(super) fn reveal_next_hint(&mut self, lesson: &Lesson) {
        let (id, hint_count) = (lesson.id.clone(), self.progress.get_hint_count(lesson) + 1);
        self.update_progress(move |progress| progress.get_record_mut(&id).hints = hint_count);
    }

    /// Replaces the course. Keeps the comparison mode and the file to return to.
    pub(super) fn set_course(&mut self, course: Arc<Course>, data_directory: &DataDirectory) {
        let session = Self::new(course, data_directory, self.io_worker.clone(), self.event_sender.clone());
        let previous = std::mem::replace(self, session);
        self.set_comparison_mode(previous.target.get_comparison_mode());
        self.previous_file = previous.previous_file;
    }

    /// The last active file that was not a lesson.
    pub(super) fn get_previous_file(&self) -> Option<&Path> {
        self.previous_file.as_deref()
    }

    /// Updates the active lesson for the active file at `path`.
    pub(super) fn handle_file_opened(&mut self, path: &Path, data_directory: &DataDirectory) {
        self.lesson_index = self.select_workspace_for_path(path, data_directory);
        self.verdict = None;
        self.starter_language = None;
        self.grading_task.cancel_requests();
        self.target.reset_state();
        match self.get_current_lesson().map(|lesson| lesson.id.clone()) {
            Some(id) => self.update_progress(move |progress| progress.current = Some(id.clone())),
            None => self.previous_file = Some(path.into()),
        }
    }

    pub(super) fn get_next_deadline(&self, state: &RenderState) -> Option<Instant> {
        self.lesson_index.and_then(|_| self.target.get_next_deadline(state))
    }

    /// Requests the verdict on `enabled_program`, and the target image if it is due.
    pub(super) fn submit_requests(
        &mut self,
        state: &RenderState,
        enabled_program: Option<&Versioned<Program>>,
        workers: &GpuWorkers,
        now: Instant,
    ) {
        let Some(index) = self.lesson_index else { return };
        if let Some(program) = enabled_program {
            self.request_grading(program, &workers.gpu, now);
        }
        self.target.request_render(state, &self.course, index, &workers.target_worker, now);
    }

    /// Rewrites an unedited starter after a change of language. The file watcher reloads it.
    pub(super) fn update_starter_language(&mut self, shader: &OpenShader) {
        let (Some(index), Some(_)) = (self.lesson_index, shader.get_program()) else { return };
        let language = Language::get_current();
        if self.starter_language.replace(language) != Some(language) && !shader.is_dirty() {
            _ = self.workspace.start_lesson(&self.course.lessons[index], language);
        }
    }

    /// Returns `None` if there is neither a grader nor a `gpu` to start one on.
    fn get_or_start_grader(&mut self, gpu: Option<&Arc<Gpu>>) -> Option<&BuildWorker<Grader>> {
        if let (None, Some(gpu)) = (&self.grader, gpu) {
            let (course, gpu) = (self.course.clone(), gpu.clone());
            self.grader = Some(BuildWorker::start("grader", self.event_sender.clone(), move || {
                Grader::new(course.clone(), &gpu)
            }));
        }
        self.grader.as_ref()
    }

    pub fn get_current_lesson(&self) -> Option<&Lesson> {
        self.course.lessons.get(self.lesson_index?)
    }

    /// The index of the lesson at `offset` from the active one, if it exists.
    pub fn get_relative_lesson_index(&self, offset: isize) -> Option<usize> {
        self.lesson_index?.checked_add_signed(offset).filter(|index| *index < self.course.lessons.len())
    }

    /// A lesson file is in the default workspace, or in one that `lesson start` created elsewhere.
    pub(super) fn find_lesson_for_path(
        &self,
        path: &Path,
        data_directory: &DataDirectory,
    ) -> Option<(usize, LearnerWorkspace)> {
        let file_system = data_directory.get_file_system();
        let (path, default_workspace) =
            (file_system.resolve_path(path), LearnerWorkspace::in_data_directory(data_directory, &self.course));
        let workspace = LearnerWorkspace::from_directory(data_directory.get_platform().clone(), path.parent()?);
        let index = self.course.lessons.iter().position(|lesson| workspace.get_lesson_path(lesson) == path)?;
        let belongs_to_course = [&self.workspace, &default_workspace]
            .iter()
            .any(|known| workspace.get_directory() == file_system.resolve_path(known.get_directory()))
            || !path.starts_with(data_directory.get_root())
                && self.course.find_lesson_index(&workspace.read_progress().current?).is_ok();
        belongs_to_course.then_some((index, workspace))
    }

    /// Switches to the workspace that contains `path`. Returns the lesson index.
    fn select_workspace_for_path(&mut self, path: &Path, data_directory: &DataDirectory) -> Option<usize> {
        let (index, workspace) = self.find_lesson_for_path(path, data_directory)?;
        if workspace.get_directory() != data_directory.get_file_system().resolve_path(self.workspace.get_directory()) {
            (self.progress, self.workspace) = (workspace.read_progress(), workspace);
        }
        Some(index)
    }

    /// The learner may leave before the verdict arrives, so the grader's task itself queues the recording of a pass.
    pub(super) fn grade_saved_text(&mut self, shader: &OpenShader, gpu: Option<&Arc<Gpu>>) {
        let text = shader.get_text().to_owned();
        let Some(index) = self.lesson_index else { return };
        let is_graded = !self.grading_task.is_pending()
            && self.grading_task.get_request().is_some_and(|requested| **requested.get_text() == *text);
        let saved = (shader.get_path().to_owned(), text.clone());
        let is_starter = text == self.course.lessons[index].get_starter_source(Language::get_current());
        if is_graded || is_starter || self.last_saved.as_ref() == Some(&saved) {
            return;
        }
        let (course, workspace, io_worker) = (self.course.clone(), self.workspace.clone(), self.io_worker.clone());
        let write_guard = self.event_sender.begin_write(VERDICT_QUIT_TIMEOUT);
        let Some(grader) = self.get_or_start_grader(gpu) else { return };
        grader.submit(async move |grader| {
            let _write_guard = write_guard;
            grader.grade_answer(index, &text).await.ok().filter(|verdict| verdict.status == GradeStatus::Passed)?;
            io_worker.submit_task(move |_| {
                let lesson = &course.lessons[index];
                let passed = CourseEvent::Passed(workspace.get_directory().into(), lesson.id.clone());
                create_error_event(workspace.record_pass(lesson, &text)).or(Some(Event::Course(passed)))
            });
            None
        });
        self.last_saved = Some(saved);
    }

    /// Restarts grading and target rendering on a new adapter. Both may have failed while there was none.
    pub(super) fn restart_grader(&mut self) {
        (self.grader, self.last_saved) = (None, None);
        self.grading_task.cancel_requests();
        self.target.cancel_request();
    }

    fn update_progress(&mut self, change: impl Fn(&mut CourseProgress) + Send + 'static) {
        change(&mut self.progress);
        let workspace = self.workspace.clone();
        self.io_worker.submit_task(move |_| create_error_event(workspace.update_progress(change)));
    }

    /// The unsaved text of `open_shaders` is submitted instead of their files.
    pub(super) fn submit_lessons<'a>(
        &mut self,
        name: String,
        directory: Option<PathBuf>,
        open_shaders: impl Iterator<Item = &'a OpenShader>,
    ) {
        let unsaved = open_shaders.filter(|shader| shader.is_dirty());
        let unsaved: Vec<_> = unsaved
            .map(|shader| {
                (self.workspace.get_file_system().resolve_path(shader.get_path()), shader.get_text().to_owned())
            })
            .collect();
        let (course, workspace) = (self.course.clone(), self.workspace.clone());
        (self.progress.name, self.submission_result) = (name.clone(), None);
        self.io_worker.submit_task(move |_| {
            let find_unsaved_text = |path: &Path| {
                unsaved
                    .iter()
                    .find(|(unsaved_path, _)| *unsaved_path == workspace.get_file_system().resolve_path(path))
                    .map(|(_, text)| text.clone())
            };
            Some(Event::Course(CourseEvent::Submitted(workspace.write_submission(
                &course,
                &name,
                directory.as_deref(),
                find_unsaved_text,
            ))))
        });
    }

    /// Submits `program` to the grader, unless it is the last one submitted.
    fn request_grading(&mut self, program: &Versioned<Program>, gpu: &Arc<Gpu>, now: Instant) {
        let Some(index) = self.lesson_index else { return };
        if self.grading_task.get_request() == Some(program) {
            return;
        }
        let is_first = self.grading_task.get_request().is_none();
        let (program, token) = (program.clone(), self.grading_task.create_cancellation_token());
        let revision = self.grading_task.begin_request(program.clone(), now);
        let is_open = move || !token.is_canceled();
        let is_still_open = is_open.clone();
        let Some(grader) = self.get_or_start_grader(Some(gpu)) else { return };
        grader.submit_latest(async move |grader| {
            if !is_still_open() {
                return None;
            }
            let verdict = grader.grade_answer(index, program.get_text()).await;
            Some(Event::Course(CourseEvent::Graded { revision, program, lesson_index: index, verdict }))
        });
        if is_first {
            // Precomputes the reference results while the learner reads. Any error also appears in the verdict.
            grader.submit(async move |grader| {
                if is_open() {
                    _ = grader.precompute_answers(index).await;
                }
                None
            });
        }
    }

    /// Returns whether `event` is a passing verdict on the active lesson.
    pub(super) fn handle_event(&mut self, event: CourseEvent) -> bool {
        match event {
            CourseEvent::TargetRendered(result) => self.target.handle_result(result),
            CourseEvent::Passed(directory, id) if directory == self.workspace.get_directory() => {
                self.progress.get_record_mut(&id).passed = true
            }
            CourseEvent::Passed(..) => {}
            CourseEvent::Submitted(result) => self.submission_result = Some(result),
            CourseEvent::Graded { revision, program, lesson_index: index, verdict } => {
                if !self.grading_task.accept_result(revision) {
                    return false;
                }
                let (lesson, has_passed) = (
                    &self.course.lessons[index],
                    matches!(&verdict, Ok(verdict) if verdict.status == GradeStatus::Passed),
                );
                self.verdict = Some(verdict);
                if has_passed {
                    self.progress.get_record_mut(&lesson.id).passed = true;
                    let (course, workspace) = (self.course.clone(), self.workspace.clone());
                    self.io_worker.submit_task(move |_| {
                        create_error_event(workspace.record_pass(&course.lessons[index], program.get_text()))
                    });
                }
                return has_passed;
            }
        }
        false
    }
}

fn create_error_event(result: Result<(), FileError>) -> Option<Event> {
    result.err().map(|error| Event::Notice(Notice::new_error(error)))
}
