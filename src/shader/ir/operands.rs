//! Access to the operands of expressions and statements, and the insertion of expressions into a function.

use naga::{Arena, Block, Expression, Function, Handle, ImageQuery, SampleLevel, Statement};

use super::rewrite_statements;

/// Rebuilds the expressions of `function`. `rewrite` gets the old handle of each and a copy whose operands are handles
/// of the new arena, to which it can first append operands of its own. It returns the replacement.
pub(super) fn rewrite_expressions(
    function: &mut Function,
    mut rewrite: impl FnMut(Handle<Expression>, Expression, &mut Arena<Expression>) -> Expression,
) {
    let (mut arena, mut handles) = (Arena::new(), Vec::<Handle<Expression>>::new());
    for (handle, mut expression, span) in function.expressions.drain() {
        list_operands(&mut expression).into_iter().flatten().for_each(|operand| *operand = handles[operand.index()]);
        let replacement = rewrite(handle, expression, &mut arena);
        handles.push(arena.append(replacement, span));
    }
    let new_handles: Vec<_> = arena.iter().map(|(handle, _)| handle).collect();
    rewrite_statements(&mut function.body, &mut |mut statement, span, block| {
        let Statement::Emit(range) = &statement else {
            let operands = list_statement_parts(&mut statement).into_iter().flat_map(|(operands, _)| operands);
            operands.for_each(|operand| *operand = handles[operand.index()]);
            return block.push(statement, span);
        };
        let Some((first, last)) = range.first_and_last() else { return };
        let start = first.index().checked_sub(1).map_or(0, |previous| handles[previous].index() + 1);
        for run in new_handles[start..=handles[last.index()].index()].split(|&handle| arena[handle].needs_pre_emit()) {
            if let (Some(&first), Some(&last)) = (run.first(), run.last()) {
                block.push(Statement::Emit(naga::Range::new_from_bounds(first, last)), span);
            }
        }
    });
    for (_, local) in function.local_variables.iter_mut() {
        local.init = local.init.map(|init| handles[init.index()]);
    }
    let names = std::mem::take(&mut function.named_expressions);
    function.named_expressions.extend(names.into_iter().map(|(handle, name)| (handles[handle.index()], name)));
    function.expressions = arena;
}

/// The operands and the nested blocks of `statement`. `None` for `Emit`, and for IR that marchpad does not support.
pub(in crate::shader) fn list_statement_parts(
    statement: &mut Statement,
) -> Option<(Vec<&mut Handle<Expression>>, Vec<&mut Block>)> {
    Some(match statement {
        Statement::Block(inner) => (vec![], vec![inner]),
        Statement::If { condition, accept, reject } => (vec![condition], vec![accept, reject]),
        Statement::Switch { selector, cases } => {
            (vec![selector], cases.iter_mut().map(|case| &mut case.body).collect())
        }
        Statement::Loop { body, continuing, break_if } => (break_if.iter_mut().collect(), vec![body, continuing]),
        Statement::Return { value } => (value.iter_mut().collect(), vec![]),
        Statement::Store { pointer, value } => (vec![pointer, value], vec![]),
        Statement::Call { arguments, result, .. } => (arguments.iter_mut().chain(result).collect(), vec![]),
        Statement::Break | Statement::Continue | Statement::Kill => Default::default(),
        _ => return None,
    })
}

/// `None` for IR that marchpad does not support.
pub(in crate::shader) fn list_operands(expression: &mut Expression) -> Option<Vec<&mut Handle<Expression>>> {
    use Expression as E;
    Some(match expression {
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::GlobalVariable(_)
        | E::CallResult(_)
        | E::FunctionArgument(_)
        | E::LocalVariable(_) => vec![],
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: operand, .. }
        | E::Splat { value: operand, .. }
        | E::Swizzle { vector: operand, .. }
        | E::Load { pointer: operand }
        | E::Unary { expr: operand, .. }
        | E::Derivative { expr: operand, .. }
        | E::Relational { argument: operand, .. }
        | E::As { expr: operand, .. } => vec![operand],
        E::Access { base: left, index: right } | E::Binary { left, right, .. } => vec![left, right],
        E::Select { condition, accept, reject } => vec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect(),
        E::ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
            let level_operands = match level {
                SampleLevel::Auto | SampleLevel::Zero => vec![],
                SampleLevel::Exact(level) | SampleLevel::Bias(level) => vec![level],
                SampleLevel::Gradient { x, y } => vec![x, y],
            };
            let optional = [array_index, offset, depth_ref].into_iter().flatten();
            [image, sampler, coordinate].into_iter().chain(optional).chain(level_operands).collect()
        }
        E::ImageLoad { image, coordinate, array_index, sample, level } => {
            [image, coordinate].into_iter().chain(array_index).chain(sample).chain(level).collect()
        }
        E::ImageQuery { image, query: ImageQuery::Size { level } } => [image].into_iter().chain(level).collect(),
        E::ImageQuery { image, .. } => vec![image],
        _ => return None,
    })
}
