// The pre-pass: marches one cone for each cell of pixels, from where the coarser pass stopped.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    _ = marchpad_pixel(marchpad_get_image_position(position.xy));
    marchpad_finish_capture();
    let ray = marchpad_ray;

    let direction_dx = dpdx(ray.direction);
    let direction_dy = dpdy(ray.direction);
    let diagonal = max(length(direction_dx + direction_dy), length(direction_dx - direction_dy));
    // The constant covers the rounding of the packed axis.
    let width = marchpad_pass.spread * diagonal + 0.00005;
    // The raymarcher treats a distance within its tolerance as a hit, so the cone is widened by that tolerance.
    let tolerance = unpack2x16unorm(marchpad_pass.hit_tolerance);
    let clearance = width + 0.00005 + tolerance.y;
    let step_scale = unpack2x16unorm(marchpad_pass.step_rule).y;

    let coarse_cone = marchpad_find_cone(position.xy, ray.origin, ray.direction, width);
    var depth = coarse_cone.depth;
    var step_count = coarse_cone.step_count;
    // The cone's steps count against the raymarcher's step limit, so the cone may use only half of it.
    let step_limit = min(step_count + 64u, marchpad_get_step_limit() / 2u);
    var last_distance = 0.0;
    var step_length = 1e30;
    while step_count < step_limit {
        let scene_distance = marchpad_evaluate_field(ray.origin + depth * ray.direction);
        // A field that decreases faster than the cone advances is not a distance bound, so the cone is discarded.
        if marchpad_is_budget_exhausted() | !(last_distance - scene_distance < 1.1 * step_length + 0.001) {
            depth = 0.0;
            break;
        }
        // The maximum advance that keeps the whole cone inside the empty sphere.
        let max_advance = max((depth + scene_distance - tolerance.x) / (1.0 + clearance) - depth, 0.0);
        step_length = step_scale * max_advance;
        depth += step_length;
        step_count++;
        last_distance = scene_distance;
        if (max_advance <= 0.2 * clearance * depth) | (depth > 1000.0) {
            break;
        }
    }
    let is_valid = marchpad_has_ray & (width < 0.25) & !marchpad_has_hit_driver_limit();
    let origin_hash = marchpad_hash_origin(ray.origin);
    let clear_depth = select(0.0, min(depth, 1001.0), is_valid);
    return marchpad_pack_cone(MarchpadCone(ray.direction, width, origin_hash, clear_depth, step_count));
}
