//! Rewords glslang's first error, and locates it in the user's source. Unrecognized errors keep glslang's message.

mod formatting;
mod macros;
mod names;
mod type_mismatches;

use self::formatting::{create_insertion_fix, restore_user_names};
use super::tokens::{Token, TokenKind, TokenSliceExt};
use crate::shader::TextDiagnostic;

/// `tokens` were passed to glslang one per line, starting at line 2. Their spans refer to `text`.
pub(super) fn parse_error_log(log: &str, tokens: &[Token], text: &str) -> TextDiagnostic {
    let mut lines = log.lines().skip_while(|line| !line.starts_with("ERROR: "));
    let first = lines.next().unwrap_or(log).trim_start_matches("ERROR: ");
    let located = first.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
    let Some((line, rest)) = located.and_then(|(line, rest)| Some((line.parse::<usize>().ok()?, rest))) else {
        return diagnose_link_error(first, lines.next().unwrap_or_default().trim(), tokens);
    };
    let (word, cause) = rest.strip_prefix('\'').and_then(|rest| rest.split_once("' : ")).unwrap_or(("", rest));
    let mut error_index = line.saturating_sub(2).min(tokens.len() - 1);
    // glslang reports many errors several tokens after their cause.
    let statement = (0..=error_index).rev().take_while(|&i| i + 1 >= error_index || tokens.get_text(i) != ";");
    error_index = statement.take(200).find(|&i| tokens.get_text(i) == word).unwrap_or(error_index);
    let error_span = tokens[..=error_index].iter().rev().find_map(|token| token.span.clone());
    let (word, cause) = (restore_user_names(word), restore_user_names(cause.trim()));

    let start = (0..error_index).rfind(|&i| tokens.get_text(i) == ";" && i + 1 < error_index).map_or(0, |end| end + 1);
    let statement =
        &tokens[start..(error_index..tokens.len()).find(|&i| tokens.get_text(i) == ";").unwrap_or(error_index)];

    let error = match cause.as_str() {
        cause if cause.starts_with("syntax error") => {
            return macros::diagnose_malformed_define(tokens, error_index, text)
                .or_else(|| diagnose_syntax_error(cause, tokens, error_index))
                .unwrap_or_else(|| {
                    let word = restore_user_names(tokens.get_text(error_index));
                    TextDiagnostic::new_error(tr!("`{word}` is not allowed here", "ここに `{word}` は書けません"))
                        .with_span(error_span)
                });
        }
        "undeclared identifier" => names::diagnose_undeclared_name(&word, tokens, error_index, text),
        "no matching overloaded function found" => names::diagnose_unmatched_call(&word, tokens, error_index, text),
        "redefinition" => {
            TextDiagnostic::new_error(tr!("`{word}` is declared twice", "`{word}` が 2 回宣言されています")).with_hint(
                tr_static!(
                    "Delete one, or rename it. To change a variable, leave its type out.",
                    "どちらかを削除するか、名前を変えてください。変数の値を変えるときは、型を書きません。"
                ),
            )
        }
        "function already has a body" => {
            TextDiagnostic::new_error(tr!("`{word}` is defined twice", "`{word}` が 2 回定義されています"))
                .with_hint(tr_static!("Delete one, or rename it.", "どちらかを削除するか、名前を変えてください。"))
        }
        cause if cause.starts_with("function does not return a value") => {
            let name = cause.rsplit(' ').next().unwrap_or_default();
            TextDiagnostic::new_error(tr!("`{name}` returns no value", "`{name}` が値を返していません"))
                .with_hint(tr_static!("End it with `return ...;`.", "最後に `return ...;` を書いてください。"))
        }
        "not enough data provided for construction" | "too many arguments" => {
            return type_mismatches::diagnose_constructor(tokens, error_index)
                .unwrap_or_else(|| TextDiagnostic::new_error(cause).with_span(error_span));
        }
        _ => match parse_quoted_types(&cause) {
            Some([from, to]) if cause.starts_with("cannot convert") => {
                type_mismatches::diagnose_conversion([&from, &to], statement, text)
            }
            Some([left, right]) if cause.starts_with("wrong operand types") => {
                type_mismatches::diagnose_operand_types(&word, [&left, &right], statement, text)
            }
            _ if word.is_empty() => TextDiagnostic::new_error(cause),
            _ => TextDiagnostic::new_error(format!("`{word}`: {cause}")),
        },
    };
    error.with_span(error_span)
}

/// Returns the GLSL names of the last two quoted type descriptions in `cause`.
fn parse_quoted_types(cause: &str) -> Option<[String; 2]> {
    let to_type_name = |description: &str| {
        let words: Vec<_> = description.split_whitespace().collect();
        let size = words.iter().find_map(|word| word.strip_suffix("-component"));
        let matrix = words.iter().position(|word| *word == "matrix").and_then(|i| words.get(i.checked_sub(1)?));
        Some(match (size, matrix, *words.last()?) {
            _ if description.contains("array") || description.contains("structure") => return None,
            (Some(size), _, "float") => format!("vec{size}"),
            (Some(size), _, scalar) => format!("{}vec{size}", scalar.chars().next()?),
            (_, Some(shape), _) => format!("mat{}", shape.to_lowercase()),
            (_, _, scalar) => scalar.into(),
        })
    };
    let quoted: Vec<_> = cause.split('\'').skip(1).step_by(2).collect();
    let [a, b] = quoted.last_chunk()?;
    Some([to_type_name(a)?, to_type_name(b)?])
}

/// Reports a missing `;` at the token that it should follow.
fn diagnose_syntax_error(cause: &str, tokens: &[Token], error_index: usize) -> Option<TextDiagnostic> {
    let last = &tokens[error_index.checked_sub(1)?];
    let ends_value =
        matches!(last.kind, TokenKind::Word | TokenKind::Number) || matches!(&*last.text, ")" | "]" | "++" | "--");
    let starts_statement = tokens[error_index].kind == TokenKind::Word || tokens[error_index].text == "}";
    let end = last.span.as_ref().filter(|_| ends_value && starts_statement && cause.contains("SEMICOLON"))?.end;
    // An identifier before a name is more likely a misspelled type.
    let is_type =
        last.kind == TokenKind::Word && matches!(tokens.get_text(error_index.wrapping_sub(2)), ";" | "{" | "}");
    Some(match is_type {
        true => {
            last.create_error(tr!("`{}` is not a type", "`{}` という型はありません", restore_user_names(&last.text)))
        }
        false => TextDiagnostic {
            fix: Some(create_insertion_fix(end, ";")),
            ..last.create_error(tr_static!("a `;` is missing after this", "この後に `;` が必要です"))
        },
    })
}

/// A link error has no line number. `detail`, the next line of the log, names the function.
fn diagnose_link_error(cause: &str, detail: &str, tokens: &[Token]) -> TextDiagnostic {
    let name = detail.split('(').next().unwrap_or_default();
    let error_span = tokens.iter().find(|token| token.text == name).and_then(|token| token.span.clone());
    let name = restore_user_names(name);
    let message = if cause.contains("Recursion") {
        tr!("`{name}` calls itself, which GLSL forbids", "`{name}` は再帰しています。GLSL では再帰は使えません")
    } else if cause.contains("No function definition") {
        tr!("`{name}` is declared, but has no body", "`{name}` は宣言されていますが、本体がありません")
    } else {
        restore_user_names(cause)
    };
    TextDiagnostic::new_error(message).with_span(error_span)
}
