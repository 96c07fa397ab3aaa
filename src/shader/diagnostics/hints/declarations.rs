//! Hints for variables, constants and struct members declared in GLSL, C or Rust syntax.

use std::ops::Range;

use super::{
    ErrorContext, Hint, abbreviate_code,
    expression::{Assignment, Expression, skip_templated_name},
    types::InferredType,
};
use crate::shader::{ir::get_unbound_resource_hint, source::syntax::Syntax};

/// Returns the WGSL name of a GLSL or HLSL type.
pub(super) fn to_wgsl_type(name: &str) -> Option<String> {
    let size = name.chars().last().filter(|size| ('2'..='4').contains(size));
    Some(match (name.trim_end_matches(['2', '3', '4']), size) {
        ("float" | "double" | "half", None) => "f32".into(),
        ("int", None) => "i32".into(),
        ("uint", None) => "u32".into(),
        ("mat2x" | "mat3x" | "mat4x", Some(_)) => format!("{name}f"),
        (stem, Some(size)) if stem.len() + 1 == name.len() => match stem {
            "vec" | "float" | "half" => format!("vec{size}f"),
            "ivec" | "int" => format!("vec{size}i"),
            "uvec" | "uint" => format!("vec{size}u"),
            "bvec" => format!("vec{size}<bool>"),
            "mat" => format!("mat{size}x{size}f"),
            _ => return None,
        },
        _ => return None,
    })
}

/// A GLSL-style declarator: `type name` or `type name[3]`. `name` and `end` are token indices.
pub(super) struct Declarator {
    pub name: usize,
    /// The type in WGSL syntax. Empty if it must be inferred from the initializer.
    pub ty: String,
    pub end: usize,
}

impl Declarator {
    pub fn parse(context: &ErrorContext, start: usize) -> Option<Self> {
        let syntax = context.syntax;
        let start =
            (start..).find(|&i| !matches!(syntax.get_text(i), "highp" | "mediump" | "lowp" | "in" | "const"))?;
        let (word, end) = (syntax.get_text(start), skip_templated_name(syntax, start));
        let is_wgsl = context.types.resolve_type_name(syntax, start).is_some() || word == "void";
        let ty = to_wgsl_type(word)
            .filter(|_| end == start + 1)
            .or(is_wgsl.then(|| syntax.get_source_text(start..end).into()))?;
        let (ty, name) = parse_array_suffix(syntax, ty, end);
        Self::parse_name(syntax, ty, name)
    }

    fn parse_name(syntax: &Syntax, ty: String, name: usize) -> Option<Self> {
        let (ty, end) = parse_array_suffix(syntax, ty, name + 1);
        syntax.is_word(name).then_some(Self { name, ty, end })
    }

    /// Returns this declarator and those that follow it after commas, as in `float a = 1.0, b;`.
    fn parse_list(self, syntax: &Syntax, end: usize) -> Option<Vec<Self>> {
        let commas = syntax.iter_top_level(self.end..end).filter(|&i| syntax.get_text(i) == ",");
        let remaining: Vec<_> = commas.map(|comma| Self::parse_name(syntax, self.ty.clone(), comma + 1)).collect();
        std::iter::once(Some(self)).chain(remaining).collect()
    }

    pub fn to_wgsl(&self, syntax: &Syntax) -> String {
        match self.ty.as_str() {
            "" => syntax.get_text(self.name).into(),
            ty => format!("{}: {ty}", syntax.get_text(self.name)),
        }
    }
}

/// Applies an optional `[length]` at `token` to `ty`, and returns the next token index. `[]` gives an empty type, to be
/// inferred.
fn parse_array_suffix(syntax: &Syntax, ty: String, token: usize) -> (String, usize) {
    match syntax.get_matching_bracket(token).filter(|_| syntax.get_text(token) == "[") {
        Some(close) if close == token + 1 => (String::new(), close + 1),
        Some(close) => (format!("array<{ty}, {}>", syntax.get_source_text(token + 1..close)), close + 1),
        None => (ty, token),
    }
}

