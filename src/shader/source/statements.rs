//! Splits the tokens of a WGSL function into statements.

use std::ops::Range;

use super::syntax::Syntax;

impl Syntax {
    /// Returns the index after the statement that starts at `start`. An `if` includes its `else` branches.
    pub(in crate::shader) fn find_statement_end(&self, start: usize) -> usize {
        let is_last = |&token: &usize| match self.get_text(token) {
            "{" => self.get_text(self.skip_token_tree(token)) != "else",
            symbol => symbol == ";",
        };
        self.iter_top_level(start..self.tokens.len())
            .find(is_last)
            .map_or(self.tokens.len(), |token| self.skip_token_tree(token))
    }

    /// Returns the token range of each statement in `block`, a range that excludes the braces.
    pub(in crate::shader) fn split_statements(&self, block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let read_statement =
            move |start| (start < block.end).then(|| start..self.find_statement_end(start).min(block.end));
        std::iter::successors(read_statement(block.start), move |previous| read_statement(previous.end))
    }
}
