//! Times full frames by the window's path, for `marchpad bench`.

use std::time::{Duration, Instant};

use crate::{
    gpu::{
        Gpu, PipelineCache, PipelineKey, PipelineSet, RenderError, RenderInterruption, RenderJob, RenderMode, Renderer,
    },
    shader::LiteralMode,
};

/// These frames build the pipelines and measure their cost, and are not timed.
const WARM_UP_FRAME_COUNT: u32 = 2;

/// Returns the time of each of `frame_count` frames at scale 1. On a GPU nothing but a small report is read back, and a
/// frame is queued while the one before it runs, so its time is the interval between the two.
pub(super) async fn measure_window_frames(
    gpu: &Gpu,
    mut render_mode: RenderMode,
    frame_count: u32,
    mut create_job: impl FnMut(u32) -> RenderJob,
) -> Result<Vec<Duration>, RenderError> {
    let gpu = gpu.create_window_sibling().await.map_err(|error| RenderError::DeviceLost(error.to_string()))?;
    let (mut renderer, mut cache, mut frame_times) = (Renderer::for_window(), PipelineCache::new(3, 8), Vec::new());
    while frame_times.len() < (WARM_UP_FRAME_COUNT + frame_count) as usize {
        let start_time = Instant::now();
        let job = create_job((frame_times.len() as u32).saturating_sub(WARM_UP_FRAME_COUNT));
        let (program, params) = (&job.program, &job.inputs.params);
        let key = PipelineKey::from_program(program, params, LiteralMode::Baked, render_mode);
        let Some(pipelines) = key.and_then(|key| cache.get(key)) else {
            cache.insert(PipelineSet::build(&gpu, program, params, LiteralMode::Baked, render_mode).await?.into());
            continue;
        };
        match renderer.render_animation_frame(&pipelines, &job, 1.0, &mut || true).await {
            Ok(_) => frame_times.push(start_time.elapsed()),
            Err(RenderInterruption::Failed(error)) => return Err(error),
            Err(RenderInterruption::PrePassRejected(_) | RenderInterruption::Cancelled) => {
                render_mode = RenderMode::Direct
            }
        }
    }
    Ok(frame_times.split_off(WARM_UP_FRAME_COUNT as usize))
}
