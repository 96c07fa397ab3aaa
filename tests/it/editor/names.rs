//! Completion, help, definitions, renaming and sliders in the editor.

use egui::{Event, Key};
use egui_kittest::kittest::Queryable;
use marchpad::{shader::compile, ui::editor::Action};

use super::{CTRL, EditorHarness};

const SCENE: &str = "fn scene(p: vec3f) -> f32 {\n    return sphere(p, 1.5);\n}\n";

#[test]
fn completion_opens_while_typing_and_then_shows_the_signature() {
    let mut editor = EditorHarness::new("fn f() { let a = $ }");
    assert!(editor.type_text("smooths").has_label("0 up to low"));
    assert_eq!(editor.press_key(Key::Enter).get_marked_text(), "fn f() { let a = smoothstep($) }");
    editor.type_text("0.0, ");
    let shapes = editor.list_text_shapes();
    let signature = &shapes.iter().find(|shape| shape.galley.text().starts_with("fn smoothstep")).unwrap().galley.job;
    let underlined = signature.sections.iter().filter(|section| section.format.underline.width > 0.0);
    let underlined: String =
        underlined.map(|section| &signature.text[section.byte_range.start.0..section.byte_range.end.0]).collect();
    assert_eq!(underlined, "high: T");
    assert_eq!(editor.type_text("1.0, 0.5);").get_marked_text(), "fn f() { let a = smoothstep(0.0, 1.0, 0.5);$ }");
    assert!(!editor.has_label("fn smoothstep"));
}

#[test]
fn completion_responds_to_arrows_tab_escape_and_clicks() {
    let mut editor = EditorHarness::new("fn f(qq_one: f32, qq_two: f32) { $ }");
    assert!(
        editor.type_text("qq").press_key(Key::ArrowDown).press_key(Key::Tab).get_marked_text().ends_with("{ qq_one$ }")
    );
    assert!(!editor.type_text(" + frame.").press_key(Key::Escape).has_label("resolution"));
    assert!(editor.get_editor_mut().has_focus());
    editor.press_shortcut(Action::Complete).harness.get_by_label("time").click();
    assert!(editor.run_frames().type_text(";").get_marked_text().ends_with("{ qq_one + frame.time;$ }"));
}

#[test]
fn enter_after_a_whole_name_starts_a_line() {
    assert_eq!(
        EditorHarness::new("fn f(p: f32) {\n    $\n}").type_text("p\n").get_marked_text(),
        "fn f(p: f32) {\n    p\n    $\n}"
    );
}

#[test]
fn hover_and_the_help_shortcut_show_documentation() {
    let mut editor = EditorHarness::new(&SCENE.replace("vec3f", "vec$3f"));
    assert!(editor.press_shortcut(Action::ShowHelp).has_label("a position, a direction or a colour"));
    let name = editor.find_text_position("sphere");
    assert!(
        editor
            .send_event(Event::PointerMoved(name))
            .advance_time(0.6)
            .has_label("fn sphere(p: vec3f, radius: f32) -> f32")
    );
    assert!(editor.has_label("distance to a sphere"));
    assert!(editor.advance_time(1.0).is_idle());
}

#[test]
fn go_to_definition_jumps_within_the_file() {
    let mut editor = EditorHarness::new("fn f() -> f32 { return g$(); }\nfn g() -> f32 { return 1.0; }");
    assert!(editor.press_shortcut(Action::GoToDefinition).get_marked_text().contains("fn #g$()"));
}

#[test]
fn a_library_function_opens_and_is_copied_into_the_file() {
    let mut editor = EditorHarness::new(SCENE);
    let name = editor.find_text_position("sphere");
    assert!(editor.click_at(name, CTRL).has_label("return length(p) - radius;"));
    editor.click_label("Copy definition into file");
    assert!(editor.get_text().starts_with("/// ") && editor.get_text().ends_with(&format!("}}\n\n{SCENE}")));
    assert!(editor.get_marked_text().contains("fn #sphere$(") && !editor.has_label("Library:"));
    assert!(compile(editor.get_text()).is_ok());

    let copied = editor.get_text().to_owned();
    assert_eq!(editor.press_shortcut(Action::Undo).press_shortcut(Action::CopyDefinition).get_text(), copied);
}

#[test]
fn make_a_slider_asks_for_its_name() {
    let mut editor = EditorHarness::new(&SCENE.replace("1.5", "1.$5"));
    editor.press_shortcut(Action::MakeSlider);
    assert!(editor.get_text().starts_with("const sphere_radius = 1.5; // @slider 0..3\n\nfn scene"));
    assert!(editor.type_text("p\n").has_label("p is in use already"));
    editor.press_key(Key::Backspace).type_text("size\n");
    assert_eq!(
        editor.get_marked_text(),
        format!("const size = 1.5; // @slider 0..3\n\n{}", SCENE.replace("1.5", "size$"))
    );
    assert!(compile(editor.get_text()).unwrap().find_control("size").is_some());
    assert!(editor.type_text(" ").get_text().contains("size )"));
}

#[test]
fn escape_cancels_a_rename_and_enter_applies_it() {
    let mut editor = EditorHarness::new(&SCENE.replace("p, ", "p$, "));
    assert_eq!(editor.press_shortcut(Action::Rename).type_text("q").press_key(Key::Escape).get_text(), SCENE);
    assert!(
        editor
            .press_shortcut(Action::Rename)
            .type_text("at\n")
            .get_text()
            .contains("(at: vec3f) -> f32 {\n    return sphere(at,")
    );
}
