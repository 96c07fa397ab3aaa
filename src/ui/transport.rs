//! The transport bar below the viewport: play, pause, restart and seek.

use std::time::Duration;

use egui::{DragValue, Rect, Role, Sense, Shape, Slider, Stroke, Ui, WidgetInfo, vec2};

use super::{Action, Panels, theme::Palette};
use crate::app::{Command, Playground};

/// The time slider's range is a multiple of this duration.
const SCRUBBER_SPAN_SECONDS: f64 = 60.0;
/// The repaint interval of the time display during playback.
const TIME_REPAINT_INTERVAL: Duration = Duration::from_millis(100);

impl Panels {
    pub(super) fn show_transport_bar(&mut self, ui: &mut Ui, playground: &Playground) {
        let bar = egui::Frame::new().fill(Palette::from_ui(ui).panel).inner_margin(egui::Margin::symmetric(8, 0));
        let row_layout = egui::Layout::left_to_right(egui::Align::Center);
        egui::Panel::bottom("transport")
            .frame(bar)
            .exact_size(36.0)
            .show(ui, |ui| ui.with_layout(row_layout, |ui| self.show_transport_controls(ui, playground)));
    }

    pub(super) fn show_play_button(&mut self, ui: &mut Ui, playground: &Playground) {
        let is_clicked = match playground.is_playing() {
            true => show_icon_button(ui, tr_static!("Pause", "一時停止"), Action::Play, create_pause_icon),
            false => show_icon_button(ui, tr_static!("Play", "再生"), Action::Play, create_play_icon),
        };
        is_clicked.then(|| self.perform_action(Action::Play, ui.ctx(), playground));
    }

    fn show_transport_controls(&mut self, ui: &mut Ui, playground: &Playground) {
        self.show_play_button(ui, playground);
        if show_icon_button(ui, tr_static!("Restart", "最初から"), Action::Restart, create_restart_icon) {
            self.perform_action(Action::Restart, ui.ctx(), playground);
        }
        if !playground.is_animated() {
            ui.add(
                egui::Label::new(
                    egui::RichText::new(tr_static!(
                        "Nothing in this image changes with time",
                        "この絵は時間がたっても変化しません"
                    ))
                    .small()
                    .weak(),
                )
                .truncate(),
            );
            return;
        }
        if playground.is_playing() {
            ui.ctx().request_repaint_after(TIME_REPAINT_INTERVAL);
        }

        let mut time = playground.get_inputs().time;
        let end = self
            .time_slider_end
            .unwrap_or(((time / SCRUBBER_SPAN_SECONDS).floor() + 1.0).max(1.0) * SCRUBBER_SPAN_SECONDS);
        ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(16.0);
        let time_slider = super::sliders::show_slider(
            ui,
            tr_static!("Time", "時刻"),
            Slider::new(&mut time, 0.0..=end).smart_aim(false),
        );
        self.time_slider_end = time_slider.is_pointer_button_down_on().then_some(end);
        let time_field = DragValue::new(&mut time)
            .speed(0.05)
            .fixed_decimals(1)
            .suffix(tr_static!(" s", " 秒"))
            .update_while_editing(false);
        ui.style_mut().drag_value_text_style = egui::TextStyle::Monospace;
        super::set_accessible_name(ui.add_sized([64.0, 20.0], time_field), tr_static!("Seconds", "秒数"));
        if time != playground.get_inputs().time {
            self.queue_command(Command::Seek(time));
        }
    }
}

fn show_icon_button(ui: &mut Ui, label: &str, action: Action, icon: fn(Rect, egui::Color32) -> Shape) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(24.0, 24.0), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label));
    let palette = Palette::from_ui(ui);
    if response.hovered() {
        ui.painter().rect_filled(rect, 4, palette.hover);
    }
    ui.painter().add(icon(rect.shrink(6.0), palette.text));
    response.on_hover_text(action.format_tooltip(ui.ctx())).clicked()
}

fn create_play_icon(rect: Rect, color: egui::Color32) -> Shape {
    Shape::convex_polygon(vec![rect.left_top(), rect.right_center(), rect.left_bottom()], color, Stroke::NONE)
}

fn create_pause_icon(rect: Rect, color: egui::Color32) -> Shape {
    let create_bar = |left: f32| {
        Shape::rect_filled(Rect::from_min_size(rect.min + vec2(left, 0.0), vec2(4.0, rect.height())), 1, color)
    };
    Shape::Vec(vec![create_bar(1.0), create_bar(7.0)])
}

fn create_restart_icon(rect: Rect, color: egui::Color32) -> Shape {
    let arrow = vec![rect.right_top(), rect.right_bottom(), rect.left_center() + vec2(2.0, 0.0)];
    Shape::Vec(vec![
        Shape::rect_filled(rect.with_max_x(rect.min.x + 2.0), 0, color),
        Shape::convex_polygon(arrow, color, Stroke::NONE),
    ])
}
