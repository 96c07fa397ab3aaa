// Drops of hot wax that rise, merge and part, as in a lava lamp.

const drops = 10; // @slider 1..14
/// How far the drops melt together.
const melt = 0.7; // @slider 0..1.5
const wax = vec3f(1.0, 0.16, 0.25);   // @color
const heat = vec3f(1.0, 0.75, 0.25); // @color

fn scene(p: vec3f) -> f32 {
    var gap = 99.0;
    for (var i = 0; i < drops; i++) {
        let n = f32(i);
        let pace = vec3f(0.13, 0.3 + 0.02 * n, 0.17) * frame.time;
        let swing = sin(pace + n * vec3f(2.4, 4.3, 1.3));
        let at = vec3f(2.1, 1.3, 0.7) * swing;
        let drop = sphere(p - at, 0.42 + 0.16 * sin(5.0 * n));
        gap = smooth_unite(gap, drop, melt);
    }
    return gap;
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    let low = exp(-5.0 * (ray.direction.y + 0.7));
    var light = vec3f(0.006, 0.002, 0.03);
    light += low * vec3f(0.4, 0.03, 0.1);
    if hit.found {
        let n = normal(hit.position);
        let facing = saturate(-dot(n, ray.direction));
        // The lamp is below, and its light soaks through the wax.
        let warmth = saturate(0.4 - 0.5 * n.y - 0.22 * hit.position.y);
        light = to_light(mix(wax, heat, warmth * warmth));
        light *= 0.15 + 0.5 * facing + 3.0 * warmth * warmth;
        light += vec3f(0.5, 0.15, 0.7) * fresnel(ray.direction, n);
        let mirrored = reflect(ray.direction, n);
        let window = dot(mirrored, vec3f(-0.6, 0.64, -0.48));
        light += 0.4 * smoothstep(0.95, 1.0, window);
    }
    return tone_map(light);
}
