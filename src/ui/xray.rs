//! The X-ray overlays: view buttons, legend, slice controls and the readout of the hovered pixel.

use egui::{Align2, Color32, Mesh, Rect, Response, RichText, Sense, Slider, TextStyle, Ui, vec2};

use super::{Panels, action::VIEW_ACTIONS, sliders, theme::Palette, viewport::show_overlay_card};
use crate::{
    app::{Command, Playground, ViewportPoint, XrayCommand},
    gpu::{
        RenderedFrame,
        xray::{self, Axis, RayTrace, SlicePlane, XrayView},
    },
    shader::SceneDimension,
};

impl Panels {
    pub(super) fn queue_xray_command(&mut self, command: XrayCommand) {
        self.queue_command(Command::Xray(command));
    }

    /// Adds the buttons in reverse order, for a right-to-left layout.
    pub(super) fn show_xray_view_buttons(&mut self, ui: &mut Ui, playground: &Playground) {
        for action in VIEW_ACTIONS.into_iter().rev() {
            let is_on = action.get_toggle_state(self, playground) == Some(true);
            let color = if is_on { Palette::from_ui(ui).accent } else { Palette::from_ui(ui).text_muted };
            let button = egui::Button::new(RichText::new(action.get_label()).color(color));
            let response = ui.add_enabled(action.is_enabled(playground), button);
            let disabled_reason =
                xray::describe_unsupported_view(playground.get_shader().get_program().map(|program| &**program));
            let disabled_reason =
                [disabled_reason.message].into_iter().chain(disabled_reason.hint).collect::<Vec<_>>().join("\n");
            let disabled_reason = super::editor::layout_message(ui, &disabled_reason, Palette::from_ui(ui).text);
            if response.on_hover_text(action.format_tooltip(ui.ctx())).on_disabled_hover_text(disabled_reason).clicked()
            {
                self.perform_action(action, ui.ctx(), playground);
            }
        }
    }

    /// Handles clicks and hovering in the viewport, and shows the ray marker, legend and readout.
    pub(super) fn show_xray_overlay(&mut self, ui: &Ui, viewport: &Response, playground: &Playground) {
        let (rect, inspector) = (viewport.rect, playground.get_inspector());
        let size = glam::vec2(rect.width(), rect.height());
        let to_viewport_point = |position: egui::Pos2| {
            ViewportPoint::new(glam::vec2(position.x - rect.min.x, position.y - rect.min.y), size)
        };
        let hovered =
            viewport.hover_pos().filter(|_| inspector.is_active() && !viewport.dragged()).map(to_viewport_point);
        if hovered != inspector.get_hovered_point() {
            self.queue_xray_command(XrayCommand::SetHoveredPoint(hovered));
        }
        let Some(dimension) = playground.get_scene_dimension() else { return };
        // Unless X-ray is active, a click selects no ray in a lesson, where the ray panel would replace the target
        // image, or in a shader that reads mouse drags.
        let reads_drags = playground.get_shader().get_program().is_some_and(|program| program.reads_mouse_drag());
        let accepts_click =
            (playground.get_course_session().get_lesson_index().is_none() && !reads_drags) || inspector.is_active();
        if viewport.clicked() && !viewport.double_clicked() && accepts_click {
            self.queue_xray_command(XrayCommand::SelectRay(viewport.interact_pointer_pos().map(to_viewport_point)));
        }
        if let Some(selected_point) = inspector.get_selected_point() {
            let center = rect.min + selected_point.to_position(size).to_array().into();
            let painter = ui.painter().with_clip_rect(rect);
            for stroke in [(4.0, Color32::BLACK), (2.0, Color32::WHITE)] {
                painter.circle_stroke(center, 7.0, stroke);
            }
        }
        let last_frame = playground.get_viewport().get_last_result().map(|result| &result.frame);
        if let Some(frame) = last_frame.filter(|frame| frame.view != XrayView::Shaded) {
            show_overlay_card(ui, "legend", rect, Align2::RIGHT_TOP, |ui| {
                ui.vertical(|ui| self.show_legend(ui, frame, dimension, inspector.get_slice_plane()))
            });
        }
        if let Some(trace) = inspector.get_readout().filter(|_| playground.get_notifications().is_empty()) {
            // Move the readout away from the pointer.
            let is_pointer_over_readout = viewport
                .hover_pos()
                .is_some_and(|position| position.x < rect.min.x + 280.0 && position.y > rect.max.y - 150.0);
            show_overlay_card(
                ui,
                "readout",
                rect,
                if is_pointer_over_readout { Align2::LEFT_CENTER } else { Align2::LEFT_BOTTOM },
                |ui| show_readout(ui, trace),
            );
        }
    }

