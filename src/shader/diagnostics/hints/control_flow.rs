//! Hints for `if`, loops and `switch` written in the syntax of other languages.

use super::{Edit, ErrorContext, Hint, expression::Expression};
use crate::shader::source::syntax::{Syntax, TokenKind};

pub(super) fn diagnose_missing_braces(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    if !context.message_contains("expected `{`") {
        return None;
    }
    // The semicolons in a `for` header do not end a statement.
    let start = syntax
        .find_statement(
            syntax
                .get_matching_bracket(error_token.checked_sub(1)?)
                .unwrap_or(error_token - 1)
                .min(error_token - 1)
                .saturating_sub(1),
        )
        .start;
    let start = if syntax.get_previous_text(error_token) == "else" { error_token - 1 } else { start };
    let keyword = syntax.get_text(start);
    if matches!(keyword, "case" | "default") {
        return Some(Hint::new(tr_static!(
            "Each `case` has its own braces, and needs no `break`: `case 1: { ... }`.",
            "`case 1: { ... }` のように、`case` ごとに波かっこを付けます。`break` は必要ありません。"
        )));
    }
    if !matches!(keyword, "if" | "else" | "for" | "while")
        || syntax.get_lenient_operator(error_token) == "="
        || matches!(context.get_token_text(), ")" | "?" | "and" | "or")
    {
        return None;
    }
    let header = syntax.get_span(start..error_token);
    if matches!(context.get_token_text(), ";" | ":" | "then") && syntax.get_text(error_token + 1) == "{" {
        return Some(
            Hint::new(tr!(
                "Remove this `{}`: the braces follow at once.",
                "この `{}` を削除してください。すぐ後に波かっこを続けます。",
                context.get_token_text()
            ))
            .with_remove_fix(syntax, error_token..error_token + 1),
        );
    }
    if keyword == "else"
        && error_token == start + 1
        && syntax.get_text(error_token) == "("
        && syntax.get_text(syntax.skip_token_tree(error_token)) == "{"
    {
        return Some(
            Hint::new(tr_static!(
                "An `else` takes no condition. Write `else if`.",
                "`else` に条件は付けられません。`else if` と書いてください。"
            ))
            .with_replacement(syntax.get_token_span(start), "else if"),
        );
    }
    let hint = Hint::new(tr!(
        "WGSL needs braces after `{keyword}`, even around one statement: `{{ ... }}`.",
        "WGSL では、文が 1 つだけでも `{keyword}` の後に波かっこ `{{ ... }}` が必要です。"
    ))
    .with_span(header);
    if syntax.count_open_braces(0..syntax.tokens.len()) < 0 {
        return Some(hint.with_insert_fix("{", [syntax.insert_after(error_token - 1, " {")]));
    }
    let mut edits = Vec::new();
    let end = wrap_body(syntax, start, error_token, &mut edits);
    let is_branch = keyword == "if" || syntax.get_text(start + 1) == "if";
    let statement_end = if is_branch { end.and_then(|end| wrap_else(syntax, start, end, &mut edits)) } else { end };
    Some(
        hint.with_fix(tr_static!("Add the braces", "波かっこを追加"), statement_end.map(|_| edits).unwrap_or_default()),
    )
}

/// Adds braces around the statement at token `body`, and around nested bodies. Returns the index of the next token.
fn wrap_body(syntax: &Syntax, keyword: usize, body: usize, edits: &mut Vec<Edit>) -> Option<usize> {
    const MAX_EDITS: usize = 200;
    if syntax.get_text(body) == "{" {
        return syntax.get_matching_bracket(body).map(|close| close + 1);
    }
    (edits.len() < MAX_EDITS && !matches!(syntax.get_text(body), ":" | ";" | "}")).then_some(())?;
    edits.push(syntax.insert_after(body - 1, " {"));
    let end = match syntax.get_text(body) {
        "if" | "for" | "while" => wrap_statement(syntax, body, edits)?,
        _ => {
            // A word that starts a line directly after a value indicates a missing `;`.
            let follows_value = |i: usize| {
                !syntax.has_kind(i - 1, TokenKind::Symbol) || matches!(syntax.get_previous_text(i), ")" | "]")
            };
            let starts_next_statement =
                |i| syntax.get_text(i) == "}" || syntax.is_word(i) && syntax.starts_line(i) && follows_value(i);
            let end = (body + 1..syntax.tokens.len()).find(|&i| {
                syntax.get_previous_text(i) == ";" || syntax.get_text(i) == "{" || starts_next_statement(i)
            })?;
            (syntax.get_text(end) != "{" || syntax.get_previous_text(end) == ";").then_some(())?;
            edits.extend((syntax.get_previous_text(end) != ";").then(|| syntax.insert_after(end - 1, ";")));
            end
        }
    };
    let closing = if syntax.starts_line(body) { format!("\n{}}}", syntax.get_indent(keyword)) } else { " }".into() };
    edits.push(syntax.insert_after(end - 1, closing));
    Some(end)
}

fn wrap_statement(syntax: &Syntax, keyword: usize, edits: &mut Vec<Edit>) -> Option<usize> {
    let body = match syntax.get_text(keyword) {
        "for" => syntax.get_matching_bracket(keyword + 1)? + 1,
        _ => Expression::parse(syntax, keyword + 1)?.tokens.end,
    };
    let end = wrap_body(syntax, keyword, body, edits)?;
    if syntax.get_text(keyword) == "if" { wrap_else(syntax, keyword, end, edits) } else { Some(end) }
}

fn wrap_else(syntax: &Syntax, keyword: usize, token: usize, edits: &mut Vec<Edit>) -> Option<usize> {
    match (syntax.get_text(token), syntax.get_text(token + 1)) {
        ("else", "if") => wrap_statement(syntax, token + 1, edits),
        ("else", _) => wrap_body(syntax, keyword, token + 1, edits),
        _ => Some(token),
    }
}

