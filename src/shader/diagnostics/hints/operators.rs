//! Hints for operators that WGSL lacks, or that differ from those of other languages.

use std::ops::Range;

use super::{
    ErrorContext, Hint, MAX_WARNINGS_PER_KIND, abbreviate_code,
    declarations::to_wgsl_type,
    expression::{Assignment, Expression, ExpressionKind, parse_statement_expressions},
    tokens::is_assignment,
    types::{InferredType, find_builtin},
};
use crate::shader::{Scalar, TextDiagnostic, source::syntax::Syntax};

/// Diagnoses `condition ? a : b`.
pub(super) fn diagnose_ternary(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    if context.get_token_text() != "?" {
        return None;
    }
    let mut start = context.token;
    while start > 0 {
        let is_equals = syntax.get_previous_text(start) == "="
            && (start.saturating_sub(2)..start)
                .all(|i| !matches!(syntax.get_lenient_operator(i), "==" | "!=" | "<=" | ">="));
        if is_equals
            || matches!(syntax.get_previous_text(start), "(" | "[" | "," | ";" | "{" | "}" | "return" | "if" | "while")
        {
            break;
        }
        start = syntax.get_matching_bracket(start - 1).unwrap_or(start - 1).min(start - 1);
    }
    let is_end = |&i: &usize| matches!(syntax.get_text(i), ")" | "]" | "," | ";" | "{" | "}");
    let end = syntax.iter_top_level(context.token..syntax.tokens.len()).find(is_end).unwrap_or(syntax.tokens.len());
    let ty = Expression::parse(syntax, context.token + 1).and_then(|value| context.types.infer_type(&value));
    if ty.is_some_and(|ty| ty.len().is_none()) {
        let text = tr_static!(
            "WGSL has no `?:`, and its `select` works only on numbers and vectors. Use `if` and `else`.",
            "WGSL に `?:` はなく、`select` も数とベクトルにしか使えません。`if` と `else` を使ってください。"
        );
        return Some(Hint::new(text).with_span(syntax.get_span(start..end)));
    }
    Some(match convert_ternary_to_select(syntax, start..end) {
        Some(replacement) => Hint::new(tr!(
            "WGSL has no `?:`. Write `{}`: the value for false comes first.",
            "WGSL に `?:` はありません。`{}` と書いてください。false のときの値が先です。",
            abbreviate_code(&replacement)
        ))
        .with_replacement(syntax.get_span(start..end), &replacement),
        None => Hint::new(tr_static!(
            "WGSL has no `?:`. Write `select(if_false, if_true, condition)`, or use `if`.",
            "WGSL に `?:` はありません。`select(false のときの値, true のときの値, 条件)` と書くか、`if` を使ってください。"
        )),
    })
}

/// Returns the source of `tokens` with each top-level `?:` converted to `select`.
fn convert_ternary_to_select(syntax: &Syntax, tokens: Range<usize>) -> Option<String> {
    let separators: Vec<_> =
        syntax.iter_top_level(tokens.clone()).filter(|&i| matches!(syntax.get_text(i), "?" | ":")).collect();
    let Some(&question) = separators.first() else {
        let is_statement = Assignment::parse(syntax, tokens.start).is_some();
        return (!tokens.is_empty() && !is_statement).then(|| syntax.get_source_text(tokens).into());
    };
    let mut depth = 0;
    let colon = separators.iter().copied().take(64).find(|&i| {
        depth += if syntax.get_text(i) == "?" { 1 } else { -1 };
        depth == 0
    });
    let colon =
        colon.filter(|_| separators.len() <= 64 && syntax.get_text(question) == "?" && question > tokens.start)?;
    let is_bracketed = syntax.get_matching_bracket(tokens.start) == Some(question - 1);
    let condition =
        syntax.get_source_text(if is_bracketed { tokens.start + 1..question - 1 } else { tokens.start..question });
    Some(format!(
        "select({}, {}, {condition})",
        convert_ternary_to_select(syntax, colon + 1..tokens.end)?,
        convert_ternary_to_select(syntax, question + 1..colon)?
    ))
}

/// Diagnoses `++i`, and `i++` used as a value.
pub(super) fn diagnose_increment(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let operator =
        Some(syntax.get_lenient_operator(error_token)).filter(|operator| matches!(*operator, "++" | "--"))?;
    let target = Expression::parse_operand(syntax, error_token + 2);
    Some(match target.filter(|target| context.statement == (error_token..target.tokens.end)) {
        Some(target) => {
            let replacement = format!("{}{operator}", target.get_source_text(syntax));
            Hint::new(tr!(
                "WGSL puts `{operator}` after the variable: `{replacement}`.",
                "WGSL では、`{replacement}` のように、`{operator}` を変数の後に書きます。"
            ))
            .with_replacement(syntax.get_span(context.statement.clone()), &replacement)
        }
        None => Hint::new(tr!(
            "In WGSL `{operator}` gives no value. Write it as a statement of its own, as in `i{operator};`.",
            "WGSL の `{operator}` は値になりません。`i{operator};` のように、独立した文として書いてください。"
        )),
    })
}

