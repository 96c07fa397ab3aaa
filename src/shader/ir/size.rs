//! Rejects a module that a driver could not run: one that is too large after inlining, or has unbound resources.

use std::collections::HashSet;

use naga::{AddressSpace, Expression, Function, Module, Statement};

use super::{LinkedSource, TextDiagnostic, to_user_span, visit_statements};
use crate::shader::{
    Resource,
    limits::{MAX_CALL_DEPTH, MAX_INLINED_OPERATIONS, MAX_VARIABLE_BYTES},
};

/// Returns the hint for a user-declared uniform, buffer or texture that marchpad can't bind.
pub(in crate::shader) fn get_unbound_resource_hint() -> &'static str {
    tr_static!(
        "Remove it. `frame.time`, `frame.resolution` and `frame.mouse` need no declaration, and a `const` with `// @slider` makes an input.",
        "これは削除してください。`frame.time`、`frame.resolution`、`frame.mouse` は宣言なしで使えます。入力がほしいときは、`const` に `// @slider` を付けます。"
    )
}

/// The size of a function with all its calls inlined.
#[derive(Clone, Copy, Default)]
struct InlinedSize {
    operation_count: u64,
    variable_bytes: u64,
    call_depth: usize,
}

pub(super) fn check_module(module: &Module, source: &LinkedSource) -> Result<(), TextDiagnostic> {
    if let Some((handle, _)) = module.overrides.iter().find(|(_, constant)| constant.init.is_none()) {
        let error = TextDiagnostic::new_error(tr_static!(
            "marchpad has no value for this `override`",
            "marchpad には、この `override` に渡す値がありません"
        ));
        let span = to_user_span(module.overrides.get_span(handle), source);
        return Err(error.with_span(span).with_hint(tr_static!(
            "Give it one, or make it a `const` with `// @slider 0..1`.",
            "値を書くか、`// @slider 0..1` を付けた `const` にしてください。"
        )));
    }
    let is_reachable = find_reachable_functions(module);
    let functions = module.functions.iter().filter(|(handle, _)| is_reachable[handle.index()]);
    let used_globals: HashSet<_> = functions
        .flat_map(|(_, function)| function.expressions.iter())
        .filter_map(|(_, expression)| match *expression {
            Expression::GlobalVariable(global) => Some(global),
            _ => None,
        })
        .collect();
    let mut private_bytes = 0;
    for (handle, global) in module.global_variables.iter() {
        let span = to_user_span(module.global_variables.get_span(handle), source);

        if global.space == AddressSpace::Private {
            private_bytes += u64::from(module.types[global.ty].inner.size(module.to_ctx()));
            check_size(InlinedSize { variable_bytes: private_bytes, ..InlinedSize::default() })
                .map_err(|error| error.with_span(span))?;
        } else if span.is_some() && used_globals.contains(&handle) && Resource::from_global(module, global).is_none() {
            return Err(TextDiagnostic::new_error(tr_static!(
                "marchpad has nothing to bind to this variable",
                "marchpad には、この変数に割り当てるものがありません"
            ))
            .with_span(span)
            .with_hint(match module.types[global.ty].inner {
                naga::TypeInner::Image { .. } | naga::TypeInner::Sampler { .. } => tr_static!(
                    "An image is declared like `@group(1) @binding(0) var wood: texture_2d<f32>; // @image wood.png`.",
                    "画像は `@group(1) @binding(0) var wood: texture_2d<f32>; // @image wood.png` のように宣言します。"
                ),
                _ => get_unbound_resource_hint(),
            }));
        }
    }

    // naga orders callees before their callers.
    let mut sizes: Vec<InlinedSize> = Vec::new();
    let mut last_user_span = None;
    for (handle, function) in module.functions.iter() {
        let size = compute_inlined_size(module, function, &sizes);
        if is_reachable[handle.index()] {
            let span = to_user_span(module.functions.get_span(handle), source);
            last_user_span = span.map(|span| span.start..span.start + 2).or(last_user_span);
            check_size(size).map_err(|error| error.with_span(last_user_span.clone()))?;
        }
        sizes.push(size);
    }
    Ok(())
}

