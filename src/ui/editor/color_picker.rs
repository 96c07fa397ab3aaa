//! Swatches in the gutter for the colors on a line, and the picker that edits one.

use std::ops::Range;

use egui::{
    Color32, DragValue, Mesh, Painter, Pos2, Rect, Role, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo,
    ecolor::{hsv_from_rgb, rgb_from_hsv},
    pos2, vec2,
};

use super::{
    Editor,
    grid::VisibleRow,
    scroll_view::SWATCH_WIDTH_CELLS,
    style::{self, PopupSide},
};
use crate::{
    app::{Buffer, buffer::UndoGroup},
    revision::Revision,
    shader::analysis::ColorLiteral,
    ui::theme::Palette,
};

/// The maximum number of colors in one line's swatch.
const MAX_SWATCHES_PER_LINE: usize = 3;
/// The number of bytes at the start of a line that are scanned for color literals.
const MAX_SCAN_BYTES: usize = 400;

#[derive(Debug)]
pub(super) struct ColorPicker {
    /// Its `rgb` and `rgb_span` are updated on each edit.
    color: ColorLiteral,
    /// Stored separately, because the RGB literal can't represent the hue of a gray.
    hsv: (f32, f32, f32),
    /// The buffer revision for which the spans in `color` are valid.
    revision: Revision,
}

impl ColorPicker {
    pub fn open(color: ColorLiteral, buffer: &mut Buffer) -> Self {
        buffer.end_undo_group();
        Self { hsv: to_hsv(&color), color, revision: buffer.get_revision() }
    }

    pub fn get_start_offset(&self) -> usize {
        self.color.span.start
    }

    /// egui's picker is not used: it shows bytes or linear values, and neither matches the literal.
    fn show(&mut self, ui: &mut Ui) {
        let width = style::get_code_font(ui).size * 17.0;
        ui.set_max_width(width);
        let (hue, saturation, value) = self.hsv;
        let shade_to_hsv = |position: Vec2| (hue, position.x, 1.0 - position.y);
        let hue_to_hsv = |position: Vec2| (position.x, 1.0, 1.0);
        let shade = show_gradient_field(
            ui,
            tr_static!("Shade", "彩度と明るさ"),
            vec2(width, width * 0.62),
            vec2(saturation, 1.0 - value),
            shade_to_hsv,
        );
        let hue = show_gradient_field(ui, tr_static!("Hue", "色相"), vec2(width, 14.0), vec2(hue, 0.5), hue_to_hsv);
        if let Some(hsv) = shade.map(shade_to_hsv).or(hue.map(|position| (position.x, saturation, value))) {
            (self.hsv, self.color.rgb) = (hsv, rgb_from_hsv(hsv));
        }
        ui.columns(3, |columns| {
            for (index, (ui, name)) in columns.iter_mut().zip(["R ", "G ", "B "]).enumerate() {
                let field = DragValue::new(&mut self.color.rgb[index]).prefix(name).speed(0.004).max_decimals(3);
                if ui.add(field.range(0.0..=1.0).clamp_existing_to_range(false)).changed() {
                    self.hsv = to_hsv(&self.color);
                }
            }
        });
    }
}

/// Shows a 2D gradient with a handle. Positions are 0..1 on both axes. Returns the pointer's position while pressed.
fn show_gradient_field(
    ui: &mut Ui,
    label: &str,
    size: Vec2,
    handle: Vec2,
    hsv: impl Fn(Vec2) -> (f32, f32, f32),
) -> Option<Vec2> {
    // A multiple of six puts a vertex on each corner of the hue wheel.
    const CELL_COUNT: u32 = 6;
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::ColorWell, true, label));
    let mut mesh = Mesh::default();
    for vertex in 0..(CELL_COUNT + 1).pow(2) {
        let (column, grid_row) = (vertex % (CELL_COUNT + 1), vertex / (CELL_COUNT + 1));
        let position = vec2(column as f32, grid_row as f32) / CELL_COUNT as f32;
        mesh.colored_vertex(rect.min + position * size, to_color32(rgb_from_hsv(hsv(position))));
        if column < CELL_COUNT && grid_row < CELL_COUNT {
            mesh.add_triangle(vertex, vertex + 1, vertex + CELL_COUNT + 1);
            mesh.add_triangle(vertex + 1, vertex + CELL_COUNT + 2, vertex + CELL_COUNT + 1);
        }
    }
    ui.painter().add(mesh);
    let center = rect.min + handle * size;
    ui.painter().circle_filled(center, 8.0, Color32::from_black_alpha(110));
    ui.painter().circle(center, 5.0, to_color32(rgb_from_hsv(hsv(handle))), Stroke::new(2.0, Color32::WHITE));
    response.interact_pointer_pos().map(|point| (rect.clamp(point) - rect.min) / size)
}

