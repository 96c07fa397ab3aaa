//! Hints for names that are misspelled, out of scope, reserved, shadowed or redefined.

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};

use super::{
    ErrorContext, Hint, assignments::suggest_parameter_copy, characters, declarations::to_wgsl_type,
    expression::Assignment, types::InferredType,
};
use crate::shader::{
    library,
    source::{
        syntax::Syntax,
        text::{find_closest_match, format_suggestion},
    },
};

const KEYWORDS: [&str; 17] = [
    "return", "let", "var", "const", "fn", "struct", "if", "else", "for", "while", "loop", "break", "continue",
    "switch", "case", "default", "discard",
];

/// Maximum number of tokens that are treated as one multiword name.
const MAX_NAME_TOKENS: usize = 8;

/// Returns a hint to replace the word at `token` with the closest of `candidates`.
pub(super) fn suggest_similar_name<'a>(
    context: &ErrorContext,
    token: usize,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<Hint> {
    let span = context.syntax.get_token_span(token);
    let (name, is_unique) = find_closest_match(context.syntax.get_text(token), candidates)?;
    let hint = Hint::new(format_suggestion(name));
    Some(if is_unique { hint.with_replacement(span, name) } else { hint.with_span(span) })
}

/// Returns the identifier that naga could not resolve.
pub(super) fn get_unknown_name<'a>(context: &'a ErrorContext) -> Option<&'a str> {
    context.message_contains("no definition in scope").then(|| context.get_token_text())
}

pub(super) fn diagnose_unknown_name(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token, scope) = (context.syntax, context.token, &context.types.scope);
    let name = get_unknown_name(context)?;
    if let Some(hint) = characters::diagnose_invalid_character(context) {
        return Some(hint);
    }
    let candidates =
        scope.list_locals(error_token).map(|(local, _)| local).filter(|&local| syntax.get_text(local) == name);
    let is_declaring = context.statement.start == error_token && syntax.get_lenient_operator(error_token + 1) == "=";
    if let Some(local) = candidates
        .min_by_key(|local| local.abs_diff(error_token))
        .filter(|_| syntax.get_previous_text(error_token) != "(" || !is_declaring)
    {
        let line = syntax.get_line_number(local);
        return Some(Hint::new(if local >= context.statement.start {
            tr!(
                "`{name}` is declared only on line {line}. Declare it before it is used.",
                "`{name}` が宣言されるのは {line} 行目です。使う前に宣言してください。"
            )
        } else {
            tr!(
                "The `{name}` of line {line} ends with its braces. To use it here, declare it with `var` before them.",
                "{line} 行目の `{name}` は、その波かっこの中でしか使えません。ここで使うには、波かっこの前に `var` で宣言してください。"
            )
        }));
    }

    let is_type = syntax.get_previous_text(error_token) == ":"
        || syntax.get_lenient_operator(error_token.wrapping_sub(2)) == "->";
    let is_called = syntax.get_text(error_token + 1) == "(";
    let is_applicable = |keyword: &str| match keyword {
        "fn" => is_called,
        "struct" | "alias" => is_called || is_type,
        _ => !is_called && !is_type,
    };
    let locals = scope
        .list_locals(error_token)
        .filter(|&(_, visible)| visible && is_applicable("let"))
        .map(|(local, _)| syntax.get_text(local));
    let user_items = syntax.items.iter().map(|item| (syntax, item));
    let items = user_items.chain(library::list_public_items().map(|(file, item)| (&file.syntax, item)));
    let items =
        items.filter(|(file, item)| is_applicable(file.get_keyword(item))).map(|(file, item)| file.get_name(item));
    let shorthands = [
        "vec2f", "vec3f", "vec4f", "vec2i", "vec3i", "vec4i", "vec2u", "vec3u", "vec4u", "mat2x2f", "mat3x3f",
        "mat4x4f",
    ];
    let builtins = shorthands.iter().chain(BUILTIN_IDENTIFIERS).copied().filter(|_| is_called || is_type);
    let bool_literals = ["true", "false"].into_iter().filter(|_| is_applicable("let"));
    suggest_similar_name(context, error_token, locals.chain(items).chain(builtins).chain(bool_literals)).or_else(|| {
        Some(if is_declaring {
            Hint::new(tr!(
                "A new variable is declared with `var`: `var {name} = ...`.",
                "新しい変数は、`var {name} = ...` のように `var` で宣言します。"
            ))
            .with_insert_fix("var", [syntax.insert_before(error_token, "var ")])
        } else if is_type {
            Hint::new(tr!(
                "There is no type `{name}`. The usual ones are `f32`, `i32`, `bool`, `vec2f`, `vec3f` and `vec4f`.",
                "`{name}` という型はありません。よく使う型は `f32`、`i32`、`bool`、`vec2f`、`vec3f`、`vec4f` です。"
            ))
        } else if is_called {
            Hint::new(tr!(
                "Neither WGSL nor the library has a `{name}`. Define it with `fn {name}(...)`.",
                "`{name}` は WGSL にもライブラリにもありません。`fn {name}(...)` で定義してください。"
            ))
        } else if scope.list_locals(error_token).all(|(local, _)| syntax.get_text(local) != name)
            && syntax.find_occurrences(name).any(|i| scope.get_declaration(i) == Some(i))
        {
            Hint::new(tr!(
                "`{name}` belongs to another function. Pass it to this one as a parameter.",
                "`{name}` は別の関数の中の名前です。この関数へ引数として渡してください。"
            ))
        } else {
            Hint::new(tr!(
                "Declare `{name}` first, as in `let {name} = 1.0;`, or outside any function with `const`.",
                "先に `{name}` を宣言してください。`let {name} = 1.0;` のように書くか、関数の外で `const` を使います。"
            ))
        })
    })
}

