//! The eviction policy of `PipelineCache`.

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, PipelineCache, RenderJob, RenderMode},
    shader::FrameInputs,
};
use pollster::FutureExt;

use crate::{
    program::create_pixel_shader,
    shader::{compile_valid, run_with_large_stack},
};

#[test]
fn the_cache_keeps_more_small_pipelines_than_large_ones() {
    let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
    for (call_count, expected) in [(1, [false, true, true, true]), (150, [false, false, true, true])] {
        let mut cache = PipelineCache::new(2, 3);
        let keys = [0, 1, 2, 3].map(|number| {
            let text = create_pixel_shader(&format!(
                "var x = {number}.0; {} return vec4f(x);",
                "x = f(x);".repeat(call_count)
            ));
            let text = text + &format!("fn f(x: f32) -> f32 {{ return x{}; }}", " + 1.0".repeat(100));
            let job = RenderJob::new(compile_valid(&text), FrameInputs::default(), UVec2::ONE);
            let pipelines =
                run_with_large_stack(|| renderer.get_or_build_pipelines(&job, RenderMode::Direct).block_on()).unwrap();
            cache.insert(pipelines.clone());
            pipelines.get_key()
        });
        assert_eq!(keys.map(|key| cache.get(key).is_some()), expected, "{call_count}");
    }
}
