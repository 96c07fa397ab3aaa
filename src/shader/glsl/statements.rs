//! Token rewrites within one declaration or function, which work around limitations of glslang and naga.

use std::{collections::HashMap, ops::Range};

use super::{
    locals::add_zero_initializers,
    tokens::{self, Token, TokenKind, TokenSliceExt},
};
use crate::shader::limits::MAX_ARRAY_LENGTH;

/// Appends the span of each loop's keyword to `loop_spans`.
pub(super) fn rewrite_statements<'a>(
    tokens: &[Token<'a>],
    loop_spans: &mut Vec<Option<Range<usize>>>,
) -> Vec<Token<'a>> {
    mark_loops(&renumber_switch_cases(&add_zero_initializers(&cap_array_lengths(tokens))), loop_spans)
}

/// Only glslang can evaluate an array length, so each is clamped to one above the limit, which the translated WGSL then
/// fails.
fn cap_array_lengths<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let is_word = |i: usize| tokens.get(i).is_some_and(|token| token.kind == TokenKind::Word);
    let (mut capped, mut open) = (Vec::new(), Vec::new());
    // The bracket depth of the current declarator list.
    let mut declaration_depth = None;
    for (i, token) in tokens.iter().enumerate() {
        let second_last = i.wrapping_sub(2);
        if is_word(i) && is_word(i + 1) && !matches!(&*token.text, "return" | "else" | "do" | "case") {
            declaration_depth = Some(open.len());
        } else if token.text == ";" {
            declaration_depth = None;
        }
        if token.get_depth_delta() < 0 && open.pop() == Some(true) {
            capped.extend(tokens::synthesize_tokens(&format!("), {})", MAX_ARRAY_LENGTH + 1), token.span.as_ref()));
        }
        capped.push(token.clone());
        if token.get_depth_delta() > 0 {
            let is_declarator =
                declaration_depth == Some(open.len()) && (is_word(second_last) || tokens.get_text(second_last) == ",");
            let skip_brackets = || tokens.find_closing_bracket(i).unwrap_or(i) + 1;
            let is_length = token.text == "["
                && tokens.get_text(i + 1) != "]"
                && (is_declarator || is_word(skip_brackets()) || tokens.get_text(skip_brackets()) == "(");
            open.push(is_length);
            capped.extend(tokens::synthesize_tokens(if is_length { "min(int(" } else { "" }, token.span.as_ref()));
        }
    }
    capped
}

/// Inserts a store of the loop's index into each loop condition: naga drops SPIR-V line numbers, but keeps stores.
fn mark_loops<'a>(tokens: &[Token<'a>], loop_spans: &mut Vec<Option<Range<usize>>>) -> Vec<Token<'a>> {
    let mut insertions = HashMap::new();
    for (i, keyword) in tokens.iter().enumerate().filter(|(i, _)| tokens.get_text(i + 1) == "(") {
        let get_header = || &tokens[i + 2..tokens.find_closing_bracket(i + 1).unwrap_or(i + 2)];
        let (start, condition) = match &*keyword.text {
            "while" => (i + 2, get_header()),
            "for" => match get_header().split_top_level(";")[..] {
                [first, condition, _] => (i + 3 + first.len(), condition),
                _ => continue,
            },
            _ => continue,
        };
        // A declaration can't follow a comma.
        if condition.get_text(0) != "bool" || condition.get_text(1) == "(" {
            let default_condition = if condition.is_empty() && keyword.text == "for" { "true" } else { "" };
            let marker = format!("marchpad_loop = {}, {default_condition}", loop_spans.len());
            insertions.insert(start, tokens::synthesize_tokens(&marker, keyword.span.as_ref()));
            loop_spans.push(keyword.span.clone());
        }
    }
    let marked = tokens
        .iter()
        .enumerate()
        .flat_map(|(i, token)| insertions.remove(&i).into_iter().flatten().chain([token.clone()]));
    marked.collect()
}

/// naga mistranslates a `default` that falls through into a `case` or shares its body with one. Such a `switch` is
/// split in two: the first computes the index of the matching label, and the second switches on it, with no `default`.
fn renumber_switch_cases<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    // Replacements by start index: the end index, and the new tokens.
    let mut replacements = HashMap::new();
    for (i, keyword) in
        tokens.iter().enumerate().filter(|(i, word)| word.text == "switch" && tokens.get_text(i + 1) == "(")
    {
        let Some(open) =
            tokens.find_closing_bracket(i + 1).map(|close| close + 1).filter(|&open| tokens.get_text(open) == "{")
        else {
            continue;
        };
        let (close, mut depth) = (tokens.find_closing_bracket(open).unwrap_or(open), 0);
        let starts = (open..close).filter(|&position| {
            depth += tokens[position].get_depth_delta();
            depth == 1 && matches!(tokens.get_text(position), "case" | "default")
        });
        let labels: Vec<_> = starts
            .filter_map(|position| {
                Some(position..(position..close).take(64).find(|&end| tokens.get_text(end) == ":")? + 1)
            })
            .collect();
        let is_unsupported_default = |(index, label): (usize, &Range<usize>)| {
            tokens.get_text(label.start) == "default"
                && (index + 1 < labels.len() || tokens.get_text(label.start - 1) == ":")
        };
        if !labels.iter().enumerate().any(is_unsupported_default) {
            continue;
        }
        let synthesize_code = |text: &str| tokens::synthesize_tokens(text, keyword.span.as_ref());
        let mut head = [&synthesize_code("{"), &tokens[i..=open]].concat();
        for (number, label) in labels.into_iter().enumerate() {
            head.extend(
                [&tokens[label.clone()], &synthesize_code(&format!("marchpad_case = {number}; break;"))].concat(),
            );
            replacements.insert(label.start, (label.end, synthesize_code(&format!("case {number}:"))));
        }
        replacements.insert(i, (open + 1, [head, synthesize_code("} switch (marchpad_case) {")].concat()));
        replacements.insert(close, (close + 1, synthesize_code("}}")));
    }
    let (mut numbered, mut position) = (Vec::new(), 0);
    while let Some(token) = tokens.get(position) {
        let (next, replacement) = replacements.remove(&position).unwrap_or_else(|| (position + 1, vec![token.clone()]));
        numbered.extend(replacement);
        position = next;
    }
    numbered
}
