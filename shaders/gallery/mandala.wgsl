// Layers of cut paper, each one petal repeated round the centre.

const petals = 12;  // @slider 5..20
const layers = 7;   // @slider 1..10
/// How far each layer stands above the next.
const lift = 0.04;  // @slider 0..0.1
const paper = vec3f(0.04, 0.1, 0.2); // @color

// One layer, which reaches `size` from the centre.
fn flower(p: vec2f, size: f32) -> f32 {
    let q = repeat_polar(p, petals) / size;
    // A petal is where two circles overlap.
    let petal = circle(vec2f(q.x - 0.62, abs(q.y) + 0.33), 0.5);
    let hole = rhombus(q - vec2f(0.84, 0.0), vec2f(0.07, 0.03));
    return size * subtract(unite(petal, circle(q, 0.62)), hole);
}

fn pixel(frag: vec2f) -> vec4f {
    let p = centred(frag) / frame.zoom;
    let edge = 2.0 / (frame.resolution.y * frame.zoom);
    var colour = paper;
    for (var i = 0; i < layers; i++) {
        let t = f32(i) / f32(max(layers - 1, 1));
        let size = 1.75 * pow(0.17, t);
        let sway = 0.2 * sin(0.4 * frame.time) * (t - 0.5);
        let angle = 3.14159 * f32(i) / f32(petals) + sway;
        let under = rotate2(p + lift * size * vec2f(-0.5, 1), angle);
        let shadow = flower(under, size) / size;
        colour *= 0.45 + 0.55 * smoothstep(-0.03, 0.07, shadow);

        let gap = flower(rotate2(p, angle), size);
        let dye = sunset(t) * (0.7 + 0.4 * length(p) / size);
        let gilt = smoothstep(-edge, edge, gap + 0.012 * sqrt(size));
        let sheet = mix(dye, vec3f(1.0, 0.86, 0.6), 0.8 * gilt);
        colour = mix(sheet, colour, smoothstep(-edge, edge, gap));
    }
    let middle = smoothstep(-edge, edge, star(p, 0.13, 0.07, petals));
    return vec4f(mix(sunset(0.45), colour, middle), 1.0);
}
