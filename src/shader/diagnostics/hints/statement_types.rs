//! Searches statements and their expressions for the first type mismatch, which `type_mismatches` or `calls` explains.

use std::ops::Range;

use super::{
    ErrorContext, Hint, abbreviate_code, calls,
    expression::{Assignment, Expression, ExpressionKind, parse_statement_expressions},
    messages,
    type_mismatches::{
        BOOL, check_binary_operands, check_expected_type, check_index, check_member_access, check_unintended_integer,
    },
    types::InferredType,
};
use crate::shader::Scalar;

/// Finds the first mismatch in the function that contains the error. naga may report a later consequence of it, or the
/// value's definition, several lines before its misuse.
pub(super) fn diagnose_first_mismatch(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    if !messages::is_type_error(context.message) {
        return check_statement(context, context.statement.clone());
    }
    let item = syntax.find_item_at(context.token)?.tokens.clone();
    let starts_statement = |&i: &usize| {
        let starts_for = syntax.get_previous_text(i) == "(" && syntax.get_text(i.wrapping_sub(2)) == "for";
        i == item.start || starts_for || matches!(syntax.get_previous_text(i), ";" | "{" | "}")
    };
    let (start, hint) = item
        .clone()
        .filter(starts_statement)
        .find_map(|i| Some((i, check_statement(context, syntax.find_statement(i))?)))?;
    let is_reported_statement =
        start == context.statement.start || context.message_contains(&format!("`{}`", syntax.get_text(start)));
    Some(if is_reported_statement || hint.cause.is_some() {
        hint
    } else {
        hint.with_cause(tr_static!("the types here don't match", "ここの型が合いません"))
    })
}

fn check_statement(context: &ErrorContext, tokens: Range<usize>) -> Option<Hint> {
    let (syntax, types) = (context.syntax, &context.types);
    let parts = parse_statement_expressions(syntax, tokens.clone());
    if let Some(hint) = parts.iter().find_map(|part| check_expression(context, part)) {
        return Some(hint);
    }
    let (start, value) = (tokens.start, parts.last()?);
    match syntax.get_text(start) {
        "let" | "var" | "const" => {
            let colon = (start..value.tokens.start).find(|&i| syntax.get_text(i) == ":")?;
            check_expected_type(context, value, &types.resolve_type_name(syntax, colon + 1)?)
        }
        "return" => {
            check_expected_type(context, value, &types.get_return_type(syntax, syntax.find_function_at(start)?)?)
        }
        "if" | "else" | "while" => check_expected_type(context, value, &BOOL),
        "switch" => check_index(context, value),
        _ => check_assignment(context, &Assignment::parse(syntax, start)?),
    }
}

fn check_assignment(context: &ErrorContext, assignment: &Assignment) -> Option<Hint> {
    let (target, value) = (&assignment.target, assignment.value.as_ref()?);
    let (expected, actual) = (context.types.infer_type(target)?, context.types.infer_type(value)?);
    if actual.get_scalar() == Some(Scalar::F32)
        && let Some(hint) = check_unintended_integer(context, target)
    {
        return Some(hint);
    }
    if let (ExpressionKind::Name, Some(1), Some(2..)) = (&target.kind, expected.len(), actual.len()) {
        let (name, code) =
            (target.get_source_text(context.syntax), abbreviate_code(value.get_source_text(context.syntax)));
        let text = tr!(
            "`{name}` holds one `{expected}`, but `{code}` is a `{actual}`. Declare it as `var {name} = {actual}(0.0);`, or take one component.",
            "`{name}` に入るのは `{expected}` 1 つですが、`{code}` は `{actual}` です。`var {name} = {actual}(0.0);` と宣言するか、成分を 1 つ取り出してください。"
        );
        return Some(Hint::new(text).with_span(value.get_span(context.syntax)));
    }
    match assignment.operator.trim_end_matches('=') {
        "" => check_expected_type(context, value, &expected),
        "<<" | ">>" => None,
        operator if matches!(expected, InferredType::Matrix(..)) || matches!(actual, InferredType::Matrix(..)) => {
            check_binary_operands(context, target, operator, value)
        }
        _ => {
            check_expected_type(context, value, &if actual.len() == Some(1) { expected.with_len(1) } else { expected })
        }
    }
}

/// Returns the innermost mismatch, because it may cause those in the enclosing expressions.
fn check_expression(context: &ErrorContext, expression: &Expression) -> Option<Hint> {
    let check_self = || match &expression.kind {
        ExpressionKind::Call(arguments) => calls::check_call(context, expression, arguments),
        ExpressionKind::Member(base) => check_member_access(context, base, expression.tokens.end - 1),
        ExpressionKind::Index(_, index) => check_index(context, index),
        ExpressionKind::Binary(left, operator, right) => check_binary_operands(context, left, operator, right),
        ExpressionKind::Unary(inner) if context.syntax.get_text(expression.tokens.start) == "!" => {
            context.types.infer_type(inner).filter(|ty| ty.len() == Some(1) && *ty != BOOL)?;
            let replacement = format!("({} == 0)", inner.get_source_text(context.syntax));
            let hint = Hint::new(tr!(
                "`!` works on a `bool`. For a number, write `{}`.",
                "`!` は `bool` に使う演算子です。数には `{}` と書いてください。",
                abbreviate_code(&replacement)
            ));
            Some(hint.with_replacement(expression.get_span(context.syntax), &replacement))
        }
        ExpressionKind::Name => calls::check_function_as_value(context, expression.tokens.start),
        _ => None,
    };
    expression.list_children().into_iter().find_map(|child| check_expression(context, child)).or_else(check_self)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::{diagnostics::hints::types::TypeInference, library, source::syntax::Syntax};

    #[test]
    fn valid_code_has_no_type_mismatch() {
        let mut checked_count = 0;
        for (name, text) in ["", "lib", "engine"].into_iter().flat_map(library::list_embedded_shaders) {
            let syntax = Syntax::new(text);
            let context = ErrorContext {
                syntax: &syntax,
                message: "",
                token: 0,
                statement: 0..0,
                types: TypeInference::new(&syntax),
            };
            for token in 0..syntax.tokens.len() {
                let hint = check_statement(&context, syntax.find_statement(token));
                assert!(hint.is_none(), "{name}:{}: {hint:?}", syntax.get_line_number(token));
                checked_count += 1;
            }
        }
        assert!(checked_count > 1000);
    }
}
