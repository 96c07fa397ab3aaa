//! Warns about a `scene` that compiles but renders no shape, because it adds distances or ignores its point parameter.

use std::{cell::RefCell, collections::HashMap};

use super::{
    Hint, MAX_WARNINGS_PER_KIND, abbreviate_code,
    expression::{Assignment, Expression, ExpressionKind},
    return_values,
    types::{MAX_DEPTH, TypeInference},
};
use crate::shader::{TextDiagnostic, interface::entry_point, library};

/// Returns how many leading arguments of the function `name` are SDFs that it combines.
fn count_sdf_operands(name: &str, _: &[Expression]) -> usize {
    let is_smooth = name.starts_with("smooth_") || name.starts_with("smin_");
    if is_smooth || matches!(name, "min" | "max" | "unite" | "intersect" | "subtract") { 2 } else { 0 }
}

/// Determines which values are signed distances to a shape.
pub(super) struct SdfAnalysis<'a> {
    types: &'a TypeInference<'a>,
    cache: RefCell<HashMap<usize, bool>>,
}

impl<'a> SdfAnalysis<'a> {
    pub fn new(types: &'a TypeInference) -> Self {
        Self { types, cache: RefCell::default() }
    }

    pub fn is_sdf(&self, value: &Expression, depth: usize) -> bool {
        let (types, syntax, first) = (self.types, self.types.syntax, value.tokens.start);
        let is_shape = |inner: &Expression| self.is_sdf(inner, depth + 1);
        match (&value.kind, types.scope.get_declaration(first)) {
            _ if depth > MAX_DEPTH => false,
            (ExpressionKind::Group(inner), _) => is_shape(inner),
            (ExpressionKind::Name | ExpressionKind::Call(_), Some(name)) => {
                if let Some(&cached) = self.cache.borrow().get(&name) {
                    return cached;
                }
                self.cache.borrow_mut().insert(name, false);
                let values = match syntax.find_function_at(name).filter(|_| types.get_declaration_kind(name) == "fn") {
                    Some(function) => return_values::list_return_values(types, function),
                    None => types.get_initializer(name).into_iter().collect(),
                };
                let result = !values.is_empty() && values.iter().all(is_shape);
                self.cache.borrow_mut().insert(name, result);
                result
            }
            (ExpressionKind::Call(arguments), None) if count_sdf_operands(syntax.get_text(first), arguments) > 0 => {
                arguments.iter().take(2).all(is_shape)
            }
            // These two are unbounded, and are added intentionally, as a displacement or a slope.
            (ExpressionKind::Call(_), None) if matches!(syntax.get_text(first), "gyroid" | "plane") => false,
            (ExpressionKind::Call(_), None) => library::get_files().iter().any(|file| {
                file.name.starts_with("shapes") && file.syntax.find_item_index(syntax.get_text(first)).is_some()
            }),
            // `length(p) - 1.0`
            (ExpressionKind::Binary(left, "-", radius), _) => {
                let is_radius =
                    matches!(radius.kind, ExpressionKind::Number | ExpressionKind::Name) && !is_shape(radius);
                is_radius
                    && matches!(left.kind, ExpressionKind::Call(_))
                    && syntax.get_text(left.tokens.start) == "length"
            }
            _ => false,
        }
    }

    /// Rewrites `a + b - c` as `max(min(a, b), -c)`, if all operands are SDFs.
    fn rewrite_as_csg(&self, left: &Expression, operator: &str, right: &Expression) -> Option<String> {
        let syntax = self.types.syntax;
        let left = match &left.kind {
            _ if !self.is_sdf(right, 0) => return None,
            _ if self.is_sdf(left, 0) => left.strip_parentheses().get_source_text(syntax).into(),
            ExpressionKind::Binary(left, operator, right) => self.rewrite_as_csg(left, operator, right)?,
            _ => return None,
        };
        match operator {
            "+" => Some(format!("min({left}, {})", right.strip_parentheses().get_source_text(syntax))),
            "-" => Some(format!("max({left}, -{})", right.format_as_operand(syntax))),
            _ => None,
        }
    }

