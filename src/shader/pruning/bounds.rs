//! Bounds on a value over eight boxes of space, by affine arithmetic (João Comba and Jorge Stolfi, 1993).
//!
//! A Lipschitz bound allows a distance to vary by the radius of the box in either direction. An affine form also knows
//! the direction, so it can order two distances whose gradients are similar, as they are far from both shapes. It
//! needs no assumption on the slope, and so holds for steep and discontinuous fields too.

use super::lanes::{Lanes, Mask};

/// A closed range of floats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub low: f32,
    pub high: f32,
}

impl Interval {
    pub fn from_value(value: f32) -> Self {
        Self { low: value, high: value }
    }
}

/// An affine function of the coordinates in a box, which go from -1 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct AffineForm {
    pub center: Lanes,
    pub slopes: [Lanes; 3],
}

impl AffineForm {
    #[inline(always)]
    fn from_center(center: Lanes) -> Self {
        Self { center, slopes: [Lanes::ZERO; 3] }
    }

    #[inline(always)]
    fn combine(self, other: Self, operation: impl Fn(Lanes, Lanes) -> Lanes) -> Self {
        let ([x, y, z], [u, v, w]) = (self.slopes, other.slopes);
        let slopes = [operation(x, u), operation(y, v), operation(z, w)];
        Self { center: operation(self.center, other.center), slopes }
    }

    #[inline(always)]
    fn scale(self, factor: Lanes) -> Self {
        self.combine(self, |coefficient, _| coefficient * factor)
    }

    #[inline(always)]
    fn offset(self, offset: Lanes) -> Self {
        Self { center: self.center + offset, ..self }
    }

    /// The greatest deviation from the center. The factor covers the rounding of `center - radius`.
    #[inline(always)]
    fn compute_radius(self, error: Lanes) -> Lanes {
        let [x, y, z] = self.slopes;
        (x.abs() + y.abs() + (z.abs() + error)) * 1.000_002
    }
}

/// A value is within `error` of `form`, and also in `low..=high`. A part that is NaN says nothing.
///
/// Linear operations leave the two descriptions apart. The others expect operands on which [`Self::tighten`] has run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub form: AffineForm,
    error: Lanes,
    pub low: Lanes,
    pub high: Lanes,
}

impl Bounds {
    pub const UNBOUNDED: Self = Self {
        form: AffineForm { center: Lanes::ZERO, slopes: [Lanes::ZERO; 3] },
        error: Lanes::INFINITY,
        low: Lanes::splat(f32::NEG_INFINITY),
        high: Lanes::INFINITY,
    };

    #[inline(always)]
    pub fn from_value(value: f32) -> Self {
        Self::from_interval(Interval::from_value(value))
    }

    #[inline(always)]
    pub fn from_interval(Interval { low, high }: Interval) -> Self {
        Self::from_range(Lanes::splat(low), Lanes::splat(high))
    }

    #[inline(always)]
    pub fn from_range(low: Lanes, high: Lanes) -> Self {
        let error = (high - low) * 0.5;
        Self { form: AffineForm::from_center(low + error), error, low, high }
    }

    /// The coordinate along `axis` in boxes that reach `radius` from `center` on that axis.
    pub fn from_coordinate(axis: usize, center: Lanes, radius: Lanes) -> Self {
        let mut form = AffineForm::from_center(center);
        form.slopes[axis] = radius;
        Self { form, error: Lanes::ZERO, low: center - radius, high: center + radius }
    }

    #[inline(always)]
    pub fn select(mask: Mask, if_true: &Self, if_false: &Self) -> Self {
        Self {
            form: if_true.form.combine(if_false.form, |left, right| mask.select(left, right)),
            error: mask.select(if_true.error, if_false.error),
            low: mask.select(if_true.low, if_false.low),
            high: mask.select(if_true.high, if_false.high),
        }
    }

    /// Intersects the range with that of the form, and replaces the form where the range alone is tighter. The range of
    /// the result has no NaN.
    #[inline(always)]
    pub fn tighten(&self) -> Self {
        let (center, radius) = (self.form.center, self.form.compute_radius(self.error));
        let low = self.low.max((center - radius).max(-Lanes::INFINITY));
        let high = self.high.min((center + radius).min(Lanes::INFINITY));
        let (result, keeps_form) = (Self { low, high, ..*self }, (high - low).is_at_least(self.error + self.error));
        if keeps_form.is_all() { result } else { Self::select(keeps_form, &result, &Self::from_range(low, high)) }
    }

