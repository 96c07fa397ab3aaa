//! The subcommands: output, messages and exit codes.

use crate::{
    program::{create_pixel_shader, run_process},
    test_directory::{TestDirectory, read_file},
};

#[test]
fn new_creates_a_valid_shader_and_never_overwrites_a_file() {
    let directory = TestDirectory::new();
    assert_eq!(directory.run_marchpad("new ball").assert_exit(0, &[]).stdout, "ball.wgsl\n");
    assert_eq!(directory.run_marchpad("check ball.wgsl").assert_exit(0, &[]).stdout, "ball.wgsl: ok\n");
    let path = directory.write_file("ball.wgsl", "mine");
    directory.run_marchpad("new ball.wgsl").assert_exit(1, &["ball.wgsl", "exists"]);
    assert_eq!(read_file(path), "mine");
}

#[test]
fn new_from_a_preset_writes_its_values_into_the_text() {
    let directory = TestDirectory::new();
    directory.run_marchpad("new grey.wgsl --from classic").assert_exit(0, &[]);
    assert_eq!(directory.render_image("grey.wgsl --size 32x18"), directory.render_image("classic --size 32x18"));
}

#[test]
fn check_gives_the_line_and_the_column_in_characters_with_advice() {
    let directory = TestDirectory::new();
    directory.write_file(
        "a.wgsl",
        format!("// 距離関数\n\n\n\n\n{}", create_pixel_shader("/* 色 */ return vec4f(lenght(frag));")),
    );
    directory.run_marchpad("check a.wgsl").assert_exit(1, &["a.wgsl:7:22", "`length`"]);
    let report =
        directory.run_marchpad("check a.wgsl lattice missing.wgsl --json").assert_exit(1, &["2 of 3"]).parse_json();
    let first = &report[0]["diagnostics"][0];
    assert_eq!((first["line"].as_u64(), first["column"].as_u64()), (Some(7), Some(22)));
    assert_eq!([0, 1, 2].map(|index| report[index]["ok"] == true), [false, true, false]);
}

#[test]
fn check_fails_on_an_infinite_loop_and_succeeds_with_a_warning() {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", create_pixel_shader("loop {}\nreturn vec4f();"));
    directory.run_marchpad("check a.wgsl").assert_exit(1, &["a.wgsl:2:1"]);
    directory.write_file("b.wgsl", "fn scene(p: vec3f) -> f32 {\nreturn length(p % 8.0 - 4.0) - 1.0; }");
    directory.run_marchpad("check b.wgsl").assert_exit(0, &["warning", "b.wgsl:2:", "floor_mod"]);
}

#[test]
fn an_invalid_input_file_is_reported_with_its_cause() {
    let directory = TestDirectory::new();
    directory.render_image("starter --size 8x8");
    directory.write_file("directory/a", "");
    directory.write_file("empty.wgsl", "");
    directory.write_file("bad.toml", "version = 1\nshader = \"builtin:lattice\"\n[params]\nsmin_k = nan\n");
    for (file, cause) in [
        ("out.png", "PNG"),
        ("directory", "directory"),
        ("empty.wgsl", "empty"),
        ("bad.toml", "bad.toml:4:"),
        ("latice", "lattice"),
    ] {
        directory.run_marchpad(&format!("render {file} -o a.png")).assert_exit(1, &[file, cause]);
    }
    assert!(!directory.get_path("a.png").exists() && !directory.data_directory.get_root().exists());
}

#[test]
fn a_usage_error_exits_2_and_an_invalid_slider_exits_1() {
    let directory = TestDirectory::new();
    for arguments in
        ["", "-o a.wgsl", "-o a.png --size 0x4", "-o a.png --size 99999x4", "-o a.png --time nan", "-o a.png --set k"]
    {
        directory.run_marchpad(&format!("render lattice {arguments}")).assert_exit(2, &["error"]);
    }
    directory.run_marchpad("render lattice -o a.png --set k=1").assert_exit(1, &["no slider `k`", "smin_k"]);
    directory.run_marchpad("render lattice -o a.png --set lit=1").assert_exit(1, &["`lit` takes"]);
}

#[test]
fn a_file_takes_precedence_over_a_built_in_of_the_same_name() {
    let directory = TestDirectory::new();
    directory.write_file("lattice", create_pixel_shader("return vec4f(1.0);"));
    assert_eq!(directory.render_image("lattice --size 1x1").get_pixel(0, 0), [255; 4]);
}

#[test]
fn bench_times_one_file_or_all_that_are_built_in() {
    let directory = TestDirectory::new();
    let report =
        directory.run_marchpad("bench classic --size 320x180 --frames 2 --json").assert_exit(0, &[]).parse_json();
    assert!(report["frame_ms"].as_f64().is_some_and(f64::is_normal) && report["pre_pass"] == true, "{report}");
    assert!(report["window_frame_ms"].as_f64().is_some_and(f64::is_normal), "{report}");
    let table = directory.run_marchpad("bench --size 32x18 --frames 1 --no-accel").assert_exit(0, &[]).stdout;
    assert!(
        ["classic", "lattice", "blobs", "compile ms", "frame ms"].iter().all(|word| table.contains(word)),
        "{table}"
    );
}

