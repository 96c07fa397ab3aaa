//! The traced ray's panel: a diagram of its steps over the distance field, a step slider, the termination reason and a
//! step table.

use egui::{
    Align2, Color32, ColorImage, Pos2, Rect, RichText, Role, Sense, Slider, TextStyle, TextureHandle, Ui, WidgetInfo,
    vec2,
};

use super::{Action, Panels, show_right_aligned, sliders, theme::Palette};
use crate::{
    app::{Playground, TracedRay, ViewportPoint, XrayCommand},
    gpu::xray::{DiagramOptions, MarchStep, MarchTermination, format_number, format_point},
    revision::{Revision, Versioned},
};

const ROW_HEIGHT: f32 = 17.0;
/// The height of the slider and three lines of text.
const FOOTER_HEIGHT: f32 = 90.0;
const MAX_ZOOM: f32 = 500.0;
/// The diagram is dark in both themes.
const CURRENT_STEP_COLOR: Color32 = Color32::from_rgb(0x7d, 0xf0, 0xb0);

pub(super) struct RayPanel {
    /// The viewport point of a ray and the index of its selected step. Without a selection, the key step is shown.
    selected_step: Option<(Option<ViewportPoint>, usize)>,
    /// Accumulated scroll distance over the table, as a fraction of a row.
    scroll_remainder: f32,
    zoom: f32,
    texture: Option<(Revision, TextureHandle)>,
}

impl Default for RayPanel {
    fn default() -> Self {
        Self { selected_step: None, scroll_remainder: 0.0, zoom: 1.0, texture: None }
    }
}

