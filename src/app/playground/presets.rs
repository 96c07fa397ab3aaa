//! The order of the steps in a preset command: the file switch, the undo step, then the values.

use super::Playground;
use crate::app::{
    command::{Command, CommandResult},
    notification::NotificationQueue,
    preset_id::LoadSnapshot,
    preset_library::{PresetDestination, PresetLibrary},
    preset_load::PresetLoad,
    preset_loader::{LoadContext, PresetLoader},
};

impl Playground {
    pub(super) fn borrow_preset_loader(&mut self) -> (&mut PresetLoader, LoadContext<'_>) {
        let context = LoadContext {
            shader: self.workspace.get_active_mut(),
            playback: self.rendering.get_playback_mut(),
            library: &mut self.presets,
            notifications: &mut self.notifications,
        };
        (&mut self.preset_loader, context)
    }

    /// Does nothing if `load` is `None`.
    pub(super) fn load_preset(&mut self, load: Option<PresetLoad>) -> CommandResult {
        let Some(load) = load else { return Ok(()) };
        let (_, context) = self.borrow_preset_loader();
        let mut before = context.capture_before_load(&load);
        self.notifications.clear_messages();
        let path = load.get_target_path();
        if !self.get_shader().has_path(path) {
            self.switch_to_file(path)?;
            before.switched_file = Some((path.into(), self.get_shader().get_values().clone()));
        }
        self.record_inverse(Command::RestorePresetSnapshot(Box::new(before.clone())));
        let (loader, context) = self.borrow_preset_loader();
        loader.begin_load(load, before, context);
        self.apply_pending_values();
        Ok(())
    }

    /// Restores the state before the latest load, and leaves later text edits as they are.
    pub(super) fn undo_preset_load(&mut self) -> CommandResult {
        let Some(before) = self.preset_loader.pop_snapshot() else { return Ok(()) };
        if before.switched_file.is_none() {
            self.switch_to_file(&before.path)?;
        }
        self.restore_snapshot(before)
    }

    pub(super) fn restore_snapshot(&mut self, snapshot: LoadSnapshot) -> CommandResult {
        let (_, context) = self.borrow_preset_loader();
        let mut inverse = context.capture_inverse(&snapshot);
        self.notifications.clear_messages();
        if let Some((other_path, other_values)) = &snapshot.switched_file {
            if self.get_shader().has_path(other_path) {
                self.change_values(|shader| shader.set_values(other_values.clone()));
            }
            self.switch_to_file(&snapshot.path)
                .inspect_err(|_| self.change_values(|shader| shader.set_values(inverse.values.clone())))?;
            inverse.switched_file = Some((snapshot.path.clone(), self.get_shader().get_values().clone()));
        }
        self.record_inverse(Command::RestorePresetSnapshot(Box::new(inverse.clone())));
        let (loader, context) = self.borrow_preset_loader();
        loader.begin_restore(snapshot, inverse, context);
        self.apply_pending_values();
        Ok(())
    }

    /// Applies what the loader has queued if the file has a program, and requests a frame.
    pub(super) fn apply_pending_values(&mut self) {
        let (loader, context) = self.borrow_preset_loader();
        loader.apply_pending_values(context);
        self.handle_values_changed();
    }

    pub(super) fn save_preset(&mut self, destination: PresetDestination) -> CommandResult {
        let (shader, playback) = (self.workspace.get_active(), self.rendering.get_playback_mut());
        self.presets.save_preset(destination, shader, playback, &mut self.notifications)?;
        // A preset refers to the shader's file, so the file must contain the rendered text.
        self.workspace.save_if_dirty(&mut self.notifications)
    }

    /// Runs `edit`, which returns the command that undoes it.
    pub(super) fn edit_preset_list(
        &mut self,
        edit: impl FnOnce(&mut PresetLibrary, &mut NotificationQueue) -> CommandResult<Command>,
    ) -> CommandResult {
        let inverse = edit(&mut self.presets, &mut self.notifications)?;
        self.record_inverse(inverse);
        self.presets.refresh_list(self.get_shader());
        Ok(())
    }

    fn record_inverse(&mut self, inverse: Command) {
        self.undo.record_inverse(inverse, self.workspace.get_active_mut());
    }
}
