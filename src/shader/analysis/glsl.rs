//! Editor analysis for GLSL, where a declaration is a name that follows its type. A GLSL source is a single chunk,
//! so chunk offsets are absolute.

use std::ops::Range;

use super::{Symbol, SymbolKind, SymbolOrigin, builtins, symbol::format_single_line};
use crate::shader::{
    glsl,
    source::syntax::{Syntax, Token, TokenKind},
};

/// Tokenizes GLSL for the editor, which needs only tokens, comments and matching brackets.
pub(super) fn parse_syntax(text: &str) -> Syntax {
    use glsl::tokens::TokenKind as Glsl;
    let tokens = glsl::tokens::tokenize(text).filter_map(|token| {
        let kind = match token.kind {
            Glsl::Word => TokenKind::Word,
            Glsl::Number => TokenKind::Number,
            Glsl::Comment => TokenKind::Comment,
            Glsl::Symbol => TokenKind::Symbol,
            Glsl::Unknown => TokenKind::Unknown,
            Glsl::Newline => return None,
        };
        Some(Token { kind, span: token.span? })
    });
    Syntax::from_tokens(text.into(), tokens)
}

/// Whether a name at `token` would be a declaration.
pub(super) fn follows_type(syntax: &Syntax, token: usize) -> bool {
    let before = token.wrapping_sub(1);
    let is_keyword =
        || builtins::find_glsl_symbol(syntax.get_text(before)).is_some_and(|word| word.kind == SymbolKind::Keyword);
    match syntax.get_text(before) {
        "struct" => true,
        word if syntax.get_previous_text(before) == "#" => word == "define",
        _ if syntax.get_previous_text(before.wrapping_sub(1)) == "#" => false,
        _ => syntax.is_word(before) && is_same_line(syntax, before, token) && !is_keyword(),
    }
}

fn is_same_line(syntax: &Syntax, first: usize, second: usize) -> bool {
    !syntax.text[syntax.get_token_span(first).end..syntax.get_token_span(second).start].contains('\n')
}

/// Scans the tokens in order, and tracks the declarations that are in scope.
pub(super) struct ScopeScanner<'a> {
    syntax: &'a Syntax,
    /// If set, only declarations of this name are tracked.
    name_filter: Option<&'a str>,
    position: usize,
    /// The name tokens of the declarations in scope, innermost last.
    pub names: Vec<usize>,
    /// For each open bracket, the length of `names` before it.
    brackets: Vec<usize>,
    /// The bracket depth of the current declaration, which may have several comma-separated names.
    declaration_depth: Option<usize>,
}

impl<'a> ScopeScanner<'a> {
    pub fn new(syntax: &'a Syntax, name_filter: Option<&'a str>) -> Self {
        Self { syntax, name_filter, position: 0, names: Vec::new(), brackets: Vec::new(), declaration_depth: None }
    }

    /// Scans up to, but not including, `token`.
    pub fn advance_to(&mut self, token: usize) {
        let syntax = self.syntax;
        for i in self.position..token.min(syntax.tokens.len()) {
            match syntax.get_text(i) {
                // Declarations in a function or loop header stay in scope in its block.
                ")" if syntax.get_text(i + 1) == "{" => self.declaration_depth = None,
                "{" if syntax.get_previous_text(i) == ")" => {}
                // A loop body without braces is not delimited, so its header's names stay in scope after it.
                ")" if syntax.get_matching_bracket(i).is_some_and(|open| syntax.get_previous_text(open) == "for") => {
                    self.brackets.pop();
                }
                "(" | "[" | "{" => self.brackets.push(self.names.len()),
                ")" | "]" | "}" => self.names.truncate(self.brackets.pop().unwrap_or(self.names.len())),
                ";" => self.declaration_depth = None,
                word if self.is_declared_name(i) => {
                    self.names.extend(self.name_filter.is_none_or(|filter| filter == word).then_some(i));
                    self.declaration_depth = (syntax.get_text(i + 1) != "(").then_some(self.brackets.len());
                }
                _ => {}
            }
        }
        self.position = self.position.max(token);
    }

