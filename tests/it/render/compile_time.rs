//! Shaders that risk a superlinear compile time: each gives an image or an error message.

use marchpad::{
    gpu::Gpu,
    shader::{LiteralMode, Pass},
};
use pollster::FutureExt;

use crate::{
    program::{compute_match_fraction, create_pixel_shader, read_case, read_png, render_source},
    test_directory::TestDirectory,
};

#[test]
fn sixteen_short_loops_in_a_row_draw_the_same_as_one_loop_around_them() {
    let nested = create_pixel_shader(
        "var v = 0.0; for (var i = 1; i <= 16; i++) { v += fbm2(frag * f32(i) * 0.01, 3); } return vec4f(v / 16.0);",
    );
    let [in_a_row, nested] = [read_case("fbm16.wgsl"), nested].map(|text| render_source(&text, "--size 8x8"));
    assert_eq!(compute_match_fraction(&in_a_row, &nested, 1), 1.0);
}

#[cfg(feature = "glsl")]
#[test]
fn sixteen_short_glsl_loops_in_a_row_draw_their_sum() {
    // Pixel (3, 3) from the top left has its center at (3.5, 4.5).
    let phases = (1..=16).flat_map(|call| (0..3).map(move |octave| 0.08 * f64::from(call) * 1.9f64.powi(octave)));
    let expected = 255.0 * (0.5 + 0.05 * phases.map(f64::sin).sum::<f64>()).clamp(0.0, 1.0);
    let image = render_source(&read_case("waves16.frag"), "--size 8x8");
    assert!(
        (f64::from(image.get_pixel(3, 3)[0]) - expected).abs() <= 1.0,
        "{:?}, not {expected}",
        image.get_pixel(3, 3)
    );
}

/// With an exponential compile time, this would take years.
#[test]
fn forty_loops_in_a_row_with_a_slider_for_their_bound_are_drawn_and_guarded() {
    let loops = "for (var i = 0; i < count; i++) { v += 0.005; }\n".repeat(40);
    let text = format!(
        "const count = 3; // @slider 0..9\n{}",
        create_pixel_shader(&format!("var v = 0.0;\n{loops}return vec4f(v);"))
    );
    assert_eq!(render_source(&text, "--size 8x8").get_pixel(3, 3), [153, 153, 153, 255]);
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", text);
    directory
        .run_marchpad("render a.wgsl -o a.png --size 8x8 --set count=1000000")
        .assert_exit(1, &["a.wgsl:4:", "does not end"]);
}

#[test]
fn a_large_indexed_array_is_drawn_on_a_gpu_and_refused_on_a_cpu() {
    let numbers: Vec<_> = (0..1024).map(|index| format!("{:?}", f64::from(index % 4) / 6.0)).collect();
    let table = format!(
        "const table = array({});\n{}",
        numbers.join(", "),
        create_pixel_shader("return vec4f(table[i32(frag.x)]);")
    );
    let is_mesa = Gpu::new_headless().block_on().unwrap().describe_adapter().starts_with("llvmpipe");
    // Both are 0.5 at pixel (3, 4).
    for (text, size) in [(read_case("large-array.wgsl"), "1000"), (table, "1024")] {
        let directory = TestDirectory::new();
        directory.write_file("a.wgsl", text);
        let result = directory.run_marchpad("render a.wgsl -o a.png --size 8x8");
        if is_mesa {
            result.assert_exit(1, &["can hold only 512 numbers", size]);
        } else {
            result.assert_exit(0, &[]);
            assert!(read_png(&directory.get_path("a.png")).get_pixel(3, 4)[0].abs_diff(128) <= 1);
        }
    }
}

#[test]
fn a_constant_table_is_stored_once_however_often_it_is_read() {
    let numbers = (0..256).map(|index| ((index * 37 + 11) % 256).to_string()).collect::<Vec<_>>().join(", ");
    let wgsl = format!(
        "const table = array<i32, 256>({numbers});\nfn hash(index: i32) -> i32 {{ return table[table[index]]; }}\n{}",
        create_pixel_shader("return vec4f(f32(hash(hash(hash(i32(frag.x))))) / 255.0);")
    );
    let glsl = format!(
        "const int table[256] = int[256]({numbers});\nint hash(int index) {{ return table[table[index]]; }}
        void mainImage(out vec4 color, in vec2 frag) {{ color = vec4(float(hash(hash(hash(int(frag.x))))) / 255.0); }}"
    );
    let expected = (0..6).fold(3, |index, _| (index * 37 + 11) % 256);
    for text in [wgsl].into_iter().chain(cfg!(feature = "glsl").then_some(glsl)) {
        let program = crate::shader::compile_valid(&text);
        let module = program.build_module(&Default::default(), LiteralMode::Baked, Pass::Image).unwrap().module;
        let is_table = |ty: naga::Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx()) == 1024;
        let count_copies = |function: &naga::Function| {
            let is_copy = |(_, expression): &(_, &naga::Expression)| matches!(**expression, naga::Expression::LocalVariable(local) if is_table(function.local_variables[local].ty));
            function.expressions.iter().filter(is_copy).count()
        };
        assert_eq!(module.functions.iter().map(|(_, function)| count_copies(function)).sum::<usize>(), 0, "{text}");
        assert_eq!(module.global_variables.iter().filter(|(_, global)| is_table(global.ty)).count(), 1, "{text}");
        assert_eq!(i32::from(render_source(&text, "--size 8x8").rgba[3][0]), expected);
    }
}
