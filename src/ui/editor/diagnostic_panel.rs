//! The panel below the code that shows one diagnostic in full, with its hint and quick fix.

use egui::{Align, Button, CursorIcon, Label, Layout, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::{
    Action, Editor,
    style::{self, Icon},
};
use crate::{app::Buffer, shader::TextDiagnostic, ui::theme::Palette};

impl Editor {
    pub(super) fn show_diagnostic_panel(&mut self, ui: &mut Ui, buffer: &Buffer) {
        let Some(index) = self.diagnostics.find_active_index(buffer) else { return };
        let (diagnostic, count) = (self.diagnostics.get_list()[index].clone(), self.diagnostics.get_list().len());
        let (palette, max_height) = (Palette::from_ui(ui), ui.available_height() * 0.4);
        let color = style::get_severity_color(diagnostic.severity, palette);
        let start = diagnostic.span.as_ref().map(|span| span.start);
        let rect = style::show_bottom_panel(ui, "diagnostic", |ui| {
            ui.style_mut().interaction.selectable_labels = false;
            ui.spacing_mut().item_spacing.y = 4.0;
            let severity_name = style::get_severity_name(diagnostic.severity);
            let title = start.map_or(severity_name.into(), |start| {
                tr!(
                    "{severity_name} on line {}",
                    "{} 行目の{severity_name}",
                    self.view.grid.get_line_number(buffer.get_line_index(start))
                )
            });
            let content = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
                ui.horizontal(|ui| {
                    ui.label(RichText::new(&title).color(color));
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        if count > 1 {
                            if style::show_icon_button(ui, Icon::Down, Action::NextDiagnostic.get_label()).clicked() {
                                self.queue_action(Action::NextDiagnostic);
                            }
                            ui.label(
                                RichText::new(tr!("{} of {count}", "{} / {count}", index + 1))
                                    .color(palette.text_muted),
                            );
                        }
                    });
                });
                let area = ScrollArea::vertical()
                    .max_height(max_height)
                    .min_scrolled_height(max_height)
                    .auto_shrink([false, true]);
                area.show(ui, |ui| show_diagnostic_details(ui, &diagnostic));
                if let Some(fix) = &diagnostic.fix {
                    ui.add_space(2.0);
                    let button = Button::new(style::layout_message(ui, &fix.label, palette.text_strong));
                    if ui.add(button.shortcut_text(Action::ApplyFix.format_shortcut(ui.ctx())).truncate()).clicked() {
                        self.queue_action(Action::ApplyFix);
                    }
                }
            });
            content.response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, tr_static!("Go to the problem", "問題の場所へ移動"))
            });
            if let Some(start) = start
                && content.response.on_hover_cursor(CursorIcon::PointingHand).clicked()
            {
                self.go_to_offset(start);
            }
        });
        ui.painter().rect_filled(egui::Rect::from_min_size(rect.min, vec2(3.0, rect.height())), 0.0, color);
    }
}

/// Shows the message, the hint and the compiler's notes.
pub(super) fn show_diagnostic_details(ui: &mut Ui, diagnostic: &TextDiagnostic) {
    let palette = Palette::from_ui(ui);
    let notes = diagnostic.notes.iter().map(|note| (note, palette.text_muted));
    let hint = diagnostic.hint.iter().map(|hint| (hint, palette.text_strong));
    for (text, color) in [(&diagnostic.message, palette.text)].into_iter().chain(hint).chain(notes) {
        ui.add(Label::new(style::layout_message(ui, text, color)).wrap());
    }
}
