//! Typing, cursor movement and the shortcut of every editing action.

use std::collections::HashSet;

use egui::{Event, ImeEvent, Key, Modifiers, OutputCommand, ViewportCommand, os::OperatingSystem::*};
use egui_kittest::kittest::Queryable;
use marchpad::{shader::limits::MAX_SOURCE_BYTES, ui::editor::Action};

use super::{CTRL, EditorHarness, generate_numbered_lines};

#[test]
fn each_editing_action_works_by_shortcut_and_menu_and_undoes_in_one_step() {
    let cases = [
        (Action::SelectAll, "a$b\nc", "#ab\nc$"),
        (Action::ToggleComment, "#  a\n\n    b$\nc", "#  // a\n\n  //   b$\nc"),
        (Action::ToggleComment, "  // a$\n", "  a$\n"),
        (Action::ToggleComment, "/// doc$", "// /// doc$"),
        (Action::Indent, "#a\n\nb\n$c", "#    a\n\n    b\n$c"),
        (Action::Indent, "fn f() {\n\t#a$\n}", "fn f() {\n\t\t#a$\n}"),
        (Action::Outdent, "#      a\n\tb\n c$", "#  a\nb\nc$"),
        (Action::MoveLinesUp, "a\n#b\nc$", "#b\nc$\na"),
        (Action::MoveLinesDown, "a$\nbb\nc", "bb\na$\nc"),
        (Action::DuplicateLines, "a\nb$c", "a\nbc\nb$c"),
        (Action::DeleteLines, "aa\nb$b\ncc", "aa\nc$c"),
        (Action::IncreaseNumber, "x = 1.5$;", "x = 1.60$;"),
        (Action::DecreaseNumber, "x = $0;", "x = -1$;"),
        (Action::Cut, "a#bc$d", "a$d"),
        (Action::Cut, "a\n$b\nc", "a\n$c"),
    ];
    for (action, before, after) in cases {
        for os in [Nix, Windows, Mac] {
            assert_eq!(
                EditorHarness::with_os(os, before).press_shortcut(action).get_marked_text(),
                after,
                "{action:?} on {os:?}"
            );
        }
        let mut editor = EditorHarness::new(before);
        assert_eq!(editor.perform_action(action).get_marked_text(), after, "{action:?}");
        if action != Action::SelectAll {
            assert_eq!(editor.press_shortcut(Action::Undo).get_marked_text(), before, "{action:?}");
            assert_eq!(editor.press_shortcut(Action::Redo).get_text(), after.replace(['$', '#'], ""), "{action:?}");
        }
    }
}

#[test]
fn typing_closes_brackets_and_indents() {
    let mut editor = EditorHarness::new("");
    assert_eq!(editor.type_text("fn f() {\n").get_marked_text(), "fn f() {\n    $\n}");
    assert_eq!(editor.type_text("g(").get_marked_text(), "fn f() {\n    g($)\n}");
    assert_eq!(editor.press_key(Key::Backspace).get_marked_text(), "fn f() {\n    g$\n}");
    assert_eq!(editor.type_text("(1);\n}").get_marked_text(), "fn f() {\n    g(1);\n}$");
    assert_eq!(editor.harness.get_by_label("Shader source").value().as_deref(), Some(editor.get_text()));

    assert_eq!(EditorHarness::new("#a + b$ * c").type_text("(").get_marked_text(), "(#a + b$) * c");
    assert_eq!(
        EditorHarness::new("  if a {\n      b;\n      $").type_text("}").get_marked_text(),
        "  if a {\n      b;\n  }$"
    );
    assert_eq!(EditorHarness::new("a\n$    b").type_text("\n").get_marked_text(), "a\n\n$    b");
    assert_eq!(EditorHarness::new("        $a").press_key(Key::Backspace).get_marked_text(), "    $a");
}