impl Panels {
    pub(super) fn show_ray_panel(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, ray) = (Palette::from_ui(ui), playground.get_inspector().get_ray());
        super::show_header(ui, palette.panel, |ui| {
            let pixel = ray.map(|ray| format!("{}, {}", ray.trace.pixel.x, ray.trace.pixel.y)).unwrap_or_default();
            ui.label(RichText::new(tr!("Pixel {pixel}", "ピクセル {pixel}")).color(palette.text_strong));
            show_right_aligned(ui, |ui| {
                self.show_action_button(ui, tr_static!("Close", "閉じる"), Action::TraceRay, playground);
                let hint = tr_static!("Click the image for another ray", "絵をクリックしてレイを選びます");
                ui.add(egui::Label::new(RichText::new(hint).small().weak()).truncate());
            });
        });
        // Presenter mode omits the table, which is unreadable at a distance, to enlarge the diagram.
        let has_table = !self.is_presenting(playground);
        let height = if has_table { 0.48 * ui.available_height() } else { ui.available_height() - FOOTER_HEIGHT };
        let size = vec2(ui.available_width(), height.round().max(32.0));
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, tr_static!("Ray diagram", "レイの図")));
        if response.hovered() {
            let factor = ui.input(|input| (0.005 * input.smooth_scroll_delta.y).exp() * input.zoom_delta());
            self.ray_panel.zoom =
                if response.double_clicked() { 1.0 } else { (self.ray_panel.zoom * factor).clamp(1.0, MAX_ZOOM) };
        }
        let last_index = ray.map_or(0, |ray| ray.trace.steps.len().saturating_sub(1));
        let step = match self
            .ray_panel
            .selected_step
            .filter(|(point, _)| *point == playground.get_inspector().get_selected_point())
        {
            Some((_, step)) => step.min(last_index),
            None => ray.map_or(0, |ray| ray.trace.find_key_step_index()),
        };
        let pixels = (glam::vec2(size.x, size.y) * ui.pixels_per_point()).as_uvec2();
        let options = DiagramOptions {
            size: pixels,
            zoom: self.ray_panel.zoom,
            focus_step: if self.ray_panel.zoom > 1.0 { step } else { 0 },
        };
        if playground.get_inspector().get_diagram_options() != Some(options) {
            self.queue_xray_command(XrayCommand::SetDiagramOptions(options));
        }
        let Some(ray) = ray else {
            let message = match playground.get_shader().get_diagnostics().has_error() {
                true => tr_static!("The ray appears once the error is fixed.", "エラーを直すと、レイが表示されます。"),
                false => tr_static!("Following the ray…", "レイをたどっています…"),
            };
            ui.put(rect, egui::Label::new(RichText::new(message).weak()));
            return ui.take_available_space();
        };
        self.paint_ray_diagram(ui, rect, ray, step);
        egui::Frame::new().inner_margin(egui::Margin::symmetric(12, 2)).show(ui, |ui| {
            let mut selected_index = step;
            if last_index > 0 {
                ui.horizontal(|ui| {
                    let title = tr!("Step {} of {}", "ステップ {} / {}", step + 1, ray.trace.step_count);
                    ui.add_sized([112.0, 18.0], egui::Label::new(RichText::new(title).color(palette.text_strong)));
                    ui.spacing_mut().slider_width = ui.available_width();
                    sliders::show_slider(
                        ui,
                        tr_static!("Step", "ステップ"),
                        Slider::new(&mut selected_index, 0..=last_index),
                    );
                });
            }
            // Reserve two lines, so that the table does not move when the message changes.
            ui.allocate_ui(vec2(ui.available_width(), 36.0), |ui| {
                ui.set_min_height(36.0);
                ui.label(ray.trace.describe_termination().replace('`', ""));
            });
            if has_table && !ray.trace.steps.is_empty() {
                if ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
                    self.ray_panel.scroll_remainder -= ui.input(|input| input.smooth_scroll_delta.y) / ROW_HEIGHT;
                    selected_index =
                        selected_index.saturating_add_signed(self.ray_panel.scroll_remainder as isize).min(last_index);
                    self.ray_panel.scroll_remainder = self.ray_panel.scroll_remainder.fract();
                }
                selected_index = show_step_table(ui, ray, selected_index).unwrap_or(selected_index);
            }
            ui.take_available_space();
            if selected_index != step {
                self.ray_panel.selected_step = Some((playground.get_inspector().get_selected_point(), selected_index));
                ui.ctx().request_repaint();
            }
        });
    }

    fn paint_ray_diagram(&mut self, ui: &Ui, rect: Rect, ray: &Versioned<TracedRay>, current_index: usize) {
        let TracedRay { trace, diagram } = &**ray;
        let create_image = || {
            let size = diagram.pixels.size.to_array().map(|length| length as usize);
            ColorImage::from_rgba_premultiplied(size, diagram.pixels.rgba.as_flattened())
        };
        // Each diagram gets a new texture ID, so that damage tracking detects the change.
        self.ray_panel.texture.take_if(|(revision, _)| *revision != ray.get_revision());
        let (_, texture) = self.ray_panel.texture.get_or_insert_with(|| {
            (ray.get_revision(), ui.ctx().load_texture("diagram", create_image(), Default::default()))
        });
        egui::Image::new(&*texture).paint_at(ui, rect);

        let painter = ui.painter().with_clip_rect(rect);
        let project_step =
            |step: &MarchStep| rect.center() + (diagram.project_point(step.position) * rect.width()).to_array().into();
        let get_radius = |step: &MarchStep| step.distance.abs() / diagram.world_width * rect.width();
        // Skip very large circles: their outline is off-screen, and would take thousands of triangles.
        let is_drawable = |step: &&MarchStep| project_step(step).is_finite() && get_radius(step) < 20.0 * rect.width();
        let previous_steps = trace.steps.get(..current_index).unwrap_or_default();
        let current_step = trace.steps.get(current_index).unwrap_or(&trace.first_step);
        for step in previous_steps.iter().filter(is_drawable) {
            painter.circle_stroke(project_step(step), get_radius(step), (1.0, Color32::from_white_alpha(130)));
        }
        if is_drawable(&current_step) {
            painter.circle(
                project_step(current_step),
                get_radius(current_step),
                CURRENT_STEP_COLOR.gamma_multiply(0.14),
                (1.5, CURRENT_STEP_COLOR),
            );
        }
        let project_clamped = |step: &MarchStep| rect.expand(8.0).clamp(project_step(step));
        if project_step(&trace.last_step).is_finite() {
            painter.line_segment(
                [project_clamped(&trace.first_step), project_clamped(&trace.last_step)],
                (1.0, Color32::from_white_alpha(70)),
            );
            painter.line_segment(
                [project_clamped(&trace.first_step), project_clamped(current_step)],
                (2.0, Color32::WHITE),
            );
        }
        for (index, step) in trace.steps.iter().enumerate().filter(|(_, step)| is_drawable(step)) {
            painter.circle_filled(
                project_step(step),
                2.5,
                Color32::from_white_alpha(if index < current_index { 255 } else { 110 }),
            );
        }
        painter.circle(project_clamped(current_step), 4.0, CURRENT_STEP_COLOR, (1.0, Color32::BLACK));

        if trace.termination != MarchTermination::NoMarch {
            paint_caption(
                ui,
                rect,
                Align2::CENTER_TOP,
                project_step(&trace.first_step) + vec2(0.0, 9.0),
                tr!("eye", "視点"),
            );
        }
        let (caption_rect, interval) = (rect.shrink2(vec2(10.0, 6.0)), diagram.contour_interval);
        paint_caption(
            ui,
            rect,
            Align2::RIGHT_TOP,
            caption_rect.right_top(),
            tr!("a line every {interval}", "線は {interval} ごと"),
        );
        if self.ray_panel.zoom == 1.0 {
            paint_caption(
                ui,
                rect,
                Align2::LEFT_TOP,
                caption_rect.left_top(),
                tr!("scroll to zoom", "スクロールで拡大"),
            );
        }
    }
}

