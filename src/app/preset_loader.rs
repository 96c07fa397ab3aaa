//! Applies a preset to the active file, reports how it fits, and undoes the load.

use std::path::Path;

use super::{
    command::Command,
    notification::{Notice, NotificationQueue},
    open_shader::OpenShader,
    playback::Playback,
    preset_id::{LoadSnapshot, PresetId},
    preset_library::PresetLibrary,
    preset_load::PresetLoad,
};
use crate::{
    platform::FileSystem,
    revision::Revision,
    shader::{FrameInputs, Params, Program},
    storage::{self, DataDirectory, Preset, ShaderReference},
};

/// The number of loads that *Undo preset load* can revert.
const MAX_UNDO_DEPTH: usize = 32;

/// Values that are applied once the file has its first program.
enum PendingValues {
    Preset { id: PresetId, preset: Box<Preset>, sets_time: bool, overrides: Params },
    Overrides(Params),
    Inputs(FrameInputs),
}

/// The state that a load reads and changes.
pub(super) struct LoadContext<'a> {
    /// The active file.
    pub shader: &'a mut OpenShader,
    pub playback: &'a mut Playback,
    pub library: &'a mut PresetLibrary,
    pub notifications: &'a mut NotificationQueue,
}

impl LoadContext<'_> {
    /// Captures the state before `load`.
    pub fn capture_before_load(&self, load: &PresetLoad) -> LoadSnapshot {
        self.capture_snapshot(Revision::generate(), true, load.sets_time)
    }

    /// Captures the state that reverses the restoring of `snapshot`.
    pub fn capture_inverse(&self, snapshot: &LoadSnapshot) -> LoadSnapshot {
        self.capture_snapshot(snapshot.load_id, !snapshot.is_before_load, snapshot.sets_time)
    }

    fn capture_snapshot(&self, load_id: Revision, is_before_load: bool, sets_time: bool) -> LoadSnapshot {
        LoadSnapshot {
            load_id,
            is_before_load,
            path: self.shader.get_path().into(),
            values: self.shader.get_values().clone(),
            inputs: self.playback.get_inputs(self.shader),
            seek_origin: self.playback.get_seek_origin().clone(),
            sets_time,
            loaded_preset: self.library.get_loaded_preset().map(|(id, _)| id.clone()),
            linked_shader: self.library.get_linked_shader().cloned(),
            switched_file: None,
        }
    }
}

pub(super) struct PresetLoader {
    pending_values: Option<PendingValues>,
    /// The state before each load that has not been undone, oldest first.
    undo_stack: Vec<LoadSnapshot>,
    data_directory: DataDirectory,
}

