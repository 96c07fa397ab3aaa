//! Classifies tokens for syntax highlighting.

use std::ops::Range;

use super::{Outline, SymbolKind, builtins, outline::Chunk};
use crate::shader::{
    glsl,
    interface::annotation,
    source::syntax::{Syntax, TokenKind},
};

/// The highlighting class of a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenRole {
    /// A variable, a constant or a member.
    Name,
    /// Such as `let` or `return`.
    Keyword,
    /// A built-in type, or a PascalCase name.
    Type,
    /// A name before a `(`.
    Function,
    /// A number, `true` or `false`.
    Number,
    /// An operator, a bracket or a separator.
    Symbol,
    /// A comment, up to any annotation in it.
    Comment,
    /// An attribute, or an annotation in a comment.
    Annotation,
    /// A character that is invalid in the language.
    Invalid,
}

impl Outline {
    /// Classifies the tokens and comments that overlap `range`, a byte range within one line, in source order.
    pub fn classify_tokens(&self, range: Range<usize>) -> Vec<(Range<usize>, TokenRole)> {
        let chunk = self.get_chunk_at(range.start);
        let syntax = chunk.get_syntax();
        let tokens = chunk.find_overlapping_tokens(&syntax.tokens, &range);
        let mut roles: Vec<_> =
            tokens.map(|token| (chunk.get_token_span(token), classify_token(chunk, token, self.is_glsl()))).collect();
        for comment in &syntax.comments[chunk.find_overlapping_tokens(&syntax.comments, &range)] {
            let span = chunk.to_absolute_span(&comment.span);
            let comment_end =
                annotation::get_body(&self.get_text()[span.clone()]).map_or(span.end, |body| span.end - body.len() - 1);
            roles.push((span.start..comment_end, TokenRole::Comment));
            roles.extend((comment_end < span.end).then_some((comment_end..span.end, TokenRole::Annotation)));
        }
        roles.sort_by_key(|(span, _)| span.start);
        roles
    }
}

fn classify_token(chunk: &Chunk, token: usize, is_glsl: bool) -> TokenRole {
    let syntax = chunk.get_syntax();
    if let Some(role) = is_glsl.then(|| classify_glsl_token(syntax, token)).flatten() {
        return role;
    }
    let word = syntax.get_text(token);
    match (syntax.tokens[token].kind, syntax.get_previous_text(token)) {
        (TokenKind::Number, _) => TokenRole::Number,
        (TokenKind::Symbol, _) if word == "@" => TokenRole::Annotation,
        (TokenKind::Symbol, _) => TokenRole::Symbol,
        (TokenKind::Unknown | TokenKind::Comment, _) => TokenRole::Invalid,
        (TokenKind::Word, "@") => TokenRole::Annotation,
        (TokenKind::Word, ".") => TokenRole::Name,
        (TokenKind::Word, before) => {
            match builtins::find_identifier(word).filter(|_| !is_glsl).map(|symbol| symbol.kind) {
                Some(SymbolKind::Keyword) if matches!(word, "true" | "false") => TokenRole::Number,
                Some(SymbolKind::Keyword) => TokenRole::Keyword,
                Some(SymbolKind::Type) => TokenRole::Type,
                _ if matches!(before, "struct" | "alias") || is_pascal_case(word) => TokenRole::Type,
                _ if syntax.get_text(token + 1) == "(" => TokenRole::Function,
                _ => TokenRole::Name,
            }
        }
    }
}

fn classify_glsl_token(syntax: &Syntax, token: usize) -> Option<TokenRole> {
    let word = syntax.get_text(token);
    match builtins::find_glsl_symbol(word).map(|symbol| symbol.kind) {
        _ if word == "#" || syntax.get_previous_text(token) == "#" => Some(TokenRole::Annotation),
        _ if syntax.get_previous_text(token) == "." => None,
        Some(SymbolKind::Keyword) if matches!(word, "true" | "false") => Some(TokenRole::Number),
        Some(SymbolKind::Keyword) => Some(TokenRole::Keyword),
        _ => (word == "void" || glsl::is_type(word) || glsl::is_sampler(word)).then_some(TokenRole::Type),
    }
}

/// By convention `Ray` is a type, and `PI` is not.
fn is_pascal_case(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}
