//! Editor analysis of unusual texts. `editor/help.rs` has the common cases.

use marchpad::{
    i18n::Language,
    lesson::Course,
    shader::{analysis::Outline, apply_edits},
};

fn count_swatches(text: &str) -> usize {
    Outline::new(text).find_colors(0..text.len()).count()
}

/// Wraps `code` in a `pixel` function, and replaces `#` with a `vec3f` literal.
fn wrap_in_pixel(code: &str) -> String {
    let helpers = "fn lit(at: vec3f, base: vec3f) -> vec3f { return base; } fn bump(v: vec3f) -> f32 { return v.x; }";
    format!("{helpers} fn pixel(frag: vec2f) -> vec4f {{ {code} }}").replace('#', "vec3f(0.5, 0.2, 0.1)")
}

#[test]
fn positions_and_sizes_get_no_swatch() {
    let statements = [
        "let half_size = #;",
        "var lightPos: vec3f = #;",
        "ray.origin += #;",
        "let d = box(p, #);",
        "let colour = vec3f(capsule(p, #, 2.0 * #, 0.1));",
        "let r = look_at(frag, #, #, 2.0);",
        "let r = Ray(#, #);",
        "let c = sin(p + #);",
        "let c = lit(mix(#, #, 0.5), tint);",
        "let c = bump(#);",
        "let c = dot(n, #);",
    ];
    for statement in statements {
        assert_eq!(count_swatches(&wrap_in_pixel(statement)), 0, "{statement}");
    }
    assert_eq!(count_swatches("const offset = vec3f(0.5, 0.2, 0.1);"), 0);
    assert_eq!(count_swatches("fn camera(frag: vec2f) -> Ray { let a = vec3f(0.5, 0.2, 0.1); }"), 0);
    assert_eq!(count_swatches("void main() { vec3 ro = vec3(0, 1, 1); float d = sdBox(v, vec3(.5, .2, .1)); }"), 0);
}

#[test]
fn colors_next_to_positions_get_a_swatch() {
    let statements = [
        "let sky = #;",
        "let eye_colour = #;",
        "let c = lit(p, #);",
        "let c = p.y * #;",
        "light += #;",
        "return vec4f(daylight(ray, hit, #), 1.0);",
        "if p.y >= 0.0 { return vec4f(#, 1.0); }",
    ];
    for statement in statements {
        assert_eq!(count_swatches(&wrap_in_pixel(statement)), 1, "{statement}");
    }
    assert_eq!(count_swatches("fn scene(p: vec3f) -> f32 { tint = vec3f(0.5, 0.2, 0.1); }"), 1);
    assert_eq!(count_swatches("void main() { vec3 ro = vec3(0, 1, 1), col = vec3(.5, .2, .1); }"), 1);
}

#[test]
fn no_ray_or_eye_in_a_lesson_gets_a_swatch() {
    let mut vector_count = 0;
    for lesson in &Course::get_built_in().lessons {
        let text = lesson.get_starter_source(Language::English);
        let outline = Outline::new(&text);
        for (start, _) in text.match_indices("let ray = vec3f").chain(text.match_indices("let eye = vec3f")) {
            assert_eq!(
                outline.find_colors(start..start + text[start..].find('\n').unwrap()).count(),
                0,
                "{}",
                lesson.id
            );
            vector_count += 1;
        }
    }
    assert!(vector_count >= 2);
}

#[test]
fn a_new_slider_is_separated_from_the_previous_function_by_a_blank_line() {
    for (text, expected) in [
        ("fn a() {\n}\nfn b() -> f32 { return 2.0; }", "}\n\nconst amount = 2.0; // @slider 0..4\n\nfn b"),
        ("fn a() {\n}\n\nfn b() -> f32 { return 2.0; }", "}\n\nconst amount = 2.0; // @slider 0..4\n\nfn b"),
        ("void a() {\n}\nvoid main() { float b = 2.0; }", "}\n\nconst float amount = 2.0; // @slider 0..4\n\nvoid"),
    ] {
        let rewrite = Outline::new(text).extract_slider(text.find("2.0").unwrap()).unwrap();
        let new = apply_edits(text, &rewrite.edits);
        assert!(new.contains(expected) && new[rewrite.selection] == *"amount", "{new}");
    }
}

#[test]
fn a_hexadecimal_number_of_any_length_can_be_dragged() {
    let number = Outline::new(&format!("0x{}1", "0".repeat(70_000))).find_number_at(0).unwrap();
    assert_eq!(u32::from_str_radix(&number.format_stepped(1.0)[2..], 16), Ok(2));
}

#[test]
fn a_glsl_number_whose_sign_is_on_the_line_above_becomes_a_slider() {
    let text = "float a = -\n2.0;\nvoid main() {}";
    let rewrite = Outline::new(text).extract_slider(text.find('2').unwrap()).unwrap();
    assert!(apply_edits(text, &rewrite.edits).contains("@slider -4..4\n\nfloat a = amount;"));
}
