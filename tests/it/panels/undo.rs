//! Ctrl+Z across the panels, and how it shows what it changed.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::PanelsHarness;
use crate::{
    app::{INTEGRATOR_SHADER, PlaygroundTestExt},
    test_directory::TestDirectory,
};

impl PanelsHarness {
    fn press_undo(&mut self) -> &mut Self {
        self.press_key(Modifiers::COMMAND, Key::Z).run_frames()
    }
}

#[test]
fn each_drag_is_one_undo_step_in_order_with_typing_regardless_of_focus() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    let rail = panels.harness.get_by_role_and_label(egui::Role::Slider, "level").rect();
    panels.drag_pointer(rail.center(), rail.right_center());
    panels.click_label("Shader source").harness.event(Event::Text("//".into()));
    panels
        .run_frames()
        .drag_pointer(rail.center(), rail.left_center())
        .drag_pointer(rail.center(), rail.right_center());
    let edited_text = format!("{INTEGRATOR_SHADER}//");
    panels.click_label("Shader source");
    for expected in [(&*edited_text, 0.0), (&edited_text, 1.0), (INTEGRATOR_SHADER, 1.0), (INTEGRATOR_SHADER, 0.2)] {
        let playground = panels.press_undo().get_playground();
        assert_eq!((playground.get_shader().get_text(), playground.get_param_value("level")), expected);
    }
    assert_eq!(panels.click_label("Edit").click_label("Redo").get_playground().get_param_value("level"), 1.0);
}

#[test]
fn undo_in_the_frame_that_ends_a_drag_reverts_the_whole_drag() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    panels.click_label("Shader source").harness.event(Event::Text("//".into()));
    let rail = panels.run_frames().harness.get_by_role_and_label(egui::Role::Slider, "level").rect();
    panels.harness.hover_at(rail.center());
    panels.run_frames().harness.drag_at(rail.center());
    let (pos, button) = (rail.right_center(), egui::PointerButton::Primary);
    panels.run_frames().harness.input_mut().events.extend([
        Event::PointerMoved(pos),
        Event::PointerButton { pos, button, pressed: false, modifiers: Modifiers::NONE },
        Event::Key { key: Key::Z, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::COMMAND },
    ]);
    let playground = panels.run_frames().get_playground();
    assert_eq!(
        (playground.get_shader().get_text(), playground.get_param_value("level")),
        (&*format!("{INTEGRATOR_SHADER}//"), 0.2)
    );
}

#[test]
fn a_typed_value_a_toggle_and_a_reset_are_one_step_each() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &format!("const on = true; // @toggle\n{INTEGRATOR_SHADER}"));
    panels.harness.get_by_role_and_label(egui::Role::CheckBox, "on").click();
    panels.run_frames().click_label("Reset all").click_label("level value").type_and_enter("0.75");
    assert_eq!(panels.get_playground().get_param_value("level"), 0.75);
    for is_toggled in [false, true, false] {
        let playground = panels.press_undo().get_playground();
        assert_eq!(
            (playground.get_param_value("level"), playground.get_shader().is_value_modified("on")),
            (0.2, is_toggled)
        );
    }
    assert!(!panels.get_playground().get_shader().get_buffer().can_undo());
}

#[test]
fn undo_opens_the_hidden_slider_panel_and_scrolls_to_the_slider() {
    let directory = TestDirectory::in_memory();
    let sliders: String = (0..40).map(|index| format!("const k{index} = 0.5; // @slider 0..1\n")).collect();
    let mut panels = PanelsHarness::from_text(&directory, &(sliders + INTEGRATOR_SHADER));
    panels.harness.state_mut().playground.set_param_value("level", 0.6);
    assert!(!panels.press_key(Modifiers::COMMAND, Key::B).has_label("Sliders"));
    assert_eq!(panels.press_undo().run_frames().get_playground().get_param_value("level"), 0.2);
    let slider = panels.harness.get_by_role_and_label(egui::Role::Slider, "level").rect();
    assert!(slider.top() > 0.0 && slider.bottom() <= panels.harness.get_by_label("Presets").rect().top(), "{slider:?}");
}

#[test]
fn undo_opens_the_hidden_editor_and_scrolls_to_an_external_edit() {
    let directory = TestDirectory::in_memory();
    let text = format!("{INTEGRATOR_SHADER}{}", "//\n".repeat(300));
    let mut panels = PanelsHarness::from_text(&directory, &text);
    directory.write_file("a.wgsl", format!("{text}// external"));
    panels.wait_until(|playground| playground.get_shader().get_text() != text).press_key(Modifiers::COMMAND, Key::E);
    assert!(panels.press_undo().run_frames().has_label("Undid a change that another program made"));
    let buffer = panels.get_playground().get_shader().get_buffer();
    let position = panels.harness.state().panels.editor.get_screen_position(buffer, text.len());
    assert!(buffer.get_text() == text && panels.harness.get_by_label("Shader source").rect().contains(position));
}

#[test]
fn a_preset_click_is_undone_and_redone() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_file(&directory, "lattice");
    assert_eq!(panels.click_label("Preset ember").press_undo().get_playground().get_param_value("smin_k"), 5.0);
    assert!(
        panels.get_playground().get_presets().get_loaded_preset().is_none()
            && !panels.get_playground().can_undo_preset_load()
    );
    assert_eq!(panels.press_key(Modifiers::COMMAND, Key::Y).get_playground().get_param_value("smin_k"), 1.6);
    assert_eq!(panels.get_playground().get_presets().get_loaded_preset().unwrap().0.name, "ember");
}

#[test]
fn presenter_mode_undoes_typing_by_words_in_order_with_other_steps() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    panels.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Enter).wait_for_label("Stop presenting");
    let starter = panels.get_playground().get_shader().get_text().to_owned();
    let with_header = format!("// header\n{starter}");
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&with_header);
    for digit in ["1", "2", "3"] {
        panels.run_frames().harness.event(Event::Text(digit.into()));
    }
    assert!(panels.run_frames().get_playground().get_shader().get_text().contains("123"));
    assert_eq!(panels.press_undo().get_playground().get_shader().get_text(), with_header);
    assert_eq!(panels.press_undo().get_playground().get_shader().get_text(), starter);
    assert_eq!(panels.harness.get_by_label("Shader source").value().unwrap(), starter, "the whole file is shown");
}
