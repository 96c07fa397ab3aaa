//! Warns about code that never runs: statements after a `return`, and functions whose name almost matches a hook's.

use super::{
    Hint, MAX_WARNINGS_PER_KIND, abbreviate_code,
    expression::Expression,
    shapes::SdfAnalysis,
    types::{InferredType, TypeInference},
};
use crate::shader::{
    EntryPointKind, TextDiagnostic,
    interface::entry_point,
    source::{
        syntax::{Item, Syntax},
        text::find_closest_match,
    },
};

pub(super) fn lint_unreachable_code(syntax: &Syntax, shapes: &SdfAnalysis) -> Vec<TextDiagnostic> {
    let (mut warnings, mut token) = (Vec::new(), 0);
    while token < syntax.tokens.len() && warnings.len() < MAX_WARNINGS_PER_KIND {
        if matches!(syntax.get_text(token), "return" | "break" | "continue") {
            let end = (token..).find(|&i| matches!(syntax.get_text(i), ";" | "")).unwrap_or(token);
            let next = (end..).find(|&i| syntax.get_text(i) != ";").unwrap_or(end);
            let is_last = |&i: &usize| matches!(syntax.get_text(i), "}" | "continuing");
            let block_end = syntax.iter_top_level(next..syntax.tokens.len()).find(is_last).unwrap_or(next);
            warnings.extend((next < block_end).then(|| create_unreachable_warning(syntax, shapes, token, next)));
            token = block_end;
        }
        token += 1;
    }
    warnings
}

/// `unreachable` is the first token after the jump statement at token `jump`.
fn create_unreachable_warning(
    syntax: &Syntax,
    shapes: &SdfAnalysis,
    jump: usize,
    unreachable: usize,
) -> TextDiagnostic {
    let (keyword, line) = (syntax.get_text(jump), syntax.get_line_number(jump));
    let get_returned_sdf = |keyword: usize| {
        let value = Expression::parse(syntax, keyword + 1).filter(|_| syntax.get_text(keyword) == "return");
        value.filter(|value| shapes.is_sdf(value, 0))
    };
    let hint = match get_returned_sdf(jump).zip(get_returned_sdf(unreachable)) {
        Some((first, second)) => {
            let replacement =
                format!("return min({}, {})", first.get_source_text(syntax), second.get_source_text(syntax));
            let hint = Hint::new(tr!(
                "A function ends at its first `return`. To show both shapes, write `{};`.",
                "関数は最初の `return` で終わります。両方の形を表示するには、`{};` と書いてください。",
                abbreviate_code(&replacement)
            ));
            // The fix would delete a comment between the two statements.
            let between = &syntax.text[first.get_span(syntax).end..syntax.get_token_span(unreachable).start];
            hint.with_rewrite_fix(
                &replacement,
                (!between.contains('/')).then(|| (syntax.get_span(jump..second.tokens.end), replacement.clone())),
            )
        }
        None => Hint::new(tr!(
            "The `{keyword}` on line {line} always leaves before it. Remove one of the two, or put that `{keyword}` in an `if`.",
            "{line} 行目の `{keyword}` で必ず抜けるため、ここには来ません。どちらかを削除するか、その `{keyword}` を `if` の中に入れてください。"
        )),
    };
    let end = syntax.find_statement(unreachable).end.max(unreachable + 1);
    hint.with_span(syntax.get_span(unreachable..end))
        .attach_to(TextDiagnostic::new_warning(tr_static!("this never runs", "この部分は実行されません")))
}

/// Each hook of the default renderer, with synonyms of its name.
const HOOK_SYNONYMS: [(&str, &[&str]); 6] = [
    ("paint", &["color", "colour", "colors", "colours", "col", "material", "albedo", "tint"]),
    ("shade", &["shading", "lighting"]),
    ("camera", &["cam"]),
    ("normal", &[]),
    ("march", &["raymarch"]),
    ("pixel", &[]),
];

/// Warns about an uncalled function whose name resembles a hook's.
pub(super) fn lint_misnamed_hooks(types: &TypeInference) -> Vec<TextDiagnostic> {
    let syntax = types.syntax;
    // Only a 3D `scene` calls hooks automatically, and a user-defined `shade` need not call `paint`.
    let is_available = |hook: &str| {
        syntax.find_item_index(hook).is_none() && (hook != "paint" || syntax.find_item_index("shade").is_none())
    };
    if EntryPointKind::from_syntax(syntax) != Some(EntryPointKind::Sdf3d) {
        return Vec::new();
    }
    let create_warning = |function: &Item| {
        let token = function
            .name
            .filter(|&name| types.get_declaration_kind(name) == "fn" && types.scope.get_references(name).len() == 1)?;
        let name = syntax.get_text(token);
        let normalized_name = name.to_lowercase().replace('_', "");
        let normalized_name = ["get", "calc", "my", "scene"]
            .iter()
            .find_map(|start| normalized_name.strip_prefix(start))
            .unwrap_or(&normalized_name);
        let (hook, _) =
            HOOK_SYNONYMS.into_iter().filter(|(hook, _)| is_available(hook)).find(|&(hook, synonyms)| {
                normalized_name == hook
                    || synonyms.contains(&normalized_name)
                    || find_closest_match(name, [hook]).is_some()
            })?;
        let signature = entry_point::get_hook_signature(hook)?;
        let hint = if entry_point::has_signature(syntax, function, signature) {
            Hint::new(tr!(
                "marchpad calls the function named `{hook}`. Rename `{name}` to that.",
                "marchpad が呼び出すのは `{hook}` という名前の関数です。`{name}` をこの名前に変えてください。"
            ))
            .with_rename_fix(hook, syntax.rename_tokens([token], hook))
        } else if hook == "paint"
            && types.get_return_type(syntax, function).as_ref().and_then(InferredType::len) > Some(2)
        {
            Hint::new(tr!(
                "marchpad takes the colour of a surface from `{signature}`.",
                "marchpad は、表面の色を `{signature}` から受け取ります。"
            ))
        } else {
            return None;
        };
        let warning =
            TextDiagnostic::new_warning(tr!("nothing calls `{name}`", "`{name}` はどこからも呼び出されていません"));
        Some(hint.with_span(syntax.get_token_span(token)).attach_to(warning))
    };
    syntax.items.iter().filter_map(create_warning).take(MAX_WARNINGS_PER_KIND).collect()
}
