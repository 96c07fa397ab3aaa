//! The four entry point kinds, the hooks, and the isolation of user names from library names.

use marchpad::shader::{LiteralMode, Location, Params, Pass, PrePassDisabledReason, library};

use super::{
    assert_builds, compile_valid, create_scene_shader, expect_compile_error, generate_wgsl, get_line_number,
    run_with_large_stack,
};

const SPHERE_SCENE: &str = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }\n";

#[test]
fn every_shipped_shader_builds_every_pass_without_a_warning() {
    let shipped: Vec<_> = library::list_embedded_shaders("").collect();
    assert!(shipped.len() >= 3);
    for (name, text) in shipped {
        assert_eq!(assert_builds(text).get_warnings(), [], "{name}");
    }
}

#[test]
fn every_entry_point_kind_builds() {
    let pixel = "fn pixel(frag: vec2f) -> vec4f { return vec4f(0.5); }\n";
    let entry = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f { return at; }";
    let structs = "struct In { @builtin(position) at: vec4f }\nstruct Out { @location(0) colour: vec4f }\n\
        @vertex fn corner() -> In { return In(); }\n@fragment fn main(input: In) -> Out { return Out(input.at); }";
    for text in [
        SPHERE_SCENE,
        "alias V = vec3<f32>;\nfn scene(q: V,) -> f32 { return q.y; }",
        "fn scene(p: vec2<f32>) -> f32 { return circle(p, 0.5); }",
        pixel,
        &format!("{SPHERE_SCENE}{pixel}"),
        entry,
        "@fragment fn pixel() -> @location(0) vec4f { discard; }",
        structs,
    ] {
        assert_eq!(assert_builds(text).get_warnings(), [], "{text}");
    }
}

#[test]
fn a_file_without_an_entry_point_is_an_error() {
    assert_eq!(expect_compile_error(" \n").message, "the file is empty");
    assert_eq!(expect_compile_error("// soon\nconst a = 1;").message, "the file has nothing to draw");
}

#[test]
fn each_hook_replaces_its_step() {
    for hook in [
        "fn camera(frag: vec2f) -> Ray { return Ray(vec3f(4321.0), vec3f(frag, 1.0)); }",
        "fn march(ray: Ray) -> Hit { return Hit(true, ray.origin, 4321.0, 1); }",
        "fn normal(p: vec3f) -> vec3f { return p / 4321.0; }",
        "fn shade(ray: Ray, hit: Hit) -> vec3f { return hit.position / 4321.0; }",
        "fn paint(p: vec3f) -> vec3f { return p / 4321.0; }",
    ] {
        assert!(
            generate_wgsl(&assert_builds(&format!("{SPHERE_SCENE}{hook}")), &Params::new(), LiteralMode::Baked)
                .contains("4321"),
            "{hook}"
        );
    }
}

#[test]
fn a_hook_with_the_wrong_signature_is_reported_on_its_own_line() {
    for hook in [
        "fn camera(from_here: vec3f, to: vec3f) -> mat3x3f { return mat3x3f(); }",
        "fn march(origin: vec3f, direction: vec3f) -> f32 { return 1.0; }",
        "fn normal(p: vec2f) -> vec2f { return p; }",
        "fn paint(p: vec3f) -> vec4f { return vec4f(p, 1.0); }",
        "fn paint(p: vec3f) -> f32 { return 1.0; }",
        "fn pixel(frag: vec2f) -> vec3f { return vec3f(); }",
    ] {
        let text = format!("{SPHERE_SCENE}{hook}");
        let error = expect_compile_error(&text);
        assert!(error.message.contains("wrong signature") && get_line_number(&error, &text) == 2, "{error:?}");
    }
}

#[test]
fn a_hooks_name_is_free_where_the_library_does_not_call_it() {
    assert_builds(
        "fn march(a: f32) -> f32 { return a; }\nfn pixel(frag: vec2f) -> vec4f { return vec4f(march(1.0)); }",
    );
}

#[test]
fn no_user_name_breaks_the_library() {
    let files = ["lib", "engine"].into_iter().flat_map(library::list_embedded_shaders);
    let tokens = files.flat_map(|(_, text)| marchpad::shader::syntax::tokenize(text).map(|token| &text[token.span]));
    let mut names: Vec<_> =
        tokens.chain(["hash", "vec3", "bool"]).filter(|word| word.starts_with(char::is_alphabetic)).collect();
    names.retain(|name| {
        !naga::keywords::wgsl::RESERVED.contains(name) && !["scene", "f32", "vec3f", "p"].contains(name)
    });
    names.sort_unstable();
    names.dedup();
    assert!(names.contains(&"smoothstep") && names.contains(&"frame") && names.contains(&"marchpad_count_iteration"));
    for names in names.chunks(marchpad::shader::limits::MAX_ANNOTATIONS) {
        let constants: String = names.iter().map(|name| format!("const {name} = 0.5; // @slider 0..1\n")).collect();
        let program =
            assert_builds(&(constants + &create_scene_shader(&format!("return p.y + {};", names.join(" + ")))));
        assert_eq!(program.encode_uniform_values(&Params::new(), LiteralMode::Baked).len(), names.len());
    }
}

