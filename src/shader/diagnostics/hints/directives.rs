//! Hints for GLSL directives and qualifiers: `#define`, `#version`, `precision`, `uniform` and others.

use std::ops::Range;

use super::{
    ErrorContext, Hint, abbreviate_code, declarations::to_wgsl_type, expression::Expression, glsl_names, types,
};
use crate::shader::source::syntax::Syntax;

pub(super) fn diagnose_preprocessor_directive(context: &ErrorContext) -> Option<Hint> {
    let (syntax, hash) = (context.syntax, context.token);
    if context.get_token_text() != "#" {
        return None;
    }
    let line = hash..syntax.find_line_end(hash);
    let create_removal_hint = |text: &str, tokens| Hint::new(text).with_remove_fix(syntax, tokens);
    let directive = if line.len() > 1 { syntax.get_text(hash + 1) } else { "" };
    let hint = match directive {
        "define" => suggest_define_replacement(syntax, line.clone()),
        "version" | "extension" | "pragma" => create_removal_hint(
            tr_static!("WGSL needs no such line. Remove it.", "WGSL にこの行は必要ありません。削除してください。"),
            line.clone(),
        ),
        "ifdef"
            if syntax.get_text(hash + 2) == "GL_ES"
                && syntax.get_text(hash + 3) == "precision"
                && syntax.get_text(hash + 8) == "endif" =>
        {
            create_removal_hint(
                tr_static!(
                    "WGSL needs no `precision`. Remove these lines.",
                    "WGSL に `precision` は必要ありません。これらの行を削除してください。"
                ),
                hash..hash + 9,
            )
        }
        "if" | "ifdef" | "ifndef" | "else" | "elif" | "endif" | "undef" => Hint::new(tr_static!(
            "WGSL has no preprocessor. Declare `const fancy = true; // @toggle`, and write `if fancy { ... }` inside a function.",
            "WGSL にプリプロセッサーはありません。`const fancy = true; // @toggle` と宣言して、関数の中で `if fancy { ... }` と書いてください。"
        )),
        "include" => Hint::new(tr_static!(
            "WGSL has no `#include`. Paste the functions into this file; the library's need no import.",
            "WGSL に `#include` はありません。関数をこのファイルに貼り付けてください。ライブラリの関数は、そのまま使えます。"
        )),
        _ if directive.len() == 6 && u32::from_str_radix(directive, 16).is_ok() => Hint::new(tr_static!(
            "A colour is three numbers from 0 to 1, as in `vec3f(1.0, 0.5, 0.0)`.",
            "色は、`vec3f(1.0, 0.5, 0.0)` のように、0 から 1 の数 3 つで表します。"
        )),
        _ => {
            return Some(
                Hint::new(tr_static!("A comment starts with `//` in WGSL.", "WGSL のコメントは `//` で始めます。"))
                    .with_replacement(syntax.get_token_span(hash), "//"),
            );
        }
    };
    Some(hint.with_span(syntax.get_span(line)))
}

