//! The left panel: the file name, warnings about the file, and the editor.

use egui::{RichText, Ui};

use super::{Action, Panels, editor::DiagnosticsRef, theme::Palette};
use crate::app::{Command, EditorState, Playground, document::ConflictResolution};

impl Panels {
    pub(super) fn show_code_panel(&mut self, ui: &mut Ui, playground: &mut Playground) {
        if let Some(comparison) = playground.get_history().get_comparison() {
            self.show_file_warnings(ui, playground);
            let conflict = playground.get_shader().get_document().get_conflict();
            let is_external_version =
                conflict.is_some_and(|conflict| comparison.version.matches_text(&conflict.external_text));
            return self.show_version_diff(ui, comparison, is_external_version);
        }
        let (palette, shader) = (Palette::from_ui(ui), playground.get_shader());
        super::show_header(ui, palette.editor_background, |ui| {
            ui.label(RichText::new(shader.get_file_name()).color(palette.text_strong))
                .on_hover_text(shader.get_path().display().to_string());
            if shader.is_dirty() {
                ui.label(RichText::new(tr_static!("unsaved", "未保存")).small().color(palette.accent));
                super::show_right_aligned(ui, |ui| {
                    self.show_action_button(ui, tr_static!("Save", "保存"), Action::Save, playground)
                });
            }
        });
        self.show_file_warnings(ui, playground);
        self.editor.has_glsl_name = crate::shader::glsl::has_glsl_extension(playground.get_shader().get_path());
        let EditorState { buffer, diagnostics } = playground.get_editor_state();
        let (file, text) = (diagnostics.sources.get_main_id(), diagnostics.sources.get_main_text());
        self.editor.show(ui, buffer, DiagnosticsRef { file, text, list: &diagnostics.list });
        if let Some(text) = self.editor.take_pasted_shader() {
            self.queue_command(Command::NewFromText(text));
        }
    }

    fn show_file_warnings(&mut self, ui: &mut Ui, playground: &Playground) {
        let document = playground.get_shader().get_document();
        if let Some(conflict) = document.get_conflict() {
            let choices = [
                (tr_static!("Keep mine", "自分の変更を残す"), ConflictResolution::KeepEditorText),
                (tr_static!("Take theirs", "相手の変更を使う"), ConflictResolution::UseExternalText),
                (tr_static!("Keep both", "両方残す"), ConflictResolution::MergeBoth),
            ];
            self.show_banner(
                ui,
                &tr!(
                    "Another program changed the same lines as you, from line {}. Both versions are in the history.",
                    "ほかのプログラムが、あなたと同じ行（{} 行目から）を変更しました。どちらのバージョンも履歴に残っています。",
                    conflict.line
                ),
                |panels, ui| {
                    for (label, choice) in choices {
                        if ui.button(label).clicked() {
                            panels.queue_command(Command::ResolveConflict(choice));
                        }
                    }
                    if let Some(version) = playground.get_history().get_versions().iter().find(|version| version.matches_text(&conflict.external_text))
                        && playground.get_history().get_comparison().is_none()
                        && ui.button(tr_static!("Compare", "比較")).clicked()
                    {
                        panels.queue_command(Command::CompareVersion(Some(version.clone())));
                    }
                },
            );
        } else if document.is_missing() {
            self.show_banner(
                ui,
                tr_static!(
                    "The file is gone. Your text is safe here, and saving makes the file again.",
                    "ファイルがなくなりました。テキストはここに残っていて、保存すればファイルを作り直せます。"
                ),
                |_, _| {},
            );
        } else if let Some(error) = document.get_read_error() {
            self.show_banner(
                ui,
                &tr!(
                    "The file can't be read: {}. Your text is safe here.",
                    "ファイルを読めません: {}。テキストはここに残っています。",
                    error.kind
                ),
                |_, _| {},
            );
        } else if document.is_lossy() {
            self.show_banner(
                ui,
                tr_static!(
                    "This file isn't UTF-8, so some characters can't be shown. Saving will ask first.",
                    "このファイルは UTF-8 ではないため、表示できない文字があります。保存する前に確認します。"
                ),
                |_, _| {},
            );
        }
        if let Some(error) = document.get_draft_error() {
            self.show_banner(
                ui,
                &tr!(
                    "Unsaved text would not survive a crash: {error}",
                    "異常終了すると、未保存のテキストが失われます: {error}"
                ),
                |_, _| {},
            );
        }
    }

    fn show_banner(&mut self, ui: &mut Ui, text: &str, add_buttons: impl FnOnce(&mut Self, &mut Ui)) {
        let palette = Palette::from_ui(ui);
        egui::Frame::new().fill(palette.editor_background.lerp_to_gamma(palette.warning, 0.12)).inner_margin(8).show(
            ui,
            |ui| {
                ui.set_width(ui.available_width());
                ui.horizontal_wrapped(|ui| {
                    ui.label(RichText::new(text).color(palette.warning));
                    add_buttons(self, ui);
                });
            },
        );
    }
}
