//! Pointer input in the text area: cursor placement, selection, number dragging and go to definition.

use std::ops::Range;

use egui::{CursorIcon, Event, Modifiers, OutputCommand, PointerButton, Pos2, Response, Ui, Vec2};

use super::{Action, Editor, color_picker::ColorPicker};
use crate::{
    app::{
        Buffer,
        buffer::{Selection, UndoGroup},
    },
    revision::Revision,
    shader::analysis::NumberLiteral,
};

/// Drag distance in points per step, for a float and for an integer.
const DRAG_POINTS_PER_STEP: (f64, f64) = (2.0, 8.0);

#[derive(Debug, Default)]
pub(super) struct PointerState {
    drag: Option<Drag>,
    /// The time, position and consecutive click count of the last press.
    last_press: Option<(f64, Pos2, usize)>,
    /// The span of the number or name that a press would act on.
    target: Option<Range<usize>>,
}

#[derive(Debug)]
enum Drag {
    /// Extends the selection from the character, word or line at the initial press.
    Select {
        unit: SelectionUnit,
        start_range: Range<usize>,
    },
    Number(NumberDrag),
}

#[derive(Clone, Copy, Debug)]
enum SelectionUnit {
    Character,
    Word,
    Line,
}

#[derive(Debug)]
struct NumberDrag {
    /// The literal before the drag.
    number: NumberLiteral,
    /// The literal's current span, valid at `revision`.
    span: Range<usize>,
    revision: Revision,
    steps: f64,
    last_pointer_x: f32,
}

