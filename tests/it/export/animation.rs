//! Sequences, GIFs and videos.

use std::{fs, process::Command};

use glam::UVec2;
use marchpad::{
    export::{self, ExportPlan, ExportProgress},
    gpu::{Gpu, OffscreenRenderer, Pixels, RenderJob},
    platform::native::NativePlatform,
    shader::{FrameInputs, compile},
};
use pollster::FutureExt;

use super::{CLOCK_SHADER, create_directory_with_shader, read_directory_contents};
use crate::{
    program::{compute_match_fraction, create_pixel_shader, read_png},
    shader::run_with_large_stack,
    test_directory::{TestDirectory, list_files_recursively},
};

/// Returns each frame with its delay in hundredths of a second.
fn read_gif(directory: &TestDirectory, name: &str) -> Vec<(Pixels, u16)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(fs::File::open(directory.get_path(name)).unwrap()).unwrap().into_iter();
    let convert_frame = |frame: gif::Frame| {
        let size = UVec2::new(frame.width.into(), frame.height.into());
        (Pixels { size, rgba: frame.buffer.as_chunks().0.to_vec() }, frame.delay)
    };
    frames.map(Result::unwrap).map(convert_frame).collect()
}

fn read_video(directory: &TestDirectory, name: &str, size: UVec2) -> Vec<Pixels> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.arg("-i").arg(directory.get_path(name)).args(["-f", "rawvideo", "-pix_fmt", "rgba", "pipe:1"]);
    let decoded = ffmpeg.output().expect("ffmpeg should be installed");
    assert!(decoded.status.success(), "{}", String::from_utf8_lossy(&decoded.stderr));
    assert!(String::from_utf8_lossy(&decoded.stderr).contains(&format!(" {}x{}", size.x, size.y)));
    let frames = decoded.stdout.as_chunks().0.chunks(size.element_product() as usize);
    frames.map(|rgba| Pixels { size, rgba: rgba.to_vec() }).collect()
}

#[test]
fn frame_n_equals_the_still_at_its_time() {
    let directory = TestDirectory::new();
    for shader in ["ember --samples 2", "blobs", "lattice --view normals"] {
        let arguments = format!("render {shader} --size 160x90 --time 1.5 --duration 1 --fps 3 -o frames/a.png");
        assert_eq!(directory.run_marchpad(&arguments).assert_exit(0, &[]).stderr, "");
        let frames = list_files_recursively(&directory.get_path("frames"));
        assert_eq!(
            frames,
            ["0000", "0001", "0002"].map(|number| directory.get_path(&format!("frames/a-{number}.png")))
        );
        let still = directory.render_image(&format!("{shader} --size 160x90 --time {}", 1.5 + 2.0 / 3.0));
        assert_eq!(compute_match_fraction(&read_png(&frames[2]), &still, 0), 1.0, "{shader}");
        assert!(read_png(&frames[1]) != still);
    }
}

#[test]
fn a_feedback_shader_gives_the_same_frames_twice_at_any_rate() {
    let directory = TestDirectory::new();
    let render_frames = |fps: u32, output_directory: &str| -> Vec<_> {
        let arguments =
            format!("render reaction --size 2100x24 --samples 2 --duration 0.5 --fps {fps} -o {output_directory}");
        directory.run_marchpad(&arguments).assert_exit(0, &[]);
        list_files_recursively(&directory.get_path(output_directory)).iter().map(|path| read_png(path)).collect()
    };
    let first = render_frames(8, "first");
    assert!(first == render_frames(8, "second") && first[2] != first[3]);
    assert_eq!(render_frames(4, "slower")[1], first[2]);
    assert_eq!(directory.render_image("reaction --size 2100x24 --samples 2 --time 0.375"), first[3]);
}

#[test]
fn a_sequence_is_named_by_a_directory_or_a_pattern_and_reports_stale_frames() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    let run_render = |options: &str| directory.run_marchpad(&format!("render a.wgsl --size 4x4 --fps 10 {options}"));
    run_render("--duration 0.2 -o new/f%03d.PNG").assert_exit(0, &[]);
    assert_eq!(
        list_files_recursively(&directory.get_path("new")),
        ["new/f000.PNG", "new/f001.PNG"].map(|name| directory.get_path(name))
    );

    run_render("--duration 0.5 -o out").assert_exit(0, &[]);
    run_render("--duration 0.2 -o out --time 0.6").assert_exit(0, &["0002.png to ", "0004.png are left"]);
    let reds: Vec<_> = list_files_recursively(&directory.get_path("out"))
        .iter()
        .map(|path| read_png(path).get_pixel(0, 0)[0] / 25)
        .collect();
    assert_eq!(reds, [6, 7, 2, 3, 4]);
}

#[test]
fn a_png_sequence_with_a_video_extension_is_written_to_a_directory() {
    let directory = TestDirectory::new();
    run_with_large_stack(|| {
        let job = RenderJob::new(compile(CLOCK_SHADER).unwrap(), FrameInputs::default(), UVec2::ONE);
        let animation = Some(export::Animation { seconds: 1.0, fps: 1.0 });
        let plan = ExportPlan {
            format: export::ExportFormat::Png,
            animation,
            ..ExportPlan::for_still_image(job, directory.get_path("a.webm"))
        };
        let written = export::run_export(
            NativePlatform::new(),
            &plan,
            &mut OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap()),
            &ExportProgress::default(),
        )
        .block_on();
        assert_eq!(written.unwrap().files, [directory.get_path("a.webm/0000.png")]);
    });
}

