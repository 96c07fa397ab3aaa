//! Each figure runs from a file being closed, or a key being sent, until the X server holds the new pixels.

use std::{
    fs,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use crate::xvfb::{ChildGuard, HEIGHT, WIDTH, XvfbSession, wait_until};

const MARCHPAD_ENTRY: &str = "fn pixel(frag: vec2f) -> vec4f { return colour(frag, frame.resolution, frame.time); }";
const PEER_ENTRY: &str = "struct Given { mouse: vec2f, time: f32 }
    @group(0) @binding(0) var<uniform> given: Given;
    @fragment fn fs_main(@location(0) at: vec2f) -> @location(0) vec4f {
        return colour((at * 0.5 + 0.5) * vec2f(1280.0, 720.0), vec2f(1280.0, 720.0), given.time);
    }";
const SKY_COLORS: [(&str, u32); 3] =
    [("1.0, 0.0, 1.0", 0xff_00ff), ("0.0, 1.0, 1.0", 0x00_ffff), ("1.0, 1.0, 0.0", 0xff_ff00)];

pub fn print_table() {
    println!("| viewer | start ms | code edit ms | numbers only ms |\n|---|---|---|---|");
    for flags in ["", "--scale 1"] {
        let create_viewer_command =
            |session: &XvfbSession| session.create_marchpad_command(&format!("a.wgsl --picture-only {flags}"));
        time_viewer(&format!("marchpad {flags}"), MARCHPAD_ENTRY, create_viewer_command);
    }
    if Command::new("wgsl-playground").arg("--help").output().is_ok() {
        time_viewer("wgsl-playground", PEER_ENTRY, |session| {
            let resize = format!("xdotool search --sync --name 'WGSL Playground' windowsize {WIDTH} {HEIGHT}");
            let mut command = session.create_command("sh");
            command.args(["-c", &format!("{resize} & exec wgsl-playground \"$PWD/a.wgsl\"")]);
            command.stdout(Stdio::null()).stderr(Stdio::null());
            command
        });
    }
    time_default_window();
    time_keys_with_slow_shader();
}

fn compute_percentile_ms(mut times: Vec<Duration>, percent: usize) -> f64 {
    times.sort();
    times[times.len() * percent / 100].as_secs_f64() * 1e3
}

fn time_viewer(name: &str, entry: &str, viewer: impl Fn(&XvfbSession) -> Command) {
    let session = XvfbSession::new();
    let mut save_count = 0;
    // The random literal defeats every cache. Each of the `term_count` terms changes the code: it depends on the pixel,
    // since a constant expression would be evaluated on the CPU and need no compile.
    let mut save_shader = |term_count: usize| {
        save_count += 1;
        let (sky, pixel) = SKY_COLORS[save_count % SKY_COLORS.len()];
        let size = format!("({:.6}{})", 0.99 + 0.0099 * fastrand::f64(), " + 0.0 * q.x".repeat(term_count));
        let text = include_str!("lattice.wgsl").replace("SIZE", &size).replace("SKY", sky);
        fs::write(session.get_path("a.wgsl"), text + entry).unwrap();
        pixel
    };
    let is_sky_visible =
        |sky| [150, 300, 360].iter().any(|&y| session.read_pixels((0, y), (WIDTH as usize, 1)).contains(&sky));

    let (mut process, mut starts) = (None, Vec::new());
    for _ in 0..7 {
        drop(process.take());
        sleep(Duration::from_millis(500));
        let (sky, start_time) = (save_shader(0), Instant::now());
        process = Some(ChildGuard(viewer(&session).spawn().unwrap()));
        wait_until("the first frame", || is_sky_visible(sky));
        starts.push(start_time.elapsed());
    }
    let [numbers, code] = [0, 1].map(|growth: usize| {
        let time_edit = |iteration: usize| {
            sleep(Duration::from_millis(fastrand::u64(1100..1600)));
            let sky = save_shader(growth * iteration);
            wait_until("the edit", || is_sky_visible(sky))
        };
        compute_percentile_ms((1..=15).map(time_edit).collect(), 50)
    });
    println!("| {name} | {:.0} | {code:.0} | {numbers:.0} |", compute_percentile_ms(starts, 50));
}

fn time_default_window() {
    let session = XvfbSession::new();
    let process = ChildGuard(session.create_marchpad_command("").spawn().unwrap());
    sleep(Duration::from_secs(4));
    let (row, start_time, mut frame_count) = (|| session.read_pixels((600, 200), (300, 1)), Instant::now(), 0);
    while start_time.elapsed() < Duration::from_secs(5) {
        let before = row();
        wait_until("a frame", || row() != before);
        frame_count += 1;
    }
    println!(
        "\ndefault window: {} frames a second, {} MiB",
        frame_count / 5,
        process.read_status_field("VmHWM") / 1024
    );

    session.run_xdotool("key ctrl+p sleep 3");
    let before = read_cpu_ticks(&process);
    sleep(Duration::from_secs(10));
    println!("paused: {:.1}% of a core", f64::from(read_cpu_ticks(&process) - before) / 10.0);
}

fn time_keys_with_slow_shader() {
    let session = XvfbSession::new();
    let generate_shader = |iteration_count: f64| {
        format!(
            "// \nfn pixel(frag: vec2f) -> vec4f {{\nvar x = frag.x;\n\
             for (var i = 0; i < {iteration_count:.0}; i++) {{ x = sin(x) + frame.time; }}\nreturn vec4f(fract(x)); }}"
        )
    };
    fs::write(session.get_path("a.wgsl"), generate_shader(500.0)).unwrap();
    let timing = session.create_marchpad_command("bench a.wgsl --frames 1 --json").output().unwrap();
    assert!(timing.status.success(), "`marchpad bench` failed: {}", timing.status);
    let frame_ms = serde_json::from_slice::<serde_json::Value>(&timing.stdout).unwrap()["frame_ms"].as_f64().unwrap();

    for flags in ["", "--scale 1"] {
        // The viewport is a third of the window, and should take 2 s to render.
        fs::write(session.get_path("a.wgsl"), generate_shader(500.0 * 3.0 * 2000.0 / frame_ms)).unwrap();
        _ = fs::remove_dir_all(session.get_path("home"));
        let _running = ChildGuard(session.create_marchpad_command(&format!("a.wgsl {flags}")).spawn().unwrap());
        session.run_xdotool("sleep 3 mousemove 400 85 sleep 0.2 click 1 sleep 0.5");
        let read_line_pixels = || session.read_pixels((60, 85), (400, 1));
        let time_key_press = |iteration: usize| {
            sleep(Duration::from_millis(fastrand::u64(100..250)));
            let (before, start_time) = (read_line_pixels(), Instant::now());
            let _key = ChildGuard(
                session
                    .create_command("xdotool")
                    .args(["key", "--delay", "0", ["x", "BackSpace"][iteration % 2]])
                    .spawn()
                    .unwrap(),
            );
            wait_until("the glyph", || read_line_pixels() != before);
            let elapsed = start_time.elapsed();
            sleep(Duration::from_millis(40));
            elapsed
        };
        let times: Vec<_> = (0..100).map(time_key_press).collect();
        let [median, p95] = [50, 95].map(|percent| compute_percentile_ms(times.clone(), percent));
        println!("key to glyph under 2 s frames {flags}: median {median:.0} ms, 95th percentile {p95:.0} ms");
    }
}

/// User and system time so far, in hundredths of a second.
pub fn read_cpu_ticks(process: &ChildGuard) -> u32 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", process.0.id())).unwrap();
    stat.split(' ').skip(13).take(2).map(|field| field.parse::<u32>().unwrap()).sum()
}
