//! GLSL lexer. Tokens keep their span in the user's source, and any input is accepted.

use std::{borrow::Cow, ops::Range};

use logos::Logos;

use crate::shader::TextDiagnostic;

/// The lexical class of a token. Keywords are words.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0B\x0C\u{A0}\u{FEFF}]+|\\\r?\n")]
pub(in crate::shader) enum TokenKind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?([fFuU]|lf|LF)?")]
    #[regex(r"0[xX][0-9a-fA-F]+[uU]?")]
    Number,
    #[regex(r"//[^\n\r]*", allow_greedy = true)]
    #[token("/*", lex_block_comment)]
    Comment,
    #[regex(r"[-+*/%&|^!<>=]=|[-+*/%&|^~!<>=.,:;?#(){}\[\]]|<<=?|>>=?|\+\+|--|&&|\|\||\^\^|##")]
    Symbol,
    /// Terminates a preprocessor directive.
    #[regex(r"[\n\r]")]
    Newline,
    /// A character that is invalid in GLSL.
    Unknown,
}

/// An unclosed comment extends to the end of the source.
fn lex_block_comment(lexer: &mut logos::Lexer<TokenKind>) {
    lexer.bump(lexer.remainder().find("*/").map_or(lexer.remainder().len(), |end| end + 2));
}

#[derive(Clone, Debug)]
pub(in crate::shader) struct Token<'a> {
    pub kind: TokenKind,
    pub text: Cow<'a, str>,
    /// The byte range in the user's source. `None` for a generated token with no origin.
    pub span: Option<Range<usize>>,
}

impl Token<'_> {
    pub(super) fn create_error(&self, message: impl Into<String>) -> TextDiagnostic {
        TextDiagnostic::new_error(message).with_span(self.span.clone())
    }

    /// Returns 1 for an opening bracket, -1 for a closing bracket, and otherwise 0.
    pub(super) fn get_depth_delta(&self) -> i32 {
        match &*self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// Returns all tokens of `text`, including comments and newlines.
pub(in crate::shader) fn tokenize(text: &str) -> impl Iterator<Item = Token<'_>> {
    TokenKind::lexer(text).spanned().map(|(kind, span)| Token {
        kind: kind.unwrap_or(TokenKind::Unknown),
        text: text[span.clone()].into(),
        span: Some(span),
    })
}

/// Returns the tokens of `text` without comments and newlines.
pub(super) fn tokenize_code(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokenize(text).filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline))
}

/// Tokenizes generated code. Errors in it are reported at `span`.
pub(super) fn synthesize_tokens(text: &str, span: Option<&Range<usize>>) -> Vec<Token<'static>> {
    tokenize_code(text)
        .map(|token| Token { text: token.text.into_owned().into(), span: span.cloned(), ..token })
        .collect()
}

/// Returns the offset in the user's source at which `tokens` start.
pub(super) fn get_start_offset(tokens: &[Token]) -> Option<usize> {
    Some(tokens.first()?.span.as_ref()?.start)
}

/// Lookup and splitting on token slices.
pub(super) trait TokenSliceExt<'a> {
    /// Returns the text of the token at `index`, or `""` if that is out of bounds.
    fn get_text(&self, index: usize) -> &str;
    /// Returns the index of the bracket that closes the one at index `open`.
    fn find_closing_bracket(&self, open: usize) -> Option<usize>;
    /// Splits at each `separator` that is outside all brackets.
    fn split_top_level(&self, separator: &str) -> Vec<&[Token<'a>]>;
}

impl<'a> TokenSliceExt<'a> for [Token<'a>] {
    fn get_text(&self, index: usize) -> &str {
        self.get(index).map_or("", |token| &token.text)
    }

    fn find_closing_bracket(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        (open..self.len()).find(|&i| {
            depth += self[i].get_depth_delta();
            depth <= 0
        })
    }

    fn split_top_level(&self, separator: &str) -> Vec<&[Token<'a>]> {
        let mut depth = 0;
        let is_separator = |token: &Token| {
            depth += token.get_depth_delta();
            depth == 0 && token.text == separator
        };
        self.split(is_separator).collect()
    }
}