    #[inline(always)]
    pub fn get_magnitude(&self) -> Lanes {
        (-self.low).max(self.high)
    }

    #[inline(always)]
    fn get_min_magnitude(&self) -> Lanes {
        self.low.max((-self.high).max(Lanes::ZERO))
    }

    #[inline(always)]
    pub fn negate(&self) -> Self {
        Self { form: self.form.combine(self.form, |x, _| -x), error: self.error, low: -self.high, high: -self.low }
    }

    #[inline(always)]
    pub fn add(&self, other: &Self) -> Self {
        let (form, error) = (self.form.combine(other.form, |x, y| x + y), self.error + other.error);
        Self { form, error, low: self.low + other.low, high: self.high + other.high }
    }

    #[inline(always)]
    pub fn subtract(&self, other: &Self) -> Self {
        let (form, error) = (self.form.combine(other.form, |x, y| x - y), self.error + other.error);
        Self { form, error, low: self.low - other.high, high: self.high - other.low }
    }

    #[inline(always)]
    pub fn scale(&self, factor: f32) -> Self {
        let (low, high) = if factor < 0.0 { (self.high, self.low) } else { (self.low, self.high) };
        let (form, error) = (self.form.scale(Lanes::splat(factor)), self.error * factor.abs());
        Self { form, error, low: low * factor, high: high * factor }
    }

    /// Adds an unknown offset in `-below..=above`.
    #[inline(always)]
    pub fn widen(&self, below: Lanes, above: Lanes) -> Self {
        let (form, error) = (self.form.offset((above - below) * 0.5), self.error + (above + below) * 0.5);
        Self { form, error, low: self.low - below, high: self.high + above }
    }

    /// Restricts the range to one that is known to contain the value.
    #[inline(always)]
    pub fn restrict(&self, low: Lanes, high: Lanes) -> Self {
        Self { low: low.max(self.low), high: high.min(self.high), ..*self }
    }

    /// Returns the lower bounds of `self - other` and of `other - self`, which are not NaN.
    #[inline(always)]
    pub fn compute_min_excesses(&self, other: &Self) -> [Lanes; 2] {
        let difference = self.subtract(other);
        let (center, radius) = (difference.form.center, difference.form.compute_radius(difference.error));
        let floor = -Lanes::INFINITY;
        [(center - radius).max(difference.low.max(floor)), (-center - radius).max((-difference.high).max(floor))]
    }

    pub fn multiply(&self, other: &Self) -> Self {
        let (center, other_center) = (self.form.center, other.form.center);
        let form = self.form.combine(other.form, |x, y| x * other_center + y * center).offset(-center * other_center);
        let radius_product = self.form.compute_radius(self.error) * other.form.compute_radius(other.error);
        let error = self.error * other_center.abs() + other.error * center.abs() + radius_product;
        // Zero times an infinite end is zero.
        let multiply_ends = |x: Lanes, y: Lanes| (x * y).is_nan().select(Lanes::ZERO, x * y);
        let [a, b] = [multiply_ends(self.low, other.low), multiply_ends(self.low, other.high)];
        let [c, d] = [multiply_ends(self.high, other.low), multiply_ends(self.high, other.high)];
        Self { form, error, low: a.min(b).min(c.min(d)), high: a.max(b).max(c.max(d)) }
    }

    pub fn square(&self) -> Self {
        let (center, radius) = (self.form.center, self.form.compute_radius(self.error));
        let half_gap = radius * radius * 0.5;
        let form = self.form.scale(center * 2.0).offset(half_gap - center * center);
        let (least, greatest) = (self.get_min_magnitude(), self.get_magnitude());
        Self { form, error: center.abs() * self.error * 2.0 + half_gap, low: least * least, high: greatest * greatest }
    }

    pub fn invert(&self) -> Self {
        let excludes_zero = self.get_min_magnitude().is_greater(Lanes::ZERO);
        Self::select(excludes_zero, &Self::from_range(Lanes::ONE / self.high, Lanes::ONE / self.low), &Self::UNBOUNDED)
    }

