//! Routes each [`Command`] to the state type that handles it.

use super::Playground;
use crate::{
    app::{
        command::{Command, CommandResult, Preference, QuitCommand},
        notification::Notice,
        open_shader::OpenShader,
        preset_library::PresetDestination,
        preset_load::PresetLoad,
        screenshot::save_screenshot,
        undo_controller::ValueCheckpoint,
    },
    i18n::Language,
    storage::builtin,
};

/// Not translated, because it is shown when Japanese cannot be rendered.
const MISSING_JAPANESE_FONT_MESSAGE: &str = "No Japanese font is installed, so the window stays in English. Install one, such as \
    Noto Sans CJK JP (`fonts-noto-cjk` on Debian and Ubuntu), and start marchpad again.";

impl Playground {
    /// Runs `command`. On failure, the state is unchanged and the error becomes a notice.
    pub fn run_command(&mut self, command: Command) {
        // A change of a rate slider must not apply to time that has already elapsed.
        self.advance_clock();
        self.complete_pending_undo();
        let answered_ids = self.notifications.find_answered_by(&command);
        let checkpoint = ValueCheckpoint::capture(self.get_shader(), &command);
        let result = self.dispatch_command(command);
        if !self.complete_pending_undo() {
            checkpoint.record_changes(self.workspace.get_active_mut());
        }
        match result {
            Ok(()) => _ = self.notifications.remove_matching(|notice| answered_ids.contains(&notice.id)),
            Err(error) => self.notifications.push(Notice::new_error(error)),
        }
    }

    fn dispatch_command(&mut self, command: Command) -> CommandResult {
        let Self { workspace, rendering, presets, notifications, .. } = self;
        match command {
            Command::Open(path) => self.open_file(&path)?,
            Command::AddImage(path) => workspace.add_image(&path, notifications)?,
            Command::New => self.open_new_file(&builtin::find_shader("starter").expect("the starter is built in"))?,
            Command::NewFromText(text) => self.open_new_file(&text)?,
            Command::Save => workspace.save_file(notifications)?,
            Command::ForceSave => workspace.force_save(notifications)?,
            Command::SaveAs(path) => self.save_as(&path)?,
            Command::Revert => workspace.revert_to_saved()?,
            Command::MergeDraft(path) => workspace.merge_draft(&path)?,
            Command::DiscardDraft(path) => workspace.discard_draft(&path, notifications)?,
            Command::RestoreOriginal => self.restore_original()?,
            Command::ResolveConflict(resolution) => workspace.resolve_conflict(resolution, notifications),
            Command::CompareVersion(version) => workspace.compare_version(version)?,
            Command::RestoreVersion(version) => workspace.restore_version(&version)?,

            Command::Undo => self.get_buffer_mut().undo(),
            Command::Redo => self.get_buffer_mut().redo(),

            Command::SetValue(name, value) => self.change_values(|shader| shader.set_value(&name, value)),
            Command::ResetValue(name) => self.change_values(|shader| shader.reset_value(&name)),
            Command::ResetValues => self.change_values(OpenShader::reset_values),
            Command::WriteValuesToSource => workspace.write_values_to_source(notifications)?,

            Command::TogglePlay => rendering.toggle_play(),
            Command::Seek(time) => rendering.seek_to_time(time, workspace.get_active()),
            Command::SetMousePosition(position) => rendering.set_mouse_position(position, workspace.get_active()),
            Command::SetMouseButton(is_down) => rendering.set_mouse_button(is_down),
            Command::SetView(view) => rendering.set_view(view),
            Command::Xray(command) => rendering.handle_xray_command(command),
            Command::Course(command) => self.handle_course_command(command)?,

            Command::LoadPreset(index) => {
                let load = PresetLoad::from_list_item(index, presets, workspace)?;
                self.load_preset(load)?
            }
            Command::ApplyPresetValues(index) => {
                self.load_preset(PresetLoad::for_values_only(index, &self.presets, self.get_shader())?)?
            }
            Command::OpenPresetSource => {
                let load = PresetLoad::for_saved_source(presets, workspace)?;
                self.load_preset(load)?
            }
            Command::ApplyToLinkedShader => {
                self.load_preset(PresetLoad::for_linked_shader(&self.presets, self.workspace.get_active())?)?
            }
            Command::UndoPresetLoad => self.undo_preset_load()?,
            Command::RestorePresetSnapshot(snapshot) => self.restore_snapshot(*snapshot)?,
            Command::SaveNewPreset(name) => self.save_preset(PresetDestination::NewName(name))?,
            Command::SavePreset(path) => self.save_preset(PresetDestination::Path(path))?,
            Command::RenamePreset(path, name) => {
                self.edit_preset_list(|presets, notifications| presets.rename_preset(&path, &name, notifications))?
            }
            Command::DeletePreset(path) => {
                self.edit_preset_list(|presets, notifications| presets.delete_preset(&path, notifications))?
            }
            Command::RestoreDeletedPreset(trashed) => {
                self.edit_preset_list(|presets, notifications| presets.restore_deleted_preset(&trashed, notifications))?
            }
            Command::RefreshPresetList => presets.refresh_list(workspace.get_active()),
            Command::RequestThumbnail(key) => {
                if let Some(worker) = rendering.get_thumbnail_worker(workspace.get_active()) {
                    let store = workspace.get_history().get_store();
                    self.thumbnails.request_thumbnail(key, presets.get_items(), store, worker);
                }
            }
            Command::Screenshot => {
                let data_directory = workspace.get_data_directory().clone();
                save_screenshot(workspace.get_active(), rendering, data_directory, self.events.get_sender().clone())?
            }
            Command::Export(kind, path) => {
                self.exporter.start_export(kind, path, workspace.get_active(), rendering, notifications)?
            }
            Command::CancelExport => self.exporter.cancel_export(),

            Command::Resize(size) => rendering.get_viewport_mut().set_size(size),
            Command::SetVisible(is_visible) => rendering.get_viewport_mut().set_visible(is_visible),
            Command::SetScale(scale) => rendering.get_viewport_mut().set_scale(scale),
            Command::SetPrePass(is_enabled) => rendering.get_viewport_mut().set_pre_pass_enabled(is_enabled),
            Command::ReenableProgram => rendering.get_viewport_mut().enable_program(),
            Command::SetPreference(preference) => {
                self.preferences.set_preference(preference.clone());
                match preference {
                    Preference::Language(language) => self.set_language(language),
                    Preference::MinScale(_) => {
                        rendering.get_viewport_mut().set_min_scale(self.preferences.get_settings().get_min_scale())
                    }
                    _ => {}
                }
            }
            Command::ReportMissingFileDialog => Err(tr_static!(
                "No file dialog could be opened. Install zenity or xdg-desktop-portal. A file can also be dropped here, or named on the command line.",
                "ファイル選択ダイアログを開けませんでした。zenity か xdg-desktop-portal をインストールしてください。ファイルは、ここへのドロップやコマンドラインでも開けます。"
            ))?,
            Command::ReportMissingJapaneseFont => {
                self.set_language(Language::English);
                self.notifications.push(Notice::new_error(MISSING_JAPANESE_FONT_MESSAGE));
            }
            Command::DismissNotice(id) => _ = notifications.remove_matching(|notice| notice.id == id),
            Command::Quit(command) => self.handle_quit_command(command),
        }
        Ok(())
    }

