//! The lesson's target image: its solution, rendered with the learner's slider values, time, view and X-ray settings.

use std::{sync::Arc, time::Duration};

use glam::UVec2;

use super::{
    build_worker::OffscreenWorker,
    command::ComparisonMode,
    event::{ComparisonImages, CourseEvent, Event, TargetRenderResult},
    latest_task::LatestTask,
    render_state::RenderState,
    render_thread::get_idle_sample_count,
};
use crate::{
    gpu::{OffscreenRenderer, RenderJob, RenderMode, RenderOptions},
    i18n::Language,
    lesson::Course,
    platform::Instant,
    revision::{Revision, Versioned},
    shader::{self, FrameInputs, Program},
};

/// The minimum interval between renders of an animated target, which leaves GPU time for the viewport.
const MIN_RENDER_INTERVAL: Duration = Duration::from_millis(50);
/// A changing target is scaled down until it renders within this time.
const RENDER_BUDGET: Duration = Duration::from_millis(20);
/// After this long without a change, the target is rendered at full quality.
const IDLE_DELAY: Duration = Duration::from_millis(250);
const MAX_SAMPLES: u32 = 8;

#[derive(Default)]
pub struct LessonTarget {
    comparison_mode: ComparisonMode,
    images: Option<Versioned<ComparisonImages>>,
    solution: Option<Versioned<Program>>,
    task: LatestTask<TargetRequest>,
    /// Whether the latest request failed.
    has_failed: bool,
    render_time: Duration,
}

/// Everything that the comparison images depend on. An edit alone does not change the key, which leaves the GPU to the
/// grader.
#[derive(PartialEq)]
struct TargetRenderKey {
    inputs: FrameInputs,
    size: UVec2,
    options: RenderOptions,
    /// The revision of the learner's program, if it is rendered too.
    learner_revision: Option<Revision>,
}

struct TargetRequest {
    key: TargetRenderKey,
    is_full_quality: bool,
}

impl LessonTarget {
    pub fn get_comparison_mode(&self) -> ComparisonMode {
        self.comparison_mode
    }

    pub(super) fn set_comparison_mode(&mut self, mode: ComparisonMode) {
        self.comparison_mode = mode;
    }

    pub fn get_images(&self) -> Option<&Versioned<ComparisonImages>> {
        self.images.as_ref()
    }

    pub(super) fn reset_state(&mut self) {
        *self = Self { comparison_mode: self.comparison_mode, ..Self::default() };
    }

    /// Makes the next update request the target again.
    pub(super) fn cancel_request(&mut self) {
        self.task.cancel_requests();
    }

    pub(super) fn handle_result(&mut self, result: TargetRenderResult) {
        if !self.task.accept_result(result.revision) {
            return;
        }
        self.render_time = result.render_time;
        match result.output {
            Some((solution, images)) => (self.solution, self.images) = (Some(solution), Some(Versioned::new(images))),
            // A failed render is retried only after a change. The verdict reports the error.
            None if !self.task.is_pending() => (self.solution, self.has_failed) = (None, true),
            None => {}
        }
    }

    /// The scale at which the target fits [`RENDER_BUDGET`], quantized so that its size rarely changes.
    fn compute_render_scale(&self) -> f32 {
        (RENDER_BUDGET.div_duration_f32(self.render_time).sqrt().clamp(0.4, 1.0) * 5.0).floor() / 5.0
    }

    /// Limits target rendering to a quarter of the time.
    fn compute_render_interval(&self) -> Duration {
        self.render_time.mul_f32(4.0 * self.compute_render_scale().powi(2)).clamp(MIN_RENDER_INTERVAL, IDLE_DELAY)
    }

    pub(super) fn get_solution(&self) -> Option<&Program> {
        self.solution.as_deref()
    }

