const speed = 5.0;         // @slider -20..20
const smin_k = 5.0;        // @slider 0.5..64 log
const cube_size = 1.0;     // @slider 0..3
const sphere_radius = 1.5; // @slider 0..3
const period = 8.0;        // @slider 4..16

//en How far we have flown: the speed, added up.
//ja ここまでに飛んだ距離（速さの積み重ね）です。
const travel = 0.0; // @integrate speed wrap 64 * period

fn camera(frag: vec2f) -> Ray {
    let size = frame.resolution;
    // @gap
    let eye = vec3f(0.0, 0.0, travel - 8.0);
    let uv = (2.0 * frag - size) / max(size.x, size.y);
    let ray = normalize(vec3f(uv, 1.0));
    // @end
    return Ray(eye, frame.view * ray);
}

//en Everything below is your own work.
//ja ここから下は、すべてこれまでに作ったものです。

fn scene(p: vec3f) -> f32 {
    let q = p - period * (floor(p / period) + 0.5);
    let ball = length(q) - sphere_radius;
    let cube = box(q, vec3f(cube_size));
    return smin_exp(ball, cube, smin_k);
}

// @include shared/box.wgsl

// @include shared/smin_exp.wgsl

const far = 200.0;

// @include shared/trace.wgsl

// @include shared/normal.wgsl

fn pixel(frag: vec2f) -> vec4f {
    let ray = camera(frag);
    let depth = trace(ray.origin, ray.direction);
    let p = ray.origin + depth * ray.direction;
    if scene(p) > 0.001 { return vec4f(0, 0, 0, 1); }

    //en The light follows the mouse.
    //ja 光はマウスに付いてきます。
    let aim = vec3f(frame.mouse - 0.5, -1.0);
    let lamp = frame.view * aim;
    return vec4f(vec3f(dot(normal(p), lamp)), 1.0);
}
