//! Compiles a [`SourceSet`] to a [`Program`]: runs each stage in order, and collects the results.

pub(super) mod constant;
pub(super) mod library_copies;
pub(super) mod lift;
mod limit_checks;
pub(super) mod link;
pub(super) mod normalize;
pub(super) mod program;
pub(super) mod returns;
pub(super) mod segment;
pub(super) mod validate;

use std::sync::Arc;

use self::{
    constant::Constants,
    lift::{Lifting, ModuleFacts},
    program::build::TrialCache,
};
use super::{
    Diagnostic, EntryPointKind, Params, PrePassDisabledReason, Program, SceneDimension, SourceSet, TextDiagnostic,
    diagnostics::hints,
    glsl::{self, Translation},
    interface::{
        annotation::{self, Annotations},
        entry_point,
        image::{self, BoundResource, Resource},
    },
    ir, limits,
    source::{joined::JoinedSource, syntax::Syntax},
};

/// Compiles `sources`, or a reference to a text as one unnamed file. On failure, the diagnostics contain at least one
/// error, and errors come first.
pub fn compile(sources: impl Into<SourceSet>) -> Result<Program, Vec<Diagnostic>> {
    compile_incrementally(&sources.into(), &[])
}

/// Like [`compile`], but reuses the lifting results of one of `previous_programs` that differs only in its literals.
pub fn compile_incrementally(sources: &SourceSet, previous_programs: &[&Program]) -> Result<Program, Vec<Diagnostic>> {
    validate::catch_panic(|| compile_or_panic(sources, previous_programs)).map_err(|error| vec![error])?
}

fn compile_or_panic(sources: &SourceSet, previous_programs: &[&Program]) -> Result<Program, Vec<Diagnostic>> {
    limit_checks::check_length(sources).map_err(|error| vec![error])?;
    let is_glsl = glsl::is_glsl(sources.get_main_text());
    let source = if is_glsl { JoinedSource::from_glsl(sources) } else { JoinedSource::from_wgsl(sources) };
    let result = if is_glsl {
        compile_glsl(&source, &Params::new(), &[], previous_programs)
    } else {
        compile_wgsl(&source, previous_programs)
    };
    result.map_err(|errors| errors.into_iter().map(|error| source.resolve_diagnostic(error)).collect())
}

fn compile_wgsl(source: &JoinedSource, previous_programs: &[&Program]) -> Result<Program, Vec<TextDiagnostic>> {
    let syntax = library_copies::unbind_library_copies(source.parse_syntax());
    limit_checks::check_limits(&syntax).map_err(|error| vec![error])?;
    if let Some(start) = syntax.find_unclosed_comment() {
        return Err(vec![TextDiagnostic::new_unclosed_comment_error(start)]);
    }
    let validated = validate_source(&syntax).map_err(|error| vec![hints::add_hint(&syntax, error)])?;
    let warnings = hints::collect_warnings(&syntax).collect();
    let mut program = assemble_program(source, None, syntax, validated, previous_programs)?;
    let annotation_warnings = std::mem::take(&mut program.annotations.diagnostics);
    set_warnings(&mut program, [annotation_warnings, warnings].concat());
    Ok(program)
}

/// `params` affect only the controls that GLSL needs as constants, and those in `folded_controls`.
pub(super) fn compile_glsl(
    source: &JoinedSource,
    params: &Params,
    folded_controls: &[&str],
    previous_programs: &[&Program],
) -> Result<Program, Vec<TextDiagnostic>> {
    let translation = Translation::new(&source.text, params, folded_controls).map_err(|error| vec![error])?;
    let translation = Arc::new(translation);
    let remap_diagnostics = |diagnostics: Vec<TextDiagnostic>| {
        diagnostics.into_iter().map(|diagnostic| translation.remap_diagnostic(diagnostic)).collect::<Vec<_>>()
    };
    let syntax = Syntax::new(translation.get_wgsl());
    limit_checks::check_sizes(&syntax).map_err(|error| remap_diagnostics(vec![error]))?;
    let validated = validate_source(&syntax).map_err(|error| {
        remap_diagnostics(vec![
            glsl::create_untranslatable_error([vec![error.message], error.notes].concat()).with_span(error.span),
        ])
    })?;
    let mut program = assemble_program(source, Some(translation.clone()), syntax, validated, previous_programs)
        .map_err(remap_diagnostics)?;

    let warnings = remap_diagnostics(std::mem::take(&mut program.annotations.diagnostics));
    set_warnings(&mut program, [warnings, translation.warnings.clone()].concat());
    program.annotations.controls.iter_mut().for_each(Translation::restore_control_name);
    if !translation.baked_params.is_empty() {
        program.lifting.bake_numbers(&source.text);
        program.trial_cache.clear_number_slots();
    }
    Ok(program)
}

