// The trace of the pixel at `marchpad_pass.corner`: five header texels, then one texel per step.

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4u {
    marchpad_load();
    let index = marchpad_get_texel_index(position);
    marchpad_requested_step_index = index - 5u;
    let color = marchpad_pixel(marchpad_get_sample_position(vec2f(0.5)));
    marchpad_is_march_finished = true;
    return marchpad_encode_data(marchpad_get_trace_texel(index, color));
}

fn marchpad_get_trace_texel(index: u32, color: vec4f) -> vec4f {
    let normal = marchpad_compute_normal(marchpad_get_final_sample().xyz);
    switch index {
        case 0u: {
            return vec4f(vec4u(marchpad_record.call_count, marchpad_record.step_count, marchpad_get_termination(), 0u));
        }
        case 1u: { return marchpad_record.first_step; }
        case 2u: { return marchpad_get_final_sample(); }
        case 3u: { return vec4f(normal, 0.0); }
        case 4u: { return select(color, vec4f(0.0), marchpad_is_discarded); }
        default: { return marchpad_record.requested_step; }
    }
}