#[test]
fn a_gif_has_exact_timing_and_exact_colors_within_the_palette_size() {
    let directory = create_directory_with_shader(&create_pixel_shader(
        "return vec4f(fract(frame.time), vec2f(frag.x / 256.0), 1.0);",
    ));
    directory.run_marchpad("render a.wgsl --size 256x300 --duration 1 -o a.gif").assert_exit(0, &[]);
    let frames = read_gif(&directory, "a.gif");
    let delays: Vec<_> = frames.iter().map(|(_, delay)| *delay).collect();
    assert_eq!(delays, [3, 4, 3].repeat(10));
    assert_eq!(frames[15].0, directory.render_image("a.wgsl --size 256x300 --time 0.5"));

    directory
        .run_marchpad("render a.wgsl --size 1x1 --duration 1 --fps 60 -o a.GIF")
        .assert_exit(0, &["50 frames per second"]);
    assert_eq!(read_gif(&directory, "a.GIF").iter().map(|(_, delay)| *delay).collect::<Vec<_>>(), [2; 50]);
}

#[test]
fn a_gif_with_many_colors_approximates_the_still_image() {
    let directory = TestDirectory::new();
    for name in ["lattice", "doughnut"] {
        directory.run_marchpad(&format!("render {name} --size 320x180 --duration 0.01 -o a.gif")).assert_exit(0, &[]);
        let match_fraction = compute_match_fraction(
            &read_gif(&directory, "a.gif")[0].0,
            &directory.render_image(&format!("{name} --size 320x180")),
            10,
        );
        assert!(match_fraction > 0.97, "{name}: {match_fraction}");
    }
}

#[test]
fn videos_with_odd_sizes_and_option_like_names_contain_every_frame_and_are_deterministic() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    for (name, size, notes) in [("-y%d.mp4", UVec2::new(66, 48), &["66x48"][..]), ("-i.webm", UVec2::new(65, 47), &[])]
    {
        let arguments = format!("render a.wgsl --size 65x47 --duration 1 --fps 5 --output={name}");
        directory.run_marchpad(&arguments).assert_exit(0, notes);
        let frames = read_video(&directory, name, size);
        assert_eq!(frames.len(), 5);
        for (index, frame) in (0..).zip(&frames) {
            let mut channels = frame.get_pixel(16, 11).into_iter().zip([51 * index, 65, 193]);
            assert!(
                channels.all(|(actual, expected)| actual.abs_diff(expected) <= 8),
                "{name} {:?}",
                frame.get_pixel(16, 11)
            );
            assert!(frame.get_pixel(size.x - 1, size.y - 1)[1] > 235, "the edge is dark");
        }
        let first = read_directory_contents(&directory);
        directory.run_marchpad(&arguments).assert_exit(0, &[]);
        assert!(read_directory_contents(&directory) == first, "{name} differs");
    }
}

#[test]
#[cfg(unix)]
fn each_encoder_preserves_a_color_and_tags_its_color_space() {
    let directory =
        create_directory_with_shader(&create_pixel_shader("return vec4f(200.0, 80.0, 30.0, 255.0) / 255.0;"));
    for (encoder, name, matrix) in
        [("libx264", "a.mp4", "bt709"), ("libvpx-vp9", "a.webm", "bt709"), ("libvpx", "a.webm", "bt470bg")]
    {
        let command = directory.create_command(&format!("render a.wgsl --size 32x32 --duration 0.1 -o {name}"));
        crate::program::run_process(super::with_mock_ffmpeg(command, "exec ffmpeg \"$@\"").env("ENCODER", encoder))
            .assert_exit(0, &[]);
        let decoded = read_video(&directory, name, UVec2::splat(32))[0].get_pixel(16, 16);
        let is_close = decoded.into_iter().zip([200, 80, 30]).all(|(actual, expected)| actual.abs_diff(expected) <= 2);
        assert!(is_close, "{encoder}: {decoded:?}");
        // Without an output file, ffmpeg describes its input and exits with 1.
        let description = crate::program::run_process(Command::new("ffmpeg").arg("-i").arg(directory.get_path(name)))
            .assert_exit(1, &[])
            .stderr;
        assert!(description.contains(&format!("yuv420p(tv, {matrix}/bt709/iec61966-2-1")), "{description}");
    }
}

#[test]
fn a_video_passes_verification_at_the_extremes_of_the_frame_rate() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    for name in ["a.mp4", "a.webm"] {
        for timing in ["--fps 1000 --duration 0.05", "--fps 0.01 --duration 300", "--fps 29.97 --duration 0.01"] {
            directory.run_marchpad(&format!("render a.wgsl --size 16x16 {timing} -o {name}")).assert_exit(0, &[]);
        }
    }
}

#[test]
fn invalid_animation_options_are_usage_errors() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    for (arguments, cause) in [
        ("-o a.gif", "--duration"),
        ("-o a.png --fps 30", "--duration"),
        ("-o directory", ".png"),
        ("-o a.avi --duration 1", ".webm"),
        ("-o a.png --duration 0", "more than 0"),
        ("-o a.png --duration -1", "more than 0"),
        ("-o a.png --duration 1e9", "100000"),
        ("-o a.png --duration 1 --fps 0", "frame rate"),
        ("-o a.png --duration 1 --fps nan", "frame rate"),
        ("-o a.mp4 --duration 1 --embed", "PNG"),
        ("-o a.gif --duration 1 --size 9000x1", "8192"),
    ] {
        directory.run_marchpad(&format!("render a.wgsl {arguments}")).assert_exit(2, &[cause]);
    }
    assert_eq!(read_directory_contents(&directory).len(), 1);
}
