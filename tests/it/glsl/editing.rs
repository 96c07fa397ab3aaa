//! Editor analysis of a GLSL file, and GLSL files in the playground.

use marchpad::{
    app::Command,
    shader::{
        Fix,
        analysis::{Outline, Rewrite, TokenRole},
        glsl,
    },
};

use super::wrap_in_main;
use crate::{
    app::{PlaygroundTestExt, start_playground},
    shader::compile_valid,
    test_directory::TestDirectory,
};

const TEXT: &str = "#define FAR 20.0
/// A ball.
float ball(vec3 p, float size)
{
    return length(p) - size * 1.5; /* /* */
}
void main() {
    float size = FAR, other = 2.0;
    gl_FragColor = vec4(size > 1.0 ? ball(vec3(other), size) : 0.0);
}
";

fn find_last_offset(word: &str) -> usize {
    TEXT.rfind(word).unwrap()
}

fn apply_rewrite(rewrite: Rewrite) -> String {
    let text = Fix { label: String::new(), edits: rewrite.edits }.apply_to(TEXT);
    compile_valid(&text);
    text
}

#[test]
fn glsl_tokens_are_classified_for_highlighting() {
    let roles = Outline::new(TEXT).classify_tokens(0..TEXT.len());
    let get_role = |word| roles.iter().find(|(span, _)| span.start == find_last_offset(word)).unwrap().1;
    assert_eq!(
        ["define", "float", "void", "return", "?", "ball", "0.0", "other"].map(get_role),
        [
            TokenRole::Annotation,
            TokenRole::Type,
            TokenRole::Type,
            TokenRole::Keyword,
            TokenRole::Symbol,
            TokenRole::Function,
            TokenRole::Number,
            TokenRole::Name
        ]
    );
}

#[test]
fn help_and_completion_offer_glsl_names_and_no_wgsl_names() {
    let outline = Outline::new(TEXT);
    let find_symbol = |word| outline.find_symbol_at(find_last_offset(word)).unwrap().1;
    assert_eq!(
        (&*find_symbol("ball").signature, &*find_symbol("ball").doc),
        ("float ball(vec3 p, float size)", "A ball.")
    );
    assert_eq!(find_symbol("FAR").signature, "#define FAR 20.0");
    let call = outline.find_call_at(find_last_offset("size)")).unwrap();
    assert_eq!(&call.callee.signature[call.callee.list_parameter_spans()[call.argument_index].clone()], "float size");

    let completions = outline.find_completions(find_last_offset("gl_FragColor")).unwrap().symbols;
    let is_offered = |name| completions.iter().any(|symbol| symbol.name == name);
    assert!(["other", "size", "ball", "FAR", "mod", "mix", "vec3", "iTime"].into_iter().all(is_offered));
    assert!(!["p", "vec3f", "let", "sphere", "frame"].into_iter().any(is_offered));
}

#[test]
fn renaming_affects_only_one_scope() {
    let renamed = apply_rewrite(Outline::new(TEXT).rename_symbol(find_last_offset("size)"), "radius").unwrap());
    assert_eq!((renamed.matches("radius").count(), renamed.matches("size").count()), (3, 2));
    assert!(Outline::new(TEXT).rename_symbol(find_last_offset("size)"), "vec2").is_err());
}

#[test]
fn a_number_becomes_a_glsl_slider() {
    let extract_slider = |number| apply_rewrite(Outline::new(TEXT).extract_slider(find_last_offset(number)).unwrap());
    assert!(extract_slider("20.0").starts_with("#define FAR 20.0 // @slider 0..40\n"));
    assert!(extract_slider("1.5").contains("20.0\n\nconst float amount = 1.5; // @slider 0..3\n\n/// A ball."));
}

#[test]
fn a_whole_shader_needs_its_own_file_only_in_a_wgsl_file() {
    let wgsl = crate::app::create_red_shader(1);
    for (text, [in_wgsl_name, in_glsl_name]) in [
        (&*wgsl, [true, true]),
        ("", [true, false]),
        ("// to do\n", [true, false]),
        (TEXT, [false, false]),
        ("float map(vec3 p) { return 1.0; }", [false, false]),
    ] {
        assert_eq!(
            [false, true].map(|name| glsl::needs_separate_file(TEXT, text, name)),
            [in_wgsl_name, in_glsl_name],
            "{text}"
        );
    }
    assert!(!glsl::needs_separate_file("float x;", &wgsl, false));
}

#[test]
fn a_glsl_file_reloads_keeps_its_frame_on_an_error_and_saves_as_a_preset() {
    let create_source =
        |value| wrap_in_main("const float level = 0.2; // @slider 0..1", &format!("gl_FragColor = vec4({value});"));
    let directory = TestDirectory::new();
    let file = directory.write_file("a.frag", create_source("level"));
    let mut playground = start_playground(&directory, &file);
    playground.wait_for_red_channel(51);
    directory.write_file("a.frag", create_source("levle"));
    playground.wait_until("the error", |playground| playground.get_error_line() == Some(3));
    assert_eq!(playground.get_first_pixel().unwrap()[0], 51);
    directory.write_file("a.frag", create_source("2.0 * level"));
    playground.wait_for_red_channel(102);
    playground.set_param_value("level", 0.4);
    playground.wait_for_red_channel(204);

    playground.run_command(Command::SavePreset(directory.get_path("p.toml")));
    drop(playground);
    std::fs::remove_file(file).unwrap();
    assert_eq!(directory.render_image("p.toml --size 4x4").get_pixel(0, 0)[0], 204);
    let mut playground = start_playground(&directory, directory.get_path("p.toml"));
    playground.wait_for_red_channel(204);
    assert_eq!(playground.get_shader().get_file_name(), "a.frag");
}
