//! Renders one frame: chooses its pipelines and scale, and reports the result.

use std::time::Duration;

use super::{CachedResult, DisplayedFrame, IDLE_DELAY, RenderWorker};
use crate::{
    app::{
        event::{Event, RenderResult},
        render_scale::{RenderReason, RenderScale},
        render_thread::{
            message::{Message, RenderRequest},
            supersampling::SupersamplingState,
        },
    },
    gpu::{RenderError, RenderInterruption, RenderJob, RenderMode},
    platform::Instant,
    revision::Versioned,
    shader::{Diagnostic, PrePassDisabledReason, Program},
};

/// A newer edit of literals cancels an edit's first frame only after that has taken this long.
const EDIT_FRAME_TIMEOUT: Duration = Duration::from_millis(50);

impl RenderWorker {
    /// Returns why the pre-pass is disabled for `request`, regardless of whether its pipelines exist.
    pub(super) fn get_pre_pass_disabled_reason(
        &mut self,
        request: &RenderRequest,
        program: &Versioned<Program>,
        job: &RenderJob,
    ) -> Option<PrePassDisabledReason> {
        self.pre_pass_benchmark.reset_if_stale(job.program.get_structure_hash(), self.runtime.get_time());
        let rejection = CachedResult::get_for_program(self.pre_pass_rejection.as_ref(), program, request)
            .and_then(|(reason, has_same_settings)| has_same_settings.then_some(reason));
        ((!request.pre_pass).then_some(PrePassDisabledReason::DisabledByUser))
            .or(job.get_pre_pass_disabled_reason())
            .or(rejection)
            .or(self.pre_pass_benchmark.is_pre_pass_slower().then_some(PrePassDisabledReason::NoSpeedup))
    }

