//! Which edits need a new pipeline, and which only write uniforms.

use marchpad::shader::{self, LiteralMode, Params, Pass, Value, Widget};

use super::{assert_builds, compile_valid, create_scene_shader, generate_wgsl, run_with_large_stack};

/// Whether the lifted module of `old` also draws `new`.
fn shares_module(old: &str, new: &str) -> bool {
    let (no_params, old) = (Params::new(), assert_builds(old));
    let new = run_with_large_stack(|| shader::compile_incrementally(&new.into(), &[&old])).unwrap();
    let shares = new.compute_module_key(&no_params, LiteralMode::Lifted)
        == old.compute_module_key(&no_params, LiteralMode::Lifted);
    if shares {
        assert_eq!(
            generate_wgsl(&new, &no_params, LiteralMode::Lifted),
            generate_wgsl(&old, &no_params, LiteralMode::Lifted)
        );
    }
    shares
}

fn encode_lifted_uniforms(text: &str) -> Vec<u32> {
    assert_builds(text).encode_uniform_values(&Params::new(), LiteralMode::Lifted)
}

#[test]
fn comments_spacing_and_unused_code_keep_the_key() {
    let compute_key = |text: &str| compile_valid(text).compute_module_key(&Params::new(), LiteralMode::Baked).unwrap();
    let plain = compute_key(&create_scene_shader("return length(p) - 1.0;"));
    assert_eq!(plain, compute_key("// 球\nfn scene( p:vec3f )->f32{return length(p)/* a /* b */ */-1.0;}"));
    assert_eq!(
        plain,
        compute_key(
            &(create_scene_shader("return length(p) - 1.0;") + "const a = 2.0;\nfn unused() -> f32 { return a; }")
        )
    );
    assert_ne!(plain, compute_key(&create_scene_shader("return length(p) - 1.5;")));
    assert_ne!(plain, compute_key(&create_scene_shader("return length(p) + 1.0;")));
}

#[test]
fn an_edit_of_numbers_or_their_signs_shares_the_module() {
    for (template, old, new) in [
        ("return p.y + #;", "0.5", "1.25e1"),
        ("return p.y + #;", "0.5", "-0.5"),
        ("return p.y - #;", "0.5", "-0.5"),
        ("return#*p.y;", " 0.5", "-0.5"),
        ("return sphere(p - vec3f(#, 0, 1), 1.0);", "1", "-0.3"),
        ("return p.y * #;", "2", "-2.5"),
        ("const k = #; const j = k * 2.0; return p.y * j;", "0.5", "-3.0"),
        ("const n = #; return p.y * n + f32(n / 2);", "2", "5"),
        ("return p.y * (7 / #);", "2", "3"),
        ("return p.y * mix(1e-12, 1e12, #);", "0.5", "0.25"),
        ("return pow(p.y, #);", "2.2", "0.4545"),
        ("var d = p.y; for (var i = #; i < 4; i++) { d += 1.0; } return d;", "1", "-1"),
    ] {
        let [old, new] = [old, new].map(|number| create_scene_shader(&template.replace('#', number)));
        assert!(shares_module(&old, &new), "{new}");
        assert_ne!(encode_lifted_uniforms(&old), encode_lifted_uniforms(&new), "{new}");
        assert_ne!(
            compile_valid(&old).compute_module_key(&Params::new(), LiteralMode::Baked),
            compile_valid(&new).compute_module_key(&Params::new(), LiteralMode::Baked)
        );
    }
}

#[test]
fn a_sign_is_lifted_with_its_number_and_a_subtraction_is_not() {
    let words = encode_lifted_uniforms(&create_scene_shader(
        "let a = array(p.x); return -1.0 * p.x -2.0 + (p.y) - 3.0 * p.z * -4 + a[0] - 5.0;",
    ));
    assert_eq!(words, [-1f32, 2.0, 3.0, -4.0, 5.0].map(f32::to_bits));
}

