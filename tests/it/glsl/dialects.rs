//! Each dialect's entry, output and inputs.

use marchpad::shader::FrameInputs;

use super::{assert_color, get_span_text_and_line, render_pixels, wrap_in_main};
use crate::{program::get_repository_path, render::reference, shader::compile_valid, test_directory::TestDirectory};

fn create_test_inputs() -> FrameInputs {
    FrameInputs { time: 0.5, mouse: [0.25, 0.75], ..FrameInputs::default() }
}

/// `shader` builds a file that outputs a `vec3` expression. Each of `uv` must run 0..1 from the bottom left, and each
/// of `others` must have its color.
#[track_caller]
fn assert_dialect_inputs(shader: impl Fn(&str) -> String, uv: &[&str], others: &[(&str, [f32; 3])]) {
    for uv in uv {
        let pixels = render_pixels(&shader(&format!("vec3({uv}, 0.0)")), create_test_inputs());
        assert_color(&pixels, [0, 0], [0.5 / 8.0, 0.5 / 4.0, 0.0]);
        assert_color(&pixels, [6, 3], [6.5 / 8.0, 3.5 / 4.0, 0.0]);
    }
    for (expression, expected) in others {
        assert_color(&render_pixels(&shader(expression), create_test_inputs()), [0, 0], *expected);
    }
}

#[test]
fn the_lattice_in_the_sandbox_dialect_matches_the_reference() {
    let file = get_repository_path("tests/scenes/lattice.frag");
    let directory = TestDirectory::new();
    // A BOM and CRLF, as Notepad saves it.
    directory
        .write_file("格子.FRAG", format!("\u{feff}{}", crate::test_directory::read_file(file).replace('\n', "\r\n")));
    reference::assert_matches_reference_in(&directory, "lattice_t0.3", "格子.FRAG --time 0.3");
    reference::assert_matches_reference_in(
        &directory,
        "lattice_t0.3_k40_cube1.3",
        "格子.FRAG --time 0.3 --set smin_k=40 --set cube_size=1.3",
    );
    assert_eq!(directory.run_marchpad("check 格子.FRAG").assert_exit(0, &[]).stderr, "");
}

#[test]
fn glsl_sandbox_inputs_have_their_values() {
    let declarations = "precision mediump float; uniform float time; uniform vec2 mouse, resolution, surfaceSize;
        varying vec2 surfacePosition;";
    let create_shader =
        |expression: &str| wrap_in_main(declarations, &format!("gl_FragColor = vec4({expression}, 1.0);"));
    let uv = ["gl_FragCoord.xy / resolution", "surfacePosition / surfaceSize + 0.5"];
    assert_dialect_inputs(
        create_shader,
        &uv,
        &[("vec3(mouse, time)", [0.25, 0.75, 0.5]), ("surfaceSize.xyy / 4.0", [0.5, 0.25, 0.25])],
    );
    assert_color(&render_pixels(&create_shader("vec3(mouse, time)"), FrameInputs::default()), [0, 0], [0.5, 0.5, 0.0]);
}

#[test]
fn book_of_shaders_inputs_have_their_values() {
    let declarations = "uniform vec2 u_resolution; uniform vec2 u_mouse; uniform float u_time; uniform float u_delta;
        uniform int u_frame; uniform vec4 u_date; varying vec2 v_texcoord;";
    let create_shader =
        |expression: &str| wrap_in_main(declarations, &format!("gl_FragColor = vec4({expression}, 1.0);"));
    let others = [
        ("vec3(u_mouse / 10.0, u_time)", [0.2, 0.3, 0.5]),
        ("vec3(u_delta * 12.0, float(u_frame) / 100.0, u_date.w)", [0.2, 0.3, 0.5]),
    ];
    assert_dialect_inputs(create_shader, &["gl_FragCoord.st / u_resolution", "v_texcoord"], &others);
    assert_color(&render_pixels(&create_shader("u_mouse.xyy / 10.0"), FrameInputs::default()), [0, 0], [0.4, 0.2, 0.2]);
}

#[test]
fn shadertoy_inputs_have_their_values() {
    let create_shader =
        |expression: &str| format!("void mainImage(out vec4 O, in vec2 U) {{ O = vec4({expression}, 0.0); }}");
    let others = [
        ("vec3(iMouse.xy / 10.0, iTime)", [0.2, 0.3, 0.5]),
        ("vec3(iTimeDelta * 12.0, float(iFrame) / 100.0, iDate.w)", [0.2, 0.3, 0.5]),
        ("vec3(iGlobalTime, iResolution.z, iFrameRate / 100.0)", [0.5, 1.0, 0.6]),
    ];
    assert_dialect_inputs(create_shader, &["U / iResolution.xy", "gl_FragCoord.xy / iResolution.xy"], &others);
    assert_color(&render_pixels(&create_shader("iMouse.xyz + 0.2"), FrameInputs::default()), [0, 0], [0.2; 3]);
}

