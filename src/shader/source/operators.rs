//! Reads operators and template brackets from [`Syntax`], in which every symbol is a token of one character.

use super::syntax::{LINE_BREAKS, Syntax, TokenKind};

impl Syntax {
    /// Returns the longest operator that starts at `token`, including assignments, or `""` if there is none. The
    /// operator spans one token per character.
    pub(in crate::shader) fn get_operator(&self, token: usize) -> &'static str {
        const OPERATORS: [&str; 33] = [
            "<<=", ">>=", "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", "%=",
            "&=", "|=", "^=", "|", "^", "&", "<", ">", "+", "-", "*", "/", "%", "=", "!", "~",
        ];
        if !self.has_kind(token, TokenKind::Symbol) {
            return "";
        }
        let remainder = &self.text[self.tokens[token].span.start..];
        OPERATORS.into_iter().find(|operator| remainder.starts_with(operator)).unwrap_or_default()
    }

    /// Whether a `--` at `token` subtracts a negated operand, as in `a--b`.
    pub(in crate::shader) fn is_subtraction_of_negation(&self, token: usize) -> bool {
        let has_operand = || {
            let next = token + 2;
            let gap = &self.text[self.get_token_span(token + 1).end..self.get_token_span(next).start];
            // At the end of a line it is more likely a decrement without its `;`.
            (self.is_word(next) || self.has_kind(next, TokenKind::Number) || self.get_text(next) == "(")
                && !gap.contains(LINE_BREAKS)
        };
        self.get_operator(token) == "--" && self.ends_value(token.wrapping_sub(1)) && has_operand()
    }

    /// Whether `token` is a `<` after a predeclared name that takes a template list.
    pub(in crate::shader) fn opens_template(&self, token: usize) -> bool {
        let is_generator = |name: &str| {
            matches!(name, "array" | "atomic" | "binding_array" | "bitcast" | "ptr" | "var")
                || matches!(name.as_bytes(), [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', _, b'x', b'2'..=b'4'])
                || name.starts_with("texture_")
        };
        self.get_text(token) == "<" && is_generator(self.get_previous_text(token))
    }
}
