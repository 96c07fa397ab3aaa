//en The marcher and the light, as you wrote them.
//ja ここから下は、これまでに作ったマーチと光です。

const far = 20.0;

// @include shared/trace.wgsl

// @include shared/normal.wgsl

fn pixel(frag: vec2f) -> vec4f {
    let size = frame.resolution;
    let uv = (2.0 * frag - size) / min(size.x, size.y);

    //en Look at the origin from the front, right and top.
    //ja 右ななめ上から原点を見ます。
    let ahead = normalize(vec3f(-0.45, -0.4, 1.0));
    let right = normalize(vec3f(ahead.z, 0.0, -ahead.x));
    let up = cross(ahead, right);
    let view = frame.view * mat3x3f(right, up, ahead);
    let eye = view * vec3f(0.0, 0.0, -5.0 / frame.zoom);
    let ray = view * normalize(vec3f(uv, 2.6));

    let sky = vec3f(0.07, 0.1, 0.18) * (1.0 - 0.3 * uv.y);
    let depth = trace(eye, ray);
    if depth > far { return vec4f(sky, 1.0); }

    let n = normal(eye + (depth - 0.003) * ray);
    let lamp = view * normalize(vec3f(-0.6, 0.6, -0.7));
    let lit = max(dot(n, lamp), 0.0);
    let dark = vec3f(0.14, 0.2, 0.36) * (1.0 + 0.3 * n.y);
    let clay = mix(dark, vec3f(1.0, 0.7, 0.4), lit);
    let haze = smoothstep(0.35 * far, far, depth);
    return vec4f(mix(clay, sky, haze), 1.0);
}