pub(super) fn diagnose_misspelled_keyword(context: &ErrorContext) -> Option<Hint> {
    let start = context.statement.start;
    let is_unknown = context.syntax.is_word(start) && context.types.scope.get_declaration(start).is_none();
    if !is_unknown
        || RESERVED.contains(&context.syntax.get_text(start))
        || context.token > context.syntax.skip_token_tree(start + 1)
    {
        return None;
    }
    suggest_similar_name(context, start, KEYWORDS)
}

/// Diagnoses `let left eye =` and `let left-eye =`.
pub(super) fn diagnose_multiword_name(context: &ErrorContext) -> Option<Hint> {
    let (syntax, first) = (context.syntax, context.token.checked_sub(1)?);
    let is_name = |i: usize| syntax.is_word(i) && !RESERVED.contains(&syntax.get_text(i));
    if !matches!(syntax.get_previous_text(first), "let" | "var" | "const" | "fn")
        || !is_name(first)
        || to_wgsl_type(syntax.get_text(first)).is_some()
    {
        return None;
    }
    let is_part = |i: usize| {
        !syntax.starts_line(i) && (is_name(i) || syntax.get_text(i) == "-" || syntax.get_text(i).parse::<u32>().is_ok())
    };
    let end =
        (context.token..context.token + MAX_NAME_TOKENS).find(|&i| !is_part(i)).filter(|&end| end > context.token)?;
    let is_declaration = matches!(syntax.get_text(end), "=" | ":")
        || syntax.get_previous_text(first) == "fn" && syntax.get_text(end) == "(";
    if !is_declaration
        || syntax.get_previous_text(end) == "-"
        || InferredType::from_name(syntax.get_text(first)).is_some()
        || InferredType::from_name(syntax.get_previous_text(end)).is_some()
    {
        return None;
    }
    let name_parts: Vec<_> = (first..end).map(|i| syntax.get_text(i)).filter(|word| *word != "-").collect();
    let new_name = syntax.create_unique_name(&name_parts.join("_"));
    let is_same = |&start: &usize| {
        (first..end).zip(start..).all(|(name_token, i)| syntax.get_text(i) == syntax.get_text(name_token))
    };
    let uses =
        (0..syntax.tokens.len()).filter(is_same).map(|i| (syntax.get_span(i..i + end - first), new_name.clone()));
    let hint = Hint::new(tr!(
        "A name is one word, with no space or `-` in it. Write `{new_name}`.",
        "名前に空白や `-` は入れられません。`{new_name}` と書いてください。"
    ));
    Some(hint.with_span(syntax.get_span(first..end)).with_rename_fix(&new_name, uses.collect()))
}

