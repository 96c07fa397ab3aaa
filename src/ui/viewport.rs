//! The viewport: its rectangle, pointer input and overlays.

use egui::{
    Align2, Color32, CursorIcon, Rect, RichText, Role, Sense, TextureId, Ui, WidgetInfo, emath::GuiRounding, pos2, vec2,
};

use super::{Panels, theme::Palette};
use crate::{
    app::{Command, Notice, NoticeKind, Playground},
    shader::View,
};

/// The camera rotation for a drag across the viewport's shorter side.
const ORBIT_RADIANS_PER_SIDE: f32 = 2.5;
/// The change in the natural logarithm of the zoom per point scrolled.
const ZOOM_PER_SCROLL_POINT: f32 = 0.002;

impl Panels {
    pub(super) fn show_viewport(&mut self, ui: &mut Ui, playground: &Playground, texture: Option<TextureId>) {
        let rect = ui.max_rect().round_to_pixels(ui.pixels_per_point());
        self.viewport_rect = rect;
        let size = (glam::vec2(rect.width(), rect.height()) * ui.pixels_per_point()).round().as_uvec2();
        if size != playground.get_viewport().get_size() {
            self.queue_command(Command::Resize(size));
        }
        if let Some(texture) = texture {
            ui.painter().image(texture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }

        // The outer half of a panel's resize handle overlaps the viewport.
        let handle_width = if self.is_viewport_only { 0.0 } else { ui.style().interaction.resize_grab_radius_side };
        let response =
            ui.allocate_rect(rect.shrink2(vec2(handle_width, 0.0)), Sense::CLICK | Sense::DRAG).with_new_rect(rect);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, tr_static!("Image", "絵")));
        if response.is_pointer_button_down_on() {
            // Release text focus, so that Space and the number keys act as shortcuts.
            ui.memory_mut(egui::Memory::stop_text_input);
        }
        let has_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
        // A GLSL shader has no orbit camera, and handles drags itself.
        let is_glsl = playground.get_shader().get_program().is_some_and(|program| program.is_glsl());
        let (is_down, was_down) =
            (response.is_pointer_button_down_on(), playground.get_inputs().press_position[0] > 0.0);
        let should_update_mouse =
            if playground.get_shader().get_program().is_some_and(|program| program.reads_mouse_drag()) {
                if was_down { has_moved } else { is_down }
            } else {
                has_moved && (is_glsl || !response.dragged())
            };
        if let Some(pointer) = response.hover_pos().filter(|_| should_update_mouse && rect.is_positive()) {
            // The pointer position is a pixel's corner, whereas `frag` is its center.
            let normalized = (pointer + vec2(0.5, 0.5) / ui.pixels_per_point() - rect.min) / rect.size();
            self.queue_command(Command::SetMousePosition(
                [normalized.x, 1.0 - normalized.y].map(|coordinate| coordinate.clamp(0.0, 1.0).into()),
            ));
        }
        if is_glsl && is_down != was_down {
            self.queue_command(Command::SetMouseButton(is_down));
        }
        self.handle_camera_input(ui, &response, playground.get_inputs().view);