    fn is_declared_name(&self, token: usize) -> bool {
        let syntax = self.syntax;
        let is_listed = syntax.get_previous_text(token) == ","
            && self.declaration_depth == Some(self.brackets.len())
            && matches!(syntax.get_text(token + 1), "," | ";" | "=" | "[");
        syntax.is_word(token) && (is_listed || follows_type(syntax, token))
    }

    /// Returns the declaration of the name at `token`, which may be `token` itself. Requires `name_filter` to be set.
    fn find_declaration(&mut self, token: usize) -> Option<usize> {
        self.advance_to(token + 1);
        self.names.last().copied().filter(|_| self.syntax.get_previous_text(token) != ".")
    }
}

pub(super) fn resolve_symbol(syntax: &Syntax, token: usize) -> Option<Symbol> {
    let find_builtin = || {
        builtins::find_glsl_symbol(syntax.get_text(token)).filter(|_| syntax.get_previous_text(token) != ".").cloned()
    };
    ScopeScanner::new(syntax, Some(syntax.get_text(token)))
        .find_declaration(token)
        .map(|name| create_symbol(syntax, name))
        .or_else(find_builtin)
}

/// Creates the symbol that the token `name` declares.
pub(super) fn create_symbol(syntax: &Syntax, name: usize) -> Symbol {
    let is_qualifier = |i: usize| (syntax.is_word(i) || syntax.get_text(i) == "#") && is_same_line(syntax, i, name);
    let start = (name.saturating_sub(4)..name).rev().take_while(|&i| is_qualifier(i)).last().unwrap_or(name);
    let iter_rest_of_line = || (name..syntax.tokens.len()).take(40).take_while(|&i| is_same_line(syntax, name - 1, i));
    let (kind, end) = match (syntax.get_text(start), syntax.get_matching_bracket(name + 1)) {
        ("#", _) => (SymbolKind::Constant, iter_rest_of_line().last()),
        ("struct", close) => (SymbolKind::Type, close),
        (_, Some(close)) if syntax.get_text(name + 1) == "(" => (SymbolKind::Function, Some(close)),
        ("const", _) => {
            (SymbolKind::Constant, iter_rest_of_line().take_while(|&i| !matches!(syntax.get_text(i), ";" | "{")).last())
        }
        _ => (SymbolKind::Variable, None),
    };
    Symbol {
        name: syntax.get_text(name).into(),
        kind,
        signature: format_single_line(syntax, start..end.unwrap_or(name) + 1),
        doc: syntax.get_doc_comment(start),
        origin: SymbolOrigin::File(syntax.tokens[name].span.start),
    }
}

/// Returns the span of every reference to `declaration`. Overloads and prototypes of a function count as one.
pub(super) fn find_references(syntax: &Syntax, declaration: usize) -> Vec<Range<usize>> {
    let is_function = |name: usize| syntax.get_text(name + 1) == "(";
    let is_same = |name: usize| name == declaration || (is_function(name) && is_function(declaration));
    let mut scope = ScopeScanner::new(syntax, Some(syntax.get_text(declaration)));
    let occurrences = syntax.find_occurrences(syntax.get_text(declaration));
    occurrences.filter(|&i| scope.find_declaration(i).is_some_and(is_same)).map(|i| syntax.get_token_span(i)).collect()
}

pub(super) fn is_valid_name(name: &str) -> bool {
    let is_word = glsl::tokens::tokenize(name)
        .next()
        .is_some_and(|word| word.kind == glsl::tokens::TokenKind::Word && word.text == name);
    is_word && builtins::find_glsl_symbol(name).is_none() && !glsl::is_type(name) && !name.starts_with("gl_")
}
