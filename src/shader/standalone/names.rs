//! Assigns the final identifiers of an exported file. The linker renames every name that the library might capture;
//! here a user's name changes only if it conflicts with an item that was actually appended.

use std::collections::{HashMap, HashSet};

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use crate::shader::{
    apply_edits,
    compile::lift::INITIAL_VALUE_SUFFIX,
    source::{linked::RENAME_SUFFIX, syntax::Syntax},
};

/// `appended` is the part of `text` that comes from the library and the engine.
pub(super) fn assign_final_names(text: &str, appended: &Syntax) -> String {
    // A library local only shadows a user's name, which is no conflict.
    let is_reserved = |token: &usize| {
        let word = appended.get_text(*token);
        let is_global = appended.find_item_index(word).is_some() || BUILTIN_IDENTIFIERS.contains(&word);
        is_global || appended.get_text(token + 1) == "(" || appended.get_text(token.wrapping_sub(2)) == "var"
    };
    let mut reserved_names: HashSet<_> =
        (0..appended.tokens.len()).filter(is_reserved).map(|token| appended.get_text(token)).collect();
    reserved_names.insert("private");

    let syntax = Syntax::new(text);
    let words = (0..syntax.tokens.len()).filter(|&token| syntax.is_word(token));
    let mut used_names: HashSet<_> =
        words.clone().map(|token| syntax.get_text(token).replace(RENAME_SUFFIX, "")).collect();
    let mut make_unique = |mut name: String| {
        while !used_names.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    let (mut names, mut edits) = (HashMap::new(), Vec::new());
    for token in words.filter(|&token| syntax.get_text(token).contains("marchpad_")) {
        let word = syntax.get_text(token);
        let name = names.entry(word).or_insert_with(|| {
            match (word, word.strip_suffix(INITIAL_VALUE_SUFFIX), word.strip_suffix(RENAME_SUFFIX)) {
                ("marchpad_vertex_main", ..) => make_unique("vs_main".into()),
                ("marchpad_main" | "marchpad_feedback_main", ..) => make_unique("fs_main".into()),
                (_, Some(stem), _) => make_unique(stem.replace(RENAME_SUFFIX, "") + "_start"),
                (.., Some(stem)) if reserved_names.contains(stem) => make_unique(format!("{stem}_own")),
                (.., stem) => stem.unwrap_or(word).into(),
            }
        });
        edits.push((syntax.get_token_span(token), name.clone()));
    }
    apply_edits(text, &edits)
}
