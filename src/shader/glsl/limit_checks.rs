//! Rejects input that would crash glslang or take it minutes. It is C++, so it cannot be caught or canceled.

use std::collections::HashMap;

use super::{
    condition::parse_integer,
    items::Item,
    tokens::{Token, TokenKind, TokenSliceExt},
};
use crate::shader::{
    TextDiagnostic,
    limits::{
        MAX_ELSE_BRANCHES, MAX_GLSL_CALLS, MAX_GLSL_STRUCT_VALUES, MAX_GLSL_TOKENS, MAX_NESTING_DEPTH, MAX_OPERATORS,
    },
    source::{confusables, member_counts::check_member_counts},
};

/// Checks macro-expanded `tokens`. On success, all brackets are balanced.
pub(super) fn check_limits(tokens: &[Token]) -> Result<(), TextDiagnostic> {
    if let Some(token) = tokens.get(MAX_GLSL_TOKENS) {
        return Err(token.create_error(tr!(
            "the shader has more than {MAX_GLSL_TOKENS} tokens once its macros are expanded",
            "マクロを展開すると、シェーダーのトークンが {MAX_GLSL_TOKENS} 個を超えます"
        )));
    }
    tokens.iter().try_for_each(check_token)?;
    check_brackets(tokens)?;
    let words = tokens.iter().map(|token| &*token.text);
    check_member_counts(words, &[",", ";"]).map_err(|(index, message)| tokens[index].create_error(message))?;
    check_depth(tokens)
}

fn check_token(token: &Token) -> Result<(), TextDiagnostic> {
    let text = token.text.escape_debug();
    match token.kind {
        TokenKind::Unknown if !token.text.is_ascii() => Err(token
            .create_error(tr!(
                "GLSL allows `{text}` only in comments",
                "GLSL では `{text}` はコメントの中でしか使えません"
            ))
            .with_hint(format_non_ascii_hint(token.text.chars().next().unwrap_or_default()))),
        kind if kind == TokenKind::Unknown || token.text.starts_with('#') => {
            Err(token.create_error(tr!("`{text}` is not allowed here", "ここに `{text}` は書けません")))
        }
        _ if token.text.len() > 256 => {
            Err(token.create_error(tr_static!("this is too long for one word", "この語は長すぎます")))
        }
        _ => Ok(()),
    }
}

/// Returns the hint for a non-ASCII `character`.
fn format_non_ascii_hint(character: char) -> String {
    match confusables::to_ascii_equivalent(character) {
        Some(replacement) => confusables::format_hint(character, &replacement),
        None if character.is_alphabetic() => tr_static!(
            "A GLSL name may have only the letters A to Z and a to z, digits and `_`. Spell it with those.",
            "GLSL の名前に使えるのは、A〜Z と a〜z の英字、数字、`_` だけです。これらの文字で書き直してください。"
        )
        .into(),
        None => tr_static!(
            "Remove it, or put it in a comment after `//`.",
            "削除するか、`//` の後のコメントに移してください。"
        )
        .into(),
    }
}

fn check_brackets(tokens: &[Token]) -> Result<(), TextDiagnostic> {
    let create_unclosed_error = |token: &Token| {
        let text = &token.text;
        token.create_error(tr!("this `{text}` is never closed", "この `{text}` が閉じられていません"))
    };
    let mut open_brackets: Vec<&Token> = Vec::new();
    for token in tokens.iter().filter(|token| token.get_depth_delta() != 0) {
        let text = &*token.text;
        match (open_brackets.last().map(|last| &*last.text), text) {
            (Some("("), ")") | (Some("["), "]") | (Some("{"), "}") => drop(open_brackets.pop()),
            (Some("(" | "["), "}" | ")" | "]") => {
                return Err(create_unclosed_error(open_brackets[open_brackets.len() - 1]));
            }
            (_, "}" | ")" | "]") => {
                return Err(token.create_error(tr!(
                    "this `{text}` closes nothing",
                    "この `{text}` に対応する開き括弧がありません"
                )));
            }
            _ if open_brackets.len() == MAX_NESTING_DEPTH => return Err(create_nesting_error(token)),
            _ => open_brackets.push(token),
        }
    }
    open_brackets.last().map_or(Ok(()), |last| Err(create_unclosed_error(last)))
}

fn create_nesting_error(token: &Token) -> TextDiagnostic {
    token.create_error(tr!(
        "the code is nested more than {MAX_NESTING_DEPTH} deep",
        "コードの入れ子が {MAX_NESTING_DEPTH} 段を超えています"
    ))
}

/// The depth of the syntax tree at one token, by kind of node.
#[derive(Clone, Copy, Default)]
struct Depth {
    operators: usize,
    /// Each `if`, `for` or other control statement nests the next statement, with or without braces.
    statements: usize,
    branches: usize,
}

