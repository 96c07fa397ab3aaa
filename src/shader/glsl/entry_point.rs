//! Diagnostics for `main` and `mainImage`: a missing or duplicate entry point, or one that never assigns the color.

use super::{
    identifiers::RENAME_SUFFIX,
    items::Item,
    tokens::{Token, TokenSliceExt},
};
use crate::shader::{
    Location, TextDiagnostic, TextFix,
    interface::entry_point,
    source::text::{find_closest_match, format_suggestion},
};

pub(super) const ENTRY_POINT_NAMES: [&str; 2] = ["mainImage", "main"];
pub(super) const MAIN_IMAGE_SIGNATURE: &str = "`void mainImage(out vec4 colour, in vec2 frag)`";

pub(super) fn create_missing_entry_error(items: &[Item]) -> TextDiagnostic {
    let definition_hint = tr!(
        "Define `void main()` or {MAIN_IMAGE_SIGNATURE}.",
        "`void main()` か {MAIN_IMAGE_SIGNATURE} を定義してください。"
    );
    let error = TextDiagnostic::new_error(entry_point::get_missing_entry_message());
    let mut names = items.iter().filter(|item| item.tokens.get_text(0) == "void").filter_map(Item::get_function_name);
    match names.find_map(|name| Some((name.span.clone()?, find_closest_match(&name.text, ENTRY_POINT_NAMES)?.0))) {
        Some((span, suggestion)) => TextDiagnostic {
            fix: Some(TextFix {
                label: tr!("Write `{suggestion}`", "`{suggestion}` にする"),
                edits: vec![(span.clone(), suggestion.into())],
            }),
            ..error.with_span(span).with_hint(format!("{} {definition_hint}", format_suggestion(suggestion)))
        },
        None => error.with_hint(definition_hint),
    }
}

/// Returns the error for an entry point that is defined twice, as after a paste. It is the root cause of any other
/// redefinition errors.
pub(super) fn find_duplicate_entry(tokens: &[Token], text: &str) -> Option<TextDiagnostic> {
    ENTRY_POINT_NAMES.into_iter().find_map(|name| {
        let name_indices =
            (1..tokens.len()).filter(|&i| tokens.get_text(i) == name && tokens.get_text(i - 1) == "void").take(8);
        let mut definitions = name_indices.filter_map(|i| {
            let close = tokens.find_closing_bracket(i + 1).filter(|close| tokens.get_text(close + 1) == "{")?;
            Some((&tokens[i], tokens[i + 2..close.max(i + 2)].split_top_level(",").len()))
        });
        let (first, parameter_count) = definitions.next()?;
        let (second, _) = definitions.find(|(_, other_count)| *other_count == parameter_count)?;
        let line = Location::from_offset(first.span.as_ref()?.start, text).line;
        Some(second.create_error(tr!("there are two `{name}` functions", "`{name}` 関数が 2 つあります")).with_hint(
            tr!(
                "Delete one of them. The other is on line {line}.",
                "どちらかを削除してください。もう 1 つは {line} 行目にあります。"
            ),
        ))
    })
}

/// Warns if the output color is never assigned, or if `main` overrides `mainImage`. `output` names the shader's `out`
/// variable.
pub(super) fn lint_entry_point(items: &[Item], output: Option<&str>) -> Option<TextDiagnostic> {
    let find_function = |name: &str| {
        items.iter().find_map(|item| Some((item, item.get_function_name().filter(|token| token.text == name)?)))
    };
    let count_occurrences = |items: &[Item], word: &str| {
        items
            .iter()
            .flat_map(|item| &item.tokens)
            .filter(|token| token.text.trim_end_matches(RENAME_SUFFIX) == word)
            .count()
    };
    let (color, name_token) = match [find_function(&["main", RENAME_SUFFIX].concat()), find_function("mainImage")] {
        [Some(_), Some((_, name))] if count_occurrences(items, "mainImage") == 1 => {
            let warning = TextDiagnostic::new_warning(tr_static!(
                "`mainImage` never runs, because the file has a `main` too",
                "ファイルに `main` もあるため、`mainImage` は実行されません"
            ));
            return Some(
                warning
                    .with_span(name.span.clone())
                    .with_hint(tr_static!("Delete one of them.", "どちらかを削除してください。")),
            );
        }
        [Some((_, name)), _] => {
            let output = output.map(|output| output.trim_end_matches(RENAME_SUFFIX));
            let is_assigned = count_occurrences(items, "gl_FragColor") + count_occurrences(items, "gl_FragData") > 0
                || output.is_some_and(|output| count_occurrences(items, output) > 1);
            ((!is_assigned).then_some(output.unwrap_or("gl_FragColor"))?, name)
        }
        [None, entry] => {
            let (item, _) = entry?;
            let first_parameter = item.tokens.get(3..item.tokens.find_closing_bracket(2)?)?.split_top_level(",")[0];
            let color = first_parameter.last()?.text.trim_end_matches(RENAME_SUFFIX);
            if !first_parameter.iter().any(|word| matches!(&*word.text, "out" | "inout")) {
                let warning = TextDiagnostic::new_warning(tr!(
                    "`{color}` lacks `out`, so the image stays black",
                    "`{color}` に `out` がないため、絵は黒いままです"
                ));
                let hint = tr!("Write `out vec4 {color}`.", "`out vec4 {color}` と書いてください。");
                return Some(warning.with_span(first_parameter.last()?.span.clone()).with_hint(hint));
            }
            (color, first_parameter.last().filter(|_| count_occurrences(std::slice::from_ref(item), color) == 1)?)
        }
    };
    let warning = TextDiagnostic::new_warning(tr!(
        "`{color}` is never set, so the image stays black",
        "`{color}` に値を入れていないため、絵は黒いままです"
    ));
    Some(warning.with_span(name_token.span.clone()).with_hint(tr!(
        "End the function with a line such as `{color} = vec4(1.0, 0.5, 0.0, 1.0);`.",
        "関数の最後に `{color} = vec4(1.0, 0.5, 0.0, 1.0);` のような行を書いてください。"
    )))
}