pub(super) fn diagnose_glsl_variable(context: &ErrorContext) -> Option<Hint> {
    let (syntax, statement) = (context.syntax, context.statement.clone());
    // After a missing `;`, the error is on the first token of a declaration that does not start a statement.
    let keyword = Some(syntax.get_text(statement.start)).filter(|word| matches!(*word, "const" | "let" | "var"));
    let first = Declarator::parse(context, statement.start + usize::from(keyword.is_some()))?;
    if context.token > first.end
        || !matches!(syntax.get_text(first.end), "=" | ";" | ",") && !syntax.starts_line(first.end)
    {
        return None;
    }
    let head = statement.start..first.end;
    let get_keyword = |declarator: &Declarator| {
        let is_changed = |&i: &usize| i != declarator.name && Assignment::parse(syntax, i).is_some();
        match keyword {
            Some(keyword) => keyword,
            None if syntax.find_function_at(context.token).is_some() => "var",
            None if syntax.get_text(declarator.end) != "=" => "var<private>",
            None if syntax.find_occurrences(syntax.get_text(declarator.name)).any(|i| is_changed(&i)) => "var<private>",
            None => "const",
        }
    };
    let format_declaration =
        |declarator: &Declarator| format!("{} {}", get_keyword(declarator), declarator.to_wgsl(syntax));
    let replacement = format_declaration(&first);
    let hint = Hint::new(tr!(
        "WGSL puts the type after the name: `{replacement}`.",
        "WGSL では、`{replacement}` のように、型を名前の後に書きます。"
    ))
    .with_span(syntax.get_span(head.clone()));
    let Some(declarators) = first.parse_list(syntax, statement.end).filter(|declarators| declarators.len() <= 32)
    else {
        return Some(hint);
    };
    let mut edits = vec![(syntax.get_span(head), replacement.clone())];
    if declarators.len() > 1 && syntax.get_previous_text(statement.start) == "(" {
        // A `for` declares only one variable, so the declarations are hoisted above it.
        let separator = syntax.get_statement_separator(statement.start - 2);
        let ends = declarators.iter().skip(1).map(|next| next.name - 1).chain([statement.end]);
        let declarations: Vec<_> = declarators
            .iter()
            .zip(ends)
            .map(|(declarator, end)| {
                format!("{} {}", format_declaration(declarator), syntax.get_source_text(declarator.end..end))
                    .trim_end()
                    .to_owned()
            })
            .collect();
        let hoisted: String = declarations.iter().map(|declarator| format!("{declarator};{separator}")).collect();
        edits = vec![syntax.insert_before(statement.start - 2, hoisted), (syntax.get_span(statement), String::new())];
    } else {
        let separator = syntax.get_statement_separator(statement.start);
        let create_split_edit = |next: &Declarator| {
            (syntax.get_span(next.name - 1..next.end), format!(";{separator}{}", format_declaration(next)))
        };
        edits.extend(declarators[1..].iter().map(create_split_edit));
    }
    Some(hint.with_rewrite_fix(&replacement, edits))
}

pub(super) fn diagnose_struct_member(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let item = syntax.find_item_at(error_token).filter(|item| syntax.get_keyword(item) == "struct")?;
    let open = syntax.find_body_start(item).filter(|&open| open < error_token)?;
    let mut edits = Vec::new();
    let mut start = open + 1;
    for end in item.tokens.clone().filter(|&i| i > open && matches!(syntax.get_text(i), ";" | "}")) {
        if let Some(declarators) = Declarator::parse(context, start).and_then(|first| first.parse_list(syntax, end)) {
            let members: Vec<_> = declarators.iter().map(|member| member.to_wgsl(syntax)).collect();
            edits.push((syntax.get_span(start..end), members.join(", ")));
        }
        edits.extend((syntax.get_text(end) == ";").then(|| (syntax.get_token_span(end), ",".to_owned())));
        start = end + 1;
    }
    let hint = Hint::new(tr_static!(
        "A struct's members are written `name: type`, with a comma after each, as in `depth: f32,`.",
        "構造体のメンバーは `名前: 型` の形で書き、`depth: f32,` のように、それぞれの後にカンマを付けます。"
    ));
    if !edits.is_empty() {
        Some(hint.with_fix(tr_static!("Rewrite the members", "メンバーを書き直す"), edits))
    } else if context.message_contains("expected `,`") {
        Some(
            hint.with_span(syntax.get_token_span(error_token - 1))
                .with_insert_fix(",", [syntax.insert_after(error_token - 1, ",")]),
        )
    } else {
        context.message_contains("expected ").then_some(hint)
    }
}

