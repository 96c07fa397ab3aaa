// The color pass of a shader that calls `previous`. It also stores the returned value for the next frame, as bits,
// because not every adapter can render to float textures.

struct MarchpadFeedbackOutput {
    @location(0) color: vec4f,
    @location(1) feedback_bits: vec4u,
}

@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> MarchpadFeedbackOutput {
    marchpad_load();
    marchpad_position = position.xy;
    let color = marchpad_pixel(marchpad_get_sample_position(position.xy));
    return MarchpadFeedbackOutput(marchpad_attach_loop_report(color.rgb),
        select(bitcast<vec4u>(color), vec4u(0u), marchpad_is_discarded));
}