#[test]
fn undo_reverts_one_word_at_a_time() {
    let mut editor = EditorHarness::new("");
    editor.type_text("let radius = 1.5;");
    for text in ["let radius = ", "let radius ", "let ", ""] {
        assert_eq!(editor.press_shortcut(Action::Undo).get_text(), text);
    }
    assert_eq!(editor.press_with_modifiers(CTRL, Key::Y).get_marked_text(), "let $");
}

#[test]
fn tab_indents_and_only_escape_releases_focus() {
    let mut editor = EditorHarness::new("a$");
    assert_eq!(editor.press_key(Key::Tab).press_key(Key::Tab).press_key(Key::ArrowDown).get_marked_text(), "a       $");
    assert!(editor.get_editor_mut().has_focus());
    assert_eq!(editor.press_key(Key::Escape).type_text("x").get_text(), "a       ");
    assert!(!editor.get_editor_mut().has_focus());
    editor.get_editor_mut().request_focus();
    assert_eq!(editor.type_text(";").get_text(), "a       ;");
}

#[test]
fn the_cursor_moves_by_each_platforms_keys() {
    let command = Modifiers::MAC_CMD | Modifiers::COMMAND;
    let cases = [
        (Windows, CTRL, Key::ArrowLeft, "  let $ab = c;\nd"),
        (Windows, CTRL | Modifiers::SHIFT, Key::ArrowRight, "  let ab# =$ c;\nd"),
        (Windows, Modifiers::NONE, Key::Home, "  $let ab = c;\nd"),
        (Windows, Modifiers::SHIFT, Key::End, "  let ab# = c;$\nd"),
        (Windows, CTRL, Key::End, "  let ab = c;\nd$"),
        (Nix, CTRL, Key::Backspace, "  let $ = c;\nd"),
        (Nix, Modifiers::NONE, Key::Delete, "  let ab$= c;\nd"),
        (Mac, Modifiers::ALT, Key::ArrowLeft, "  let $ab = c;\nd"),
        (Mac, command, Key::ArrowRight, "  let ab = c;$\nd"),
        (Mac, command, Key::ArrowUp, "$  let ab = c;\nd"),
        (Mac, command, Key::Backspace, "  $ = c;\nd"),
        (Mac, Modifiers::CTRL, Key::A, "  $let ab = c;\nd"),
    ];
    for (os, modifiers, key, after) in cases {
        assert_eq!(
            EditorHarness::with_os(os, "  let ab$ = c;\nd").press_with_modifiers(modifiers, key).get_marked_text(),
            after,
            "{os:?} {key:?}"
        );
    }
}

#[test]
fn the_cursor_keeps_its_column_across_tabs_japanese_and_short_lines() {
    let mut editor = EditorHarness::new("abcd$ef\n\tx\n\n日本語\n");
    assert_eq!(editor.press_key(Key::ArrowDown).get_marked_text(), "abcdef\n\t$x\n\n日本語\n");
    assert_eq!(
        editor.press_key(Key::ArrowDown).press_key(Key::ArrowDown).get_marked_text(),
        "abcdef\n\tx\n\n日本$語\n"
    );
    assert_eq!(editor.find_text_position("語").x, editor.find_text_position("e").x);
}

#[test]
fn a_grapheme_cluster_moves_and_deletes_as_one() {
    let mut editor = EditorHarness::new("e\u{301}👩‍👩‍👧か\u{3099}$");
    assert_eq!(editor.press_key(Key::ArrowLeft).press_key(Key::Backspace).get_marked_text(), "e\u{301}$か\u{3099}");
    assert_eq!(editor.press_key(Key::Backspace).press_key(Key::Delete).get_marked_text(), "$");
}

