// What a shader knows of the world outside it: the frame, images, and its own previous frame.

/// The type of `frame`.
struct Frame {
    /// The size of the whole image in pixels, whatever the render scale.
    resolution: vec2f,
    /// The pointer over the image, 0..1 with y up; 0.5 until it moves.
    mouse: vec2f,
    /// The rotation made by dragging the image. Multiply a direction by it.
    view: mat3x3f,
    /// Seconds on the playground's clock.
    time: f32,
    /// The magnification made by scrolling over the image; 1 at first.
    zoom: f32,
    /// The number of this frame: the steps so far for a shader that calls `previous`, and else the time × 60.
    count: u32,
    // Where the button last went down, packed, for Shadertoy's `iMouse`. It is negative once the button is up.
    marchpad_press: u32,
}

/// The time, the image's size, the mouse and the view.
@group(0) @binding(0) var<uniform> frame: Frame;

/// Blends between an image's pixels and its mipmaps, and repeats it beyond its edges.
@group(1) @binding(16) var image_sampler: sampler;

/// The colour of an `@image` at `uv`, which is 0..1 from its bottom left.
fn sample_image(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSample(image, image_sampler, uv);
}

/// The last frame as the bits of its floats, in rows from the top. `previous` reads it.
@group(1) @binding(17) var previous_frame: texture_2d<u32>;

/// What this shader returned for a pixel in its last frame, unrounded and with its alpha. Zero in the first frame.
fn previous(frag: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(previous_frame));
    let texel = clamp(floor(frag * (size / frame.resolution)), vec2f(0.0), size - 1.0);
    return bitcast<vec4f>(textureLoad(previous_frame, vec2u(vec2f(texel.x, size.y - 1.0 - texel.y)), 0));
}
