//! Diagnoses undeclared identifiers and calls that match no overload. Suggests only names that are valid in that
//! position.

use super::{
    formatting::{create_insertion_fix, restore_user_names},
    macros,
};
use crate::shader::{
    Location, TextDiagnostic,
    glsl::{
        entry_point::MAIN_IMAGE_SIGNATURE,
        inputs,
        items::is_type,
        tokens::{Token, TokenKind, TokenSliceExt},
    },
    source::text::{find_closest_match, format_suggestion},
    symbols::{builtins::get_glsl_symbols, symbol::SymbolKind},
};

/// Maximum number of user-defined overloads that a hint lists.
const MAX_LISTED_SIGNATURES: usize = 4;

pub(super) fn diagnose_undeclared_name(word: &str, tokens: &[Token], error_index: usize, text: &str) -> TextDiagnostic {
    let error = TextDiagnostic::new_error(tr!("`{word}` is not declared", "`{word}` は宣言されていません"));
    let previous_text = tokens.get_text(error_index.wrapping_sub(1));
    let is_loop_counter = previous_text == "(" && tokens.get_text(error_index.wrapping_sub(2)) == "for";
    let starts_statement = is_loop_counter || matches!(previous_text, ";" | "{" | "}" | ")" | "else");
    let is_assigned = starts_statement && tokens.get_text(error_index + 1) == "=";
    if tokens.get(error_index + 1).is_some_and(|next| matches!(next.kind, TokenKind::Word | TokenKind::Number)) {
        let structs =
            tokens.windows(2).filter(|pair| pair[0].text == "struct").map(|pair| restore_user_names(&pair[1].text));
        return suggest_similar_name(
            error,
            word,
            structs.chain(list_builtin_names(&[SymbolKind::Type, SymbolKind::Keyword])),
        );
    }
    if let Some(name) = (0..tokens.len())
        .filter(|&i| is_declared_name(tokens, i) && restore_user_names(tokens.get_text(i)) == word)
        .min_by_key(|i| i.abs_diff(error_index))
        && let Some(span) = tokens[name].span.as_ref().filter(|_| !is_assigned && tokens.get_text(name + 1) != "(")
    {
        let line = Location::from_offset(span.start, text).line;
        return error.with_hint(if name > error_index {
            tr!(
                "`{word}` is declared only on line {line}. Declare it before it is used.",
                "`{word}` が宣言されるのは {line} 行目です。使う前に宣言してください。"
            )
        } else {
            tr!(
                "The `{word}` of line {line} lives only in its own function or braces. Declare it outside them, or pass it on as a parameter.",
                "{line} 行目の `{word}` は、その関数や波かっこの中でしか使えません。その外で宣言するか、引数として渡してください。"
            )
        });
    }
    if inputs::is_input(word) && !is_assigned {
        return error.with_hint(tr!(
            "Declare it at the top as a `uniform`, as in `uniform float time;` or `uniform vec2 resolution;`.",
            "`uniform float time;` や `uniform vec2 resolution;` のように、先頭で `uniform` として宣言してください。"
        ));
    }

    let mut names = list_variables_in_scope(tokens, error_index);
    names.extend(
        list_macro_names(text)
            .chain(list_builtin_names(&[SymbolKind::Variable]))
            .chain(["true".into(), "false".into()]),
    );
    if starts_statement && tokens.get_text(error_index + 1) == ";" {
        names.extend(["break", "continue", "return", "discard"].map(String::from));
    }
    let error = suggest_similar_name(error, word, names.into_iter());
    if !is_assigned {
        let declaration_hint = tr!(
            "Declare it first, with its type, as in `float {word} = 1.0;`.",
            "`float {word} = 1.0;` のように、型を付けて先に宣言してください。"
        );
        return TextDiagnostic { hint: error.hint.clone().or(Some(declaration_hint)), ..error };
    }
    let inferred_type = infer_value_type(tokens, error_index + 2, is_loop_counter);
    let ty = inferred_type.as_deref().unwrap_or("float");
    let declaration_hint = tr!(
        "A new variable starts with its type, as in `{ty} {word} = ...`.",
        "新しい変数は、`{ty} {word} = ...` のように型から書き始めます。"
    );
    let is_certain = inferred_type.is_some() && error.hint.is_none() && !matches!(previous_text, ")" | "else");
    let start = tokens[error_index].span.clone().filter(|span| is_certain && text[span.clone()] == *word);
    let fix = start.map(|span| create_insertion_fix(span.start, &format!("{ty} ")));
    let hint = error.hint.iter().cloned().chain([declaration_hint]).collect::<Vec<_>>().join(" ");
    TextDiagnostic { fix, ..error.with_hint(hint) }
}

