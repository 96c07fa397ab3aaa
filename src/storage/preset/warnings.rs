//! Warnings about the parts of a preset that have no effect.

use toml_edit::{Item, Table, TableLike};

use super::Preset;
use crate::{
    shader::Program,
    storage::{
        toml::TomlError,
        unknown_key::{describe_misspelled_key, describe_unknown_key, find_similar_key},
    },
};

const ROOT_KEYS: [&str; 10] =
    ["version", "shader", "time", "mouse", "press", "view", "source", "params", "integrated", "images"];
const VIEW_KEYS: [&str; 3] = ["yaw", "pitch", "zoom"];
/// Locating a warning takes time linear in the file's size.
const MAX_WARNINGS: usize = 20;

/// The unknown keys of the root and of `view`, the two tables with a fixed set of keys.
pub(super) fn find_unknown_keys(root: &Table) -> Vec<TomlError> {
    let mut errors = list_unknown_keys(root, &ROOT_KEYS, describe_root_key);
    if let Some(view) = root.get("view").and_then(Item::as_table_like) {
        errors.extend(list_unknown_keys(view, &VIEW_KEYS, |key, _| match ROOT_KEYS.contains(&key) {
            true => tr!(
                "`{key}` is ignored inside `view`; move it above the first table",
                "`view` の中の `{key}` は無視します。最初のテーブルより上に移してください"
            ),
            false => describe_unknown_key(key, &VIEW_KEYS),
        }));
    }
    errors
}

fn list_unknown_keys(
    table: &dyn TableLike,
    known_keys: &[&str],
    describe: fn(&str, &Item) -> String,
) -> Vec<TomlError> {
    let unknown = table.iter().filter(|(key, _)| !known_keys.contains(key)).take(MAX_WARNINGS);
    unknown
        .map(|(key, item)| TomlError { span: table.key(key).and_then(|key| key.span()), message: describe(key, item) })
        .collect()
}

fn describe_root_key(key: &str, item: &Item) -> String {
    let is_slider_value = item.is_float() || item.is_integer() || item.is_bool() || item.is_array();
    match find_similar_key(key, ROOT_KEYS) {
        Some(similar) if item.is_table() => describe_misspelled_key(&format!("[{key}]"), &format!("[{similar}]")),
        Some(similar) => describe_misspelled_key(key, similar),
        None if VIEW_KEYS.contains(&key) => describe_misspelled_key(key, &format!("view = {{ {key} = … }}")),
        None if is_slider_value => tr!(
            "`{key}` is unknown and is ignored; a slider's value belongs under `[params]`",
            "`{key}` は不明なキーなので無視します。スライダーの値は `[params]` の下に書きます"
        ),
        None => describe_unknown_key(key, &ROOT_KEYS),
    }
}

impl Preset {
    /// Lists the `skipped` names from [`Self::resolve_inputs`], each with its probable correction.
    pub fn describe_skipped(skipped: &[String], program: &Program) -> String {
        let names = program.get_controls().iter().map(|control| control.name.as_str());
        let names = names.chain(program.get_integrals().iter().map(|integral| integral.name.as_str()));
        let describe_key = |name: &String| match find_similar_key(name, names.clone()) {
            _ if names.clone().any(|known| known == name) => name.clone(),
            _ if ROOT_KEYS.contains(&name.as_str()) => {
                tr!("{name} (move it above the first table)", "{name}（最初のテーブルより上に移してください）")
            }
            Some(similar) => tr!("{name} (did you mean `{similar}`?)", "{name}（`{similar}` の間違いですか？）"),
            None => name.clone(),
        };
        skipped.iter().map(describe_key).collect::<Vec<_>>().join(", ")
    }
}
