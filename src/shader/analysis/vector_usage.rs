//! Infers from nearby names whether a vector is a color or geometry: a position, a size or a direction.

use super::{Outline, SymbolOrigin, completion::find_enclosing_call, outline::Chunk};
use crate::shader::source::syntax::Syntax;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum VectorUsage {
    Color,
    Geometry,
}

const COLOR_WORDS: &[&str] = &["albedo", "col", "color", "colour", "hue", "paint", "rgb", "rgba", "tint"];
const GEOMETRY_WORDS: &[&str] = &[
    "ahead",
    "aim",
    "at",
    "axis",
    "box",
    "cam",
    "camera",
    "capsule",
    "center",
    "centre",
    "corner",
    "dir",
    "direction",
    "ellipsoid",
    "extent",
    "eye",
    "facing",
    "forward",
    "look",
    "move",
    "n",
    "nor",
    "normal",
    "offset",
    "origin",
    "p",
    "period",
    "point",
    "pos",
    "position",
    "q",
    "radii",
    "ray",
    "rd",
    "reach",
    "right",
    "ro",
    "rotate",
    "sd",
    "size",
    "ta",
    "target",
    "tip",
    "translate",
    "up",
    "velocity",
    "xyz",
];

/// The number of tokens scanned before a vector. The scan runs for every visible vector in every frame.
const MAX_LOOKBEHIND_TOKENS: usize = 64;

impl Outline {
    /// Infers the usage of the vector that starts at `token`. The nearest evidence takes priority.
    pub(super) fn infer_vector_usage(&self, chunk: &Chunk, token: usize) -> Option<VectorUsage> {
        let syntax = chunk.get_syntax();
        infer_usage_from_operator(syntax, token)
            .or_else(|| self.infer_usage_from_calls(chunk, token))
            .or_else(|| infer_usage_from_variable(syntax, token))
            .or_else(|| infer_usage_from_function(syntax, token))
    }

    /// Checks the calls that the vector is passed to, innermost first.
    fn infer_usage_from_calls(&self, chunk: &Chunk, token: usize) -> Option<VectorUsage> {
        let syntax = chunk.get_syntax();
        let find_outer_call = |end| find_enclosing_call(syntax, token.saturating_sub(MAX_LOOKBEHIND_TOKENS)..end);
        std::iter::successors(find_outer_call(token), |&(name, _)| find_outer_call(name)).find_map(
            |(name, argument_index)| {
                let word = syntax.get_text(name);
                if matches!(
                    word,
                    "normalize" | "cross" | "dot" | "length" | "distance" | "reflect" | "mat3" | "mat3x3f"
                ) {
                    return Some(VectorUsage::Geometry);
                }
                // Resolving a GLSL function scans the whole source, so only its name is used.
                if self.is_glsl() {
                    return infer_usage_from_name(word);
                }
                let callee = self.find_global(word).filter(|callee| !matches!(callee.origin, SymbolOrigin::Builtin))?;
                let returns_distance = callee.signature.ends_with("-> f32");
                callee
                    .get_parameter_name(argument_index)
                    .and_then(infer_usage_from_name)
                    .or(returns_distance.then_some(VectorUsage::Geometry))
            },
        )
    }
}

/// Checks the words of a name such as `light_pos` or `skyColor`.
fn infer_usage_from_name(name: &str) -> Option<VectorUsage> {
    let mut words = String::new();
    for (previous, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
        words.extend((previous.is_lowercase() && letter.is_uppercase()).then_some(' '));
        words.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let has_any = |vocabulary: &[&str]| words.split_whitespace().any(|word| vocabulary.contains(&word));
    has_any(COLOR_WORDS)
        .then_some(VectorUsage::Color)
        .or_else(|| has_any(GEOMETRY_WORDS).then_some(VectorUsage::Geometry))
}

/// Checks the operand that the vector is added to. A subtracted vector is geometry.
fn infer_usage_from_operator(syntax: &Syntax, token: usize) -> Option<VectorUsage> {
    match syntax.get_previous_text(token) {
        "-" => Some(VectorUsage::Geometry),
        "+" => infer_usage_from_name(syntax.get_text(token.wrapping_sub(2))),
        _ => None,
    }
}

/// Checks the name that the vector is assigned to.
fn infer_usage_from_variable(syntax: &Syntax, token: usize) -> Option<VectorUsage> {
    let in_statement = |&i: &usize| !matches!(syntax.get_text(i), ";" | "{" | "}");
    let mut preceding_tokens = (0..token).rev().take(MAX_LOOKBEHIND_TOKENS).take_while(in_statement);
    preceding_tokens.find(|&i| syntax.get_text(i).ends_with('='))?;
    preceding_tokens
        .take_while(|&i| !matches!(syntax.get_text(i), "(" | ")" | ","))
        .find_map(|i| infer_usage_from_name(syntax.get_text(i)))
}

/// Checks the enclosing function: one that returns a scalar is assumed to compute a distance.
fn infer_usage_from_function(syntax: &Syntax, token: usize) -> Option<VectorUsage> {
    let item = syntax.find_item_at(token).filter(|item| syntax.get_text(item.keyword + 2) == "(")?;
    let result = syntax.get_text(syntax.skip_token_tree(item.keyword + 2) + "->".len());
    let returns_distance = result == "f32" || syntax.get_keyword(item) == "float";
    returns_distance
        .then_some(VectorUsage::Geometry)
        .or_else(|| infer_usage_from_name(syntax.get_text(item.keyword + 1)))
}
