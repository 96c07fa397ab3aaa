//! Diagnoses a `#define` that is written like a declaration, with `=` or `;`. glslang reports it only where it is used.

use crate::shader::{
    TextDiagnostic, TextFix,
    glsl::tokens::{self, Token, TokenKind, TokenSliceExt},
};

/// Maximum depth of nested macros to search.
const MAX_MACRO_DEPTH: usize = 8;

/// Returns the tokens that follow each `#define` keyword.
pub(super) fn list_definitions(text: &str) -> Vec<Vec<Token<'_>>> {
    let all_tokens: Vec<_> = tokens::tokenize(text).filter(|token| token.kind != TokenKind::Comment).collect();
    let lines = all_tokens.split(|token| token.kind == TokenKind::Newline);
    lines
        .filter(|line| line.len() > 2 && [line.get_text(0), line.get_text(1)] == ["#", "define"])
        .map(|line| line[2..].to_vec())
        .collect()
}

/// Returns an error at the `#define` that caused the syntax error at token `error_index`, if there is one.
pub(super) fn diagnose_malformed_define(tokens: &[Token], error_index: usize, text: &str) -> Option<TextDiagnostic> {
    let definitions = list_definitions(text);
    // Tokens from a macro expansion have the span of the macro's name at the call site.
    let symbols =
        tokens[error_index.saturating_sub(2)..=error_index].iter().filter(|token| matches!(&*token.text, ";" | "="));
    let mut names: std::collections::HashSet<_> = symbols.filter_map(|symbol| text.get(symbol.span.clone()?)).collect();
    for _ in 0..MAX_MACRO_DEPTH {
        let used_definitions: Vec<_> = definitions.iter().filter(|line| names.contains(line.get_text(0))).collect();
        if let Some(error) = used_definitions.iter().find_map(|line| check_definition(line)) {
            return Some(error);
        }
        names = used_definitions.into_iter().flat_map(|line| &line[1..]).map(|token| &*token.text).collect();
    }
    None
}

fn check_definition(line: &[Token]) -> Option<TextDiagnostic> {
    let get_span = |i: usize| line.get(i)?.span.clone();
    let has_parameters = line.get_text(1) == "(" && get_span(0)?.end == get_span(1)?.start;
    let value_start = if has_parameters { line.find_closing_bracket(1)? + 1 } else { 1 };
    let (name, last_index) = (line.get_text(0), line.len() - 1);
    let (has_equals, has_semicolon) = (line.get_text(value_start) == "=", line.get_text(last_index) == ";");
    let value = line.get(value_start + usize::from(has_equals)..line.len() - usize::from(has_semicolon))?;
    // A macro may legitimately contain a complete statement.
    let is_statement = |token: &Token| {
        matches!(&*token.text, ";" | "{" | "=" | "+=" | "-=" | "*=" | "/=" | "return" | "break" | "continue")
    };
    if value.is_empty() || value.iter().any(is_statement) {
        return None;
    }
    let (symbol, symbol_index) =
        if has_equals { ("=", value_start) } else { has_semicolon.then_some((";", last_index))? };
    let mut edits = Vec::new();
    if has_equals {
        edits.push((get_span(value_start - 1)?.end..get_span(value_start + 1)?.start, " ".into()));
    }
    if has_semicolon {
        edits.push((get_span(last_index)?, String::new()));
    }
    let error = line[symbol_index].create_error(tr!("a `#define` takes no `{symbol}`", "`#define` に `{symbol}` は付けません")).with_hint(tr!(
        "All that follows `{name}` on this line is copied to wherever it is used, the `{symbol}` too. Remove it.",
        "この行の `{name}` より後ろは、`{symbol}` も含めて、使った場所にそのまま写されます。`{symbol}` を削除してください。"
    ));
    Some(TextDiagnostic {
        fix: Some(TextFix { label: tr!("Remove `{symbol}`", "`{symbol}` を削除"), edits }), ..error
    })
}
