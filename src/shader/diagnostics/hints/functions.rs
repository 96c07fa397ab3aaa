//! Hints for function definitions: the header, the return value, overloading and recursion.

use std::collections::HashSet;

use super::{
    ErrorContext, Hint, abbreviate_code,
    declarations::{Declarator, to_wgsl_type},
    expression::{Expression, ExpressionKind, skip_templated_name},
    names::format_redefinition_hint,
    types::InferredType,
};
use crate::shader::{
    interface::entry_point,
    source::syntax::{Item, Syntax},
};

/// Diagnoses a GLSL-style header such as `float f(vec3 p) {`.
pub(super) fn diagnose_glsl_function(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let item = syntax.find_item_at(context.token).filter(|item| item.keyword == context.token)?;
    let function = Declarator::parse(context, context.token).filter(|function| syntax.get_text(function.end) == "(")?;
    let close_bracket = syntax.get_matching_bracket(function.end)?;
    let header = syntax.get_span(context.token..close_bracket + 1);
    if syntax.get_text(close_bracket + 1) == ";" {
        let hint = Hint::new(tr_static!(
            "WGSL needs no prototype, as functions may come in any order. Remove this line.",
            "WGSL では関数をどの順番で書いてもよいので、プロトタイプ宣言は必要ありません。この行を削除してください。"
        ));
        return Some(hint.with_span(header).with_remove_fix(syntax, context.token..close_bracket + 2));
    }
    let (mut parameters, mut pointer_indices, mut pointer_names) = (Vec::new(), Vec::new(), HashSet::new());
    let arguments = syntax.split_arguments(function.end);
    for (index, tokens) in
        arguments.into_iter().filter(|tokens| syntax.get_source_text(tokens.clone()) != "void").enumerate()
    {
        let is_output = matches!(syntax.get_text(tokens.start), "out" | "inout");
        match Declarator::parse(context, tokens.start + usize::from(is_output)) {
            Some(parameter) if is_output => {
                let name = syntax.get_text(parameter.name);
                parameters.push(format!("{name}: ptr<function, {}>", parameter.ty));
                pointer_indices.push(index);
                pointer_names.insert(name);
            }
            Some(parameter) => parameters.push(parameter.to_wgsl(syntax)),
            None if syntax.get_text(tokens.start + 1) == ":" => parameters.push(syntax.get_source_text(tokens).into()),
            None => {
                return Some(
                    Hint::new(tr_static!(
                        "A function is written `fn name(p: vec3f) -> f32 { ... }`.",
                        "関数は `fn name(p: vec3f) -> f32 { ... }` のように書きます。"
                    ))
                    .with_span(header),
                );
            }
        }
    }
    let uses = (close_bracket..item.tokens.end)
        .filter(|&i| syntax.is_reference(i) && pointer_names.contains(syntax.get_text(i)));
    // WGSL dereferences a pointer implicitly for `.x` and `[0]`.
    let direct_uses = uses.filter(|&i| !matches!(syntax.get_text(i + 1), "." | "["));
    let mut edits: Vec<_> =
        direct_uses.map(|i| (syntax.get_token_span(i), format!("(*{})", syntax.get_text(i)))).collect();
    let name = syntax.get_text(function.name);
    for call in syntax.find_occurrences(name).filter(|&i| i != function.name && syntax.get_text(i + 1) == "(") {
        let arguments = syntax.split_arguments(call + 1);
        let pointer_arguments = pointer_indices.iter().map_while(|&index| arguments.get(index));
        let references = pointer_arguments.filter(|&tokens| Expression::parse_exact(syntax, tokens.clone()).is_some());
        edits.extend(references.map(|tokens| syntax.insert_before(tokens.start, "&")));
    }
    let result = if function.ty == "void" { String::new() } else { format!(" -> {}", function.ty) };
    let replacement = format!("fn {name}({}){result}", parameters.join(", "));
    let text = if pointer_indices.is_empty() {
        tr!(
            "A WGSL function starts with `fn`, and its types come after the names: `{}`.",
            "WGSL の関数は `fn` で始め、型は名前の後に置きます。`{}` と書いてください。",
            abbreviate_code(&replacement)
        )
    } else {
        tr!(
            "WGSL has pointers in place of `out` and `inout`: write `{}`, use `*` on them, and pass them with `&`.",
            "WGSL では、`out` や `inout` の代わりにポインターを使います。`{}` と書き、使うときは `*` を、渡すときは `&` を付けてください。",
            abbreviate_code(&replacement)
        )
    };
    edits.push((header.clone(), replacement.clone()));
    Some(Hint::new(text).with_span(header).with_rewrite_fix(&replacement, edits))
}

