//! The scalar operations of a [`Graph`](super::graph::Graph), and their evaluation on the CPU.

use naga::{BinaryOperator, MathFunction, ScalarKind};

/// The spacing of `f32` values, relative to their magnitude.
const F32_EPSILON: f64 = f32::EPSILON as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    /// A number that the user can edit.
    Literal,
    /// A number of the library or of a built-in function's definition.
    FixedLiteral,
    /// The `u32` at this index of the uniform words.
    UniformWord(u32),
    /// A component of the argument of `scene`.
    Coordinate(u8),
    Negate,
    /// Logical on a `bool`, and bitwise on an integer.
    Not,
    Binary(BinaryOperator),
    /// A component-wise function, or `Length` of 2 to 4 operands.
    Math(MathFunction),
    /// The operands are in the order of WGSL's `select`.
    Select,
    Convert,
    Bitcast,
    /// A component of the result of a call, whose operands are the components of its arguments.
    Call {
        site: u32,
        component: u32,
    },
}

/// A scalar of any type. An `f64` holds every `f32`, `i32` and `u32` exactly, and a `bool` as 0 or 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub kind: ScalarKind,
    pub value: f64,
}

impl Number {
    pub fn from_bits(kind: ScalarKind, bits: u32) -> Self {
        let value = match kind {
            ScalarKind::Float => f64::from(f32::from_bits(bits)),
            ScalarKind::Sint => f64::from(bits.cast_signed()),
            _ => f64::from(bits),
        };
        Self { kind, value }
    }

    pub fn to_bits(self) -> u32 {
        if self.kind == ScalarKind::Float { (self.value as f32).to_bits() } else { self.value as i64 as u32 }
    }
}

/// Returns the result of `operation` as a scalar of `kind`, or `None` if the operation is not supported.
pub(super) fn evaluate_operation(operation: Operation, kind: ScalarKind, operands: &[Number]) -> Option<f64> {
    let value = evaluate_unrounded(operation, kind, operands)?;
    Some(Number::from_bits(kind, Number { kind, value }.to_bits()).value)
}

fn evaluate_unrounded(operation: Operation, kind: ScalarKind, operands: &[Number]) -> Option<f64> {
    let first = *operands.first()?;
    Some(match operation {
        Operation::Negate => -first.value,
        Operation::Not if kind == ScalarKind::Bool => 1.0 - first.value,
        Operation::Not => f64::from(!first.to_bits()),
        Operation::Binary(operator) => evaluate_binary(operator, first, operands[1]),
        Operation::Math(function) => evaluate_math(function, operands)?,
        Operation::Select => operands[usize::from(operands[2].value != 0.0)].value,
        Operation::Convert => match (first.kind, kind) {
            (_, ScalarKind::Bool) => f64::from(first.value != 0.0),
            (ScalarKind::Float, ScalarKind::Sint) => f64::from(first.value as i32),
            (ScalarKind::Float, ScalarKind::Uint) => f64::from(first.value as u32),
            _ => first.value,
        },
        Operation::Bitcast => Number::from_bits(kind, first.to_bits()).value,
        _ => return None,
    })
}

fn evaluate_binary(operator: BinaryOperator, left: Number, right: Number) -> f64 {
    use BinaryOperator as B;
    let (x, y, is_float) = (left.value, right.value, left.kind == ScalarKind::Float);
    match operator {
        B::Add => x + y,
        B::Subtract => x - y,
        B::Multiply if is_float => x * y,
        B::Multiply => f64::from(left.to_bits().wrapping_mul(right.to_bits())),
        B::Divide if is_float => x / y,
        B::Divide => (x as i64).checked_div(y as i64).map_or(x, |quotient| quotient as f64),
        B::Modulo if is_float => x % y,
        B::Modulo => (x as i64).checked_rem(y as i64).unwrap_or(0) as f64,
        B::Equal => f64::from(x == y),
        B::NotEqual => f64::from(x != y),
        B::Less => f64::from(x < y),
        B::LessEqual => f64::from(x <= y),
        B::Greater => f64::from(x > y),
        B::GreaterEqual => f64::from(x >= y),
        B::And | B::LogicalAnd => f64::from(left.to_bits() & right.to_bits()),
        B::InclusiveOr | B::LogicalOr => f64::from(left.to_bits() | right.to_bits()),
        B::ExclusiveOr => f64::from(left.to_bits() ^ right.to_bits()),
        B::ShiftLeft => f64::from(left.to_bits().wrapping_shl(right.to_bits())),
        B::ShiftRight => ((x as i64) >> (right.to_bits() & 31)) as f64,
    }
}