/// Counts the operations of the entry points with every call inlined, as a driver does.
pub fn count_inlined_operations(module: &Module) -> u64 {
    let mut sizes = Vec::new();
    module.functions.iter().for_each(|(_, function)| sizes.push(compute_inlined_size(module, function, &sizes)));
    module.entry_points.iter().map(|entry| compute_inlined_size(module, &entry.function, &sizes).operation_count).sum()
}

/// Returns whether each function is reachable from an entry point, indexed by handle.
fn find_reachable_functions(module: &Module) -> Vec<bool> {
    let mut is_reachable = vec![false; module.functions.len()];
    let mut queue: Vec<_> = module.entry_points.iter().map(|entry| &entry.function).collect();
    while let Some(caller) = queue.pop() {
        visit_statements(&caller.body, &mut |statement| {
            if let Statement::Call { function, .. } = *statement
                && !std::mem::replace(&mut is_reachable[function.index()], true)
            {
                queue.push(&module.functions[function]);
            }
        });
    }
    is_reachable
}

fn compute_inlined_size(module: &Module, function: &Function, callee_sizes: &[InlinedSize]) -> InlinedSize {
    let get_byte_size = |ty: naga::Handle<naga::Type>| u64::from(module.types[ty].inner.size(module.to_ctx()));
    let value_sizes = function.expressions.iter().map(|(_, expression)| match *expression {
        Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => get_byte_size(ty),
        Expression::Constant(constant) => get_byte_size(module.constants[constant].ty),
        _ => 0,
    });
    let mut size = InlinedSize {
        operation_count: function.expressions.len() as u64 + value_sizes.max().unwrap_or(0) / 4,
        // Small variables are kept in registers, however often they are inlined.
        variable_bytes: function
            .local_variables
            .iter()
            .map(|(_, local)| get_byte_size(local.ty))
            .filter(|&bytes| bytes > 64)
            .sum(),
        call_depth: 1,
    };
    visit_statements(&function.body, &mut |statement| {
        if let Statement::Call { function, .. } = *statement {
            let callee = callee_sizes[function.index()];
            size.operation_count = size.operation_count.saturating_add(callee.operation_count).saturating_add(1);
            size.variable_bytes = size.variable_bytes.saturating_add(callee.variable_bytes);
            size.call_depth = size.call_depth.max(callee.call_depth + 1);
        }
    });
    size
}

fn check_size(size: InlinedSize) -> Result<(), TextDiagnostic> {
    if size.operation_count > MAX_INLINED_OPERATIONS {
        let message = tr!(
            "this function has more than {MAX_INLINED_OPERATIONS} operations once each call is inlined",
            "この関数は、呼び出しをすべて展開すると演算が {MAX_INLINED_OPERATIONS} 個を超えます"
        );
        Err(TextDiagnostic::new_error(message)
            .with_hint(tr_static!("Drivers copy a function into every call. Call it from a loop instead of many times over.", "ドライバーは、呼び出すたびに関数をコピーします。何度も並べて呼ぶ代わりに、ループの中から呼び出してください。")))
    } else if size.variable_bytes > MAX_VARIABLE_BYTES {
        Err(TextDiagnostic::new_error(tr!(
            "the variables of one pixel take more than {} KiB",
            "1 ピクセル分の変数が {} KiB を超えています",
            MAX_VARIABLE_BYTES >> 10
        )))
    } else if size.call_depth > MAX_CALL_DEPTH {
        Err(TextDiagnostic::new_error(tr!(
            "functions call each other more than {MAX_CALL_DEPTH} deep",
            "関数の呼び出しの深さが {MAX_CALL_DEPTH} 段を超えています"
        )))
    } else {
        Ok(())
    }
}
