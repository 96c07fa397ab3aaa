//! No input may crash or hang the program, although glslang is C++.

use marchpad::shader::{self, LiteralMode, Params, Pass, syntax::tokenize};

use super::{expect_compile_error, wrap_in_main};
use crate::shader::{mutations::exercise_editor_analysis, run_with_large_stack};

#[test]
fn input_beyond_each_limit_is_rejected() {
    let generate_lines =
        |count: usize, line: &dyn Fn(usize, usize) -> String| (1..count).map(|i| line(i, i - 1)).collect::<String>();
    let repeat_many = |piece: &str| piece.repeat(30_000);
    let cases = [
        (generate_lines(60, &|i, last| format!("#define M{i} M{last} M{last}\n")), "M59;".into(), "macros grow"),
        (
            generate_lines(60, &|i, last| format!("#define M{i}(x) M{last}(M{last}(x))\n")) + "#define M0(x)",
            "M59(1);".into(),
            "macros",
        ),
        (
            "#define J(a) a##a\n#define K(a) J(a)".into(),
            format!("{}x{};", "K(".repeat(50), ")".repeat(50)),
            "macros grow",
        ),
        ("#define F(x) x".into(), format!("{}1{};", "F(".repeat(100), ")".repeat(100)), "nested"),
        (format!("#if {}1", repeat_many("(")), String::new(), "condition"),
        (String::new(), format!("{}1{};", repeat_many("("), repeat_many(")")), "nested"),
        (String::new(), format!("{};", repeat_many("if (true) ")), "nested"),
        (String::new(), format!("{};", repeat_many("do ")), "nested"),
        (String::new(), format!("{};", "if (true); else ".repeat(5000)), "branches"),
        (String::new(), format!("1{};", repeat_many("+1")), "operators"),
        (String::new(), format!("1{};", repeat_many(",1")), "operators"),
        (String::new(), format!("vec2(1){};", repeat_many(".xy")), "operators"),
        (String::new(), repeat_many("1;1;1;1;"), "tokens"),
        (generate_lines(3000, &|i, _| format!("void f{i}() {{}}\n")), String::new(), "functions"),
        ("const int N = 1 << 30; float a[N], b[N];".into(), "gl_FragColor = vec4(a == b);".into(), "elements"),
        (
            "struct S0 { float x; };".to_owned()
                + &generate_lines(40, &|i, last| format!("struct S{i} {{ S{last} a, b; }};")),
            String::new(),
            "values",
        ),
        (
            "void f0() {}".to_owned()
                + &generate_lines(40, &|i, last| format!("void f{i}() {{ f{last}(); f{last}(); }}")),
            "f39();".into(),
            "operations",
        ),
        (String::new(), format!("switch (1) {{ {} }}", generate_lines(30_000, &|i, _| format!("case {i}:"))), "cases"),
        (
            format!("struct S {{ float a{}; }};", generate_lines(1500, &|i, _| format!(", a{i}"))),
            String::new(),
            "members",
        ),
        (generate_lines(20, &|i, _| format!("uniform sampler2D t{i}; // @image a.png\n")), String::new(), "8 images"),
        (String::new(), "\0".into(), "is not allowed"),
    ];
    for (declarations, body, cause) in cases {
        let error = expect_compile_error(&wrap_in_main(&declarations, &body));
        assert!(format!("{error:?}").contains(cause), "{cause}: {:.500}", format!("{error:?}"));
    }
}

/// `MUTATIONS=100000` runs it for longer.
#[test]
fn mutated_shaders_build_or_report_a_valid_error() {
    const EXTRA: &str = "#define ROT(a) mat2(cos(a), sin(a), -sin(a), cos(a))\n#if 1\nuniform sampler2D wood;\n#endif
        struct Hit { vec3 at; int ids[2]; }; const float sizes[2] = float[2](1., 2.); out vec4 colour;
        void turn(inout vec2 p, Hit h) { switch (h.ids[1]) { case 1: p *= ROT(sizes[0]); default: do { p = texture(wood, p).xy; } while (p.x < 0.); } }\n";
    let original = include_str!("../../scenes/lattice.frag")
        .replace("void main( void ) {", &format!("{EXTRA}void main() {{ vec2 w; Hit h; turn(w, h);"));
    crate::shader::compile_valid(&original);
    let token_spans: Vec<_> = tokenize(&original).map(|token| token.span).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..std::env::var("MUTATIONS").map_or(400, |count| count.parse().unwrap()) {
        let (mut text, index) = (original.clone(), rng.usize(..token_spans.len()));
        let span =
            token_spans[index].start..token_spans[(index + rng.usize(..3).pow(2)).min(token_spans.len() - 1)].end;
        let other = &original[rng.choice(&token_spans).unwrap().clone()];
        match rng.u8(..8) {
            0 => text.truncate(span.start),
            1..4 => text.replace_range(span.clone(), ""),
            4..6 => text.replace_range(token_spans[index].clone(), other),
            _ => text.insert_str(span.start, &format!("{other} ")),
        }
        exercise_editor_analysis(&text, span.start);
        let build_module = |program: shader::Program| {
            program.build_module(&Params::new(), LiteralMode::Baked, Pass::Image).map_err(|error| vec![error])
        };
        for error in run_with_large_stack(|| shader::compile(&text).and_then(build_module).err()).unwrap_or_default() {
            let is_internal_error = error.message.contains("compiler failed") || error.message.contains("can't run it");
            assert!(
                !is_internal_error && error.span.iter().all(|span| text.get(span.range.clone()).is_some()),
                "{error:?}\nin:\n{text}"
            );
        }
    }
}
