const blocks = BLOCK_COUNT; // @slider 1..20

fn slab(p: vec3f, half_size: vec3f) -> f32 {
    let q = abs(p) - half_size;
    return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
}

fn building(p: vec3f, width: f32, seed: vec3f) -> f32 {
    let height = 0.2 + 0.9 * seed.x * seed.x;
    let tower = slab(p, vec3f(width, height, width * (0.6 + 0.4 * seed.y)));
    let doorway = slab(p, vec3f(0.3 * width, 0.1, 2.0 * width));
    let top = p - vec3f(0.0, height, 0.0);
    if seed.z < 0.5 {
        return min(max(tower, -doorway), sphere(top, 0.6 * width));
    }
    return min(max(tower, -doorway), cylinder(top, 0.1 * width, 0.2));
}

fn scene(p: vec3f) -> f32 {
    let spacing = 6.0 / f32(blocks);
    var d = p.y + 0.6;
    for (var i = 0; i < blocks; i++) {
        for (var j = 0; j < blocks; j++) {
            let cell = vec2f(f32(i), f32(j));
            let center = (cell + 0.5) * spacing - 3.0;
            d = min(d, building(p - vec3f(center.x, -0.6, center.y), 0.3 * spacing, scatter3(vec3f(cell, 1.0))));
        }
    }
    return d;
}
