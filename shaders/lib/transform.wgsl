// Moving space before a shape measures it. These move the point, so the shape goes the opposite way,
// just as `p - offset` moves it by `offset`. Angles are in radians.

/// Rotates `p` about the origin, from x towards y. Exact.
fn rotate2(p: vec2f, angle: f32) -> vec2f {
    return cos(angle) * p + sin(angle) * vec2f(-p.y, p.x);
}

/// Rotates `p` about the x axis, from y towards z. Exact.
fn rotate_x(p: vec3f, angle: f32) -> vec3f {
    return vec3f(p.x, rotate2(p.yz, angle));
}

/// Rotates `p` about the y axis, from z towards x. Exact.
fn rotate_y(p: vec3f, angle: f32) -> vec3f {
    return vec3f(rotate2(p.zx, angle), p.y).yzx;
}

/// Rotates `p` about the z axis, from x towards y. Exact.
fn rotate_z(p: vec3f, angle: f32) -> vec3f {
    return vec3f(rotate2(p.xy, angle), p.z);
}

/// Rotates `p` about an `axis` of any length, by Rodrigues' formula. Exact.
fn rotate_about(p: vec3f, axis: vec3f, angle: f32) -> vec3f {
    let unit = marchpad_unit(axis);
    let along = dot(p, unit) * unit;
    return along + cos(angle) * (p - along) + sin(angle) * cross(unit, p);
}

/// A mirror through the origin: what lies on the side it is `facing` appears on the other side too.
/// Along an axis, `abs(p.x)` does the same. Exact for a shape that stays in front of the mirror.
fn mirror3(p: vec3f, facing: vec3f) -> vec3f {
    let unit = marchpad_unit(facing);
    return p - 2.0 * min(dot(p, unit), 0.0) * unit;
}

/// `mirror3` in the plane. Exact for a shape that stays in front of the mirror.
fn mirror2(p: vec2f, facing: vec2f) -> vec2f {
    return mirror3(vec3f(p, 0.0), vec3f(facing, 0.0)).xy;
}

/// Cuts a shape at the origin and pulls the halves `reach` apart each way. A bound, exact outside.
fn elongate(p: vec3f, reach: vec3f) -> vec3f {
    return p - clamp(p, -abs(reach), abs(reach));
}

/// Twists space about the y axis, by `rate` radians for each unit of height.
/// A bound once the distance is divided by `1 + abs(rate) * r`, for a shape within `r` of that axis.
fn twist(p: vec3f, rate: f32) -> vec3f {
    return rotate_y(p, rate * p.y);
}

/// Bends the x axis, both ends downwards for a positive `rate`.
/// A bound once the distance is divided by `1 + abs(rate) * r`, for a shape within `r` of the z axis.
fn bend(p: vec3f, rate: f32) -> vec3f {
    return rotate_z(p, rate * p.x);
}

// Like `normalize`, but returns +y for a zero vector.
fn marchpad_unit(v: vec3f) -> vec3f {
    let size = length(v);
    return select(vec3f(0.0, 1.0, 0.0), v / size, size > 1e-15);
}
