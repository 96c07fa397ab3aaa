//! Code completion, and the call and argument index at the cursor for signature help.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use super::{Outline, Symbol, SymbolKind, SymbolOrigin, builtins, glsl, outline::Chunk, symbol};
use crate::shader::{
    interface::annotation,
    source::syntax::{Syntax, TokenKind},
};

/// The length at which the completion list is truncated.
const MAX_COMPLETIONS: usize = 200;

/// The completions at the cursor.
#[derive(Clone, Debug)]
pub struct Completions {
    /// The byte range of the typed prefix.
    pub prefix_span: Range<usize>,
    /// Best match first. Never empty.
    pub symbols: Vec<Symbol>,
}

/// A call whose parentheses contain the cursor.
#[derive(Clone, Debug)]
pub struct CallSite {
    /// The function or the type that is called.
    pub callee: Symbol,
    /// The byte offset of the callee's name.
    pub start: usize,
    /// The zero-based index of the argument at the cursor.
    pub argument_index: usize,
}

/// A symbol, and the chunk that its origin is relative to, if it is not absolute.
type Candidate<'a> = (Cow<'a, Symbol>, Option<&'a Chunk>);

fn to_candidates<'a>(symbols: impl Iterator<Item = &'static Symbol>) -> impl Iterator<Item = Candidate<'a>> {
    symbols.map(|symbol| (Cow::Borrowed(symbol), None))
}

impl Outline {
    /// Finds the names that match the prefix before `cursor`. Returns `None` if there are none, or no name is valid
    /// there.
    pub fn find_completions(&self, cursor: usize) -> Option<Completions> {
        let before = self.get_text().get(..cursor)?;
        let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        let prefix = &before[start..];
        let candidates = self.list_candidates(start..cursor)?;
        let mut ranked: Vec<_> = candidates
            .iter()
            .filter_map(|candidate| Some((rank_match(&candidate.0.name, prefix)?, candidate)))
            .collect();
        // The sort is stable and inner scopes come first, so they win ties and displace the names that they shadow.
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut seen = HashSet::new();
        let symbols: Vec<_> = (ranked.into_iter().map(|(_, candidate)| candidate))
            .filter(|(symbol, _)| seen.insert(&symbol.name))
            .take(MAX_COMPLETIONS)
            .map(|(symbol, chunk)| {
                chunk.map_or_else(|| Symbol::clone(symbol), |chunk| chunk.to_absolute_symbol(symbol))
            })
            .collect();
        (!symbols.is_empty()).then_some(Completions { prefix_span: start..cursor, symbols })
    }

    /// Finds the innermost call that contains `offset`, even if it is unclosed.
    pub fn find_call_at(&self, offset: usize) -> Option<CallSite> {
        let chunk = self.get_chunk_at(offset);
        let syntax = chunk.get_syntax();
        let (name, argument_index) = find_enclosing_call(syntax, 0..chunk.find_token_after(offset))?;
        let callee = self.resolve_token(chunk, name).filter(|_| syntax.get_previous_text(name) != "fn")?;
        let is_callable = matches!(callee.kind, SymbolKind::Function | SymbolKind::Type);
        (is_callable && chunk.find_comment_at(offset).is_none()).then(|| CallSite {
            callee,
            start: chunk.get_token_span(name).start,
            argument_index,
        })
    }

