// The lattice as tutorials write it, with no head start. The benchmark fills in the words in capitals.
fn field(p: vec3f) -> f32 {
    let q = p - 8.0 * floor(p / 8.0) - 4.0;
    let shapes = vec2f(length(q) - 1.5 * SIZE, length(max(abs(q) - 1.0, vec3f(0.0))));
    return -log(exp(-5.0 * shapes.x) + exp(-5.0 * shapes.y)) / 5.0;
}

fn colour(frag: vec2f, resolution: vec2f, time: f32) -> vec4f {
    let ray = normalize(vec3f((2.0 * frag - resolution) / max(resolution.x, resolution.y), 1.0));
    var p = vec3f(0.0, 0.0, 5.0 * time - 8.0);
    var gap = 1.0;
    for (var i = 0; i < 64 && gap >= 0.001; i++) {
        gap = field(p);
        p += gap * ray;
    }
    let e = vec2f(0.001, 0.0);
    let ahead = vec3f(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx));
    let behind = vec3f(field(p - e.xyy), field(p - e.yxy), field(p - e.yyx));
    return vec4f(select(vec3f(SKY), vec3f(-normalize(ahead - behind).z), gap < 0.001), 1.0);
}
