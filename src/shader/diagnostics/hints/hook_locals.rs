//! Hints for a hook that uses a local of another function, as when `paint` colors a shape from `scene`. marchpad calls
//! the hooks, so the value cannot be passed as a parameter and must be extracted from its function.

use std::{collections::BTreeSet, ops::Range};

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::{ErrorContext, Hint, types::InferredType};
use crate::shader::{
    Edit,
    interface::entry_point,
    source::{syntax::Item, text::find_leading_comments_start},
};

pub(super) fn diagnose_local_in_hook(context: &ErrorContext) -> Option<Hint> {
    let (syntax, scope, error_token, name) =
        (context.syntax, &context.types.scope, context.token, context.get_token_text());
    let is_unknown = context.message_contains_any(&["no definition in scope", "expected variable access"])
        && scope.get_declaration(error_token).is_none()
        && scope.list_locals(error_token).all(|(local, _)| syntax.get_text(local) != name);
    let hook = syntax
        .find_function_at(error_token)
        .filter(|hook| is_unknown && entry_point::is_shared_with_library(syntax, hook))?;
    if context.statement.start == error_token || syntax.get_text(error_token + 1) == "(" {
        return None;
    }
    let mut candidates: Vec<_> =
        syntax.find_occurrences(name).filter(|&i| scope.get_local_declaration(i) == Some(i)).collect();
    candidates.sort_by_key(|&i| syntax.find_function_at(i).map(|owner| syntax.get_name(owner)) != Some("scene"));
    let local = *candidates.first()?;
    let owner = syntax.find_function_at(local)?;
    let uses: Vec<_> = hook.tokens.clone().filter(|&i| syntax.is_reference(i) && syntax.get_text(i) == name).collect();
    let (hook_name, owner_name) = (syntax.get_name(hook), syntax.get_name(owner));
    let point = get_sole_parameter(context, hook);

    if context.types.get_declaration_kind(local) == "parameter" {
        let parameter_name = syntax.get_text(
            point.filter(|&point| context.types.get_declared_type(point) == context.types.get_declared_type(local))?,
        );
        let text = tr!(
            "In `{hook_name}` the parameter is called `{parameter_name}`.",
            "`{hook_name}` では、引数の名前は `{parameter_name}` です。"
        );
        return Some(Hint::new(text).with_rewrite_fix(parameter_name, syntax.rename_tokens(uses, parameter_name)));
    }
    if let Some(edits) = extract_constant(context, owner, local) {
        let text = tr!(
            "`{name}` exists only inside `{owner_name}`. As a `const` outside any function, `{hook_name}` can use it too.",
            "`{name}` は `{owner_name}` の中でしか使えません。関数の外の `const` にすると、`{hook_name}` からも使えます。"
        );
        return Some(Hint::new(text).with_fix(tr!("Make `{name}` a `const`", "`{name}` を `const` にする"), edits));
    }
    let has_conflict = context.types.find_item(name).is_some() || BUILTIN_IDENTIFIERS.contains(&name);
    let function_name = if has_conflict { syntax.create_unique_name(&format!("my_{name}")) } else { name.into() };
    let hint = Hint::new(tr!(
        "`{name}` exists only inside `{owner_name}`. Compute it in a function of its own, `fn {function_name}(p: vec3f)`, and call `{function_name}(p)` from both `{owner_name}` and `{hook_name}`.",
        "`{name}` は `{owner_name}` の中でしか使えません。その計算を関数 `fn {function_name}(p: vec3f)` に分けて、`{owner_name}` と `{hook_name}` の両方から `{function_name}(p)` を呼び出してください。"
    ));
    let edits = point.and_then(|point| extract_function(context, owner, local, &function_name, point, &uses));
    Some(hint.with_fix(tr!("Make `{name}` a function", "`{name}` を関数にする"), edits.unwrap_or_default()))
}

/// Returns the only parameter of `function`, unless a local shadows it.
fn get_sole_parameter(context: &ErrorContext, function: &Item) -> Option<usize> {
    let syntax = context.syntax;
    let [parameter] = syntax.list_parameters(function).collect::<Vec<_>>()[..] else { return None };
    let mut locals = context.types.scope.list_locals(parameter);
    locals
        .all(|(local, _)| local == parameter || syntax.get_text(local) != syntax.get_text(parameter))
        .then_some(parameter)
}

