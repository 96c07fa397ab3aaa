//! `marchpad export`

use std::path::PathBuf;

use super::{
    CliResult, arguments,
    input::{self, LoadedShader},
    options::{SliderArgs, SourceArgs},
};
use crate::{export, platform::native::NativeFileSystem, shader};

#[derive(clap::Args)]
pub(super) struct ExportArgs {
    #[arg(help = tr_static!("A shader, a preset, or the name of a built-in one", "シェーダー、プリセット、または内蔵のものの名前"))]
    file: PathBuf,
    #[arg(help = tr_static!("The WGSL file to write [default: standard output]", "書き出す WGSL ファイル [既定: 標準出力]"))]
    #[arg(short, long, value_name = "OUT.wgsl", value_parser = arguments::parse_wgsl_path)]
    output: Option<PathBuf>,
    #[command(flatten)]
    sliders: SliderArgs,
    #[command(flatten)]
    source: SourceArgs,
}

impl ExportArgs {
    pub fn run(self) -> CliResult {
        let opened = self.source.open_shader(&self.file)?;
        let mut input = LoadedShader::compile_or_report(&opened)?;
        eprint!("{}", input::format_diagnostics(&opened, &input.warnings));
        input.apply_overrides(&self.sliders.set).map_err(|error| input.format_error(error))?;
        let Some(output) = &self.output else {
            let text = shader::export_standalone(&input.program, &input.inputs);
            return super::print_line(text.map_err(|error| input.format_error(error))?.trim_end());
        };
        let mut sources = export::list_source_files(
            &NativeFileSystem,
            &input.program,
            opened.get_shader_path().unwrap_or(&self.file),
        );
        sources.push(self.file.clone());
        let result = export::export_standalone_wgsl(&NativeFileSystem, &input.program, &input.inputs, &sources, output);
        report_export_result(result, &input)
    }
}

/// Prints an export's notes, or formats its error.
pub(super) fn report_export_result(
    result: Result<export::ExportOutput, export::ExportError>,
    input: &LoadedShader,
) -> CliResult {
    match result {
        Ok(export_output) => export_output.notes.iter().for_each(|note| eprintln!("{note}")),
        Err(export::ExportError::Render(error)) => return Err(input.format_error(error).into()),
        Err(cancelled @ export::ExportError::Cancelled) => super::progress::exit_interrupted(&cancelled),
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
