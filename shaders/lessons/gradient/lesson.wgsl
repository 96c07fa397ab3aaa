///en How many pixels each way the slope is measured.
///ja 傾きを測る幅（片側のピクセル数）です。
const epsilon = 1.5;              // @slider 0.1..30 log
const light = vec2f(-0.55, 0.83); // @slider -1..1
const blend = 0.12;               // @slider 0.01..0.5
const cells = true;               // @toggle

//en The direction in which the distance grows fastest,
//en with length 1. `e` is a small step.
//ja 距離がいちばん速く増える向きです。長さは 1 です。
//ja `e` は小さな一歩の幅です。
fn gradient(p: vec2f, e: f32) -> vec2f {
    let right = vec2f(e, 0.0);
    let x = scene(p + right) - scene(p - right);
    // @gap
    let up = vec2f(0.0, e);
    let y = scene(p + up) - scene(p - up);
    return normalize(vec2f(x, y));
    // @end
}

fn scene(p: vec2f) -> f32 {
    let t = 1.2 * frame.time;
    let a = vec2f(0.32 * cos(t), -0.24 * sin(0.9 * t));
    let b = vec2f(-0.36 * cos(1.1 * t), -0.28 * sin(t));
    let big = circle(p - a, 0.32);
    let small = circle(p - b, 0.26);
    return smin_poly(big, small, 2.0 * blend);
}

fn pixel(frag: vec2f) -> vec4f {
    let size = frame.resolution;
    var at = frag;
    if cells {
        //en One sample a square, from the top left.
        //ja 左上から、マスごとに 1 点だけ調べます。
        let cell = max(4.0, floor(size.x / 90.0 + 0.5));
        let top = vec2f(0.0, size.y);
        let square = floor((frag - top) / cell);
        at = top + (square + 0.5) * cell;
    }
    let unit = min(size.x, size.y) / 2.0;
    let p = (at - size / 2.0) / unit;

    let gap = scene(p);
    var grey = 60.0 + 178.0 * min(gap, 1.0);
    if gap <= 0.0 {
        //en Bright where the slope faces the light.
        //ja 光のほうを向いているほど明るくします。
        let n = gradient(p, epsilon / unit);
        grey = 20.0 + 200.0 * max(dot(n, light), 0.0);
    }
    return vec4f(vec3f(grey / 255.0), 1.0);
}

// @include shared/circle.wgsl

fn smin_poly(a: f32, b: f32, k: f32) -> f32 {
    let h = max(k - abs(a - b), 0.0);
    return min(a, b) - h * h / (4.0 * k);
}
