const softness = 0.06; // @slider 0.01..0.3

fn melt(a: f32, b: f32, k: f32) -> f32 {
    let h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
    return mix(b, a, h) - k * h * (1.0 - h);
}

fn hand(p: vec3f) -> f32 {
    var d = ellipsoid(p, vec3f(0.06, 0.07, 0.03));
    for (var finger = 0; finger < 4; finger++) {
        let x = 0.03 * f32(finger) - 0.045;
        d = melt(d, capsule(p, vec3f(x, -0.04, 0.0), vec3f(1.4 * x, -0.15, -0.02), 0.012), 0.02);
    }
    return d;
}

fn arm(p: vec3f, pose: f32) -> f32 {
    let elbow = vec3f(0.42, 0.1, 0.0);
    let wrist = elbow + vec3f(0.05, -0.3 * cos(pose), 0.3 * sin(pose));
    let upper = capsule(p, vec3f(0.25, 0.42, 0.0), elbow, 0.06);
    return melt(melt(upper, capsule(p, elbow, wrist, 0.045), 0.03), hand(p - wrist), 0.03);
}

fn leg(p: vec3f) -> f32 {
    let knee = vec3f(0.15, -0.55, -0.05);
    let thigh = capsule(p, vec3f(0.12, -0.15, 0.0), knee, 0.085);
    let shin = capsule(p, knee, vec3f(0.15, -0.92, 0.02), 0.06);
    return melt(melt(thigh, shin, 0.03), ellipsoid(p - vec3f(0.15, -0.96, -0.06), vec3f(0.06, 0.04, 0.14)), 0.04);
}

fn head(p: vec3f) -> f32 {
    var d = melt(sphere(p, 0.17), ellipsoid(p - vec3f(0.0, -0.09, -0.04), vec3f(0.11, 0.11, 0.12)), 0.05);
    d = melt(d, capsule(p, vec3f(0.0, 0.0, -0.16), vec3f(0.0, -0.06, -0.19), 0.02), 0.03);
    d = melt(d, ellipsoid(p - vec3f(0.17, 0.0, 0.0), vec3f(0.02, 0.05, 0.03)), 0.02);
    d = smooth_subtract(d, sphere(p - vec3f(0.07, 0.02, -0.17), 0.04), 0.03);
    d = subtract(d, capsule(p, vec3f(0.0, -0.12, -0.16), vec3f(0.05, -0.11, -0.14), 0.012));
    return min(d, sphere(p - vec3f(0.065, 0.02, -0.125), 0.025));
}

fn figure(p: vec3f, pose: f32) -> f32 {
    let q = vec3f(abs(p.x), p.yz);
    var d = melt(ellipsoid(p - vec3f(0.0, 0.28, 0.0), vec3f(0.24, 0.26, 0.15)), sphere(p + vec3f(0.0, 0.05, 0.0), 0.18), 0.1);
    d = melt(d, capsule(p, vec3f(0.0, 0.45, 0.0), vec3f(0.0, 0.65, 0.0), 0.06), softness);
    d = melt(d, head(q - vec3f(0.0, 0.8, 0.0)), softness);
    return melt(melt(d, arm(q, pose), softness), leg(q), softness);
}

fn paint(p: vec3f) -> vec3f {
    return select(vec3f(0.8, 0.3, 0.2), vec3f(0.9, 0.7, 0.6), head(vec3f(abs(p.x), p.y - 0.8, p.z)) < 0.05);
}
