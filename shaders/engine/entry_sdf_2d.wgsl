// The pixel function for a file that defines only a 2D `scene`.

fn marchpad_pixel(frag: vec2f) -> vec4f {
    let pixel_size = 2.0 / (min(frame.resolution.x, frame.resolution.y) * frame.zoom);
    let signed_distance = scene((frag - 0.5 * frame.resolution) * pixel_size);
    return vec4f(marchpad_bands(signed_distance, 0.1, pixel_size), 1.0);
}
