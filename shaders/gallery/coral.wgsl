// A ball of coral, carved from a gyroid and lit from within.

/// The size of the maze's pattern.
const period = 0.95; // @slider 0.4..2
const wall = 0.05;   // @slider 0.01..0.2
const glow = 1.0;    // @slider 0..3
const skin = vec3f(0.35, 0.75, 0.8); // @color
const ember = vec3f(1.0, 0.5, 0.2);  // @color

fn scene(p: vec3f) -> f32 {
    let q = rotate_y(rotate_x(p, 0.6), 0.15 * frame.time + 0.4);
    let maze = gyroid(q, period, wall);
    let crust = smooth_intersect(maze, sphere(p, 1.6), 0.08);
    return unite(crust, sphere(p, 1.1));
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    // A halo, by how closely the ray passes the centre.
    let miss = length(cross(ray.origin, ray.direction));
    var light = vec3f(0.002, 0.004, 0.012);
    light += to_light(skin) * 0.5 * exp(-1.7 * miss);
    if hit.found {
        let sunk = saturate((1.6 - length(hit.position)) / 0.5);
        let rim = 1.0 - smoothstep(0.0, 0.12, sunk);
        let colour = mix(0.7 * skin, mix(skin, vec3f(1.0), 0.6), rim);
        light = daylight(ray, hit, colour * (1.0 - 0.7 * sunk));
        let pulse = 1.0 + 0.2 * sin(1.5 * frame.time);
        let heat = 4.0 * glow * pulse * pow(sunk, 4.0);
        light += to_light(ember) * heat * exp(-0.8 * miss * miss);
    }
    return tone_map(light);
}
