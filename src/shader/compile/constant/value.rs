//! The value of a const-expression: how it is read from a literal, converted, and written as WGSL or as words.

use std::{cell::Cell, sync::Arc};

use super::{DataType, Element};

/// One component. A `bool` is the integer 0 or 1, and an `f32` is a float that has been rounded to 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Integer(i64),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    pub fn to_i64(self) -> i64 {
        match self {
            Self::Integer(integer) => integer,
            Self::Float(float) => float as i64,
        }
    }

    pub fn from_bool(flag: bool) -> Self {
        Self::Integer(flag.into())
    }

    /// Returns all 64 bits, for hashing and for distinguishing -0.0 from 0.0.
    pub fn to_bits(self) -> u64 {
        match self {
            Self::Integer(integer) => integer.cast_unsigned(),
            Self::Float(float) => float.to_bits(),
        }
    }

    /// Returns the 32 bits that a uniform holds. The number must have a concrete type.
    pub fn to_word(self) -> u32 {
        match self {
            Self::Integer(integer) => integer as u32,
            Self::Float(float) => (float as f32).to_bits(),
        }
    }

    fn format_literal(self, element: Element) -> String {
        let literal = match (self, element) {
            (_, Element::Bool) => (self.to_i64() != 0).to_string(),
            // Infinity and NaN have no literal, so this writes an expression that naga reports as an error.
            (Self::Float(float), _) if !float.is_finite() => "(1.0 / 0.0)".into(),
            (Self::Float(float), Element::F32) => format!("{:?}f", float as f32),
            (Self::Float(float), _) => format!("{float:?}"),
            // The magnitude of the minimum integer is out of range as a literal.
            (Self::Integer(i64::MIN), _) => format!("{} - 1", -i64::MAX),
            (Self::Integer(integer), Element::I32) if integer == i64::from(i32::MIN) => format!("i32({integer})"),
            (Self::Integer(integer), Element::I32) => format!("{integer}i"),
            (Self::Integer(integer), Element::U32) => format!("{integer}u"),
            (Self::Integer(integer), _) => integer.to_string(),
        };
        if literal.starts_with('-') { format!("({literal})") } else { literal }
    }
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub ty: DataType,
    /// In memory order: a matrix is column-major.
    pub components: Arc<[Number]>,
}

impl Constant {
    pub fn new(ty: DataType, components: impl IntoIterator<Item = Number>) -> Self {
        Self { ty, components: components.into_iter().collect() }
    }

    pub fn new_scalar(element: Element, number: Number) -> Self {
        Self::new(DataType::Scalar(element), [number])
    }

    pub fn new_zero(ty: DataType) -> Self {
        let to_zero = |element: Element| if element.is_float() { Number::Float(0.0) } else { Number::Integer(0) };
        let components = ty.list_elements().into_iter().map(to_zero);
        Self::new(ty, components)
    }

    /// Parses a number `token`. Returns `None` if it is malformed, out of range or an `f16`.
    pub fn parse_literal(token: &str) -> Option<Self> {
        let hexadecimal = token.strip_prefix("0x").or(token.strip_prefix("0X"));
        let is_float = match hexadecimal {
            Some(digits) => digits.contains(['.', 'p', 'P']),
            None => token.contains(['.', 'e', 'E', 'f']),
        };
        let has_float_suffix = token.ends_with('f') && hexadecimal.is_none_or(|digits| digits.contains(['p', 'P']));
        let element = match token.chars().last()? {
            'i' if !is_float => Element::I32,
            'u' if !is_float => Element::U32,
            _ if has_float_suffix => Element::F32,
            _ if is_float => Element::AbstractFloat,
            _ => Element::AbstractInt,
        };
        let digits = hexadecimal.unwrap_or(token);
        let digits = &digits[..digits.len() - usize::from(!element.is_abstract())];
        let has_leading_zero = digits.len() > 1 && digits.starts_with('0') && !digits.contains(['.', 'e', 'E']);
        let number = match (hexadecimal, element) {
            (Some(_), _) if is_float => Number::Float(parse_hexadecimal_float(digits)?),
            (Some(_), _) => Number::Integer(i64::from_str_radix(digits, 16).ok()?),
            (None, _) if has_leading_zero => return None,
            (None, Element::F32) => Number::Float(digits.parse::<f32>().ok()?.into()),
            (None, Element::AbstractFloat) => Number::Float(digits.parse().ok()?),
            (None, _) => Number::Integer(digits.parse().ok()?),
        };
        let evaluator = Evaluator::default();
        let number = evaluator.convert_number(number, Element::AbstractInt, element);
        (!evaluator.has_range_error()).then(|| Self::new_scalar(element, number))
    }

    pub fn is_finite(&self) -> bool {
        self.components.iter().all(|number| number.to_f64().is_finite())
    }

    /// Returns the component at `index`. A scalar has the same component at every index.
    pub fn get_splatted(&self, index: usize) -> Number {
        self.components[if self.components.len() == 1 { 0 } else { index }]
    }

