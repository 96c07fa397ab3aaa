//! The code editor: shows a [`Buffer`] and converts keyboard and pointer input into edits. Only visible lines are laid
//! out, and nothing animates, so an idle editor requests no repaints.

mod action;
mod bottom_bar;
mod color_picker;
mod completion;
mod diagnostic_panel;
mod diagnostics;
mod dispatch;
mod find;
mod grid;
mod hints;
mod keys;
mod paint;
mod pointer;
mod scroll_view;
mod style;

pub use action::Action;
pub use diagnostics::DiagnosticsRef;
use egui::{EventFilter, FocusDirection, Pos2, Response, Role, Ui, UiBuilder, WidgetInfo};
pub(super) use style::{layout_code, layout_message};

use self::{
    bottom_bar::BottomBar, color_picker::ColorPicker, completion::CompletionPopup, diagnostics::VisibleDiagnostics,
    find::FindState, hints::Hints, keys::Composition, pointer::PointerState, scroll_view::ScrollView,
};
use crate::{
    app::{Buffer, buffer::diff::compute_edits},
    revision::Revision,
    shader::{TextDiagnostic, analysis::Outline},
    ui::theme::Palette,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Focus {
    #[default]
    Unfocused,
    /// The code area receives keyboard focus in this frame or the next.
    Requested,
    Code,
    /// A text field of the bottom bar has focus.
    BottomBar,
}

/// A request made between frames, when the buffer is not available.
#[derive(Clone, Copy, Debug)]
enum DeferredRequest {
    Perform(Action),
    GoTo(usize),
}

/// The editor state that persists between frames. [`Buffer`] owns the text, selection and undo history.
#[derive(Default)]
pub struct Editor {
    /// The ID and revision of the buffer from which `outline` was parsed.
    synced_revision: Option<(Revision, Revision)>,
    outline: Outline,
    focus: Focus,
    requests: Vec<DeferredRequest>,
    view: ScrollView,
    pointer: PointerState,
    composition: Option<Composition>,
    completion: Option<CompletionPopup>,
    hints: Hints,
    color_picker: Option<ColorPicker>,
    bottom_bar: Option<BottomBar>,
    find: FindState,
    diagnostics: VisibleDiagnostics,
    /// The text last copied with an empty selection. It is pasted as whole lines.
    copied_lines: Option<String>,
    pasted_shader: Option<String>,
    /// Whether the file has a GLSL extension, and so accepts a pasted GLSL shader even while it is empty.
    pub(super) has_glsl_name: bool,
}

impl Editor {
    /// Fills the available space.
    pub fn show(&mut self, ui: &mut Ui, buffer: &mut Buffer, latest_diagnostics: DiagnosticsRef) {
        self.show_excerpt(ui, buffer, latest_diagnostics, 0);
    }

    /// Like [`Self::show`], for an excerpt of a file. `line_offset` is added to the displayed line numbers.
    pub fn show_excerpt(
        &mut self,
        ui: &mut Ui,
        buffer: &mut Buffer,
        latest_diagnostics: DiagnosticsRef,
        line_offset: usize,
    ) {
        self.view.grid.first_line_number = line_offset + 1;
        let rect = ui.available_rect_before_wrap();
        ui.advance_cursor_after_rect(rect);
        let ui = &mut ui.new_child(UiBuilder::new().id_salt("editor").max_rect(rect));
        ui.shrink_clip_rect(rect);
        ui.painter().rect_filled(rect, 0.0, Palette::from_ui(ui).editor_background);
        let id = ui.scope_id().with("code");

        if self.sync_with_buffer(buffer) {
            self.close_popups();
        }
        self.diagnostics.update(ui, buffer.get_text(), latest_diagnostics);
        for request in std::mem::take(&mut self.requests) {
            match request {
                DeferredRequest::Perform(action) => self.run_action(action, ui, buffer),
                DeferredRequest::GoTo(offset) => self.select_and_reveal(buffer, offset..offset),
            }
        }
        if self.focus == Focus::Requested || ui.memory(|memory| memory.has_focus(id)) {
            self.handle_keyboard_input(ui, buffer, self.view.grid.get_bounds());
        }
        self.show_bottom_bar(ui, buffer);
        self.show_diagnostic_panel(ui, buffer);
        let response = self.show_text_area(ui, id, buffer);
        self.show_color_picker(ui, buffer);
        self.show_completion(ui, buffer);
        self.show_hints(ui, buffer);
        self.show_context_menu(&response, buffer);
        self.finalize_focus(ui, &response);

        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::MultilineTextInput,
                ui.is_enabled(),
                tr_static!("Shader source", "シェーダーのソース"),
            )
        });
        ui.ctx().accesskit_node_builder(id, |node| node.set_value(buffer.get_text()));
        if self.sync_with_buffer(buffer) || !self.requests.is_empty() {
            ui.ctx().request_repaint();
        }
    }

    /// Runs `action` when the editor is next shown.
    pub fn queue_action(&mut self, action: Action) {
        self.requests.push(DeferredRequest::Perform(action));
        self.request_focus();
    }

    /// Moves the cursor to byte `offset` and scrolls to it when the editor is next shown.
    pub fn go_to_offset(&mut self, offset: usize) {
        self.requests.push(DeferredRequest::GoTo(offset));
        self.request_focus();
    }

    /// Requests focus and scrolls to the cursor when the editor is next shown.
    pub fn reveal_cursor(&mut self) {
        self.view.pending_reveal =
            Some(if self.has_focus() { scroll_view::RevealMode::Nearest } else { scroll_view::RevealMode::Centered });
        self.request_focus();
    }

    /// Takes a pasted complete GLSL shader, which was not inserted into the buffer because it needs its own file.
    pub fn take_pasted_shader(&mut self) -> Option<String> {
        self.pasted_shader.take()
    }

    pub fn request_focus(&mut self) {
        self.focus = Focus::Requested;
    }

    /// Whether the code area or the bottom bar has keyboard focus.
    pub fn has_focus(&self) -> bool {
        self.focus != Focus::Unfocused
    }

    /// The visible diagnostics, with spans in the buffer's text as of the last frame.
    pub fn get_visible_diagnostics(&self) -> &[TextDiagnostic] {
        self.diagnostics.get_list()
    }

    /// Whether a new diagnostic is deferred until typing pauses.
    pub fn has_deferred_diagnostics(&self) -> bool {
        self.diagnostics.has_deferred_diagnostics()
    }

    /// The size of the code relative to the style's monospace font.
    pub fn get_zoom(&self) -> f32 {
        self.view.zoom
    }

    pub fn set_zoom(&mut self, zoom: f32) {
        if zoom.is_finite() {
            self.view.zoom = zoom.clamp(0.5, 4.0);
        }
    }

    /// The screen position of the character at byte `offset` in the last frame: the center of its left edge.
    pub fn get_screen_position(&self, buffer: &Buffer, offset: usize) -> Pos2 {
        self.view.grid.get_caret_rect(buffer, offset).left_center()
    }

    /// Updates the outline, scroll position and diagnostics to the buffer's revision. Returns whether it had changed.
    fn sync_with_buffer(&mut self, buffer: &Buffer) -> bool {
        let current = (buffer.get_id(), buffer.get_revision());
        match self.synced_revision.replace(current) {
            Some(previous) if previous == current => return false,
            Some((buffer_id, _)) if buffer_id == current.0 => {
                let edits = compute_edits(self.outline.get_text(), buffer.get_text());
                self.view.adjust_for_edits(&edits, buffer);
                self.diagnostics.adjust_for_edits(&edits, buffer.get_text());
            }
            _ => {
                self.view.reset_scroll();
                (self.pointer, self.diagnostics, self.bottom_bar, self.composition) = Default::default();
            }
        }
        self.outline = self.outline.reparse_text(buffer.get_text());
        true
    }

    fn close_popups(&mut self) {
        (self.completion, self.color_picker) = (None, None);
        self.hints.dismiss_all();
    }

    /// Must run after all widgets, because egui clears the focus on a click anywhere else, even on the editor's popups.
    fn finalize_focus(&mut self, ui: &Ui, response: &Response) {
        let had_focus = ui.memory(|memory| memory.has_focus(response.id));
        if self.focus == Focus::Requested && !had_focus {
            response.request_focus();
            // The focus lock filter below takes effect one frame later.
            ui.ctx().request_repaint();
        }
        if self.focus == Focus::Requested || had_focus {
            self.focus = Focus::Code;
            ui.memory_mut(|memory| {
                let filter = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
                memory.set_focus_lock_filter(response.id, filter);
                memory.move_focus(FocusDirection::None);
            });
            self.report_ime_area(ui);
        } else {
            (self.completion, self.composition) = (None, None);
            if self.focus == Focus::Code {
                self.focus = Focus::Unfocused;
            }
        }
    }
}
