//! Works around a panic of naga's SPIR-V writer on a pointer to part of a variable, as in `f(&s.a)`. WGSL forbids
//! aliasing, so passing a temporary copy and storing it back is equivalent.

use naga::{AddressSpace, Expression, GlobalVariable, LocalVariable, Module, Statement, TypeInner};

use super::{emit_expression, rewrite_statements};

pub(super) fn copy_partial_pointer_arguments(module: &mut Module) {
    let get_pointee = |argument: &naga::FunctionArgument| match module.types[argument.ty].inner {
        TypeInner::Pointer { base, space } => Some((base, space)),
        _ => None,
    };
    let pointees: Vec<Vec<_>> =
        module.functions.iter().map(|(_, function)| function.arguments.iter().map(get_pointee).collect()).collect();

    for (_, function) in module.functions.iter_mut() {
        let (expressions, locals) = (&mut function.expressions, &mut function.local_variables);
        rewrite_statements(&mut function.body, &mut |mut statement, span, block| {
            let mut copies = Vec::new();
            if let Statement::Call { function, arguments, .. } = &mut statement {
                for (argument, pointee) in arguments.iter_mut().zip(&pointees[function.index()]) {
                    let is_partial =
                        matches!(expressions[*argument], Expression::Access { .. } | Expression::AccessIndex { .. });
                    let temporary = match *pointee {
                        Some((ty, AddressSpace::Function)) if is_partial => {
                            Expression::LocalVariable(locals.append(LocalVariable { name: None, ty, init: None }, span))
                        }
                        Some((ty, space @ AddressSpace::Private)) if is_partial => {
                            let memory_decorations = Default::default();
                            let global =
                                GlobalVariable { name: None, space, binding: None, ty, init: None, memory_decorations };
                            Expression::GlobalVariable(module.global_variables.append(global, span))
                        }
                        _ => continue,
                    };
                    let temporary = expressions.append(temporary, span);
                    let value = emit_expression(expressions, block, Expression::Load { pointer: *argument });
                    block.push(Statement::Store { pointer: temporary, value }, span);
                    copies.push((std::mem::replace(argument, temporary), temporary));
                }
            }
            block.push(statement, span);
            for (original, temporary) in copies {
                let value = emit_expression(expressions, block, Expression::Load { pointer: temporary });
                block.push(Statement::Store { pointer: original, value }, span);
            }
        });
    }
}
