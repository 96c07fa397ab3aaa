// The pixel function for a file that defines `pixel`.

fn marchpad_pixel(frag: vec2f) -> vec4f {
    return pixel(frag);
}