impl PointerState {
    pub fn get_target(&self) -> Option<&Range<usize>> {
        self.target.as_ref()
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

impl SelectionUnit {
    fn get_range_at(self, offset: usize, buffer: &Buffer) -> Range<usize> {
        match self {
            Self::Character => offset..offset,
            Self::Word => buffer.find_word_at(offset),
            Self::Line => {
                let line = buffer.get_line_range(buffer.get_line_index(offset));
                line.start..(line.end + 1).min(buffer.get_text().len())
            }
        }
    }
}

/// Alt also works, unless the window manager intercepts it.
fn is_number_drag_modifier(modifiers: Modifiers) -> bool {
    modifiers.command || modifiers.alt
}

impl Editor {
    /// Processes events in order, because on a slow machine one frame can hold a whole drag.
    pub(super) fn handle_pointer_input(&mut self, ui: &Ui, response: &Response, buffer: &mut Buffer) {
        let is_interacting = response.hovered() || response.is_pointer_button_down_on() || response.drag_stopped();
        let (events, modifiers) = ui.input(|input| (input.events.clone(), input.modifiers));
        for event in events {
            match event {
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if is_interacting && response.rect.contains(pos) =>
                {
                    self.handle_button_press(button, pos, modifiers, ui, buffer);
                }
                Event::PointerMoved(point) => {
                    self.hints.enable_hover();
                    self.update_drag(point, modifiers, buffer);
                }
                Event::PointerButton { button: PointerButton::Primary, pressed: false, .. } => {
                    self.end_drag(ui, buffer)
                }
                Event::MiddleClickPaste { pos, text } if is_interacting => {
                    buffer.set_selection(Selection::from_offset(self.view.grid.get_offset_at(buffer, pos)));
                    self.paste_text(&text, buffer);
                }
                _ => {}
            }
        }
        if !ui.input(|input| input.pointer.primary_down()) {
            self.end_drag(ui, buffer);
        }
        if let (Some(Drag::Select { .. }), Some(point)) =
            (&self.pointer.drag, ui.input(|input| input.pointer.latest_pos()))
        {
            self.update_drag(point, modifiers, buffer);
            let overshoot = point - response.rect.shrink(4.0).clamp(point);
            if overshoot != Vec2::ZERO {
                self.view.scroll_by(overshoot * 12.0 * ui.input(|input| input.stable_dt.min(0.1)));
                ui.ctx().request_repaint();
            }
        }
        self.update_hover_target(ui, response.hover_pos(), modifiers, buffer);
    }

    fn handle_button_press(
        &mut self,
        button: PointerButton,
        point: Pos2,
        modifiers: Modifiers,
        ui: &Ui,
        buffer: &mut Buffer,
    ) {
        let open_picker_offset = self.color_picker.as_ref().map(ColorPicker::get_start_offset);
        self.close_popups();
        self.request_focus();
        self.diagnostics.cancel_debounce();
        if self.composition.take().is_some() {
            ui.memory_mut(egui::Memory::interrupt_ime);
        }
        let grid = &self.view.grid;
        let offset = grid.get_offset_at(buffer, point);
        if button != PointerButton::Primary {
            if button == PointerButton::Secondary && !buffer.get_selection().to_range().contains(&offset) {
                buffer.set_selection(Selection::from_offset(offset));
            }
        } else if let Some(color) = self.find_swatch_at(point, buffer) {
            self.color_picker =
                (open_picker_offset != Some(color.span.start)).then(|| ColorPicker::open(color, buffer));
        } else if let Some(start) = self.find_diagnostic_at(point, buffer) {
            self.select_and_reveal(buffer, start..start);
        } else if let Some(number) = self.find_number_at(point, buffer).filter(|_| is_number_drag_modifier(modifiers)) {
            buffer.set_selection(Selection::from_offset(number.digits_span.end));
            let (span, revision) = (number.span.clone(), buffer.get_revision());
            self.pointer.drag =
                Some(Drag::Number(NumberDrag { number, span, revision, steps: 0.0, last_pointer_x: point.x }));
        } else if let Some(name) = self.find_name_at(point, buffer).filter(|_| modifiers.command) {
            buffer.set_selection(Selection::from_offset(name.start));
            self.queue_action(Action::GoToDefinition);
        } else {
            let unit = match self.update_click_count(point, ui) {
                _ if self.view.grid.gutter_rect.contains(point) => SelectionUnit::Line,
                1 => SelectionUnit::Character,
                2 => SelectionUnit::Word,
                _ => SelectionUnit::Line,
            };
            let anchor = buffer.get_selection().anchor;
            let start_range = if modifiers.shift { anchor..anchor } else { self.get_unit_range(unit, offset, buffer) };
            self.pointer.drag = Some(Drag::Select { unit, start_range });
            self.update_drag(point, modifiers, buffer);
        }
    }

    /// A number literal counts as one word, including its decimal point.
    fn get_unit_range(&self, unit: SelectionUnit, offset: usize, buffer: &Buffer) -> Range<usize> {
        let number = self.outline.find_number_at(offset).filter(|_| matches!(unit, SelectionUnit::Word));
        number.map_or_else(|| unit.get_range_at(offset, buffer), |number| number.digits_span)
    }

    /// egui counts clicks on release, which is too late to start a drag selection by words.
    fn update_click_count(&mut self, point: Pos2, ui: &Ui) -> usize {
        let (now, options) = (ui.input(|input| input.time), ui.ctx().options(|options| options.input_options));
        let previous_press = self.pointer.last_press.filter(|(time, position, _)| {
            now - time < options.max_double_click_delay * 1.5 && position.distance(point) < options.max_click_dist
        });
        let count = previous_press.map_or(1, |(_, _, count)| count % 3 + 1);
        self.pointer.last_press = Some((now, point, count));
        count
    }

    fn update_drag(&mut self, point: Pos2, modifiers: Modifiers, buffer: &mut Buffer) {
        match &mut self.pointer.drag {
            None => {}
            Some(Drag::Select { unit, start_range }) => {
                let (unit, start_range) = (*unit, start_range.clone());
                let end_range = self.get_unit_range(unit, self.view.grid.get_offset_at(buffer, point), buffer);
                let (anchor, head) = if end_range.start < start_range.start {
                    (start_range.end, end_range.start)
                } else {
                    (start_range.start, end_range.end)
                };
                buffer.set_selection(Selection { anchor, head });
            }
            // A reload has changed the text, so the span is invalid.
            Some(Drag::Number(drag)) if drag.revision != buffer.get_revision() => self.pointer.drag = None,
            Some(Drag::Number(drag)) => {
                let points_per_step =
                    if drag.number.is_integer() { DRAG_POINTS_PER_STEP.1 } else { DRAG_POINTS_PER_STEP.0 };
                let step_divisor = if modifiers.shift { 10.0 } else { 1.0 };
                drag.steps += f64::from(point.x - drag.last_pointer_x) / points_per_step / step_divisor;
                drag.last_pointer_x = point.x;
                let text = drag.number.format_stepped((drag.steps * step_divisor).round() / step_divisor);
                if buffer.replace_range(drag.span.clone(), &text, "", UndoGroup::Gesture).is_ok() {
                    (drag.span.end, drag.revision) = (drag.span.start + text.len(), buffer.get_revision());
                }
            }
        }
    }

    fn end_drag(&mut self, ui: &Ui, buffer: &mut Buffer) {
        if self.pointer.drag.take().is_some() {
            buffer.end_undo_group();
            self.sync_with_buffer(buffer);
            if !buffer.get_selection().is_empty() {
                // Sets the primary selection for middle-click paste, on platforms that have one.
                ui.ctx().send_cmd(OutputCommand::TextSelectionSettled(buffer.get_selected_text().to_owned()));
            }
        }
    }

    /// Sets the cursor icon and the underlined span to indicate what a press would do.
    fn update_hover_target(&mut self, ui: &Ui, point: Option<Pos2>, modifiers: Modifiers, buffer: &Buffer) {
        let (target, icon) = match (&self.pointer.drag, point) {
            (Some(Drag::Number(drag)), _) => (Some(drag.span.clone()), Some(CursorIcon::ResizeHorizontal)),
            (Some(Drag::Select { .. }), _) => (None, Some(CursorIcon::Text)),
            (None, None) => (None, None),
            (None, Some(point)) => {
                if let Some(number) = self.find_number_at(point, buffer) {
                    let icon = if is_number_drag_modifier(modifiers) {
                        CursorIcon::ResizeHorizontal
                    } else {
                        CursorIcon::Text
                    };
                    (Some(number.digits_span), Some(icon))
                } else if let Some(name) = modifiers.command.then(|| self.find_name_at(point, buffer)).flatten() {
                    (Some(name), Some(CursorIcon::PointingHand))
                } else if self.find_swatch_at(point, buffer).is_some()
                    || self.find_diagnostic_at(point, buffer).is_some()
                {
                    (None, Some(CursorIcon::PointingHand))
                } else {
                    (None, self.view.grid.text_rect.contains(point).then_some(CursorIcon::Text))
                }
            }
        };
        self.pointer.target =
            target.filter(|_| self.hints.is_hover_enabled() || self.pointer.is_dragging() || modifiers.any());
        self.hints.set_pointer(point.filter(|_| !self.pointer.is_dragging()));
        icon.inspect(|icon| ui.ctx().set_cursor_icon(*icon));
    }

    pub(super) fn find_number_at(&self, point: Pos2, buffer: &Buffer) -> Option<NumberLiteral> {
        let offset = self.view.grid.find_character_at(buffer, point)?;
        let number = self.outline.find_number_at(offset).or_else(|| self.outline.find_number_at(offset + 1))?;
        let is_sign = offset + 1 == number.digits_span.start && number.span.contains(&offset);
        (number.digits_span.contains(&offset) || is_sign).then_some(number)
    }

    fn find_name_at(&self, point: Pos2, buffer: &Buffer) -> Option<Range<usize>> {
        let offset = self.view.grid.find_character_at(buffer, point)?;
        self.outline.find_symbol_at(offset).map(|(word, _)| word).filter(|word| word.contains(&offset))
    }

    /// The start offset of the diagnostic whose gutter marker is under `point`.
    pub(super) fn find_diagnostic_at(&self, point: Pos2, buffer: &Buffer) -> Option<usize> {
        let grid = &self.view.grid;
        let line = grid.find_text_line_at(buffer, point.y).filter(|_| grid.gutter_rect.contains(point))?;
        Some(self.diagnostics.find_most_severe_on_line(&buffer.get_line_range(line))?.span.as_ref()?.start)
    }
}
