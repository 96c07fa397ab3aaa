// Repeating space, so that one shape appears many times at no extra cost. A shape must stay inside its cell.
// WGSL's `%` keeps the sign of its left side, so it breaks a pattern at zero.

// Called with the index of a point's cell. The field check overrides it, to find shapes that overflow their cell.
fn marchpad_in_cell(id: vec3f) {}

/// The remainder in 0..period, below zero too: GLSL's `mod`.
fn floor_mod(x: f32, period: f32) -> f32 {
    let id = floor(x / period);
    marchpad_in_cell(vec3f(id, 0.0, 0.0));
    return x - period * id;
}

/// `floor_mod` on each component of a `vec2f`.
fn floor_mod2(p: vec2f, period: vec2f) -> vec2f {
    let id = floor(p / period);
    marchpad_in_cell(vec3f(id, 0.0));
    return p - period * id;
}

/// `floor_mod` on each component of a `vec3f`.
fn floor_mod3(p: vec3f, period: vec3f) -> vec3f {
    // This is on the raymarcher's critical path, and the reciprocal can be computed before `p` is known.
    let id = floor(p * (1.0 / period));
    marchpad_in_cell(id);
    return p - period * id;
}

/// `p` within its cell, in an endless grid with one cell centred on the origin. A period of 0 leaves that axis alone.
/// Exact for a shape that is its own mirror image along each repeated axis.
fn repeat3(p: vec3f, period: vec3f) -> vec3f {
    let id = cell_index3(p, period);
    marchpad_in_cell(id);
    return p - period * id;
}

/// `repeat3` in the plane. Exact for a shape that is its own mirror image along each repeated axis.
fn repeat2(p: vec2f, period: vec2f) -> vec2f {
    return repeat3(vec3f(p, 0.0), vec3f(period, 0.0)).xy;
}

/// Which cell of `repeat3` holds `p`, in whole numbers. Hash it to give each copy a colour of its own.
fn cell_index3(p: vec3f, period: vec3f) -> vec3f {
    let density = select(1.0 / period, vec3f(0.0), abs(period) < vec3f(1e-12));
    return floor(p * density + 0.5);
}

/// Which cell of `repeat2` holds `p`, in whole numbers.
fn cell_index2(p: vec2f, period: vec2f) -> vec2f {
    return cell_index3(vec3f(p, 0.0), vec3f(period, 0.0)).xy;
}

/// Like `repeat3`, with only `count` copies along each axis, centred on the origin as a group.
/// Exact for a shape that is its own mirror image along each repeated axis.
fn repeat_limited3(p: vec3f, period: vec3f, count: vec3i) -> vec3f {
    let last = vec3f(max(count, vec3i(1)) - 1);
    let from_first = p + 0.5 * last * period;
    let id = clamp(cell_index3(from_first, period), vec3f(0.0), last);
    marchpad_in_cell(id);
    return from_first - period * id;
}

/// `repeat_limited3` in the plane. Exact for a shape that is its own mirror image along each repeated axis.
fn repeat_limited2(p: vec2f, period: vec2f, count: vec2i) -> vec2f {
    return repeat_limited3(vec3f(p, 0.0), vec3f(period, 0.0), vec3i(count, 1)).xy;
}

/// `count` copies round the origin of whatever lies along +x. In 3D, give it `p.xz`.
/// Exact for a shape that is its own mirror image across the x axis.
fn repeat_polar(p: vec2f, count: i32) -> vec2f {
    let wedge = 6.2831853 / f32(max(count, 1));
    // `atan2` is undefined at the origin, and some drivers return a wrong result where x is 0.
    let angle = atan2(p.y, select(p.x, 1e-20, abs(p.x) < 1e-20));
    return rotate2(p, -wedge * floor(angle / wedge + 0.5));
}
