//! Connects the viewport and the inspector to the playback inputs and the GPU workers, and recovers from the loss of
//! the GPU device. The shader runs again on the next device, unless it causes repeated losses.

use std::{sync::Arc, time::Duration};

use super::{
    build_worker::OffscreenWorker,
    command::XrayCommand,
    event::{DeviceLoss, InspectionResult, RenderResult},
    gpu_workers::GpuWorkers,
    inspector::Inspector,
    open_shader::OpenShader,
    playback::Playback,
    render_state::RenderState,
    viewport::Viewport,
    worker::EventSender,
};
use crate::{
    gpu::{Gpu, RenderError, RenderJob},
    platform::Instant,
    revision::{Revision, Versioned},
    shader::{Diagnostic, Program, View},
};

/// A device that has worked this long shows that the shader did not cause the losses before it.
const STABLE_DURATION: Duration = Duration::from_secs(30);

/// Every `shader` parameter is the active file.
pub(super) struct RenderController {
    viewport: Viewport,
    inspector: Inspector,
    playback: Playback,
    /// `None` while no adapter is attached.
    workers: Option<GpuWorkers>,
    event_sender: EventSender,
    is_in_lesson: bool,
}

impl RenderController {
    pub fn new(viewport: Viewport, inspector: Inspector, event_sender: EventSender, now: Instant) -> Self {
        Self { viewport, inspector, playback: Playback::new(now), workers: None, event_sender, is_in_lesson: false }
    }

    pub fn get_viewport(&self) -> &Viewport {
        &self.viewport
    }

    pub fn get_viewport_mut(&mut self) -> &mut Viewport {
        &mut self.viewport
    }

    pub fn get_inspector(&self) -> &Inspector {
        &self.inspector
    }

    pub fn get_playback(&self) -> &Playback {
        &self.playback
    }

    /// A change of the inputs is rendered only after [`Self::handle_values_changed`].
    pub fn get_playback_mut(&mut self) -> &mut Playback {
        &mut self.playback
    }

    pub fn get_workers(&self) -> Option<&GpuWorkers> {
        self.workers.as_ref()
    }

