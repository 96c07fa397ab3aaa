//! GLSL features that WGSL lacks, or that a translation could silently change.

use marchpad::shader::FrameInputs;

use super::{render_pixels, wrap_in_main};

/// Asserts that each of `conditions` is true at time 0.5, using one pixel of the bottom row for each.
#[track_caller]
fn assert_conditions(declarations: &str, statements: &str, conditions: &[&str]) {
    let tests: String =
        conditions.iter().zip(0..).map(|(test, x)| format!("if (column == {x}) holds = {test};\n")).collect();
    let body =
        format!("{statements}\nint column = int(gl_FragCoord.x); bool holds;\n{tests}gl_FragColor = vec4(holds);");
    let pixels = render_pixels(
        &wrap_in_main(&format!("uniform float time;\n{declarations}"), &body),
        FrameInputs { time: 0.5, ..FrameInputs::default() },
    );
    for (condition, x) in conditions.iter().zip(0..) {
        assert_eq!(pixels.get_pixel(x, 3)[0], 255, "{condition}");
    }
}

#[test]
fn a_global_may_be_initialized_from_a_uniform() {
    assert_conditions("float t = time * 2.0; vec2 both = vec2(t, time);", "", &["both == vec2(1.0, 0.5)"]);
}

#[test]
fn a_constant_may_use_any_built_in_function() {
    let declarations = "const mat2 back = inverse(mat2(2, 0, 0, 4)); const float small = back[1][1];";
    assert_conditions(declarations, "", &["small == 0.25"]);
}

#[test]
fn logical_operators_short_circuit_and_mod_floors() {
    let declarations = "int calls; bool count() { calls++; return true; }";
    assert_conditions(
        declarations,
        "",
        &["!(time > 1.0 && count()) && (time < 1.0 || count()) && calls == 0", "mod(-time, 2.0) == 1.5"],
    );
}

#[test]
fn a_variable_is_zero_each_time_that_it_is_declared() {
    let statements =
        "float sum; for (int i; i < 3; i++) { vec2 a, b; a.x++; b.y++; for (float j; j++ < 2.;) sum += a.x * b.y; }";
    assert_conditions("struct Pair { float a, b; };", statements, &["sum == 6.0"]);
}

#[test]
fn arrays_structs_and_out_parameters_are_zero_in_each_iteration() {
    let declarations = "struct Pair { float a, b[2]; }; void bump(out float x, out Pair[2] y, out int z[2]) { x++; y[1].a++; z[1]++; }";
    let statements = "float arrays, structs, locals, initialized, parameters; int i;
        do {
            const int N = 2;
            float a[N], one = ++a[1], b[N + 1]; vec2[2] c; mat2 m;
            arrays += a[1] + ++b[2] + ++c[1].y + ++m[1].x; initialized += one;
            Pair p, q[2]; structs += ++p.b[1] + ++q[1].a;
            struct Local { float x; } l; struct { float x; } unnamed; Local other;
            locals += ++l.x + ++unnamed.x + ++other.x;
            for (Pair r; r.a < 1.0; r.a++) structs++;
            switch (i) { default: float d[1]; arrays += ++d[0]; }
            int z[2]; bump(one, q, z); parameters += one + q[1].a + float(z[1]);
        } while (++i < 3);";
    let conditions = ["arrays == 15.0", "structs == 9.0", "locals == 9.0", "initialized == 3.0", "parameters == 9.0"];
    assert_conditions(declarations, statements, &conditions);
}

#[test]
fn a_long_else_chain_runs_one_branch_in_each_iteration() {
    let chain: String = (0..240).map(|i| format!("if (++tests > 0 && n == {i}) sum += {i}; else ")).collect();
    let statements = format!(
        "int sum, tests; for (int n = int(time) + 300; n >= 0; n -= 50) {{ {chain} if (n == 250) continue; else sum += 10000; sum++; }}"
    );
    assert_conditions("", &statements, &["sum == 10506", "tests == 985"]);
}

#[test]
fn the_name_of_a_double_type_is_free_for_the_shader() {
    assert_conditions(
        "float double(float x) { return 2.0 * x; } struct dvec2 { float high; };",
        "",
        &["dvec2(double(time)).high == 1.0"],
    );
}

#[test]
fn a_missing_return_yields_zero() {
    let declarations = "float f(float x) { if (x > 0.0) return 1.0; } float g() { for (;;) { return 2.0; } }";
    assert_conditions(declarations, "", &["f(time) == 1.0", "f(-time) == 0.0", "g() == 2.0"]);
}

#[test]
fn cases_fall_through() {
    let declarations = "int f(int x) { int sum = 0; for (int i = 0; i < 2; i++) { switch (x) {
        case 0: sum += 1; case 1: case 2: sum += 10; if (x == 2) continue; break; case 3: sum += 5; default: sum += 100; }
        sum += 1000; } return sum; }";
    assert_conditions(
        declarations,
        "",
        &["f(0) == 2022", "f(1) == 2020", "f(2) == 20", "f(3) == 2210", "f(9) == 2200"],
    );
}