/// Paints `text` on a dark background, so that it is legible over any image.
pub(super) fn paint_caption(ui: &Ui, clip_rect: Rect, anchor: Align2, position: Pos2, text: String) {
    let painter = ui.painter().with_clip_rect(clip_rect);
    let galley = painter.layout_no_wrap(text, TextStyle::Small.resolve(ui.style()), Color32::WHITE);
    let text_rect = anchor.anchor_size(position, galley.size());
    painter.rect_filled(text_rect.expand2(vec2(5.0, 2.0)), 4, Color32::from_black_alpha(190));
    painter.galley(text_rect.min, galley, Color32::WHITE);
}

/// Shows as many rows as fit, centered on `current_index`. Returns the index of the clicked row.
fn show_step_table(ui: &mut Ui, ray: &TracedRay, current_index: usize) -> Option<usize> {
    let (palette, trace) = (Palette::from_ui(ui), &ray.trace);
    let show_row = |ui: &mut Ui, cells: [&str; 4], color, is_current| {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Row, true, cells.join(" ")));
        ui.painter().rect_filled(rect, 2, if is_current { palette.selection } else { Color32::TRANSPARENT });
        for (cell, end) in cells.into_iter().zip([0.07, 0.56, 0.76, 0.97]) {
            ui.painter().text(
                rect.lerp_inside([end, 0.5]),
                Align2::RIGHT_CENTER,
                cell,
                egui::FontId::monospace(12.0),
                color,
            );
        }
        response.clicked()
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    show_row(
        ui,
        ["#", tr_static!("position", "位置"), tr_static!("depth", "奥行き"), tr_static!("distance", "距離")],
        palette.text_muted,
        false,
    );
    let row_count = ((ui.available_height() / ROW_HEIGHT) as usize).max(1).min(trace.steps.len());
    let first_index = current_index.saturating_sub(row_count / 2).min(trace.steps.len() - row_count);
    let is_clicked = |&index: &usize| {
        let step = &trace.steps[index];
        let cells = [
            (index + 1).to_string(),
            format_point(step.position, trace.dimension),
            format_number(trace.get_step_depth(step)),
            format_number(step.distance),
        ];
        show_row(ui, cells.each_ref().map(String::as_str), palette.text, index == current_index)
    };
    (first_index..first_index + row_count).filter(is_clicked).last()
}
