//! Hints for invalid arguments in calls to user functions, library functions, built-ins and constructors.

use super::{
    ErrorContext, Hint, abbreviate_code,
    expression::Expression,
    positioning,
    remainder::format_floor_mod,
    type_mismatches::{check_expected_type, check_struct_as_number, format_conversion},
    types::{BuiltinKind, InferredType, find_builtin},
};
use crate::shader::{
    Scalar,
    source::syntax::{Item, Syntax},
};

pub(super) fn check_call(context: &ErrorContext, call: &Expression, arguments: &[Expression]) -> Option<Hint> {
    let (syntax, types, token) = (context.syntax, &context.types, call.tokens.start);
    let name = syntax.get_text(token);
    if let Some((file, item)) = types.find_item(name) {
        return check_declared_call(context, call, arguments, file, item);
    }
    if name == "select"
        && matches!(types.infer_type(arguments.first()?), Some(InferredType::Struct(_) | InferredType::Matrix(..)))
    {
        return Some(
            Hint::new(tr_static!(
                "`select` works only on numbers and vectors. Use `if` and `else`.",
                "`select` は数とベクトルにしか使えません。`if` と `else` を使ってください。"
            ))
            .with_span(call.get_span(syntax)),
        );
    }
    if (find_builtin(name).is_some() || InferredType::from_name(name).is_some())
        && let Some(hint) = arguments.iter().find_map(|argument| check_struct_as_number(context, argument))
    {
        return Some(hint);
    }
    match (name, arguments) {
        ("atan", [_, _]) => Some(
            Hint::new(tr_static!(
                "With two arguments, WGSL calls it `atan2(y, x)`.",
                "引数が 2 つのものは、WGSL では `atan2(y, x)` です。"
            ))
            .with_replacement(syntax.get_token_span(token), "atan2"),
        ),
        ("select", [condition, if_true, if_false])
            if types.infer_type(condition)? == InferredType::ScalarOrVector(Scalar::Bool, 1)
                && types.infer_type(if_false)?.get_scalar() != Some(Scalar::Bool) =>
        {
            let replacement = format!(
                "select({}, {}, {})",
                if_false.get_source_text(syntax),
                if_true.get_source_text(syntax),
                condition.get_source_text(syntax)
            );
            Some(
                Hint::new(tr!(
                    "`select` takes the value for false, the value for true, then the condition: `{}`.",
                    "`select` の引数は、false のときの値、true のときの値、条件の順です。`{}` と書いてください。",
                    abbreviate_code(&replacement)
                ))
                .with_replacement(call.get_span(syntax), &replacement),
            )
        }
        ("select", [_, _, condition]) => {
            check_same_type_arguments(context, call, &arguments[..2], BuiltinKind::Numeric).or_else(|| {
                types.infer_type(condition).filter(|ty| ty.get_scalar() != Some(Scalar::Bool))?;
                check_expected_type(context, condition, &InferredType::ScalarOrVector(Scalar::Bool, 1))
            })
        }
        _ => match find_builtin(name) {
            Some((_, count)) if count != arguments.len() => Some(
                Hint::new(match name {
                    "min" | "max" => {
                        tr!(
                            "`{name}` takes two values. For more, nest it: `{name}(a, {name}(b, c))`.",
                            "`{name}` に渡せる値は 2 つです。3 つ以上なら、`{name}(a, {name}(b, c))` のように重ねます。"
                        )
                    }
                    "clamp" => tr_static!(
                        "`clamp` takes a value and both limits: `clamp(x, 0.0, 1.0)`.",
                        "`clamp` には、`clamp(x, 0.0, 1.0)` のように、値と下限と上限を渡します。"
                    )
                    .into(),
                    "mix" => tr_static!(
                        "`mix` takes two values and how far to go between them: `mix(a, b, 0.5)`.",
                        "`mix` には、`mix(a, b, 0.5)` のように、2 つの値と混ぜる割合を渡します。"
                    )
                    .into(),
                    "smoothstep" => tr_static!(
                        "`smoothstep` takes both edges, then the value: `smoothstep(0.0, 1.0, x)`.",
                        "`smoothstep` には、`smoothstep(0.0, 1.0, x)` のように、両端、値の順に渡します。"
                    )
                    .into(),
                    _ if count == 1 => tr!(
                        "`{name}` takes one argument, but here it gets {}.",
                        "`{name}` の引数は 1 個ですが、ここでは {} 個渡しています。",
                        arguments.len()
                    ),
                    _ => tr!(
                        "`{name}` takes {count} arguments, but here it gets {}.",
                        "`{name}` の引数は {count} 個ですが、ここでは {} 個渡しています。",
                        arguments.len()
                    ),
                })
                .with_span(call.get_span(syntax)),
            ),
            // The last argument of these two is a factor, which may be a scalar even if the others are vectors.
            Some((kind, _))
                if name == "refract" || name == "mix" && types.infer_type(&arguments[2])?.len() == Some(1) =>
            {
                check_same_type_arguments(context, call, &arguments[..2], kind).or_else(|| {
                    check_expected_type(context, &arguments[2], &InferredType::ScalarOrVector(Scalar::F32, 1))
                })
            }
            Some((kind, _)) => check_same_type_arguments(context, call, arguments, kind),
            None => check_constructor(context, call, arguments),
        },
    }
}

