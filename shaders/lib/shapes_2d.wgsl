// Flat shapes, centred on the origin with y up. Each is negative inside.
// Use them in a 2D `scene`, or make them solid with `extrude` and `revolve`.

/// The distance to a circle in the plane. Exact.
fn circle(p: vec2f, radius: f32) -> f32 {
    return length(p) - radius;
}

/// A rectangle that reaches `half_size` each way. Exact.
fn rectangle(p: vec2f, half_size: vec2f) -> f32 {
    return extrude(abs(p.x) - half_size.x, p.y, half_size.y);
}

/// A rectangle of the same size as `rectangle`, with its corners rounded to `radius`. Exact.
fn rounded_rectangle(p: vec2f, half_size: vec2f, radius: f32) -> f32 {
    let fitting = max(min(radius, min(half_size.x, half_size.y)), 0.0);
    return rectangle(p, half_size - fitting) - fitting;
}

/// A line from `a` to `b`, thickened by `radius`. Exact.
fn segment(p: vec2f, a: vec2f, b: vec2f, radius: f32) -> f32 {
    return capsule(vec3f(p, 0.0), vec3f(a, 0.0), vec3f(b, 0.0), radius);
}

/// A triangle with corners `a`, `b` and `c`, in any order. Exact.
fn triangle(p: vec2f, a: vec2f, b: vec2f, c: vec2f) -> f32 {
    let gap = min(segment(p, a, b, 0.0), min(segment(p, b, c, 0.0), segment(p, c, a, 0.0)));
    let sides = vec3f(marchpad_left_of(p, a, b), marchpad_left_of(p, b, c), marchpad_left_of(p, c, a));
    return select(gap, -gap, all(sides * marchpad_left_of(c, a, b) > vec3f(0.0)));
}

/// A diamond with its corners `half_size` along each axis. Exact.
fn rhombus(p: vec2f, half_size: vec2f) -> f32 {
    return marchpad_edge(abs(p), vec2f(half_size.x, 0.0), vec2f(0.0, half_size.y));
}

/// A regular polygon of 3 or more `sides`, with corners `radius` from the centre and one straight up. Exact.
fn polygon(p: vec2f, radius: f32, sides: i32) -> f32 {
    let count = max(sides, 3);
    return star(p, radius, radius * cos(3.14159265 / f32(count)), count);
}

/// A star of 2 or more `points`, with tips `outer` and notches `inner` from the centre, and one tip straight up. Exact.
fn star(p: vec2f, outer: f32, inner: f32, points: i32) -> f32 {
    let count = max(points, 2);
    let q = repeat_polar(p.yx, count);
    let notch = rotate2(vec2f(inner, 0.0), 3.14159265 / f32(count));
    return marchpad_edge(vec2f(q.x, abs(q.y)), vec2f(outer, 0.0), notch);
}

/// A circle of `radius` drawn as a line, `thickness` wide. Exact while it has a hole.
fn ring(p: vec2f, radius: f32, thickness: f32) -> f32 {
    return shell(circle(p, radius), thickness);
}

/// The top of a `ring`, `angle` radians long in all, with round ends. Exact while its ends are apart.
fn arc(p: vec2f, radius: f32, angle: f32, thickness: f32) -> f32 {
    let q = marchpad_past_angle(p, angle);
    return select(abs(length(p) - radius), length(q - vec2f(0.0, radius)), q.x > 0.0) - 0.5 * thickness;
}

/// A slice of pie that opens upwards, `angle` radians wide in all. Exact below a full turn.
fn sector(p: vec2f, radius: f32, angle: f32) -> f32 {
    let q = marchpad_past_angle(p, angle);
    let to_cut = segment(q, vec2f(0.0), vec2f(0.0, radius), 0.0);
    return select(max(circle(p, radius), -to_cut), to_cut, q.x > 0.0);
}

/// A heart: a square on its corner, with two half circles of `radius` on top. Exact.
fn heart(p: vec2f, radius: f32) -> f32 {
    // In the square's own axes, the right half circle is centred on (radius, 0).
    let q = 0.70710678 * vec2f(p.y + abs(p.x), p.y - abs(p.x));
    let to_side = marchpad_edge(q, vec2f(-radius), vec2f(radius, -radius));
    let in_square = max(to_side, -length(q - radius));
    return select(in_square, circle(q - vec2f(radius, 0.0), radius), q.x > radius);
}

// Positive where `p` is to the left of the line from `a` to `b`.
fn marchpad_left_of(p: vec2f, a: vec2f, b: vec2f) -> f32 {
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

// The signed distance to the edge from `a` to `b`, with the interior on its left.
fn marchpad_edge(p: vec2f, a: vec2f, b: vec2f) -> f32 {
    let gap = segment(p, a, b, 0.0);
    return select(gap, -gap, marchpad_left_of(p, a, b) > 1e-6 * gap * length(b - a));
}

// Mirrors and rotates `p` so that the boundary of a sector of `angle` around +y lies along +y. Outside the sector, x is
// positive.
fn marchpad_past_angle(p: vec2f, angle: f32) -> vec2f {
    // At an angle of 0, the -y axis would otherwise count as inside.
    return rotate2(vec2f(abs(p.x), p.y), clamp(0.5 * angle, 1e-6, 3.141592));
}
