//! Modeling warnings have no false positives on intentional code, and the fix for an empty file compiles.

use marchpad::storage::builtin;

use super::{assert_builds, compile_valid, create_scene_shader, expect_compile_error};
use crate::{program::get_repository_path, test_directory::list_files_recursively};

const SPHERE_SCENE: &str = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }\n";

#[test]
fn a_file_with_no_code_is_offered_a_first_scene() {
    for (text, expected_prefix) in
        [("", "fn scene"), ("\n \n", "fn scene"), ("// My snowman", "// My snowman\n\nfn scene")]
    {
        let fixed = expect_compile_error(text).fix.unwrap().apply_to(text);
        assert!(fixed.starts_with(expected_prefix), "{fixed}");
        assert_eq!(assert_builds(&fixed).get_warnings(), []);
    }
}

#[test]
fn the_gallery_and_the_test_scenes_get_no_warning() {
    let scenes = list_files_recursively(&get_repository_path("tests/scenes"))
        .into_iter()
        .map(|path| std::fs::read_to_string(path).unwrap());
    for text in builtin::list_gallery_shaders().map(|(_, text)| text).chain(scenes) {
        assert_eq!(compile_valid(&text).get_warnings(), [], "{text}");
    }
}

#[test]
fn valid_arithmetic_on_shapes_and_angles_gets_no_warning() {
    for body in [
        "return sphere(p, 1.0) + 0.1 * noise3(p);",
        "return sphere(p, 1.0) + gyroid(p, 0.2, 0.01);",
        "return (sphere(p, 1.0) + box(p, vec3f(1.0))) / 2.0;",
        "let both = sphere(p, 1.0) + box(p, vec3f(1.0)); return 0.5 * both;",
        "var d = sphere(p, 1.0); d += box(p, vec3f(1.0)); d *= 0.5; return d;",
        "var d = sphere(p, 1.0) + box(p, vec3f(1.0)); d = d / 2.0; return d;",
        "let a = sphere(p, 1.0); let b = box(p, vec3f(1.0)); return min(a, b) - 0.1 * abs(a - b);",
        "return box(rotate_x(p, radians(90)), vec3f(1.0));",
        "return box(rotate_x(p, 90.0 * 0.01745), vec3f(sin(12.0)));",
        "var turn = 45.0; turn = radians(turn); return box(rotate_y(p, turn), vec3f(1.0));",
        "return box(rotate_z(twist(p, 20.0), 3), vec3f(1.0));",
        "loop { if p.x > 0.0 { break; } continue; continuing { break if true; } } return p.y;;",
        "switch i32(p.x) { case 1: { return 1.0; } default: { break; } } return p.y;",
    ] {
        assert_eq!(compile_valid(&create_scene_shader(body)).get_warnings(), [], "{body}");
    }
}

#[test]
fn valid_colors_and_unused_functions_get_no_warning() {
    for code in [
        "fn paint(p: vec3f) -> vec3f { return vec3f(255, 128, 0) / 255.0; }",
        "fn paint(p: vec3f) -> vec3f { var c = vec3f(255, 128, 0); c /= 255.0; return c; }",
        "fn rgb(c: vec3f) -> vec3f { return c / 255.0; } fn paint(p: vec3f) -> vec3f { return rgb(vec3f(255, 9, 0)); }",
        "fn paint(p: vec3f) -> vec3f { return vec3f(4, 2, 1); }",
        "fn paint(p: vec3f) -> vec3f { let lamp = vec3f(20, 50, 0); return normalize(lamp); }",
        "fn shade(ray: Ray, hit: Hit) -> vec3f { return tone_map(vec3f(40, 30, 20)); }",
        "fn pixel(frag: vec2f) -> vec4f { return select(previous(frag), vec4f(100), frame.count == 0); }",
        "fn color(p: vec3f) -> vec3f { return p; } fn paint(p: vec3f) -> vec3f { return color(p); }",
        "fn fold(p: vec3f) -> vec3f { return abs(p); } fn shape(p: vec3f) -> f32 { return p.y; }",
        "fn rotate_x(p: vec3f, angle: f32) -> vec3f { return p; } fn f() { let q = rotate_x(vec3f(), 90); }",
    ] {
        assert_eq!(compile_valid(&format!("{SPHERE_SCENE}{code}")).get_warnings(), [], "{code}");
    }
}

#[test]
fn a_value_reached_by_many_paths_gets_one_warning() {
    let lets: String = (1..200).map(|i| format!("let c{i} = mix(c{0}, c{0}, p.x);\n", i - 1)).collect();
    let paint = format!("fn paint(p: vec3f) -> vec3f {{ let c0 = vec3f(255, 0, 0); {lets} return c199; }}");
    let lets = lets.replace("mix", "smin_poly");
    let shapes = create_scene_shader(&format!("let c0 = sphere(p, 1.0); {lets} return c199 + c198;"));
    assert_eq!(compile_valid(&(shapes + &paint)).get_warnings().len(), 2);
}
