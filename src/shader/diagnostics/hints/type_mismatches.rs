//! Hints for type mismatches, such as an integer among floats, a scalar for a vector, or a number as a condition.

use super::{
    ErrorContext, Hint, abbreviate_code,
    expression::{Expression, ExpressionKind},
    names,
    types::{self, InferredType, is_comparison, parse_swizzle},
};
use crate::shader::{Scalar, source::syntax::TokenKind};

pub(super) const BOOL: InferredType = InferredType::ScalarOrVector(Scalar::Bool, 1);

/// Diagnoses a struct that is used as a number.
pub(super) fn check_struct_as_number(context: &ErrorContext, value: &Expression) -> Option<Hint> {
    let InferredType::Struct(struct_name) = context.types.infer_type(value)? else { return None };
    let members: Vec<_> = context.types.list_members(&struct_name).collect();
    let (code, list) =
        (abbreviate_code(value.get_source_text(context.syntax)), abbreviate_code(&members.join("`, `.")));
    Some(
        Hint::new(tr!(
            "`{code}` is a whole `{struct_name}`. Pick one of its members: `.{list}`.",
            "`{code}` は構造体 `{struct_name}` の全体です。メンバー（`.{list}`）から 1 つ選んでください。"
        ))
        .with_span(value.get_span(context.syntax)),
    )
}

pub(super) fn check_index(context: &ErrorContext, index: &Expression) -> Option<Hint> {
    context.types.infer_type(index).filter(|ty| ty.get_scalar() == Some(Scalar::F32))?;
    check_expected_type(context, index, &InferredType::ScalarOrVector(Scalar::I32, 1))
}

pub(super) fn check_member_access(context: &ErrorContext, base: &Expression, token: usize) -> Option<Hint> {
    let syntax = context.syntax;
    let (ty, name, code) =
        (context.types.infer_type(base)?, syntax.get_text(token), abbreviate_code(base.get_source_text(syntax)));
    let hint = match (&ty, ty.len()) {
        (InferredType::Struct(struct_name), _) => {
            let members: Vec<_> =
                context.types.list_members(struct_name).filter(|name| !name.starts_with("marchpad_")).collect();
            if members.contains(&name) {
                return None;
            }
            let list = abbreviate_code(&members.join("`, `"));
            names::suggest_similar_name(context, token, members).unwrap_or_else(|| {
                Hint::new(tr!("`{code}` has these members: `{list}`.", "`{code}` のメンバーは `{list}` です。"))
            })
        }
        (_, Some(1)) => Hint::new(tr!(
            "`{code}` is one `{ty}`, not a vector, so it has no `.{name}`.",
            "`{code}` はベクトルではなく 1 つの `{ty}` なので、`.{name}` はありません。"
        )),
        (_, Some(len))
            if parse_swizzle(name).is_some_and(|components| components.iter().all(|&component| component < len)) =>
        {
            return None;
        }
        (_, Some(len)) => {
            let find_component = |letter| {
                ["xyzw", "rgba", "stpq"].iter().find_map(|set| set.find(letter)).filter(|&component| component < len)
            };
            match name
                .chars()
                .map(|letter| Some(&"xyzw"[find_component(letter)?..][..1]))
                .collect::<Option<String>>()
                .filter(|replacement| replacement.len() <= 4)
            {
                Some(replacement) => Hint::new(tr!(
                    "Components are named from `xyzw` or from `rgba`: write `.{replacement}`.",
                    "成分の名前には、`xyzw` か `rgba` のどちらかを使います。`.{replacement}` と書いてください。"
                ))
                .with_replacement(syntax.get_token_span(token), &replacement),
                None if types::find_builtin(name).is_some() => Hint::new(tr!(
                    "WGSL has no methods. Write `{name}({code})`.",
                    "WGSL にメソッドはありません。`{name}({code})` と書いてください。"
                )),
                None => Hint::new(tr!(
                    "`{code}` is a `{ty}`, whose only components are `{}`.",
                    "`{code}` は `{ty}` なので、成分は `{}` だけです。",
                    &"xyzw"[..len]
                )),
            }
        }
        _ => return None,
    };
    Some(hint.with_span(syntax.get_token_span(token)))
}

