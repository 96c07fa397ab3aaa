//! Finds and replaces plain text.

use std::{borrow::Cow, ops::Range};

use super::{Buffer, TextTooLargeError, UndoGroup, normalize_line_endings};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchQuery {
    pub text: String,
    pub match_case: bool,
    pub whole_word: bool,
}

impl SearchQuery {
    /// The byte ranges of all matches, sorted and disjoint.
    pub fn find_matches(&self, text: &str) -> Vec<Range<usize>> {
        if self.text.is_empty() {
            return Vec::new();
        }
        let is_word_character = |c: char| c.is_alphanumeric() || c == '_';
        let is_whole_word = |found: &Range<usize>| {
            !text[..found.start].ends_with(is_word_character) && !text[found.end..].starts_with(is_word_character)
        };
        (self.fold_case(text).match_indices(&*self.fold_case(&self.text)))
            .map(|(start, found)| start..start + found.len())
            .filter(|found| !self.whole_word || is_whole_word(found))
            .collect()
    }

    /// Preserves byte offsets: a letter whose lowercase form has a different UTF-8 length is not converted.
    fn fold_case<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let fold_case = |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
        match (self.match_case, text.is_ascii()) {
            (true, _) => text.into(),
            (false, true) => text.to_ascii_lowercase().into(),
            (false, false) => text.chars().map(fold_case).collect(),
        }
    }
}

impl Buffer {
    /// Replaces every match as one undo step, and returns the match count.
    pub fn replace_matches(&mut self, query: &SearchQuery, replacement: &str) -> Result<usize, TextTooLargeError> {
        let (matches, replacement) = (query.find_matches(&self.text), normalize_line_endings(replacement));
        self.check_size(matches.len() * query.text.len(), matches.len().saturating_mul(replacement.len()))?;
        let edits: Vec<_> = matches.into_iter().map(|found| (found, replacement.to_string())).collect();
        self.apply_edits(&edits, UndoGroup::Single).map(|()| edits.len())
    }
}