#[test]
fn without_an_adapter_the_error_names_the_remedy() {
    let remedy = if cfg!(target_os = "macos") { "Metal" } else { "Install" };
    let mut command = TestDirectory::new().create_command("render lattice -o a.png");
    run_process(command.current_dir(".").env("WGPU_BACKEND", "webgpu"))
        .assert_exit(1, &["no usable graphics adapter", remedy]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_message_points_to_render() {
    TestDirectory::new().run_marchpad("").assert_exit(1, &["no window can be opened", "marchpad render"]);
}

#[test]
fn completions_include_subcommands_and_options() {
    let script = TestDirectory::new().run_marchpad("completions bash").assert_exit(0, &[]).stdout;
    assert!(["render", "--no-accel", "--lang"].iter().all(|word| script.contains(word)));
}

#[test]
fn misleading_arguments_are_rejected_and_slice_implies_the_slice_view() {
    let directory = TestDirectory::new();
    directory.run_marchpad("new n.frag").assert_exit(1, &["n.frag", "GLSL", ".wgsl"]);
    assert!(!directory.get_path("n.frag").exists());
    directory.run_marchpad("render starter --mouse 640,360 -o a.png").assert_exit(2, &["from 0 to 1"]);
    let render_slice = |view| directory.render_image(&format!("starter --size 16x16 --slice y=0.1 {view}")).rgba;
    assert!(render_slice("") == render_slice("--view slice") && render_slice("") != render_slice("--view shaded"));
}

#[test]
fn a_misspelled_subcommand_gets_a_suggestion() {
    let directory = TestDirectory::new();
    for (arguments, suggestion) in [("rendr x", "'render'"), ("docter", "'doctor'"), ("Check a.wgsl --json", "'check'")]
    {
        directory.run_marchpad(arguments).assert_exit(2, &["similar subcommand", suggestion]);
    }
    directory.run_marchpad("--lang ja lessons list").assert_exit(2, &["もしかして: lesson"]);
    directory.write_file("rendr", "");
    directory.run_marchpad("rendr --size 0x0").assert_exit(2, &["each side"]);
}

#[test]
fn every_help_has_examples_that_work() {
    let (mut commands, mut command_count) = (vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let directory = TestDirectory::new();
        let help = directory.run_marchpad(&format!("{command} --help")).assert_exit(0, &[]).stdout;
        let get_section_lines =
            |title| help.split("\n\n").filter_map(move |part| part.strip_prefix(title)).flat_map(str::lines);
        let names: Vec<_> =
            get_section_lines("Commands:\n").filter_map(|line| line.split_whitespace().next()).collect();
        commands.extend(names.iter().filter(|name| **name != "help").map(|name| format!("{command} {name}")));

        let examples: Vec<_> =
            get_section_lines("Examples:\n").map(|line| line.strip_prefix("  marchpad").unwrap()).collect();
        assert!(examples.iter().any(|example| example.starts_with(&command)), "{help}");
        for example in examples {
            let opens_window = command.is_empty() && !example.split(' ').any(|word| names.contains(&word));
            let (code, phrase) = match example {
                // Only on Linux does removing the display variables prevent the window from opening.
                _ if opens_window && !cfg!(target_os = "linux") => continue,
                _ if opens_window => (1, "no window can be opened"),
                _ if example.starts_with(" lesson check") => (1, "not passed"),
                _ => (0, ""),
            };
            directory.run_marchpad(example.split('>').next().unwrap()).assert_exit(code, &[phrase]);
        }
        command_count += 1;
    }
    assert!(command_count >= 18, "{command_count}");
}

#[test]
fn check_uses_the_given_time_slider_values_and_saved_source() {
    let directory = TestDirectory::new();
    let text =
        "const k = 1.0; // @slider 1..9\nfn scene(p: vec3f) -> f32 { return (k + frame.time) * (length(p) - 1.0); }";
    directory.write_file("a.wgsl", text);
    assert_eq!(directory.run_marchpad("check a.wgsl").assert_exit(0, &[]).stderr, "");
    for option in ["--time 2", "--set k=3"] {
        directory.run_marchpad(&format!("check a.wgsl {option}")).assert_exit(0, &["a.wgsl:2:", "warning"]);
    }
    let report =
        directory.run_marchpad("check lattice a.wgsl --set k=1 --json").assert_exit(1, &["1 of 2"]).parse_json();
    assert!(report[0]["diagnostics"][0]["message"].as_str().unwrap().contains("no slider `k`"), "{report}");

    directory.write_file("a.toml", format!("version = 1\nshader = 'a.wgsl'\nsource = '''{text}\n'''"));
    directory.run_marchpad("check a.toml").assert_exit(0, &["`--as-saved`"]);
    assert_eq!(directory.run_marchpad("check a.toml --as-saved").assert_exit(0, &[]).stderr, "");
}
