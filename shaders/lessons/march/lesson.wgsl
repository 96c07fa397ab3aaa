const steps = 48;   // @slider 1..64
const radius = 1.0; // @slider 0.2..1.5
const far = 20.0;

//en How far the ray goes before it meets the scene.
//ja レイがシーンに当たるまでに進む距離です。
fn trace(eye: vec3f, ray: vec3f) -> f32 {
    var depth = 0.0;
    for (var i = 0; i < steps; i++) {
        // @gap
        let gap = scene(eye + depth * ray);
        depth += gap;
        if gap < 0.001 || depth > far { break; }
        // @end
    }
    return depth;
}

//en A sphere, just like the circle, above a floor.
//ja 床の上の球です。式は円のときと同じです。
fn scene(p: vec3f) -> f32 {
    return min(length(p) - radius, p.y + 1.0);
}

fn pixel(frag: vec2f) -> vec4f {
    let size = frame.resolution;
    let uv = (2.0 * frag - size) / min(size.x, size.y);
    let eye = frame.view * vec3f(0.0, 0.0, -3.0);
    let ray = frame.view * normalize(vec3f(uv, 1.8));

    //en No light yet: the nearer, the brighter.
    //ja 光はまだありません。近いほど明るく塗ります。
    let near = exp(-0.55 * (trace(eye, ray) - 1.8));
    let sky = vec3f(0.07, 0.1, 0.18);
    let clay = vec3f(1.0, 0.75, 0.5);
    return vec4f(mix(sky, clay, min(near, 1.0)), 1.0);
}
