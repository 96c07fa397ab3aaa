//! PNG files with an embedded preset.

use std::fs;

use marchpad::{
    platform::native::NativeFileSystem,
    storage::{self, ShaderOrigin, png::read_embedded_preset},
};

use super::create_directory_with_shader;
use crate::program::read_png;

const SHADER: &str = "// 色の \"\"\" テスト
const red = 0.2; // @slider 0..1
const drift = 0.0; // @integrate red
fn pixel(frag: vec2f) -> vec4f { return vec4f(red, drift, frame.mouse.x * frame.time, 1.0); }";

#[test]
fn an_embedded_preset_reproduces_its_image_after_the_shader_changes_or_is_deleted() {
    let directory = create_directory_with_shader(SHADER);
    let mut command =
        directory.create_command("render --size 4x4 --set red=0.4 --time 2 --mouse 0.1,0 --embed -o kept.png");
    crate::program::run_process(command.arg(directory.get_path("a.wgsl"))).assert_exit(0, &[]);
    let png_path = directory.get_path("kept.png");
    assert_eq!(read_png(&png_path).get_pixel(0, 0), [102, 204, 51, 255]);
    let preset = read_embedded_preset(&NativeFileSystem, &png_path).unwrap();
    assert!(preset.contains("shader = \"a.wgsl\"") && !preset.contains(directory.root.to_str().unwrap()), "{preset}");
    assert_eq!(
        storage::open_shader(&NativeFileSystem, &png_path).unwrap().origin,
        ShaderOrigin::File(directory.get_path("a.wgsl"))
    );

    directory.write_file("a.wgsl", super::CLOCK_SHADER);
    assert_eq!(directory.render_image("kept.png --size 4x4"), read_png(&png_path));
    fs::remove_file(directory.get_path("a.wgsl")).unwrap();
    assert_eq!(directory.render_image("kept.png --size 4x4"), read_png(&png_path));
    assert_eq!(storage::open_shader(&NativeFileSystem, &png_path).unwrap().text, SHADER);
    directory.run_marchpad("check kept.png").assert_exit(0, &[]);
    directory.run_marchpad("new b.wgsl --from kept.png").assert_exit(0, &[]);
    assert!(directory.run_marchpad("export kept.png").assert_exit(0, &[]).stdout.contains("const red = 0.4;"));
}

#[test]
fn each_frame_of_a_sequence_embeds_its_own_time() {
    let directory = create_directory_with_shader(SHADER);
    directory.run_marchpad("render a.wgsl --size 4x4 --duration 1 --fps 2 --embed -o a.png").assert_exit(0, &[]);
    assert_eq!(directory.render_image("a-0001.png --size 4x4"), directory.render_image("a.wgsl --size 4x4 --time 0.5"));
}

#[test]
fn embedding_is_opt_in_and_an_embedded_source_is_not_silently_overwritten() {
    let directory = create_directory_with_shader(SHADER);
    directory.render_image("a.wgsl --size 4x4");
    directory.run_marchpad("check out.png").assert_exit(1, &["a PNG image"]);
    directory.render_image("a.wgsl --size 4x4 --embed");
    directory.run_marchpad("render out.png -o ./out.png").assert_exit(1, &["--embed"]);
    assert_eq!(directory.render_image("out.png --size 8x8 --embed").size.x, 8);

    let bytes = fs::read(directory.get_path("out.png")).unwrap();
    directory.write_file("cut.png", &bytes[..80]);
    directory.run_marchpad("check cut.png").assert_exit(1, &["a PNG image"]);
}

#[test]
fn an_embedded_preset_includes_the_input_images() {
    let directory = super::create_directory_with_image();
    directory.run_marchpad("render in/a.wgsl --size 4x4 --embed -o in/kept.png").assert_exit(0, &[]);
    directory.write_file("in/wood.png", "changed");
    assert_eq!(directory.render_image("in/kept.png --size 4x4"), read_png(&directory.get_path("in/kept.png")));

    directory.run_marchpad("new in/b.wgsl --from in/kept.png").assert_exit(1, &["wood.png", "another directory"]);
    assert!(!directory.get_path("in/b.wgsl").exists());
    directory.run_marchpad("new out/b.wgsl --from in/kept.png").assert_exit(0, &["wood.png was copied"]);
    assert_eq!(directory.render_image("out/b.wgsl --size 4x4"), read_png(&directory.get_path("in/kept.png")));
}
