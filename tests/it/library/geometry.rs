//! Signed distances by brute force over outlines and faces, with none of the folds that the library uses.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

/// Segments per full circle: enough for an error below 0.0001 at radius 1.
const CIRCLE_SEGMENT_COUNT: u32 = 256;

pub fn compute_segment_distance(p: DVec3, a: DVec3, b: DVec3) -> f64 {
    if (p - a).dot(b - a) <= 0.0 || (p - b).dot(a - b) <= 0.0 {
        p.distance(a).min(p.distance(b))
    } else {
        (p - a).cross(p - b).length() / a.distance(b)
    }
}

/// The distance to a closed outline, negative where a line to the right crosses it an odd number of times.
pub fn create_polygon_sdf(vertices: impl IntoIterator<Item = DVec2>) -> impl Fn(DVec2) -> f64 {
    let vertices: Vec<_> = vertices.into_iter().collect();
    move |p| {
        let (mut nearest, mut sign) = (f64::INFINITY, 1.0);
        for (a, b) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
            nearest = nearest.min(compute_segment_distance(p.extend(0.0), a.extend(0.0), b.extend(0.0)));
            if (a.y > p.y) != (b.y > p.y) && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x) {
                sign = -sign;
            }
        }
        sign * nearest
    }
}

pub fn to_vertices<const N: usize>(pairs: [(f64, f64); N]) -> impl Iterator<Item = DVec2> {
    pairs.into_iter().map(DVec2::from)
}

/// Points of a circle, between two angles in degrees.
pub fn sample_arc(center: impl Into<DVec2>, radius: f64, from: f64, to: f64) -> impl Iterator<Item = DVec2> {
    let (center, segment_count) = (center.into(), (f64::from(CIRCLE_SEGMENT_COUNT) * (to - from).abs() / 360.0).ceil());
    let get_angle = move |index: u32| (from + (to - from) * f64::from(index) / segment_count).to_radians();
    (0..=segment_count as u32).map(move |index| center + radius * DVec2::from_angle(get_angle(index)))
}

/// Returns `count` vertices evenly spaced around the origin, starting at +y and cycling through `radii`.
pub fn generate_radial_vertices(count: u32, radii: &'static [f64]) -> impl Iterator<Item = DVec2> {
    let get_direction = move |spoke| DVec2::from_angle(TAU * f64::from(spoke) / f64::from(count)).perp();
    (0..count).zip(radii.iter().cycle()).map(move |(spoke, radius)| *radius * get_direction(spoke))
}

/// Revolves `profile`, a 2D SDF symmetric in x, around the y axis.
pub fn revolve_sdf(profile: impl Fn(DVec2) -> f64) -> impl Fn(DVec3) -> f64 {
    move |p| profile(DVec2::new(p.xz().length(), p.y))
}

/// The eight corners of a box.
pub fn get_box_vertices(half_size: DVec3) -> Vec<DVec3> {
    (0..8).map(|bits| half_size * DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))).collect()
}

/// The distance to the convex solid with these `vertices`, computed over every triangle of them on its surface.
pub fn create_convex_hull_sdf(vertices: Vec<DVec3>) -> impl Fn(DVec3) -> f64 {
    let mut faces = Vec::new();
    for (i, &a) in vertices.iter().enumerate() {
        for (&b, &c) in vertices[..i].iter().flat_map(|b| vertices[..i].iter().map(move |c| (b, c))) {
            let normal = (b - a).cross(c - a).try_normalize();
            faces.extend(
                normal
                    .filter(|normal| vertices.iter().all(|&d| normal.dot(d - a) < 1e-9))
                    .map(|normal| (a, b, c, normal)),
            );
        }
    }
    move |p| {
        let to_face = |&(a, b, c, normal): &(DVec3, DVec3, DVec3, DVec3)| {
            let edges = [(a, b), (b, c), (c, a)];
            if edges.iter().all(|&(from, to)| (to - from).cross(p - from).dot(normal) >= 0.0) {
                return normal.dot(p - a).abs();
            }
            find_minimum(edges.map(|(from, to)| compute_segment_distance(p, from, to)))
        };
        let is_inside = faces.iter().all(|&(a, _, _, normal)| normal.dot(p - a) < 0.0);
        find_minimum(faces.iter().map(to_face)) * if is_inside { -1.0 } else { 1.0 }
    }
}

pub fn find_minimum(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}