    /// Returns an expression of literals with exactly this type and value, if the value [`is_finite`](Self::is_finite).
    pub fn format_as_wgsl(&self) -> String {
        if self.ty.is_aggregate() && !self.ty.is_abstract() && self.components.iter().all(|n| n.to_bits() == 0) {
            return format!("{}()", self.ty);
        }
        let (mut output, mut components) = (String::new(), self.components.iter());
        self.ty.write_constructor(&mut output, &mut |element, output| {
            output.extend(components.next().map(|number| number.format_literal(element)));
        });
        output
    }
}

/// `digits` has no prefix and no suffix, as in `1.8p-3`.
fn parse_hexadecimal_float(digits: &str) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
    let (integer_part, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&[integer_part, fraction].concat(), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?;
    Some(scale_by_power_of_two(mantissa as f64, i64::from(exponent) - 4 * fraction.len() as i64))
}

/// Returns `number * 2^exponent`, even if `2^exponent` alone is out of range.
pub(super) fn scale_by_power_of_two(number: f64, exponent: i64) -> f64 {
    let exponent = exponent.clamp(-3000, 3000) as i32;
    let partial_exponent = exponent / 3;
    number * 2f64.powi(partial_exponent) * 2f64.powi(partial_exponent) * 2f64.powi(exponent - 2 * partial_exponent)
}

/// Evaluates operations. Its methods return `None` for invalid operand types. For invalid values, as in a division by
/// zero, they return what a shader would compute at run time, and record a range error.
#[derive(Default)]
pub struct Evaluator {
    has_range_error: Cell<bool>,
}

impl Evaluator {
    /// Whether WGSL rejects one of the evaluated operations as a const-expression.
    pub fn has_range_error(&self) -> bool {
        self.has_range_error.get()
    }

    pub(super) fn flag_unless_in_range(&self, is_in_range: bool) {
        self.has_range_error.set(self.has_range_error() || !is_in_range);
    }

    /// Rounds to the precision of `element`.
    pub(super) fn round_float(&self, float: f64, element: Element) -> f64 {
        let rounded = if element == Element::F32 { f64::from(float as f32) } else { float };
        self.flag_unless_in_range(rounded.is_finite());
        rounded
    }

    /// Wraps `integer` to the width of `element`. Overflow of an abstract integer is a range error.
    pub(super) fn wrap_integer(&self, integer: i128, element: Element) -> i64 {
        match element {
            Element::I32 => (integer as i32).into(),
            Element::U32 => (integer as u32).into(),
            _ => {
                self.flag_unless_in_range(i64::try_from(integer).is_ok());
                integer as i64
            }
        }
    }

    pub(super) fn convert_number(&self, number: Number, from: Element, to: Element) -> Number {
        match (number, to) {
            (_, Element::Bool) => Number::from_bool(number.to_f64() != 0.0),
            (Number::Integer(integer), Element::F32) => Number::Float((integer as f32).into()),
            (_, Element::F32 | Element::AbstractFloat) => Number::Float(self.round_float(number.to_f64(), to)),
            (Number::Integer(integer), _) => {
                let wrapped = self.wrap_integer(integer.into(), to);
                self.flag_unless_in_range(from != Element::AbstractInt || wrapped == integer);
                Number::Integer(wrapped)
            }
            // A float saturates at the largest integer of the target type that the float type represents exactly.
            (Number::Float(float), _) => Number::Integer(match (from, to) {
                (Element::F32, Element::I32) => (float as i32).min(i32::MAX - 127).into(),
                (Element::F32, Element::U32) => (float as u32).min(u32::MAX - 255).into(),
                (_, Element::I32) => (float as i32).into(),
                (_, Element::U32) => (float as u32).into(),
                _ => float as i64,
            }),
        }
    }

    /// Converts each component, as a constructor with an explicit type does.
    pub fn cast_components(&self, value: &Constant, to: Element) -> Option<Constant> {
        let from = value.ty.get_element()?;
        if from == to {
            return Some(value.clone());
        }
        let components = value.components.iter().map(|&number| self.convert_number(number, from, to));
        Some(Constant::new(value.ty.with_element(to), components))
    }

    /// Applies an automatic conversion.
    pub fn convert_implicitly(&self, value: &Constant, target: &DataType) -> Option<Constant> {
        if value.ty == *target {
            return Some(value.clone());
        }
        self.cast_components(value, target.get_element().filter(|_| value.ty.converts_to(target))?)
    }

    /// Converts `values` automatically to one element type, which is a float type if `needs_float`.
    pub(super) fn convert_to_common_element(
        &self,
        values: &[&Constant],
        needs_float: bool,
    ) -> Option<(Vec<Constant>, Element)> {
        let elements: Vec<_> = values.iter().map(|value| value.ty.get_element()).collect::<Option<_>>()?;
        let element = Element::unify(elements.into_iter().chain(needs_float.then_some(Element::AbstractFloat)))?;
        Some((values.iter().map(|value| self.cast_components(value, element)).collect::<Option<_>>()?, element))
    }
}
