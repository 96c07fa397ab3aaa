fn normal(p: vec3f) -> vec3f {
    let e = vec2f(1.0 / 512.0, 0.0);
    let x = scene(p + e.xyy) - scene(p - e.xyy);
    let y = scene(p + e.yxy) - scene(p - e.yxy);
    let z = scene(p + e.yyx) - scene(p - e.yyx);
    return normalize(vec3f(x, y, z));
}
