//! The completion popup for the identifier being typed.

use egui::{Align2, Key, Sense, Ui, WidgetInfo, vec2};

use super::{
    Editor,
    scroll_view::RevealMode,
    style::{self, PopupSide},
};
use crate::{
    app::{Buffer, buffer::UndoGroup},
    shader::analysis::{Completions, Symbol, SymbolKind},
    ui::theme::Palette,
};

const VISIBLE_ROW_COUNT: usize = 8;

#[derive(Debug)]
pub(super) struct CompletionPopup {
    candidates: Completions,
    selected_index: usize,
    first_visible_index: usize,
    /// Accumulated scroll distance, as a fraction of a row.
    scroll_remainder: f32,
}

impl CompletionPopup {
    fn select_item(&mut self, index: usize) {
        self.selected_index = index.min(self.candidates.symbols.len() - 1);
        self.first_visible_index = self
            .first_visible_index
            .clamp((self.selected_index + 1).saturating_sub(VISIBLE_ROW_COUNT), self.selected_index);
    }

    /// Returns the index of the clicked item.
    fn show_list(&mut self, ui: &mut Ui) -> Option<usize> {
        let height = (style::get_code_font(ui).size * 1.7).round();
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.scroll_remainder -= ui.input(|input| input.smooth_scroll_delta.y) / height;
            self.select_item(self.selected_index.saturating_add_signed(self.scroll_remainder as isize));
            self.scroll_remainder = self.scroll_remainder.fract();
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut clicked_index = None;
        for (index, symbol) in
            self.candidates.symbols.iter().enumerate().skip(self.first_visible_index).take(VISIBLE_ROW_COUNT)
        {
            if show_completion_item(ui, symbol, height, index == self.selected_index) {
                clicked_index = Some(index);
            }
        }
        clicked_index
    }
}

fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn show_completion_item(ui: &mut Ui, symbol: &Symbol, height: f32, is_selected: bool) -> bool {
    let (palette, font) = (Palette::from_ui(ui), style::get_code_font(ui));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(egui::Role::ListBoxOption, true, is_selected, &symbol.name));
    if is_selected || response.hovered() {
        let fill = if is_selected { palette.selection } else { palette.hover };
        ui.painter().rect_filled(rect.expand2(vec2(4.0, 0.0)), 4.0, fill);
    }
    let (kind, color) = match symbol.kind {
        SymbolKind::Function => (tr_static!("function", "関数"), palette.function),
        SymbolKind::Type => (tr_static!("type", "型"), palette.type_name),
        SymbolKind::Constant => (tr_static!("constant", "定数"), palette.number),
        SymbolKind::Variable => (tr_static!("variable", "変数"), palette.text),
        SymbolKind::Member => (tr_static!("member", "メンバー"), palette.text),
        SymbolKind::Keyword => (tr_static!("keyword", "キーワード"), palette.keyword),
        SymbolKind::Attribute => (tr_static!("attribute", "属性"), palette.annotation),
        SymbolKind::Annotation => (tr_static!("annotation", "アノテーション"), palette.annotation),
    };
    let small_font = egui::FontId::proportional((font.size * 0.9).round());
    let detail = format!("{kind} · {}", style::get_origin_label(symbol));
    let detail = ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, detail, small_font, palette.text_muted);
    let name: String = symbol.name.chars().take(80).collect();
    ui.painter_at(rect.with_max_x(detail.left() - 8.0)).text(
        rect.left_center(),
        Align2::LEFT_CENTER,
        name,
        font,
        color,
    );
    response.clicked()
}

impl Editor {
    pub(super) fn open_completion(&mut self, buffer: &Buffer) {
        let candidates =
            self.outline.find_completions(buffer.get_cursor()).filter(|_| buffer.get_selection().is_empty());
        self.completion = candidates.map(|candidates| CompletionPopup {
            candidates,
            selected_index: 0,
            first_visible_index: 0,
            scroll_remainder: 0.0,
        });
    }