/// Diagnoses declarations in the syntax of other languages.
pub(super) fn diagnose_malformed_declaration(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token, start) = (context.syntax, context.token, context.statement.start);
    let keyword = syntax.get_text(start);
    let is_declaration = matches!(keyword, "let" | "var" | "const");
    let create_rewrite_hint = |text: &str, tokens: Range<usize>, replacement: &str| {
        Some(Hint::new(text).with_replacement(syntax.get_span(tokens), replacement))
    };
    if keyword == "let" && syntax.find_function_at(error_token).is_none() && error_token == start {
        create_rewrite_hint(
            tr_static!(
                "`let` works only inside a function. Out here, write `const`.",
                "`let` は関数の中でしか使えません。関数の外では `const` と書いてください。"
            ),
            error_token..error_token + 1,
            "const",
        )
    } else if keyword == "let" && context.get_token_text() == "mut" {
        create_rewrite_hint(
            tr_static!(
                "A variable that can change is declared with `var`.",
                "値を変更できる変数は `var` で宣言します。"
            ),
            start..error_token + 1,
            "var",
        )
    } else if keyword == "auto" && error_token == start && syntax.is_word(error_token + 1) {
        create_rewrite_hint(
            tr_static!("A variable is declared with `var`.", "変数は `var` で宣言します。"),
            error_token..error_token + 1,
            "var",
        )
    } else if keyword == "let" && context.message_contains("(`=`)") && context.get_token_text() == ";" {
        create_rewrite_hint(
            tr_static!(
                "A `let` needs its value at once. To set it later, declare it with `var`.",
                "`let` には、その場で値が必要です。後から値を入れるなら、`var` で宣言してください。"
            ),
            start..start + 1,
            "var",
        )
    } else if is_declaration
        && context.get_token_text() == ","
        && context.message_contains("expected `;`")
        && syntax.get_text(error_token + 2) == "="
    {
        let replacement = format!(";{}{keyword}", syntax.get_statement_separator(start));
        let hint = Hint::new(tr!(
            "WGSL declares one name at a time. Give each its own `{keyword}`.",
            "WGSL では、名前を 1 つずつ宣言します。それぞれに `{keyword}` を付けてください。"
        ));
        Some(hint.with_fix(
            tr_static!("Split the declaration", "宣言を分ける"),
            [(syntax.get_token_span(error_token), replacement)],
        ))
    } else if is_declaration
        && error_token == start + 2
        && context.types.resolve_type_name(syntax, error_token).is_some()
    {
        let hint = Hint::new(tr!(
            "Put `:` between a name and its type: `{}: {}`.",
            "`{}: {}` のように、名前と型の間に `:` を入れてください。",
            syntax.get_previous_text(error_token),
            context.get_token_text()
        ));
        Some(hint.with_insert_fix(":", [syntax.insert_after(error_token - 1, ":")]))
    } else if syntax.is_word(start)
        && !is_declaration
        && matches!(syntax.get_text(start + 1), ":" | "=")
        && error_token <= start + 1
    {
        let is_local = syntax.find_function_at(error_token).is_some();
        let replacement = if is_local { "var" } else { "const" };
        let is_item = syntax.find_item_at(error_token).is_some_and(|item| item.keyword == start);
        if !is_local && (!is_item || syntax.count_open_braces(0..syntax.tokens.len()) < 0) {
            return None;
        }
        let mut edits = vec![syntax.insert_before(start, format!("{replacement} "))];
        edits.extend(
            (syntax.get_lenient_operator(start + 1) == ":=").then(|| (syntax.get_token_span(start + 1), String::new())),
        );
        let hint = Hint::new(tr!(
            "A declaration starts with a keyword: `{replacement} {keyword}`.",
            "宣言は、`{replacement} {keyword}` のようにキーワードで始めます。"
        ));
        Some(hint.with_span(syntax.get_token_span(start)).with_insert_fix(replacement, edits))
    } else {
        diagnose_array_literal(context)
    }
}

/// Diagnoses `[1, 2]`, `{1, 2}` and `float[](1, 2)`.
fn diagnose_array_literal(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    let hint = Hint::new(tr_static!(
        "An array is written `array(1.0, 2.0, 3.0)`, and a vector `vec3f(1.0, 2.0, 3.0)`.",
        "配列は `array(1.0, 2.0, 3.0)`、ベクトルは `vec3f(1.0, 2.0, 3.0)` のように書きます。"
    ));
    if matches!(context.get_token_text(), "[" | "{")
        && context.message_contains("expected expression")
        && syntax.get_previous_text(error_token) == "="
    {
        return Some(hint);
    }
    let close = if context.get_token_text() == "]" { error_token } else { error_token.checked_sub(1)? };
    let open = syntax
        .get_matching_bracket(close)
        .filter(|_| syntax.get_text(close) == "]" && syntax.get_text(close + 1) == "(")?;
    let element = to_wgsl_type(syntax.get_previous_text(open))
        .or(InferredType::from_name(syntax.get_previous_text(open)).map(|ty| ty.to_string()))?;
    let replacement = format!("array<{element}, {}>", syntax.split_arguments(close + 1).len());
    Some(hint.with_replacement(syntax.get_span(open - 1..close + 1), &replacement))
}

