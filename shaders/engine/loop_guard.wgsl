// The loop guard. `shader/ir/loop_guard.rs` makes every loop and every `discard` call these.

var<private> marchpad_iteration_count: u32;
var<private> marchpad_is_discarded: bool;

// Counts one loop iteration, and returns whether to exit the loop. Only the version in `loop_profile.wgsl` uses the
// parameters.
fn marchpad_count_iteration(loop_id: u32, entry_iterations: ptr<function, u32>) -> bool {
    marchpad_iteration_count++;
    return marchpad_is_budget_exhausted();
}

fn marchpad_is_budget_exhausted() -> bool {
    return marchpad_iteration_count > marchpad_pass.budget;
}

// Makes every later loop end at once.
fn marchpad_exhaust_budget() {
    marchpad_iteration_count = marchpad_pass.budget + 1u;
}

// A real `discard` would also discard the loop report in the pixel's alpha.
fn marchpad_discard() {
    marchpad_is_discarded = marchpad_is_discarded || !marchpad_is_budget_exhausted();
    marchpad_exhaust_budget();
}

// Mesa's CPU drivers silently limit every loop to one iteration once a pixel has run 65,535 in total.
fn marchpad_has_hit_driver_limit() -> bool {
    var iteration_count = marchpad_pass.zero;
    while iteration_count < 3u {
        iteration_count++;
    }
    return iteration_count != 3u;
}
