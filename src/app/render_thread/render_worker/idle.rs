//! Work that waits until editing pauses: optimized builds, the history thumbnail, and supersampling.

use std::time::Duration;

use super::{IDLE_DELAY, RenderWorker};
use crate::{
    app::{
        event::{Event, RenderResult},
        render_thread::{
            message::{Message, RenderRequest},
            supersampling::{MAX_SAMPLES, get_idle_sample_count},
        },
        thumbnails::THUMBNAIL_SIZE,
    },
    gpu::{RenderJob, RenderMode, RenderOptions, RenderedFrame, Renderer, WINDOW_TILE_TIME},
    platform::Instant,
};

/// After this long without an edit, the optimized pipelines are built.
const OPTIMIZATION_DEBOUNCE: Duration = Duration::from_millis(150);
/// A program that is still the latest after this long is added to the version history.
const HISTORY_DEBOUNCE: Duration = Duration::from_secs(1);
/// Limits the samples of a slow shader, so that the process soon becomes idle.
const MAX_SAMPLING_DURATION: Duration = Duration::from_secs(3);
const MIN_THUMBNAIL_SCALE: f32 = 1.0 / 32.0;
/// Prevents edges from flickering when a slider drag pauses briefly.
const SAMPLING_DEBOUNCE: Duration = Duration::from_millis(250);

impl RenderWorker {
    /// Adds one sample. Returns when the next is due.
    pub(super) async fn accumulate_sample(&mut self, request: &RenderRequest) -> Option<Instant> {
        let job = &request.job;
        let should_sample = !request.is_animating && get_idle_sample_count(job) > 1 && self.pipeline_manager.is_idle();
        let displayed = self
            .displayed_frame
            .as_mut()
            .filter(|displayed| should_sample && displayed.scale == 1.0 && !displayed.supersampling.is_done)?;
        if self.runtime.get_time() < self.requested_at + SAMPLING_DEBOUNCE {
            return Some(self.requested_at + SAMPLING_DEBOUNCE);
        }
        let (state, inbox, pending_messages) = (&mut displayed.supersampling, &self.inbox, &mut self.pending_messages);
        let mut should_continue = || {
            pending_messages.extend(inbox.try_iter());
            pending_messages.iter().all(|message| matches!(message, Message::BuildFinished(..)))
        };
        let sample_job = RenderJob {
            options: RenderOptions { sample_index: state.accumulation.get_sample_count(), ..job.options },
            ..job.clone()
        };
        // A canceled or failed sample ends the accumulation; the displayed frame stays valid.
        state.is_done = true;
        let started_at = Instant::now();
        state.accumulation.add_sample(
            &self.renderer.render_pixels(&displayed.pipelines, &sample_job, &mut should_continue).await.ok()?,
        );
        state.elapsed += started_at.elapsed();

        let sample_count = state.accumulation.get_sample_count();
        state.is_done = sample_count == MAX_SAMPLES || state.elapsed > MAX_SAMPLING_DURATION;
        if state.is_done || sample_count == 4 {
            let image = self
                .renderer
                .create_output_image(&displayed.pipelines, state.accumulation.compute_mean())
                .await
                .ok()?;
            let frame = RenderedFrame {
                image,
                scale: 1.0,
                render_time: state.elapsed,
                is_checked: true,
                view: Default::default(),
                contour_interval: 0.0,
            };

            self.event_sender.send_event(Event::Rendered(RenderResult {
                frame,
                program: request.program.clone(),
                request_revision: request.revision,
                pre_pass_disabled_reason: displayed.pre_pass_disabled_reason,
            }));
        }
        Some(self.runtime.get_time())
    }

    /// Starts optimized builds and renders the thumbnail once editing has paused. Returns when to call again.
    pub(super) async fn run_idle_tasks(&mut self, request: &RenderRequest) -> Option<Instant> {
        let (job, time_since_edit) = (&request.job, self.runtime.get_time_since(self.edited_at));
        if time_since_edit < OPTIMIZATION_DEBOUNCE {
            return Some(self.edited_at + OPTIMIZATION_DEBOUNCE);
        }
        let pre_pass = self.get_pre_pass_disabled_reason(request, &request.program, job).is_none();
        self.pipeline_manager.start_next_optimized_build(job, pre_pass);
        if time_since_edit < HISTORY_DEBOUNCE {
            return Some(self.edited_at + HISTORY_DEBOUNCE);
        }
        if !self.is_stable_reported {
            let pipelines = self.pipeline_manager.find_pipelines(job, RenderMode::Direct)?;
            let thumbnail_job = RenderJob { size: THUMBNAIL_SIZE, options: RenderOptions::default(), ..job.clone() };
            let scale = pipelines.lock_scheduler().estimate_max_scale(
                THUMBNAIL_SIZE.element_product(),
                MIN_THUMBNAIL_SCALE,
                IDLE_DELAY,
            );
            // Only the main renderer has the feedback textures, but a different size makes it reallocate its targets.
            let mut temporary_renderer = Renderer::new(WINDOW_TILE_TIME);
            let renderer = if job.program.has_feedback() { &mut self.renderer } else { &mut temporary_renderer };
            if let Ok(pixels) = renderer.render_snapshot(&pipelines, &thumbnail_job, scale).await {
                self.event_sender.send_event(Event::ProgramStable(request.program.clone(), pixels));
            }
            self.is_stable_reported = true;
        }
        None
    }
}
