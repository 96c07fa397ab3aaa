///en From the eye to the screen. Higher zooms in.
///ja 目から画面までの距離です。大きいほど望遠になります。
const focal = 1.5;       // @slider 0.3..4
///en Show x, y and z as red, green and blue.
///ja x、y、z を赤、緑、青で表示します。
const as_colour = false; // @toggle

//en The way from the eye through the point uv of the
//en screen, with length 1.
//ja 目から画面上の点 uv へ向かう向きです。長さは 1 です。
fn ray_through(uv: vec2f, focal: f32) -> vec3f {
    // @gap
    return normalize(vec3f(uv, focal));
    // @end
}

fn pixel(frag: vec2f) -> vec4f {
    let size = frame.resolution;
    let uv = (2.0 * frag - size) / min(size.x, size.y);
    let ray = frame.view * ray_through(uv, focal);
    if as_colour { return vec4f(0.5 + 0.5 * ray, 1.0); }

    //en Rays that go up see the sky and the sun.
    //ja 上へ向かうレイには、空と太陽が見えます。
    let glow = vec3f(1.0, 0.66, 0.42);
    if ray.y >= 0.0 {
        let blue = vec3f(0.1, 0.2, 0.5);
        let sky = mix(glow, blue, sqrt(ray.y));
        let sun = normalize(vec3f(0.3, 0.2, 1.0));
        let off = distance(ray, sun);
        let disc = 1.0 - smoothstep(0.07, 0.08, off);
        return vec4f(sky + disc, 1.0);
    }

    //en The others meet a floor, 1 below the eye.
    //ja 残りのレイは、目の 1 だけ下にある床に当たります。
    let depth = -1.0 / ray.y;
    let tile = floor(depth * ray.xz);
    let grey = 0.15 + 0.8 * fract(dot(tile, vec2f(0.5)));
    let clear = exp(-0.12 * depth);
    return vec4f(mix(glow, vec3f(grey), clear), 1.0);
}