    /// Renders `program`, which is that of `request` or a fallback, unless it is already displayed at the best quality.
    /// Returns when to call again.
    pub(super) async fn render_frame(
        &mut self,
        request: &RenderRequest,
        program: &Versioned<Program>,
    ) -> Result<Option<Instant>, (Versioned<Program>, RenderError)> {
        let mut job = self.create_job(request, program);
        // Most marchers fail the analysis for an automatic head start, so it waits until editing has paused.
        job.options.allows_automatic_head_start = job.options.allows_automatic_head_start
            && job.program.has_automatic_head_start()
            && self.pipeline_manager.find_pipelines(&job, RenderMode::PrePass).is_some();
        let job = &job;
        let is_fallback = *program != request.program;
        let Some(direct_pipelines) = self.pipeline_manager.find_pipelines(job, job.get_direct_mode()) else {
            return Ok(None);
        };
        let disabled_reason = self.get_pre_pass_disabled_reason(request, program, job);
        let pre_pass_pipelines =
            disabled_reason.is_none().then(|| self.pipeline_manager.find_pipelines(job, RenderMode::PrePass)).flatten();
        let pre_pass_disabled_reason =
            disabled_reason.or(pre_pass_pipelines.is_none().then_some(PrePassDisabledReason::NotBuilt));
        let best_pipelines = pre_pass_pipelines.clone().unwrap_or(direct_pipelines.clone());

        let started_at = self.runtime.get_time();
        let is_final = |displayed: &DisplayedFrame| {
            displayed.is_checked && (displayed.scale == 1.0 || request.scale != RenderScale::Auto)
        };
        let reason = match self.displayed_frame.as_ref().filter(|displayed| displayed.program == *program) {
            None if self.has_rendered_last(program) => RenderReason::Animation,
            None => RenderReason::Edit,
            Some(displayed)
                if request.is_animating
                    || (is_final(displayed) && displayed.pipelines.get_key() == best_pipelines.get_key()) =>
            {
                return Ok(None);
            }
            Some(_) if started_at < self.requested_at + IDLE_DELAY => return Ok(Some(self.requested_at + IDLE_DELAY)),
            Some(_) => RenderReason::Idle,
        };
        let can_benchmark =
            pre_pass_pipelines.is_some() && reason == RenderReason::Animation && self.pipeline_manager.is_idle();
        let benchmark_mode = self.pre_pass_benchmark.get_next_mode().filter(|_| can_benchmark);
        let pipelines = if benchmark_mode == Some(RenderMode::Direct) { &direct_pipelines } else { &best_pipelines };

        // The first frame of a single edit is replaced at once, so its latency matters more than its detail.
        let is_transient = reason == RenderReason::Edit && !self.is_dragging;
        let min_scale = if is_transient { request.min_scale / 2.0 } else { request.min_scale };

        let (inbox, pending_messages, runtime) = (&self.inbox, &mut self.pending_messages, &self.runtime);
        let mut should_continue = || {
            pending_messages.extend(inbox.try_iter());
            !pending_messages.iter().any(|message| match message {
                Message::Render(new, _) => {
                    should_cancel_frame(new, request, reason, runtime.get_time_since(started_at))
                }
                Message::BuildFinished(..) => is_fallback,
                Message::CaptureFrame(_) => false,
                Message::Quit => true,
            })
        };
        let result = async {
            if request.scale == RenderScale::Auto {
                self.renderer.calibrate_pipeline(&best_pipelines, job, &mut should_continue).await?;
            }
            let scale = request.scale.choose_factor(reason, &best_pipelines.lock_scheduler(), job.size, min_scale);
            match reason == RenderReason::Animation && benchmark_mode.is_none() {
                true => self.renderer.render_animation_frame(pipelines, job, scale, &mut should_continue).await,
                false => self.renderer.render_frame(pipelines, job, scale, &mut should_continue).await,
            }
        }
        .await;
        match result {
            Ok(frame) => {
                // The next frame of a static image is at full scale.
                let next_scale = if request.is_animating { frame.scale } else { 1.0 };
                self.pruner.record_frame_time(job, frame.render_time.mul_f32((next_scale / frame.scale).powi(2)));
                if benchmark_mode.is_some() {
                    self.pre_pass_benchmark.record_frame(&frame, self.runtime.get_time());
                }
                self.failed_program.take_if(|failure| failure.program_revision == program.get_revision());
                self.displayed_frame = Some(DisplayedFrame {
                    program: program.clone(),
                    pipelines: pipelines.clone(),
                    scale: frame.scale,
                    is_checked: frame.is_checked,
                    pre_pass_disabled_reason,
                    supersampling: SupersamplingState::default(),
                });
                self.rendered_revision = Some(program.get_revision());
                self.event_sender.send_event(Event::Rendered(RenderResult {
                    frame,
                    program: program.clone(),
                    request_revision: request.revision,
                    pre_pass_disabled_reason,
                }));
            }
            Err(RenderInterruption::Cancelled) => {}
            Err(RenderInterruption::PrePassRejected(reason)) => {
                self.pruner.record_pre_pass_rejection();
                self.pre_pass_rejection = CachedResult::new(program, request, reason)
            }
            Err(RenderInterruption::Failed(RenderError::Shader(_))) if job.scene_tables.is_some() => {
                self.pruner.disable_for_program()
            }
            Err(RenderInterruption::Failed(RenderError::Shader(_))) if is_fallback => self.rendered_revision = None,
            Err(RenderInterruption::Failed(RenderError::Shader(diagnostic))) => {
                self.record_failure(request, *diagnostic, started_at)
            }
            Err(RenderInterruption::Failed(loss_error)) => return Err((program.clone(), loss_error)),
        }
        Ok(Some(self.runtime.get_time()))
    }

    /// Reports the error, and stops rendering the program of `request` until the settings change.
    pub(super) fn record_failure(&mut self, request: &RenderRequest, diagnostic: Diagnostic, started_at: Instant) {
        let program = &request.program;
        self.rendered_revision.take_if(|revision| *revision == program.get_revision());
        self.failed_program =
            CachedResult::new(program, request, self.runtime.get_time() + 3 * self.runtime.get_time_since(started_at));
        self.event_sender.send_event(Event::RenderFailed(program.clone(), diagnostic));
    }
}

/// Whether the request `new` makes the frame in progress obsolete, `elapsed` after its start.
fn should_cancel_frame(new: &RenderRequest, old: &RenderRequest, reason: RenderReason, elapsed: Duration) -> bool {
    let (new, old) = (&new.program, &old.program);
    match reason {
        RenderReason::Idle => true,
        _ if new == old => false,
        RenderReason::Edit if new.get_structure_hash() == old.get_structure_hash() => elapsed > EDIT_FRAME_TIMEOUT,
        _ => true,
    }
}