#[test]
fn user_declarations_shadow_the_library_only_in_user_code() {
    let declarations = "struct Ray { a: f32 }\nfn hash(p: vec3f) -> f32 { return p.x; }\nfn sphere(r: Ray) -> f32 { return r.a; }\n\
        fn max(a: f32) -> f32 { return a; }\nalias vec3 = vec3f;\nconst step = vec3f(1.0); // @color\n";
    let program = assert_builds(&format!(
        "{declarations}{}",
        create_scene_shader("return max(hash(p + vec3(step))) + sphere(Ray(1.0)) + box(p, p);")
    ));
    assert_eq!(program.encode_uniform_values(&Params::new(), LiteralMode::Baked).len(), 3);
    assert_builds(&format!(
        "struct Ray {{ origin: vec3f, direction: vec3f }}\n{SPHERE_SCENE}fn camera(f: vec2f) -> Ray {{ return Ray(); }}"
    ));
}

#[test]
fn a_local_may_shadow_any_global_name() {
    let body = "let frame = p.x;\nlet normal = radius;\nlet radius = 2.0 * normal;\nvar march = radius;\n\
        { const radius = 3; march += radius; }\nlet bitcast = 1.0;\nreturn frame + march + bitcast;";
    assert_builds(&format!("const radius = 1.0; // @slider 0..2\n{}", create_scene_shader(body)));
}

#[test]
fn an_error_after_japanese_has_the_right_line_column_and_characters() {
    let text =
        "// 球の距離\r\nconst step = 1.0;\r\nfn scene(p: vec3f) -> f32 {\r\n\t/* 半径 */ return step + 半径;\r\n}";
    let error = expect_compile_error(text);
    assert_eq!(error.get_location(text), Some(Location { line: 4, column: 25 }));
    assert_eq!(&text[error.span.unwrap()], "半径");
}

#[test]
fn a_message_never_shows_a_renamed_name() {
    let error = expect_compile_error(&format!(
        "struct Hit {{ a: f32 }}\n{}",
        create_scene_shader("let h: Hit = 1.0;\nreturn h.a;")
    ));
    assert!(!format!("{error:?}").contains("marchpad"), "{error:?}");
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let text = create_scene_shader("return p.y; // floor");
    assert_eq!(
        compile_valid(&format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).get_structure_hash(),
        compile_valid(&text).get_structure_hash()
    );
}

#[test]
fn a_pointer_to_a_member_builds() {
    let text = "struct S { a: f32, b: array<f32, 2> }\nvar<private> g: S;\nfn up(x: ptr<function, f32>) { *x += 1.0; }\n\
        fn down(x: ptr<private, f32>) { *x -= 1.0; }\n";
    assert_builds(&format!(
        "{text}{}",
        create_scene_shader("var s: S;\nup(&s.a);\nup(&s.b[1]);\ndown(&g.a);\nreturn s.a + g.a;")
    ));
}

#[test]
fn unsupported_bindings_and_entry_points_are_rejected_on_their_line() {
    for text in [
        "\n@group(0) @binding(0) var<uniform> time: f32;\nfn scene(p: vec3f) -> f32 { return time; }",
        "\n@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }",
        "\n@fragment fn main() -> @location(0) f32 { return 1.0; }",
        "\n@fragment fn main() {}",
        "\noverride size: f32;\nfn scene(p: vec3f) -> f32 { return size; }",
        "\nfn pixel(frag: vec2f) -> vec4f { return vec4f(normal(frag.xyy), 1.0); }",
    ] {
        assert_eq!(get_line_number(&expect_compile_error(text), text), 2, "{text}");
    }
}

#[test]
fn a_program_reports_whether_it_reads_the_time_and_the_mouse() {
    let static_program =
        compile_valid(&format!("{SPHERE_SCENE}fn unused() -> f32 {{ return frame.time + frame.mouse.x; }}"));
    assert!(!static_program.is_animated(&Params::new()) && !static_program.reads_mouse());
    let animated_program = compile_valid(&create_scene_shader("let all = frame;\nreturn all.time;"));
    assert!(animated_program.is_animated(&Params::new()) && animated_program.reads_mouse());
}

#[test]
fn static_analysis_gives_the_reason_for_disabling_the_pre_pass() {
    let get_disabled_reason = |text: &str| assert_builds(text).analyze_marcher(&Params::new()).err();
    assert_eq!(get_disabled_reason(SPHERE_SCENE), None);
    assert_eq!(
        get_disabled_reason("fn scene(p: vec2f) -> f32 { return p.x; }"),
        Some(PrePassDisabledReason::NoHeadStart)
    );
    assert_eq!(
        get_disabled_reason(&format!("var<private> glow: f32;\n{}", create_scene_shader("glow += 1.0;\nreturn p.y;"))),
        Some(PrePassDisabledReason::SideEffects)
    );
    let steps = "fn shade(ray: Ray, hit: Hit) -> vec3f { return vec3f(f32(hit.steps)); }";
    assert_eq!(get_disabled_reason(&format!("{SPHERE_SCENE}{steps}")), Some(PrePassDisabledReason::ReadsStepCount));
}

#[test]
fn a_build_lists_the_users_loops() {
    let text = create_scene_shader(
        "var d = p.y;\nfor (var i = 0; i < 3; i++) {\nwhile d > 9.0 { d -= 1.0; }\n}\nloop { break; }\nreturn d;",
    );
    let build = run_with_large_stack(|| {
        compile_valid(&text).build_module(&Params::new(), LiteralMode::Lifted, Pass::LoopProfile)
    })
    .unwrap();
    let mut keywords: Vec<_> = build.loop_spans.into_iter().map(|span| &text[span.range]).collect();
    keywords.sort_unstable();
    assert_eq!(keywords, ["for", "loop", "while"]);
}
