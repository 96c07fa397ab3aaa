//! The dialog that asks for a preset's name.

use std::path::{Path, PathBuf};

use egui::{
    Button, Key, RichText, TextEdit,
    text::{CCursor, CCursorRange},
};

use super::{FileDialogKind, Panels, UiRequest, set_accessible_name, show_right_aligned, theme::Palette};
use crate::{
    app::{Command, Playground},
    storage::preset_list,
};

pub(super) struct PresetNameForm {
    /// The preset to rename, or `None` for a new one.
    rename_path: Option<PathBuf>,
    name: String,
    is_first_frame: bool,
}

impl PresetNameForm {
    /// Suggests the shader's name with the first free number.
    pub fn for_new_preset(playground: &Playground) -> Self {
        let stem = playground.get_shader().get_path().file_stem().unwrap_or_default().to_string_lossy();
        let is_free = |name: &String| playground.get_presets().get_items().iter().all(|item| item.entry.name != *name);
        let name = (1..).map(|number| format!("{stem} {number}")).find(is_free).unwrap_or_default();
        Self { rename_path: None, name, is_first_frame: true }
    }

    pub fn for_rename(path: &Path, name: &str) -> Self {
        Self { rename_path: Some(path.into()), name: name.into(), is_first_frame: true }
    }
}

impl Panels {
    pub(super) fn show_preset_name_dialog(&mut self, context: &egui::Context, playground: &Playground) {
        let Some(mut form) = self.preset_name_form.take() else { return };
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
        let modal = egui::Modal::new(egui::Id::unique("preset name")).frame(frame).show(context, |ui| {
            ui.set_width(360.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(
                RichText::new(if form.rename_path.is_some() {
                    tr_static!("Rename preset", "プリセットの名前を変更")
                } else {
                    tr_static!("Save preset", "プリセットを保存")
                })
                .strong(),
            );
            let is_enter_pressed = show_name_field(ui, &mut form.name, &mut form.is_first_frame);
            self.show_preset_name_buttons(ui, &form, is_enter_pressed, playground);
        });
        if !modal.should_close() {
            self.preset_name_form = Some(form);
        }
    }

    fn show_preset_name_buttons(
        &mut self,
        ui: &mut egui::Ui,
        form: &PresetNameForm,
        is_enter_pressed: bool,
        playground: &Playground,
    ) {
        let name = form.name.trim();
        let directory = form
            .rename_path
            .as_deref()
            .and_then(Path::parent)
            .map_or(playground.get_data_directory().get_presets_directory(), Path::to_owned);
        let path = preset_list::get_preset_path(&directory, name);
        let is_taken = playground.get_presets().get_items().iter().any(|item| item.entry.path.as_ref() == Some(&path));
        let (label, command) = match &form.rename_path {
            Some(old_path) => {
                (tr_static!("Rename", "名前を変更"), Command::RenamePreset(old_path.clone(), name.into()))
            }
            None if is_taken => (tr_static!("Replace", "置き換える"), Command::SavePreset(path.clone())),
            None => (tr_static!("Save", "保存"), Command::SaveNewPreset(name.into())),
        };
        if form.rename_path.is_none() {
            ui.weak(tr_static!("One file with every slider, the time, the view and the shader's source. The shader is saved too.", "すべてのスライダー、時刻、視点、シェーダーのソースを 1 つのファイルにまとめます。シェーダーも保存されます。"));
        }
        let has_conflict = is_taken && form.rename_path.as_ref() != Some(&path);
        if has_conflict {
            ui.colored_label(
                Palette::from_ui(ui).warning,
                tr_static!("A preset of this name exists.", "同じ名前のプリセットがすでにあります。"),
            );
        }
        ui.horizontal(|ui| {
            if form.rename_path.is_none() && ui.button(tr_static!("Choose a directory…", "フォルダーを選ぶ…")).clicked()
            {
                self.requests.push(UiRequest::OpenFileDialog(FileDialogKind::SavePreset(name.into())));
                ui.close();
            }
            show_right_aligned(ui, |ui| {
                let is_valid = !name.is_empty() && (!has_conflict || form.rename_path.is_none());
                // Replacing requires a click, so that Enter alone never overwrites a preset.
                if ui.add_enabled(is_valid, Button::new(label)).clicked()
                    || (is_enter_pressed && is_valid && !has_conflict)
                {
                    self.queue_command(command);
                    ui.close();
                }
                ui.button(tr_static!("Cancel", "キャンセル")).clicked().then(|| ui.close());
            });
        });
    }
}

/// Returns whether Enter was pressed in the field. If `needs_focus` is set, clears it, focuses the field and selects
/// its text.
pub(super) fn show_name_field(ui: &mut egui::Ui, name: &mut String, needs_focus: &mut bool) -> bool {
    let mut field = TextEdit::singleline(name).char_limit(80).margin(6).desired_width(f32::INFINITY).show(ui);
    let response = set_accessible_name(field.response.response, tr_static!("Name", "名前"));
    if !ui.is_sizing_pass() && std::mem::take(needs_focus) {
        field.state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(name.chars().count()))));
        field.state.store(ui.ctx(), response.id);
        response.request_focus();
    }
    response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}
