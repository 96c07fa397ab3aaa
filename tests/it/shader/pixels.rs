//! Draws shaders in this process, with their numbers baked or lifted.

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, Pixels, RenderJob, RenderMode},
    shader::{FrameInputs, LiteralMode, Params},
};
use pollster::FutureExt;

use super::{compile_valid, run_with_large_stack};

/// Keeps its pipelines from one image to the next, as the window does.
pub struct TestRenderer(OffscreenRenderer);

impl TestRenderer {
    pub fn new(literal_mode: LiteralMode) -> Self {
        let renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
        Self(if literal_mode == LiteralMode::Lifted { renderer.into_interactive() } else { renderer })
    }

    pub fn render_with(&mut self, text: &str, params: &Params, size: UVec2) -> Pixels {
        let job =
            RenderJob::new(compile_valid(text), FrameInputs { params: params.clone(), ..FrameInputs::default() }, size);
        run_with_large_stack(|| self.0.render_image(&job, RenderMode::Direct).block_on())
            .unwrap_or_else(|error| panic!("{error:?}\nin:\n{text:.3000}"))
            .0
    }

    pub fn render(&mut self, text: &str, size: UVec2) -> Pixels {
        self.render_with(text, &Params::new(), size)
    }
}
