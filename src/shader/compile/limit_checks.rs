//! Rejects a WGSL source that exceeds a limit. The checks run on tokens, before naga can exhaust the stack or memory.

use std::collections::HashMap;

use crate::shader::{
    Diagnostic, Params, SourceSet, TextDiagnostic,
    interface::formula::Formula,
    limits::{
        MAX_ARRAY_LENGTH, MAX_ELSE_BRANCHES, MAX_EXPANDED_FILE_TOKENS, MAX_EXPANDED_ITEM_TOKENS, MAX_NESTING_DEPTH,
        MAX_OPERATORS, MAX_SOURCE_BYTES,
    },
    source::{
        member_counts::{LimitError, check_member_counts},
        syntax::Syntax,
    },
};

/// Limits the total size of all files.
pub(in crate::shader) fn check_length(sources: &SourceSet) -> Result<(), Diagnostic> {
    let byte_count: usize = sources.list_files().map(|(_, file)| file.text.len()).sum();
    if byte_count > MAX_SOURCE_BYTES {
        let message = tr!(
            "the shader has {} bytes; the limit is {} MiB",
            "シェーダーが {} バイトあります。上限は {} MiB です",
            byte_count,
            MAX_SOURCE_BYTES >> 20
        );
        return Err(Diagnostic::new_error(message));
    }
    Ok(())
}

pub(in crate::shader) fn check_limits(syntax: &Syntax) -> Result<(), TextDiagnostic> {
    check_depth(syntax)
        .and_then(|()| check_member_counts(syntax.iter_token_texts(), &[":"]))
        .map_err(|error| to_diagnostic(syntax, error))?;
    check_sizes(syntax)
}

/// Checks array lengths and expanded sizes only. A translation's nesting and member counts were checked on the GLSL.
pub(in crate::shader) fn check_sizes(syntax: &Syntax) -> Result<(), TextDiagnostic> {
    check_array_lengths(syntax).and_then(|()| check_expanded_size(syntax)).map_err(|error| to_diagnostic(syntax, error))
}

fn to_diagnostic(syntax: &Syntax, (token, message): LimitError) -> TextDiagnostic {
    TextDiagnostic::new_error(message).with_span(syntax.get_token_span(token))
}

/// The nesting depth of one kind of operator in the current expression.
#[derive(Clone, Copy, Default)]
struct OperatorDepth {
    current: usize,
    /// The maximum of `current` inside the innermost bracket.
    peak: usize,
}

impl OperatorDepth {
    fn set(&mut self, depth: usize) {
        *self = Self { current: depth, peak: self.peak.max(depth) };
    }

    /// Operators after a bracket nest around all of its contents. `outer` is the state at the opening bracket.
    fn close_bracket(&mut self, outer: Self) {
        self.current = outer.current.max(self.peak.saturating_sub(outer.current));
        self.peak = self.peak.max(outer.peak);
    }
}

/// Checks the depth of naga's syntax tree, in which operators, component accesses, template lists and `else` branches
/// nest as brackets do.
fn check_depth(syntax: &Syntax) -> Result<(), LimitError> {
    let mut outer_states = Vec::new();
    let (mut operators, mut accesses) = (OperatorDepth::default(), OperatorDepth::default());
    let (mut else_count, mut template_depth, mut operator_end) = (0, 0, 0);
    for i in 0..syntax.tokens.len() {
        let (outer_operators, outer_accesses, outer_else_count) = outer_states.last().copied().unwrap_or_default();
        match syntax.get_text(i) {
            _ if i < operator_end => {}
            opening @ ("(" | "[" | "{") => {
                if opening == "{" {
                    (operators, accesses) = Default::default();
                }
                outer_states.push((operators, accesses, else_count));
                (operators.peak, accesses) = (operators.current, OperatorDepth::default());
            }
            closing @ (")" | "]" | "}") => {
                outer_states.pop();
                else_count = outer_else_count;
                operators.close_bracket(outer_operators);
                accesses.set(accesses.peak.max(outer_accesses.current) + usize::from(closing == "]"));
                accesses.peak = accesses.peak.max(outer_accesses.peak);
                if closing == "}" {
                    (operators, accesses) = Default::default();
                }
            }
            separator @ ("," | ";") => {
                operators.set(outer_operators.current);
                accesses.set(0);
                template_depth *= usize::from(separator == ",");
            }
            "else" => else_count += 1,
            "if" if syntax.get_previous_text(i) != "else" => else_count = outer_else_count,
            "." => accesses.set(accesses.current + 1),
            "<" if syntax.opens_template(i) => template_depth += 1,
            ">" if template_depth > 0 => template_depth -= 1,
            _ => {
                let operator = syntax.get_operator(i);
                if !matches!(operator, "" | "=") {
                    operator_end = i + operator.len();
                    operators.set(operators.current + 1);
                    accesses.set(0);
                }
            }
        }
        if outer_states.len() > MAX_NESTING_DEPTH {
            return Err((
                i,
                tr!(
                    "brackets are nested more than {MAX_NESTING_DEPTH} deep",
                    "かっこの入れ子が {MAX_NESTING_DEPTH} 段を超えています"
                ),
            ));
        } else if operators.current.max(accesses.current).max(template_depth) > MAX_OPERATORS {
            return Err((
                i,
                tr!(
                    "this expression has more than {MAX_OPERATORS} operators; split it with `let`",
                    "この式は演算子が {MAX_OPERATORS} 個を超えています。`let` で分けてください"
                ),
            ));
        } else if else_count > MAX_ELSE_BRANCHES {
            return Err((
                i,
                tr!(
                    "this `if` has more than {MAX_ELSE_BRANCHES} `else` branches; use `switch` or an array",
                    "この `if` は `else` の分岐が {MAX_ELSE_BRANCHES} 個を超えています。`switch` か配列を使ってください"
                ),
            ));
        }
    }
    Ok(())
}

