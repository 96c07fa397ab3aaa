//! The confirmation dialog shown when quitting would lose work.

use egui::{RichText, Ui};

use super::{FileDialogKind, Panels, UiRequest, show_right_aligned, theme::Palette};
use crate::app::{Command, Playground, QuitCommand, QuitPrompt};

impl Panels {
    pub(super) fn show_quit_dialog(&mut self, context: &egui::Context, playground: &Playground) {
        let Some(prompt) = playground.get_quit_prompt() else { return };
        // The editor would otherwise keep keyboard focus and consume Escape.
        if self.editor.has_focus() {
            context.memory_mut(egui::Memory::stop_text_input);
        }
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
        let modal = egui::Modal::new(egui::Id::unique("quit")).frame(frame).show(context, |ui| {
            ui.set_width(480.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            show_quit_warnings(ui, prompt, playground.get_export_progress().is_some());
            ui.horizontal(|ui| self.show_quit_buttons(ui, prompt, playground));
        });
        if modal.should_close() {
            self.queue_command(Command::Quit(QuitCommand::Cancel));
        }
    }

    fn show_quit_buttons(&mut self, ui: &mut Ui, prompt: &QuitPrompt, playground: &Playground) {
        let discard_label = match prompt.files.is_empty() {
            true => tr_static!("Quit anyway", "このまま終了"),
            false => tr_static!("Quit without saving", "保存せずに終了"),
        };
        if ui.button(discard_label).clicked() {
            self.queue_command(Command::Quit(QuitCommand::Discard));
        }
        show_right_aligned(ui, |ui| {
            if let Some((path, _)) = prompt.files.first() {
                if ui.button(tr_static!("Save and quit", "保存して終了")).clicked() {
                    self.queue_command(Command::Quit(QuitCommand::Save));
                }
                if ui.button(tr_static!("Save elsewhere…", "別の場所に保存…")).clicked() {
                    if path != playground.get_shader().get_path() {
                        self.queue_command(Command::Open(path.clone()));
                    }
                    self.requests.push(UiRequest::OpenFileDialog(FileDialogKind::SaveAs));
                    ui.close();
                }
            }
            ui.button(tr_static!("Cancel", "キャンセル")).clicked().then(|| ui.close());
        });
    }
}

fn show_quit_warnings(ui: &mut Ui, prompt: &QuitPrompt, is_exporting: bool) {
    let title = match prompt.files.is_empty() {
        true => tr_static!("Quit now?", "今すぐ終了しますか？"),
        false => tr_static!("Save before quitting?", "終了する前に保存しますか？"),
    };
    ui.heading(RichText::new(title).strong());
    for (path, error) in &prompt.files {
        let name = path.file_name().unwrap_or_default().display();
        ui.label(tr!(
            "The unsaved changes to {name} would be lost, because its draft can't be written.",
            "下書きを書き込めないため、{name} の未保存の変更は失われます。"
        ));
        ui.weak(error.to_string());
    }
    if prompt.has_modified_sliders {
        ui.label(tr_static!(
            "Saving also writes the slider values into the source.",
            "保存すると、スライダーの値もソースに反映されます。"
        ));
    }
    if is_exporting {
        ui.label(tr_static!(
            "An export is still running. Quitting stops it and leaves no file.",
            "書き出しの途中です。終了すると中止され、ファイルは残りません。"
        ));
    }
    if let Some(error) = &prompt.save_error {
        ui.colored_label(Palette::from_ui(ui).error, error);
    }
}
