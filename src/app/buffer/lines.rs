//! Edits on the whole lines that the selection touches: indent, comment, move, duplicate and delete.

use std::ops::{Range, RangeInclusive};

use super::{
    Buffer, Selection, TextTooLargeError, UndoGroup, columns,
    diff::{Bias, Edit, map_offset},
};

impl Buffer {
    /// The spaces and tabs that a line starts with.
    pub fn get_indentation(&self, line: usize) -> &str {
        let line = &self.text[self.get_line_range(line)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level of indentation, detected from the first indented block.
    pub fn detect_indent_unit(&self) -> &'static str {
        let mut blocks = self.text.split("{\n").skip(1);
        match blocks.find(|block| block.starts_with([' ', '\t'])).map(str::as_bytes) {
            Some([b'\t', ..]) => "\t",
            Some([b' ', b' ', next, ..]) if !next.is_ascii_whitespace() => "  ",
            _ => "    ",
        }
    }

    pub fn indent_lines(&mut self) -> Result<(), TextTooLargeError> {
        let unit = self.detect_indent_unit();
        let starts = self.get_non_blank_selected_lines().into_iter().map(|line| self.get_line_range(line).start);
        self.edit_lines(&starts.map(|start| (start..start, unit.to_owned())).collect::<Vec<_>>())
    }

    pub fn outdent_lines(&mut self) -> Result<(), TextTooLargeError> {
        let indent_width = columns::measure_width(self.detect_indent_unit());
        let edits = self.get_selected_lines().map(|line| {
            let (start, indentation) = (self.get_line_range(line).start, self.get_indentation(line));
            let length_through_tab = indentation.find('\t').map_or(indentation.len(), |tab| tab + 1);
            (start..start + length_through_tab.min(indent_width), String::new())
        });
        self.edit_lines(&edits.collect::<Vec<_>>())
    }

    /// Comments the selected lines out, or uncomments them if all are comments.
    pub fn toggle_comment(&mut self) -> Result<(), TextTooLargeError> {
        let lines = self.get_non_blank_selected_lines();
        let get_code_start = |line| self.get_line_range(line).start + self.get_indentation(line).len();
        // Taking `//` from a doc comment would leave a stray slash.
        let find_comment_marker = |line| {
            let rest = &self.text[get_code_start(line)..];
            ["// ", "//"].into_iter().find(|marker| rest.starts_with(marker) && !rest.starts_with("///"))
        };
        let removals = lines.iter().map(|&line| {
            Some((get_code_start(line)..get_code_start(line) + find_comment_marker(line)?.len(), String::new()))
        });
        let edits = removals.collect::<Option<Vec<_>>>().unwrap_or_else(|| {
            let depth = lines.iter().map(|&line| self.get_indentation(line).len()).min().unwrap_or(0);
            lines
                .iter()
                .map(|&line| self.get_line_range(line).start + depth)
                .map(|offset| (offset..offset, "// ".to_owned()))
                .collect()
        });
        self.edit_lines(&edits)
    }

    pub fn move_lines_up(&mut self) {
        let (block, Some(above)) = (self.get_selected_lines_range(), self.get_selected_lines().start().checked_sub(1))
        else {
            return;
        };
        let above = self.get_line_range(above);
        self.swap_ranges(above.clone(), block, self.map_selection(|offset| offset - (above.len() + 1)));
    }

    pub fn move_lines_down(&mut self) {
        let below = self.get_selected_lines().end() + 1;
        if below < self.get_line_count() {
            let below = self.get_line_range(below);
            self.swap_ranges(
                self.get_selected_lines_range(),
                below.clone(),
                self.map_selection(|offset| offset + below.len() + 1),
            );
        }
    }

    /// The selection moves to the lower copy.
    pub fn duplicate_lines(&mut self) -> Result<(), TextTooLargeError> {
        let block = self.get_selected_lines_range();
        self.apply_edits(&[(block.start..block.start, format!("{}\n", &self.text[block]))], UndoGroup::Single)
    }

    pub fn delete_lines(&mut self) {
        let (block, column) = (self.get_selected_lines_range(), self.get_line_and_column(self.get_cursor()).1);
        let is_last = block.end == self.text.len();
        let range = if is_last { block.start.saturating_sub(1)..block.end } else { block.start..block.end + 1 };
        self.delete_range(range, UndoGroup::Single);
        self.set_selection(Selection::from_offset(
            self.get_offset_at(self.get_line_index(self.get_cursor()), column as f32),
        ));
    }

    /// The selected lines with a newline at the end, for the clipboard.
    pub fn copy_lines(&self) -> String {
        format!("{}\n", &self.text[self.get_selected_lines_range()])
    }

    /// Inserts the output of [`Self::copy_lines`] above the cursor's line.
    pub fn paste_lines(&mut self, lines: &str) -> Result<(), TextTooLargeError> {
        let start = self.get_selected_lines_range().start;
        self.apply_edits(&[(start..start, lines.to_owned())], UndoGroup::Single)
    }

    /// A selection that ends at column 0 excludes that line.
    fn get_selected_lines(&self) -> RangeInclusive<usize> {
        let Range { start, end } = self.selection.to_range();
        self.get_line_index(start)..=self.get_line_index(end.saturating_sub(1).max(start))
    }

    /// The non-blank selected lines, or all selected lines if every one is blank.
    fn get_non_blank_selected_lines(&self) -> Vec<usize> {
        let non_blank_lines: Vec<_> =
            self.get_selected_lines().filter(|&line| !self.text[self.get_line_range(line)].trim().is_empty()).collect();
        if non_blank_lines.is_empty() { self.get_selected_lines().collect() } else { non_blank_lines }
    }

    fn get_selected_lines_range(&self) -> Range<usize> {
        let lines = self.get_selected_lines();
        self.get_line_range(*lines.start()).start..self.get_line_range(*lines.end()).end
    }

    fn map_selection(&self, map: impl Fn(usize) -> usize) -> Selection {
        Selection { anchor: map(self.selection.anchor), head: map(self.selection.head) }
    }

    fn swap_ranges(&mut self, upper: Range<usize>, lower: Range<usize>, selection: Selection) {
        let swapped = format!("{}\n{}", &self.text[lower.clone()], &self.text[upper.clone()]);
        self.commit_edits(&[(upper.start..lower.end, swapped)], selection, UndoGroup::Single);
    }

    /// Applies `edits`. The selection expands to include text inserted at its start.
    fn edit_lines(&mut self, edits: &[Edit]) -> Result<(), TextTooLargeError> {
        let end = self.selection.to_range().end;
        let get_bias = |offset| if offset < end { Bias::Before } else { Bias::After };
        self.apply_edits_and_select(
            edits,
            self.map_selection(|offset| map_offset(offset, edits, get_bias(offset))),
            UndoGroup::Single,
        )
    }
}
