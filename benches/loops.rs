//! The compile time of short loops in a row, beside that of their export on plain wgpu: `cargo bench --bench loops`.
//! Each time runs to the end of a first draw, because a CPU driver compiles there.

use std::time::{Instant, SystemTime};

use glam::UVec2;
use marchpad::{
    gpu::{self, Gpu, PipelineSet, RenderMode},
    shader::{FrameInputs, LiteralMode, Params, STACK_SIZE, compile, export_standalone},
};
use pollster::FutureExt;

const RUN_COUNT: usize = 5;

/// A shader that no driver's cache has seen.
fn generate_shader(loop_count: usize) -> String {
    let salt = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros();
    let calls: String = (1..=loop_count).map(|index| format!("sum += fbm2(frag * 0.{index:03}, 3);\n")).collect();
    format!("fn pixel(frag: vec2f) -> vec4f {{\nvar sum = frame.time * 0.{salt:06};\n{calls}return vec4f(sum);\n}}")
}

fn draw_on_plain_wgpu(device: &wgpu::Device, queue: &wgpu::Queue, text: &str) {
    let format = wgpu::TextureFormat::Rgba8Unorm;
    let source = wgpu::ShaderSource::Wgsl(text.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let frame = gpu::create_buffer(device, "frame_uniform", 80, wgpu::BufferUsages::UNIFORM);
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource: frame.as_entire_binding() }],
    });
    let view = &gpu::create_texture(device, "color", UVec2::ONE, format);
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let mut commands = device.create_command_encoder(&Default::default());
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    let mut pass = commands.begin_render_pass(&descriptor);
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([commands.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

fn measure_milliseconds(task: impl FnOnce()) -> f64 {
    let start = Instant::now();
    task();
    start.elapsed().as_secs_f64() * 1e3
}

fn print_table() {
    let gpu = Gpu::new_headless().block_on().unwrap().create_sibling();
    let (device, queue) =
        gpu::open_device(&gpu::select_adapter(wgpu::Backends::all()).block_on().unwrap().1).block_on().unwrap();
    println!("{}\nloops  marchpad  plain wgpu  ratio", gpu.describe_adapter());
    for loop_count in [10, 30, 100] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..RUN_COUNT {
            let text = generate_shader(loop_count);
            times[0].push(measure_milliseconds(|| {
                PipelineSet::build(
                    &gpu,
                    &compile(&text).unwrap(),
                    &Params::new(),
                    LiteralMode::Baked,
                    RenderMode::Direct,
                )
                .block_on()
                .unwrap();
            }));
            let exported = export_standalone(&compile(&text).unwrap(), &FrameInputs::default()).unwrap();
            times[1].push(measure_milliseconds(|| draw_on_plain_wgpu(&device, &queue, &exported)));
        }
        let [marchpad_ms, wgpu_ms] =
            times.map(|mut times| *times.select_nth_unstable_by(RUN_COUNT / 2, f64::total_cmp).1);
        println!("{loop_count:5} {marchpad_ms:6.0} ms {wgpu_ms:8.0} ms {:6.2}", marchpad_ms / wgpu_ms);
    }
}

fn main() {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(print_table).unwrap().join().unwrap();
}
