//! The loop guard: all loops of a pixel share one iteration budget. `engine/loop_guard.wgsl` counts the iterations.

use std::ops::Range;

use naga::{Block, Expression, Literal, LocalVariable, Module, Span, Statement};

use super::{LinkedSource, create_conditional_break, emit_call, find_function, rewrite_statements, to_user_span};

pub(super) const COUNT_ITERATION: &str = "marchpad_count_iteration";
pub(in crate::shader) const ITERATION_COUNT: &str = "marchpad_iteration_count";

/// Starts each loop body with `if marchpad_count_iteration(..) { break; }`, and replaces each `discard` with an engine
/// call.
/// Returns the span of the keyword of each of the user's loops, ordered by loop id.
pub(super) fn insert_loop_guards(module: &mut Module, source: &LinkedSource) -> Vec<Range<usize>> {
    let find_engine_function =
        |name| find_function(module, name).expect("the linker always links the functions of engine/loop_guard.wgsl");
    let (count_iteration, discard) = (find_engine_function(COUNT_ITERATION), find_engine_function("marchpad_discard"));
    let driver_limit_check = find_function(module, "marchpad_has_hit_driver_limit");
    let u32_type = module.functions[count_iteration].arguments[0].ty;
    let mut loop_spans = Vec::new();

    for (_, function) in module.functions.iter_mut().filter(|(handle, _)| Some(*handle) != driver_limit_check) {
        let (expressions, locals) = (&mut function.expressions, &mut function.local_variables);
        rewrite_statements(&mut function.body, &mut |statement, span, block| match statement {
            Statement::Kill => {
                block.push(Statement::Call { function: discard, arguments: Vec::new(), result: None }, span)
            }
            Statement::Loop { mut body, continuing, break_if } => {
                let keyword = to_user_span(Span::new(get_span_start(span), get_span_start(span) + 1), source);
                let id = keyword.map_or(0, |keyword| {
                    loop_spans.push(keyword);
                    loop_spans.len() as u32
                });
                let counter = locals.append(LocalVariable { name: None, ty: u32_type, init: None }, span);
                let counter = expressions.append(Expression::LocalVariable(counter), span);
                let [id, zero] =
                    [id, 0].map(|number| expressions.append(Expression::Literal(Literal::U32(number)), span));

                let mut guarded = Block::new();
                let is_exhausted = emit_call(expressions, &mut guarded, count_iteration, vec![id, counter]);
                guarded.push(create_conditional_break(is_exhausted), span);
                guarded.append(&mut body);
                block.push(Statement::Store { pointer: counter, value: zero }, span);
                block.push(Statement::Loop { body: guarded, continuing, break_if }, span);
            }
            other => block.push(other, span),
        });
    }
    loop_spans
}

fn get_span_start(span: Span) -> u32 {
    span.to_range().map_or(0, |range| range.start as u32)
}
