//! Clamps the argument of `tanh`. A driver that computes it from `exp`, as Metal does with fast math, overflows to NaN
//! above about 44.

use naga::{Expression, Literal, MathFunction, Module, Scalar, Span, valid::ModuleInfo};

use super::operands::rewrite_expressions;

/// `tanh` rounds to 1 from here on.
const SATURATION: f32 = 10.0;

/// Returns whether `module` has changed, so that `info` no longer describes it.
pub(super) fn clamp_tanh_arguments(module: &mut Module, info: &ModuleInfo) -> bool {
    let mut has_changed = false;
    for (handle, function) in module.functions.iter_mut() {
        let find_argument_size = |(_, expression): (_, &Expression)| {
            let Expression::Math { fun: MathFunction::Tanh, arg, .. } = *expression else { return None };
            let (size, scalar) = info[handle][arg].ty.inner_with(&module.types).vector_size_and_scalar()?;
            (scalar == Scalar::F32).then_some(size)
        };
        let sizes: Vec<_> = function.expressions.iter().map(find_argument_size).collect();
        if sizes.iter().all(Option::is_none) {
            continue;
        }
        has_changed = true;
        rewrite_expressions(function, |old_handle, mut expression, arena| {
            if let (Some(size), Expression::Math { arg, .. }) = (sizes[old_handle.index()], &mut expression) {
                let [arg1, arg2] = [-SATURATION, SATURATION].map(|bound| {
                    let value = arena.append(Expression::Literal(Literal::F32(bound)), Span::UNDEFINED);
                    Some(size.map_or(value, |size| arena.append(Expression::Splat { size, value }, Span::UNDEFINED)))
                });
                let clamp = Expression::Math { fun: MathFunction::Clamp, arg: *arg, arg1, arg2, arg3: None };
                *arg = arena.append(clamp, Span::UNDEFINED);
            }
            expression
        });
    }
    has_changed
}
