//! A renderer for full-resolution images and measurements, which builds its pipelines on demand.

use std::{sync::Arc, time::Duration};

use super::{
    AccumulationBuffer, Gpu, PipelineCache, PipelineKey, PipelineSet, Pixels, RenderError, RenderInterruption,
    RenderJob, RenderMode, RenderOptions, Renderer, ScenePruner, data_pass,
};
use crate::{
    platform::Instant,
    shader::{LiteralMode, Pass, PrePassDisabledReason},
};

/// Offscreen tiles are not latency-sensitive, so they only have to stay far below the driver's watchdog timeout.
const TARGET_TILE_TIME: Duration = Duration::from_millis(60);

/// Compiles in the calling task, which needs a stack of [`crate::shader::STACK_SIZE`].
pub struct OffscreenRenderer {
    gpu: Gpu,
    pub(super) renderer: Renderer,
    pipeline_cache: PipelineCache,
    literal_mode: LiteralMode,
    pruner: ScenePruner,
}

impl OffscreenRenderer {
    /// Uses a device of its own on the adapter of `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.create_sibling(),
            renderer: Renderer::new(TARGET_TILE_TIME),
            pipeline_cache: PipelineCache::new(3, 8),
            literal_mode: LiteralMode::Baked,
            pruner: ScenePruner::new(gpu).with_full_frames(),
        }
    }

    /// Lifts literals, so that editing a number needs no build, and uses tiles as short as the window's.
    #[must_use]
    pub fn into_interactive(self) -> Self {
        Self { literal_mode: LiteralMode::Lifted, renderer: Renderer::new(TARGET_TILE_TIME / 10), ..self }
    }

    pub fn get_gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Returns the job that is rendered in place of `job` if its scene is pruned in `requested_mode`.
    pub fn prune_job(&mut self, job: &RenderJob, requested_mode: RenderMode) -> Option<RenderJob> {
        (requested_mode == RenderMode::PrePass || job.options.allows_pruning).then(|| self.pruner.prune_job(job))?
    }

    /// Returns the image and, if it was rendered without the pre-pass, the reason.
    pub async fn render_image(
        &mut self,
        job: &RenderJob,
        requested_mode: RenderMode,
    ) -> Result<(Pixels, Option<PrePassDisabledReason>), RenderError> {
        if let Some(pruned_job) = self.prune_job(job, requested_mode) {
            match self.render_exact_job(&pruned_job, requested_mode).await {
                Err(RenderError::Shader(_)) => self.pruner.disable_for_program(),
                result => return result,
            }
        }
        self.render_exact_job(job, requested_mode).await
    }

    async fn render_exact_job(
        &mut self,
        job: &RenderJob,
        requested_mode: RenderMode,
    ) -> Result<(Pixels, Option<PrePassDisabledReason>), RenderError> {
        let mut disabled_reason = if requested_mode == RenderMode::Direct {
            Some(PrePassDisabledReason::DisabledByUser)
        } else {
            job.get_pre_pass_disabled_reason()
        };
        loop {
            let render = async {
                let pipelines = self.get_or_build_image_pipelines(job, disabled_reason.is_none()).await?;
                self.render_pixels(&pipelines, job, &mut || true).await
            };
            match render.await {
                Ok(pixels) => return Ok((pixels, disabled_reason)),
                Err(RenderInterruption::PrePassRejected(reason)) => disabled_reason = Some(reason),
                Err(interruption) => return Err(interruption.into_error()),
            }
        }
    }

    /// Times `job` with and without an automatic head start, as the window does. Returns why it is better off without.
    pub async fn calibrate_head_start(
        &mut self,
        job: &RenderJob,
    ) -> Result<Option<PrePassDisabledReason>, RenderError> {
        let job =
            RenderJob { options: RenderOptions { allows_automatic_head_start: true, ..job.options }, ..job.clone() };
        let mut min_times = [Duration::MAX; 2];
        // The first round builds the pipelines.
        for _ in 0..3 {
            for (min_time, mode) in min_times.iter_mut().zip([RenderMode::PrePass, RenderMode::Direct]) {
                let start_time = Instant::now();
                let (_, disabled_reason) = self.render_image(&job, mode).await?;
                *min_time = start_time.elapsed().min(*min_time);
                if mode == RenderMode::PrePass && disabled_reason.is_some() {
                    return Ok(disabled_reason);
                }
            }
        }
        Ok((min_times[0] > min_times[1]).then_some(PrePassDisabledReason::NoSpeedup))
    }

    /// Returns the mean of `sample_count` samples per pixel, at most [`AccumulationBuffer::MAX_SAMPLES`].
    pub async fn render_supersampled(
        &mut self,
        job: &RenderJob,
        render_mode: RenderMode,
        sample_count: u32,
    ) -> Result<Pixels, RenderError> {
        let mut render =
            async |render_mode| self.render_supersampled_while(job, render_mode, sample_count, &mut |_| true).await;
        match render(render_mode).await {
            Err(RenderInterruption::PrePassRejected(_)) => render(RenderMode::Direct).await,
            result => result,
        }
        .map_err(RenderInterruption::into_error)
    }

    /// Like [`Self::render_supersampled`], but a rejected pre-pass is an error. Calls `should_continue` with the sample
    /// index before each tile.
    pub async fn render_supersampled_while(
        &mut self,
        job: &RenderJob,
        requested_mode: RenderMode,
        sample_count: u32,
        should_continue: &mut dyn FnMut(u32) -> bool,
    ) -> Result<Pixels, RenderInterruption> {
        if let Some(pruned_job) = self.prune_job(job, requested_mode) {
            match self.accumulate_samples(&pruned_job, requested_mode, sample_count, should_continue).await {
                Err(RenderInterruption::Failed(RenderError::Shader(_))) => self.pruner.disable_for_program(),
                result => return result,
            }
        }
        self.accumulate_samples(job, requested_mode, sample_count, should_continue).await
    }

    async fn accumulate_samples(
        &mut self,
        job: &RenderJob,
        requested_mode: RenderMode,
        sample_count: u32,
        should_continue: &mut dyn FnMut(u32) -> bool,
    ) -> Result<Pixels, RenderInterruption> {
        let skips_pre_pass = requested_mode == RenderMode::Direct || job.get_pre_pass_disabled_reason().is_some();
        let pipelines = self.get_or_build_image_pipelines(job, !skips_pre_pass).await?;
        let mut accumulation = AccumulationBuffer::default();
        for sample_index in 0..sample_count.clamp(1, AccumulationBuffer::MAX_SAMPLES) {
            let job = RenderJob { options: RenderOptions { sample_index, ..job.options }, ..job.clone() };
            let pixels = self.render_pixels(&pipelines, &job, &mut || should_continue(sample_index)).await?;
            if sample_count <= 1 {
                return Ok(pixels);
            }
            accumulation.add_sample(&pixels);
        }
        Ok(accumulation.compute_mean())
    }

    /// A pre-pass that the driver can't compile is rejected, as DirectX's FXC does for derivatives in its retry loop.
    async fn get_or_build_image_pipelines(
        &mut self,
        job: &RenderJob,
        uses_pre_pass: bool,
    ) -> Result<Arc<PipelineSet>, RenderInterruption> {
        let render_mode = if uses_pre_pass { RenderMode::PrePass } else { job.get_direct_mode() };
        match self.get_or_build_pipelines(job, render_mode).await {
            Err(RenderError::Shader(_)) if uses_pre_pass => {
                Err(RenderInterruption::PrePassRejected(PrePassDisabledReason::NotBuilt))
            }
            result => Ok(result?),
        }
    }

    async fn render_pixels(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<Pixels, RenderInterruption> {
        let start_time = Instant::now();
        let result = self.renderer.render_pixels(pipelines, job, should_continue).await;
        match result {
            Ok(_) => self.pruner.record_frame_time(job, start_time.elapsed()),
            Err(RenderInterruption::PrePassRejected(_)) => self.pruner.record_pre_pass_rejection(),
            Err(_) => {}
        }
        result
    }

    /// Calls the source's `fn marchpad_measure(index: u32) -> vec4f` for each index below `count`, at most 131,072.
    pub async fn run_measure_pass(&mut self, job: &RenderJob, count: u32) -> Result<Vec<[f32; 4]>, RenderError> {
        let pipelines = self.get_or_build_pipelines(job, RenderMode::Data(Pass::Measure)).await?;
        let mut results = self
            .renderer
            .pass_runner
            .run_data_pass(&pipelines, job, Default::default(), job.get_region(), data_pass::get_list_extent(count))
            .await?;
        results.truncate(count as usize);
        Ok(results)
    }

    /// Returns the cached pipeline set for `job` and `render_mode`, or builds and caches it.
    pub async fn get_or_build_pipelines(
        &mut self,
        job: &RenderJob,
        render_mode: RenderMode,
    ) -> Result<Arc<PipelineSet>, RenderError> {
        let RenderJob { program, inputs, .. } = job;
        let key = PipelineKey::from_program(program, &inputs.params, self.literal_mode, render_mode);
        if let Some(pipelines) = key.and_then(|key| self.pipeline_cache.get(key)) {
            return Ok(pipelines);
        }
        let pipelines =
            Arc::new(PipelineSet::build(&self.gpu, program, &inputs.params, self.literal_mode, render_mode).await?);
        self.pipeline_cache.insert(pipelines.clone());
        Ok(pipelines)
    }
}
