//! Reads the preset that a command names and selects its target file. Nothing is applied yet.

use std::path::{Path, PathBuf};

use super::{
    command::CommandResult, event::PresetListItem, open_shader::OpenShader, preset_id::PresetId,
    preset_library::PresetLibrary, preset_target::PresetTarget, workspace::Workspace,
};
use crate::{
    platform::FileSystem,
    storage::{self, FileError, OpenedFile, Preset},
};

/// A request to load a preset.
pub(super) struct PresetLoad {
    pub id: PresetId,
    pub preset: Preset,
    pub target: PresetTarget,
    /// Whether the load sets the time and the mouse as well as the slider values and the view.
    pub sets_time: bool,
}

impl PresetLoad {
    /// Returns `None` if `opened` is a plain shader.
    pub fn from_file(opened: &OpenedFile, id: PresetId, workspace: &mut Workspace) -> Result<Option<Self>, FileError> {
        let Some(preset) = opened.preset.clone() else { return Ok(None) };
        workspace.get_active_mut().update_draft();
        let open_shaders: Vec<_> = workspace.iter_files().collect();
        let target = PresetTarget::select_for_file(opened, workspace.get_data_directory(), &open_shaders)?;
        Ok(Some(Self { id, preset, target, sets_time: true }))
    }

    /// Loads the preset at `index` of the list, if there is one.
    pub fn from_list_item(
        index: usize,
        library: &PresetLibrary,
        workspace: &mut Workspace,
    ) -> Result<Option<Self>, FileError> {
        let Some(PresetListItem { entry, .. }) = library.get_items().get(index) else { return Ok(None) };
        let file_system = workspace.get_active().get_file_system();
        let opened = match &entry.path {
            Some(path) => storage::open_shader(file_system, path)?,
            None => OpenedFile::from_preset(file_system, entry.preset.clone()?)?,
        };
        Self::from_file(&opened, PresetId::from_entry(entry), workspace)
    }

    /// Loads only the values of the preset at `index`, if it applies to `active`. It never switches files.
    pub fn for_values_only(
        index: usize,
        library: &PresetLibrary,
        active: &OpenShader,
    ) -> Result<Option<Self>, FileError> {
        let item = library.get_items().get(index).filter(|item| item.is_applicable);
        item.map(|item| {
            Self::for_path(active.get_file_system(), PresetId::from_entry(&item.entry), active.get_path().into(), false)
        })
        .transpose()
    }

    /// Loads the loaded preset again, into a copy of the source that it stores.
    pub fn for_saved_source(library: &PresetLibrary, workspace: &mut Workspace) -> CommandResult<Option<Self>> {
        let (id, preset) = library
            .get_loaded_preset()
            .cloned()
            .ok_or(tr_static!("no preset is loaded", "プリセットを読み込んでいません"))?;
        let opened = OpenedFile::from_preset(workspace.get_active().get_file_system(), preset)?
            .with_saved_source()
            .ok_or(tr_static!("this preset holds no source", "このプリセットにはソースが保存されていません"))?;
        Ok(Self::from_file(&opened, id, workspace)?)
    }

    /// Loads a preset whose stored source is open into the current version of its shader.
    pub fn for_linked_shader(library: &PresetLibrary, active: &OpenShader) -> Result<Option<Self>, FileError> {
        library
            .get_linked_shader()
            .cloned()
            .map(|(id, path)| Self::for_path(active.get_file_system(), id, path, true))
            .transpose()
    }

    fn for_path(file_system: &dyn FileSystem, id: PresetId, path: PathBuf, sets_time: bool) -> Result<Self, FileError> {
        Ok(Self {
            preset: id.read_preset(file_system)?,
            id,
            target: PresetTarget { path, linked_shader: None },
            sets_time,
        })
    }

    pub fn get_target_path(&self) -> &Path {
        &self.target.path
    }
}
