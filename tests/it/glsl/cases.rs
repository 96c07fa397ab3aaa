//! The GLSL files of `tests/cases`, and other shaders of the same kinds.

use marchpad::shader::FrameInputs;

use super::{assert_color, expect_compile_error, get_span_text_and_line, render_pixels, wrap_in_main};
use crate::{
    program::{get_repository_path, render_source},
    test_directory::{TestDirectory, read_file},
};

#[test]
fn each_case_file_renders_its_expected_color() {
    let directory = TestDirectory::new();
    std::fs::copy(get_repository_path("tests/cases/red-blue.png"), directory.get_path("red-blue.png")).unwrap();
    for (name, expected) in [
        ("lod-offset.frag", [0, 0, 255]),
        ("outer-product.frag", [51, 102, 153]),
        ("double.frag", [51, 102, 153]),
        ("loop-array.frag", [64, 64, 64]),
        ("second-output.frag", [51, 102, 153]),
        ("constant-domain.frag", [51, 102, 153]),
        ("reserved-names.frag", [51, 102, 153]),
        ("else-chain.frag", [51, 102, 153]),
    ] {
        directory.write_file(name, read_file(get_repository_path("tests/cases").join(name)));
        assert_eq!(
            directory.render_image(&format!("{name} --size 8x8 --time 2")).get_pixel(3, 3)[..3],
            expected,
            "{name}"
        );
    }
}

#[test]
fn the_output_at_location_0_is_the_image() {
    for (declarations, image) in [
        ("out vec4 image, extra;", "image"),
        ("layout(location = 1) out vec4 extra; out vec4 image;", "image"),
        ("out vec4 extra; layout(location = 1 - 1) out highp vec4 image;", "image"),
        ("layout(location = 0, index = 1) out vec4 extra; layout(index = 0, location = 0) out vec4 image;", "image"),
        ("layout(location = 2) out vec4 extra; layout(location = 0) out vec4 image[2];", "image[0]"),
        ("layout(location = 2) out vec4 extra; layout(location = 0) out vec4[2] image;", "image[0]"),
        ("#define extra gl_FragData[1]", "gl_FragData[0]"),
    ] {
        let text = wrap_in_main(declarations, &format!("{image} = vec4(0.2, 0.4, 0.6, 1.0); extra = vec4(1.0);"));
        assert_color(&render_pixels(&text, FrameInputs::default()), [0, 0], [0.2, 0.4, 0.6]);
    }
    let two_channels = wrap_in_main("out vec2 image;", "image = vec2(0.2, 0.4);");
    assert_color(&render_pixels(&two_channels, FrameInputs::default()), [0, 0], [0.2, 0.4, 0.0]);
}

#[test]
fn an_infinite_pixel_of_the_backbuffer_fades_to_uniform_gray() {
    let pixels = render_source(include_str!("../../cases/backbuffer-infinity.frag"), "--size 32x16 --time 5");
    assert!(
        pixels.rgba.iter().all(|pixel| matches!(pixel, [127..=128, 127..=128, 127..=128, 255])),
        "{:?}",
        pixels.rgba
    );
}

#[test]
fn the_previous_frame_is_clamped_only_for_main() {
    // The first frame stores a row of special values, and the second compares each with its expected value.
    let render_comparison = |entry: &str, expected: &str| {
        let text = format!(
            "uniform sampler2D backbuffer;
            vec4 shade(vec2 frag) {{
                int x = int(frag.x);
                if (iFrame == 0) return vec4(float[](0.3, 1.0 / 0.0, -2.0, 0.0 / 0.0, 5.0, -1.0 / 0.0)[x]);
                vec4 texel = texelFetch(backbuffer, ivec2(frag), 0);
                return vec4(x == 3 && isnan(texel.a) ? float[]({expected})[x] < 0.0 : texel == vec4(float[]({expected})[x]));
            }}\n{entry}"
        );
        assert_eq!(render_source(&text, "--size 6x1 --time 0.017").rgba, [[255; 4]; 6], "{entry}");
    };
    let (clamped, unclamped) = ("0.3, 1.0, 0.0, 0.0, 1.0, 0.0", "0.3, 1.0 / 0.0, -2.0, -1.0, 5.0, -1.0 / 0.0");
    render_comparison("void main() { gl_FragColor = shade(gl_FragCoord.xy); }", clamped);
    render_comparison("void mainImage(out vec4 colour, vec2 frag) { colour = shade(frag); }", unclamped);
    render_comparison("#define mainImage(colour, frag) colour = shade(frag)", unclamped);
}

#[test]
fn a_shader_that_cannot_be_translated_is_refused_on_a_line() {
    let ternaries = "x > 1.0 ? sin(x++) : ".repeat(300);
    for (function, expected) in [
        ("float compute(float x) { return float(packDouble2x32(uvec2(x))); }".into(), "compute"),
        (format!("float compute(float x) {{ return {ternaries} x; }}"), "compute"),
        ("float table[20000]; float compute(float x) { return table[int(x)]; }".into(), "table"),
        ("float compute(float x) { return textureQueryLod(iChannel0, vec2(x)).x; }".into(), "textureQueryLod"),
    ] {
        let text = wrap_in_main(&format!("\n{function}"), "gl_FragColor = vec4(compute(gl_FragCoord.x));");
        assert_eq!(get_span_text_and_line(&expect_compile_error(&text), &text), (expected, 2));
    }
}
