//! Parses WGSL in time that is linear in the length of its functions.
//!
//! naga's front end is quadratic in the expressions of one function: `Typifier::grow` skips from the first expression
//! each time. So a long function is split into segments, which are parsed as separate functions and merged on the IR.
//! The result is the module that naga would produce, with the same spans, plus unused empty functions.

mod merge;
mod plan;
mod source;

use std::collections::HashMap;

use naga::{
    Function, Module,
    common::wgsl::TypeContext,
    front::{
        Typifier,
        wgsl::{ParseError, parse_str},
    },
};
use plan::{LongFunction, Plan};
use source::SegmentSource;

use crate::shader::source::syntax::Syntax;

/// naga takes about 0.1 s for a function of this many tokens.
const MAX_FUNCTION_TOKENS: usize = 32_768;
const SEGMENT_TOKENS: usize = 4096;

/// The WGSL type of each local that one segment declares and another uses, by the token of its name.
type LocalTypes = HashMap<usize, String>;

/// A replacement for [`parse_str`]. Any error comes from calling that function on the unmodified `text`.
pub(in crate::shader) fn parse_wgsl(text: &str) -> Result<Module, ParseError> {
    let may_have_long_function = text.len() > 2 * MAX_FUNCTION_TOKENS;
    let module = may_have_long_function.then(|| parse_in_segments(text, MAX_FUNCTION_TOKENS, SEGMENT_TOKENS));
    module.flatten().map_or_else(|| parse_str(text), Ok)
}

/// Returns `None` if no function is long, if `text` has an error, or if a local can't be passed between segments.
fn parse_in_segments(text: &str, max_function_tokens: usize, segment_tokens: usize) -> Option<Module> {
    let syntax = Syntax::new(text);
    let plan = Plan::new(&syntax, max_function_tokens, segment_tokens)?;
    let types = infer_local_types(&plan)?;

    let mut combined = source::write_without_long_bodies(&plan)?;
    let sources: Vec<_> = (0..plan.segments.len())
        .map(|index| SegmentSource::append_to(&plan, index, &types, &mut combined))
        .collect::<Option<_>>()?;
    let mut module = parse_str(&combined).ok()?;
    let handles: HashMap<_, _> =
        module.functions.iter().filter_map(|(handle, function)| Some((function.name.clone()?, handle))).collect();
    let mut take_function = |name: &str| Some(std::mem::take(&mut module.functions[*handles.get(name)?]));
    for index in 0..plan.functions.len() {
        take_function(&source::get_dispatcher_name(index))?;
    }
    let segments: Vec<_> =
        sources.into_iter().map(|source| Some((take_function(&source.name)?, source))).collect::<Option<_>>()?;
    for long_function in &plan.functions {
        merge::join_segments(&plan, long_function, &segments, find_function(&mut module, long_function)?)?;
    }
    Some(module)
}

/// Parses, in order, each segment that exports a local, together with the module's declarations without their bodies.
fn infer_local_types(plan: &Plan) -> Option<LocalTypes> {
    let (declarations, mut types) = (source::write_declarations(plan.syntax), LocalTypes::new());
    let mut module = parse_str(&declarations).ok()?;
    for long_function in &plan.functions {
        let arguments = find_function(&mut module, long_function)?.arguments.clone();
        let names = arguments.iter().map(|argument| module.to_ctx().type_to_string(argument.ty));
        types.extend(long_function.parameters.iter().copied().zip(names));
    }
    for index in (0..plan.segments.len()).filter(|&index| plan.segments[index].has_exports()) {
        let mut text = declarations.clone();
        let source = SegmentSource::append_to(plan, index, &types, &mut text)?;
        let module = parse_str(&text).ok()?;
        let (_, function) =
            module.functions.iter().find(|(_, function)| function.name.as_ref() == Some(&source.name))?;
        let context = naga::proc::ResolveContext::with_locals(&module, &function.local_variables, &function.arguments);
        let mut typifier = Typifier::new();
        typifier.grow(function.expressions.iter().next_back()?.0, &function.expressions, &context).ok()?;
        for (name, expression) in source.list_exports(function) {
            let type_name = match function.expressions[expression] {
                naga::Expression::LocalVariable(variable) if plan.get_keyword(name) == "var" => {
                    module.to_ctx().type_to_string(function.local_variables[variable].ty)
                }
                _ => module.to_ctx().type_resolution_to_string(&typifier[expression]),
            };
            types.insert(name, type_name);
        }
    }
    Some(types)
}

fn find_function<'a>(module: &'a mut Module, long_function: &LongFunction) -> Option<&'a mut Function> {
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    let mut functions = module.functions.iter_mut().map(|(_, function)| function).chain(entries);
    functions.find(|function| function.name.as_deref() == Some(long_function.name))
}

#[cfg(test)]
mod tests;
