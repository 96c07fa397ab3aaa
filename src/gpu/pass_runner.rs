//! Binds a job's textures and uniforms on the device of a pipeline set, and runs passes with them.

use std::{sync::Arc, time::Duration};

use glam::UVec2;

use super::{
    PipelineSet, RenderError, RenderInterruption, RenderJob,
    feedback::FeedbackBuffer,
    frame::FrameContext,
    frame_pass::RenderTarget,
    frame_resources::FrameResources,
    resources::TextureCache,
    scene_tables::SceneTableCache,
    scheduler::FrameCost,
    tile::{Tile, count_cells},
    uniforms::{FrameUniform, XrayUniform},
};

/// [`FrameResources`] keep their device alive, so the oldest are dropped when a retired device has been replaced.
const MAX_FRAME_RESOURCE_SETS: usize = 5;

/// Owns the device resources that one thread's frames reuse.
pub(super) struct PassRunner {
    pub target_tile_time: Duration,
    /// Whether a frame on the window's device is output as a texture instead of pixels.
    pub outputs_textures: bool,
    pub feedback: FeedbackBuffer,
    frame_resources: Vec<FrameResources>,
    texture_cache: TextureCache,
    scene_table_cache: SceneTableCache,
}

impl PassRunner {
    pub fn new(target_tile_time: Duration) -> Self {
        Self {
            target_tile_time,
            outputs_textures: false,
            feedback: FeedbackBuffer::default(),
            frame_resources: Vec::new(),
            texture_cache: TextureCache::default(),
            scene_table_cache: SceneTableCache::default(),
        }
    }

    /// Stores the frame of `size` that `pipelines` just rendered as the result of the current feedback step.
    pub async fn store_feedback_frame(&mut self, pipelines: &PipelineSet, size: UVec2) -> Result<(), RenderError> {
        pipelines
            .device
            .run_guarded(async {
                let feedback_texture =
                    self.get_frame_resources(pipelines, size).get_texture(RenderTarget::Feedback).clone();
                self.feedback.store_frame(&pipelines.device, &feedback_texture, size);
                Ok(())
            })
            .await
    }

    /// Calls `run_passes` with a frame that covers `region` of the image with `render_size` texels. Returns its result
    /// and its cost.
    pub async fn run_frame_passes<T>(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        xray_uniform: Option<XrayUniform>,
        (region, render_size): (Tile, UVec2),
        should_continue: &mut dyn FnMut() -> bool,
        run_passes: impl AsyncFnOnce(&mut FrameContext) -> Result<T, RenderInterruption>,
    ) -> Result<(T, FrameCost), RenderInterruption> {
        let (target_tile_time, outputs_texture) =
            (self.target_tile_time, self.outputs_textures && pipelines.device.is_shared);
        if job.program.has_feedback() {
            self.feedback.move_to_device(&pipelines.device).await?;
        }
        pipelines
            .device
            .run_guarded(async {
                let mut textures = self.texture_cache.get_or_upload_textures(&pipelines.device, &job.program).await;
                textures.extend(self.scene_table_cache.get_or_upload_tables(
                    &pipelines.device,
                    &job.program,
                    job.scene_tables.as_deref(),
                ));
                let feedback = job.program.has_feedback().then_some(&self.feedback);
                let previous_texture = feedback.and_then(|feedback| feedback.previous_texture.as_ref());
                let resource_bind_group = pipelines
                    .resource_bindings
                    .as_ref()
                    .map(|bindings| bindings.create_bind_group(&pipelines.device, &textures, previous_texture));
                let step_index = feedback.map(|feedback| feedback.step_index);
                let resources = self.get_frame_resources(pipelines, job.get_region().size);
                (resources.resource_bind_group, resources.writes_feedback) =
                    (resource_bind_group, pipelines.writes_feedback);
                let values = job.program.encode_uniform_values(&job.inputs.params, pipelines.get_literal_mode());
                resources.write_frame_uniforms(
                    FrameUniform::new(&job.inputs, job.size, step_index),
                    &values,
                    xray_uniform,
                );
                Ok(())
            })
            .await?;
        let resources = self.get_frame_resources(pipelines, job.get_region().size);
        let mut frame = FrameContext {
            pipelines,
            job,
            resources,
            region,
            render_size,
            outputs_texture,
            target_tile_time,
            should_continue,
            cost: FrameCost::default(),
            marcher: None,
        };
        let result = run_passes(&mut frame).await;
        if let Err(RenderInterruption::Failed(_) | RenderInterruption::PrePassRejected(_)) = result {
            pipelines.lock_scheduler().record_invalid_frame();
        }
        Ok((result?, frame.cost))
    }

    /// The size is rounded up to a multiple of 128, so that a small window resize reuses the resources.
    fn get_frame_resources(&mut self, pipelines: &PipelineSet, size: UVec2) -> &mut FrameResources {
        let device = &pipelines.device;
        let padded_size =
            (count_cells(size, 128) * 128).min(UVec2::splat(device.raw.limits().max_texture_dimension_2d));
        self.frame_resources.retain(|resources| resources.size == padded_size);
        let index = self
            .frame_resources
            .iter()
            .position(|resources| Arc::ptr_eq(&resources.device, device))
            .unwrap_or_else(|| {
                self.frame_resources.drain(..self.frame_resources.len().saturating_sub(MAX_FRAME_RESOURCE_SETS - 1));
                self.frame_resources.push(FrameResources::new(device.clone(), padded_size));
                self.frame_resources.len() - 1
            });
        &mut self.frame_resources[index]
    }
}
