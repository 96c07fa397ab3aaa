// For a file that defines a `@fragment` entry. `shader/ir/entry_point.rs` replaces each call to `marchpad_pixel` in
// `marchpad_main`, and only there, with a call to that entry. It passes this function's result as its `position`.

fn marchpad_pixel(frag: vec2f) -> vec4f {
    return vec4f(frag.x, frame.resolution.y - frag.y, 0.0, 1.0);
}
