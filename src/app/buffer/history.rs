//! The undo and redo stacks: grouping of edits into steps, and the memory limit.

use std::{collections::VecDeque, sync::Arc};

use super::{Selection, diff::Edit};
use crate::{app::command::Command, storage::SliderOverrides};

/// The oldest steps are evicted above this size, which holds two replacements of the largest text, or about 25,000
/// typed words.
const MAX_HISTORY_BYTES: usize = 4 << 20;

/// Estimates of the heap memory of one slider's value, and of a command's payload.
const ESTIMATED_VALUE_BYTES: usize = 128;
const ESTIMATED_COMMAND_BYTES: usize = 4096;

/// Consecutive adjacent edits of the same group merge into one undo step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UndoGroup {
    /// Always a step of its own.
    #[default]
    Single,
    Typing,
    Deleting,
    /// Dragging a number or picking a color.
    Gesture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

impl Direction {
    pub(super) fn to_opposite(self) -> Self {
        if self == Self::Undo { Self::Redo } else { Self::Undo }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::app) enum StepKind {
    Edit,
    /// An edit that another program made to the file.
    ExternalEdit,
    /// A change of slider values alone.
    Values,
    /// The playground runs this command, which records its own inverse.
    Command(Box<Command>),
}

/// Edits that lead to an adjacent state, and the selection on each side.
#[derive(Debug)]
pub(super) struct UndoStep {
    pub edits: Vec<Edit>,
    pub selection_before: Selection,
    pub selection_after: Selection,
    /// The slider values of the adjacent state.
    pub values: Arc<SliderOverrides>,
    pub kind: StepKind,
}

impl UndoStep {
    fn estimate_bytes(&self) -> usize {
        let payload_bytes = match self.kind {
            StepKind::Edit | StepKind::ExternalEdit => 0,
            StepKind::Values => ESTIMATED_VALUE_BYTES * self.values.len(),
            StepKind::Command(_) => ESTIMATED_COMMAND_BYTES,
        };
        size_of::<Self>()
            + payload_bytes
            + self.edits.iter().map(|(_, text)| size_of::<Edit>() + text.len()).sum::<usize>()
    }

    /// Returns one step that undoes `later` and then `self`, if each has a single edit and their ranges touch.
    fn try_merge(&self, later: &Self) -> Option<Self> {
        let ([(first, first_old)], [(second, second_old)]) = (&self.edits[..], &later.edits[..]) else { return None };
        let replaced = second.start..second.start + second_old.len();
        if replaced.start > first.end || replaced.end < first.start {
            return None;
        }
        let before = &second_old[..first.start.saturating_sub(replaced.start)];
        let after = &second_old[(first.end - replaced.start).min(second_old.len())..];
        let range = first.start.min(second.start)..second.end + first.end.saturating_sub(replaced.end);
        let edits = vec![(range, [before, first_old, after].concat())];
        Some(Self {
            edits,
            selection_before: later.selection_before,
            selection_after: self.selection_after,
            values: self.values.clone(),
            kind: StepKind::Edit,
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct UndoHistory {
    undo_stack: VecDeque<UndoStep>,
    undo_bytes: usize,
    redo_stack: Vec<UndoStep>,
    /// The group whose further edits merge into the newest step.
    open_group: UndoGroup,
    /// The control whose further changes merge into the newest step.
    pub merging_control_name: Option<String>,
    pub step_count: u64,
}

impl UndoHistory {
    pub fn record_step(&mut self, step: UndoStep, group: UndoGroup) {
        let is_same_group = group != UndoGroup::Single && group == self.open_group;
        let merged = self.undo_stack.back().filter(|_| is_same_group).and_then(|last| last.try_merge(&step));
        if merged.is_some() {
            self.pop_step(Direction::Undo);
        } else {
            self.step_count += 1;
        }
        self.redo_stack = Vec::new();
        self.push_step(Direction::Undo, merged.unwrap_or(step));
        (self.open_group, self.merging_control_name) = (group, None);
    }

    pub fn close_group(&mut self) {
        (self.open_group, self.merging_control_name) = (UndoGroup::Single, None);
    }

    pub fn mark_newest_as_external(&mut self) {
        if let Some(step) = self.undo_stack.back_mut() {
            step.kind = StepKind::ExternalEdit;
        }
    }

    pub fn peek_step(&self, direction: Direction) -> Option<&UndoStep> {
        match direction {
            Direction::Undo => self.undo_stack.back(),
            Direction::Redo => self.redo_stack.last(),
        }
    }

    pub fn pop_step(&mut self, direction: Direction) -> Option<UndoStep> {
        match direction {
            Direction::Undo => self.undo_stack.pop_back().inspect(|step| self.undo_bytes -= step.estimate_bytes()),
            Direction::Redo => self.redo_stack.pop(),
        }
    }

    pub fn push_step(&mut self, direction: Direction, step: UndoStep) {
        if direction == Direction::Redo {
            return self.redo_stack.push(step);
        }
        let bytes = step.estimate_bytes();
        while self.undo_bytes + bytes > MAX_HISTORY_BYTES
            && let Some(oldest) = self.undo_stack.pop_front()
        {
            self.undo_bytes -= oldest.estimate_bytes();
        }
        self.undo_bytes += bytes;
        self.undo_stack.push_back(step);
    }

    pub fn estimate_bytes(&self) -> usize {
        self.undo_bytes + self.redo_stack.iter().map(UndoStep::estimate_bytes).sum::<usize>()
    }
}
