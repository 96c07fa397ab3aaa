//! Hints for missing or extra `;`, `,` and brackets. naga reports these late, so the span moves to the cause.

use naga::keywords::wgsl::RESERVED;

use super::{ErrorContext, Hint, abbreviate_code, expression::Expression};
use crate::shader::source::syntax::{Item, Syntax, TokenKind};

pub(super) fn diagnose_missing_semicolon(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let starts_statement =
        matches!(context.get_token_text(), "" | "}" | "let" | "var" | "const" | "return" | "if" | "for" | "fn");
    let on_new_line =
        syntax.starts_line(error_token) && (syntax.is_word(error_token) || context.get_token_text() == "@");
    if !context.message_contains("expected `;`") || !(starts_statement || on_new_line) {
        return None;
    }
    let last = error_token.checked_sub(1)?;
    let hint = Hint::new(tr_static!("This statement lacks its `;`.", "この文の終わりに `;` がありません。"))
        .with_span(syntax.get_token_span(last));
    Some(hint.with_insert_fix(";", [syntax.insert_after(last, ";")]))
}

/// Returns the width of `indent` in columns, counting a tab as four.
fn get_indent_width(indent: &str) -> usize {
    indent.len() + 3 * indent.matches('\t').count()
}

/// Uses indentation to find the unclosed `{`, and the first token after the end of its block.
fn find_unclosed_brace(syntax: &Syntax, item: &Item) -> Option<(usize, usize)> {
    // For each open brace: its token, the indent of its statement, and whether its block is indented.
    let mut open_braces: Vec<(usize, usize, bool)> = Vec::new();
    let mut indent = 0;
    for i in item.tokens.clone() {
        if syntax.starts_line(i) {
            let line_indent = get_indent_width(syntax.get_indent(i));
            if let Some(&(brace, outer_indent, is_indented)) = open_braces.last() {
                let is_outside_block =
                    if syntax.get_text(i) == "}" { line_indent < outer_indent } else { line_indent <= outer_indent };
                if is_outside_block && is_indented {
                    return Some((brace, i));
                }
            }
            if matches!(syntax.get_previous_text(i), "" | ";" | "{" | "}") {
                indent = line_indent;
            }
        }
        match syntax.get_text(i) {
            "{" => open_braces.push((
                i,
                indent,
                !syntax.starts_line(i + 1) || get_indent_width(syntax.get_indent(i + 1)) > indent,
            )),
            "}" => drop(open_braces.pop()),
            _ => {}
        }
    }
    open_braces.last().map(|&(brace, ..)| (brace, item.tokens.end))
}

pub(super) fn diagnose_unclosed_brace(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let last_parsed = context
        .token
        .checked_sub(1)
        .filter(|_| matches!(syntax.get_previous_text(context.token), ";" | "{" | "}" | ","))?;
    let item = syntax.find_item_at(last_parsed).filter(|item| syntax.count_open_braces(item.tokens.clone()) > 0)?;
    let (brace, block_end) = find_unclosed_brace(syntax, item).filter(|&(_, block_end)| block_end <= context.token)?;
    let is_next_item = matches!(context.get_token_text(), "" | "fn" | "struct" | "else")
        || get_indent_width(syntax.get_indent(context.token)) == 0;
    let is_nested_function = context.get_token_text() == "fn" && syntax.count_open_braces(0..syntax.tokens.len()) == 0;
    if is_nested_function || !is_next_item && syntax.get_previous_text(context.token) != "}" {
        return None;
    }
    let last = block_end - 1;
    let edit = if syntax.find_line_end(brace) > last && last > brace {
        syntax.insert_after(last, " }")
    } else {
        // Inserts after any comment on the last line, because it may be an annotation.
        let end = syntax.get_token_span(last).end;
        let gap = &syntax.text[end..syntax.get_token_span(block_end).start];
        let line_end = end + gap.find(['\r', '\n']).filter(|_| !gap.contains("/*")).unwrap_or(0);
        (line_end..line_end, format!("\n{}}}", syntax.get_indent(syntax.find_statement(brace).start)))
    };
    let hint = Hint::new(tr!(
        "The `{{` on line {} is never closed. Add `}}` after this.",
        "{} 行目の `{{` が閉じられていません。この後に `}}` を追加してください。",
        syntax.get_line_number(brace)
    ));
    Some(
        hint.with_cause(tr_static!("a `}` is missing", "`}` が足りません"))
            .with_span(syntax.get_token_span(last))
            .with_insert_fix("}", [edit]),
    )
}

