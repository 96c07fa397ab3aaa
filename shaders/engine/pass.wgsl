// The per-pass uniform and the lifted literals. `gpu/uniforms.rs` has the matching layouts.

struct MarchpadPass {
    // Pixels of the full image per pixel of this pass.
    stride: vec2f,
    // The origin of this pass in the full image, relative to the top left.
    corner: vec2f,
    // The maximum number of loop iterations per pixel.
    budget: u32,
    // Always 0. The driver cannot know that, so it cannot unroll a loop that starts at it.
    zero: u32,
    // Half a cone's width, as a fraction of the distance between the centers of adjacent cells.
    spread: f32,
    // Cells of `marchpad_cones` for each pixel of this pass.
    cone_scale: f32,
    // The marcher's hit tolerance at depth 0, and its growth for each unit of depth, as two 16-bit fractions.
    hit_tolerance: u32,
    // The marcher's step limit in the low 16 bits, and its step scale as a fraction in the high 16.
    step_rule: u32,
    // The offset of this sample from its pixel's center.
    jitter: vec2f,
}

@group(0) @binding(1) var<uniform> marchpad_pass: MarchpadPass;
@group(0) @binding(2) var<uniform> marchpad_values: array<vec4u, 16>;
@group(0) @binding(4) var<uniform> marchpad_more_values: array<vec4u, 1008>;

// Copies lifted constants out of `marchpad_values`. Literal lifting generates the body.
fn marchpad_load() {}

// Converts a position in this pass to a position in the full image, with y up.
fn marchpad_get_image_position(position: vec2f) -> vec2f {
    let image_position = position * marchpad_pass.stride + marchpad_pass.corner;
    return vec2f(image_position.x, frame.resolution.y - image_position.y);
}

// Returns the sample position of the full image's pixel at `position` in this pass.
fn marchpad_get_sample_position(position: vec2f) -> vec2f {
    return floor(marchpad_get_image_position(position)) + 0.5 + marchpad_pass.jitter;
}
