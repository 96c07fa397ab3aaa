//! Informational popups: hover help, signature help, and the error of a failed action.

use std::ops::Range;

use egui::{ModifierNames, Modifiers, Pos2, Rect, RichText, Ui};

use super::{
    Action, Editor, Focus, diagnostic_panel,
    style::{self, PopupSide},
};
use crate::{
    app::Buffer,
    shader::{
        TextDiagnostic,
        analysis::{Symbol, SymbolOrigin},
    },
    ui::theme::Palette,
};

/// Seconds of hovering over a word before its popup opens.
const HOVER_DELAY: f64 = 0.45;

#[derive(Debug, Default)]
pub(super) struct Hints {
    at_cursor: Option<Hint>,
    pointer: Option<Pos2>,
    /// The byte offset of the hovered word, and the time at which the hover began.
    hovered_word: Option<(usize, f64)>,
    /// Cleared by typing, so that a stationary pointer opens no popup.
    is_hover_enabled: bool,
}

#[derive(Debug)]
enum Hint {
    /// The signature of the call that contains the cursor. It closes when the cursor leaves the call.
    Signature,
    Help(Symbol),
    Notice(String),
}

impl Hints {
    pub fn is_open(&self) -> bool {
        self.at_cursor.is_some()
    }

    pub fn is_hover_enabled(&self) -> bool {
        self.is_hover_enabled
    }

    pub fn dismiss_all(&mut self) {
        (self.at_cursor, self.is_hover_enabled) = (None, false);
    }

    pub fn enable_hover(&mut self) {
        self.is_hover_enabled = true;
    }

    pub fn set_pointer(&mut self, pointer: Option<Pos2>) {
        self.pointer = pointer;
    }

    pub fn set_notice(&mut self, notice: String) {
        self.at_cursor = Some(Hint::Notice(notice));
    }

    pub fn set_symbol_help(&mut self, symbol: Symbol) {
        self.at_cursor = Some(Hint::Help(symbol));
    }

    pub fn handle_typed_text(&mut self, typed_text: &str) {
        let shows_signature = matches!(typed_text, "(" | ",") || matches!(self.at_cursor, Some(Hint::Signature));
        (self.at_cursor, self.is_hover_enabled) = (shows_signature.then_some(Hint::Signature), false);
    }
}

impl Editor {
    pub(super) fn show_hints(&mut self, ui: &Ui, buffer: &Buffer) {
        if !self.show_hover(ui, buffer) {
            self.show_cursor_hint(ui, buffer);
        }
    }

    fn show_cursor_hint(&mut self, ui: &Ui, buffer: &Buffer) {
        let (id, caret) = (ui.scope_id().with("hint"), self.view.caret_rect);
        let side = PopupSide::Above.flip_to_fit(ui, caret, style::get_code_font(ui).size * 6.0);
        match &self.hints.at_cursor {
            _ if self.focus == Focus::Unfocused => self.hints.at_cursor = None,
            None => {}
            Some(Hint::Help(symbol)) => drop(style::show_popup(ui, id, caret, side, false, |ui| show_help(ui, symbol))),
            Some(Hint::Notice(notice)) => {
                style::show_popup(ui, id, caret, side, false, |ui| {
                    drop(ui.label(style::layout_message(ui, notice, Palette::from_ui(ui).text)))
                });
            }
            Some(Hint::Signature) => match self.outline.find_call_at(buffer.get_cursor()) {
                None => self.hints.at_cursor = None,
                // The completion popup shows its own description.
                Some(_) if self.completion.is_some() => {}
                Some(call) => {
                    let left =
                        self.view.grid.get_caret_rect(buffer, call.start).left().max(self.view.grid.text_rect.left());
                    let anchor = caret.with_min_x(left.min(caret.left()));
                    style::show_popup(ui, id, anchor, side, false, |ui| {
                        style::show_symbol_description(ui, &call.callee, Some(call.argument_index))
                    });
                }
            },
        }
    }