    fn show_legend(&mut self, ui: &mut Ui, frame: &RenderedFrame, dimension: SceneDimension, plane: SlicePlane) {
        let (view, interval, palette) = (frame.view, frame.contour_interval, Palette::from_ui(ui));
        let legend = view.get_legend();
        ui.set_width(232.0);
        ui.style_mut().override_text_style = Some(TextStyle::Small);
        let title = match view {
            XrayView::Steps => tr!("Steps that each ray took", "レイごとのステップ数"),
            XrayView::Normals => tr!("The gradient of the distance", "距離が増える向き"),
            XrayView::Depth => tr!("Distance from the camera", "カメラからの距離"),
            _ => tr!("The field, with a line every {interval}", "距離場（線は {interval} ごと）"),
        };
        ui.label(RichText::new(title).color(palette.text_strong));
        if !legend.ramp.is_empty() {
            show_color_ramp(ui, &legend.ramp);
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (color, label) in legend.swatches {
                show_swatch(ui, to_color32(color));
                ui.label(label);
                ui.add_space(2.0);
            }
        });
        if view == XrayView::Slice && dimension == SceneDimension::D3 {
            self.show_slice_controls(ui, plane);
        }
    }

    fn show_slice_controls(&mut self, ui: &mut Ui, old: SlicePlane) {
        let mut plane = old;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (axis, name) in
                [(Axis::CameraForward, tr_static!("Facing", "正面")), (Axis::X, "x"), (Axis::Y, "y"), (Axis::Z, "z")]
            {
                if ui.selectable_label(old.axis == axis, name).clicked() {
                    plane = SlicePlane::from_axis(axis);
                }
            }
            super::show_right_aligned(ui, |ui| {
                let offset_field =
                    egui::DragValue::new(&mut plane.offset).speed(0.02).fixed_decimals(2).update_while_editing(false);
                super::set_accessible_name(ui.add(offset_field), tr_static!("Slice offset", "断面の位置"));
            });
        });
        ui.spacing_mut().slider_width = ui.available_width();
        let range = if plane.axis == Axis::CameraForward { 0.1..=20.0 } else { -5.0..=5.0 };
        sliders::show_slider(ui, tr_static!("Move the slice", "断面を動かす"), Slider::new(&mut plane.offset, range));
        if plane != old && plane.offset.is_finite() {
            self.queue_xray_command(XrayCommand::SetSlicePlane(plane));
        }
    }
}

fn to_color32(color: [f32; 3]) -> Color32 {
    let [red, green, blue] = color.map(|channel| (channel * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}

fn show_swatch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(11.0, 11.0), Sense::hover());
    ui.painter().rect(rect, 2, color, (1.0, Palette::from_ui(ui).hover), egui::StrokeKind::Outside);
}

fn show_color_ramp(ui: &mut Ui, stops: &[([f32; 3], &str)]) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::hover());
    let (bar, mut mesh): (Rect, _) = (rect.with_max_y(rect.min.y + 10.0), Mesh::default());
    for (index, (color, label)) in (0..).zip(stops) {
        let fraction = index as f32 / (stops.len() - 1) as f32;
        let x = egui::lerp(bar.x_range(), fraction);
        [bar.top(), bar.bottom()].into_iter().for_each(|y| mesh.colored_vertex(egui::pos2(x, y), to_color32(*color)));
        if index > 0 {
            mesh.indices.extend([2, 1, 0, 1, 0].map(|back| 2 * index - back).into_iter().chain([2 * index + 1]));
        }
        let label = ui.painter().layout_no_wrap(
            (*label).into(),
            TextStyle::Small.resolve(ui.style()),
            Palette::from_ui(ui).text,
        );
        ui.painter().galley(egui::pos2(x - fraction * label.size().x, bar.bottom() + 2.0), label, Color32::WHITE);
    }
    ui.painter().add(mesh);
}

fn show_readout(ui: &mut Ui, trace: &RayTrace) {
    let [red, green, blue] = trace.color;
    let format_if_visible = |text: String| if trace.has_visible_point() { text } else { "-".into() };
    let mut rows = vec![
        (
            tr_static!("position", "位置"),
            format_if_visible(xray::format_point(trace.last_step.position, trace.dimension)),
        ),
        (tr_static!("distance", "距離"), format_if_visible(xray::format_number(trace.last_step.distance))),
        (tr_static!("normal", "法線"), format_if_visible(xray::format_point(trace.normal, trace.dimension))),
    ];
    if trace.dimension == SceneDimension::D3 {
        rows.push((
            tr_static!("depth", "奥行き"),
            format_if_visible(xray::format_number(trace.get_step_depth(&trace.last_step))),
        ));
        rows.push((tr_static!("steps", "ステップ"), trace.step_count.to_string()));
    }
    let style_value = |text: String| RichText::new(text).monospace().size(12.0);
    egui::Grid::new("readout").spacing([8.0, 0.0]).min_row_height(16.0).show(ui, |ui| {
        ui.label(RichText::new(tr_static!("colour", "色")).small().weak());
        ui.horizontal(|ui| {
            ui.set_min_width(168.0);
            show_swatch(ui, Color32::from_rgb(red, green, blue));
            ui.label(style_value(trace.color.map(|channel| format!("{:.2}", f32::from(channel) / 255.0)).join(", ")));
        });
        ui.end_row();
        for (name, text) in rows {
            ui.label(RichText::new(name).small().weak());
            ui.label(style_value(text));
            ui.end_row();
        }
    });
}
