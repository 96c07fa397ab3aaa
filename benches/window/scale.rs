//! Commands are timed from start to exit. The window is timed from an input until the X server has the new pixels.

use std::{
    fs,
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use marchpad::{
    platform::native::{NativeFileSystem, NativePlatform},
    shader::{FrameInputs, compile},
    storage::{DataDirectory, History, Preset},
};

use crate::{
    timings::read_cpu_ticks,
    xvfb::{ChildGuard, XvfbSession, wait_until},
};

/// A row of pixels: where it starts, and its length.
type PixelRow = ((u32, u32), usize);
const FIRST_LINE: PixelRow = ((60, 85), 400);
const UNDER_THE_SECOND_LINE: PixelRow = ((60, 126), 400);
const VIEWPORT: PixelRow = ((530, 330), 470);
const PRESET_LIST: PixelRow = ((1020, 570), 240);
const MENUS: PixelRow = ((10, 15), 360);
const RAY_TITLE: PixelRow = ((10, 381), 100);
const RAY_DIAGRAM: PixelRow = ((10, 440), 500);

/// The name and value of each measurement, in order.
#[derive(Default)]
struct Measurements(Vec<(&'static str, String)>);

impl Measurements {
    fn record_median(&mut self, name: &'static str, run_count: usize, run: impl FnMut(usize) -> Duration) {
        let mut durations: Vec<_> = (0..run_count).map(run).collect();
        durations.sort();
        eprintln!("{name}: {durations:.0?}");
        self.0.push((name, format!("{} ms", durations[run_count / 2].as_millis())));
    }
}

pub fn print_table() {
    let [usual, tenfold] = [1, 10].map(|scale| {
        let (session, mut measurements) = (XvfbSession::new(), Measurements::default());
        fs::write(session.get_path("a.wgsl"), generate_scene(scale)).unwrap();
        time_commands(&session, scale, &mut measurements);
        time_window(&session, scale, &mut measurements);
        measurements.0
    });
    println!("| | Usual | Ten times |\n|---|---|---|");
    usual.iter().zip(tenfold).for_each(|((name, usual), (_, tenfold))| println!("| {name} | {usual} | {tenfold} |"));
}

/// Generates 10 shapes, 20 sliders and 100 lines per unit of `scale`. Random literals defeat the driver's cache.
fn generate_scene(scale: usize) -> String {
    let generate_shape = |n: usize| {
        let [x, y, z] = [(); 3].map(|()| (3.0 * fastrand::f32() - 1.5) * if n == 0 { 0.01 } else { 1.0 });
        format!(
            "/// Shape {n}.\nconst size{n} = 0.3; // @slider 0..2\nconst turn{n} = 0.5; // @slider -3..3\n\n\
             fn shape{n}(p: vec3f) -> f32 {{\n    let q = rotate_y(p - vec3f({x}, {y}, {z}), turn{n});\n    \
             let ball = sphere(q, size{n});\n    return smin_poly(ball, box(q, vec3f(0.4, 0.1, 0.1)), 0.1);\n}}\n\n"
        )
    };
    let shapes: String = (0..10 * scale).map(generate_shape).collect();
    let joins: String = (0..10 * scale).map(|n| format!("    gap = min(gap, shape{n}(p));\n")).collect();
    format!("// \n\n\n\n\n\n{shapes}fn scene(p: vec3f) -> f32 {{\n    var gap = 9.0;\n{joins}    return gap;\n}}\n")
}

fn time_commands(session: &XvfbSession, scale: usize, measurements: &mut Measurements) {
    let run_marchpad = |arguments: &str| {
        let mut command = session.create_command(env!("CARGO_BIN_EXE_marchpad"));
        let start_time = Instant::now();
        let output = command.args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        start_time.elapsed()
    };
    for (name, arguments) in [
        ("`check`, with the field check", "check a.wgsl"),
        ("`probe`", "probe a.wgsl --pixel 640,360"),
        ("`distance`", "distance a.wgsl --at 1,2,3"),
        ("`render`", "render a.wgsl -o a.png"),
        ("`export`", "export a.wgsl"),
    ] {
        measurements.record_median(name, 3, |_| {
            fs::write(session.get_path("a.wgsl"), generate_scene(scale)).unwrap();
            run_marchpad(arguments)
        });
    }
    let solution = marchpad::lesson::Course::get_built_in().lessons[6].get_solution_source(Default::default());
    let padding: String = (0..solution.lines().count() * (scale - 1)).map(|n| format!("const pad{n} = 1;\n")).collect();
    fs::write(session.get_path("lesson.wgsl"), solution + &padding).unwrap();
    measurements.record_median("`lesson check`", 3, |_| run_marchpad("lesson check 7 lesson.wgsl"));

    let scale_dimension = |pixels: f64| (pixels * (scale as f64).sqrt()) as u32;
    let still = format!("render lattice -o still.png --size {}x{}", scale_dimension(1920.0), scale_dimension(1080.0));
    measurements.record_median("A still", 3, |_| run_marchpad(&still));
    for (name, output_path) in
        [("A PNG sequence", "f/a.png"), ("A GIF", "a.gif"), ("An MP4", "a.mp4"), ("A WebM", "a.webm")]
    {
        measurements.record_median(name, 1, |_| {
            run_marchpad(&format!("render lattice -o {output_path} --size 640x360 --duration {scale}"))
        });
    }
}

fn time_window(session: &XvfbSession, scale: usize, measurements: &mut Measurements) {
    let (data_directory, path) =
        (DataDirectory::from_root(NativePlatform::new(), session.get_path("home")), session.get_path("a.wgsl"));
    let history = History::new(&data_directory);
    (0..20 * scale).for_each(|_| drop(history.record_compiled(&path, &generate_scene(scale)).unwrap()));
    let preset = Preset::from_inputs(
        &NativeFileSystem,
        &compile(&generate_scene(scale)).unwrap(),
        &FrameInputs::default(),
        &path,
    );
    for number in 0..100 * scale {
        let mut preset = preset.clone();
        preset.time = number as f64;
        preset
            .save_new(&data_directory.get_presets_directory().join(format!("{number}.toml")), &data_directory)
            .unwrap();
    }

    let read_row = |(start, length): PixelRow| session.read_pixels(start, (length, 1));
    let is_drawn = |row| read_row(row).iter().filter(|pixel| **pixel & 0xff > 0x40).count() > 20;
    let (mut process, mut starts) = (None, Vec::new());
    for _ in 0..3 {
        drop(process.take());
        wait_until("the window to close", || !is_drawn(VIEWPORT));
        fs::write(&path, generate_scene(scale)).unwrap();
        let start_time = Instant::now();
        process = Some(ChildGuard(session.create_marchpad_command("a.wgsl").spawn().unwrap()));
        let wait_until_drawn = |row| {
            wait_until("the start", || is_drawn(row));
            start_time.elapsed()
        };
        starts.push([wait_until_drawn(MENUS), wait_until_drawn(VIEWPORT), wait_until_drawn(PRESET_LIST)]);
    }
    for (index, name) in
        ["Start, to the panels", "Start, to the image", "Start, to a preset's thumbnail"].iter().enumerate()
    {
        measurements.record_median(name, 3, |run| starts[run][index]);
    }
    let process = process.unwrap();

    // Waits for the work of the previous input to finish before it times the next.
    let measure_response = |input: &str, row: PixelRow| {
        wait_until_idle(&process);
        let (before, start_time) = (read_row(row), Instant::now());
        let mut xdotool = session.create_command("xdotool");
        let _input = ChildGuard(xdotool.args(input.split(' ')).stdout(Stdio::null()).spawn().unwrap());
        wait_until(input, || read_row(row) != before);
        let elapsed = start_time.elapsed();
        sleep(Duration::from_millis(150));
        elapsed
    };
    session.run_xdotool("mousemove 400 85 sleep 0.2 click 1");
    measurements.record_median("A key", 6, |run| measure_response(["key x", "key BackSpace"][run % 2], FIRST_LINE));
    session.run_xdotool("key Down");
    measurements.record_median("Completion", 5, |_| {
        let elapsed = measure_response("key ctrl+space", UNDER_THE_SECOND_LINE);
        session.run_xdotool("key Escape");
        elapsed
    });
    measurements.record_median("A slider, to the image", 4, |run| {
        measure_response(&format!("mousemove {} 98 click 1", [1260, 1060][run % 2]), VIEWPORT)
    });
    measurements.record_median("An outside edit, to the image", 3, |run| {
        wait_until_idle(&process);
        // The shapes turn green, red, and green again.
        let paint =
            format!("fn paint(p: vec3f) -> vec3f {{ return vec3f({}); }}", ["0, 1, 0", "1, 0, 0", "0, 1, 0 + 0"][run]);
        fs::write(&path, generate_scene(scale) + &paint).unwrap();
        let is_painted = |pixel: &u32| {
            let [_, red, green, _] = pixel.to_be_bytes();
            if run == 1 { red / 4 > green } else { green / 4 > red }
        };
        wait_until("the edit", || read_row(VIEWPORT).iter().any(is_painted))
    });
    measurements.record_median("The first click on the image, to its ray", 1, |_| {
        wait_until_idle(&process);
        session.run_xdotool("mousemove 760 100 click 1");
        wait_until("the ray", || read_row(RAY_DIAGRAM).iter().all(|pixel| pixel & 0xff > 0x18))
    });
    measurements.record_median("Another ray", 4, |run| {
        measure_response(&format!("mousemove {} 330 click 1", [760, 560][run % 2]), RAY_TITLE)
    });
    session.run_xdotool("key Escape");
    measurements
        .record_median("Showing the history, or the presets", 4, |_| measure_response("key ctrl+shift+h", PRESET_LIST));
    measurements.0.push(("Peak memory", format!("{} MiB", process.read_status_field("VmHWM") / 1024)));
}

fn wait_until_idle(process: &ChildGuard) {
    let mut before = 0;
    while std::mem::replace(&mut before, read_cpu_ticks(process)) != before {
        sleep(Duration::from_millis(800));
    }
}
