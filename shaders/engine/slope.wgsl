// Estimates the maximum slope of the distance field along a ray, for the Lipschitz check and the field check.

// The maximum slope that counts as 1. Finite differences in f32 slightly overestimate a slope of exactly 1.
const marchpad_max_valid_slope = 1.1;

// Each member has a slope in x, and its position in yzw.
struct MarchpadSlopes {
    // Along the gradient. A discontinuity in the field also raises it.
    one_sided: vec4f,
    // The minimum of the slopes along and against the gradient, which a discontinuity does not raise.
    two_sided: vec4f,
}

fn marchpad_find_max_slopes(origin: vec3f, direction: vec3f) -> MarchpadSlopes {
    var steepest: MarchpadSlopes;
    var p = origin;
    var steepest_distance = 0.0;
    for (var i = marchpad_pass.zero; i < 16u; i++) {
        // Taps: the point, one along each axis for the gradient, and one each along and against the gradient. A crease
        // can inflate the gradient's length, but never the difference between two points.
        var center_distance = 0.0;
        var gradient = vec3f(0.0);
        var tap_offset = 0.0;
        var slopes = vec2f(0.0);
        for (var tap = marchpad_pass.zero; tap < 6u; tap++) {
            let axis = vec3f(vec3u(tap) == vec3u(1u, 2u, 3u));
            let tap_direction =
                select(axis, select(gradient, -gradient, tap == 5u) / max(length(gradient), 1e-20), tap >= 4u);
            let tap_distance = marchpad_evaluate_field(p + tap_offset * tap_direction);
            center_distance = select(center_distance, tap_distance, tap == 0u);
            tap_offset = max(0.1 * abs(center_distance), 0.01 + 0.0001 * length(p));
            gradient += axis * (tap_distance - center_distance);
            slopes = vec2f(slopes.y, abs(tap_distance - center_distance) / tap_offset);
        }
        if marchpad_is_budget_exhausted() | !(center_distance > 0.0 && center_distance < 1e4) {
            break;
        }
        let min_slope = min(slopes.x, slopes.y);
        steepest.one_sided = select(steepest.one_sided, vec4f(slopes.x, p), slopes.x > steepest.one_sided.x);
        // Among points of similar slope, prefer the one nearest a surface, which the user can locate most easily.
        if min_slope > select(1.05, 0.99, center_distance < steepest_distance) * steepest.two_sided.x {
            steepest.two_sided = vec4f(min_slope, p);
            steepest_distance = center_distance;
        }
        p += center_distance / max(min_slope, 1.0) * direction;
        if center_distance > 100.0 {
            break;
        }
    }
    return steepest;
}
