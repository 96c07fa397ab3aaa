//! Serializes a preset for embedding in a PNG.

use std::path::Path;

use toml_edit::DocumentMut;

use super::{Preset, ShaderReference};
use crate::{
    shader::{FrameInputs, Program},
    storage::{FileError, sanitize_file_name},
};

impl Preset {
    /// The current frame's preset as TOML. It references the shader by file name only, relative to the PNG.
    pub fn serialize_for_embedding(
        program: &Program,
        inputs: &FrameInputs,
        shader_name: &str,
    ) -> Result<String, FileError> {
        let name = sanitize_file_name(shader_name);
        let preset = Self::from_shader_reference(ShaderReference::File(name.clone().into()), program, inputs);
        preset.serialize_with_reference(DocumentMut::new(), Path::new(&name), &name)
    }
}
