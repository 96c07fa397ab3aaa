//! Splits a source into chunks at its functions, so that an edit reparses only one chunk.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::{Symbol, SymbolOrigin};
use crate::shader::{
    glsl::is_glsl,
    interface::annotation,
    source::{
        scope::Scope,
        syntax::{Item, Syntax, Token, TokenKind, tokenize},
    },
};

/// The tokens and symbols of a source that is being edited. Offsets are bytes from the start of the source.
#[derive(Debug)]
pub struct Outline {
    text: String,
    is_glsl: bool,
    /// Never empty.
    pub(super) chunks: Vec<Chunk>,
}

#[derive(Debug)]
pub(super) struct Chunk {
    pub start: usize,
    parsed: Arc<ParsedChunk>,
}

#[derive(Debug)]
struct ParsedChunk {
    syntax: Syntax,
    symbols: OnceLock<Vec<Symbol>>,
    scope: OnceLock<Scope>,
}

impl ParsedChunk {
    fn new(syntax: Syntax) -> Arc<Self> {
        Arc::new(Self { syntax, symbols: OnceLock::new(), scope: OnceLock::new() })
    }
}

impl Default for Outline {
    fn default() -> Self {
        Self::new("")
    }
}

impl Outline {
    /// Parses `text`, detecting whether it is WGSL or GLSL.
    pub fn new(text: &str) -> Self {
        Self { text: String::new(), is_glsl: false, chunks: Vec::new() }.reparse_text(text)
    }

    /// Parses `text`, a later version of the source, reusing the unchanged chunks.
    #[must_use]
    pub fn reparse_text(&self, text: &str) -> Self {
        if is_glsl(text) {
            return Self::from_glsl(text);
        }
        let cached_chunks: HashMap<&str, &Arc<ParsedChunk>> = self
            .chunks
            .iter()
            .filter(|_| !self.is_glsl)
            .map(|chunk| (&*chunk.get_syntax().text, &chunk.parsed))
            .collect();
        let parse_chunk = |chunk_text: &str| match cached_chunks.get(chunk_text) {
            Some(parsed) => Arc::clone(parsed),
            None => ParsedChunk::new(Syntax::new(chunk_text)),
        };
        let chunks = find_chunk_boundaries(text)
            .windows(2)
            .map(|bounds| Chunk { start: bounds[0], parsed: parse_chunk(&text[bounds[0]..bounds[1]]) })
            .collect();
        Self { text: text.to_owned(), is_glsl: false, chunks }
    }

    /// Parses `text` as GLSL, even if it is not a complete shader.
    pub fn from_glsl(text: &str) -> Self {
        let parsed = ParsedChunk::new(super::glsl::parse_syntax(text));
        Self { text: text.to_owned(), is_glsl: true, chunks: vec![Chunk { start: 0, parsed }] }
    }

    /// Whether the source was parsed as GLSL.
    pub fn is_glsl(&self) -> bool {
        self.is_glsl
    }

    /// Returns the source that all offsets refer to.
    pub fn get_text(&self) -> &str {
        &self.text
    }

    /// Returns the offsets of the bracket adjacent to `offset` and of its matching bracket.
    pub fn find_bracket_pair(&self, offset: usize) -> Option<[usize; 2]> {
        let chunk = self.get_chunk_at(offset);
        chunk.find_adjacent_tokens(offset).find_map(|token| {
            let matching_bracket = chunk.get_syntax().get_matching_bracket(token)?;
            Some([token, matching_bracket].map(|bracket| chunk.get_token_span(bracket).start))
        })
    }

    pub(super) fn get_chunk_at(&self, offset: usize) -> &Chunk {
        &self.chunks[self.chunks.partition_point(|chunk| chunk.start <= offset) - 1]
    }
}

impl Chunk {
    pub fn get_syntax(&self) -> &Syntax {
        &self.parsed.syntax
    }

    pub fn get_scope(&self) -> &Scope {
        self.parsed.scope.get_or_init(|| Scope::new(self.get_syntax()))
    }

    /// Returns the top-level symbols. Their origins are chunk-relative; see [`Self::to_absolute_symbol`].
    pub fn get_symbols(&self) -> &[Symbol] {
        let syntax = self.get_syntax();
        let create_symbol =
            |item: &Item| Symbol::from_item(syntax, item, SymbolOrigin::File(syntax.tokens[item.name?].span.start));
        self.parsed.symbols.get_or_init(|| syntax.items.iter().filter_map(create_symbol).collect())
    }

