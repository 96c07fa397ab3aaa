//! WebGL zero-initializes a variable each time its declaration is reached, and code-golfed shaders rely on that. SPIR-V
//! declares every variable once, at the start of its function.
//!
//! GLSL has no expression for the zero of an arbitrary type. So `T a[n]` is initialized from a placeholder of the same
//! type, as `T marchpad_zero_a[n], a[n] = marchpad_zero_a`, which is then replaced by a zero value in naga's IR.

use std::collections::HashMap;

use naga::{Expression, Function};

use super::tokens::{self, Token, TokenKind, TokenSliceExt};

/// Name prefix of a placeholder variable.
pub(super) const ZERO_PREFIX: &str = "marchpad_zero_";

/// Zero-initializes each `out` parameter of one item, and each variable whose declaration may be inside a loop.
pub(super) fn add_zero_initializers<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    // The tokens to insert before each index.
    let mut insertions: HashMap<usize, Vec<Token>> = HashMap::new();
    if let Some(body) = tokens.iter().position(|token| token.text == "{").filter(|_| tokens.get_text(2) == "(") {
        let parameters =
            tokens.find_closing_bracket(2).filter(|close| close + 1 == body).map_or(&[][..], |close| &tokens[3..close]);
        insertions.insert(
            body + 1,
            parameters.split_top_level(",").into_iter().filter_map(zero_parameter).flatten().collect(),
        );
    }
    let first_loop = tokens.iter().position(|token| matches!(&*token.text, "for" | "while" | "do"));
    let mut index = first_loop.unwrap_or(tokens.len());
    while index < tokens.len() {
        let starts_statement = matches!(tokens.get_text(index.wrapping_sub(1)), ";" | "{" | "}" | ":")
            || tokens.get_text(index.wrapping_sub(2)) == "for";
        let Some(mut start) = starts_statement.then(|| skip_type(tokens, index)).flatten() else {
            index += 1;
            continue;
        };
        let end = (start..tokens.len()).find(|&end| tokens.get_text(end) == ";").unwrap_or(tokens.len());
        for declarator in tokens[start..end].split_top_level(",") {
            if let Some((placeholder, initializer)) = create_placeholder(declarator) {
                let comma = tokens::synthesize_tokens(",", declarator[0].span.as_ref());
                insertions.entry(start).or_default().extend([placeholder, comma].concat());
                insertions.entry(start + declarator.len()).or_default().extend(initializer);
            }
            start += declarator.len() + 1;
        }
        index = end;
    }
    let with_insertions =
        |(index, token): (usize, &Token<'a>)| insertions.remove(&index).into_iter().flatten().chain([token.clone()]);
    tokens.iter().enumerate().flat_map(with_insertions).collect()
}

/// The index of the first declarator, if a declaration of variables starts at `start`.
fn skip_type(tokens: &[Token], start: usize) -> Option<usize> {
    let is_word = |index: usize| tokens.get(index).is_some_and(|token| token.kind == TokenKind::Word);
    let mut index = match tokens.get_text(start) {
        "return" | "else" | "do" | "case" | "const" => return None,
        "struct" => {
            tokens.find_closing_bracket((start + 1..start + 3).find(|&open| tokens.get_text(open) == "{")?)? + 1
        }
        _ => is_word(start).then_some(start + 1)?,
    };
    if tokens.get_text(index) == "[" {
        index = tokens.find_closing_bracket(index)? + 1;
    }
    is_word(index).then_some(index)
}

/// For a declarator with no initializer, returns the placeholder's declarator and the initializer that reads it.
fn create_placeholder<'a>(declarator: &[Token<'a>]) -> Option<(Vec<Token<'a>>, Vec<Token<'a>>)> {
    let (name, length) = declarator.split_first().filter(|(name, _)| name.kind == TokenKind::Word)?;
    let is_sized_array =
        length.get_text(0) == "[" && length.len() > 2 && length.find_closing_bracket(0) == Some(length.len() - 1);
    let placeholder = tokens::synthesize_tokens(&format!("{ZERO_PREFIX}{}", name.text), name.span.as_ref());
    let initializer = [tokens::synthesize_tokens("=", name.span.as_ref()), placeholder.clone()].concat();
    (length.is_empty() || is_sized_array).then(|| ([&placeholder, length].concat(), initializer))
}

/// The statements that zero an `out` parameter, whose temporary in the caller keeps its value between iterations.
fn zero_parameter<'a>(parameter: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let start = skip_type(parameter, 1).filter(|_| parameter.get_text(0) == "out")?;
    let (placeholder, initializer) = create_placeholder(&parameter[start..])?;
    let semicolon = tokens::synthesize_tokens(";", parameter[start].span.as_ref());
    let declaration = [&parameter[1..start], &placeholder, &semicolon];
    Some([declaration, [&parameter[start..=start], &initializer, &semicolon]].as_flattened().concat())
}

/// Replaces each read of a placeholder with a zero value, and removes the placeholders.
pub(super) fn replace_placeholders(function: &mut Function) {
    let mut replacements = Vec::new();
    for (_, local, span) in std::mem::take(&mut function.local_variables).drain() {
        replacements.push(match local.name.as_ref().is_some_and(|name| name.starts_with(ZERO_PREFIX)) {
            true => Expression::ZeroValue(local.ty),
            false => Expression::LocalVariable(function.local_variables.append(local, span)),
        });
    }
    let mut zero_values = HashMap::new();
    for (handle, expression) in function.expressions.iter_mut() {
        match *expression {
            Expression::LocalVariable(local) => {
                *expression = replacements[local.index()].clone();
                if let Expression::ZeroValue(ty) = *expression {
                    zero_values.insert(handle, ty);
                }
            }
            Expression::Load { pointer } if let Some(&ty) = zero_values.get(&pointer) => {
                *expression = Expression::ZeroValue(ty);
            }
            _ => {}
        }
    }
}