pub(super) fn check_binary_operands(
    context: &ErrorContext,
    left: &Expression,
    operator: &str,
    right: &Expression,
) -> Option<Hint> {
    let syntax = context.syntax;
    let (left_type, right_type) = (context.types.infer_type(left)?, context.types.infer_type(right)?);
    let span = syntax.get_span(left.tokens.start..right.tokens.end);
    let (left_code, right_code) =
        (abbreviate_code(left.get_source_text(syntax)), abbreviate_code(right.get_source_text(syntax)));
    if let Some(hint) = check_struct_as_number(context, left).or_else(|| check_struct_as_number(context, right)) {
        return Some(hint);
    }
    if let (InferredType::Matrix(2, 2), InferredType::ScalarOrVector(_, 3))
    | (InferredType::ScalarOrVector(_, 3), InferredType::Matrix(2, 2)) = (&left_type, &right_type)
    {
        let text = tr_static!(
            "A `mat2x2f` rotates two components, not three. Pick the plane to rotate in, as in `m * p.xz`.",
            "`mat2x2f` で回せる成分は、3 つではなく 2 つです。`m * p.xz` のように、回す平面を選んでください。"
        );
        return Some(Hint::new(text).with_span(span));
    }
    if matches!(operator, "&&" | "||") {
        return check_expected_type(context, left, &BOOL).or_else(|| check_expected_type(context, right, &BOOL));
    }
    if let ExpressionKind::Binary(_, inner, middle) = &left.kind
        && is_comparison(inner)
        && is_comparison(operator)
        && right_type.get_scalar() != Some(Scalar::Bool)
    {
        let replacement = format!(
            "{} && {} {operator} {}",
            left.get_source_text(syntax),
            middle.get_source_text(syntax),
            right.get_source_text(syntax)
        );
        return Some(
            Hint::new(tr!(
                "Comparisons don't chain. Write `{}`.",
                "比較は続けて書けません。`{}` と書いてください。",
                abbreviate_code(&replacement)
            ))
            .with_replacement(span, &replacement),
        );
    }
    if matches!(operator, "&" | "|" | "^" | "<<" | ">>") {
        let float = [(left, left_type), (right, right_type)]
            .into_iter()
            .find(|(_, ty)| ty.get_scalar() == Some(Scalar::F32))?
            .0;
        let text = tr!(
            "`{operator}` works on the bits of integers, and `{}` is a float. Convert it with `i32(...)`.",
            "`{operator}` は整数のビット演算ですが、`{}` は小数です。`i32(...)` で変換してください。",
            abbreviate_code(float.get_source_text(syntax))
        );
        return Some(Hint::new(text).with_span(float.get_span(syntax)));
    }
    let sizes_agree = match (&left_type, &right_type) {
        (InferredType::Matrix(columns, _), InferredType::Matrix(_, rows)) if operator == "*" => columns == rows,
        (InferredType::Matrix(len, _), other) | (other, InferredType::Matrix(_, len)) if operator == "*" => {
            [Some(1), Some(*len)].contains(&other.len())
        }
        (InferredType::Matrix(..), _) | (_, InferredType::Matrix(..)) => left_type == right_type,
        _ if is_comparison(operator) => left_type.len()? == right_type.len()?,
        _ => left_type.len()? == right_type.len()? || left_type.len()? == 1 || right_type.len()? == 1,
    };
    if !sizes_agree {
        let common = InferredType::find_common_type(&[left_type.clone(), right_type.clone()])
            .filter(|_| is_comparison(operator));
        return match common.filter(|_| left_type.len() == Some(1) || right_type.len() == Some(1)) {
            Some(common) => check_expected_type(context, left, &common).or_else(|| check_expected_type(context, right, &common)),
            None => Some(
                Hint::new(tr!("`{operator}` can't combine `{left_code}`, a `{left_type}`, with `{right_code}`, a `{right_type}`. Make their sizes agree, with a swizzle such as `.xy` or a constructor such as `vec3f(v, 0.0)`.", "`{left_type}` の `{left_code}` と `{right_type}` の `{right_code}` は、`{operator}` で計算できません。`.xy` で成分を選んだり、`vec3f(v, 0.0)` で補ったりして、成分の数をそろえてください。")).with_span(span),
            ),
        };
    }
    let scalar = match (left_type.get_scalar()?, right_type.get_scalar()) {
        (left_scalar, None) if left_scalar != Scalar::Bool => return None,
        (left_scalar, Some(other)) if left_scalar == other => return None,
        (Scalar::I32 | Scalar::U32, Some(Scalar::I32 | Scalar::U32)) => Scalar::I32,
        _ => Scalar::F32,
    };
    [(left, left_type), (right, right_type)]
        .into_iter()
        .find_map(|(side, ty)| check_expected_type(context, side, &InferredType::ScalarOrVector(scalar, ty.len()?)))
}