    pub fn to_absolute_symbol(&self, symbol: &Symbol) -> Symbol {
        match symbol.origin {
            SymbolOrigin::File(offset) => Symbol { origin: SymbolOrigin::File(self.start + offset), ..symbol.clone() },
            _ => symbol.clone(),
        }
    }

    pub fn get_token_span(&self, token: usize) -> Range<usize> {
        self.to_absolute_span(&self.get_syntax().get_token_span(token))
    }

    /// Converts a chunk-relative `span` to a byte range of the whole source.
    pub fn to_absolute_span(&self, span: &Range<usize>) -> Range<usize> {
        self.start + span.start..self.start + span.end
    }

    /// Returns the indices of the `tokens` that overlap the absolute byte `range`.
    pub fn find_overlapping_tokens(&self, tokens: &[Token], range: &Range<usize>) -> Range<usize> {
        let first = tokens.partition_point(|token| self.start + token.span.end <= range.start);
        first..tokens.partition_point(|token| self.start + token.span.start < range.end).max(first)
    }

    /// Returns the indices of the tokens that contain or touch `offset`.
    pub fn find_adjacent_tokens(&self, offset: usize) -> Range<usize> {
        self.find_overlapping_tokens(&self.get_syntax().tokens, &(offset.saturating_sub(1)..offset + 1))
    }

    pub fn find_token_at(&self, offset: usize, kind: TokenKind) -> Option<usize> {
        self.find_adjacent_tokens(offset).find(|&token| self.get_syntax().has_kind(token, kind))
    }

    /// Returns the index of the first token that starts at or after `offset`.
    pub fn find_token_after(&self, offset: usize) -> usize {
        self.get_syntax().tokens.partition_point(|token| self.start + token.span.start < offset)
    }

    /// Returns the span of the comment that text inserted at `offset` would be part of.
    pub fn find_comment_at(&self, offset: usize) -> Option<Range<usize>> {
        let Syntax { comments, text, .. } = self.get_syntax();
        let comment = comments[self.find_overlapping_tokens(comments, &(offset.checked_sub(1)?..offset))].first()?;
        let (span, text) = (self.to_absolute_span(&comment.span), &text[comment.span.clone()]);
        (offset < span.end || text.starts_with("//") || !text.ends_with("*/")).then_some(span)
    }

    /// Returns the annotation that follows `token` on its line, without the `@`.
    pub fn find_annotation_after(&self, token: usize) -> Option<&str> {
        let Syntax { comments, text, tokens, .. } = self.get_syntax();
        let end = tokens.get(token)?.span.end;
        let comment = comments.get(comments.partition_point(|comment| comment.span.start < end))?;
        let body = annotation::get_body(&text[comment.span.clone()])?;
        (!text[end..comment.span.start].contains('\n')).then_some(body)
    }
}

/// Returns both ends of `text`, and the start of each unindented function, including the comments and attributes above
/// it.
fn find_chunk_boundaries(text: &str) -> Vec<usize> {
    let comments = find_block_comments(text);
    let in_comment = |offset: usize| {
        comments
            .get(comments.partition_point(|comment| comment.end <= offset))
            .is_some_and(|comment| comment.start < offset)
    };
    let mut boundaries = vec![0];
    for (newline, _) in text.match_indices("\nfn ") {
        let above = text[..newline].rsplit('\n').take_while(|line| line.starts_with("//") || line.starts_with('@'));
        let boundary = newline + 1 - above.map(|line| line.len() + 1).sum::<usize>();
        if boundary > 0 && !in_comment(boundary) {
            boundaries.push(boundary);
        }
    }
    boundaries.push(text.len());
    boundaries
}

fn find_block_comments(text: &str) -> Vec<Range<usize>> {
    let (mut comments, mut offset) = (Vec::new(), 0);
    let last = if text.contains("/*") { text.len() } else { 0 };
    while let Some(slash) = text[offset..last].find('/') {
        let start = offset + slash;
        offset = start + tokenize(&text[start..]).next().map_or(1, |token| token.span.end);
        comments.extend(text[start..].starts_with("/*").then_some(start..offset));
    }
    comments
}