    /// Warns about `+` or `-` between SDFs whose result `scene` returns unmodified. An average of two is a valid blend.
    pub fn lint_sdf_arithmetic(&self) -> Vec<TextDiagnostic> {
        let syntax = self.types.syntax;
        let sources = return_values::trace_result_sources(self.types, &["scene"], count_sdf_operands);
        let values = sources.values.iter().filter_map(|value| match &value.kind {
            ExpressionKind::Binary(left, operator, right) => {
                Some((left.as_ref(), *operator, right.as_ref(), String::new()))
            }
            _ => None,
        });
        let assignments = sources.compound_assignments.iter().filter_map(|Assignment { target, operator, value }| {
            Some((target, &operator[..1], value.as_ref()?, format!("{} = ", target.get_source_text(syntax))))
        });
        let create_warning = |(left, operator, right, prefix): (&Expression, &str, &Expression, String)| {
            let replacement = prefix + &self.rewrite_as_csg(left, operator, right)?;
            let excerpt = abbreviate_code(&replacement);
            let (message, hint) = if operator == "+" {
                (
                    tr_static!("`+` does not join shapes", "`+` では形をつなげられません"),
                    tr!(
                        "The distance to two shapes is the distance to the nearer one: `{excerpt}`.",
                        "2 つの形までの距離は、近いほうまでの距離です。`{excerpt}` と書いてください。"
                    ),
                )
            } else {
                (
                    tr_static!("`-` does not cut one shape out of another", "`-` では形をくり抜けません"),
                    tr!(
                        "Keep what is inside the first and outside the second: `{excerpt}`.",
                        "1 つ目の内側で、2 つ目の外側にある部分を残します。`{excerpt}` と書いてください。"
                    ),
                )
            };
            let span = syntax.get_span(left.tokens.start..right.tokens.end);
            Some(
                Hint::new(hint)
                    .with_replacement(span, &replacement)
                    .attach_to(create_invalid_sdf_warning(message.into())),
            )
        };
        values.chain(assignments).filter_map(create_warning).take(MAX_WARNINGS_PER_KIND).collect()
    }

    /// Warns about a `scene` that returns the same distance for every point.
    pub fn lint_unused_point(&self) -> Option<TextDiagnostic> {
        let (types, syntax) = (self.types, self.types.syntax);
        let scene = entry_point::find_function(syntax, "scene")?;
        let parameter =
            syntax.list_parameters(scene).next().filter(|&name| types.scope.get_references(name).len() == 1)?;
        let point = syntax.get_text(parameter);
        // Finds a center position that is passed instead of the sample point.
        let centers = scene
            .tokens
            .clone()
            .filter(|&i| syntax.get_previous_text(i) == "(" && syntax.get_text(i).starts_with("vec"));
        let centers = centers.filter(|&i| {
            let is_shape = || Expression::parse_operand(syntax, i - 2).is_some_and(|call| self.is_sdf(&call, 0));
            syntax.get_text(syntax.skip_token_tree(i + 1)) == "," && syntax.is_word(i - 2) && is_shape()
        });
        let edits: Vec<_> = centers.map(|center| syntax.insert_before(center, format!("{point} - "))).collect();
        let hint = Hint::new(tr!(
            "It gives the same distance everywhere, so there is no surface. Measure from `{point}`: a ball at `centre` is `sphere({point} - centre, 0.5)`.",
            "どこでも同じ距離になるため、表面ができません。`{point}` から測ってください。`centre` にある球なら `sphere({point} - centre, 0.5)` です。"
        ));
        let warning =
            create_invalid_sdf_warning(tr!("`scene` never uses `{point}`", "`scene` が `{point}` を使っていません"));
        Some(
            hint.with_span(syntax.get_token_span(parameter))
                .with_insert_fix(&format!("{point} -"), edits)
                .attach_to(warning),
        )
    }
}

fn create_invalid_sdf_warning(message: String) -> TextDiagnostic {
    TextDiagnostic { invalidates_sdf: true, ..TextDiagnostic::new_warning(message) }
}
