//! Static estimates of the size and the run time of each function.

use naga::{Block, Function, Handle, Module, Statement};

use super::values::is_operation;
use crate::shader::ir::list_inner_blocks;

/// The assumed number of iterations of any loop.
const ITERATION_ESTIMATE: f64 = 16.0;

/// Estimates for one function, with its calls inlined.
#[derive(Clone, Copy, Default)]
pub(super) struct Profile {
    pub code_size: f64,
    /// Operations for each call.
    pub time: f64,
    /// Calls for each pixel.
    pub call_count: f64,
}

/// Returns the profile of each function by its handle, and the time of the entry point.
pub(super) fn estimate_profiles(module: &Module) -> (Vec<Profile>, f64) {
    let functions = module.functions.iter().map(|(_, function)| function).chain([&module.entry_points[0].function]);
    let (mut profiles, mut call_sites) = (Vec::<Profile>::new(), Vec::new());
    // naga orders callees before their callers.
    for function in functions {
        let (mut profile, mut calls) = (Profile::default(), Vec::new());
        measure_block(function, &function.body, 1.0, &mut profile, &mut calls);
        for &(callee, run_count) in &calls {
            profile.code_size += profiles[callee.index()].code_size;
            profile.time += run_count * profiles[callee.index()].time;
        }
        profiles.push(profile);
        call_sites.push(calls);
    }
    let entry_index = module.functions.len();
    profiles[entry_index].call_count = 1.0;
    for (caller, calls) in call_sites.into_iter().enumerate().rev() {
        for (callee, run_count) in calls {
            profiles[callee.index()].call_count += run_count * profiles[caller].call_count;
        }
    }
    let pixel_time = profiles[entry_index].time;
    (profiles, pixel_time)
}

/// How often `block` runs for each run of its statement. A branch that ends in a `break` runs once for a whole loop.
pub(super) fn estimate_run_count(block: &[Statement], is_loop: bool, outer_count: f64) -> f64 {
    match block.last() {
        _ if is_loop => outer_count * ITERATION_ESTIMATE,
        Some(Statement::Break | Statement::Return { .. }) if outer_count >= ITERATION_ESTIMATE => {
            outer_count / ITERATION_ESTIMATE
        }
        _ => outer_count,
    }
}

fn measure_block(
    function: &Function,
    block: &Block,
    run_count: f64,
    profile: &mut Profile,
    calls: &mut Vec<(Handle<Function>, f64)>,
) {
    for statement in block {
        match statement {
            Statement::Emit(range) => {
                let count = range.clone().filter(|&handle| is_operation(&function.expressions[handle])).count() as f64;
                profile.code_size += count;
                profile.time += run_count * count;
            }
            Statement::Call { function, .. } => calls.push((*function, run_count)),
            _ => {}
        }
        for inner in list_inner_blocks(statement) {
            let inner_count = estimate_run_count(inner, matches!(statement, Statement::Loop { .. }), run_count);
            measure_block(function, inner, inner_count, profile, calls);
        }
    }
}
