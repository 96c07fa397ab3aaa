//! The loop guard: an infinite loop is reported and writes no image, and a finite one runs.

use crate::{
    program::{create_pixel_shader, render_source},
    test_directory::TestDirectory,
};

/// Asserts that rendering `text` reports the loop on the line marked `// here`, and writes no image.
#[track_caller]
fn assert_loop_reported(text: &str, arguments: &str) {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    let line = text.lines().position(|line| line.ends_with("// here")).unwrap() + 1;
    let output = directory.run_marchpad(&format!("render a.wgsl -o a.png {arguments}"));
    output.assert_exit(1, &[&format!("a.wgsl:{line}:"), "this loop does not end"]);
    assert!(!directory.get_path("a.png").exists());
}

#[track_caller]
fn assert_pixel_loop_reported(statements: &str, arguments: &str) {
    assert_loop_reported(&create_pixel_shader(&format!("var x = frag.x;\n{statements}\nreturn vec4f(x);")), arguments);
}

#[test]
fn a_loop_whose_counter_never_changes_is_reported() {
    assert_pixel_loop_reported("for (var i = 0; i < 64; i += 0) { // here\nx = sin(x); }", "");
}

#[test]
fn an_empty_infinite_loop_is_reported() {
    assert_pixel_loop_reported("loop {} // here", "");
    assert_pixel_loop_reported("while true {} // here", "");
}

#[test]
fn three_nested_loops_report_the_innermost() {
    let create_loop_header = |name| format!("for (var {name} = 0; {name} < 100000; {name}++) {{");
    assert_pixel_loop_reported(
        &format!(
            "{}\n{}\n{} // here\nx = sin(x); }} }} }}",
            create_loop_header("i"),
            create_loop_header("j"),
            create_loop_header("k")
        ),
        "",
    );
}

#[test]
fn a_continue_that_skips_the_increment_is_reported() {
    assert_pixel_loop_reported("var i = 0;\nwhile i < 9 { // here\nif i == 4 { continue; }\ni++; x += 1.0; }", "");
}

#[test]
fn a_discard_does_not_hide_an_infinite_loop() {
    assert_pixel_loop_reported("while x > 0.0 { // here\nx += 1.0; }\ndiscard;", "");
    assert_pixel_loop_reported("if frag.y > 9.0 { discard; }\nwhile x > 0.0 { // here\nx += 1.0; }", "");
}

#[test]
fn an_infinite_outer_loop_is_reported_instead_of_the_finite_inner_loop() {
    assert_pixel_loop_reported("while x > -2.0 { // here\nfor (var i = 0; i < 50; i++) { x = sin(x); } }", "");
}

#[test]
fn an_infinite_loop_in_scene_is_reported() {
    assert_loop_reported(
        "fn scene(p: vec3f) -> f32 {\nvar d = length(p);\nwhile d > 0.0 { // here\nd += 1.0; }\nreturn d; }",
        "",
    );
}

#[test]
fn a_loop_that_is_infinite_in_one_pixel_is_reported() {
    assert_pixel_loop_reported("while all(frag == vec2f(1270.5, 3.5)) { // here\nx = sin(x); }", "");
}

#[test]
fn a_loop_made_infinite_by_the_time_the_mouse_or_a_slider_is_reported() {
    let text = "const k = 0.0; // @slider 0..9\n".to_owned()
        + &create_pixel_shader(
            "var x = 1.0;\nwhile frame.time + frame.mouse.x + k > 0.9 { // here\nx = sin(x); }\nreturn vec4f(x);",
        );
    assert_eq!(render_source(&text, "--size 8x8").get_pixel(0, 0), [255; 4]);
    ["--time 2", "--mouse 1,0", "--set k=3"].into_iter().for_each(|arguments| assert_loop_reported(&text, arguments));
}

fn create_counting_shader(iteration_count: u32) -> String {
    create_pixel_shader(&format!(
        "var n = 0.0;\nwhile n < {iteration_count}.0 * sign(frag.x) {{ // here\nn += 1.0; }}\nreturn vec4f(n - {iteration_count}.0 + 0.2);"
    ))
}

#[test]
fn thirty_thousand_iterations_fit_the_default_budget() {
    assert!(
        render_source(&create_counting_shader(30_000), "--size 40x24")
            .rgba
            .iter()
            .all(|rgba| *rgba == [51, 51, 51, 255])
    );
}

#[test]
fn the_loop_budget_annotation_sets_the_iteration_limit() {
    assert_loop_reported(&format!("// @loop_budget 500\n{}", create_counting_shader(600)), "--size 8x8");
    assert_eq!(
        render_source(&format!("// @loop_budget 700\n{}", create_counting_shader(600)), "--size 8x8").get_pixel(0, 0)
            [0],
        51
    );
}

#[test]
fn a_loop_beyond_a_driver_limit_renders_correctly_or_is_reported() {
    let (directory, text) =
        (TestDirectory::new(), format!("// @loop_budget 500000\n{}", create_counting_shader(200_000)));
    directory.write_file("a.wgsl", &text);
    match directory.run_marchpad("render a.wgsl -o a.png --size 8x8").exit_code {
        Some(0) => assert_eq!(crate::program::read_png(&directory.get_path("a.png")).get_pixel(0, 0)[0], 51),
        Some(1) => assert_loop_reported(&text, "--size 8x8"),
        code => panic!("expected exit code 0 or 1, not {code:?}"),
    }
}

#[test]
fn a_discarded_pixel_is_black() {
    let image = render_source(&create_pixel_shader("if frag.x < 1.0 { discard; }\nreturn vec4f(1.0);"), "--size 2x1");
    assert_eq!(image.rgba, [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn a_call_tree_that_doubles_forty_times_is_refused() {
    let directory = TestDirectory::new();
    let generate_function = |n| format!("fn g{n}(x: f32) -> f32 {{ return g{0}(x) + g{0}(x + 1.0); }}\n", n - 1);
    let tree: String = (1..=40).map(generate_function).collect();
    directory.write_file(
        "a.wgsl",
        format!(
            "fn g0(x: f32) -> f32 {{ return sin(x); }}\n{tree}{}",
            create_pixel_shader("return vec4f(g40(frag.x));")
        ),
    );
    directory.run_marchpad("render a.wgsl -o a.png").assert_exit(1, &["a.wgsl:", "operations"]);
}

#[test]
fn a_shader_cannot_reset_the_iteration_count() {
    let directory = TestDirectory::new();
    let reset = "fn reset() { marchpad_iteration_count = 0u; }\n";
    directory.write_file("a.wgsl", reset.to_owned() + &create_pixel_shader("loop { reset(); }\nreturn vec4f(1.0);"));
    directory.run_marchpad("render a.wgsl -o a.png").assert_exit(1, &["a.wgsl:1:14", "reserved for the loop guard"]);
}
