//! The bar below the code: find and replace, a line number or rename prompt, or a library definition.

use egui::{
    Align, Button, Event, Key, Label, Layout, Modifiers, Response, RichText, ScrollArea, TextEdit, Ui,
    text::{CCursor, CCursorRange},
};

use super::{Action, Editor, Focus, action::ActionResult, style};
use crate::{
    app::Buffer,
    shader::analysis::{Symbol, SymbolOrigin},
    ui::{theme::Palette, to_half_width},
};

#[derive(Debug)]
pub(super) enum BottomBar {
    /// Its state is in [`super::FindState`], which persists after the bar closes.
    Find,
    Prompt(PromptKind, TextField, Option<String>),
    Definition(Symbol),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PromptKind {
    GoToLine,
    /// Renames the symbol at the cursor.
    Rename,
}

/// A single-line text input.
#[derive(Debug, Default)]
pub(super) struct TextField {
    pub text: String,
    /// Requests keyboard focus and selects the text.
    pub needs_focus: bool,
    pub has_focus: bool,
}

/// The result of showing a [`TextField`] for one frame.
pub(super) struct TextFieldResponse {
    pub response: Response,
    pub is_submitted: bool,
}

impl TextField {
    /// `name` is the widget's ID salt, so it must be unique and not localized.
    pub fn show(&mut self, ui: &mut Ui, name: &str, label: &str, hint: &str, width: f32) -> TextFieldResponse {
        let id = ui.scope_id().with(name);
        if std::mem::take(&mut self.needs_focus) {
            let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
            state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.text.chars().count()))));
            state.store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
            // The click on the menu item that opened the field would remove its focus, so request it again.
            self.needs_focus = ui.input(|input| input.pointer.any_click());
            ui.ctx().request_repaint();
        }
        // A blinking cursor would cause continuous repaints.
        ui.visuals_mut().text_cursor.blink = false;
        let edit = TextEdit::singleline(&mut self.text).id(id).font(style::get_code_font(ui)).hint_text(hint);
        let response = ui.add(edit.return_key(None).char_limit(1000).margin(egui::vec2(6.0, 4.0)).desired_width(width));
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(label));
        self.has_focus = response.has_focus();
        let is_submitted = response.has_focus() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        TextFieldResponse { response, is_submitted }
    }
}

impl Editor {
    pub(super) fn open_line_prompt(&mut self) {
        self.open_prompt(PromptKind::GoToLine, String::new());
    }

    pub(super) fn open_rename_prompt(&mut self, buffer: &Buffer) -> ActionResult {
        let (_, symbol) = self.outline.find_renamable_symbol(buffer.get_cursor())?;
        self.open_prompt(PromptKind::Rename, symbol.name);
        Ok(())
    }

    fn open_prompt(&mut self, kind: PromptKind, text: String) {
        self.bottom_bar = Some(BottomBar::Prompt(kind, TextField { text, needs_focus: true, has_focus: false }, None));
        self.focus = Focus::BottomBar;
    }

