//! Generates the WGSL that is parsed instead of a long function.
//!
//! A segment's imports are the outer locals that it uses. Its exports are its own locals that other segments use.
//!
//! The generated code relies on naga's front end leaving `return` types and argument counts to the validator.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use naga::{Expression, Function, Handle, Span, Statement};

use super::{LocalTypes, plan::Plan};
use crate::shader::{apply_edits, ir::visit_statements, source::syntax::Syntax};

/// A segment as a function: `fn name(imported lets) -> Result { imported vars and consts { segment } return; }`.
///
/// Each nested block, and the end of the segment, has a marker: a block with one `return` for each local that is
/// exported there. That `return` identifies the expression of the local in the IR.
pub(super) struct SegmentSource {
    pub name: String,
    /// The name tokens of the imports that are its parameters, and of those that are its first variables.
    pub parameters: Vec<usize>,
    pub variables: Vec<usize>,
    /// By the offset of each marker: the index of its nested block, or the block count for the end of the segment.
    pub markers: HashMap<usize, usize>,
    /// By the offset of each `return` in a marker: the name token of its local.
    exports: HashMap<usize, usize>,
    /// Each byte range that was copied from the original text, with its offset there.
    copied_ranges: Vec<(Range<usize>, usize)>,
}

impl SegmentSource {
    /// Appends segment `index` to `text`. Returns `None` if its imports would shadow one another or a global.
    pub fn append_to(plan: &Plan, index: usize, types: &LocalTypes, text: &mut String) -> Option<Self> {
        let (syntax, segment) = (plan.syntax, &plan.segments[index]);
        let list_imports =
            |keyword| segment.imports.iter().copied().filter(move |&name| plan.get_keyword(name) == keyword);
        let constants: Vec<_> = list_imports("const").map(|name| name - 1..syntax.find_statement_end(name)).collect();
        if has_name_conflict(plan, index, &constants) {
            return None;
        }
        let mut source = Self {
            name: get_segment_name(index),
            parameters: list_imports("let").collect(),
            variables: list_imports("var").collect(),
            markers: HashMap::new(),
            exports: HashMap::new(),
            copied_ranges: Vec::new(),
        };
        let format_declarations = |names: &[usize], prefix: &str, suffix: &str| -> Option<String> {
            names
                .iter()
                .map(|name| Some(format!("{prefix}{}: {}{suffix}", syntax.get_text(*name), types.get(name)?)))
                .collect()
        };
        let (parameters, variables) =
            (format_declarations(&source.parameters, "", ",")?, format_declarations(&source.variables, "var ", ";")?);
        let result = syntax.get_source_text(segment.result.clone());
        *text += &format!("\nfn {}({parameters}) {result} {{ {variables}", source.name);
        constants.into_iter().for_each(|tokens| source.copy_tokens(syntax, tokens, text));
        // Inside a loop, naga initializes a variable at each iteration.
        *text += if segment.is_in_loop { "loop {" } else { "{" };
        let exports = segment.nested_blocks.iter().map(|nested_block| &nested_block.exports).chain([&segment.exports]);
        for (marker_index, (tokens, exports)) in segment.list_own_ranges().zip(exports).enumerate() {
            source.copy_tokens(syntax, tokens, text);
            source.markers.insert(text.len(), marker_index);
            *text += "{";
            for &name in exports {
                source.exports.insert(text.len(), name);
                *text += &format!(
                    "return {}{};",
                    if plan.get_keyword(name) == "var" { "&" } else { " " },
                    syntax.get_text(name)
                );
            }
            *text += "}";
        }
        *text += "} return; }";
        Some(source)
    }

    fn copy_tokens(&mut self, syntax: &Syntax, tokens: Range<usize>, text: &mut String) {
        let original = syntax.get_span(tokens);
        self.copied_ranges.push((text.len()..text.len() + original.len(), original.start));
        *text += &syntax.text[original];
    }

    /// Maps a `span` in this function to the original text.
    pub fn map_span(&self, span: Span) -> Span {
        let map_offset = |offset: usize| {
            let (copy, original) =
                self.copied_ranges.get(self.copied_ranges.partition_point(|(copy, _)| copy.end < offset))?;
            Some(original + offset.checked_sub(copy.start)?)
        };
        let mapped = span.to_range().and_then(|range| Some(map_offset(range.start)?..map_offset(range.end)?));
        mapped.map_or(Span::UNDEFINED, Span::from)
    }

    /// Lists the name token and the expression of each exported local. `function` is the IR of this source.
    pub fn list_exports(&self, function: &Function) -> Vec<(usize, Handle<Expression>)> {
        let mut exports = Vec::new();
        visit_statements(&function.body, &mut |statement| {
            let Statement::Block(block) = statement else { return };
            exports.extend(block.span_iter().filter_map(|(statement, span)| match *statement {
                Statement::Return { value } => Some((*self.exports.get(&span.to_range()?.start)?, value?)),
                _ => None,
            }));
        });
        exports
    }
}

fn get_segment_name(index: usize) -> String {
    format!("marchpad_segment_{index}")
}

/// Whether two names conflict because all imports share one scope, whereas their declarations were in several.
fn has_name_conflict(plan: &Plan, index: usize, constants: &[Range<usize>]) -> bool {
    let (syntax, imports) = (plan.syntax, &plan.segments[index].imports);
    let names: HashSet<_> = imports.iter().map(|&name| syntax.get_text(name)).collect();
    let is_global = |token: &usize| syntax.is_reference(*token) && !plan.is_local(*token);
    let mut globals = constants.iter().cloned().flatten().filter(is_global);
    names.len() < imports.len() || globals.any(|token| names.contains(syntax.get_text(token)))
}

/// Returns the text with the body of every function removed.
pub(super) fn write_declarations(syntax: &Syntax) -> String {
    let functions = syntax.items.iter().filter(|item| syntax.get_keyword(item) == "fn");
    let edits: Vec<_> = functions
        .filter_map(|item| Some((syntax.get_span(syntax.find_body_start(item)?..item.tokens.end), "{}".into())))
        .collect();
    apply_edits(&syntax.text, &edits)
}

/// Returns the text with each long body replaced by calls to its segments, padded to preserve all offsets. The calls
/// make naga order the function after its dependencies, and detect recursion.
pub(super) fn write_without_long_bodies(plan: &Plan) -> Option<String> {
    let mut edits = Vec::new();
    let mut dispatchers = String::new();
    for (index, function) in plan.functions.iter().enumerate() {
        let (span, call) = (plan.syntax.get_span(function.body.tokens.clone()), get_dispatcher_name(index) + "();");
        let padding = " ".repeat(span.len().checked_sub(call.len())?);
        edits.push((span, call + &padding));
        let calls: String = function.segment_indices.clone().map(|index| get_segment_name(index) + "();").collect();
        dispatchers += &format!("\nfn {}() {{ {calls} }}", get_dispatcher_name(index));
    }
    Some(apply_edits(&plan.syntax.text, &edits) + &dispatchers)
}

/// Returns the name of the function that calls the segments of long function `index`.
pub(super) fn get_dispatcher_name(index: usize) -> String {
    format!("marchpad_body_{index}")
}
