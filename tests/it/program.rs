//! Runs the built program as a user would, in a temporary directory with no display.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use glam::UVec2;
use marchpad::{gpu::Pixels, storage::png};

use crate::test_directory::TestDirectory;

#[derive(Debug)]
pub struct ProcessOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl ProcessOutput {
    /// Asserts that the exit code is `code`, and that stderr contains each of `phrases`.
    #[track_caller]
    pub fn assert_exit(self, code: i32, phrases: &[&str]) -> Self {
        let is_expected = self.exit_code == Some(code) && phrases.iter().all(|phrase| self.stderr.contains(phrase));
        assert!(is_expected, "expected exit {code} and {phrases:?}, not {:?} and:\n{}", self.exit_code, self.stderr);
        self
    }

    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

pub fn run_process(command: &mut Command) -> ProcessOutput {
    let output = command.output().unwrap();
    let decode_utf8 = |bytes| String::from_utf8(bytes).unwrap();
    ProcessOutput {
        exit_code: output.status.code(),
        stdout: decode_utf8(output.stdout),
        stderr: decode_utf8(output.stderr),
    }
}

pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Reads the shader `tests/cases/<name>`.
pub fn read_case(name: &str) -> String {
    std::fs::read_to_string(get_repository_path("tests/cases").join(name)).unwrap()
}

impl TestDirectory {
    pub fn read_png(&self, name: impl AsRef<Path>) -> Pixels {
        decode_pixels(&self.read_bytes(name))
    }

    /// Returns a marchpad command with `arguments` split at whitespace. Messages are in English unless `arguments` has
    /// a `--lang`.
    pub fn create_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_marchpad"));
        command.args(["--lang", "en"]);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.root)
            .env("MARCHPAD_HOME", self.data_directory.get_root());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn run_marchpad(&self, arguments: &str) -> ProcessOutput {
        run_process(&mut self.create_command(arguments))
    }

    #[track_caller]
    pub fn render_image(&self, arguments: &str) -> Pixels {
        self.run_marchpad(&format!("render {arguments} -o out.png")).assert_exit(0, &[]);
        read_png(&self.get_path("out.png"))
    }
}

pub fn read_png(path: &Path) -> Pixels {
    decode_pixels(&std::fs::read(path).unwrap())
}

fn decode_pixels(png_bytes: &[u8]) -> Pixels {
    let image = png::decode_png(png_bytes).unwrap();
    Pixels { size: UVec2::new(image.width, image.height), rgba: image.rgba.as_chunks().0.to_vec() }
}

#[track_caller]
pub fn render_source(text: &str, arguments: &str) -> Pixels {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    directory.render_image(&format!("a.wgsl {arguments}"))
}

/// Returns a shader whose `pixel` function has `body`, starting on line 2.
pub fn create_pixel_shader(body: &str) -> String {
    format!("fn pixel(frag: vec2f) -> vec4f {{\n{body}\n}}\n")
}

/// Returns the fraction of pixels whose RGB channels all differ by at most `tolerance`.
#[track_caller]
pub fn compute_match_fraction(a: &Pixels, b: &Pixels, tolerance: u8) -> f64 {
    assert_eq!(a.size, b.size);
    let is_match = |(a, b): &(&[u8; 4], &[u8; 4])| (0..3).all(|i| a[i].abs_diff(b[i]) <= tolerance);
    a.rgba.iter().zip(&b.rgba).filter(is_match).count() as f64 / a.rgba.len() as f64
}