fn to_hsv(color: &ColorLiteral) -> (f32, f32, f32) {
    hsv_from_rgb(color.rgb.map(|channel| channel.min(1.0)))
}

fn to_color32(rgb: [f32; 3]) -> Color32 {
    let [red, green, blue] = rgb.map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}

impl Editor {
    /// Returns the swatch's rectangle in the gutter, and its colors from left to right.
    fn get_line_swatch(&self, line: usize, bytes: Range<usize>) -> (Rect, Vec<ColorLiteral>) {
        let grid = &self.view.grid;
        let colors: Vec<_> = self
            .outline
            .find_colors(bytes.start..bytes.end.min(bytes.start + MAX_SCAN_BYTES))
            .take(MAX_SWATCHES_PER_LINE)
            .collect();
        let center = pos2(
            grid.gutter_rect.right() - SWATCH_WIDTH_CELLS * grid.cell_size.x * 0.42,
            grid.get_line_y(line) + grid.cell_size.y / 2.0,
        );
        let side_length = (grid.cell_size.x * 1.35).round();
        (
            Rect::from_center_size(
                center,
                vec2(if colors.len() > 1 { side_length * 1.4 } else { side_length }, side_length),
            ),
            colors,
        )
    }

    pub(super) fn paint_swatches(&self, painter: &Painter, palette: &Palette, row: &VisibleRow) {
        let (swatch_rect, colors) = self.get_line_swatch(row.line, row.bytes.clone());
        let width = swatch_rect.width() / colors.len().max(1) as f32;
        for (index, color) in colors.iter().enumerate() {
            let clip_rect = swatch_rect.with_min_x(swatch_rect.left() + index as f32 * width);
            painter.with_clip_rect(clip_rect).rect_filled(swatch_rect, 3.0, to_color32(color.rgb));
        }
        if !colors.is_empty() {
            painter.rect_stroke(
                swatch_rect,
                3.0,
                Stroke::new(1.0, palette.text.gamma_multiply(0.35)),
                StrokeKind::Inside,
            );
        }
    }

    pub(super) fn find_swatch_at(&self, point: Pos2, buffer: &Buffer) -> Option<ColorLiteral> {
        let line = self.view.grid.find_text_line_at(buffer, point.y)?;
        let (swatch_rect, colors) = self.get_line_swatch(line, buffer.get_line_range(line));
        let index = ((point.x - swatch_rect.left()) / swatch_rect.width() * colors.len() as f32) as usize;
        let index = index.min(colors.len().checked_sub(1)?);
        colors.into_iter().nth(index).filter(|_| swatch_rect.expand(3.0).contains(point))
    }

    pub(super) fn show_color_picker(&mut self, ui: &Ui, buffer: &mut Buffer) {
        self.color_picker.take_if(|picker| picker.revision != buffer.get_revision());
        let Some(picker) = &mut self.color_picker else { return };
        let (anchor, old_rgb) = (self.view.grid.get_caret_rect(buffer, picker.get_start_offset()), picker.color.rgb);
        let side = PopupSide::Below.flip_to_fit(ui, anchor, style::get_code_font(ui).size * 18.0);
        let popup = style::show_popup(ui, ui.scope_id().with("picker"), anchor, side, true, |ui| picker.show(ui));
        let color = &mut picker.color;
        if color.rgb != old_rgb {
            let text = color.format_channels();
            if buffer.replace_range(color.rgb_span.clone(), &text, "", UndoGroup::Gesture).is_ok() {
                color.rgb_span.end = color.rgb_span.start + text.len();
                picker.revision = buffer.get_revision();
            }
        }
        // `handle_button_press` handles a press inside the text area.
        let text_area = self.view.grid.get_bounds();
        let press_position = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()));
        let is_escape_pressed = ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Escape));
        if is_escape_pressed
            || press_position.is_some_and(|point| !popup.rect.contains(point) && !text_area.contains(point))
        {
            self.color_picker = None;
        }
        if is_escape_pressed || (popup.contains_pointer() && ui.memory(|memory| memory.focused().is_none())) {
            self.request_focus();
        }
    }
}
