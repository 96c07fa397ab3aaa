//! Diagnoses type mismatches in operators, assignments and constructors.

use super::formatting::create_insertion_fix;
use crate::shader::{
    Scalar, TextDiagnostic,
    glsl::{
        items::{is_type, parse_type},
        tokens::{Token, TokenSliceExt},
    },
};

/// Inputs that are nearly always used as a `vec2`, and their actual types.
const VEC2_SWIZZLED_INPUTS: [(&str, &str); 3] =
    [("iResolution", "vec3"), ("iMouse", "vec4"), ("marchpad_coord", "vec4")];

/// `statement` is the statement that contains `operator`.
pub(super) fn diagnose_operand_types(
    operator: &str,
    [left, right]: [&str; 2],
    statement: &[Token],
    text: &str,
) -> TextDiagnostic {
    let error = TextDiagnostic::new_error(tr!(
        "`{operator}` does not work on a `{left}` and a `{right}`",
        "`{left}` と `{right}` には `{operator}` を使えません"
    ));
    let (Some(left_type), Some(right_type)) = (parse_type(left), parse_type(right)) else { return error };
    let has_float = left_type.scalar == Scalar::F32 || right_type.scalar == Scalar::F32;
    match operator.trim_end_matches('=') {
        "%" if has_float => error.with_hint(tr_static!(
            "`%` is for whole numbers. For floats, write `mod(a, b)`.",
            "`%` は整数用です。float には `mod(a, b)` と書いてください。"
        )),
        "^" if has_float => error.with_hint(tr_static!(
            "`^` is not a power. Write `pow(a, b)`, or `a * a` for a square.",
            "`^` は累乗ではありません。`pow(a, b)` と書くか、2 乗なら `a * a` と書いてください。"
        )),
        "<" | ">" if left_type.len.max(right_type.len) > 1 => error.with_hint(tr_static!(
            "Compare single numbers: one component, such as `v.x`, or `length(v)`.",
            "比べられるのは 1 つの数どうしです。`v.x` のような成分か、`length(v)` を使ってください。"
        )),
        _ if left_type.len != right_type.len && left_type.len.min(right_type.len) > 1 => suggest_swizzle(
            error,
            if left_type.len > right_type.len { left } else { right },
            left_type.len.min(right_type.len),
            statement,
            text,
        ),
        _ => error,
    }
}

pub(super) fn diagnose_conversion([from, to]: [&str; 2], statement: &[Token], text: &str) -> TextDiagnostic {
    if let Some(operator) = statement.iter().find(|token| matches!(&*token.text, "%=" | "^=")) {
        return diagnose_operand_types(&operator.text, [to, from], statement, text);
    }
    let error = TextDiagnostic::new_error(tr!(
        "this is a `{from}`, where a `{to}` is needed",
        "`{to}` が必要なところに `{from}` があります"
    ));
    let (Some(actual), Some(expected)) = (parse_type(from), parse_type(to)) else { return error };
    if actual.len > expected.len {
        return suggest_swizzle(error, from, expected.len, statement, text);
    }
    let padding = if actual.len == 1 { 0 } else { expected.len - actual.len };
    let extra_components: String =
        (expected.len - padding..expected.len).map(|i| if i == 3 { ", 1.0" } else { ", 0.0" }).collect();
    error.with_hint(tr!(
        "Make it one with `{to}(value{extra_components})`.",
        "`{to}(値{extra_components})` と書くと `{to}` になります。"
    ))
}

/// Adds a hint to select the first `len` components of a vector of type `vector_type`.
fn suggest_swizzle(
    error: TextDiagnostic,
    vector_type: &str,
    len: usize,
    statement: &[Token],
    text: &str,
) -> TextDiagnostic {
    let swizzle = &"xyz"[..len];
    let is_bare_input = |&i: &usize| {
        VEC2_SWIZZLED_INPUTS.contains(&(statement.get_text(i), vector_type)) && statement.get_text(i + 1) != "."
    };
    let input = (0..statement.len()).find(is_bare_input).and_then(|i| statement[i].span.clone());
    match input.filter(|span| len == 2 && text[span.clone()].starts_with(['i', 'g'])) {
        Some(span) => {
            let name = &text[span.clone()];
            let hint = tr!(
                "`{name}` is a `{vector_type}`. Write `{name}.xy`.",
                "`{name}` は `{vector_type}` です。`{name}.xy` と書いてください。"
            );
            TextDiagnostic { fix: Some(create_insertion_fix(span.end, ".xy")), ..error.with_hint(hint) }
        }
        None => error.with_hint(tr!(
            "Take a part of the `{vector_type}`, as with `.{swizzle}`, or make the other a `{vector_type}` too.",
            "`.{swizzle}` などで `{vector_type}` の一部を取り出すか、もう一方も `{vector_type}` にしてください。"
        )),
    }
}

/// Diagnoses a wrong component count in the constructor whose `)` is at token `close`.
pub(super) fn diagnose_constructor(tokens: &[Token], close: usize) -> Option<TextDiagnostic> {
    let mut depth = 0;
    let open = (0..=close).rfind(|&i| {
        depth += tokens[i].get_depth_delta();
        depth >= 0
    })?;
    let name = tokens.get(open.checked_sub(1)?).filter(|name| is_type(&name.text) && tokens.get_text(open) == "(")?;
    let (ty, len) = (&name.text, parse_type(&name.text).filter(|ty| ty.len > 1)?.len);
    let error = name
        .create_error(tr!("a `{ty}` takes {len} numbers, or just one", "`{ty}` に渡す数は {len} つか、1 つだけです"));
    Some(error.with_hint(tr_static!(
        "Count them: a `vec2` among them counts as 2, and a `vec3` as 3.",
        "個数を数えてください。`vec2` は 2 つ、`vec3` は 3 つと数えます。"
    )))
}
