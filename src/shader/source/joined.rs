//! Joins the files of a shader into the one text that the compiler's stages read, and maps its ranges back to files.
//!
//! Inside the compiler a position is a byte offset in that text, so no token or item needs a [`FileId`]. The types keep
//! the two apart: a stage returns a [`TextDiagnostic`], which must be resolved before it can leave the compiler.

use std::{ops::Range, sync::Arc};

use super::{
    diagnostic::{Diagnostic, TextDiagnostic},
    files::{FileId, SourceSet, Span},
    syntax::Syntax,
};

/// The blank line keeps a `///` comment at the end of one file from documenting the first item of the next.
const FILE_SEPARATOR: &str = "\n\n";
const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// The files of a [`SourceSet`] as one text.
#[derive(Clone, Debug)]
pub(in crate::shader) struct JoinedSource {
    pub sources: SourceSet,
    pub text: Arc<str>,
    /// Each file with its byte range in `text`, in ascending order. It is never empty.
    file_ranges: Vec<(FileId, Range<usize>)>,
}

impl JoinedSource {
    /// Puts the main file first, because WGSL's directives must precede all declarations.
    ///
    /// The text ends with the first file that stops inside a declaration or a comment. The parser would otherwise read
    /// on, and report the error in the next file.
    pub fn from_wgsl(sources: &SourceSet) -> Self {
        let mut order: Vec<_> = sources.list_files().map(|(id, _)| id).collect();
        order.sort_by_key(|&id| id != sources.get_main_id());
        let is_truncated = |&id: &FileId| Syntax::new(sources.get_file(id).text.clone()).is_truncated();
        if let Some(index) = order[..order.len() - 1].iter().position(is_truncated) {
            order.truncate(index + 1);
        }
        Self::new(sources, &order)
    }

    /// Puts the main file last, because a GLSL declaration must precede its use.
    pub fn from_glsl(sources: &SourceSet) -> Self {
        let mut order: Vec<_> = sources.list_files().map(|(id, _)| id).collect();
        order.sort_by_key(|&id| id == sources.get_main_id());
        Self::new(sources, &order)
    }

    fn new(sources: &SourceSet, order: &[FileId]) -> Self {
        if let &[id] = order {
            let text = sources.get_file(id).text.clone();
            return Self { sources: sources.clone(), file_ranges: vec![(id, 0..text.len())], text };
        }
        let (mut text, mut file_ranges) = (String::new(), Vec::new());
        for &id in order {
            if !file_ranges.is_empty() {
                text += FILE_SEPARATOR;
            }
            // A byte order mark is valid only at offset 0. Spaces of the same length keep the file's offsets.
            let file_text = &sources.get_file(id).text;
            let content = file_text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file_text);
            let start = text.len();
            text.extend(std::iter::repeat_n(' ', file_text.len() - content.len()));
            text += content;
            file_ranges.push((id, start..text.len()));
        }
        Self { sources: sources.clone(), text: text.into(), file_ranges }
    }

    /// Parses the text as WGSL.
    pub fn parse_syntax(&self) -> Syntax {
        let mut syntax = Syntax::new(self.text.clone());
        syntax.file_starts = self.file_ranges.iter().map(|(_, range)| range.start).collect();
        syntax
    }

    /// Maps a byte `range` of the text to the file in which it starts, and clips it to the end of that file.
    pub fn resolve_range(&self, range: Range<usize>) -> Span {
        let index = self.file_ranges.partition_point(|(_, file_range)| file_range.start <= range.start) - 1;
        let (file, file_range) = &self.file_ranges[index];
        let to_file_offset = |offset: usize| offset.clamp(file_range.start, file_range.end) - file_range.start;
        Span { file: *file, range: to_file_offset(range.start)..to_file_offset(range.end) }
    }

    /// Maps the ranges of `diagnostic` to files. Its quick fix is dropped if one edit extends past the end of a file.
    pub fn resolve_diagnostic(&self, mut diagnostic: TextDiagnostic) -> Diagnostic {
        let is_clipped = |range: &Range<usize>| self.resolve_range(range.clone()).range.len() < range.len();
        diagnostic.fix.take_if(|fix| fix.edits.iter().any(|(range, _)| is_clipped(range)));
        diagnostic.map_spans(|range| Some(self.resolve_range(range)))
    }
}
