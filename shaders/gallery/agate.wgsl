// Polished agate with veins of gold: noise, bent by more noise.

/// How far the first noise pushes the second about.
const swirl = 1.6;  // @slider 0..4
const bands = 14.0; // @slider 2..40
const veins = 0.5;  // @slider 0..1
const gold = vec3f(1.0, 0.8, 0.42); // @color

fn height(p: vec2f) -> f32 {
    let drift = 0.04 * frame.time;
    let push = vec2f(fbm2(p + drift, 3), fbm2(p - drift + 9.0, 3));
    return fbm2(0.7 * p + swirl * push + 4.0, 3);
}

fn pixel(frag: vec2f) -> vec4f {
    let h = height(centred(frag) / frame.zoom);
    let level = h * bands;
    // How much `level` changes from one pixel to the next.
    let blur = fwidth(level) + 0.0001;

    // Each band has a tone of its own, and pales towards its edge.
    let tone = 0.3 * hash1(floor(level)) + 0.22 * fract(level);
    let grain = 0.03 * sin(40.0 * level) * saturate(1.0 - 9.0 * blur);
    let stone = ocean(1.7 * (h - 0.42) + tone + grain);

    let to_edge = abs(level - round(level));
    let width = select(0.0, 0.16 * veins, hash1(round(level)) > 0.4);
    let vein = saturate((width - to_edge) / blur + 0.5 * sign(width));
    let glint = 0.7 + 0.45 * noise2(6.0 * centred(frag) + frame.time);
    return vec4f(mix(stone, gold * glint, vein), 1.0);
}
