//! The optimizations of the image's module: what each one does, and that none changes a result.

mod generator;

use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, RenderJob, RenderMode},
    shader::{self, FrameInputs, LiteralMode, Optimizations, Params, Pass},
};
use naga::{Block, Expression, Function, MathFunction, Module, Statement};
use pollster::FutureExt;

use crate::{
    program::{create_pixel_shader, render_source},
    shader::{compile_valid, run_with_large_stack},
    test_directory::TestDirectory,
};

const FOR_GPU: Optimizations = Optimizations { max_unguarded_iterations: 256, restructures_loops: false };
const FOR_MESA: Optimizations = Optimizations { restructures_loops: true, ..FOR_GPU };

fn build_module(text: &str) -> Module {
    let program = compile_valid(text);
    run_with_large_stack(|| program.build_module(&Params::new(), LiteralMode::Baked, Pass::Image)).unwrap().module
}

fn optimize(text: &str, optimizations: Optimizations) -> Module {
    let module = build_module(text);
    run_with_large_stack(|| shader::optimize_module(&module, optimizations)).expect("the module can be optimized")
}

/// Calls `visit` on each statement with the calls inlined, and passes the number of loops around it.
fn visit_inlined(
    module: &Module,
    function: &Function,
    block: &Block,
    depth: usize,
    visit: &mut impl FnMut(&Function, &Statement, usize),
) {
    for statement in block {
        visit(function, statement, depth);
        match statement {
            Statement::Call { function, .. } => {
                let callee = &module.functions[*function];
                visit_inlined(module, callee, &callee.body, depth, visit);
            }
            Statement::Block(inner) => visit_inlined(module, function, inner, depth, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                let depth = depth + usize::from(matches!(statement, Statement::Loop { .. }));
                [first, second].into_iter().for_each(|inner| visit_inlined(module, function, inner, depth, visit));
            }
            _ => {}
        }
    }
}

/// The loop depth of each inlined use of `builtin`.
fn list_depths(module: &Module, builtin: MathFunction) -> Vec<usize> {
    let (mut depths, entry) = (Vec::new(), &module.entry_points[0].function);
    visit_inlined(module, entry, &entry.body, 0, &mut |function, statement, depth| {
        if let Statement::Emit(range) = statement {
            let is_use =
                |handle: &_| matches!(function.expressions[*handle], Expression::Math { fun, .. } if fun == builtin);
            depths.extend(range.clone().filter(is_use).map(|_| depth));
        }
    });
    depths
}

/// The loop depth of each test of the loop budget.
fn list_guard_depths(text: &str) -> Vec<usize> {
    let module = optimize(text, FOR_GPU);
    let (mut depths, entry) = (Vec::new(), &module.entry_points[0].function);
    visit_inlined(&module, entry, &entry.body, 0, &mut |function, statement, depth| {
        if let Statement::If { condition, .. } = statement
            && let Expression::CallResult(callee) = function.expressions[*condition]
            && module.functions[callee].name.as_deref() == Some("marchpad_count_iteration")
        {
            depths.push(depth);
        }
    });
    depths
}

fn create_loop_shader(statements: &str) -> String {
    create_pixel_shader(&format!("var x = frag.x; var i = 0; var t = 0.0;\n{statements}\nreturn vec4f(x);"))
}

