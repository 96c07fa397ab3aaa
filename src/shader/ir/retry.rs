//! Lets `engine/head_start.wgsl` render a pixel again without the pre-pass if its marcher might reach the step limit.

use naga::{AddressSpace, BinaryOperator, Block, Constant, Expression, Function, Literal, Module, Span, Statement};

use super::{CallGraph, emit_expression, find_function, rewrite_statements};

/// Does nothing unless `engine/head_start.wgsl` is linked.
pub(super) fn insert_retry_support(module: &mut Module) {
    count_march_steps(module);
    reset_private_variables(module);
}

/// Makes each loop that calls `scene` take `marchpad_step_cost` when it is entered, leaving 0 for later loops, and
/// subtract that from `marchpad_spare_steps` in each iteration.
fn count_march_steps(module: &mut Module) {
    let find_global = |name| module.global_variables.fetch_if(|global| global.name.as_deref() == Some(name));
    let (Some(step_cost), Some(spare_steps), Some(scene)) =
        (find_global("marchpad_step_cost"), find_global("marchpad_spare_steps"), find_function(module, "scene"))
    else {
        return;
    };
    let scene_callers = CallGraph::new(module, scene);
    for (_, Function { expressions, body, .. }) in module.functions.iter_mut() {
        rewrite_statements(body, &mut |mut statement, span, block| {
            if let Statement::Loop { body, continuing, .. } = &mut statement
                && (scene_callers.reaches_target(body) || scene_callers.reaches_target(continuing))
            {
                let [step_cost, spare_steps] =
                    [step_cost, spare_steps].map(|global| expressions.append(Expression::GlobalVariable(global), span));
                let zero = expressions.append(Expression::Literal(Literal::I32(0)), span);
                let right = emit_expression(expressions, block, Expression::Load { pointer: step_cost });
                block.push(Statement::Store { pointer: step_cost, value: zero }, span);

                let mut decrement = Block::new();
                let left = emit_expression(expressions, &mut decrement, Expression::Load { pointer: spare_steps });
                let value = emit_expression(
                    expressions,
                    &mut decrement,
                    Expression::Binary { op: BinaryOperator::Subtract, left, right },
                );
                decrement.push(Statement::Store { pointer: spare_steps, value }, span);
                body.splice(..0, decrement);
            }
            block.push(statement, span);
        });
    }
}

/// Fills `marchpad_reset_variables` with a store of each private variable's initial value.
fn reset_private_variables(module: &mut Module) {
    let Some(reset) = find_function(module, "marchpad_reset_variables") else { return };
    let Function { expressions, body, .. } = &mut module.functions[reset];
    let mut stores = Block::new();
    for (handle, global) in module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private) {
        let initial_value = match global.init {
            Some(init) => Expression::Constant(
                module.constants.append(Constant { name: None, ty: global.ty, init }, Span::UNDEFINED),
            ),
            None => Expression::ZeroValue(global.ty),
        };
        let [pointer, value] = [Expression::GlobalVariable(handle), initial_value]
            .map(|expression| expressions.append(expression, Span::UNDEFINED));
        stores.push(Statement::Store { pointer, value }, Span::UNDEFINED);
    }
    body.splice(..0, stores);
}
