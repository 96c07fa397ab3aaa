//! Every shape against its true distance. The first case of each is also its example in the manual.

use std::f64::consts::{PI, SQRT_2, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};

use super::{
    case::{Case, Property::*, assert_cases, create_2d_case, create_case},
    geometry::{
        compute_segment_distance, create_convex_hull_sdf, create_polygon_sdf, find_minimum, generate_radial_vertices,
        get_box_vertices, revolve_sdf, sample_arc, to_vertices,
    },
};

const HALF_SIZE: DVec3 = dvec3(1.0, 0.6, 0.8);

fn compute_box_edge_distance(p: DVec3) -> f64 {
    let ends = get_box_vertices(HALF_SIZE);
    find_minimum((0..8).flat_map(|a| [1, 2, 4].map(|bit| compute_segment_distance(p, ends[a], ends[a ^ bit]))))
}

/// The nearest of many points on the surface, which is an upper bound of the true distance.
fn create_ellipsoid_sdf(radii: DVec3) -> impl Fn(DVec3) -> f64 {
    let on_sphere = |i: u32| {
        let z = (f64::from(i) + 0.5) / 300.0 - 1.0;
        (DVec2::from_angle(2.399963 * f64::from(i)) * (1.0 - z * z).sqrt()).extend(z)
    };
    let surface: Vec<_> = (0..600).map(|i| radii * on_sphere(i)).collect();
    move |p| {
        let below = (p / radii).try_normalize().map(|direction| radii * direction);
        find_minimum(surface.iter().chain(&below).map(|point| point.distance(p))).copysign((p / radii).length() - 1.0)
    }
}