#[test]
fn only_a_loop_with_a_small_provable_bound_loses_the_budget_test() {
    let cases: [(&str, &[usize]); _] = [
        ("for (; i < 100; i++) { x = sin(x); }", &[]),
        ("for (; i < 100 && x < 9.0; i += 3) { if x < 0.0 { continue; } x = sin(x); }", &[]),
        ("for (; t < 1.0; t += 0.1) { x = sin(x); }", &[]),
        ("for (; i < 3; i++) { for (var j = 0; j < 3; j++) { x = sin(x); } }", &[]),
        ("for (; i < 100; i++) { for (var j = 0; j < 100; j++) { x = sin(x); } }", &[1]),
        ("for (; i < 3; i++) { while x > 0.0 { x = sin(x); } }", &[2]),
        ("for (; i < 1000; i++) { x = sin(x); }", &[1]),
        ("for (; i < 9 || x > 0.0; i++) { x = sin(x); }", &[1]),
        ("for (; i < 9; i++) { if x > 0.0 { i--; } }", &[1]),
        ("for (; i != 9; i += 2) { x = sin(x); }", &[1]),
        ("while i < 9 { if x > 0.0 { continue; } i++; }", &[1]),
        ("while i < 9 { switch i32(x) { case 1 { continue; } default {} } i++; }", &[1]),
        ("while i < 9 { i++; while x > 9.0 { i = 0; x -= 1.0; } }", &[1, 2]),
        ("for (; t != 1.0; t += 0.25) { x = sin(x); }", &[1]),
        ("for (t = 16777210.0; t < 16777230.0; t += 1.5) { x = sin(x); }", &[1]),
    ];
    for (statements, expected) in cases {
        assert_eq!(list_guard_depths(&create_loop_shader(statements)), expected, "{statements}");
    }
}

#[test]
fn a_bound_is_known_through_an_argument_and_lost_through_a_pointer() {
    let functions =
        "fn repeat(x: f32, count: i32) -> f32 { var y = x; for (var i = 0; i < count; i++) { y = sin(y); } return y; }
        fn rewind(i: ptr<function, i32>) { *i = 0; }\n";
    let list_depths = |statements| list_guard_depths(&(functions.to_owned() + &create_loop_shader(statements)));
    assert_eq!(list_depths("x = repeat(x, 8);"), [0; 0]);
    assert_eq!(list_depths("x = repeat(x, 8) + repeat(x, i32(frag.y));"), [1]);
    assert_eq!(list_depths("for (; i < 9; i++) { rewind(&i); }"), [1]);
}

#[test]
fn a_bounded_loop_spends_the_budget_of_the_guarded_loop_around_it() {
    let create_shader = |budget| {
        let statements = "for (; i < 20 * i32(sign(frag.x)); i++) {\nfor (var j = 0; j < 19; j++) { x = 0.2; } }";
        format!("// @loop_budget {budget}\n{}", create_loop_shader(statements))
    };
    assert_eq!(list_guard_depths(&create_shader(400)), [1]);
    assert_eq!(render_source(&create_shader(440), "--size 8x8").get_pixel(0, 0)[0], 51);
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", create_shader(400));
    directory.run_marchpad("render a.wgsl -o a.png --size 8x8").assert_exit(1, &["does not end"]);
}

#[test]
fn a_bounded_loop_outside_any_guarded_loop_has_no_side_effect() {
    let module = optimize(&create_loop_shader("for (; i < 99 && x < 9.0; i++) { x += sin(x); }"), FOR_GPU);
    assert!(module.functions.iter().all(|(_, function)| function.name.as_deref() != Some("marchpad_count_iteration")));
}

#[test]
fn the_code_that_leaves_a_loop_runs_after_it() {
    let text = "fn light(x: f32) -> f32 { return cos(x); }\n".to_owned()
        + &create_loop_shader("while x < 9.0 { let gap = sin(x); if gap < 0.0 { x = light(gap); break; } x += gap; }");
    assert_eq!(list_depths(&build_module(&text), MathFunction::Cos), [1]);
    for module in [FOR_GPU, FOR_MESA].map(|optimizations| optimize(&text, optimizations)) {
        assert_eq!([MathFunction::Sin, MathFunction::Cos].map(|builtin| list_depths(&module, builtin)), [[1], [0]]);
    }
}

#[test]
fn a_value_that_no_iteration_changes_is_computed_before_the_loop() {
    let text = "fn bend(x: f32, angle: f32) -> f32 { return x * cos(angle); }\n".to_owned()
        + &create_loop_shader(
            "t = 2.0 * frame.time; while x < 9.0 { for (var j = 0; j < 3; j++) { x = bend(x, t + f32(j)); } x += sin(x); }",
        );
    let module = optimize(&text, FOR_MESA);
    assert_eq!(list_depths(&module, MathFunction::Cos), [0, 0, 0]);
    assert_eq!(list_depths(&module, MathFunction::Sin), [1]);
}

