//! Shaders that read their previous frame.

use std::time::Duration;

use glam::UVec2;
use marchpad::{
    app::Command,
    gpu::{Gpu, Image, OffscreenRenderer, PipelineSet, Pixels, RenderJob, RenderMode, RenderOptions, Renderer},
    shader::{FrameInputs, LiteralMode, Params},
};
use pollster::FutureExt;

use crate::{
    app::{PlaygroundTestExt, start_playground},
    program::{compute_match_fraction, create_pixel_shader, read_png, render_source},
    shader::{compile_valid, run_with_large_stack},
    test_directory::{TestDirectory, list_files_recursively},
};

/// Counts steps in alpha, far above 1. Red shows the count, and green a dot that climbs a pixel each step.
const STEP_COUNTER_BODY: &str = "let count = previous(frag).a + 1000.0;
    let dot = select(previous(frag - vec2f(0.0, 1.0)).g * step(1.0, frag.y), f32(all(frag == vec2f(2.5, 0.5))), frame.count == 0u);
    return vec4f(count / 255000.0, dot, f32(frame.count) / 255.0, count);";

fn create_job(text: &str) -> RenderJob {
    RenderJob::new(compile_valid(text), FrameInputs::default(), UVec2::new(40, 24))
}

fn with_time(job: &RenderJob, time: f64) -> RenderJob {
    RenderJob { inputs: FrameInputs { time, ..FrameInputs::default() }, ..job.clone() }
}

/// Returns the step count at the top left pixel, and the y coordinates of the dot.
fn read_step_state(pixels: &Pixels) -> (u8, Vec<u32>) {
    let dots = (0..pixels.size.y).filter(|y| pixels.get_pixel(2, pixels.size.y - 1 - y)[1] == 255);
    (pixels.get_pixel(0, 0)[0], dots.collect())
}

#[test]
fn a_still_is_drawn_from_the_start_at_sixty_steps_a_second() {
    let image = render_source(&create_pixel_shader(STEP_COUNTER_BODY), "--size 40x24 --time 0.25");
    assert_eq!((read_step_state(&image), image.get_pixel(0, 0)[2]), ((16, vec![15]), 15));
    assert_eq!(read_step_state(&render_source(&create_pixel_shader(STEP_COUNTER_BODY), "--size 40x24")), (1, vec![0]));
}

#[test]
fn frames_in_any_order_tiles_and_samples_equal_the_still() {
    let job = create_job(&create_pixel_shader(STEP_COUNTER_BODY));
    run_with_large_stack(|| {
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
        let mut render_job = |job: &RenderJob| renderer.render_image(job, RenderMode::PrePass).block_on().unwrap().0;
        for (time, step) in [(0.0, 0), (1.0 / 60.0, 1), (1.0 / 24.0, 2), (0.2, 12), (0.2, 12), (0.1, 6), (0.3, 18)] {
            assert_eq!(read_step_state(&render_job(&with_time(&job, time))), (step as u8 + 1, vec![step]), "at {time}");
        }
        let tile =
            RenderOptions { tile: Some((UVec2::ZERO, UVec2::new(16, 8))), sample_index: 3, ..RenderOptions::default() };
        let top_left = render_job(&RenderJob { options: tile, ..with_time(&job, 0.35) });
        assert_eq!(read_step_state(&top_left), (22, vec![21 - 16]));
        assert_eq!(read_step_state(&render_job(&with_time(&job, 22.0 / 60.0))), (23, vec![22]));
    });
}

