// Entry point and inputs of a translated GLSL shader. Each input is a `vec4f`, which is truncated to the type that the
// shader declares. `shader/glsl/inputs.rs` lists the name of each input in each dialect.

var<private> glsl_pixel_position: vec2f;
var<private> glsl_result: vec4f;

fn pixel(frag: vec2f) -> vec4f {
    glsl_pixel_position = frag;
    glsl_main();
    return glsl_result;
}

fn glsl_write_color(color: vec4f) {
    glsl_result = color;
}

// Creates infinity, NaN or the largest float, which WGSL constant expressions cannot produce.
fn glsl_float_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}

fn glsl_frag() -> vec4f {
    return vec4f(glsl_pixel_position, 0.5, 1.0);
}

fn glsl_time() -> vec4f {
    return vec4f(frame.time);
}

fn glsl_resolution() -> vec4f {
    return vec4f(frame.resolution, 1.0, 1.0);
}

fn glsl_mouse() -> vec4f {
    return vec4f(frame.mouse, 0.0, 0.0);
}

fn glsl_mouse_pixels() -> vec4f {
    return vec4f(frame.mouse * frame.resolution, 0.0, 0.0);
}

// xy is the last drag position and zw the position of the button press, in pixels. Both are initially zero.
// z is positive while the button is down, and w only in the first frame after the press.
fn glsl_mouse_buttons() -> vec4f {
    let position = select(frame.mouse, vec2f(0.0), all(frame.mouse == vec2f(0.5)) && frame.marchpad_press == 0u);
    return vec4f(position, unpack2x16snorm(frame.marchpad_press)) * frame.resolution.xyxy;
}

// The frame count is derived from the time, so that a given time renders the same image on every machine.
fn glsl_frame_rate() -> vec4f {
    return vec4f(60.0);
}

fn glsl_frame() -> vec4f {
    return vec4f(f32(frame.count));
}

fn glsl_frame_time() -> vec4f {
    return 1.0 / glsl_frame_rate();
}

// The date is deterministic too: time 0 is midnight on 1 January 2000.
fn glsl_date() -> vec4f {
    return vec4f(2000.0, 0.0, 1.0, frame.time);
}

fn glsl_uv() -> vec4f {
    return vec4f(glsl_pixel_position / frame.resolution, 0.0, 1.0);
}

fn glsl_surface_size() -> vec4f {
    return vec4f(frame.resolution / frame.resolution.y, 0.0, 0.0);
}

fn glsl_surface_position() -> vec4f {
    return (glsl_uv() - 0.5) * glsl_surface_size();
}
