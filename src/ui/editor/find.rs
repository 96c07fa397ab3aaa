//! The find and replace bar, and its matches.

use std::ops::Range;

use egui::{Align, Button, Event, Layout, RichText, Ui, WidgetInfo};

use super::{
    Action, Editor, Focus,
    bottom_bar::{BottomBar, TextField},
    style::{self, Icon},
};
use crate::{
    app::{Buffer, buffer::SearchQuery},
    revision::Revision,
    ui::theme::Palette,
};

#[derive(Debug, Default)]
pub(super) struct FindState {
    query: TextField,
    replacement: TextField,
    is_replacing: bool,
    match_case: bool,
    whole_word: bool,
    matches: Vec<Range<usize>>,
    /// The query, buffer ID and buffer revision for which `matches` was computed.
    cache_key: Option<(SearchQuery, Revision, Revision)>,
}

impl FindState {
    fn to_search_query(&self) -> SearchQuery {
        SearchQuery { text: self.query.text.clone(), match_case: self.match_case, whole_word: self.whole_word }
    }

    fn update_matches(&mut self, buffer: &Buffer) -> &[Range<usize>] {
        let cache_key = Some((self.to_search_query(), buffer.get_id(), buffer.get_revision()));
        if self.cache_key != cache_key {
            (self.matches, self.cache_key) = (self.to_search_query().find_matches(buffer.get_text()), cache_key);
        }
        &self.matches
    }

    /// The index of the match that equals the selection.
    fn find_selected_match(&mut self, buffer: &Buffer) -> Option<usize> {
        let selected = buffer.get_selection().to_range();
        let matches = self.update_matches(buffer);
        matches
            .binary_search_by_key(&selected.start, |range| range.start)
            .ok()
            .filter(|&index| matches[index] == selected)
    }
}

impl Editor {
    pub(super) fn open_find(&mut self, is_replacing: bool, buffer: &mut Buffer) {
        let selected = buffer.get_selected_text();
        if (1..200).contains(&selected.len())
            && !selected.contains('\n')
            && self.find.find_selected_match(buffer).is_none()
        {
            self.find.query.text = selected.to_owned();
        }
        (self.find.is_replacing, self.find.query.needs_focus) = (is_replacing, true);
        (self.bottom_bar, self.focus) = (Some(BottomBar::Find), Focus::BottomBar);
    }

    pub(super) fn select_adjacent_match(&mut self, is_forward: bool, buffer: &mut Buffer) {
        let selected = buffer.get_selection().to_range();
        if self.find.query.text.is_empty() {
            self.open_find(false, buffer);
        } else {
            self.select_match(if is_forward { selected.end } else { selected.start }, is_forward, buffer);
        }
    }

    /// The matches that overlap `bytes`, or none if the find bar is closed.
    pub(super) fn get_visible_matches(&self, bytes: Range<usize>) -> impl Iterator<Item = &Range<usize>> {
        let matches = if matches!(self.bottom_bar, Some(BottomBar::Find)) { &self.find.matches[..] } else { &[] };
        let first = matches.partition_point(|range| range.end <= bytes.start);
        matches[first..].iter().take_while(move |range| range.start < bytes.end)
    }

    /// Selects the nearest match after or before `offset`, wrapping around at the ends.
    fn select_match(&mut self, offset: usize, is_forward: bool, buffer: &mut Buffer) {
        let matches = self.find.update_matches(buffer);
        let next = matches.partition_point(|range| range.start < offset) + matches.len();
        if let Some(index) = next.saturating_sub(usize::from(!is_forward)).checked_rem(matches.len()) {
            let range = matches[index].clone();
            self.select_and_reveal(buffer, range);
        }
    }

    /// Returns whether the bar stays open.
    pub(super) fn show_find(&mut self, ui: &mut Ui, buffer: &mut Buffer) -> bool {
        let width = (ui.available_width() - 20.0 * style::get_code_font(ui).size).clamp(60.0, 320.0);
        // Tab goes from one field to the other, past the buttons between them.
        let is_tab = |event: &Event| matches!(event, Event::Key { key: egui::Key::Tab, pressed: true, .. });
        let FindState { query, replacement, is_replacing, .. } = &mut self.find;
        if *is_replacing
            && (query.has_focus || replacement.has_focus)
            && ui.input(|input| input.events.iter().any(is_tab))
        {
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            (query.needs_focus, replacement.needs_focus) = (replacement.has_focus, query.has_focus);
        }
        let is_open = ui.horizontal(|ui| self.show_query(ui, width, buffer)).inner;
        if self.find.is_replacing {
            ui.horizontal(|ui| self.show_replacement(ui, width, buffer));
        }
        if self.focus == Focus::BottomBar {
            self.handle_find_keys(ui, buffer);
        }
        self.sync_with_buffer(buffer);
        self.find.update_matches(buffer);
        is_open
    }

