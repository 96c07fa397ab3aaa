//! Diagnostics point at the user's GLSL source.

use super::{expect_compile_error, get_span_text_and_line, wrap_in_main};
use crate::{shader::compile_valid, test_directory::TestDirectory};

#[test]
fn each_mistake_is_reported_at_its_span() {
    let cases = [
        ("", "float radius = 1.0;\nfloat b = radios;", ("radios", 4), "`radios` is not declared"),
        ("", "float a = 1.0\nfloat b = 2.0;", ("1.0", 3), "`;` is missing"),
        ("", "flaot a = 1.0;", ("flaot", 3), "`flaot`"),
        ("", "float a = vec3(1.0);\n\nfloat b;", ("a", 3), "this is a `vec3`, where a `float` is needed"),
        ("", "vec2 a = vec2(1.0) +\nvec3(1.0);", ("+", 3), "`+` does not work on a `vec2` and a `vec3`"),
        ("", "float a = length(1.0,\n2.0);", ("length", 3), "no function `length`"),
        ("", "float input;\nfloat input;", ("input", 4), "`input` is declared twice"),
        ("", "vec2 a;\nfloat b = a.z;", ("z", 4), "swizzle"),
        ("", "float a = (1.0;", ("(", 3), "never closed"),
        ("", "float　a;", ("　", 3), "only in comments"),
        ("", "/* 日本語\n*/ float a = * 2.0;", ("*", 4), "is not allowed here"),
        ("", "/* oops", ("/*", 3), "never closed"),
        ("#define TWICE(x) (x + y)", "\nfloat a = TWICE(1.0);", ("TWICE", 4), "`y` is not declared"),
        ("#define TWICE(x) (x + x)", "float a = TWICE(1, 2);", ("TWICE", 3), "takes 1 arguments, not 2"),
        ("#ifdef GL_ES", "", ("ifdef", 1), "no `#endif`"),
        ("#include \"noise.glsl\"", "", ("include", 1), "`#include` does not work"),
        ("float f(float x) { return f(x); }", "f(1.0);", ("f", 1), "calls itself"),
        ("float f(float x);", "f(1.0);", ("f", 1), "has no body"),
        ("layout(r32ui) uniform uimage2D dots;", "imageSize(dots);", ("dots", 1), "can write to"),
        ("uniform Block { float a; };", "", ("Block", 1), "block of inputs"),
        ("float a = 1.0; // @slider 0..1", "", ("@slider 0..1", 1), "`const`, `uniform` or `#define`"),
        ("const float a = 1.0; // @slider 2..1", "", ("@slider 2..1", 1), "must rise"),
        ("const float a = 1.0; // @slider 0..1", "float b = a + c;", ("c", 3), "`c` is not declared"),
    ];
    let failures = cases.into_iter().filter_map(|(declarations, body, expected_span, message)| {
        let text = wrap_in_main(declarations, body);
        let error = expect_compile_error(&text);
        let is_expected = error.span.is_some()
            && get_span_text_and_line(&error, &text) == expected_span
            && error.message.contains(message);
        (!is_expected || format!("{error:?}").contains("marchpad_")).then(|| format!("{text}{error:?}\n"))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn advice_says_what_to_type() {
    let get_hint = |declarations, body| expect_compile_error(&wrap_in_main(declarations, body)).hint.unwrap();
    assert!(get_hint("", "float radius; radios++;").contains("`radius`"));
    assert!(get_hint("", "float a = u_time;").contains("uniform"));
    assert!(get_hint("const float a = 1.0; // @toggle", "").contains("const bool"));
    let text = wrap_in_main("", "float a = 1.0\ngl_FragColor = vec4(a);");
    compile_valid(&expect_compile_error(&text).fix.unwrap().apply_to(&text));
}

#[test]
fn a_shader_with_a_misspelled_entry_point_is_detected_as_glsl() {
    assert!(expect_compile_error("void mian() { gl_FragColor = vec4(1.0); }").hint.unwrap().contains("`void main()`"));
}

#[test]
fn the_loop_guard_reports_the_infinite_loop() {
    for (infinite_loop, column) in [
        ("while (x < 1.0) x *= 0.5;", 1),
        ("for (;;) { if (x > 1.0) break; }", 1),
        ("do x *= 0.5; while (x < 1.0);", 14),
    ] {
        let directory = TestDirectory::new();
        let body =
            format!("float x = time;\nfor (int i = 0; i < 3; i++) {{\n{infinite_loop}\n}}\ngl_FragColor = vec4(x);");
        directory.write_file("a.glsl", wrap_in_main("uniform float time; // @loop_budget 5000", &body));
        directory.run_marchpad("check a.glsl").assert_exit(1, &[&format!("a.glsl:5:{column}: error"), "5000"]);
    }
}

#[test]
fn a_misspelled_name_or_a_use_before_declaration_gets_a_hint() {
    let get_hint = |value| {
        let text =
            format!("void mainImage(out vec4 c, vec2 f) {{ c = vec4({value}); }}\nfloat g(vec2 p) {{ return p.x; }}");
        expect_compile_error(&text).hint.unwrap_or_default()
    };
    assert_eq!(get_hint("lenght(f)"), "Did you mean `length`?");
    assert_eq!(get_hint("smoothStep(0., 1., f.x)"), "Did you mean `smoothstep`?");
    assert_eq!(get_hint("itime"), "Did you mean `iTime`?");
    assert!(get_hint("g(f)").contains("move it above"));
    assert!(get_hint("sin(f, f)").starts_with("It is `sin("));
}

#[test]
fn glsl_without_an_entry_point_gets_a_hint() {
    for text in ["void mainimage(out vec4 c, in vec2 f) { c = vec4(1); }", "float map(vec3 p) { return 1.; }"] {
        assert!(expect_compile_error(text).hint.unwrap().contains("`void mainImage("), "{text}");
    }
    assert!(expect_compile_error("float scene(vec3 p) { return 1.; }").hint.unwrap().contains("fn scene"));
}

#[test]
fn only_a_full_width_character_gets_the_input_method_hint() {
    let get_hint = |body| expect_compile_error(&wrap_in_main("", body)).hint.unwrap();
    assert!(get_hint("float　a;").contains("full-width space"));
    assert!(get_hint("float a；").contains("Type `;`, with the input method off"));
    assert!(get_hint("float zoë;").contains("only the letters A to Z"));
    assert!(get_hint("float 半径;").contains("only the letters A to Z"));
    assert_eq!(get_hint("float a; 🙂"), "Remove it, or put it in a comment after `//`.");
}
