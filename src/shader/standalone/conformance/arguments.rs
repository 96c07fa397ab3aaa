//! Built-ins with constant arguments outside their domain, as in `smoothstep(0.0, softness, x)` with a slider at 0.
//! WGSL rejects these when they are constant, and evaluates them when they are not. naga always evaluates them.

use std::collections::BTreeSet;

use naga::{Arena, Expression, Handle, Literal, MathFunction, Module, ScalarKind, common::wgsl::TypeContext};

use super::{ParsedText, insert_after, insert_before};
use crate::shader::Edit;

const MAX_F16: f64 = 65504.0;
const MAX_F32_EXPONENT: f64 = 128.0;

/// Passes one argument of each such call through an identity function, which makes it a runtime value.
pub(super) fn defer_invalid_constants(parsed: &ParsedText) -> Vec<Edit> {
    let ParsedText { syntax, module, functions } = parsed;
    let (mut edits, mut declarations) = (Vec::new(), BTreeSet::new());
    for (function, info) in functions {
        for (handle, expression) in function.expressions.iter() {
            let Some((index, argument)) = find_invalid_argument(module, &function.expressions, expression) else {
                continue;
            };
            let call = parsed.find_call(function.expressions.get_span(handle));
            let Some(tokens) = call.and_then(|(_, arguments)| arguments.get(index).cloned()) else { continue };
            let argument_type = module.to_ctx().type_resolution_to_string(&info[argument].ty);
            let name = format!("marchpad_runtime_{}", argument_type.replace('<', "_").replace('>', ""));
            edits.push(insert_before(syntax, tokens.start, format!("{name}(")));
            edits.push(insert_after(syntax, tokens.end - 1, ")"));
            if syntax.find_item_index(&name).is_none() {
                declarations
                    .insert(format!("fn {name}(value: {argument_type}) -> {argument_type} {{ return value; }}"));
            }
        }
    }
    let comment = tr_static!(
        "Defers a value to run time, as WGSL refuses it as a constant argument.",
        "定数の引数としては WGSL が受け付けない値を、実行時の値にします。"
    );
    let end = syntax.text.len();
    edits.extend(declarations.iter().map(|declaration| (end..end, format!("\n/// {comment}\n{declaration}\n"))));
    edits
}

/// Returns the index and the handle of the argument to defer, if `call` breaks a rule for constant arguments.
fn find_invalid_argument(
    module: &Module,
    expressions: &Arena<Expression>,
    call: &Expression,
) -> Option<(usize, Handle<Expression>)> {
    let has_invalid = |argument, is_invalid: fn(f64) -> bool| {
        Some(read_components(module, expressions, argument)?.into_iter().any(is_invalid))
    };
    let has_invalid_pair = |first, second, is_invalid: fn(f64, f64) -> bool| {
        let [first, second] = [first, second].map(|argument| read_components(module, expressions, argument));
        Some(first?.into_iter().zip(second?).any(|(first, second)| is_invalid(first, second)))
    };
    let (fun, arg, arg1, arg2, arg3) = match *call {
        Expression::As { expr, kind: ScalarKind::Float, convert: None } => {
            return has_invalid(expr, |bits| !f32::from_bits(bits as i64 as u32).is_finite())?.then_some((0, expr));
        }
        Expression::Math { fun, arg, arg1, arg2, arg3 } => (fun, arg, arg1, arg2, arg3),
        _ => return None,
    };
    let exceeds_bit_width = |offset, count| offset + count > 32.0;
    let has_infinite_half = |bits: f64| [bits as u32, bits as u32 >> 16].iter().any(|half| half & 0x7c00 == 0x7c00);
    let (is_invalid, index, argument) = match fun {
        MathFunction::Clamp => (has_invalid_pair(arg1?, arg2?, |low, high| low > high), 1, arg1?),
        MathFunction::SmoothStep => (has_invalid_pair(arg, arg1?, |low, high| low == high), 0, arg),
        MathFunction::ExtractBits => (has_invalid_pair(arg1?, arg2?, exceeds_bit_width), 1, arg1?),
        MathFunction::InsertBits => (has_invalid_pair(arg2?, arg3?, exceeds_bit_width), 2, arg2?),
        MathFunction::Ldexp => (has_invalid(arg1?, |exponent| exponent > MAX_F32_EXPONENT), 1, arg1?),
        MathFunction::QuantizeToF16 | MathFunction::Pack2x16float => {
            (has_invalid(arg, |value| value.abs() > MAX_F16), 0, arg)
        }
        MathFunction::Unpack2x16float => (has_invalid(arg, has_infinite_half), 0, arg),
        _ => return None,
    };
    is_invalid?.then_some((index, argument))
}

/// Returns the components of a constant scalar or vector, or `None` for a runtime value.
fn read_components(module: &Module, expressions: &Arena<Expression>, handle: Handle<Expression>) -> Option<Vec<f64>> {
    Some(match expressions[handle] {
        Expression::Literal(Literal::F32(value)) => vec![value.into()],
        Expression::Literal(Literal::I32(value)) => vec![value.into()],
        Expression::Literal(Literal::U32(value)) => vec![value.into()],
        Expression::Constant(constant) => {
            read_components(module, &module.global_expressions, module.constants[constant].init)?
        }
        Expression::ZeroValue(ty) => {
            vec![0.0; module.types[ty].inner.vector_size_and_scalar()?.0.map_or(1, |size| size as usize)]
        }
        Expression::Splat { size, value } => read_components(module, expressions, value)?.repeat(size as usize),
        Expression::Compose { ref components, .. } => {
            let parts = components.iter().map(|&component| read_components(module, expressions, component));
            parts.collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    })
}