#[test]
fn copy_uses_the_selection_or_else_the_line() {
    let send_copy_event = |editor: &mut EditorHarness| {
        editor.harness.event(Event::Copy);
        editor.harness.step();
        editor.harness.output().platform_output.commands.clone()
    };
    assert_eq!(send_copy_event(&mut EditorHarness::new("a#bc$d")), [OutputCommand::CopyText("bc".into())]);
    let mut editor = EditorHarness::new("a$b\nc");
    assert_eq!(send_copy_event(&mut editor), [OutputCommand::CopyText("ab\n".into())]);
    assert_eq!(editor.send_event(Event::Paste("ab\n".into())).get_marked_text(), "ab\na$b\nc");
    assert_eq!(editor.send_event(Event::Paste("1\r\n2\r3".into())).get_marked_text(), "ab\na1\n2\n3$b\nc");

    editor.get_editor_mut().queue_action(Action::Paste);
    editor.harness.step();
    assert!(
        editor
            .harness
            .output()
            .viewport_output
            .values()
            .any(|output| output.commands == [ViewportCommand::RequestPaste])
    );
}

#[test]
fn a_paste_past_the_limit_is_refused_with_the_reason() {
    let mut editor = EditorHarness::new("#kept$");
    editor.send_event(Event::Paste("x".repeat(20 * MAX_SOURCE_BYTES)));
    assert_eq!(editor.get_marked_text(), "#kept$");
    assert!(editor.has_label("limit of 1 MiB"));
}

fn create_preedit_event(text: &str) -> Event {
    Event::Ime(ImeEvent::Preedit { text: text.into(), active_range_chars: None })
}

#[test]
fn composed_text_is_drawn_but_stays_out_of_the_buffer_until_committed() {
    let mut editor = EditorHarness::new("// a$b");
    editor
        .send_event(create_preedit_event("にほんご"))
        .press_key(Key::Backspace)
        .send_event(create_preedit_event("にほん"))
        .press_key(Key::Enter);
    assert_eq!(
        (editor.get_marked_text().as_str(), editor.get_buffer_mut().get_revision()),
        ("// a$b", Default::default())
    );
    assert!(editor.has_drawn_text("にほん"));
    let area = editor.harness.output().platform_output.ime.expect("the output should include the IME cursor area");
    assert!(
        area.cursor_rect.left() > editor.find_text_position("b").x
            && area.cursor_rect.y_range().contains(editor.find_text_position("b").y)
    );
    editor.send_event(create_preedit_event("")).send_event(Event::Ime(ImeEvent::Commit("日本".into())));
    assert_eq!(editor.get_marked_text(), "// a日本$b");
    assert_eq!(editor.press_key(Key::Backspace).get_marked_text(), "// a日$b");
}

#[test]
fn the_backspace_that_ends_a_composition_deletes_nothing_else() {
    let mut editor = EditorHarness::new("#a$");
    editor.send_event(create_preedit_event("に"));
    let (key, modifiers) = (Key::Backspace, Modifiers::NONE);
    let backspace = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    editor.harness.input_mut().events.extend([create_preedit_event(""), backspace]);
    assert_eq!(editor.run_frames().get_marked_text(), "#a$");
}

#[test]
fn altgr_and_cyrillic_type_text_and_fire_no_shortcut() {
    for (os, altgr) in [(Windows, CTRL | Modifiers::ALT), (Nix, Modifiers::NONE), (Mac, Modifiers::ALT)] {
        let mut editor = EditorHarness::with_os(os, "a$");
        for (key, text) in [(Key::OpenCurlyBracket, "{"), (Key::OpenBracket, "["), (Key::F, "["), (Key::Z, "ż")] {
            editor.press_with_modifiers(altgr, key).type_text(text);
        }
        editor.press_key(Key::D).type_text("в");
        assert_eq!(editor.get_marked_text(), "a{[[żв$]]}", "{os:?}");
        assert!(editor.has_drawn_text("в"));
    }
}

#[test]
fn comment_works_where_the_slash_needs_shift() {
    assert_eq!(
        EditorHarness::new("a$").press_with_modifiers(CTRL | Modifiers::SHIFT, Key::Slash).get_marked_text(),
        "// a$"
    );
}

