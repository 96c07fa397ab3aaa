//! Constant folding of the scalar operations that loop counters use, where every driver computes the same result.

use std::cmp::Ordering;

use naga::{BinaryOperator, Expression, Handle, Literal, MathFunction, ScalarKind, UnaryOperator};

/// The value of `expression`, if the operands that `get_operand` knows determine it.
pub(super) fn fold_expression(
    expression: &Expression,
    get_operand: impl Fn(Handle<Expression>) -> Option<Literal>,
) -> Option<Literal> {
    use Literal::{Bool, F32, I32, U32};
    Some(match *expression {
        Expression::Literal(literal) => literal,
        Expression::Unary { op, expr } => match (op, get_operand(expr)?) {
            (UnaryOperator::LogicalNot, Bool(value)) => Bool(!value),
            (UnaryOperator::Negate, I32(value)) => I32(value.checked_neg()?),
            (UnaryOperator::Negate, F32(value)) => F32(-value),
            _ => return None,
        },
        Expression::Binary { op, left, right } => match (op, get_operand(left), get_operand(right)) {
            (_, Some(left), Some(right)) => fold_binary(op, left, right)?,
            (BinaryOperator::LogicalAnd | BinaryOperator::And, left, right) if left.or(right)? == Bool(false) => {
                Bool(false)
            }
            (BinaryOperator::LogicalOr | BinaryOperator::InclusiveOr, left, right) if left.or(right)? == Bool(true) => {
                Bool(true)
            }
            _ => return None,
        },
        Expression::Math {
            fun: function @ (MathFunction::Min | MathFunction::Max), arg, arg1: Some(other), ..
        } => {
            let (first, second) = (get_operand(arg)?, get_operand(other)?);
            if compare(first, second)?.is_lt() == (function == MathFunction::Min) { first } else { second }
        }
        Expression::As { expr, kind, convert: Some(4) } => match (get_operand(expr)?, kind) {
            (I32(value), ScalarKind::Float) => F32(i16::try_from(value).ok()?.into()),
            (U32(value), ScalarKind::Float) => F32(u16::try_from(value).ok()?.into()),
            (I32(value), ScalarKind::Uint) => U32(value.try_into().ok()?),
            (U32(value), ScalarKind::Sint) => I32(value.try_into().ok()?),
            _ => return None,
        },
        _ => return None,
    })
}

/// Drivers may flush a subnormal number to 0, and assume that there is no infinity or NaN.
fn is_portable(value: f32) -> bool {
    value.is_normal() || value == 0.0
}

fn compare(left: Literal, right: Literal) -> Option<Ordering> {
    match (left, right) {
        (Literal::I32(left), Literal::I32(right)) => Some(left.cmp(&right)),
        (Literal::U32(left), Literal::U32(right)) => Some(left.cmp(&right)),
        (Literal::F32(left), Literal::F32(right)) if is_portable(left) && is_portable(right) => {
            left.partial_cmp(&right)
        }
        _ => None,
    }
}

fn fold_binary(operator: BinaryOperator, left: Literal, right: Literal) -> Option<Literal> {
    use BinaryOperator as Op;
    use Literal::{Bool, F32, I32, U32};
    Some(match (operator, left, right) {
        (Op::Less, ..) => Bool(compare(left, right)?.is_lt()),
        (Op::LessEqual, ..) => Bool(compare(left, right)?.is_le()),
        (Op::Greater, ..) => Bool(compare(left, right)?.is_gt()),
        (Op::GreaterEqual, ..) => Bool(compare(left, right)?.is_ge()),
        // Whether a float counter ever equals its limit depends on the driver's rounding, so floats are left out.
        (Op::Equal, I32(_) | U32(_), _) => Bool(compare(left, right)?.is_eq()),
        (Op::NotEqual, I32(_) | U32(_), _) => Bool(compare(left, right)?.is_ne()),
        (Op::LogicalAnd | Op::And, Bool(left), Bool(right)) => Bool(left && right),
        (Op::LogicalOr | Op::InclusiveOr, Bool(left), Bool(right)) => Bool(left || right),
        (_, I32(left), I32(right)) => I32(fold_integers(operator, left.into(), right.into())?.try_into().ok()?),
        (_, U32(left), U32(right)) => U32(fold_integers(operator, left.into(), right.into())?.try_into().ok()?),
        (_, F32(left), F32(right)) => F32(fold_floats(operator, left, right)?),
        _ => return None,
    })
}

fn fold_integers(operator: BinaryOperator, left: i64, right: i64) -> Option<i64> {
    match operator {
        BinaryOperator::Add => left.checked_add(right),
        BinaryOperator::Subtract => left.checked_sub(right),
        BinaryOperator::Multiply => left.checked_mul(right),
        BinaryOperator::Divide => left.checked_div(right),
        _ => None,
    }
}

/// Folds only what makes progress under any rounding mode: a sum of similar magnitudes, or an exact product.
fn fold_floats(operator: BinaryOperator, left: f32, right: f32) -> Option<f32> {
    let (smaller, larger) = (left.abs().min(right.abs()), left.abs().max(right.abs()));
    let are_similar = smaller == 0.0 || smaller >= larger / 65_536.0;
    let result = match operator {
        BinaryOperator::Add if are_similar => left + right,
        BinaryOperator::Subtract if are_similar => left - right,
        BinaryOperator::Multiply if f64::from(left * right) == f64::from(left) * f64::from(right) => left * right,
        _ => return None,
    };
    [left, right, result].into_iter().all(is_portable).then_some(result)
}
