// The quick fix for a file without an entry point inserts this function. No pass links it.

fn scene(p: vec3f) -> f32 {
    let centre = vec3f(0.0, 0.0, 0.0);
    return sphere(p - centre, 1.0);
}
