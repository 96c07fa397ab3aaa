// New shapes from old ones: fatter, hollow, or a flat one made solid.

/// Fattens a shape by `radius`, which rounds its outer corners. Exact for a convex shape, and outside any other.
fn rounded(gap: f32, radius: f32) -> f32 {
    return gap - radius;
}

/// Hollows a shape, leaving a wall `thickness` thick, centred on its surface.
/// Exact outside the wall, and within it except near sharp corners.
fn shell(gap: f32, thickness: f32) -> f32 {
    return abs(gap) - 0.5 * thickness;
}

/// Makes a flat shape a slab: `extrude(star(p.xy, 1.0, 0.5, 5), p.z, 0.2)`. Exact.
fn extrude(gap: f32, z: f32, half_depth: f32) -> f32 {
    let beyond = vec2f(gap, abs(z) - half_depth);
    return length(max(beyond, vec2f(0.0))) + min(max(beyond.x, beyond.y), 0.0);
}

/// The point to give a flat shape, to spin it about the y axis at `radius`: `heart(revolve(p, 1.0), 0.2)`.
/// Exact for a shape that stays clear of the axis, or is its own mirror image across it.
fn revolve(p: vec3f, radius: f32) -> vec2f {
    return vec2f(length(p.xz) - radius, p.y);
}