pub(super) fn diagnose_reserved_word(context: &ErrorContext) -> Option<Hint> {
    let (syntax, name) = (context.syntax, context.get_token_text());
    if !context.message_contains("is a reserved keyword") {
        return None;
    }
    let is_declared =
        matches!(syntax.get_previous_text(context.token), "let" | "var" | "const" | "fn" | "struct" | ">")
            || syntax.get_text(context.token + 1) == ":";
    let is_keyword = KEYWORDS.contains(&name) || matches!(name, "true" | "false" | "alias" | "override" | "enable");
    if is_keyword && !is_declared {
        return None;
    }
    let new_name = syntax.create_unique_name(&format!("my_{name}"));
    let hint = Hint::new(tr!(
        "WGSL reserves the word `{name}`. Choose another name, such as `{new_name}`.",
        "`{name}` は WGSL が予約している単語です。`{new_name}` など、別の名前にしてください。"
    ));
    let uses = syntax.find_occurrences(name).filter(|_| !is_keyword);
    // `mod` may be both a variable and GLSL's function.
    let is_function = syntax.get_previous_text(context.token) == "fn" || syntax.get_text(context.token + 1) == "(";
    Some(hint.with_rename_fix(
        &new_name,
        syntax.rename_tokens(uses.filter(|&i| (syntax.get_text(i + 1) == "(") == is_function), &new_name),
    ))
}

/// Diagnoses a call to a function that a variable shadows.
pub(super) fn diagnose_shadowed_function(context: &ErrorContext) -> Option<Hint> {
    let (syntax, scope, name) = (context.syntax, &context.types.scope, context.get_token_text());
    let declaration = scope.get_declaration(context.token).filter(|_| syntax.get_text(context.token + 1) == "(")?;
    if !matches!(context.types.get_declaration_kind(declaration), "let" | "var" | "const" | "parameter") {
        return None;
    }
    let is_function = |(file, item): (&Syntax, _)| file.get_keyword(item) == "fn";
    let in_library = library::list_public_items().any(|(file, item)| file.syntax.get_name(item) == name);
    if !BUILTIN_IDENTIFIERS.contains(&name) && !in_library && !context.types.find_item(name).is_some_and(is_function) {
        let hint = Hint::new(tr!(
            "`{name}` is a value, not a function. To multiply, write `{name} * (...)`.",
            "`{name}` は関数ではなく値です。掛け算なら `{name} * (...)` と書きます。"
        ));
        let is_number = context.types.get_declared_type(declaration).is_some_and(|ty| ty.len().is_some());
        let edit = (is_number && syntax.split_arguments(context.token + 1).len() == 1)
            .then(|| syntax.insert_after(context.token, " * "));
        return Some(hint.with_span(syntax.get_token_span(context.token)).with_insert_fix("*", edit));
    }
    let (line, new_name) = (syntax.get_line_number(declaration), syntax.create_unique_name(&format!("my_{name}")));
    let uses = scope.get_references(declaration).iter().copied().filter(|&i| syntax.get_text(i + 1) != "(");
    let text = tr!(
        "Your `{name}` on line {line} hides the function of that name. Rename it, to `{new_name}` for example.",
        "{line} 行目の `{name}` が、同じ名前の関数を隠しています。`{new_name}` など、別の名前にしてください。"
    );
    Some(
        Hint::new(text)
            .with_span(syntax.get_token_span(context.token))
            .with_rename_fix(&new_name, syntax.rename_tokens(uses, &new_name)),
    )
}

pub(super) fn diagnose_redefinition(context: &ErrorContext) -> Option<Hint> {
    let (syntax, scope, name) = (context.syntax, &context.types.scope, context.get_token_text());
    if !context.message_contains("redefinition") {
        return None;
    }
    let locals = scope.list_locals(context.token).filter(|&(local, visible)| visible && syntax.get_text(local) == name);
    let Some(first) = locals.map(|(local, _)| local).max() else {
        let first = syntax.items[syntax.find_item_index(name)?].name.filter(|&first| first != context.token)?;
        return Some(Hint::new(format_redefinition_hint(name, syntax.get_line_number(first))));
    };
    if context.types.get_declaration_kind(first) == "parameter" {
        return suggest_parameter_copy(context, first, Some(context.token));
    }
    let line = syntax.get_line_number(first);
    let is_assignment = Assignment::parse(syntax, context.token).is_some();
    Some(Hint::new(if is_assignment {
        tr!(
            "`{name}` is already declared on line {line}. To change it, declare it there with `var` and write just `{name} = ...` here; or choose another name.",
            "`{name}` は {line} 行目ですでに宣言されています。値を変えたいなら、そちらを `var` で宣言して、ここでは `{name} = ...` とだけ書きます。別のものなら、名前を変えてください。"
        )
    } else {
        format_redefinition_hint(name, line)
    }))
}

pub(super) fn format_redefinition_hint(name: &str, line: usize) -> String {
    tr!(
        "`{name}` is already defined on line {line}. Remove one, or rename it.",
        "`{name}` は {line} 行目ですでに定義されています。どちらかを削除するか、名前を変えてください。"
    )
}
