//! The coordinator. It owns the state types, routes commands and worker results to them, and orders the steps of the
//! operations that involve several of them. Those types do not depend on it.

mod accessors;
mod course;
mod dispatch;
mod files;
mod presets;

use std::{path::Path, sync::Arc, time::Duration};

use super::{
    course_session::CourseSession,
    event::Event,
    event_queue::EventQueue,
    export_controller::ExportController,
    inspector::Inspector,
    notification::{Notice, NotificationQueue, Question},
    preferences::Preferences,
    preset_id::PresetId,
    preset_library::PresetLibrary,
    preset_load::PresetLoad,
    preset_loader::PresetLoader,
    preset_target::PresetTarget,
    quit_controller::QuitController,
    render_controller::RenderController,
    render_scale::RenderScale,
    thumbnails::ThumbnailCache,
    undo_controller::UndoController,
    validator::Validator,
    versions::VersionHistory,
    viewport::Viewport,
    workspace::{InactiveFiles, Workspace},
};
use crate::{
    gpu::Gpu,
    lesson::Course,
    platform::Instant,
    shader::Params,
    storage::{self, DataDirectory, DraftStore, FileError, History, Settings, WakeCallback},
};
pub use course::DEFAULT_FILE;

/// Startup options of a [`Playground`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether to poll files for changes instead of using file system events.
    pub poll: bool,
    pub scale: RenderScale,
    pub no_pre_pass: bool,
    pub no_field_check: bool,
    /// Replaces the built-in course.
    pub course: Option<Arc<Course>>,
    /// Slider values that are applied after any preset.
    pub overrides: Params,
}

/// What [`Playground::update`] changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct StateChanges {
    pub has_new_frame: bool,
    /// Whether anything else in the panels changed, apart from the playback time and the frame rate.
    pub have_panels_changed: bool,
}

/// The panels read its state through accessors, and change it through commands. Only the editor writes directly, to
/// the buffer.
pub struct Playground {
    workspace: Workspace,
    rendering: RenderController,
    thumbnails: ThumbnailCache,
    presets: PresetLibrary,
    preset_loader: PresetLoader,
    course_session: CourseSession,
    exporter: ExportController,
    undo: UndoController,
    quit: QuitController,
    preferences: Preferences,
    notifications: NotificationQueue,
    /// Declared last, because dropping it waits for the threads that the other fields keep alive.
    events: EventQueue,
}

impl Playground {
    /// Opens `file`: a shader, a preset or a built-in. `wake` is called from any thread when [`Self::update`] has work.
    pub fn start(
        file: &Path,
        data_directory: DataDirectory,
        options: Options,
        wake: WakeCallback,
    ) -> Result<Self, FileError> {
        let Options { poll, scale, no_pre_pass, no_field_check, course, overrides } = options;
        let mut inactive_files = InactiveFiles::new(data_directory.clone(), poll, wake.clone());
        let ((shader, is_recovered), startup_load) = match storage::open_shader(data_directory.get_file_system(), file)
        {
            Ok(opened) => {
                let target = PresetTarget::select_for_file(&opened, &data_directory, &[])?;
                let shader = inactive_files.take_or_open_file(&target.path)?;
                let id = PresetId::from_path(data_directory.get_file_system(), file);
                (shader, opened.preset.map(|preset| PresetLoad { id, preset, target, sets_time: true }))
            }
            // A deleted file still opens if it has a draft.
            Err(error) => (
                inactive_files.take_or_open_file(file).ok().filter(|(_, is_recovered)| *is_recovered).ok_or(error)?,
                None,
            ),
        };
        // Must precede the first write, which replaces a corrupt settings file.
        let settings_warnings = Settings::collect_warnings(&data_directory);
        let runtime = data_directory.get_platform().get_runtime().clone();
        let (store, now) = (History::new(&data_directory), runtime.get_time());
        let events = EventQueue::start(runtime, store.clone(), wake);
        let (sender, io_worker) = (events.get_sender(), events.get_io_worker());
        let (history, validator) = (
            VersionHistory::new(store, io_worker.clone()),
            Validator::start(data_directory.get_platform().clone(), sender.clone()),
        );
        let preferences = Preferences::load(data_directory.clone(), io_worker.clone());
        let viewport = Viewport::new(scale, preferences.get_settings().get_min_scale(), !no_pre_pass);
        let inspector = Inspector::new(!no_field_check);
        let course = course.unwrap_or_else(Course::get_built_in);
        let mut playground = Self {
            workspace: Workspace::new(shader, inactive_files, history, validator, data_directory.clone()),
            rendering: RenderController::new(viewport, inspector, sender.clone(), now),
            thumbnails: ThumbnailCache::default(),
            presets: PresetLibrary::new(data_directory.clone(), io_worker.clone()),
            preset_loader: PresetLoader::new(data_directory.clone()),
            course_session: CourseSession::new(course, &data_directory, io_worker.clone(), sender.clone()),
            exporter: ExportController::new(&data_directory, sender.clone()),
            undo: UndoController::default(),
            quit: QuitController::default(),
            preferences,
            notifications: NotificationQueue::new(now),
            events,
        };
        playground.workspace.process_text_changes(now, &mut playground.notifications);
        let last_file = playground.get_settings().recent.first().filter(|_| file == Path::new(DEFAULT_FILE)).cloned();
        playground.handle_file_opened(is_recovered);
        if let Some(path) = last_file {
            playground.ask_question(Question::ResumeLesson(path));
        }
        let (loader, context) = playground.borrow_preset_loader();
        loader.begin_startup_load(startup_load, overrides, context);
        for warning in settings_warnings {
            playground.notifications.push(Notice::new_warning(warning));
        }
        if !is_recovered {
            let io_worker = playground.events.get_io_worker();
            io_worker.submit_task(move |_| DraftStore::find_orphaned_shader(&data_directory).map(Event::OrphanedDraft));
        }
        Ok(playground)
    }

