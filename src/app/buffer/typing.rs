//! Typing, deleting and pasting at the cursor, with automatic bracket closing and indentation. Typing a whole program,
//! closing brackets included, yields exactly that program.

use std::ops::Range;

use super::{
    Buffer, Motion, Selection, TextTooLargeError, UndoGroup, columns, motion::CharacterClass, normalize_line_endings,
};

const BRACKET_PAIRS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

impl Buffer {
    /// Inserts the text of a key press or an input method commit.
    pub fn type_text(&mut self, typed: &str) -> Result<(), TextTooLargeError> {
        let selected = self.selection.to_range();
        let starts_word = self.text[..selected.start].ends_with([' ', '\t', '\n', '('])
            && CharacterClass::from_cluster(typed) > CharacterClass::Space;
        if starts_word {
            self.end_undo_group();
        }
        if let Some((open, close)) = BRACKET_PAIRS.into_iter().find(|(open, _)| *open == typed) {
            self.open_bracket(open, close)
        } else if BRACKET_PAIRS.iter().any(|(_, close)| *close == typed) && selected.is_empty() {
            self.close_bracket(typed)
        } else {
            self.replace_range(selected, &normalize_line_endings(typed), "", UndoGroup::Typing)
        }
    }

    /// Replaces the selection, as one undo step.
    pub fn paste_text(&mut self, text: &str) -> Result<(), TextTooLargeError> {
        // Checked before the text is copied. Normalizing line endings halves the length at most.
        self.check_size(self.selection.to_range().len(), text.len() / 2)?;
        self.replace_range(self.selection.to_range(), &normalize_line_endings(text), "", UndoGroup::Single)
    }

    /// Inserts a newline with the current indentation, plus one level after an opening bracket.
    pub fn insert_newline(&mut self) -> Result<(), TextTooLargeError> {
        let selected = self.selection.to_range();
        let line = self.get_line_index(selected.start);
        let before = &self.text[self.get_line_range(line).start..selected.start];
        let after = &self.text[selected.end..self.get_line_range(self.get_line_index(selected.end)).end];
        let indentation = &before[..before.len().min(self.get_indentation(line).len())];
        let code = before.split("//").next().unwrap_or_default().trim_end();
        let open_pair = BRACKET_PAIRS.iter().find(|(open, _)| code.ends_with(open));
        let extra_indentation = open_pair.map_or("", |_| self.detect_indent_unit());
        let is_before_close = open_pair.is_some_and(|(_, close)| after.trim_start().starts_with(close));
        let tail = if is_before_close { format!("\n{indentation}") } else { String::new() };
        let head = format!("\n{indentation}{extra_indentation}");
        let start = selected.start - (before.len() - before.trim_end_matches([' ', '\t']).len());
        let end = selected.end + (after.len() - after.trim_start_matches([' ', '\t']).len());
        // With the cursor inside the indentation, the rest of the line keeps its indentation.
        let end = if before.len() < self.get_indentation(line).len() { selected.end } else { end };
        self.end_undo_group();
        self.replace_range(start..end, &head, &tail, UndoGroup::Typing)
    }

    /// Indents the selected lines, or without a selection inserts whitespace up to the next tab stop.
    pub fn insert_tab(&mut self) -> Result<(), TextTooLargeError> {
        if !self.selection.is_empty() {
            return self.indent_lines();
        }
        let unit = self.detect_indent_unit();
        let columns_past_stop = self.get_line_and_column(self.get_cursor()).1 % unit.len();
        self.replace_range(self.selection.to_range(), &unit[columns_past_stop..], "", UndoGroup::Typing)
    }

    /// Deletes the selection, or else from the cursor to where a motion leads.
    pub fn delete_by_motion(&mut self, motion: Motion) {
        let range = match motion {
            _ if !self.selection.is_empty() => return self.delete_range(self.selection.to_range(), UndoGroup::Single),
            Motion::Left => self.get_backspace_range(),
            _ => Selection { anchor: self.get_motion_target(motion), head: self.get_cursor() }.to_range(),
        };
        let is_single_cluster = matches!(motion, Motion::Left | Motion::Right);
        let ends_word = CharacterClass::from_cluster(&self.text[range.clone()]) <= CharacterClass::Space;
        self.delete_range(range, if is_single_cluster { UndoGroup::Deleting } else { UndoGroup::Single });
        if ends_word {
            self.end_undo_group();
        }
    }

