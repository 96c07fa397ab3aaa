//! The viewport: scheduling of render requests, and handling of their results.

use std::{sync::Arc, time::Duration};

use glam::UVec2;

use super::{
    event::RenderResult, gpu_workers::GpuWorkers, latest_task::LatestTask, render_scale::RenderScale,
    render_state::RenderState, render_thread::RenderRequest,
};
use crate::{
    gpu::{Image, MAX_IMAGE_DIMENSION, RenderMode},
    platform::Instant,
    revision::{Revision, Versioned},
    shader::{Diagnostic, Program},
};

/// A driver update or a resume can reset the device twice. Windows stops the system at the sixth reset in a minute.
const MAX_CONSECUTIVE_LOSSES: u32 = 3;

/// The state that the viewport panel and the status bar display.
#[derive(Default)]
pub struct Viewport {
    last_result: Option<RenderResult>,
    scale: RenderScale,
    /// The lower limit of [`RenderScale::Auto`].
    min_scale: f32,
    pre_pass: bool,
    adapter_description: String,
    compile_time: Option<Duration>,
    size: UVec2,
    is_hidden: bool,
    /// Whether the first build of the latest program is slow. Cleared by that program's first frame.
    is_first_build_slow: bool,
    consecutive_losses: Option<ConsecutiveLosses>,

    /// A program that caused repeated device losses, and its diagnostic.
    disabled_program: Option<(Versioned<Program>, Diagnostic)>,
    is_outdated: bool,
    settings_revision: Revision,
    frame_task: LatestTask<()>,
    /// Whether each frame is followed by another request.
    is_animating: bool,
    rendered_at: Option<Instant>,
    /// The smoothed interval between frames.
    frame_interval_seconds: Option<f32>,
}

impl Viewport {
    pub(super) fn new(scale: RenderScale, min_scale: f32, pre_pass: bool) -> Self {
        Self { scale, min_scale, pre_pass, ..Self::default() }
    }

    /// The last completed frame of the active file.
    pub fn get_last_result(&self) -> Option<&RenderResult> {
        self.last_result.as_ref()
    }

    pub fn get_scale(&self) -> RenderScale {
        self.scale
    }

    pub(super) fn set_scale(&mut self, scale: RenderScale) {
        self.scale = scale;
        self.invalidate_settings();
    }

    pub(super) fn set_min_scale(&mut self, min_scale: f32) {
        self.min_scale = min_scale;
    }

    pub fn is_pre_pass_enabled(&self) -> bool {
        self.pre_pass
    }

    pub(super) fn set_pre_pass_enabled(&mut self, is_enabled: bool) {
        self.pre_pass = is_enabled;
        self.invalidate_settings();
    }

    /// The size at full scale, in pixels.
    pub fn get_size(&self) -> UVec2 {
        self.size
    }

    pub(super) fn set_size(&mut self, size: UVec2) {
        self.size = size;
        self.invalidate_settings();
    }

    /// Empty until an adapter is attached.
    pub fn get_adapter_description(&self) -> &str {
        &self.adapter_description
    }

    pub(super) fn set_adapter_description(&mut self, description: String) {
        self.adapter_description = description;
    }

    /// The driver's compile time for the latest program. `None` if its pipelines were cached.
    pub fn get_compile_time(&self) -> Option<Duration> {
        self.compile_time
    }

    pub(super) fn set_compile_time(&mut self, duration: Duration) {
        self.compile_time = Some(duration);
    }

    /// Call after any change to the render inputs, except the advancing time.
    pub(super) fn invalidate_settings(&mut self) {
        self.settings_revision = Revision::generate();
        self.is_outdated = true;
    }

    /// Makes the next update request a frame, even if no setting has changed.
    pub(super) fn invalidate_frame(&mut self) {
        self.is_outdated = true;
    }

    /// Discards the frames in flight. They belong to another file, or may be textures of a lost device.
    fn cancel_frames(&mut self) {
        self.frame_task.cancel_requests();
        self.is_animating = false;
    }

    pub(super) fn set_visible(&mut self, is_visible: bool) {
        self.is_outdated |= std::mem::replace(&mut self.is_hidden, !is_visible) == is_visible;
    }

    /// Frames per second, or `None` unless animating.
    pub fn get_frame_rate(&self) -> Option<f32> {
        self.frame_interval_seconds.filter(|_| self.is_animating).map(f32::recip)
    }

    pub fn is_program_disabled(&self) -> bool {
        self.disabled_program.is_some()
    }

    pub(super) fn get_settings_revision(&self) -> Revision {
        self.settings_revision
    }

    pub(super) fn get_displayed_program(&self) -> Option<&Versioned<Program>> {
        self.last_result.as_ref().map(|result| &result.program)
    }

    pub(super) fn get_render_mode(&self) -> RenderMode {
        if self.pre_pass { RenderMode::PrePass } else { RenderMode::Direct }
    }

    /// Why the program is disabled, if it is.
    pub(super) fn get_disabled_diagnostic(&self) -> Option<&Diagnostic> {
        self.disabled_program.as_ref().map(|(_, diagnostic)| diagnostic)
    }

    pub(super) fn enable_program(&mut self) {
        self.disabled_program = None;
        self.invalidate_settings();
    }

    pub(super) fn is_first_build_slow(&self) -> bool {
        self.is_first_build_slow
    }