    /// Opens the popup after an identifier character, `.` or `@`, unless the cursor is inside a word.
    pub(super) fn complete_after_typing(&mut self, typed_text: &str, buffer: &Buffer) {
        let is_trigger = typed_text.ends_with(is_identifier_char) || typed_text.ends_with(['.', '@']);
        if is_trigger && !buffer.get_text()[buffer.get_cursor()..].starts_with(is_identifier_char) {
            self.open_completion(buffer);
        } else {
            self.completion = None;
        }
    }

    /// Updates an open popup after a deletion, or closes it once the prefix is deleted.
    pub(super) fn refresh_completion(&mut self, buffer: &Buffer) {
        if self.completion.take().is_some_and(|popup| popup.candidates.prefix_span.start < buffer.get_cursor()) {
            self.open_completion(buffer);
        }
    }

    /// Returns whether the popup consumed `key`.
    pub(super) fn handle_completion_key(&mut self, key: Key, ui: &Ui, buffer: &mut Buffer) -> bool {
        let Some(popup) = &mut self.completion else { return false };
        let count = popup.candidates.symbols.len();
        let is_fully_typed = buffer.get_text()[popup.candidates.prefix_span.clone()]
            == popup.candidates.symbols[popup.selected_index].name;
        match key {
            Key::ArrowDown => popup.select_item((popup.selected_index + 1) % count),
            Key::ArrowUp => popup.select_item((popup.selected_index + count - 1) % count),
            Key::PageDown => popup.select_item(popup.selected_index + VISIBLE_ROW_COUNT),
            Key::PageUp => popup.select_item(popup.selected_index.saturating_sub(VISIBLE_ROW_COUNT)),
            // If the name is already fully typed, Enter inserts a newline.
            Key::Enter if is_fully_typed => return false,
            Key::Enter | Key::Tab => self.accept_completion(ui, buffer),
            _ => return false,
        }
        true
    }

    fn accept_completion(&mut self, ui: &Ui, buffer: &mut Buffer) {
        let Some(CompletionPopup { candidates, selected_index, .. }) = self.completion.take() else {
            return;
        };
        let symbol = &candidates.symbols[selected_index];
        let rest = &buffer.get_text()[candidates.prefix_span.end..];
        let after = rest.trim_start_matches(is_identifier_char);
        let word = candidates.prefix_span.start..buffer.get_text().len() - after.len();
        let opens_call = symbol.kind == SymbolKind::Function && !after.starts_with('(') && symbol.name != "bitcast";
        buffer.end_undo_group();
        let mut result = buffer.replace_range(word, &symbol.name, "", UndoGroup::Typing);
        if opens_call && result.is_ok() {
            result = buffer.type_text("(");
            self.hints.handle_typed_text("(");
        }
        self.report_error(result);
        self.sync_with_buffer(buffer);
        self.diagnostics.start_debounce(ui);
        self.view.pending_reveal = Some(RevealMode::Nearest);
    }

    pub(super) fn show_completion(&mut self, ui: &Ui, buffer: &mut Buffer) {
        let Some(popup) = &mut self.completion else { return };
        if !self.view.grid.text_rect.intersects(self.view.grid.get_caret_rect(buffer, popup.candidates.prefix_span.end))
        {
            self.completion = None;
            return;
        }
        let word = self.view.grid.get_caret_rect(buffer, popup.candidates.prefix_span.start);
        let side = PopupSide::Below.flip_to_fit(ui, word, style::get_code_font(ui).size * 22.0);
        let mut clicked_index = None;
        style::show_popup(ui, ui.scope_id().with("completion"), word, side, true, |ui| {
            ui.set_width(style::get_popup_width(ui) * 0.85);
            // The list stays next to the word, so that a longer description does not move it.
            if side == PopupSide::Above {
                style::show_symbol_description(ui, &popup.candidates.symbols[popup.selected_index], None);
                ui.separator();
            }
            clicked_index = ui.scope(|ui| popup.show_list(ui)).inner;
            if side == PopupSide::Below {
                ui.separator();
                style::show_symbol_description(ui, &popup.candidates.symbols[popup.selected_index], None);
            }
        });
        if let Some(index) = clicked_index {
            popup.select_item(index);
            self.accept_completion(ui, buffer);
            self.request_focus();
            ui.ctx().request_repaint();
        }
    }
}
