// The pixel function for a file that defines only a 3D `scene`.

fn marchpad_pixel(frag: vec2f) -> vec4f {
    let ray = camera(frag);
    return vec4f(shade(ray, march(ray)), 1.0);
}