    pub(super) fn mark_first_build_slow(&mut self) {
        self.is_first_build_slow = true;
    }

    pub(super) fn handle_file_switched(&mut self) {
        self.cancel_frames();
        self.last_result = None;
        self.disabled_program = None;
    }

    /// A disabled program is enabled again once its text changes.
    pub(super) fn handle_program_changed(&mut self, program: &Program) {
        self.compile_time = None;
        self.disabled_program.take_if(|(disabled, _)| disabled.get_text() != program.get_text());
    }

    pub(super) fn handle_render_thread_started(&mut self) {
        self.cancel_frames();
        self.invalidate_settings();
    }

    pub(super) fn handle_gpu_detached(&mut self) {
        self.cancel_frames();
        // The textures of a lost device are invalid.
        self.last_result.take_if(|result| matches!(result.frame.image, Image::Texture(_)));
    }

    /// Counts a device loss under `program`, and disables it after [`MAX_CONSECUTIVE_LOSSES`]. `was_stable` restarts
    /// the count.
    pub(super) fn record_device_loss(&mut self, program: Versioned<Program>, message: Diagnostic, was_stable: bool) {
        let losses = self.consecutive_losses.take().filter(|losses| losses.text == *program.get_text() && !was_stable);
        let count = losses.map_or(1, |losses| losses.count + 1);
        self.consecutive_losses = Some(ConsecutiveLosses { text: program.get_text().clone(), count });
        if count >= MAX_CONSECUTIVE_LOSSES {
            self.disabled_program = Some((program, message));
        }
    }

    /// The size to render at, or `None` if the viewport is hidden or empty, or its program is disabled.
    pub(super) fn get_render_size(&self) -> Option<UVec2> {
        let size =
            Some(self.size).filter(|size| size.min_element() > 0 && !self.is_hidden && !self.is_program_disabled())?;
        // Scales a viewport that exceeds the texture size limit down, preserving its aspect ratio.
        let scale = (MAX_IMAGE_DIMENSION as f32 / size.max_element() as f32).min(1.0);
        Some((size.as_vec2() * scale).as_uvec2().clamp(UVec2::ONE, UVec2::splat(MAX_IMAGE_DIMENSION)))
    }

    /// Whether the latest request for a frame has no result yet.
    pub fn is_frame_pending(&self) -> bool {
        self.frame_task.is_pending()
    }

    /// Returns when the next animation frame is due.
    pub(super) fn get_next_deadline(&self, frame_interval: Duration) -> Option<Instant> {
        let requested_at = self.frame_task.get_submission_time()?;
        (self.is_animating && !self.frame_task.is_pending()).then(|| requested_at + frame_interval)
    }

    /// Requests a frame if the displayed one is outdated or the next animation frame is due. Returns whether it did.
    pub(super) fn request_frame(
        &mut self,
        state: &RenderState,
        shader_id: Revision,
        workers: &mut GpuWorkers,
        now: Instant,
    ) -> bool {
        let due_at = self.get_next_deadline(workers.frame_interval).filter(|deadline| *deadline <= now);
        if !std::mem::take(&mut self.is_outdated) && due_at.is_none() {
            return false;
        }
        self.is_animating = false;
        let (Some(job), Some(program)) = (&state.job, &state.program) else { return false };
        self.is_animating = state.is_playing
            && state.displayed_program.iter().chain([program]).any(|program| program.is_animated(&job.inputs.params));
        // Counting from the deadline keeps timer latency out of the frame rate.
        let requested_at = due_at.filter(|deadline| now < *deadline + workers.frame_interval / 2).unwrap_or(now);
        workers.render_thread.request_frame(RenderRequest {
            revision: self.frame_task.begin_request((), requested_at),
            job: job.clone(),
            program: program.clone(),
            fallback_program: state.displayed_program.clone(),
            shader_id,
            settings_revision: self.settings_revision,
            is_animating: self.is_animating,
            scale: self.scale,
            min_scale: self.min_scale,
            pre_pass: self.pre_pass,
        });
        true
    }

    /// Stores a completed frame. Returns whether the panels need a repaint, or `None` if the frame is stale.
    pub(super) fn handle_result(
        &mut self,
        result: RenderResult,
        latest_program: Option<&Versioned<Program>>,
        now: Instant,
    ) -> Option<bool> {
        if !self.frame_task.accept_result(result.request_revision) {
            return None;
        }
        let previous = std::mem::replace(&mut self.rendered_at, self.is_animating.then_some(now));
        let interval = previous.map(|previous| (now - previous).as_secs_f32());
        self.frame_interval_seconds =
            interval.map(|new| self.frame_interval_seconds.map_or(new, |old| old + (new - old) * (new * 3.0).min(1.0)));

        let has_changed = !self.is_animating
            || self
                .last_result
                .as_ref()
                .is_none_or(|old| old.program != result.program || old.frame.view != result.frame.view);
        // The request in flight names an earlier fallback program.
        self.is_outdated |=
            latest_program != Some(&result.program) && self.get_displayed_program() != Some(&result.program);
        self.is_first_build_slow &= latest_program != Some(&result.program);
        self.last_result = Some(result);
        Some(has_changed)
    }
}

/// The consecutive losses under one shader text.
struct ConsecutiveLosses {
    text: Arc<str>,
    count: u32,
}
