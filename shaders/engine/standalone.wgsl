// The entry points and helpers of an exported file. `shader/standalone/` copies them with their comments.

/// One triangle that covers the whole target.
@vertex
fn marchpad_vertex_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index, index >> 1u) & vec2u(1u)) * 4.0 - 1.0, 0.0, 1.0);
}

/// The shader counts pixels from the bottom left, and `position` from the top left.
@fragment
fn marchpad_main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(marchpad_pixel(vec2f(position.x, frame.resolution.y - position.y)).rgb, 1.0);
}

struct MarchpadStep {
    /// Its alpha is part of the shader's state, so show it without blending.
    @location(0) shown: vec4f,
    /// The next frame's `previous_frame`.
    @location(1) kept: vec4u,
}

/// The shader counts pixels from the bottom left, and `position` from the top left.
@fragment
fn marchpad_feedback_main(@builtin(position) position: vec4f) -> MarchpadStep {
    let colour = marchpad_pixel(vec2f(position.x, frame.resolution.y - position.y));
    return MarchpadStep(colour, bitcast<vec4u>(colour));
}

/// Brings a sum into 0..period.
fn marchpad_wrap(sum: f32, period: f32) -> f32 {
    return select(sum - abs(period) * floor(sum / abs(period)), sum, period == 0.0);
}
