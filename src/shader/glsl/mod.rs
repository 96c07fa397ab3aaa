//! Translates a GLSL shader into WGSL with a `pixel` function, so that later stages handle only one language.
//!
//! `annotations` finds the sliders, `preprocess` expands macros, `limit_checks` rejects oversized input, `adapt`,
//! `inputs`, `locals` and `statements` normalize the dialect, `prelude` and `textures` define the missing built-ins,
//! `frontend` runs glslang, `backend` runs naga with the rewrites of `spirv` and `constants`, `scene` finds the
//! distance function, and `assemble` links the result with the engine code.

mod adapt;
mod annotations;
mod assemble;
mod backend;
mod condition;
mod constants;
mod detect;
mod entry_point;
mod frontend;
mod identifiers;
mod images;
mod inputs;
mod items;
mod limit_checks;
mod locals;
#[cfg(feature = "glsl")]
mod messages;
mod prelude;
mod preprocess;
mod rename;
mod samplers;
mod scene;
mod spirv;
mod statements;
mod textures;
pub(super) mod tokens;

use std::{collections::HashSet, ops::Range, sync::Arc};

pub(super) use annotations::write_params_to_source;
use annotations::{Annotation, Constant};
use assemble::MappedWgsl;
pub use detect::{get_file_extension, has_glsl_extension, is_glsl, needs_separate_file};
use images::ImageSamplers;
pub(super) use images::attach_image;
pub(super) use items::is_sampler;
pub use items::is_type;
use tokens::{Token, TokenKind, TokenSliceExt};

use super::{Control, Params, Scalar, TextDiagnostic, limits, subset_search::find_largest_valid_subset};

/// Limits the search for the sliders that can be lifted: compiled as variables instead of constants.
const MAX_TRIAL_COMPILES: usize = 12;

/// GLSL source and its WGSL translation.
#[derive(Debug)]
pub(super) struct Translation {
    pub text: Arc<str>,
    wgsl: MappedWgsl,
    /// The span of the name of the function that became `scene`.
    pub scene_span: Option<Range<usize>>,
    /// The span of the entry point's name, where an error with no other location is reported.
    entry_span: Range<usize>,
    pub warnings: Vec<TextDiagnostic>,
    /// The sliders that GLSL requires to be constants, with the values that were compiled in.
    pub baked_params: Params,
    pub reads_mouse_drag: bool,
    /// The span and the usage hint of each annotation.
    annotation_hints: Vec<(Range<usize>, String)>,
}

