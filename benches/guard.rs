//! What the loop guard adds to the lattice's frame: `cargo bench --bench guard`.

use std::time::Duration;

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, PipelineSet, RenderJob, RenderMode, Renderer},
    platform::native::NativeFileSystem,
    shader::{LiteralMode, STACK_SIZE, compile},
    storage,
};
use naga::{Block, Expression, Literal, Span, Statement};
use pollster::FutureExt;

/// Replaces the guard's two functions with `return false`, so that the driver optimizes them out.
fn remove_guard(module: &mut naga::Module) {
    for (_, function) in module.functions.iter_mut() {
        if matches!(function.name.as_deref(), Some("marchpad_count_iteration" | "marchpad_has_hit_driver_limit")) {
            let (arguments, result) = (function.arguments.clone(), function.result.clone());
            *function = naga::Function { arguments, result, ..Default::default() };
            let false_literal = function.expressions.append(Expression::Literal(Literal::Bool(false)), Span::UNDEFINED);
            function.body = Block::from_vec(vec![Statement::Return { value: Some(false_literal) }]);
        }
    }
}

fn print_table() {
    let opened = storage::open_shader(&NativeFileSystem, "classic".as_ref()).unwrap();
    let program = compile(&opened.text).unwrap();
    let (inputs, _) = opened.preset.unwrap().resolve_inputs(&program);
    let job = RenderJob::new(program, inputs, UVec2::new(1280, 720));
    let create_gpu = || Gpu::new_headless().block_on().unwrap();
    let gpus = [create_gpu(), create_gpu().with_module_transform(remove_guard)];
    let mut renderer = Renderer::new(Duration::from_millis(60));
    for mode in [RenderMode::Direct, RenderMode::PrePass] {
        let pipeline_sets = gpus.each_ref().map(|gpu| {
            PipelineSet::build(gpu, &job.program, &job.inputs.params, LiteralMode::Baked, mode).block_on().unwrap()
        });
        let mut times = [Vec::new(), Vec::new()];
        for iteration in 0..200 {
            times[iteration % 2].push(
                renderer
                    .render_frame(&pipeline_sets[iteration % 2], &job, 1.0, &mut || true)
                    .block_on()
                    .unwrap()
                    .render_time,
            );
        }
        let [guarded_ms, unguarded_ms] = times.map(|mut times| times.select_nth_unstable(50).1.as_secs_f64() * 1e3);
        println!(
            "{mode:?}: {guarded_ms:.1} ms with the guard, {unguarded_ms:.1} without: {:+.1}%",
            100.0 * (guarded_ms / unguarded_ms - 1.0)
        );
    }
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(print_table).unwrap().join().unwrap();
}
