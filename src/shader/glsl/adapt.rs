//! Rewrites a preprocessed shader of any dialect into desktop GLSL that glslang accepts, with WebGL semantics. Inputs
//! become calls to stub functions, which `assemble` replaces with WGSL.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::{
    annotations::is_precision,
    entry_point,
    identifiers::COLOR_OUTPUT,
    images::ImageSamplers,
    inputs::{self, INPUTS, Interface},
    items::{self, Item},
    limit_checks, prelude,
    rename::Renamer,
    scene::{self, SceneCandidate},
    statements,
    tokens::{self, Token, TokenKind, TokenSliceExt},
};
use crate::shader::TextDiagnostic;

/// The built-in functions that may initialize a `const`, but that glslang does not constant-fold.
const UNFOLDED_FUNCTIONS: &str = include_str!("unfolded.txt");

pub(super) struct AdaptedShader<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The span of each loop's keyword. The loop condition assigns its index in this list to `marchpad_loop`.
    pub loop_spans: Vec<Option<Range<usize>>>,
    /// The span of the name of each function, global variable and struct.
    pub declarations: HashMap<String, Range<usize>>,
    /// The span of the entry point's name.
    pub entry_span: Range<usize>,
    /// Whether the entry point is `main`, and not `mainImage`.
    pub has_main: bool,
    pub scene_candidates: Vec<SceneCandidate>,
    pub interface: Interface,
}

/// `slider_declarations` is GLSL that declares one variable per slider.
pub(super) fn adapt_shader<'a>(
    tokens: Vec<Token<'a>>,
    slider_declarations: &str,
    images: &ImageSamplers,
) -> Result<AdaptedShader<'a>, TextDiagnostic> {
    limit_checks::check_limits(&tokens)?;
    let tokens: Vec<_> = tokens.into_iter().filter(|token| !is_precision(&token.text)).collect();
    limit_checks::check_struct_sizes(&tokens)?;
    let mut user_items = items::split_items(tokens);
    limit_checks::check_call_count(&user_items)?;
    let renamer = Renamer::new(&user_items);
    user_items.iter_mut().for_each(|item| renamer.rename_item(item));
    let functions: HashMap<_, _> = user_items
        .iter()
        .filter_map(Item::get_function_name)
        .filter_map(|name| Some((name.text.to_string(), name.span.clone()?)))
        .collect();

    let prelude_items = prelude::select_items(&user_items);
    let user_start = prelude_items.len();
    let all_items = [prelude_items, user_items].concat();
    let user_items = &all_items[user_start..];
    let code_tokens =
        all_items.iter().filter(|item| inputs::find_storage_qualifier(item).is_none()).flat_map(|item| &item.tokens);
    let references: HashMap<_, _> = code_tokens.rev().map(|token| (&*token.text, token)).collect();
    let mut interface = Interface::default();
    let mut rewritten_items = Vec::new();
    for item in &all_items {
        rewritten_items
            .extend(interface.rewrite_declaration(item, &references, images)?.unwrap_or_else(|| vec![item.clone()]));
    }
    demote_constants(&mut rewritten_items);
    interface
        .warnings
        .extend(entry_point::lint_entry_point(user_items, interface.output.as_ref().map(|output| &*output.name)));

    let stubs: String =
        INPUTS.iter().map(|(name, _)| format!("vec4 marchpad_{name}() {{ return vec4(0); }}")).collect();
    let color_count = if references.contains_key("gl_FragData_marchpad") { "gl_MaxDrawBuffers" } else { "1" };
    let head = include_str!("../../../shaders/engine/glsl/head.glsl");
    let mut tokens = tokens::synthesize_tokens(
        &format!("{head} vec4 marchpad_color_outputs[{color_count}]; {stubs} {slider_declarations}"),
        None,
    );
    let mut loop_spans = Vec::new();
    for item in rewritten_items {
        tokens.extend(statements::rewrite_statements(&item.tokens, &mut loop_spans));
    }

    let output = interface.output.as_ref().filter(|_| !references.contains_key("gl_FragColor_marchpad"));
    let output = output.map(|output| format!("{}{}", output.name, if output.is_array { "[0]" } else { "" }));
    let (call, color, name_span) = match ["main_marchpad", "mainImage"].map(|name| functions.get(name)) {
        [Some(span), _] => ("main_marchpad();", output.as_deref().unwrap_or(COLOR_OUTPUT), span),
        [None, Some(span)] => ("mainImage(marchpad_color_outputs[0], marchpad_coord.xy);", COLOR_OUTPUT, span),
        [None, None] => return Err(entry_point::create_missing_entry_error(user_items)),
    };
    tokens.extend(tokens::synthesize_tokens(
        &format!("void main() {{ {call} marchpad_write_color(marchpad_rgba({color})); }}"),
        Some(name_span),
    ));
    for token in &mut tokens {
        match &*token.text {
            "gl_FragColor_marchpad" => token.text = COLOR_OUTPUT.into(),
            "gl_FragData_marchpad" => token.text = "marchpad_color_outputs".into(),
            "gl_FragCoord_marchpad" => token.text = "marchpad_coord".into(),
            _ => {}
        }
    }
    let (entry_span, has_main) = (name_span.clone(), functions.contains_key("main_marchpad"));
    let mut declarations = find_global_names(user_items);
    declarations.extend(functions);
    Ok(AdaptedShader {
        tokens,
        loop_spans,
        declarations,
        entry_span,
        has_main,
        scene_candidates: scene::find_candidates(user_items),
        interface,
    })
}

/// Returns the span of each identifier's first occurrence outside functions, which is its declaration if it has one.
fn find_global_names(items: &[Item]) -> HashMap<String, Range<usize>> {
    let tokens = items.iter().filter(|item| item.get_function_name().is_none()).flat_map(|item| &item.tokens);
    let words = tokens.filter(|token| token.kind == TokenKind::Word);
    words.rev().filter_map(|word| Some((word.text.to_string(), word.span.clone()?))).collect()
}

/// Turns a `const` into a variable if it depends on a slider, or on a function that glslang cannot constant-fold.
fn demote_constants(items: &mut [Item]) {
    let mut runtime_names: HashSet<String> =
        items.iter().filter_map(Item::get_function_name).map(|name| name.text.to_string()).collect();
    runtime_names.extend(UNFOLDED_FUNCTIONS.split_whitespace().map(String::from));
    for item in items.iter_mut().filter(|item| item.get_function_name().is_none()) {
        let is_runtime_value =
            |token: &Token| token.text.starts_with("marchpad_slider") || runtime_names.contains(&*token.text);
        if item.tokens.get_text(0) != "const" || item.tokens.iter().any(is_runtime_value) {
            item.tokens.splice(..usize::from(item.tokens.get_text(0) == "const"), []);
            runtime_names.extend(
                item.list_declared_names()
                    .into_iter()
                    .filter(|_| item.tokens.get_text(0) != "struct")
                    .map(String::from),
            );
        }
    }
}
