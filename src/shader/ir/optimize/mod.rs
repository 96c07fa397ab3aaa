//! Optimizations that drivers leave undone, or that the loop guard would keep them from doing. None changes the value
//! of an expression.
//!
//! `reroll` turns repeated calls into a loop. `specializer` then rebuilds each function for the values that reach it,
//! which `values` represents, and restructures each loop with the bound that `trip_count` finds.

mod fold;
mod profile;
mod reroll;
mod specializer;
mod trip_count;
mod values;

use naga::{
    Module,
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::validate;

/// Selects the optimizations of [`optimize_module`]. Code that runs on leaving a loop is always moved behind the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimizations {
    /// A loop that provably runs at most this many iterations, those of its inner loops included, does not test the
    /// budget, so a driver can unroll it. Its iterations count only inside a loop that does.
    pub max_unguarded_iterations: u32,
    /// For a driver that executes both sides of each branch and moves no code out of loops: hoists loop invariants,
    /// tests loop conditions at the end, unrolls short loops, and turns repeated calls into a loop.
    pub restructures_loops: bool,
}

/// The module has IR that the optimizer does not model, or exceeds its limit on work.
#[derive(Debug)]
struct Unsupported;

/// Returns an equivalent of the finalized `module`, or `None` if it has no loop or cannot be optimized.
pub fn optimize_module(module: &Module, optimizations: Optimizations) -> Option<Module> {
    super::find_function(module, super::loop_guard::COUNT_ITERATION)?;
    let mut module = module.clone();
    if optimizations.restructures_loops {
        reroll::reroll_calls(&mut module);
    }
    let log_error = |error: &naga::WithSpan<_>| log::warn!("the optimizer produced an invalid module: {error:?}");
    let type_info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module);
    specializer::specialize_module(&mut module, &type_info.inspect_err(log_error).ok()?, optimizations)
        .inspect_err(|Unsupported| log::debug!("the module is too large to optimize, or has unsupported IR"))
        .ok()?;
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    validate::create_validator().validate(&module).inspect_err(log_error).ok()?;
    Some(module)
}
