//! How a WGSL export scales, and what encoding adds to the drawing of an animation:
//! `cargo bench --bench export [NAME]...`.

use std::time::Instant;

use glam::UVec2;
use marchpad::{
    export::{self, Animation, ExportFormat, ExportPlan, ExportProgress},
    gpu::{Gpu, OffscreenRenderer, RenderJob, RenderMode},
    platform::native::{NativeFileSystem, NativePlatform},
    shader::{STACK_SIZE, compile, export_standalone},
    storage,
};
use pollster::FutureExt;

const SIZE: UVec2 = UVec2::new(1280, 720);
const ANIMATION: Animation = Animation { seconds: 2.0, fps: 30.0 };

fn measure_seconds(task: impl FnOnce()) -> f64 {
    let start = Instant::now();
    task();
    start.elapsed().as_secs_f64()
}

fn print_row(name: &str, renderer: &mut OffscreenRenderer) {
    let opened = storage::open_shader(&NativeFileSystem, name.as_ref()).unwrap();
    let program = compile(&opened.text).unwrap();
    let (inputs, _) = opened.preset.map(|preset| preset.resolve_inputs(&program)).unwrap_or_default();
    let job = RenderJob::new(program, inputs, SIZE);
    let mut render_frames = |frame_count: u32| {
        for frame in 0..frame_count {
            let mut job = job.clone();
            job.inputs.seek_to(&job.program, job.inputs.time + f64::from(frame) / ANIMATION.fps);
            renderer.render_image(&job, RenderMode::PrePass).block_on().unwrap();
        }
    };
    // The first frame compiles.
    render_frames(1);
    let render_seconds = measure_seconds(|| render_frames(ANIMATION.get_frame_count()));
    print!("{name:12} drawing {render_seconds:6.2} s");
    let directory = tempfile::tempdir().unwrap();
    for format in ExportFormat::ALL {
        let path = directory.path().join("a").with_extension(format.get_extension());
        let plan = ExportPlan { animation: Some(ANIMATION), ..ExportPlan::for_still_image(job.clone(), path) };
        let elapsed = measure_seconds(|| {
            drop(
                export::run_export(NativePlatform::new(), &plan, renderer, &ExportProgress::default())
                    .block_on()
                    .unwrap(),
            )
        });
        print!("   {} {:.2}x", format.get_extension(), elapsed / render_seconds);
    }
    println!();
}

/// Compiles and exports one function of more and more statements. The time for each statement should stay constant.
fn time_long_functions() {
    for statement_count in [4875, 9750, 19_500, 39_000] {
        let statements = "sum += frag.x * 0.5;\n".repeat(statement_count);
        let text = format!("fn pixel(frag: vec2f) -> vec4f {{\nvar sum = 0.0;\n{statements}return vec4f(sum);\n}}");
        let elapsed =
            measure_seconds(|| drop(export_standalone(&compile(&text).unwrap(), &Default::default()).unwrap()));
        println!("WGSL, {statement_count:5} statements {elapsed:6.2} s");
    }
}

fn print_table() {
    time_long_functions();
    let requested: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names =
        if requested.is_empty() { ["classic", "lattice", "doughnut"].map(String::from).into() } else { requested };
    let gpu = Gpu::new_headless().block_on().unwrap();
    println!("{}, {}x{}, {} frames", gpu.describe_adapter(), SIZE.x, SIZE.y, ANIMATION.get_frame_count());
    names.iter().for_each(|name| print_row(name, &mut OffscreenRenderer::new(&gpu)));
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(print_table).unwrap().join().unwrap();
}
