//! Finds vector literals that are likely to be colors, and formats their replacements.

use std::ops::Range;

use super::{Outline, outline::Chunk, vector_usage::VectorUsage};
use crate::shader::source::syntax::TokenKind;

/// A `vec3f` or `vec4f` of number literals. They are display values: no gamma curve is applied.
#[derive(Clone, Debug, PartialEq)]
pub struct ColorLiteral {
    /// The byte range from the constructor name to its closing bracket.
    pub span: Range<usize>,
    /// The byte range that [`Self::format_channels`] replaces: red, green and blue, but not alpha.
    pub rgb_span: Range<usize>,
    /// The channel values. Set them, then call [`Self::format_channels`].
    pub rgb: [f32; 3],
    /// The alpha of a splat `vec4f`, which must become explicit when the channels are written.
    alpha: Option<f32>,
}

impl ColorLiteral {
    /// Formats the replacement for `rgb_span`. Three decimals distinguish all 256 levels.
    pub fn format_channels(&self) -> String {
        let format_channel = |value: &f32| format!("{:?}", (value * 1000.0).round() / 1000.0);
        self.rgb.iter().chain(&self.alpha).map(format_channel).collect::<Vec<_>>().join(", ")
    }
}

impl Outline {
    /// Finds the colors that start in `range`, a byte range within one line.
    pub fn find_colors(&self, range: Range<usize>) -> impl Iterator<Item = ColorLiteral> {
        let chunk = self.get_chunk_at(range.start);
        let tokens = chunk.find_overlapping_tokens(&chunk.get_syntax().tokens, &range);
        tokens.filter_map(move |token| parse_color(chunk, token).filter(|_| self.is_likely_color(chunk, token)))
    }

    /// Excludes positions and directions, which are also vectors of small numbers but should have no swatch.
    fn is_likely_color(&self, chunk: &Chunk, token: usize) -> bool {
        if chunk.find_annotation_after(token).is_some() {
            return has_color_annotation(chunk, token);
        }
        let syntax = chunk.get_syntax();
        let first = (token..token + 7).find(|&i| syntax.has_kind(i, TokenKind::Number));
        let is_splat = first.is_some_and(|i| syntax.get_text(i + 1) == ")");
        !is_splat && self.infer_vector_usage(chunk, token) != Some(VectorUsage::Geometry)
    }

    /// Finds the vector at `offset` that is valid as a color, regardless of its inferred usage.
    pub fn find_color_at(&self, offset: usize) -> Option<ColorLiteral> {
        let chunk = self.get_chunk_at(offset);
        let next = chunk.find_token_after(offset);
        // `vec4<f32>(r, g, b, a,)` is 14 tokens.
        let mut candidates = (next.saturating_sub(14)..=next).rev().filter_map(|token| parse_color(chunk, token));
        candidates.find(|color| (color.span.start..=color.span.end).contains(&offset))
    }
}

fn parse_color(chunk: &Chunk, token: usize) -> Option<ColorLiteral> {
    let syntax = chunk.get_syntax();
    let (length, open) = match (syntax.get_text(token), syntax.get_text(token + 1), syntax.get_text(token + 2)) {
        ("vec3f" | "vec3", "(", _) => (3, token + 1),
        ("vec4f" | "vec4", "(", _) => (4, token + 1),
        ("vec3", "<", "f32") => (3, token + 4),
        ("vec4", "<", "f32") => (4, token + 4),
        _ => return None,
    };
    let close = syntax.get_matching_bracket(open).filter(|close| (open + 2..=open + 9).contains(close))?;
    let is_annotated = has_color_annotation(chunk, token);
    let parse_channel = |argument: &Range<usize>| {
        let value: f32 = syntax.get_text(argument.start).trim_end_matches('f').parse().ok()?;
        (argument.len() == 1 && syntax.has_kind(argument.start, TokenKind::Number) && (is_annotated || value <= 1.0))
            .then_some(value)
    };
    let arguments = syntax.split_arguments(open);
    let values: Vec<_> = arguments.iter().map(parse_channel).collect::<Option<_>>()?;
    let (rgb, last, alpha) = match values[..] {
        [gray] => ([gray; 3], 0, (length == 4).then_some(gray)),
        [red, green, blue, ..] if values.len() == length => ([red, green, blue], 2, None),
        _ => return None,
    };
    let channels = chunk.to_absolute_span(&syntax.get_span(open + 1..arguments[last].end));
    Some(ColorLiteral {
        span: chunk.to_absolute_span(&syntax.get_span(token..close + 1)),
        rgb_span: channels,
        rgb,
        alpha,
    })
}

fn has_color_annotation(chunk: &Chunk, token: usize) -> bool {
    chunk.find_annotation_after(token).is_some_and(|annotation| annotation.starts_with("colo"))
}
