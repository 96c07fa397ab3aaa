// From a point on the surface to a colour. A file replaces `paint` or `shade` by defining it,
// and its own `shade` can use the parts. Light adds up in linear units, and `tone_map` makes it a colour.

/// The colour of the surface at `p`, 0..1 as a colour picker shows it. The default is a warm clay.
fn paint(p: vec3f) -> vec3f {
    return vec3f(0.86, 0.65, 0.5);
}

/// The colour of a pixel, as it is shown. The default is `daylight` under `sky_light`, with haze.
fn shade(ray: Ray, hit: Hit) -> vec3f {
    var light = sky_light(ray.direction);
    if hit.found {
        // The fog starts behind the camera's orbit center, and is opaque before `march` reaches its maximum depth.
        let clear = clamp(1.0 + 5.0 / frame.zoom, 6.0, 80.0);
        let far = max(hit.depth - clear, 0.0) * 94.0 / (100.0 - clear);
        let haze = far * far * (0.03 / (far + 8.0) + 0.0007);
        light = mix(light, daylight(ray, hit, paint(hit.position)), exp(-haze));
    }
    return tone_map(light);
}

/// The light that leaves a glossy surface of some `colour`, from a sun with soft shadows and from the sky.
fn daylight(ray: Ray, hit: Hit, colour: vec3f) -> vec3f {
    let sun = normalize(vec3f(-0.74, 0.46, -0.46));
    let n = normal(hit.position);
    let seen = visibility(hit.position, n, sun);
    // Grazing light fades out. Otherwise the lit strips between long shadows would have stair-stepped ends.
    let facing = max(dot(n, sun), 0.0);
    let direct = vec3f(2.2, 1.9, 1.5) * facing * smoothstep(-0.1, 0.45, facing) * seen.x;
    let from_above = vec3f(0.17, 0.27, 0.5) * (0.55 + 0.45 * n.y);
    let bounced = vec3f(0.27, 0.18, 0.13) * saturate(0.45 - 0.55 * dot(n, sun * vec3f(0.8, 1.0, 0.8)));
    let matte = to_light(colour) * (direct + (from_above + bounced) * seen.y);

    let mirrored = reflect(ray.direction, n);
    let glint = pow(max(dot(n, normalize(sun - ray.direction)), 1e-6), 90.0);
    let sheen = fresnel(ray.direction, n) * seen.y * seen.y;
    return matte + 0.35 * glint * direct + 0.35 * sheen * sky_light(mirrored);
}

/// The light of the default sky in a direction: pale at the horizon, blue above and slate below.
fn sky_light(direction: vec3f) -> vec3f {
    let away = select(vec3f(0.008, 0.018, 0.055), vec3f(0.05, 0.18, 0.62), direction.y > 0.0);
    let height = sqrt(direction.y * direction.y + 0.004) - 0.0632;
    let blue = mix(away, vec3f(0.17, 0.36, 0.72), exp(-4.5 * height));
    return blue + vec3f(0.46, 0.42, 0.3) * exp(-13.0 * height);
}

/// How much light reaches the surface at `p`, which faces `n`, each 0..1: in x from the unit direction `sun`
/// (a soft shadow), and in y from all around (ambient occlusion).
fn visibility(p: vec3f, n: vec3f, sun: vec3f) -> vec2f {
    let scale = 1.0 / clamp(marchpad_surface_slope, 0.25, 1.0);
    let start = p + (0.004 + 0.00002 * length(p)) * n;
    var open = 1.0;
    var reach = 0.06;
    // The ray's closest approach to a surface, as an angle: Inigo Quilez's soft shadow.
    var narrowest = select(0.0, marchpad_penumbra, dot(n, sun) > 0.0);
    var depth = 0.02;
    var depths = vec3f(-2.0, -1.0, 0.0);
    var angles = vec3f(-1.0);
    // Four iterations sample along the normal and the rest toward the sun, so that the driver inlines `scene` once.
    for (var i = marchpad_pass.zero; i < 52u && (i < 4u || (narrowest > 0.002 && depth < 8.0)); i++) {
        let gap = scene(select(start + depth * sun, p + reach * n, i < 4u));
        if i < 4u {
            open *= 1.0 - 0.42 * saturate(1.0 - scale * gap / reach);
            reach *= 2.4;
        } else {
            depths = vec3f(depths.yz, depth);
            // Distant occluders fade out. Otherwise an infinite scene would be entirely in shadow.
            angles = vec3f(angles.yz, scale * gap / depth + 0.04 * max(depth - 4.5, 0.0));
            narrowest = min(narrowest, marchpad_least(depths, angles));
            depth += max(gap * mix(0.7, 1.0, saturate(angles.z / marchpad_penumbra - 1.0)), 0.012 + 0.02 * depth);
        }
    }
    return vec2f(smoothstep(0.002, marchpad_penumbra, narrowest), open);
}

/// The share of light that a glossy surface facing `n` mirrors, from 0.04 head on to 1 at a graze.
/// Christophe Schlick's formula.
fn fresnel(direction: vec3f, n: vec3f) -> f32 {
    let graze = saturate(1.0 + dot(direction, n));
    return 0.04 + 0.96 * graze * (graze * graze) * (graze * graze);
}

/// A colour as a picker shows it, as an amount of light that can be added and multiplied.
fn to_light(colour: vec3f) -> vec3f {
    return pow(max(colour, vec3f(1e-6)), vec3f(2.2));
}

/// Any amount of light as a colour in 0..1. Dim light keeps its colour, and bright light rolls off to white.
fn tone_map(light: vec3f) -> vec3f {
    let x = clamp(light, vec3f(1e-9), vec3f(1e6));
    return pow(x * inverseSqrt(1.0 + x * x), vec3f(1.0 / 2.2));
}

// The angular width of the penumbra, in radians.
const marchpad_penumbra = 0.11;

// The last of three samples, or the interpolated minimum between them. Samples alone would cause shadow banding.
fn marchpad_least(x: vec3f, y: vec3f) -> f32 {
    let slopes = (y.yz - y.xy) / (x.yz - x.xy);
    let curve = max((slopes.y - slopes.x) / (x.z - x.x), 1e-9);
    let middle_slope = slopes.x + curve * (x.y - x.x);
    let bottom = y.y - 0.25 * middle_slope * middle_slope / curve;
    return select(y.z, bottom, slopes.x < 0.0 && slopes.y >= 0.0);
}
