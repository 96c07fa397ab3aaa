//! What the panels and the window read.

use super::Playground;
use crate::{
    app::{
        buffer::Buffer,
        course_session::CourseSession,
        inspector::Inspector,
        notification::{Notice, NotificationQueue},
        open_shader::{EditorState, OpenShader},
        preset_library::PresetLibrary,
        quit_controller::QuitPrompt,
        thumbnails::ThumbnailCache,
        undo_controller::UndoHighlight,
        versions::VersionHistory,
        viewport::Viewport,
    },
    export::ExportProgress,
    gpu::xray::XrayView,
    revision::Versioned,
    shader::{FrameInputs, Program, SceneDimension},
    storage::{DataDirectory, Settings},
};

impl Playground {
    /// `None` unless the active shader has a `scene`.
    pub fn get_scene_dimension(&self) -> Option<SceneDimension> {
        self.get_shader().get_program()?.get_scene_dimension()
    }

    /// The view to render: the selected one if the shader supports it. The selection itself is kept.
    pub fn get_effective_xray_view(&self) -> XrayView {
        self.get_inspector().get_view().resolve_for_dimension(self.get_scene_dimension())
    }

    /// The active file.
    pub fn get_shader(&self) -> &OpenShader {
        self.workspace.get_active()
    }

    /// The active file's buffer. The next update processes any edit.
    pub fn get_buffer_mut(&mut self) -> &mut Buffer {
        self.workspace.get_active_mut().get_buffer_mut()
    }

    pub fn get_editor_state(&mut self) -> EditorState<'_> {
        self.workspace.get_active_mut().get_editor_state()
    }

    pub fn get_history(&self) -> &VersionHistory {
        self.workspace.get_history()
    }

    pub fn get_data_directory(&self) -> &DataDirectory {
        self.workspace.get_data_directory()
    }

    pub fn get_viewport(&self) -> &Viewport {
        self.rendering.get_viewport()
    }

    pub fn get_inspector(&self) -> &Inspector {
        self.rendering.get_inspector()
    }

    pub fn get_course_session(&self) -> &CourseSession {
        &self.course_session
    }

    pub fn get_presets(&self) -> &PresetLibrary {
        &self.presets
    }

    pub fn can_undo_preset_load(&self) -> bool {
        self.preset_loader.can_undo()
    }

    pub fn get_thumbnails(&self) -> &ThumbnailCache {
        &self.thumbnails
    }

    pub fn get_settings(&self) -> &Settings {
        self.preferences.get_settings()
    }

    pub fn get_notifications(&self) -> &NotificationQueue {
        &self.notifications
    }

    /// Removes and returns these notices, for a caller that reports them outside the window.
    pub fn take_errors_and_warnings(&mut self) -> Vec<Notice> {
        self.notifications.take_errors_and_warnings()
    }

    /// Returns each highlight once.
    pub fn take_undo_highlight(&mut self) -> Option<UndoHighlight> {
        self.undo.take_highlight()
    }

    /// `Some` while an export runs.
    pub fn get_export_progress(&self) -> Option<&ExportProgress> {
        self.exporter.get_progress()
    }

    /// The latest valid program, unless it is disabled.
    pub fn get_exportable_program(&self) -> Option<&Versioned<Program>> {
        self.rendering.get_enabled_program(self.get_shader())
    }

    /// Whether the window should close now.
    pub fn is_quitting(&self) -> bool {
        self.quit.is_quitting()
    }

    pub fn get_quit_prompt(&self) -> Option<&QuitPrompt> {
        self.quit.get_prompt()
    }

    pub fn is_playing(&self) -> bool {
        self.rendering.get_playback().is_playing()
    }

    /// The current time, mouse, view, slider values and integrals.
    pub fn get_inputs(&self) -> FrameInputs {
        self.rendering.get_playback().get_inputs(self.get_shader())
    }

    /// False before [`Self::attach_gpu`], and after a device loss.
    pub fn is_gpu_attached(&self) -> bool {
        self.rendering.get_workers().is_some()
    }

    /// Whether the displayed frame belongs to an earlier text, because the latest text has an error.
    pub fn is_frame_stale(&self) -> bool {
        self.get_viewport().get_last_result().is_some() && self.get_shader().get_diagnostics().has_error()
    }

    /// Whether a valid text has no frame yet.
    pub fn is_compiling(&self) -> bool {
        self.rendering.is_compiling(self.get_shader())
    }

    /// Whether the active program or the lesson's target depends on time.
    pub fn is_animated(&self) -> bool {
        let params = self.get_inputs().params;
        self.get_shader().get_program().is_some_and(|program| program.is_animated(&params))
            || self.course_session.get_target().get_solution().is_some_and(|program| program.is_animated(&params))
    }
}
