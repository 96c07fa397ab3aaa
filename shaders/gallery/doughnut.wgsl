// A doughnut with icing and sprinkles: three shapes, three colours.

/// How far the icing runs down.
const drip = 0.08;    // @slider 0..0.1
const sprinkles = 15; // @slider 6..20
const icing = vec3f(1.0, 0.5, 0.66); // @color

// The distances to the dough, the icing and the sprinkles.
fn parts(p: vec3f) -> vec3f {
    let q = rotate_y(rotate_x(p, 0.42), 0.2 * frame.time);
    let dough = torus(q, 1.2, 0.6);
    let edge = drip * (sin(5.0 * q.x) * sin(4.0 * q.z) + sin(3 * q.z));
    let hem = 0.7 * (edge + 0.1 - q.y);
    let glaze = smooth_intersect(dough - 0.05, hem, 0.06);

    // Two rings of sprinkles, each repeated round the hole.
    let a = vec3f(repeat_polar(q.xz, sprinkles), q.y).xzy;
    let b = vec3f(repeat_polar(q.zx, sprinkles + 4), q.y).xzy;
    let inner = capsule(a, vec3f(1, 0.63, 0), vec3f(1.16, 0.66, 0), 0);
    let tip = vec3f(0.0, 0.0, 0.08);
    let outer = capsule(b - vec3f(1.52, 0.58, 0.0), -tip, tip, 0.0);
    return vec3f(dough, glaze, rounded(min(inner, outer), 0.04));
}

fn scene(p: vec3f) -> f32 {
    let gaps = parts(p);
    return min(gaps.x, min(gaps.y, gaps.z));
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    let miss = length(cross(ray.origin, ray.direction));
    if !hit.found { return ocean(0.9 - 0.11 * miss); }
    let gaps = parts(hit.position);
    let q = rotate_y(rotate_x(hit.position, 0.42), 0.2 * frame.time);
    let sweet = rainbow(2.0 * noise3(1.5 * q)) + 0.15;
    let baked = vec3f(0.88, 0.62, 0.33) + 0.1 * noise3(25.0 * q);
    let base = select(baked, icing, gaps.y < gaps.x);
    let colour = select(base, sweet, gaps.z < min(gaps.x, gaps.y));
    return tone_map(daylight(ray, hit, colour));
}