/// Returns code that converts `value` to the `expected` type, if only one conversion is plausible.
pub(super) fn format_conversion(
    context: &ErrorContext,
    value: &Expression,
    actual: &InferredType,
    expected: &InferredType,
) -> Option<String> {
    let syntax = context.syntax;
    let (code, scalar) = (value.strip_parentheses().get_source_text(syntax), expected.get_scalar()?);
    let same_scalar = actual.with_len(1).is_assignable_to(&expected.with_len(1));
    Some(match (actual.len()?, expected.len()?) {
        _ if actual.is_assignable_to(expected) => value.get_source_text(syntax).into(),
        (1, 1) if scalar == Scalar::Bool => format!("{} != 0", value.format_as_operand(syntax)),
        (_, 1) if *expected == BOOL && actual.get_scalar() == Some(Scalar::Bool) => {
            match value.strip_parentheses().kind {
                ExpressionKind::Binary(_, "==", _) => format!("all({code})"),
                ExpressionKind::Binary(_, "!=", _) => format!("any({code})"),
                _ => return None,
            }
        }
        (1, 1)
            if scalar != Scalar::F32
                && code.parse::<f64>().is_ok_and(|number| number.fract() == 0.0 && number.abs() < 1e9) =>
        {
            code.parse::<f64>().ok()?.to_string()
        }
        (1, 2..) if !same_scalar => format!("{expected}({}({code}))", scalar.get_name()),
        (from, to) if from == to || from == 1 => format!("{expected}({code})"),
        (3, 4) if same_scalar && scalar == Scalar::F32 => format!("vec4f({code}, 1.0)"),
        (4, 3) if same_scalar => format!("{}.xyz", value.format_as_operand(syntax)),
        _ => return None,
    })
}

/// Returns a hint if `value` does not have the `expected` type.
pub(super) fn check_expected_type(context: &ErrorContext, value: &Expression, expected: &InferredType) -> Option<Hint> {
    let syntax = context.syntax;
    let actual = context.types.infer_type(value).filter(|actual| !actual.is_assignable_to(expected))?;
    if expected.get_scalar() == Some(Scalar::F32)
        && actual.len() == expected.len()
        && let Some(hint) = check_unintended_integer(context, value)
    {
        return Some(hint);
    }
    if expected.len().is_some()
        && let Some(hint) = check_struct_as_number(context, value)
    {
        return Some(hint);
    }
    let (code, span) = (abbreviate_code(value.get_source_text(syntax)), value.get_span(syntax));
    let Some(replacement) = format_conversion(context, value, &actual, expected) else {
        let text = match (actual.len(), expected.len()) {
            (Some(2..), _) if *expected == BOOL => tr!(
                "A condition is one `bool`, but `{code}` is a `{actual}`. Use `all(...)` or `any(...)` on a comparison.",
                "条件は 1 つの `bool` でなければなりませんが、`{code}` は `{actual}` です。比較した結果に `all(...)` か `any(...)` を使ってください。"
            ),
            (Some(2..), Some(1)) => tr!(
                "One `{expected}` is needed here, but `{code}` is a `{actual}`. Take a component such as `.x`, or its `length(...)`.",
                "ここには `{expected}` が 1 つ必要ですが、`{code}` は `{actual}` です。`.x` などで成分を取り出すか、`length(...)` で長さを求めてください。"
            ),
            (Some(from), Some(to)) if from > to => tr!(
                "A `{expected}` is needed here, but `{code}` is a `{actual}`. Pick components with a swizzle, such as `.xy` or `.xz`.",
                "ここには `{expected}` が必要ですが、`{code}` は `{actual}` です。`.xy` や `.xz` などで成分を選んでください。"
            ),
            (Some(_), Some(_)) => tr!(
                "A `{expected}` is needed here, but `{code}` is a `{actual}`. Add the missing components, as in `{expected}({code}, ...)`.",
                "ここには `{expected}` が必要ですが、`{code}` は `{actual}` です。`{expected}({code}, ...)` のように、足りない成分を補ってください。"
            ),
            _ => tr!(
                "A `{expected}` is needed here, but `{code}` is a `{actual}`.",
                "ここには `{expected}` が必要ですが、`{code}` は `{actual}` です。"
            ),
        };
        return Some(Hint::new(text).with_span(span));
    };
    let excerpt = abbreviate_code(&replacement);
    if expected.get_scalar() == Some(Scalar::F32)
        && let Some((quotient, exact)) = find_integer_division(context, value)
    {
        let text = tr!(
            "`{quotient}` divides integers, and drops the fraction. Write `{exact}` to keep it, or `{excerpt}` to drop it.",
            "`{quotient}` は整数どうしの割り算なので、小数部分が切り捨てられます。残すなら `{exact}`、切り捨てるなら `{excerpt}` と書いてください。"
        );
        return Some(Hint::new(text).with_span(span));
    }
    let text = match (actual.len(), expected.len()) {
        _ if *expected == BOOL => {
            tr!(
                "A condition is one `bool`, but `{code}` has the type `{actual}`. Write `{excerpt}`.",
                "条件は 1 つの `bool` でなければなりませんが、`{code}` の型は `{actual}` です。`{excerpt}` と書いてください。"
            )
        }
        (Some(1), Some(2..)) => {
            tr!(
                "A `{expected}` is needed here, and WGSL does not convert a scalar to a vector. Write `{excerpt}`.",
                "ここには `{expected}` が必要です。WGSL は 1 つの数を自動ではベクトルにしないので、`{excerpt}` と書いてください。"
            )
        }
        (from, to) if from == to => tr!(
            "WGSL never converts `{actual}` to `{expected}` by itself. Write `{excerpt}`.",
            "WGSL は `{actual}` を `{expected}` に自動では変換しません。`{excerpt}` と書いてください。"
        ),
        _ => tr!(
            "A `{expected}` is needed here, but `{code}` is a `{actual}`. Write `{excerpt}`.",
            "ここには `{expected}` が必要ですが、`{code}` は `{actual}` です。`{excerpt}` と書いてください。"
        ),
    };
    // Splatting a scalar into a color's alpha too is rarely intended.
    let is_unambiguous = !(actual.len() == Some(1)
        && expected.len() == Some(4)
        && syntax.get_previous_text(value.tokens.start) == "return");
    Some(if is_unambiguous {
        Hint::new(text).with_replacement(span, &replacement)
    } else {
        Hint::new(text).with_span(span)
    })
}

