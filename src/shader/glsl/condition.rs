//! Evaluates the macro-expanded condition of an `#if`.

use super::tokens::{Token, TokenKind, TokenSliceExt};
use crate::shader::{limits::MAX_NESTING_DEPTH, source::syntax::PRECEDENCE};

/// Returns `None` unless `tokens` are exactly one integer expression. An undefined identifier evaluates to 0.
pub(super) fn evaluate_condition(tokens: &[Token]) -> Option<i64> {
    let mut parser = ConditionParser { tokens, position: 0 };
    parser.evaluate_binary(0, 0).filter(|_| parser.position == tokens.len())
}

/// Parses a decimal, octal or hexadecimal literal.
pub(super) fn parse_integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U']);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

struct ConditionParser<'a> {
    tokens: &'a [Token<'a>],
    position: usize,
}

impl ConditionParser<'_> {
    fn evaluate_binary(&mut self, level: usize, depth: usize) -> Option<i64> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.evaluate_operand(depth) };
        let mut left = self.evaluate_binary(level + 1, depth)?;
        while let Some(&operator) = operators.iter().find(|&&operator| operator == self.tokens.get_text(self.position))
        {
            self.position += 1;
            left = apply_operator(operator, left, self.evaluate_binary(level + 1, depth)?);
        }
        Some(left)
    }

    fn evaluate_operand(&mut self, depth: usize) -> Option<i64> {
        let token = self.tokens.get(self.position).filter(|_| depth < MAX_NESTING_DEPTH)?;
        self.position += 1;
        match (&*token.text, token.kind) {
            ("(", _) => {
                let value = self.evaluate_binary(0, depth + 1)?;
                self.position += 1;
                (self.tokens.get_text(self.position - 1) == ")").then_some(value)
            }
            ("+", _) => self.evaluate_operand(depth + 1),
            ("-", _) => self.evaluate_operand(depth + 1).map(i64::wrapping_neg),
            ("~", _) => self.evaluate_operand(depth + 1).map(|value| !value),
            ("!", _) => self.evaluate_operand(depth + 1).map(|value| (value == 0).into()),
            (number, TokenKind::Number) => parse_integer(number),
            // A slider's value is known only at run time, so a slider that selects a branch must be baked as a
            // constant.
            (name, TokenKind::Word) if !name.starts_with("marchpad_") => Some((name == "true").into()),
            _ => None,
        }
    }
}

fn apply_operator(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        // A short-circuited operand of `&&` is still evaluated here, and may divide by zero.
        "/" => left.checked_div(right).unwrap_or(0),
        _ => left.checked_rem(right).unwrap_or(0),
    }
}
