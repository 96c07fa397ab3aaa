//! Rewrites what naga accepts but the WGSL specification forbids, so that Tint, the compiler of Chromium, accepts an
//! export too. Each pass keeps the meaning that marchpad gives the text, and leaves conforming code as it is.

mod aliasing;
mod arguments;
mod constants;
mod control_flow;
mod directives;
mod operators;

use std::ops::Range;

use naga::{Function, Module, valid::FunctionInfo};

use crate::shader::{
    Diagnostic, Edit, apply_edits,
    compile::{returns, segment::parse_wgsl},
    ir::validate::create_validator,
    source::syntax::Syntax,
};

/// In order: each may create work for a later one.
const TOKEN_PASSES: [fn(&Syntax) -> Vec<Edit>; 8] = [
    directives::remove_unused_annotations,
    directives::disable_uniformity_analysis,
    constants::fold_undefined_powers,
    operators::flatten_left_nesting,
    operators::add_parentheses,
    control_flow::split_else_chains,
    control_flow::add_loop_exits,
    control_flow::add_final_returns,
];

/// Returns `text` as conforming WGSL that naga has validated.
pub(super) fn make_conforming(text: String) -> Result<String, Diagnostic> {
    let mut syntax = TOKEN_PASSES.iter().fold(Syntax::new(text), |syntax, pass| match pass(&syntax) {
        edits if edits.is_empty() => syntax,
        edits => Syntax::new(apply_unsorted_edits(&syntax, edits)),
    });
    let (module, info) = validate_text(&syntax.text).or_else(|_| {
        syntax = Syntax::new(apply_unsorted_edits(&syntax, constants::fold_for_naga(&syntax)));
        validate_text(&syntax.text)
    })?;
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate().map(|(i, entry)| (&entry.function, info.get_entry_point(i)));
    let parsed = ParsedText { syntax: &syntax, module: &module, functions: functions.chain(entries).collect() };

    let edits = [arguments::defer_invalid_constants(&parsed), aliasing::copy_aliased_arguments(&parsed)?].concat();
    if edits.is_empty() {
        return Ok(syntax.text.to_string());
    }
    let text = apply_unsorted_edits(&syntax, edits);
    validate_text(&text)?;
    Ok(text)
}

/// A source with its validated naga module.
struct ParsedText<'a> {
    syntax: &'a Syntax,
    module: &'a Module,
    /// The functions by handle index, then the entry points.
    functions: Vec<(&'a Function, &'a FunctionInfo)>,
}

impl ParsedText<'_> {
    /// Returns the name token and the argument token ranges of the call that starts at `span`.
    fn find_call(&self, span: naga::Span) -> Option<(usize, Vec<Range<usize>>)> {
        let (syntax, start) = (self.syntax, span.to_range()?.start);
        let name = syntax.tokens.partition_point(|token| token.span.start < start);
        let open = (name..syntax.tokens.len()).find(|&token| syntax.get_text(token) == "(")?;
        Some((name, syntax.split_arguments(open)))
    }
}

fn validate_text(text: &str) -> Result<(Module, naga::valid::ModuleInfo), Diagnostic> {
    let mut module = parse_wgsl(text).map_err(|error| create_error(error.emit_to_string(text)))?;
    returns::complete_unreachable_returns(&mut module);
    let info = create_validator().validate(&module).map_err(|error| create_error(error.emit_to_string(text)))?;
    Ok((module, info))
}

fn create_error(cause: String) -> Diagnostic {
    Diagnostic {
        notes: vec![cause],
        ..Diagnostic::new_error(tr_static!(
            "this shader runs in marchpad, but would not as a file of its own",
            "このシェーダーは marchpad では動きますが、単独のファイルにすると動きません"
        ))
    }
}

/// Insertions at one offset keep their order, and precede a replacement that starts there.
fn apply_unsorted_edits(syntax: &Syntax, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    apply_edits(&syntax.text, &edits)
}

fn insert_before(syntax: &Syntax, token: usize, text: impl Into<String>) -> Edit {
    let offset = syntax.get_token_span(token).start;
    (offset..offset, text.into())
}

fn insert_after(syntax: &Syntax, token: usize, text: impl Into<String>) -> Edit {
    let offset = syntax.get_token_span(token).end;
    (offset..offset, text.into())
}
