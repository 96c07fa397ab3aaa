//! Common mistakes when following a tutorial, and their hints in English and Japanese.

use super::{expect_compile_error, get_span_text_and_line};
use crate::{shader::compile_valid, test_directory::TestDirectory};

/// Returns a Shadertoy shader with `body` on line 4, if `declarations` is one line.
fn create_shadertoy_shader(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\nfloat march(vec3 from, vec3 way) {{ float far = 9.0; return far; }}\n\
        void mainImage(out vec4 colour, in vec2 frag) {{\n{body}\ncolour = vec4(1.0);\n}}\n"
    )
}

/// Declarations, a body, the expected span text and line, and a substring of the expected hint.
const MISTAKES: &[(&str, &str, (&str, usize), &str)] = &[
    ("", "dif = clamp(frag.x, 0., 1.);", ("dif", 4), "`float dif = ...`"),
    ("", "nor = vec3(1.0);", ("nor", 4), "`vec3 nor = ...`"),
    ("", "for (i = 0; i < 3; i++) {}", ("i", 4), "`int i = ...`"),
    ("", "float a = 2.0 * nor;", ("nor", 4), "`float nor = 1.0;`"),
    ("", "float a = sine;", ("sine", 4), "`float sine = 1.0;`"),
    ("", "float a = fat;", ("fat", 4), "`float fat = 1.0;`"),
    ("", "float a = far;", ("far", 4), "2"),
    ("", "float a, depth; dept = 1.0;", ("dept", 4), "`depth`"),
    ("#define MAX_STEPS 9", "int a = MAX_STEP;", ("MAX_STEP", 4), "`MAX_STEPS`"),
    ("", "flaot a = 1.0;", ("flaot", 4), "`float`"),
    ("", "for (;;) { braek; }", ("braek", 4), "`break`"),
    ("#define FAR 100.;", "if (frag.x > FAR || frag.y > 1.) return;", (";", 1), "`FAR`"),
    ("#define FAR 100.; // far", "float a = FAR * 2.0;", (";", 1), "`FAR`"),
    ("#define N 100;", "for (int i = 0; i < N; i++) {}", (";", 1), "`N`"),
    ("#define N = 100", "for (int i = 0; i < N; i++) {}", ("=", 1), "`N`"),
    ("#define N=100;", "int a = N;", ("=", 1), "`N`"),
    ("#define SQ(x) (x * x);", "float a = sin(SQ(2.0));", (";", 1), "`SQ`"),
    ("#define PI 3.14;\n#define TAU (2.0 * PI)", "float a = TAU;", (";", 1), "`PI`"),
    ("", "vec2 uv = (frag - .5 * iResolution) / iResolution.y;", ("-", 4), "`iResolution.xy`"),
    ("", "vec2 m = iMouse;", ("m", 4), "`iMouse.xy`"),
    ("", "vec2 uv = gl_FragCoord / iResolution.xy;", ("/", 4), "`gl_FragCoord.xy`"),
    ("", "vec2 a = frag + vec3(1.0);", ("+", 4), "`.xy`"),
    ("", "colour = vec3(1.0);", ("=", 4), ", 1.0)`"),
    ("", "float a = frag.x % 2.0;", ("%", 4), "`mod(a, b)`"),
    ("", "frag %= 2.0;", ("%=", 4), "`mod(a, b)`"),
    ("", "float a = frag.x ^ 2.0;", ("^", 4), "`pow(a, b)`"),
    ("", "vec3 a = vec3(1.0, 2.0);", ("vec3", 4), "`vec2`"),
    ("", "float a = march(vec3(0));", ("march", 4), "`float march(vec3 from, vec3 way)`"),
    ("float half_of(float x) { x / 2.0; }", "", (")", 1), "`return ...;`"),
    ("", "float a = mod(1.0);", ("mod", 4), "`T mod(T x, T period)`"),
    ("float march(vec3 a, vec3 b) { return 1.; }", "", ("march", 2), ""),
    ("void mainImage(out vec4 c, vec2 f) { c = f.xyxy; }", "", ("mainImage", 3), "1"),
    ("", "void mainImage(out vec4 c, vec2 f) { c = f.xyxy; }", ("mainImage", 4), "3"),
];

