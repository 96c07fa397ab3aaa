///en Towards the lamp.
///ja 光源のある向きです。
const lamp = vec3f(-0.5, 0.7, -0.5); // @slider -1..1
///en The light that reaches the dark side.
///ja 陰になる側にも届く光の量です。
const ambient = 0.12;                // @slider 0..0.5

//en How brightly the surface at p is lit, from 0 to 1.
//en `lamp` points towards the light, and has length 1.
//ja 表面の点 p の明るさ（0 から 1）です。
//ja `lamp` は光源への向きで、長さは 1 です。
fn lambert(p: vec3f, lamp: vec3f) -> f32 {
    let right = vec3f(0.002, 0.0, 0.0);
    let up = vec3f(0.0, 0.002, 0.0);
    let ahead = vec3f(0.0, 0.0, 0.002);
    let x = scene(p + right) - scene(p - right);
    // @gap
    let y = scene(p + up) - scene(p - up);
    let z = scene(p + ahead) - scene(p - ahead);
    let n = normalize(vec3f(x, y, z));
    return max(dot(n, lamp), 0.0);
    // @end
}

fn scene(p: vec3f) -> f32 {
    let big = length(p) - 1.0;
    let small = length(p - vec3f(1.1, -0.5, -0.5)) - 0.5;
    return min(min(big, small), p.y + 1.0);
}

const far = 20.0;

// @include shared/trace.wgsl

fn pixel(frag: vec2f) -> vec4f {
    let size = frame.resolution;
    let uv = (2.0 * frag - size) / min(size.x, size.y);
    let eye = frame.view * vec3f(0.0, 0.0, -3.5);
    let ray = frame.view * normalize(vec3f(uv, 2.2));

    let sky = vec3f(0.07, 0.1, 0.18);
    let depth = trace(eye, ray);
    if depth > far { return vec4f(sky, 1.0); }

    let lit = lambert(eye + depth * ray, normalize(lamp));
    let clay = vec3f(1.0, 0.7, 0.4) * (ambient + lit);
    let haze = smoothstep(3.0, 12.0, depth);
    return vec4f(mix(clay, sky, haze), 1.0);
}
