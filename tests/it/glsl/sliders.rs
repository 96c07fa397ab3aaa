//! Annotations on constants, uniforms and macros.

use marchpad::shader::{FrameInputs, LiteralMode, Params, Value, compile_incrementally, write_params_to_source};

use super::{assert_color, render_pixels, wrap_in_main};
use crate::shader::{compile_valid, run_with_large_stack};

fn parse_params(values: &[(&str, &str)]) -> Params {
    values.iter().map(|(name, value)| (name.to_string(), value.parse::<Value>().unwrap())).collect()
}

fn create_inputs(values: &[(&str, &str)]) -> FrameInputs {
    FrameInputs { params: parse_params(values), ..FrameInputs::default() }
}

const DECLARATIONS: &str = "/// How red.
const mediump float smooth = 0.2; // @slider 0..1
const float twice = 2.0 * smooth;
uniform float frame; // @slider 0..1
#define TINT vec3(.1, 0.2, 1) // @color
const bool lit = true; // @toggle";
const BODY: &str = "const float red = twice; gl_FragColor = lit ? vec4(red, frame, TINT.b, 1) : vec4(0);";

#[test]
fn sliders_update_their_dependents_without_a_new_pipeline() {
    let text = wrap_in_main(DECLARATIONS, BODY);
    let modified_inputs = create_inputs(&[("smooth", "0.4"), ("frame", "0.6"), ("TINT", "0,0,0.2")]);
    assert_color(&render_pixels(&text, FrameInputs::default()), [0, 0], [0.4, 0.0, 1.0]);
    assert_color(&render_pixels(&text, modified_inputs.clone()), [0, 0], [0.8, 0.6, 0.2]);
    assert_color(&render_pixels(&text, create_inputs(&[("lit", "false")])), [0, 0], [0.0; 3]);

    let program = compile_valid(&text);
    assert_eq!(
        program.compute_module_key(&modified_inputs.params, LiteralMode::Baked),
        program.compute_module_key(&Params::new(), LiteralMode::Baked)
    );
    assert_eq!(program.find_control("smooth").unwrap().tooltip, "How red.");
}

#[test]
fn values_are_written_back_as_glsl() {
    let text = wrap_in_main(DECLARATIONS, BODY);
    let values = parse_params(&[("smooth", "0.2"), ("frame", "0.6"), ("TINT", "0,0,0.5"), ("lit", "false")]);
    let expected = text
        .replace("frame;", "frame = 0.6;")
        .replace("vec3(.1, 0.2, 1)", "vec3(0.0, 0.0, 0.5)")
        .replace("true", "false");
    assert_eq!(write_params_to_source(&text, &values), expected);
    assert!(
        compile_valid(&expected)
            .get_controls()
            .iter()
            .all(|control| *control.get_default_value() == values[&control.name])
    );
}

#[test]
fn a_slider_that_must_be_constant_works_by_translating_again() {
    let declarations =
        "const int count = 2; // @slider 1..8\n#define MODE 0 // @slider 0..1\nconst float blue = 0.2; // @slider 0..1";
    let body = "float cells[count];\n#if MODE == 1\ngl_FragColor.g = 1.0;\n#endif\ngl_FragColor.rb = vec2(float(cells.length()) / 10.0, blue);";
    let text = wrap_in_main(declarations, body);
    let modified_inputs = create_inputs(&[("count", "6"), ("MODE", "1"), ("blue", "0.4")]);
    assert_color(&render_pixels(&text, FrameInputs::default()), [0, 0], [0.2, 0.0, 0.2]);
    assert_color(&render_pixels(&text, modified_inputs), [0, 0], [0.6, 1.0, 0.4]);
    let compute_key = |values| compile_valid(&text).compute_module_key(&parse_params(values), LiteralMode::Baked);
    assert!(compute_key(&[("blue", "1")]) == compute_key(&[]) && compute_key(&[("count", "3")]) != compute_key(&[]));
}

#[test]
fn an_integral_accumulates_a_slider() {
    let declarations = "const float speed = 0.1; // @slider 0..1\nconst float lap = 0.5;\nconst float far = 0.0; // @integrate speed wrap lap";
    let text = wrap_in_main(declarations, "gl_FragColor = vec4(far);");
    let mut inputs = FrameInputs::default();
    inputs.seek_to(&compile_valid(&text), 7.0);
    assert_color(&render_pixels(&text, inputs), [0, 0], [0.2; 3]);
}

#[test]
fn a_literal_edit_keeps_the_structure_hash() {
    let create_source = |number| wrap_in_main("", &format!("gl_FragColor = gl_FragCoord * {number};"));
    let first = compile_valid(&create_source("0.25"));
    assert_eq!(
        run_with_large_stack(|| compile_incrementally(&(&create_source("0.75")).into(), &[&first]))
            .unwrap()
            .get_structure_hash(),
        first.get_structure_hash()
    );
}

#[test]
fn a_toggle_may_be_a_zero_or_a_one() {
    for body in ["#if ON\ngl_FragColor = vec4(1);\n#endif", "gl_FragColor = vec4(ON == 1);"] {
        let text = wrap_in_main("#define ON 1 // @toggle", body);
        let off = create_inputs(&[("ON", "false")]);
        assert_eq!(write_params_to_source(&text, &off.params), text.replace("ON 1", "ON 0"));
        assert_color(&render_pixels(&text, FrameInputs::default()), [0, 0], [1.0; 3]);
        assert_color(&render_pixels(&text, off), [0, 0], [0.0; 3]);
    }
}

#[test]
fn the_slider_is_read_from_the_active_preprocessor_branch() {
    let declarations = "#ifndef GL_ES\n#define AA 1 // @slider 1..5\n#else\n#define AA 2 // @slider 1..5\n#endif";
    let (text, modified_inputs) =
        (wrap_in_main(declarations, "gl_FragColor = vec4(AA) / 5.0;"), create_inputs(&[("AA", "4")]));
    assert_eq!(write_params_to_source(&text, &modified_inputs.params), text.replace("AA 2", "AA 4"));
    assert_color(&render_pixels(&text, FrameInputs::default()), [0, 0], [0.4; 3]);
    assert_color(&render_pixels(&text, modified_inputs), [0, 0], [0.8; 3]);
}
