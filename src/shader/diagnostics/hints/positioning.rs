//! Hints for attempts to position a shape as in a 3D modeling program. Each suggests `p - vec3f(...)`.

use super::{
    ErrorContext, Hint, abbreviate_code,
    expression::{Expression, ExpressionKind},
    types::{InferredType, parse_swizzle},
};
use crate::shader::source::{
    syntax::{Syntax, TokenKind},
    text::find_closest_match,
};

fn create_translation_hint(replacement: &str) -> Hint {
    Hint::new(tr!(
        "To move a shape, subtract its position from the point: `{}`.",
        "形を動かすには、`{}` のように、点から形の位置を引きます。",
        abbreviate_code(replacement)
    ))
}

/// Formats `point - offset`, where `offset` is one vector, or one scalar per component of `point`.
fn format_translated_point(context: &ErrorContext, point: &Expression, offset: &[Expression]) -> Option<String> {
    let syntax = context.syntax;
    let len = context.types.infer_type(point)?.len().filter(|&len| len > 1)?;
    let lengths: Vec<_> = context.types.infer_types(offset)?.iter().map(InferredType::len).collect::<Option<_>>()?;
    let offset = match offset {
        [vector] if lengths == [len] => vector.format_as_operand(syntax),
        [first, .., last] if lengths == vec![1; len] => {
            format!("vec{len}f({})", syntax.get_source_text(first.tokens.start..last.tokens.end))
        }
        _ => return None,
    };
    Some(format!("{} - {offset}", point.get_source_text(syntax)))
}

/// Diagnoses a call to an undefined function such as `translate` or `cube`.
pub(super) fn diagnose_modeling_function(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token, name) = (context.syntax, context.token, context.get_token_text());
    let is_unknown = context.message_contains_any(&["no definition in scope", "is a reserved keyword"]);
    let user_names = syntax.items.iter().map(|item| syntax.get_name(item));
    if !is_unknown
        || syntax.get_text(error_token + 1) != "("
        || syntax.get_previous_text(error_token) == "fn"
        || find_closest_match(name, user_names).is_some()
    {
        return None;
    }
    let lowercase_name = name.to_lowercase();
    let replacement = match lowercase_name.strip_prefix("op").unwrap_or(&lowercase_name) {
        "translate" | "translation" | "move" | "offset" | "shift" | "place" | "position" => {
            return Some(
                suggest_translation(context)
                    .unwrap_or_else(|| create_translation_hint("sphere(p - vec3f(0.0, 1.0, 0.0), 0.5)")),
            );
        }
        "rotate" | "rotation" => {
            return Some(Hint::new(tr_static!(
                "The library rotates a point about an axis, in radians: `box(rotate_y(p, 0.5), size)`. There are also `rotate_x`, `rotate_z`, and `rotate2` for the plane.",
                "ライブラリでは、`box(rotate_y(p, 0.5), size)` のように、点を軸のまわりに回します。角度はラジアンです。`rotate_x`、`rotate_z`、平面用の `rotate2` もあります。"
            )));
        }
        "scale" | "resize" => {
            return Some(Hint::new(tr_static!(
                "To make a shape `s` times as large, divide the point by `s` and multiply the distance by it: `sphere(p / s, 1.0) * s`.",
                "形を `s` 倍にするには、`sphere(p / s, 1.0) * s` のように、点を `s` で割り、距離に `s` を掛けます。"
            )));
        }
        "cube" | "cuboid" | "block" => "box",
        "ball" => "sphere",
        "donut" | "doughnut" => "torus",
        "square" | "rect" => "rectangle",
        "disc" | "disk" => "circle",
        "join" | "combine" | "merge" => "unite",
        "difference" | "subtraction" | "cut" => "subtract",
        "intersection" => "intersect",
        _ => return None,
    };
    let hint = Hint::new(tr!("The library calls it `{replacement}`.", "ライブラリでの名前は `{replacement}` です。"));
    Some(hint.with_replacement(syntax.get_token_span(error_token), replacement))
}

