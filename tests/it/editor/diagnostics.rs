//! How and when the editor shows diagnostics.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use marchpad::{
    shader::{Diagnostic, FileId, Fix, SourceSet, Span, compile},
    ui::editor::Action,
};

use super::{EditorHarness, generate_numbered_lines};

const VALID_SHADER: &str = "fn scene(p: vec3f) -> f32 {\n    // 日本語\n    return length(p$) - 1.0;\n}\n";

impl EditorHarness {
    fn list_underlined_texts(&mut self) -> Vec<String> {
        let spans: Vec<_> = self
            .get_editor_mut()
            .get_visible_diagnostics()
            .iter()
            .filter_map(|diagnostic| diagnostic.span.clone())
            .collect();
        spans.into_iter().map(|span| self.get_text()[span].to_owned()).collect()
    }

    /// Adds an error at the first occurrence of `text`, with a fix that replaces it with `fixed`.
    fn add_error_at(&mut self, text: &str) -> &mut Self {
        let state = self.harness.state_mut();
        state.compiled_text = state.buffer.get_text().to_owned();
        let range = state.compiled_text.find(text).map(|start| start..start + text.len()).unwrap();
        let span = Span { file: FileId::default(), range };
        let mut diagnostic =
            Diagnostic::new_error(format!("bad `{text}`")).with_span(span.clone()).with_hint("Do better.");
        diagnostic.notes.push("a note".into());
        diagnostic.fix = Some(Fix { label: "Fix it".into(), edits: vec![(span, "fixed".into())] });
        state.diagnostics.push(diagnostic);
        self.run_frames()
    }
}

#[test]
fn a_new_error_is_debounced_and_a_fixed_one_clears_immediately() {
    let mut editor = EditorHarness::new(VALID_SHADER);
    assert!(editor.type_text("zzz").compile_buffer().advance_time(0.4).list_underlined_texts().is_empty());
    assert!(editor.get_editor_mut().has_deferred_diagnostics() && !editor.is_idle());
    assert_eq!(editor.advance_time(0.5).list_underlined_texts(), ["pzzz"]);
    assert!(editor.has_label("Error on line 3") && editor.advance_time(1.0).is_idle());
    for _ in 0..3 {
        editor.press_key(Key::Backspace);
    }
    assert!(editor.compile_buffer().list_underlined_texts().is_empty() && !editor.has_label("Error on line"));
}

#[test]
fn an_error_stays_on_its_text_while_typing_elsewhere() {
    let mut editor = EditorHarness::new(&VALID_SHADER.replace("p$", "zzz"));
    editor.compile_buffer().type_text("// 上\n\n");
    assert_eq!(editor.list_underlined_texts(), ["zzz"]);
    assert_eq!(editor.compile_buffer().list_underlined_texts(), ["zzz"]);
    assert!(editor.has_label("Error on line 5"));
}

#[test]
fn the_diagnostic_banner_shows_all_details_without_moving_the_text() {
    let mut editor = EditorHarness::new(&format!("{}$", generate_numbered_lines(200)));
    let before = editor.press_key(Key::ArrowUp).find_text_position("line190");
    editor.add_error_at("line190");
    assert_eq!(editor.find_text_position("line190"), before);
    assert!(["Error on line 190", "bad line190", "a note", "Do better."].iter().all(|text| editor.has_label(text)));
    let is_beside_line = |shape: &&egui::epaint::TextShape| shape.visual_bounding_rect().y_range().contains(before.y);
    assert!(
        editor.list_text_shapes().into_iter().filter(is_beside_line).any(|shape| shape.galley.text() == "bad line190")
    );
    editor.harness.state_mut().diagnostics.clear();
    assert_eq!(editor.run_frames().find_text_position("line190"), before);
}

#[test]
fn the_banner_the_gutter_marker_and_the_shortcut_go_to_a_diagnostic() {
    let mut editor = EditorHarness::new(&generate_numbered_lines(200));
    editor.add_error_at("line150").add_error_at("line3 ").click_label("Do better.");
    assert!(editor.get_marked_text().contains("$line150") && editor.has_drawn_text("const line150"));
    assert!(
        editor.press_shortcut(Action::NextDiagnostic).get_marked_text().contains("$line3 ")
            && editor.has_label("2 of 2")
    );
    let mark = egui::pos2(16.0, editor.find_text_position("line3 ").y);
    assert!(editor.press_key(Key::ArrowDown).click_at(mark, Modifiers::NONE).get_marked_text().contains("$line3 "));
}

#[test]
fn the_inline_message_is_drawn_below_a_line_that_fills_the_width() {
    let mut editor = EditorHarness::new(&format!("wrong{}\nshort", " + 1".repeat(30)));
    let next_line_y = editor.add_error_at("wrong").find_text_position("short").y;
    let is_below = |shape: &&egui::epaint::TextShape| shape.visual_bounding_rect().y_range().contains(next_line_y);
    assert!(editor.list_text_shapes().into_iter().filter(is_below).any(|shape| shape.galley.text() == "bad wrong"));
}

#[test]
fn a_fix_is_one_click_or_key_and_one_undo_step() {
    let mut editor = EditorHarness::new("a wrong b");
    assert_eq!(editor.add_error_at("wrong").click_label("Fix it").get_marked_text(), "a fixed$ b");
    assert_eq!(editor.press_shortcut(Action::Undo).get_text(), "a wrong b");
    assert_eq!(editor.press_shortcut(Action::ApplyFix).get_text(), "a fixed b");
}

#[test]
fn a_fix_for_an_older_text_is_not_applied() {
    let mut editor = EditorHarness::new("a wrong b");
    assert_eq!(
        editor.add_error_at("wrong").type_text("日本 ").press_shortcut(Action::ApplyFix).get_text(),
        "日本 a wrong b"
    );
    assert!(editor.has_label("The text has changed"));
}

#[test]
fn a_diagnostic_without_a_span_is_shown_in_the_banner() {
    assert!(EditorHarness::new("const a = 1;").compile_buffer().has_label("scene"));
}

#[test]
fn a_message_never_covers_the_line_that_is_being_typed() {
    let mut editor = EditorHarness::new(&format!("${}", generate_numbered_lines(60)));
    let offset = editor.get_buffer_mut().get_line_range(23).start;
    editor.get_buffer_mut().set_selection(offset..offset);
    let get_line_y = |editor: &EditorHarness| {
        let state = editor.harness.state();
        state.editor.get_screen_position(&state.buffer, offset).y
    };
    let before = get_line_y(editor.run_frames());
    let banner = editor.add_error_at("23").advance_time(1.0).harness.get_by_label("Go to the problem").rect();
    assert!(get_line_y(&editor) < banner.top() && banner.top() < before, "{before} {} {banner}", get_line_y(&editor));
}

#[test]
fn only_the_diagnostics_of_the_edited_file_are_shown() {
    let main_text =
        "const size = 1.0; // @slidr 0..2\nfn scene(p: vec3f) -> f32 { return length(p) - size * other; }\n";
    let mut sources = SourceSet::new("main.wgsl", main_text);
    sources.add_file("other.wgsl", "const other = 1.0; // @colr\n");
    let warnings = compile(&sources).unwrap().get_warnings().to_vec();
    assert_eq!(warnings.len(), 2);

    let mut editor = EditorHarness::new(&format!("${main_text}"));
    let state = editor.harness.state_mut();
    (state.compiled_text, state.diagnostics) = (main_text.into(), warnings);
    assert_eq!(editor.run_frames().list_underlined_texts(), ["@slidr 0..2"]);
    assert!(!editor.get_editor_mut().has_deferred_diagnostics());
}
