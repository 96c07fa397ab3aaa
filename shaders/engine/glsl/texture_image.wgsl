// Samples one image, and delegates other sampler ids. `shader/glsl/assemble.rs` replaces the uppercase placeholders.

@group(1) @binding(INDEX) var glsl_imageINDEX: texture_2d<f32>; NOTE

fn glsl_textureTHIS(id: i32, uv: vec2f, dx: vec2f, dy: vec2f) -> vec4f {
    if id != INDEX {
        return glsl_textureNEXT(id, uv, dx, dy);
    }
    return textureSampleGrad(glsl_imageINDEX, image_sampler, uv, dx, dy);
}

fn glsl_texture_sizeTHIS(id: i32) -> vec4f {
    if id != INDEX {
        return glsl_texture_sizeNEXT(id);
    }
    let size = vec2f(textureDimensions(glsl_imageINDEX));
    return vec4f(size, 1.0, floor(log2(max(size.x, size.y) + 0.5)) + 1.0);
}
