//! What each entry point kind renders, and the values that `frame` and the sliders pass to it.

use crate::program::{create_pixel_shader, render_source};

const SPHERE_SCENE: &str = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }\n";

#[test]
fn a_3d_scene_is_lit_from_the_upper_left() {
    let image = render_source(SPHERE_SCENE, "--size 64x64");
    let get_brightness = |x, y| image.get_pixel(x, y)[0];
    assert!(
        get_brightness(26, 26) > get_brightness(40, 40) + 40 && get_brightness(26, 26) > get_brightness(2, 61) + 80
    );
}

#[test]
fn a_2d_scene_has_its_origin_at_the_center_and_y_up() {
    let image =
        render_source("fn scene(p: vec2f) -> f32 { return circle(p - vec2f(1.0, 0.5), 0.3); }", "--size 200x100");
    let is_inside = |x, y| image.get_pixel(x, y)[0] > image.get_pixel(x, y)[2];
    assert!(is_inside(150, 25) && !is_inside(150, 75) && !is_inside(50, 25));
    assert_eq!(image.get_pixel(164, 25), [255; 4]);
}

#[test]
fn frag_is_the_pixel_center_from_the_bottom_left() {
    let image =
        render_source(&create_pixel_shader("return vec4f(2.0 * frag, frame.resolution.x, 0.0) / 255.0;"), "--size 5x3");
    assert_eq!([image.get_pixel(0, 2), image.get_pixel(4, 0)], [[1, 1, 5, 255], [9, 5, 5, 255]]);
}

#[test]
fn a_custom_entry_point_gets_the_position_from_the_top_left() {
    let text = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f { return 2.0 * at / 255.0; }";
    assert_eq!(render_source(text, "--size 5x3").get_pixel(4, 0), [9, 1, 0, 255]);
}

#[test]
fn half_gray_is_127_or_128() {
    let image = render_source(&create_pixel_shader("return vec4f(0.5);"), "--size 3x3");
    assert!(image.rgba.iter().all(|rgba| matches!(rgba, [127 | 128, 127 | 128, 127 | 128, 255])));
}

#[test]
fn the_time_and_the_mouse_reach_the_shader() {
    let text = create_pixel_shader("return vec4f(frame.mouse, frame.time, 1.0);");
    assert_eq!(render_source(&text, "--size 1x1 --time 0.2 --mouse 0.4,1").get_pixel(0, 0), [102, 255, 51, 255]);
}

#[test]
fn a_hook_replaces_one_step_and_other_names_change_nothing() {
    let shaded = format!("{SPHERE_SCENE}fn shade(ray: Ray, hit: Hit) -> vec3f {{ return vec3f(hit.depth / 5.0); }}");
    assert_eq!(render_source(&shaded, "--size 33x33").get_pixel(16, 16), [204, 204, 204, 255]);
    let with_shadowed_names = format!("{SPHERE_SCENE}const step = 3; const max = 2; fn normalize() {{}} fn box() {{}}");
    assert_eq!(render_source(&with_shadowed_names, "--size 32x32"), render_source(SPHERE_SCENE, "--size 32x32"));
}

#[test]
fn every_control_kind_affects_the_image() {
    let text = "const a = 0.0; // @slider 0..1\nconst n = 1; // @slider 1..4\nconst on = false; // @toggle\n\
        const tint = vec3f(0.0); // @color\nconst v = vec2f(0.0); // @slider 0..1\nconst far = 0.0; // @integrate a wrap 1\n"
        .to_owned()
        + &create_pixel_shader("return select(vec4f(v, far, 1.0), vec4f(a * f32(n), f32(on), tint.b, 1.0), frag.x < 1.0);");
    let settings = "--set a=0.2 --set n=3 --set on=true --set tint=0,0,0.4 --set v=0.8,1";
    let image = render_source(&text, &format!("--size 2x1 --time 7 {settings}"));
    assert_eq!(image.rgba, [[153, 255, 102, 255], [204, 255, 102, 255]]);
}

#[test]
fn a_pointer_to_a_member_renders_or_reports_an_error() {
    let directory = crate::test_directory::TestDirectory::new();
    let text = "struct S { a: f32 }\nfn set(a: ptr<function, f32>) { *a = 1.0; }\n".to_owned()
        + &create_pixel_shader("var s: S;\nfill(&s.a);\nreturn vec4f(s.a);");
    directory.write_file("a.wgsl", text.replace("fn set", "fn fill"));
    let output = directory.run_marchpad("render a.wgsl -o a.png --size 1x1");
    match output.exit_code {
        Some(0) => assert_eq!(crate::program::read_png(&directory.get_path("a.png")).get_pixel(0, 0), [255; 4]),
        _ => drop(output.assert_exit(1, &["a.wgsl:5:"])),
    }
}

#[test]
fn deep_branches_render_correctly_or_are_rejected() {
    let directory = crate::test_directory::TestDirectory::new();
    for (count, branch) in [70, 76, 80, 100].into_iter().flat_map(|count| {
        [(count, "else if x < #.0 { v = #.0 + sin(x); }"), (count, "if x < #.0 { return #.0 + sin(x); }")]
    }) {
        let branches: String = (1..=count).map(|n| branch.replace('#', &n.to_string())).collect();
        let function = format!("fn f(x: f32) -> f32 {{ var v = 0.0; if x < 0.0 {{}} {branches} return v; }}\n");
        directory
            .write_file("a.wgsl", function + &create_pixel_shader("return vec4f((f(frag.x) - sin(frag.x)) / 255.0);"));
        let output = directory.run_marchpad(&format!("render a.wgsl -o a.png --size {count}x1"));
        if count > 76 && output.exit_code != Some(0) {
            output.assert_exit(1, &["branches can nest only"]);
        } else {
            output.assert_exit(0, &[]);
            assert!(
                crate::program::read_png(&directory.get_path("a.png")).rgba.iter().map(|rgba| rgba[0]).eq(1..=count)
            );
        }
    }
}
