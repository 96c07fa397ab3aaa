//! The color pass: renders the image, and locates the loop that exceeded the loop budget.

use glam::Vec2;

use super::{
    Image, Pixels, RenderError, RenderInterruption, RenderJob,
    frame::{FrameContext, count_pixels},
    frame_pass::{FINE_CELL_SIZE, FramePass, RenderTarget},
    loop_report::{LoopLimitError, LoopReport},
    pipeline,
    submission::{ColorOutput, PendingSubmission},
    submission_report::SubmissionReport,
    tile::Tile,
    uniforms::PassUniform,
};
use crate::shader::{Pass, PrePassDisabledReason};

impl<'a> FrameContext<'a> {
    /// Returns the passes of the image, the color pass last.
    fn list_image_passes(&mut self) -> Result<Vec<FramePass<'a>>, RenderInterruption> {
        let mut passes = match &self.pipelines.pre_pass {
            Some(pipelines) => self.list_pre_passes(pipelines)?.into(),
            None => Vec::new(),
        };
        passes.push(self.describe_color_pass());
        Ok(passes)
    }

    fn describe_color_pass(&self) -> FramePass<'a> {
        let reads_cones = self.pipelines.pre_pass.is_some();
        let cone_scale = if reads_cones { 1.0 / FINE_CELL_SIZE as f32 } else { 0.0 };
        FramePass {
            pipeline: &self.pipelines.main_pipeline,
            target: RenderTarget::Color,
            reads_cones,
            uniform: PassUniform { cone_scale, ..self.create_pass_uniform(1) },
            size: self.render_size,
        }
    }

    /// Submits the whole frame without waiting, and returns its pixel count over all passes. Returns `None` unless the
    /// frame is steady, is output as a texture, and can be timed by the device.
    pub async fn submit_steady_frame(&mut self) -> Result<Option<(PendingSubmission, u32)>, RenderInterruption> {
        let passes = self.list_image_passes()?;
        let sizes: Vec<_> = passes.iter().map(|pass| pass.size).collect();
        let needs_probe = self.pipelines.lock_scheduler().needs_probe(self.cost, true);
        if needs_probe
            || !(self.outputs_texture && self.pipelines.device.has_timestamps() && self.is_steady_frame(&sizes))
        {
            return Ok(None);
        }
        let draws = passes.into_iter().map(|pass| (pass, vec![Tile::from_size(pass.size)])).collect();
        Ok(Some((self.submit_draws(draws, true, true).await?, count_pixels(&sizes))))
    }

    /// Renders the image, and checks each submission's report before the next.
    pub async fn render_image(&mut self, is_animation: bool) -> Result<Image, RenderInterruption> {
        let passes = self.list_image_passes()?;
        let pixel_count = if self.outputs_texture { 0 } else { self.render_size.element_product() as usize };
        let mut pixels = Pixels { size: self.render_size, rgba: vec![[0; 4]; pixel_count] };
        let (mut texture, mut iteration_bound, mut iteration_count) = (None, 0, 0);
        self.submit_passes(&passes, is_animation, async |frame, mut submission| {
            let mut report = SubmissionReport::default();
            texture = submission.texture.take();
            let timing = submission.read_results(|tile| report.read_tile(&tile, Some(&mut pixels))).await?;
            if report.has_lipschitz_violation {
                return Err(RenderInterruption::PrePassRejected(PrePassDisabledReason::LipschitzViolation));
            }
            let (loop_error, pixel) = match report.get_loop_report()? {
                LoopReport::LimitExceeded(loop_error, pixel) => (loop_error, pixel),
                loop_report => {
                    iteration_bound = iteration_bound.max(loop_report.get_iteration_bound());
                    iteration_count += report.iteration_count;
                    return Ok(Some(timing));
                }
            };
            match frame.retry_with_larger_budget(Tile::from_block_at(pixel, frame.render_size)).await {
                // A pixel that is rendered twice can exceed the driver's iteration limit where a single run would not.
                Err(RenderError::Shader(_)) if loop_error == LoopLimitError::DriverLimit && frame.marcher.is_some() => {
                    Err(RenderInterruption::PrePassRejected(PrePassDisabledReason::ImageMismatch))
                }
                result => Ok(result.map(|()| None)?),
            }
        })
        .await?;
        let loop_budget = &mut self.pipelines.lock_scheduler().loop_budget;
        loop_budget.record_iteration_bound(iteration_bound);
        loop_budget.record_speed(iteration_count, self.cost.get_duration().as_secs_f64());
        Ok(texture.map_or(Image::Pixels(pixels), Image::Texture))
    }

    /// Renders `block` again with increasing loop budgets, until its loops terminate or exceed the program's limit.
    async fn retry_with_larger_budget(&self, block: Tile) -> Result<(), RenderError> {
        let max_budget = self.job.program.get_loop_budget();
        loop {
            let was_at_limit = self.get_loop_budget() == max_budget;
            self.pipelines.lock_scheduler().raise_loop_budget();
            let mut report = SubmissionReport::default();
            let submission = self.submit_draws(vec![(self.describe_color_pass(), vec![block])], false, false).await?;
            submission.read_results(|tile| report.read_tile(&tile, None)).await?;
            match report.get_loop_report()? {
                LoopReport::LimitExceeded(loop_error, _)
                    if loop_error == LoopLimitError::DriverLimit || self.get_loop_budget() == max_budget =>
                {
                    return Err(self.diagnose_loop_limit(block, loop_error).await);
                }
                LoopReport::LimitExceeded(..) => {}
                _ if was_at_limit => {
                    return Err(self.diagnose_loop_limit(block, LoopLimitError::BudgetExhausted).await);
                }
                _ => return Ok(()),
            }
        }
    }

    async fn diagnose_loop_limit(&self, block: Tile, loop_error: LoopLimitError) -> RenderError {
        let RenderJob { program, inputs, .. } = self.job;
        let profile_loops = async {
            let _build_guard = self.pipelines.begin_build(program);
            let build = program.build_module(&inputs.params, self.pipelines.get_literal_mode(), Pass::LoopProfile)?;
            let pipeline = pipeline::compile_pipeline(
                &self.pipelines.device,
                build.module,
                Pass::LoopProfile,
                self.pipelines.resource_bindings.as_deref(),
                false,
            )
            .await?;
            let mut uniform = PassUniform { budget: program.get_loop_budget(), ..self.create_pass_uniform(1) };
            uniform.corner = (Vec2::from(uniform.corner) + block.origin.as_vec2() * Vec2::from(uniform.stride)).into();
            let (target, size) = (RenderTarget::Samples, block.size);
            let pass = FramePass { pipeline: &pipeline, target, reads_cones: false, uniform, size };
            let submission =
                self.resources.submit_draws(&[(pass, vec![Tile::from_size(size)])], ColorOutput::default());
            let mut max_texel = [0u32; 4];
            (submission.read_results_unguarded(|tile| {
                max_texel = tile.iter_rows().flatten().copied().max().unwrap_or_default()
            }))
            .await?;
            let [iteration_count, loop_id, ..] = max_texel;
            let span = build.loop_spans.get((loop_id as usize).wrapping_sub(1)).cloned();
            Ok(loop_error.to_diagnostic(span, iteration_count, program.get_loop_budget()).into())
        };
        let rerun_result = self.pipelines.device.run_guarded(profile_loops).await;
        *self.pipelines.lock_scheduler() = Default::default();
        rerun_result.unwrap_or_else(|error| error)
    }
}
