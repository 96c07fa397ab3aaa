//! Seeded generators of large scenes, in the styles in which people write them.

use fastrand::Rng;

fn generate_number(rng: &mut Rng, low: f32, high: f32) -> String {
    format!("{:.3}", low + (high - low) * rng.f32())
}

fn generate_vector(rng: &mut Rng, low: f32, high: f32) -> String {
    format!("vec3f({})", [(); 3].map(|()| generate_number(rng, low, high)).join(", "))
}

/// Spheres, tori and rotated boxes over a floor, joined alternately by `min` and `smin_poly`. Every `animation_period`th
/// shape moves, or none if that is 0. A scene of more shapes starts with the shapes of a smaller one, up to 100.
pub fn generate_scatter(shape_count: usize, animation_period: usize) -> String {
    let (rng, size_factor) = (&mut Rng::with_seed(0), (100.0 / shape_count.max(100) as f32).cbrt());
    let write_statement = |index: usize| {
        let mut point = format!("p - {}", generate_vector(rng, -1.6, 1.6));
        if (index + 1).is_multiple_of(animation_period) {
            point += &format!(" + vec3f(0.0, 0.3 * sin(frame.time + {index}.0), 0.0)");
        }
        let size = generate_number(rng, 0.08 * size_factor, 0.25 * size_factor);
        let shape = match rng.u32(..3) {
            0 => format!("sphere({point}, {size})"),
            1 => format!("torus({point}, {size}, 0.05)"),
            _ => format!("box(rotate_y({point}, {}), vec3f({size}))", generate_number(rng, 0.0, 3.0)),
        };
        if index % 2 == 1 {
            format!("    d = smin_poly(d, {shape}, 0.1);\n")
        } else {
            format!("    d = min(d, {shape});\n")
        }
    };
    let statements: String = (0..shape_count).map(write_statement).collect();
    format!("fn scene(p: vec3f) -> f32 {{\n    var d = p.y + 1.5;\n{statements}    return d;\n}}\n")
}

/// The shapes of [`generate_scatter`], which turn together.
pub fn generate_turntable(shape_count: usize) -> String {
    generate_scatter(shape_count, 0)
        .replace("(p: vec3f) -> f32 {", "(point: vec3f) -> f32 {\n    let p = rotate_y(point, frame.time);")
}

/// Figures of 23 parts each, built from helper functions, a mirror and a smooth minimum of the file's own. `paint` calls
/// a shape too.
pub fn generate_figures(figure_count: usize) -> String {
    let rng = &mut Rng::with_seed(1);
    let write_figure = |index: usize| {
        let [x, z] = [index % 3, index / 3].map(|cell| 1.5 * ((cell + 1) % 3) as f32 - 1.5);
        let [angle, pose] = [(); 2].map(|()| generate_number(rng, -0.8, 0.8));
        format!("    d = min(d, figure(rotate_y(p - vec3f({x:?}, 0.0, {z:?}), {angle}), {pose}));\n")
    };
    let figures: String = (0..figure_count).map(write_figure).collect();
    format!(
        "{}fn scene(p: vec3f) -> f32 {{\n    var d = p.y + 1.0;\n{figures}    return d;\n}}\n",
        include_str!("figure.wgsl")
    )
}

/// A square of buildings of three parts each, which two loops position and the library's hash sizes.
pub fn generate_city(block_count: usize) -> String {
    include_str!("city.wgsl").replace("BLOCK_COUNT", &block_count.to_string())
}
