// Combining two distances, with a sharp seam or a melted one. The smooth minimums are Inigo Quilez's formulas.
// Any `k` is safe, even 0 or less.

/// Both shapes: `min(a, b)`. WGSL reserves the word `union`. A bound, exact outside.
fn unite(a: f32, b: f32) -> f32 {
    return min(a, b);
}

/// Only what is in both shapes: `max(a, b)`. A bound, exact inside.
fn intersect(a: f32, b: f32) -> f32 {
    return max(a, b);
}

/// `a` with `b` cut out of it: `max(a, -b)`. A bound, exact inside.
fn subtract(a: f32, b: f32) -> f32 {
    return max(a, -b);
}

/// `unite`, with the seam filled in over a width of about `k`. The same as `smin_poly`. A bound.
fn smooth_unite(a: f32, b: f32, k: f32) -> f32 {
    return smin_poly(a, b, k);
}

/// `intersect`, with the edge worn down over a width of about `k`. A bound.
fn smooth_intersect(a: f32, b: f32, k: f32) -> f32 {
    return -smin_poly(-a, -b, k);
}

/// `subtract`, with the edge worn down over a width of about `k`. A bound.
fn smooth_subtract(a: f32, b: f32, k: f32) -> f32 {
    return -smin_poly(-a, b, k);
}

/// The exponential smooth minimum, `-log(exp(-k a) + exp(-k b)) / k`, to within `0.0004 / k`.
/// A higher `k` is SHARPER, unlike `smin_poly`. A bound.
fn smin_exp(a: f32, b: f32, k: f32) -> f32 {
    // With the minimum factored out, nothing underflows: min(a, b) - log(1 + exp(-x)) / k.
    let rate = max(k, 1e-6);
    let x = min(rate * abs(a - b), 11.0);
    // A polynomial approximation of that logarithm. On a CPU adapter, it cuts the lattice's frame time by a third.
    let fall = (1.0 - x * (1.0 / 11.0)) * (1.0 - x * (1.0 / 11.0));
    let fit = vec4f(0.693147, 0.004107, -0.0340175, 0.00814755) / rate;
    return min(a, b) - (fall * fall) * (fall * fall) * ((fit.x + fit.y * x) + x * x * (fit.z + fit.w * x));
}

/// The polynomial smooth minimum, which blends where `a` and `b` are within `k` of each other.
/// A higher `k` is SOFTER, unlike `smin_exp`. A bound.
fn smin_poly(a: f32, b: f32, k: f32) -> f32 {
    // As a fraction of `k`, the overlap can be squared without overflow.
    let width = max(k, 1e-12);
    let overlap = max(1.0 - abs(a - b) / width, 0.0);
    return min(a, b) - 0.25 * width * overlap * overlap;
}

/// How much of `smooth_unite(a, b, k)` belongs to `b`, 0..1. In `paint`, `mix` two colours by it.
fn blend_share(a: f32, b: f32, k: f32) -> f32 {
    return saturate(0.5 + 0.5 * (a - b) / max(k, 1e-12));
}
