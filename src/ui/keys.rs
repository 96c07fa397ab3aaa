//! Window-level shortcuts and dropped files.

use egui::{Event, Key, Modifiers};

use super::{Action, Panels, action::VIEW_ACTIONS, editor};
use crate::app::{Command, Playground, buffer::Direction};

/// The keys that apply the first nine presets.
pub(super) const PRESET_KEYS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

enum KeyAction {
    Action(Action),
    Edit(editor::Action),
    ApplyPreset(usize),
    Revert(Direction),
}

impl Panels {
    /// Consumes the key events that it handles. Unmodified keys apply only while no widget has keyboard focus.
    pub(super) fn handle_global_input(&mut self, context: &egui::Context, playground: &Playground) {
        let has_no_focus = !context.egui_wants_keyboard_input();
        let is_tracing_ray = playground.get_inspector().get_selected_point().is_some() && !context.any_popup_open();
        let is_presenting = self.is_presenting(playground);
        let has_dialog =
            self.preset_name_form.is_some() || self.shows_gallery || self.lesson_panel.submission_form.is_some();
        // Editor shortcuts still apply after a slider or a menu has taken the focus.
        let has_no_text_focus = !self.is_viewport_only && !self.editor.has_focus() && !context.text_edit_focused();
        let forwards_to_editor =
            has_no_text_focus && Action::ShowEditor.get_toggle_state(self, playground) == Some(true);
        // A focused editor undoes in order with the other keys of the frame. A presenter's editor holds only an excerpt.
        let is_editor_shown = !self.is_viewport_only
            && playground.get_history().get_comparison().is_none()
            && Action::ShowEditor.get_toggle_state(self, playground) == Some(true);
        let ends_drag = context.input(|input| input.pointer.any_released());
        let editor_handles_undo = is_editor_shown && self.editor.has_focus() && !is_presenting && !ends_drag;
        let handles_undo = !editor_handles_undo && !context.text_edit_focused();
        // In picture-only mode, an undone text edit would not be visible.
        let get_revert_action = |direction| {
            let is_hidden = self.is_viewport_only && playground.get_shader().get_buffer().is_text_step_next(direction);
            (handles_undo && !is_hidden).then_some(KeyAction::Revert(direction))
        };
        let os = context.os();
        let get_key_action = |key, modifiers: Modifiers| {
            let is_unmodified = has_no_focus && modifiers.is_none();
            match PRESET_KEYS.iter().position(|digit| *digit == key) {
                Some(index) if is_unmodified || modifiers.matches_exact(Modifiers::COMMAND) => {
                    Some(KeyAction::ApplyPreset(index))
                }
                _ if is_unmodified && key == Key::Space => Some(KeyAction::Action(Action::Play)),
                _ if is_unmodified && key == Key::Escape && self.is_viewport_only => {
                    Some(KeyAction::Action(Action::ViewportOnly))
                }
                _ if is_unmodified && key == Key::Escape && is_tracing_ray => Some(KeyAction::Action(Action::TraceRay)),
                _ if is_unmodified && key == Key::Escape && is_presenting => {
                    Some(KeyAction::Action(Action::PresenterMode))
                }
                // Presentation remotes send these keys, so they apply regardless of focus.
                _ if is_presenting && key == Key::PageDown => Some(KeyAction::Action(Action::NextLesson)),
                _ if is_presenting && key == Key::PageUp => Some(KeyAction::Action(Action::PreviousLesson)),
                _ if is_unmodified && is_presenting && key == Key::ArrowRight => {
                    Some(KeyAction::Action(Action::NextLesson))
                }
                _ if is_unmodified && is_presenting && key == Key::ArrowLeft => {
                    Some(KeyAction::Action(Action::PreviousLesson))
                }
                _ if is_unmodified => VIEW_ACTIONS
                    .into_iter()
                    .find(|view| view.get_shortcut().is_some_and(|shortcut| shortcut.logical_key == key))
                    .map(KeyAction::Action),
                _ => Action::from_key(key, modifiers).map(KeyAction::Action).or_else(
                    || match editor::Action::from_key(key, modifiers, os)? {
                        editor::Action::Undo => get_revert_action(Direction::Undo),
                        editor::Action::Redo => get_revert_action(Direction::Redo),
                        action => (forwards_to_editor && modifiers.command).then_some(KeyAction::Edit(action)),
                    },
                ),
            }
        };
        let mut key_actions = Vec::new();
        let dropped_paths = context.input_mut(|input| {
            input.events.retain(|event| {
                let Event::Key { key, modifiers, pressed: true, repeat, .. } = *event else { return true };
                let Some(key_action) = get_key_action(key, modifiers).filter(|_| !has_dialog) else {
                    return true;
                };
                key_actions.extend(
                    (!repeat
                        || matches!(
                            key_action,
                            KeyAction::Action(Action::ZoomIn | Action::ZoomOut) | KeyAction::Revert(_)
                        ))
                    .then_some(key_action),
                );
                false
            });
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect::<Vec<_>>()
        });
        for key_action in key_actions {
            match key_action {
                KeyAction::Action(action) => self.perform_action(action, context, playground),
                KeyAction::Edit(action) => self.editor.queue_action(action),
                KeyAction::Revert(Direction::Undo) => self.queue_command(Command::Undo),
                KeyAction::Revert(Direction::Redo) => self.queue_command(Command::Redo),
                KeyAction::ApplyPreset(index) => self.queue_command(Command::ApplyPresetValues(index)),
            }
        }
        dropped_paths.into_iter().for_each(|path| self.queue_command(Command::Open(path)));
    }
}
