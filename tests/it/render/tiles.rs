//! Tiles, the render scale and lifted literals are not observable by a shader.

use std::time::Duration;

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, Image, PipelineSet, Pixels, RenderInterruption, RenderJob, RenderMode, Renderer},
    shader::{FrameInputs, LiteralMode},
    storage::builtin,
};
use pollster::FutureExt;

use crate::{
    program::{compute_match_fraction, create_pixel_shader},
    shader::{compile_valid, run_with_large_stack},
};

fn create_job(text: &str, width: u32, height: u32) -> RenderJob {
    RenderJob::new(compile_valid(text), FrameInputs::default(), UVec2::new(width, height))
}

fn build_pipelines(job: &RenderJob, literal_mode: LiteralMode) -> PipelineSet {
    run_with_large_stack(|| {
        PipelineSet::build(
            &Gpu::new_headless().block_on().unwrap(),
            &job.program,
            &job.inputs.params,
            literal_mode,
            RenderMode::Direct,
        )
        .block_on()
    })
    .unwrap()
}

/// Returns the image and the number of tiles.
fn render_tiles(pipelines: &PipelineSet, job: &RenderJob, scale: f32, tile_duration: Duration) -> (Pixels, usize) {
    let mut tile_count = 0;
    let mut count_tile = || {
        tile_count += 1;
        true
    };
    let Image::Pixels(pixels) =
        Renderer::new(tile_duration).render_frame(pipelines, job, scale, &mut count_tile).block_on().unwrap().image
    else {
        panic!("a headless device should return pixels");
    };
    (pixels, tile_count)
}

const LONG_TILE_DURATION: Duration = Duration::from_secs(9);

#[test]
fn the_smallest_tiles_give_the_same_image_derivatives_included() {
    let job = create_job(
        &create_pixel_shader("let v = sin(frag.x * frag.y);\nreturn vec4f(v, dpdx(v), dpdy(v), 1.0);"),
        101,
        67,
    );
    let pipelines = build_pipelines(&job, LiteralMode::Baked);
    let ((tiled, tile_count), (untiled, _)) =
        (render_tiles(&pipelines, &job, 1.0, Duration::ZERO), render_tiles(&pipelines, &job, 1.0, LONG_TILE_DURATION));
    assert!(tile_count > 100);
    assert_eq!(tiled, untiled);
}

#[test]
fn at_a_lower_scale_frag_and_frame_use_full_resolution_coordinates() {
    let job = create_job(&create_pixel_shader("return vec4f(2.0 * frag, frame.resolution.x, 0.0) / 255.0;"), 90, 30);
    let (pixels, _) = render_tiles(&build_pipelines(&job, LiteralMode::Baked), &job, 1.0 / 3.0, LONG_TILE_DURATION);
    assert_eq!(
        (pixels.size, pixels.get_pixel(0, 9), pixels.get_pixel(29, 0)),
        (UVec2::new(30, 10), [3, 3, 90, 255], [177, 57, 90, 255])
    );
}

#[test]
fn a_cancelled_frame_returns_no_image() {
    let job = create_job(&create_pixel_shader("return vec4f(1.0);"), 64, 64);
    let mut allowed_tiles = 0..5;
    let result = Renderer::new(Duration::ZERO)
        .render_frame(&build_pipelines(&job, LiteralMode::Baked), &job, 1.0, &mut || allowed_tiles.next().is_some())
        .block_on();
    assert!(matches!(result, Err(RenderInterruption::Cancelled)));
}

#[test]
fn lifted_and_baked_literals_render_the_same_image() {
    let powers = create_pixel_shader("return vec4f(pow(frag.x - 40.0, 2.0) / 2000.0, f32(7 / 2) / 4.0, 1 / 3.0, 1.0);");
    for text in builtin::list_shaders().map(|(_, text)| text.to_string()).chain([powers]) {
        let job = create_job(&text, 160, 90);
        let [baked, lifted] = [LiteralMode::Baked, LiteralMode::Lifted]
            .map(|literal_mode| render_tiles(&build_pipelines(&job, literal_mode), &job, 1.0, LONG_TILE_DURATION).0);
        assert!(compute_match_fraction(&baked, &lifted, 2) > 0.995, "{text}");
    }
}
