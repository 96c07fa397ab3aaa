///en How far the circles melt. Higher is softer.
///ja 溶け合う幅です。大きいほどなめらかになります。
const k = 0.4; // @slider 0.01..1

//en Like min(a, b), but with the crease filled in.
//ja min(a, b) の折れ目を埋めたものです。
fn smin_poly(a: f32, b: f32, k: f32) -> f32 {
    // @gap
    let h = max(k - abs(a - b), 0.0);
    return min(a, b) - h * h / (4.0 * k);
    // @end
}

fn scene(p: vec2f) -> f32 {
    let x = 0.42 - 0.1 * sin(frame.time);
    let a = circle(p - vec2f(-x, 0.0), 0.45);
    let b = circle(p - vec2f(x, 0.0), 0.35);
    return smin_poly(a, b, k);
}

// @include shared/circle.wgsl