impl Translation {
    /// `params` affect only the sliders that must be baked as constants, and those named in `folded_names`.
    pub fn new(text: &str, params: &Params, folded_names: &[&str]) -> Result<Self, TextDiagnostic> {
        let tokens: Vec<_> = tokens::tokenize(text).collect();
        check_comments(&tokens)?;
        let annotations = annotations::find_annotations(text, &tokens);
        let (annotated, sliders): (Vec<_>, Vec<_>) =
            annotations::parse_annotated_constants(&annotations)?.into_iter().unzip();
        let images = ImageSamplers::from_annotations(&annotations)?;
        let no_params = Params::new();
        let try_compile =
            |lifted: &[usize]| SpirvCompilation::new(text, &tokens, &images, &sliders, lifted, &no_params);

        let mut lifted: Vec<_> =
            (0..sliders.len()).filter(|&index| !folded_names.contains(&&*sliders[index].name)).collect();
        let SpirvCompilation { adapted, spirv } =
            match SpirvCompilation::new(text, &tokens, &images, &sliders, &lifted, params) {
                Ok(compilation) => compilation,
                Err(error) if sliders.is_empty() => return Err(error),
                Err(_) => {
                    // Reports errors from the unmodified source, with no slider lifted.
                    try_compile(&[])?;
                    let (floats, others): (Vec<_>, Vec<_>) =
                        lifted.iter().partition(|&&index| sliders[index].ty.scalar == Scalar::F32);
                    lifted = find_largest_valid_subset(&[&floats, &others], MAX_TRIAL_COMPILES, |lifted| {
                        try_compile(lifted).is_ok()
                    });
                    SpirvCompilation::new(text, &tokens, &images, &sliders, &lifted, params)?
                }
            };

        let mut wgsl = MappedWgsl::default();
        for (annotation, slider) in annotated.iter().zip(&sliders) {
            wgsl.push_constant(slider, Some(annotation));
        }
        find_integral_constants(&tokens, &annotations, &sliders)
            .iter()
            .for_each(|constant| wgsl.push_constant(constant, None));
        annotations
            .iter()
            .filter(|annotation| !annotation.requires_constant() && annotation.get_name() != "image")
            .take(limits::MAX_ANNOTATIONS)
            .for_each(|annotation| wgsl.push_annotation(annotation));
        let (code, scene_span) = backend::to_wgsl(&spirv, &adapted.scene_candidates).map_err(|error| {
            let function_span = error.function_name.and_then(|name| adapted.declarations.get(&name));
            create_untranslatable_error(vec![error.message])
                .with_span(function_span.unwrap_or(&adapted.entry_span).clone())
        })?;
        wgsl.push_code(&code, &adapted, &sliders, scene_span.as_ref());
        wgsl.push_textures(&images, adapted.interface.reads_previous_frame, adapted.has_main);

        let baked_sliders = sliders.iter().enumerate().filter(|(index, _)| !lifted.contains(index));
        Ok(Self {
            text: text.into(),
            wgsl,
            scene_span,
            entry_span: adapted.entry_span,
            reads_mouse_drag: adapted.interface.reads_mouse_drag,
            warnings: adapted.interface.warnings,
            baked_params: baked_sliders
                .map(|(_, slider)| (slider.name.clone(), slider.get_value(params).clone()))
                .collect(),
            annotation_hints: annotations
                .iter()
                .map(|annotation| (annotation.span.clone(), annotation.format_hint()))
                .collect(),
        })
    }

    pub fn get_wgsl(&self) -> &str {
        &self.wgsl.text
    }

    /// Maps a WGSL `span` to its GLSL origin: a loop keyword, an annotation, or else the name of the enclosing item.
    pub fn map_span_to_glsl(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let enclosing = self.wgsl.source_map.iter().filter(|(wgsl, _)| wgsl.contains(&span.start));
        enclosing.min_by_key(|(wgsl, _)| wgsl.len()).map(|(_, glsl)| glsl.clone())
    }

    /// Maps a diagnostic on the WGSL to the GLSL source.
    pub fn remap_diagnostic(&self, diagnostic: TextDiagnostic) -> TextDiagnostic {
        let span = diagnostic.span.as_ref().and_then(|span| self.map_span_to_glsl(span));
        let span = span.or_else(|| diagnostic.is_error().then(|| self.entry_span.clone()));
        let annotation_hint = self
            .annotation_hints
            .iter()
            .find(|(annotation, _)| Some(annotation) == span.as_ref() && diagnostic.is_error());
        let hint = annotation_hint.map(|(_, hint)| hint.clone()).or(diagnostic.hint);
        TextDiagnostic { span, hint, fix: None, ..diagnostic }
    }

    /// Restores the name that `control` has in the GLSL source.
    pub fn restore_control_name(control: &mut Control) {
        control.name = assemble::unescape_control_name(&control.name).into();
    }
}

/// The error for valid GLSL that WGSL can't express.
pub(super) fn create_untranslatable_error(notes: Vec<String>) -> TextDiagnostic {
    let error = TextDiagnostic::new_error(tr_static!(
        "this is valid GLSL, but marchpad can't run it",
        "これは正しい GLSL ですが、marchpad では実行できません"
    ));
    TextDiagnostic {
        notes,
        ..error.with_hint(tr_static!("Write this part another way.", "この部分を別の書き方にしてください。"))
    }
}

/// A shader that glslang has compiled, with some of its sliders lifted to variables.
struct SpirvCompilation<'a> {
    adapted: adapt::AdaptedShader<'a>,
    spirv: Vec<u32>,
}

