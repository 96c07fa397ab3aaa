//! Converts between text positions and screen coordinates, and clips lines to the visible columns.

use std::ops::Range;

use egui::{FontId, Pos2, Rect, Vec2, pos2, vec2};

use crate::app::{
    Buffer,
    buffer::columns::{self, Segment},
};

/// The monospace cell grid of the text.
#[derive(Clone, Debug)]
pub(super) struct CellGrid {
    pub font: FontId,
    pub cell_size: Vec2,
    /// Distance in points from the top of a cell.
    pub baseline: f32,
    /// The top left corner of line 0, column 0, which may be scrolled out of view.
    pub origin: Pos2,
    pub gutter_rect: Rect,
    /// The visible area right of the gutter.
    pub text_rect: Rect,
    /// The displayed line number of line index 0.
    pub first_line_number: usize,
}

impl Default for CellGrid {
    fn default() -> Self {
        let (gutter_rect, text_rect) = (Rect::ZERO, Rect::ZERO);
        Self {
            font: FontId::monospace(0.0),
            cell_size: Vec2::splat(1.0),
            baseline: 0.0,
            origin: Pos2::ZERO,
            gutter_rect,
            text_rect,
            first_line_number: 1,
        }
    }
}

impl CellGrid {
    /// The union of the gutter and the text area.
    pub fn get_bounds(&self) -> Rect {
        self.gutter_rect.union(self.text_rect)
    }

    /// The displayed line number of the zero-based index `line`.
    pub fn get_line_number(&self, line: usize) -> usize {
        self.first_line_number + line
    }

    pub fn get_column_x(&self, column: usize) -> f32 {
        self.origin.x + column as f32 * self.cell_size.x
    }

    pub fn get_line_y(&self, line: usize) -> f32 {
        self.origin.y + line as f32 * self.cell_size.y
    }

    pub fn get_cells_rect(&self, line: usize, columns: Range<usize>) -> Rect {
        Rect::from_min_max(
            pos2(self.get_column_x(columns.start), self.get_line_y(line)),
            pos2(self.get_column_x(columns.end), self.get_line_y(line + 1)),
        )
    }

    /// A zero-width rectangle at byte `offset`.
    pub fn get_caret_rect(&self, buffer: &Buffer, offset: usize) -> Rect {
        let (line, column) = buffer.get_line_and_column(offset);
        self.get_cells_rect(line, column..column)
    }

    /// The line index at `y`, which may be past the last line.
    pub fn get_line_at(&self, y: f32) -> usize {
        ((y - self.origin.y) / self.cell_size.y) as usize
    }

    /// The line index at `y`, or `None` past the last line.
    pub fn find_text_line_at(&self, buffer: &Buffer, y: f32) -> Option<usize> {
        Some(self.get_line_at(y)).filter(|&line| line < buffer.get_line_count())
    }

    pub fn get_column_at(&self, x: f32) -> f32 {
        (x - self.origin.x) / self.cell_size.x
    }

    /// The byte offset of the cursor position nearest to `point`.
    pub fn get_offset_at(&self, buffer: &Buffer, point: Pos2) -> usize {
        let line = self.find_text_line_at(buffer, point.y);
        line.map_or(buffer.get_text().len(), |line| buffer.get_offset_at(line, self.get_column_at(point.x)))
    }

    /// The byte offset of the non-whitespace character under `point`.
    pub fn find_character_at(&self, buffer: &Buffer, point: Pos2) -> Option<usize> {
        let offset = self.get_offset_at(buffer, point - vec2(self.cell_size.x / 2.0, 0.0));
        let is_blank = buffer.get_text()[offset..].chars().next().is_none_or(|c| c.is_ascii_whitespace());
        (self.text_rect.contains(point) && !is_blank).then_some(offset)
    }

    /// The number of lines that Page Up and Page Down move.
    pub fn get_page_line_count(&self) -> isize {
        ((self.text_rect.height() / self.cell_size.y) as isize - 1).max(1)
    }

    pub fn get_visible_rows(&self, buffer: &Buffer) -> Vec<VisibleRow> {
        let lines = self.get_line_at(self.text_rect.top())
            ..(self.get_line_at(self.text_rect.bottom()) + 1).min(buffer.get_line_count());
        let visible_columns = (self.get_column_at(self.text_rect.left()) - 2.0) as usize
            ..self.get_column_at(self.text_rect.right()) as usize + 2;
        lines.map(|line| VisibleRow::new(buffer, line, &visible_columns)).collect()
    }
}

/// The part of a line that is in view.
#[derive(Debug)]
pub(super) struct VisibleRow {
    pub line: usize,
    /// The byte range of the whole line.
    pub bytes: Range<usize>,
    /// The width of the whole line.
    pub column_count: usize,
    /// Clipped to the visible columns. Byte ranges are relative to the whole text.
    pub segments: Vec<Segment>,
}

impl VisibleRow {
    fn new(buffer: &Buffer, line: usize, visible_columns: &Range<usize>) -> Self {
        let bytes = buffer.get_line_range(line);
        let (mut column_count, mut segments) = (0, Vec::new());
        for mut segment in columns::split_segments(&buffer.get_text()[bytes.clone()]) {
            column_count = segment.columns.end;
            let clipped =
                segment.columns.start.max(visible_columns.start)..segment.columns.end.min(visible_columns.end);
            if clipped.is_empty() {
                continue;
            }
            if segment.is_ascii {
                let start = segment.bytes.start + (clipped.start - segment.columns.start);
                (segment.bytes, segment.columns) = (start..start + clipped.len(), clipped);
            }
            segments
                .push(Segment { bytes: bytes.start + segment.bytes.start..bytes.start + segment.bytes.end, ..segment });
        }
        Self { line, bytes, column_count, segments }
    }

    pub fn get_visible_bytes(&self) -> Range<usize> {
        match (self.segments.first(), self.segments.last()) {
            (Some(first), Some(last)) => first.bytes.start..last.bytes.end,
            _ => self.bytes.end..self.bytes.end,
        }
    }

    /// The column of byte `offset`, clamped to just outside the visible columns.
    pub fn get_column(&self, offset: usize) -> usize {
        match self.segments.get(self.segments.partition_point(|segment| segment.bytes.end <= offset)) {
            Some(segment) if segment.is_ascii => segment.columns.start + offset.saturating_sub(segment.bytes.start),
            Some(segment) => segment.columns.start,
            None => self.segments.last().map_or(self.column_count, |segment| segment.columns.end),
        }
    }

    /// The columns that `span` covers in this row, plus one if it includes the newline.
    pub fn get_column_range(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let overlaps = span.start <= self.bytes.end && (span.end > self.bytes.start || span.start == self.bytes.start);
        overlaps
            .then(|| self.get_column(span.start)..self.get_column(span.end) + usize::from(span.end > self.bytes.end))
    }
}
