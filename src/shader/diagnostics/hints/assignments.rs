//! Hints for assignments to a swizzle, a parameter, a `let` or a constant, which WGSL forbids.

use super::{
    Edit, ErrorContext, Hint, abbreviate_code,
    expression::{Assignment, Expression, ExpressionKind},
    types::{InferredType, parse_swizzle},
};
use crate::shader::Scalar;

pub(super) fn diagnose_invalid_assignment(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    if !context.message_contains_any(&["left-hand side", "increment/decrement", "destination for a store"]) {
        return None;
    }
    // For an assignment to `frame`, naga reports the variable's declaration, so the statement has to be searched for.
    let function_tokens = syntax.find_function_at(context.token).map(|item| item.tokens.clone()).unwrap_or_default();
    let frame_token =
        function_tokens.filter(|&i| syntax.get_text(i) == "frame").find(|&i| Assignment::parse(syntax, i).is_some());
    let assignment = frame_token
        .filter(|_| context.message_contains("store"))
        .or(Some(context.statement.start))
        .and_then(|i| Assignment::parse(syntax, i))?;
    let target = &assignment.target;
    let root = target.tokens.clone().find(|&i| syntax.is_word(i))?;
    let mutability_hint = suggest_mutable_variable(context, root);

    if let ExpressionKind::Member(base) = &target.kind
        && !matches!(context.types.infer_type(base), Some(InferredType::Struct(_)))
        && let Some(components) =
            parse_swizzle(syntax.get_text(target.tokens.end - 1)).filter(|components| components.len() > 1)
        && let Some(value) = &assignment.value
    {
        let full_range = target.tokens.start..value.tokens.end;
        let replacement = expand_swizzle_assignment(context, base, &components, &assignment, value);
        let hint = Hint::new(tr!(
            "WGSL can't assign to several components at once. Write `{};`.",
            "WGSL では、複数の成分へ一度に代入できません。`{};` と書いてください。",
            abbreviate_code(&replacement)
        ));
        let mut edits: Vec<Edit> = vec![(syntax.get_span(full_range.clone()), replacement.clone())];
        match mutability_hint.map(|mutability_hint| mutability_hint.fix) {
            Some(Some(fix)) => edits.extend(fix.edits),
            Some(None) => edits.clear(),
            None => {}
        }
        if replacement.contains(';') && syntax.get_text(full_range.end) != ";" {
            edits.clear();
        }
        return Some(hint.with_span(target.get_span(syntax)).with_rewrite_fix(&replacement, edits));
    }
    let is_float = context.types.infer_type(target).is_some_and(|ty| ty.get_scalar() == Some(Scalar::F32));
    let hint = mutability_hint.map(|hint| hint.with_span(target.get_span(syntax)));
    hint.or_else(|| {
        let replacement = format!("{} {}= 1.0", target.get_source_text(syntax), &assignment.operator[..1]);
        let text = tr!(
            "`{}` works only on integers. For a float, write `{replacement}`.",
            "`{}` は整数にしか使えません。小数には `{replacement}` と書いてください。",
            assignment.operator
        );
        (is_float && assignment.value.is_none())
            .then(|| Hint::new(text).with_replacement(syntax.get_span(context.statement.clone()), &replacement))
    })
}

/// Rewrites an assignment to the `components` of `base` as one or more statements, without the final `;`.
fn expand_swizzle_assignment(
    context: &ErrorContext,
    base: &Expression,
    components: &[usize],
    assignment: &Assignment,
    value: &Expression,
) -> String {
    let syntax = context.syntax;
    let (vector, letters) = (base.get_source_text(syntax), syntax.get_text(assignment.target.tokens.end - 1));
    let ty = context
        .types
        .infer_type(base)
        .filter(|ty| ty.len().is_some_and(|len| components.iter().all(|&component| component < len)));
    let is_scalar = context.types.infer_type(value).and_then(|ty| ty.len()) == Some(1);
    let replacement = match assignment.operator.trim_end_matches('=') {
        "" if is_scalar => format!("vec{}({})", components.len(), value.get_source_text(syntax)),
        "" => value.get_source_text(syntax).into(),
        operator => format!("{vector}.{letters} {operator} {}", value.format_as_operand(syntax)),
    };
    if let Some(ty) = ty.filter(|_| components.is_sorted_by(|a, b| a + 1 == *b)) {
        let component_names = if letters.contains(['r', 'g', 'b', 'a']) { "rgba" } else { "xyzw" };
        let format_unchanged = |letters: &str| (!letters.is_empty()).then(|| format!("{vector}.{letters}"));
        let after = &component_names[components[0] + components.len()..ty.len().unwrap_or(4)];
        let parts: Vec<_> =
            [format_unchanged(&component_names[..components[0]]), Some(replacement), format_unchanged(after)]
                .into_iter()
                .flatten()
                .collect();
        return match &parts[..] {
            [only_part] => format!("{vector} = {only_part}"),
            parts => format!("{vector} = {ty}({})", parts.join(", ")),
        };
    }
    let (name, separator) =
        (syntax.create_unique_name(letters), syntax.get_statement_separator(assignment.target.tokens.start));
    let stores =
        letters.chars().zip("xyzw".chars()).map(|(to, from)| format!(";{separator}{vector}.{to} = {name}.{from}"));
    format!("let {name} = {replacement}{}", stores.collect::<String>())
}

