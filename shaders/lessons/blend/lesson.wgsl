///en Higher is sharper: the opposite of smin_poly's k.
///ja 大きいほど鋭くなります。smin_poly の k とは逆です。
const k = 3.0;     // @slider 1..64 log
const apart = 0.8; // @slider 0..1.5

fn smin_exp(a: f32, b: f32, k: f32) -> f32 {
    // @gap
    let bulge = log(1.0 + exp(-k * abs(a - b))) / k;
    return min(a, b) - bulge;
    // @end
}

fn scene(p: vec3f) -> f32 {
    let shift = vec3f(apart, 0.0, 0.0);
    let ball = length(p - shift) - 0.7;
    let cube = box(p + shift, vec3f(0.6));
    return smin_exp(ball, cube, k);
}

// @include shared/box.wgsl

// @include shared/studio.wgsl
