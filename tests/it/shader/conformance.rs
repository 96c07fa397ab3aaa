//! Valid WGSL that naga alone refuses. Tint accepts every text here that is expected to compile.

use glam::UVec2;
use marchpad::shader::{LiteralMode, limits};

use super::{assert_builds, create_scene_shader, expect_compile_error, pixels::TestRenderer};
use crate::program::read_case;
use crate::program::{create_pixel_shader, render_source};

#[test]
fn built_ins_of_constants_and_loops_without_a_break_draw_their_colors() {
    let smoothstep = read_case("mix-slider.wgsl").replace("mix(0.1, 0.5, amount)", "1.28 * smoothstep(0, 1, amount)");
    for (text, expected) in [
        (read_case("mix-slider.wgsl"), [51, 102, 153, 255]),
        (smoothstep, [51, 102, 153, 255]),
        (read_case("const-mix.wgsl"), [102, 51, 153, 255]),
        (read_case("loop-returns.wgsl"), [102, 0, 0, 255]),
    ] {
        assert_eq!(render_source(&text, "--size 8x8 --time 2").get_pixel(3, 3), expected, "{text}");
    }
}

/// A row of `builtins.txt`, for scalars or for vectors.
struct Call {
    function: String,
    /// The concrete type and the abstract value of each argument.
    arguments: Vec<(String, String)>,
    /// A member or an index after the call.
    accessor: String,
    expected: String,
}

fn read_calls() -> Vec<Call> {
    let mut calls = Vec::new();
    for row in include_str!("builtins.txt").lines().filter(|row| !row.starts_with('#')) {
        let (call, expected) = row.split_once(" = ").unwrap();
        let (function, rest) = call.split_once('(').unwrap();
        let (arguments, accessor) = rest.rsplit_once(')').unwrap();
        for is_vector in [false, true].into_iter().take(if row.contains('…') { 2 } else { 1 }) {
            let arguments = arguments.split("; ").map(|argument| {
                let (ty, value) = argument.split_once(' ').unwrap();
                match ty.strip_suffix('…') {
                    Some(scalar) if is_vector => (format!("vec2<{scalar}>"), format!("vec2({value})")),
                    scalar => (scalar.unwrap_or(ty).into(), value.into()),
                }
            });
            let is_splatted = is_vector && !matches!(function, "all" | "any");
            calls.push(Call {
                function: function.into(),
                arguments: arguments.collect(),
                accessor: accessor.into(),
                expected: if is_splatted { format!("vec2({expected})") } else { expected.into() },
            });
        }
    }
    calls
}

/// The context of a call and its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Context {
    Expression,
    ConcreteArguments,
    ModuleConst,
    FunctionConst,
    ArrayLength,
    Sliders,
    /// The argument of this index, modulo their number, is a variable that the driver cannot fold.
    Variable(usize),
}

/// A shader whose pixel `x` is white if `calls[x]` has its expected value.
fn generate_shader(calls: &[Call], context: Context) -> String {
    let (mut items, mut body) = (String::new(), String::from("var is_right = false;\n"));
    for (index, call) in calls.iter().enumerate() {
        let mut arguments = Vec::new();
        for (position, (ty, value)) in call.arguments.iter().enumerate() {
            let name = format!("argument_{index}_{position}");
            let annotation = if ty == "bool" { "@toggle" } else { "@slider 0..1" };
            arguments.push(match context {
                Context::ConcreteArguments => format!("{ty}({value})"),
                Context::Sliders if !ty.starts_with("mat") && !ty.ends_with("<bool>") => {
                    items += &format!("const {name} = {value}; // {annotation}\n");
                    name
                }
                Context::Variable(variable) if variable % call.arguments.len() == position => {
                    body += &format!("var {name}: {ty} = {value};\nif frag.x < 0 {{ {name} = {ty}(); }}\n");
                    name
                }
                _ => value.clone(),
            });
        }
        let mut result = format!("{}({}){}", call.function, arguments.join(", "), call.accessor);
        if let Context::ModuleConst | Context::FunctionConst = context {
            let scope = if context == Context::ModuleConst { &mut items } else { &mut body };
            *scope += &format!("const result_{index} = {result};\n");
            result = format!("result_{index}");
        }
        let float_type =
            call.expected.get(..4).filter(|ty| ty.starts_with("vec")).map_or("f32".into(), |ty| format!("{ty}f"));
        let mut is_right = format!("distance({float_type}({result}), {}) < 0.001", call.expected);
        if context == Context::ArrayLength {
            is_right = format!("array<bool, select(1, 2, {is_right})>(false, true)[1]");
        }
        body += &format!("is_right |= i32(frag.x) == {index} && {is_right};\n");
    }
    items + &create_pixel_shader(&(body + "return vec4f(f32(is_right));"))
}

#[test]
fn every_built_in_takes_abstract_arguments_in_every_context() {
    use Context::*;
    let calls = read_calls();
    let constant_contexts = [Expression, ConcreteArguments, ModuleConst, FunctionConst, ArrayLength, Sliders];
    for literal_mode in [LiteralMode::Baked, LiteralMode::Lifted] {
        let mut renderer = TestRenderer::new(literal_mode);
        for context in constant_contexts.into_iter().chain((0..4).map(Variable)) {
            let image = renderer.render(&generate_shader(&calls, context), UVec2::new(calls.len() as u32, 1));
            let failures = calls.iter().zip(&image.rgba).filter(|(_, color)| **color != [255; 4]);
            let failures: Vec<_> = failures.map(|(call, _)| (&call.function, &call.arguments)).collect();
            assert!(failures.is_empty(), "{context:?}, {literal_mode:?}: {failures:?}");
        }
    }
}