#[test]
fn feedback_state_survives_scaling_edits_and_cancellation_until_a_restart() {
    let (first, edited) = (
        create_job(&create_pixel_shader(STEP_COUNTER_BODY)),
        create_job(&create_pixel_shader(&format!("let unused = sin(frag.x);{STEP_COUNTER_BODY}"))),
    );
    run_with_large_stack(|| {
        let gpu = Gpu::new_headless().block_on().unwrap();
        let build_pipelines = |job: &RenderJob| {
            PipelineSet::build(&gpu, &job.program, &Params::new(), LiteralMode::Baked, RenderMode::Direct)
                .block_on()
                .unwrap()
        };
        let (first_pipelines, edited_pipelines) = (build_pipelines(&first), build_pipelines(&edited));
        // Each tile is one block.
        let mut renderer = Renderer::new(Duration::ZERO).with_window_output();
        let mut render_tiles = |pipelines: &PipelineSet, job: RenderJob, mut remaining_tile_count: u32| {
            let mut should_continue = || {
                remaining_tile_count -= 1;
                remaining_tile_count > 0
            };
            match renderer.render_frame(pipelines, &job, 0.25, &mut should_continue).block_on().ok()?.image {
                Image::Pixels(pixels) => Some(read_step_state(&pixels)),
                Image::Texture(_) => None,
            }
        };
        assert_eq!(render_tiles(&first_pipelines, with_time(&first, 5.0), u32::MAX), Some((1, vec![0])));
        assert_eq!(render_tiles(&first_pipelines, with_time(&first, 6.0), u32::MAX), Some((2, vec![1])));
        assert_eq!(render_tiles(&first_pipelines, with_time(&first, 6.0), u32::MAX), Some((2, vec![1])));
        assert_eq!(render_tiles(&first_pipelines, with_time(&first, 7.0), 1), None);
        assert_eq!(render_tiles(&edited_pipelines, with_time(&edited, 8.0), u32::MAX), Some((3, vec![2])));
        let wider = RenderJob { size: UVec2::new(41, 24), ..with_time(&edited, 9.0) };
        assert_eq!(render_tiles(&edited_pipelines, wider, u32::MAX), Some((4, vec![3])));
        assert_eq!(render_tiles(&first_pipelines, with_time(&first, 0.0), u32::MAX), Some((1, vec![0])));
    });
}

#[test]
fn a_screenshot_captures_the_current_feedback_state_and_seeking_to_zero_resets_it() {
    let directory = TestDirectory::new();
    let mut playground =
        start_playground(&directory, directory.write_file("a.wgsl", create_pixel_shader(STEP_COUNTER_BODY)));
    playground.run_command(Command::Seek(5000.0));
    playground.wait_until("some steps", |playground| playground.get_first_pixel().is_some_and(|color| color[0] > 5));
    playground.run_command(Command::TogglePlay);
    // The step in flight at the pause may finish after the first screenshot.
    let matches_viewport = (0..5).any(|_| {
        while let Some(notice) = playground.get_notifications().get_newest() {
            playground.run_command(Command::DismissNotice(notice.id));
        }
        playground.run_command(Command::Screenshot);
        playground.wait_until("the screenshot", |playground| !playground.get_notifications().is_empty());
        let path = list_files_recursively(&directory.data_directory.get_screenshots_directory()).remove(0);
        let screenshot = read_png(&path);
        std::fs::remove_file(path).unwrap();
        playground.get_pixels() == Some(&screenshot)
    });
    assert!(matches_viewport);
    playground.run_command(Command::Seek(0.0));
    playground.wait_for_red_channel(1);
}

#[cfg(feature = "glsl")]
#[test]
fn glsl_reads_the_previous_frame_as_backbuffer_and_tex_previous_frame() {
    for name in ["backbuffer", "texPreviousFrame"] {
        let text = format!(
            "uniform sampler2D {name}; uniform vec2 resolution;
            void mainImage(out vec4 colour, vec2 at) {{
                float count = texelFetch({name}, ivec2(at), 0).a + 1000.0;
                float below = texture2D({name}, (at - vec2(0, 1)) / resolution).g * step(1.0, at.y);
                colour = vec4(count / 255000.0, iFrame == 0 ? float(at == vec2(2.5, 0.5)) : below, 0, count);
            }}"
        );
        assert_eq!(read_step_state(&render_source(&text, "--size 40x24 --time 0.25")), (16, vec![15]));
    }
}

#[test]
fn the_reaction_shader_grows_and_is_deterministic() {
    let directory = TestDirectory::new();
    let [early, late, again] =
        [0, 4, 4].map(|time| directory.render_image(&format!("reaction --size 96x54 --time {time}")));
    let count_bright_pixels = |image: &Pixels| image.rgba.iter().filter(|pixel| pixel[0] > 128).count();
    assert!(
        late == again
            && compute_match_fraction(&early, &late, 8) < 0.7
            && count_bright_pixels(&late) > count_bright_pixels(&early)
    );
}

#[test]
fn a_time_or_size_beyond_the_feedback_limits_is_rejected() {
    let directory = TestDirectory::new();
    directory.run_marchpad("render reaction --time 36000 -o a.png").assert_exit(1, &["at most 3600 s"]);
    directory.run_marchpad("render reaction --size 5000x4000 -o a.png").assert_exit(1, &["4096x4096"]);
}