    /// Starts rendering on `gpu`, at startup or after a device loss. An animation renders at most one frame per
    /// `frame_interval`.
    pub fn attach_gpu(&mut self, gpu: Arc<Gpu>, frame_interval: Duration) {
        self.rendering.attach_gpu(gpu, frame_interval, self.events.get_sender().runtime.get_time());
        self.thumbnails.clear_pending();
        self.course_session.restart_grader();
        for command in self.exporter.take_deferred_commands() {
            self.run_command(command);
        }
    }

    /// Stops rendering, because the window has lost its device.
    pub fn detach_gpu(&mut self) {
        self.rendering.detach_gpu(self.workspace.get_active_mut(), self.events.get_sender().runtime.get_time());
    }

    /// Processes edits and worker results, and submits new requests. Never blocks.
    pub fn update(&mut self) -> StateChanges {
        let now = self.advance_clock();
        let mut changes = StateChanges { have_panels_changed: self.complete_pending_undo(), ..StateChanges::default() };
        while let Some(event) = self.events.poll_event() {
            changes.has_new_frame |= matches!(event, Event::Rendered(_));
            changes.have_panels_changed |= self.handle_event(event, now);
        }
        changes.have_panels_changed |= self.workspace.process_text_changes(now, &mut self.notifications);
        changes.have_panels_changed |= self.notifications.remove_expired(now);

        let shader = self.workspace.get_active();
        if let (Some(state), Some(workers)) =
            (self.rendering.submit_requests(shader, now), self.rendering.get_workers())
        {
            self.course_session.update_starter_language(shader);
            self.course_session.submit_requests(&state, self.rendering.get_enabled_program(shader), workers, now);
        }
        changes
    }

    /// Returns when [`Self::update`] must run again if no event arrives first.
    pub fn get_next_deadline(&self) -> Option<Instant> {
        let state = self.rendering.capture_state(self.get_shader());
        let deadlines = [
            self.rendering.get_next_deadline(&state),
            self.rendering.get_workers().and_then(|_| self.course_session.get_next_deadline(&state)),
            self.get_shader().get_document().get_next_deadline(),
            self.notifications.get_next_expiry(),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Makes dropping the playground leave its threads running. For a process that ends without exit handlers.
    pub fn detach_workers(&mut self) {
        self.events.detach_workers();
    }

    /// Writes all pending changes to disk. Call it if the process may end without running destructors.
    pub fn flush_pending_writes(&mut self) {
        self.save_lesson();
        self.quit.store_unsaved_changes(self.workspace.iter_files_mut());
        self.workspace.record_final_versions();
        self.exporter.abort_export();
        self.events.wait_for_writes();
    }

    /// Passes the current time to the state types, and returns it.
    fn advance_clock(&mut self) -> Instant {
        let now = self.events.get_sender().runtime.get_time();
        self.rendering.get_playback_mut().advance_clock(now, self.workspace.get_active());
        self.notifications.advance_clock(now);
        now
    }

    /// Call after a change to the active file's slider values or program, or to the playback inputs.
    fn handle_values_changed(&mut self) {
        self.workspace.get_active_mut().update_draft();
        self.rendering.handle_values_changed(self.workspace.get_active());
    }

    /// Returns whether the panels need a repaint.
    fn handle_event(&mut self, event: Event, now: Instant) -> bool {
        let shader = self.workspace.get_active_mut();
        match event {
            Event::Validated(validation) if validation.shader_id == shader.get_id() => {
                if self.workspace.handle_validation_result(validation) {
                    self.rendering.get_playback_mut().retain_integrals(self.workspace.get_active());
                    self.apply_pending_values();
                    self.rendering.handle_program_changed(self.workspace.get_active_mut());
                }
            }
            Event::Rendered(result) => {
                let needs_repaint = self.rendering.handle_render_result(result, shader, now);
                let displayed_program = self.get_viewport().get_displayed_program().cloned();
                self.workspace.get_history_mut().set_displayed_program(displayed_program);
                return needs_repaint;
            }
            Event::ProgramStable(program, thumbnail) if shader.get_program() == Some(&program) => {
                self.workspace.record_stable_program(program, thumbnail)
            }
            Event::Versions(path, versions) if path == shader.get_path() => {
                self.workspace.get_history_mut().set_versions(versions)
            }
            Event::Validated(_) | Event::ProgramStable(..) | Event::Versions(..) => return false,
            Event::Compiled(duration) => self.rendering.get_viewport_mut().set_compile_time(duration),
            Event::CompilingSlowly => self.rendering.get_viewport_mut().mark_first_build_slow(),
            Event::RenderFailed(program, error) => {
                return self.rendering.set_render_error(&program, Some(error), shader);
            }
            Event::DeviceLost(loss) => self.rendering.handle_device_loss(loss, shader, now),
            Event::SlowBuild => {}
            Event::Xray(revision, result) => return self.rendering.handle_inspection_result(revision, result, shader),
            Event::Course(event) => self.handle_course_event(event),
            Event::PresetList(items) => self.presets.set_items(items),
            Event::Thumbnail(key, pixels) => self.thumbnails.store_result(key, pixels),
            Event::Exported(notice) => {
                self.exporter.handle_export_finished();
                self.notifications.push(notice);
            }
            Event::Notice(notice) => self.notifications.push(notice),
            Event::OrphanedDraft(path) => self.ask_question(Question::OrphanedDraft(path)),
        }
        true
    }
}

impl Drop for Playground {
    fn drop(&mut self) {
        self.flush_pending_writes();
    }
}
