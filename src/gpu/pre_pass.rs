//! The pre-pass: a Lipschitz check of the distance field, then two cone passes that compute a start depth for each ray.

use super::{
    RenderInterruption,
    frame::FrameContext,
    frame_pass::{COARSE_CELL_SIZE, FINE_CELL_SIZE, FramePass, RenderTarget, SAMPLE_TARGET_SIZE},
    pipeline::PrePassPipelines,
    tile::count_cells,
    uniforms::PassUniform,
};

impl<'a> FrameContext<'a> {
    pub(super) fn list_pre_passes(
        &mut self,
        pipelines: &'a PrePassPipelines,
    ) -> Result<[FramePass<'a>; 3], RenderInterruption> {
        self.marcher = Some(self.job.analyze_marcher().map_err(RenderInterruption::PrePassRejected)?);
        let stride = self.job.size.as_vec2() / SAMPLE_TARGET_SIZE.as_vec2();
        let lipschitz_check = FramePass {
            pipeline: &pipelines.lipschitz_check,
            target: RenderTarget::Samples,
            reads_cones: false,
            uniform: PassUniform { stride: stride.into(), ..Default::default() },
            size: SAMPLE_TARGET_SIZE,
        };
        Ok([
            lipschitz_check,
            self.describe_cone_pass(pipelines, RenderTarget::CoarseCones, COARSE_CELL_SIZE),
            self.describe_cone_pass(pipelines, RenderTarget::FineCones, FINE_CELL_SIZE),
        ])
    }

    fn describe_cone_pass(
        &self,
        pipelines: &'a PrePassPipelines,
        target: RenderTarget,
        cell_size: u32,
    ) -> FramePass<'a> {
        let is_fine_pass = cell_size < COARSE_CELL_SIZE;
        // Below scale 1, a ray is offset from its rendered pixel's center to the center of a full-resolution pixel.
        let max_ray_offset = if self.render_size == self.region.size {
            0.0
        } else {
            0.5 * self.render_size.x as f32 / self.region.size.x as f32
        };
        let max_ray_offset = max_ray_offset + self.job.options.compute_jitter().abs().max_element();
        // The margins cover nonlinear projections across a cell, and let a fine cone fit inside a coarse one.
        let margin = if is_fine_pass { 0.04 } else { 0.2 };
        let uniform = PassUniform {
            spread: ((cell_size - 1) as f32 / 2.0 + max_ray_offset + margin) / cell_size as f32,
            cone_scale: if is_fine_pass { cell_size as f32 / COARSE_CELL_SIZE as f32 } else { 0.0 },
            ..self.create_pass_uniform(cell_size)
        };
        let size = count_cells(self.render_size, cell_size);
        FramePass { pipeline: &pipelines.cones, target, reads_cones: is_fine_pass, uniform, size }
    }
}
