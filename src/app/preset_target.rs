//! Selects the file that the window applies a preset to: the current version of its shader, or a copy of the source and
//! images that it stores. The command line always uses the current version.

use std::path::{Path, PathBuf};

use super::open_shader::OpenShader;
use crate::storage::{
    DataDirectory, FileError, History, OpenedFile, Preset, ShaderOrigin, ShaderReference, normalize_line_endings,
    read_text,
};

pub struct PresetTarget {
    pub path: PathBuf,
    /// The shader file that the preset names, if `path` is a stored copy that was selected in its place.
    pub linked_shader: Option<PathBuf>,
}

/// Whether `shader` is the file that `preset` names.
pub(super) fn is_linked_to(preset: &Preset, shader: &Path, data_directory: &DataDirectory) -> bool {
    match &preset.shader {
        // A user's own `lattice.wgsl` takes precedence over the built-in of that name.
        ShaderReference::Builtin(name) => shader.file_stem() == Some(name.as_ref()),
        ShaderReference::File(_) => preset.is_for_shader(shader, data_directory),
    }
}

impl PresetTarget {
    /// Selects the current shader only if it is the preset's source or descends from it, and no image has changed.
    /// `open_shaders` are the open files, the active one first. For a plain shader, this returns its editable file.
    pub fn select_for_file(
        opened: &OpenedFile,
        data_directory: &DataDirectory,
        open_shaders: &[&OpenShader],
    ) -> Result<Self, FileError> {
        let Some(preset) = &opened.preset else {
            return Ok(Self { path: opened.ensure_editable_file(data_directory)?, linked_shader: None });
        };
        let linked_shader = match (&opened.origin, open_shaders.first()) {
            (ShaderOrigin::Stored { .. }, _) => None,
            (_, Some(active)) if is_linked_to(preset, active.get_path(), data_directory) => {
                Some(active.get_path().to_owned())
            }
            _ => Some(opened.ensure_editable_file(data_directory)?),
        };
        if let Some(path) =
            linked_shader.clone().filter(|path| descends_from_source(path, preset, data_directory, open_shaders))
        {
            return Ok(Self { path, linked_shader: None });
        }
        let saved = opened.with_saved_source().unwrap_or_else(|| opened.clone());
        let is_identical = |shader: &&&OpenShader| {
            shader.get_text() == saved.text
                && preset.find_changed_images(shader.get_file_system(), shader.get_path()).is_empty()
        };
        let path = match open_shaders.first().filter(is_identical) {
            Some(active) => active.get_path().into(),
            None => {
                // A copy with unsaved edits is recognized by its draft, and is not reused.
                open_shaders.iter().for_each(|shader| drop(shader.get_document().flush_draft()));
                saved.ensure_editable_file(data_directory)?
            }
        };
        Ok(Self { path, linked_shader })
    }
}

/// A preset that stores no source has no other shader to use, so it counts as a match.
fn descends_from_source(
    shader: &Path,
    preset: &Preset,
    data_directory: &DataDirectory,
    open_shaders: &[&OpenShader],
) -> bool {
    let Some(source) = preset.get_saved_source().as_deref().map(normalize_line_endings) else { return true };
    let file_system = data_directory.get_file_system();
    let has_source = open_shaders.iter().any(|open| open.has_path(shader) && open.get_text() == source)
        || read_text(file_system, shader).is_ok_and(|file| file.text == source)
        || History::new(data_directory).contains(shader, &source);
    has_source && preset.find_changed_images(file_system, shader).is_empty()
}
