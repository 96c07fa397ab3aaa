// A tunnel of neon tubes, which glow on every ray that passes near.

const sides = 6;    // @slider 3..10
const glow = 1.0;   // @slider 0..3
/// How far each tube is turned from the last.
const spiral = 0.12; // @slider 0..0.3
const speed = 1.5;  // @slider -6..6
const travel = 0.0; // @integrate speed wrap 1

// The tube that stands at z, with the camera at 0.
fn tube(p: vec3f, z: f32) -> f32 {
    let outline = polygon(rotate2(p.xy, spiral * z), 1.6, sides);
    return length(vec2f(outline, p.z - z)) - 0.025;
}

fn scene(p: vec3f) -> f32 {
    let behind = floor(p.z + travel) - travel;
    let gap = min(tube(p, behind), tube(p, behind + 1.0));
    // From far outside, a third tube could be nearer than these.
    return min(gap, 3.0);
}

fn pixel(frag: vec2f) -> vec4f {
    let eye = vec3f(0.4 * cos(0.5 * frame.time), 0.3, 0.0);
    let ray = look_at(frag, eye, vec3f(0.3, 0.2, 1.5), 1.3);
    var light = vec3f(0.002, 0.001, 0.008);
    var depth = 0.0;
    for (var i = 0; i < 64 && depth < 18.0; i++) {
        let p = ray.origin + depth * ray.direction;
        let gap = max(scene(p), 0.0);
        // Short steps near a tube gather its glow evenly.
        let stride = 0.7 * gap + 0.02;
        let hue = 0.75 - 0.24 * sin(0.9 * p.z - 0.3 * frame.time);
        let near = 30.0 * exp(-60.0 * gap) + 0.6 * exp(-8.0 * gap);
        let fade = glow * exp(-0.16 * depth);
        let tint = to_light(hsv(hue, 0.85, 1.0)) + exp(-200 * gap);
        light += tint * near * fade * stride;
        depth += stride;
    }
    return vec4f(tone_map(light), 1.0);
}
