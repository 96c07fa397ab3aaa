//! The state and the message loop of the render thread.

mod frame;
mod idle;

use std::{sync::Arc, time::Duration};

use flume::{Receiver, Sender};

use super::{
    message::{Message, RenderRequest},
    pipeline_manager::{BuildStatus, PipelineManager},
    pre_pass_benchmark::PrePassBenchmark,
    supersampling::SupersamplingState,
};
use crate::{
    app::{
        event::{DeviceLoss, Event},
        worker::EventSender,
    },
    gpu::{Gpu, PipelineSet, Pixels, RenderError, RenderJob, Renderer, SLOW_BUILD_THRESHOLD, ScenePruner},
    platform::{Instant, Runtime},
    revision::{Revision, Versioned},
    shader::{PrePassDisabledReason, Program},
};

/// On a CPU adapter, rendering pauses this long after an edit, to leave the cores to the compiler.
const CPU_COMPILE_PAUSE: Duration = Duration::from_millis(120);
/// After this long without a request, the frame is rendered again at full scale.
const IDLE_DELAY: Duration = Duration::from_millis(70);
/// Edits that come this close together are a drag of a slider or a number.
const DRAG_INTERVAL: Duration = Duration::from_millis(250);
/// How long a static image shows the first frame after a button press.
const CLICK_FRAME_DURATION: Duration = Duration::from_millis(17);

/// A value that is valid for one program and one settings revision.
struct CachedResult<T> {
    program_revision: Revision,
    settings_revision: Revision,
    value: T,
}

impl<T: Copy> CachedResult<T> {
    fn new(program: &Versioned<Program>, request: &RenderRequest, value: T) -> Option<Self> {
        Some(Self { program_revision: program.get_revision(), settings_revision: request.settings_revision, value })
    }

    /// Returns the value cached for `program`, and whether it has the settings revision of `request`.
    fn get_for_program(
        cached: Option<&Self>,
        program: &Versioned<Program>,
        request: &RenderRequest,
    ) -> Option<(T, bool)> {
        let cached = cached.filter(|cached| cached.program_revision == program.get_revision())?;
        Some((cached.value, cached.settings_revision == request.settings_revision))
    }
}

/// The last frame rendered for the current request.
struct DisplayedFrame {
    program: Versioned<Program>,
    pipelines: Arc<PipelineSet>,
    scale: f32,
    is_checked: bool,
    pre_pass_disabled_reason: Option<PrePassDisabledReason>,
    supersampling: SupersamplingState,
}

pub(super) struct RenderWorker {
    thread_revision: Revision,
    is_cpu: bool,
    pipeline_manager: PipelineManager,
    renderer: Renderer,
    pruner: ScenePruner,
    inbox: Receiver<Message>,
    /// Messages received while a frame was rendering.
    pending_messages: Vec<Message>,
    event_sender: EventSender,
    runtime: Arc<dyn Runtime>,
    /// The last program that completed a frame, unless it has failed since.
    rendered_revision: Option<Revision>,
    displayed_frame: Option<DisplayedFrame>,
    /// A program that failed, and the earliest time to retry it with different settings.
    failed_program: Option<CachedResult<Instant>>,
    pre_pass_rejection: Option<CachedResult<PrePassDisabledReason>>,
    pre_pass_benchmark: PrePassBenchmark,
    requested_at: Instant,
    edited_at: Instant,
    /// Whether the last edit followed another within [`DRAG_INTERVAL`].
    is_dragging: bool,
    /// Whether [`Event::ProgramStable`] was sent for the last edit.
    is_stable_reported: bool,
    /// Whether [`Event::CompilingSlowly`] was sent for the last edit.
    is_slow_build_reported: bool,
}

