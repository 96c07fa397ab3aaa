//! Computes the nesting depth of branches after a driver has inlined every call.

use naga::{Block, Module, Statement};

use super::visit_statements;

/// Code after an early `return` counts as nested in its branch, because that is how drivers lower the `return`.
pub fn compute_branch_depth(module: &Module) -> usize {
    // naga orders callees before their callers.
    let mut function_depths = Vec::new();
    for (_, function) in module.functions.iter() {
        function_depths.push(compute_block_depth(&function.body, &function_depths));
    }
    module
        .entry_points
        .iter()
        .map(|entry| compute_block_depth(&entry.function.body, &function_depths))
        .max()
        .unwrap_or(0)
}

fn compute_block_depth(block: &Block, function_depths: &[usize]) -> usize {
    let (mut max_depth, mut early_return_count) = (0, 0);
    for statement in block {
        let (statement_depth, children): (usize, Vec<&Block>) = match statement {
            Statement::Call { function, .. } => (function_depths[function.index()], Vec::new()),
            Statement::If { accept, reject, .. } => (1, vec![accept, reject]),
            Statement::Switch { cases, .. } => (1, cases.iter().map(|case| &case.body).collect()),
            Statement::Loop { body, continuing, .. } => (0, vec![body, continuing]),
            Statement::Block(inner) => (0, vec![inner]),
            _ => continue,
        };
        let child_depth = children.iter().map(|child| compute_block_depth(child, function_depths)).max().unwrap_or(0);
        max_depth = max_depth.max(early_return_count + statement_depth + child_depth);
        let mut has_return = false;
        children.iter().for_each(|child| {
            visit_statements(child, &mut |inner| has_return |= matches!(inner, Statement::Return { .. }))
        });
        early_return_count += usize::from(has_return);
    }
    max_depth
}
