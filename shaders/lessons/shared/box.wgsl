fn box(p: vec3f, half_size: vec3f) -> f32 {
    let q = abs(p) - half_size;
    let outside = length(max(q, vec3f(0.0)));
    let inside = min(max(q.x, max(q.y, q.z)), 0.0);
    return outside + inside;
}
