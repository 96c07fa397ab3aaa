//! Writes slider values and image declarations into a WGSL or GLSL source.

use std::collections::HashSet;

use crate::shader::{
    Edit, Params, apply_edits, glsl,
    interface::annotation,
    source::{syntax::Syntax, text::find_line_start},
};

/// Returns `text` with each control's literal replaced by its value in `params`. Everything else is preserved, and
/// `text` need not compile.
pub fn write_params_to_source(text: &str, params: &Params) -> String {
    if glsl::is_glsl(text) {
        return glsl::write_params_to_source(text, params);
    }
    let syntax = Syntax::new(text);
    let controls = annotation::parse_annotations(&syntax).controls;
    let edits = controls.iter().flat_map(|control| control.literal.create_edits(&syntax, control.get_value(params)));
    let edits: Vec<_> = edits.map(|(tokens, replacement)| (syntax.get_span(tokens), replacement)).collect();
    apply_edits(text, &edits)
}

/// Returns `text` with the image `file` attached, and the name of the variable that is bound to it.
///
/// `file` is assigned to the `@image` on the line of `cursor`, or else to a GLSL sampler without an image, or else to a
/// new variable.
pub fn attach_image(text: &str, cursor: usize, file: &str) -> (String, String) {
    let start = find_line_start(text, text.floor_char_boundary(cursor));
    let line = text[start..].lines().next().unwrap_or_default();
    let (edit, name) = match line.split_once("@image") {
        Some((code, _)) => {
            let name = code.split([':', ';']).next().and_then(|declaration| declaration.split_whitespace().last());
            ((start + code.len()..start + line.len(), format!("@image {file}")), name.unwrap_or_default().into())
        }
        None if glsl::is_glsl(text) => glsl::attach_image(text, file),
        None => declare_texture(&Syntax::new(text), file),
    };
    (apply_edits(text, &[edit]), name)
}

fn declare_texture(syntax: &Syntax, file: &str) -> (Edit, String) {
    let used_names: HashSet<_> = syntax.iter_token_texts().collect();
    let bindings: HashSet<_> = syntax.find_occurrences("binding").map(|i| syntax.get_text(i + 2)).collect();
    let name = (0..).map(|index| format!("image{index}")).find(|name| !used_names.contains(name.as_str()));
    let binding = (0..).find(|number: &u32| !bindings.contains(number.to_string().as_str()));
    let (name, binding) = (name.unwrap_or_default(), binding.unwrap_or_default());
    // Directives must come first.
    let directives = syntax.items.iter().take_while(|item| item.name.is_none()).last();
    let offset = directives.map_or(0, |item| syntax.get_span(item.tokens.clone()).end);
    let declaration = format!("@group(1) @binding({binding}) var {name}: texture_2d<f32>; // @image {file}\n\n");
    ((offset..offset, if offset == 0 { declaration } else { format!("\n{declaration}") }), name)
}
