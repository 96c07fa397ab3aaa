//! Copies the IR of parsed segments into their function.

use std::collections::HashMap;

use naga::{Block, Expression, Function, Handle, LocalVariable, Statement};

use super::{
    plan::{LongFunction, NestedBlock, Plan},
    source::SegmentSource,
};
use crate::shader::ir::{list_operands, list_statement_parts};

/// Replaces the body of `target`. `segments` are in the plan's order. Returns `None` for IR that marchpad does not
/// support.
pub(super) fn join_segments(
    plan: &Plan,
    long_function: &LongFunction,
    segments: &[(Function, SegmentSource)],
    target: &mut Function,
) -> Option<()> {
    // The only expressions of the placeholder body are the parameters, which are named expressions.
    let parameters = target.expressions.iter().filter_map(|(handle, expression)| match *expression {
        Expression::FunctionArgument(index) => Some((long_function.parameters[index as usize], handle)),
        _ => None,
    });
    let mut merger = Merger { plan, segments, locals: parameters.collect(), target };
    let mut body = Block::new();
    merger.append_nested_block(&long_function.body, &mut body)?;
    naga::proc::ensure_block_returns(&mut body);
    target.body = body;
    Some(())
}

struct Merger<'a> {
    plan: &'a Plan<'a>,
    segments: &'a [(Function, SegmentSource)],
    target: &'a mut Function,
    /// The expression in `target` of each exported local, by the token of its name.
    locals: HashMap<usize, Handle<Expression>>,
}

impl Merger<'_> {
    fn append_nested_block(&mut self, nested_block: &NestedBlock, output: &mut Block) -> Option<()> {
        for &index in &nested_block.segments {
            let handles = self.copy_expressions(index)?;
            let mut body = self.segments[index].0.body.clone();
            // The last two statements are the block around the segment, and `return`. Imported constants precede them.
            let wrapper_index = body.len().checked_sub(2)?;
            let (Statement::Block(inner) | Statement::Loop { body: inner, .. }) = &mut body[wrapper_index] else {
                return None;
            };
            let inner = std::mem::take(inner);
            body.splice(wrapper_index.., inner);
            output.extend_block(self.map_block(index, body, &handles)?);
        }
        Some(())
    }

    /// Copies the expressions and variables of segment `index`. Returns the new handle of each expression.
    fn copy_expressions(&mut self, index: usize) -> Option<Vec<Handle<Expression>>> {
        let (function, source) = &self.segments[index];
        let (mut handles, mut variables) = (Vec::new(), HashMap::new());
        let own_variables = || function.local_variables.iter().skip(source.variables.len());
        for (handle, variable) in own_variables() {
            let span = source.map_span(function.local_variables.get_span(handle));
            variables.insert(
                handle,
                self.target.local_variables.append(LocalVariable { init: None, ..variable.clone() }, span),
            );
        }
        for (handle, expression) in function.expressions.iter() {
            let (mut expression, span) = (expression.clone(), source.map_span(function.expressions.get_span(handle)));
            let import = match &mut expression {
                Expression::FunctionArgument(index) => source.parameters.get(*index as usize),
                Expression::LocalVariable(variable) if variables.contains_key(variable) => {
                    *variable = variables[variable];
                    None
                }
                Expression::LocalVariable(variable) => source.variables.get(variable.index()),
                other => {
                    list_operands(other)?.into_iter().for_each(|operand| *operand = handles[operand.index()]);
                    None
                }
            };
            handles.push(match import {
                Some(name) => *self.locals.get(name)?,
                None => self.target.expressions.append(expression, span),
            });
        }
        for (handle, variable) in own_variables() {
            self.target.local_variables[variables[&handle]].init = variable.init.map(|init| handles[init.index()]);
        }
        let names = function.named_expressions.iter().map(|(handle, name)| (handles[handle.index()], name.clone()));
        self.target.named_expressions.extend(names);
        let exports = source.list_exports(function).into_iter();
        self.locals.extend(exports.map(|(name, expression)| (name, handles[expression.index()])));
        Some(handles)
    }

    /// Maps a `block` of segment `index` into the target, with each marker replaced by its nested block.
    fn map_block(&mut self, index: usize, block: Block, handles: &[Handle<Expression>]) -> Option<Block> {
        let (plan, source, mut output) = (self.plan, &self.segments[index].1, Block::new());
        let map_handle = |handle: &mut Handle<Expression>| *handle = handles[handle.index()];
        for (mut statement, span) in block.span_into_iter() {
            if let Some(&marker) = span.to_range().and_then(|range| source.markers.get(&range.start)) {
                if let Some(nested_block) = plan.segments[index].nested_blocks.get(marker) {
                    self.append_nested_block(nested_block, &mut output)?;
                }
                continue;
            }
            let (operands, blocks): (Vec<_>, Vec<_>) = match &mut statement {
                Statement::Emit(range) => {
                    let Some((first, last)) = range.first_and_last() else { continue };
                    *range = naga::Range::new_from_bounds(handles[first.index()], handles[last.index()]);
                    Default::default()
                }
                other => list_statement_parts(other)?,
            };
            operands.into_iter().for_each(map_handle);
            for inner in blocks {
                *inner = self.map_block(index, std::mem::take(inner), handles)?;
            }
            output.push(statement, source.map_span(span));
        }
        Some(output)
    }
}
