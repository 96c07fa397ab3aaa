//! Token and line queries that work on invalid source, and builders for the edits of a quick fix.

use std::ops::Range;

use crate::shader::{
    Edit, Location,
    source::{
        syntax::Syntax,
        text::{create_unique_name, find_line_start},
    },
};

/// Longest first. Includes operators of other languages.
const OPERATORS: [&str; 41] = [
    "===", "!==", "<<=", ">>=", "==", "!=", "<=", ">=", "&&", "||", "^^", "<<", ">>", "++", "--", "**", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "->", "=>", ":=", "+", "-", "*", "/", "%", "&", "|", "^", "<", ">", "=", "!",
    "~", "?",
];

pub(super) fn is_assignment(operator: &str) -> bool {
    operator.ends_with('=') && !matches!(operator, "==" | "!=" | "<=" | ">=" | "===" | "!==")
}

impl Syntax {
    pub(super) fn insert_before(&self, token: usize, code: impl Into<String>) -> Edit {
        let start = self.get_token_span(token).start;
        (start..start, code.into())
    }

    pub(super) fn insert_after(&self, token: usize, code: impl Into<String>) -> Edit {
        let end = self.get_token_span(token).end;
        (end..end, code.into())
    }

    /// Deletes `tokens`, and their lines too if nothing else is on them.
    pub(super) fn delete_tokens(&self, tokens: Range<usize>) -> Edit {
        let span = self.get_span(tokens);
        let before = self.text[..span.start].trim_end_matches([' ', '\t']);
        let after = self.text[span.end..].trim_start_matches([' ', '\t', '\r']);
        let rest = after.strip_prefix('\n').filter(|_| before.is_empty() || before.ends_with('\n'));
        (rest.map_or(span, |rest| before.len()..self.text.len() - rest.len()), String::new())
    }

    /// Returns the operator that starts at `token`, including those of other languages, or `""` if there is none. It
    /// spans one token per character.
    pub(super) fn get_lenient_operator(&self, token: usize) -> &'static str {
        if self.is_word(token) {
            return "";
        }
        let rest = &self.text[self.get_token_span(token).start..];
        OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or_default()
    }

    pub(super) fn starts_line(&self, token: usize) -> bool {
        token == 0 || self.text[self.get_token_span(token - 1).end..self.get_token_span(token).start].contains('\n')
    }

    /// Returns the index after the last token on the line of `token`.
    pub(super) fn find_line_end(&self, token: usize) -> usize {
        (token + 1..self.tokens.len()).find(|&i| self.starts_line(i)).unwrap_or(self.tokens.len())
    }

    pub(super) fn get_line_number(&self, token: usize) -> usize {
        let offset = self.get_token_span(token).start;
        let file_start = self.find_file_start(offset);
        Location::from_offset(offset - file_start, &self.text[file_start..]).line
    }

    /// Returns the leading whitespace of the line of `token`.
    pub(super) fn get_indent(&self, token: usize) -> &str {
        let start = self.get_token_span(token).start;
        let line = &self.text[find_line_start(&self.text, start)..start];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Returns the whitespace that formats a new statement like the one that starts at `token`.
    pub(super) fn get_statement_separator(&self, token: usize) -> String {
        if self.starts_line(token) { format!("\n{}", self.get_indent(token)) } else { " ".into() }
    }

    /// Returns the tokens around `token`, up to a `;` or a brace. Each clause of a `for` counts as a statement.
    pub(super) fn find_statement(&self, token: usize) -> Range<usize> {
        let is_boundary = |i: &usize| matches!(self.get_text(*i), ";" | "{" | "}" | "");
        let mut start = (0..token).rev().find(is_boundary).map_or(0, |i| i + 1);
        let mut end = (token..).find(is_boundary).unwrap_or(token);
        if self.get_text(start) == "for" && self.get_text(start + 1) == "(" && token > start + 1 {
            start += 2;
        }
        if let Some(close) = (start..end).find(|&i| self.get_matching_bracket(i).is_some_and(|open| open < start)) {
            if token <= close { end = close } else { start = close + 1 }
        }
        start..end
    }

    /// Returns each statement that contains an operator starting with `operator`, without duplicates.
    pub(super) fn find_statements_with(&self, operator: &str) -> Vec<Range<usize>> {
        let mut statements: Vec<Range<usize>> = Vec::new();
        for (offset, _) in self.text.match_indices(operator) {
            if let Ok(token) = self.tokens.binary_search_by_key(&offset, |token| token.span.start)
                && statements.last().is_none_or(|last| last.end <= token)
            {
                statements.push(self.find_statement(token));
            }
        }
        statements
    }

    /// Returns the number of `{` minus the number of `}` in `tokens`.
    pub(super) fn count_open_braces(&self, tokens: Range<usize>) -> isize {
        tokens.map(|i| isize::from(self.get_text(i) == "{") - isize::from(self.get_text(i) == "}")).sum()
    }

    pub(super) fn rename_tokens(&self, tokens: impl IntoIterator<Item = usize>, name: &str) -> Vec<Edit> {
        tokens.into_iter().map(|token| (self.get_token_span(token), name.to_owned())).collect()
    }

    /// Returns `name`, with a number appended if the source already uses it.
    pub(super) fn create_unique_name(&self, name: &str) -> String {
        create_unique_name(
            name,
            (0..self.tokens.len()).filter(|&i| self.get_previous_text(i) != ".").map(|i| self.get_text(i)),
        )
    }
}
