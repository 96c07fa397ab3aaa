//! `tanh` saturates instead of overflowing.

use crate::program::{create_pixel_shader, render_source};

#[test]
fn tanh_of_a_large_number_is_one_and_of_a_small_one_is_unchanged() {
    let body = "let big = 500.0 * frag.x;\nreturn vec4f(tanh(big), -tanh(vec2f(-big)).y, tanh(frag.x), 1.0);";
    // tanh(0.5) is 0.462.
    assert_eq!(render_source(&create_pixel_shader(body), "--size 1x1").get_pixel(0, 0), [255, 255, 118, 255]);
}