#[test]
fn shortcuts_are_distinct_and_need_neither_a_function_key_nor_altgr() {
    assert_eq!(Action::ALL.len(), Action::get_group_titles().len());
    for os in [Nix, Windows, Mac] {
        let mut seen = HashSet::new();
        for shortcut in Action::ALL.concat().into_iter().filter_map(|action| action.get_shortcut(os)) {
            assert!(seen.insert(shortcut), "{shortcut:?}");
            assert!(!(Key::F1..=Key::F35).contains(&shortcut.logical_key));
            assert!(os == Mac || !(shortcut.modifiers.command && shortcut.modifiers.alt), "{shortcut:?}");
        }
    }
}

#[test]
fn the_manual_lists_every_key() {
    for action in Action::ALL.concat().into_iter().filter(|action| action.get_shortcut(Windows).is_some()) {
        let format_shortcut = |os| action.get_shortcut(os).unwrap().format(&egui::ModifierNames::NAMES, os == Mac);
        let row = format!("| {} | {} | {} |", action.get_label(), format_shortcut(Windows), format_shortcut(Mac));
        assert!(include_str!("../../../docs/editor.md").contains(&row), "{row}");
    }
}

#[test]
fn find_selects_incrementally_and_wraps_around() {
    let mut editor = EditorHarness::new("Ball\n$x ball balls");
    assert_eq!(editor.press_shortcut(Action::Find).type_text("ball").get_marked_text(), "Ball\nx #ball$ balls");
    assert!(editor.has_label("2 of 3") && editor.get_editor_mut().has_focus());
    assert_eq!(editor.type_text("\n\n").get_marked_text(), "#Ball$\nx ball balls");
    assert_eq!(editor.press_shortcut(Action::FindPrevious).get_marked_text(), "Ball\nx ball #ball$s");
    assert_eq!(editor.click_label("Whole words").click_label("Match case").get_marked_text(), "Ball\nx #ball$ balls");
    assert!(editor.has_label("1 of 1"));
    assert_eq!(editor.press_key(Key::Escape).type_text("1").get_text(), "Ball\nx 1 balls");
    assert!(!editor.has_label("Match case"));
}

#[test]
fn find_next_works_with_the_bar_closed() {
    let mut editor = EditorHarness::new("#ab$ ab ab");
    editor.perform_action(Action::Find).press_key(Key::Escape);
    assert_eq!(editor.press_shortcut(Action::FindNext).get_marked_text(), "ab #ab$ ab");
    assert_eq!(editor.press_shortcut(Action::FindPrevious).get_marked_text(), "#ab$ ab ab");
}

#[test]
fn replace_changes_one_match_or_all_in_one_undo_step() {
    let mut editor = EditorHarness::new("#p$ + p + p");
    editor.press_shortcut(Action::Replace);
    editor.harness.get_by_label("Find").focus();
    editor.run_frames().press_key(Key::Tab);
    assert_eq!(editor.run_frames().type_text("pp\n").get_marked_text(), "pp + #p$ + p");
    assert_eq!(editor.click_label("Whole words").click_label("Replace all").get_text(), "pp + pp + pp");
    assert_eq!(editor.press_shortcut(Action::Undo).get_text(), "pp + p + p");
}

#[test]
fn go_to_line_scrolls_to_the_line_and_reports_invalid_input() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(500));
    editor.press_shortcut(Action::GoToLine).type_text("x\n");
    assert!(editor.has_label("Type a line number"));
    editor.press_key(Key::Backspace).type_text("３００:7\n").type_text("_");
    assert!(editor.has_drawn_text("const _line300 = 300;") && !editor.has_drawn_text("const line1 ="));
    assert!(editor.perform_action(Action::GoToLine).type_text("9999\n").get_marked_text().ends_with("500;\n$"));
}

