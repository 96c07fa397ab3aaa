//! How commands refer to a preset, and to the state around loading one.

use std::path::{Path, PathBuf};

use crate::{
    platform::FileSystem,
    revision::Revision,
    shader::FrameInputs,
    storage::{self, FileError, Preset, SliderOverrides, builtin, preset_list},
};

/// Identifies a preset.
#[derive(Clone, Debug, PartialEq)]
pub struct PresetId {
    pub name: String,
    /// `None` for a built-in.
    pub path: Option<PathBuf>,
}

impl PresetId {
    pub(super) fn from_path(file_system: &dyn FileSystem, file: &Path) -> Self {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().into();
        Self { name, path: file_system.is_file(file).then(|| file_system.resolve_path(file)) }
    }

    pub fn from_entry(entry: &preset_list::PresetEntry) -> Self {
        Self { name: entry.name.clone(), path: entry.path.clone() }
    }

    pub(super) fn read_preset(&self, file_system: &dyn FileSystem) -> Result<Preset, FileError> {
        let preset = match &self.path {
            Some(path) => storage::open_shader(file_system, path)?.preset,
            None => builtin::find_preset(self.name.to_lowercase().trim_start_matches("builtin:"))
                .map(|text| Preset::parse(file_system, &text, Path::new(&self.name)))
                .transpose()?,
        };
        preset.ok_or_else(|| FileError::new(&self.name, storage::FileErrorKind::NotFound))
    }
}

/// The state on one side of a preset load. Restoring it records the other side.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadSnapshot {
    pub(super) load_id: Revision,
    pub(super) is_before_load: bool,
    pub(super) path: PathBuf,
    pub(super) values: SliderOverrides,
    pub(super) inputs: FrameInputs,
    pub(super) seek_origin: FrameInputs,
    /// Whether the load changed the time and the mouse as well as the view.
    pub(super) sets_time: bool,
    pub(super) loaded_preset: Option<PresetId>,
    pub(super) linked_shader: Option<(PresetId, PathBuf)>,
    /// If the load switched files: the other file, and its slider values in this state.
    pub(super) switched_file: Option<(PathBuf, SliderOverrides)>,
}