/// Returns the integer division that `value` comes from, and the equivalent float division.
fn find_integer_division(context: &ErrorContext, value: &Expression) -> Option<(String, String)> {
    let (syntax, scope) = (context.syntax, &context.types.scope);
    let declaration = scope
        .get_declaration(value.tokens.start)
        .filter(|&name| value.tokens.len() == 1 && syntax.get_text(name + 1) == "=");
    let initializer = declaration.and_then(|name| Expression::parse(syntax, name + 2));
    let quotient = initializer.as_ref().unwrap_or(value).strip_parentheses();
    let ExpressionKind::Binary(left, "/", right) = &quotient.kind else { return None };
    context.types.infer_type(quotient).filter(|ty| ty.len() == Some(1) && ty.get_scalar() != Some(Scalar::F32))?;
    let float_division = format!("f32({}) / f32({})", left.get_source_text(syntax), right.get_source_text(syntax));
    Some((abbreviate_code(quotient.get_source_text(syntax)), abbreviate_code(&float_division)))
}

/// Diagnoses a variable that is an integer only because its initializer has no decimal point.
pub(super) fn check_unintended_integer(context: &ErrorContext, value: &Expression) -> Option<Hint> {
    let (syntax, types) = (context.syntax, &context.types);
    let root = value.tokens.start;
    let is_variable = matches!(&value.kind, ExpressionKind::Name)
        || matches!(&value.kind, ExpressionKind::Member(base) if matches!(base.kind, ExpressionKind::Name));
    let declaration =
        types.scope.get_declaration(root).filter(|&name| is_variable && syntax.get_text(name + 1) == "=")?;
    let initializer = Expression::parse(syntax, declaration + 2)?;
    let Some(InferredType::AbstractInt(len)) =
        types.infer_type(&initializer).filter(|_| types.get_declaration_kind(declaration) != "const")
    else {
        return None;
    };
    let is_float = |value: &Expression| types.infer_type(value).and_then(|ty| ty.get_scalar()) == Some(Scalar::F32);
    let is_assigned_float =
        types.list_assignments(declaration).any(|assignment| assignment.value.as_ref().is_some_and(is_float));
    let code = initializer.get_source_text(syntax);
    let replacement = match initializer.kind {
        ExpressionKind::Call(_) if len > 1 && code.starts_with("vec") => format!("{}f{}", &code[..4], &code[4..]),
        _ if !is_assigned_float => return None,
        _ if syntax.has_kind(initializer.tokens.end - 1, TokenKind::Number) && code.parse::<i64>().is_ok() => {
            format!("{code}.0")
        }
        _ => format!("{}({code})", InferredType::ScalarOrVector(Scalar::F32, len)),
    };
    let (name, line, excerpt) =
        (syntax.get_text(root), syntax.get_line_number(declaration), abbreviate_code(&replacement));
    let text = tr!(
        "`{name}` holds integers, as its first value has no decimal point. Write `{excerpt}` on line {line}.",
        "`{name}` は、初期値に小数点がないため整数になっています。{line} 行目で `{excerpt}` と書いてください。"
    );
    Some(
        Hint::new(text)
            .with_span(value.get_span(syntax))
            .with_rewrite_fix(&replacement, [(initializer.get_span(syntax), replacement.clone())]),
    )
}
