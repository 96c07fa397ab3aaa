// A flight through an endless lattice: a whole raymarcher.
// Change anything, and the picture follows as you type.

/// How cube and sphere melt. Higher is sharper.
const smin_k = 5.0;        // @slider 0.5..64 log
/// Half the cube's edge.
const cube_size = 1.0;     // @slider 0..3
const sphere_radius = 1.5; // @slider 0..3
/// The distance from one shape to the next.
const repeat_period = 8.0; // @slider 4..16
const camera_speed = 5.0;  // @slider -20..20

/// 0 is plain grey light; 1 is full colour.
const colour = 1.0;        // @slider 0..1
/// How soon shapes fade into the distance.
const haze = 0.018;        // @slider 0..0.1
const lit = vec3f(1.0, 0.68, 0.36);   // @color
const shaded = vec3f(0.1, 0.26, 0.5); // @color
const sky = vec3f(0.04, 0.07, 0.16);  // @color

// How far we have flown: the speed, added up over time.
const travel = 0.0; // @integrate camera_speed wrap 64 * repeat_period
// How far we look. Small shapes hide less of what lies behind.
const far = 16.0 * repeat_period / clamp(sphere_radius, 0.6, 1.0);

// The distance from the point p to the nearest surface.
fn scene(p: vec3f) -> f32 {
    // Fold all of space into one cell.
    let cell = vec3f(repeat_period);
    let q = floor_mod3(p, cell) - cell / 2.0;

    let ball = length(q) - sphere_radius;
    let cube = length(max(abs(q) - cube_size, vec3f(0.0)));
    return smin_exp(ball, cube, smin_k);
}

// The way out of the surface: where the distance grows.
fn normal(p: vec3f) -> vec3f {
    // A power of two, so that adding it rounds nothing.
    let e = 1.0 / 1024.0;
    let x = scene(p + vec3f(e, 0.0, 0.0));
    let y = scene(p + vec3f(0.0, e, 0.0));
    let z = scene(p + vec3f(0.0, 0.0, e));
    return normalize(vec3f(x, y, z) - scene(p));
}

fn pixel(frag: vec2f) -> vec4f {
    // A ray from the camera through this pixel.
    let side = max(frame.resolution.x, frame.resolution.y);
    let uv = (2.0 * frag - frame.resolution) / side;
    let eye = vec3f(0.0, 0.0, travel - 8.0);
    let ray = frame.view * normalize(vec3f(uv, frame.zoom));

    // March: a step as long as the distance is always safe.
    var depth = head_start(eye, ray);
    var gap = 1e9;
    var last_gap = 0.0;
    var hit = false;
    for (var i = 0; i < 200; i++) {
        last_gap = gap;
        gap = scene(eye + depth * ray);
        depth += gap;
        // Close, and still closing in.
        hit = last_gap <= 0.0006 * depth && gap <= last_gap;
        if hit || depth > far { break; }
    }
    // The last two gaps tell how little is left to go.
    depth += gap * gap / max(last_gap - gap, 0.1 * gap + 1e-6);

    // Stay just outside: inside, this cube has no slope.
    let n = normal(eye + (depth - 0.001) * ray);

    // Light follows the mouse. Haze swallows what is far.
    let lamp = frame.view * vec3f(frame.mouse - 0.5, -1.0);
    let grey = max(dot(n, lamp), 0.0);
    let tinted = mix(shaded, lit, grey * grey) * (1.15 + 0.4 * n.y);
    let surface = mix(vec3f(grey), tinted, colour);
    let fade = select(0.0, exp(-haze * depth), hit);
    return vec4f(mix(sky * colour, surface, fade), 1.0);
}
