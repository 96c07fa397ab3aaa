//! The arguments that specify one frame, shared by every subcommand that renders or inspects one.

use std::{error::Error, path::PathBuf};

use glam::UVec2;

use super::{
    arguments,
    input::{self, LoadedShader},
    options::{SliderArgs, SourceArgs},
};
use crate::{
    gpu::RenderJob,
    shader::Diagnostic,
    storage::{FileError, OpenedFile},
};

#[derive(clap::Args)]
pub(super) struct FrameArgs {
    #[arg(help = tr_static!("A shader, a preset, or the name of a built-in one", "シェーダー、プリセット、または内蔵のものの名前"))]
    pub file: PathBuf,
    #[arg(help = tr_static!("The image's size in pixels", "絵のサイズ（ピクセル）"))]
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = arguments::parse_export_size)]
    pub size: UVec2,
    #[command(flatten)]
    frame_inputs: FrameInputArgs,
}

/// All of a moment but its file and its size.
#[derive(clap::Args)]
pub(super) struct FrameInputArgs {
    #[arg(help = tr_static!("The time in seconds [default: the preset's, or 0]", "時刻（秒） [既定: プリセットの値、なければ 0]"))]
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = arguments::parse_seconds)]
    time: Option<f64>,
    #[arg(help = tr_static!("The pointer, 0..1 with y up [default: the preset's, or 0.5,0.5]", "ポインターの位置。0..1 で y は上向き [既定: プリセットの値、なければ 0.5,0.5]"))]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = arguments::parse_mouse_position)]
    mouse: Option<[f64; 2]>,
    #[command(flatten)]
    sliders: SliderArgs,
    #[command(flatten)]
    pub source: SourceArgs,
}

impl FrameArgs {
    /// Opens and compiles the shader, and prints its warnings.
    pub fn load_job(&self) -> Result<(LoadedShader, RenderJob), Box<dyn Error + Send + Sync>> {
        Ok(self.load_job_from(&self.open_shader()?)?)
    }

    pub fn open_shader(&self) -> Result<OpenedFile, FileError> {
        self.frame_inputs.source.open_shader(&self.file)
    }

    pub fn load_job_from(&self, opened: &OpenedFile) -> Result<(LoadedShader, RenderJob), String> {
        let mut input = LoadedShader::compile_or_report(opened)?;
        eprint!("{}", input::format_diagnostics(opened, &input.warnings));
        let job = self.frame_inputs.create_job(&mut input, self.size).map_err(|error| input.format_error(error))?;
        Ok((input, job))
    }
}

impl FrameInputArgs {
    /// Applies the slider and mouse arguments, and returns the job for the requested time.
    pub fn create_job(&self, input: &mut LoadedShader, size: UVec2) -> Result<RenderJob, Diagnostic> {
        input.apply_overrides(&self.sliders.set)?;
        if let Some(mouse) = self.mouse {
            input.inputs.mouse = mouse;
            // `iMouse` is zero until the first click.
            if input.program.reads_mouse_drag() && input.inputs.press_position == [0.0; 2] {
                input.inputs.set_button(true);
                input.inputs.set_button(false);
                input.inputs.set_click_frame(false);
            }
        }
        Ok(input.create_job(self.time, size))
    }
}
