//! Frames of an animation on a device that the window shares: one submission each, with the report read a frame late.

use std::time::Duration;

use glam::UVec2;
use marchpad::{
    gpu::{
        self, Gpu, Image, PipelineSet, Pixels, ReadbackLayout, RenderError, RenderInterruption, RenderJob, RenderMode,
        RenderedFrame, Renderer,
    },
    shader::{FrameInputs, LiteralMode, PrePassDisabledReason},
};
use pollster::FutureExt;

use crate::{
    program::create_pixel_shader,
    shader::{compile_valid, run_with_large_stack},
};

/// Not a whole number of blocks.
const SIZE: UVec2 = UVec2::new(61, 35);

struct Animation {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: PipelineSet,
    renderer: Renderer,
    job: RenderJob,
}

impl Animation {
    fn start(text: &str, render_mode: RenderMode, target_tile_time: Duration) -> Self {
        let adapter = gpu::select_adapter(wgpu::Backends::all()).block_on().unwrap().1;
        let (device, queue) = gpu::open_device(&adapter).block_on().unwrap();
        let gpu = Gpu::from_shared_device(adapter, device.clone(), queue.clone());
        let job = RenderJob::new(compile_valid(text), FrameInputs::default(), SIZE);
        let pipelines =
            PipelineSet::build(&gpu, &job.program, &job.inputs.params, LiteralMode::Baked, render_mode).block_on();
        let renderer = Renderer::new(target_tile_time).with_window_output();
        Self { device, queue, pipelines: pipelines.unwrap(), renderer, job }
    }

    fn has_timestamps(&self) -> bool {
        self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    fn render_frame(&mut self, time: f64) -> Result<RenderedFrame, RenderInterruption> {
        self.job.inputs.time = time;
        self.renderer.render_animation_frame(&self.pipelines, &self.job, 1.0, &mut || true).block_on()
    }

    /// Returns the first unchecked frame, or without timestamp queries the first frame. System load can delay it.
    fn render_until_steady(&mut self, time: f64) -> RenderedFrame {
        let has_timestamps = self.has_timestamps();
        let mut frames = (0..1000).map(|_| self.render_frame(time).unwrap());
        frames.find(|frame| frame.is_checked != has_timestamps).expect("a cheap animation should become steady")
    }

    /// Returns the interruption of the frames at `time`, of which at most one may be shown before it.
    fn render_until_interrupted(&mut self, time: f64) -> RenderInterruption {
        let shown_frame = match self.render_frame(time) {
            Ok(frame) => frame,
            Err(interruption) => return interruption,
        };
        assert!(!shown_frame.is_checked);
        self.render_frame(time).unwrap_err()
    }

    fn download_pixels(&self, frame: &RenderedFrame) -> Pixels {
        let Image::Texture(view) = &frame.image else { panic!("a shared device should output textures") };
        let mut layout = ReadbackLayout::default();
        let region = layout.add_region(SIZE, wgpu::TextureFormat::Rgba8Unorm);
        let buffer = layout.reuse_or_create_buffer(&self.device, None);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        region.encode_copy(&mut encoder, view, UVec2::ZERO, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        Pixels {
            size: SIZE,
            rgba: region.iter_rows(&buffer.get_mapped_range(..).unwrap()).flatten().copied().collect(),
        }
    }

    fn render_checked_pixels(&mut self) -> Pixels {
        self.renderer.render_pixels(&self.pipelines, &self.job, &mut || true).block_on().unwrap()
    }
}

/// Its slope exceeds 1 from time 1 on.
const SPHERE: &str = "fn scene(p: vec3f) -> f32 { return (length(p) - 1.0) * (1.0 + 3.0 * step(1.0, frame.time)); }";

/// Returns a shader whose loop runs 10 times at time 0, 5,000 times at time 1, and forever at time 2.
fn create_looping_shader() -> String {
    create_pixel_shader(
        "var n = 0.0;\nwhile n < 10.0 + 4990.0 * frame.time || frame.time > 1.5 { n += sign(frag.x); }\n\
         return vec4f(n / 5000.0);",
    )
}

#[test]
fn a_steady_frame_has_the_pixels_of_a_checked_one() {
    run_with_large_stack(|| {
        for render_mode in [RenderMode::Direct, RenderMode::PrePass] {
            let mut animation = Animation::start(SPHERE, render_mode, gpu::WINDOW_TILE_TIME);
            let frame = animation.render_until_steady(0.0);
            assert_eq!(animation.download_pixels(&frame), animation.render_checked_pixels());
        }
    });
}

#[test]
fn a_texture_of_the_smallest_tiles_has_the_pixels_of_a_readback() {
    run_with_large_stack(|| {
        let mut animation = Animation::start(SPHERE, RenderMode::PrePass, Duration::ZERO);
        let frame = animation.render_frame(0.0).unwrap();
        assert_eq!(animation.download_pixels(&frame), animation.render_checked_pixels());
    });
}

#[test]
fn a_loop_that_becomes_infinite_is_reported_by_the_next_frame() {
    run_with_large_stack(|| {
        let mut animation = Animation::start(&create_looping_shader(), RenderMode::Direct, gpu::WINDOW_TILE_TIME);
        animation.render_until_steady(0.0);
        let RenderInterruption::Failed(RenderError::Shader(diagnostic)) = animation.render_until_interrupted(2.0)
        else {
            panic!("expected a shader error");
        };
        assert_eq!(diagnostic.message, "this loop does not end in time");
    });
}

#[test]
fn a_loop_that_grows_is_rendered_whole_by_the_next_frame() {
    run_with_large_stack(|| {
        let mut animation = Animation::start(&create_looping_shader(), RenderMode::Direct, gpu::WINDOW_TILE_TIME);
        animation.render_until_steady(0.0);
        animation.render_frame(1.0).unwrap();
        let frame = animation.render_frame(1.0).unwrap();
        assert!(animation.download_pixels(&frame).rgba.iter().all(|rgba| *rgba == [255; 4]));
    });
}

#[test]
fn a_field_that_becomes_steep_loses_the_pre_pass_by_the_next_frame() {
    run_with_large_stack(|| {
        let mut animation = Animation::start(SPHERE, RenderMode::PrePass, gpu::WINDOW_TILE_TIME);
        animation.render_until_steady(0.0);
        assert!(matches!(
            animation.render_until_interrupted(1.0),
            RenderInterruption::PrePassRejected(PrePassDisabledReason::LipschitzViolation)
        ));
    });
}
