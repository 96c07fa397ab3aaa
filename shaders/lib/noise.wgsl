// Chance that is the same in every frame. The hashes use whole numbers only, so every adapter agrees.
// The digit in a name is the size of the argument.

/// A number in 0..1 that looks random, and is always the same for the same `x`.
fn hash1(x: f32) -> f32 {
    return hash3(vec3f(x, 0.0, 0.0));
}

/// `hash1` for a point of the plane, such as a `cell_index2`.
fn hash2(p: vec2f) -> f32 {
    return hash3(vec3f(p, 0.0));
}

/// `hash1` for a point of space, such as a `cell_index3`.
fn hash3(p: vec3f) -> f32 {
    return scatter3(p).x;
}

/// Two unrelated numbers in 0..1 for a point of the plane.
fn scatter2(p: vec2f) -> vec2f {
    return scatter3(vec3f(p, 0.0)).xy;
}

/// Three unrelated numbers in 0..1 for a point of space.
fn scatter3(p: vec3f) -> vec3f {
    // The hash uses the float's bits, which differ between 0 and -0.
    let raw = bitcast<vec3u>(p);
    let bits = select(raw, vec3u(0u), (raw << vec3u(1u)) == vec3u(0u));
    let seed = dot(bits ^ (bits >> vec3u(15u)), marchpad_strides);
    return marchpad_chance(seed + vec4u(0x68E31DA4u, 0xB5297A4Du, 0x1B56C4E9u, 0u)).xyz;
}

/// Smooth hills in 0..1, about one unit across: value noise. Its slope is at most 2.2.
fn noise2(p: vec2f) -> f32 {
    return marchpad_noise_layer(p, 0u);
}

/// Smooth clouds in 0..1, about one unit across: value noise. Its slope is at most 2.6.
fn noise3(p: vec3f) -> f32 {
    let layer = bitcast<u32>(i32(floor(p.z)));
    let share = smoothstep(0.0, 1.0, p.z - floor(p.z));
    return mix(marchpad_noise_layer(p.xy, layer), marchpad_noise_layer(p.xy, layer + 1u), share);
}

/// Rough hills in 0..1: 1 to 12 `octaves` of `noise2`, each twice as fine and half as strong.
/// Its slope is at most `2.2 * octaves`.
fn fbm2(p: vec2f, octaves: i32) -> f32 {
    var at = p;
    var sum = 0.0;
    var strength = 1.0;
    for (var i = 0; i < clamp(octaves, 1, 12); i++) {
        strength *= 0.5;
        sum += strength * noise2(at);
        // A rotation keeps the octaves' grids from aligning.
        at = mat2x2f(1.6, 1.2, -1.2, 1.6) * at + 7.3;
    }
    return sum / (1.0 - strength);
}

/// Rough clouds in 0..1: 1 to 12 `octaves` of `noise3`. Its slope is at most `2.6 * octaves`.
fn fbm3(p: vec3f, octaves: i32) -> f32 {
    var at = p;
    var sum = 0.0;
    var strength = 1.0;
    for (var i = 0; i < clamp(octaves, 1, 12); i++) {
        strength *= 0.5;
        sum += strength * noise3(at);
        at = mat3x3f(4.0, 4.0, -2.0, -2.0, 4.0, 4.0, 4.0, -2.0, 4.0) * at / 3.0 + 7.3;
    }
    return sum / (1.0 - strength);
}

/// The distance to the nearest of many scattered points, one in each unit square: Steven Worley's noise. Exact.
fn voronoi2(p: vec2f) -> f32 {
    var nearest = 2.0;
    for (var i = 0; i < 9; i++) {
        let square = floor(p) + vec2f(vec2i(i % 3, i / 3) - 1);
        // The margin keeps the nearest point within these nine squares.
        nearest = min(nearest, distance(p, square + 0.18 + 0.64 * scatter2(square)));
    }
    return nearest;
}

// Large odd multipliers that combine three coordinates into one seed.
const marchpad_strides = vec3u(0x9E3779B1u, 0x7FEB352Du, 0x2C1B3C6Du);

// Hashes four seeds to four numbers in 0..1, with the finalizer of Austin Appleby's MurmurHash3.
fn marchpad_chance(seeds: vec4u) -> vec4f {
    var bits = (seeds ^ (seeds >> vec4u(16u))) * 0x85EBCA6Bu;
    bits = (bits ^ (bits >> vec4u(13u))) * 0xC2B2AE35u;
    return vec4f(vec4i((bits ^ (bits >> vec4u(16u))) >> vec4u(8u))) / 16777216.0;
}

fn marchpad_noise_layer(p: vec2f, layer: u32) -> f32 {
    let seed = dot(vec3u(bitcast<vec2u>(vec2i(floor(p))), layer), marchpad_strides) + 0x68E31DA4u;
    let row = seed + vec2u(0u, marchpad_strides.x);
    let corners = marchpad_chance(vec4u(row, row + marchpad_strides.y));
    let share = smoothstep(vec2f(0.0), vec2f(1.0), p - floor(p));
    let edges = mix(corners.xz, corners.yw, share.x);
    return mix(edges.x, edges.y, share.y);
}
