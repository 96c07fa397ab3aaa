//! Maps each sampler to its source: an image, the previous frame, or a fallback.

use std::collections::HashMap;

use super::{
    annotations::{self, Annotation, is_precision},
    items::is_sampler,
    tokens::{self, Token, TokenKind, TokenSliceExt},
};
use crate::shader::{Edit, TextDiagnostic, limits};

/// Sampler ids, as used by the WGSL in `engine/glsl/`. The id of an image is its index.
pub(super) const GRAY_SAMPLER_ID: i32 = -1;
pub(super) const SILENT_SAMPLER_ID: i32 = -2;
pub(super) const PREVIOUS_FRAME_SAMPLER_ID: i32 = -3;

/// The name and annotation of each sampler that has an `@image`, in source order.
pub(super) struct ImageSamplers<'a>(pub Vec<(String, &'a Annotation<'a>)>);

impl<'a> ImageSamplers<'a> {
    pub fn from_annotations(annotations: &'a [Annotation<'a>]) -> Result<Self, TextDiagnostic> {
        let parse_sampler = |annotation: &'a Annotation| match find_declared_sampler(&annotation.line_tokens) {
            Some(name) => Ok((name.to_owned(), annotation)),
            None => Err(annotation.create_error(tr_static!(
                "`@image` belongs after one `uniform sampler2D`, on its line",
                "`@image` は、`uniform sampler2D` 1 つの後ろに、同じ行で書きます"
            ))),
        };
        // One image over the limit is enough to trigger the limit error in the translated WGSL.
        annotations
            .iter()
            .filter(|annotation| annotation.get_name() == "image")
            .take(limits::MAX_IMAGES + 1)
            .map(parse_sampler)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn get_sampler_id(&self, sampler: &str) -> i32 {
        match self.0.iter().zip(0..).find(|((name, _), _)| name == sampler) {
            Some((_, index)) => index,
            None if matches!(sampler, "backbuffer" | "backBuffer" | "texPreviousFrame") => PREVIOUS_FRAME_SAMPLER_ID,
            None if sampler.starts_with("texFFT") => SILENT_SAMPLER_ID,
            None => GRAY_SAMPLER_ID,
        }
    }
}

/// Returns the name of the sampler that `line` declares.
fn find_declared_sampler<'a>(line: &'a [Token]) -> Option<&'a str> {
    let words: Vec<_> = line.iter().map(|token| &*token.text).filter(|word| !is_precision(word)).collect();
    match words[..] {
        [.., "uniform", ty, name, ";"] if is_sampler(ty) => Some(name),
        _ => None,
    }
}

/// Returns the edit that binds `file` to the first used sampler with no image, or else to a new sampler, and that
/// sampler's name.
pub(in crate::shader) fn attach_image(text: &str, file: &str) -> (Edit, String) {
    let all_tokens: Vec<_> = tokens::tokenize(text).collect();
    let annotations = annotations::find_annotations(text, &all_tokens);
    let images = ImageSamplers::from_annotations(&annotations).unwrap_or(ImageSamplers(Vec::new()));
    let is_code = |token: &Token| !matches!(token.kind, TokenKind::Newline | TokenKind::Comment);
    let lines: Vec<_> = all_tokens.split(|token| !is_code(token)).filter(|line| !line.is_empty()).collect();
    let get_end_offset = |line: &[Token]| line.last().and_then(|last| last.span.as_ref()).map_or(0, |span| span.end);
    let mut counts: HashMap<&str, usize> = HashMap::new();
    all_tokens.iter().for_each(|token| *counts.entry(&token.text).or_default() += 1);
    let count_occurrences = |name: &str| counts.get(name).copied().unwrap_or(0);

    let samplers = lines.iter().filter_map(|line| Some((find_declared_sampler(line)?, get_end_offset(line))));
    let unbound_sampler = samplers
        .filter(|(name, _)| images.get_sampler_id(name) == GRAY_SAMPLER_ID)
        .min_by_key(|(name, _)| count_occurrences(name) == 1);
    let channels =
        (0..).map(|number| format!("iChannel{number}")).filter(|name| images.get_sampler_id(name) == GRAY_SAMPLER_ID);
    let channel = channels.take(4).min_by_key(|name| count_occurrences(name) == 0).unwrap_or_default();
    match unbound_sampler {
        Some((name, offset)) => ((offset..offset, format!(" // @image {file}")), name.into()),
        None => {
            let last_directive = lines
                .iter()
                .rfind(|line| line.get_text(0) == "#" && matches!(line.get_text(1), "version" | "extension"));
            let offset = last_directive.map_or(0, |line| get_end_offset(line));
            let declaration = format!("uniform sampler2D {channel}; // @image {file}");
            ((offset..offset, if offset == 0 { declaration + "\n\n" } else { format!("\n{declaration}") }), channel)
        }
    }
}
