//! Hints for entry points: GLSL's `main` and `mainImage`, and a misnamed `scene` or `pixel`.

use super::{ErrorContext, Hint, expression::Assignment, types::InferredType};
use crate::shader::{Scalar, interface::entry_point, library, source::text::find_closest_match};

pub(super) fn diagnose_glsl_main(context: &ErrorContext) -> Option<Hint> {
    let (syntax, error_token) = (context.syntax, context.token);
    if context.get_token_text() != "void" || !matches!(syntax.get_text(error_token + 1), "main" | "mainImage") {
        return None;
    }
    let close = syntax.get_matching_bracket(error_token + 2)?;
    let header = syntax.get_span(error_token..close + 1);
    let hint = Hint::new(tr_static!(
        "Here each pixel starts in `fn pixel(frag: vec2f) -> vec4f`, which returns its colour.",
        "ここでは、各ピクセルの処理は `fn pixel(frag: vec2f) -> vec4f` から始まり、その戻り値が色になります。"
    ))
    .with_span(header.clone());
    let open = close + 1;
    let Some(end) = syntax.get_matching_bracket(open).filter(|_| syntax.find_item_index("pixel").is_none()) else {
        return Some(hint);
    };

    let is_output = |&i: &usize| {
        let global = syntax.get_referenced_item(i).and_then(|index| syntax.items[index].name);
        global.and_then(|name| context.types.get_declared_type(name))
            == Some(InferredType::ScalarOrVector(Scalar::F32, 4))
            && Assignment::parse(syntax, i).is_some()
    };
    let (separator, mut edits) = (syntax.get_statement_separator(open + 1), Vec::new());
    let declare_color = |color: &str| syntax.insert_after(open, format!("{separator}var {color}: vec4f;"));
    let (color, frag) = match (&syntax.split_arguments(error_token + 2)[..], (open..end).rev().find(is_output)) {
        ([color, frag], _) => {
            edits.push(declare_color(syntax.get_previous_text(color.end)));
            (syntax.get_previous_text(color.end).to_owned(), syntax.get_previous_text(frag.end).to_owned())
        }
        (_, Some(output)) if syntax.find_occurrences("gl_FragColor").next().is_none() => {
            (syntax.get_text(output).to_owned(), syntax.create_unique_name("frag"))
        }
        _ => {
            let color = syntax.create_unique_name("colour");
            edits.push(declare_color(&color));
            edits.extend(syntax.rename_tokens((open..end).filter(|&i| syntax.get_text(i) == "gl_FragColor"), &color));
            (color, syntax.create_unique_name("frag"))
        }
    };
    let early_returns = (open..end).filter(|&i| syntax.get_text(i) == "return" && syntax.get_text(i + 1) == ";");
    edits.extend(early_returns.map(|i| syntax.insert_after(i, format!(" {color}"))));
    edits.push(if syntax.starts_line(end) {
        let line_start = syntax.get_token_span(end).start - syntax.get_indent(end).len();
        (line_start..line_start, format!("{}return {color};\n", separator.trim_start_matches('\n')))
    } else {
        syntax.insert_before(end, format!("return {color}; "))
    });
    let replacement = format!("fn pixel({frag}: vec2f) -> vec4f");
    edits.push((header, replacement.clone()));
    Some(hint.with_rewrite_fix(&replacement, edits))
}

/// Diagnoses a file with no entry point, and looks for a function that was intended as one.
pub(super) fn diagnose_missing_entry_point(context: &ErrorContext) -> Option<Hint> {
    let (syntax, types) = (context.syntax, &context.types);
    if context.message != entry_point::create_missing_entry_error(syntax).message {
        return None;
    }
    let create_float_type = |len| Some(InferredType::ScalarOrVector(Scalar::F32, len));
    let candidates = syntax.items.iter().filter(|item| syntax.get_keyword(item) == "fn").filter_map(|item| {
        let parameters: Vec<_> =
            syntax.list_parameters(item).map(|name| types.resolve_type_name(syntax, name + 2)).collect();
        let hook = match (&parameters[..], types.get_return_type(syntax, item)) {
            ([frag], result) if *frag == create_float_type(2) && result == create_float_type(4) => "pixel",
            ([p], result)
                if (*p == create_float_type(2) || *p == create_float_type(3)) && result == create_float_type(1) =>
            {
                "scene"
            }
            _ => return None,
        };
        let is_uncalled = types.scope.get_references(item.name?).len() == 1;
        (is_uncalled || find_closest_match(syntax.get_name(item), [hook]).is_some()).then_some((item.name?, hook))
    });
    let (name, hook) = match candidates.collect::<Vec<_>>()[..] {
        [] if syntax.find_item_index("scene").is_none() => return Some(suggest_starter_scene(context)),
        [candidate] => candidate,
        _ => return None,
    };
    let hint = Hint::new(tr!(
        "marchpad draws the function named `{hook}`. Rename `{}` to that.",
        "marchpad が描くのは `{hook}` という名前の関数です。`{}` をこの名前に変えてください。",
        syntax.get_text(name)
    ));
    let edits = syntax.rename_tokens(types.scope.get_references(name).iter().copied(), hook);
    Some(hint.with_span(syntax.get_token_span(name)).with_rename_fix(hook, edits))
}

fn suggest_starter_scene(context: &ErrorContext) -> Hint {
    let (text, starter) = (&context.syntax.text, library::get_engine_file("default_scene"));
    let end = text.trim_end().len();
    let separator = if text[..end].trim_start_matches('\u{FEFF}').is_empty() { "" } else { "\n\n" };
    let edit = (end..text.len(), format!("{separator}{}\n", starter.get_source_text(0..starter.tokens.len())));
    Hint::new(entry_point::get_missing_entry_hint())
        .with_fix(tr_static!("Insert a first scene", "最初のシーンを挿入する"), [edit])
}
