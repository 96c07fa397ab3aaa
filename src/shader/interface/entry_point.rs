//! Detects which of the four kinds of entry point a file defines, and which of its functions are library hooks.

use std::ops::Range;

use crate::shader::{
    TextDiagnostic, library,
    source::syntax::{Item, Syntax},
};

/// The kind of entry point. If a file defines several, the last variant takes priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::shader) enum EntryPointKind {
    /// `fn scene(p: vec3f) -> f32`
    Sdf3d,
    /// `fn scene(p: vec2f) -> f32`
    Sdf2d,
    /// `fn pixel(frag: vec2f) -> vec4f`
    Pixel,
    /// A user-defined `@fragment` entry point.
    Fragment,
}

/// The name and signature of each function that the library calls instead of its default if the file defines it.
const HOOKS: [(&str, &str); 8] = [
    ("scene", "fn scene(p: vec3f) -> f32"),
    ("pixel", "fn pixel(frag: vec2f) -> vec4f"),
    ("camera", "fn camera(frag: vec2f) -> Ray"),
    ("march", "fn march(ray: Ray) -> Hit"),
    ("normal", "fn normal(p: vec3f) -> vec3f"),
    ("shade", "fn shade(ray: Ray, hit: Hit) -> vec3f"),
    ("paint", "fn paint(p: vec3f) -> vec3f"),
    ("marchpad_measure", "fn marchpad_measure(index: u32) -> vec4f"),
];
const SCENE_2D_SIGNATURE: &str = "fn scene(p: vec2f) -> f32";

impl EntryPointKind {
    pub(in crate::shader) fn from_syntax(syntax: &Syntax) -> Option<Self> {
        if find_fragment_entry(syntax).is_some() {
            Some(Self::Fragment)
        } else if find_function(syntax, "pixel").is_some() {
            Some(Self::Pixel)
        } else {
            let scene = find_function(syntax, "scene")?;
            Some(if has_signature(syntax, scene, SCENE_2D_SIGNATURE) { Self::Sdf2d } else { Self::Sdf3d })
        }
    }

    /// Returns the name of the engine file that renders this kind.
    pub(in crate::shader) fn get_engine_file(self) -> &'static str {
        match self {
            Self::Sdf3d => "entry_sdf_3d",
            Self::Sdf2d => "entry_sdf_2d",
            Self::Pixel => "entry_pixel",
            Self::Fragment => "entry_fragment",
        }
    }
}

pub(in crate::shader) fn get_missing_entry_message() -> &'static str {
    tr_static!("the file has nothing to draw", "このファイルには描くものがありません")
}

pub(in crate::shader) fn create_missing_entry_error(syntax: &Syntax) -> TextDiagnostic {
    let message = if syntax.text.trim().is_empty() {
        tr_static!("the file is empty", "ファイルが空です")
    } else {
        get_missing_entry_message()
    };
    TextDiagnostic::new_error(message).with_hint(get_missing_entry_hint())
}

pub(in crate::shader) fn get_missing_entry_hint() -> &'static str {
    tr_static!(
        "Define `fn scene(p: vec3f) -> f32`, `fn scene(p: vec2f) -> f32`, `fn pixel(frag: vec2f) -> vec4f` or a `@fragment` entry.",
        "`fn scene(p: vec3f) -> f32`、`fn scene(p: vec2f) -> f32`、`fn pixel(frag: vec2f) -> vec4f`、`@fragment` の関数のどれかを定義してください。"
    )
}

/// Returns the item index of the first `@fragment` function.
pub(in crate::shader) fn find_fragment_entry(syntax: &Syntax) -> Option<usize> {
    syntax.items.iter().position(|item| syntax.has_attribute(item, "fragment"))
}

pub(in crate::shader) fn find_function<'a>(syntax: &'a Syntax, name: &str) -> Option<&'a Item> {
    syntax.find_item_index(name).map(|index| &syntax.items[index]).filter(|item| syntax.get_keyword(item) == "fn")
}

/// Whether library references to the name of `item` resolve to it: it is a hook, or an exact copy of `Ray` or `Hit`.
pub(in crate::shader) fn is_shared_with_library(syntax: &Syntax, item: &Item) -> bool {
    let name = syntax.get_name(item);
    match syntax.get_keyword(item) {
        "fn" => get_hook_signature(name).is_some() && item.tokens.start == item.keyword,
        "struct" if matches!(name, "Ray" | "Hit") => library::list_public_items().any(|(file, library_item)| {
            let normalize_item = |syntax, item: &Item| normalize_tokens(syntax, item.tokens.clone());
            file.syntax.get_name(library_item) == name
                && normalize_item(&file.syntax, library_item) == normalize_item(syntax, item)
        }),
        _ => false,
    }
}

/// Returns the required signature of the hook `name`.
pub(in crate::shader) fn get_hook_signature(name: &str) -> Option<&'static str> {
    HOOKS.iter().find(|(hook, _)| *hook == name).map(|(_, signature)| *signature)
}

