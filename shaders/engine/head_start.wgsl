// Overrides the entry of `color_pass.wgsl` after a pre-pass. `shader/ir/march/` has proven that a pixel's first
// `head_start` leaves its color unchanged, unless the raymarcher reaches its step limit.

var<private> marchpad_allows_head_start: bool;
// How many more steps the marcher can take and still be within its limit had it started at 0.
// `shader/ir/retry.rs` subtracts `marchpad_step_cost` from it in each iteration of the march loop.
var<private> marchpad_spare_steps: i32;
var<private> marchpad_step_cost: i32;

fn head_start(origin: vec3f, direction: vec3f) -> f32 {
    let cone = marchpad_find_cone(marchpad_position, origin, direction, 0.0);
    // The analysis assumes a unit direction: with any other, a step's length is not the distance.
    let is_used = marchpad_allows_head_start & (cone.depth > 0.0) & (abs(dot(direction, direction) - 1.0) < 0.0001);
    marchpad_allows_head_start = false;
    // No ray of the cone takes more steps than the cone did. The margin covers the steps that confirm a hit.
    marchpad_spare_steps += select(0, i32(marchpad_get_step_limit()) - i32(cone.step_count) - 4, is_used);
    marchpad_step_cost |= i32(is_used);
    return select(0.0, cone.depth, is_used);
}

// `shader/ir/retry.rs` generates the body.
fn marchpad_reset_variables() {}

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var color: vec3f;
    var is_first_attempt = true;
    loop {
        marchpad_reset_variables();
        marchpad_load();
        marchpad_position = position.xy;
        marchpad_allows_head_start = is_first_attempt;
        color = marchpad_pixel(marchpad_get_sample_position(position.xy)).rgb;
        continuing {
            // The whole quad is rendered again, so that its derivatives stay valid.
            var retry = f32(marchpad_spare_steps < 0);
            retry += abs(dpdxFine(retry));
            let is_done = !is_first_attempt | (retry + abs(dpdyFine(retry)) == 0.0);
            is_first_attempt = false;
            break if is_done;
        }
    }
    return marchpad_attach_loop_report(color);
}