#[test]
fn only_a_literal_that_cannot_be_lifted_recompiles() {
    for (top, body) in [
        ("", "var a: array<f32, #>; return a[0] + 0.5;"),
        ("const n = #;", "var a: array<f32, n>; return a[0] + 0.5;"),
        ("var<private> v = #.0;", "return v + 0.5;"),
        ("", "return pow(p.y, #.0) + 0.5;"),
        ("", "return pow(p.y, -#.0) + 0.5;"),
        ("", "let e = #.0; return pow(p.y, e) + 0.5;"),
        ("const e = #.0;", "return pow(p.y, e) + 0.5;"),
        ("fn raise(x: f32, e: f32) -> f32 { return pow(x, e); }", "return raise(p.y, #) + 0.5;"),
        ("", "switch i32(p.x) { case 1, #: { return p.y; } default: { return 0.5; } }"),
    ] {
        let create_source = |number| format!("{top}\n{}", create_scene_shader(body)).replace('#', number);
        assert!(!shares_module(&create_source("2"), &create_source("3")), "{body}");
        assert!(shares_module(&create_source("2"), &create_source("2").replace("0.5", "0.75")), "{body}");
    }
}

#[test]
fn a_slider_recompiles_only_where_it_must_be_constant() {
    let sliders = "const free = 1.0; // @slider 0..2\nconst twice = 2.0 * free;\nconst n = 2; // @slider 1..8\nconst e = 2.0; // @slider 1..8\n";
    let program = assert_builds(&format!(
        "{sliders}{}",
        create_scene_shader("var a: array<f32, n>;\nreturn a[0] + pow(p.y, e) + twice;")
    ));
    let create_params = |name: &str| Params::from([(name.into(), Value::Number(7.0))]);
    let compute_key = |params: &Params| program.compute_module_key(params, LiteralMode::Baked);
    assert_eq!(compute_key(&create_params("free")), compute_key(&Params::new()));
    let [free, n, e, twice] = [7f32.to_bits(), 2, 2f32.to_bits(), 14f32.to_bits()];
    assert_eq!(program.encode_uniform_values(&create_params("free"), LiteralMode::Baked), [free, n, e, twice]);
    assert_ne!(compute_key(&create_params("n")), compute_key(&Params::new()));
    assert_ne!(compute_key(&create_params("e")), compute_key(&Params::new()));
    assert!(generate_wgsl(&program, &create_params("n"), LiteralMode::Baked).contains("array<f32, 7>"));
}

#[test]
fn no_slider_of_the_lattice_recompiles() {
    let (_, text) = shader::library::list_embedded_shaders("").find(|(name, _)| *name == "lattice").unwrap();
    let program = assert_builds(text);
    for control in program.get_controls() {
        let Widget::Slider { range, .. } = &control.widget else { continue };
        for value in [*range.start(), 1.0, *range.end()] {
            let params = Params::from([(control.name.clone(), Value::Number(value))]);
            let compute_key = |params| program.compute_module_key(params, LiteralMode::Baked);
            assert_eq!(compute_key(&params), compute_key(&Params::new()), "{} = {value}", control.name);
        }
    }
}

#[test]
fn a_first_build_takes_the_values_that_it_is_given() {
    let sliders = "const free = 1.0; // @slider 0..2\nconst n = 2; // @slider 1..8\n";
    let program =
        compile_valid(&format!("{sliders}{}", create_scene_shader("var a: array<f32, n>;\nreturn a[0] + free;")));
    let create_params = |n| Params::from([("n".into(), Value::Number(n))]);
    assert!(generate_wgsl(&program, &create_params(5.0), LiteralMode::Baked).contains("array<f32, 5>"));
    let error = run_with_large_stack(|| program.build_module(&create_params(0.0), LiteralMode::Baked, Pass::Image))
        .unwrap_err();
    assert!(error.message.contains("positive"), "{error:?}");
}

#[test]
fn a_scene_that_only_the_pre_pass_calls_is_part_of_the_structure_hash() {
    let pixel = "fn pixel(frag: vec2f) -> vec4f { return vec4f(head_start(frag.xyy, frag.xxy)); }\n";
    let [a, b] =
        ["return p.x;", "return p.y;"].map(|body| assert_builds(&format!("{pixel}{}", create_scene_shader(body))));
    assert_ne!(a.get_structure_hash(), b.get_structure_hash());
}

#[test]
fn literals_beyond_the_uniform_capacity_stay_baked() {
    let text =
        create_scene_shader(&format!("var d = p.y;\n{}return d;", "d += 0.25 * p.x + 0.5 + 0.125;\n".repeat(1500)));
    let program = compile_valid(&text);
    run_with_large_stack(|| program.build_module(&Params::new(), LiteralMode::Lifted, Pass::Image)).unwrap();
    assert_eq!(program.encode_uniform_values(&Params::new(), LiteralMode::Lifted).len(), 4096);
}
