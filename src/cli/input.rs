//! Compiles an opened FILE to a program and its inputs, and formats diagnostics for the terminal.

use glam::UVec2;

use crate::{
    gpu::{RenderError, RenderJob},
    platform::native::NativeFileSystem,
    revision::Versioned,
    shader::{self, Diagnostic, FrameInputs, Program, SourceSet, Value},
    storage::{FileError, OpenedFile, Preset, ShaderOrigin},
};

pub(super) struct LoadedShader {
    pub program: Versioned<Program>,
    pub inputs: FrameInputs,
    pub warnings: Vec<Diagnostic>,
}

impl LoadedShader {
    pub fn compile(opened: &OpenedFile) -> Result<Self, Vec<Diagnostic>> {
        let mut program = shader::compile(create_source_set(opened))?;
        opened.load_images(&NativeFileSystem, &mut program)?;
        let (inputs, skipped) =
            opened.preset.as_ref().map(|preset| preset.resolve_inputs(&program)).unwrap_or_default();
        let mut warnings = program.get_warnings().to_vec();
        if opened.is_lossy {
            warnings.push(Diagnostic::new_warning(tr_static!(
                "the file is not UTF-8, so some characters could not be read",
                "ファイルが UTF-8 ではないため、読めない文字がありました"
            )));
        }
        let saved_source = opened.preset.as_ref().and_then(|preset| preset.get_saved_source());
        if saved_source.is_some_and(|saved_source| crate::storage::normalize_line_endings(&saved_source) != opened.text)
        {
            warnings.push(Diagnostic::new_warning(tr_static!(
                "the shader has changed since the preset was saved; `--as-saved` draws the stored source",
                "プリセットの保存後にシェーダーが変わっています。`--as-saved` で、保存されたソースを描けます"
            )));
        }
        if let (Some(preset), ShaderOrigin::File(shader)) = (&opened.preset, &opened.origin) {
            warnings.extend(preset.find_changed_images(&NativeFileSystem, shader).into_iter().map(|name| {
                Diagnostic::new_warning(tr!(
                    "the image {name} has changed since the preset was saved; `--as-saved` draws the stored one",
                    "プリセットの保存後に画像 {name} が変わっています。`--as-saved` で、保存された画像を使えます"
                ))
            }));
        }
        if !skipped.is_empty() {
            let message = tr!(
                "the preset sets what the shader has since removed or retyped: {}",
                "プリセットの値のうち、次のものはシェーダーから削除されたか、型が変わっています: {}",
                Preset::describe_skipped(&skipped, &program)
            );
            warnings.push(Diagnostic::new_warning(message));
        }
        Ok(Self { program: program.into(), inputs, warnings })
    }

    /// [`Self::compile`], with errors as one message.
    pub fn compile_or_report(opened: &OpenedFile) -> Result<Self, String> {
        Self::compile(opened).map_err(|errors| format_diagnostics(opened, &errors))
    }

    pub fn apply_overrides(&mut self, overrides: &[(String, Value)]) -> Result<(), Diagnostic> {
        for (name, value) in overrides {
            let Some(control) = self.program.find_control(name) else {
                let names: Vec<_> = self.program.get_controls().iter().map(|control| control.name.as_str()).collect();
                let known_names = if names.is_empty() { tr_static!("none", "なし").into() } else { names.join(", ") };
                return Err(Diagnostic::new_error(tr!(
                    "there is no slider `{name}`; it has {known_names}",
                    "`{name}` というスライダーはありません（あるスライダー: {known_names}）"
                )));
            };
            if !control.get_type().can_represent(value) {
                let type_description = control.get_type().get_description();
                return Err(Diagnostic::new_error(tr!(
                    "`{name}` takes {type_description}",
                    "`{name}` に指定できるのは、{type_description}です"
                )));
            }
            self.inputs.params.insert(name.clone(), value.clone());
        }
        Ok(())
    }

    pub fn create_job(&self, time: Option<f64>, size: UVec2) -> RenderJob {
        let mut inputs = self.inputs.clone();
        inputs.seek_to(&self.program, time.unwrap_or(inputs.time));
        RenderJob::new(self.program.clone(), inputs, size)
    }

    pub fn format_error(&self, error: impl Into<RenderError>) -> String {
        error.into().into_diagnostic().format_for_terminal(self.program.get_sources())
    }
}

/// The files that `opened` is compiled from, under the names that its diagnostics show.
pub(super) fn create_source_set(opened: &OpenedFile) -> SourceSet {
    SourceSet::new(opened.origin.to_string(), opened.text.as_str())
}

/// The warnings about the preset's own file, if `opened` has a preset.
pub(super) fn get_preset_warnings(opened: &OpenedFile) -> &[FileError] {
    opened.preset.as_ref().map_or(&[], |preset| &preset.warnings)
}

/// The warnings about the preset's file, then `diagnostics`, which are about the shader.
pub(super) fn format_diagnostics(opened: &OpenedFile, diagnostics: &[Diagnostic]) -> String {
    let preset_reports = get_preset_warnings(opened).iter().map(|warning| {
        let position = warning.position.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
        Diagnostic::new_warning(warning.kind.to_string())
            .format_for_terminal(&SourceSet::new(format!("{}{position}", warning.path.display()), ""))
    });
    let sources = create_source_set(opened);
    preset_reports.chain(diagnostics.iter().map(|diagnostic| diagnostic.format_for_terminal(&sources))).collect()
}