fn assemble_program(
    source: &JoinedSource,
    glsl: Option<Arc<Translation>>,
    syntax: Syntax,
    validated: ValidatedSource,
    previous_programs: &[&Program],
) -> Result<Program, Vec<TextDiagnostic>> {
    let ValidatedSource {
        entry_point_kind,
        pre_pass_disabled_reason,
        has_march_loop,
        mut annotations,
        constants,
        facts,
        bindings,
    } = validated;
    let images = annotation::parse_images(&syntax, &bindings).map_err(|error| vec![error])?;
    if annotations.diagnostics.iter().any(TextDiagnostic::is_error) {
        annotations.diagnostics.sort_by_key(|diagnostic| !diagnostic.is_error());
        return Err(annotations.diagnostics);
    }

    let linked_items = link::resolve_items(&syntax, entry_point_kind, &["color_pass"], link::list_root_items(&syntax));
    let user_items = linked_items.user_items.iter().map(|&index| (&syntax, &syntax.items[index]));
    let items: Vec<_> = user_items.chain(linked_items.library_items.iter().copied()).collect();
    let reads_member =
        |member| items.iter().any(|(file, item)| item.tokens.clone().any(|i| reads_frame_member(file, i, member)));
    let has_feedback = bindings.iter().any(|bound| bound.resource == Resource::PreviousFrame)
        && items.iter().any(|(file, item)| file.get_name(item) == image::PREVIOUS_FRAME_VARIABLE);
    let scene_has_state = pre_pass_disabled_reason == Some(PrePassDisabledReason::SideEffects);
    let scene_dimension = SceneDimension::from_syntax(&syntax);
    let calls_head_start = linked_items.library_items.iter().any(|(file, item)| file.get_name(item) == "head_start");
    let has_automatic_head_start = !calls_head_start && has_march_loop && scene_dimension == Some(SceneDimension::D3);
    let pre_pass_disabled_reason = match calls_head_start {
        _ if has_automatic_head_start => None,
        true if entry_point::check_hook(&syntax, "scene", EntryPointKind::Sdf3d).is_ok() => pre_pass_disabled_reason,
        // A translated `scene` has state even if it only reads a uniform.
        _ => pre_pass_disabled_reason.filter(|_| glsl.is_none()).or(Some(PrePassDisabledReason::NoHeadStart)),
    };
    let lifting = Lifting::new(&syntax, entry_point_kind, &linked_items.user_items, &annotations, constants, facts)
        .map_err(|error| vec![error])?;
    let mut program = Program {
        source: source.clone(),
        warnings: Vec::new(),
        images,
        resources: bindings.iter().map(|bound| (bound.binding, bound.resource)).collect(),
        has_feedback,
        scene_dimension,
        has_automatic_head_start,
        scene_has_state,
        reads_time: has_feedback || reads_member("time") || reads_member("count"),
        reads_mouse: reads_member("mouse"),
        pre_pass_disabled_reason: pre_pass_disabled_reason.or(has_feedback.then_some(PrePassDisabledReason::Feedback)),
        trial_cache: TrialCache::new(lifting.structure_hash, previous_programs),
        lifting,
        reachable_items: linked_items.user_items,
        syntax,
        glsl,
        marcher_cache: Default::default(),
        entry_point_kind,
        annotations,
    };
    program.find_liftable_controls().map_err(|error| vec![error])?;
    Ok(program)
}

/// The results of validating a source with naga.
struct ValidatedSource {
    entry_point_kind: EntryPointKind,
    pre_pass_disabled_reason: Option<PrePassDisabledReason>,
    has_march_loop: bool,
    annotations: Annotations,
    constants: Constants,
    facts: ModuleFacts,
    bindings: Vec<BoundResource>,
}

/// Validates the user's whole source, including unreachable items, followed by the library items that it uses.
fn validate_source(syntax: &Syntax) -> Result<ValidatedSource, TextDiagnostic> {
    let entry_point_kind = EntryPointKind::from_syntax(syntax);
    let linked_items = link::resolve_items(
        syntax,
        entry_point_kind.unwrap_or(EntryPointKind::Fragment),
        &["color_pass"],
        0..syntax.items.len(),
    );
    let annotations = annotation::parse_annotations(syntax);
    let mut constants = Constants::new(syntax, &annotations.list_input_items());
    let mut source = constants.fold_text(syntax);
    let user_text_end = source.text.len();
    source.push_library_items(linked_items.library_items.iter());

    let validated = validate::parse_source(&source).and_then(|module| {
        Ok((image::collect_bindings(&module, &source)?, ir::validate::validate_module(&module, &source)?, module))
    });
    let (bindings, info, mut module) = match (validated, linked_items.hook_error) {
        (Ok(_), Some(hook_error)) => return Err(hook_error),
        (Ok(validated), None) => validated,
        (Err(error), _) if error.span.is_some() => return Err(error),
        (Err(error), hook_error) => {
            // An unclosed bracket makes naga parse on into the library code, so parse the user's text alone.
            source.text.truncate(user_text_end);
            let end_of_input_error = validate::parse_source(&source).err().filter(|error| error.span.is_none());
            let last = syntax.tokens.len().saturating_sub(1);
            return Err(end_of_input_error
                .map(|error| error.with_span(syntax.get_token_span(last)))
                .or(hook_error)
                .unwrap_or(error));
        }
    };
    let entry_point_kind = entry_point_kind.ok_or_else(|| entry_point::create_missing_entry_error(syntax))?;
    let pre_pass_disabled_reason = ir::find_scene_side_effects(&module, &info);
    ir::link_entry_point(&mut module, &source)?;
    let facts = ModuleFacts::new(&module, &source, &mut constants, annotations.integrals.len());
    let has_march_loop = ir::has_march_loop(&module);
    Ok(ValidatedSource {
        entry_point_kind,
        pre_pass_disabled_reason,
        has_march_loop,
        annotations,
        constants,
        facts,
        bindings,
    })
}

/// Whether `token` is a use of `frame` that can read `member`.
fn reads_frame_member(syntax: &Syntax, token: usize, member: &str) -> bool {
    syntax.get_text(token) == "frame"
        && match syntax.get_text(token + 1) {
            "." => syntax.get_text(token + 2) == member,
            next => next != ":",
        }
}

/// `warnings` refer to the joined source, not to a translation.
fn set_warnings(program: &mut Program, mut warnings: Vec<TextDiagnostic>) {
    warnings.sort_by_key(|warning| warning.span.as_ref().map(|span| span.start));
    warnings.truncate(limits::MAX_WARNINGS);
    program.warnings = warnings.into_iter().map(|warning| program.source.resolve_diagnostic(warning)).collect();
}
