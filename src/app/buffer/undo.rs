//! Undo and redo of the buffer's one history, which orders text edits, slider changes and preset commands.

use std::{ops::Range, sync::Arc};

use super::{
    Buffer, Selection,
    history::{Direction, StepKind, UndoStep},
};
use crate::{app::command::Command, storage::SliderOverrides};

/// The latest undo or redo. The buffer has changed its text; the playground applies the rest.
#[derive(Debug)]
pub(in crate::app) struct RevertedStep {
    pub direction: Direction,
    pub kind: StepKind,
    /// Whether this step, or an earlier one since [`Buffer::take_reverted_step`], undid an external edit.
    pub undid_external_edit: bool,
    /// The slider values before the first step since [`Buffer::take_reverted_step`].
    pub previous_values: Arc<SliderOverrides>,
}

impl Buffer {
    pub fn can_undo(&self) -> bool {
        self.history.peek_step(Direction::Undo).is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.history.peek_step(Direction::Redo).is_some()
    }

    /// Whether the next step in `direction` changes the text.
    pub fn is_text_step_next(&self, direction: Direction) -> bool {
        self.history.peek_step(direction).is_some_and(|step| !step.edits.is_empty())
    }

    pub fn undo(&mut self) {
        self.revert_step(Direction::Undo);
    }

    pub fn redo(&mut self) {
        self.revert_step(Direction::Redo);
    }

    pub fn revert_step(&mut self, direction: Direction) {
        // A command may switch to another buffer, so no later step is taken until it has run.
        if self.reverted.as_ref().is_some_and(|reverted| matches!(reverted.kind, StepKind::Command(_))) {
            return;
        }
        let Some(step) = self.history.pop_step(direction) else { return };
        let previous_values = self.reverted.as_ref().map_or(&self.values, |earlier| &earlier.previous_values).clone();
        self.history.close_group();
        self.reverted_ranges.clear();
        if !matches!(step.kind, StepKind::Command(_)) {
            let inverse = self.apply_step(&step);
            self.history.push_step(direction.to_opposite(), inverse);
        }
        let undid_external_edit = (step.kind == StepKind::ExternalEdit && direction == Direction::Undo)
            || self.reverted.as_ref().is_some_and(|earlier| earlier.undid_external_edit);
        self.reverted = Some(RevertedStep { direction, kind: step.kind, undid_external_edit, previous_values });
    }

    /// The byte ranges that the latest undo or redo changed, in ascending order, until the text or selection changes.
    pub fn get_reverted_ranges(&self) -> &[Range<usize>] {
        &self.reverted_ranges
    }

    /// The number of steps recorded so far. An edit that extends the newest step does not count.
    pub fn get_step_count(&self) -> u64 {
        self.history.step_count
    }

    /// Makes the next slider change start an undo step of its own.
    pub fn end_slider_gesture(&mut self) {
        self.history.merging_control_name = None;
    }

    /// The memory that undo and redo hold.
    pub fn get_history_bytes(&self) -> usize {
        self.history.estimate_bytes()
    }

    pub(in crate::app) fn take_reverted_step(&mut self) -> Option<RevertedStep> {
        self.reverted.take()
    }

    /// The slider values that belong to the current state.
    pub(in crate::app) fn get_values(&self) -> &Arc<SliderOverrides> {
        &self.values
    }

    /// Changing the values does not record an undo step; see [`Self::record_values`].
    pub(in crate::app) fn get_values_mut(&mut self) -> &mut SliderOverrides {
        Arc::make_mut(&mut self.values)
    }

    /// Like [`Self::replace_all`], for text that another program wrote.
    pub(in crate::app) fn replace_all_externally(&mut self, text: &str) {
        let step_count = self.get_step_count();
        self.replace_all(text);
        if self.get_step_count() != step_count {
            self.history.mark_newest_as_external();
        }
    }

    /// Records the change from `previous` to the current values. Successive changes of one `control` are one step
    /// until [`Self::end_slider_gesture`].
    pub(in crate::app) fn record_values(&mut self, previous: Arc<SliderOverrides>, control: Option<String>) {
        self.reverted_ranges.clear();
        if control.is_none() || control != self.history.merging_control_name {
            self.history.record_step(self.create_step(StepKind::Values, previous), super::UndoGroup::Single);
            self.history.merging_control_name = control;
        } else if self.history.peek_step(Direction::Undo).is_some_and(|step| step.values == self.values) {
            // The gesture is back at its initial value.
            self.history.pop_step(Direction::Undo);
            self.history.close_group();
        }
    }

    /// Records `inverse`, which reverses a command that has just run. `replay` is the direction of the step that the
    /// command came from, or `None` for a new user action.
    pub(in crate::app) fn record_command(&mut self, inverse: Command, replay: Option<Direction>) {
        let step = self.create_step(StepKind::Command(Box::new(inverse)), self.values.clone());
        match replay {
            Some(direction) => self.history.push_step(direction.to_opposite(), step),
            None => self.history.record_step(step, super::UndoGroup::Single),
        }
    }

    fn create_step(&self, kind: StepKind, values: Arc<SliderOverrides>) -> UndoStep {
        UndoStep { edits: Vec::new(), selection_before: self.selection, selection_after: self.selection, values, kind }
    }

    /// Applies `step` and returns its inverse.
    fn apply_step(&mut self, step: &UndoStep) -> UndoStep {
        let values = std::mem::replace(&mut self.values, step.values.clone());
        let mut edits = Vec::new();
        if !step.edits.is_empty() {
            self.auto_closed_brackets.clear();
            edits = self.splice_text(&step.edits);
            self.set_selection(step.selection_after);
            // A reload, a quick fix or a dragged number changes text far from the cursor, which must move there.
            let cursor_line = self.get_line_index(self.get_cursor());
            let is_near_cursor = |range: &Range<usize>| {
                (self.get_line_index(range.start).saturating_sub(1)..=self.get_line_index(range.end) + 1)
                    .contains(&cursor_line)
            };
            if !edits.iter().any(|(range, _)| is_near_cursor(range)) {
                self.set_selection(Selection::from_offset(edits[0].0.start));
            }
            self.reverted_ranges = edits.iter().map(|(range, _)| range.clone()).collect();
        }
        UndoStep {
            edits,
            selection_before: step.selection_after,
            selection_after: step.selection_before,
            values,
            kind: step.kind.clone(),
        }
    }
}
