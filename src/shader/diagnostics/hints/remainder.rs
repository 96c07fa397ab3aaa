//! Warns about `%` on a float that may be negative, where it differs from GLSL's `mod` and breaks a pattern at zero.

use std::{cell::RefCell, collections::HashMap};

use super::{
    Hint, MAX_WARNINGS_PER_KIND, abbreviate_code,
    expression::{Assignment, Expression, ExpressionKind, parse_statement_expressions},
    types::{InferredType, MAX_DEPTH, TypeInference},
};
use crate::shader::{Scalar, TextDiagnostic};

/// Formats `mod(value, period)` as a library call, or as an inline formula if the library has none for the type.
pub(super) fn format_floor_mod(types: &TypeInference, value: &Expression, period: &Expression) -> Option<String> {
    let syntax = types.syntax;
    let (left, right) = (types.infer_type(value)?, types.infer_type(period)?);
    let len = left.len()?.max(right.len()?);
    let expected = InferredType::ScalarOrVector(Scalar::F32, len);
    let format_argument = |expression: &Expression, ty: &InferredType| {
        let code = expression.strip_parentheses().get_source_text(syntax);
        match ty.len()? {
            _ if ty.is_assignable_to(&expected) => Some(code.to_owned()),
            1 if len > 1 && !ty.is_assignable_to(&expected.with_len(1)) => Some(format!("{expected}(f32({code}))")),
            argument_len => (argument_len == 1 || argument_len == len).then(|| format!("{expected}({code})")),
        }
    };
    let (x, y) = (format_argument(value, &left)?, format_argument(period, &right)?);
    let name =
        ["floor_mod", "floor_mod2", "floor_mod3"].get(len - 1).filter(|name| syntax.find_item_index(name).is_none());
    Some(name.map_or_else(|| format!("(({x}) - ({y}) * floor(({x}) / ({y})))"), |name| format!("{name}({x}, {y})")))
}

pub(super) fn lint_negative_remainder(types: &TypeInference) -> Vec<TextDiagnostic> {
    let syntax = types.syntax;
    let signs = SignAnalysis { types, cache: RefCell::default() };
    let mut warnings = Vec::new();
    for statement in syntax.find_statements_with("%") {
        if let Some(Assignment { target, operator: "%=", value: Some(period) }) =
            Assignment::parse(syntax, statement.start)
        {
            warnings.extend(signs.check_remainder(&target, &period, &format!("{} = ", target.get_source_text(syntax))));
        }
        parse_statement_expressions(syntax, statement)
            .iter()
            .for_each(|expression| signs.collect_warnings(expression, &mut warnings));
        if warnings.len() >= MAX_WARNINGS_PER_KIND {
            break;
        }
    }
    warnings.truncate(MAX_WARNINGS_PER_KIND);
    warnings
}

/// Determines which values may be negative.
struct SignAnalysis<'a> {
    types: &'a TypeInference<'a>,
    cache: RefCell<HashMap<usize, bool>>,
}

