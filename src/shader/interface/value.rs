//! Control values and their WGSL types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Parameter values by name. A missing name defaults to the literal in the source.
pub type Params = BTreeMap<String, Value>;

/// A control's value, independent of its WGSL scalar type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// The value of a toggle.
    Bool(bool),
    /// A float or an integer.
    Number(f64),
    /// Two to four numbers.
    Vector(Vec<f64>),
}

impl Value {
    /// Returns one number per component; `true` is 1.
    pub fn get_components(&self) -> &[f64] {
        match self {
            Self::Bool(true) => &[1.0],
            Self::Bool(false) => &[0.0],
            Self::Number(number) => std::slice::from_ref(number),
            Self::Vector(numbers) => numbers,
        }
    }

    /// Creates a `Number` from one component, and a `Vector` from more.
    pub fn from_components(components: &[f64]) -> Self {
        match components {
            [number] => Self::Number(*number),
            numbers => Self::Vector(numbers.to_vec()),
        }
    }
}

/// Parses `true`, `1.5` or `1,0.5,0`.
impl std::str::FromStr for Value {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(flag) = text.trim().parse() {
            return Ok(Self::Bool(flag));
        }
        let parts = text.trim().trim_matches(['[', ']', '(', ')']).split(',');
        let numbers: Option<Vec<f64>> =
            parts.map(|part| part.trim().parse().ok().filter(|n: &f64| n.is_finite())).collect();
        numbers.map(|numbers| Self::from_components(&numbers)).ok_or_else(|| {
            tr!(
                "`{text}` is not a number, numbers with commas between, `true` or `false`",
                "`{text}` は、数、カンマで区切った数、`true`、`false` のどれでもありません"
            )
        })
    }
}

/// The type of one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `bool`
    Bool,
    /// `f32`
    F32,
    /// `i32`
    I32,
    /// `u32`
    U32,
}

impl Scalar {
    pub(in crate::shader) fn get_name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
        }
    }

    /// Returns the range of values that this type can represent.
    pub fn get_range(self) -> std::ops::RangeInclusive<f64> {
        match self {
            Self::Bool => 0.0..=1.0,
            Self::F32 => -3.4e38..=3.4e38,
            Self::I32 => (-i32::MAX).into()..=i32::MAX.into(),
            Self::U32 => 0.0..=u32::MAX.into(),
        }
    }

    pub(in crate::shader) fn can_represent(self, number: f64) -> bool {
        self.get_range().contains(&number) && (self == Self::F32 || number.fract() == 0.0)
    }

    /// Formats `number` as a WGSL or GLSL literal without a suffix.
    pub(in crate::shader) fn format_literal(self, number: f64) -> String {
        match self {
            Self::Bool => (number != 0.0).to_string(),
            Self::F32 => format!("{number:?}"),
            Self::I32 | Self::U32 => (number as i64).to_string(),
        }
    }

    /// Encodes `number` as the 32-bit word that the shader reads from a uniform.
    pub(in crate::shader) fn encode_bits(self, number: f64) -> u32 {
        match self {
            Self::F32 => (number as f32).to_bits(),
            Self::I32 => (number as i32).cast_unsigned(),
            Self::U32 | Self::Bool => number as u32,
        }
    }
}

/// A scalar, or a vector of two to four components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// The type of each component.
    pub scalar: Scalar,
    /// The component count; 1 for a scalar.
    pub len: usize,
}

impl Type {
    pub(in crate::shader) const FLOAT: Self = Self { scalar: Scalar::F32, len: 1 };

    /// Parses a WGSL type name such as `u32` or `vec3f`.
    pub(in crate::shader) fn from_name(name: &str) -> Option<Self> {
        let (scalar, len) = match name.as_bytes() {
            b"bool" => return Some(Self { scalar: Scalar::Bool, len: 1 }),
            [scalar, b'3', b'2'] => (scalar, 1),
            [b'v', b'e', b'c', len @ b'2'..=b'4', scalar] => (scalar, usize::from(len - b'0')),
            _ => return None,
        };
        let scalar = match scalar {
            b'f' => Scalar::F32,
            b'i' => Scalar::I32,
            b'u' => Scalar::U32,
            _ => return None,
        };
        Some(Self { scalar, len })
    }

    /// Whether `value` is valid for a constant of this type.
    pub fn can_represent(self, value: &Value) -> bool {
        let components = value.get_components();
        matches!(value, Value::Bool(_)) == (self.scalar == Scalar::Bool)
            && components.len() == self.len
            && components.iter().all(|&number| self.scalar.can_represent(number))
    }

    /// Returns a localized description of this type, such as "3 numbers".
    pub fn get_description(self) -> String {
        let noun = match self.scalar {
            Scalar::Bool => return tr_static!("`true` or `false`", "`true` か `false` のどちらか").into(),
            Scalar::F32 => tr_static!("number", "数"),
            Scalar::I32 => tr_static!("whole number", "整数"),
            Scalar::U32 => tr_static!("non-negative whole number", "負でない整数"),
        };
        if self.len == 1 { tr!("a {noun}", "{noun} 1 つ") } else { tr!("{} {noun}s", "{noun} {} つ", self.len) }
    }
}

/// Formats the WGSL type name.
impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.len {
            1 => f.write_str(self.scalar.get_name()),
            len => write!(f, "vec{len}<{}>", self.scalar.get_name()),
        }
    }
}
