//! Arithmetic expressions of numbers and named constants, evaluated on the CPU in f64.

use std::ops::Range;

use super::literal;
use crate::shader::{
    Params, Value,
    source::syntax::{Syntax, TokenKind},
};

/// The maximum number of terms in a formula after its constants are expanded.
const MAX_TERMS: usize = 256;

/// An arithmetic expression whose only variables are sliders.
#[derive(Clone, Debug)]
pub(in crate::shader) enum Formula {
    Number(f64),
    /// A slider's name and default value.
    Slider(String, f64),
    Binary(Box<Formula>, char, Box<Formula>),
}

impl Formula {
    /// Parses `tokens` of `source`. Names resolve to `sliders`, and then to the top-level constants of `file`.
    pub fn parse(source: &Syntax, tokens: Range<usize>, file: &Syntax, sliders: &Params) -> Result<Self, String> {
        Parser { file, sliders, term_count: 0 }.parse_formula(source, tokens)
    }

    /// Returns the first variable of the formula that is in `names`.
    pub fn find_variable(&self, names: &[&str]) -> Option<&str> {
        match self {
            Self::Number(_) => None,
            Self::Slider(name, _) => names.contains(&name.as_str()).then_some(name),
            Self::Binary(left, _, right) => left.find_variable(names).or_else(|| right.find_variable(names)),
        }
    }

    pub fn evaluate(&self, params: &Params) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Slider(name, literal) => match params.get(name) {
                Some(Value::Number(number)) => *number,
                _ => *literal,
            },
            Self::Binary(left, operator, right) => {
                let (left, right) = (left.evaluate(params), right.evaluate(params));
                match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    _ => left / right,
                }
            }
        }
    }
}

struct Parser<'a> {
    file: &'a Syntax,
    sliders: &'a Params,
    term_count: usize,
}

impl Parser<'_> {
    fn parse_formula(&mut self, source: &Syntax, mut tokens: Range<usize>) -> Result<Formula, String> {
        let formula = self.parse_binary(source, &mut tokens, "+-")?;
        match tokens.next() {
            None => Ok(formula),
            Some(extra_token) => Err(tr!(
                "expected `+`, `-`, `*` or `/`, found `{}`",
                "`+`、`-`、`*`、`/` のどれかが必要ですが、`{}` があります",
                source.get_text(extra_token)
            )),
        }
    }

    fn parse_binary(&mut self, source: &Syntax, tokens: &mut Range<usize>, operators: &str) -> Result<Formula, String> {
        let mut parse_operand = |tokens: &mut Range<usize>| match operators {
            "+-" => self.parse_binary(source, tokens, "*/"),
            _ => self.parse_term(source, tokens),
        };
        let mut left = parse_operand(tokens)?;
        while let Some(operator) = tokens.clone().next().and_then(|i| source.get_text(i).parse().ok())
            && operators.contains::<char>(operator)
        {
            tokens.next();
            left = Formula::Binary(left.into(), operator, parse_operand(tokens)?.into());
        }
        Ok(left)
    }

    fn parse_term(&mut self, source: &Syntax, tokens: &mut Range<usize>) -> Result<Formula, String> {
        self.term_count += 1;
        if self.term_count > MAX_TERMS {
            return Err(tr!("the formula has more than {MAX_TERMS} terms", "式の項が {MAX_TERMS} 個を超えています"));
        }
        let token = tokens
            .next()
            .ok_or(tr_static!("a number or a constant's name is missing", "数か定数の名前が足りません"))?;
        match source.get_text(token) {
            "-" => Ok(Formula::Binary(Formula::Number(0.0).into(), '-', self.parse_term(source, tokens)?.into())),
            "f32" => self.parse_term(source, tokens),
            "(" => {
                let close = source
                    .get_matching_bracket(token)
                    .filter(|close| tokens.contains(close))
                    .ok_or(tr_static!("a `)` is missing", "`)` が足りません"))?;
                tokens.start = close + 1;
                self.parse_formula(source, token + 1..close)
            }
            name if source.has_kind(token, TokenKind::Word) => self.resolve_constant(name),
            other => match literal::parse_number(other) {
                Some((number, _)) => Ok(Formula::Number(number)),
                None => Err(tr!(
                    "expected a number or a constant's name, found `{other}`",
                    "数か定数の名前が必要ですが、`{other}` があります"
                )),
            },
        }
    }

    fn resolve_constant(&mut self, name: &str) -> Result<Formula, String> {
        let file = self.file;
        match self.sliders.get(name) {
            Some(Value::Number(literal)) => return Ok(Formula::Slider(name.into(), *literal)),
            Some(_) => return Err(tr!("`{name}` is not a single number", "`{name}` は 1 つの数ではありません")),
            None => {}
        }
        let item =
            file.find_item_index(name).map(|item| &file.items[item]).filter(|item| file.get_keyword(item) == "const");
        let initializer = item.and_then(|item| file.find_initializer(item.keyword));
        self.parse_formula(
            file,
            initializer.ok_or_else(|| {
                tr!("there is no top-level `const` named `{name}`", "`{name}` という `const` は、関数の外にありません")
            })?,
        )
    }
}
