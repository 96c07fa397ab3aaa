//! The editor, driven by input events. In marked text, `$` is the cursor and `#` is the selection anchor.

mod buffer;
mod diagnostics;
mod help;
mod keys;
mod mouse;
mod names;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Shape, os::OperatingSystem, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use marchpad::{
    app::{Buffer, buffer::Selection},
    shader::{Diagnostic, FileId, compile},
    ui::editor::{Action, DiagnosticsRef, Editor},
};

const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// Ctrl as Windows and Linux report it.
const CTRL: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND);

fn parse_marked_buffer(marked: &str) -> Buffer {
    let mut buffer = Buffer::new(marked.replace(['$', '#'], ""));
    let head = marked.replace('#', "").find('$').unwrap_or(0);
    buffer.set_selection(Selection { anchor: marked.replace('$', "").find('#').unwrap_or(head), head });
    buffer
}

fn format_marked_buffer(buffer: &Buffer) -> String {
    let (mut text, Selection { anchor, head }) = (buffer.get_text().to_owned(), buffer.get_selection());
    text.insert(head, '$');
    if anchor != head {
        text.insert(anchor + usize::from(anchor > head), '#');
    }
    text
}

#[derive(Default)]
struct State {
    editor: Editor,
    buffer: Buffer,
    compiled_text: String,
    diagnostics: Vec<Diagnostic>,
}

/// A focused editor in a window of 700×500 points.
struct EditorHarness {
    harness: Harness<'static, State>,
}

impl EditorHarness {
    fn new(text: &str) -> Self {
        Self::with_os(OperatingSystem::Nix, text)
    }

    fn with_os(os: OperatingSystem, text: &str) -> Self {
        let show_editor = |ui: &mut egui::Ui, state: &mut State| {
            state.editor.show(
                ui,
                &mut state.buffer,
                DiagnosticsRef { file: FileId::default(), text: &state.compiled_text, list: &state.diagnostics },
            );
        };
        let builder = Harness::builder().with_size(vec2(700.0, 500.0)).with_os(os).with_step_dt(FRAME_SECONDS);
        let state = State { buffer: parse_marked_buffer(text), ..State::default() };
        let mut editor = Self { harness: builder.allow_missing_glyphs().build_ui_state(show_editor, state) };
        editor.harness.get_by_label("Shader source").focus();
        editor.run_frames();
        editor
    }

    fn get_editor_mut(&mut self) -> &mut Editor {
        &mut self.harness.state_mut().editor
    }

    fn get_buffer_mut(&mut self) -> &mut Buffer {
        &mut self.harness.state_mut().buffer
    }

    fn get_text(&self) -> &str {
        self.harness.state().buffer.get_text()
    }

    fn get_marked_text(&self) -> String {
        format_marked_buffer(&self.harness.state().buffer)
    }

    fn run_frames(&mut self) -> &mut Self {
        self.harness.run_steps(3);
        self
    }

    fn advance_time(&mut self, seconds: f32) -> &mut Self {
        self.harness.run_steps((seconds / FRAME_SECONDS) as usize);
        self
    }

    fn send_event(&mut self, event: Event) -> &mut Self {
        self.harness.event(event);
        self.run_frames()
    }

    fn press_with_modifiers(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.run_frames()
    }

    fn press_key(&mut self, key: Key) -> &mut Self {
        self.press_with_modifiers(Modifiers::NONE, key)
    }

    /// Presses the shortcut that the menu shows for `action`.
    fn press_shortcut(&mut self, action: Action) -> &mut Self {
        let shortcut = action.get_shortcut(self.harness.ctx.os()).expect("the action should have a shortcut");
        self.press_with_modifiers(shortcut.modifiers, shortcut.logical_key)
    }

    fn perform_action(&mut self, action: Action) -> &mut Self {
        self.get_editor_mut().queue_action(action);
        self.run_frames()
    }

    fn type_text(&mut self, text: &str) -> &mut Self {
        for character in text.chars() {
            match character {
                '\n' => self.harness.key_press(Key::Enter),
                _ => self.harness.event(Event::Text(character.into())),
            }
        }
        self.run_frames()
    }

    /// Compiles the current text, and passes the diagnostics to the editor.
    fn compile_buffer(&mut self) -> &mut Self {
        let state = self.harness.state_mut();
        state.compiled_text = state.buffer.get_text().to_owned();
        state.diagnostics =
            compile(&state.compiled_text).map_or_else(|errors| errors, |program| program.get_warnings().to_vec());
        self.run_frames()
    }

    fn get_screen_position(&self, offset: usize) -> Pos2 {
        let state = self.harness.state();
        state.editor.get_screen_position(&state.buffer, offset)
    }

    /// Returns a point just inside the first character of the first occurrence of `text`.
    fn find_text_position(&self, text: &str) -> Pos2 {
        self.get_screen_position(self.get_text().find(text).expect("the buffer should contain `text`")) + vec2(2.0, 0.0)
    }

    fn send_pointer_button(&mut self, pos: Pos2, pressed: bool, modifiers: Modifiers) -> &mut Self {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.hover_at(pos);
        self.send_event(Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers })
    }

    fn click_at(&mut self, pos: Pos2, modifiers: Modifiers) -> &mut Self {
        self.send_pointer_button(pos, true, modifiers)
            .send_pointer_button(pos, false, modifiers)
            .send_event(Event::ModifiersChanged(Modifiers::NONE))
    }

    fn click_label(&mut self, label: &str) -> &mut Self {
        self.harness.get_by_label_contains(label).click();
        self.run_frames()
    }

    fn has_label(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    /// Returns every text shape of the last frame.
    fn list_text_shapes(&self) -> Vec<&egui::epaint::TextShape> {
        let shapes = self.harness.output().shapes.iter();
        shapes.filter_map(|clipped| if let Shape::Text(text) = &clipped.shape { Some(text) } else { None }).collect()
    }

    fn has_drawn_text(&self, text: &str) -> bool {
        self.list_text_shapes().iter().any(|shape| shape.galley.text().contains(text))
    }

    fn is_idle(&self) -> bool {
        self.harness.output().viewport_output.values().all(|viewport| viewport.repaint_delay.as_secs() > 3600)
    }
}

fn generate_numbered_lines(count: usize) -> String {
    (1..=count).map(|line| format!("const line{line} = {line};\n")).collect()
}
