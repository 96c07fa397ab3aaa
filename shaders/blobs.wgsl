// Two circles that melt together, lit by the slope of their distance field.
// Lengths are in pixels from the centre, with y down.

/// How far the circles melt together. Higher is softer.
const blend = 0.12;  // @slider 0..0.5
/// How many pixels each way the slope is measured over.
const epsilon = 1.5; // @slider 0.1..30 log
/// Towards the light, with y down.
const light = vec2f(-0.55, -0.83); // @slider -1..1
/// Take one sample for each square of pixels.
const cells = true;  // @toggle
const columns = 90;  // @slider 8..240

fn scene(p: vec2f) -> f32 {
    let side = min(frame.resolution.x, frame.resolution.y);
    let t = 1.2 * frame.time;
    let a = side * vec2f(0.16 * cos(t), 0.12 * sin(0.9 * t));
    let b = side * vec2f(-0.18 * cos(1.1 * t), 0.14 * sin(t));
    return smin_poly(circle(p - a, 0.16 * side), circle(p - b, 0.13 * side), blend * side);
}

// The direction in which the distance grows fastest.
fn gradient(p: vec2f) -> vec2f {
    let e = vec2f(epsilon, 0.0);
    let slope = vec2f(scene(p + e.xy) - scene(p - e.xy), scene(p + e.yx) - scene(p - e.yx));
    return slope / (length(slope) + 0.0001);
}

fn pixel(frag: vec2f) -> vec4f {
    var at = vec2f(frag.x, frame.resolution.y - frag.y);
    if cells {
        let cell = max(4.0, floor(frame.resolution.x / f32(columns) + 0.5));
        at = (floor(at / cell) + 0.5) * cell;
    }
    let p = at - frame.resolution / 2.0;
    let gap = scene(p);

    let side = min(frame.resolution.x, frame.resolution.y);
    let outside = 60.0 + 178.0 * min(1.0, 2.0 * gap / side);
    let inside = 20.0 + 200.0 * max(0.0, dot(gradient(p), light));
    return vec4f(vec3f(select(inside, outside, gap > 0.0) / 255.0), 1.0);
}
