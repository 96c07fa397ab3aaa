//! Executes an [`Action`] from a shortcut or a menu.

use std::ops::Range;

use egui::{Button, Response, Ui, ViewportCommand};

use super::{
    Action, Editor, action::ActionResult, bottom_bar::BottomBar, color_picker::ColorPicker, scroll_view::RevealMode,
};
use crate::{
    app::{
        Buffer,
        buffer::{Selection, UndoGroup},
    },
    shader::analysis::{Rewrite, RewriteError, Symbol, SymbolOrigin},
};

const ZOOM_STEP: f32 = 1.125;

impl Editor {
    pub(super) fn run_action(&mut self, action: Action, ui: &Ui, buffer: &mut Buffer) {
        let old_state = (buffer.get_revision(), buffer.get_selection());
        self.close_popups();
        let result = self.try_perform_action(action, ui, buffer);
        self.report_error(result);
        let has_changed = old_state != (buffer.get_revision(), buffer.get_selection()) && action != Action::SelectAll;
        self.sync_with_buffer(buffer);
        if has_changed || matches!(action, Action::Complete | Action::ShowHelp | Action::PickColor) {
            self.view.pending_reveal.get_or_insert(RevealMode::Nearest);
        }
    }

    /// Shows the error of `result`, if any, in a popup at the cursor.
    pub(super) fn report_error(&mut self, result: Result<(), impl std::fmt::Display>) {
        if let Err(error) = result {
            self.hints.set_notice(error.to_string());
            self.view.pending_reveal.get_or_insert(RevealMode::Nearest);
        }
    }

    /// Selects the byte `range`, and centers it if it is not visible.
    pub(super) fn select_and_reveal(&mut self, buffer: &mut Buffer, range: Range<usize>) {
        buffer.set_selection(range);
        self.close_popups();
        self.view.pending_reveal = Some(RevealMode::Centered);
    }

    pub(super) fn apply_rewrite(&mut self, rewrite: Rewrite, buffer: &mut Buffer) -> ActionResult {
        buffer.apply_edits_and_select(&rewrite.edits, rewrite.selection.into(), UndoGroup::Single)?;
        self.sync_with_buffer(buffer);
        self.view.pending_reveal = Some(RevealMode::Nearest);
        Ok(())
    }

    pub(super) fn copy_definition(&mut self, symbol: &Symbol, buffer: &mut Buffer) -> ActionResult {
        self.apply_rewrite(self.outline.copy_definition(symbol, buffer.get_cursor())?, buffer)?;
        self.bottom_bar.take_if(|bar| matches!(bar, BottomBar::Definition(_)));
        Ok(())
    }

    fn try_perform_action(&mut self, action: Action, ui: &Ui, buffer: &mut Buffer) -> ActionResult {
        let cursor = buffer.get_cursor();
        match action {
            Action::Undo => buffer.undo(),
            Action::Redo => buffer.redo(),
            Action::Cut | Action::Copy => self.copy_to_clipboard(action == Action::Cut, ui, buffer),
            Action::Paste => ui.ctx().send_viewport_cmd(ViewportCommand::RequestPaste),
            Action::SelectAll => buffer.set_selection(0..buffer.get_text().len()),
            Action::Find | Action::Replace => self.open_find(action == Action::Replace, buffer),
            Action::FindNext | Action::FindPrevious => self.select_adjacent_match(action == Action::FindNext, buffer),
            Action::GoToLine => self.open_line_prompt(),
            Action::ToggleComment => buffer.toggle_comment()?,
            Action::Indent => buffer.indent_lines()?,
            Action::Outdent => buffer.outdent_lines()?,
            Action::MoveLinesUp => buffer.move_lines_up(),
            Action::MoveLinesDown => buffer.move_lines_down(),
            Action::DuplicateLines => buffer.duplicate_lines()?,
            Action::DeleteLines => buffer.delete_lines(),
            Action::Complete => self.open_completion(buffer),
            Action::ShowHelp => self.hints.set_symbol_help(self.find_symbol_at(cursor)?),
            Action::GoToDefinition => self.go_to_definition(buffer)?,
            Action::CopyDefinition => {
                let at_cursor = self.find_symbol_at(cursor).ok().filter(Symbol::can_be_copied);
                let symbol = match &self.bottom_bar {
                    Some(BottomBar::Definition(shown_symbol)) => Some(shown_symbol.clone()),
                    _ => at_cursor,
                };
                self.copy_definition(&symbol.ok_or(RewriteError::NotInLibrary)?, buffer)?;
            }
            Action::Rename => self.open_rename_prompt(buffer)?,
            Action::MakeSlider => {
                let rewrite = self.outline.extract_slider(cursor)?;
                let is_new_name = rewrite.edits.len() > 1;
                self.apply_rewrite(rewrite, buffer)?;
                if is_new_name {
                    self.open_rename_prompt(buffer)?;
                }
            }
            Action::IncreaseNumber | Action::DecreaseNumber => {
                let number = self.outline.find_number_at(cursor).ok_or(RewriteError::NoNumber)?;
                let steps = if number.is_integer() { 1.0 } else { 10.0 };
                let text = number.format_stepped(if action == Action::IncreaseNumber { steps } else { -steps });
                buffer.replace_range(number.span, &text, "", UndoGroup::Single)?;
            }
            Action::PickColor => {
                let color = self.outline.find_color_at(cursor);
                let color = color.ok_or(tr_static!(
                    "Put the cursor in a colour such as `vec3f(1.0, 0.6, 0.2)` first.",
                    "先に、`vec3f(1.0, 0.6, 0.2)` のような色の中にカーソルを置いてください。"
                ))?;
                self.color_picker = Some(ColorPicker::open(color, buffer));
            }
            Action::NextDiagnostic => {
                let offset = self
                    .diagnostics
                    .find_next_offset(cursor)
                    .ok_or(tr_static!("There is no problem to go to.", "エラーも警告もありません。"))?;
                self.select_and_reveal(buffer, offset..offset);
            }
            Action::ApplyFix => self.apply_fix(buffer)?,
            Action::ZoomIn => self.set_zoom(self.get_zoom() * ZOOM_STEP),
            Action::ZoomOut => self.set_zoom(self.get_zoom() / ZOOM_STEP),
            Action::ResetZoom => self.set_zoom(1.0),
        }
        Ok(())
    }

