//! `check` reports each defect of a distance field, and nothing for a valid one.

use super::{MARCH_FOR_LOOP, create_custom_marcher};
use crate::{
    program::{get_repository_path, run_process},
    test_directory::{TestDirectory, list_files_recursively},
};

fn create_3d_scene(body: &str) -> String {
    format!("\nfn scene(p: vec3f) -> f32 {{ return {body}; }}\n")
}

fn create_2d_scene(body: &str) -> String {
    create_3d_scene(body).replace("p: vec3f", "p: vec2f")
}

/// Returns the message and the advice of each warning of `check`.
fn collect_warnings(text: &str) -> Vec<String> {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    let report = directory.run_marchpad("check a.wgsl --json").assert_exit(0, &[]).parse_json();
    let format_warning = |warning: &serde_json::Value| {
        assert!(warning["severity"] == "warning" && warning["line"] == 2, "{warning}");
        format!("{} {}", warning["message"], warning["advice"])
    };
    report[0]["diagnostics"].as_array().unwrap().iter().map(format_warning).collect()
}

#[track_caller]
fn assert_single_warning(text: &str, phrases: &[&str]) {
    let warnings = collect_warnings(text);
    assert!(warnings.len() == 1 && phrases.iter().all(|phrase| warnings[0].contains(phrase)), "{warnings:?} in {text}");
}

#[test]
fn a_steep_field_is_reported_with_the_divisor_that_fixes_it() {
    let steep = create_3d_scene("sphere(p * 3.0, 3.0)");
    for text in [steep.clone(), create_custom_marcher(&steep, MARCH_FOR_LOOP), create_2d_scene("circle(p * 3.0, 1.0)")]
    {
        assert_single_warning(
            &text.replace("p * 3.0, 3.0", "p * 3.0, 9.0"),
            &["steeper than 1", "near (", "Divide the distance by 3.0"],
        );
    }
}

#[test]
fn a_defect_with_a_static_cause_is_reported_once() {
    assert_single_warning(
        &create_3d_scene("sphere(p, 1.0) + sphere(p - vec3f(0.0, 1.3, 0.0), 0.6)"),
        &["does not join shapes", "min("],
    );
    assert_single_warning(&create_3d_scene("sphere(vec3f(0.0, 1.0, 0.0), 0.5)"), &["never uses `p`"]);
}

#[test]
fn a_squared_distance_gets_a_hint_to_use_length() {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", create_3d_scene("dot(p, p) - 1.0"));
    directory.run_marchpad("check a.wgsl").assert_exit(0, &["steeper than 1", "use `length`"]);
}

#[test]
fn nan_and_infinity_are_reported_with_a_position() {
    assert_single_warning(&create_3d_scene("length(p) - sqrt(sign(p.x + 0.5))"), &["NaN or infinity at (-"]);
    assert_single_warning(&create_2d_scene("1.0 / floor(p.x + 0.5)"), &["NaN or infinity at ("]);
}

#[test]
fn a_camera_inside_a_shape_is_reported() {
    assert_single_warning(&create_3d_scene("sphere(p, 8.0)"), &["camera is inside", "(0.00, 1.40, -4.80)"]);
}

#[test]
fn an_empty_view_is_reported() {
    assert_single_warning(&create_3d_scene("sphere(p - vec3f(0.0, 0.0, -20.0), 1.0)"), &["nothing is in view"]);
    assert_single_warning(&create_2d_scene("circle(p - 9.0, 1.0)"), &["nothing is in view"]);
}

#[test]
fn a_shape_that_exceeds_its_repeat_cell_is_reported() {
    for text in [
        create_3d_scene("sphere(floor_mod3(p, vec3f(4.0)) - 2.0 - vec3f(1.6, 0.0, 0.0), 1.0)"),
        create_3d_scene("sphere(p - 4.0 * round(p / 4.0) - vec3f(1.6, 0.0, 0.0), 1.0)"),
        create_3d_scene("sphere(vec3f(floor_mod(p.x, 2.0) - 1.0, p.yz), 1.4)"),
        create_2d_scene("circle(floor_mod2(p, vec2f(0.5)), 0.2)"),
    ] {
        assert_single_warning(&text, &["overflows its repeat cell near ("]);
    }
}

#[test]
fn overstepping_between_cells_of_different_heights_is_reported() {
    let towers = "box(vec3f(floor_mod2(p.xz, vec2f(2.0)) - 1.0, p.y + 2.0), vec3f(0.8, 0.8, 0.2 + 2.0 * hash2(floor(p.xz / 2.0))))";
    assert_single_warning(&create_3d_scene(towers), &["a step lands inside a shape near ("]);
}

#[test]
fn valid_fields_get_no_warning() {
    for text in [
        create_3d_scene("min(p.y + 1.0, sphere(vec3f(floor_mod(p.x, 2.0) - 1.0, p.yz), 0.9))"),
        create_3d_scene("length(floor_mod3(p, vec3f(4.0)).yz - 2.0) - 0.5"),
        create_3d_scene("sphere(p, 0.01)"),
        create_3d_scene("max(box(p, vec3f(1.0)), -sphere(floor_mod3(p, vec3f(0.5)) - 0.25, 0.2))"),
        create_custom_marcher(
            &create_3d_scene("2.0 * sphere(p, 1.0)"),
            &MARCH_FOR_LOOP.replace("d * ray", "0.5 * d * ray"),
        ),
        create_2d_scene("abs(circle(p, 0.5))"),
    ] {
        assert_eq!(collect_warnings(&text), [""; 0], "{text}");
    }
    let output = run_process(
        TestDirectory::new().create_command("check").args(list_files_recursively(&get_repository_path("tests/scenes"))),
    );
    assert_eq!(output.assert_exit(0, &[]).stderr, "");
}