/// Diagnoses `function f(`, `def f(`, and a header with no keyword.
pub(super) fn diagnose_function_keyword(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    syntax.find_item_at(error_token).filter(|item| item.keyword == error_token && syntax.is_word(error_token))?;
    let hint = Hint::new(tr_static!("A WGSL function starts with `fn`.", "WGSL の関数は `fn` で始めます。"));
    if matches!(context.get_token_text(), "function" | "func" | "fun" | "def" | "Fn" | "FN")
        && syntax.get_text(error_token + 2) == "("
    {
        Some(hint.with_replacement(syntax.get_token_span(error_token), "fn"))
    } else {
        let is_header = syntax.get_text(error_token + 1) == "("
            && syntax.get_lenient_operator(syntax.skip_token_tree(error_token + 1)) == "->";
        is_header.then(|| hint.with_insert_fix("fn", [syntax.insert_before(error_token, "fn ")]))
    }
}

/// Diagnoses errors between `fn` and the body.
pub(super) fn diagnose_function_header(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let function = syntax.find_function_at(error_token)?;
    if error_token == function.keyword && context.message_contains("expected assignment") {
        return Some(
            Hint::new(tr_static!(
                "A function can't be defined inside another. Move it out.",
                "関数の中で別の関数は定義できません。外へ移してください。"
            ))
            .with_span(syntax.get_span(error_token..error_token + 2)),
        );
    }
    let open_bracket = function.keyword + 2;
    let close_bracket = syntax
        .get_matching_bracket(open_bracket)
        .filter(|_| context.message_contains("expected ") && context.statement.contains(&open_bracket))?;
    if error_token > open_bracket && error_token <= close_bracket {
        let convert_parameter = |tokens: std::ops::Range<usize>| {
            Declarator::parse(context, tokens.start)
                .map(|parameter| (syntax.get_span(tokens), parameter.to_wgsl(syntax)))
        };
        let edits: Vec<_> = syntax.split_arguments(open_bracket).into_iter().filter_map(convert_parameter).collect();
        if let Some((span, replacement)) = edits.first().cloned() {
            let hint = Hint::new(tr!(
                "WGSL puts a parameter's type after its name: `{replacement}`.",
                "WGSL では、`{replacement}` のように、引数の型を名前の後に書きます。"
            ));
            return Some(hint.with_span(span).with_rewrite_fix(&replacement, edits));
        }
        let name = syntax.get_previous_text(error_token);
        if matches!(name, "out" | "inout") {
            return Some(Hint::new(tr_static!(
                "WGSL has no `out` or `inout`. Return the value, or take a pointer: `p: ptr<function, vec3f>`.",
                "WGSL に `out` や `inout` はありません。値を `return` で返すか、`p: ptr<function, vec3f>` のようにポインターを受け取ってください。"
            )));
        }
        return context.message_contains("expected `:`").then(|| {
            Hint::new(tr!(
                "Each parameter needs a type, as in `{name}: f32` or `{name}: vec3f`.",
                "`{name}: f32` や `{name}: vec3f` のように、引数にはそれぞれ型が必要です。"
            ))
            .with_span(syntax.get_token_span(error_token - 1))
        });
    }
    let arrow = close_bracket + 1;
    let ty = (arrow..arrow + 3).find(|&i| syntax.is_word(i))?;
    let is_type = context.types.resolve_type_name(syntax, ty).is_some() || to_wgsl_type(syntax.get_text(ty)).is_some();
    if error_token == arrow && is_type && syntax.get_text(skip_templated_name(syntax, ty)) == "{" {
        let replacement = format!("-> {}", syntax.get_text(ty));
        let hint = Hint::new(tr!(
            "The type of the result comes after `->`: `{replacement}`.",
            "戻り値の型は、`{replacement}` のように `->` の後に書きます。"
        ));
        return Some(hint.with_rewrite_fix(
            &replacement,
            [(syntax.get_token_span(close_bracket).end..syntax.get_token_span(ty).end, format!(" {replacement}"))],
        ));
    }
    (context.message_contains("expected `{`") && syntax.count_open_braces(function.keyword..syntax.tokens.len()) < 0)
        .then(|| {
            let hint = Hint::new(tr_static!("A function's body starts with `{`.", "関数の本体は `{` で始めます。"))
                .with_span(syntax.get_token_span(error_token - 1));
            hint.with_insert_fix("{", [syntax.insert_after(error_token - 1, " {")])
        })
}

