// A slow flight over sand dunes, with the sun going down.

const height = 1.5;      // @slider 0..2
const sun_height = 0.13; // @slider 0.03..0.8
const sand = vec3f(0.95, 0.62, 0.38); // @color

fn scene(p: vec3f) -> f32 {
    // Sharp ridges, which noise pushes about.
    let drift = noise2(0.16 * p.xz);
    let wave = sin(0.3 * p.x + 0.22 * p.z + 3.2 * drift);
    let ridge = 1.0 - sqrt(wave * wave + 0.002);
    // Slopes make a height steeper than a distance: allow for it.
    return (p.y - height * ridge) / length(vec2f(1.0, 1.3 * height));
}

fn camera(frag: vec2f) -> Ray {
    let eye = vec3f(0.0, 4.6, 0.8 * frame.time);
    return look_at(frag, eye, eye + vec3f(0.0, -0.4, 2.0), 2.0);
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    let sun = normalize(vec3f(-0.42, sun_height, 1.0));
    let off_sun = distance(ray.direction, sun);
    let up = max(ray.direction.y, 0.0);
    let warmth = 0.85 * exp(-4.0 * up - 0.3 * off_sun);
    var light = to_light(sunset(warmth));
    light += vec3f(2.0, 1.1, 0.4) * exp(-7.0 * off_sun);
    if !hit.found {
        return tone_map(light + 9.0 * saturate(7.0 - 180 * off_sun));
    }
    let p = hit.position;
    let n = normal(p);
    let ripple = sin(16.0 * (p.x + 0.6 * p.z) + 14.0 * noise2(p.xz));
    let facing = dot(n, sun) + 0.07 * ripple * exp(-0.12 * hit.depth);
    let seen = visibility(p, n, sun);
    let direct = vec3f(4.2, 3.0, 1.7) * max(facing, 0.0) * seen.x;
    let ambient = vec3f(0.07, 0.1, 0.55) * n.y * n.y * seen.y;
    let lit = to_light(sand) * (direct + ambient);
    let clear = exp(-0.0005 * hit.depth * hit.depth);
    return tone_map(mix(light, lit, clear));
}
