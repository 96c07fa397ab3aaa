//! The menu bar.

use egui::{Button, KeyboardShortcut, Modifiers, Ui};

use super::{
    Action, Panels, editor,
    keys::PRESET_KEYS,
    theme::{self, Palette},
};
use crate::{
    app::{Command, Playground, Preference},
    i18n::Language,
};

const MIN_SCALE_CHOICES: [f32; 5] = [0.05, 0.1, 0.25, 0.5, 0.75];
const NATIVE_LANGUAGE_NAMES: [&str; 2] = ["English", "日本語"];
const ENGLISH_LANGUAGE_NAMES: [&str; 2] = ["English", "Japanese"];

impl Panels {
    pub(super) fn show_menu_bar(&mut self, ui: &mut Ui, playground: &Playground) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            ui.spacing_mut().item_spacing.x = 2.0;
            for (title, groups) in Action::get_menus() {
                ui.menu_button(title, |ui| self.show_menu(ui, groups, playground));
                if groups[0].contains(&Action::Open) {
                    ui.menu_button(tr_static!("Edit", "編集"), |ui| self.show_edit_menu(ui, playground));
                }
            }
            if ui.available_width() > 380.0 {
                super::show_right_aligned(ui, |ui| self.show_xray_view_buttons(ui, playground));
            }
        });
    }

    fn show_menu(&mut self, ui: &mut Ui, groups: &[&[Action]], playground: &Playground) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for &action in *group {
                let is_checked = action.get_toggle_state(self, playground) == Some(true);
                if show_menu_item(
                    ui,
                    action.get_label(),
                    action.get_shortcut(),
                    action.is_enabled(playground),
                    is_checked,
                ) {
                    self.perform_action(action, ui.ctx(), playground);
                }
                match action {
                    Action::Open => self.show_recent_menu(ui, playground),
                    Action::ApplyToLinkedShader => {
                        show_submenu(ui, tr_static!("Apply preset", "プリセットを適用"), |ui| {
                            self.show_preset_menu(ui, playground)
                        })
                    }
                    Action::AlwaysFullResolution => self.show_min_scale_menu(ui, playground),
                    Action::ContinueCourse => self.show_lesson_menu(ui, playground),
                    Action::ZoomReset => {
                        ui.separator();
                        // The label includes English, for users who can't read the current language.
                        show_submenu(ui, tr_static!("Language", "言語 (Language)"), |ui| self.show_language_menu(ui));
                    }
                    _ => {}
                }
            }
        }
    }

    fn show_recent_menu(&mut self, ui: &mut Ui, playground: &Playground) {
        show_submenu(ui, tr_static!("Open recent", "最近のファイルを開く"), |ui| {
            for path in &playground.get_settings().recent {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let directory =
                    path.parent().and_then(|directory| directory.file_name()).unwrap_or_default().to_string_lossy();
                if ui
                    .add(Button::new(name).shortcut_text(directory))
                    .on_hover_text(path.display().to_string())
                    .clicked()
                {
                    self.queue_command(Command::Open(path.clone()));
                }
            }
        });
    }

    fn show_min_scale_menu(&mut self, ui: &mut Ui, playground: &Playground) {
        show_submenu(ui, tr_static!("Lowest resolution in motion", "動作中の最低解像度"), |ui| {
            for scale in MIN_SCALE_CHOICES {
                let is_checked = scale == playground.get_settings().get_min_scale();
                if show_menu_item(ui, &format!("{:.0}%", 100.0 * scale), None, true, is_checked) {
                    self.queue_command(Command::SetPreference(Preference::MinScale(scale)));
                }
            }
        });
    }

    fn show_language_menu(&mut self, ui: &mut Ui) {
        let names = if theme::has_japanese_font(ui.ctx()) { NATIVE_LANGUAGE_NAMES } else { ENGLISH_LANGUAGE_NAMES };
        for (language, name) in [Language::English, Language::Japanese].into_iter().zip(names) {
            if show_menu_item(ui, name, None, true, language == Language::get_current()) {
                self.queue_command(Command::SetPreference(Preference::Language(language)));
            }
        }
    }

    fn show_preset_menu(&mut self, ui: &mut Ui, playground: &Playground) {
        for (index, (item, key)) in playground
            .get_presets()
            .get_items()
            .iter()
            .take_while(|item| item.is_applicable)
            .zip(PRESET_KEYS)
            .enumerate()
        {
            if show_menu_item(ui, &item.entry.name, Some(KeyboardShortcut::new(Modifiers::COMMAND, key)), true, false) {
                self.queue_command(Command::ApplyPresetValues(index));
            }
        }
    }

    /// The first three groups are inline, and each later group is a submenu.
    fn show_edit_menu(&mut self, ui: &mut Ui, playground: &Playground) {
        let buffer = playground.get_shader().get_buffer();
        let mut show_items = |ui: &mut Ui, group: &[editor::Action]| {
            for &action in group {
                let is_enabled = match action {
                    editor::Action::Undo => buffer.can_undo(),
                    editor::Action::Redo => buffer.can_redo(),
                    _ => Action::ShowEditor.get_toggle_state(self, playground) == Some(true),
                };
                if show_menu_item(ui, action.get_label(), action.get_shortcut(ui.ctx().os()), is_enabled, false) {
                    match action {
                        editor::Action::Undo => self.queue_command(Command::Undo),
                        editor::Action::Redo => self.queue_command(Command::Redo),
                        _ => self.editor.queue_action(action),
                    }
                }
            }
        };
        for (index, (group, title)) in editor::Action::ALL.iter().zip(editor::Action::get_group_titles()).enumerate() {
            if index < 3 {
                show_items(ui, group);
                ui.separator();
            } else {
                show_submenu(ui, title, |ui| show_items(ui, group));
            }
        }
    }
}

/// Shows a submenu, indented to align with items that have a checkmark column.
pub(super) fn show_submenu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.menu_button((create_checkmark_spacer(), title), contents);
}

fn create_checkmark_spacer() -> egui::Atom<'static> {
    egui::AtomExt::atom_size(egui::Atom::default(), egui::vec2(12.0, 12.0))
}

/// Shows a menu item with a checkmark column. Returns whether it was clicked.
pub(super) fn show_menu_item(
    ui: &mut Ui,
    label: &str,
    shortcut: Option<KeyboardShortcut>,
    is_enabled: bool,
    is_checked: bool,
) -> bool {
    let shortcut_text = shortcut.map(|shortcut| ui.ctx().format_shortcut(&shortcut)).unwrap_or_default();
    let response =
        ui.add_enabled(is_enabled, Button::new((create_checkmark_spacer(), label)).shortcut_text(shortcut_text));
    if is_checked {
        let position = response.rect.left_center() + egui::vec2(8.0, 0.0);
        let points = [(-4.0, 0.0), (-1.0, 3.0), (4.5, -3.5)].map(|offset| position + offset.into());
        ui.painter().line(points.into(), (1.6, Palette::from_ui(ui).accent));
    }
    response.clicked()
}
