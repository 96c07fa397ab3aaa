///en From the centre to each face.
///ja 中心から各面までの距離です。
const half_size = vec3f(1.0, 0.6, 0.8); // @slider 0.1..2
const rounding = 0.1;                   // @slider 0..0.5

//en The signed distance to a box around the origin.
//ja 原点を中心とする箱までの符号付き距離です。
fn box(p: vec3f, half_size: vec3f) -> f32 {
    // @gap
    let q = abs(p) - half_size;
    let outside = length(max(q, vec3f(0.0)));
    let inside = min(max(q.x, max(q.y, q.z)), 0.0);
    return outside + inside;
    // @end
}

fn scene(p: vec3f) -> f32 {
    return box(p, half_size) - rounding;
}

// @include shared/studio.wgsl
