//! Selecting, dragging numbers and picking colors with the pointer.

use egui::{CursorIcon, Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use marchpad::ui::editor::Action;

use super::{CTRL, EditorHarness, generate_numbered_lines};

const NONE: Modifiers = Modifiers::NONE;

#[test]
fn clicks_place_the_cursor_and_select_words_and_lines() {
    let mut editor = EditorHarness::new("let ball_size = 1.25;\n// 日本語\tend\n");
    let (size, end) = (editor.find_text_position("size"), editor.find_text_position("end"));
    assert_eq!(editor.click_at(size, NONE).get_marked_text(), "let ball_$size = 1.25;\n// 日本語\tend\n");
    assert_eq!(editor.click_at(size, NONE).get_buffer_mut().get_selected_text(), "ball_size");
    assert_eq!(editor.click_at(size, NONE).get_buffer_mut().get_selected_text(), "let ball_size = 1.25;\n");
    assert_eq!(editor.click_at(end, Modifiers::SHIFT).get_marked_text(), "#let ball_size = 1.25;\n// 日本語\t$end\n");
    let number = editor.find_text_position("25");
    assert_eq!(editor.click_at(number, NONE).click_at(number, NONE).get_buffer_mut().get_selected_text(), "1.25");
    assert_eq!(editor.click_at(egui::pos2(20.0, end.y), NONE).get_buffer_mut().get_selected_text(), "// 日本語\tend\n");
}

#[test]
fn keys_and_a_click_in_one_slow_frame_keep_their_order() {
    let mut editor = EditorHarness::new("a$ b c");
    let pos = editor.find_text_position("c");
    let create_button_event =
        |pressed| Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers: NONE };
    let events = [
        Event::Text("1".into()),
        Event::PointerMoved(pos),
        create_button_event(true),
        create_button_event(false),
        Event::Text("2".into()),
    ];
    editor.harness.input_mut().events.extend(events);
    assert_eq!(editor.run_frames().get_marked_text(), "a1 b2$ c");
}

#[test]
fn typing_after_a_click_near_the_edge_does_not_scroll() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(500));
    let before = editor.find_text_position("const line22 ");
    assert!(before.y > 400.0);
    assert_eq!(editor.click_at(before, NONE).type_text("// ").find_text_position("// ").y, before.y);
}

#[test]
fn a_plain_drag_selects_even_from_a_number() {
    let mut editor = EditorHarness::new("a = 1.5 + b;");
    let (from, to) = (editor.find_text_position("1.5"), editor.find_text_position(";"));
    assert_eq!(
        editor.send_pointer_button(from, true, NONE).send_pointer_button(to, false, NONE).get_marked_text(),
        "a = #1.5 + b$;"
    );
}

#[test]
fn dragging_past_the_edge_scrolls_and_extends_the_selection() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(500));
    let from = editor.find_text_position("line2 ");
    editor
        .send_pointer_button(from, true, NONE)
        .send_event(Event::PointerMoved(egui::pos2(200.0, 560.0)))
        .advance_time(1.0);
    assert!(
        editor.get_buffer_mut().get_selected_text().starts_with("line2 ")
            && editor.get_buffer_mut().get_selected_text().contains("line60 ")
    );
    assert!(!editor.has_drawn_text("line2 "));
}

#[test]
fn the_wheel_scrolls_and_with_ctrl_zooms() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(500));
    let create_wheel_event = |modifiers| Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, -100.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers,
    };
    let top = editor.find_text_position("line1 ");
    editor
        .send_event(Event::PointerMoved(egui::pos2(500.0, 200.0)))
        .send_event(create_wheel_event(NONE))
        .advance_time(0.5);
    assert_eq!(editor.find_text_position("line1 ").y, top.y - 100.0);
    assert!(editor.send_event(create_wheel_event(CTRL)).advance_time(0.5).get_editor_mut().get_zoom() < 1.0);
}

#[test]
fn a_dragged_number_changes_on_every_move_and_undoes_in_one_step() {
    let mut editor = EditorHarness::new("let d = length(p) - 0.5;");
    let start = editor.find_text_position("0.5");
    editor.send_pointer_button(start, true, CTRL);
    for (points, text) in
        [(20.0, "- 0.60;"), (-100.0, "- 0.00;"), (-150.0, "+ 0.25;"), (0.0, "- 0.5;"), (2.0, "- 0.51;")]
    {
        editor.harness.hover_at(start + vec2(points, 30.0));
        editor.harness.step();
        assert_eq!(editor.get_text(), format!("let d = length(p) {text}"));
    }
    assert_eq!(editor.harness.output().platform_output.cursor_icon, CursorIcon::ResizeHorizontal);
    editor.send_pointer_button(start + vec2(8.0, 0.0), false, CTRL | Modifiers::SHIFT);
    assert_eq!(editor.get_text(), "let d = length(p) - 0.513;");
    assert_eq!(editor.press_shortcut(Action::Undo).get_text(), "let d = length(p) - 0.5;");
    assert!(!editor.get_buffer_mut().can_undo());
}

#[test]
fn a_reload_ends_a_drag_and_keeps_its_own_text() {
    let mut editor = EditorHarness::new("a = 10;");
    let start = editor.find_text_position("10");
    editor.send_pointer_button(start, true, CTRL).send_event(Event::PointerMoved(start + vec2(16.0, 0.0)));
    assert_eq!(editor.get_text(), "a = 12;");
    editor.get_buffer_mut().replace_all("日本語");
    assert_eq!(editor.send_event(Event::PointerMoved(start + vec2(80.0, 0.0))).get_text(), "日本語");
}

