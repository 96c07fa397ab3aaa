//! The UI time of one key press, beside egui's own `TextEdit`: `cargo bench --bench editor`.
//! A press is one whole frame: input, layout and tessellation, in a panel of 800 by 1000 points.

use std::{hint::black_box, sync::Arc, time::Instant};

use egui::{
    Color32, Context, Event, FontId, Galley, Key, Modifiers, RawInput, Rect, ScrollArea, TextBuffer, TextEdit,
    TextFormat, Ui,
    text::{CCursor, LayoutJob},
    vec2,
};
use marchpad::{
    app::Buffer,
    shader::{Diagnostic, FileId, Span, limits::MAX_SOURCE_BYTES, syntax::tokenize},
    ui::editor::{DiagnosticsRef, Editor},
};

/// Typing this opens completion and a signature, closes brackets and starts a line.
const TYPED_TEXT: &str = "let glow = smoothstep(0.1, 0.9, length(q) * frame.time);\n";

fn generate_shader(line_count: usize) -> String {
    let generate_function = |n| {
        format!(
            "/// Shape number {n}.\nfn shape{n}(p: vec3f) -> f32 {{\n    // Fold space into one cell.\n    \
             let q = floor_mod3(p, vec3f({n}.0)) - 4.0;\n    let ball = length(q) - 1.{n};\n    \
             let cube = length(max(abs(q) - 0.{n}, vec3f(0.0)));\n    let wave = 0.1 * sin(q.x * {n}.5 + frame.time);\n    \
             return min(ball, cube) + wave;\n}}\n\n"
        )
    };
    (0..line_count / 10).map(generate_function).collect()
}

/// Types `TYPED_TEXT` `repeat_count` times, and formats the median and 95th percentile frame time in milliseconds.
fn measure_typing(repeat_count: usize, mut show: impl FnMut(&mut Ui)) -> String {
    let context = Context::default();
    let mut run_frame = |events| {
        let screen_rect = Some(Rect::from_min_size(egui::Pos2::ZERO, vec2(800.0, 1000.0)));
        let start = Instant::now();
        let mut output = context.run_ui(RawInput { events, screen_rect, ..RawInput::default() }, &mut show);
        output.textures_delta.clear();
        black_box(context.tessellate(output.shapes, output.pixels_per_point));
        start.elapsed().as_secs_f64() * 1e3
    };
    for _ in 0..30 {
        run_frame(Vec::new());
    }
    let create_key_event = |key| match key {
        '\n' => {
            Event::Key { key: Key::Enter, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE }
        }
        _ => Event::Text(key.into()),
    };
    let mut times: Vec<_> =
        TYPED_TEXT.repeat(repeat_count).chars().map(|key| run_frame(vec![create_key_event(key)])).collect();
    times.sort_by(f64::total_cmp);
    format!("{:>7.2} / {:>7.2}", times[times.len() / 2], times[times.len() * 95 / 100])
}

fn measure_editor(text: &str, cursor: usize, repeat_count: usize) -> String {
    let (mut editor, mut buffer) = (Editor::default(), Buffer::new(text));
    let file = FileId::default();
    let list =
        [Diagnostic::new_warning("a warning for an older text").with_span(Span { file, range: cursor..cursor + 6 })];
    editor.go_to_offset(cursor);
    let times =
        measure_typing(repeat_count, |ui| editor.show(ui, &mut buffer, DiagnosticsRef { file, text, list: &list }));
    assert_eq!(buffer.get_text().matches(TYPED_TEXT).count(), repeat_count);
    times
}

/// Minimal syntax highlighting for a `TextEdit`: one section per token.
fn layout_highlighted(ui: &Ui, text: &dyn TextBuffer, _: f32) -> Arc<Galley> {
    let (text, mut job) = (text.as_str(), LayoutJob::default());
    let tokens = tokenize(text).map(|token| (token.span.end, token.kind as u8));
    for (end, kind) in tokens.chain([(text.len(), 0)]) {
        let format = TextFormat::simple(FontId::monospace(13.0), Color32::from_gray(200 + kind));
        job.append(&text[job.text.len()..end], 0.0, format);
    }
    ui.painter().layout_job(job)
}

fn measure_text_edit(text: &str, cursor: usize, repeat_count: usize, is_highlighted: bool) -> String {
    let (mut text, mut cursor) = (text.to_owned(), Some(CCursor::new(cursor)));
    let times = measure_typing(repeat_count, |ui| {
        let (edit, mut layouter) = (TextEdit::multiline(&mut text).code_editor(), layout_highlighted);
        let edit = if is_highlighted { edit.layouter(&mut layouter) } else { edit };
        let mut output = ScrollArea::both().show(ui, |ui| edit.show(ui)).inner;
        if let Some(cursor) = cursor.take() {
            output.state.cursor.set_char_range(Some(egui::text::CCursorRange::one(cursor)));
            output.state.store(ui.ctx(), output.response.id);
            output.response.request_focus();
        }
    });
    assert_eq!(text.matches(TYPED_TEXT).count(), repeat_count);
    times
}

fn main() {
    let find_middle_offset = |text: &str| text[..text.len() / 2].rfind("return").unwrap_or(0);
    println!(
        "{:<34}{:>17}{:>24}{:>24}",
        "ms a key, median / 95th percentile", "marchpad", "TextEdit", "plain TextEdit"
    );
    for line_count in [300, 5000] {
        let text = generate_shader(line_count);
        let (cursor, name) = (find_middle_offset(&text), format!("{line_count} lines"));
        let [highlighted, plain] =
            [true, false].map(|is_highlighted| measure_text_edit(&text, cursor, 4, is_highlighted));
        println!("{name:<34}{}{highlighted:>24}{plain:>24}", measure_editor(&text, cursor, 4));
    }
    let one_function = format!("fn f(q: vec3f) {{\n{}}}", "    if q.x > 0.5 { return; } // Far enough.\n".repeat(4998));
    println!(
        "{:<34}{}",
        "5000 lines in one function",
        measure_editor(&one_function, find_middle_offset(&one_function), 4)
    );
    let mut one_line: String = generate_shader(40_000).lines().filter(|line| !line.contains("//")).collect();
    one_line.truncate(MAX_SOURCE_BYTES - 1000);
    println!("{:<34}{}", "one line of 1 MiB", measure_editor(&one_line, find_middle_offset(&one_line), 1));
}
