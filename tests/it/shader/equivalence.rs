//! A slider or a lifted number gives the pixels that its literal gives.

use fastrand::Rng;
use glam::UVec2;
use marchpad::shader::{LiteralMode, Params, Value};

use super::{compile_valid, pixels::TestRenderer};
use crate::program::read_case;
use crate::program::{create_pixel_shader, render_source};

const SIZE: UVec2 = UVec2::new(32, 16);

fn remove_sliders(text: &str) -> String {
    text.replace("@slider", "")
}

#[test]
fn a_slider_draws_the_image_without_its_annotation() {
    let glsl_cases = cfg!(feature = "glsl").then_some("pow-slider.frag");
    for name in ["pow-slider.wgsl", "count-slider.wgsl"].into_iter().chain(glsl_cases) {
        let [with_slider, without] =
            [read_case(name), remove_sliders(&read_case(name))].map(|text| render_source(&text, "--size 8x8 --time 2"));
        assert_eq!(with_slider.rgba, without.rgba, "{name}");
        // 0.7 / 0.1 is just below 7 in 64 bits, and the center is inside each shape.
        assert_eq!(with_slider.get_pixel(3, 3)[0], if name == "count-slider.wgsl" { 191 } else { 255 }, "{name}");
    }
}

#[test]
fn a_number_edit_draws_the_image_of_render() {
    let mut renderer = TestRenderer::new(LiteralMode::Lifted);
    let quotient = create_pixel_shader("return vec4f(floor(0.7 / 0.1) / 5.0);");
    for text in [read_case("pow-helper.wgsl"), quotient.clone()] {
        for number in ["0.7", "0.3"] {
            let text = text.replace("0.7", number);
            assert_eq!(renderer.render(&text, SIZE).rgba, render_source(&text, "--size 32x16").rgba, "{text}");
        }
    }
    assert_eq!(renderer.render(&quotient.replace("0.7", "0.3"), SIZE).get_pixel(3, 3), [102, 102, 102, 255]);
}

/// Checks that the slider `k` of `template` draws each of `values` as a literal in the position of `#` does.
fn assert_slider_matches_literals(template: &str, values: &[f64]) {
    let [mut baked, mut lifted] = [LiteralMode::Baked, LiteralMode::Lifted].map(TestRenderer::new);
    for &value in values {
        let literal_text = remove_sliders(template).replace('#', &format!("{value:?}"));
        let expected = baked.render(&literal_text, SIZE).rgba;
        let params = Params::from([("k".into(), Value::Number(value))]);
        for renderer in [&mut baked, &mut lifted] {
            let image = renderer.render_with(&template.replace('#', "1.3"), &params, SIZE);
            assert!(image.rgba == expected, "slider at {value} in:\n{template}");
        }
        assert!(lifted.render(&literal_text, SIZE).rgba == expected, "lifted numbers in:\n{literal_text}");
    }
}

#[test]
fn an_operation_that_a_driver_folds_gives_the_folded_result() {
    let helpers = "fn raise(x: f32, n: f32) -> f32 { return pow(x, n + 1.0); }\n\
        fn hash(n: f32) -> f32 { return fract(sin(n * 12.9898) * 43758.5453); }\n";
    for (body, values) in [
        ("let v = raise(p.x, k);", &[1.0, 1.7, 2.0, 3.0, 4.0, -1.0][..]),
        ("var n = 1.0; n *= k; let v = pow(p, vec2f(n)).x;", &[2.0, 2.3]),
        ("let v = -raise(-0.9, k);", &[4.0]),
        ("var v = 0.0; for (var n = k; n < 3.0; n += 1.0) { v += pow(p.x, n); }", &[1.0]),
        ("let v = hash(k);", &[7.0, 123.4]),
        ("let v = 0.5 + sqrt(p.x) * k;", &[0.0, 0.1]),
        ("let v = mix(0.5, log(p.x), k);", &[0.0]),
        ("let v = 0.5 + dot(vec2f(k), sqrt(p));", &[0.0]),
        ("let v = fma(k, log(p.x), 0.5);", &[0.0]),
        ("let h = (p.x - p.x * p.y) / k; let v = 0.5 + h * k;", &[0.0]),
    ] {
        let body =
            format!("let p = centred(frag);\n{body}\nreturn vec4f(step(v, 0.45), step(0.55, v), step(v, 2.0), 1.0);");
        assert_slider_matches_literals(
            &format!("const k = #; // @slider 0..4\n{helpers}{}", create_pixel_shader(&body)),
            values,
        );
    }
}

