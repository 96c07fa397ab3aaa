//! The verdicts of `lesson check` for answers that the course does not list.

use super::{create_answer_source, get_solution_source};
use crate::{program::ProcessOutput, test_directory::TestDirectory};

fn run_lesson_check(id: &str, text: &str, flags: &str) -> ProcessOutput {
    let directory = TestDirectory::new();
    directory.write_file("mine.wgsl", text);
    directory.run_marchpad(&format!("lesson check {id} mine.wgsl {flags}"))
}

#[track_caller]
fn assert_check_fails(id: &str, text: &str, phrases: &[&str]) {
    let stdout = run_lesson_check(id, text, "").assert_exit(1, &["mine.wgsl: not passed"]).stdout;
    assert!(phrases.iter().all(|phrase| stdout.contains(phrase)), "expected {phrases:?} in:\n{stdout}");
}

#[test]
fn an_equivalent_wrong_answer_gets_the_failing_point_and_the_cause() {
    let text = create_answer_source("circle", "return sqrt(dot(p, p));");
    assert_check_fails(
        "circle",
        &text,
        &["at (2, 0) you return 2, but the distance to the edge is 1.", "Is the radius subtracted?"],
    );
    let japanese = run_lesson_check("2", &text, "--lang ja").assert_exit(1, &["不合格"]).stdout;
    assert!(japanese.contains("ふちまでの距離は") && japanese.contains("半径を引いていますか"), "{japanese}");
}

#[test]
fn the_tutorials_own_formulas_pass_with_a_note() {
    let cube = create_answer_source("box", "let d = max(abs(p) - half_size, vec3f(0));\nreturn sqrt(dot(d, d));");
    assert!(run_lesson_check("box", &cube, "").assert_exit(0, &[]).stdout.contains("would carve nothing"));
    let blend = create_answer_source("blend", "let sum = exp(-b * k) + exp(-a * k);\nreturn log(sum) * (-1.0 / k);");
    assert!(run_lesson_check("blend", &blend, "").assert_exit(0, &[]).stdout.contains("the shapes vanish"));
}

#[test]
fn a_marcher_that_never_stops_passes_with_a_note() {
    for exit_test in ["", "if gap < 0.001 && depth > far { break; }", "if gap < 0.001 { break; }"] {
        let text =
            create_answer_source("march", &format!("let gap = scene(eye + depth * ray); depth += gap; {exit_test}"));
        assert!(run_lesson_check("march", &text, "").assert_exit(0, &[]).stdout.contains("never stops"), "{exit_test}");
    }
}

#[test]
fn a_marcher_that_stops_only_at_far_is_told_to_stop_at_the_surface() {
    let get_stdout =
        |code: &str| run_lesson_check("march", &create_answer_source("march", code), "").assert_exit(0, &[]).stdout;
    for exit_test in
        ["if depth > far { break; }", "if depth >= far { return far; }", "if gap < -1.0 || depth > far { break; }"]
    {
        let code = format!("let gap = scene(eye + depth * ray); depth += gap; {exit_test}");
        assert!(get_stdout(&code).contains("has hit the surface goes on"), "{exit_test}");
    }
    let twice = "depth += scene(eye + depth * ray); if scene(eye + depth * ray) < -1.0 || depth > far { break; }";
    assert!(get_stdout(twice).contains("has hit the surface goes on"));
    for threshold in ["0.002", "0.00001", "0.000002"] {
        let distance = "scene(eye + depth * ray)";
        let code = format!("depth += {distance}; if {distance} < {threshold} || depth > far {{ break; }}");
        assert_eq!(get_stdout(&code), "mine.wgsl: passed\n", "{threshold}");
    }
}

#[test]
fn an_answer_that_fits_only_the_default_values_fails_with_other_slider_values() {
    let text = create_answer_source("combine", "return min(a, circle(p - centre, 0.3));");
    assert_check_fails("combine", &text, &["Sliders: centre = (", "small = ", "a number where a name should be"]);
}

