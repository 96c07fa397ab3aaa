const ball_radius = 1.35; // @slider 1..1.8
const hole_size = 0.45;   // @slider 0.1..0.9

fn scene(p: vec3f) -> f32 {
    let cube = box(p, vec3f(1.0));
    let ball = length(p) - ball_radius;
    let bar = box(p, vec3f(hole_size, hole_size, 1.6));
    // @gap
    let die = max(cube, ball);
    return max(die, -bar);
    // @end
}

// @include shared/box.wgsl

// @include shared/studio.wgsl
