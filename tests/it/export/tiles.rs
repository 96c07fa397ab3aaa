//! Large still images, rendered in tiles.

use glam::UVec2;
use marchpad::{
    export::{self, ExportPlan, ExportProgress, Tiling},
    gpu::{Gpu, OffscreenRenderer, RenderJob, RenderMode, xray::XrayView},
    platform::native::{NativeFileSystem, NativePlatform},
    shader::{FrameInputs, compile},
    storage,
};
use pollster::FutureExt;

use super::create_directory_with_shader;
use crate::{
    program::{compute_match_fraction, create_pixel_shader, read_png},
    shader::run_with_large_stack,
    test_directory::TestDirectory,
};

/// Brightness depends on the step count, mostly in the lower rows, so no tile may use the pre-pass.
const STEP_COUNT_SHADER: &str = "fn scene(p: vec3f) -> f32 { return length(p) - 1.0; }
fn pixel(frag: vec2f) -> vec4f {
    let ray = camera(frag);
    var depth = head_start(ray.origin, ray.direction);
    var glow = 0.0;
    for (var i = 0; i < 64 && depth < 20.0; i++) {
        depth += max(scene(ray.origin + depth * ray.direction), 0.01);
        glow += select(0.002, 0.06, frag.y < 40.0);
    }
    return vec4f(glow);
}";

#[test]
fn a_tiled_still_equals_an_untiled_one() {
    let read_built_in = |name: &str| storage::open_shader(&NativeFileSystem, name.as_ref()).unwrap().text;
    let derivative_shader =
        create_pixel_shader("let wave = sin(frag.x * frag.y * 0.01); return vec4f(dpdx(wave), dpdy(wave), wave, 1.0);");
    let cases = [
        (read_built_in("lattice"), XrayView::Shaded, 1),
        (read_built_in("lattice"), XrayView::Shaded, 3),
        (read_built_in("lattice"), XrayView::Steps, 1),
        (read_built_in("starter"), XrayView::Shaded, 1),
        (read_built_in("starter"), XrayView::Slice, 2),
        (read_built_in("reaction"), XrayView::Shaded, 2),
        (derivative_shader, XrayView::Shaded, 1),
        (STEP_COUNT_SHADER.into(), XrayView::Shaded, 1),
    ];
    let directory = TestDirectory::new();
    run_with_large_stack(|| {
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
        for (index, (text, view, samples)) in cases.into_iter().enumerate() {
            let mut job = RenderJob::new(
                compile(&text).unwrap(),
                FrameInputs { time: 0.1, ..FrameInputs::default() },
                UVec2::new(211, 133),
            );
            job.options.view = view;
            let tiling = Tiling::from_max_tile_size(UVec2::new(96, 48));
            let plan = ExportPlan {
                tiling,
                sample_count: samples,
                ..ExportPlan::for_still_image(job.clone(), directory.get_path("a.png"))
            };
            export::run_export(NativePlatform::new(), &plan, &mut renderer, &ExportProgress::default())
                .block_on()
                .unwrap();
            let untiled = renderer.render_supersampled(&job, RenderMode::PrePass, samples).block_on().unwrap();
            assert_eq!(compute_match_fraction(&read_png(&plan.output_path), &untiled, 0), 1.0, "case {index}");
        }
    });
}

#[test]
fn the_widest_and_the_tallest_image_have_every_pixel_correct() {
    let directory = create_directory_with_shader(&create_pixel_shader(
        "let at = u32(frag.x) + u32(frame.resolution.y - frag.y);
        return vec4f(vec3f(vec3u(at, at >> 8u, u32(frag.y)) & vec3u(255u)) / 255.0, 1.0);",
    ));
    for (width, height) in [(32_768, 100), (3, 32_768)] {
        let image = directory.render_image(&format!("a.wgsl --size {width}x{height}"));
        assert_eq!(image.size, UVec2::new(width, height));
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            assert_eq!(image.get_pixel(x, y), [(x + y) as u8, ((x + y) >> 8) as u8, (height - 1 - y) as u8, 255]);
        }
    }
    directory.run_marchpad("render a.wgsl -o a.png --size 32769x1").assert_exit(2, &["32768"]);
}

/// The large image alone would take 256 MiB.
#[test]
#[cfg(target_os = "linux")]
fn peak_memory_depends_on_the_tile_size_and_not_the_image_size() {
    let directory = create_directory_with_shader(super::CLOCK_SHADER);
    let measure_peak_mib = |arguments: &str, should_stop: &dyn Fn() -> bool| {
        let mut child = directory.create_command(&format!("render a.wgsl -o a.png {arguments}")).spawn().unwrap();
        let mut peak = 0;
        while child.try_wait().unwrap().is_none() {
            let is_last = should_stop();
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kib = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
            peak = kib.map_or(peak, |kib| kib.parse::<u32>().unwrap() / 1024);
            if is_last {
                child.kill().unwrap();
                child.wait().unwrap();
                return peak;
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        assert_eq!(child.wait().unwrap().code(), Some(0), "{arguments}");
        peak
    };
    // The small export runs until it is sampled after one complete frame. A missed sample can only underestimate the
    // large one.
    let has_a_frame =
        || crate::test_directory::list_files_recursively(&directory.root).iter().any(|path| path.ends_with("0.png"));
    let small = measure_peak_mib("--size 2048x2048 --duration 100", &has_a_frame);
    let large = measure_peak_mib("--size 16384x4096", &|| false);
    let written = png::Decoder::new(std::io::BufReader::new(std::fs::File::open(directory.get_path("a.png")).unwrap()))
        .read_info()
        .unwrap();
    assert_eq!(written.info().size(), (16_384, 4096));
    assert!(small > 0 && large < small + 128, "{small} MiB, then {large} MiB");
}
