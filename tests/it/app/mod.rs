//! `Playground` on the in-memory platform, with real threads and a GPU adapter, but no window. Only a test that also
//! runs the command line has its files on disk.

mod device_loss;
mod editing;
mod file_dialogs;
mod preset_loading;
mod presets;
mod pruning;
mod quit;
mod safety;
mod sliders;
mod slow_builds;
mod undo;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use glam::UVec2;
use marchpad::{
    app::{Command, ExportKind, ImageExportSettings, Options, Playground, ThumbnailKey},
    export::ExportFormat,
    gpu::{Gpu, Image, Pixels},
    shader::Value,
};
use pollster::FutureExt;

use crate::{program::create_pixel_shader, test_directory::TestDirectory};

/// Timeout of every wait. Only a failing test reaches it.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(60);
/// How often a wait checks its condition.
pub const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Returns a shader that fills the frame with `red` (0 to 255) in the red channel.
pub fn create_red_shader(red: u8) -> String {
    create_pixel_shader(&format!("return vec4f({red}.0 / 255.0, 0.0, 0.0, 1.0);"))
}

/// Outputs `level` in red, and `far` (the time integral of `speed`) in green.
pub const INTEGRATOR_SHADER: &str = "const level = 0.2; // @slider 0..1
const speed = 0.0; // @slider 0..9
const far = 0.0; // @integrate speed wrap 1
fn pixel(frag: vec2f) -> vec4f { return vec4f(level, far, 0.0, 1.0); }
";

pub fn start_playground(directory: &TestDirectory, file: impl AsRef<Path>) -> Playground {
    attach_and_start(directory, file, Gpu::new_headless().block_on().unwrap().into())
}

fn attach_and_start(directory: &TestDirectory, file: impl AsRef<Path>, gpu: Arc<Gpu>) -> Playground {
    let mut playground =
        Playground::start(file.as_ref(), directory.data_directory.clone(), Options::default(), Arc::new(|| {}))
            .unwrap();
    playground.attach_gpu(gpu, Duration::from_millis(16));
    playground.run_command(Command::Resize(UVec2::new(64, 36)));
    playground
}

/// Opens `text` as `a.wgsl`, and waits for the first frame or compile error.
fn open_playground(directory: &TestDirectory, text: &str) -> Playground {
    let mut playground = start_playground(directory, directory.write_file("a.wgsl", text));
    playground.wait_until("the first compile", |playground| !playground.is_compiling());
    playground
}

/// Returns the command that exports an 8×8 PNG to `path`.
fn create_export_command(path: PathBuf) -> Command {
    let settings = ImageExportSettings {
        format: ExportFormat::Png,
        size: UVec2::splat(8),
        sample_count: 1,
        time: 0.0,
        animation: None,
        embeds_preset: false,
    };
    Command::Export(ExportKind::Image(settings), Some(path))
}

pub trait PlaygroundTestExt {
    /// Requests a thumbnail on each update, as a panel does, and returns its first pixel.
    fn wait_for_thumbnail(&mut self, key: &ThumbnailKey) -> [u8; 4];
    fn wait_until(&mut self, description: &str, condition: impl FnMut(&Playground) -> bool);
    fn get_pixels(&self) -> Option<&Pixels>;
    fn get_param_value(&self, name: &str) -> f64;
    fn set_param_value(&mut self, name: &str, number: f64);
    fn get_error_line(&self) -> Option<usize>;

    fn get_first_pixel(&self) -> Option<[u8; 4]> {
        self.get_pixels().map(|pixels| pixels.get_pixel(0, 0))
    }

    #[track_caller]
    fn wait_for_red_channel(&mut self, red: u8) {
        self.wait_until(&format!("red {red}"), |playground| {
            playground.get_first_pixel().is_some_and(|color| color[0] == red)
        });
    }
}

impl PlaygroundTestExt for Playground {
    #[track_caller]
    fn wait_for_thumbnail(&mut self, key: &ThumbnailKey) -> [u8; 4] {
        let start_time = Instant::now();
        while self.get_thumbnails().get(key).is_none() {
            assert!(start_time.elapsed() < WAIT_TIMEOUT, "timed out waiting for the thumbnail of {key:?}");
            self.run_command(Command::RequestThumbnail(key.clone()));
            std::thread::sleep(POLL_INTERVAL);
            self.update();
        }
        self.get_thumbnails().get(key).flatten().expect("the thumbnail should render").get_pixel(0, 0)
    }

    #[track_caller]
    fn wait_until(&mut self, description: &str, mut condition: impl FnMut(&Playground) -> bool) {
        let start_time = Instant::now();
        loop {
            self.update();
            if condition(self) {
                return;
            }
            let (color, diagnostics) = (self.get_first_pixel(), self.get_shader().get_diagnostics());
            assert!(
                start_time.elapsed() < WAIT_TIMEOUT,
                "timed out waiting for {description}: {color:?} {diagnostics:?} {:?}",
                self.get_notifications().get_newest()
            );
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    fn get_pixels(&self) -> Option<&Pixels> {
        match &self.get_viewport().get_last_result()?.frame.image {
            Image::Pixels(pixels) => Some(pixels),
            Image::Texture(_) => None,
        }
    }

    fn get_param_value(&self, name: &str) -> f64 {
        let control = self.get_shader().get_program().unwrap().find_control(name);
        let params = self.get_inputs().params;
        control.map_or_else(|| &params[name], |control| control.get_value(&params)).get_components()[0]
    }

    fn set_param_value(&mut self, name: &str, number: f64) {
        self.run_command(Command::SetValue(name.into(), Value::Number(number)));
    }

    fn get_error_line(&self) -> Option<usize> {
        let diagnostics = self.get_shader().get_diagnostics();
        Some(
            diagnostics
                .list
                .first()
                .filter(|diagnostic| diagnostic.is_error())?
                .get_location(&diagnostics.sources)?
                .line,
        )
    }
}
