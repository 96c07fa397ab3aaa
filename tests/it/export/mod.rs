//! Exports: still images, animations, PNG files with an embedded preset, and standalone WGSL.

mod animation;
mod embed;
mod errors;
mod sources;
mod standalone;
mod tiles;
mod tint;

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::test_directory::TestDirectory;

/// Outputs the time in red, x in green and y in blue.
const CLOCK_SHADER: &str = "fn pixel(frag: vec2f) -> vec4f {
    return vec4f(fract(frame.time), frag / frame.resolution, 1.0);
}";

/// Creates `in/a.wgsl`, which displays the two-color image `in/wood.png`.
fn create_directory_with_image() -> TestDirectory {
    let directory = TestDirectory::new();
    directory
        .write_file("in/wood.png", marchpad::storage::png::encode_png(1, 2, &[200, 0, 0, 255, 0, 90, 0, 255]).unwrap());
    let text = "@group(1) @binding(3) var wood: texture_2d<f32>; // @image wood.png
        fn pixel(frag: vec2f) -> vec4f { return sample_image(wood, frag / frame.resolution); }";
    directory.write_file("in/a.wgsl", text);
    directory
}

fn create_directory_with_shader(text: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    directory
}

/// Returns the direct children of `directory`, hidden ones included, with the bytes of each file.
fn read_directory_contents(directory: &TestDirectory) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(&directory.root).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// Puts the mock ffmpeg, which runs `script`, first on the `PATH` of `command`.
#[cfg(unix)]
fn with_mock_ffmpeg(mut command: std::process::Command, script: &str) -> std::process::Command {
    let mock_directory = crate::program::get_repository_path("tests/it/export/mocks");
    command
        .env("PATH", format!("{}:{}", mock_directory.display(), std::env::var("PATH").unwrap()))
        .env("ENCODE", script);
    command
}