#[test]
fn hovering_over_a_number_shows_the_drag_hint() {
    let mut editor = EditorHarness::new("\n\n\n\n\n\n\nlet a = 1.5;");
    let number = editor.find_text_position("1.5");
    assert!(!editor.send_event(Event::PointerMoved(number)).has_label("drag"));
    assert!(editor.advance_time(0.6).has_label("Ctrl+drag to change this number"));
    assert!(!editor.type_text(" ").advance_time(1.0).has_label("drag"));
}

#[test]
fn a_swatch_shows_the_displayed_color_and_its_picker_edits_the_text() {
    let before = "const tint = vec4f(1.0, 0.5, 0.0, 0.25);";
    let mut editor = EditorHarness::new(before);
    let swatch = editor.harness.output().shapes.iter().find_map(|clipped| match &clipped.shape {
        egui::Shape::Rect(rect) if rect.fill == egui::Color32::from_rgb(255, 128, 0) => Some(rect.rect.center()),
        _ => None,
    });
    editor.click_at(swatch.expect("the line has a swatch"), NONE);
    assert_eq!(editor.get_text(), before);
    let (hues, shades) = (editor.harness.get_by_label("Hue").rect(), editor.harness.get_by_label("Shade").rect());
    assert_eq!(editor.click_at(hues.center(), NONE).get_text(), "const tint = vec4f(0.0, 1.0, 1.0, 0.25);");
    assert_eq!(editor.click_at(shades.center(), NONE).get_text(), "const tint = vec4f(0.25, 0.5, 0.5, 0.25);");
    editor.harness.get_all_by_role(egui::Role::SpinButton).next().unwrap().set_value_accesskit(0.9);
    assert_eq!(editor.run_frames().get_text(), "const tint = vec4f(0.9, 0.5, 0.5, 0.25);");
    assert_eq!(editor.press_key(Key::Escape).press_shortcut(Action::Undo).get_text(), before);
}

#[test]
fn the_picker_opens_by_keys_and_closes_on_a_click_in_the_code() {
    let mut editor = EditorHarness::new("let c = vec3f(0.$5);");
    let is_open =
        |editor: &mut EditorHarness| editor.harness.query_all_by_role(egui::Role::SpinButton).next().is_some();
    assert!(is_open(editor.press_shortcut(Action::PickColor)));
    let start = editor.find_text_position("let");
    assert!(!is_open(editor.click_at(start, NONE)));
    assert!(editor.press_shortcut(Action::PickColor).has_label("Put the cursor in a colour"));
}

#[test]
fn the_context_menu_acts_on_what_was_clicked() {
    let mut editor = EditorHarness::new("const size = 2.0;\n");
    let pos = editor.find_text_position("2.0");
    editor.send_event(Event::PointerMoved(pos));
    for pressed in [true, false] {
        editor.send_event(Event::PointerButton {
            pos,
            button: egui::PointerButton::Secondary,
            pressed,
            modifiers: NONE,
        });
    }
    assert!(editor.has_label("Paste") && !editor.has_label("Go to definition"));
    assert_eq!(editor.click_label("Make a slider").get_text(), "const size = 2.0; // @slider 0..4\n");
    assert!(editor.get_editor_mut().has_focus());
}

#[test]
fn random_keys_clicks_actions_and_reloads_can_be_undone() {
    let text =
        "const c = vec3f(1.0, 0.5, 0.2); // @color 日本\nfn scene(p: vec3f) -> f32 {\n\treturn sphere(p, 1.5);\n}\n";
    let keys =
        [Key::Enter, Key::Tab, Key::Escape, Key::Backspace, Key::Delete, Key::ArrowLeft, Key::ArrowDown, Key::End];
    let (actions, mut rng) = (Action::ALL.concat(), fastrand::Rng::with_seed(4));
    for _ in 0..25 {
        let mut editor = EditorHarness::new(text);
        for _ in 0..120 {
            let pos = egui::pos2(rng.f32() * 400.0, rng.f32().powi(4) * 500.0);
            let modifiers = [NONE, NONE, CTRL, Modifiers::SHIFT][rng.usize(..4)];
            let typed = ["s", "p", ".", "(", "1", " ", "語"][rng.usize(..7)].to_owned();
            let key = keys[rng.usize(..keys.len())];
            let mut events = Vec::new();
            match rng.u8(..12) {
                0 => editor.get_buffer_mut().replace_all(&text[text.floor_char_boundary(rng.usize(..60))..]),
                1 => editor.get_editor_mut().queue_action(actions[rng.usize(..actions.len())]),
                2 => drop(editor.compile_buffer()),
                3 => events.push(Event::Ime(egui::ImeEvent::Preedit { text: typed, active_range_chars: Some(0..3) })),
                4..7 => {
                    let (button, pressed) = (egui::PointerButton::Primary, rng.bool());
                    events.extend([Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed, modifiers }]);
                }
                7..9 => events.push(Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }),
                _ => events.push(Event::Text(typed)),
            }
            editor.harness.input_mut().events.extend(events);
            editor.harness.run_steps(rng.usize(..2));
        }
        while editor.get_buffer_mut().can_undo() {
            editor.get_buffer_mut().undo();
        }
        assert_eq!(editor.get_text(), text);
    }
}
