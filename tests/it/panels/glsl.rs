//! Pasting a GLSL shader, and dragging in its viewport.

use egui::{Event, Key, Modifiers, PointerButton, accesskit::Role};
use egui_kittest::kittest::Queryable;

use super::PanelsHarness;
use crate::{
    app::{PlaygroundTestExt, create_red_shader},
    test_directory::TestDirectory,
};

#[test]
fn a_pasted_shader_opens_as_a_new_file() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_red_shader(1));
    panels.harness.get_by_label("Shader source").focus();
    panels.run_frames().harness.event(Event::Paste("void main() {\r\n    gl_FragColor = vec4(0.2);\r\n}".into()));
    panels.wait_until(|playground| playground.get_first_pixel() == Some([51, 51, 51, 255]));
    assert_eq!(panels.get_playground().get_shader().get_path().extension().unwrap(), "frag");
    assert_eq!(directory.read_file("a.wgsl"), create_red_shader(1));
}

#[test]
fn a_glsl_paste_fills_an_empty_frag_file_but_not_an_empty_wgsl_file() {
    let create_gray_shader = |level| format!("void main() {{ gl_FragColor = vec4({level}); }}");
    for (name, text, keeps_file) in [("a.frag", create_gray_shader(1.0), true), ("a.wgsl", create_red_shader(1), false)]
    {
        let directory = TestDirectory::in_memory();
        let mut panels = PanelsHarness::from_file(&directory, directory.write_file(name, text));
        panels.harness.get_by_label("Shader source").focus();
        panels.run_frames().harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        panels.run_frames().harness.key_press(Key::Delete);
        panels.wait_until(|playground| playground.get_shader().get_text().is_empty());
        panels.harness.event(Event::Paste(create_gray_shader(0.2)));
        panels.wait_until(|playground| playground.get_first_pixel() == Some([51, 51, 51, 255]));
        let file_name = panels.get_playground().get_shader().get_file_name();
        assert!(file_name.ends_with(".frag") && (file_name == name) == keeps_file, "{file_name}");
    }
}

#[test]
fn a_drag_updates_imouse() {
    let shader = "void mainImage(out vec4 O, vec2 U) { O = vec4(iMouse.z > 0., iMouse.z < 0., iMouse.x > abs(iMouse.z) + 20., 1); }";
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, shader);
    let from = panels.harness.get_by_role_and_label(Role::Image, "Image").rect().center() + egui::vec2(10.0, 10.0);
    let to = from + egui::vec2(50.0, 0.0);
    let create_button_event = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let steps = [
        (Event::PointerMoved(from - egui::vec2(5.0, 0.0)), None),
        (Event::PointerMoved(from), Some([0, 0, 0])),
        (create_button_event(from, true), Some([255, 0, 0])),
        (Event::PointerMoved(to), Some([255, 0, 255])),
        (create_button_event(to, false), Some([0, 255, 255])),
        (Event::PointerMoved(from), Some([0, 255, 255])),
    ];
    for (event, expected) in steps {
        panels.harness.event(event);
        panels.run_frames().wait_until(|playground| {
            expected.is_none_or(|expected| playground.get_first_pixel().is_some_and(|actual| actual[..3] == expected))
        });
    }
    let inputs = &panels.get_playground().get_inputs();
    assert!(inputs.mouse[0] > -inputs.press_position[0], "the mouse position should stay at the release point");
    assert!(panels.has_label("const float r = 1.0; // @slider 0..2"));
}