/// Counts the total elements of nested arrays. Lengths that only naga can evaluate are checked on the IR.
fn check_array_lengths(syntax: &Syntax) -> Result<(), LimitError> {
    // For each open `<`: whether it follows `array`, the index of its last comma, and the element count of its element
    // type.
    let mut open_templates: Vec<(bool, usize, f64)> = Vec::new();
    for i in 0..syntax.tokens.len() {
        match (syntax.get_text(i), open_templates.last_mut()) {
            ("<", _) => open_templates.push((syntax.get_previous_text(i) == "array", i, 1.0)),
            (",", Some((_, comma, _))) => *comma = i,
            (";" | "{", _) => open_templates.clear(),
            (">", Some(&mut (is_array, comma, inner_count))) => {
                open_templates.pop();
                let length = is_array.then(|| Formula::parse(syntax, comma + 1..i, syntax, &Params::new()).ok());
                let element_count =
                    inner_count * length.flatten().map_or(1.0, |length| length.evaluate(&Params::new()));
                if element_count > MAX_ARRAY_LENGTH as f64 {
                    return Err((
                        comma + 1,
                        tr!(
                            "this array has more than {MAX_ARRAY_LENGTH} elements",
                            "この配列は要素が {MAX_ARRAY_LENGTH} 個を超えています"
                        ),
                    ));
                }
                if let Some((_, _, inner_count)) = open_templates.last_mut() {
                    *inner_count = element_count;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// naga copies a constant into each use, so a chain of constants that double in size would exhaust memory.
fn check_expanded_size(syntax: &Syntax) -> Result<(), LimitError> {
    let create_size_error = |token: usize| {
        (
            token,
            tr!(
                "`{}` is too large once all that it names is expanded",
                "`{}` は、使っている名前をすべて展開すると大きくなりすぎます",
                syntax.get_text(token)
            ),
        )
    };
    let mut sizes = vec![None; syntax.items.len()];
    for (index, item) in syntax.items.iter().enumerate() {
        if count_expanded_tokens(syntax, index, &mut sizes, 0) > MAX_EXPANDED_ITEM_TOKENS {
            return Err(create_size_error(item.name.unwrap_or(item.tokens.start)));
        }
    }
    let mut expanded_count = 0usize;
    for item in &syntax.items {
        let mut local_sizes: HashMap<&str, usize> = HashMap::new();
        // The name of the local constant being scanned, and `expanded_count` at its start.
        let mut current_constant = None;
        for i in item.tokens.clone() {
            match syntax.get_text(i) {
                "const" if i > item.keyword => current_constant = Some((syntax.get_text(i + 1), expanded_count)),
                ";" => local_sizes
                    .extend(current_constant.take().map(|(name, start_count)| (name, expanded_count - start_count))),
                word if syntax.is_reference(i) && syntax.get_text(i + 1) != ":" => {
                    let global_size =
                        syntax.get_referenced_item(i).and_then(|index| sizes[index]).map_or(1, |(size, _)| size);
                    expanded_count +=
                        local_sizes.get(word).map_or(global_size, |&local_size| local_size.max(global_size));
                }
                _ => expanded_count += 1,
            }
            if expanded_count > MAX_EXPANDED_FILE_TOKENS {
                return Err(create_size_error(i));
            }
        }
    }
    Ok(())
}

/// Counts the tokens of the constant or type at item `index`, with its references expanded. `sizes` memoizes each
/// item's count and the length of its longest reference chain.
fn count_expanded_tokens(syntax: &Syntax, index: usize, sizes: &mut [Option<(usize, usize)>], depth: usize) -> usize {
    let item = &syntax.items[index];
    if !matches!(syntax.get_keyword(item), "const" | "struct" | "alias") {
        return 1;
    }
    if let Some((size, height)) = sizes[index] {
        return if depth + height > MAX_OPERATORS { usize::MAX } else { size };
    }
    if depth > MAX_OPERATORS {
        return usize::MAX;
    }
    // This placeholder terminates a cycle, which naga reports later.
    sizes[index] = Some((1, 0));
    let (mut size, mut height) = (0usize, 0);
    for target in (item.keyword + 2..item.tokens.end).map(|i| syntax.get_referenced_item(i)) {
        size = size.saturating_add(target.map_or(1, |target| count_expanded_tokens(syntax, target, sizes, depth + 1)));
        height = height.max(target.and_then(|target| sizes[target]).map_or(0, |(_, height)| height + 1));
    }
    sizes[index] = Some((size, height));
    size
}