#[test]
fn a_costly_loop_in_a_branch_stays_a_loop() {
    let list_sine_depths = |condition| {
        let statements = format!("if {condition} {{ for (; i < 12; i++) {{ x = sin(x); }} }}");
        list_depths(&optimize(&create_loop_shader(&statements), FOR_MESA), MathFunction::Sin)
    };
    assert_eq!(list_sine_depths("i == 0"), [0; 12]);
    assert_eq!(list_sine_depths("x > 9.0"), [1]);
}

#[test]
fn the_taps_of_a_normal_compile_the_field_once() {
    let field = "p = sin(p * 1.5 + 0.5) * 0.5 + p.yx;".repeat(6);
    let text = format!("fn field(q: vec2f) -> f32 {{ var p = q; {field} return tan(p.x); }}\n")
        + &create_loop_shader(
            "while x < 9.0 { x += field(frag * x); }
            let e = vec2f(0.1, 0.0);
            x = length(vec2f(field(frag + e) - field(frag - e), field(frag + e.yx) - field(frag - e.yx)));",
        );
    assert_eq!(list_depths(&optimize(&text, FOR_GPU), MathFunction::Tan), [1, 0, 0, 0, 0]);
    assert_eq!(list_depths(&optimize(&text, FOR_MESA), MathFunction::Tan), [1, 1]);
}

#[test]
fn each_pixel_keeps_the_values_that_it_left_a_loop_with() {
    let inner =
        "i = 0; t = 0.0; for (; i < 99 && t < frag.x; i++) { x = t; t += 1.0; } x = (x + 10.0 * f32(i)) / 255.0;";
    for statements in [inner.into(), format!("for (var row = 0.0; row < frame.resolution.y; row += 1.0) {{ {inner} }}")]
    {
        let image = render_source(&create_loop_shader(&statements), "--size 8x1");
        let reds: Vec<_> = image.rgba.iter().map(|rgba| rgba[0]).collect();
        assert_eq!(reds, [10, 21, 32, 43, 54, 65, 76, 87], "{statements}");
    }
}

#[test]
fn the_vertex_stage_passes_only_the_uniforms_that_are_read() {
    let count_varyings = |expression| {
        let mut module = build_module(&create_pixel_shader(&format!("return vec4f({expression});")));
        shader::convert_uniforms_to_varyings(&mut module).matches("@location").count()
    };
    // The engine reads nine words: the height, the sample position's six, the loop budget and the opaque zero.
    assert_eq!(count_varyings("frame.time"), 3);
    assert_eq!(count_varyings("frame.view * vec3f(frag, 1.0), 1.0"), 5);
}

/// The measure pass is not optimized, so it is the reference.
#[test]
fn random_programs_compute_the_same_bits_when_optimized() {
    const SIZE: UVec2 = UVec2::new(16, 2);
    let entry_points = "fn marchpad_measure(index: u32) -> vec4f { return unpack4x8unorm(compute(index)); }
        fn pixel(frag: vec2f) -> vec4f { return unpack4x8unorm(compute(u32(frag.x) + 16u * (1u - u32(frag.y)))); }";
    run_with_large_stack(|| {
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap());
        for seed in 0..12 {
            let text = generator::generate_program(&mut fastrand::Rng::with_seed(seed)) + entry_points;
            for optimizations in [FOR_GPU, FOR_MESA] {
                assert!(shader::optimize_module(&build_module(&text), optimizations).is_some(), "seed {seed}:\n{text}");
            }
            let job = RenderJob::new(compile_valid(&text), FrameInputs::default(), SIZE);
            let expected = renderer.run_measure_pass(&job, SIZE.element_product()).block_on().unwrap();
            let expected: Vec<_> = expected
                .iter()
                .map(|&[red, green, blue, _]| [red, green, blue, 1.0].map(|value| (value * 255.0).round() as u8))
                .collect();
            let (image, _) = renderer.render_image(&job, RenderMode::Direct).block_on().unwrap();
            assert_eq!(image.rgba, expected, "seed {seed}:\n{text}");
        }
    });
}
