//! Instruments `scene` to report each call, and the loop that makes it, to `engine/march_recorder.wgsl`.

use naga::{Block, Expression, Function, Literal, Module, Span, Statement};

use super::{CallGraph, emit_call, emit_expression, find_function, rewrite_statements};

/// The engine functions that the instrumentation calls: on return from `scene`, on loop entry, on each iteration, and
/// around each call that reaches `scene`.
pub(in crate::shader) const PROBE_FUNCTIONS: [&str; 4] =
    ["marchpad_on_scene_return", "marchpad_on_loop_entry", "marchpad_on_loop_iteration", "marchpad_on_scene_call"];

/// Does nothing unless [`PROBE_FUNCTIONS`] are linked.
pub(super) fn instrument_scene_calls(module: &mut Module) {
    let ([Some(on_return), Some(on_loop_entry), Some(on_iteration), Some(on_call)], Some(scene)) =
        (PROBE_FUNCTIONS.map(|name| find_function(module, name)), find_function(module, "scene"))
    else {
        return;
    };
    let Function { expressions, body, result, .. } = &mut module.functions[scene];
    let vector = result.as_ref().and_then(|result| match module.types[result.ty].inner {
        naga::TypeInner::Vector { size, .. } => Some((result.ty, size as u32)),
        _ => None,
    });
    let point = expressions.append(Expression::FunctionArgument(0), Span::UNDEFINED);
    rewrite_statements(body, &mut |mut statement, span, block| {
        match (&mut statement, vector) {
            (Statement::Return { value: Some(distance) }, None) => {
                *distance = emit_call(expressions, block, on_return, vec![point, *distance])
            }
            (Statement::Return { value: Some(base) }, Some((ty, length))) => {
                let extract_component =
                    |index| emit_expression(expressions, block, Expression::AccessIndex { base: *base, index });
                let mut components: Vec<_> = (0..length).map(extract_component).collect();
                components[0] = emit_call(expressions, block, on_return, vec![point, components[0]]);
                *base = emit_expression(expressions, block, Expression::Compose { ty, components });
            }
            _ => {}
        }
        block.push(statement, span);
    });

    let scene_callers = CallGraph::new(module, scene);
    let mut loop_count = 0;
    for (_, Function { expressions, body, .. }) in module.functions.iter_mut() {
        rewrite_statements(body, &mut |mut statement, span, block| {
            if let Statement::Loop { body, continuing, .. } = &mut statement
                && (scene_callers.reaches_target(body) || scene_callers.reaches_target(continuing))
            {
                loop_count += 1;
                let [id, no_loop_id] =
                    [loop_count, 0].map(|id| expressions.append(Expression::Literal(Literal::U32(id)), span));
                let create_call = |function, id| Statement::Call { function, arguments: vec![id], result: None };
                for loop_block in [&mut *body, continuing] {
                    rewrite_statements(loop_block, &mut |statement, span, block| {
                        // Inner loops are rewritten first, so their calls are already instrumented.
                        let is_instrumented = matches!(block.last(), Some(Statement::Call { function, arguments, .. }) if *function == on_call && arguments[0] != no_loop_id);
                        match scene_callers.calls_target(&statement) && !is_instrumented {
                            true => block.extend_block(Block::from_vec(vec![
                                create_call(on_call, id),
                                statement,
                                create_call(on_call, no_loop_id),
                            ])),
                            false => block.push(statement, span),
                        }
                    });
                }
                body.splice(..0, Block::from_vec(vec![create_call(on_iteration, id)]));
                block.push(create_call(on_loop_entry, id), span);
            }
            block.push(statement, span);
        });
    }
}
