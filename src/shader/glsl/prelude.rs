//! Inputs and built-in functions that marchpad defines in GLSL. A shader gets only those that it references.

use std::{collections::HashSet, sync::LazyLock};

use super::{
    items::{self, Item, format_glsl_type},
    rename::Renamer,
    textures, tokens,
};
use crate::shader::{Scalar, Type};

/// The items of `engine/glsl/prelude.glsl`.
static PRELUDE: LazyLock<Vec<Item<'static>>> = LazyLock::new(|| {
    let items = parse_items(include_str!("../../../shaders/engine/glsl/prelude.glsl"));
    items.iter().flat_map(expand_generic_types).collect()
});

fn parse_items(text: &str) -> Vec<Item<'static>> {
    let mut items = items::split_items(tokens::synthesize_tokens(text, None));
    items.iter_mut().for_each(|item| Renamer::default().rename_item(item));
    items
}

/// One overload for each vector size if `item` has the generic types of the GLSL specification, and else `item`.
fn expand_generic_types(item: &Item<'static>) -> Vec<Item<'static>> {
    let get_scalar = |word: &str| match word {
        "genType" => Some(Scalar::F32),
        "genIType" => Some(Scalar::I32),
        "genUType" => Some(Scalar::U32),
        _ => None,
    };
    let instantiate_overload = |len| {
        let mut overload = item.clone();
        for token in &mut overload.tokens {
            if let Some(scalar) = get_scalar(&token.text) {
                token.text = format_glsl_type(Type { scalar, len }).into();
            }
        }
        overload
    };
    let is_generic = item.tokens.iter().any(|token| get_scalar(&token.text).is_some());
    (1..=if is_generic { 4 } else { 1 }).map(instantiate_overload).collect()
}

/// Returns the prelude items that `user_items` use and do not declare.
pub(super) fn select_items<'a>(user_items: &[Item<'a>]) -> Vec<Item<'a>> {
    let signatures: HashSet<_> = user_items.iter().filter_map(Item::get_signature).collect();
    let variables: HashSet<_> = user_items
        .iter()
        .filter(|item| item.get_function_name().is_none())
        .flat_map(Item::list_declared_names)
        .collect();
    let mut used: HashSet<_> = user_items.iter().flat_map(|item| &item.tokens).map(|token| &*token.text).collect();
    let texture_items = parse_items(&textures::generate_definitions(&used));
    let mut selected = Vec::new();
    // Each item uses only those before it.
    for item in PRELUDE.iter().chain(&texture_items).rev() {
        let is_used = item.list_declared_names().iter().any(|name| used.contains(name) && !variables.contains(name));
        if is_used && item.get_signature().is_none_or(|signature| !signatures.contains(&signature)) {
            used.extend(item.tokens.iter().map(|token| &*token.text));
            selected.push(item.clone());
        }
    }
    selected.reverse();
    selected
}
