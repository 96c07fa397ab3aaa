//! WGSL's behavior analysis, which naga implements only in part, and Tint's limit on nested statements.

use std::ops::Range;

use super::{insert_after, insert_before};
use crate::shader::{Edit, source::syntax::Syntax};

/// Tint counts each `else if` toward a nesting limit of 127.
const MAX_ELSE_COUNT: usize = 64;

/// Splits a long `if` chain into several, each of which runs only if the previous one took no branch.
pub(super) fn split_else_chains(syntax: &Syntax) -> Vec<Edit> {
    let mut edits = Vec::new();
    for keyword in
        syntax.find_occurrences("if").filter(|&token| !matches!(syntax.get_previous_text(token), "else" | "break"))
    {
        let statement = keyword..syntax.find_statement_end(keyword);
        let elses = syntax.iter_top_level(statement.clone()).filter(|&token| syntax.get_text(token) == "else");
        let splits: Vec<_> = elses.step_by(MAX_ELSE_COUNT).skip(1).collect();
        if splits.is_empty() {
            continue;
        }
        edits.push(insert_before(syntax, keyword, "{ var marchpad_part = 0;\n"));
        for (part, token) in (1..).zip(splits) {
            let code = format!("else {{ marchpad_part = {part}; }}\nif marchpad_part != {part} {{}} ");
            edits.push(insert_before(syntax, token, code));
        }
        edits.push(insert_after(syntax, statement.end - 1, " }"));
    }
    // A closing brace precedes the opening one of a statement that follows with no space between.
    edits.sort_by_key(|(_, code)| code.starts_with('{'));
    edits
}

/// WGSL rejects a loop that has no exit, even one that never runs.
pub(super) fn add_loop_exits(syntax: &Syntax) -> Vec<Edit> {
    let has_no_condition = |keyword: &usize| match syntax.get_text(*keyword) {
        "for" => (keyword + 2..syntax.skip_token_tree(keyword + 1))
            .any(|i| syntax.get_text(i) == ";" && syntax.get_text(i + 1) == ";"),
        word => word == "loop",
    };
    let bodies = (0..syntax.tokens.len()).filter(has_no_condition).filter_map(|keyword| find_body(syntax, keyword));
    bodies
        .filter(|body| {
            !body.clone().any(|token| syntax.get_text(token) == "return") && !has_own_break(syntax, body.clone())
        })
        .map(|body| insert_before(syntax, body.start, "if (false) { break; } "))
        .collect()
}

/// Appends a zero-value `return` to each function whose end WGSL considers reachable, as it does after `discard`.
pub(super) fn add_final_returns(syntax: &Syntax) -> Vec<Edit> {
    let functions = syntax.items.iter().filter(|item| syntax.get_keyword(item) == "fn");
    let edits = functions.filter_map(|function| {
        let body = find_body(syntax, function.keyword).filter(|body| !always_returns(syntax, body.clone()))?;
        let mut result_type =
            Some(syntax.skip_token_tree(function.keyword + 2)).filter(|&arrow| syntax.get_text(arrow) == "-")? + 2;
        while syntax.get_text(result_type) == "@" {
            result_type = if syntax.get_text(result_type + 2) == "(" {
                syntax.skip_token_tree(result_type + 2)
            } else {
                result_type + 2
            };
        }
        Some(insert_before(
            syntax,
            body.end,
            format!("    return {}();\n", syntax.get_source_text(result_type..body.start - 1)),
        ))
    });
    edits.collect()
}

/// Returns the tokens between the first pair of braces after `keyword`.
fn find_body(syntax: &Syntax, keyword: usize) -> Option<Range<usize>> {
    let open = syntax.iter_top_level(keyword..syntax.tokens.len()).find(|&token| syntax.get_text(token) == "{")?;
    Some(open + 1..syntax.get_matching_bracket(open)?)
}

/// Whether `tokens` contain a `break` that is not inside a nested loop or `switch`.
fn has_own_break(syntax: &Syntax, tokens: Range<usize>) -> bool {
    let get_next = |&token: &usize| match syntax.get_text(token) {
        "loop" | "for" | "while" | "switch" => Some(syntax.find_statement_end(token)),
        _ => Some(token + 1),
    };
    let mut visited = std::iter::successors(Some(tokens.start), get_next).take_while(|&token| token < tokens.end);
    visited.any(|token| syntax.get_text(token) == "break")
}

/// Whether `block` ends in `return` on every path. A loop never counts, because naga does not analyze loops.
fn always_returns(syntax: &Syntax, block: Range<usize>) -> bool {
    let do_all_blocks_return = |tokens: Range<usize>| {
        let mut opens = syntax.iter_top_level(tokens).filter(|&token| syntax.get_text(token) == "{");
        opens.all(|open| always_returns(syntax, open + 1..syntax.skip_token_tree(open) - 1))
    };
    let statements = syntax.split_statements(block).filter(|statement| syntax.get_text(statement.start) != ";");
    statements.last().is_some_and(|last| match syntax.get_text(last.start) {
        "return" => true,
        "{" => do_all_blocks_return(last),
        "if" => {
            let has_final_else =
                syntax.get_matching_bracket(last.end - 1).is_some_and(|open| syntax.get_previous_text(open) == "else");
            has_final_else && do_all_blocks_return(last)
        }
        "switch" => find_body(syntax, last.start)
            .is_some_and(|cases| !has_own_break(syntax, cases.clone()) && do_all_blocks_return(cases)),
        _ => false,
    })
}
