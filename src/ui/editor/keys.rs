//! Converts text, key, clipboard and IME events into edits.

use std::ops::Range;

use egui::{Event, IMEPurpose, ImeEvent, Key, Modifiers, Rect, Ui, output::IMEOutput};

use super::{Action, Editor, Focus, scroll_view::RevealMode};
use crate::{
    app::{
        Buffer,
        buffer::{Motion, UndoGroup},
    },
    shader::glsl,
};

/// Uncommitted IME text. It is drawn at the cursor and never enters the buffer.
#[derive(Clone, Debug)]
pub(super) struct Composition {
    pub text: String,
    /// The character range being converted. An empty range is the IME's cursor.
    pub active_range: Option<Range<usize>>,
}

impl Editor {
    /// Consumes the keyboard events that the editor handles. Stops at a button press inside `pending_click_rect`,
    /// because a slow frame can hold both a click and later keys that apply at the clicked position.
    pub(super) fn handle_keyboard_input(&mut self, ui: &Ui, buffer: &mut Buffer, pending_click_rect: Rect) {
        // The Backspace that empties a composition may arrive after it has ended.
        let mut was_composing = self.composition.is_some();
        let mut events = ui.input_mut(|input| std::mem::take(&mut input.events));
        self.focus = if self.focus == Focus::Requested { Focus::Requested } else { Focus::Code };
        let mut is_stopped = false;
        events.retain(|event| {
            is_stopped |=
                matches!(event, Event::PointerButton { pos, pressed: true, .. } if pending_click_rect.contains(*pos));
            if is_stopped || !matches!(self.focus, Focus::Code | Focus::Requested) {
                return true;
            }
            let revision = buffer.get_revision();
            match event {
                Event::Key { .. } | Event::Text(_) if self.composition.is_some() => {}
                Event::Key { key: Key::Backspace, pressed: true, .. } if was_composing => {}
                Event::Key { key, pressed: true, modifiers, .. } => {
                    return !self.handle_key_press(*key, *modifiers, ui, buffer);
                }
                Event::Text(text) => self.type_text(text, ui, buffer),
                Event::Ime(event) => self.handle_ime_event(event, ui, buffer),
                Event::Cut => self.run_action(Action::Cut, ui, buffer),
                Event::Copy => self.run_action(Action::Copy, ui, buffer),
                Event::Paste(text) => self.paste_text(text, buffer),
                _ => return true,
            }
            was_composing &= revision == buffer.get_revision();
            false
        });
        ui.input_mut(|input| input.events = events);
    }

    /// Reports the cursor rectangle, at which the platform positions the IME candidate window.
    pub(super) fn report_ime_area(&self, ui: &Ui) {
        let to_global = ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default();
        let cursor_rect = to_global * self.view.caret_rect;
        // Some integrations position that window by `rect`, so it must also be the cursor, not the text area.
        let ime_output = IMEOutput {
            purpose: IMEPurpose::Normal,
            rect: cursor_rect,
            cursor_rect,
            should_interrupt_composition: false,
        };
        ui.output_mut(|output| output.ime = Some(ime_output));
    }

    fn type_text(&mut self, text: &str, ui: &Ui, buffer: &mut Buffer) {
        let result = buffer.type_text(text);
        self.report_error(result);
        self.update_after_typing(ui, buffer);
        self.hints.handle_typed_text(text);
        self.complete_after_typing(text, buffer);
    }

    fn update_after_typing(&mut self, ui: &Ui, buffer: &Buffer) {
        self.sync_with_buffer(buffer);
        self.diagnostics.start_debounce(ui);
        self.view.pending_reveal = Some(RevealMode::Nearest);
        self.color_picker = None;
    }

    pub(super) fn paste_text(&mut self, text: &str, buffer: &mut Buffer) {
        if glsl::needs_separate_file(text, buffer.get_text(), self.has_glsl_name) {
            self.pasted_shader = Some(text.into());
            return;
        }
        let is_whole_lines = buffer.get_selection().is_empty() && self.copied_lines.as_deref() == Some(text);
        let result = if is_whole_lines { buffer.paste_lines(text) } else { buffer.paste_text(text) };
        self.close_popups();
        self.report_error(result);
        self.sync_with_buffer(buffer);
        self.view.pending_reveal = Some(RevealMode::Nearest);
    }

    fn handle_ime_event(&mut self, event: &ImeEvent, ui: &Ui, buffer: &mut Buffer) {
        match event {
            ImeEvent::Preedit { text, .. } | ImeEvent::Commit(text) if text.trim_matches(['\n', '\r']).is_empty() => {
                self.composition = None;
            }
            ImeEvent::Preedit { text, active_range_chars } => {
                self.composition = Some(Composition { text: text.clone(), active_range: active_range_chars.clone() });
                self.close_popups();
                self.update_after_typing(ui, buffer);
            }
            ImeEvent::Commit(text) => {
                self.composition = None;
                self.type_text(text, ui, buffer);
            }
            &ImeEvent::DeleteSurrounding { before_chars, after_chars } => {
                let Range { start, end } = buffer.get_selection().to_range();
                let before: usize =
                    buffer.get_text()[..start].chars().rev().take(before_chars).map(char::len_utf8).sum();
                let after: usize = buffer.get_text()[end..].chars().take(after_chars).map(char::len_utf8).sum();
                let edits = [(start - before..start, String::new()), (end..end + after, String::new())];
                let result = buffer.apply_edits(&edits, UndoGroup::Single);
                self.report_error(result);
                self.close_popups();
                self.update_after_typing(ui, buffer);
            }
            _ => {}
        }
    }