#[test]
fn a_flipped_sign_and_a_division_by_zero_are_named_in_any_lesson() {
    assert_check_fails(
        "rotate",
        &create_answer_source("rotate", "return -vec2f(c * p.x - s * p.y, s * p.x + c * p.y);"),
        &["Only the sign"],
    );
    assert_check_fails(
        "circle",
        &create_answer_source("circle", "return length(p) / floor(radius / 100.0);"),
        &["division by 0"],
    );
}

#[test]
fn calling_the_library_function_that_the_lesson_implements_is_rejected() {
    assert_check_fails(
        "circle",
        &create_answer_source("circle", "return sphere(vec3f(p, 0.0), radius);"),
        &["`sphere` comes ready-made"],
    );
    let indirect_call = create_answer_source("repeat", "return fold(p, period);")
        + "fn fold(p: vec3f, n: f32) -> vec3f { return floor_mod3(p, vec3f(n)) - n / 2.0; }";
    assert_check_fails("repeat", &indirect_call, &["`floor_mod3` comes ready-made"]);
}

#[test]
fn edits_outside_the_gap_do_not_change_the_verdict() {
    let scene =
        get_solution_source("march").replace("length(p) - radius", "box(p, vec3f(radius))").replace("= 48;", "= 3;");
    run_lesson_check("march", &(scene + "fn check() {}\nfn marchpad_call() {}"), "").assert_exit(0, &[]);
}

#[test]
fn a_missing_function_or_slider_is_reported() {
    assert_check_fails("circle", &get_solution_source("box"), &["`fn circle(", "is missing"]);
    assert_check_fails(
        "circle",
        "fn scene(p: vec2f) -> f32 { return circle(p, 0.5); }",
        &["`fn circle(", "is missing"],
    );
    assert_check_fails(
        "circle",
        &get_solution_source("circle")
            .replace("radius: f32", "radius: f32, more: f32")
            .replace(", radius)", ", radius, 0.0)"),
        &["can't call"],
    );
    assert_check_fails(
        "rotate",
        &get_solution_source("rotate").replace("turn(", "twist("),
        &["fn turn(p: vec2f, angle: f32) -> vec2f"],
    );
    assert_check_fails(
        "combine",
        &get_solution_source("combine").replace("// @slider 0..1", ""),
        &["the slider `small`"],
    );
}

#[test]
fn a_compile_error_and_an_infinite_loop_report_their_line() {
    for code in ["return lenght(p) - radius;", "var d = 0.0; while d < radius { d *= p.x; } return d;"] {
        let text = create_answer_source("circle", code);
        let line = text.lines().position(|line| line.contains(code)).unwrap() + 1;
        let json = run_lesson_check("circle", &text, "--json").assert_exit(1, &[]).parse_json();
        assert_eq!((&json["mark"], &json["line"]), (&"error".into(), &line.into()), "{json}");
    }
}

#[test]
fn the_hint_replaces_the_raw_compiler_message() {
    let stderr = run_lesson_check("circle", &create_answer_source("circle", "return sqrt(p.x^2 + p.y^2);"), "")
        .assert_exit(1, &[])
        .stderr;
    assert!(stderr.contains("is not a power") && !stderr.contains("ExclusiveOr"), "{stderr}");
}

#[test]
fn a_bom_and_crlf_do_not_change_the_verdict_and_an_unknown_lesson_is_reported() {
    run_lesson_check("box", &format!("\u{feff}{}", get_solution_source("box").replace('\n', "\r\n")), "")
        .assert_exit(0, &[]);
    run_lesson_check("sphere", "", "").assert_exit(1, &["there is no lesson `sphere`", "from 1 to 15", "circle"]);
}

#[test]
fn a_wrong_scale_or_offset_is_named_in_any_lesson() {
    assert_check_fails(
        "pixels",
        &create_answer_source("pixels", "return (frag - size/2.0) / size.y;"),
        &["not by the whole height"],
    );
    assert_check_fails(
        "circle",
        &create_answer_source("circle", "return 3.0 * (length(p) - radius);"),
        &["Every value is 3 times"],
    );
    assert_check_fails(
        "circle",
        &create_answer_source("circle", "return length(p) - radius - 0.25;"),
        &["Every value is off by -0.25"],
    );
}
