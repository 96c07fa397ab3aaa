//! GLSL in its four dialects, checked through pixels and diagnostics.

mod builtins;
mod cases;
mod common_mistakes;
mod dialects;
mod editing;
mod errors;
mod limits;
mod semantics;
mod sliders;
mod xray;

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, Pixels, RenderJob, RenderMode},
    shader::{FrameInputs, TextDiagnostic},
};
use pollster::FutureExt;

use crate::shader::{compile_valid, expect_compile_error, run_with_large_stack};

const SIZE: UVec2 = UVec2::new(8, 4);

/// Returns `declarations` followed by a `main` with `body`.
fn wrap_in_main(declarations: &str, body: &str) -> String {
    format!("{declarations}\nvoid main() {{\n{body}\n}}\n")
}

#[track_caller]
fn render_pixels(text: &str, inputs: FrameInputs) -> Pixels {
    let job = RenderJob::new(compile_valid(text), inputs, SIZE);
    let result = run_with_large_stack(|| {
        OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap())
            .render_image(&job, RenderMode::Direct)
            .block_on()
    });
    result.unwrap_or_else(|error| panic!("{error:?}\nin:\n{text}")).0
}

/// Asserts that the pixel at (`x`, `y`) from the bottom left has the color `expected`, given in 0..1.
#[track_caller]
fn assert_color(pixels: &Pixels, [x, y]: [u32; 2], expected: [f32; 3]) {
    let actual = pixels.get_pixel(x, pixels.size.y - 1 - y);
    assert!((0..3).all(|i| (f32::from(actual[i]) - 255.0 * expected[i]).abs() < 1.0), "{actual:?} is not {expected:?}");
}

/// Returns the source text of the span of `diagnostic`, and its line number.
#[track_caller]
fn get_span_text_and_line<'a>(diagnostic: &TextDiagnostic, text: &'a str) -> (&'a str, usize) {
    let span = diagnostic.span.clone().unwrap_or_else(|| panic!("the diagnostic has no span: {diagnostic:?}"));
    (&text[span], diagnostic.get_location(text).unwrap().line)
}