fn evaluate_math(function: MathFunction, operands: &[Number]) -> Option<f64> {
    use MathFunction as M;
    let [x, y, z] = [0, 1, 2].map(|index| operands.get(index).map_or(0.0, |operand| operand.value));
    Some(match function {
        M::Min => x.min(y),
        M::Max => x.max(y),
        M::Mix => x * (1.0 - z) + y * z,
        M::Pow => x.powf(y),
        M::Atan2 => x.atan2(y),
        M::Length => operands.iter().map(|operand| operand.value * operand.value).sum::<f64>().sqrt(),
        M::Abs => x.abs(),
        M::Fract => x - x.floor(),
        M::Sin => x.sin(),
        M::Cos => x.cos(),
        M::Tan => x.tan(),
        M::Cosh => x.cosh(),
        _ => find_monotonic_function(function)?(x),
    })
}

/// Returns the implementation of `function` if it has one operand and is monotonic on its domain.
pub(super) fn find_monotonic_function(function: MathFunction) -> Option<fn(f64) -> f64> {
    use MathFunction as M;
    Some(match function {
        M::Floor => f64::floor,
        M::Ceil => f64::ceil,
        M::Round => f64::round_ties_even,
        M::Trunc => f64::trunc,
        M::Sign => |x| f64::from(x > 0.0) - f64::from(x < 0.0),
        M::Sqrt => f64::sqrt,
        M::InverseSqrt => |x| x.sqrt().recip(),
        M::Exp => f64::exp,
        M::Exp2 => f64::exp2,
        M::Log => f64::ln,
        M::Log2 => f64::log2,
        M::Asin => f64::asin,
        M::Acos => f64::acos,
        M::Atan => f64::atan,
        M::Sinh => f64::sinh,
        M::Tanh => f64::tanh,
        M::Asinh => f64::asinh,
        M::Acosh => f64::acosh,
        M::Atanh => f64::atanh,
        M::Radians => f64::to_radians,
        M::Degrees => f64::to_degrees,
        _ => return None,
    })
}

/// Estimates how far a driver's result of `operation` can be from `value`, given the `errors` of its `operands`.
pub(super) fn estimate_error(operation: Operation, result: Number, operands: &[Number], errors: &[f64]) -> f64 {
    use MathFunction as M;
    let mut propagated_error = 0.0;
    for (index, &error) in errors.iter().enumerate().filter(|(_, error)| **error > 0.0) {
        let compute_deviation = |offset: f64| {
            let mut perturbed = operands.to_vec();
            perturbed[index].value += offset;
            evaluate_unrounded(operation, result.kind, &perturbed).map_or(0.0, |value| (value - result.value).abs())
        };
        // `fract` is periodic, so two samples can miss its deviation.
        let min_error = if operation == Operation::Math(M::Fract) { error } else { 0.0 };
        propagated_error += compute_deviation(error).max(compute_deviation(-error)).max(min_error);
    }
    let is_rounded = evaluate_unrounded(operation, result.kind, operands) != Some(result.value);
    let rounding_error = match operation {
        _ if result.kind != ScalarKind::Float => 0.0,
        Operation::Math(M::Sin | M::Cos | M::Tan) => 2.0 * F32_EPSILON * (1.0 + operands[0].value.abs()),
        Operation::Math(_) | Operation::Binary(BinaryOperator::Divide | BinaryOperator::Modulo) if is_rounded => {
            3.0 * F32_EPSILON * result.value.abs()
        }
        // Sums, products and conversions of exact operands are rounded alike everywhere.
        _ if propagated_error > 0.0 => F32_EPSILON * result.value.abs(),
        _ => 0.0,
    };
    propagated_error + rounding_error
}
