//! WGSL evaluates constant expressions at compile time, and rejects overflow and domain errors, which GLSL accepts.
//! This module turns such expressions into runtime expressions with the same value as in GLSL.

use std::collections::BTreeSet;

use naga::{
    Arena, BinaryOperator, Block, Constant, Expression, Function, Handle, Literal, MathFunction, Module, Range,
    ScalarKind, Span, Statement,
};

/// A function of `engine/glsl/inputs.wgsl`. A constant with this name followed by an argument is a placeholder for a
/// call.
pub(super) const FLOAT_FROM_BITS: &str = "glsl_float_from_bits";

/// Name prefix of a `let` that `assemble` turns into a `var`, because naga also const-evaluates through a `let`.
pub(super) const DEFERRED_OPERAND: &str = "glsl_operand";

/// Names each float that has no literal in WGSL: infinity, NaN, and `f32::MAX`, whose shortest decimal is above it.
pub(super) fn name_unrepresentable_floats(module: &mut Module) {
    for (_, constant) in module.constants.iter_mut() {
        if let Expression::Literal(Literal::F32(value)) = module.global_expressions[constant.init]
            && (value.is_nan() || value.abs() >= f32::MAX)
        {
            constant.name = Some(format!("{FLOAT_FROM_BITS}{}u", value.to_bits()));
        }
    }
}

/// Moves an operand into a variable wherever WGSL could reject an operation because of its constant operands.
pub(super) fn defer_fallible_operations(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        let operands = find_fallible_operands(function, &module.constants, &module.global_expressions);
        let mut bindings = Block::new();
        for operand in operands {
            function.named_expressions.insert(operand, DEFERRED_OPERAND.into());
            // The WGSL backend declares a name where its expression is emitted, and a literal is otherwise never
            // emitted.
            if function.expressions[operand].needs_pre_emit() {
                bindings.push(Statement::Emit(Range::new_from_bounds(operand, operand)), Span::UNDEFINED);
            }
        }
        function.body.splice(..0, bindings);
    }
}

fn find_fallible_operands(
    function: &Function,
    constants: &Arena<Constant>,
    global_expressions: &Arena<Expression>,
) -> BTreeSet<Handle<Expression>> {
    let evaluate = |operand| evaluate_components(operand, &function.expressions, constants, global_expressions);
    let (mut operands, mut is_constant) = (BTreeSet::new(), Vec::new());
    for (_, expression) in function.expressions.iter() {
        let are_constant = |handles: &[Handle<Expression>]| handles.iter().all(|handle| is_constant[handle.index()]);
        let may_fail = |[first, second]: [Handle<Expression>; 2], is_invalid: fn(f64, f64) -> bool| {
            are_constant(&[first, second])
                && evaluate(first).zip(evaluate(second)).is_none_or(|(first, second)| {
                    first.into_iter().zip(second).any(|(first, second)| is_invalid(first, second))
                })
        };
        // glslang has folded most operations on constants, so the remaining ones are deferred whatever their values.
        operands.extend(match *expression {
            Expression::Binary { left, right, .. } if are_constant(&[left, right]) => Some(right),
            Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, right, .. } => {
                may_fail([right; 2], |divisor, _| divisor == 0.0).then_some(right)
            }
            Expression::Binary { op: BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, right, .. } => {
                may_fail([right; 2], |bit_count, _| !(0.0..32.0).contains(&bit_count)).then_some(right)
            }
            Expression::As { expr, kind: ScalarKind::Float, .. } => are_constant(&[expr]).then_some(expr),
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let arguments: Vec<_> = [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect();
                let invalid_argument = match (fun, &arguments[..]) {
                    (MathFunction::SmoothStep, &[low, high, _]) => may_fail([low, high], |a, b| a == b).then_some(low),
                    (MathFunction::Clamp, &[_, low, high]) => may_fail([low, high], |a, b| a > b).then_some(low),
                    (MathFunction::Ldexp, &[_, power]) => may_fail([power; 2], |a, _| a > 128.0).then_some(power),
                    (MathFunction::ExtractBits | MathFunction::InsertBits, &[.., offset, count]) => {
                        may_fail([offset, count], |a, b| a.min(b) < 0.0 || a + b > 32.0).then_some(count)
                    }
                    _ => None,
                };
                invalid_argument.or(are_constant(&arguments).then_some(arg))
            }
            _ => None,
        });
        is_constant.push(match *expression {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
            Expression::As { kind: ScalarKind::Float, .. } => false,
            Expression::Compose { ref components, .. } => are_constant(components),
            Expression::Access { base, index } => are_constant(&[base, index]),
            Expression::Select { condition, accept, reject } => are_constant(&[condition, accept, reject]),
            Expression::AccessIndex { base: operand, .. }
            | Expression::Splat { value: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::Relational { argument: operand, .. }
            | Expression::Unary { expr: operand, .. }
            | Expression::As { expr: operand, .. } => are_constant(&[operand]),
            _ => false,
        });
    }
    operands
}

/// Returns the components of a constant scalar or vector, or `None` if it is not composed of literals.
fn evaluate_components(
    handle: Handle<Expression>,
    expressions: &Arena<Expression>,
    constants: &Arena<Constant>,
    global_expressions: &Arena<Expression>,
) -> Option<Vec<f64>> {
    let evaluate = |handle, expressions| evaluate_components(handle, expressions, constants, global_expressions);
    match expressions[handle] {
        Expression::Literal(Literal::F32(value)) => Some(vec![value.into()]),
        Expression::Literal(Literal::I32(value)) => Some(vec![value.into()]),
        Expression::Literal(Literal::U32(value)) => Some(vec![value.into()]),
        Expression::Constant(constant) => evaluate(constants[constant].init, global_expressions),
        Expression::Splat { size, value } => Some(evaluate(value, expressions)?.repeat(size as usize)),
        Expression::Compose { ref components, .. } => {
            let values: Option<Vec<_>> = components.iter().map(|&part| evaluate(part, expressions)).collect();
            Some(values?.concat())
        }
        // naga converts a signed bit count, which keeps its value if that is in range.
        Expression::As { expr, kind: ScalarKind::Uint, .. } => {
            evaluate(expr, expressions).filter(|values| values.iter().all(|value| (0.0..=32.0).contains(value)))
        }
        _ => None,
    }
}
