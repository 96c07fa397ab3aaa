//! Sliders, colors, toggles and integrals: reading them, running them, and writing them back.

use marchpad::shader::{FrameInputs, LiteralMode, Params, Scalar, Value, Widget, limits, write_params_to_source};

use super::{assert_builds, compile_valid, create_scene_shader, expect_compile_error, get_line_number};

const ALL_ANNOTATIONS_SHADER: &str = "\
/// Higher is
/// sharper.
const k = 5.0;  // @slider 0.5..64 log
const steps = 64; // @slider 8..256 // a remark
const count: u32 = 0x10u; //@slider 0..=32
const size: f32 = 2; // @slider -1e1 .. 10.
const sun = vec3<f32>(0.5, 1, -0.3); // @slider -1..1
const cell = vec2i(3); // @slider 0..9
const tint = vec4f(1.0f); // @color
const shadows = true; // @toggle
const travel = 1.0; // @integrate k * 2 wrap 4 * (size + 1)
// @loop_budget 500_000
// @author nobody
fn scene(p: vec3f) -> f32 {
    let all = k + f32(steps) + f32(count) + size + sun.x + f32(cell.x) + tint.a + travel;
    return select(p.y, all, shadows);
}
";

#[test]
fn every_kind_of_annotation_is_read() {
    let program = assert_builds(ALL_ANNOTATIONS_SHADER);
    let create_slider = |range, logarithmic| Widget::Slider { range, logarithmic };
    let actual: Vec<_> = (program.get_controls().iter())
        .map(|control| {
            (
                control.name.as_str(),
                control.get_type().to_string(),
                control.get_default_value().get_components().to_vec(),
                control.widget.clone(),
            )
        })
        .collect();
    let expected = [
        ("k", "f32".to_owned(), vec![5.0], create_slider(0.5..=64.0, true)),
        ("steps", "i32".into(), vec![64.0], create_slider(8.0..=256.0, false)),
        ("count", "u32".into(), vec![16.0], create_slider(0.0..=32.0, false)),
        ("size", "f32".into(), vec![2.0], create_slider(-10.0..=10.0, false)),
        ("sun", "vec3<f32>".into(), vec![0.5, 1.0, -0.3], create_slider(-1.0..=1.0, false)),
        ("cell", "vec2<i32>".into(), vec![3.0, 3.0], create_slider(0.0..=9.0, false)),
        ("tint", "vec4<f32>".into(), vec![1.0; 4], Widget::Color),
        ("shadows", "bool".into(), vec![1.0], Widget::Toggle),
    ];
    assert_eq!(actual, expected);
    assert_eq!(program.get_controls()[0].tooltip, "Higher is sharper.");
    assert_eq!((program.get_loop_budget(), program.get_warnings()), (500_000, &[][..]));
    // The 15 components of the annotated constants, and the sum `all`.
    assert_eq!(program.encode_uniform_values(&Params::new(), LiteralMode::Baked).len(), 16);
    assert_eq!(compile_valid(&create_scene_shader("return p.y;")).get_loop_budget(), limits::DEFAULT_LOOP_BUDGET);
}

#[test]
fn a_malformed_annotation_gets_a_message_on_its_line() {
    for (annotated, phrase) in [
        ("const a = 1.0; // @slider", "needs a range"),
        ("const a = 1.0; // @slider 0 to 1", "needs a range"),
        ("const a = 1.0; // @slider 0..", "a number at each end"),
        ("const a = 1.0; // @slider 0..NaN", "a number at each end"),
        ("const a = 1.0; // @slider 0..1e99", "a number at each end"),
        ("const a = 1.0; // @slider 0..2 lin", "a number at each end"),
        ("const a = 1.0; // @slider 0...5", "two dots"),
        ("const a = 1.0; // @slider 2..1", "must rise"),
        ("const a = 1.0; // @slider 0..1 log", "above zero"),
        ("const a = 1; // @slider 0..0.5", "decimal point"),
        ("const a = true; // @slider 0..1", "`@toggle`"),
        ("const a = 1.0 + 2.0; // @slider 0..1", "plain numbers"),
        ("const a = 1.0; // @color", "`vec3f`"),
        ("const a = vec3f(1.0); // @color red", "takes nothing"),
        ("const a = 1.0; // @toggle", "`true` or `false`"),
        ("// @slider 0..1", "belongs after a `const`"),
        ("var<private> a = 1.0; // @slider 0..1", "belongs after a `const`"),
        ("const a = 0; // @integrate 1", "decimal point"),
        ("const a = 0.0; // @integrate", "is missing"),
        ("const a = 0.0; // @integrate speed", "no top-level `const` named `speed`"),
        ("const a = 0.0; // @integrate (1 wrap 2)", "`)` is missing"),
        ("const a = 0.0; // @integrate 1 2", "found `2`"),
        ("const a = 0.0; // @integrate a", "itself changes with time"),
        ("// @loop_budget lots", "whole number"),
        ("// @loop_budget 99999999999", "whole number"),
    ] {
        let text = format!("const first = 1.0;\n{annotated}\n{}", create_scene_shader("return p.y;"));
        let error = expect_compile_error(&text);
        assert!(error.message.contains(phrase) && error.hint.is_some(), "{annotated}: {error:?}");
        assert_eq!(get_line_number(&error, &text), 2, "{annotated}");
    }
}

