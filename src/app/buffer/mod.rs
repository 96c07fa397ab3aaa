//! The text buffer: selection, undo history and editing operations. Offsets are in bytes. It does not depend on key
//! bindings, layout or egui.

pub mod columns;
pub mod diff;
mod history;
mod lines;
mod motion;
mod search;
mod typing;
mod undo;

use std::{borrow::Cow, ops::Range, sync::Arc};

use diff::{Bias, Edit, compute_edits, map_offset};
pub(super) use history::StepKind;
pub use history::{Direction, UndoGroup};
use history::{UndoHistory, UndoStep};
pub use motion::Motion;
pub use search::SearchQuery;
pub(super) use undo::RevertedStep;

use crate::{revision::Revision, shader::limits::MAX_SOURCE_BYTES, storage::SliderOverrides};

/// The selected text lies between `anchor` and `head`; the cursor is at `head`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub head: usize,
}

impl Selection {
    pub fn from_offset(offset: usize) -> Self {
        Self { anchor: offset, head: offset }
    }

    pub fn to_range(self) -> Range<usize> {
        self.anchor.min(self.head)..self.anchor.max(self.head)
    }

    pub fn is_empty(self) -> bool {
        self.anchor == self.head
    }

    fn map_through_edits(self, edits: &[Edit], bias: Bias) -> Self {
        Self { anchor: map_offset(self.anchor, edits, bias), head: map_offset(self.head, edits, bias) }
    }
}

impl From<Range<usize>> for Selection {
    fn from(range: Range<usize>) -> Self {
        Self { anchor: range.start, head: range.end }
    }
}

/// An edit was refused, and nothing changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", tr!("That would make the shader larger than its limit of {} MiB, so nothing was changed.", "シェーダーが上限の {} MiB を超えてしまうため、何も変更しませんでした。", MAX_SOURCE_BYTES >> 20))]
pub struct TextTooLargeError;

/// A text whose lines end in LF alone.
#[derive(Debug)]
pub struct Buffer {
    id: Revision,
    text: String,
    line_starts: Vec<usize>,
    revision: Revision,
    selection: Selection,
    /// The column that vertical motion preserves across shorter lines.
    preferred_column: Option<usize>,
    /// The offsets of automatically inserted closing brackets, innermost last. Typing such a bracket skips over it.
    auto_closed_brackets: Vec<usize>,
    history: UndoHistory,
    /// The slider values that differ from their literals, including those of controls that the text currently lacks.
    /// They are stored here so that each undo step restores the values that went with its text.
    values: Arc<SliderOverrides>,
    reverted: Option<RevertedStep>,
    reverted_ranges: Vec<Range<usize>>,
}

impl Default for Buffer {
    fn default() -> Self {
        Self::new("")
    }
}

impl Buffer {
    pub fn new(text: impl AsRef<str>) -> Self {
        let text = normalize_line_endings(text.as_ref()).into_owned();
        Self {
            id: Revision::generate(),
            line_starts: find_line_starts(&text),
            text,
            revision: Revision::default(),
            selection: Selection::default(),
            preferred_column: None,
            auto_closed_brackets: Vec::new(),
            history: UndoHistory::default(),
            values: Arc::default(),
            reverted: None,
            reverted_ranges: Vec::new(),
        }
    }

    pub fn get_text(&self) -> &str {
        &self.text
    }

    /// Increases on every change of the text, including undo.
    pub fn get_revision(&self) -> Revision {
        self.revision
    }

    /// Differs between any two buffers, so that a view can tell when it is given another document.
    pub fn get_id(&self) -> Revision {
        self.id
    }

    pub fn get_selection(&self) -> Selection {
        self.selection
    }

    pub fn get_cursor(&self) -> usize {
        self.selection.head
    }

    pub fn get_selected_text(&self) -> &str {
        &self.text[self.selection.to_range()]
    }

    /// An offset past the end or inside a character is clamped to the preceding character boundary.
    pub fn set_selection(&mut self, selection: impl Into<Selection>) {
        let (line, selection) = (self.get_line_index(self.get_cursor()), self.clamp_selection(selection.into()));
        if self.get_line_index(selection.head) != line {
            self.auto_closed_brackets.clear();
        }
        self.auto_closed_brackets.retain(|&bracket_offset| bracket_offset >= selection.head);
        self.selection = selection;
        self.preferred_column = None;
        self.reverted_ranges.clear();
        self.history.close_group();
    }

