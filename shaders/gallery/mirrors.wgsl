// Metal balls on a chequered floor, each reflecting the others.

const balls = 7;   // @slider 3..8
/// How many times a ray may be reflected.
const bounces = 2; // @slider 0..5
const metal = vec3f(1.0, 0.6, 0.35); // @color

fn scene(p: vec3f) -> f32 {
    let q = repeat_polar(rotate2(p.xz, 0.2 * frame.time), balls);
    let small = sphere(vec3f(q.x - 1.7, p.y + 0.58, q.y), 0.42);
    return min(min(small, sphere(p, 1.0)), p.y + 1.0);
}

fn pixel(frag: vec2f) -> vec4f {
    let aim = vec3f(0.0, -0.35, 0.0);
    var ray = look_at(frag, vec3f(0.0, 1.0, -5.2), aim, 2.6);
    var light = vec3f(0.0);
    // How much of what the ray sees next still reaches the eye.
    var carried = vec3f(1.0);
    for (var i = 0; i <= bounces; i++) {
        let hit = march(ray);
        if !hit.found { break; }
        let p = hit.position;
        let n = normal(p);
        var tint = select(to_light(metal), vec3f(1), length(p) < 1.1);
        if length(p.xz) > 2.2 || p.y < -0.997 {
            let near = exp(-0.008 * dot(p, p));
            let wave = sin(3.0 * p.x) * sin(3.0 * p.z);
            let tile = saturate(0.5 + 40.0 * near * wave);
            let open = smoothstep(-0.1, 0.7, scene(p + 0.7 * n));
            light += carried * near * tile * open * vec3f(1, 0.9, 0.8);
            tint = vec3f(mix(1.0, 0.14, near));
        }
        carried *= tint;
        ray = Ray(p + 0.01 * n, reflect(ray.direction, n));
    }
    var way = ray.direction;
    way.y = abs(way.y);
    let sun = pow(saturate(dot(way, vec3f(-0.6, 0.53, -0.6))), 12.0);
    let disc = 9.0 * smoothstep(0.8, 0.9, sun);
    let sky = 1.5 * sky_light(way) + sun * vec3f(2.0, 1.2, 0.5) + disc;
    return vec4f(tone_map(light + carried * sky), 1.0);
}