/// Returns a hint that makes the variable at `token` mutable, or `None` if it already is.
fn suggest_mutable_variable(context: &ErrorContext, token: usize) -> Option<Hint> {
    let (syntax, scope, name) = (context.syntax, &context.types.scope, context.syntax.get_text(token));
    let Some(declaration) = scope.get_declaration(token) else {
        return Some(Hint::new(tr!(
            "`{name}` can only be read. Copy what you need into a `var`, and change that.",
            "`{name}` は読み取り専用です。必要な値を `var` にコピーして、そちらを変更してください。"
        )));
    };
    let is_local = syntax.find_function_at(declaration).is_some();
    let line = syntax.get_line_number(declaration);
    match context.types.get_declaration_kind(declaration) {
        "parameter" if syntax.get_text(declaration + 2) == "ptr" => {
            let needs_dereference =
                syntax.get_previous_text(token) != "*" && !matches!(syntax.get_text(token + 1), "." | "[");
            let hint = Hint::new(tr!(
                "`{name}` is a pointer. To change what it points to, write `*{name}`.",
                "`{name}` はポインターです。指している先を変更するには、`*{name}` と書きます。"
            ));
            needs_dereference.then(|| hint.with_insert_fix("*", [syntax.insert_before(token, "*")]))
        }
        "parameter" => suggest_parameter_copy(context, declaration, None),
        keyword @ ("let" | "const") if is_local => Some(
            Hint::new(tr!(
                "A `{keyword}` never changes. Declare `{name}` with `var`, on line {line}.",
                "`{keyword}` の値は変更できません。{line} 行目の `{name}` を `var` で宣言してください。"
            ))
            .with_fix(
                tr!("Write `var {name}`", "`var {name}` にする"),
                [(syntax.get_token_span(declaration - 1), "var".into())],
            ),
        ),
        "const" => Some(Hint::new(tr!(
            "A `const` never changes. Copy it into a variable, as in `var my_{name} = {name};`, or declare it with `var<private>` on line {line}.",
            "`const` の値は変更できません。`var my_{name} = {name};` のように変数へコピーするか、{line} 行目を `var<private>` で宣言してください。"
        ))),
        _ => None,
    }
}

/// Renames `parameter` and declares a variable with its old name. If `copy` is set, that declaration already exists.
pub(super) fn suggest_parameter_copy(context: &ErrorContext, parameter: usize, copy: Option<usize>) -> Option<Hint> {
    let syntax = context.syntax;
    let name = syntax.get_text(parameter);
    let body = syntax.find_body_start(syntax.find_function_at(parameter)?)?;
    let parameter_name = syntax.create_unique_name(&format!("{name}_in"));
    let replacement = format!("var {name} = {parameter_name};");
    let edits = match copy {
        Some(_) => syntax.rename_tokens(context.types.scope.get_references(parameter).iter().copied(), &parameter_name),
        None => {
            vec![
                (syntax.get_token_span(parameter), parameter_name.clone()),
                syntax.insert_after(body, syntax.get_statement_separator(body + 1) + &replacement),
            ]
        }
    };
    let text = tr!(
        "A parameter never changes. Call it `{parameter_name}`, and start the function with `{replacement}`.",
        "引数の値は変更できません。引数の名前を `{parameter_name}` にして、関数の最初に `{replacement}` と書いてください。"
    );
    Some(Hint::new(text).with_fix(tr!("Copy `{name}` into a `var`", "`{name}` を `var` にコピー"), edits))
}
