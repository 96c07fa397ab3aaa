//! Renames the identifiers and types that glslang would reject or treat as built-ins.

use std::{collections::HashSet, sync::LazyLock};

use super::{
    identifiers::{BUILTIN_PREFIX, RENAME_SUFFIX, SAMPLER_TYPE},
    inputs,
    items::{Item, is_type},
    samplers::SamplerType,
    tokens::{Token, TokenKind},
};

/// Identifiers that are valid in WebGL but reserved in current desktop GLSL.
static RESERVED_NAMES: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("reserved_names.txt").split_whitespace().collect());

/// Renames the tokens of items. The default instance is for the prelude, which redeclares no type.
#[derive(Default)]
pub(super) struct Renamer {
    /// The double-precision types whose names the shader uses for its own variables, functions or structs.
    redeclared_types: HashSet<String>,
    /// Whether a `sampler3D` is declared as a uniform. Otherwise only a Shadertoy channel can be one.
    has_volume_uniform: bool,
}

impl Renamer {
    pub fn new(items: &[Item]) -> Self {
        let mut renamer = Self::default();
        for [first, second] in items.iter().flat_map(|item| item.tokens.array_windows()) {
            renamer.has_volume_uniform |= first.text == "uniform" && second.text == "sampler3D";
            let is_declaration = is_type(&first.text) || matches!(&*first.text, "void" | "struct");
            if is_declaration && get_single_precision_type(&second.text).is_some() {
                renamer.redeclared_types.insert(second.text.to_string());
            }
        }
        renamer
    }

    pub fn rename_item(&self, item: &mut Item) {
        let qualifier_count = inputs::find_storage_qualifier(item).map_or(0, |(_, start)| start);
        for token in item.tokens.iter_mut().skip(qualifier_count) {
            if let Some(text) = self.rename_token(token) {
                token.text = text.into();
            }
        }
    }

    fn rename_token(&self, token: &Token) -> Option<String> {
        let word = &*token.text;
        let add_rename_suffix = || [word, RENAME_SUFFIX].concat();
        match token.kind {
            TokenKind::Number => word.strip_suffix("lf").or(word.strip_suffix("LF")).map(|digits| format!("{digits}f")),
            TokenKind::Word if self.redeclared_types.contains(word) => Some(add_rename_suffix()),
            TokenKind::Word if let Some(ty) = get_single_precision_type(word) => Some(ty.into()),
            TokenKind::Word if let Some(sampler) = SamplerType::parse(word) => {
                let is_shared = sampler.is_channel_type() && !(word == "sampler3D" && self.has_volume_uniform);
                Some(if is_shared { SAMPLER_TYPE.into() } else { add_rename_suffix() })
            }
            TokenKind::Word => match word {
                "gl_FragDepth" | "gl_PointCoord" | "gl_DepthRange" | "gl_DepthRangeParameters" => {
                    Some([BUILTIN_PREFIX, word].concat())
                }
                "main" | "gl_FragColor" | "gl_FragData" | "gl_FragCoord" => Some(add_rename_suffix()),
                _ => RESERVED_NAMES.contains(word).then(add_rename_suffix),
            },
            _ => None,
        }
    }
}

/// Returns the single-precision equivalent of the double-precision type `word`.
fn get_single_precision_type(word: &str) -> Option<&str> {
    match word {
        "double" => Some("float"),
        _ => word.strip_prefix('d').filter(|ty| ty.starts_with(['v', 'm']) && is_type(ty)),
    }
}
