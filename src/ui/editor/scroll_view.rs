//! The scrollable text area: its layout, scroll offset, and scrolling to the cursor.

use egui::{
    Color32, FontId, Id, Rect, Response, ScrollArea, Sense, TextStyle, Ui, Vec2, emath::GuiRounding as _,
    style::ScrollStyle, vec2,
};

use super::{Editor, Focus, grid::CellGrid, style};
use crate::app::{
    Buffer,
    buffer::{
        columns,
        diff::{Bias, Edit, map_offset},
    },
};

/// Columns and lines kept visible around the cursor. The vertical margin leaves space for a bottom panel to open.
const SCROLL_MARGIN: Vec2 = vec2(4.0, 7.0);
/// Padding in points, left of the first column and above the first line.
const PADDING: Vec2 = vec2(4.0, 8.0);
/// Gutter width in cells left of the line numbers, for the diagnostic marker.
pub(super) const MARKER_WIDTH_CELLS: f32 = 2.2;
/// Gutter width in cells right of the line numbers, for color swatches.
pub(super) const SWATCH_WIDTH_CELLS: f32 = 2.6;

/// How to bring the cursor into view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RevealMode {
    /// Scrolls the minimum distance.
    Nearest,
    /// Centers the cursor if it is not visible.
    Centered,
}

#[derive(Debug)]
pub(super) struct ScrollView {
    pub zoom: f32,
    pub grid: CellGrid,
    pub pending_reveal: Option<RevealMode>,
    /// The caret rectangle of the last frame, clamped to the visible area.
    pub caret_rect: Rect,
    scroll_offset: Vec2,
    /// The index and byte offset of the first visible line.
    first_visible_line: (usize, usize),
    /// The line that the cursor was on when it was last drawn.
    cursor_line: usize,
}

impl Default for ScrollView {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            grid: CellGrid::default(),
            pending_reveal: None,
            caret_rect: Rect::ZERO,
            scroll_offset: Vec2::ZERO,
            first_visible_line: (0, 0),
            cursor_line: 0,
        }
    }
}

impl ScrollView {
    pub fn reset_scroll(&mut self) {
        (self.scroll_offset, self.first_visible_line) = (Vec2::ZERO, (0, 0));
    }

    pub fn scroll_by(&mut self, delta: Vec2) {
        self.scroll_offset = (self.scroll_offset + delta).max(Vec2::ZERO);
    }

    /// Keeps the same text at the top when lines are inserted or deleted above it.
    pub fn adjust_for_edits(&mut self, edits: &[Edit], buffer: &Buffer) {
        let line = buffer.get_line_index(map_offset(self.first_visible_line.1, edits, Bias::Before));
        self.scroll_by(vec2(0.0, (line as f32 - self.first_visible_line.0 as f32) * self.grid.cell_size.y));
        self.first_visible_line = (line, buffer.get_line_range(line).start);
    }

    fn update_layout(&mut self, ui: &Ui, buffer: &Buffer) {
        // Half-point sizes keep a smooth zoom from filling the font atlas.
        let font = FontId::monospace((TextStyle::Monospace.resolve(ui.style()).size * self.zoom * 2.0).round() / 2.0);
        let sample = ui.painter().layout_no_wrap("0".repeat(128), font.clone(), Color32::WHITE);
        let height = (font.size * 1.5).max(sample.size().y).round_to_pixels(ui.pixels_per_point());
        let cell_size = vec2(sample.size().x / 128.0, height).max(Vec2::splat(1.0));
        self.scroll_offset = self.scroll_offset * (cell_size / self.grid.cell_size);
        let digit_count = (self.grid.get_line_number(buffer.get_line_count() - 1).ilog10() + 1).max(3) as f32;
        let area = ui.available_rect_before_wrap();
        let gutter_right = (area.left() + (MARKER_WIDTH_CELLS + digit_count + SWATCH_WIDTH_CELLS) * cell_size.x)
            .round()
            .min(area.right());
        let (gutter_rect, text_rect) = area.split_left_right_at_x(gutter_right);
        let baseline = (cell_size.y - sample.size().y) / 2.0 + style::get_baseline(&sample);
        // A bottom panel that opens must not cover the cursor's line.
        let caret = self.grid.get_caret_rect(buffer, buffer.get_cursor());
        if self.grid.text_rect.contains(caret.center())
            && text_rect.bottom() < self.grid.text_rect.bottom().min(caret.bottom())
        {
            self.pending_reveal.get_or_insert(RevealMode::Nearest);
        }
        self.grid = CellGrid { font, cell_size, baseline, gutter_rect, text_rect, ..self.grid };
    }

