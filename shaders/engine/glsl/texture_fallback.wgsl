// Fallback for a sampler with no image: zero (silence) for id -2, and otherwise uniform gray.

fn glsl_textureTHIS(id: i32, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    return vec4f(vec3f(select(0.5, 0.0, id == -2)), 1.0);
}

fn glsl_texture_sizeTHIS(id: i32) -> vec4f {
    return vec4f(256.0, 256.0, 1.0, 1.0);
}
