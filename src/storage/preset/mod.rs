//! A preset: all inputs that determine a frame, in one shareable TOML file.

mod embed;
mod read;
mod warnings;
mod write;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use super::{
    DataDirectory, FileError, builtin,
    image::{self, EmbeddedImages},
};
use crate::{
    platform::FileSystem,
    shader::{FrameInputs, Params, Program, Scalar, Value, View},
};

const VERSION: i64 = 1;
const BUILTIN_PREFIX: &str = "builtin:";

/// The shader that a preset applies to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShaderReference {
    Builtin(String),
    /// Absolute in memory, and relative in the preset file.
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Preset {
    pub shader: ShaderReference,
    pub time: f64,
    pub mouse: [f64; 2],
    pub press_position: [f64; 2],
    pub view: View,
    pub params: Params,
    /// The sum of each `@integrate` constant at `time`.
    pub integrated: BTreeMap<String, f64>,
    pub source: Option<String>,
    pub images: EmbeddedImages,
    /// One warning for each unknown key in the preset file.
    pub warnings: Vec<FileError>,
    /// The sliders that are written without a decimal point.
    integer_params: BTreeSet<String>,
}

impl Preset {
    /// Size limit of a preset; fits the largest shader and the largest image, escaped.
    pub const MAX_BYTES: usize = 32 << 20;

    /// Creates a preset that reproduces the current frame exactly.
    pub fn from_inputs(
        file_system: &dyn FileSystem,
        program: &Program,
        inputs: &FrameInputs,
        shader_path: &Path,
    ) -> Self {
        Self::from_shader_reference(ShaderReference::File(file_system.resolve_path(shader_path)), program, inputs)
    }

    fn from_shader_reference(shader: ShaderReference, program: &Program, inputs: &FrameInputs) -> Self {
        let (controls, integrals) = (program.get_controls().iter(), program.get_integrals().iter());
        let integer_controls =
            controls.clone().filter(|control| matches!(control.get_type().scalar, Scalar::I32 | Scalar::U32));
        Self {
            shader,
            time: inputs.time,
            mouse: inputs.mouse,
            press_position: inputs.press_position,
            images: EmbeddedImages::from_program(program),
            view: inputs.view,
            params: controls.map(|control| (control.name.clone(), control.get_value(&inputs.params).clone())).collect(),
            integrated: integrals.map(|integral| (integral.name.clone(), integral.get_sum(&inputs.params))).collect(),
            source: Some(program.get_text().to_string()),
            warnings: Vec::new(),
            integer_params: integer_controls.map(|control| control.name.clone()).collect(),
        }
    }

    /// Returns the inputs for `program`, and the names skipped because `program` removed them or changed their type.
    pub fn resolve_inputs(&self, program: &Program) -> (FrameInputs, Vec<String>) {
        let (mut params, mut skipped) = (Params::new(), Vec::new());
        for (name, value) in &self.params {
            if program.find_control(name).is_some_and(|control| control.get_type().can_represent(value)) {
                params.insert(name.clone(), value.clone());
            } else {
                skipped.push(name.clone());
            }
        }
        let integrals = program.get_integrals();
        for integral in integrals {
            // With no stored sum, `time = 2` is equivalent to `--time 2`.
            let stored_sum = self.integrated.get(&integral.name).copied();
            let sum = stored_sum.unwrap_or_else(|| integral.advance_sum(0.0, self.time, &params));
            params.insert(integral.name.clone(), Value::Number(sum));
        }
        skipped.extend(self.integrated.keys().filter(|name| integrals.iter().all(|i| i.name != **name)).cloned());
        (
            FrameInputs {
                time: self.time,
                mouse: self.mouse,
                press_position: self.press_position,
                view: self.view,
                params,
            },
            skipped,
        )
    }

    /// The source that the preset was saved with: its stored source, or else its built-in shader.
    pub fn get_saved_source(&self) -> Option<String> {
        match (&self.source, &self.shader) {
            (None, ShaderReference::Builtin(name)) => builtin::find_shader(name),
            (source, _) => source.clone(),
        }
    }

    /// The names of the stored images whose file beside `shader` is missing or has other contents.
    pub fn find_changed_images(&self, file_system: &dyn FileSystem, shader: &Path) -> Vec<String> {
        let directory = file_system.resolve_path(shader).parent().map(PathBuf::from).unwrap_or_default();
        let changed =
            self.images.0.iter().filter(|(name, bytes)| {
                image::read_image_file(file_system, &directory.join(name)).as_ref() != Ok(bytes)
            });
        changed.map(|(name, _)| name.clone()).collect()
    }

    /// Whether `shader_path` is the preset's shader, or the user's copy of its built-in shader.
    pub fn is_for_shader(&self, shader_path: &Path, data_directory: &DataDirectory) -> bool {
        let referenced_path = match &self.shader {
            ShaderReference::Builtin(name) => &data_directory.get_builtin_path(name),
            ShaderReference::File(path) => path,
        };
        data_directory.get_file_system().is_same_file(referenced_path, shader_path)
    }
}