/// Whether token `i` is the name that follows the type in a declaration.
fn is_declared_name(tokens: &[Token], i: usize) -> bool {
    let is_word = |i: usize| tokens.get(i).is_some_and(|token| token.kind == TokenKind::Word);
    is_word(i)
        && is_word(i.wrapping_sub(1))
        && !matches!(
            tokens.get_text(i - 1),
            "return" | "else" | "do" | "case" | "const" | "in" | "out" | "inout" | "struct"
        )
        && !is_word(i + 1)
}

/// An identifier after a comma counts as declared, even if the comma is not in a declarator list.
fn list_variables_in_scope(tokens: &[Token], error_index: usize) -> Vec<String> {
    let (mut names, mut scope_starts, mut parameters_start) = (Vec::new(), Vec::new(), 0);
    for (i, token) in tokens[..error_index].iter().enumerate() {
        let previous_text = tokens.get_text(i.wrapping_sub(1));
        let is_listed =
            previous_text == "," && token.kind == TokenKind::Word && matches!(tokens.get_text(i + 1), "=" | "," | ";");
        match &*token.text {
            "(" if scope_starts.is_empty() => parameters_start = names.len(),
            // A function's parameters go out of scope with its body.
            "{" => scope_starts.push(if scope_starts.is_empty() && previous_text == ")" {
                parameters_start
            } else {
                names.len()
            }),
            "}" => names.truncate(scope_starts.pop().unwrap_or(names.len())),
            _ if token.span.is_some()
                && tokens.get_text(i + 1) != "("
                && (is_listed || is_declared_name(tokens, i)) =>
            {
                names.push(restore_user_names(&token.text));
            }
            _ => {}
        }
    }
    names
}

/// Infers the type of a value that is a single literal, constructor call or call to a user function.
fn infer_value_type(tokens: &[Token], start: usize, is_loop_counter: bool) -> Option<String> {
    let first = tokens.get(start)?;
    if first.kind == TokenKind::Number && tokens.get_text(start + 1) == ";" {
        return Some(if is_loop_counter && !first.text.contains('.') { "int" } else { "float" }.into());
    }
    let is_one_call =
        tokens.get_text(start + 1) == "(" && tokens.get_text(tokens.find_closing_bracket(start + 1)? + 1) == ";";
    let find_result_type =
        || match find_function_declarations(tokens, &restore_user_names(&first.text)).collect::<Vec<_>>()[..] {
            [name] => Some(restore_user_names(tokens.get_text(name - 1))),
            _ => matches!(&*first.text, "length" | "distance" | "dot").then(|| "float".into()),
        };
    if is_type(&first.text) { Some(first.text.to_string()) } else { find_result_type() }.filter(|_| is_one_call)
}

/// Returns the token index of `name` in each of its user definitions and prototypes.
fn find_function_declarations<'a>(tokens: &'a [Token], name: &'a str) -> impl Iterator<Item = usize> + 'a {
    (0..tokens.len()).filter(move |&i| {
        tokens.get_text(i + 1) == "("
            && is_declared_name(tokens, i)
            && tokens[i].span.is_some()
            && restore_user_names(tokens.get_text(i)) == name
    })
}

