// The loop profile pass: renders pixels that exceeded the loop budget, to find the loop with the most iterations in a
// single entry.

var<private> marchpad_max_entry_iterations: u32;
var<private> marchpad_longest_loop_id: u32;

// Overrides the function of `loop_guard.wgsl`. The library's loops have id 0, and are never reported.
fn marchpad_count_iteration(loop_id: u32, entry_iterations: ptr<function, u32>) -> bool {
    marchpad_iteration_count++;
    *entry_iterations += 1u;
    if loop_id != 0u && *entry_iterations > marchpad_max_entry_iterations {
        marchpad_max_entry_iterations = *entry_iterations;
        marchpad_longest_loop_id = loop_id;
    }
    return marchpad_is_budget_exhausted();
}

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    let color = marchpad_pixel(marchpad_get_sample_position(position.xy));
    return vec4u(marchpad_max_entry_iterations, marchpad_longest_loop_id, bitcast<vec2u>(color.rg));
}
