// A fractal of jade and gold: one bead, in mirrors within mirrors.

const levels = 4;  // @slider 0..7
/// How far space is turned between one mirror and the next.
const turn = 0.5;  // @slider -0.8..0.8
const jade = vec3f(0.1, 0.62, 0.55); // @color
const gold = vec3f(1.0, 0.76, 0.36); // @color

fn scene(p: vec3f) -> f32 {
    var q = rotate_y(rotate_x(p, 0.35), 0.12 * frame.time + 0.5);
    let angle = turn + 0.06 * sin(0.4 * frame.time);
    var size = 1.15;
    for (var i = 0; i < levels; i++) {
        // Six mirrors: fold, and sort the three coordinates.
        q = abs(q);
        let most = max(q.x, max(q.y, q.z));
        let least = min(q.x, min(q.y, q.z));
        q = vec3f(most, q.x + q.y + q.z - most - least, least);
        q = rotate_z(q - size * vec3f(0.78, 0.3, 0.0), angle);
        size *= 0.46;
    }
    return sphere(q, 1.25 * size);
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    if !hit.found {
        let miss = length(cross(ray.origin, ray.direction));
        return vec3f(1.0, 0.96, 0.9) - 0.02 * miss * miss;
    }
    let outer = smoothstep(1.4, 1.75, length(hit.position));
    return tone_map(daylight(ray, hit, mix(jade, gold, outer)));
}