#[test]
fn each_mistake_gets_a_hint_at_its_cause_and_each_fix_compiles() {
    let mut fix_count = 0;
    let failures = MISTAKES.iter().filter_map(|&(declarations, body, expected_span, expected_hint)| {
        let text = create_shadertoy_shader(declarations, body);
        let error = expect_compile_error(&text);
        if let Some(fix) = &error.fix {
            compile_valid(&fix.apply_to(&text));
            fix_count += 1;
        }
        let is_expected = get_span_text_and_line(&error, &text) == expected_span
            && error.hint.as_ref().is_some_and(|hint| hint.contains(expected_hint));
        (!is_expected).then(|| format!("{declarations} {body} {:?} {error:?}\n", get_span_text_and_line(&error, &text)))
    });
    assert_eq!(failures.collect::<String>(), "");
    assert_eq!(fix_count, 12);
}

#[test]
fn each_mistake_gets_a_hint_in_japanese() {
    let directory = TestDirectory::new();
    for (declarations, body, _, expected_hint) in MISTAKES {
        directory.write_file("a.frag", create_shadertoy_shader(declarations, body));
        directory.run_marchpad("--lang ja check a.frag").assert_exit(1, &[expected_hint, "ヒント"]);
    }
}

#[test]
fn a_keyword_is_never_suggested_for_a_value() {
    for name in ["dif", "nor", "els", "fore", "cast1", "ink"] {
        let wgsl = format!("fn scene(p: vec3f) -> f32 {{ {name} = p.x; return 1.0; }}");
        for text in [
            create_shadertoy_shader("", &format!("{name} = frag.x;")),
            create_shadertoy_shader("", &format!("frag.x = {name};")),
            wgsl,
        ] {
            assert!(!expect_compile_error(&text).hint.unwrap().contains("Did you mean"), "{text}");
        }
    }
}

#[test]
fn a_macro_that_holds_a_statement_is_not_reported_as_the_cause() {
    let text = create_shadertoy_shader("#define GROW frag *= 2.0;", "GROW * 2.0;");
    assert_eq!(get_span_text_and_line(&expect_compile_error(&text), &text), ("*", 4));
}

#[test]
fn a_duplicate_entry_point_reports_the_line_of_the_other() {
    let error = expect_compile_error(&create_shadertoy_shader("const float A = 1.0;", "").repeat(2));
    assert_eq!(error.message, "there are two `mainImage` functions");
    assert_eq!(error.hint.unwrap(), "Delete one of them. The other is on line 3.");
}

#[test]
fn a_misspelled_entry_point_gets_a_fix_and_a_wrong_signature_gets_a_hint() {
    let text = create_shadertoy_shader("", "").replace("mainImage", "mainimage");
    assert_eq!(expect_compile_error(&text).fix.unwrap().apply_to(&text), create_shadertoy_shader("", ""));
    assert!(expect_compile_error("void mainImage(out vec4 c) { c = vec4(1); }").hint.unwrap().contains("in vec2 frag"));
}

#[test]
fn a_shader_that_can_only_be_black_gets_a_warning() {
    for (text, warning) in [
        ("void mainImage(out vec4 c, vec2 f) { vec3 col = f.xyy; }", Some("`c` is never set")),
        ("void mainImage(vec4 c, vec2 f) { c = f.xyxy; }", Some("`c` lacks `out`")),
        ("void main() { float a = 1.0; }", Some("`gl_FragColor` is never set")),
        ("out vec4 result; void main() {}", Some("`result` is never set")),
        ("void main() { gl_FragColor = vec4(1); } void mainImage(out vec4 c, vec2 f) {}", Some("never runs")),
        ("void set(out vec4 c) { c = vec4(1); } void mainImage(out vec4 c, vec2 f) { set(c); }", None),
        ("void mainImage(out vec4 c, vec2 f) { c = f.xyxy; } void main() { mainImage(gl_FragColor, vec2(1)); }", None),
        ("out vec4 result; void main() { result.x = 1.0; }", None),
    ] {
        let messages: Vec<_> =
            compile_valid(text).get_warnings().iter().map(|warning| warning.message.clone()).collect();
        assert!(
            messages.len() == warning.iter().len() && warning.is_none_or(|phrase| messages[0].contains(phrase)),
            "{text} {messages:?}"
        );
    }
}