/// Returns the statement that declares `local`, including its `;`, if `local` is never modified.
fn find_immutable_declaration(context: &ErrorContext, local: usize) -> Option<Range<usize>> {
    let (syntax, types) = (context.syntax, &context.types);
    let is_immutable = match types.get_declaration_kind(local) {
        "var" => {
            types.list_assignments(local).next().is_none()
                && types.scope.get_references(local).iter().all(|&i| syntax.get_previous_text(i) != "&")
        }
        kind => kind != "parameter",
    };
    let value = syntax.find_initializer(local - 1).filter(|value| is_immutable && syntax.get_text(value.end) == ";")?;
    matches!(syntax.get_previous_text(local - 1), ";" | "{" | "}").then_some(local - 1..value.end + 1)
}

fn insert_above_function(context: &ErrorContext, function: &Item, code: String) -> Edit {
    let offset =
        find_leading_comments_start(&context.syntax.text, context.syntax.get_token_span(function.tokens.start).start);
    (offset..offset, code + "\n\n")
}

fn extract_constant(context: &ErrorContext, owner: &Item, local: usize) -> Option<[Edit; 2]> {
    let syntax = context.syntax;
    let statement = find_immutable_declaration(context, local)?;
    let is_constant = |i: usize| match context.types.scope.get_declaration(i) {
        Some(name) => {
            context.types.scope.get_local_declaration(i).is_none()
                && context.types.get_declaration_kind(name) == "const"
        }
        None => !syntax.is_reference(i) || context.types.find_item(syntax.get_text(i)).is_none(),
    };
    let code = format!("const {}", syntax.get_source_text(local..statement.end));
    (local + 1..statement.end)
        .all(is_constant)
        .then(|| [insert_above_function(context, owner, code), syntax.delete_tokens(statement)])
}

/// Extracts `local` and the locals that it depends on into a new function, and replaces the hook's `uses` with calls.
fn extract_function(
    context: &ErrorContext,
    owner: &Item,
    local: usize,
    function_name: &str,
    point: usize,
    uses: &[usize],
) -> Option<Vec<Edit>> {
    let (syntax, types, scope) = (context.syntax, &context.types, &context.types.scope);
    let parameter = get_sole_parameter(context, owner)
        .filter(|&candidate| types.get_declared_type(candidate) == types.get_declared_type(point))?;
    let result = types.get_declared_type(local).filter(|ty| !matches!(ty, InferredType::Array(_)))?;
    let (mut dependencies, mut worklist) = (BTreeSet::from([local]), vec![local]);
    while let Some(name) = worklist.pop() {
        let sources = find_immutable_declaration(context, name)?.filter_map(|i| scope.get_local_declaration(i));
        worklist.extend(sources.filter(|&source| source != parameter && dependencies.insert(source)));
    }
    let names: BTreeSet<_> = dependencies.iter().map(|&name| syntax.get_text(name)).collect();
    let is_shadowed =
        scope.list_locals(local).any(|(other, _)| other != local && syntax.get_text(other) == function_name);
    if names.len() < dependencies.len() || is_shadowed {
        return None;
    }

    // In reverse order: a statement is removed from its function once all statements that use it have been removed.
    let (mut lines, mut removed_tokens, mut edits) = (Vec::new(), BTreeSet::new(), Vec::new());
    for &name in dependencies.iter().rev() {
        let statement = find_immutable_declaration(context, name)?;
        let code = match syntax.find_initializer(statement.start) {
            Some(value) if name == local => format!("return {};", syntax.get_source_text(value)),
            _ => syntax.get_source_text(statement.clone()).into(),
        };
        lines.push(format!("    {code}\n"));
        if name == local || scope.get_references(name).iter().all(|i| *i == name || removed_tokens.contains(i)) {
            removed_tokens.extend(statement.clone());
            edits.push(syntax.delete_tokens(statement));
        }
    }
    let body: String = lines.into_iter().rev().collect();
    let (owner_point, ty) = (syntax.get_text(parameter), types.get_declared_type(parameter)?);
    edits.push(insert_above_function(
        context,
        owner,
        format!("fn {function_name}({owner_point}: {ty}) -> {result} {{\n{body}}}"),
    ));
    let owner_uses = scope.get_references(local).iter().copied().filter(|&i| i != local);
    edits.extend(syntax.rename_tokens(owner_uses, &format!("{function_name}({owner_point})")));
    edits.extend(syntax.rename_tokens(uses.iter().copied(), &format!("{function_name}({})", syntax.get_text(point))));
    Some(edits)
}
