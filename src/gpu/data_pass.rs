//! Passes that output four floats per texel instead of colors (see `engine/data_output.wgsl`).

use glam::UVec2;

use super::{
    PipelineSet, RenderError, RenderInterruption, RenderJob,
    frame::FrameContext,
    frame_pass::{DATA_TARGET_SIZE, FramePass, RenderTarget},
    loop_report::LoopLimitError,
    pass_runner::PassRunner,
    tile::Tile,
    uniforms::XrayUniform,
};

const LOOP_LIMIT_SENTINEL: [u32; 4] = [u32::MAX; 4];

/// Returns the size in texels that holds a list of `length` elements, clamped to the data target.
pub(super) fn get_list_extent(length: u32) -> UVec2 {
    UVec2::new(length, length.div_ceil(DATA_TARGET_SIZE.x)).clamp(UVec2::ONE, DATA_TARGET_SIZE)
}

impl PassRunner {
    /// Returns `output_size` texels in row-major order. If the pass runs the user's pixel code, they are distributed
    /// over `region` of the image.
    pub(super) async fn run_data_pass(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        xray_uniform: XrayUniform,
        region: Tile,
        output_size: UVec2,
    ) -> Result<Vec<[f32; 4]>, RenderError> {
        let run_pass = async |frame: &mut FrameContext<'_>| frame.render_data().await;
        let result = self
            .run_frame_passes(pipelines, job, Some(xray_uniform), (region, output_size), &mut || true, run_pass)
            .await;
        let (values, cost) = result.map_err(RenderInterruption::into_error)?;
        pipelines.lock_scheduler().record_frame(cost, output_size.element_product(), 1.0);
        Ok(values)
    }
}

impl FrameContext<'_> {
    async fn render_data(&mut self) -> Result<Vec<[f32; 4]>, RenderInterruption> {
        let (size, max_budget) = (self.render_size, self.job.program.get_loop_budget());
        let (pipeline, uniform) = (&self.pipelines.main_pipeline, self.create_pass_uniform(1));
        let pass = FramePass { pipeline, target: RenderTarget::Data, reads_cones: false, uniform, size };
        let mut values = vec![[0.0; 4]; size.element_product() as usize];
        self.submit_passes(&[pass], false, async |frame, submission| {
            let mut has_exceeded_budget = false;
            let timing = submission
                .read_results(|readback| {
                    let origin = readback.tile.origin;
                    let output_rows = values.chunks_mut(size.x as usize).skip(origin.y as usize);
                    for (row, output_row) in readback.iter_rows::<[u32; 4]>().zip(output_rows) {
                        output_row[origin.x as usize..][..row.len()].copy_from_slice(bytemuck::cast_slice(row));
                        has_exceeded_budget |= row.contains(&LOOP_LIMIT_SENTINEL);
                    }
                })
                .await?;
            if has_exceeded_budget && frame.get_loop_budget() == max_budget {
                *frame.pipelines.lock_scheduler() = Default::default();
                let diagnostic = LoopLimitError::BudgetExhausted.to_diagnostic(None, max_budget, max_budget);
                return Err(RenderError::from(diagnostic).into());
            } else if has_exceeded_budget {
                frame.pipelines.lock_scheduler().raise_loop_budget();
            }
            Ok((!has_exceeded_budget).then_some(timing))
        })
        .await?;
        Ok(values)
    }
}