        if self.is_viewport_only {
            response.on_hover_cursor(CursorIcon::None);
        } else {
            self.show_xray_overlay(ui, &response, playground);
            self.show_viewport_overlays(ui, playground);
        }
    }

    pub(super) fn handle_camera_input(&mut self, ui: &Ui, response: &egui::Response, old: View) {
        let rotation = response.drag_delta() * ORBIT_RADIANS_PER_SIDE / response.rect.size().min_elem().max(1.0);
        let get_scroll_zoom =
            || ui.input(|input| (ZOOM_PER_SCROLL_POINT * input.smooth_scroll_delta.y).exp() * input.zoom_delta());
        let zoom = f64::from(if response.hovered() { get_scroll_zoom() } else { 1.0 });
        let new = View {
            yaw: old.yaw + f64::from(rotation.x),
            pitch: old.pitch + f64::from(rotation.y),
            zoom: old.zoom * zoom,
        };
        if response.double_clicked() {
            self.queue_command(Command::SetView(View::default()));
        } else if new != old {
            self.queue_command(Command::SetView(new));
        }
    }

    fn show_viewport_overlays(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, rect) = (Palette::from_ui(ui), self.viewport_rect);
        let has_error =
            playground.get_shader().get_diagnostics().has_error() && !self.editor.has_deferred_diagnostics();
        if has_error && playground.is_frame_stale() {
            show_overlay_card(ui, "stale", rect, Align2::LEFT_TOP, |ui| {
                ui.label(
                    RichText::new(tr_static!("Last valid image", "最後に正しく描けた絵"))
                        .small()
                        .color(palette.warning),
                )
            });
        }
        if playground.get_viewport().is_program_disabled() {
            show_overlay_card(ui, "program_disabled", rect, Align2::CENTER_CENTER, |ui| {
                ui.label(tr_static!(
                    "The graphics device was lost while this shader ran.",
                    "このシェーダーの実行中に、グラフィックスデバイスが失われました。"
                ));
                ui.button(tr_static!("Run it again", "もう一度実行"))
                    .clicked()
                    .then(|| self.queue_command(Command::ReenableProgram));
            });
        } else if has_error && playground.get_viewport().get_last_result().is_none() {
            show_overlay_card(ui, "empty", rect, Align2::CENTER_CENTER, |ui| {
                ui.weak(tr_static!("The image appears once the error is fixed.", "エラーを直すと絵が表示されます。"))
            });
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            show_overlay_card(ui, "drop", rect, Align2::CENTER_TOP, |ui| {
                ui.label(tr_static!(
                    "Drop a shader or a preset to open it, or an image to add it",
                    "シェーダーやプリセットをドロップすると開き、画像なら追加します"
                ))
            });
        }
        if !playground.get_notifications().is_empty() {
            show_overlay_card(ui, "notice", rect, Align2::CENTER_BOTTOM, |ui| {
                ui.vertical(|ui| {
                    for (index, notice) in playground.get_notifications().get_visible().iter().enumerate() {
                        if index > 0 {
                            ui.separator();
                        }
                        ui.push_id(notice.id, |ui| ui.horizontal_wrapped(|ui| self.show_notice(ui, notice)));
                    }
                })
            });
        }
    }

    fn show_notice(&mut self, ui: &mut Ui, notice: &Notice) {
        let palette = Palette::from_ui(ui);
        let (color, dismiss_label) = match notice.kind {
            NoticeKind::Info => (palette.text, None),
            NoticeKind::Warning => (palette.warning, Some(tr_static!("Dismiss", "閉じる"))),
            NoticeKind::Error => (palette.error, Some(tr_static!("Dismiss", "閉じる"))),
            NoticeKind::Question(_) => (palette.text, Some(tr_static!("Later", "あとで"))),
        };
        ui.label(RichText::new(&notice.text).color(color));
        let dismiss_action = dismiss_label.map(|label| (label, Command::DismissNotice(notice.id)));
        for (label, command) in notice.actions.iter().chain(&dismiss_action) {
            if ui.button(*label).clicked() {
                self.queue_command(command.clone());
            }
        }
    }
}

/// Shows a small floating panel at `anchor` inside `viewport_rect`.
pub(super) fn show_overlay_card<R>(
    ui: &Ui,
    name: &str,
    viewport_rect: Rect,
    anchor: Align2,
    contents: impl FnOnce(&mut Ui) -> R,
) {
    let area = egui::Area::new(ui.scope_id().with(name))
        .pivot(anchor)
        .fixed_pos(anchor.pos_in_rect(&viewport_rect.shrink(12.0)));
    area.fade_in(false).show(ui.ctx(), |ui| {
        let frame = egui::Frame::new()
            .fill(Palette::from_ui(ui).panel)
            .corner_radius(6)
            .inner_margin(egui::Margin::symmetric(12, 6));
        frame.stroke(ui.visuals().window_stroke).show(ui, |ui| {
            ui.set_max_width((viewport_rect.width() - 56.0).clamp(200.0, 640.0));
            ui.horizontal_wrapped(contents);
        });
    });
}