#[cfg(feature = "glsl")]
#[test]
fn a_glsl_slider_means_its_literal() {
    for (body, values) in [
        ("c = vec4(step(raise(p.x, k), 0.5));", &[1.0, 1.7, 2.0][..]),
        ("const int count = int(k / 0.1); c = vec4(float(count) / 8.0);", &[0.7, 0.3, 0.45]),
        ("c = vec4(floor(k * 100.0) / 64.0);", &[0.57, 0.29]),
    ] {
        let text = format!(
            "const float k = #; // @slider 0..4\nfloat raise(float x, float n) {{ return pow(x, n + 1.0); }}\n\
            void mainImage(out vec4 c, in vec2 f) {{ vec2 p = f / 8.0 - 2.0; {body} }}\n"
        );
        assert_slider_matches_literals(&text, values);
    }
}

#[test]
fn a_slider_that_makes_a_derived_constant_infinite_keeps_drawing() {
    let text = format!(
        "const k = 1.0; // @slider 0..1\nconst inverse = 1.0 / k;\n{}",
        create_pixel_shader("return vec4f(min(frag.x * inverse, 0.4));")
    );
    let params = Params::from([("k".into(), Value::Number(0.0))]);
    assert_eq!(
        TestRenderer::new(LiteralMode::Baked).render_with(&text, &params, SIZE).get_pixel(3, 3),
        [102, 102, 102, 255]
    );
}

#[test]
fn a_large_table_follows_its_numbers_and_its_slider() {
    let rest = ", 1".repeat(99);
    let body =
        "let floats: array<f32, 100> = integers;\nlet i = i32(frag.x);\nreturn vec4f(table[i], floats[i] / 5, 0, 1);";
    let template = format!(
        "const k = #; // @slider 0..1\nconst table = array(k{rest});\nconst integers = array(2{rest});\n{}",
        create_pixel_shader(body)
    );
    assert_slider_matches_literals(&template, &[0.2, 1.3]);
    let image = TestRenderer::new(LiteralMode::Lifted).render(&template.replace('#', "0.2"), SIZE);
    assert_eq!(image.get_pixel(0, 0), [51, 102, 0, 255]);
}

#[test]
fn an_integral_may_start_outside_the_domain_of_a_built_in() {
    let text = format!(
        "const edge = 0.0; // @integrate 1\n{}",
        create_pixel_shader("return vec4f(0.8 * smoothstep(0f, edge, 1f));")
    );
    assert_eq!(render_source(&text, "--size 8x8 --time 2").get_pixel(3, 3), [102, 102, 102, 255]);
}

/// Generates expressions in which the literal of index `n` is written `#n#`.
struct Generator {
    rng: Rng,
    literal_count: usize,
}

impl Generator {
    fn generate_literal(&mut self) -> String {
        self.literal_count += 1;
        format!("#{}#", self.literal_count - 1)
    }

    /// A const-expression that is valid for any literals in 0.1..4.
    fn generate_constant(&mut self, depth: u32) -> String {
        const TEMPLATES: [&str; 16] = [
            "(A + B)",
            "(A - B)",
            "(A * L)",
            "(A / L)",
            "floor(L / L)",
            "f32(i32(L / L) / 2)",
            "(L % L)",
            "fract(sin(A * 12.9898) * 43758.5453)",
            "mix(A, B, L)",
            "smoothstep(0, L, A)",
            "select(A, B, L + L > L)",
            "length(vec2(A, B))",
            "(mat2x2(A, 1, 0, L) * vec2(1, B)).y",
            "array(A, B)[i32(L) % 2]",
            "f32(u32(L * 10) >> 1)",
            "f32(L * 10 == 3)",
        ];
        if depth == 0 {
            self.generate_literal()
        } else {
            self.fill_template(&TEMPLATES, depth, Self::generate_constant)
        }
    }

    /// An expression that may depend on the pixel, and passes constants through helper functions.
    fn generate_varying(&mut self, depth: u32) -> String {
        const TEMPLATES: [&str; 10] = [
            "(A + B)",
            "(A * C)",
            "min(A, B)",
            "raise(p.x, L)",
            "pow(p.y, L)",
            "sin(p.x * C)",
            "hash(L)",
            "count_steps(L, L)",
            "select(A, B, p.y * 4 > C)",
            "array(C, C)[i32(p.x > 0)]",
        ];
        if depth == 0 { "p.x".into() } else { self.fill_template(&TEMPLATES, depth, Self::generate_varying) }
    }

