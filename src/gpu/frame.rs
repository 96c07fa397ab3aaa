//! A frame in progress: the state that its passes share, and the loop that submits them as the scheduler says.

use std::time::Duration;

use glam::{UVec2, Vec2};

use super::{
    PipelineSet, RenderError, RenderInterruption, RenderJob,
    frame_pass::{FramePass, RenderTarget},
    frame_resources::FrameResources,
    loop_report::{LoopLimitError, LoopReport},
    scheduler::{FrameCost, FrameCursor, PROBE_PIXEL_COUNT, Timing},
    submission::{ColorOutput, PendingSubmission},
    submission_report::SubmissionReport,
    tile::{BLOCK_SIZE, Tile},
    uniforms::PassUniform,
};
use crate::shader::Marcher;

/// The passes before the last evaluate `scene` more often per texel than a pixel does.
const PRE_PASS_BUDGET_FACTOR: u32 = 4;

pub(super) struct FrameContext<'a> {
    pub pipelines: &'a PipelineSet,
    pub job: &'a RenderJob,
    pub resources: &'a FrameResources,
    /// The region of the full image, which is rendered with `render_size` pixels.
    pub region: Tile,
    pub render_size: UVec2,
    pub outputs_texture: bool,
    pub target_tile_time: Duration,
    pub should_continue: &'a mut dyn FnMut() -> bool,
    pub cost: FrameCost,
    /// Set by the pre-pass.
    pub marcher: Option<Marcher>,
}

