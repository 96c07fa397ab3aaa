//! Gives a division by a constant 0 the result that it has at run time.
//!
//! Mesa's CPU drivers compile such a division to an undefined value, where any other divisor of 0 gives an infinity.
//! The 0 is often constant only once calls are inlined, as the radius of a smooth minimum is. So a divisor that may be
//! constant becomes `select(divisor, divisor + opaque_zero, divisor == 0)`, which the driver folds at no cost.

use std::collections::HashSet;

use naga::{
    Arena, BinaryOperator, Expression, Function, GlobalVariable, Handle, Literal, LocalVariable, MathFunction, Module,
    Scalar, ScalarKind, Span, Statement, TypeInner, VectorSize, valid::ModuleInfo,
};

use super::{find_opaque_zero, list_operands, operands::rewrite_expressions, visit_statements};

/// Whatever carries a value between expressions that are not operands of each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carrier {
    Argument(Handle<Function>, u32),
    Result(Handle<Function>),
    Local(Handle<Function>, Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
}

/// Also covers `smoothstep`, which divides by the distance between its edges.
pub(super) fn hide_zero_divisors(module: &mut Module, info: &ModuleInfo) {
    let Some((pass, zero_index)) = find_opaque_zero(module) else { return };
    let constants = find_possible_constants(module);
    for ((handle, function), may_be_constant) in module.functions.iter_mut().zip(constants) {
        let zero = Expression::Literal(Literal::F32(0.0));
        let get_literal = |operand| match function.expressions[operand] {
            Expression::Splat { value, .. } => &function.expressions[value],
            ref other => other,
        };
        // For each affected expression, the size of the operand to hide if that is a vector.
        let find_operand_size = |expression: &Expression| -> Option<Option<VectorSize>> {
            let (operand, other) = match *expression {
                Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, right, .. } => (right, None),
                Expression::Math { fun: MathFunction::SmoothStep, arg, arg1: Some(high), .. } => (high, Some(arg)),
                _ => return None,
            };
            let is_distinct = matches!((get_literal(operand), other.map_or(&zero, get_literal)),
                (Expression::Literal(first), Expression::Literal(second)) if first != second);
            let is_at_risk = !is_distinct && [operand].iter().chain(&other).all(|edge| may_be_constant[edge.index()]);
            let (size, scalar) = info[handle][operand].ty.inner_with(&module.types).vector_size_and_scalar()?;
            (is_at_risk && scalar == Scalar::F32).then_some(size)
        };
        let sizes: Vec<_> = function.expressions.iter().map(|(_, expression)| find_operand_size(expression)).collect();
        if sizes.iter().all(Option::is_none) {
            continue;
        }
        rewrite_expressions(function, |old_handle, mut expression, arena| {
            let Some(size) = sizes[old_handle.index()] else { return expression };
            let (operand, other) = match &mut expression {
                Expression::Binary { right, .. } => (right, None),
                Expression::Math { arg, arg1: Some(high), .. } => (high, Some(*arg)),
                _ => return expression,
            };
            *operand = append_hidden_operand(arena, *operand, other, size, (pass, zero_index));
            expression
        });
    }
}

/// Appends an expression with the value of `operand`, which the driver can't know where it equals `other`, or else 0.
fn append_hidden_operand(
    arena: &mut Arena<Expression>,
    operand: Handle<Expression>,
    other: Option<Handle<Expression>>,
    size: Option<VectorSize>,
    (pass, zero_index): (Handle<GlobalVariable>, u32),
) -> Handle<Expression> {
    let mut append = |expression| arena.append(expression, Span::UNDEFINED);
    let zero = append(Expression::Literal(Literal::F32(0.0)));
    let base = append(Expression::GlobalVariable(pass));
    let pointer = append(Expression::AccessIndex { base, index: zero_index });
    let bits = append(Expression::Load { pointer });
    let opaque_zero = append(Expression::As { expr: bits, kind: ScalarKind::Float, convert: None });
    let [zero, opaque_zero] =
        [zero, opaque_zero].map(|value| size.map_or(value, |size| append(Expression::Splat { size, value })));
    let condition =
        append(Expression::Binary { op: BinaryOperator::Equal, left: operand, right: other.unwrap_or(zero) });
    let accept = append(Expression::Binary { op: BinaryOperator::Add, left: operand, right: opaque_zero });
    append(Expression::Select { condition, accept, reject: operand })
}

/// For each expression of each function, whether a driver may find it constant in any inlined call.
fn find_possible_constants(module: &Module) -> Vec<Vec<bool>> {
    // A variable with no initializer counts once a constant is stored in it, which leaves out the lifted constants.
    let initialized = module.global_variables.iter().filter(|(_, global)| global.init.is_some());
    let mut carriers: HashSet<_> = initialized.map(|(handle, _)| Carrier::Global(handle)).collect();
    loop {
        let carrier_count = carriers.len();
        let constants =
            module.functions.iter().map(|(handle, function)| mark_constants(module, handle, function, &mut carriers));
        let constants = constants.collect();
        if carriers.len() == carrier_count {
            return constants;
        }
    }
}

/// Marks the expressions of `function` that may be constant, and adds whatever they flow into to `carriers`.
fn mark_constants(
    module: &Module,
    handle: Handle<Function>,
    function: &Function,
    carriers: &mut HashSet<Carrier>,
) -> Vec<bool> {
    let mut may_be_constant: Vec<bool> = Vec::with_capacity(function.expressions.len());
    // For each pointer, the variable that it points into.
    let mut targets: Vec<Option<Carrier>> = Vec::with_capacity(function.expressions.len());
    for (_, expression) in function.expressions.iter() {
        let target = match *expression {
            Expression::FunctionArgument(index) => Some(Carrier::Argument(handle, index)),
            Expression::CallResult(callee) => Some(Carrier::Result(callee)),
            Expression::LocalVariable(local) => Some(Carrier::Local(handle, local)),
            Expression::GlobalVariable(global) => Some(Carrier::Global(global)),
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => targets[base.index()],
            _ => None,
        };
        may_be_constant.push(match (target, expression) {
            (_, &Expression::LocalVariable(local)) if function.local_variables[local].init.is_some() => true,
            (
                Some(target),
                Expression::FunctionArgument(_)
                | Expression::CallResult(_)
                | Expression::LocalVariable(_)
                | Expression::GlobalVariable(_),
            ) => carriers.contains(&target),
            _ => list_operands(&mut expression.clone())
                .is_some_and(|operands| operands.iter().all(|operand| may_be_constant[operand.index()])),
        });
        targets.push(target);
    }
    visit_statements(&function.body, &mut |statement| match *statement {
        Statement::Store { pointer, value } if may_be_constant[value.index()] => {
            carriers.extend(targets[pointer.index()])
        }
        Statement::Return { value: Some(value) } if may_be_constant[value.index()] => {
            carriers.insert(Carrier::Result(handle));
        }
        Statement::Call { function: callee, ref arguments, .. } => {
            for (index, argument) in (0..).zip(arguments) {
                let parameter = Carrier::Argument(callee, index);
                let parameter_type = &module.types[module.functions[callee].arguments[index as usize].ty].inner;
                if may_be_constant[argument.index()] {
                    carriers.insert(parameter);
                } else if matches!(parameter_type, TypeInner::Pointer { .. }) && carriers.contains(&parameter) {
                    carriers.extend(targets[argument.index()]);
                }
            }
        }
        _ => {}
    });
    may_be_constant
}
