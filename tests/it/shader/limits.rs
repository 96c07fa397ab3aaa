//! Text past a stated limit is refused with a message, and text just inside one builds.

use marchpad::shader::limits;

use super::{assert_builds, create_scene_shader, expect_compile_error};

#[track_caller]
fn assert_rejected(text: &str, phrase: &str) {
    let error = expect_compile_error(text);
    assert!(error.message.contains(phrase), "{error:?}");
    assert!(error.span.is_some() || text.len() > limits::MAX_SOURCE_BYTES, "{error:?}");
}

/// Repeats `line` for n in 1..=`count`, with `#` replaced by n and `$` by n - 1.
fn generate_lines(count: usize, line: &str) -> String {
    (1..=count).map(|n| line.replace('#', &n.to_string()).replace('$', &(n - 1).to_string()) + "\n").collect()
}

#[test]
fn a_huge_file_is_refused() {
    assert_rejected(&" ".repeat(limits::MAX_SOURCE_BYTES + 1), "the limit is 1 MiB");
}

#[test]
fn a_long_expression_is_refused() {
    let generate_sum = |terms| create_scene_shader(&format!("let x = p.x;\nreturn x{};", " + x".repeat(terms)));
    assert_rejected(&generate_sum(5000), "operators");
    assert_builds(&generate_sum(limits::MAX_OPERATORS));
    for link in ["-", "!", "*&"] {
        assert_rejected(
            &create_scene_shader(&format!("return {}p.x;", format!("{link} ").repeat(50_000))),
            "operators",
        );
    }
    for link in [".xyz", "[0]"] {
        assert_rejected(&create_scene_shader(&format!("return p{};", link.repeat(50_000))), "operators");
    }
    let nested = format!("return {}p.x{};", "(".repeat(50), format!("{})", " + 1.0".repeat(1000)).repeat(50));
    assert_rejected(&create_scene_shader(&nested), "operators");
}

#[test]
fn a_long_else_chain_is_refused() {
    let generate_branches = |count| {
        create_scene_shader(&format!(
            "if p.x < 0.0 {{}}\n{}return p.y;",
            generate_lines(count, "else if p.x < #.0 { return 1.0; }")
        ))
    };
    assert_rejected(&generate_branches(5000), "`else` branches");
    assert_builds(&generate_branches(limits::MAX_ELSE_BRANCHES));
}

#[test]
fn a_wide_struct_or_switch_is_refused() {
    let generate_list =
        |count: usize, format_item: fn(usize) -> String| (0..count).map(format_item).collect::<String>();
    let generate_members = |count| {
        format!(
            "struct S {{ {} }}\n{}",
            generate_list(count, |i| format!("m{i}: f32,")),
            create_scene_shader("return p.x;")
        )
    };
    assert_rejected(&generate_members(limits::MAX_MEMBERS + 1), "members");
    assert_builds(&generate_members(limits::MAX_MEMBERS));
    let generate_switch =
        |cases: String| create_scene_shader(&format!("switch i32(p.x) {{ {cases} default {{}} }}\nreturn p.y;"));
    assert_rejected(&generate_switch(generate_list(limits::MAX_MEMBERS + 1, |i| format!("case {i} {{}}"))), "cases");
    assert_rejected(&generate_switch(format!("case {} -1 {{}}", generate_list(5000, |i| format!("{i},")))), "cases");
    assert_builds(&generate_switch(generate_list(limits::MAX_MEMBERS, |i| format!("case {i} {{}}"))));
}

#[test]
fn deep_nesting_is_refused() {
    for (open, inner, close) in [("(", "p.x", ")"), ("abs(", "p.x", ")")] {
        let generate_nesting =
            |depth| create_scene_shader(&format!("return {}{inner}{};", open.repeat(depth), close.repeat(depth)));
        assert_rejected(&generate_nesting(100_000), "nested");
        assert_builds(&generate_nesting(limits::MAX_NESTING_DEPTH - 1));
    }
    let generate_blocks =
        |depth| create_scene_shader(&format!("{}{}\nreturn p.y;", "if p.x > 0.0 {".repeat(depth), "}".repeat(depth)));
    assert_rejected(&generate_blocks(5000), "nested");
    assert_builds(&generate_blocks(limits::MAX_NESTING_DEPTH - 1));
    assert_rejected(&"{".repeat(500_000), "nested");
    assert_rejected(&format!("alias A = {}f32{};", "array<".repeat(50_000), ", 1>".repeat(50_000)), "operators");
}

#[test]
fn a_call_tree_that_doubles_is_refused() {
    let generate_call_tree = |levels| {
        let functions = generate_lines(levels, "fn g#(x: f32) -> f32 { return g$(x) + g$(x + 1.0); }");
        format!(
            "fn g0(x: f32) -> f32 {{ return x; }}\n{functions}{}",
            create_scene_shader(&format!("return g{levels}(p.x);"))
        )
    };
    assert_rejected(&generate_call_tree(40), "operations");
    assert_rejected(&generate_call_tree(90), "operations");
    assert_builds(&generate_call_tree(8));
}