/// Checks that the file defines the hook `name` with the required signature. Succeeds if `name` is not a hook.
pub(in crate::shader) fn check_hook(syntax: &Syntax, name: &str, kind: EntryPointKind) -> Result<(), TextDiagnostic> {
    let Some(mut expected) = get_hook_signature(name) else { return Ok(()) };
    if (name, kind) == ("scene", EntryPointKind::Sdf2d) {
        expected = SCENE_2D_SIGNATURE;
    }
    let Some(item) = find_function(syntax, name) else {
        return Err(TextDiagnostic::new_error(tr!(
            "this needs a `{name}`, and the file has none",
            "ここでは `{name}` が必要ですが、ファイルにありません"
        ))
        .with_hint(tr!("Define `{expected}`.", "`{expected}` を定義してください。")));
    };
    let conflicting_struct = ["Ray", "Hit"].into_iter().find(|ty| {
        expected.contains(ty)
            && syntax.find_item_index(ty).is_some_and(|index| !is_shared_with_library(syntax, &syntax.items[index]))
    });
    let hint = match conflicting_struct {
        Some(ty) => tr!(
            "It must use the library's `{ty}`: rename your own `{ty}`, or your `{name}`.",
            "ここではライブラリの `{ty}` を使う必要があります。自分で定義した `{ty}` か `{name}` の名前を変えてください。"
        ),
        None if has_signature(syntax, item, expected) => return Ok(()),
        None if matches!(name, "scene" | "pixel") => tr!("Write `{expected}`.", "`{expected}` と書いてください。"),
        None => tr!(
            "Write `{expected}`, or give your function another name.",
            "`{expected}` と書くか、関数を別の名前にしてください。"
        ),
    };
    Err(TextDiagnostic::new_error(format_signature_error(name))
        .with_span(syntax.get_span(get_header_tokens(syntax, item)))
        .with_hint(hint))
}

pub(in crate::shader) fn format_signature_error(hook: &str) -> String {
    tr!("`{hook}` has the wrong signature", "`{hook}` の引数か戻り値の型が違います")
}

/// Returns the tokens from `fn` up to the body.
fn get_header_tokens(syntax: &Syntax, item: &Item) -> Range<usize> {
    item.keyword..syntax.find_body_start(item).unwrap_or(item.tokens.end)
}

pub(in crate::shader) fn has_signature(syntax: &Syntax, item: &Item, expected: &str) -> bool {
    let normalize_types = |syntax: &Syntax, item: &Item| {
        let type_tokens = get_header_tokens(syntax, item).skip(2).filter(|&i| syntax.get_text(i + 1) != ":");
        normalize_tokens(syntax, type_tokens)
    };
    let expected = Syntax::new(expected);
    normalize_types(syntax, item) == normalize_types(&expected, &expected.items[0])
}

/// Joins `tokens` into one string, with aliases resolved, `vec3<f32>` shortened to `vec3f`, and commas removed.
fn normalize_tokens(syntax: &Syntax, tokens: impl Iterator<Item = usize>) -> String {
    fn append_token(syntax: &Syntax, token: usize, depth: usize, output: &mut String) {
        let alias = syntax
            .get_referenced_item(token)
            .map(|index| &syntax.items[index])
            .filter(|item| syntax.get_keyword(item) == "alias");
        let aliased_type: Option<Range<usize>> = alias.and_then(|alias| syntax.find_initializer(alias.keyword));
        match aliased_type {
            Some(aliased_type) if depth < 4 && aliased_type.len() <= 4 => {
                aliased_type.for_each(|i| append_token(syntax, i, depth + 1, output))
            }
            _ => output.push_str(syntax.get_text(token).trim_matches(',')),
        }
    }
    let mut output = String::new();
    tokens.for_each(|token| append_token(syntax, token, 0, &mut output));
    output.replace("<f32>", "f")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn highest_priority_entry_point_determines_the_kind() {
        let sdf_3d = "alias V = vec3<f32>; fn scene(q: V,) -> f32 {}";
        let pixel = format!("{sdf_3d} fn pixel(frag: vec2f) -> vec4f {{}}");
        for (text, kind) in [
            ("fn other() {}", None),
            (sdf_3d, Some(EntryPointKind::Sdf3d)),
            ("fn scene(p: vec2<f32>) -> f32 {}", Some(EntryPointKind::Sdf2d)),
            (&pixel, Some(EntryPointKind::Pixel)),
            (&format!("{pixel} @fragment fn main() {{}}"), Some(EntryPointKind::Fragment)),
            ("@fragment fn pixel() {}", Some(EntryPointKind::Fragment)),
        ] {
            assert_eq!(EntryPointKind::from_syntax(&Syntax::new(text)), kind, "{text}");
        }
    }
}
