//! Analyses and transforms on naga's IR, which are independent of the source language.

mod arrays;
mod calls;
mod division;
mod effects;
mod entry_point;
mod head_start;
mod instrumentation;
mod loop_chains;
mod loop_guard;
mod march;
mod nesting;
mod operands;
mod optimize;
mod pointers;
mod retry;
mod size;
mod storage_textures;
mod tables;
mod tanh;
mod usage;
pub(super) mod validate;
mod varyings;

use std::ops::Range;

pub use arrays::find_large_indexed_array;
use calls::CallGraph;
pub(super) use effects::find_scene_side_effects;
pub(super) use head_start::{START_MARCH, has_march_loop};
pub(super) use instrumentation::PROBE_FUNCTIONS;
pub use loop_chains::break_loop_chains;
pub(super) use loop_guard::ITERATION_COUNT;
pub use march::Marcher;
pub(super) use march::analyze_marcher;
use naga::{Block, Function, Handle, Module, Span, Statement};
pub use nesting::compute_branch_depth;
pub(super) use operands::{list_operands, list_statement_parts};
pub use optimize::{Optimizations, optimize_module};
pub use size::count_inlined_operations;
pub(super) use size::get_unbound_resource_hint;
pub use storage_textures::convert_scene_tables_to_storage;
pub use varyings::{VARYING_COUNT, convert_uniforms_to_varyings};

use super::{TextDiagnostic, source::linked::LinkedSource};

/// The name of the engine's entry point in every module.
const MAIN_ENTRY_POINT: &str = "marchpad_main";

/// Reduces `module` to one entry point, and checks the code that it reaches against the size and resource limits.
/// Inserts the automatic head start, if that is linked.
pub(super) fn link_entry_point(module: &mut Module, source: &LinkedSource) -> Result<(), TextDiagnostic> {
    entry_point::wrap_user_entry_point(module, source)?;
    size::check_module(module, source)?;
    head_start::insert_head_start(module);
    Ok(())
}

/// Runs [`link_entry_point`], inserts the instrumentation and loop guards, validates `module` and removes unreachable
/// code. Returns the spans of the user's loops.
pub(super) fn finalize_module(module: &mut Module, source: &LinkedSource) -> Result<Vec<Range<usize>>, TextDiagnostic> {
    link_entry_point(module, source)?;
    instrumentation::instrument_scene_calls(module);
    head_start::insert_scene_snapshot(module);
    retry::insert_retry_support(module);
    let loop_spans = loop_guard::insert_loop_guards(module, source);
    pointers::copy_partial_pointer_arguments(module);
    let mut info = validate::validate_module(module, source)?;
    if tanh::clamp_tanh_arguments(module, &info) {
        info = validate::validate_module(module, source)?;
    }
    division::hide_zero_divisors(module, &info);
    tables::share_constant_tables(module);
    naga::compact::compact(module, naga::compact::KeepUnused::No);
    Ok(loop_spans)
}

fn find_function(module: &Module, name: &str) -> Option<Handle<Function>> {
    module.functions.fetch_if(|function| function.name.as_deref() == Some(name))
}

/// `marchpad_pass`, and the index of its member `zero`, whose value a driver can't know.
fn find_opaque_zero(module: &Module) -> Option<(Handle<naga::GlobalVariable>, u32)> {
    let pass = module.global_variables.fetch_if(|global| global.name.as_deref() == Some("marchpad_pass"))?;
    let naga::TypeInner::Struct { members, .. } = &module.types[module.global_variables[pass].ty].inner else {
        return None;
    };
    Some((pass, members.iter().position(|member| member.name.as_deref() == Some("zero"))? as u32))
}

fn to_user_span(span: Span, source: &LinkedSource) -> Option<Range<usize>> {
    source.map_span_to_user(span.to_range()?)
}

/// Calls `visit` on every statement of a block, at any depth.
pub(super) fn visit_statements(block: &[Statement], visit: &mut impl FnMut(&Statement)) {
    for statement in block {
        visit(statement);
        list_inner_blocks(statement).into_iter().for_each(|inner| visit_statements(inner, visit));
    }
}

fn list_inner_blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => {
            vec![first, second]
        }
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

/// Rebuilds `block` at every depth, innermost first: `rewrite` pushes the replacement of each statement.
pub(super) fn rewrite_statements(block: &mut Block, rewrite: &mut impl FnMut(Statement, Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        match &mut statement {
            Statement::Block(inner) => rewrite_statements(inner, rewrite),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                rewrite_statements(first, rewrite);
                rewrite_statements(second, rewrite);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| rewrite_statements(&mut case.body, rewrite))
            }
            _ => {}
        }
        rewrite(statement, span, block);
    }
}

/// Appends `expression`, and emits it at the end of `block` if it is of a kind that needs that.
pub(super) fn emit_expression(
    expressions: &mut naga::Arena<naga::Expression>,
    block: &mut Block,
    expression: naga::Expression,
) -> Handle<naga::Expression> {
    let handle = expressions.append(expression, Span::UNDEFINED);
    if !expressions[handle].needs_pre_emit() {
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), Span::UNDEFINED);
    }
    handle
}

/// Emits whether the zero of [`find_opaque_zero`] equals `number`.
fn emit_zero_comparison(
    expressions: &mut naga::Arena<naga::Expression>,
    block: &mut Block,
    (pass, index): (Handle<naga::GlobalVariable>, u32),
    number: u32,
) -> Handle<naga::Expression> {
    let mut emit = |expression| emit_expression(expressions, block, expression);
    let base = emit(naga::Expression::GlobalVariable(pass));
    let pointer = emit(naga::Expression::AccessIndex { base, index });
    let left = emit(naga::Expression::Load { pointer });
    let right = emit(naga::Expression::Literal(naga::Literal::U32(number)));
    emit(naga::Expression::Binary { op: naga::BinaryOperator::Equal, left, right })
}

fn create_conditional_break(condition: Handle<naga::Expression>) -> Statement {
    Statement::If { condition, accept: Block::from_vec(vec![Statement::Break]), reject: Block::new() }
}

/// Appends a call to `function` to `block`, and returns the expression of its result.
fn emit_call(
    expressions: &mut naga::Arena<naga::Expression>,
    block: &mut Block,
    function: Handle<Function>,
    arguments: Vec<Handle<naga::Expression>>,
) -> Handle<naga::Expression> {
    let result = expressions.append(naga::Expression::CallResult(function), Span::UNDEFINED);
    block.push(Statement::Call { function, arguments, result: Some(result) }, Span::UNDEFINED);
    result
}