    pub(super) fn show_bottom_bar(&mut self, ui: &mut Ui, buffer: &mut Buffer) {
        let had_focus = self.focus == Focus::BottomBar;
        if had_focus {
            self.focus = Focus::Unfocused;
        }
        let Some(mut bar) = self.bottom_bar.take() else { return };
        let mut is_open = !(had_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)));
        let max_height = ui.available_height() * 0.4;
        style::show_bottom_panel(ui, "bar", |ui| {
            is_open &= match &mut bar {
                BottomBar::Find => self.show_find(ui, buffer),
                BottomBar::Prompt(kind, field, error) => self.show_prompt(ui, *kind, field, error, buffer),
                BottomBar::Definition(symbol) => self.show_definition(ui, symbol, max_height),
            };
        });
        // A prompt refers to the cursor position, so it closes when focus returns to the code.
        let is_dismissed = matches!(bar, BottomBar::Prompt(..)) && matches!(self.focus, Focus::Code | Focus::Requested);
        if is_open && !is_dismissed {
            self.bottom_bar = Some(bar);
        } else {
            self.request_focus();
            ui.ctx().request_repaint();
        }
        if had_focus && self.focus == Focus::Requested {
            // A `TextEdit` does not consume its events, so the code area would handle them a second time.
            let is_typing =
                |event: &Event| matches!(event, Event::Text(_) | Event::Key { .. } | Event::Paste(_) | Event::Ime(_));
            ui.input_mut(|input| input.events.retain(|event| !is_typing(event)));
        }
    }

    /// Sets [`Focus::BottomBar`] if the field has or is requesting keyboard focus.
    pub(super) fn track_field_focus(&mut self, ui: &Ui, needs_focus: bool, field_response: &TextFieldResponse) {
        let has_focus = needs_focus || ui.memory(|memory| memory.has_focus(field_response.response.id));
        if has_focus && self.focus != Focus::Requested {
            self.focus = Focus::BottomBar;
        }
    }

    /// Returns focus to the field, which loses it when a button of the bar is clicked.
    pub(super) fn refocus_field(&mut self, field_response: &TextFieldResponse) {
        field_response.response.request_focus();
        self.focus = Focus::BottomBar;
    }

    fn show_prompt(
        &mut self,
        ui: &mut Ui,
        kind: PromptKind,
        field: &mut TextField,
        error: &mut Option<String>,
        buffer: &mut Buffer,
    ) -> bool {
        let palette = Palette::from_ui(ui);
        let (title, label, hint) = match kind {
            PromptKind::GoToLine => (
                tr_static!("Go to line", "行へ移動"),
                tr_static!("Line number", "行番号"),
                tr!(
                    "{} to {}",
                    "{} から {}",
                    self.view.grid.get_line_number(0),
                    self.view.grid.get_line_number(buffer.get_line_count() - 1)
                ),
            ),
            PromptKind::Rename => {
                (tr_static!("Rename to", "名前を変更"), tr_static!("New name", "新しい名前"), String::new())
            }
        };
        let mut is_open = true;
        ui.horizontal(|ui| {
            ui.label(title);
            let field_response =
                field.show(ui, "prompt", label, &hint, (ui.available_width() - 40.0).clamp(0.0, 220.0));
            self.track_field_focus(ui, field.needs_focus, &field_response);
            if field_response.is_submitted {
                *error = self.submit_prompt(kind, field.text.trim(), buffer).err().map(|message| message.to_string());
                is_open = error.is_some();
            } else if field_response.response.changed() {
                *error = None;
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                is_open &= !style::show_close_button(ui);
            });
        });
        if let Some(message) = error {
            ui.label(style::layout_message(ui, message, palette.error));
        }
        is_open
    }

    fn submit_prompt(&mut self, kind: PromptKind, text: &str, buffer: &mut Buffer) -> ActionResult {
        match kind {
            PromptKind::Rename => self.apply_rewrite(self.outline.rename_symbol(buffer.get_cursor(), text)?, buffer),
            PromptKind::GoToLine => {
                let (line, column) = parse_line_and_column(text).ok_or(tr_static!(
                    "Type a line number, such as `12` or `12:5`.",
                    "`12` や `12:5` のように、行番号を入力してください。"
                ))?;
                let line = line.saturating_sub(self.view.grid.get_line_number(0)).min(buffer.get_line_count() - 1);
                let bytes = buffer.get_line_range(line);
                let prefix = buffer.get_text()[bytes.clone()].chars().take(column.unwrap_or(0).saturating_sub(1));
                let byte_offset =
                    column.map_or(buffer.get_indentation(line).len(), |_| prefix.map(char::len_utf8).sum());
                self.select_and_reveal(buffer, bytes.start + byte_offset..bytes.start + byte_offset);
                Ok(())
            }
        }
    }

    fn show_definition(&mut self, ui: &mut Ui, symbol: &Symbol, max_height: f32) -> bool {
        let (SymbolOrigin::Library(file, _), Some(source)) = (symbol.origin, symbol.get_library_source()) else {
            return false;
        };
        let mut is_open = true;
        ui.horizontal(|ui| {
            ui.label(
                RichText::new(tr!("Library: {}.wgsl", "ライブラリ: {}.wgsl", file.name))
                    .color(Palette::from_ui(ui).text_muted),
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                is_open = !style::show_close_button(ui);
                let action = Action::CopyDefinition;
                let button = Button::new(action.get_label()).shortcut_text(action.format_shortcut(ui.ctx()));
                if symbol.can_be_copied() && ui.add(button).clicked() {
                    self.queue_action(action);
                }
            });
        });
        let area = ScrollArea::both().id_salt(&symbol.name).max_height(max_height).min_scrolled_height(max_height);
        let mut code = style::layout_code(ui, source);
        for section in &mut code.sections {
            section.format.line_height = Some((section.format.font_id.size * 1.45).round());
        }
        area.auto_shrink([false, true]).show(ui, |ui| ui.add(Label::new(code).extend()));
        is_open
    }
}

/// Parses `12` or `12:5`.
fn parse_line_and_column(text: &str) -> Option<(usize, Option<usize>)> {
    let text: String = text.chars().map(to_half_width).collect();
    match text.split_once(':') {
        Some((line, column)) => Some((line.trim().parse().ok()?, Some(column.trim().parse().ok()?))),
        None => Some((text.parse().ok()?, None)),
    }
}