    /// Applies `pending_reveal`. `extra_columns` after the cursor are also made visible.
    fn reveal_cursor(&mut self, buffer: &Buffer, extra_columns: usize) {
        let Some(reveal) = self.pending_reveal.take() else { return };
        let (line, column) = buffer.get_line_and_column(buffer.get_cursor());
        let (cell_size, size) = (self.grid.cell_size, self.grid.text_rect.size());
        let cursor = PADDING + vec2((column + extra_columns) as f32, line as f32) * cell_size;
        // Typing on a line that was clicked near the edge must not scroll it away.
        let is_same_line = line == self.cursor_line && reveal == RevealMode::Nearest;
        let margin = (vec2(SCROLL_MARGIN.x, if is_same_line { 0.0 } else { SCROLL_MARGIN.y }) * cell_size)
            .min((size - cell_size) / 2.0)
            .max(Vec2::ZERO);
        let nearest_offset = self.scroll_offset.max(cursor + cell_size + margin - size).min(cursor - margin);
        if reveal == RevealMode::Centered && nearest_offset.y.max(0.0) != self.scroll_offset.y {
            self.scroll_offset.y = cursor.y - (size.y - cell_size.y) / 2.0;
        } else {
            self.scroll_offset.y = nearest_offset.y;
        }
        // When scrolling left, go to column 0 if the cursor and its margin are visible from there.
        self.scroll_offset.x = if nearest_offset.x < self.scroll_offset.x && cursor.x + margin.x < size.x {
            0.0
        } else {
            nearest_offset.x
        };
        self.scroll_by(Vec2::ZERO);
    }
}

impl Editor {
    pub(super) fn show_text_area(&mut self, ui: &mut Ui, id: Id, buffer: &mut Buffer) -> Response {
        if ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
            self.set_zoom(self.get_zoom() * ui.input(|input| input.zoom_delta()));
        }
        self.view.update_layout(ui, buffer);
        let composition_width =
            self.composition.as_ref().map_or(0, |composition| columns::measure_width(&composition.text));
        self.view.reveal_cursor(buffer, composition_width);
        let CellGrid { cell_size, gutter_rect, text_rect, .. } = self.view.grid;
        // The last line can scroll almost to the top, so opening or closing a bottom panel never moves the text.
        let max_scroll_y = (buffer.get_line_count() as f32 - 2.0).max(0.0) * cell_size.y;
        self.view.scroll_offset.y = self.view.scroll_offset.y.min(max_scroll_y);
        let requested_offset = self.view.scroll_offset;

        ui.spacing_mut().scroll = ScrollStyle::floating();
        let area = ScrollArea::both().auto_shrink(false).min_scrolled_height(0.0).min_scrolled_width(0.0);
        let output = area.scroll_offset(requested_offset).show_viewport(ui, |ui, viewport| {
            let origin = text_rect.min + PADDING - viewport.min.to_vec2();
            self.view.grid.origin = origin.round_to_pixels(ui.pixels_per_point());
            let response = ui.interact(self.view.grid.get_bounds(), id, Sense::click_and_drag());
            self.handle_pointer_input(ui, &response, buffer);
            self.sync_with_buffer(buffer);
            if self.focus == Focus::Requested {
                self.handle_keyboard_input(ui, buffer, Rect::NOTHING);
            }

            let rows = self.view.grid.get_visible_rows(buffer);
            self.view.first_visible_line = rows.first().map_or((0, 0), |row| (row.line, row.bytes.start));
            self.view.cursor_line = buffer.get_line_index(buffer.get_cursor());
            self.paint_text_area(ui, buffer, &rows);
            // Include the visible width, or scrolling past a long line would reset the horizontal offset.
            let max_column_count = rows.iter().map(|row| row.column_count).max().unwrap_or(0) + composition_width;
            let width =
                (PADDING.x + (max_column_count + 1) as f32 * cell_size.x).max(viewport.min.x + text_rect.width());
            ui.set_min_size(vec2(gutter_rect.width() + width, text_rect.height() + max_scroll_y));
            response
        });
        self.view.scroll_by(output.state.clamped_offset() - requested_offset);
        if self.view.pending_reveal.is_some() {
            ui.ctx().request_repaint();
        }
        output.inner
    }
}
