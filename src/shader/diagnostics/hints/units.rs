//! Warns about values in the units of an image editor: colors from 0 to 255, and angles in degrees.

use super::{
    Hint, MAX_WARNINGS_PER_KIND,
    expression::{Expression, ExpressionKind},
    return_values,
    types::TypeInference,
};
use crate::shader::{
    TextDiagnostic,
    interface::{image::PREVIOUS_FRAME_VARIABLE, literal},
    library,
};

/// An emissive surface may be several times as bright as white, but not this bright.
const MIN_BYTE_COLOR_VALUE: f64 = 16.0;

pub(super) fn lint_byte_colors(types: &TypeInference) -> Vec<TextDiagnostic> {
    let syntax = types.syntax;
    // With feedback, `pixel` may return arbitrary state.
    let has_feedback = syntax.iter_token_texts().any(|word| word == "previous" || word == PREVIOUS_FRAME_VARIABLE);
    let hooks: &[_] = if has_feedback { &["paint", "shade"] } else { &["paint", "shade", "pixel"] };
    let count_forwarded = |name: &str, arguments: &[Expression]| match (name, arguments.len()) {
        ("mix" | "select", _) => 2,
        ("vec4f" | "vec4", 2) => 1,
        _ => 0,
    };
    let create_warning = |color: &Expression| {
        let name = syntax.get_text(color.tokens.start);
        let ExpressionKind::Call(arguments) = &color.kind else { return None };
        let parse_byte = |argument: &Expression| {
            let (value, _) =
                literal::parse_number(syntax.get_text(argument.tokens.start)).filter(|_| argument.tokens.len() == 1)?;
            (value.fract() == 0.0 && value <= 255.0).then_some(value)
        };
        let bytes: Vec<_> = arguments.iter().map(parse_byte).collect::<Option<_>>()?;
        if !matches!(name, "vec3f" | "vec3" | "vec4f" | "vec4")
            || bytes.iter().take(3).all(|&byte| byte < MIN_BYTE_COLOR_VALUE)
        {
            return None;
        }
        let format_channel = |(channel, &byte): (usize, &f64)| match (channel, byte) {
            (3, 1.0) => "1.0".into(),
            _ => format!("{:?}", (byte / 255.0 * 1000.0).round() / 1000.0),
        };
        let replacement =
            format!("{name}({})", bytes.iter().enumerate().map(format_channel).collect::<Vec<_>>().join(", "));
        let hint = Hint::new(tr!(
            "Divide each number by 255: `{replacement}`.",
            "それぞれの数を 255 で割って、`{replacement}` と書いてください。"
        ));
        let warning = TextDiagnostic::new_warning(tr_static!(
            "colours go from 0 to 1, not to 255",
            "色の値は 0〜255 ではなく 0〜1 です"
        ));
        Some(hint.with_replacement(color.get_span(syntax), &replacement).attach_to(warning))
    };
    return_values::trace_result_sources(types, hooks, count_forwarded)
        .values
        .iter()
        .filter_map(create_warning)
        .take(MAX_WARNINGS_PER_KIND)
        .collect()
}

pub(super) fn lint_degree_angles(types: &TypeInference) -> Vec<TextDiagnostic> {
    let syntax = types.syntax;
    let library_functions = library::list_public_items().filter_map(|(file, item)| {
        let angle_index = file.syntax.list_parameters(item).position(|name| file.syntax.get_text(name) == "angle")?;
        Some((file.syntax.get_name(item), angle_index, 1.0))
    });
    // A sinusoid may have any phase, so for these only multiples of 15 indicate degrees.
    let functions: Vec<_> = library_functions.chain(["sin", "cos", "tan"].map(|name| (name, 0, 15.0))).collect();
    let create_warning = |call: usize| {
        let &(_, angle_index, step) = functions.iter().find(|(name, ..)| *name == syntax.get_text(call))?;
        let argument = syntax.split_arguments(call + 1).into_iter().nth(angle_index)?;
        let last = Some(argument.end - 1)
            .filter(|&last| last == argument.start + usize::from(syntax.get_text(argument.start) == "-"))?;
        let degrees = get_literal_magnitude(types, last)
            .filter(|magnitude| (10.0..=360.0).contains(magnitude) && magnitude % step == 0.0)?;
        let replacement = format!("radians({})", syntax.get_source_text(argument.clone()));
        let hint = Hint::new(tr!(
            "A full turn is 6.28. For {degrees} degrees, write `{replacement}`.",
            "1 回転は 6.28 です。{degrees} 度なら、`{replacement}` と書いてください。"
        ));
        let warning = TextDiagnostic::new_warning(tr_static!(
            "angles are in radians, not degrees",
            "角度の単位は、度ではなくラジアンです"
        ));
        Some(hint.with_replacement(syntax.get_span(argument), &replacement).attach_to(warning))
    };
    let calls =
        (0..syntax.tokens.len()).filter(|&i| syntax.get_text(i + 1) == "(" && types.scope.get_declaration(i).is_none());
    calls.filter_map(create_warning).take(MAX_WARNINGS_PER_KIND).collect()
}

/// Returns the absolute value of the literal at `token`, or of the literal that initializes the constant it names.
fn get_literal_magnitude(types: &TypeInference, token: usize) -> Option<f64> {
    let syntax = types.syntax;
    let number = match types.scope.get_declaration(token) {
        Some(name) => {
            let number = name + 2 + usize::from(syntax.get_text(name + 2) == "-");
            let is_immutable =
                matches!(types.get_declaration_kind(name), "let" | "const") && syntax.get_text(name + 1) == "=";
            (is_immutable && syntax.get_text(number + 1) == ";").then_some(number)?
        }
        None => token,
    };
    literal::parse_number(syntax.get_text(number)).filter(|_| !syntax.is_word(number)).map(|(value, _)| value)
}