fn list_return_values(syntax: &Syntax, function: &Item) -> impl Iterator<Item = Expression> {
    function.tokens.clone().filter(|&i| syntax.get_text(i) == "return").filter_map(|i| Expression::parse(syntax, i + 1))
}

/// Diagnoses a function that returns a value but has no `-> type`. naga may report it at a call site.
pub(super) fn diagnose_missing_return_type(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let function = if context.message_contains("does not return any value") {
        &syntax.items[syntax.get_referenced_item(context.token)?]
    } else {
        syntax.find_function_at(context.token).filter(|item| {
            context.message_contains("`return` expression")
                || context.message == entry_point::format_signature_error(syntax.get_name(item))
        })?
    };
    let close_bracket = syntax
        .get_matching_bracket(function.keyword + 2)
        .filter(|&close_bracket| syntax.get_text(close_bracket + 1) == "{")?;
    let name = syntax.get_name(function);
    let header = syntax.get_span(function.keyword..close_bracket + 1);
    let values: Vec<_> = list_return_values(syntax, function).collect();
    if values.is_empty() {
        let text = tr!(
            "`{name}` returns nothing. Give it a result, as in `-> f32`, and end it with `return`.",
            "`{name}` は何も返しません。`-> f32` のように戻り値の型を書き、最後に `return` で値を返してください。"
        );
        return context.message_contains("does not return").then(|| Hint::new(text));
    }
    let types: Vec<_> = values.iter().filter_map(|value| context.types.infer_type(value)).collect();
    Some(
        match types.iter().find(|ty| !matches!(ty, InferredType::AbstractInt(_) | InferredType::Array(_))) {
            Some(ty) => Hint::new(tr!(
                "`{name}` returns a value, so its header must end with `-> {ty}`.",
                "`{name}` は値を返すので、引数のかっこの後に `-> {ty}` が必要です。"
            ))
            .with_insert_fix(&format!("-> {ty}"), [syntax.insert_after(close_bracket, format!(" -> {ty}"))]),
            None => Hint::new(tr!(
                "`{name}` returns a value, so its header must end with that type, as in `-> f32`.",
                "`{name}` は値を返すので、引数のかっこの後に、`-> f32` のようにその型を書いてください。"
            )),
        }
        .with_span(header),
    )
}

pub(super) fn diagnose_missing_return(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let function =
        syntax.find_function_at(context.token).filter(|_| context.message_contains("`return` expression None"))?;
    let (name, ty) = (syntax.get_name(function), context.types.get_return_type(syntax, function)?);
    if let Some(empty_return) =
        function.tokens.clone().find(|&i| syntax.get_text(i) == "return" && syntax.get_text(i + 1) == ";")
    {
        return Some(
            Hint::new(tr!(
                "`{name}` gives a `{ty}`, so each `return` needs one after it.",
                "`{name}` は `{ty}` を返す関数なので、どの `return` の後にもその値が必要です。"
            ))
            .with_span(syntax.get_token_span(empty_return)),
        );
    }
    let text = if list_return_values(syntax, function).next().is_some() {
        tr!(
            "`{name}` can reach its end without a result. Add a last `return` with a `{ty}`, for when no other is reached.",
            "`{name}` は、値を返さないまま終わることがあります。どの `return` も通らなかったときのために、最後に `{ty}` を返す `return` を追加してください。"
        )
    } else {
        tr!("`{name}` must end with `return` and a `{ty}`.", "`{name}` の最後には、`{ty}` を返す `return` が必要です。")
    };
    Some(Hint::new(text).with_span(syntax.get_token_span(function.tokens.end - 1)))
}

