//! `marchpad check`

use std::{
    cell::LazyCell,
    path::{Path, PathBuf},
};

use glam::UVec2;
use pollster::FutureExt;
use serde_json::json;

use super::{
    CliResult,
    frame_args::FrameInputArgs,
    input::{self, LoadedShader},
};
use crate::{
    gpu::{Gpu, OffscreenRenderer, RenderMode},
    shader::{Diagnostic, Location},
    storage::{FileError, OpenedFile},
};

/// A valid shader is also rendered at this size, which detects most infinite loops, and its SDF is validated.
const TEST_RENDER_SIZE: UVec2 = UVec2::new(160, 90);

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    #[arg(help = tr_static!("Shaders, presets, or the names of built-in ones", "シェーダー、プリセット、または内蔵のものの名前"))]
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    frame_inputs: FrameInputArgs,
    #[arg(help = tr_static!("Print one JSON array, with an object for each FILE", "FILE ごとのオブジェクトを 1 つの JSON 配列で出力します"))]
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    pub fn run(self) -> CliResult {
        let mut renderer = LazyCell::new(|| {
            let gpu = Gpu::new_headless().block_on().inspect_err(|error| {
                eprintln!(
                    "{}",
                    tr!(
                        "warning: shaders are validated but not run: {error}",
                        "warning: シェーダーは検査しますが、実行はできません: {error}"
                    )
                )
            });
            gpu.ok().map(|gpu| OffscreenRenderer::new(&gpu))
        });
        let (mut results, mut failure_count) = (Vec::new(), 0);
        for file in &self.files {
            let check_result = self.frame_inputs.source.open_shader(file).map(|opened| {
                let diagnostics = LoadedShader::compile(&opened)
                    .map(|input| run_render_checks(input, &self.frame_inputs, &mut renderer));
                (opened, diagnostics.unwrap_or_else(|errors| errors))
            });
            let is_ok =
                check_result.as_ref().is_ok_and(|(_, diagnostics)| !diagnostics.iter().any(Diagnostic::is_error));
            failure_count += usize::from(!is_ok);
            match &check_result {
                _ if self.json => results.push(to_json(file, is_ok, &check_result)),
                Ok((opened, diagnostics)) => eprint!("{}", input::format_diagnostics(opened, diagnostics)),
                Err(error) => eprintln!("{error}"),
            }
            if is_ok && !self.json {
                super::print_line(tr!("{}: ok", "{}: 問題ありません", file.display()))?;
            }
        }
        if self.json {
            super::print_line(json!(results))?;
        }
        if failure_count > 0 {
            Err(tr!("{failure_count} of {} failed", "{} 件のうち {failure_count} 件に問題があります", self.files.len())
                .into())
        } else {
            Ok(())
        }
    }
}

fn run_render_checks(
    mut input: LoadedShader,
    frame_inputs: &FrameInputArgs,
    renderer: &mut Option<OffscreenRenderer>,
) -> Vec<Diagnostic> {
    let job = match frame_inputs.create_job(&mut input, TEST_RENDER_SIZE) {
        Ok(job) => job,
        Err(error) => return [vec![error], input.warnings].concat(),
    };
    let field_diagnostics = renderer.as_mut().map(|renderer| {
        renderer.render_image(&job, RenderMode::Direct).block_on().and_then(|_| renderer.check_field(&job).block_on())
    });
    let field_diagnostics = field_diagnostics.transpose().unwrap_or_else(|error| Some(vec![error.into_diagnostic()]));
    field_diagnostics.into_iter().flatten().chain(input.warnings).collect()
}

fn to_json(
    file: &Path,
    is_ok: bool,
    check_result: &Result<(OpenedFile, Vec<Diagnostic>), FileError>,
) -> serde_json::Value {
    let create_entry = |file: String, location: Option<Location>, diagnostic: &Diagnostic| {
        json!({
            "file": file,
            "line": location.map(|location| location.line),
            "column": location.map(|location| location.column),
            "severity": if diagnostic.is_error() { "error" } else { "warning" },
            "message": diagnostic.message,
            "notes": diagnostic.notes,
            "advice": diagnostic.hint,
        })
    };
    let create_file_entry = |error: &FileError, create_diagnostic: fn(String) -> Diagnostic| {
        let location = error.position.map(|(line, column)| Location { line, column });
        create_entry(error.path.display().to_string(), location, &create_diagnostic(error.kind.to_string()))
    };
    let diagnostics = match check_result {
        Ok((opened, shader_diagnostics)) => {
            let sources = input::create_source_set(opened);
            let preset_warnings = input::get_preset_warnings(opened).iter();
            (shader_diagnostics.iter().map(|diagnostic| {
                create_entry(
                    diagnostic.get_file(&sources).name.to_string(),
                    diagnostic.get_location(&sources),
                    diagnostic,
                )
            }))
            .chain(preset_warnings.map(|warning| create_file_entry(warning, Diagnostic::new_warning)))
            .collect()
        }
        Err(error) => vec![create_file_entry(error, Diagnostic::new_error)],
    };
    json!({ "file": file.display().to_string(), "ok": is_ok, "diagnostics": diagnostics })
}