pub(super) fn diagnose_unsupported_operator(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let suggest_operator = |tokens: Range<usize>, replacement: &str| {
        let hint = Hint::new(tr!(
            "WGSL writes `{}` as `{replacement}`.",
            "`{}` は、WGSL では `{replacement}` と書きます。",
            syntax.get_source_text(tokens.clone())
        ));
        Some(hint.with_replacement(syntax.get_span(tokens), replacement))
    };
    for (distance, operator, replacement) in [(2, "===", "=="), (2, "!==", "!="), (1, "^^", "!="), (1, "=>", ">=")] {
        if error_token >= distance && syntax.get_lenient_operator(error_token - distance) == operator {
            return suggest_operator(error_token - distance..error_token - distance + operator.len(), replacement);
        }
    }
    let keyword =
        syntax.get_text(context.statement.start + usize::from(syntax.get_text(context.statement.start) == "else"));
    match (syntax.get_previous_text(error_token), context.get_token_text()) {
        (_, "and") => suggest_operator(error_token..error_token + 1, "&&"),
        (_, "or") => suggest_operator(error_token..error_token + 1, "||"),
        ("not", _) => suggest_operator(error_token - 1..error_token, "!"),
        (_, "+")
            if context.message_contains("expected expression") && syntax.get_lenient_operator(error_token) == "+" =>
        {
            Some(
                Hint::new(tr_static!(
                    "WGSL has no `+` as a sign. Remove it.",
                    "WGSL では、符号の `+` は書けません。削除してください。"
                ))
                .with_remove_fix(syntax, error_token..error_token + 1),
            )
        }
        _ if syntax.get_lenient_operator(error_token) == "=" && matches!(keyword, "if" | "while") => Some(
            Hint::new(tr_static!(
                "`=` assigns. To compare, write `==`.",
                "`=` は代入です。比べるときは `==` と書きます。"
            ))
            .with_replacement(syntax.get_token_span(error_token), "=="),
        ),
        _ if is_assignment(syntax.get_lenient_operator(error_token))
            && !matches!(keyword, "let" | "var" | "const" if !(context.statement.start..error_token).any(|i| syntax.get_text(i) == "=")) =>
        {
            Some(Hint::new(tr_static!(
                "In WGSL an assignment gives no value. Write each as a statement of its own.",
                "WGSL の代入は値になりません。それぞれ独立した文として書いてください。"
            )))
        }
        (_, ",")
            if context.message_contains("expected `;`") && Assignment::parse(syntax, error_token + 1).is_some() =>
        {
            Some(
                Hint::new(tr_static!(
                    "Statements are separated by `;`, not by `,`.",
                    "文は `,` ではなく `;` で区切ります。"
                ))
                .with_replacement(syntax.get_token_span(error_token), ";"),
            )
        }
        (")", _) if syntax.get_text(error_token.wrapping_sub(3)) == "(" => {
            let name = syntax.get_text(error_token - 2);
            let ty = to_wgsl_type(name).or(InferredType::from_name(name).map(|_| name.into()))?;
            let value = Expression::parse_operand(syntax, error_token)?;
            let replacement = format!("{ty}({})", value.strip_parentheses().get_source_text(syntax));
            Some(
                Hint::new(tr!(
                    "A conversion is written like a call: `{}`.",
                    "型の変換は、`{}` のように、関数の呼び出しと同じ形で書きます。",
                    abbreviate_code(&replacement)
                ))
                .with_replacement(syntax.get_span(error_token - 3..value.tokens.end), &replacement),
            )
        }
        (name, "(")
            if syntax.get_text(error_token.wrapping_sub(2)) == "."
                && syntax.get_text(error_token + 1) == ")"
                && find_builtin(name).is_none() =>
        {
            let hint = Hint::new(tr!(
                "`.{name}` is a value, not a function. Remove the `()`.",
                "`.{name}` は関数ではなく値です。`()` を削除してください。"
            ));
            Some(
                hint.with_span(syntax.get_span(error_token..error_token + 2))
                    .with_remove_fix(syntax, error_token..error_token + 2),
            )
        }
        (name, "(") if syntax.get_text(error_token.wrapping_sub(2)) == "." && find_builtin(name).is_some() => {
            let start = Expression::find_operand_start(syntax, error_token - 2)?;
            let close = syntax.get_matching_bracket(error_token)?;
            let receiver = Some(syntax.get_source_text(start..error_token - 2))
                .filter(|base| !matches!(*base, "Math" | "math" | "Mathf" | "np"));
            let arguments: Vec<_> = receiver
                .into_iter()
                .chain((close > error_token + 1).then(|| syntax.get_source_text(error_token + 1..close)))
                .collect();
            let replacement = format!("{name}({})", arguments.join(", "));
            Some(
                Hint::new(tr!(
                    "WGSL has no methods. Write `{}`.",
                    "WGSL にメソッドはありません。`{}` と書いてください。",
                    abbreviate_code(&replacement)
                ))
                .with_replacement(syntax.get_span(start..close + 1), &replacement),
            )
        }
        _ => None,
    }
}