    /// Returns whether `key` was handled.
    fn handle_key_press(&mut self, key: Key, modifiers: Modifiers, ui: &Ui, buffer: &mut Buffer) -> bool {
        if modifiers.is_none() && self.handle_completion_key(key, ui, buffer) {
            return true;
        }
        let is_mac = ui.ctx().os().is_mac();
        let is_unmodified = !(modifiers.command || modifiers.ctrl || modifiers.alt);
        if key == Key::Escape {
            self.handle_escape(ui);
        } else if (key == Key::Enter && is_unmodified) || (key == Key::Tab && modifiers.is_none()) {
            let result = if key == Key::Enter { buffer.insert_newline() } else { buffer.insert_tab() };
            self.completion = None;
            self.report_error(result);
            self.update_after_typing(ui, buffer);
        } else if let Some(action) = Action::from_key(key, modifiers, ui.ctx().os()) {
            self.run_action(action, ui, buffer);
        } else if let Some(motion) = get_deletion_motion(key, modifiers, is_mac) {
            buffer.delete_by_motion(motion);
            self.update_after_typing(ui, buffer);
            self.refresh_completion(buffer);
        } else if let Some(motion) = get_cursor_motion(key, modifiers, is_mac, self.view.grid.get_page_line_count()) {
            if let (Key::PageUp | Key::PageDown, Motion::Lines(lines)) = (key, motion) {
                self.view.scroll_by(egui::vec2(0.0, lines as f32 * self.view.grid.cell_size.y));
            }
            buffer.move_cursor(motion, modifiers.shift);
            self.close_popups();
            self.view.pending_reveal = Some(RevealMode::Nearest);
        } else {
            return false;
        }
        true
    }

    /// Closes the topmost popup or the bottom bar, or else releases keyboard focus.
    fn handle_escape(&mut self, ui: &Ui) {
        if self.completion.is_some() || self.color_picker.is_some() || self.hints.is_open() {
            self.close_popups();
        } else if egui::Popup::is_any_open(ui.ctx()) {
            egui::Popup::close_all(ui.ctx());
        } else if self.bottom_bar.take().is_none() {
            self.focus = Focus::Unfocused;
            ui.memory_mut(egui::Memory::stop_text_input);
        }
    }
}

fn get_deletion_motion(key: Key, modifiers: Modifiers, is_mac: bool) -> Option<Motion> {
    let arrow_key = match key {
        Key::Backspace => Key::ArrowLeft,
        Key::Delete => Key::ArrowRight,
        Key::H if is_mac && modifiers.ctrl => return Some(Motion::Left),
        Key::D if is_mac && modifiers.ctrl => return Some(Motion::Right),
        Key::K if is_mac && modifiers.ctrl => return Some(Motion::LineEnd),
        _ => return None,
    };
    get_cursor_motion(arrow_key, modifiers, is_mac, 0)
}

fn get_cursor_motion(key: Key, modifiers: Modifiers, is_mac: bool, page_line_count: isize) -> Option<Motion> {
    let by_word = if is_mac { modifiers.alt } else { modifiers.command || modifiers.ctrl };
    let to_end = is_mac && modifiers.command;
    let is_emacs_binding = is_mac && modifiers.ctrl && !modifiers.command;
    Some(match key {
        Key::ArrowLeft if to_end => Motion::LineStart,
        Key::ArrowRight if to_end => Motion::LineEnd,
        Key::ArrowUp if to_end => Motion::TextStart,
        Key::ArrowDown if to_end => Motion::TextEnd,
        Key::ArrowLeft if by_word => Motion::WordLeft,
        Key::ArrowRight if by_word => Motion::WordRight,
        Key::ArrowLeft => Motion::Left,
        Key::ArrowRight => Motion::Right,
        Key::ArrowUp => Motion::Lines(-1),
        Key::ArrowDown => Motion::Lines(1),
        Key::Home if modifiers.command => Motion::TextStart,
        Key::End if modifiers.command => Motion::TextEnd,
        Key::Home => Motion::LineStart,
        Key::End => Motion::LineEnd,
        Key::PageUp => Motion::Lines(-page_line_count),
        Key::PageDown => Motion::Lines(page_line_count),
        Key::A if is_emacs_binding => Motion::LineStart,
        Key::E if is_emacs_binding => Motion::LineEnd,
        Key::B if is_emacs_binding => Motion::Left,
        Key::F if is_emacs_binding => Motion::Right,
        Key::P if is_emacs_binding => Motion::Lines(-1),
        Key::N if is_emacs_binding => Motion::Lines(1),
        _ => return None,
    })
}
