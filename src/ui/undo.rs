//! Divides slider changes into undo steps, and shows where an undo or redo took effect.

use egui::{Event, Rect, Shape, Ui, layers::ShapeIdx};

use super::{
    Action, Panels, UiRequest,
    action::{EDITOR_PANEL, SIDE_PANEL},
    theme::Palette,
};
use crate::app::{Command, Playground, Preference};

/// The controls that the latest undo or redo changed. They stay highlighted until the next key or button press.
#[derive(Default)]
pub(super) struct ControlHighlight {
    names: Vec<String>,
    needs_scroll: bool,
}

impl ControlHighlight {
    /// Paints the highlight into `background` if `name` has one. `rect` is the control's row.
    pub fn paint(&mut self, ui: &Ui, name: &str, rect: Rect, background: ShapeIdx) {
        if !self.names.iter().any(|highlighted| highlighted == name) {
            return;
        }
        let rect = rect.expand2(egui::vec2(6.0, 1.0));
        ui.painter().set(background, Shape::rect_filled(rect, 4, Palette::from_ui(ui).accent.gamma_multiply(0.2)));
        if std::mem::take(&mut self.needs_scroll) {
            ui.scroll_to_rect_animation(rect, None, egui::style::ScrollAnimation::none());
        }
    }
}

impl Panels {
    /// A slider gesture, which is one undo step, lasts from one key or button press to the next.
    pub(super) fn detect_new_gesture(&mut self, context: &egui::Context, playground: &mut Playground) {
        let is_new_gesture = context.input(|input| {
            let is_key_press = |event: &Event| matches!(event, Event::Key { pressed: true, repeat: false, .. });
            let is_dragging = input.pointer.any_down() || input.pointer.any_released();
            input.pointer.any_pressed() || (!is_dragging && input.events.iter().any(is_key_press))
        });
        if is_new_gesture {
            playground.get_buffer_mut().end_slider_gesture();
            self.control_highlight = ControlHighlight::default();
        }
    }

    /// A slow frame can hold both the end of a drag and the Ctrl+Z after it, whose request was made first.
    pub(super) fn order_undo_after_drag(&mut self, context: &egui::Context) {
        if context.input(|input| input.pointer.any_released()) {
            self.requests.sort_by_key(|request| matches!(request, UiRequest::Run(Command::Undo | Command::Redo)));
        }
    }

    /// Opens the panel that the latest undo or redo changed, and scrolls to the change.
    pub(super) fn reveal_undo(&mut self, playground: &mut Playground) {
        let Some(highlight) = playground.take_undo_highlight() else { return };
        let has_changed_controls = !highlight.control_names.is_empty();
        self.control_highlight = ControlHighlight { names: highlight.control_names, needs_scroll: true };
        if self.is_viewport_only {
            return;
        }
        if highlight.has_text_changed {
            self.editor.reveal_cursor();
            self.show_panel(Action::ShowEditor, EDITOR_PANEL, playground);
        } else if has_changed_controls {
            // In a lesson the history covers the sliders.
            self.shows_history &= playground.get_course_session().get_lesson_index().is_none();
            self.show_panel(Action::ShowSidePanel, SIDE_PANEL, playground);
        }
    }

    fn show_panel(&mut self, action: Action, name: &'static str, playground: &Playground) {
        if action.get_toggle_state(self, playground) == Some(false) {
            self.queue_command(Command::SetPreference(Preference::Panel(name, true)));
        }
    }
}