impl SignAnalysis<'_> {
    fn collect_warnings(&self, expression: &Expression, warnings: &mut Vec<TextDiagnostic>) {
        let syntax = self.types.syntax;
        if let ExpressionKind::Binary(value, "%", period) = &expression.kind {
            // `(x % p + p) % p` is the usual idiom for a non-negative remainder.
            if let ExpressionKind::Binary(inner, "+", added) = &value.strip_parentheses().kind
                && matches!(inner.strip_parentheses().kind, ExpressionKind::Binary(_, "%", _))
                && added.get_source_text(syntax) == period.get_source_text(syntax)
            {
                return;
            }
            if let Some(warning) = self.check_remainder(value, period, "") {
                return warnings.push(warning);
            }
        }
        expression.list_children().into_iter().for_each(|child| self.collect_warnings(child, warnings));
    }

    /// `prefix` is inserted before the call in the fix.
    fn check_remainder(&self, value: &Expression, period: &Expression, prefix: &str) -> Option<TextDiagnostic> {
        let syntax = self.types.syntax;
        let ty = InferredType::find_common_type(&[self.types.infer_type(value)?, self.types.infer_type(period)?])?;
        if ty.get_scalar() != Some(Scalar::F32) || !self.may_be_negative(value, 0) {
            return None;
        }
        let replacement = format!("{prefix}{}", format_floor_mod(self.types, value, period)?);
        let hint = Hint::new(tr!(
            "To repeat evenly on both sides of zero, as GLSL's `mod` does, write `{}`.",
            "GLSL の `mod` のように、ゼロの両側で同じように繰り返すには、`{}` と書きます。",
            abbreviate_code(&replacement)
        ));
        let warning = TextDiagnostic::new_warning(tr_static!(
            "`%` gives a negative result below zero, unlike `mod`",
            "`%` は `mod` と違い、負の数に対しては負の結果になります"
        ));
        Some(
            hint.with_replacement(syntax.get_span(value.tokens.start..period.tokens.end), &replacement)
                .attach_to(warning),
        )
    }

    fn may_be_negative(&self, expression: &Expression, depth: usize) -> bool {
        let syntax = self.types.syntax;
        let may_be_negative = |inner: &Expression| self.may_be_negative(inner, depth + 1);
        let (first, last) = (expression.tokens.start, expression.tokens.end - 1);
        match &expression.kind {
            _ if depth > MAX_DEPTH => false,
            ExpressionKind::Number => false,
            ExpressionKind::Name => {
                self.types.scope.get_declaration(first).is_some_and(|name| self.may_variable_be_negative(name, depth))
            }
            ExpressionKind::Member(base) => match self.types.infer_type(base) {
                Some(InferredType::Struct(struct_name)) if struct_name == "Frame" => syntax.get_text(last) == "view",
                Some(InferredType::Struct(_)) => {
                    self.types.infer_type(expression).is_some_and(|ty| ty.len() != Some(1))
                        && syntax.get_text(last) != "frag"
                }
                _ => may_be_negative(base),
            },
            ExpressionKind::Index(inner, _) | ExpressionKind::Group(inner) => may_be_negative(inner),
            ExpressionKind::Unary(inner) => syntax.get_text(first) == "-" || may_be_negative(inner),
            ExpressionKind::Binary(left, "*", right)
                if left.get_source_text(syntax) == right.get_source_text(syntax) =>
            {
                false
            }
            // A sinusoid with an offset of at least its amplitude, as in `0.5 + 0.5 * sin(x)`.
            ExpressionKind::Binary(left, "+", right)
                if self.is_non_negative_sinusoid(left, right) || self.is_non_negative_sinusoid(right, left) =>
            {
                false
            }
            ExpressionKind::Binary(left, "+" | "*" | "/", right) => may_be_negative(left) || may_be_negative(right),
            ExpressionKind::Binary(left, "%", _) => may_be_negative(left),
            ExpressionKind::Binary(_, operator, _) => *operator == "-",
            ExpressionKind::Call(arguments) => match (syntax.get_text(first), &arguments[..]) {
                (
                    "abs" | "length" | "distance" | "fract" | "exp" | "exp2" | "sqrt" | "pow" | "saturate" | "step"
                    | "smoothstep" | "acos" | "floor_mod" | "floor_mod2" | "floor_mod3" | "u32",
                    _,
                ) => false,
                ("sin" | "cos" | "tan" | "log" | "log2" | "atan2" | "cross" | "reflect" | "scene", _) => true,
                ("max", _) => arguments.iter().all(may_be_negative),
                ("clamp", [_, low, _]) => may_be_negative(low),
                ("dot", [a, b]) if a.get_source_text(syntax) == b.get_source_text(syntax) => false,
                _ => arguments.iter().any(may_be_negative),
            },
        }
    }

    fn is_non_negative_sinusoid(&self, offset: &Expression, wave: &Expression) -> bool {
        let syntax = self.types.syntax;
        let parse_number = |expression: &Expression| expression.get_source_text(syntax).parse::<f64>().ok();
        let is_wave = |expression: &Expression| {
            matches!(expression.kind, ExpressionKind::Call(_))
                && matches!(syntax.get_text(expression.tokens.start), "sin" | "cos")
        };
        let amplitude = match &wave.kind {
            ExpressionKind::Binary(a, "*", b) => {
                parse_number(a).filter(|_| is_wave(b)).or(parse_number(b).filter(|_| is_wave(a)))
            }
            _ => is_wave(wave).then_some(1.0),
        };
        amplitude.zip(parse_number(offset)).is_some_and(|(amplitude, offset)| offset >= amplitude.abs())
    }

    /// Checks the initializer and all assignments; for a parameter, the argument at each call site.
    fn may_variable_be_negative(&self, declaration: usize, depth: usize) -> bool {
        let (syntax, scope) = (self.types.syntax, &self.types.scope);
        if let Some(&cached) = self.cache.borrow().get(&declaration) {
            return cached;
        }
        self.cache.borrow_mut().insert(declaration, false);
        let may_be_negative = |value: &Expression| self.may_be_negative(value, depth + 1);
        let result = match syntax
            .find_function_at(declaration)
            .filter(|_| self.types.get_declaration_kind(declaration) == "parameter")
        {
            Some(function) if syntax.has_attribute(function, "fragment") => false,
            Some(function) if matches!(syntax.get_name(function), "pixel" | "camera") => false,
            Some(function) if matches!(syntax.get_name(function), "scene" | "paint" | "normal") => true,
            Some(function) => {
                let parameter_index = syntax.list_parameters(function).position(|name| name == declaration);
                let calls = function
                    .name
                    .iter()
                    .flat_map(|&name| scope.get_references(name).iter().filter(move |&&call| call != name));
                let arguments =
                    calls.filter_map(|call| syntax.split_arguments(call + 1).get(parameter_index?).cloned());
                arguments
                    .filter_map(|tokens| Expression::parse_exact(syntax, tokens))
                    .any(|value| may_be_negative(&value))
            }
            None => {
                let initializer = self.types.get_initializer(declaration);
                let may_decrease = |assignment: Assignment| {
                    assignment.operator.starts_with('-') || assignment.value.as_ref().is_some_and(may_be_negative)
                };
                initializer.as_ref().is_some_and(may_be_negative)
                    || self.types.list_assignments(declaration).any(may_decrease)
            }
        };
        self.cache.borrow_mut().insert(declaration, result);
        result
    }
}