fn check_depth(tokens: &[Token]) -> Result<(), TextDiagnostic> {
    let mut depth = Depth::default();
    // For each open bracket: the depth outside it, and whether its commas are list separators rather than operators.
    let mut bracket_stack = vec![(depth, true)];
    for (i, token) in tokens.iter().enumerate() {
        let (outer_depth, is_list) = bracket_stack[bracket_stack.len() - 1];
        let previous_text = tokens.get_text(i.wrapping_sub(1));
        match &*token.text {
            "(" | "[" | "{" => {
                let follows_name = i > 0
                    && tokens[i - 1].kind == TokenKind::Word
                    && !is_control_keyword(previous_text)
                    && previous_text != "return";
                let is_call = token.text == "(" && (follows_name || previous_text == "]");
                bracket_stack.push((depth, is_call || (token.text == "{" && previous_text == "=")));
            }
            ")" | "]" | "}" => {
                bracket_stack.pop();
                depth = Depth { operators: outer_depth.operators + 1, ..outer_depth };
            }
            "," if is_list => depth.operators = outer_depth.operators,
            "else" => depth.branches += 1,
            word if is_control_keyword(word) && previous_text != "else" => depth.statements += 1,
            _ if token.kind == TokenKind::Symbol => depth.operators += 1,
            _ => {}
        }
        if token.text == ";" || (token.text == "}" && !is_list) {
            let (block, _) = bracket_stack[bracket_stack.len() - 1];
            depth =
                if tokens.get_text(i + 1) == "else" { Depth { operators: block.operators, ..depth } } else { block };
        }
        if depth.statements > MAX_NESTING_DEPTH {
            return Err(create_nesting_error(token));
        } else if depth.operators > MAX_OPERATORS {
            return Err(token.create_error(tr!(
                "this expression has more than {MAX_OPERATORS} operators",
                "この式の演算子が {MAX_OPERATORS} 個を超えています"
            )));
        } else if depth.branches > MAX_ELSE_BRANCHES {
            return Err(token.create_error(tr!(
                "this `if` has more than {MAX_ELSE_BRANCHES} `else` branches",
                "この `if` の `else` が {MAX_ELSE_BRANCHES} 個を超えています"
            )));
        }
    }
    Ok(())
}

fn is_control_keyword(word: &str) -> bool {
    matches!(word, "if" | "for" | "while" | "do" | "switch")
}

/// Limits the number of call graph edges, because glslang takes quadratic time in it.
pub(super) fn check_call_count(items: &[Item]) -> Result<(), TextDiagnostic> {
    let mut last_caller: HashMap<_, _> =
        items.iter().filter_map(Item::get_function_name).map(|name| (&name.text, None)).collect();
    let mut call_count = 0;
    for (index, item) in items.iter().enumerate() {
        for token in &item.tokens {
            let caller = last_caller.get_mut(&token.text);
            call_count += usize::from(caller.is_some_and(|caller| caller.replace(index) != Some(index)));
            if call_count > MAX_GLSL_CALLS {
                return Err(token.create_error(tr!(
                    "the shader has more than {MAX_GLSL_CALLS} functions and calls between them",
                    "関数とその間の呼び出しが {MAX_GLSL_CALLS} 個を超えています"
                )));
            }
        }
    }
    Ok(())
}

/// Limits the number of values in a struct: glslang expands a comparison per element, and nested structs can grow
/// exponentially.
pub(super) fn check_struct_sizes(tokens: &[Token]) -> Result<(), TextDiagnostic> {
    /// The length assumed for an array whose size is an expression.
    const UNKNOWN_LENGTH: u64 = 1024;
    let (mut sizes, mut constants) = (HashMap::new(), HashMap::new());
    for (i, token) in tokens.iter().enumerate() {
        if token.text == "const" && tokens.get_text(i + 3) == "=" && tokens.get_text(i + 5) == ";" {
            constants.insert(tokens.get_text(i + 2), parse_integer(tokens.get_text(i + 4)));
        }
        let get_array_length = |slice: &[Token], open: usize| {
            let literal_length =
                parse_integer(slice.get_text(open + 1)).or(constants.get(slice.get_text(open + 1)).copied().flatten());
            match (slice.get_text(open), slice.get_text(open + 2)) {
                ("[", "]") => literal_length.map_or(UNKNOWN_LENGTH, i64::unsigned_abs),
                ("[", _) => UNKNOWN_LENGTH,
                _ => 1,
            }
        };
        let size_of = |name: &str| sizes.get(name).copied().unwrap_or(1u64);
        let size = if token.text == "struct" && tokens.get_text(i + 2) == "{" {
            let body = &tokens[i + 3..tokens.find_closing_bracket(i + 2).unwrap_or(i + 3)];
            let members =
                body.split_top_level(";").into_iter().filter(|member| !member.is_empty()).flat_map(|member| {
                    let element_size = size_of(member.get_text(0));
                    let get_declarator_size = |name: &[Token]| {
                        (0..name.len()).map(|i| get_array_length(name, i)).fold(element_size, u64::saturating_mul)
                    };
                    member.split_top_level(",").into_iter().map(get_declarator_size).collect::<Vec<_>>()
                });
            let size = members.fold(0, u64::saturating_add);
            sizes.insert(tokens.get_text(i + 1), size);
            size
        } else if let Some(size) = sizes.get(&*token.text) {
            size.saturating_mul(get_array_length(tokens, i + 1).max(get_array_length(tokens, i + 2)))
        } else {
            1
        };
        if size > MAX_GLSL_STRUCT_VALUES {
            return Err(token.create_error(tr!(
                "this holds more than {MAX_GLSL_STRUCT_VALUES} values",
                "これに含まれる値が {MAX_GLSL_STRUCT_VALUES} 個を超えています"
            )));
        }
    }
    Ok(())
}