    /// Applies `change` to the active file's slider values.
    pub(super) fn change_values(&mut self, change: impl FnOnce(&mut OpenShader)) {
        change(self.workspace.get_active_mut());
        self.handle_values_changed();
    }

    /// Completes an undo or redo that has been started on the buffer. Returns whether there was one.
    pub(super) fn complete_pending_undo(&mut self) -> bool {
        let Some(step) = self.get_buffer_mut().take_reverted_step() else { return false };
        let shader_id = self.get_shader().get_id();
        if *self.get_shader().get_values() != *step.previous_values {
            self.handle_values_changed();
        }
        if let Some(command) = self.undo.begin_step(&step, self.workspace.get_active(), &mut self.notifications)
            && let Err(error) = self.dispatch_command(command)
        {
            self.notifications.push(Notice::new_error(error));
        }
        if self.undo.finish_step(&step, shader_id, self.workspace.get_active()) {
            // The comparison covers the editor.
            self.workspace.get_history_mut().close_comparison();
        }
        true
    }

    /// Also regenerates the questions, the diagnostics and the preset errors in `language`.
    fn set_language(&mut self, language: Language) {
        language.set_current();
        self.notifications.clear_messages();
        self.refresh_questions();
        self.workspace.invalidate_validation();
        self.presets.refresh_list(self.get_shader());
    }

    fn handle_quit_command(&mut self, command: QuitCommand) {
        match command {
            _ if self.is_quitting() => {}
            QuitCommand::Request => self.request_quit(None),
            QuitCommand::Force => self.quit.force_quit(self.workspace.get_active_mut()),
            QuitCommand::Save => match self.save_prompted_files() {
                Ok(()) => self.quit.confirm_quit(),
                Err(error) => self.request_quit(Some(error.to_string())),
            },
            QuitCommand::Discard => self.quit.confirm_quit(),
            QuitCommand::Cancel => self.quit.cancel_quit(),
        }
    }

    fn request_quit(&mut self, save_error: Option<String>) {
        self.save_lesson();
        self.quit.request_quit(self.workspace.iter_files_mut(), self.exporter.get_progress().is_some(), save_error);
    }

    /// Stops at the first failure and makes that file the active one, so that *Save as* applies to it.
    fn save_prompted_files(&mut self) -> CommandResult {
        for path in self.quit.get_prompted_paths() {
            self.switch_to_file(&path)?;
            self.workspace.save_with_values()?;
        }
        Ok(())
    }
}