#[test]
fn a_default_label_may_be_at_any_position() {
    let declarations = "int f(int x) { int sum; switch (x) { default: case 0: sum = 1; break; case 1: sum = 2; } return sum; }
        int g(int x) { int sum; switch (x) { case 0: sum += 1; default: sum += 10; case 1: sum += 100; break; case 2: sum = 5; } return sum; }";
    let nested = "int n; switch (int(time)) { case 1: n = 9; break; case 0: default: switch (3) { default: n++; case 1: n++; } }";
    assert_conditions(
        declarations,
        nested,
        &["n == 2", "f(0) == 1", "f(1) == 2", "f(7) == 1", "g(0) == 111", "g(7) == 110", "g(1) == 100", "g(2) == 5"],
    );
}

#[test]
fn integers_stay_exact() {
    let conditions = [
        "big % 10 == 9",
        "ivec2(big, 7) % 4 == ivec2(1, 3)",
        "uint(big) * 747796405u >> 28 == 123456789u * 747796405u >> 28",
    ];
    assert_conditions("", "int big = 123456788 + int(time * 2.0);", &conditions);
}

#[test]
fn functions_that_wgsl_lacks_give_the_expected_values() {
    let conditions = [
        "modf(time + 2.0, whole) == 0.5 && whole == 2.0",
        "isnan(sqrt(-time)) && !any(isnan(vec2(time)))",
        "isinf(1.0 / (time - 0.5))",
        "isinf(1.0 / 0.0) && 1.0 / 0.0 > 1e38 * time",
        "outerProduct(vec2(1, time), vec2(2, 4))[1].y == 2.0",
        "inverse(mat2(time))[0].x == 2.0",
        "mix(vec2(1), vec2(2), lessThan(vec2(time), vec2(0, 1))) == vec2(1, 2)",
        "(time > 0.0) ^^ (time > 1.0)",
    ];
    assert_conditions("", "float whole;", &conditions);
}

#[test]
fn derivatives_have_y_up() {
    assert_conditions(
        "",
        "vec2 slope = vec2(dFdx(gl_FragCoord.x), dFdy(gl_FragCoord.y));",
        &["slope.x == 1.0", "slope.y == 1.0"],
    );
}

#[test]
fn names_reserved_by_later_glsl_wgsl_or_the_library_are_usable() {
    let declarations = "float tanh(float x) { return 7.0; } bool isnan(float x) { return true; }
        struct Ray { float input; }; float frame = 1.0, sample = 2.0, texture = 3.0;
        float scene(vec3 p) { return p.x; } float pixel(float filter) { float select = filter, let = 1.0; return select > 0.0 ? let : 0.0; }";
    let conditions =
        ["tanh(time) == 7.0", "isnan(time)", "Ray(frame + sample).input == texture", "pixel(scene(vec3(time))) == 1.0"];
    assert_conditions(declarations, "", &conditions);
}

#[test]
fn long_sums_and_else_chains_evaluate_correctly() {
    let chain: String = (0..70).map(|i| format!("if (n == {i}) found = {i}; else ")).collect();
    let statements =
        format!("float sum = time{}; int found, n = int(time * 136.0); {chain} {{}}", " + time".repeat(999));
    assert_conditions("", &statements, &["sum == 500.0", "found == 68"]);
}

#[test]
fn arrays_structs_and_out_parameters_evaluate_correctly() {
    let declarations = "const int N = 2; struct Ball { vec2 at[N + 1]; }; const float sizes[] = float[](1., 2., 3.);
        void bump(inout float x, out vec2 y) { x += 1.0; y = vec2(x, 9); } float later(const in float x);";
    let statements = "Ball ball; vec3 v = vec3(0); bump(ball.at[N].y, v.zx); int i = int(time * 4.0);";
    assert_conditions(
        declarations,
        statements,
        &["ball.at[2].y == 1.0 && v == vec3(9, 0, 1)", "sizes[i] == 3.0 && ball.at.length() == 3"],
    );
}

#[test]
fn macros_and_conditionals_expand_correctly() {
    let declarations = "#define TWICE(x) ((x) + \\\n (x)) // twice\n#define APPLY(f, x) f(x)\n#define time (time * 4.0)
        #define NAME(a, b) a##b\n#define NONE()\n#define ONE (1)
        #if defined(GL_ES) && !defined UNSET && ONE << 3 == 010\n#define PICK 1\n#elif 1 / 0\n#error no\n#else\n nonsense $\n#endif
        #ifndef PICK\n#if broken(\n#endif\n#endif\nfloat NAME(x, 2) = 5.0; NONE()";
    let conditions = ["TWICE(TWICE(1)) == 4", "APPLY(TWICE,\n 3) == 6", "time == 2.0", "x2 == 5.0", "PICK == ONE"];
    assert_conditions(declarations, "", &conditions);
}

#[test]
fn a_discarded_pixel_is_black() {
    let pixels = render_pixels(
        &wrap_in_main("", "gl_FragData[0] = vec4(1); if (gl_FragCoord.x > 4.0) discard;"),
        FrameInputs::default(),
    );
    assert_eq!([pixels.get_pixel(3, 0)[0], pixels.get_pixel(4, 0)[0]], [255, 0]);
}
