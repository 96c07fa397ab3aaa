// A cage of rods, the furthest of them thinner than a pixel.
fn scene(p: vec3f) -> f32 {
    let q = p - 0.9 * clamp(round(p / 0.9), vec3f(-2.0), vec3f(2.0));
    let rods = min(length(q.xy), min(length(q.yz), length(q.zx))) - 0.005;
    return max(rods, box(p, vec3f(1.9)));
}
