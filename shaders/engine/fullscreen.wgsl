// The fullscreen vertex stage, and the passes that run no user code. This file is compiled directly, without the
// linker.

// Returns a corner of a triangle that covers the whole target.
fn get_triangle_corner(index: u32) -> vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@vertex
fn vertex_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return get_triangle_corner(index);
}

@group(0) @binding(0) var color_texture: texture_2d<f32>;

// Outputs the maximum alpha in each block of 8x8 pixels. Alpha holds the loop guard's report (see `color_pass.wgsl`).
@fragment
fn gather_reports(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let last_texel = textureDimensions(color_texture) - 1u;
    var max_report = 0.0;
    for (var i = 0u; i < 64u; i++) {
        let texel = min(vec2u(position.xy) * 8u + vec2u(i & 7u, i >> 3u), last_texel);
        max_report = max(max_report, textureLoad(color_texture, texel, 0).a);
    }
    return vec4f(max_report);
}

// Outputs the image with alpha 1 instead of the loop reports.
@fragment
fn make_opaque(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(color_texture, vec2u(position.xy), 0).rgb, 1.0);
}