    fn get_compared_program<'a>(&self, state: &'a RenderState) -> Option<&'a Versioned<Program>> {
        state.displayed_program.as_ref().filter(|_| self.comparison_mode != ComparisonMode::Target)
    }

    pub(super) fn get_next_deadline(&self, state: &RenderState) -> Option<Instant> {
        self.get_next_request(state).map(|(deadline, _)| deadline)
    }

    /// Also returns whether the images depend on time.
    fn get_render_key(&self, state: &RenderState) -> (TargetRenderKey, bool) {
        let mut inputs = state.inputs.clone();
        // A literal that the learner edits also sets the target's slider.
        for control in state.program.iter().flat_map(|program| program.get_controls()) {
            inputs.params.insert(control.name.clone(), control.get_value(&state.inputs.params).clone());
        }
        let programs =
            || self.get_solution().into_iter().chain(self.get_compared_program(state).map(|program| &**program));
        let is_animated = programs().any(|program| program.is_animated(&inputs.params));
        if !is_animated {
            inputs.time = 0.0;
        }
        if !programs().any(|program| program.reads_mouse()) {
            inputs.mouse = FrameInputs::default().mouse;
        }
        let learner_revision = self.get_compared_program(state).map(Versioned::get_revision);
        (TargetRenderKey { inputs, size: state.viewport_size, options: state.options, learner_revision }, is_animated)
    }

    /// Returns the next request and its deadline.
    fn get_next_request(&self, state: &RenderState) -> Option<(Instant, TargetRequest)> {
        if state.viewport_size.min_element() == 0 {
            return None;
        }
        let (key, is_animated) = self.get_render_key(state);
        let (Some(previous), Some(submitted_at)) = (self.task.get_request(), self.task.get_submission_time()) else {
            return Some((state.updated_at, TargetRequest { key, is_full_quality: false }));
        };
        // A request for an earlier learner program is not awaited, because its build may be slow.
        let is_waiting = self.task.is_pending() && previous.key.learner_revision == key.learner_revision;
        // An animated target stops whenever the viewport does, as when the window is hidden.
        if is_waiting || is_animated && state.job.is_none() {
            None
        } else if previous.key != key || is_animated && state.is_playing {
            Some((submitted_at + self.compute_render_interval(), TargetRequest { key, is_full_quality: false }))
        } else {
            (!previous.is_full_quality && !self.has_failed)
                .then_some((submitted_at + IDLE_DELAY, TargetRequest { key, is_full_quality: true }))
        }
    }

    pub(super) fn request_render(
        &mut self,
        state: &RenderState,
        course: &Arc<Course>,
        lesson_index: usize,
        worker: &OffscreenWorker,
        now: Instant,
    ) {
        let Some((_, TargetRequest { key, is_full_quality })) =
            self.get_next_request(state).filter(|(time, ..)| *time <= now)
        else {
            return;
        };
        let (learner, course) = (self.get_compared_program(state).cloned(), course.clone());
        let scale = if is_full_quality { 1.0 } else { self.compute_render_scale() };
        let size = (key.size.as_vec2() * scale).as_uvec2().clamp(UVec2::ONE, UVec2::splat(2048));
        let (solution, inputs, options) = (self.solution.clone(), key.inputs.clone(), key.options);
        let revision = self.task.begin_request(TargetRequest { key, is_full_quality }, now);
        self.has_failed = false;
        worker.submit_latest(async move |renderer| {
            let compile = || {
                Some(shader::compile(&course.lessons[lesson_index].get_solution_source(Language::English)).ok()?.into())
            };
            let job = solution.clone().or_else(compile).map(|program| RenderJob {
                program,
                inputs: inputs.clone(),
                size,
                options,
                scene_tables: None,
            });
            let mut render_time = Duration::ZERO;
            let output = async {
                let job = job?;
                let sample_count = if is_full_quality { get_idle_sample_count(&job).min(MAX_SAMPLES) } else { 1 };
                let images =
                    render_comparison_images(renderer, &job, learner.clone(), sample_count, &mut render_time).await?;
                render_time = render_time.div_f32(scale * scale * sample_count as f32);
                Some((job.program, images))
            }
            .await;
            Event::Course(CourseEvent::TargetRendered(TargetRenderResult { revision, output, render_time }))
        });
    }
}

async fn render_comparison_images(
    renderer: &mut OffscreenRenderer,
    job: &RenderJob,
    learner: Option<Versioned<Program>>,
    sample_count: u32,
    render_time: &mut Duration,
) -> Option<ComparisonImages> {
    let learner = learner.map(|program| RenderJob { program, ..job.clone() });
    // Builds the pipelines first, so that `render_time` excludes compilation.
    for job in learner.iter().chain([job]) {
        _ = renderer.get_or_build_pipelines(job, job.get_direct_mode()).await;
    }
    let started_at = Instant::now();
    let target = renderer.render_supersampled(job, RenderMode::Direct, sample_count).await.ok()?;
    let learner = match learner {
        Some(job) => renderer.render_supersampled(&job, RenderMode::Direct, sample_count).await.ok(),
        None => None,
    };
    *render_time = started_at.elapsed();
    Some(ComparisonImages { target, learner })
}