/// Diagnoses a call at token `error_index` that matches no function.
pub(super) fn diagnose_unmatched_call(word: &str, tokens: &[Token], error_index: usize, text: &str) -> TextDiagnostic {
    let (earlier, later): (Vec<_>, Vec<_>) =
        find_function_declarations(tokens, word).partition(|&name| name < error_index);
    let format_signature = |&name: &usize| {
        let head = &tokens[name - 1..=tokens.find_closing_bracket(name + 1)?];
        let words: Vec<_> = head.iter().map(|token| restore_user_names(&token.text)).collect();
        Some(words.join(" ").replace(" ( ", "(").replace(" )", ")").replace(" ,", ","))
    };
    let mut signatures: Vec<_> = earlier.iter().take(MAX_LISTED_SIGNATURES).filter_map(format_signature).collect();
    signatures.dedup();
    let builtins =
        get_glsl_symbols().iter().filter(|symbol| symbol.kind == SymbolKind::Function && symbol.name == word);
    signatures.extend(builtins.map(|symbol| symbol.signature.clone()));
    if word == "mainImage" && tokens.get_text(error_index + 2).starts_with("marchpad_") {
        let error = TextDiagnostic::new_error(crate::shader::interface::entry_point::format_signature_error(word));
        return error.with_hint(tr!("Write {MAIN_IMAGE_SIGNATURE}.", "{MAIN_IMAGE_SIGNATURE} と書いてください。"));
    }
    if !signatures.is_empty() {
        let error = TextDiagnostic::new_error(tr!(
            "there is no function `{word}` that takes these arguments",
            "この引数を受け取る関数 `{word}` はありません"
        ));
        let signature_list = signatures.join(tr_static!("` or `", "`、`"));
        return error.with_hint(tr!(
            "It is `{signature_list}`. Check how many arguments there are, and their types.",
            "この関数は `{signature_list}` です。引数の数と型を確かめてください。"
        ));
    }
    if !later.is_empty() {
        let error = tr!("`{word}` is called before it is defined", "`{word}` が、定義より前で呼び出されています");
        return TextDiagnostic::new_error(error).with_hint(tr_static!(
            "GLSL reads from the top, so move it above the function that calls it.",
            "GLSL は上から順に読まれます。呼び出す側の関数より上に移動してください。"
        ));
    }
    let error = TextDiagnostic::new_error(tr!(
        "there is no function `{word}` that matches this call",
        "この呼び出しに合う関数 `{word}` はありません"
    ));
    let user_functions = (0..error_index)
        .filter(|&i| tokens.get_text(i + 1) == "(" && is_declared_name(tokens, i) && tokens[i].span.is_some());
    let has_block = tokens.find_closing_bracket(error_index + 1).is_some_and(|close| tokens.get_text(close + 1) == "{");
    let keywords = ["if", "while", "switch"].into_iter().filter(|_| has_block).map(String::from);
    let names =
        user_functions.map(|i| restore_user_names(tokens.get_text(i))).chain(list_macro_names(text)).chain(keywords);
    let error =
        suggest_similar_name(error, word, names.chain(list_builtin_names(&[SymbolKind::Function, SymbolKind::Type])));
    let definition_hint = tr!(
        "If it is not one of GLSL's own, define it above this function.",
        "GLSL の組み込み関数でなければ、この関数より上で定義してください。"
    );
    TextDiagnostic { hint: error.hint.clone().or(Some(definition_hint)), ..error }
}

fn list_builtin_names(kinds: &[SymbolKind]) -> impl Iterator<Item = String> {
    get_glsl_symbols().iter().filter(|symbol| kinds.contains(&symbol.kind)).map(|symbol| symbol.name.clone())
}

fn list_macro_names(text: &str) -> impl Iterator<Item = String> {
    macros::list_definitions(text).into_iter().map(|line| line.get_text(0).to_owned())
}

fn suggest_similar_name(error: TextDiagnostic, word: &str, names: impl Iterator<Item = String>) -> TextDiagnostic {
    let names: Vec<_> = names.collect();
    let suggestion = find_closest_match(word, names.iter().map(String::as_str));
    TextDiagnostic { hint: suggestion.map(|(name, _)| format_suggestion(name)), ..error }
}