/// Checks a call to a function or struct constructor that the user's file or the library declares.
fn check_declared_call(
    context: &ErrorContext,
    call: &Expression,
    arguments: &[Expression],
    file: &Syntax,
    item: &Item,
) -> Option<Hint> {
    let (syntax, types, name) = (context.syntax, &context.types, file.get_name(item));
    file.find_body_start(item)?;
    let (parameters, header): (Vec<_>, _) = match file.get_keyword(item) {
        "fn" => (
            file.list_parameters(item).collect(),
            file.get_source_text(item.keyword + 1..file.skip_token_tree(item.keyword + 2)),
        ),
        _ => (file.list_members(item).collect(), file.get_source_text(item.keyword + 1..item.tokens.end)),
    };
    let (actual, expected) = (
        types.infer_types(arguments),
        parameters.iter().map(|name| types.resolve_type_name(file, name + 2)).collect::<Option<Vec<_>>>(),
    );
    let takes_point =
        parameters.first().is_some_and(|&name| matches!(file.get_text(name), "p" | "q" | "pos" | "point"));
    let positioning_hint = expected
        .as_ref()
        .filter(|_| takes_point)
        .and_then(|parameter_types| positioning::check_sdf_call(context, call, arguments, parameter_types));
    if parameters.len() != arguments.len() && !(arguments.is_empty() && file.get_keyword(item) == "struct") {
        let check_decimal_comma =
            || positioning::check_decimal_comma(syntax, arguments).filter(|_| arguments.len() == parameters.len() + 1);
        let text = tr!(
            "The arguments must match `{}`. This call has {}.",
            "引数を `{}` に合わせてください。この呼び出しの引数は {} 個です。",
            abbreviate_code(header),
            arguments.len()
        );
        let hint = positioning_hint
            .or_else(check_decimal_comma)
            .unwrap_or_else(|| Hint::new(text).with_span(call.get_span(syntax)));
        return Some(
            hint.with_cause(tr_static!("this call has the wrong number of arguments", "引数の数が合いません")),
        );
    }
    if positioning_hint.is_some() {
        return positioning_hint;
    }
    if let (Some([a, b]), Some([first, second])) = (actual.as_deref(), expected.as_deref())
        && a.len() != b.len()
        && a.is_assignable_to(second)
        && b.is_assignable_to(first)
    {
        let replacement =
            format!("{name}({}, {})", arguments[1].get_source_text(syntax), arguments[0].get_source_text(syntax));
        let text = tr!(
            "`{}` takes them in the opposite order: `{}`.",
            "`{}` とは引数の順番が逆です。`{}` と書いてください。",
            abbreviate_code(header),
            abbreviate_code(&replacement)
        );
        return Some(Hint::new(text).with_replacement(call.get_span(syntax), &replacement));
    }
    let hint = parameters.into_iter().zip(arguments).find_map(|(parameter, argument)| {
        if file.get_text(parameter + 2) != "ptr" {
            return check_expected_type(context, argument, &types.resolve_type_name(file, parameter + 2)?);
        }
        let replacement = format!("&{}", argument.get_source_text(syntax));
        types.infer_type(argument).map(|_| {
            Hint::new(tr!(
                "`{name}` takes a pointer, to change the variable. Write `{replacement}`.",
                "`{name}` は、変数を変更するためにポインターを受け取ります。`{replacement}` と書いてください。"
            ))
            .with_replacement(argument.get_span(syntax), &replacement)
        })
    })?;
    if let [value, period] = arguments
        && name.starts_with("floor_mod")
        && let Some(replacement) = format_floor_mod(types, value, period)
    {
        return Some(
            Hint::new(tr!(
                "Each size of vector has its own `floor_mod`, and both arguments have that size: `{}`.", "`floor_mod` はベクトルの成分の数ごとに別の関数で、2 つの引数も同じ成分の数にします。`{}` と書いてください。",
                abbreviate_code(&replacement)
            ))
            .with_replacement(call.get_span(syntax), &replacement),
        );
    }
    Some(hint)
}