    pub fn get_line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The 0-based index of the line that contains `offset`.
    pub fn get_line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The byte range of `line` without its newline. `line` is clamped to the last line.
    pub fn get_line_range(&self, line: usize) -> Range<usize> {
        let line = line.min(self.get_line_count() - 1);
        self.line_starts[line]..self.line_starts.get(line + 1).map_or(self.text.len(), |next| next - 1)
    }

    /// The 0-based line and display column of `offset`.
    pub fn get_line_and_column(&self, offset: usize) -> (usize, usize) {
        let line = self.get_line_index(offset);
        (
            line,
            columns::measure_width(&self.text[self.get_line_range(line).start..self.text.floor_char_boundary(offset)]),
        )
    }

    /// The offset nearest to a display column.
    pub fn get_offset_at(&self, line: usize, column: f32) -> usize {
        let line = self.get_line_range(line);
        line.start + columns::get_offset_at_column(&self.text[line], column)
    }

    /// Replaces the text as one undo step. Only the differing ranges are edited, which preserves the cursor position.
    pub fn replace_all(&mut self, text: &str) {
        let edits = compute_edits(&self.text, &normalize_line_endings(text));
        self.commit_edits(&edits, self.selection.map_through_edits(&edits, Bias::Before), UndoGroup::Single);
    }

    /// Applies `edits`, which must be sorted and disjoint. The selection is mapped through them.
    pub fn apply_edits(&mut self, edits: &[Edit], group: UndoGroup) -> Result<(), TextTooLargeError> {
        self.apply_edits_and_select(edits, self.selection.map_through_edits(edits, Bias::After), group)
    }

    /// Like [`Self::apply_edits`], but sets `selection`, whose offsets refer to the new text.
    pub fn apply_edits_and_select(
        &mut self,
        edits: &[Edit],
        selection: Selection,
        group: UndoGroup,
    ) -> Result<(), TextTooLargeError> {
        let (removed_bytes, added_bytes) =
            edits.iter().fold((0, 0), |sum, (old, new)| (sum.0 + old.len(), sum.1 + new.len()));
        self.check_size(removed_bytes, added_bytes)?;
        self.commit_edits(edits, selection, group);
        Ok(())
    }

    /// Makes the next edit start an undo step of its own.
    pub fn end_undo_group(&mut self) {
        self.history.close_group();
    }

    /// A text that was already over the limit may still shrink.
    fn check_size(&self, removed_bytes: usize, added_bytes: usize) -> Result<(), TextTooLargeError> {
        if added_bytes > removed_bytes && self.text.len() + (added_bytes - removed_bytes) > MAX_SOURCE_BYTES {
            Err(TextTooLargeError)
        } else {
            Ok(())
        }
    }

    fn commit_edits(&mut self, edits: &[Edit], selection: Selection, group: UndoGroup) {
        let before = self.selection;
        let has_changes = edits.iter().any(|(old, new)| self.text[old.clone()] != **new);
        let inverse = has_changes.then(|| self.splice_text(edits));
        self.selection = self.clamp_selection(selection);
        self.preferred_column = None;
        if let Some(edits) = inverse {
            let (values, kind) = (self.values.clone(), StepKind::Edit);
            self.history.record_step(
                UndoStep { edits, selection_before: self.selection, selection_after: before, values, kind },
                group,
            );
        }
    }

    /// Applies `edits` and returns their inverse.
    fn splice_text(&mut self, edits: &[Edit]) -> Vec<Edit> {
        let added_bytes: usize = edits.iter().map(|(_, new)| new.len()).sum();
        let mut text = String::with_capacity(self.text.len() + added_bytes);
        let mut inverse = Vec::with_capacity(edits.len());
        let mut copied_end = 0;
        for (old, new) in edits {
            text.push_str(&self.text[copied_end..old.start]);
            inverse.push((text.len()..text.len() + new.len(), self.text[old.clone()].to_owned()));
            text.push_str(new);
            copied_end = old.end;
        }
        text.push_str(&self.text[copied_end..]);
        self.auto_closed_brackets.retain_mut(|bracket_offset| {
            let survives = !edits.iter().any(|(old, _)| old.contains(bracket_offset));
            *bracket_offset = map_offset(*bracket_offset, edits, Bias::After);
            survives
        });
        self.line_starts = find_line_starts(&text);
        self.text = text;
        self.reverted_ranges.clear();
        self.revision = Revision::generate();
        inverse
    }

    fn clamp_selection(&self, selection: Selection) -> Selection {
        let clamp_offset = |offset| self.text.floor_char_boundary(offset);
        Selection { anchor: clamp_offset(selection.anchor), head: clamp_offset(selection.head) }
    }
}

fn find_line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(newline, _)| newline + 1)).collect()
}

fn normalize_line_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}
