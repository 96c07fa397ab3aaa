// The field check for one ray of a coarse grid. Outputs the position of its most severe defect, and a code that
// `gpu/xray/check.rs` reads: 1000 times the defect kind, plus the slope of a steep field.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    marchpad_requested_step_index = 1u;
    _ = marchpad_pixel(marchpad_get_sample_position(position.xy));
    marchpad_is_march_finished = true;
    return marchpad_encode_data(marchpad_find_worst_defect());
}

fn marchpad_find_worst_defect() -> vec4f {
    let first_step = marchpad_record.first_step;
    let has_ray = marchpad_record.step_count > 1u;
    let direction = select(vec3f(0.8, 0.6, 0.0), marchpad_get_ray_direction(), has_ray);

    // A raymarcher that scales its steps down tolerates a proportionally higher slope.
    let step_length = distance(marchpad_record.requested_step.xyz, first_step.xyz);
    let step_scale = select(1.0, clamp(step_length / first_step.w, 0.0, 1.0), has_ray);
    let steepest = marchpad_find_max_slopes(first_step.xyz, direction).two_sided;
    let overflow = marchpad_find_cell_overflow(first_step.xyz, direction);
    let is_visible =
        select(marchpad_record.min_angle < 0.02, first_step.w < marchpad_xray.contour_interval, marchpad_is_2d);

    if marchpad_record.non_finite_call.w != 0.0 {
        return vec4f(marchpad_record.non_finite_call.xyz, 7000.0);
    } else if marchpad_get_termination() == marchpad_started_inside {
        return vec4f(first_step.xyz, 6000.0);
    } else if marchpad_record.call_count == 0u || (marchpad_record.step_count == 0u && !marchpad_is_2d) {
        return vec4f(0.0);
    } else if overflow.w != 0.0 {
        return vec4f(overflow.xyz, 5000.0);
    } else if steepest.x * step_scale > marchpad_max_valid_slope {
        return vec4f(steepest.yzw, 4000.0 + min(steepest.x, 999.0));
    } else if marchpad_record.overshoot.w < 0.0 {
        return vec4f(marchpad_record.overshoot.xyz, 3000.0);
    }
    return vec4f(first_step.xyz, select(1000.0, 2000.0, is_visible || marchpad_get_termination() == marchpad_hit));
}

// The sum of the cell indices that the library's repetition functions assign to a point.
var<private> marchpad_cell_index: vec3f;

fn marchpad_in_cell(id: vec3f) {
    marchpad_cell_index += id;
}

// Returns the cell index and the distance at `p`.
fn marchpad_sample_cell(p: vec3f) -> vec4f {
    marchpad_cell_index = vec3f(0.0);
    let scene_distance = marchpad_evaluate_field(p);
    return vec4f(marchpad_cell_index, scene_distance);
}

// Samples a ray at fixed intervals, through all shapes, to find a cell boundary that cuts a shape. Returns its
// position, with w = 1 if there is one.
fn marchpad_find_cell_overflow(origin: vec3f, direction: vec3f) -> vec4f {
    let stride = 0.6 * marchpad_xray.contour_interval;
    // The depth interval that crosses a cell boundary or a discontinuity deepest inside a shape.
    var interval = vec2f(0.0);
    var min_distance = 0.0;
    var previous_sample = vec4f(0.0);
    for (var i = marchpad_pass.zero; i < 96u; i++) {
        let current_sample = marchpad_sample_cell(origin + f32(i) * stride * direction);
        let is_jump = abs(current_sample.w - previous_sample.w) > 1.5 * stride;
        let is_boundary = i > 0u && (any(current_sample.xyz != previous_sample.xyz) || is_jump);
        if is_boundary && min(current_sample.w, previous_sample.w) < min_distance {
            min_distance = min(current_sample.w, previous_sample.w);
            interval = vec2f(f32(i) - 1.0, f32(i)) * stride;
        }
        previous_sample = current_sample;
    }
    // Iterations 0 and 1 sample the interval's endpoints, 2 to 11 bisect it, and the last two sample just outside it.
    var near_sample = vec4f(0.0);
    var far_sample = vec4f(0.0);
    var outer_distances = vec2f(0.0);
    let margin = 0.05 * stride;
    for (var i = marchpad_pass.zero; i < 14u; i++) {
        let endpoint =
            select(interval.x, interval.y, i % 2u == 1u) + f32(i >= 12u) * margin * select(-1.0, 1.0, i == 13u);
        let is_bisection = i >= 2u && i < 12u;
        let depth = select(endpoint, 0.5 * (interval.x + interval.y), is_bisection);
        let current_sample = marchpad_sample_cell(origin + depth * direction);
        let spans_cells = any(near_sample.xyz != far_sample.xyz);
        let is_on_far_side = select(abs(current_sample.w - near_sample.w) > abs(current_sample.w - far_sample.w),
            any(current_sample.xyz != near_sample.xyz), spans_cells);
        if i == 1u || (is_bisection && is_on_far_side) {
            far_sample = current_sample;
            interval.y = depth;
        } else if i < 12u {
            near_sample = current_sample;
            interval.x = depth;
        }
        outer_distances = vec2f(outer_distances.y, current_sample.w);
    }
    // Either the shape is cut off, or it meets its own copy, where the field has a ridge.
    let is_cut = abs(near_sample.w - far_sample.w) > 2.0 * margin;
    let is_ridge = any(near_sample.xyz != far_sample.xyz)
        && near_sample.w - outer_distances.x + far_sample.w - outer_distances.y > 0.15 * margin;
    let overflows = min_distance < 0.0 && min(near_sample.w, far_sample.w) < -margin && (is_cut || is_ridge);
    return vec4f(origin + interval.x * direction, f32(overflows));
}