    /// Deletes `range` and puts the cursor at its start.
    pub fn delete_range(&mut self, range: Range<usize>, group: UndoGroup) {
        self.commit_edits(&[(range.clone(), String::new())], Selection::from_offset(range.start), group);
    }

    /// Replaces `range` with `head` and `tail`, and puts the cursor between them.
    pub fn replace_range(
        &mut self,
        range: Range<usize>,
        head: &str,
        tail: &str,
        group: UndoGroup,
    ) -> Result<(), TextTooLargeError> {
        let cursor = Selection::from_offset(range.start + head.len());
        self.apply_edits_and_select(&[(range, [head, tail].concat())], cursor, group)
    }

    /// The range that Backspace deletes: an empty bracket pair, one indentation level, or one grapheme cluster.
    fn get_backspace_range(&self) -> Range<usize> {
        let cursor = self.get_cursor();
        let (before, after) =
            (&self.text[self.get_line_range(self.get_line_index(cursor)).start..cursor], &self.text[cursor..]);
        if BRACKET_PAIRS.iter().any(|(open, close)| before.ends_with(open) && after.starts_with(close)) {
            cursor - 1..cursor + 1
        } else if !before.is_empty() && before.bytes().all(|byte| byte == b' ') {
            cursor - ((before.len() - 1) % columns::measure_width(self.detect_indent_unit()) + 1)..cursor
        } else {
            self.get_motion_target(Motion::Left)..cursor
        }
    }

    fn open_bracket(&mut self, open: &str, close: &str) -> Result<(), TextTooLargeError> {
        let Range { start, end } = self.selection.to_range();
        if start < end {
            let edits = [(start..start, open.to_owned()), (end..end, close.to_owned())];
            return self.apply_edits_and_select(&edits, (start + 1..end + 1).into(), UndoGroup::Single);
        }
        let should_auto_close =
            self.text[end..].chars().next().is_none_or(|next| next.is_whitespace() || ")]};,".contains(next));
        self.replace_range(start..end, open, if should_auto_close { close } else { "" }, UndoGroup::Typing)?;
        self.auto_closed_brackets.extend(should_auto_close.then_some(end + 1));
        Ok(())
    }

    fn close_bracket(&mut self, close: &str) -> Result<(), TextTooLargeError> {
        let cursor = self.get_cursor();
        let line = self.get_line_index(cursor);
        let line_start = self.get_line_range(line).start;
        let is_first_on_line = self.text[line_start..cursor].trim().is_empty();
        let next = self.text.len() - self.text[cursor..].trim_start().len();
        if self.text[next..].starts_with(close)
            && self.auto_closed_brackets.pop_if(|bracket_offset| *bracket_offset == next).is_some()
        {
            // Removes the automatically inserted line, which is still blank.
            let blank_line = if is_first_on_line && self.get_line_index(next) > line {
                line_start..self.get_line_range(line + 1).start
            } else {
                0..0
            };
            let cursor = Selection::from_offset(next + 1 - blank_line.len());
            return self.apply_edits_and_select(&[(blank_line, String::new())], cursor, UndoGroup::Typing);
        }
        match self.find_opening_brace(cursor).filter(|_| is_first_on_line && close == "}") {
            Some(open) => {
                let aligned = format!("{}}}", self.get_indentation(self.get_line_index(open)));
                self.replace_range(line_start..cursor, &aligned, "", UndoGroup::Typing)
            }
            None => self.replace_range(cursor..cursor, close, "", UndoGroup::Typing),
        }
    }

    /// The offset of the nearest unclosed `{` in the lines before that of `offset`.
    fn find_opening_brace(&self, offset: usize) -> Option<usize> {
        let mut depth = 0;
        (0..self.get_line_index(offset)).rev().find_map(|line| {
            let line = self.get_line_range(line);
            let code = self.text[line.clone()].split("//").next()?;
            let open = code.rmatch_indices(['{', '}']).find(|(_, brace)| {
                depth += if *brace == "}" { 1 } else { -1 };
                depth < 0
            });
            open.map(|(index, _)| line.start + index)
        })
    }
}