fn suggest_translation(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let tokens = context.token..syntax.skip_token_tree(context.token + 1);
    let ExpressionKind::Call(arguments) = Expression::parse_exact(syntax, tokens.clone())?.kind else { return None };
    let (point, offset) = arguments.split_first()?;
    let replacement =
        format_translated_point(context, point, offset).filter(|_| context.statement.start != context.token)?;
    let is_standalone = matches!(syntax.get_previous_text(tokens.start), "(" | "," | "return")
        || syntax.get_previous_text(tokens.start) == "=" && syntax.ends_value(tokens.start.wrapping_sub(2));
    let is_standalone = is_standalone && matches!(syntax.get_text(tokens.end), ")" | "," | ";");
    Some(create_translation_hint(&replacement).with_replacement(
        syntax.get_span(tokens),
        &if is_standalone { replacement } else { format!("({replacement})") },
    ))
}

/// Diagnoses `(0, 1, 0)` or `[0, 1, 0]` used as a vector.
pub(super) fn diagnose_missing_vector_constructor(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let open = match context.get_token_text() {
        "[" if context.message_contains("expected expression") => error_token,
        "," => (context.statement.start..error_token)
            .rfind(|&i| syntax.get_text(i) == "(" && syntax.skip_token_tree(i) > error_token)?,
        _ => return None,
    };
    let format_hint = |replacement: &str| {
        tr!(
            "A vector starts with its type: `{replacement}`.",
            "ベクトルは、`{replacement}` のように型の名前から書きます。"
        )
    };
    let is_call =
        syntax.ends_value(open.wrapping_sub(1)) || matches!(syntax.get_previous_text(open), ">" | "if" | "while");
    let close = syntax.get_matching_bracket(open).filter(|_| !is_call)?;
    let parts = syntax
        .split_arguments(open)
        .into_iter()
        .map(|part| context.types.infer_type(&Expression::parse_exact(syntax, part)?)?.len());
    let Some(len) = parts.sum::<Option<usize>>().filter(|len| (2..=4).contains(len)) else {
        return context.message_contains("expected `)`").then(|| Hint::new(format_hint("vec3f(1.0, 0.5, 0.0)")));
    };
    let replacement = format!("vec{len}f({})", syntax.get_source_text(open + 1..close));
    let text = format_hint(&abbreviate_code(&replacement));
    let space = if syntax.is_word(open - 1) && syntax.get_token_span(open - 1).end == syntax.get_token_span(open).start
    {
        " "
    } else {
        ""
    };
    let hint = Hint::new(text)
        .with_cause(tr_static!("these numbers are not a vector yet", "このままではベクトルになりません"));
    Some(hint.with_replacement(syntax.get_span(open..close + 1), &format!("{space}{replacement}")))
}

/// Checks a call to a function whose first parameter is the sample point. `parameter_types` includes that parameter.
pub(super) fn check_sdf_call(
    context: &ErrorContext,
    call: &Expression,
    arguments: &[Expression],
    parameter_types: &[InferredType],
) -> Option<Hint> {
    let (syntax, types) = (context.syntax, &context.types);
    let (point_type, other_types) = parameter_types.split_first().filter(|(point, _)| point.len() > Some(1))?;
    let match_other_types = |arguments: &[Expression]| {
        let actual = types.infer_types(arguments).filter(|actual| actual.len() == other_types.len());
        actual.is_some_and(|actual| {
            actual.iter().zip(other_types).all(|(actual, expected)| actual.is_assignable_to(expected))
        })
    };
    if match_other_types(arguments) {
        let (name, point) =
            (syntax.get_text(call.tokens.start), find_point_parameter(context, call.tokens.start, point_type)?);
        let text = tr!(
            "`{name}` measures from a point, which comes first. Pass it `{point}`.",
            "`{name}` の最初の引数は、距離を測る点です。`{point}` を渡してください。"
        );
        let edit = syntax
            .insert_after(call.tokens.start + 1, point.to_owned() + if other_types.is_empty() { "" } else { ", " });
        return Some(Hint::new(text).with_span(call.get_span(syntax)).with_insert_fix(point, [edit]));
    }
    let (point, rest) = arguments.split_first()?;
    if match_other_types(rest) {
        let replacement = convert_axis_offset(context, point, point_type)?;
        return Some(create_translation_hint(&replacement).with_replacement(point.get_span(syntax), &replacement));
    }
    let extra_count = rest.len().checked_sub(other_types.len()).filter(|&extra_count| extra_count > 0)?;
    let point =
        Some(point).filter(|point| types.infer_type(point).is_some_and(|ty| ty.is_assignable_to(point_type)))?;
    // The position may come before or after the size arguments.
    let orders = [rest.split_at(extra_count), (&rest[other_types.len()..], &rest[..other_types.len()])];
    let name = syntax.get_text(call.tokens.start);
    let calls = orders.into_iter().filter_map(|(offset, sizes)| {
        let point = format_translated_point(context, point, offset).filter(|_| match_other_types(sizes))?;
        let sizes: String = sizes.iter().map(|size| format!(", {}", size.get_source_text(syntax))).collect();
        Some(format!("{name}({point}{sizes})"))
    });
    let calls: Vec<_> = calls.collect();
    let replacement = calls.first()?;
    Some(if calls.iter().all(|other| other == replacement) {
        create_translation_hint(replacement).with_replacement(call.get_span(syntax), replacement)
    } else {
        create_translation_hint(&format!("{name}({} - {point_type}(...), ...)", point.get_source_text(syntax)))
            .with_span(call.get_span(syntax))
    })
}

