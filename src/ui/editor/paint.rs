//! Paints the visible lines: highlights, syntax-colored text, the cursor, diagnostics and the gutter.

use std::{ops::Range, sync::Arc};

use egui::{
    Color32, CornerRadius, Galley, Painter, Rect, Shape, Stroke, StrokeKind, TextFormat, Ui, pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};

use super::{
    Editor, Focus,
    grid::{CellGrid, VisibleRow},
    keys::Composition,
    scroll_view::{MARKER_WIDTH_CELLS, SWATCH_WIDTH_CELLS},
    style,
};
use crate::{
    app::{Buffer, buffer::columns},
    shader::TextDiagnostic,
    ui::theme::Palette,
};

/// The opacity of the background tint of a line with a diagnostic or an undone edit.
const LINE_TINT_OPACITY: f32 = 0.09;

/// The state shared by the paint functions in one frame.
#[derive(Clone)]
struct PaintContext<'a> {
    painter: Painter,
    grid: &'a CellGrid,
    palette: &'a Palette,
    text: &'a str,
}

impl Editor {
    pub(super) fn paint_text_area(&mut self, ui: &Ui, buffer: &Buffer, rows: &[VisibleRow]) {
        let (grid, palette) = (&self.view.grid, Palette::from_ui(ui));
        let text_area = PaintContext { painter: ui.painter_at(grid.text_rect), grid, palette, text: buffer.get_text() };
        let gutter = PaintContext { painter: ui.painter_at(grid.gutter_rect), ..text_area.clone() };
        let has_focus = matches!(self.focus, Focus::Code | Focus::Requested) && ui.input(|input| input.focused);
        let (selection, cursor_line) = (buffer.get_selection(), buffer.get_line_index(buffer.get_cursor()));
        let brackets =
            self.outline.find_bracket_pair(buffer.get_cursor()).filter(|_| has_focus && selection.is_empty());
        let guide_depths = compute_indent_guide_depths(buffer, rows);
        let indent_width = columns::measure_width(buffer.detect_indent_unit());
        let mut caret = None;

        for (index, (row, depth)) in rows.iter().zip(guide_depths).enumerate() {
            let diagnostic = self.diagnostics.find_most_severe_on_line(&row.bytes);
            let row_rect = Rect::from_x_y_ranges(
                grid.gutter_rect.left()..=grid.text_rect.right(),
                grid.get_cells_rect(row.line, 0..0).y_range(),
            );
            let tint = diagnostic.map(|diagnostic| {
                style::get_severity_color(diagnostic.severity, palette).gamma_multiply(LINE_TINT_OPACITY)
            });
            let current_line_tint =
                (row.line == cursor_line && selection.is_empty()).then(|| palette.text.gamma_multiply(0.055));
            let reverted_ranges = buffer.get_reverted_ranges();
            let reverted_ranges =
                &reverted_ranges[reverted_ranges.partition_point(|range| range.end < row.bytes.start)..];
            let reverted_ranges =
                &reverted_ranges[..reverted_ranges.partition_point(|range| range.start <= row.bytes.end)];
            let reverted = (!reverted_ranges.is_empty()).then(|| palette.accent.gamma_multiply(LINE_TINT_OPACITY));
            for color in tint.into_iter().chain(current_line_tint).chain(reverted) {
                ui.painter_at(grid.get_bounds()).rect_filled(row_rect, 0.0, color);
            }
            for column in (0..depth).step_by(indent_width).take(32) {
                text_area.painter.vline(
                    grid.get_column_x(column) + 0.5,
                    row_rect.y_range(),
                    Stroke::new(1.0, palette.border),
                );
            }
            if !selection.is_empty() {
                text_area.paint_highlight(row, &selection.to_range(), palette.selection, Color32::TRANSPARENT);
            }
            for range in reverted_ranges.iter().filter(|range| !range.is_empty()) {
                text_area.paint_highlight(row, range, palette.accent.gamma_multiply(0.22), Color32::TRANSPARENT);
            }
            for match_range in self.get_visible_matches(row.get_visible_bytes()) {
                let stroke_color =
                    if *match_range == selection.to_range() { palette.accent } else { Color32::TRANSPARENT };
                text_area.paint_highlight(row, match_range, palette.accent.gamma_multiply(0.22), stroke_color);
            }
            for bracket in brackets.into_iter().flatten() {
                text_area.paint_highlight(
                    row,
                    &(bracket..bracket + 1),
                    palette.field,
                    palette.text_muted.gamma_multiply(0.6),
                );
            }
            if let Some(span) = self.pointer.get_target() {
                text_area.paint_underline(row, span, palette.accent);
            }

            let cursor_rect = (row.line == cursor_line)
                .then(|| grid.get_cells_rect(row.line, row.get_column(buffer.get_cursor())..0));
            let cursor_rect = cursor_rect.map(|cells| cells.with_max_x(cells.min.x));
            match self.composition.as_ref().zip(cursor_rect) {
                Some((composition, cursor)) => {
                    caret = Some(self.paint_composition(&text_area, row, composition, cursor))
                }
                None => {
                    self.paint_text(&text_area, row);
                    caret = caret.or(cursor_rect);
                    let spans = self
                        .diagnostics
                        .get_list()
                        .iter()
                        .filter_map(|diagnostic| Some((diagnostic.span.as_ref()?, diagnostic.severity)));
                    spans.for_each(|(span, severity)| {
                        text_area.paint_squiggle(row, span, style::get_severity_color(severity, palette))
                    });
                    let next_row = rows
                        .get(index + 1)
                        .filter(|next_row| self.diagnostics.find_most_severe_on_line(&next_row.bytes).is_none());
                    diagnostic.inspect(|diagnostic| text_area.paint_inline_diagnostic(ui, row, next_row, diagnostic));
                }
            }
            gutter.paint_line_number(row, row.line == cursor_line, diagnostic);
            self.paint_swatches(&gutter.painter, palette, row);
        }

        if let Some(caret) = caret.filter(|_| has_focus) {
            text_area.painter.rect_filled(caret.expand2(vec2(1.0, -1.0)), 0.0, palette.accent);
        }
        let corner = caret.map_or(grid.text_rect.min, |caret| grid.text_rect.clamp(caret.min));
        self.view.caret_rect = Rect::from_min_size(corner, vec2(1.0, grid.cell_size.y));
    }