impl RenderWorker {
    /// `messages` is the sender of `inbox`.
    pub fn new(
        gpu: Arc<Gpu>,
        event_sender: EventSender,
        thread_revision: Revision,
        messages: Sender<Message>,
        inbox: Receiver<Message>,
    ) -> Self {
        let runtime = event_sender.runtime.clone();
        Self {
            thread_revision,
            is_cpu: gpu.is_cpu(),
            pruner: ScenePruner::new(&gpu),
            pipeline_manager: PipelineManager::new(gpu, messages, event_sender.clone()),
            renderer: Renderer::for_window(),
            inbox,
            pending_messages: Vec::new(),
            event_sender,
            rendered_revision: None,
            displayed_frame: None,
            failed_program: None,
            pre_pass_rejection: None,
            pre_pass_benchmark: PrePassBenchmark::default(),
            requested_at: runtime.get_time(),
            edited_at: runtime.get_time(),
            is_dragging: false,
            runtime,
            is_stable_reported: false,
            is_slow_build_reported: false,
        }
    }

    pub async fn run(&mut self) {
        let (mut request, mut wake_at): (Option<RenderRequest>, Option<Instant>) = (None, None);
        loop {
            if self.pending_messages.is_empty() {
                let message = self.runtime.run_until(wake_at, self.inbox.recv_async()).await;
                self.pending_messages.extend(message.and_then(Result::ok));
            }
            self.pending_messages.extend(self.inbox.try_iter());
            let mut loss_error = None;
            for message in std::mem::take(&mut self.pending_messages) {
                match message {
                    Message::Render(mut new, _unread_edit_token) => {
                        if request.as_ref().is_some_and(|old| old.job.inputs.is_click_frame()) {
                            new.job.inputs.set_click_frame(true);
                        }
                        (self.requested_at, self.displayed_frame) = (self.runtime.get_time(), None);
                        if request.as_ref().is_none_or(|old| old.program != new.program) {
                            self.is_dragging = request.is_some() && self.requested_at < self.edited_at + DRAG_INTERVAL;
                            (self.edited_at, self.is_stable_reported) = (self.requested_at, false);
                            self.is_slow_build_reported = false;
                        }
                        if request.as_ref().is_some_and(|old| old.shader_id != new.shader_id) {
                            self.rendered_revision = None;
                            self.renderer.reset_feedback();
                        }
                        request = Some(*new);
                    }
                    Message::BuildFinished(result) => {
                        let is_awaited = request.as_ref().is_some_and(|request| {
                            let job = self.create_job(request, &request.program);
                            self.pipeline_manager.find_pipelines(&job, job.get_direct_mode()).is_none()
                        });
                        match self.pipeline_manager.handle_build_result(result) {
                            BuildStatus::Finished(duration) if is_awaited => {
                                self.event_sender.send_event(Event::Compiled(duration))
                            }
                            BuildStatus::Finished(_) => {}
                            BuildStatus::Abandoned => self.release_retired_devices(request.as_ref()),
                            BuildStatus::DeviceLost(error) => loss_error = Some(error),
                        }
                    }
                    Message::CaptureFrame(sender) => {
                        if let Some(request) = &request
                            && let Some(pixels) = self.capture_frame(request).await
                        {
                            _ = sender.send(pixels);
                        }
                    }
                    Message::Quit => return,
                }
            }
            let Some(request) = &mut request else { continue };
            let result = match loss_error {
                Some(loss_error) => Err((request.program.clone(), loss_error)),
                None => self.process_request(request).await,
            };
            match result {
                Ok(next) => wake_at = self.finish_click_frame(request).or(next),
                Err((program, loss_error)) => {
                    let loss = DeviceLoss {
                        thread_revision: self.thread_revision,
                        program,
                        message: loss_error.into_diagnostic(),
                    };
                    return self.event_sender.send_event(Event::DeviceLost(loss));
                }
            }
        }
    }

    /// Clears the click flag of `request` once a frame has been rendered with it. Returns when to render the next
    /// frame, unless another request will follow.
    fn finish_click_frame(&mut self, request: &mut RenderRequest) -> Option<Instant> {
        if !request.job.inputs.is_click_frame() || self.displayed_frame.is_none() {
            return None;
        }
        request.job.inputs.set_click_frame(false);
        self.displayed_frame.take_if(|_| !request.is_animating).map(|_| self.runtime.get_time() + CLICK_FRAME_DURATION)
    }