/// Checks `arguments` that must all have the same type.
fn check_same_type_arguments(
    context: &ErrorContext,
    call: &Expression,
    arguments: &[Expression],
    kind: BuiltinKind,
) -> Option<Hint> {
    let syntax = context.syntax;
    let (name, types) = (syntax.get_text(call.tokens.start), context.types.infer_types(arguments)?);
    let mut expected = InferredType::find_common_type(&types)?;
    if matches!(kind, BuiltinKind::Float | BuiltinKind::Norm) {
        expected = InferredType::ScalarOrVector(Scalar::F32, expected.len()?);
    }
    if name == "cross" && expected.len() != Some(3) {
        return Some(
            Hint::new(tr_static!(
                "`cross` takes two `vec3f`. In the plane, write `a.x * b.y - a.y * b.x`.",
                "`cross` には `vec3f` を 2 つ渡します。平面では `a.x * b.y - a.y * b.x` と書きます。"
            ))
            .with_span(call.get_span(syntax)),
        );
    }
    if matches!(name, "dot" | "normalize" | "reflect" | "refract") && expected.len() == Some(1) {
        return Some(
            Hint::new(tr!(
                "`{name}` works on vectors, but here it gets single numbers.",
                "`{name}` はベクトルに使う関数ですが、ここでは 1 つの数を渡しています。"
            ))
            .with_span(call.get_span(syntax)),
        );
    }
    expected.get_scalar()?;
    let mismatches: Vec<_> = arguments.iter().zip(&types).filter(|(_, ty)| !ty.is_assignable_to(&expected)).collect();
    let &(first, first_type) = mismatches.first()?;
    let return_type = syntax
        .find_function_at(call.tokens.start)
        .and_then(|item| syntax.find_body_start(item))
        .map(|body| syntax.get_previous_text(body));
    let is_returned =
        syntax.get_previous_text(call.tokens.start) == "return" && syntax.get_text(call.tokens.end) == ";";
    // Splatting the scalar would only move the error to the `return`.
    if matches!(name, "min" | "max")
        && is_returned
        && return_type == Some("f32")
        && let Some((vector, ty)) = arguments.iter().zip(&types).find(|(_, ty)| ty.len() > Some(1))
    {
        let code = abbreviate_code(vector.get_source_text(syntax));
        let text = tr!(
            "This function returns one number, but `{code}` is a `{ty}`. Look at how it is computed: a number plus or minus a vector is a vector.",
            "この関数が返すのは 1 つの数ですが、`{code}` は `{ty}` です。その計算を見直してください。数とベクトルを足し引きすると、結果はベクトルになります。"
        );
        return Some(Hint::new(text).with_span(vector.get_span(syntax)));
    }
    let edits = mismatches.iter().map(|(argument, ty)| {
        let is_unambiguous = ty.len() == Some(1) || ty.len() == expected.len();
        Some((
            argument.get_span(syntax),
            format_conversion(context, argument, ty, &expected).filter(|_| is_unambiguous)?,
        ))
    });
    let Some(edits) = edits.collect::<Option<Vec<_>>>() else {
        let text = tr!(
            "`{name}` needs arguments of one size, but gets a `{first_type}` and a `{expected}`. Pick components with a swizzle, such as `.xy`.",
            "`{name}` の引数は成分の数をそろえる必要がありますが、`{first_type}` と `{expected}` を渡しています。`.xy` などで成分を選んでください。"
        );
        return Some(Hint::new(text).with_span(first.get_span(syntax)));
    };
    if mismatches.len() == 1 && first_type.len() == expected.len() {
        return check_expected_type(context, first, &expected);
    }
    let (mut replacement, start) = (call.get_source_text(syntax).to_owned(), call.get_span(syntax).start);
    edits.iter().rev().for_each(|(span, code)| replacement.replace_range(span.start - start..span.end - start, code));
    let text = tr!(
        "`{name}` needs a `{expected}` for each of these, and WGSL converts nothing by itself. Write `{}`.",
        "`{name}` のこれらの引数は、どれも `{expected}` にする必要があります。WGSL は自動では変換しないので、`{}` と書いてください。",
        abbreviate_code(&replacement)
    );
    Some(Hint::new(text).with_span(first.get_span(syntax)).with_rewrite_fix(&replacement, edits))
}