/// Diagnoses a constant expression that overflows, divides by zero or is NaN.
pub(super) fn diagnose_constant_overflow(context: &ErrorContext) -> Option<Hint> {
    context.message_contains_any(&["overflowed", " by zero", "is infinite", "is NaN", "not representable", "cannot represent"]).then(|| {
        Hint::new(tr_static!("This is evaluated before the shader runs, and must give a number that its type can hold. For a very large distance, write `1e10`.", "この式はシェーダーの実行前に計算されるので、結果はその型で表せる数でなければなりません。とても大きな距離には `1e10` と書いてください。"))
    })
}

/// Diagnoses `x ^ 2` and `x ** 2`.
pub(super) fn diagnose_power_operator(context: &ErrorContext) -> Option<Hint> {
    let (syntax, types) = (context.syntax, &context.types);
    context.statement.clone().find_map(|token| {
        let operator = Some(syntax.get_lenient_operator(token)).filter(|operator| matches!(*operator, "^" | "**"))?;
        let base = Expression::parse_operand_before(syntax, token)?;
        let exponent = Expression::parse_operand(syntax, token + operator.len())?;
        let ty = types.infer_type(&base).filter(|ty| ty.get_scalar() == Some(Scalar::F32))?;
        let (number, power_tokens) = (exponent.get_source_text(syntax), base.tokens.start..exponent.tokens.end);
        // `pow` is undefined for a negative base, so a square is written as a product.
        let replacement = match (number.parse::<f64>() == Ok(2.0), base.get_source_text(syntax)) {
            (true, base) if matches!(syntax.get_previous_text(power_tokens.start), "/" | "%") => {
                format!("({base} * {base})")
            }
            (true, base) => format!("{base} * {base}"),
            _ if ty.len() == Some(1) => format!("pow({}, {number})", base.strip_parentheses().get_source_text(syntax)),
            _ => format!("pow({}, {ty}({number}))", base.strip_parentheses().get_source_text(syntax)),
        };
        let hint = Hint::new(tr!(
            "`{operator}` is not a power in WGSL. Write `{}`.",
            "WGSL の `{operator}` は累乗ではありません。`{}` と書いてください。",
            abbreviate_code(&replacement)
        ));
        Some(hint.with_replacement(syntax.get_span(power_tokens), &replacement))
    })
}

/// naga accepts `a && b || c`, but the WGSL specification and browsers do not.
pub(super) fn lint_mixed_logical_operators(syntax: &Syntax) -> Vec<TextDiagnostic> {
    fn collect_mixed_operators(syntax: &Syntax, expression: &Expression, warnings: &mut Vec<TextDiagnostic>) {
        for child in expression.list_children() {
            if let (ExpressionKind::Binary(_, "||", _), ExpressionKind::Binary(_, "&&", _)) =
                (&expression.kind, &child.kind)
            {
                let replacement = format!("({})", child.get_source_text(syntax));
                let hint = Hint::new(tr!(
                    "`&&` binds tighter here, but browsers require brackets. Write `{}`.",
                    "ここでは `&&` が先に計算されますが、ブラウザーではエラーになります。`{}` と書いてください。",
                    abbreviate_code(&replacement)
                ));
                let warning = TextDiagnostic::new_warning(tr_static!(
                    "`&&` is mixed with `||` without brackets",
                    "`&&` と `||` が、かっこなしで混ざっています"
                ));
                warnings.push(hint.with_replacement(child.get_span(syntax), &replacement).attach_to(warning));
            }
            collect_mixed_operators(syntax, child, warnings);
        }
    }
    let mut warnings = Vec::new();
    for statement in syntax.find_statements_with("||") {
        parse_statement_expressions(syntax, statement)
            .iter()
            .for_each(|expression| collect_mixed_operators(syntax, expression, &mut warnings));
        if warnings.len() >= MAX_WARNINGS_PER_KIND {
            break;
        }
    }
    warnings.truncate(MAX_WARNINGS_PER_KIND);
    warnings
}