/// Returns the name of the only parameter of type `ty` in the function that contains `token`.
pub(super) fn find_point_parameter<'a>(context: &ErrorContext<'a>, token: usize, ty: &InferredType) -> Option<&'a str> {
    let types = &context.types;
    let is_point =
        |local| types.get_declaration_kind(local) == "parameter" && types.get_declared_type(local).as_ref() == Some(ty);
    let points: Vec<_> = types.scope.list_locals(token).filter(|&(local, _)| is_point(local)).collect();
    let [(point, _)] = points[..] else { return None };
    Some(context.syntax.get_text(point))
}

/// Converts `p.y - 1.0` to `p - vec3f(0.0, 1.0, 0.0)`.
fn convert_axis_offset(context: &ErrorContext, value: &Expression, expected: &InferredType) -> Option<String> {
    let syntax = context.syntax;
    let ExpressionKind::Binary(left, sign @ ("+" | "-"), amount) = &value.strip_parentheses().kind else { return None };
    let ExpressionKind::Member(point) = &left.kind else { return None };
    let [axis] = parse_swizzle(syntax.get_text(left.tokens.end - 1))?[..] else { return None };
    (context.types.infer_type(point)? == *expected && context.types.infer_type(amount)?.len()? == 1).then_some(())?;
    let parts: Vec<_> =
        (0..expected.len()?).map(|i| if i == axis { amount.get_source_text(syntax) } else { "0.0" }).collect();
    Some(format!("{} {sign} {expected}({})", point.get_source_text(syntax), parts.join(", ")))
}

/// Diagnoses a decimal comma, as in `0,5`, in a call that has one argument too many.
pub(super) fn check_decimal_comma(syntax: &Syntax, arguments: &[Expression]) -> Option<Hint> {
    let is_digits = |i: usize| {
        syntax.has_kind(i, TokenKind::Number) && syntax.get_text(i).bytes().all(|byte| byte.is_ascii_digit())
    };
    let iter_commas = || arguments.iter().skip(1).map(|argument| argument.tokens.start - 1);
    let has_no_spaces =
        |&comma: &usize| syntax.get_token_span(comma - 1).end + 1 == syntax.get_token_span(comma + 1).start;
    let [comma] = iter_commas().filter(has_no_spaces).collect::<Vec<_>>()[..] else { return None };
    let replacement = format!("{}.{}", syntax.get_previous_text(comma), syntax.get_text(comma + 1));
    (is_digits(comma - 1) && is_digits(comma + 1)).then(|| {
        Hint::new(tr!(
            "The decimal mark is a point: `{replacement}`.",
            "小数点は、`{replacement}` のようにピリオドで書きます。"
        ))
        .with_replacement(syntax.get_span(comma - 1..comma + 2), &replacement)
    })
}
