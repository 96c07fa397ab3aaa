// The color pass. Alpha holds the loop guard's report, which `gpu/loop_report.rs` reads: 255 if the driver ended a
// loop, 254 if the budget is exhausted, or else the bit length of the iteration count.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    marchpad_load();
    marchpad_position = position.xy;
    let color = marchpad_pixel(marchpad_get_sample_position(position.xy)).rgb;
    return marchpad_attach_loop_report(marchpad_get_display_color(color));
}

fn marchpad_attach_loop_report(color: vec3f) -> vec4f {
    let bit_length = (bitcast<u32>(f32(marchpad_iteration_count | 1u)) >> 23u) - 126u;
    var report = select(bit_length, 254u, marchpad_is_budget_exhausted());
    report = select(report, 0u, marchpad_is_discarded);
    report = select(report, 255u, marchpad_has_hit_driver_limit());
    return vec4f(select(color, vec3f(0.0), marchpad_is_discarded), f32(report) / 255.0);
}

var<private> marchpad_position: vec2f;

// `debug_views.wgsl` overrides this.
fn marchpad_get_display_color(color: vec3f) -> vec3f {
    return color;
}