#[test]
fn constants_of_every_form_have_their_values() {
    let mut renderer = TestRenderer::new(LiteralMode::Lifted);
    for (items, statements, value) in [
        (
            "struct S { a: f32, b: array<vec2f, 2> }\nconst s = S(1, array(vec2(), mix(vec2(0), vec2(4), 0.5)));",
            "",
            "s.b[one].y",
        ),
        ("const ray = Ray(mix(vec3(0), vec3(4), 0.5), vec3(1));", "let copy = ray;", "copy.origin.x"),
        ("const parts = modf(2.5);", "let copy = parts;", "copy.whole"),
        ("const m = mat2x2(1, 2, 3, 4) * mat2x2(0, 1, 1, 0) + 0 * mat2x2f();", "", "m[one][one]"),
        (
            "alias Pair = array<f32, n>;\nconst n = u32(smoothstep(0, 1, 1)) + 1;\nvar<private> a = Pair(1, 2);",
            "",
            "a[one]",
        ),
        ("override t = 0.5;\noverride mixed = mix(0, 4, t);\nvar<private> copy = mixed;", "", "copy"),
        ("const_assert determinant(mat2x2(1, 2, 3, 4)) == -2;", "", "0x1p1 + dpdx(1)"),
        ("const n = 2;", "const has_sixth = n > 5 && array(1, 2)[5] > 0;", "select(2, 0, has_sixth)"),
        ("", "var r = 0; switch one { case i32(mix(0, 2, 0.5)) { r = 2; } default {} }", "r"),
        ("", "let vec2 = 1.0; let array = 1.0; let bitcast = vec2f(1) * 2.0 * vec2 * array;", "bitcast.y"),
        ("requires unrestricted_pointer_parameters, texture_and_sampler_let;", "", "one--1"),
        ("", "var r = 2.0; @diagnostic(off, derivative_uniformity) if frag.x > 0 { r += dpdx(r); }", "r"),
    ] {
        let body = format!("let one = i32(frag.x) + 1;\n{statements}\nreturn vec4f(f32({value}) / 5);");
        let text = format!("{items}\n{}", create_pixel_shader(&body));
        assert_eq!(renderer.render(&text, UVec2::ONE).get_pixel(0, 0), [102, 102, 102, 255], "{text}");
    }
}

#[test]
fn a_function_must_return_exactly_where_its_end_is_reachable() {
    for body in [
        "for (;;) { if p.x > 0 { return 1; } }",
        "loop { loop { break; } switch 1 { default { break; } } if p.x > 0 { return 1; } }",
        "loop { return 1; break; }",
        "loop { return 1; continuing { break if p.x > 0; } }",
        "if p.x > 0 { return 1; } else { loop { return 2; } }",
        "switch i32(p.x) { case 1, 2 { return 1; } default { return 2; } } let unreachable = 1;",
    ] {
        assert_builds(&create_scene_shader(body));
    }
    for body in [
        "loop { if p.x > 0 { break; } return 1; }",
        "loop { if p.x > 0 { continue; } return 1; continuing { break if p.y > 0; } }",
        "while true { return 1; }",
    ] {
        assert!(expect_compile_error(&create_scene_shader(body)).message.contains("return"), "{body}");
    }
}

#[test]
fn an_error_beside_a_folded_constant_points_at_the_users_text() {
    for (body, expected) in [
        ("return mix(0.1, 0.5, /* 半分 */ 0.5) + missing;", "missing"),
        ("return sphere(mix(vec2(0), vec2(1), 0.5), 1.0);", "mix(vec2(0), vec2(1), 0.5)"),
        ("const a = mix(0.1, 0.5, 0.5);\nreturn 1.0 / (a - a);", "1.0 / (a - a)"),
    ] {
        let text = create_scene_shader(body);
        assert_eq!(&text[expect_compile_error(&text).span.unwrap()], expected);
    }
}

#[test]
fn the_operator_limit_counts_only_operators() {
    for (term, operator) in [("p.x", "+"), ("p[0]", "+"), ("vec2<f32>(p.xy).x", "*"), ("u32(p.x)", "<<")] {
        let join_terms = |count| vec![term; count + 1].join(&format!(" {operator} "));
        let create_source =
            |count| create_scene_shader(&format!("let value = {};\nreturn f32(value);", join_terms(count)));
        super::compile_valid(&create_source(limits::MAX_OPERATORS));
        assert!(
            expect_compile_error(&create_source(limits::MAX_OPERATORS + 1)).message.contains("2000 operators"),
            "{term}"
        );
    }
    let sum = create_pixel_shader(&format!("let p = frag;\nreturn vec4f((p.x{}) / 17535.0);", " + p.x".repeat(1001)));
    assert_eq!(render_source(&sum, "--size 8x8 --time 2").get_pixel(3, 3), [51, 51, 51, 255]);
}