impl<'a> SpirvCompilation<'a> {
    /// glslang folds constants, so each slider's literal is replaced first. `lifted` holds indices into `sliders`.
    fn new(
        text: &str,
        tokens: &[Token<'a>],
        images: &ImageSamplers,
        sliders: &[Constant],
        lifted: &[usize],
        params: &Params,
    ) -> Result<Self, TextDiagnostic> {
        let (mut replaced, mut rest, mut variables) = (Vec::new(), tokens, String::new());
        for (index, slider) in sliders.iter().enumerate() {
            let mut value = slider.format_value(slider.get_value(params));
            if lifted.contains(&index) {
                let (ty, name) = (items::format_glsl_type(slider.ty), format!("marchpad_slider{index}"));
                variables += &format!("{ty} {name}_value() {{ return {ty}(0); }} {ty} {name} = {name}_value();");
                value = if slider.is_numeric_toggle { format!("int({name})") } else { name };
            }
            let count_tokens_before =
                |end: usize| rest.partition_point(|token| token.span.as_ref().is_some_and(|span| span.start < end));
            replaced.extend_from_slice(&rest[..count_tokens_before(slider.literal_span.start)]);
            replaced.extend(tokens::synthesize_tokens(&slider.format_initializer(&value), Some(&slider.literal_span)));
            rest = &rest[count_tokens_before(slider.literal_span.end)..];
        }
        replaced.extend_from_slice(rest);

        let mut preprocessor = preprocess::Preprocessor::new()?;
        let mut expanded = preprocessor.process_tokens(&replaced)?;
        let is_entry = |token: &&Token| entry_point::ENTRY_POINT_NAMES.contains(&&*token.text);
        let has_macro_entry = expanded.iter().find(is_entry).is_none() && preprocessor.is_defined("mainImage");
        if has_macro_entry {
            let entry_span = tokens.iter().find(is_entry).and_then(|name| name.span.as_ref());
            let entry =
                tokens::synthesize_tokens(include_str!("../../../shaders/engine/glsl/macro_entry.glsl"), entry_span);
            expanded.extend(preprocessor.process_tokens(&entry)?);
        }
        preprocess::replace_line_macros(&mut expanded, text);
        let duplicate_error = entry_point::find_duplicate_entry(&expanded, text);
        let compiled = adapt::adapt_shader(expanded, &variables, images)
            .map(|adapted| adapt::AdaptedShader { has_main: adapted.has_main && !has_macro_entry, ..adapted })
            .and_then(|adapted| Ok(Self { spirv: frontend::to_spirv(&adapted.tokens, text)?, adapted }));
        compiled.map_err(|error| duplicate_error.unwrap_or(error))
    }
}

fn check_comments(tokens: &[Token]) -> Result<(), TextDiagnostic> {
    let comment_body = tokens.last().and_then(|last| Some((last.span.as_ref()?.start, last.text.strip_prefix("/*")?)));
    comment_body
        .filter(|(_, comment_body)| !comment_body.ends_with("*/"))
        .map_or(Ok(()), |(start, _)| Err(TextDiagnostic::new_unclosed_comment_error(start)))
}

/// Returns the literal constants, other than sliders, that an `@integrate` formula uses.
fn find_integral_constants(tokens: &[Token], annotations: &[Annotation], sliders: &[Constant]) -> Vec<Constant> {
    let formulas = annotations
        .iter()
        .filter(|annotation| annotation.get_name() == "integrate")
        .flat_map(|annotation| tokens::tokenize_code(annotation.text));
    let mut referenced_names: HashSet<_> = formulas.map(|token| token.text.into_owned()).collect();
    referenced_names.retain(|name| sliders.iter().all(|slider| slider.name != *name));
    let lines = tokens.split(|token| matches!(token.kind, TokenKind::Newline | TokenKind::Comment));
    let constants =
        lines.filter(|line| !referenced_names.is_empty() && line.get_text(0) != "uniform").filter_map(Constant::parse);
    constants.collect::<Vec<_>>().into_iter().filter(|constant| referenced_names.remove(&constant.name)).collect()
}