#[test]
fn a_deep_chain_of_calls_is_refused() {
    let generate_call_chain = |depth| {
        let functions = generate_lines(depth, "fn g$(x: f32) -> f32 { return g#(x); }");
        format!("{}{functions}fn g{depth}(x: f32) -> f32 {{ return x; }}", create_scene_shader("return g0(p.x);"))
    };
    assert_rejected(&generate_call_chain(15_000), "deep");
    assert_builds(&generate_call_chain(limits::MAX_CALL_DEPTH - 10));
}

#[test]
fn huge_arrays_are_refused() {
    for (top, ty, phrase) in [
        ("", "array<f32, 100000000>", "elements"),
        ("", "array<array<f32, 1000>, 1000>", "elements"),
        ("const n = 10000;", "array<f32, n * n>", "elements"),
        ("", "array<f32, (1 << 26)>", "KiB"),
        ("alias Row = array<f32, 9000>;", "array<Row, 9000>", "KiB"),
        ("", "array<mat4x4f, 16000>", "KiB"),
    ] {
        assert_rejected(
            &format!("{top}\n{}", create_scene_shader(&format!("var a: {ty};\n_ = a[i32(p.x)];\nreturn p.y;"))),
            phrase,
        );
        assert_rejected(
            &format!("{top}\nvar<private> a: {ty};\n{}", create_scene_shader("_ = a[i32(p.x)];\nreturn p.y;")),
            phrase,
        );
    }
    assert_builds(&create_scene_shader(&format!("var a: array<f32, {}>;\nreturn a[i32(p.x)];", 1000)));
}

#[test]
fn constants_and_types_that_double_are_refused() {
    let doubling = format!("const a0 = 1.0;\n{}", generate_lines(40, "const a# = array(a$, a$);"));
    let scene = create_scene_shader("return p.y;");
    assert_rejected(&format!("{doubling}{scene}"), "too large");
    assert_rejected(
        &format!("fn one() {{ {doubling} }}\nfn other() {{ {} }}\n{scene}", generate_lines(40, "const a# = 1;")),
        "too large",
    );
    assert_rejected(
        &format!("fn f() {{ const a = 1.0; {}{} }}\n{scene}", "{ const a = array(a, a); ".repeat(40), "}".repeat(40)),
        "too large",
    );
    assert_rejected(
        &format!("struct S0 {{ a: f32 }}\n{}{scene}", generate_lines(40, "struct S# { a: S$, b: S$ }")),
        "too large",
    );
    assert_rejected(&format!("const a0 = 1.0;\n{}{scene}", generate_lines(30_000, "const a# = a$;")), "too large");
    let table = format!("const table = array({});\n", "1.0, ".repeat(10_000));
    assert_rejected(
        &format!("{table}{}", create_scene_shader(&format!("{}return p.y;", "_ = table[0];\n".repeat(20_000)))),
        "too large",
    );
}

#[test]
fn too_many_annotations_are_refused() {
    let generate_sliders = |count| {
        generate_lines(count, "const s# = vec4f(1.0); // @slider 0..1") + &create_scene_shader("return s1.x + 0.5;")
    };
    assert_rejected(&generate_sliders(limits::MAX_ANNOTATIONS + 1), "annotations");
    assert_builds(&generate_sliders(limits::MAX_ANNOTATIONS));
}

#[test]
fn hint_search_terminates_on_a_long_invalid_text() {
    let lets = format!("let a0 = p.x;\n{}", generate_lines(20_000, "let a# = a$ - 1.0;"));
    assert!(expect_compile_error(&create_scene_shader(&format!("{lets}return a20000 * p;"))).span.is_some());
    for piece in ["if (a) ", "a ? b : ", "float a, ", "# ", "（", "x x ", "} ", "fn f( "] {
        assert!(expect_compile_error(&create_scene_shader(&piece.repeat(20_000))).span.is_some(), "{piece}");
    }
}

#[test]
fn the_warning_count_is_limited() {
    let text = "// @slidr\n".repeat(50_000) + &create_scene_shader("return p.y;");
    assert_eq!(assert_builds(&text).get_warnings().len(), limits::MAX_WARNINGS);
}

/// This would not finish if the compile time doubled with each nesting level.
#[test]
fn fifty_nested_loops_with_no_expression_compile() {
    let body = format!("{}{}return p.y - 1.0;", "loop { ".repeat(50), "break; } ".repeat(50));
    assert!(assert_builds(&create_scene_shader(&body)).get_scene_dimension().is_some());
}