    /// Returns whether a popup is shown.
    fn show_hover(&mut self, ui: &Ui, buffer: &Buffer) -> bool {
        let has_no_popup =
            self.completion.is_none() && self.color_picker.is_none() && !egui::Popup::is_any_open(ui.ctx());
        let point = self.hints.pointer.filter(|_| self.hints.is_hover_enabled && has_no_popup);
        let grid = &self.view.grid;
        let offset = point
            .and_then(|point| grid.find_character_at(buffer, point).or_else(|| self.find_diagnostic_at(point, buffer)));
        let (Some(point), Some(offset)) = (point, offset) else {
            self.hints.hovered_word = None;
            return false;
        };
        let contains_offset = |span: &Range<usize>| span.contains(&offset) || span.start == offset;
        let number = self.find_number_at(point, buffer);
        let symbol = self
            .outline
            .find_symbol_at(offset)
            .filter(|(word, _)| contains_offset(word) && grid.text_rect.contains(point));
        let diagnostic =
            self.diagnostics.get_list().iter().find(|diagnostic| diagnostic.span.as_ref().is_some_and(contains_offset));
        let word = number.as_ref().map(|number| &number.digits_span).or(symbol.as_ref().map(|(word, _)| word));
        let Some(start) = word.or(diagnostic.and_then(|diagnostic| diagnostic.span.as_ref())).map(|span| span.start)
        else {
            self.hints.hovered_word = None;
            return false;
        };
        let now = ui.input(|input| input.time);
        let start_time =
            self.hints.hovered_word.filter(|(word, _)| *word == start).map_or(now, |(_, start_time)| start_time);
        self.hints.hovered_word = Some((start, start_time));
        if now - start_time < HOVER_DELAY {
            ui.ctx().request_repaint_after_secs((start_time + HOVER_DELAY - now) as f32);
            return false;
        }
        let left = grid.get_caret_rect(buffer, start).left().max(grid.text_rect.left());
        let line = Rect::from_x_y_ranges(left..=left, grid.get_cells_rect(grid.get_line_at(point.y), 0..0).y_range());
        let side = PopupSide::Above.flip_to_fit(ui, line, style::get_code_font(ui).size * 9.0);
        style::show_popup(ui, ui.scope_id().with("hover"), line, side, false, |ui| {
            diagnostic.inspect(|diagnostic| show_diagnostic(ui, diagnostic));
            match &symbol {
                Some((_, symbol)) => show_help(ui, symbol),
                None if number.is_some() => show_number_help(ui),
                None => {}
            }
        });
        true
    }
}

fn show_diagnostic(ui: &mut Ui, diagnostic: &TextDiagnostic) {
    let severity_name = style::get_severity_name(diagnostic.severity);
    ui.label(RichText::new(severity_name).color(style::get_severity_color(diagnostic.severity, Palette::from_ui(ui))));
    diagnostic_panel::show_diagnostic_details(ui, diagnostic);
}

fn show_help(ui: &mut Ui, symbol: &Symbol) {
    style::show_symbol_description(ui, symbol, None);
    if matches!(symbol.origin, SymbolOrigin::Library(..)) {
        show_footnote(
            ui,
            tr!(
                "From the library. {}+click shows its source.",
                "ライブラリの定義です。{}+クリックでソースを表示します。",
                format_command_key(ui)
            ),
        );
    }
}

fn show_number_help(ui: &mut Ui) {
    ui.label(tr!("{}+drag to change this number", "{}+ドラッグでこの数値を変えられます", format_command_key(ui)));
    show_footnote(
        ui,
        tr!(
            "Add Shift for fine steps. {} makes a slider.",
            "Shift も押すと細かく動きます。{} でスライダーにできます。",
            Action::MakeSlider.format_shortcut(ui.ctx())
        ),
    );
}

fn show_footnote(ui: &mut Ui, text: String) {
    ui.label(
        RichText::new(text).size((style::get_code_font(ui).size * 0.92).round()).color(Palette::from_ui(ui).text_muted),
    );
}

fn format_command_key(ui: &Ui) -> String {
    ModifierNames::NAMES.format(&Modifiers::COMMAND, ui.ctx().os().is_mac())
}