fn suggest_define_replacement(syntax: &Syntax, line: Range<usize>) -> Hint {
    let name = line.start + 2;
    let end = line.end - usize::from(syntax.get_previous_text(line.end) == ";");
    if syntax.get_text(name + 1) == "(" && syntax.get_token_span(name).end == syntax.get_token_span(name + 1).start {
        return Hint::new(tr!(
            "WGSL has no macros. Write a function, such as `fn {}(x: f32) -> f32 {{ return x; }}`.",
            "WGSL にマクロはありません。`fn {}(x: f32) -> f32 {{ return x; }}` のような関数にしてください。",
            syntax.get_text(name)
        ));
    }
    let is_constant = |i| {
        let word = syntax.get_text(i);
        let is_builtin = types::find_builtin(word).is_some()
            || to_wgsl_type(word).is_some()
            || types::InferredType::from_name(word).is_some();
        let is_const = || syntax.find_occurrences(word).any(|i| syntax.get_previous_text(i) == "const");
        let is_bool_literal = matches!(word, "true" | "false");
        !syntax.is_reference(i)
            || is_bool_literal
            || if syntax.get_text(i + 1) == "(" { is_builtin } else { is_const() }
    };
    let value = name + 1..end;
    let code = syntax.get_source_text(value.clone());
    if value.is_empty() || value.len() > 100 {
        Hint::new(tr_static!(
            "WGSL has no `#define`. Declare a constant, as in `const fancy = true;`.",
            "WGSL に `#define` はありません。`const fancy = true;` のように定数を宣言してください。"
        ))
    } else if Expression::parse_exact(syntax, value.clone()).is_some() && value.clone().all(is_constant) {
        let replacement = format!("const {} = {code};", syntax.get_text(name));
        Hint::new(tr!(
            "WGSL has no `#define`. Write `{}`.",
            "WGSL に `#define` はありません。`{}` と書いてください。",
            abbreviate_code(&replacement)
        ))
        .with_replacement(syntax.get_span(line), &replacement)
    } else {
        // A macro is substituted at each use, so inlining it preserves the meaning.
        let inlined = if syntax.skip_token_tree(value.start) == end { code.into() } else { format!("({code})") };
        let mut edits = syntax.rename_tokens(
            syntax.find_occurrences(syntax.get_text(name)).filter(|&i| i >= line.end && syntax.is_reference(i)),
            &inlined,
        );
        edits.push(syntax.delete_tokens(line));
        let (name, code) = (syntax.get_text(name), abbreviate_code(code));
        Hint::new(tr!(
            "WGSL has no `#define`, and a `const` can't hold `{code}`. Write that wherever `{name}` is used.", "WGSL に `#define` はなく、`{code}` は `const` にもできません。`{name}` を使っている場所に、直接書いてください。"
        ))
        .with_fix(tr!("Replace each `{name}`", "`{name}` をすべて置き換える"), edits)
    }
}

/// Diagnoses a top-level declaration that starts with a GLSL qualifier such as `uniform`.
pub(super) fn diagnose_glsl_qualifier(context: &ErrorContext) -> Option<Hint> {
    let syntax = context.syntax;
    let item = syntax.find_item_at(context.token).filter(|item| item.keyword == context.token)?;
    let tokens = item.tokens.clone();
    let name_token = tokens.end.checked_sub(2)?;
    let (name, ty) = (syntax.get_text(name_token), to_wgsl_type(syntax.get_previous_text(name_token)));
    let create_removal_hint = |text: String| Hint::new(text).with_remove_fix(syntax, tokens.clone());
    let is_output =
        syntax.iter_top_level(tokens.clone()).any(|i| syntax.get_text(i) == "out") && ty.as_deref() == Some("vec4f");
    let hint = match (context.get_token_text(), glsl_names::find_input_equivalent(name)) {
        ("precision", _) => create_removal_hint(
            tr_static!(
                "WGSL needs no `precision`. Remove this line.",
                "WGSL に `precision` は必要ありません。この行を削除してください。"
            )
            .into(),
        ),
        ("uniform", Some(input)) => create_removal_hint(tr!(
            "Remove this line, and use `{input}`, which needs no declaration.",
            "この行を削除して、宣言なしで使える `{input}` を使ってください。"
        )),
        ("uniform", None) => match ty {
            Some(ty) => Hint::new(tr!(
                "For a value to change while it runs, declare a slider: `const {name} = {ty}(1); // @slider 0..2`.",
                "実行中に変えたい値は、`const {name} = {ty}(1); // @slider 0..2` のようにスライダーとして宣言します。"
            )),
            None => Hint::new(tr_static!(
                "marchpad has nothing to bind to this `uniform`. Remove it.",
                "marchpad には、この `uniform` に割り当てるものがありません。削除してください。"
            )),
        },
        ("out" | "layout", _) if is_output => {
            let replacement = format!("var<private> {name}: vec4f;");
            Hint::new(tr!("`fn pixel(frag: vec2f) -> vec4f` returns the colour. To keep it in a variable until then, write `{replacement}`.", "色は `fn pixel(frag: vec2f) -> vec4f` の戻り値で決まります。返すまで変数に入れておくなら、`{replacement}` と書いてください。"))
                .with_replacement(syntax.get_span(tokens.clone()), &replacement)
        }
        ("varying" | "in" | "attribute" | "layout", _) => Hint::new(tr_static!(
            "No vertex shader runs here. Remove this line; in `pixel`, `frag / frame.resolution` gives coordinates in 0..1.",
            "ここでは頂点シェーダーは動きません。この行を削除してください。0..1 の座標は、`pixel` の中で `frag / frame.resolution` と書けば得られます。"
        )),
        _ => return None,
    };
    Some(hint.with_span(syntax.get_span(context.statement.clone())))
}
