//! Arithmetic on [`Symbol`]s: interval arithmetic for the range, and a bound on how far the deviation grows.

use naga::MathFunction;

use super::symbol::{Interval, Role, Symbol};

/// A product in which 0 times infinity is 0, since an infinite bound stands for any finite number.
fn multiply_bounds(first: f64, second: f64) -> f64 {
    if first == 0.0 || second == 0.0 { 0.0 } else { first * second }
}

/// The id does not depend on the order of the operands.
fn apply_commutative(operation: &str, first: Symbol, second: Symbol) -> Symbol {
    Symbol::from_operation(operation, &if first.id < second.id { [first, second] } else { [second, first] })
}

/// The operand that is not constant, and the value of the one that is.
fn split_constant(first: Symbol, second: Symbol) -> Option<(Symbol, f64)> {
    second.get_constant().map(|value| (first, value)).or_else(|| Some((second, first.get_constant()?)))
}

pub(super) fn add(first: Symbol, second: Symbol) -> Symbol {
    let role = match split_constant(first, second) {
        Some((other, 0.0)) => return other,
        Some((other, term)) => match other.role {
            Role::Depth { .. } => Role::Tolerance { offset: term, slope: 1.0 },
            Role::Tolerance { offset, slope } => Role::Tolerance { offset: offset + term, slope },
            Role::Counter { base, rate } => Role::Counter { base: base + term, rate },
            _ => Role::None,
        },
        None => Role::None,
    };
    let range = Interval::enclose(&[first.range.min + second.range.min, first.range.max + second.range.max]);
    let sum = apply_commutative("add", first, second).with_range(range);
    sum.with_deviation(first.deviation + second.deviation).with_role(role)
}

pub(super) fn subtract(first: Symbol, second: Symbol) -> Symbol {
    add(first, negate(second))
}

pub(super) fn negate(operand: Symbol) -> Symbol {
    multiply(operand, Symbol::from_constant(-1.0))
}

pub(super) fn multiply(first: Symbol, second: Symbol) -> Symbol {
    let role = match split_constant(first, second) {
        Some((other, 1.0)) => return other,
        Some((other, factor)) if factor > 0.0 => match other.role {
            Role::Depth { .. } => Role::Tolerance { offset: 0.0, slope: factor },
            Role::Tolerance { offset, slope } => Role::Tolerance { offset: offset * factor, slope: slope * factor },
            Role::Distance { sample, scale, is_contact } => {
                Role::Distance { sample, scale: scale * factor, is_contact }
            }
            _ => Role::None,
        },
        _ => Role::None,
    };
    let (left, right) = (first.range, second.range);
    let corners = [(left.min, right.min), (left.min, right.max), (left.max, right.min), (left.max, right.max)];
    let range = Interval::enclose(&corners.map(|(left, right)| multiply_bounds(left, right)));
    let deviation = multiply_bounds(left.get_magnitude(), second.deviation)
        + multiply_bounds(right.get_magnitude(), first.deviation);
    apply_commutative("multiply", first, second).with_range(range).with_deviation(deviation).with_role(role)
}

/// For floats only.
pub(super) fn divide(dividend: Symbol, divisor: Symbol) -> Symbol {
    let quotient = Symbol::from_operation("divide", &[dividend, divisor]);
    match divisor.role {
        Role::Norm(ids) if ids.contains(&dividend.id) => quotient.with_range(Interval::SIGNED_UNIT),
        _ if divisor.range.min > 0.0 || divisor.range.max < 0.0 => {
            multiply(dividend, apply_monotonic("reciprocal", divisor, f64::recip))
        }
        _ => quotient,
    }
}

/// `min` or `max` of operands whose order is unknown.
pub(super) fn apply_extremum(is_maximum: bool, first: Symbol, second: Symbol) -> Symbol {
    let (name, pick): (_, fn(f64, f64) -> f64) = if is_maximum { ("max", f64::max) } else { ("min", f64::min) };
    let range = Interval { min: pick(first.range.min, second.range.min), max: pick(first.range.max, second.range.max) };
    let norm = [first.role, second.role].into_iter().find(|role| is_maximum && matches!(role, Role::Norm(_)));
    let result = apply_commutative(name, first, second).with_range(range);
    result.with_deviation(first.deviation.max(second.deviation)).with_role(norm.unwrap_or_default())
}

fn apply_monotonic(operation: impl std::hash::Hash, operand: Symbol, function: impl Fn(f64) -> f64) -> Symbol {
    let range = Interval::enclose(&[function(operand.range.min), function(operand.range.max)]);
    Symbol::from_operation(operation, &[operand]).with_range(range)
}

/// One lane of a built-in function that works lane by lane and compares nothing. `None` for any other function.
pub(super) fn apply_math(function: MathFunction, operands: &[Symbol]) -> Option<Symbol> {
    let first = operands[0];
    let unknown = Symbol::from_operation(function, operands);
    let monotonic = |evaluate: fn(f64) -> f64| apply_monotonic(function, first, evaluate);
    Some(match function {
        MathFunction::Abs if first.range.min >= 0.0 || matches!(first.role, Role::Distance { .. }) => first,
        MathFunction::Abs => unknown.with_range(Interval { min: 0.0, max: first.range.get_magnitude() }),
        MathFunction::Saturate => monotonic(|value| value.clamp(0.0, 1.0)).with_deviation(first.deviation),
        MathFunction::Exp => monotonic(f64::exp),
        MathFunction::Exp2 => monotonic(f64::exp2),
        MathFunction::Sqrt => monotonic(f64::sqrt),
        MathFunction::Tanh => monotonic(f64::tanh),
        MathFunction::Floor => monotonic(f64::floor),
        MathFunction::Sin | MathFunction::Cos | MathFunction::Sign => unknown.with_range(Interval::SIGNED_UNIT),
        MathFunction::Fract => unknown.with_range(Interval::UNIT),
        MathFunction::Fma => add(multiply(first, operands[1]), operands[2]),
        MathFunction::Mix => {
            let first_weight = subtract(Symbol::from_constant(1.0), operands[2]);
            add(multiply(first, first_weight), multiply(operands[1], operands[2]))
        }
        MathFunction::Pow => match operands[1].get_constant() {
            Some(exponent) if first.range.min >= 0.0 => apply_monotonic(unknown.id, first, |base| base.powf(exponent)),
            _ => unknown,
        },
        MathFunction::SmoothStep => match (first.get_constant(), operands[1].get_constant()) {
            (Some(low), Some(high)) if low != high => apply_monotonic(unknown.id, operands[2], |value| {
                let ramp = ((value - low) / (high - low)).clamp(0.0, 1.0);
                ramp * ramp * (3.0 - 2.0 * ramp)
            }),
            _ => unknown.with_range(Interval::UNIT),
        },
        _ => return None,
    })
}