/// Diagnoses a user resource whose binding conflicts with one of marchpad's.
pub(super) fn diagnose_binding_conflict(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let mut resources = syntax
        .items
        .iter()
        .filter(|item| context.message_contains("other resource") && syntax.has_attribute(item, "group"));
    Some(Hint::new(get_unbound_resource_hint()).with_span(syntax.get_span(resources.next()?.tokens.clone())))
}

/// Diagnoses a missing address space or type, and a `const` whose initializer is not a constant expression.
pub(super) fn diagnose_invalid_declaration(context: &ErrorContext) -> Option<Hint> {
    let (syntax, start) = (context.syntax, context.statement.start);
    let is_local = syntax.find_function_at(context.token).is_some();
    let name = syntax.get_text(start + 1);
    // naga treats a module-scope `var` with no address space as a handle, and reports an error at its first use.
    let lacks_address_space = |&name: &usize| {
        syntax.get_previous_text(name) == "var"
            && syntax.find_item_at(name).is_some_and(|item| item.tokens.start + 1 == name)
    };
    let mut declarations =
        syntax.find_item_at(context.token)?.tokens.clone().filter_map(|i| context.types.scope.get_declaration(i));
    if let Some(variable) =
        declarations.find(lacks_address_space).filter(|_| !context.message_contains("no definition"))
    {
        let name = syntax.get_text(variable);
        let text = tr!(
            "Outside a function, write `const {name}` for a fixed value, or `var<private> {name}` for one that changes.",
            "関数の外では、変わらない値なら `const {name}`、変わる値なら `var<private> {name}` と書きます。"
        );
        let is_mutable =
            syntax.get_text(variable + 1) != "=" || context.types.list_assignments(variable).next().is_some();
        let hint = Hint::new(text).with_cause(tr_static!(
            "a `var` outside a function needs an address space",
            "関数の外の `var` には、アドレス空間の指定が必要です"
        ));
        return Some(
            hint.with_replacement(
                syntax.get_token_span(variable - 1),
                if is_mutable { "var<private>" } else { "const" },
            ),
        );
    }
    if context.message_contains("needs a type specifier or initializer") {
        return Some(Hint::new(tr!(
            "Give it a first value or a type: `var {name} = 0.0;` or `var {name}: f32;`.",
            "`var {name} = 0.0;` や `var {name}: f32;` のように、初期値か型を書いてください。"
        )));
    }
    if !context.message_contains_any(&["const context", "Unexpected runtime-expression", "Constants "]) {
        return None;
    }
    let value =
        abbreviate_code(Expression::parse(syntax, syntax.find_initializer(start)?.start)?.get_source_text(syntax));
    Some(if is_local {
        Hint::new(tr!("A `const` is evaluated before the shader runs, and `{value}` can't be. Write `let`.", "`const` はシェーダーの実行前に計算されますが、`{value}` は実行するまで決まりません。`let` と書いてください。"))
            .with_replacement(syntax.get_token_span(start), "let")
    } else {
        Hint::new(tr!(
            "Values outside a function are evaluated before the shader runs, and `{value}` can't be. Move it into a function, with `let`.",
            "関数の外の値はシェーダーの実行前に計算されますが、`{value}` は実行するまで決まりません。関数の中へ移して、`let` で宣言してください。"
        ))
    })
}

/// Diagnoses a type such as `vec3` that lacks its component type.
pub(super) fn diagnose_missing_component_type(context: &ErrorContext) -> Option<Hint> {
    let (syntax, type_name) = (context.syntax, context.get_token_text());
    let replacement = to_wgsl_type(type_name).filter(|_| context.message_contains("needs a template argument"))?;
    let occurrences = syntax
        .find_occurrences(type_name)
        .filter(|&i| syntax.is_reference(i) && !matches!(syntax.get_text(i + 1), "(" | "<"));
    let hint = Hint::new(tr!(
        "`{type_name}` does not say what it holds. Write `{replacement}` for floats.",
        "`{type_name}` だけでは中身の型がわかりません。小数なら `{replacement}` と書いてください。"
    ));
    Some(
        hint.with_span(syntax.get_token_span(context.token))
            .with_rewrite_fix(&replacement, syntax.rename_tokens(occurrences, &replacement)),
    )
}
