///en From one shape to the next.
///ja となりの形までの間隔です。
const period = 2.0; // @slider 1.5..6
const radius = 0.3; // @slider 0.1..0.7

//en Where p is, seen from the middle of its own cell.
//ja p を含むセルの中心から見た、p の位置です。
fn repeat(p: vec3f, period: f32) -> vec3f {
    // @gap
    let corner = period * floor(p / period);
    return p - corner - period / 2.0;
    // @end
}

fn scene(p: vec3f) -> f32 {
    return length(repeat(p, period)) - radius;
}

// @include shared/studio.wgsl