#[test]
fn the_shadertoy_entry_point_may_be_a_macro() {
    assert_dialect_inputs(
        |expression| format!("#define mainImage(O, U) O.rgb = {expression}"),
        &["U / iResolution.xy"],
        &[],
    );
}

#[test]
fn bonzomatic_inputs_have_their_values() {
    let declarations = "#version 410 core\nlayout(r32ui) uniform coherent uimage2D[3] computeTex;\nuniform float fGlobalTime; uniform vec2 v2Resolution; uniform float fFrameTime;
        uniform sampler1D texFFT; uniform sampler2D texNoise; uniform float fMidiKnob;
        in vec2 out_texcoord; layout(location = 0) out vec4 out_color;";
    let create_shader = |expression: &str| wrap_in_main(declarations, &format!("out_color = vec4({expression}, 1);"));
    let others = [("vec3(fGlobalTime, fFrameTime * 12, 0)", [0.5, 0.2, 0.0])];
    assert_dialect_inputs(create_shader, &["gl_FragCoord.xy / v2Resolution", "out_texcoord"], &others);
    assert_eq!(compile_valid(&create_shader("vec3(0)")).get_warnings(), []);
}

#[test]
fn an_unsupported_input_gets_a_placeholder_and_a_warning_that_names_it() {
    let declarations = "uniform sampler1D texFFT;\nuniform samplerCube sky;\nuniform float knob;";
    let text = wrap_in_main(
        declarations,
        "gl_FragColor.rgb = vec3(texture(texFFT, 0.1).r, textureCube(sky, vec3(1)).g, knob + 0.2);",
    );
    assert_color(&render_pixels(&text, create_test_inputs()), [0, 0], [0.0, 0.5, 0.2]);
    let program = compile_valid(&text);
    let warnings: Vec<_> = program
        .get_warnings()
        .iter()
        .map(|warning| (get_span_text_and_line(&crate::shader::to_text_diagnostic(warning), &text), &warning.message))
        .collect();
    assert_eq!(warnings.iter().map(|warning| warning.0).collect::<Vec<_>>(), [("texFFT", 1), ("sky", 2), ("knob", 3)]);
    assert!(warnings.iter().all(|((name, _), message)| message.contains(name)));

    let text = "vec4 look(sampler2D from) { return texture(from, vec2(0)); }\nvoid mainImage(out vec4 O, vec2 U) {
        O = look(iChannel2) * iChannelResolution[2].z; }";
    assert_color(&render_pixels(text, create_test_inputs()), [0, 0], [0.5; 3]);
    assert_eq!(
        compile_valid(text)
            .get_warnings()
            .iter()
            .map(|warning| get_span_text_and_line(&crate::shader::to_text_diagnostic(warning), text))
            .collect::<Vec<_>>(),
        [("iChannel2", 3)]
    );
}

#[test]
fn a_shader_is_animated_only_if_it_reads_the_time() {
    let is_animated = |body| compile_valid(&wrap_in_main("uniform float time;", body)).is_animated(&Default::default());
    assert!(is_animated("gl_FragColor = vec4(time);") && !is_animated("gl_FragColor = vec4(1.0);"));
}

#[test]
fn every_snippet_of_the_manual_runs_without_a_warning() {
    let snippets = crate::manual::extract_code_blocks(include_str!("../../../docs/glsl.md"), "glsl");
    assert!(snippets.len() >= 2);
    for snippet in snippets {
        assert_eq!(compile_valid(&snippet).get_warnings(), [], "{snippet}");
    }
}

#[test]
fn an_explicit_mouse_position_at_the_center_reaches_imouse() {
    let directory = crate::test_directory::TestDirectory::new();
    directory.write_file("a.frag", "void mainImage(out vec4 c, vec2 f) { c = vec4(iMouse.xyz / 5.0, 1); }");
    assert_eq!(directory.render_image("a.frag --size 2x4 --mouse .5,.5").get_pixel(0, 0), [51, 102, 0, 255]);
    assert_eq!(directory.render_image("a.frag --size 2x4").get_pixel(0, 0), [0, 0, 0, 255]);
}