    fn show_query(&mut self, ui: &mut Ui, width: f32, buffer: &mut Buffer) -> bool {
        let (palette, old_query) = (Palette::from_ui(ui), self.find.to_search_query());
        let is_backward = ui.input(|input| input.modifiers.shift);
        let field_response =
            self.find.query.show(ui, "query", tr_static!("Find", "検索"), tr_static!("Find", "検索"), width);
        self.track_field_focus(ui, self.find.query.needs_focus, &field_response);
        show_toggle(ui, &mut self.find.match_case, "Aa", tr_static!("Match case", "大文字と小文字を区別"));
        show_toggle(
            ui,
            &mut self.find.whole_word,
            tr_static!("Word", "単語"),
            tr_static!("Whole words", "単語単位で検索"),
        );
        if self.find.to_search_query() != old_query {
            self.select_match(buffer.get_selection().to_range().start, true, buffer);
        }
        let previous = style::show_icon_button(ui, Icon::Up, Action::FindPrevious.get_label()).clicked();
        let next = style::show_icon_button(ui, Icon::Down, Action::FindNext.get_label()).clicked();
        if field_response.is_submitted || previous || next {
            self.select_adjacent_match(next || (field_response.is_submitted && !is_backward), buffer);
        }
        if previous || next || self.find.to_search_query() != old_query {
            self.refocus_field(&field_response);
        }
        let (count, color) = match (self.find.find_selected_match(buffer), self.find.matches.len()) {
            _ if self.find.query.text.is_empty() => (String::new(), palette.text_muted),
            (_, 0) => (tr_static!("No match", "見つかりません").into(), palette.error),
            (Some(index), count) => (tr!("{} of {count}", "{} / {count}", index + 1), palette.text_muted),
            (None, count) => (tr!("{count} found", "{count} 件"), palette.text_muted),
        };
        ui.label(RichText::new(count).color(color));
        !ui.with_layout(Layout::right_to_left(Align::Center), style::show_close_button).inner
    }

    fn show_replacement(&mut self, ui: &mut Ui, width: f32, buffer: &mut Buffer) {
        let field_response = self.find.replacement.show(
            ui,
            "replacement",
            tr_static!("Replace with", "置換後の文字列"),
            tr_static!("Replace with", "置換後の文字列"),
            width,
        );
        self.track_field_focus(ui, self.find.replacement.needs_focus, &field_response);
        let replacement = self.find.replacement.text.clone();
        if ui.button(tr_static!("Replace", "置換")).clicked() || field_response.is_submitted {
            if self.find.find_selected_match(buffer).is_some() {
                let result = buffer.paste_text(&replacement);
                self.report_error(result);
            }
            self.select_match(buffer.get_selection().to_range().start, true, buffer);
            self.refocus_field(&field_response);
        }
        if ui.button(tr_static!("Replace all", "すべて置換")).clicked() {
            match buffer.replace_matches(&self.find.to_search_query(), &replacement) {
                Ok(count) => self.hints.set_notice(tr!("Replaced {count}.", "{count} 件を置換しました。")),
                Err(error) => self.report_error(Err(error)),
            }
            self.request_focus();
        }
    }

    /// Handles the find and replace shortcuts while a field of the bar has focus.
    fn handle_find_keys(&mut self, ui: &Ui, buffer: &mut Buffer) {
        let os = ui.ctx().os();
        let to_action = |event: &Event| match *event {
            Event::Key { key, pressed: true, modifiers, .. } => Action::from_key(key, modifiers, os),
            _ => None,
        };
        // The key event that opened the bar has already been consumed.
        for action in ui.input(|input| input.events.iter().filter_map(to_action).collect::<Vec<_>>()) {
            if matches!(action, Action::Find | Action::Replace | Action::FindNext | Action::FindPrevious) {
                self.run_action(action, ui, buffer);
                ui.ctx().request_repaint();
            }
        }
    }
}

fn show_toggle(ui: &mut Ui, is_checked: &mut bool, text: &str, label: &str) {
    let response = ui.add(Button::selectable(*is_checked, text)).on_hover_text(label);
    *is_checked ^= response.clicked();
    response.widget_info(|| WidgetInfo::selected(egui::Role::CheckBox, true, *is_checked, label));
}