    /// Lists the symbols that are valid at the byte range `word`. Returns `None` in a new name, a number or comment
    /// text.
    fn list_candidates(&self, word: Range<usize>) -> Option<Vec<Candidate<'_>>> {
        let chunk = self.get_chunk_at(word.end);
        let syntax = chunk.get_syntax();
        if let Some(comment) = chunk.find_comment_at(word.end) {
            let is_annotation_name = annotation::get_body(self.get_text().get(comment.start..word.start)?) == Some("");
            return is_annotation_name.then(|| to_candidates(builtins::list_by_kind(SymbolKind::Annotation)).collect());
        }
        let token = chunk.find_token_after(word.start);
        let in_number =
            chunk.find_token_at(word.start, TokenKind::Number).is_some_and(|number| number < token || !word.is_empty());
        if in_number {
            return None;
        }
        if self.is_glsl() {
            return list_glsl_candidates(chunk, token, &self.get_text()[word]);
        }
        let item = chunk.get_syntax().find_item_at(token.saturating_sub(usize::from(word.is_empty())));
        let keyword = item.map_or("", |item| syntax.get_keyword(item));
        let in_body = item.is_some_and(|item| (item.keyword..token).any(|i| syntax.get_text(i) == "{"));
        let declares_field = (keyword == "fn" && !in_body) || keyword == "struct";
        let expects_type = match syntax.get_previous_text(token) {
            "let" | "var" | "const" | "fn" | "struct" | "alias" | "override" => return None,
            "(" | "," | "{" if declares_field => return None,
            "@" => return Some(to_candidates(builtins::list_by_kind(SymbolKind::Attribute)).collect()),
            "." => {
                return Some(match self.list_members_before_dot(chunk, token - 1) {
                    Some(members) => members.into_iter().map(|member| (Cow::Owned(member), None)).collect(),
                    None => to_candidates(builtins::list_by_kind(SymbolKind::Member)).collect(),
                });
            }
            ":" => true,
            before => before == ">" && syntax.get_previous_text(token - 1) == "-",
        };
        let prefix = &self.get_text()[word];
        let locals = chunk.get_scope().list_locals(token).filter_map(|(name, is_in_scope)| is_in_scope.then_some(name));
        let locals = locals
            .filter(|&name| rank_match(syntax.get_text(name), prefix).is_some())
            .take(MAX_COMPLETIONS)
            .map(|name| {
                let origin = SymbolOrigin::File(chunk.get_token_span(name).start);
                (Cow::Owned(Symbol::from_name_token(syntax, name, SymbolKind::Variable, origin)), None)
            });
        let user_symbols = self
            .chunks
            .iter()
            .flat_map(|chunk| chunk.get_symbols().iter().map(move |symbol| (Cow::Borrowed(symbol), Some(chunk))));
        let candidates = locals
            .chain(user_symbols)
            .chain(to_candidates(builtins::list_identifiers().chain(symbol::get_library_symbols())));
        Some(candidates.filter(|(symbol, _)| !expects_type || symbol.kind == SymbolKind::Type).collect())
    }
}

/// Returns the name token of the innermost call that is open at the end of `before`, and the argument index there.
pub(super) fn find_enclosing_call(syntax: &Syntax, before: Range<usize>) -> Option<(usize, usize)> {
    let (mut index, mut argument_index) = (before.end, 0);
    loop {
        index = index.checked_sub(1).filter(|&index| index >= before.start)?;
        match syntax.get_text(index) {
            ";" | "{" | "}" => return None,
            "," => argument_index += 1,
            ")" | "]" => index = syntax.get_matching_bracket(index)?,
            "(" if syntax.is_word(index.wrapping_sub(1)) => return Some((index - 1, argument_index)),
            "(" | "[" => argument_index = 0,
            _ => {}
        }
    }
}

fn list_glsl_candidates<'a>(chunk: &Chunk, token: usize, prefix: &str) -> Option<Vec<Candidate<'a>>> {
    let syntax = chunk.get_syntax();
    if matches!(syntax.get_previous_text(token), "." | "#") || glsl::follows_type(syntax, token) {
        return None;
    }
    let mut scope = glsl::ScopeScanner::new(syntax, None);
    scope.advance_to(token);
    let user_symbols = scope
        .names
        .into_iter()
        .rev()
        .filter(|&name| rank_match(syntax.get_text(name), prefix).is_some())
        .take(MAX_COMPLETIONS);
    let user_symbols = user_symbols.map(|name| (Cow::Owned(glsl::create_symbol(syntax, name)), None));
    Some(user_symbols.chain(to_candidates(builtins::get_glsl_symbols().iter())).collect())
}

/// Ranks how well `name` matches `prefix`; lower is better.
fn rank_match(name: &str, prefix: &str) -> Option<u8> {
    let has_prefix = |text: &str| text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    if name == prefix {
        Some(0)
    } else if name.starts_with(prefix) {
        Some(1)
    } else if has_prefix(name) {
        Some(2)
    } else if prefix.len() < 2 {
        None
    } else if name.match_indices('_').any(|(index, _)| has_prefix(&name[index + 1..])) {
        Some(3)
    } else {
        // A subsequence with the same first letter: `smst` for `smoothstep`.
        let mut letters = name.bytes();
        let is_subsequence =
            prefix.bytes().all(|expected| letters.any(|letter| letter.eq_ignore_ascii_case(&expected)));
        (prefix.len() > 2 && is_subsequence && name.as_bytes()[0] == prefix.as_bytes()[0]).then_some(4)
    }
}
