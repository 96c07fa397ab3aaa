// The Lipschitz check: outputs whether the slope of `scene` exceeds 1 along a pixel's ray.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    _ = marchpad_pixel(marchpad_get_sample_position(position.xy));
    marchpad_finish_capture();
    let steepest = marchpad_find_max_slopes(marchpad_ray.origin, marchpad_ray.direction).one_sided;
    return vec4u(u32(marchpad_has_ray && steepest.x > marchpad_max_valid_slope));
}
