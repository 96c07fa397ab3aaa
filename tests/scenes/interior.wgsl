// A walk down a vaulted hall with pillars, lit by a lantern.
fn scene(p: vec3f) -> f32 {
    let hall = 4.0 - length(vec2f(p.x, max(p.y - 1.0, 0.0)));
    let bay = vec2f(abs(p.x) - 2.4, floor_mod(p.z, 4.0) - 2.0);
    let pillars = length(bay) - 0.35;
    return smin_poly(min(hall, p.y + 1.5), pillars, 0.5);
}

fn camera(frag: vec2f) -> Ray {
    let uv = (2.0 * frag - frame.resolution) / frame.resolution.y;
    return Ray(vec3f(0.4, 0.2, frame.time), normalize(vec3f(uv, 1.5)));
}

fn shade(ray: Ray, hit: Hit) -> vec3f {
    let facing = max(-dot(normal(hit.position), ray.direction), 0.0);
    return vec3f(1.0, 0.8, 0.55) * sqrt(facing) * exp(-0.06 * hit.depth);
}
