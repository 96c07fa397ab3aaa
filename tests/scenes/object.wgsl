// A mug, alone.
fn scene(p: vec3f) -> f32 {
    let wall = vec2f(length(p.xz) - 0.9, p.y - clamp(p.y, -0.9, 0.9));
    let base = vec2f(max(length(p.xz) - 0.9, 0.0), p.y + 0.9);
    let ring = length(vec2f(length(p.xy - vec2f(1.1, 0.0)) - 0.55, p.z)) - 0.1;
    return smin_poly(min(length(wall), length(base)) - 0.08, max(ring, 0.9 - p.x), 0.15);
}
