//! Errors and warnings about the user's source, with their locations, hints and quick fixes.

use std::ops::Range;

use super::{
    files::{FileId, SourceFile, SourceSet, Span},
    text::{apply_edits, find_line_start},
};

/// An error prevents a shader from running; a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The shader cannot be rendered.
    Error,
    /// The shader renders, but probably not as intended.
    Warning,
}

/// A [`Diagnostic`] whose spans are byte ranges of one text: an editor's buffer, or the text that a compiler stage reads.
pub type TextDiagnostic = Diagnostic<Range<usize>>;
/// The quick fix of a [`TextDiagnostic`].
pub type TextFix = Fix<Range<usize>>;

/// An error or a warning, with its location and a suggested correction. `S` is the type of its spans.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic<S = Span> {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The description of the problem, in the UI language at the time of creation.
    pub message: String,
    /// The part of the user's source, or `None` for the whole shader.
    pub span: Option<S>,
    /// Further detail from the compiler.
    pub notes: Vec<String>,
    /// A suggestion for correcting the problem.
    pub hint: Option<String>,
    /// The hint as a quick fix, if only one edit is plausible.
    pub fix: Option<Fix<S>>,
    /// Whether this problem makes `scene` an invalid SDF. SDF validation could report only its symptoms.
    pub invalidates_sdf: bool,
}

/// A quick fix: edits to the source that a diagnostic refers to.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix<S = Span> {
    /// The label of the button that applies the fix.
    pub label: String,
    /// Each span with its replacement. Those of one file are in ascending order and do not overlap.
    pub edits: Vec<(S, String)>,
}

impl TextFix {
    /// Returns `text` with the edits applied. `text` must be the source that the diagnostic refers to.
    pub fn apply_to(&self, text: &str) -> String {
        apply_edits(text, &self.edits)
    }
}

impl<S> Diagnostic<S> {
    /// Creates an error about the whole shader. [`Self::with_span`] gives it a location.
    pub fn new_error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            span: None,
            notes: Vec::new(),
            hint: None,
            fix: None,
            invalidates_sdf: false,
        }
    }

    /// Like [`Self::new_error`], but the shader still runs.
    pub fn new_warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::new_error(message) }
    }

    /// Sets the span that the diagnostic refers to.
    #[must_use]
    pub fn with_span(self, span: impl Into<Option<S>>) -> Self {
        Self { span: span.into(), ..self }
    }

    /// Sets the suggestion for correcting the problem.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Whether the diagnostic prevents the shader from running.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Converts every span with `map`. A span that maps to `None` is removed, and so is a quick fix that has one.
    pub fn map_spans<T>(self, map: impl Fn(S) -> Option<T>) -> Diagnostic<T> {
        let Self { severity, message, span, notes, hint, fix, invalidates_sdf } = self;
        let fix = fix.and_then(|Fix { label, edits }| {
            let edits = edits.into_iter().map(|(span, replacement)| Some((map(span)?, replacement)));
            Some(Fix { label, edits: edits.collect::<Option<_>>()? })
        });
        Diagnostic { severity, message, span: span.and_then(map), notes, hint, fix, invalidates_sdf }
    }
}

impl Diagnostic {
    /// Returns the file of the span, or the main file of `sources` if there is no span.
    pub fn get_file<'a>(&self, sources: &'a SourceSet) -> &'a SourceFile {
        sources.get_file(self.span.as_ref().map_or(sources.get_main_id(), |span| span.file))
    }

    /// Returns the line and column in [`Self::get_file`] at which the span starts.
    pub fn get_location(&self, sources: &SourceSet) -> Option<Location> {
        self.span.as_ref().map(|span| Location::from_offset(span.range.start, &self.get_file(sources).text))
    }

    /// Returns this diagnostic for an editor of `file`, or `None` if its span is in another file. A quick fix that
    /// edits another file is removed.
    pub fn restrict_to_file(&self, file: FileId) -> Option<TextDiagnostic> {
        let is_in_file = self.span.as_ref().is_none_or(|span| span.file == file);
        is_in_file.then(|| self.clone().map_spans(|span| (span.file == file).then_some(span.range)))
    }
}

impl TextDiagnostic {
    /// Creates the error for a `/*` at offset `start` that has no matching `*/`.
    pub(in crate::shader) fn new_unclosed_comment_error(start: usize) -> Self {
        Self::new_error(tr_static!("this comment is never closed", "このコメントが閉じられていません"))
            .with_span(start..start + "/*".len())
            .with_hint(tr_static!("End it with `*/`.", "`*/` で閉じてください。"))
    }

    /// Returns the line and column in `text` at which the span starts.
    pub fn get_location(&self, text: &str) -> Option<Location> {
        self.span.as_ref().map(|span| Location::from_offset(span.start, text))
    }
}

/// A 1-based line and column. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// Only `\n` ends a line.
    pub line: usize,
    /// A tab or a wide character counts as one.
    pub column: usize,
}

impl Location {
    /// Converts a byte `offset` in `text`. An offset past the end is clamped.
    pub fn from_offset(offset: usize, text: &str) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = &before[find_line_start(before, before.len())..];
        Self { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}