impl FrameContext<'_> {
    /// Renders `passes` in submissions of bounded time. `read_results` returns `None` for one that must be repeated.
    pub async fn submit_passes(
        &mut self,
        passes: &[FramePass<'_>],
        is_animation: bool,
        mut read_results: impl AsyncFnMut(&Self, PendingSubmission) -> Result<Option<Timing>, RenderInterruption>,
    ) -> Result<(), RenderInterruption> {
        let (sizes, mut cursor) = (Vec::from_iter(passes.iter().map(|pass| pass.size)), FrameCursor::default());
        let last_pass = &passes[passes.len() - 1];
        while !cursor.is_finished(&sizes) {
            if !(self.should_continue)() {
                return Err(RenderInterruption::Cancelled);
            }
            let needs_probe = self.pipelines.lock_scheduler().needs_probe(self.cost, is_animation);
            if needs_probe && last_pass.target == RenderTarget::Color {
                self.render_probe(last_pass, cursor.get_origin_in_pass(passes.len() - 1)).await?;
                continue;
            }
            // The texels of a data pass need not form an image, so its next block is its probe.
            let pixel_budget =
                if needs_probe { PROBE_PIXEL_COUNT } else { self.choose_pixel_budget(&sizes, is_animation) };
            // After a frame that failed, the first pass is checked before any time is spent on the others.
            let checks_first_pass =
                !self.pipelines.lock_scheduler().was_last_frame_valid() && cursor.is_in_first_pass();
            let (plan, next_cursor) =
                cursor.plan_submission(if checks_first_pass { &sizes[..1] } else { &sizes }, pixel_budget);
            let pixel_count = plan.iter().map(|pass| pass.get_pixel_count()).sum();
            let draws = plan.into_iter().map(|planned| (passes[planned.pass_index], planned.tiles)).collect();
            let submission = self.submit_draws(draws, true, next_cursor.is_finished(&sizes)).await?;
            if let Some(timing) = read_results(self, submission).await? {
                let mut scheduler = self.pipelines.lock_scheduler();
                if needs_probe {
                    scheduler.record_probe(timing);
                }
                scheduler.record_submission(&mut self.cost, pixel_count, timing);
                cursor = next_cursor;
            }
        }
        Ok(())
    }

    /// Whether passes of `sizes`, as a frame of an animation, go into one submission. A CPU driver that outputs pixels
    /// gains nothing from that, and short tiles let an edit interrupt it sooner.
    pub fn is_steady_frame(&self, sizes: &[UVec2]) -> bool {
        let is_cpu = self.pipelines.device.is_cpu;
        (self.outputs_texture || !is_cpu)
            && self.cost.is_empty()
            && self.pipelines.lock_scheduler().is_steady_frame(count_pixels(sizes), is_cpu)
    }

    fn choose_pixel_budget(&self, sizes: &[UVec2], is_animation: bool) -> u32 {
        if self.target_tile_time.is_zero() {
            0
        } else if is_animation && self.is_steady_frame(sizes) {
            u32::MAX
        } else {
            self.pipelines
                .lock_scheduler()
                .get_submission_pixel_count(self.target_tile_time, self.pipelines.device.is_cpu)
        }
    }

    /// Submits `draws` with the current loop budget. `is_next` says that they continue the frame, and `is_last` that they
    /// complete it.
    pub async fn submit_draws(
        &self,
        mut draws: Vec<(FramePass<'_>, Vec<Tile>)>,
        is_next: bool,
        is_last: bool,
    ) -> Result<PendingSubmission, RenderError> {
        let (device, budget) = (&self.pipelines.device, self.get_loop_budget());
        for (pass, _) in &mut draws {
            let is_pre_pass = !matches!(pass.target, RenderTarget::Color | RenderTarget::Data);
            pass.uniform.budget = if is_pre_pass { PRE_PASS_BUDGET_FACTOR * budget } else { budget };
        }
        let starts_image =
            draws.iter().any(|(pass, tiles)| pass.target == RenderTarget::Color && tiles[0].origin == UVec2::ZERO);
        let output = ColorOutput {
            // Metal reports work that its watchdog has aborted as complete. A CPU driver has no watchdog.
            clears_target: is_next && starts_image && (self.outputs_texture || !device.is_cpu),
            gathers_reports: self.outputs_texture,
            creates_texture: self.outputs_texture && is_last,
        };
        device.run_guarded(async { Ok(self.resources.submit_draws(&draws, output)) }).await
    }

    /// Times one block whose pixels are spread over the whole region. It is drawn at `origin` of the color target, which
    /// the frame has yet to render.
    async fn render_probe(&self, color_pass: &FramePass<'_>, origin: UVec2) -> Result<(), RenderError> {
        let stride = self.region.size.as_vec2() / Vec2::splat(BLOCK_SIZE as f32);
        let corner = self.region.origin.as_vec2() - origin.as_vec2() * stride;
        let uniform =
            PassUniform { stride: stride.into(), corner: corner.into(), cone_scale: 0.0, ..color_pass.uniform };
        let pass = FramePass { reads_cones: false, uniform, ..*color_pass };
        let block = Tile { origin, size: UVec2::splat(BLOCK_SIZE) };
        let mut report = SubmissionReport::default();
        let submission = self.submit_draws(vec![(pass, vec![block])], false, false).await?;
        let timing = submission.read_results(|tile| report.read_tile(&tile, None)).await?;
        let can_raise_budget = self.get_loop_budget() < self.job.program.get_loop_budget();
        let mut scheduler = self.pipelines.lock_scheduler();
        match report.get_loop_report()? {
            LoopReport::LimitExceeded(LoopLimitError::BudgetExhausted, _) if can_raise_budget => {
                scheduler.raise_loop_budget()
            }
            _ => scheduler.record_probe(timing),
        }
        Ok(())
    }

    pub fn get_loop_budget(&self) -> u32 {
        self.pipelines.lock_scheduler().loop_budget.get_limit(self.job.program.get_loop_budget())
    }

    /// Returns the uniform of a pass in which one texel covers `cell_size` rendered pixels along each axis.
    pub fn create_pass_uniform(&self, cell_size: u32) -> PassUniform {
        let stride = self.region.size.as_vec2() / self.render_size.as_vec2() * cell_size as f32;
        let (corner, jitter) = (self.region.origin.as_vec2().into(), self.job.options.compute_jitter().into());
        let uniform = PassUniform { stride: stride.into(), corner, jitter, ..Default::default() };
        self.marcher.map_or(uniform, |marcher| uniform.with_marcher(marcher))
    }
}

pub(super) fn count_pixels(sizes: &[UVec2]) -> u32 {
    sizes.iter().map(|size| size.element_product()).sum()
}
