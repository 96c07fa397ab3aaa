//! The abstract scalar of the march analysis: what is known of one number in two runs of a pixel, one with a head
//! start and one without.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A closed interval. Booleans are 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub min: f64,
    pub max: f64,
}

impl Interval {
    pub const ALL: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY };
    pub const NON_NEGATIVE: Self = Self { min: 0.0, max: f64::INFINITY };
    pub const UNIT: Self = Self { min: 0.0, max: 1.0 };
    pub const SIGNED_UNIT: Self = Self { min: -1.0, max: 1.0 };

    /// The smallest interval that holds `values`, or [`Self::ALL`] if one of them is NaN.
    pub fn enclose(values: &[f64]) -> Self {
        if values.iter().any(|value| value.is_nan()) {
            return Self::ALL;
        }
        let fold = |start, pick: fn(f64, f64) -> f64| values.iter().copied().fold(start, pick);
        Self { min: fold(f64::INFINITY, f64::min), max: fold(f64::NEG_INFINITY, f64::max) }
    }

    pub fn unite(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn get_magnitude(self) -> f64 {
        self.min.abs().max(self.max.abs())
    }
}

/// What a value or a branch can depend on, from the harmless to the harmful.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dependence {
    /// Both runs agree exactly.
    #[default]
    None,
    /// Both runs agree to within the marcher's hit tolerance.
    Hit,
    /// It can depend on where along the ray the samples fell.
    Path,
}

/// The index of a sample of `scene` along the ray. `None` is an unknown earlier one.
pub(super) type SampleIndex = Option<u32>;

/// What a number means to the marcher.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    None,
    /// The result of `head_start`, before the march.
    Start,
    /// The distance along the ray.
    Depth { sample: SampleIndex, is_beyond_far: bool },
    /// `offset + slope * depth`.
    Tolerance { offset: f64, slope: f64 },
    /// The result of `scene` times `scale`. `is_contact` says that it is within the hit tolerance.
    Distance { sample: SampleIndex, scale: f64, is_contact: bool },
    /// `base + rate * iteration`.
    Counter { base: f64, rate: f64 },
    /// At least the length of the vector whose components have these ids.
    Norm([u64; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Symbol {
    /// A value number: symbols with one id are equal at run time.
    pub id: u64,
    pub range: Interval,
    /// The most by which the two runs can differ, the hit tolerance aside.
    pub deviation: f64,
    pub depends_on_hit: bool,
    /// Whether it can differ between the pixels of a frame.
    pub depends_on_pixel: bool,
    pub role: Role,
}

pub(super) fn create_id(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

impl Symbol {
    pub fn from_constant(value: f64) -> Self {
        // Adding 0 turns -0 into 0.
        let id = create_id((value + 0.0).to_bits());
        Self { range: Interval::enclose(&[value]), ..Self::from_operands(id, &[]) }
    }

    pub fn from_bool(value: bool) -> Self {
        Self::from_constant(f64::from(value))
    }

    pub fn from_dependence(id: u64, dependence: Dependence) -> Self {
        let deviation = if dependence == Dependence::Path { f64::INFINITY } else { 0.0 };
        let depends_on_hit = dependence != Dependence::None;
        Self { id, range: Interval::ALL, deviation, depends_on_hit, depends_on_pixel: true, role: Role::None }
    }

    /// A symbol that depends on whatever `operands` depend on.
    pub fn from_operands(id: u64, operands: &[Self]) -> Self {
        let dependence = operands.iter().map(Self::get_dependence).max().unwrap_or_default();
        let depends_on_pixel = operands.iter().any(|operand| operand.depends_on_pixel);
        Self { depends_on_pixel, ..Self::from_dependence(id, dependence) }
    }

    /// The result of an `operation` of which nothing is known but its `operands`.
    pub fn from_operation(operation: impl Hash, operands: &[Self]) -> Self {
        let id = operands.iter().fold(create_id(operation), |id, operand| create_id((id, operand.id)));
        Self::from_operands(id, operands)
    }

    /// Sets the range, which also bounds the deviation. A range of one number makes a constant.
    pub fn with_range(self, range: Interval) -> Self {
        if range.min == range.max && range.min.is_finite() {
            return Self::from_constant(range.min);
        }
        let range = if range.min < range.max { range } else { Interval::ALL };
        Self { range, deviation: self.deviation.min(range.max - range.min), ..self }
    }

    pub fn with_deviation(self, deviation: f64) -> Self {
        Self { deviation: self.deviation.min(deviation), ..self }
    }

    pub fn with_role(self, role: Role) -> Self {
        if self.get_constant().is_some() { self } else { Self { role, ..self } }
    }

    pub fn get_constant(&self) -> Option<f64> {
        (self.range.min == self.range.max).then_some(self.range.min)
    }

    pub fn get_bool(&self) -> Option<bool> {
        self.get_constant().map(|value| value != 0.0)
    }

    pub fn get_dependence(&self) -> Dependence {
        match (self.deviation > 0.0, self.depends_on_hit) {
            (true, _) => Dependence::Path,
            (false, true) => Dependence::Hit,
            (false, false) => Dependence::None,
        }
    }

    /// `self` or `other`, as `selector` decides.
    pub fn merge(self, other: Self, selector: Self) -> Self {
        if self == other {
            return self;
        }
        let merged = Self::from_operation("select", &[selector, self, other]).with_range(self.range.unite(other.range));
        let deviation = if selector.deviation > 0.0 { f64::INFINITY } else { self.deviation.max(other.deviation) };
        merged.with_deviation(deviation).with_role(self.merge_roles(other))
    }

    /// The role that holds for both symbols.
    pub fn merge_roles(self, other: Self) -> Role {
        // A marcher's "no distance yet", such as 1e9, is as far from a hit as any other distance.
        let is_large = |symbol: Self| symbol.get_constant().is_some_and(|value| value >= 1.0);
        match (self.role, other.role) {
            (first, second) if first == second && first != Role::Start => first,
            (Role::Depth { is_beyond_far, .. }, Role::Depth { is_beyond_far: second, .. })
                if is_beyond_far == second =>
            {
                Role::Depth { sample: None, is_beyond_far }
            }
            (
                Role::Distance { scale, is_contact, .. },
                Role::Distance { scale: second_scale, is_contact: second, .. },
            ) if (scale, is_contact) == (second_scale, second) => Role::Distance { sample: None, scale, is_contact },
            (Role::Distance { scale, is_contact: false, .. }, _) if is_large(other) => {
                Role::Distance { sample: None, scale, is_contact: false }
            }
            (_, Role::Distance { .. }) if is_large(self) => other.merge_roles(self),
            _ => Role::None,
        }
    }
}