    /// Copies or cuts the selection, or the cursor's line if the selection is empty.
    fn copy_to_clipboard(&mut self, is_cut: bool, ui: &Ui, buffer: &mut Buffer) {
        self.copied_lines = buffer.get_selection().is_empty().then(|| buffer.copy_lines());
        ui.ctx().copy_text(self.copied_lines.clone().unwrap_or_else(|| buffer.get_selected_text().to_owned()));
        match (is_cut, &self.copied_lines) {
            (true, Some(_)) => buffer.delete_lines(),
            (true, None) => buffer.delete_range(buffer.get_selection().to_range(), UndoGroup::Single),
            (false, _) => {}
        }
    }

    fn find_symbol_at(&self, offset: usize) -> Result<Symbol, &'static str> {
        let span_and_symbol = self.outline.find_symbol_at(offset);
        span_and_symbol.map(|(_, symbol)| symbol).ok_or(tr_static!(
            "Put the cursor on a name that is defined first.",
            "先に、定義されている名前にカーソルを置いてください。"
        ))
    }

    fn go_to_definition(&mut self, buffer: &mut Buffer) -> ActionResult {
        let symbol = self.find_symbol_at(buffer.get_cursor())?;
        match symbol.origin {
            SymbolOrigin::Builtin => self.hints.set_symbol_help(symbol),
            SymbolOrigin::Library(..) => self.bottom_bar = Some(BottomBar::Definition(symbol)),
            SymbolOrigin::File(offset) => self.select_and_reveal(buffer, offset..offset + symbol.name.len()),
        }
        Ok(())
    }

    fn apply_fix(&mut self, buffer: &mut Buffer) -> ActionResult {
        let fix =
            self.diagnostics.find_active_index(buffer).and_then(|index| self.diagnostics.get_list()[index].fix.clone());
        let fix = fix.ok_or(tr_static!("There is no ready fix here.", "ここには自動でできる修正がありません。"))?;
        if !self.diagnostics.is_current() {
            return Err(tr_static!(
                "The text has changed since that fix was made. Try again in a moment.",
                "この修正を作った後でテキストが変わりました。少し待ってから、もう一度試してください。"
            )
            .into());
        }
        let end = fix.edits.first().map_or(buffer.get_cursor(), |(old, new)| old.start + new.len());
        Ok(buffer.apply_edits_and_select(&fix.edits, Selection::from_offset(end), UndoGroup::Single)?)
    }

    pub(super) fn show_context_menu(&mut self, response: &Response, buffer: &Buffer) {
        response.context_menu(|ui| {
            let cursor = buffer.get_cursor();
            let symbol = self.find_symbol_at(cursor).ok();
            let contextual_actions = [
                (Action::MakeSlider, self.outline.find_number_at(cursor).is_some()),
                (Action::PickColor, self.outline.find_color_at(cursor).is_some()),
                (Action::ShowHelp, symbol.is_some()),
                (
                    Action::GoToDefinition,
                    symbol.as_ref().is_some_and(|symbol| !matches!(symbol.origin, SymbolOrigin::Builtin)),
                ),
                (Action::CopyDefinition, symbol.as_ref().is_some_and(Symbol::can_be_copied)),
                (Action::Rename, self.outline.find_renamable_symbol(cursor).is_ok()),
            ];
            let contextual_actions: Vec<_> =
                contextual_actions.into_iter().filter_map(|(action, applies)| applies.then_some(action)).collect();
            let groups: [&[Action]; 3] = [
                &contextual_actions,
                &[Action::Cut, Action::Copy, Action::Paste],
                &[Action::ToggleComment, Action::SelectAll],
            ];
            for (index, group) in groups.into_iter().filter(|group| !group.is_empty()).enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for &action in group {
                    if ui.add(Button::new(action.get_label()).shortcut_text(action.format_shortcut(ui.ctx()))).clicked()
                    {
                        self.queue_action(action);
                        ui.close();
                    }
                }
            }
        });
    }
}