impl PresetLoader {
    pub fn new(data_directory: DataDirectory) -> Self {
        Self { pending_values: None, undo_stack: Vec::new(), data_directory }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    /// Removes and returns the state before the latest load.
    pub fn pop_snapshot(&mut self) -> Option<LoadSnapshot> {
        self.undo_stack.pop()
    }

    pub fn handle_file_switched(&mut self) {
        self.pending_values = None;
    }

    /// Queues what the command line names: a preset, and slider values that apply after it. This cannot be undone.
    pub fn begin_startup_load(&mut self, load: Option<PresetLoad>, overrides: Params, context: LoadContext) {
        match load {
            Some(load) => self.queue_preset(load, overrides, context),
            None => self.pending_values = Some(PendingValues::Overrides(overrides)),
        }
    }

    /// Queues `load`, whose target must be the active file. Undoing it restores `before`.
    pub fn begin_load(&mut self, load: PresetLoad, before: LoadSnapshot, context: LoadContext) {
        if before.switched_file.is_some() {
            // The switch reset the time, which continues until the preset is applied.
            context.playback.set_time(before.inputs.time);
        }
        self.undo_stack.push(before);
        self.undo_stack.drain(..self.undo_stack.len().saturating_sub(MAX_UNDO_DEPTH));
        self.queue_preset(load, Params::new(), context);
    }

    /// Also reports what is known before the shader compiles, which it may never do.
    fn queue_preset(&mut self, load: PresetLoad, overrides: Params, context: LoadContext) {
        let PresetLoad { id, preset, target, sets_time } = load;
        for warning in &preset.warnings {
            context.notifications.push(Notice::new_warning(warning));
        }
        if let Some(path) = &target.linked_shader {
            context.notifications.push(create_stored_copy_notice(self.data_directory.get_file_system(), &preset, path));
        }
        // After a number key, a stored copy remains the active file.
        let retained_path = context.library.get_linked_shader().filter(|_| !sets_time).map(|(_, path)| path.clone());
        context.library.set_linked_shader(retained_path.or(target.linked_shader).map(|path| (id.clone(), path)));
        self.pending_values = Some(PendingValues::Preset { id, preset: preset.into(), sets_time, overrides });
    }

    /// Restores `snapshot`, whose file must be the active one, and queues its inputs. `inverse` reverses this step.
    pub fn begin_restore(&mut self, snapshot: LoadSnapshot, inverse: LoadSnapshot, context: LoadContext) {
        let LoadContext { shader, playback, library, notifications } = context;
        if snapshot.switched_file.is_some() {
            notifications.push(Notice::new_info(tr!("Back in {}.", "{} に戻りました。", shader.get_file_name())));
        }
        self.undo_stack.retain(|before| before.load_id != inverse.load_id);
        self.undo_stack.extend(inverse.is_before_load.then_some(inverse));

        library.set_loaded_preset(
            snapshot
                .loaded_preset
                .and_then(|id| id.read_preset(self.data_directory.get_file_system()).ok().map(|preset| (id, preset))),
        );
        library.set_linked_shader(snapshot.linked_shader);
        library.refresh_list(shader);
        shader.set_values(snapshot.values);
        let inputs = if snapshot.sets_time {
            playback.set_seek_origin(snapshot.seek_origin);
            snapshot.inputs
        } else {
            FrameInputs { view: snapshot.inputs.view, ..playback.get_inputs(shader) }
        };
        self.pending_values = Some(PendingValues::Inputs(inputs));
    }

    /// Does nothing until the file has a program.
    pub fn apply_pending_values(&mut self, context: LoadContext) {
        let LoadContext { shader, playback, library, notifications } = context;
        let Some(program) = shader.get_program().cloned() else { return };
        let overrides = match self.pending_values.take() {
            None => return,
            Some(PendingValues::Overrides(overrides)) => overrides,
            Some(PendingValues::Inputs(inputs)) => return playback.set_inputs(inputs, shader),
            Some(PendingValues::Preset { id, preset, sets_time, mut overrides }) => {
                let (inputs, skipped) = preset.resolve_inputs(&program);
                for control in program.get_controls() {
                    overrides.entry(control.name.clone()).or_insert_with(|| control.get_value(&inputs.params).clone());
                }
                if sets_time {
                    playback.set_seek_origin(inputs.clone());
                    playback.set_inputs(inputs, shader);
                } else {
                    playback.set_inputs(FrameInputs { view: inputs.view, ..playback.get_inputs(shader) }, shader);
                }
                if let Some(notice) = self.create_loaded_notice(&id, &preset, &program, &skipped, shader, library) {
                    notifications.push(notice);
                }
                let is_listed = library.get_items().iter().any(|item| PresetId::from_entry(&item.entry) == id);
                library.set_loaded_preset(Some((id, *preset)));
                // A load with the time may have switched files, and so requested a list without this preset.
                if sets_time || !is_listed {
                    library.refresh_list(shader);
                }
                overrides
            }
        };
        overrides.into_iter().for_each(|(name, value)| shader.set_value(&name, value));
    }

    /// Returns `None` if the notice would have neither a remark nor an action. `skipped` names the preset's sliders
    /// that `program` lacks.
    fn create_loaded_notice(
        &self,
        id: &PresetId,
        preset: &Preset,
        program: &Program,
        skipped: &[String],
        shader: &OpenShader,
        library: &PresetLibrary,
    ) -> Option<Notice> {
        let text = shader.get_text();
        let mut notice = Notice::new_info(tr!("Loaded {}.", "{} を読み込みました。", id.name));
        let plain_notice = notice.clone();
        let has_text_changed =
            preset.get_saved_source().is_some_and(|saved| storage::normalize_line_endings(&saved) != text);
        let changed_images = preset.find_changed_images(shader.get_file_system(), shader.get_path());
        if has_text_changed {
            notice = notice.with_appended_text(tr_static!(
                " Its shader has changed since it was saved.",
                "シェーダーは保存したときから変わっています。"
            ));
        }
        if !changed_images.is_empty() {
            notice = notice.with_appended_text(&tr!(
                " Its image {} has changed since it was saved.",
                "画像 {} は保存したときから変わっています。",
                changed_images.join(", ")
            ));
        }
        if has_text_changed || !changed_images.is_empty() {
            notice = notice.with_action(tr_static!("Open as saved", "保存時の状態で開く"), Command::OpenPresetSource);
        } else if matches!(&preset.shader, ShaderReference::File(path) if !shader.has_path(path)) {
            if library.get_linked_shader().is_none() {
                notice = notice.with_appended_text(tr_static!(
                    " This is a copy of the source that it holds.",
                    "開いているのは、プリセットに入っているソースのコピーです。"
                ));
            }
            if let Some(edited) = self.data_directory.find_edited_copy(text) {
                notice = notice.with_action(
                    tr_static!("Open the copy that you edited", "編集済みのコピーを開く"),
                    Command::Open(edited),
                );
            }
        }
        if !skipped.is_empty() {
            notice = notice.with_appended_text(&tr!(
                " Skipped, as the shader has no such slider now: {}.",
                "次のスライダーは今のシェーダーにないため、飛ばしました: {}。",
                Preset::describe_skipped(skipped, program)
            ));
        }

        if self.can_undo() {
            notice = notice.with_action(tr_static!("Undo", "元に戻す"), Command::UndoPresetLoad);
        }
        (notice != plain_notice).then_some(notice)
    }
}

/// Explains why a copy of the preset's stored source is open instead of the file at `shader`.
fn create_stored_copy_notice(file_system: &dyn FileSystem, preset: &Preset, shader: &Path) -> Notice {
    let mut changed_files = preset.find_changed_images(file_system, shader);
    if changed_files.is_empty() {
        changed_files.push(shader.file_name().unwrap_or_default().display().to_string());
    }
    let notice = Notice::new_info(tr!(
        "{} has changed since the preset was saved, so this is a copy of the saved version.",
        "プリセットの保存後に {} が変わっているため、保存時の状態のコピーを開きました。",
        changed_files.join(", ")
    ));
    notice.with_action(tr_static!("Apply to today's shader", "現在のシェーダーに適用"), Command::ApplyToLinkedShader)
}
