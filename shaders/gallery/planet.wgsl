// A giant planet with stormy bands, and rings that cast shadows.

const tilt = 0.35;  // @slider -1..1
const storms = 0.3; // @slider 0..1
const bands = vec3f(0.78, 0.44, 0.26); // @color
const air = vec3f(0.4, 0.65, 1.0);     // @color

fn tilted(p: vec3f) -> vec3f {
    return rotate_z(rotate_x(p, 0.02), -tilt);
}

fn scene(p: vec3f) -> f32 {
    let q = revolve(tilted(p), 2.05);
    let pair = vec2f(abs(q.x + 0.03) - 0.29, q.y);
    return unite(sphere(p, 1.15), rectangle(pair, vec2f(0.25, 0.004)));
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    let sun = normalize(vec3f(-0.8, 0.3, -0.4));
    let miss = length(cross(ray.origin, ray.direction));
    let halo = 0.3 * to_light(air) * exp(-30.0 * abs(miss - 1.15));
    if !hit.found {
        let way = 110.0 * ray.direction;
        let spark = saturate(1.2 - 3.5 * length(fract(way) - 0.5));
        let stars = spark * spark * pow(hash3(floor(way)), 30.0);
        let dust = pow(fbm3(3.0 * ray.direction, 4), 4.0);
        return tone_map(stars + halo + dust * vec3f(0.05, 0.03, 0.16));
    }
    let p = hit.position;
    let n = normal(p);
    let q = rotate_y(tilted(p), 0.1 * frame.time);
    let is_ring = length(p) > 1.3;
    let latitude = q.y + storms * 0.5 * fbm3(q * vec3f(3, 6, 3), 3);
    let line = select(5.0 * latitude, 14.0 * length(p), is_ring);
    let stripe = smoothstep(0.25, 0.75, fbm2(vec2f(line, 3.0), 3));
    let colour = to_light(mix(bands, vec3f(1.0, 0.92, 0.78), stripe));
    let facing = select(max(dot(n, sun), 0.0), 0.4, is_ring);
    let direct = 1.9 * facing * visibility(p, n, sun).x;
    let lit = colour * (direct + 0.02 * air);
    return tone_map(lit + select(halo, vec3f(0.0), is_ring));
}
