//! Splits preprocessed GLSL into top-level declarations and functions, and recognizes GLSL type names.

use super::{
    samplers::SamplerType,
    tokens::{Token, TokenKind, TokenSliceExt},
};
use crate::shader::{Scalar, Type};

/// One declaration with its `;`, or one function.
#[derive(Clone, Debug)]
pub(super) struct Item<'a> {
    pub tokens: Vec<Token<'a>>,
}

pub(super) fn split_items(tokens: Vec<Token>) -> Vec<Item> {
    let (mut items, mut item) = (Vec::new(), Vec::<Token>::new());
    let (mut depth, mut is_function) = (0, false);
    for token in tokens {
        is_function |= depth == 0 && token.text == "{" && item.last().is_some_and(|last| last.text == ")");
        depth += token.get_depth_delta();
        let is_item_end = depth == 0 && (token.text == ";" || (is_function && token.text == "}"));
        item.push(token);
        if is_item_end {
            items.push(Item { tokens: std::mem::take(&mut item) });
            is_function = false;
        }
    }
    items.push(Item { tokens: item });
    items.retain(|item| !matches!(item.tokens.get_text(0), "" | ";" | "precision"));
    items
}

impl<'a> Item<'a> {
    /// Returns the function's name, or `None` if the item is not a function definition.
    pub fn get_function_name(&self) -> Option<&Token<'a>> {
        let open = self.tokens.iter().position(|token| token.text == "(")?;
        self.tokens.get(open.checked_sub(1)?).filter(|_| self.tokens.last().is_some_and(|last| last.text == "}"))
    }

    /// Returns a function's name and parameter types, which distinguish overloads.
    pub fn get_signature(&self) -> Option<Vec<&str>> {
        let name = self.get_function_name()?;
        let open = self.tokens.iter().position(|token| token.text == "(")?;
        let parameters = self.tokens[open + 1..self.tokens.find_closing_bracket(open)?].split_top_level(",");
        let is_type = |word: &&str| !matches!(*word, "const" | "in" | "out" | "inout");
        let types = parameters.into_iter().filter_map(|words| words.iter().map(|word| &*word.text).find(is_type));
        Some([&*name.text].into_iter().chain(types).collect())
    }

    /// Returns the names of the function, struct or variables that the item declares.
    pub fn list_declared_names(&self) -> Vec<&str> {
        if let Some(name) = self.get_function_name() {
            return vec![&name.text];
        }
        let find_name_index = |declarator: &'_ [Token<'a>]| {
            let is_name = |&i: &usize| {
                declarator[i].kind == TokenKind::Word
                    && matches!(declarator.get_text(i + 1), "=" | ";" | "{" | "(" | "")
            };
            let initializer_start = declarator.iter().position(|token| token.text == "=").unwrap_or(declarator.len());
            let array_name = (0..initializer_start).rfind(|&i| declarator.get_text(i + 1) == "[");
            (0..initializer_start).find(is_name).or(array_name)
        };
        self.tokens
            .split_top_level(",")
            .into_iter()
            .filter_map(|declarator| Some(declarator.get_text(find_name_index(declarator)?)))
            .collect()
    }
}

/// Parses a scalar or vector type name.
pub(super) fn parse_type(word: &str) -> Option<Type> {
    let (scalar, len) = match word.as_bytes() {
        b"float" => (Scalar::F32, 1),
        b"int" => (Scalar::I32, 1),
        b"uint" => (Scalar::U32, 1),
        b"bool" => (Scalar::Bool, 1),
        [kind @ .., b'v', b'e', b'c', len @ b'2'..=b'4'] => {
            let scalar = match kind {
                b"" => Scalar::F32,
                b"i" => Scalar::I32,
                b"u" => Scalar::U32,
                b"b" => Scalar::Bool,
                _ => return None,
            };
            (scalar, usize::from(len - b'0'))
        }
        _ => return None,
    };
    Some(Type { scalar, len })
}

/// Returns the GLSL name of a scalar or vector type.
pub(super) fn format_glsl_type(ty: Type) -> String {
    let (scalar_name, prefix) = match ty.scalar {
        Scalar::F32 => ("float", ""),
        Scalar::I32 => ("int", "i"),
        Scalar::U32 => ("uint", "u"),
        Scalar::Bool => ("bool", "b"),
    };
    if ty.len == 1 { scalar_name.into() } else { format!("{prefix}vec{}", ty.len) }
}

/// Whether `word` names a scalar, vector or matrix type.
pub fn is_type(word: &str) -> bool {
    let is_matrix =
        matches!(word.as_bytes(), [b'm', b'a', b't', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']);
    is_matrix || parse_type(word).is_some()
}

pub(in crate::shader) fn is_sampler(word: &str) -> bool {
    SamplerType::parse(word).is_some()
}