    /// One galley holds all ASCII text. Other grapheme clusters are positioned individually, because fallback fonts
    /// have different advance widths.
    fn paint_text(&self, context: &PaintContext, row: &VisibleRow) {
        let Some(first) = row.segments.first() else { return };
        let roles = self.outline.classify_tokens(row.get_visible_bytes());
        // Returns the color at `offset` and the end offset of its run.
        let get_color_run = |offset: usize| match roles.get(roles.partition_point(|(span, _)| span.end <= offset)) {
            Some((span, role)) => (style::get_role_color(*role, context.palette), span.end),
            None => (context.palette.text, usize::MAX),
        };
        let create_format = |color| TextFormat::simple(context.grid.font.clone(), color);
        let mut job = LayoutJob::default();
        for segment in &row.segments {
            let mut offset = segment.bytes.start;
            if !segment.is_ascii {
                let cells = context.grid.get_cells_rect(row.line, segment.columns.clone());
                context.paint_cluster(&context.text[segment.bytes.clone()], cells, get_color_run(offset).0);
                job.append(&" ".repeat(segment.columns.len()), 0.0, create_format(get_color_run(offset).0));
                continue;
            }
            while offset < segment.bytes.end {
                let (color, end) = get_color_run(offset);
                let end = end.min(segment.bytes.end);
                job.append(&context.text[offset..end], 0.0, create_format(color));
                offset = end;
            }
        }
        context.paint_galley(context.painter.layout_job(job), context.grid.get_column_x(first.columns.start), row.line);
    }

