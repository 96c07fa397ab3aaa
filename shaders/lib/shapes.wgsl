// Solid shapes, centred on the origin with y up. Each is negative inside.
// The box's fold, and the idea of a catalogue like this one, are Inigo Quilez's.

/// The distance to a sphere. Exact.
fn sphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

/// The distance to a box that reaches `half_size` each way. Exact, inside too.
fn box(p: vec3f, half_size: vec3f) -> f32 {
    let beyond = abs(p) - half_size;
    let outside = length(max(beyond, vec3f(0.0)));
    let inside = min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
    return outside + inside;
}

/// A box of the same size as `box`, with its edges rounded to `radius`. Exact.
fn rounded_box(p: vec3f, half_size: vec3f, radius: f32) -> f32 {
    let fitting = max(min(min(radius, half_size.x), min(half_size.y, half_size.z)), 0.0);
    return box(p, half_size - fitting) - fitting;
}

/// The twelve edges of a box, as round rods of `radius`. A bound, exact outside.
fn box_frame(p: vec3f, half_size: vec3f, radius: f32) -> f32 {
    let beyond = abs(p) - half_size;
    let across = beyond * beyond;
    let past_end = max(beyond, vec3f(0.0));
    let to_edges = past_end * past_end + across.yzx + across.zxy;
    return sqrt(min(to_edges.x, min(to_edges.y, to_edges.z))) - radius;
}

/// Everything below a plane, which lies `height` from the origin in the direction `up`. Exact.
fn plane(p: vec3f, up: vec3f, height: f32) -> f32 {
    return dot(p, marchpad_unit(up)) - height;
}

/// A doughnut lying flat: a circle of `radius`, thickened by `tube`. Exact while it has a hole.
fn torus(p: vec3f, radius: f32, tube: f32) -> f32 {
    return circle(revolve(p, radius), tube);
}

/// An upright link of a chain: a torus with its halves pulled `reach` up and down. Exact while it has a hole.
fn chain_link(p: vec3f, reach: f32, radius: f32, tube: f32) -> f32 {
    return torus(elongate(p, vec3f(0.0, reach, 0.0)).xzy, radius, tube);
}

/// A rod with round ends, from `a` to `b`. Exact.
fn capsule(p: vec3f, a: vec3f, b: vec3f, radius: f32) -> f32 {
    let axis = b - a;
    let along = saturate(dot(p - a, axis) / max(dot(axis, axis), 1e-20));
    return length(p - a - along * axis) - radius;
}

/// An upright cylinder that reaches `half_height` up and down. Exact.
fn cylinder(p: vec3f, radius: f32, half_height: f32) -> f32 {
    return extrude(circle(p.xz, radius), p.y, half_height);
}

/// An upright cone with flat ends, of radius `bottom` and `top`. A `top` of 0 makes a point. Exact.
fn cone(p: vec3f, bottom: f32, top: f32, half_height: f32) -> f32 {
    let q = revolve(p, 0.0);
    let low = vec2f(bottom, -half_height);
    let high = vec2f(top, half_height);
    let to_end = length(vec2f(max(q.x - select(bottom, top, q.y > 0.0), 0.0), abs(q.y) - half_height));
    let gap = min(to_end, segment(q, low, high, 0.0));
    return select(gap, -gap, abs(q.y) < half_height && marchpad_left_of(q, low, high) > 0.0);
}

/// Two spheres, of radius `bottom` and `top`, `half_height` below and above the origin, and the cone that wraps them.
/// Exact.
fn round_cone(p: vec3f, bottom: f32, top: f32, half_height: f32) -> f32 {
    let q = revolve(p, 0.0);
    let reach = max(half_height, 1e-9);
    // Of all the spheres between the two, the nearest lies along the side's normal.
    let lean = clamp((top - bottom) / (2.0 * reach), -1.0, 1.0);
    let nearest = q.y + lean * q.x * inverseSqrt(max(1.0 - lean * lean, 1e-12));
    let one_holds_the_other = abs(lean) == 1.0;
    let y = select(clamp(nearest, -reach, reach), lean * reach, one_holds_the_other);
    return length(q - vec2f(0.0, y)) - mix(bottom, top, 0.5 + 0.5 * y / reach);
}

/// Eight triangles, with corners `radius` along each axis. Exact.
fn octahedron(p: vec3f, radius: f32) -> f32 {
    let q = abs(p);
    // The nearest point of the face x + y + z = radius is `q`, lowered evenly but never below 0.
    let most = max(q.x, max(q.y, q.z));
    let least = min(q.x, min(q.y, q.z));
    let excess = q.x + q.y + q.z - radius;
    let lowering = max(max(excess / 3.0, (excess - least) / 2.0), most - radius);
    return sign(excess) * length(min(q, vec3f(lowering)));
}

/// An upright prism with `sides` sides, and edges `radius` from its axis. Exact.
fn prism(p: vec3f, radius: f32, half_height: f32, sides: i32) -> f32 {
    return extrude(polygon(p.xz, radius, sides), p.y, half_height);
}

/// A sphere stretched to `radii`. A bound.
fn ellipsoid(p: vec3f, radii: vec3f) -> f32 {
    let safe = max(radii, vec3f(1e-6));
    let least = min(safe.x, min(safe.y, safe.z));
    // Far from a thin ellipsoid, the scaled sphere is a poor bound, and the bounding box is a good one.
    return max(length(p * (least / safe)) - least, box(p, safe));
}

/// Alan Schoen's gyroid, an endless wall between two mazes, about `thickness` thick. Intersect it with a shape.
/// A bound.
fn gyroid(p: vec3f, period: f32, thickness: f32) -> f32 {
    let rate = 6.2831853 / max(period, 1e-6);
    // The sum's slope is at most the square root of 3.
    return abs(dot(sin(rate * p), cos(rate * p.yzx))) / (1.7320508 * rate) - 0.5 * thickness;
}
