///en In radians: a whole turn is 6.28.
///ja 単位はラジアンです。6.28 で 1 回転します。
const angle = 0.6; // @slider -3.14..3.14
const spin = 0.0;  // @slider -2..2

//en The point p, turned anticlockwise about (0, 0).
//ja 点 p を、原点のまわりに反時計回りに回します。
fn turn(p: vec2f, angle: f32) -> vec2f {
    let c = cos(angle);
    let s = sin(angle);
    // @gap
    return vec2f(c * p.x - s * p.y, s * p.x + c * p.y);
    // @end
}

fn scene(p: vec3f) -> f32 {
    //en Turn the point back, and the box turns forward.
    //ja 点を逆向きに回すと、箱が順向きに回ります。
    let now = angle + spin * frame.time;
    let q = vec3f(turn(p.xy, -now), p.z);
    return box(q, vec3f(1.2, 0.35, 0.7)) - 0.05;
}

// @include shared/box.wgsl

// @include shared/studio.wgsl
