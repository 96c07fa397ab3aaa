//! Parses TOML for presets and courses, with clear messages for common syntax errors.

use std::ops::Range;

use toml_edit::Document;
use toml_parser::{
    ParseError, Source,
    lexer::{Token, TokenKind},
    parser::{RecursionGuard, parse_document},
};

use crate::shader::Location;

/// Limit on nested brackets, and on the segments of a dotted key.
const MAX_NESTING_DEPTH: u32 = 8;

/// An error message and its byte range in the TOML text.
pub(crate) struct TomlError {
    pub span: Option<Range<usize>>,
    pub message: String,
}

impl TomlError {
    pub fn get_location(&self, text: &str) -> Location {
        Location::from_offset(self.span.as_ref().map_or(0, |span| span.start), text)
    }
}

pub(crate) fn parse_toml(text: &str) -> Result<Document<&str>, TomlError> {
    let tokens = Source::new(text).lex().into_vec();
    if let Some(error) = find_excessive_nesting(&tokens) {
        return Err(error);
    }
    Document::parse(text).map_err(|error| {
        let message = tr!("bad TOML: {}", "TOML の書き方が正しくありません: {}", error.message());
        let error = TomlError { span: error.span(), message };
        if text.lines().nth(error.get_location(text).line - 1).is_some_and(|line| line.trim_start().starts_with("```"))
        {
            let message = tr_static!(
                "this line is a Markdown code fence, not TOML; delete the lines that start with three backticks",
                "この行は TOML ではなく、Markdown のコードフェンスです。バッククォート 3 つで始まる行を削除してください"
            );
            return TomlError { message: message.into(), ..error };
        }
        let precedes_error = |space: &TomlError| space.get_location(text).line <= error.get_location(text).line;
        find_special_space(text, &tokens).filter(precedes_error).unwrap_or(error)
    })
}

/// Accepts both floats and integers.
pub(crate) fn as_number(value: &toml_edit::Value) -> Option<f64> {
    value.as_float().or_else(|| Some(value.as_integer()? as f64))
}

/// toml_edit allows 80 brackets with 80 dots in each, and that many tables overflow the stack.
fn find_excessive_nesting(tokens: &[Token]) -> Option<TomlError> {
    let mut first_span = None;
    let mut record_error = |error: ParseError| {
        if error.description().contains("recursion") {
            first_span = first_span.or(error.unexpected());
        }
    };
    parse_document(tokens, &mut RecursionGuard::new(&mut (), MAX_NESTING_DEPTH), &mut record_error);
    let format_message =
        || tr!("this is nested more than {MAX_NESTING_DEPTH} deep", "入れ子が {MAX_NESTING_DEPTH} 段を超えています");
    first_span.map(|span| TomlError { span: Some(span.start()..span.end()), message: format_message() })
}

/// Finds the first non-ASCII whitespace or zero-width character outside strings and comments. TOML lexes it as part of
/// a token, so the parser's own error would point at a token that looks valid.
fn find_special_space(text: &str, tokens: &[Token]) -> Option<TomlError> {
    let is_special =
        |c: char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}');
    let mut atom_spans = tokens.iter().filter(|token| token.kind() == TokenKind::Atom).map(Token::span);
    let (space_offset, space) = atom_spans.find_map(|atom_span| {
        let (offset, space) =
            text.get(atom_span.start()..atom_span.end())?.char_indices().find(|&(_, c)| is_special(c))?;
        Some((atom_span.start() + offset, space))
    })?;
    let name = match space {
        '\u{a0}' | '\u{202f}' => tr_static!("a no-break space", "ノーブレークスペース"),
        '\u{3000}' => tr_static!("a full-width space", "全角スペース"),
        _ => tr_static!("a special space", "特殊なスペース"),
    };
    let code_point = u32::from(space);
    let message = tr!(
        "this is {name} (U+{code_point:04X}), which TOML does not allow here; type an ordinary space in its place",
        "ここに{name} (U+{code_point:04X}) があります。TOML では使えないので、半角スペースに打ち直してください"
    );
    Some(TomlError { span: Some(space_offset..space_offset + space.len_utf8()), message })
}
