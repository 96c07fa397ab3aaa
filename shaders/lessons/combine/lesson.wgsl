///en The centre of the small circle.
///ja 小さい円の中心です。
const centre = vec2f(0.8, 0.4); // @slider -1..1
const small = 0.3;              // @slider 0..1

fn scene(p: vec2f) -> f32 {
    let a = circle(p, 0.5);
    // @gap
    let b = circle(p - centre, small);
    return min(a, b);
    // @end
}

// @include shared/circle.wgsl