fn check_constructor(context: &ErrorContext, call: &Expression, arguments: &[Expression]) -> Option<Hint> {
    let syntax = context.syntax;
    let (result_type, types) = (context.types.infer_type(call)?, context.types.infer_types(arguments)?);
    let name = syntax.get_text(call.tokens.start);
    let actual_count: usize =
        types.iter().map(InferredType::len).sum::<Option<_>>().filter(|&actual_count| actual_count > 0)?;
    let expected_count = match &result_type {
        InferredType::Matrix(columns, rows) if name.starts_with("mat") => columns * rows,
        vector if name.starts_with("vec") => vector.len()?,
        _ if InferredType::from_name(name).is_some() => 1,
        _ => return None,
    };
    match (arguments, &types[..]) {
        ([_], _) if matches!(result_type, InferredType::Matrix(..)) => Some(
            Hint::new(tr!(
                "A `{result_type}` takes all its {expected_count} numbers, column by column, or one vector for each column.",
                "`{result_type}` には、{expected_count} 個の数すべてを列の順に渡すか、列ごとのベクトルを渡します。"
            ))
            .with_span(call.get_span(syntax)),
        ),
        ([value], [ty]) if actual_count == 1 => {
            ty.get_scalar().filter(|_| expected_count > 1)?;
            check_expected_type(context, value, &result_type.with_len(1))
        }
        ([_], _) if actual_count == expected_count => None,
        ([_] | [_, _, _], _) if (actual_count, expected_count) == (3, 4) => {
            let last = arguments.last()?.tokens.end - 1;
            let hint = Hint::new(tr!(
                "A `{result_type}` needs 4 numbers, and gets 3. For a colour, add `1.0` as its alpha.",
                "`{result_type}` には数が 4 個必要ですが、3 個しかありません。色なら、アルファとして `1.0` を追加してください。"
            ));
            Some(hint.with_span(call.get_span(syntax)).with_insert_fix(", 1.0", [syntax.insert_after(last, ", 1.0")]))
        }
        ([value], _) if actual_count > expected_count => {
            let replacement = format!("{}.{}", value.format_as_operand(syntax), &"xyzw"[..expected_count]);
            Some(
                Hint::new(tr!(
                    "WGSL drops no components by itself. Write `{}`.",
                    "WGSL は、余った成分を自動では捨てません。`{}` と書いてください。",
                    abbreviate_code(&replacement)
                ))
                .with_replacement(value.get_span(syntax), &replacement),
            )
        }
        _ if actual_count != expected_count => Some(
            Hint::new(tr!(
                "A `{result_type}` needs {expected_count} numbers in all, but gets {actual_count}.",
                "`{result_type}` には数が全部で {expected_count} 個必要ですが、{actual_count} 個渡しています。"
            ))
            .with_span(call.get_span(syntax)),
        ),
        _ => {
            let scalar = result_type.get_scalar()?;
            arguments.iter().zip(types).find_map(|(argument, ty)| {
                check_expected_type(context, argument, &InferredType::ScalarOrVector(scalar, ty.len()?))
            })
        }
    }
}

/// Diagnoses a call whose result is discarded, such as `normalize(p);`.
pub(super) fn diagnose_unused_result(context: &ErrorContext) -> Option<Hint> {
    let code = abbreviate_code(context.syntax.get_source_text(context.statement.clone()));
    context.message_contains("unused return value").then(|| {
        Hint::new(tr!(
            "This changes nothing by itself. Store its result, as in `x = {code};`.",
            "これだけでは何も変わりません。`x = {code};` のように、結果を代入してください。"
        ))
        .with_cause(tr_static!("this result is never used", "この結果は使われていません"))
    })
}

/// Diagnoses a function name that is used as a value.
pub(super) fn check_function_as_value(context: &ErrorContext, token: usize) -> Option<Hint> {
    let (syntax, scope) = (context.syntax, &context.types.scope);
    let name = syntax.get_text(token);
    let declaration =
        scope.get_declaration(token).filter(|&declaration| context.types.get_declaration_kind(declaration) == "fn")?;
    let point = match syntax.list_parameters(syntax.find_function_at(declaration)?).collect::<Vec<_>>()[..] {
        [parameter] => context.types.get_declared_type(parameter).filter(|ty| ty.len() > Some(1)),
        _ => None,
    };
    let point = point.and_then(|ty| positioning::find_point_parameter(context, token, &ty));
    let call = format!("{name}({})", point.unwrap_or("..."));
    let hint = Hint::new(tr!(
        "`{name}` is a function. Call it with its arguments: `{call}`.",
        "`{name}` は関数です。`{call}` のように、引数を付けて呼び出してください。"
    ));
    Some(if point.is_some() {
        hint.with_replacement(syntax.get_token_span(token), &call)
    } else {
        hint.with_span(syntax.get_token_span(token))
    })
}
