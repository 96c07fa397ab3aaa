//! Finds number literals, and formats new values with the same type and style.

use std::ops::Range;

use super::Outline;
use crate::shader::source::syntax::TokenKind;

/// The maximum number of decimals or hexadecimal digits that a reformatted literal preserves.
const MAX_DIGITS: usize = 30;

/// A number token, with the sign or the `+` or `-` before it.
#[derive(Clone, Debug)]
pub struct NumberLiteral {
    /// The byte range of the number token alone.
    pub digits_span: Range<usize>,
    /// The byte range that [`Self::format_stepped`] replaces: from the sign or operator, if any, to the token's end.
    pub span: Range<usize>,
    original_text: String,
    prefix: Prefix,
    /// The value without its exponent, which is preserved in `suffix`.
    value: f64,
    format: NumberFormat,
    /// The exponent and the suffix.
    suffix: String,
}

/// The sign or operator before the digits.
#[derive(Clone, Debug)]
enum Prefix {
    /// A minus sign or nothing. `follows_word` is set for `return-1`, which needs a space if the sign is removed.
    Sign { follows_word: bool },
    /// A binary operator: `a - 1` becomes `a + 1` when the value crosses zero. `gap` is the whitespace before the
    /// digits.
    Operator { is_minus: bool, gap: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NumberFormat {
    Float { decimals: usize, omits_leading_zero: bool },
    Integer,
    Hexadecimal { width: usize, is_uppercase: bool },
}

impl Outline {
    /// Finds the number at or adjacent to `offset`. Hexadecimal floats are not supported.
    pub fn find_number_at(&self, offset: usize) -> Option<NumberLiteral> {
        let chunk = self.get_chunk_at(offset);
        let syntax = chunk.get_syntax();
        let token = chunk.find_token_at(offset, TokenKind::Number)?;
        let (magnitude, format, suffix) = parse_number(syntax.get_text(token))?;
        let (digits_span, sign) = (chunk.get_token_span(token), token.wrapping_sub(1));
        let is_minus = syntax.get_text(sign) == "-";
        let gap = (is_minus || syntax.get_text(sign) == "+")
            .then(|| &self.get_text()[chunk.get_token_span(sign).end..digits_span.start]);
        let (start, prefix, value) = match gap.filter(|gap| gap.trim().is_empty()) {
            Some(gap) if syntax.ends_value(sign.wrapping_sub(1)) => {
                (chunk.get_token_span(sign).start, Prefix::Operator { is_minus, gap: gap.to_owned() }, magnitude)
            }
            Some(_) if is_minus => {
                let start = chunk.get_token_span(sign).start;
                (
                    start,
                    Prefix::Sign { follows_word: self.get_text()[..start].ends_with(char::is_alphabetic) },
                    -magnitude,
                )
            }
            _ => (digits_span.start, Prefix::Sign { follows_word: false }, magnitude),
        };
        let span = start..digits_span.end;
        Some(NumberLiteral {
            original_text: self.get_text()[span.clone()].to_owned(),
            digits_span,
            span,
            prefix,
            value,
            format,
            suffix: suffix.into(),
        })
    }
}

fn parse_number(token: &str) -> Option<(f64, NumberFormat, &str)> {
    if let Some(rest) = token.strip_prefix("0x").or(token.strip_prefix("0X")) {
        let digits = rest.trim_end_matches(['i', 'u']);
        let format = NumberFormat::Hexadecimal {
            width: digits.len().min(MAX_DIGITS),
            is_uppercase: !digits.contains(char::is_lowercase),
        };
        return Some((u32::from_str_radix(digits, 16).ok()?.into(), format, &rest[digits.len()..]));
    }
    let (digits, suffix) = token.split_at(token.find(char::is_alphabetic).unwrap_or(token.len()));
    let decimals = digits.split_once('.').map(|(_, fraction)| fraction.len());
    let format = match (decimals, suffix) {
        (None, "" | "i" | "u") => NumberFormat::Integer,
        _ => NumberFormat::Float {
            decimals: decimals.unwrap_or(0).min(MAX_DIGITS),
            omits_leading_zero: digits.starts_with('.'),
        },
    };
    Some((digits.parse().ok().filter(|magnitude: &f64| magnitude.is_finite())?, format, suffix))
}

impl NumberLiteral {
    /// Whether the literal is an integer, which changes only by whole steps.
    pub fn is_integer(&self) -> bool {
        !matches!(self.format, NumberFormat::Float { .. })
    }

    /// Formats the value changed by `steps`. A step is the power of ten nearest to 1% of the value. `steps` is rounded
    /// to tenths, and an integer's result to a whole number.
    pub fn format_stepped(&self, steps: f64) -> String {
        let tenths = (steps * 10.0).round();
        let step_exponent = self.get_step_exponent();
        let value = self.value + tenths / 10.0 * 10f64.powi(step_exponent);
        let step_exponent = step_exponent - i32::from(tenths % 10.0 != 0.0);
        let (min_value, max_value) = match &*self.suffix {
            "u" => (0.0, u32::MAX.into()),
            _ if self.is_integer() => ((-f64::from(i32::MAX)).min(self.value), f64::from(i32::MAX).max(self.value)),
            _ => (f64::MIN, f64::MAX),
        };
        let value = if self.is_integer() { value.round() } else { value }.clamp(min_value, max_value);
        if value == self.value {
            return self.original_text.clone();
        }
        let digits = match self.format {
            NumberFormat::Integer => format!("{}", value.abs()),
            NumberFormat::Hexadecimal { width, is_uppercase: true } => format!("0x{:0width$X}", value.abs() as u32),
            NumberFormat::Hexadecimal { width, is_uppercase: false } => format!("0x{:0width$x}", value.abs() as u32),
            NumberFormat::Float { decimals, omits_leading_zero } => {
                let decimals = decimals.max(usize::try_from(-step_exponent).unwrap_or(0)).max(1);
                let digits = format!("{:.decimals$}", value.abs());
                digits.strip_prefix('0').filter(|_| omits_leading_zero).unwrap_or(&digits).to_owned()
            }
        };
        let is_negative = value < 0.0 && digits.contains(|digit| !"0.x".contains(digit));
        let prefix = match &self.prefix {
            Prefix::Operator { is_minus, gap } => format!("{}{gap}", if *is_minus == is_negative { '+' } else { '-' }),
            Prefix::Sign { .. } if is_negative => "-".to_owned(),
            Prefix::Sign { follows_word } => " ".repeat(usize::from(*follows_word)),
        };
        format!("{prefix}{digits}{}", self.suffix)
    }

    /// Returns the byte range, including a unary sign but not a binary operator, and the value with its exponent
    /// applied.
    pub(super) fn get_signed_span_and_value(&self) -> (Range<usize>, f64) {
        let exponent = self.suffix.trim_end_matches(['f', 'h']).strip_prefix(['e', 'E']).and_then(|e| e.parse().ok());
        let span = if matches!(self.prefix, Prefix::Sign { .. }) { &self.span } else { &self.digits_span };
        (span.clone(), self.value * 10f64.powi(exponent.unwrap_or(0)))
    }

    fn get_step_exponent(&self) -> i32 {
        let magnitude_exponent = if self.value == 0.0 { -2 } else { (self.value.abs() / 100.0).log10().round() as i32 };
        match self.format {
            // Without the lower bound, a number near zero would barely change on the next drag.
            NumberFormat::Float { decimals, .. } => magnitude_exponent.max((-1 - decimals as i32).min(-2)),
            NumberFormat::Integer => magnitude_exponent.max(0),
            NumberFormat::Hexadecimal { .. } => 0,
        }
    }
}
