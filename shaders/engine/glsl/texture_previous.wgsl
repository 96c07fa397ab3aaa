// Samples the previous frame for id -3, and delegates other ids. `shader/glsl/assemble.rs` replaces the placeholders.

// Reads the previous frame clamped to 0..1 like a fixed-point render target, which stores NaN as 0.
fn glsl_read_clamped(frag: vec2f) -> vec4f {
    let colour = previous(frag);
    let is_nan = (bitcast<vec4u>(colour) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
    return select(saturate(colour), vec4f(0.0), is_nan);
}

// With a `weight` of 0, an infinity or NaN in `second` does not propagate to the result.
fn glsl_blend_texels(first: vec4f, second: vec4f, weight: f32) -> vec4f {
    return select(mix(first, second, weight), first, weight == 0.0);
}

fn glsl_textureTHIS(id: i32, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    if id != -3 {
        return glsl_textureNEXT(id, uv, dx, dy);
    }
    // Quantized to 1/256 texel like hardware filtering, so that sampling at a pixel's center never blurs it.
    let at = round((uv * frame.resolution - 0.5) * 256.0) / 256.0;
    let low = floor(at) + 0.5;
    let share = fract(at);
    let below = glsl_blend_texels(READ(low), READ(low + vec2f(1.0, 0.0)), share.x);
    let above = glsl_blend_texels(READ(low + vec2f(0.0, 1.0)), READ(low + 1.0), share.x);
    return glsl_blend_texels(below, above, share.y);
}

fn glsl_texture_sizeTHIS(id: i32) -> vec4f {
    if id != -3 {
        return glsl_texture_sizeNEXT(id);
    }
    return glsl_resolution();
}
