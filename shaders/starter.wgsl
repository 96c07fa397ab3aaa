// `scene` is the distance from p to the nearest shape.
// Drag the picture to turn it. Click to follow a ray.

const radius = 0.9; // @slider 0..2
/// How far the shapes melt together.
const melt = 0.5;   // @slider 0..2

fn scene(p: vec3f) -> f32 {
    let centre = vec3f(0.7 * sin(frame.time), 0.3, 0.0);
    let ball = sphere(p - centre, radius);

    let below = vec3f(0.0, -0.8, 0.0);
    let slab = box(p - below, vec3f(1.4, 0.2, 1.4));

    return smin_poly(ball, slab, melt);
}