/// Diagnoses an unmatched parenthesis or square bracket.
pub(super) fn diagnose_unbalanced_bracket(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let mut open_brackets = Vec::new();
    for i in context.statement.start..error_token {
        match syntax.get_text(i) {
            "(" | "[" => open_brackets.push(i),
            ")" | "]" => drop(open_brackets.pop()),
            _ => {}
        }
    }
    let found = context.get_token_text();
    let Some(&bracket) = open_brackets.last() else {
        let is_unmatched = matches!(found, ")" | "]") && syntax.get_matching_bracket(error_token).is_none();
        return is_unmatched.then(|| {
            Hint::new(tr!(
                "Nothing opens this `{found}`. Remove it, or add its opening bracket.",
                "この `{found}` に対応する開きかっこがありません。削除するか、開きかっこを追加してください。"
            ))
        });
    };
    let (opener, closer) = if syntax.get_text(bracket) == "(" { ("(", ")") } else { ("[", "]") };
    if matches!(found, ")" | "]") && found != closer {
        return Some(
            Hint::new(tr!("A `{opener}` is closed by `{closer}`.", "`{opener}` は `{closer}` で閉じます。"))
                .with_replacement(syntax.get_token_span(error_token), closer),
        );
    }
    let has_ended = matches!(found, ";" | "{" | "}" | "" | "let" | "var" | "return")
        || syntax.get_lenient_operator(error_token) == "->";
    if !has_ended || context.message_contains("expected expression") {
        return None;
    }
    let hint = Hint::new(tr!(
        "This `{opener}` is never closed. Add `{closer}` where it should end.",
        "この `{opener}` が閉じられていません。閉じたい場所に `{closer}` を追加してください。"
    ))
    .with_span(syntax.get_token_span(bracket));
    // With an operator or a nested call, the position of the closing bracket is ambiguous.
    let is_unambiguous = (bracket + 1..error_token).all(|i| {
        syntax.get_lenient_operator(i).is_empty() && syntax.get_text(i) != "("
            || matches!(syntax.get_previous_text(i), "(" | ",")
    });
    let is_condition = matches!(syntax.get_previous_text(bracket), "if" | "while")
        && (bracket + 1..error_token).all(|i| syntax.get_text(i) != "(");
    let edit = (open_brackets.len() == 1 && (is_unambiguous || is_condition))
        .then(|| syntax.insert_after(error_token - 1, closer));
    Some(hint.with_insert_fix(closer, edit))
}

/// Diagnoses a statement or a `}` at module scope.
pub(super) fn diagnose_code_outside_function(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    if !context.message_contains("expected global item") {
        return None;
    }
    if syntax.count_open_braces(0..syntax.tokens.len()) >= 0 {
        return Some(Hint::new(tr_static!(
            "Outside a function, a line starts with `fn`, `const`, `struct` or `var<private>`. Statements go inside a function, and comments after `//`.",
            "関数の外の行は、`fn`、`const`、`struct`、`var<private>` のどれかで始めます。文は関数の中に、メモは `//` の後に書いてください。"
        )));
    }
    let previous = syntax.find_item_at(error_token.saturating_sub(1)).filter(|item| syntax.get_keyword(item) == "fn");
    let premature_end = previous.map(|item| item.tokens.end - 1).filter(|&end| !syntax.get_indent(end).is_empty());
    Some(match premature_end {
        Some(end) => Hint::new(tr_static!(
            "This `}` ends the function too soon. Remove it, or add the `{` that it was meant to close.",
            "この `}` で、関数が途中で終わっています。削除するか、対応する `{` を追加してください。"
        ))
        .with_cause(tr_static!("there is a `}` too many", "`}` が 1 つ多すぎます"))
        .with_span(syntax.get_token_span(end)),
        None if context.get_token_text() == "}" => Hint::new(tr_static!(
            "Nothing opens this `}`. Remove it.",
            "この `}` に対応する `{` がありません。削除してください。"
        ))
        .with_remove_fix(syntax, error_token..error_token + 1),
        None => Hint::new(tr_static!(
            "This is outside any function. Look for a `}` too many above it.",
            "ここは関数の外です。これより上に余分な `}` がないか探してください。"
        )),
    })
}

