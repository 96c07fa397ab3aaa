//! The preset list and the loaded preset, and saving, renaming and deleting presets.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use super::{
    command::{Command, CommandResult, ThumbnailKey},
    event::{Event, PresetListItem},
    notification::{Notice, NotificationQueue},
    open_shader::OpenShader,
    playback::Playback,
    preset_id::PresetId,
    preset_target::is_linked_to,
    worker::Worker,
};
use crate::storage::{self, DataDirectory, History, Preset, TrashedFile, preset_list};

/// Where to save a preset.
pub(super) enum PresetDestination {
    /// A preset of this name in the user's preset directory. It must not exist yet.
    NewName(String),
    /// This file, which is replaced if it exists.
    Path(PathBuf),
}

pub struct PresetLibrary {
    items: Vec<PresetListItem>,
    loaded_preset: Option<(PresetId, Preset)>,
    linked_shader: Option<(PresetId, PathBuf)>,
    data_directory: DataDirectory,
    io_worker: Worker<History>,
}

impl PresetLibrary {
    pub(super) fn new(data_directory: DataDirectory, io_worker: Worker<History>) -> Self {
        Self { items: Vec::new(), loaded_preset: None, linked_shader: None, data_directory, io_worker }
    }

    pub fn get_items(&self) -> &[PresetListItem] {
        &self.items
    }

    pub(super) fn set_items(&mut self, items: Vec<PresetListItem>) {
        self.items = items;
    }

    /// The preset last loaded or saved.
    pub fn get_loaded_preset(&self) -> Option<&(PresetId, Preset)> {
        self.loaded_preset.as_ref()
    }

    pub(super) fn set_loaded_preset(&mut self, loaded_preset: Option<(PresetId, Preset)>) {
        self.loaded_preset = loaded_preset;
    }

    /// While a preset's stored source is open instead of the shader file that it names: the preset, and that file.
    pub fn get_linked_shader(&self) -> Option<&(PresetId, PathBuf)> {
        self.linked_shader.as_ref()
    }

    pub(super) fn set_linked_shader(&mut self, linked_shader: Option<(PresetId, PathBuf)>) {
        self.linked_shader = linked_shader;
    }

    /// Reloads the list. The active shader's presets are sorted first, so that they get the number keys.
    pub(super) fn refresh_list(&self, active: &OpenShader) {
        // A stored copy shows the list of the shader that it replaces.
        let shader = self.linked_shader.as_ref().map_or(active.get_path(), |(_, shader)| shader);
        let (data_directory, shader) = (self.data_directory.clone(), shader.to_owned());
        let loaded_preset = self.loaded_preset.as_ref().and_then(|(id, _)| id.path.clone());
        let original = active.get_original_text().map(str::to_owned);
        self.io_worker.submit_task(move |_| {
            let create_item = |entry: preset_list::PresetEntry| {
                let mut hasher = DefaultHasher::new();
                format!("{:?}", entry.preset).hash(&mut hasher);
                let is_applicable = entry
                    .preset
                    .as_ref()
                    .is_ok_and(|preset| is_applicable_to(preset, &shader, original.as_deref(), &data_directory));
                PresetListItem { thumbnail_key: ThumbnailKey::Preset(hasher.finish()), is_applicable, entry }
            };
            let mut items: Vec<_> = preset_list::list_presets(&data_directory, Some(&shader), loaded_preset.as_deref())
                .into_iter()
                .map(create_item)
                .collect();
            items.sort_by_key(|item| !item.is_applicable);
            Some(Event::PresetList(items))
        });
    }

    pub(super) fn handle_file_switched(&mut self) {
        self.loaded_preset = None;
        self.linked_shader = None;
    }

