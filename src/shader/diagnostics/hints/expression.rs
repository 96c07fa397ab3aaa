//! Parses one expression or assignment from tokens. naga's AST is private, and does not exist for invalid source.

use std::ops::Range;

use super::tokens::is_assignment;
use crate::shader::source::syntax::{PRECEDENCE, Syntax, TokenKind};

#[derive(Debug)]
pub(super) struct Expression {
    pub tokens: Range<usize>,
    pub kind: ExpressionKind,
}

#[derive(Debug)]
pub(super) enum ExpressionKind {
    Number,
    Name,
    /// The first token is the callee.
    Call(Vec<Expression>),
    /// The last token names the member.
    Member(Box<Expression>),
    Index(Box<Expression>, Box<Expression>),
    Group(Box<Expression>),
    /// The first token is the operator.
    Unary(Box<Expression>),
    Binary(Box<Expression>, &'static str, Box<Expression>),
}

impl Expression {
    /// Parses the longest expression that starts at token `start`.
    pub fn parse(syntax: &Syntax, start: usize) -> Option<Self> {
        Self::parse_binary(syntax, start, 0)
    }

    fn parse_binary(syntax: &Syntax, start: usize, min_precedence: usize) -> Option<Self> {
        let mut left = Self::parse_operand(syntax, start)?;
        loop {
            let operator = syntax.get_lenient_operator(left.tokens.end);
            let level = PRECEDENCE.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= min_precedence) else { return Some(left) };
            let right = Self::parse_binary(syntax, left.tokens.end + operator.len(), level + 1)?;
            left = Self {
                tokens: start..right.tokens.end,
                kind: ExpressionKind::Binary(left.into(), operator, right.into()),
            };
        }
    }

    /// Parses an expression that has no top-level binary operator.
    pub fn parse_operand(syntax: &Syntax, start: usize) -> Option<Self> {
        if matches!(syntax.get_text(start), "-" | "!" | "~" | "*" | "&") {
            let inner = Self::parse_operand(syntax, start + 1)?;
            return Some(Self { tokens: start..inner.tokens.end, kind: ExpressionKind::Unary(inner.into()) });
        }
        let mut base = Self::parse_primary(syntax, start)?;
        loop {
            let next = base.tokens.end;
            let (end, kind) = match syntax.get_text(next) {
                "." if syntax.is_word(next + 1) => (next + 2, ExpressionKind::Member(base.into())),
                "[" => (
                    syntax.skip_token_tree(next),
                    ExpressionKind::Index(base.into(), Self::parse_bracketed(syntax, next)?.into()),
                ),
                _ => return Some(base),
            };
            base = Self { tokens: start..end, kind };
        }
    }

    /// Parses the operand that ends just before token `end`, without any unary operator.
    pub fn parse_operand_before(syntax: &Syntax, end: usize) -> Option<Self> {
        Self::parse_operand(syntax, Self::find_operand_start(syntax, end)?).filter(|operand| operand.tokens.end == end)
    }

    /// Returns the first token of the operand that contains the token before `end`, even if the operand extends past
    /// it.
    pub fn find_operand_start(syntax: &Syntax, end: usize) -> Option<usize> {
        let mut start = end.checked_sub(1)?;
        loop {
            start = syntax.get_matching_bracket(start).unwrap_or(start).min(start);
            let is_called = syntax.is_word(start.wrapping_sub(1))
                && !matches!(syntax.get_previous_text(start), "return" | "if" | "while");
            start = match (syntax.get_previous_text(start), syntax.get_text(start)) {
                (".", _) => start.checked_sub(2)?,
                (_, "[") => start.checked_sub(1)?,
                (_, "(") if is_called => start - 1,
                _ => return Some(start),
            };
        }
    }

    fn parse_primary(syntax: &Syntax, start: usize) -> Option<Self> {
        let (end, kind) = match syntax.tokens.get(start)?.kind {
            TokenKind::Number => (start + 1, ExpressionKind::Number),
            TokenKind::Word => match skip_templated_name(syntax, start) {
                open if syntax.get_text(open) == "(" => {
                    let arguments =
                        syntax.split_arguments(open).into_iter().map(|tokens| Self::parse_exact(syntax, tokens));
                    (syntax.get_matching_bracket(open)? + 1, ExpressionKind::Call(arguments.collect::<Option<_>>()?))
                }
                end => (end, ExpressionKind::Name),
            },
            _ if syntax.get_text(start) == "(" => {
                (syntax.skip_token_tree(start), ExpressionKind::Group(Self::parse_bracketed(syntax, start)?.into()))
            }
            _ => return None,
        };
        Some(Self { tokens: start..end, kind })
    }