    /// In a template `A` and `B` are operands, `C` is a const-expression and `L` is a literal.
    fn fill_template(
        &mut self,
        templates: &[&str],
        depth: u32,
        generate_operand: fn(&mut Self, u32) -> String,
    ) -> String {
        let template = templates[self.rng.usize(..templates.len())];
        let fill_placeholder = |character| match character {
            'A' | 'B' => generate_operand(self, depth - 1),
            'C' => self.generate_constant(2),
            'L' => self.generate_literal(),
            other => other.into(),
        };
        template.chars().map(fill_placeholder).collect()
    }

    /// Tenths and whole numbers, whose quotients lie on the thresholds of `floor`.
    fn generate_values(&mut self) -> Vec<f64> {
        let generate_literal = |_| if self.rng.bool() { self.rng.u32(1..=9) } else { 10 * self.rng.u32(1..=4) };
        (0..self.literal_count).map(generate_literal).map(|tenths| f64::from(tenths) / 10.0).collect()
    }
}

/// A shader with one generated expression in each row of pixels.
fn generate_template(generator: &mut Generator) -> String {
    let mut text = String::from(
        "fn raise(x: f32, n: f32) -> f32 { return pow(x, n); }\n\
        fn hash(n: f32) -> f32 { return fract(sin(n * 12.9898) * 43758.5453); }\n\
        fn count_steps(span: f32, stride: f32) -> f32 { return floor(span / stride); }\n",
    );
    let mut body = String::from("let p = vec2f(frag.x, 32.0 - frag.x) / 16.0 - 1.0;\nvar value = 0.0;\n");
    for row in 0..SIZE.y {
        let expression = if row % 2 == 0 {
            text += &format!("const derived_{row} = {};\n", generator.generate_constant(3));
            format!("derived_{row} + p.x")
        } else {
            generator.generate_varying(3)
        };
        body += &format!("if i32(frag.y) == {row} {{ value = {expression}; }}\n");
    }
    text + &create_pixel_shader(&(body + "return vec4f(0.5 + 0.5 * sin(value * vec3f(0.1, 1.0, 3.0)), 1.0);"))
}

fn fill_literals(template: &str, write_literal: impl Fn(usize) -> String) -> String {
    let fill_placeholder = |(index, piece): (usize, &str)| {
        if index % 2 == 0 { piece.into() } else { write_literal(piece.parse().unwrap()) }
    };
    template.split('#').enumerate().map(fill_placeholder).collect()
}

#[test]
fn generated_expressions_have_the_same_pixels_baked_lifted_and_as_sliders() {
    let [mut baked, mut lifted] = [LiteralMode::Baked, LiteralMode::Lifted].map(TestRenderer::new);
    for seed in 0..8 {
        let mut generator = Generator { rng: Rng::with_seed(seed), literal_count: 0 };
        let template = generate_template(&mut generator);
        let defaults = generator.generate_values();
        let sliders =
            defaults.iter().enumerate().map(|(n, value)| format!("const s{n} = {value:?}; // @slider 0..4\n"));
        let slider_text = sliders.collect::<String>() + &fill_literals(&template, |n| format!("s{n}"));
        assert!(
            compile_valid(&slider_text).encode_uniform_values(&Params::new(), LiteralMode::Baked).len()
                > defaults.len()
        );

        for values in [defaults.clone(), generator.generate_values()] {
            let text = fill_literals(&template, |n| format!("{:?}", values[n]));
            let params = values.iter().enumerate().map(|(n, &value)| (format!("s{n}"), Value::Number(value))).collect();
            let expected = baked.render(&text, SIZE);
            assert!(expected.rgba.iter().any(|color| *color != expected.rgba[0]), "seed {seed} draws one color");
            for (mode, image) in
                [("lifted", lifted.render(&text, SIZE)), ("sliders", baked.render_with(&slider_text, &params, SIZE))]
            {
                // A driver may reorder products of constants, which moves a color by a level at most.
                let is_different = |(a, b): (&[u8; 4], &[u8; 4])| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 1);
                let row = image
                    .rgba
                    .iter()
                    .zip(&expected.rgba)
                    .position(is_different)
                    .map(|i| SIZE.y - 1 - i as u32 / SIZE.x);
                assert_eq!(row, None, "seed {seed}, {mode}:\n{text}");
            }
        }
    }
}
