const hollow = 1.25; // @slider 1.05..1.4
const pearl = 0.5;   // @slider 0.3..0.8

fn scene(p: vec3f) -> f32 {
    // @gap
    let cube = box(p, vec3f(1.0));
    let cage = max(cube, -(length(p) - hollow));
    let ground = p.y + 1.1;
    let stand = smin_exp(cage, ground, 8.0);
    return min(stand, length(p) - pearl);
    // @end
}

//en Your tools.
//ja これまでに作った道具です。

// @include shared/box.wgsl

// @include shared/turn.wgsl

// @include shared/smin_exp.wgsl

// @include shared/studio.wgsl
