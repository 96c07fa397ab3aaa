const width = 0.1; // @slider 0..0.4

//en The distance to a ring around the origin.
fn ring(p: vec2f, radius: f32) -> f32 {
    // @gap
    return abs(length(p) - radius) - width;
    // @end
}

fn scene(p: vec2f) -> f32 {
    return ring(p, 0.6);
}
