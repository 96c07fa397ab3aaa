// A flight over hills made of four octaves of waves.
fn scene(p: vec3f) -> f32 {
    var at = 0.3 * p.xz;
    var height = 0.0;
    var strength = 1.2;
    for (var octave = 0; octave < 4; octave++) {
        height += strength * sin(at.x) * sin(at.y);
        at = mat2x2f(1.6, 1.2, -1.2, 1.6) * at + 1.7;
        strength *= 0.4;
    }
    return 0.65 * (p.y - height);
}

fn camera(frag: vec2f) -> Ray {
    let uv = (2.0 * frag - frame.resolution) / frame.resolution.y;
    return Ray(vec3f(0.0, 4.5, 2.0 * frame.time), normalize(vec3f(uv.x, uv.y - 0.5, 1.8)));
}
