//! The text that naga compiles, with a source map back to the user's tokens.

use std::{collections::BTreeMap, ops::Range};

use super::syntax::{Item, Syntax};

/// Appended to a renamed identifier, and removed again from diagnostics.
pub(in crate::shader) const RENAME_SUFFIX: &str = "_marchpad_own";

/// Replacements for ranges of the user's tokens: maps the start index to the exclusive end index and the new text.
pub(in crate::shader) type Replacements = BTreeMap<usize, (usize, String)>;

/// The linked source text, with conflicting user names renamed, and a source map back to the user's tokens.
pub(in crate::shader) struct LinkedSource<'a> {
    user: &'a Syntax,
    /// Indexed by user item.
    is_renamed: Vec<bool>,
    pub text: String,
    /// For each token or replacement written: its byte range in `text`, and the range of user tokens that it came from.
    source_map: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> LinkedSource<'a> {
    /// `is_renamed` tells, for each item of `user`, whether its name gets [`RENAME_SUFFIX`].
    pub fn new(user: &'a Syntax, is_renamed: Vec<bool>) -> Self {
        Self { user, is_renamed, text: String::new(), source_map: Vec::new() }
    }

    pub fn get_syntax(&self) -> &'a Syntax {
        self.user
    }

    /// Returns the text of the user's `token` in the linked source, including any rename suffix.
    pub fn get_linked_name(&self, token: usize) -> String {
        [self.user.get_text(token), self.get_rename_suffix(token)].concat()
    }

    fn get_rename_suffix(&self, token: usize) -> &'static str {
        if self.user.get_referenced_item(token).is_some_and(|index| self.is_renamed[index]) {
            RENAME_SUFFIX
        } else {
            ""
        }
    }

    /// Appends `tokens` and the text between them, applying `replacements`. A replacement nested in another is ignored.
    pub fn push_user_tokens(&mut self, tokens: Range<usize>, replacements: &Replacements) {
        let mut replacements = replacements.range(tokens.clone()).peekable();
        let (user, mut i) = (self.user, tokens.start);
        while i < tokens.end {
            if i > tokens.start {
                self.text += &user.text[user.tokens[i - 1].span.end..user.tokens[i].span.start];
            }
            let start = self.text.len();
            let mut end = i + 1;
            match replacements.next_if(|(first, _)| **first == i) {
                Some((_, (replaced_end, text))) => {
                    self.text += text;
                    end = *replaced_end;
                }
                None => self.text.extend([user.get_text(i), self.get_rename_suffix(i)]),
            }
            while replacements.next_if(|(first, _)| **first < end).is_some() {}
            self.source_map.push((start..self.text.len(), i..end));
            i = end;
        }
        self.text.push('\n');
    }

    pub fn push_library_items<'b>(&mut self, items: impl Iterator<Item = &'b (&'static Syntax, &'static Item)>) {
        for (file, item) in items {
            self.text += &file.text[file.get_span(item.tokens.clone())];
            self.text.push('\n');
        }
    }

    /// Returns the byte range, in the linked text, of the name of the user's `@fragment` entry point.
    pub fn find_entry_name_span(&self) -> Option<Range<usize>> {
        let name = self.user.items.iter().find(|item| self.user.has_attribute(item, "fragment"))?.name?;
        self.source_map.iter().find(|(_, tokens)| tokens.start == name).map(|(bytes, _)| bytes.clone())
    }

    /// Maps `span` of the linked text to the user's source. Returns `None` if it starts in library code.
    pub fn map_span_to_user(&self, span: Range<usize>) -> Option<Range<usize>> {
        let first = self.source_map.partition_point(|(bytes, _)| bytes.end <= span.start);
        let (bytes, first_tokens) = self.source_map.get(first)?;
        if bytes.start > span.start {
            return None;
        }
        let last = self.source_map.partition_point(|(bytes, _)| bytes.start < span.end).saturating_sub(1).max(first);
        Some(self.user.get_span(first_tokens.start..self.source_map[last].1.end.max(first_tokens.end)))
    }
}
