//! Large scenes with and without acceleration, side by side: `cargo bench --bench pruning [-- FILE...]`.
//!
//! Set `MESA_SHADER_CACHE_DISABLE=true` for the compile times, and `MARCHPAD_BENCH_SIZE=WxH` for another image size.

mod scenes;

use std::time::Instant;

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, Pixels, RenderJob, RenderMode, ScenePruner},
    shader::{FrameInputs, STACK_SIZE, compile},
};
use pollster::FutureExt;

const ROUND_COUNT: u32 = 5;

fn measure_ms<T>(operation: impl FnOnce() -> T) -> (T, f64) {
    let start_time = Instant::now();
    (operation(), start_time.elapsed().as_secs_f64() * 1e3)
}

fn compute_median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn create_job(text: &str, size: UVec2) -> RenderJob {
    RenderJob::new(compile(text).unwrap(), FrameInputs::default(), size)
}

fn render_image(renderer: &mut OffscreenRenderer, job: &RenderJob, mode: RenderMode) -> Pixels {
    renderer.render_image(job, mode).block_on().unwrap().0
}

fn print_frame_row(gpu: &Gpu, name: &str, text: &str, size: UVec2) {
    let mut job = create_job(text, size);
    let [mut written, mut steady, mut cold] = [(); 3].map(|()| OffscreenRenderer::new(gpu));
    let (_, written_compile_ms) = measure_ms(|| written.get_or_build_pipelines(&job, RenderMode::Direct).block_on());
    let (is_pruned, compile_ms) = measure_ms(|| {
        let pruned_job = steady.prune_job(&job, RenderMode::PrePass);
        _ = steady.get_or_build_pipelines(pruned_job.as_ref().unwrap_or(&job), RenderMode::Direct).block_on();
        pruned_job.is_some()
    });
    let (mut times, mut match_fraction) = ([const { Vec::new() }; 3], 1.0_f64);
    for round in 0..=ROUND_COUNT {
        job.inputs.time = f64::from(round) / 60.0;
        // A new program has no cached analysis or grid, but it has the pipelines of the same text.
        let new_job = RenderJob { program: compile(text).unwrap().into(), ..job.clone() };
        let (expected, written_ms) = measure_ms(|| render_image(&mut written, &job, RenderMode::Direct));
        let (_, cold_ms) = measure_ms(|| render_image(&mut cold, &new_job, RenderMode::PrePass));
        let (actual, steady_ms) = measure_ms(|| render_image(&mut steady, &job, RenderMode::PrePass));
        // The first round compiles the pre-pass.
        for (times, ms) in times.iter_mut().zip([written_ms, cold_ms, steady_ms]).filter(|_| round > 0) {
            times.push(ms);
        }
        let is_match = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).all(|(a, b)| a.abs_diff(*b) <= 8);
        let match_count = expected.rgba.iter().zip(&actual.rgba).filter(is_match).count();
        match_fraction = match_fraction.min(match_count as f64 / expected.rgba.len() as f64);
    }
    let [written_ms, cold_ms, steady_ms] = times.map(compute_median);
    println!(
        "| {name} | {} | {written_ms:.0} ms | {cold_ms:.0} ms, {:.1}× | {steady_ms:.0} ms, {:.1}× | \
         {written_compile_ms:.0} ms | {compile_ms:.0} ms | {:.2}% |",
        if is_pruned { "yes" } else { "no" },
        written_ms / cold_ms,
        written_ms / steady_ms,
        100.0 * match_fraction,
    );
}

/// Times the work between a save and the window's first, coarse frame. `cargo bench --bench window` times the window.
fn print_edit_row(gpu: &Gpu) {
    let (mut renderers, mut pruner) = ([(); 2].map(|()| OffscreenRenderer::new(gpu)), ScenePruner::new(gpu));
    let mut times = [const { Vec::new() }; 2];
    for round in 0..=ROUND_COUNT {
        let shapes = format!("d = min(d, sphere(p - vec3f({}), 0.2));\n", fastrand::f32()).repeat(round as usize);
        let text = scenes::generate_scatter(100, 0).replace("return d;", &format!("{shapes}return d;"));
        for (index, renderer) in renderers.iter_mut().enumerate() {
            let (_, ms) = measure_ms(|| {
                let job = create_job(&text, UVec2::new(160, 90));
                let job = (index == 1).then(|| pruner.prune_job(&job)).flatten().unwrap_or(job);
                render_image(renderer, &job, RenderMode::Direct);
            });
            times[index].extend((round > 0).then_some(ms));
        }
    }
    let [written_ms, pruned_ms] = times.map(compute_median);
    println!(
        "\nAdding a shape to 100, from text to 160×90 pixels: {written_ms:.0} ms as written, {pruned_ms:.0} ms pruned, {:.1}×",
        written_ms / pruned_ms
    );
}

fn print_tables() {
    let gpu = Gpu::new_headless().block_on().unwrap();
    let size = std::env::var("MARCHPAD_BENCH_SIZE").unwrap_or("640x360".into());
    let size = size.split_once('x').and_then(|(x, y)| Some(UVec2::new(x.parse().ok()?, y.parse().ok()?)));
    let size = size.expect("MARCHPAD_BENCH_SIZE must have the form WxH");
    println!("{}, {}×{}\n", gpu.describe_adapter(), size.x, size.y);
    println!(
        "| Scene | Pruned | Frame, `--no-accel` | With the analysis and a new grid | Steady | Compile, `--no-accel` | \
         Compile | Pixels within 8 levels |\n|---|---|---|---|---|---|---|---|"
    );
    let paths: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if !paths.is_empty() {
        return paths
            .iter()
            .for_each(|path| print_frame_row(&gpu, path, &std::fs::read_to_string(path).unwrap(), size));
    }
    for (name, text) in [
        ("20 shapes", scenes::generate_scatter(20, 0)),
        ("50 shapes", scenes::generate_scatter(50, 0)),
        ("100 shapes", scenes::generate_scatter(100, 0)),
        ("400 shapes", scenes::generate_scatter(400, 0)),
        ("100 shapes, 4 moving", scenes::generate_scatter(100, 25)),
        ("100 shapes, all moving", scenes::generate_scatter(100, 1)),
        ("100 shapes on a turntable", scenes::generate_turntable(100)),
        ("1 figure of 23 parts", scenes::generate_figures(1)),
        ("6 figures", scenes::generate_figures(6)),
        ("A city of 64 buildings", scenes::generate_city(8)),
    ] {
        print_frame_row(&gpu, name, &text, size);
    }
    print_edit_row(&gpu);
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(print_tables).unwrap().join().unwrap();
}