#[test]
fn page_down_moves_the_cursor_and_the_page_together() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(500));
    for _ in 0..9 {
        editor.press_key(Key::ArrowDown);
    }
    let before = editor.find_text_position("const line10 ");
    let cursor = editor.press_key(Key::PageDown).get_buffer_mut().get_cursor();
    assert!(editor.get_buffer_mut().get_line_index(cursor) > 20);
    assert_eq!(editor.get_screen_position(cursor).y, before.y);
}

#[test]
fn only_visible_text_is_drawn_and_an_idle_editor_requests_no_repaint() {
    let mut editor =
        EditorHarness::new(&format!("{}tail$", "a + ".repeat(20_000) + "\n" + &generate_numbered_lines(5000)));
    assert!(editor.list_text_shapes().iter().map(|shape| shape.galley.text().len()).sum::<usize>() < 2000);
    assert!(
        editor.press_with_modifiers(CTRL, Key::Home).press_key(Key::End).type_text("edge").has_drawn_text("a + edge")
    );
    assert!(editor.find_text_position("edge").x < 700.0);
    assert!(editor.advance_time(2.0).is_idle());
    assert!(editor.press_shortcut(Action::Find).advance_time(2.0).is_idle());
}

#[test]
fn glyph_positions_match_cursor_positions_at_any_zoom() {
    let mut editor = EditorHarness::new("let\tx = f(1.0, 2.0) + vec3f(a.b, 3.0, 4.0); /* 日本 é */ Z");
    let mut widths = Vec::new();
    for action in [Action::ZoomIn, Action::ResetZoom, Action::ZoomOut] {
        editor.perform_action(action);
        let shapes = editor.list_text_shapes();
        let line = shapes.iter().find(|shape| shape.galley.text().ends_with('Z')).unwrap();
        let left = line.pos.x + line.galley.rows[0].glyphs.last().unwrap().pos.x;
        assert!((left - editor.get_screen_position(editor.get_text().len() - 1).x).abs() <= 1.0, "{action:?}");
        widths.push(left);
    }
    assert!(widths[0] > widths[1] && widths[1] > widths[2]);
}

#[test]
fn a_reload_that_adds_lines_above_moves_nothing_on_screen() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(500));
    let offset = editor.get_text().find("line300").unwrap();
    editor.get_editor_mut().go_to_offset(offset);
    let before = editor.run_frames().find_text_position("line300");
    assert!((200.0..300.0).contains(&before.y));
    editor.get_buffer_mut().replace_all(&format!("// a\n// b\n{}// c", generate_numbered_lines(500)));
    assert_eq!(editor.run_frames().find_text_position("line300"), before);
    assert!(editor.get_marked_text().contains("$line300"));
}

#[test]
fn editing_works_in_a_one_point_window() {
    let mut editor = EditorHarness::new("fn f() { si$ }");
    editor
        .compile_buffer()
        .press_shortcut(Action::Replace)
        .press_key(Key::Escape)
        .harness
        .set_size(egui::vec2(1.0, 1.0));
    assert_eq!(editor.type_text("n(").perform_action(Action::Replace).get_text(), "fn f() { sin() }");
}

#[test]
fn text_in_the_frame_that_closes_an_input_bar_does_not_reach_the_buffer() {
    let create_key_event =
        |key| egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
    for (action, closing_key, marked) in [
        (Action::GoToLine, Key::Enter, "a\n$b"),
        (Action::GoToLine, Key::Escape, "$a\nb"),
        (Action::Find, Key::Escape, "$a\nb"),
    ] {
        let mut editor = EditorHarness::new("a\nb");
        editor
            .press_shortcut(action)
            .harness
            .input_mut()
            .events
            .extend([egui::Event::Text("2".into()), create_key_event(closing_key)]);
        assert_eq!(editor.run_frames().get_marked_text(), marked);
    }
}
