// Overrides parts of `field_samples.wgsl` and `march_recorder.wgsl` for a `scene` that reads variables set by the
// pixel's code, such as GLSL inputs.

// Runs the pixel at `marchpad_pass.corner` up to its first raymarching step.
fn marchpad_initialize_scene_state() {
    let corner = marchpad_pass.corner;
    _ = marchpad_pixel(vec2f(corner.x + 0.5, frame.resolution.y - corner.y - 0.5));
    marchpad_iteration_count = 0u;
    marchpad_is_discarded = false;
}

fn marchpad_on_loop_iteration(loop_id: u32) {
    if loop_id == marchpad_march_loop_id && !marchpad_is_march_finished {
        marchpad_exhaust_budget();
    }
}