pub fn create_3d_cases() -> Vec<Case> {
    let inner_box = create_convex_hull_sdf(get_box_vertices(HALF_SIZE - 0.25));
    let link =
        create_polygon_sdf(sample_arc((0.0, 0.4), 0.5, 0.0, 180.0).chain(sample_arc((0.0, -0.4), 0.5, 180.0, 360.0)));
    // The side of this round cone leans by asin(0.4 / 1.2).
    let tilt = (1.0_f64 / 3.0).asin().to_degrees();
    let round_cone_outline =
        sample_arc((0.0, 0.6), 0.3, tilt, 180.0 - tilt).chain(sample_arc((0.0, -0.6), 0.7, 180.0 - tilt, 360.0 + tilt));
    let list_pentagon_vertices =
        |y| generate_radial_vertices(5, &[1.0]).map(move |corner| dvec3(corner.x, y, corner.y));
    vec![
        create_case(Exact, "sphere(p, 1.0)", revolve_sdf(create_polygon_sdf(sample_arc((0.0, 0.0), 1.0, 0.0, 360.0)))),
        create_case(Exact, "box(p, vec3f(1.0, 0.6, 0.8))", create_convex_hull_sdf(get_box_vertices(HALF_SIZE))),
        create_case(Exact, "box(p, vec3f(0.0))", DVec3::length),
        create_case(Exact, "rounded_box(p, vec3f(1.0, 0.6, 0.8), 0.25)", move |p| inner_box(p) - 0.25),
        create_case(Exact, "rounded_box(p, vec3f(0.7), 9.0)", |p| p.length() - 0.7),
        create_case(ExactOutside, "box_frame(p, vec3f(1.0, 0.6, 0.8), 0.08)", |p| compute_box_edge_distance(p) - 0.08),
        create_case(Exact, "plane(p, vec3f(0.0, 4.0, -3.0), 0.25)", |p| 0.8 * p.y - 0.6 * p.z - 0.25),
        create_case(Exact, "torus(p, 0.9, 0.35)", {
            let center_line: Vec<_> =
                sample_arc((0.0, 0.0), 0.9, 0.0, 360.0).map(|point| point.extend(0.0).xzy()).collect();
            move |p| {
                find_minimum(center_line.windows(2).map(|ends| compute_segment_distance(p, ends[0], ends[1]))) - 0.35
            }
        }),
        create_case(Exact, "chain_link(p, 0.4, 0.5, 0.2)", move |p| link(p.xy()).hypot(p.z) - 0.2),
        create_case(Exact, "capsule(p, vec3f(-0.6, -0.6, 0.0), vec3f(0.6, 0.6, 0.3), 0.4)", |p| {
            compute_segment_distance(p, dvec3(-0.6, -0.6, 0.0), dvec3(0.6, 0.6, 0.3)) - 0.4
        }),
        create_case(Exact, "capsule(p, vec3f(0.5), vec3f(0.5), 0.4)", |p| (p - 0.5).length() - 0.4),
        create_case(
            Exact,
            "cylinder(p, 0.7, 0.9)",
            revolve_sdf(create_polygon_sdf(to_vertices([(0.7, 0.9), (-0.7, 0.9), (-0.7, -0.9), (0.7, -0.9)]))),
        ),
        create_case(
            Exact,
            "cone(p, 1.0, 0.3, 0.8)",
            revolve_sdf(create_polygon_sdf(to_vertices([(0.3, 0.8), (-0.3, 0.8), (-1.0, -0.8), (1.0, -0.8)]))),
        ),
        create_case(
            Exact,
            "cone(p, 1.0, 0.0, 1.0)",
            revolve_sdf(create_polygon_sdf(to_vertices([(0.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]))),
        ),
        create_case(
            Exact,
            "cone(p, 0.0, 1.0, 0.5)",
            revolve_sdf(create_polygon_sdf(to_vertices([(0.0, -0.5), (-1.0, 0.5), (1.0, 0.5)]))),
        ),
        create_case(
            Exact,
            "cone(p, 1.0, 0.5, 0.0)",
            revolve_sdf(create_polygon_sdf(to_vertices([(-1.0, 0.0), (1.0, 0.0)]))),
        ),
        create_case(Exact, "round_cone(p, 0.7, 0.3, 0.6)", revolve_sdf(create_polygon_sdf(round_cone_outline))),
        create_case(Exact, "round_cone(p, 0.1, 1.0, 0.2)", |p| p.distance(0.2 * DVec3::Y) - 1.0),
        create_case(Exact, "round_cone(p, 1.0, 0.5, 0.0)", |p| p.length() - 1.0),
        create_case(
            Exact,
            "octahedron(p, 1.3)",
            create_convex_hull_sdf(DVec3::AXES.iter().flat_map(|&axis| [1.3 * axis, -1.3 * axis]).collect()),
        ),
        create_case(Exact, "octahedron(p, 0.0)", DVec3::length),
        create_case(
            Exact,
            "prism(p, 1.0, 0.6, 5)",
            create_convex_hull_sdf(list_pentagon_vertices(0.6).chain(list_pentagon_vertices(-0.6)).collect()),
        ),
        create_case(Bound, "ellipsoid(p, vec3f(1.3, 0.6, 0.8))", create_ellipsoid_sdf(dvec3(1.3, 0.6, 0.8))),
        create_case(Exact, "ellipsoid(p, vec3f(0.8))", |p| p.length() - 0.8),
        create_case(Lipschitz, "gyroid(p, 1.2, 0.06)", |p| {
            let [x, y, z] = (p * TAU / 1.2).to_array();
            (x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos()).abs() * 1.2 / TAU / 3.0_f64.sqrt() - 0.03
        }),
    ]
}

pub fn create_2d_cases() -> Vec<Case> {
    let create_exact_case = |code, points: Vec<DVec2>| create_2d_case(Exact, code, create_polygon_sdf(points));
    let rounded = [(0.5, 0.2, 0.0), (-0.5, 0.2, 90.0), (-0.5, -0.2, 180.0), (0.5, -0.2, 270.0)];
    let rounded = rounded.into_iter().flat_map(|(x, y, from)| sample_arc((x, y), 0.3, from, from + 90.0));
    let sample_pie = |radius, angle: f64| {
        let half = angle.to_degrees() / 2.0;
        sample_arc((0.0, 0.0), radius, 90.0 - half, 90.0 + half)
    };
    let lobe = 0.45 / SQRT_2;
    let heart = sample_arc((lobe, lobe), 0.45, -45.0, 135.0).chain(sample_arc((-lobe, lobe), 0.45, 45.0, 225.0));
    let arc_points: Vec<_> = sample_pie(0.7, 4.0).map(|point| point.extend(0.0)).collect();
    let list_triangle_vertices = || to_vertices([(-0.8, -0.6), (0.8, -0.3), (-0.1, 0.8)]).collect();
    vec![
        create_exact_case("circle(p.xy, 0.7)", sample_arc((0.0, 0.0), 0.7, 0.0, 360.0).collect()),
        create_exact_case(
            "rectangle(p.xy, vec2f(0.8, 0.5))",
            to_vertices([(0.8, 0.5), (-0.8, 0.5), (-0.8, -0.5), (0.8, -0.5)]).collect(),
        ),
        create_exact_case("rounded_rectangle(p.xy, vec2f(0.8, 0.5), 0.3)", rounded.collect()),
        create_exact_case(
            "segment(p.xy, vec2f(-0.5), vec2f(0.5), 0.2)",
            sample_arc((0.5, 0.5), 0.2, -45.0, 135.0).chain(sample_arc((-0.5, -0.5), 0.2, 135.0, 315.0)).collect(),
        ),
        create_exact_case(
            "triangle(p.xy, vec2f(-0.8, -0.6), vec2f(0.8, -0.3), vec2f(-0.1, 0.8))",
            list_triangle_vertices(),
        ),
        create_exact_case(
            "triangle(p.xy, vec2f(0.8, -0.3), vec2f(-0.8, -0.6), vec2f(-0.1, 0.8))",
            list_triangle_vertices(),
        ),
        create_exact_case(
            "triangle(p.xy, vec2f(-0.5), vec2f(0.0), vec2f(0.5))",
            vec![dvec2(-0.5, -0.5), dvec2(0.5, 0.5)],
        ),
        create_exact_case("rhombus(p.xy, vec2f(0.85, 0.55))", generate_radial_vertices(4, &[0.55, 0.85]).collect()),
        create_exact_case("rhombus(p.xy, vec2f(0.5, 0.0))", generate_radial_vertices(4, &[0.0, 0.5]).collect()),
        create_exact_case("polygon(p.xy, 0.8, 6)", generate_radial_vertices(6, &[0.8]).collect()),
        create_exact_case("polygon(p.xy, 0.8, -1)", generate_radial_vertices(3, &[0.8]).collect()),
        create_exact_case("star(p.xy, 0.85, 0.4, 5)", generate_radial_vertices(10, &[0.85, 0.4]).collect()),
        create_exact_case("star(p.xy, 0.3, 1.2, 2)", generate_radial_vertices(4, &[0.3, 1.2]).collect()),
        create_2d_case(Exact, "ring(p.xy, 0.6, 0.3)", |p| (p.length() - 0.75).max(0.45 - p.length())),
        create_2d_case(Exact, "arc(p.xy, 0.7, 4.0, 0.25)", move |p| {
            find_minimum(arc_points.windows(2).map(|ends| compute_segment_distance(p.extend(0.0), ends[0], ends[1])))
                - 0.125
        }),
        create_2d_case(Exact, "arc(p.xy, 0.7, 0.0, 0.2)", |p| p.distance(dvec2(0.0, 0.7)) - 0.1),
        create_2d_case(Exact, "arc(p.xy, 0.7, 9.0, 0.2)", |p| (p.length() - 0.7).abs() - 0.1),
        create_exact_case("sector(p.xy, 0.8, 4.6)", sample_pie(0.8, 4.6).chain([DVec2::ZERO]).collect()),
        create_exact_case("sector(p.xy, 1.2, 1.0)", sample_pie(1.2, 1.0).chain([DVec2::ZERO]).collect()),
        create_exact_case("sector(p.xy, 0.8, 3.14159265)", sample_pie(0.8, PI).collect()),
        create_exact_case("sector(p.xy, 0.8, 0.0)", vec![DVec2::ZERO, dvec2(0.0, 0.8)]),
        create_exact_case("heart(p.xy, 0.45)", heart.chain([dvec2(0.0, -2.0 * lobe)]).collect()),
    ]
}

#[test]
fn shapes_in_3d_match_their_reference_distances() {
    assert_cases(&create_3d_cases());
}

#[test]
fn shapes_in_2d_match_their_reference_distances() {
    assert_cases(&create_2d_cases());
}
