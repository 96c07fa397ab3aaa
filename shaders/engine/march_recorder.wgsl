// Records a pixel's march from its calls to `scene`, for any raymarcher. `shader/ir/instrumentation.rs` inserts the
// calls to these functions. The march is the first loop that calls `scene`, and a step is the first call in each of its
// iterations.

// `gpu/uniforms.rs` writes it.
struct MarchpadXray {
    // A plane through `origin`. In the slice view, `plane_u` is its normal. When sampling the field, `plane_u` and
    // `plane_v` are the offsets between adjacent texels.
    origin: vec3f,
    view: u32,
    plane_u: vec3f,
    // The raymarcher's step limit. 0 runs the probe that measures it.
    step_limit: u32,
    plane_v: vec3f,
    // The distance between two contour lines, which is proportional to the scene's scale.
    contour_interval: f32,
}

@group(0) @binding(5) var<uniform> marchpad_xray: MarchpadXray;

// Each vector is a point and its distance.
struct MarchpadMarchRecord {
    call_count: u32,
    step_count: u32,
    // The first step, or with no steps, the first call.
    first_step: vec4f,
    last_step: vec4f,
    previous_distance: f32,
    // The minimum distance per unit of depth: the ray's closest approach to a surface, as an angle.
    min_angle: f32,
    // The step whose index is `marchpad_requested_step_index`.
    requested_step: vec4f,
    // The first call whose result was NaN or infinite, with 1 for its distance.
    non_finite_call: vec4f,
    // A step that was no longer than the previous distance, yet ended well inside a shape.
    overshoot: vec4f,
}

var<private> marchpad_record: MarchpadMarchRecord;
var<private> marchpad_requested_step_index: u32;
// The ids of the loop that makes the current call, and of the march loop.
var<private> marchpad_caller_loop_id: u32;
var<private> marchpad_march_loop_id: u32;
var<private> marchpad_is_new_iteration: bool;
var<private> marchpad_is_march_finished: bool;

fn marchpad_on_loop_entry(loop_id: u32) {
    marchpad_is_march_finished |= loop_id == marchpad_march_loop_id;
}

fn marchpad_on_loop_iteration(loop_id: u32) {
    marchpad_is_new_iteration |= loop_id == marchpad_march_loop_id;
}

fn marchpad_on_scene_call(loop_id: u32) {
    marchpad_caller_loop_id = loop_id;
}

// Tests the exponent bits, because drivers may assume that there is no NaN.
fn marchpad_is_finite(x: f32) -> bool {
    return (bitcast<u32>(x) & 0x7F800000u) != 0x7F800000u;
}

// Records a call, given as a point and its distance, and returns the distance that `scene` must return.
fn marchpad_record_call(call: vec4f) -> f32 {
    if marchpad_is_march_finished {
        return call.w;
    }
    if marchpad_record.non_finite_call.w == 0.0 && !marchpad_is_finite(call.w)
        && marchpad_is_finite(dot(call.xyz, call.xyz)) {
        marchpad_record.non_finite_call = vec4f(call.xyz, 1.0);
    }
    if marchpad_record.call_count == 0u {
        marchpad_record.first_step = call;
    }
    marchpad_record.call_count++;

    if marchpad_march_loop_id == 0u && (marchpad_caller_loop_id == 0u || marchpad_is_2d) {
        marchpad_record.last_step = call;
    } else if marchpad_march_loop_id == 0u {
        marchpad_march_loop_id = marchpad_caller_loop_id;
        marchpad_is_new_iteration = true;
        // Some marchers take their first step before the loop.
        let previous_call = marchpad_record.last_step;
        let step_length = distance(call.xyz, previous_call.xyz);
        if step_length > 0.2 * previous_call.w && step_length < 1.01 * previous_call.w {
            marchpad_record_step(previous_call);
        }
    }
    if marchpad_is_new_iteration && marchpad_caller_loop_id == marchpad_march_loop_id {
        marchpad_is_new_iteration = false;
        marchpad_record_step(call);
    }
    // To measure the step limit, return a constant distance that is neither a hit nor a miss.
    let probe_distance = select(0.03, 1e9, marchpad_record.step_count > 2000u);
    return select(call.w, probe_distance, marchpad_xray.step_limit == 0u);
}

