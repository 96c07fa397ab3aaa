//! The bounds of the operations that are rare in a distance function: selections, integers and transcendentals.

use std::f32::consts::PI;

use naga::{BinaryOperator, MathFunction, ScalarKind};

use super::{
    arithmetic::{self, Operation},
    bounds::{Bounds, Interval},
    lanes::{LANE_COUNT, Lanes, Mask},
};

const UNBOUNDED: Interval = Interval { low: f32::NEG_INFINITY, high: f32::INFINITY };

/// Applies `function` to the ranges of the operands in each lane.
fn map_intervals(left: &Bounds, right: &Bounds, function: impl Fn(Interval, Interval) -> Interval) -> Bounds {
    let get_interval =
        |bounds: &Bounds, lane| Interval { low: bounds.low.get_lane(lane), high: bounds.high.get_lane(lane) };
    let results: [_; LANE_COUNT] =
        std::array::from_fn(|lane| function(get_interval(left, lane), get_interval(right, lane)));
    Bounds::from_range(Lanes::from_fn(|lane| results[lane].low), Lanes::from_fn(|lane| results[lane].high))
}

/// The range of a `function` that is monotonic in each operand. It is unbounded if an end is outside the domain.
fn bound_by_corners(left: Interval, right: Interval, function: impl Fn(f32, f32) -> f32) -> Interval {
    let [a, b] = [left.low, left.high].map(|left| [right.low, right.high].map(|right| function(left, right)));
    let corners = glam::Vec4::new(a[0], a[1], b[0], b[1]);
    if corners.is_nan() { UNBOUNDED } else { Interval { low: corners.min_element(), high: corners.max_element() } }
}

/// Covers the difference between a driver's rounding and the CPU's, where it can cross a discontinuity.
fn add_rounding_margin(value: &Bounds) -> Bounds {
    let margin = value.get_magnitude() * 1e-6;
    value.widen(margin, margin)
}

/// Returns where a `bool` is known to be true, and where it is known to be false.
fn decide_condition(condition: &Bounds) -> (Mask, Mask) {
    (condition.low.is_greater(Lanes::splat(0.5)), Lanes::splat(0.5).is_greater(condition.high))
}

pub(super) fn bound_selection(rejected: &Bounds, accepted: &Bounds, condition: &Bounds) -> Bounds {
    let (is_true, is_false) = decide_condition(condition);
    Bounds::select(is_true, accepted, &Bounds::select(is_false, rejected, &rejected.unite(accepted)))
}

pub(super) fn bound_predicate(operator: BinaryOperator, left: &Bounds, right: &Bounds) -> Bounds {
    use BinaryOperator as B;
    let [is_greater, is_less] =
        add_rounding_margin(left).compute_min_excesses(right).map(|x| x.is_greater(Lanes::ZERO));
    let ((is_left_true, is_left_false), (is_right_true, is_right_false)) =
        (decide_condition(left), decide_condition(right));
    let (is_true, is_false) = match operator {
        B::Less | B::LessEqual => (is_less, is_greater),
        B::Greater | B::GreaterEqual => (is_greater, is_less),
        B::Equal => (Mask::NONE, is_less | is_greater),
        B::NotEqual => (is_less | is_greater, Mask::NONE),
        B::And | B::LogicalAnd => (is_left_true & is_right_true, is_left_false | is_right_false),
        B::InclusiveOr | B::LogicalOr => (is_left_true | is_right_true, is_left_false & is_right_false),
        _ => (Mask::NONE, Mask::NONE),
    };
    Bounds::from_range(is_true.select(Lanes::ONE, Lanes::ZERO), is_false.select(Lanes::ZERO, Lanes::ONE))
}

/// Knows the operations that reduce the range of an integer hash before it is converted to a float.
pub(super) fn bound_integer(operation: Operation, kind: ScalarKind, left: &Bounds, right: &Bounds) -> Bounds {
    let (min, max) = if kind == ScalarKind::Uint { (0.0, u32::MAX as f32) } else { (i32::MIN as f32, i32::MAX as f32) };
    map_intervals(left, right, |left, right| {
        let (low, high) = match operation {
            Operation::Convert if left.low > min && left.high < max => {
                ((left.low - 0.5).trunc(), (left.high + 0.5).trunc())
            }
            Operation::Convert if left.low >= 0.0 && left.high < max => (0.0, (left.high + 0.5).trunc()),
            Operation::Binary(BinaryOperator::ShiftRight)
                if left.low >= 0.0 && right.low >= 0.0 && right.high < 32.0 =>
            {
                (0.0, left.high / right.low.exp2())
            }
            Operation::Binary(BinaryOperator::And) if right.low >= 0.0 => (0.0, right.high),
            Operation::Binary(BinaryOperator::Modulo) if right.low > 0.0 => (min.max(-right.high), right.high),
            _ => (min, max),
        };
        Interval { low, high }
    })
}

pub(super) fn bound_fraction(value: &Bounds) -> Bounds {
    add_rounding_margin(value).subtract(&bound_monotonic(MathFunction::Floor, value)).restrict(Lanes::ZERO, Lanes::ONE)
}

pub(super) fn bound_remainder(dividend: &Bounds, divisor: &Bounds) -> Bounds {
    let quotient = bound_monotonic(MathFunction::Trunc, &dividend.multiply(&divisor.invert()).tighten()).tighten();
    dividend.subtract(&divisor.multiply(&quotient)).restrict(-divisor.get_magnitude(), divisor.get_magnitude())
}

pub(super) fn bound_mix(start: &Bounds, end: &Bounds, weight: &Bounds) -> Bounds {
    let result = start.multiply(&Bounds::from_value(1.0).subtract(weight)).add(&end.multiply(weight));
    let is_convex = weight.low.is_at_least(Lanes::ZERO) & Lanes::ONE.is_at_least(weight.high);
    Bounds::select(is_convex, &result.restrict(start.low.min(end.low), start.high.max(end.high)), &result)
}

pub(super) fn bound_power(base: &Bounds, exponent: &Bounds) -> Bounds {
    let two = Lanes::splat(2.0);
    if (exponent.low.is_at_least(two) & two.is_at_least(exponent.high)).is_all() {
        return base.square();
    }
    let bound_lane = |base: Interval, exponent| {
        if base.low >= 0.0 { bound_by_corners(base, exponent, f32::powf) } else { UNBOUNDED }
    };
    add_rounding_margin(&map_intervals(base, exponent, bound_lane))
}

pub(super) fn bound_angle(y: &Bounds, x: &Bounds) -> Bounds {
    // WGSL allows `atan2` an error of 4,096 units in the last place.
    const TOLERANCE: Lanes = Lanes::splat(1e-3);
    let angle = map_intervals(y, x, |y, x| {
        let avoids_branch_cut = x.low > 0.0 || y.low > 0.0 || y.high < 0.0;
        if avoids_branch_cut { bound_by_corners(y, x, f32::atan2) } else { Interval { low: -PI, high: PI } }
    });
    angle.widen(TOLERANCE, TOLERANCE)
}

/// Unbounded if `function` is not monotonic, or `value` can be outside its domain.
pub(super) fn bound_monotonic(function: MathFunction, value: &Bounds) -> Bounds {
    let Some(function) = arithmetic::find_monotonic_function(function) else { return Bounds::UNBOUNDED };
    let value = add_rounding_margin(value);
    let [first, second] = [value.low, value.high].map(|ends| ends.map(|end| function(f64::from(end)) as f32));
    Bounds::select(
        first.is_nan() | second.is_nan(),
        &Bounds::UNBOUNDED,
        &Bounds::from_range(first.min(second), first.max(second)),
    )
}
