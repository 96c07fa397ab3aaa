//! Parses a constant's literal initializer, and formats a new value in the same style.

use std::ops::Range;

use crate::shader::{
    Scalar, Type, Value,
    source::syntax::{Syntax, TokenKind},
};

/// Returns the value of a decimal or hexadecimal number token, and its default type.
pub(in crate::shader) fn parse_number(token: &str) -> Option<(f64, Scalar)> {
    let integer_type = if token.ends_with('u') { Scalar::U32 } else { Scalar::I32 };
    if let Some(digits) = token.strip_prefix("0x").or(token.strip_prefix("0X")) {
        return Some((u32::from_str_radix(digits.trim_end_matches(['i', 'u']), 16).ok()?.into(), integer_type));
    }
    let scalar = if token.contains(['.', 'e', 'E', 'f']) { Scalar::F32 } else { integer_type };
    Some((token.trim_end_matches(['f', 'i', 'u']).parse().ok()?, scalar))
}

/// A number, a bool, or a vector constructor whose arguments are number literals.
#[derive(Clone, Debug)]
pub(in crate::shader) struct Literal {
    pub ty: Type,
    pub value: Value,
    /// The token range of each component, including its sign. A splat has one range for all components.
    component_tokens: Vec<Range<usize>>,
}

impl Literal {
    /// Parses the initializer of the `const` declaration at token `keyword`.
    pub fn from_const(syntax: &Syntax, keyword: usize) -> Option<Self> {
        let initializer = syntax.find_initializer(keyword)?;
        if initializer.len() == 1
            && let Ok(flag) = syntax.get_text(initializer.start).parse()
        {
            let ty = Type { scalar: Scalar::Bool, len: 1 };
            return Some(Self { ty, value: Value::Bool(flag), component_tokens: vec![initializer] });
        }
        let (len, parts) = match initializer.clone().find(|&i| syntax.get_text(i) == "(") {
            Some(open) if syntax.get_matching_bracket(open) == Some(initializer.end - 1) => {
                (get_constructor_len(syntax.get_text(initializer.start))?, syntax.split_arguments(open))
            }
            _ => (1, vec![initializer.clone()]),
        };
        let numbers: Vec<_> =
            parts.iter().map(|part| parse_signed_number(syntax, part.clone())).collect::<Option<_>>()?;
        if numbers.len() != len && numbers.len() != 1 {
            return None;
        }
        let declared_scalar =
            (keyword + 2..parts[0].start).find_map(|i| Type::from_name(syntax.get_text(i))).map(|ty| ty.scalar);
        let widest_scalar = [Scalar::F32, Scalar::U32]
            .into_iter()
            .find(|candidate| numbers.iter().any(|(_, scalar)| scalar == candidate));
        let scalar = declared_scalar.or(widest_scalar).unwrap_or(Scalar::I32);
        let components: Vec<_> = numbers.iter().map(|(number, _)| *number).cycle().take(len).collect();
        Some(Self { ty: Type { scalar, len }, value: Value::from_components(&components), component_tokens: parts })
    }

    /// Returns the token range replacements that set this literal to `value`. Unchanged components keep their text.
    pub fn create_edits(&self, syntax: &Syntax, value: &Value) -> Vec<(Range<usize>, String)> {
        let format_component = |part: &Range<usize>, number: f64| {
            let old = syntax.get_text(part.end - 1);
            let suffix = old.chars().last().filter(|last| match self.ty.scalar {
                Scalar::Bool => false,
                Scalar::F32 => *last == 'f' && !old.contains(['x', 'X']),
                Scalar::I32 | Scalar::U32 => matches!(last, 'i' | 'u'),
            });
            self.ty.scalar.format_literal(number).chars().chain(suffix).collect::<String>()
        };
        let numbers = value.get_components();
        if let [part] = &self.component_tokens[..]
            && numbers.iter().any(|number| *number != numbers[0])
        {
            let literals: Vec<_> = numbers.iter().map(|number| format_component(part, *number)).collect();
            return vec![(part.clone(), literals.join(", "))];
        }
        (self.component_tokens.iter().zip(numbers).zip(self.value.get_components()))
            .filter(|((_, new), old)| new != old)
            .map(|((part, new), _)| (part.clone(), format_component(part, *new)))
            .collect()
    }
}

fn parse_signed_number(syntax: &Syntax, tokens: Range<usize>) -> Option<(f64, Scalar)> {
    let is_negative = syntax.get_text(tokens.start) == "-";
    let digits = tokens.start + usize::from(is_negative);
    if digits + 1 != tokens.end || !syntax.has_kind(digits, TokenKind::Number) {
        return None;
    }
    let (number, scalar) = parse_number(syntax.get_text(digits))?;
    Some((if is_negative { -number } else { number }, scalar))
}

/// Returns the component count of the numeric constructor `name`, which may omit the component type, as `vec3` does.
fn get_constructor_len(name: &str) -> Option<usize> {
    let ty = Type::from_name(name).or_else(|| Type::from_name(&format!("{name}f")))?;
    (ty.scalar != Scalar::Bool).then_some(ty.len)
}