    fn parse_bracketed(syntax: &Syntax, open: usize) -> Option<Self> {
        Self::parse_exact(syntax, open + 1..syntax.get_matching_bracket(open)?)
    }

    pub fn parse_exact(syntax: &Syntax, tokens: Range<usize>) -> Option<Self> {
        Self::parse(syntax, tokens.start).filter(|expression| expression.tokens == tokens)
    }

    pub fn list_children(&self) -> Vec<&Self> {
        match &self.kind {
            ExpressionKind::Number | ExpressionKind::Name => Vec::new(),
            ExpressionKind::Call(arguments) => arguments.iter().collect(),
            ExpressionKind::Member(inner) | ExpressionKind::Group(inner) | ExpressionKind::Unary(inner) => vec![inner],
            ExpressionKind::Index(left, right) | ExpressionKind::Binary(left, _, right) => vec![left, right],
        }
    }

    pub fn strip_parentheses(&self) -> &Self {
        match &self.kind {
            ExpressionKind::Group(inner) => inner.strip_parentheses(),
            _ => self,
        }
    }

    pub fn get_source_text<'a>(&self, syntax: &'a Syntax) -> &'a str {
        syntax.get_source_text(self.tokens.clone())
    }

    pub fn get_span(&self, syntax: &Syntax) -> Range<usize> {
        syntax.get_span(self.tokens.clone())
    }

    /// Returns the source text, parenthesized if an adjacent operator could change its grouping.
    pub fn format_as_operand(&self, syntax: &Syntax) -> String {
        let code = self.get_source_text(syntax);
        if matches!(self.kind, ExpressionKind::Binary(..) | ExpressionKind::Unary(_)) {
            format!("({code})")
        } else {
            code.into()
        }
    }
}

/// Returns the index of the token after `name` and its template list, if it has one.
pub(super) fn skip_templated_name(syntax: &Syntax, name: usize) -> usize {
    /// Bounds the search: otherwise each of many unclosed `<` would be scanned to the end of the source.
    const MAX_TEMPLATE_TOKENS: usize = 256;
    let is_templated = matches!(
        syntax.get_text(name).as_bytes(),
        b"array" | b"bitcast" | b"ptr" | [b'v', b'e', b'c', _] | [b'm', b'a', b't', _, b'x', _]
    );
    if !is_templated || syntax.get_text(name + 1) != "<" {
        return name + 1;
    }
    let mut depth = 0;
    let is_list_end = |&i: &usize| {
        depth += isize::from(syntax.get_text(i) == "<") - isize::from(syntax.get_text(i) == ">");
        depth == 0 || matches!(syntax.get_text(i), ";" | "{" | "")
    };
    (name + 1..name + MAX_TEMPLATE_TOKENS).find(is_list_end).unwrap_or(name) + 1
}

/// `target = value`, a compound assignment such as `target += value`, or `target++` with no value.
pub(super) struct Assignment {
    pub target: Expression,
    pub operator: &'static str,
    pub value: Option<Expression>,
}

impl Assignment {
    pub fn parse(syntax: &Syntax, start: usize) -> Option<Self> {
        let target = Expression::parse_operand(syntax, start)?;
        let operator = syntax.get_lenient_operator(target.tokens.end);
        let value = match operator {
            "++" | "--" => None,
            _ if is_assignment(operator) => Some(Expression::parse(syntax, target.tokens.end + operator.len())?),
            _ => return None,
        };
        Some(Self { target, operator, value })
    }
}

/// Returns the top-level expressions of `statement`, in source order.
pub(super) fn parse_statement_expressions(syntax: &Syntax, statement: Range<usize>) -> Vec<Expression> {
    let start = statement.start + usize::from(syntax.get_text(statement.start) == "else");
    let value = match syntax.get_text(start) {
        "let" | "var" | "const" | "override" => syntax.find_initializer(start).map(|value| value.start),
        "return" | "if" | "while" | "switch" => Some(start + 1),
        "fn" | "@" | "struct" | "alias" => None,
        _ => match Assignment::parse(syntax, start) {
            Some(assignment) => return std::iter::once(assignment.target).chain(assignment.value).collect(),
            None => Some(start),
        },
    };
    value.and_then(|value| Expression::parse(syntax, value)).into_iter().collect()
}
