//! The sliders and the playback bar.

use egui::{Event, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use marchpad::shader::Value;

use super::PanelsHarness;
use crate::{
    app::{INTEGRATOR_SHADER, PlaygroundTestExt},
    program::create_pixel_shader,
    test_directory::TestDirectory,
};

impl PanelsHarness {
    pub(super) fn drag_pointer(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        let create_button_event = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        for event in [
            Event::PointerMoved(from),
            create_button_event(from, true),
            Event::PointerMoved(to),
            create_button_event(to, false),
        ] {
            self.harness.event(event);
            self.run_frames();
        }
        self
    }

    fn drag_slider_to_max(&mut self, label: &str) -> &mut Self {
        let rail = self.harness.get_by_role_and_label(egui::Role::Slider, label).rect();
        self.drag_pointer(rail.center(), rail.right_center())
    }
}

#[test]
fn a_slider_is_dragged_typed_past_its_range_reset_and_written_back() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    assert_eq!(panels.drag_slider_to_max("level").get_playground().get_param_value("level"), 1.0);
    assert_eq!(panels.click_label("Reset level").get_playground().get_param_value("level"), 0.2);
    assert_eq!(panels.click_label("level value").type_and_enter("２,5").get_playground().get_param_value("level"), 2.5);
    panels.click_label("Write to source").wait_until(|playground| !playground.get_shader().has_modified_values());
    assert_eq!(directory.read_file("a.wgsl"), INTEGRATOR_SHADER.replace("0.2", "2.5"));
}

#[test]
fn each_control_kind_has_a_widget_and_showing_it_modifies_no_value() {
    let directory = TestDirectory::in_memory();
    let text = "const n = 3; // @slider 1..8\nconst v = vec2f(0.123456789, 7.0); // @slider -1..1\n\
        const on = true; // @toggle\nconst tint = vec3f(0.123, 2.0, 0.5); // @color\nconst k = 5.0; // @slider 0.5..64 log\n";
    let mut panels =
        PanelsHarness::from_text(&directory, &(text.to_owned() + &create_pixel_shader("return vec4f(v, k, f32(n));")));
    assert!(panels.has_label("tint") && !panels.get_playground().get_shader().has_modified_values());
    panels.drag_slider_to_max("n").drag_slider_to_max("v.y").drag_slider_to_max("k");
    panels.harness.get_by_role_and_label(egui::Role::CheckBox, "on").click();
    let params = &panels.run_frames().get_playground().get_inputs().params;
    assert_eq!((params["v"].get_components(), &params["on"]), (&[0.123456789, 1.0][..], &Value::Bool(false)));
    assert_eq!(
        [panels.get_playground().get_param_value("n"), panels.get_playground().get_param_value("k")],
        [8.0, 64.0]
    );
}

#[test]
fn time_is_paused_typed_scrubbed_and_restarted() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_pixel_shader("return vec4f(frame.time);"));
    assert!(!panels.click_label("Pause").get_playground().is_playing());
    assert_eq!(panels.click_label("Seconds").type_and_enter("12.5").get_playground().get_inputs().time, 12.5);
    assert_eq!(panels.drag_slider_to_max("Time").get_playground().get_inputs().time, 60.0);
    assert_eq!(panels.click_label("Restart").get_playground().get_inputs().time, 0.0);
    assert!(panels.click_label("Play").get_playground().is_playing());
}

#[test]
fn dragging_the_viewport_rotates_the_view_and_scrolling_zooms() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    let center = panels.harness.state().panels.get_viewport_rect().center();
    let view = panels.drag_pointer(center, center + vec2(40.0, 0.0)).get_playground().get_inputs().view;
    assert!(view.yaw > 0.1 && view.pitch == 0.0 && view.zoom == 1.0);
    panels.harness.event(Event::Zoom(2.0));
    assert_eq!(panels.run_frames().get_playground().get_inputs().view.zoom, 2.0);
}

#[test]
fn a_panel_is_resized_from_either_side_of_its_edge() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    for offset in [-2.0, 2.0] {
        let from = panels.harness.state().panels.get_viewport_rect().left_center() + egui::vec2(offset, 0.0);
        let to = from + egui::vec2(40.0, 0.0);
        panels.harness.hover_at(from);
        panels.run_frames().harness.drag_at(from);
        panels.run_frames().harness.hover_at(to);
        panels.run_frames().harness.drop_at(to);
        assert!((panels.run_frames().harness.state().panels.get_viewport_rect().left() - to.x).abs() < 2.0, "{offset}");
    }
}