#[test]
fn a_misspelled_annotation_is_a_warning_with_a_fix() {
    let text = format!("const a = 1.0; // @silder 0..2\n{}", create_scene_shader("return a;"));
    let fixed = super::list_warnings(&compile_valid(&text))[0].fix.as_ref().unwrap().apply_to(&text);
    assert_eq!(compile_valid(&fixed).get_controls().len(), 1);
}

#[test]
fn an_integral_is_continuous_across_a_rate_change() {
    let program = compile_valid(ALL_ANNOTATIONS_SHADER);
    let get_integral =
        |inputs: &FrameInputs| f32::from_bits(program.encode_uniform_values(&inputs.params, LiteralMode::Baked)[0]);
    let mut inputs = FrameInputs::default();
    inputs.seek_to(&program, 0.5);
    assert_eq!(get_integral(&inputs), 1.0 + 5.0);
    inputs.params.insert("k".into(), Value::Number(-1.0));
    assert_eq!(get_integral(&inputs), 6.0);
    inputs.seek_to(&program, 1.5);
    assert_eq!(get_integral(&inputs), 4.0);
    inputs.seek_to(&program, 3.5);
    assert_eq!(get_integral(&inputs), 12.0, "a negative value should wrap into 0..12 from below");
    inputs.seek_to(&program, 36_003.75);
    assert_eq!(get_integral(&inputs), 11.5, "precision should be kept after ten hours");
    assert!(program.is_animated(&inputs.params));
    inputs.params.insert("k".into(), Value::Number(0.0));
    assert!(!program.is_animated(&inputs.params));
}

#[test]
fn an_integral_that_must_be_constant_is_refused() {
    let text = format!("const t = 0.0; // @integrate 1\nvar<private> v = t;\n{}", create_scene_shader("return v;"));
    let error = expect_compile_error(&text);
    assert!(error.hint.as_ref().unwrap().contains("@integrate") && get_line_number(&error, &text) == 2, "{error:?}");
}

#[test]
fn write_back_changes_only_the_numbers_that_differ() {
    assert_eq!(write_params_to_source(ALL_ANNOTATIONS_SHADER, &Params::new()), ALL_ANNOTATIONS_SHADER);
    let params = Params::from([
        ("sun".into(), Value::Vector(vec![-0.25, 1.0, 0.3])),
        ("shadows".into(), Value::Bool(false)),
        ("k".into(), Value::Bool(true)),
    ]);
    let expected = ALL_ANNOTATIONS_SHADER.replace("(0.5, 1, -0.3)", "(-0.25, 1, 0.3)").replace("= true", "= false");
    assert_eq!(write_params_to_source(ALL_ANNOTATIONS_SHADER, &params), expected);
}

#[test]
fn any_values_survive_a_write_back() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut text = ALL_ANNOTATIONS_SHADER.to_owned();
    for _ in 0..150 {
        let before = compile_valid(&text);
        let mut params = Params::new();
        for control in before.get_controls() {
            let mut generate_number = || match control.get_type().scalar {
                Scalar::F32 if rng.bool() => f64::from(rng.i8(-2..3)),
                Scalar::F32 => (rng.f64() - 0.5) * 10f64.powi(rng.i32(-30..30)),
                Scalar::I32 => rng.i32(-i32::MAX..).into(),
                Scalar::U32 => rng.u32(..).into(),
                Scalar::Bool => rng.u8(..2).into(),
            };
            let numbers: Vec<_> = (0..control.get_type().len).map(|_| generate_number()).collect();
            let is_toggle = control.widget == Widget::Toggle;
            params.insert(
                control.name.clone(),
                if is_toggle { Value::Bool(numbers[0] > 0.0) } else { Value::from_components(&numbers) },
            );
        }
        text = write_params_to_source(&text, &params);
        let after = compile_valid(&text);
        assert_eq!(after.get_controls().len(), before.get_controls().len());
        for (old, new) in before.get_controls().iter().zip(after.get_controls()) {
            assert_eq!((new.get_type(), new.get_default_value()), (old.get_type(), &params[&old.name]), "{text}");
        }
        assert_eq!(after.get_structure_hash(), before.get_structure_hash(), "{text}");
    }
}

#[test]
fn a_form_feed_ends_the_line_of_a_constant() {
    let text = format!("const a = 1.0; // @slider 0..2\x0C// @slider 0..3\n{}", create_scene_shader("return a;"));
    assert!(expect_compile_error(&text).message.contains("on its line"));
    let params = Params::from([("a".into(), Value::Number(2.0))]);
    assert_eq!(write_params_to_source(&text, &params), text.replace("1.0", "2.0"));
}