    /// Splits the line at `cursor` to insert the uncommitted IME text. Returns the caret rectangle within that text.
    fn paint_composition(
        &self,
        context: &PaintContext,
        row: &VisibleRow,
        composition: &Composition,
        cursor: Rect,
    ) -> Rect {
        let PaintContext { grid, palette, .. } = context;
        let galley = context.painter.layout_no_wrap(composition.text.clone(), grid.font.clone(), palette.text_strong);
        let get_character_x =
            |index: usize| cursor.left() + galley.pos_from_cursor(egui::text::CCursor::new(index)).left();
        let end = cursor.left() + galley.size().x;
        let shifted_grid = CellGrid { origin: grid.origin + vec2(galley.size().x, 0.0), ..CellGrid::clone(grid) };
        for (grid, clip) in
            [(*grid, grid.text_rect.with_max_x(cursor.left())), (&shifted_grid, grid.text_rect.with_min_x(end))]
        {
            self.paint_text(&PaintContext { painter: context.painter.with_clip_rect(clip), grid, ..*context }, row);
        }
        context.painter.hline(cursor.left()..=end, cursor.bottom() - 2.0, Stroke::new(1.0, palette.text));
        let active = composition
            .active_range
            .as_ref()
            .map_or(end..end, |active| get_character_x(active.start)..get_character_x(active.end));
        context.painter.hline(active.start..=active.end, cursor.bottom() - 2.0, Stroke::new(2.0, palette.accent));
        context.paint_galley(Arc::clone(&galley), cursor.left(), row.line);
        cursor.translate(vec2(active.end - cursor.left(), 0.0))
    }
}