    #[inline(always)]
    pub fn abs(&self) -> Self {
        let slope = ((self.high + self.low) / (self.high - self.low)).min(Lanes::ONE).max(-Lanes::ONE);
        let half_gap = (self.high * (Lanes::ONE - slope) * 0.5).max(Lanes::ZERO);
        // The slope is wrong for an infinite range, and so the error is made NaN there.
        let error = self.error * slope.abs() + half_gap + (self.high - self.low) * 0.0;
        let form = self.form.scale(slope).offset(half_gap);
        Self { form, error, low: self.get_min_magnitude(), high: self.get_magnitude() }
    }

    #[inline(always)]
    pub fn min(&self, other: &Self) -> Self {
        self.blend(other, self.compute_min_excesses(other))
    }

    /// The minimum, given the result of [`Self::compute_min_excesses`].
    #[inline(always)]
    pub fn blend(&self, other: &Self, [own_excess, other_excess]: [Lanes; 2]) -> Self {
        // The minimum is at most this weighted mean, and lies furthest below it at both ends of the difference.
        let (own_reach, other_reach) = ((-own_excess).max(Lanes::ZERO), (-other_excess).max(Lanes::ZERO));
        let own_weight = own_reach / (own_reach + other_reach).max(Lanes::splat(f32::MIN_POSITIVE));
        let (other_weight, half_gap) = (Lanes::ONE - own_weight, own_weight * other_reach * 0.5);
        let form = self.form.combine(other.form, |x, y| x * own_weight + y * other_weight).offset(-half_gap);
        let error = own_weight * self.error + other_weight * other.error + half_gap;
        Self { form, error, low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    #[inline(always)]
    pub fn max(&self, other: &Self) -> Self {
        self.negate().min(&other.negate()).negate()
    }

    /// Bounds on a value that is either `self` or `other`.
    pub fn unite(&self, other: &Self) -> Self {
        let half_difference = self.form.combine(other.form, |x, y| (x - y) * 0.5);
        let error = half_difference.compute_radius(half_difference.center.abs() + self.error.max(other.error));
        let form = other.form.combine(half_difference, |x, y| x + y);
        Self { form, error, low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn sqrt(&self) -> Self {
        // The root lies above its chord by at most twice `half_gap`. A negative end makes the form NaN.
        let (low, high) = (self.low.sqrt(), self.high.sqrt());
        let slope = Lanes::ONE / (low + high);
        let half_gap = (high - low) * (high - low) * slope * 0.125;
        let form = self.form.scale(slope).offset(low * high * slope + half_gap);
        Self { form, error: self.error * slope + half_gap, low: low.max(Lanes::ZERO), high }
    }

    /// The Euclidean norm of a vector of `components`.
    #[inline(always)]
    pub fn compute_length(components: impl Iterator<Item = Self>) -> Self {
        let (mut projection, mut error) = (AffineForm::from_center(Lanes::ZERO), Lanes::ZERO);
        let [mut radius_square, mut low_square, mut high_square] = [Lanes::ZERO; 3];
        for component in components {
            let (center, radius) = (component.form.center, component.form.compute_radius(component.error));
            let (low, high) = (component.get_min_magnitude(), component.get_magnitude());
            projection = projection.combine(component.form, |sum, x| sum + x * center);
            error = error + component.error * center.abs();
            radius_square = radius_square + radius * radius;
            (low_square, high_square) = (low_square + low * low, high_square + high * high);
        }
        // The length is convex, so it lies above its tangent plane at the center.
        let inverse_length = Lanes::ONE / projection.center.sqrt();
        let half_gap = (radius_square * inverse_length * 0.25).min(radius_square.sqrt());
        let form = projection.scale(inverse_length).offset(half_gap);
        Self { form, error: error * inverse_length + half_gap, low: low_square.sqrt(), high: high_square.sqrt() }
    }

    /// The sine of the value plus `phase`.
    pub fn compute_sine(&self, phase: f32) -> Self {
        // WGSL allows an error of 2^-11, and more for a large argument.
        let tolerance = Lanes::splat(5e-4) + self.get_magnitude() * 1e-6;
        let (angle, radius) = (self.form.center + Lanes::splat(phase), self.form.compute_radius(self.error));
        let cosine = angle.map(f32::cos);
        let form = AffineForm { center: angle.map(f32::sin), ..self.form.scale(cosine) };
        let error = self.error * cosine.abs() + radius * radius * 0.5 + tolerance;
        Self { form, error, low: -Lanes::ONE, high: Lanes::ONE }
    }
}
