//! Traces a function's result back to its source expressions, through variables, selecting calls and user functions.

use std::collections::HashSet;

use super::{
    expression::{Assignment, Expression, ExpressionKind},
    types::TypeInference,
};
use crate::shader::{interface::entry_point, source::syntax::Item};

/// Returns the value of each `return` in `function`.
pub(super) fn list_return_values(types: &TypeInference, function: &Item) -> Vec<Expression> {
    let syntax = types.syntax;
    let keywords = function.tokens.clone().filter(|&i| syntax.get_text(i) == "return");
    keywords.filter_map(|keyword| Expression::parse(syntax, keyword + 1)).collect()
}

/// The expressions whose values some functions return unmodified.
#[derive(Default)]
pub(super) struct ResultSources {
    /// Excludes the names and calls that were traced further.
    pub values: Vec<Expression>,
    /// The compound assignments, such as `+=`, to the traced variables.
    pub compound_assignments: Vec<Assignment>,
}

/// `count_forwarded` returns how many leading arguments of a call can become its result. Each name is traced once.
pub(super) fn trace_result_sources(
    types: &TypeInference,
    functions: &[&str],
    count_forwarded: impl Fn(&str, &[Expression]) -> usize,
) -> ResultSources {
    let syntax = types.syntax;
    let functions = functions.iter().filter_map(|name| entry_point::find_function(syntax, name));
    let mut worklist: Vec<_> = functions.clone().flat_map(|function| list_return_values(types, function)).collect();
    let mut seen: HashSet<_> = functions.filter_map(|function| function.name).collect();
    let mut sources = ResultSources::default();
    while let Some(value) = worklist.pop() {
        let (first, declaration) = (value.tokens.start, types.scope.get_declaration(value.tokens.start));
        match (value.kind, declaration) {
            (ExpressionKind::Group(inner), _) => worklist.push(*inner),
            (ExpressionKind::Name | ExpressionKind::Call(_), Some(name)) if !seen.insert(name) => {}
            (ExpressionKind::Call(_), Some(name)) => {
                worklist.extend(
                    syntax.find_function_at(name).into_iter().flat_map(|function| list_return_values(types, function)),
                );
            }
            (ExpressionKind::Name, Some(name)) if types.get_declaration_kind(name) != "parameter" => {
                let (simple, compound): (Vec<_>, Vec<_>) =
                    types.list_assignments(name).partition(|assignment| assignment.operator == "=");
                let is_transformed = |value: &Expression| {
                    let is_forwarded = matches!(&value.kind, ExpressionKind::Call(arguments) if count_forwarded(syntax.get_text(value.tokens.start), arguments) > 0);
                    !is_forwarded && value.tokens.clone().any(|i| types.scope.get_declaration(i) == Some(name))
                };
                let is_scaled = compound.iter().any(|assignment| !matches!(assignment.operator, "+=" | "-="));
                let values: Vec<_> = simple.into_iter().filter_map(|assignment| assignment.value).collect();
                // After `color = color / 255.0`, the earlier values no longer determine the result.
                if !is_scaled && !values.iter().any(is_transformed) {
                    worklist.extend(types.get_initializer(name).into_iter().chain(values));
                    sources.compound_assignments.extend(compound);
                }
            }
            (ExpressionKind::Call(mut arguments), None) if count_forwarded(syntax.get_text(first), &arguments) > 0 => {
                arguments.truncate(count_forwarded(syntax.get_text(first), &arguments));
                worklist.extend(arguments);
            }
            (kind, _) => sources.values.push(Expression { tokens: value.tokens, kind }),
        }
    }
    sources.values.sort_by_key(|value| value.tokens.start);
    sources
}