impl PaintContext<'_> {
    fn paint_galley(&self, galley: Arc<Galley>, x: f32, line: usize) {
        let top = self.grid.get_line_y(line) + self.grid.baseline - style::get_baseline(&galley);
        self.painter.galley(pos2(x, top), galley, self.palette.text);
    }

    /// A character that would be invisible, such as a full-width space, is drawn as a box.
    fn paint_cluster(&self, cluster: &str, cells: Rect, color: Color32) {
        let is_invisible =
            |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}');
        if cluster.starts_with(is_invisible) {
            if !matches!(cluster, " " | "\t") {
                let stroke = Stroke::new(1.0, color.gamma_multiply(0.6));
                self.painter.rect_stroke(
                    cells.shrink2(vec2(1.0, cells.height() / 5.0)),
                    2.0,
                    stroke,
                    StrokeKind::Inside,
                );
            }
            return;
        }
        // A grapheme cluster can have any number of combining marks.
        let galley = self.painter.layout_no_wrap(cluster.chars().take(16).collect(), self.grid.font.clone(), color);
        let left = cells.center().x - galley.size().x / 2.0;
        self.paint_galley(galley, left, self.grid.get_line_at(cells.center().y));
    }

    fn paint_highlight(&self, row: &VisibleRow, span: &Range<usize>, fill: Color32, stroke_color: Color32) {
        if let Some(columns) = row.get_column_range(span) {
            self.painter.rect(
                self.grid.get_cells_rect(row.line, columns),
                2.0,
                fill,
                Stroke::new(1.0, stroke_color),
                StrokeKind::Inside,
            );
        }
    }

    fn paint_underline(&self, row: &VisibleRow, span: &Range<usize>, color: Color32) {
        if let Some(cells) = row.get_column_range(span).map(|columns| self.grid.get_cells_rect(row.line, columns)) {
            self.painter.hline(cells.x_range(), cells.bottom() - 2.5, Stroke::new(1.0, color));
        }
    }

    fn paint_squiggle(&self, row: &VisibleRow, span: &Range<usize>, color: Color32) {
        let line = &self.text[row.bytes.clone()];
        let code_start = row.bytes.end - line.trim_start().len();
        // A multi-line span does not underline the indentation of its later lines.
        let start = if span.start < row.bytes.start { code_start } else { span.start };
        let Some(columns) = row.get_column_range(span).map(|_| row.get_column(start)..row.get_column(span.end)) else {
            return;
        };
        let cells = self.grid.get_cells_rect(row.line, columns.start..columns.end.max(columns.start + 1));
        let half_period = self.grid.cell_size.x / 3.0;
        let points = (0..=(cells.width() / half_period).round() as usize).map(|i| {
            pos2(cells.left() + i as f32 * half_period, cells.bottom() - 1.5 - (i % 2) as f32 * half_period * 0.8)
        });
        self.painter.add(Shape::line(points.collect(), Stroke::new(1.2, color)));
    }

    /// Paints the truncated message after the line, or on `next_row` if `row` has little space and that row has more.
    fn paint_inline_diagnostic(
        &self,
        ui: &Ui,
        row: &VisibleRow,
        next_row: Option<&VisibleRow>,
        diagnostic: &TextDiagnostic,
    ) {
        let Self { grid, .. } = self;
        let right = grid.text_rect.right() - 1.5 * grid.cell_size.x;
        let get_start_x = |row: &VisibleRow| grid.get_column_x(row.column_count + 3).max(grid.text_rect.left());
        let count_free_cells = |row: &VisibleRow| (right - get_start_x(row)) / grid.cell_size.x;
        let next_row = next_row.filter(|next_row| {
            count_free_cells(row) < 24.0 && count_free_cells(next_row) > count_free_cells(row) + 8.0
        });
        let target_row = next_row.unwrap_or(row);
        if count_free_cells(target_row) < 8.0 {
            return;
        }
        let color = style::get_severity_color(diagnostic.severity, self.palette);
        let mut job = style::layout_message(ui, &diagnostic.message, color);
        for section in &mut job.sections {
            section.format.font_id.size = (grid.font.size * 0.92).round();
            section.format.background = Color32::TRANSPARENT;
        }
        job.wrap = TextWrapping::truncate_at_width(right - get_start_x(target_row));
        let galley = self.painter.layout_job(job);
        let left = if next_row.is_some() { right - galley.size().x } else { get_start_x(row) };
        if next_row.is_some() {
            let background_rect = grid
                .get_cells_rect(target_row.line, 0..0)
                .with_min_x(left - grid.cell_size.x)
                .with_max_x(grid.text_rect.right());
            self.painter.rect_filled(
                background_rect,
                CornerRadius { sw: 6, ..CornerRadius::ZERO },
                color.gamma_multiply(LINE_TINT_OPACITY),
            );
        }
        self.paint_galley(galley, left, target_row.line);
    }

    fn paint_line_number(&self, row: &VisibleRow, is_current: bool, diagnostic: Option<&TextDiagnostic>) {
        let Self { grid, palette, .. } = self;
        let color = match diagnostic {
            Some(diagnostic) => style::get_severity_color(diagnostic.severity, palette),
            None if is_current => palette.text,
            None => palette.text_muted.lerp_to_gamma(palette.editor_background, 0.3),
        };
        let galley = self.painter.layout_no_wrap(grid.get_line_number(row.line).to_string(), grid.font.clone(), color);
        let left = grid.gutter_rect.right() - SWATCH_WIDTH_CELLS * grid.cell_size.x - galley.size().x;
        self.paint_galley(galley, left, row.line);
        if let Some(diagnostic) = diagnostic {
            let center = pos2(
                grid.gutter_rect.left() + MARKER_WIDTH_CELLS * grid.cell_size.x * 0.6,
                grid.get_line_y(row.line) + grid.cell_size.y / 2.0,
            );
            self.painter.add(style::create_severity_marker(
                diagnostic.severity,
                center,
                grid.cell_size.x * 0.45,
                palette,
            ));
        }
    }
}

/// The indentation guide depth of each row, in columns. Guides continue across blank lines.
fn compute_indent_guide_depths(buffer: &Buffer, rows: &[VisibleRow]) -> Vec<usize> {
    let get_depth = |line: usize| {
        let indentation = buffer.get_indentation(line);
        (indentation.len() < buffer.get_line_range(line).len()).then(|| columns::measure_width(indentation))
    };
    let get_neighbor_depth = |line: usize| {
        let (depth_above, depth_below) =
            ((0..line).rev().take(8).find_map(get_depth), (line..line + 8).find_map(get_depth));
        depth_above.min(depth_below).unwrap_or(0)
    };
    rows.iter().map(|row| get_depth(row.line).unwrap_or_else(|| get_neighbor_depth(row.line))).collect()
}