fn marchpad_record_step(call: vec4f) {
    if marchpad_record.step_count == 0u {
        marchpad_record.first_step = call;
        marchpad_record.last_step.w = 1e30;
        marchpad_record.min_angle = 1e30;
    }
    let from_outside = marchpad_record.step_count > 0u
        && distance(call.xyz, marchpad_record.last_step.xyz) < 1.01 * marchpad_record.last_step.w;
    if from_outside && call.w < -0.02 - 0.05 * marchpad_record.last_step.w {
        marchpad_record.overshoot = call;
    }
    if marchpad_record.step_count == marchpad_requested_step_index {
        marchpad_record.requested_step = call;
    }
    marchpad_record.step_count++;
    marchpad_record.previous_distance = marchpad_record.last_step.w;
    marchpad_record.last_step = call;
    marchpad_record.min_angle = min(marchpad_record.min_angle, call.w / max(marchpad_get_march_depth(), 1e-9));
}

// Returns the last step or, without steps, the first call.
fn marchpad_get_final_sample() -> vec4f {
    return select(marchpad_record.last_step, marchpad_record.first_step, marchpad_record.step_count == 0u);
}

fn marchpad_get_march_depth() -> f32 {
    return distance(marchpad_record.first_step.xyz, marchpad_get_final_sample().xyz);
}

fn marchpad_get_ray_direction() -> vec3f {
    return (marchpad_get_final_sample().xyz - marchpad_record.first_step.xyz) / max(marchpad_get_march_depth(), 1e-20);
}

// These match `MarchTermination` in `gpu/ray_trace.rs`.
const marchpad_no_march = 0u;
const marchpad_hit = 1u;
const marchpad_escaped = 2u;
const marchpad_out_of_steps = 3u;
const marchpad_started_inside = 4u;
const marchpad_not_a_number = 5u;

// The raymarcher's thresholds are unknown, so the reason that it stopped is inferred from the last distances.
fn marchpad_get_termination() -> u32 {
    let last_distance = marchpad_get_final_sample().w;
    let depth = marchpad_get_march_depth();
    if !marchpad_is_finite(last_distance) {
        return marchpad_not_a_number;
    } else if marchpad_record.first_step.w < 0.0 && !marchpad_is_2d {
        return marchpad_started_inside;
    } else if marchpad_record.step_count == 0u {
        return marchpad_no_march;
    } else if last_distance < 0.001 + 0.001 * depth {
        return marchpad_hit;
    } else if marchpad_record.step_count >= marchpad_xray.step_limit {
        return select(marchpad_out_of_steps, marchpad_escaped, last_distance > max(1.0, 0.2 * depth));
    }
    let is_hit = last_distance < max(0.11, 0.004 * depth) && last_distance <= marchpad_record.previous_distance;
    return select(marchpad_escaped, marchpad_hit, is_hit);
}

// Returns the normalized gradient of the field at `p`.
fn marchpad_compute_normal(p: vec3f) -> vec3f {
    let tap_offset = 0.004 * marchpad_xray.contour_interval + 0.00001 * length(p);
    var gradient = vec3f(0.0);
    for (var tap = marchpad_pass.zero; tap < 6u; tap++) {
        let tap_direction = vec3f(vec3u(tap >> 1u) == vec3u(0u, 1u, 2u)) * (f32(tap & 1u) * 2.0 - 1.0);
        gradient += tap_direction * marchpad_evaluate_field(p + tap_offset * tap_direction);
    }
    return gradient / max(length(gradient), 1e-20);
}