pub(super) fn diagnose_for_header(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let hint = Hint::new(tr_static!(
        "A counting loop is written `for (var i = 0; i < 10; i++) { ... }`.",
        "回数を数えるループは、`for (var i = 0; i < 10; i++) { ... }` のように書きます。"
    ));
    if syntax.get_previous_text(error_token) == "for" {
        let open = (error_token..).find(|&i| matches!(syntax.get_text(i), "{" | "}" | ""))?;
        let semicolons = (error_token..open).filter(|&i| syntax.get_text(i) == ";").count();
        let edits = [syntax.insert_before(error_token, "("), syntax.insert_after(open - 1, ")")];
        return Some(
            hint.with_span(syntax.get_span(error_token - 1..open)).with_fix(
                tr_static!("Add the brackets", "かっこを追加"),
                edits.into_iter().filter(|_| semicolons == 2),
            ),
        );
    }
    let start = context.statement.start;
    let is_first_clause = syntax.get_previous_text(start) == "(" && syntax.get_text(start.wrapping_sub(2)) == "for";
    if is_first_clause
        && syntax.get_text(context.statement.end) == ")"
        && super::declarations::Declarator::parse(context, start).is_none()
    {
        return Some(hint);
    }
    let is_last_clause =
        syntax.get_matching_bracket(context.statement.end).is_some_and(|open| syntax.get_previous_text(open) == "for");
    (is_last_clause && context.get_token_text() == "," && context.message_contains("expected `)`")).then(|| {
        Hint::new(tr_static!(
            "A `for` takes one update. Move the others to the end of its body.",
            "`for` に書ける更新は 1 つだけです。残りはループ本体の最後へ移してください。"
        ))
        .with_span(syntax.get_span(context.statement.clone()))
    })
}

/// Diagnoses `elif`, a misplaced `else` and `do ... while`.
pub(super) fn diagnose_unsupported_statement(context: &ErrorContext) -> Option<Hint> {
    let (syntax, start) = (context.syntax, context.statement.start);
    match syntax.get_text(start) {
        "elif" | "elseif" | "elsif" if syntax.get_previous_text(start) == "}" => Some(
            Hint::new(tr_static!("WGSL writes this as `else if`.", "WGSL では `else if` と書きます。"))
                .with_replacement(syntax.get_token_span(start), "else if"),
        ),
        "else" if context.token == start => {
            let hint = Hint::new(tr_static!(
                "An `else` must come right after the `}` of an `if`.",
                "`else` は、`if` の `}` の直後に書きます。"
            ));
            let has_extra_semicolon =
                syntax.get_previous_text(start) == ";" && syntax.get_text(start.wrapping_sub(2)) == "}";
            Some(hint.with_fix(
                tr_static!("Remove the `;`", "`;` を削除"),
                has_extra_semicolon.then(|| syntax.delete_tokens(start - 1..start)),
            ))
        }
        "do" if syntax.get_text(start + 1) == "{" => {
            let hint = Hint::new(tr_static!(
                "WGSL has no `do`. Write `loop { ... continuing { break if !(condition); } }`.",
                "WGSL に `do` はありません。`loop { ... continuing { break if !(条件); } }` と書いてください。"
            ));
            let edits = syntax
                .get_matching_bracket(start + 1)
                .filter(|&close| syntax.get_text(close + 1) == "while")
                .and_then(|close| {
                    let condition = Expression::parse(syntax, close + 2)
                        .filter(|expression| syntax.get_text(expression.tokens.end) == ";")?;
                    let (inner, outer) =
                        (syntax.get_statement_separator(start + 2), syntax.get_statement_separator(close));
                    let tail = format!("continuing {{ break if !{}; }}{outer}}}", condition.format_as_operand(syntax));
                    let extra_indent = inner.strip_prefix(&outer).unwrap_or_default();
                    Some([
                        (syntax.get_token_span(start), "loop".into()),
                        (syntax.get_span(close..condition.tokens.end + 1), format!("{extra_indent}{tail}")),
                    ])
                });
            Some(hint.with_span(syntax.get_token_span(start)).with_rewrite_fix("loop", edits.into_iter().flatten()))
        }
        _ => None,
    }
}

pub(super) fn diagnose_jump_outside_loop(context: &ErrorContext) -> Option<Hint> {
    let text = tr!(
        "`{}` works only inside a loop's braces. To leave a function, write `return`.",
        "`{}` は、ループの波かっこの中でしか使えません。関数から抜けるには `return` と書きます。",
        context.get_token_text()
    );
    context.message_contains("is used outside of a `loop`").then(|| Hint::new(text))
}

pub(super) fn diagnose_missing_default(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let function =
        syntax.find_function_at(context.token).filter(|_| context.message_contains("missing a `default`"))?;
    let (keyword, close) = function.tokens.clone().filter(|&i| syntax.get_text(i) == "switch").find_map(|keyword| {
        let open = syntax.find_statement(keyword).end;
        let close = syntax.get_matching_bracket(open)?;
        syntax.iter_top_level(open + 1..close).all(|i| syntax.get_text(i) != "default").then_some((keyword, close))
    })?;
    let hint = Hint::new(tr_static!(
        "Every `switch` needs a `default`, even an empty one: `default: {}`.",
        "`switch` には必ず `default` が必要です。中身が空の `default: {}` でもかまいません。"
    ))
    .with_span(syntax.get_token_span(keyword));
    let first_case = syntax.find_statement(keyword).end + 1;
    Some(hint.with_insert_fix(
        "default",
        [syntax.insert_after(close - 1, format!("{}default: {{}}", syntax.get_statement_separator(first_case)))],
    ))
}
