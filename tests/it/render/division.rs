//! A divisor of 0 gives the same image as a literal, as a slider and at run time.

use crate::program::{create_pixel_shader, render_source};

/// `body` sets `value` from `k` and from `x`, which is -1 in the left pixel and 1 in the right.
#[track_caller]
fn assert_levels_at_zero(body: &str, expected: [u8; 2]) {
    let pixel = create_pixel_shader("return vec4f(compute(2.0 * frag.x - 2.0, radius));");
    let shader = format!("fn compute(x: f32, k: f32) -> f32 {{ {body} return value; }}\n{pixel}");
    for (constant, arguments) in [("0.0;", ""), ("0.3; // @slider 0..1", "--set radius=0")] {
        let image = render_source(&format!("const radius = {constant}\n{shader}"), &format!("--size 2x1 {arguments}"));
        assert_eq!([image.rgba[0][0], image.rgba[1][0]], expected, "{body} with {constant}");
    }
}

#[test]
fn a_ramp_of_width_zero_is_a_step() {
    assert_levels_at_zero("let value = clamp(x / k, 0.2, 0.6);", [51, 153]);
    assert_levels_at_zero("var width = vec2f(k); let value = clamp((x / width).y, 0.2, 0.6);", [51, 153]);
    assert_levels_at_zero("let value = smoothstep(0.3, 0.3 + k, x);", [0, 255]);
}

#[test]
fn a_smooth_minimum_of_radius_zero_is_a_minimum() {
    let operands = "let a = 0.4 + 0.2 * x; let b = 0.4;";
    for blend in [
        "let h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0); let value = mix(b, a, h) - k * h * (1.0 - h);",
        "let h = max(k - abs(a - b), 0.0) / k; let value = min(a, b) - h * h * k * 0.25;",
    ] {
        assert_levels_at_zero(&format!("{operands} {blend}"), [51, 102]);
    }
}
