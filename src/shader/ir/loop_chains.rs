//! Keeps the compile time of Mesa's CPU drivers linear in the number of loops.
//!
//! Those drivers count the iterations of all loops in one variable. LLVM's scalar evolution expresses that count in each
//! loop through the loops before it, which doubles the compile time with every loop in a row. It can't see through a
//! loop that holds another, so an outer loop of one iteration ends the chain.

use naga::{Block, Function, Module, Statement};

use super::{create_conditional_break, emit_zero_comparison, find_opaque_zero, rewrite_statements, visit_statements};

/// A chain of this many loops costs a few milliseconds, which is less than the outer loops would.
const MAX_CHAIN_LENGTH: usize = 6;

/// Wraps every innermost loop if the entry point runs more than [`MAX_CHAIN_LENGTH`] loops in a row.
pub fn break_loop_chains(module: &mut Module) {
    // naga orders callees before their callers.
    let (mut loop_counts, mut longest_chain) = (Vec::new(), 0);
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    for function in module.functions.iter().map(|(_, function)| function).chain(entry_points) {
        loop_counts.push(count_loops(&function.body, &loop_counts, &mut longest_chain));
    }
    if longest_chain <= MAX_CHAIN_LENGTH {
        return;
    }
    let opaque_zero = find_opaque_zero(module).expect("every guarded loop reads `marchpad_pass`");

    for (_, Function { expressions, body, .. }) in module.functions.iter_mut() {
        rewrite_statements(body, &mut |statement, span, block| {
            let is_innermost = matches!(&statement, Statement::Loop { body, continuing, .. }
                if !has_loop(body, &loop_counts) && !has_loop(continuing, &loop_counts));
            if !is_innermost {
                return block.push(statement, span);
            }
            // The driver would remove a loop that it knows to end after one iteration. It would move a `break if` to
            // the top of the loop, and run the inner loop's body once more.
            let mut body = Block::from_vec(vec![statement]);
            let is_zero = emit_zero_comparison(expressions, &mut body, opaque_zero, 0);
            body.push(create_conditional_break(is_zero), span);
            block.push(Statement::Loop { body, continuing: Block::new(), break_if: None }, span);
        });
    }
}

fn has_loop(block: &Block, loop_counts: &[usize]) -> bool {
    let mut is_found = false;
    visit_statements(block, &mut |statement| match statement {
        Statement::Loop { .. } => is_found = true,
        Statement::Call { function, .. } => is_found |= loop_counts[function.index()] > 0,
        _ => {}
    });
    is_found
}

/// The number of outermost loops in `block` with every call inlined, both sides of a branch included.
/// `loop_counts` has that of each earlier function, and `longest_chain` is raised to the highest at any depth.
fn count_loops(block: &Block, loop_counts: &[usize], longest_chain: &mut usize) -> usize {
    let mut count_in_block = |block| count_loops(block, loop_counts, longest_chain);
    let counts = block.iter().map(|statement| match statement {
        Statement::Call { function, .. } => loop_counts[function.index()],
        Statement::Block(inner) => count_in_block(inner),
        Statement::If { accept, reject, .. } => count_in_block(accept) + count_in_block(reject),
        Statement::Switch { cases, .. } => cases.iter().map(|case| count_in_block(&case.body)).sum(),
        Statement::Loop { body, continuing, .. } => {
            count_in_block(body);
            count_in_block(continuing);
            1
        }
        _ => 0,
    });
    let total = counts.fold(0, usize::saturating_add);
    *longest_chain = total.max(*longest_chain);
    total
}