    /// The latest valid program, unless it is disabled.
    pub fn get_enabled_program<'a>(&self, shader: &'a OpenShader) -> Option<&'a Versioned<Program>> {
        shader.get_program().filter(|_| !self.viewport.is_program_disabled())
    }

    /// Whether a valid text has no frame yet.
    pub fn is_compiling(&self, shader: &OpenShader) -> bool {
        let displayed_text = self.viewport.get_displayed_program().map(|program| program.get_text());
        !shader.get_diagnostics().has_error() && displayed_text.is_none_or(|text| **text != *shader.get_text())
    }

    /// Returns `None` while thumbnails must wait for the viewport's first frame. They do not wait for a slow build.
    pub fn get_thumbnail_worker(&self, shader: &OpenShader) -> Option<&OffscreenWorker> {
        let can_render =
            (!self.is_compiling(shader) || self.viewport.is_first_build_slow()) && !self.viewport.is_program_disabled();
        self.get_workers().filter(|_| can_render).map(|workers| &workers.thumbnail_worker)
    }

    pub fn toggle_play(&mut self) {
        self.playback.set_playing(!self.playback.is_playing());
        self.viewport.invalidate_frame();
    }

    pub fn seek_to_time(&mut self, time: f64, shader: &OpenShader) {
        self.playback.seek_to_time(time, shader);
        self.invalidate_scene();
    }

    pub fn set_mouse_position(&mut self, position: [f64; 2], shader: &OpenShader) {
        let has_moved = self.playback.set_mouse_position(position);
        if has_moved && shader.get_program().is_some_and(|program| program.reads_mouse()) {
            self.viewport.invalidate_settings();
        }
    }

    pub fn set_mouse_button(&mut self, is_down: bool) {
        self.playback.set_mouse_button(is_down);
        self.viewport.invalidate_settings();
    }

    pub fn set_view(&mut self, view: View) {
        self.playback.set_view(view);
        self.invalidate_scene();
    }

    pub fn handle_xray_command(&mut self, command: XrayCommand) {
        if self.inspector.apply_command(command) {
            self.viewport.invalidate_settings();
        }
    }

    /// A lesson's marcher runs as written, and gets no field check, which an incomplete marcher would fail.
    pub fn set_in_lesson(&mut self, is_in_lesson: bool) {
        self.is_in_lesson = is_in_lesson;
        self.inspector.set_field_check_suspended(is_in_lesson, self.playback.get_update_time());
    }

    /// Call after a change to the slider values or the program. The integrals keep their sums.
    pub fn handle_values_changed(&mut self, shader: &OpenShader) {
        self.playback.retain_integrals(shader);
        self.invalidate_scene();
    }

    /// Resets the time to 0, and discards the previous file's frames.
    pub fn handle_file_switched(&mut self) {
        self.playback.reset_inputs();
        self.viewport.handle_file_switched();
    }

    /// Call after a change to the SDF or the camera.
    fn invalidate_scene(&mut self) {
        self.inspector.schedule_field_check(self.playback.get_update_time());
        self.viewport.invalidate_settings();
    }

    /// Call once `shader` has a new program.
    pub fn handle_program_changed(&mut self, shader: &mut OpenShader) {
        if let Some(program) = shader.get_program() {
            self.viewport.handle_program_changed(program);
        }
        self.report_disabled_program(shader);
    }

    pub fn attach_gpu(&mut self, gpu: Arc<Gpu>, frame_interval: Duration, now: Instant) {
        self.viewport.set_adapter_description(gpu.describe_adapter());
        self.workers = Some(GpuWorkers::start(gpu, frame_interval, &self.event_sender));
        self.viewport.handle_render_thread_started();
        self.inspector.cancel_request(now);
    }

    /// Stops rendering, because the window has lost its device.
    pub fn detach_gpu(&mut self, shader: &mut OpenShader, now: Instant) {
        let reason = tr_static!("the window's device was lost", "ウィンドウのグラフィックスデバイスが失われました");
        let running_program = self.create_render_job(shader).and(shader.get_program().cloned());
        self.stop_after_loss(running_program, RenderError::DeviceLost(reason.into()).into_diagnostic(), shader, now);
    }

    pub fn handle_device_loss(&mut self, loss: DeviceLoss, shader: &mut OpenShader, now: Instant) {
        if self.get_workers().is_some_and(|workers| workers.render_thread.get_revision() == loss.thread_revision) {
            self.stop_after_loss(Some(loss.program), loss.message, shader, now);
        }
    }

    fn stop_after_loss(
        &mut self,
        running_program: Option<Versioned<Program>>,
        message: Diagnostic,
        shader: &mut OpenShader,
        now: Instant,
    ) {
        let Some(workers) = self.workers.take() else { return };
        self.viewport.handle_gpu_detached();
        let newest_text = shader.get_program().map(|newest| newest.get_text());
        let Some(program) = running_program.filter(|program| Some(program.get_text()) == newest_text) else { return };
        let was_stable = now > workers.attached_at + STABLE_DURATION;
        self.viewport.record_device_loss(program, message, was_stable);
        self.report_disabled_program(shader);
    }

    fn report_disabled_program(&self, shader: &mut OpenShader) {
        if let (Some(program), Some(message)) = (shader.get_program().cloned(), self.viewport.get_disabled_diagnostic())
        {
            self.set_render_error(&program, Some(message.clone()), shader);
        }
    }

    /// Sets or clears the render error of `program`, if that is the latest. Returns whether the diagnostics changed.
    pub fn set_render_error(
        &self,
        program: &Versioned<Program>,
        error: Option<Diagnostic>,
        shader: &mut OpenShader,
    ) -> bool {
        shader.set_render_diagnostics(program, error, self.inspector.get_field_warnings(program))
    }

    /// The job for the current state, or `None` if nothing can be rendered.
    pub fn create_render_job(&self, shader: &OpenShader) -> Option<RenderJob> {
        Some(RenderJob {
            program: shader.get_program()?.clone(),
            size: self.viewport.get_render_size()?,
            inputs: self.playback.get_inputs(shader),
            options: self.inspector.get_render_options(),
            scene_tables: None,
        })
    }

    pub fn capture_state(&self, shader: &OpenShader) -> RenderState {
        let mut job = self.create_render_job(shader);
        job.iter_mut().for_each(|job| job.options.allows_automatic_head_start = !self.is_in_lesson);
        RenderState {
            program: shader.get_program().cloned(),
            displayed_program: self.viewport.get_displayed_program().cloned(),
            job,
            inputs: self.playback.get_inputs(shader),
            updated_at: self.playback.get_update_time(),
            viewport_size: self.viewport.get_size(),
            options: self.inspector.get_render_options(),
            settings_revision: self.viewport.get_settings_revision(),
            is_playing: self.playback.is_playing(),
            is_animating: self.viewport.get_frame_rate().is_some(),
        }
    }

    /// Returns when [`Self::submit_requests`] next has work.
    pub fn get_next_deadline(&self, state: &RenderState) -> Option<Instant> {
        let workers = self.get_workers()?;
        let deadlines = [
            workers.get_next_deadline(),
            self.viewport.get_next_deadline(workers.frame_interval),
            self.inspector.get_next_deadline(state),
        ];
        deadlines.into_iter().flatten().min()
    }

    /// Requests the frame and the inspection that are due. Returns the resulting state, or `None` without an adapter.
    pub fn submit_requests(&mut self, shader: &OpenShader, now: Instant) -> Option<RenderState> {
        let mut state = self.capture_state(shader);
        let workers = self.workers.as_mut()?;
        if workers.replace_blocked_render_thread(&self.event_sender) {
            self.viewport.handle_render_thread_started();
        }
        if self.viewport.request_frame(&state, shader.get_id(), workers, now) {
            self.playback.end_click_frame();
            state = self.capture_state(shader);
        }
        self.inspector.request_inspection(&state, &self.workers.as_ref()?.inspection_worker, now);
        Some(state)
    }

    /// Returns whether the panels need a repaint.
    pub fn handle_render_result(&mut self, result: RenderResult, shader: &mut OpenShader, now: Instant) -> bool {
        let program = result.program.clone();
        let has_changed = self.viewport.handle_result(result, shader.get_program(), now);
        has_changed.is_some_and(|has_changed| self.set_render_error(&program, None, shader) || has_changed)
    }

    /// Returns whether the panels need a repaint.
    pub fn handle_inspection_result(
        &mut self,
        revision: Revision,
        result: InspectionResult,
        shader: &mut OpenShader,
    ) -> bool {
        let checked_program = match &result {
            InspectionResult::FieldChecked(program, _) => Some(program.clone()),
            InspectionResult::Traced { .. } => None,
        };
        self.inspector.handle_result(revision, result)
            && checked_program.is_none_or(|program| {
                !shader.get_diagnostics().has_error() && self.set_render_error(&program, None, shader)
            })
    }
}
