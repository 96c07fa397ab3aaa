//! Selects the visible diagnostics and tracks their spans. During typing, new diagnostics are debounced, resolved ones
//! are removed immediately, and the spans of the rest follow the edits.

use std::ops::Range;

use egui::Ui;

use crate::{
    app::{
        Buffer,
        buffer::diff::{Bias, Edit, compute_edits, map_offset},
    },
    shader::{Diagnostic, FileId, TextDiagnostic},
};

/// Seconds after the last keystroke until new diagnostics are shown.
const TYPING_DEBOUNCE: f64 = 0.8;

/// The latest diagnostics, and the text that they were computed for. It may lag the buffer by a few edits.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiagnosticsRef<'a> {
    /// The file in the editor. Diagnostics in the shader's other files are not shown.
    pub file: FileId,
    /// The text of `file`.
    pub text: &'a str,
    pub list: &'a [Diagnostic],
}

#[derive(Debug, Default)]
pub(super) struct VisibleDiagnostics {
    /// Spans refer to the buffer's current text.
    list: Vec<TextDiagnostic>,
    typed_at: Option<f64>,
    has_deferred_diagnostics: bool,
    /// Whether the diagnostics were computed for the current text, so that their quick fixes apply.
    is_current: bool,
}

impl VisibleDiagnostics {
    pub fn get_list(&self) -> &[TextDiagnostic] {
        &self.list
    }

    pub fn has_deferred_diagnostics(&self) -> bool {
        self.has_deferred_diagnostics
    }

    pub fn is_current(&self) -> bool {
        self.is_current
    }

    pub fn start_debounce(&mut self, ui: &Ui) {
        self.typed_at = Some(ui.input(|input| input.time));
    }

    pub fn cancel_debounce(&mut self) {
        self.typed_at = None;
    }

    pub fn update(&mut self, ui: &Ui, text: &str, latest: DiagnosticsRef) {
        let mut list: Vec<_> =
            latest.list.iter().filter_map(|diagnostic| diagnostic.restrict_to_file(latest.file)).collect();
        let latest_count = list.len();
        let edits = if list.is_empty() { Vec::new() } else { compute_edits(latest.text, text) };
        move_spans(&mut list, &edits, text);
        let remaining_delay =
            self.typed_at.map_or(0.0, |typed_at| typed_at + TYPING_DEBOUNCE - ui.input(|input| input.time));
        if remaining_delay > 0.0 {
            list.retain(|new| self.list.iter().any(|old| is_same_diagnostic(old, new, text)));
        }
        self.has_deferred_diagnostics = list.len() < latest_count;
        if self.has_deferred_diagnostics {
            ui.ctx().request_repaint_after_secs(remaining_delay as f32);
        }
        (self.list, self.is_current) = (list, edits.is_empty());
    }

    pub fn adjust_for_edits(&mut self, edits: &[Edit], text: &str) {
        move_spans(&mut self.list, edits, text);
        self.is_current &= edits.is_empty();
    }

    /// The most severe diagnostic that starts in the byte range `line`.
    pub fn find_most_severe_on_line(&self, line: &Range<usize>) -> Option<&TextDiagnostic> {
        self.list
            .iter()
            .filter(|diagnostic| starts_in_range(diagnostic, line))
            .min_by_key(|diagnostic| !diagnostic.is_error())
    }

    /// The index of the diagnostic to show in full: the one at the cursor, else on its line, else the first of the
    /// highest severity.
    pub fn find_active_index(&self, buffer: &Buffer) -> Option<usize> {
        let cursor = buffer.get_cursor();
        let line = buffer.get_line_range(buffer.get_line_index(cursor));
        (0..self.list.len()).min_by_key(|&index| {
            let diagnostic = &self.list[index];
            (
                !starts_in_range(diagnostic, &(cursor..cursor)),
                !starts_in_range(diagnostic, &line),
                !diagnostic.is_error(),
            )
        })
    }

    /// The start of the first diagnostic after `offset`, wrapping around at the end.
    pub fn find_next_offset(&self, offset: usize) -> Option<usize> {
        let starts = self.list.iter().filter_map(|diagnostic| Some(diagnostic.span.as_ref()?.start));
        starts.min_by_key(|&start| (start <= offset, start))
    }
}

fn starts_in_range(diagnostic: &TextDiagnostic, bytes: &Range<usize>) -> bool {
    diagnostic.span.as_ref().is_some_and(|span| (bytes.start..=bytes.end).contains(&span.start))
}

fn move_spans(diagnostics: &mut [TextDiagnostic], edits: &[Edit], text: &str) {
    for span in diagnostics.iter_mut().filter_map(|diagnostic| diagnostic.span.as_mut()) {
        let start = text.floor_char_boundary(map_offset(span.start, edits, Bias::After));
        *span = start..text.floor_char_boundary(map_offset(span.end, edits, Bias::Before)).max(start);
    }
}

/// Whether both diagnostics have the same message and start on the same line.
fn is_same_diagnostic(old: &TextDiagnostic, new: &TextDiagnostic, text: &str) -> bool {
    let is_same_line = |a: usize, b: usize| !text[a.min(b)..a.max(b)].contains('\n');
    old.message == new.message
        && old.span.as_ref().zip(new.span.as_ref()).is_none_or(|(a, b)| is_same_line(a.start, b.start))
}