pub(super) fn diagnose_overload(context: &ErrorContext) -> Option<Hint> {
    let (syntax, name, types) = (context.syntax, context.get_token_text(), &context.types);
    if !context.message_contains("redefinition") || syntax.get_previous_text(context.token) != "fn" {
        return None;
    }
    let definitions: Vec<_> =
        syntax.items.iter().filter(|item| syntax.get_name(item) == name && syntax.get_keyword(item) == "fn").collect();
    let (&first, &second) = (definitions.first()?, definitions.get(1)?);
    let resolve_parameter_types = |item| {
        syntax.list_parameters(item).map(|name| types.resolve_type_name(syntax, name + 2)).collect::<Option<Vec<_>>>()
    };
    let (first_types, second_types) = (resolve_parameter_types(first), resolve_parameter_types(second));
    let (line, new_name) = (syntax.get_line_number(first.keyword), syntax.create_unique_name(name));
    if first_types == second_types {
        return Some(Hint::new(format_redefinition_hint(name, line)));
    }
    let hint = Hint::new(tr!(
        "WGSL has no overloading, and `{name}` is already defined on line {line}. Give this one another name, such as `{new_name}`.",
        "WGSL では同じ名前の関数を複数作れません。`{name}` は {line} 行目ですでに定義されているので、こちらは `{new_name}` など別の名前にしてください。"
    ));
    // The fix requires every call to resolve to exactly one of the two overloads.
    let find_tokens_to_rename = || {
        let (first_types, second_types) = (first_types?, second_types?);
        let mut tokens_to_rename = vec![second.name?];
        for call in syntax
            .find_occurrences(name)
            .filter(|&i| syntax.get_text(i + 1) == "(" && syntax.get_previous_text(i) != "fn")
        {
            let ExpressionKind::Call(arguments) = strip_accessors(Expression::parse_operand(syntax, call)?).kind else {
                return None;
            };
            let matches_arguments = |expected: &[InferredType]| {
                let is_compatible =
                    |(argument, expected)| types.infer_type(argument).is_none_or(|ty| ty.is_assignable_to(expected));
                expected.len() == arguments.len() && arguments.iter().zip(expected).all(is_compatible)
            };
            match (matches_arguments(&first_types), matches_arguments(&second_types)) {
                (true, true) => return None,
                (false, true) => tokens_to_rename.push(call),
                _ => {}
            }
        }
        Some(tokens_to_rename)
    };
    let edits = syntax.rename_tokens(find_tokens_to_rename().unwrap_or_default(), &new_name);
    Some(hint.with_span(syntax.get_token_span(second.name?)).with_rename_fix(&new_name, edits))
}

/// Removes member and index accesses: `f(x).y[0]` becomes `f(x)`.
fn strip_accessors(expression: Expression) -> Expression {
    match expression.kind {
        ExpressionKind::Member(base) | ExpressionKind::Index(base, _) => strip_accessors(*base),
        _ => expression,
    }
}

pub(super) fn diagnose_recursion(context: &ErrorContext) -> Option<Hint> {
    let name = context.get_token_text();
    (context.message_contains("is recursive") || context.message_contains("is cyclic")).then(|| match context.syntax.get_previous_text(context.token) {
        "fn" if context.types.find_item(name).is_some() && super::types::find_builtin(name).is_some() => {
            Hint::new(tr!("Your `{name}` hides the built-in one, so it calls itself. Give it another name.", "自分で定義した `{name}` が組み込みの関数を隠しているため、自分自身を呼び出しています。別の名前にしてください。"))
        }
        "fn" => {
            Hint::new(tr!("`{name}` calls itself, directly or through others, and a shader can't. Use a loop.", "`{name}` は、直接またはほかの関数を通して自分自身を呼び出していますが、シェーダーでは再帰は使えません。ループを使ってください。"))
        }
        _ => Hint::new(tr!("`{name}` is defined in terms of itself. Give it a value of its own.", "`{name}` の定義に、それ自身が使われています。別の値から決めてください。")),
    })
}