    /// Saves the program and the inputs of `shader` as a preset, which becomes the loaded one.
    pub(super) fn save_preset(
        &mut self,
        destination: PresetDestination,
        shader: &OpenShader,
        playback: &mut Playback,
        notifications: &mut NotificationQueue,
    ) -> CommandResult {
        let program = shader.get_program().filter(|_| !shader.get_diagnostics().has_error());
        let program = program.ok_or(tr_static!(
            "not saved: fix the shader's error first, so that the preset can reproduce this image",
            "保存していません。プリセットでこの絵を再現できるように、先にシェーダーのエラーを直してください"
        ))?;
        let inputs = playback.get_inputs(shader);
        let file_system = self.data_directory.get_file_system();
        let preset = Preset::from_inputs(file_system, program, &inputs, shader.get_path());
        let path = match destination {
            PresetDestination::NewName(name) => {
                let path = preset_list::get_preset_path(&self.data_directory.get_presets_directory(), &name);
                preset.save_new(&path, &self.data_directory)?;
                path
            }
            PresetDestination::Path(path) => {
                let path = if storage::is_preset(&path) { path } else { path.with_added_extension("toml") };
                preset.save(&path, &self.data_directory)?;
                path
            }
        };
        // The version history lets a later load detect that the shader derives from this source. If this write fails,
        // that load opens the stored copy.
        _ = History::new(&self.data_directory).record_compiled(shader.get_path(), program.get_text());
        playback.set_seek_origin(inputs);
        self.loaded_preset = Some((PresetId::from_path(file_system, &path), preset));
        notifications.push(Notice::new_info(tr!("Saved {}", "{} に保存しました", path.display())));
        self.refresh_list(shader);
        Ok(())
    }

    /// Returns the command that undoes it.
    pub(super) fn rename_preset(
        &mut self,
        path: &Path,
        name: &str,
        notifications: &mut NotificationQueue,
    ) -> CommandResult<Command> {
        let file_system = self.data_directory.get_file_system();
        let renamed = preset_list::rename_preset(file_system, path, name)?;
        if let Some((id, _)) = self.loaded_preset.as_mut().filter(|(id, _)| id.path.as_deref() == Some(path)) {
            *id = PresetId::from_path(file_system, &renamed);
        }
        let (old_name, new_name) =
            (PresetId::from_path(file_system, path).name, PresetId::from_path(file_system, &renamed).name);
        notifications.push(Notice::new_info(tr!(
            "Renamed {old_name} to {new_name}.",
            "{old_name} の名前を {new_name} に変更しました。"
        )));
        Ok(Command::RenamePreset(renamed, old_name))
    }

    /// Returns the command that undoes it.
    pub(super) fn delete_preset(
        &mut self,
        path: &Path,
        notifications: &mut NotificationQueue,
    ) -> CommandResult<Command> {
        let file_system = self.data_directory.get_file_system();
        let name = PresetId::from_path(file_system, path).name;
        let trashed = self.data_directory.move_to_trash(path)?;
        self.loaded_preset.take_if(|(id, _)| id.path.as_deref() == Some(path));
        notifications.push(
            Notice::new_info(tr!("Deleted {name}.", "{name} を削除しました。"))
                .with_action(tr_static!("Undo", "元に戻す"), Command::RestoreDeletedPreset(trashed.clone())),
        );
        Ok(Command::RestoreDeletedPreset(trashed))
    }

    /// Returns the command that undoes it.
    pub(super) fn restore_deleted_preset(
        &mut self,
        trashed: &TrashedFile,
        notifications: &mut NotificationQueue,
    ) -> CommandResult<Command> {
        let file_system = self.data_directory.get_file_system();
        trashed.restore_file(file_system)?;
        notifications.remove_matching(|notice| notice.has_action(&Command::RestoreDeletedPreset(trashed.clone())));
        let name = PresetId::from_path(file_system, &trashed.original_path).name;
        notifications.push(Notice::new_info(tr!("Restored {name}.", "{name} を復元しました。")));
        Ok(Command::DeletePreset(trashed.original_path.clone()))
    }
}

/// Whether `shader` is the preset's shader, or a copy of the source that it was saved with.
fn is_applicable_to(preset: &Preset, shader: &Path, original: Option<&str>, data_directory: &DataDirectory) -> bool {
    is_linked_to(preset, shader, data_directory)
        || original.is_some_and(|original| preset.get_saved_source().is_some_and(|saved| saved == original))
}