/// Diagnoses two adjacent values with no separator, or an operator with no right operand.
pub(super) fn diagnose_missing_separator(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let (previous, found) = (syntax.get_previous_text(error_token), context.get_token_text());
    if context.message_contains("expected expression") {
        return Some(
            Hint::new(tr!("A value is missing after this `{previous}`.", "この `{previous}` の後に値がありません。"))
                .with_span(syntax.get_token_span(error_token.checked_sub(1)?)),
        );
    }
    let start = context.statement.start;
    if let Some(value) = Expression::parse_exact(syntax, context.statement.clone())
        .filter(|_| !RESERVED.contains(&syntax.get_text(start)))
    {
        let code = abbreviate_code(value.get_source_text(syntax));
        let is_last =
            syntax.find_function_at(error_token).is_some_and(|item| item.tokens.end <= context.statement.end + 2);
        let hint = if is_last {
            let semicolon =
                (syntax.get_text(value.tokens.end) != ";").then(|| syntax.insert_after(value.tokens.end - 1, ";"));
            Hint::new(tr!(
                "To give this as the result, write `return {code};`.",
                "これを結果として返すには、`return {code};` と書きます。"
            ))
            .with_insert_fix("return", [syntax.insert_before(start, "return ")].into_iter().chain(semicolon))
        } else {
            Hint::new(tr!(
                "A value alone does nothing. Store it, as in `let name = {code};`, or assign with `=`.",
                "値だけを書いても何も起きません。`let name = {code};` のように名前を付けるか、`=` で代入してください。"
            ))
        };
        return Some(hint.with_span(value.get_span(syntax)));
    }
    let left = Expression::parse_operand_before(syntax, error_token).filter(|_| !RESERVED.contains(&previous))?;
    let right = Expression::parse_operand(syntax, error_token)
        .filter(|_| syntax.get_lenient_operator(error_token).is_empty())?;
    let (left_code, right_code) =
        (abbreviate_code(left.get_source_text(syntax)), abbreviate_code(right.get_source_text(syntax)));
    let hint = if syntax.has_kind(error_token - 1, TokenKind::Number)
        && syntax.get_token_span(error_token - 1).end == syntax.get_token_span(error_token).start
        && !syntax.has_kind(error_token, TokenKind::Number)
    {
        if matches!(found, "F" | "U" | "L" | "lf" | "LF" | "d")
            && context.types.scope.get_declaration(error_token).is_none()
        {
            let replacement = if found == "U" { format!("{previous}u") } else { previous.into() };
            return Some(
                Hint::new(tr!(
                    "WGSL writes this number as `{replacement}`.",
                    "WGSL では、この数は `{replacement}` と書きます。"
                ))
                .with_replacement(syntax.get_span(error_token - 1..error_token + 1), &replacement),
            );
        }
        Hint::new(tr!(
            "To multiply, write `{left_code} * {right_code}`.",
            "掛け算は `{left_code} * {right_code}` と書きます。"
        ))
        .with_insert_fix("*", [syntax.insert_after(error_token - 1, " * ")])
    } else if context.message_contains("expected `;`") && is_in_for_header(syntax, error_token) {
        let hint = Hint::new(tr_static!(
            "The three parts of a `for` have a `;` between them.",
            "`for` の 3 つの部分は `;` で区切ります。"
        ))
        .with_span(syntax.get_token_span(error_token - 1));
        return Some(hint.with_insert_fix(";", [syntax.insert_after(error_token - 1, ";")]));
    } else if context.message_contains("expected `;`") || context.message_contains("expected `{`") {
        Hint::new(tr!(
            "An operator is missing between `{left_code}` and `{right_code}`.",
            "`{left_code}` と `{right_code}` の間に演算子がありません。"
        ))
    } else if syntax.starts_line(error_token)
        && syntax.iter_top_level(error_token..context.statement.end).any(|i| syntax.get_text(i) == ")")
    {
        let hint = Hint::new(tr_static!("This line lacks its `,`.", "この行の終わりに `,` がありません。"))
            .with_span(syntax.get_token_span(error_token - 1));
        return Some(hint.with_insert_fix(",", [syntax.insert_after(error_token - 1, ",")]));
    } else {
        Hint::new(tr!(
            "A `,` or an operator is missing between `{left_code}` and `{right_code}`.",
            "`{left_code}` と `{right_code}` の間に、`,` か演算子が必要です。"
        ))
    };
    Some(hint.with_span(syntax.get_span(left.tokens.start..right.tokens.end)))
}

fn is_in_for_header(syntax: &Syntax, token: usize) -> bool {
    let keyword = (0..token).rfind(|&i| matches!(syntax.get_text(i), "for" | "{" | "}"));
    keyword.is_some_and(|keyword| syntax.get_text(keyword) == "for" && token < syntax.skip_token_tree(keyword + 1))
}
