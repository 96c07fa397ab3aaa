// Samples the distance field on a grid of points, and outputs each point's color and distance.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    marchpad_initialize_scene_state();
    marchpad_is_march_finished = true;
    let plane = marchpad_xray;
    let scene_distance =
        marchpad_evaluate_field(plane.origin + mat2x3f(plane.plane_u, plane.plane_v) * floor(position.xy));
    let color = marchpad_bands(scene_distance, plane.contour_interval, 0.7 * length(plane.plane_u));
    return marchpad_encode_data(vec4f(color, scene_distance));
}

// `scene_state.wgsl` overrides this.
fn marchpad_initialize_scene_state() {}