    /// The renderer keeps targets on every device that it has drawn on. A running simulation must keep its frames.
    fn release_retired_devices(&mut self, request: Option<&RenderRequest>) {
        // A rendered program that the request does not name yet may be a simulation too.
        let may_have_feedback = self.rendered_revision.is_some()
            && request
                .and_then(|request| self.find_rendered_program(request))
                .is_none_or(|program| program.has_feedback());
        if !self.pipeline_manager.has_abandoned_builds() && !may_have_feedback {
            self.renderer = Renderer::for_window();
        }
    }

    /// Performs the next step for `request`. Returns when to call again if no message arrives.
    async fn process_request(
        &mut self,
        request: &RenderRequest,
    ) -> Result<Option<Instant>, (Versioned<Program>, RenderError)> {
        let request = &RenderRequest { job: self.create_job(request, &request.program), ..request.clone() };
        let now = self.runtime.get_time();
        let mut wake_at = Vec::from_iter(self.pipeline_manager.abandon_obsolete_builds(&request.job));
        let has_failed = match CachedResult::get_for_program(self.failed_program.as_ref(), &request.program, request) {
            Some((retry_at, false)) if now < retry_at => {
                wake_at.push(retry_at);
                true
            }
            failure => failure.is_some_and(|(_, has_same_settings)| has_same_settings),
        };
        let has_pipelines = self.pipeline_manager.find_pipelines(&request.job, request.job.get_direct_mode()).is_some();
        if !has_pipelines && !has_failed {
            if now >= self.edited_at + SLOW_BUILD_THRESHOLD
                && !std::mem::replace(&mut self.is_slow_build_reported, true)
            {
                self.event_sender.send_event(Event::CompilingSlowly);
            }
            match self.pipeline_manager.ensure_initial_build(&request.job) {
                Err(_) if request.job.scene_tables.is_some() => {
                    self.pruner.disable_for_program();
                    return Ok(Some(now));
                }
                Err(diagnostic) => self.record_failure(request, diagnostic, now),
                Ok(()) if self.is_cpu && now < self.edited_at + CPU_COMPILE_PAUSE => {
                    return Ok(Some(self.edited_at + CPU_COMPILE_PAUSE));
                }
                // Polls, because a running build stops counting toward the concurrency limit once it is slow.
                Ok(()) => wake_at.push(now + CPU_COMPILE_PAUSE),
            }
        }

        if has_pipelines && !has_failed {
            wake_at.extend(self.render_frame(request, &request.program).await?);
            if self.has_rendered_last(&request.program) {
                wake_at.extend(self.run_idle_tasks(request).await);
                wake_at.extend(self.accumulate_sample(request).await);
            }
        } else if let Some(fallback) =
            self.find_rendered_program(request).filter(|fallback| **fallback != request.program)
        {
            wake_at.extend(self.render_frame(request, fallback).await?);
        }
        Ok(wake_at.into_iter().min())
    }

    /// Returns the job that renders `program` with the inputs of `request`, with its scene pruned if that is faster.
    fn create_job(&mut self, request: &RenderRequest, program: &Versioned<Program>) -> RenderJob {
        let job = RenderJob { program: program.clone(), scene_tables: None, ..request.job.clone() };
        request.pre_pass.then(|| self.pruner.prune_job(&job)).flatten().unwrap_or(job)
    }

    async fn capture_frame(&mut self, request: &RenderRequest) -> Option<Pixels> {
        let job = self.create_job(request, self.find_rendered_program(request)?);
        let pipelines = self.pipeline_manager.find_pipelines(&job, job.get_direct_mode())?;
        self.renderer.render_snapshot(&pipelines, &job, 1.0).await.ok()
    }

    fn has_rendered_last(&self, program: &Versioned<Program>) -> bool {
        self.rendered_revision == Some(program.get_revision())
    }

    /// Returns the program of `request`, or its fallback, if that completed the last frame. Neither did if the request
    /// was sent before that frame arrived; the viewport then sends another.
    fn find_rendered_program<'a>(&self, request: &'a RenderRequest) -> Option<&'a Versioned<Program>> {
        [&request.program].into_iter().chain(&request.fallback_program).find(|program| self.has_rendered_last(program))
    }
}
