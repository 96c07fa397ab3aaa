//! Tint, the WGSL compiler of Chromium, accepts what `marchpad export` writes.

use std::process::Command;

use marchpad::{i18n::Language, lesson::Course, platform::native::NativeFileSystem, storage::builtin};

use crate::{
    program::{compute_match_fraction, create_pixel_shader, get_repository_path, run_process},
    test_directory::{TestDirectory, read_file},
};

/// Exports into a directory, and validates all exports in one run of Node.js.
struct ExportBatch {
    directory: TestDirectory,
    output_names: Vec<String>,
}

impl ExportBatch {
    fn new() -> Self {
        let directory = TestDirectory::new();
        std::fs::copy(get_repository_path("tests/cases/red-blue.png"), directory.get_path("red-blue.png")).unwrap();
        Self { directory, output_names: Vec::new() }
    }

    /// Returns the name of the export.
    #[track_caller]
    fn export_file(&mut self, file: &str) -> String {
        let name = format!("{}-{}.wgsl", self.output_names.len(), file.rsplit(['/', '\\']).next().unwrap());
        run_process(self.directory.create_command("export").args([file, "-o", &name])).assert_exit(0, &[]);
        self.output_names.push(name.clone());
        name
    }

    #[track_caller]
    fn export_text(&mut self, text: &str) -> String {
        self.directory.write_file("source", text);
        self.export_file("source")
    }

    /// Also asserts that the export draws the image of its source.
    #[track_caller]
    fn export_and_compare(&mut self, text: &str) -> String {
        let name = self.export_text(text);
        let [expected, actual] =
            ["source", &name].map(|file| self.directory.render_image(&format!("{file} --size 16x16")));
        let exported = read_file(self.directory.get_path(&name));
        assert_eq!(compute_match_fraction(&expected, &actual, 1), 1.0, "{text}\n{exported}");
        exported
    }

    #[track_caller]
    fn assert_tint_accepts(&self, min_count: usize) {
        assert!(self.output_names.len() >= min_count, "only {} exports", self.output_names.len());
        let mut node = Command::new("node");
        node.arg(get_repository_path("tests/tint/validate.ts"))
            .args(&self.output_names)
            .current_dir(&self.directory.root);
        let output = node.output().expect("Node.js 26 is installed");
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "Tint failed (`scripts/test` installs it):\n{errors}");
    }
}

#[test]
#[should_panic(expected = "mixing '*' and '^' requires parenthesis")]
fn the_validator_rejects_invalid_wgsl() {
    let mut batch = ExportBatch::new();
    batch.directory.write_file("invalid.wgsl", "fn hash(a: u32) -> u32 { return a * a ^ a; }");
    batch.output_names.push("invalid.wgsl".into());
    batch.assert_tint_accepts(1);
}

#[test]
fn every_built_in_shader_preset_and_lesson_solution_is_accepted() {
    let mut batch = ExportBatch::new();
    for (name, _) in builtin::list_shaders().chain(builtin::list_presets()) {
        batch.export_file(name);
    }
    for lesson in &Course::get_built_in().lessons {
        batch.export_text(&lesson.get_solution_source(Language::English));
    }
    batch.assert_tint_accepts(34);
}

#[test]
fn the_whole_library_is_accepted() {
    let mut batch = ExportBatch::new();
    let library: String = marchpad::shader::library::list_embedded_shaders("lib").map(|(_, text)| text).collect();
    let scene = "fn scene(p: vec3f) -> f32 { return sphere(p, 1.0); }\n";
    batch.export_text(&(library + scene));
    batch.assert_tint_accepts(1);
}

#[test]
#[cfg(feature = "glsl")]
fn every_example_in_the_manual_is_accepted() {
    use crate::manual::{extract_code_blocks, read_pages};

    let mut batch = ExportBatch::new();
    let snippets = read_pages()
        .into_iter()
        .flat_map(|(_, page)| [extract_code_blocks(&page, "wgsl"), extract_code_blocks(&page, "glsl")].concat());
    let has_entry = |text: &String| ["fn scene(", "fn pixel(", "void main"].iter().any(|entry| text.contains(entry));
    for text in snippets.filter(has_entry).filter(|text| !text.contains("marchpad_measure")) {
        for image in text.split("@image ").skip(1).filter_map(|rest| rest.split_whitespace().next()) {
            std::fs::copy(get_repository_path("tests/cases/red-blue.png"), batch.directory.get_path(image)).unwrap();
        }
        batch.export_text(&text);
    }
    batch.assert_tint_accepts(6);
}

/// Skips the cases that do not compile: other tests check which cases must compile.
#[test]
#[cfg(feature = "glsl")]
fn every_scene_and_every_case_that_compiles_is_accepted() {
    use crate::test_directory::list_files_recursively;

    let mut batch = ExportBatch::new();
    for path in [
        list_files_recursively(&get_repository_path("tests/scenes")),
        list_files_recursively(&get_repository_path("tests/cases")),
    ]
    .concat()
    {
        let is_source = path.extension().is_some_and(|extension| extension != "png");
        if is_source
            && crate::shader::run_with_large_stack(|| {
                marchpad::shader::compile(&marchpad::storage::open_shader(&NativeFileSystem, &path).unwrap().text)
                    .is_ok()
            })
        {
            batch.export_file(path.to_str().unwrap());
        }
    }
    assert!(batch.output_names.iter().any(|name| name.contains("sample-after-branch")));
    batch.assert_tint_accepts(20);
}

#[test]
fn mixed_operators_keep_their_grouping() {
    let mut batch = ExportBatch::new();
    let exported = batch.export_and_compare(&create_pixel_shader(
        "let a = u32(frag.x); let b = u32(frag.y); let p = a > 4u; let q = b > 9u;
        let red = a * b ^ 77u;
        let green = p && q || a < b == p;
        let blue = vec2<u32>(a << 1u + 1u, array<u32, 1 << 1>(a, b)[a & 1u * 1u] | ~b & 7u);
        return vec4f(f32(red) / 255.0, f32(green), f32(blue.x + blue.y) / 99.0, 1.0);",
    ));
    for expected in
        ["red = (a * b) ^ 77u;", "green = (p && q) || (a < b) == p;", "(a << (1u + 1u), array<u32, 1 << 1>(a"]
    {
        assert!(exported.contains(expected), "no {expected} in {exported}");
    }
    batch.assert_tint_accepts(1);
}

/// Each expression sets one bit of a color channel, so that a wrong grouping changes the image.
#[test]
fn random_operator_chains_are_accepted_and_draw_the_same() {
    const INTEGER_OPERATORS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    fn generate_integer(rng: &mut fastrand::Rng, operators: &[&str], depth: u32) -> String {
        let mut expression = String::new();
        for index in 0..rng.usize(1..5) {
            if index > 0 {
                expression += &format!(" {} ", rng.choice(operators).unwrap());
            }
            expression += &match rng.u32(0..if depth == 0 { 4 } else { 6 }) {
                choice @ 0..4 => ["a", "v.y", "~a", "*pointer"][choice as usize].into(),
                4 => format!("({})", generate_integer(rng, &INTEGER_OPERATORS, depth - 1)),
                _ => format!("vec2<u32>(a, {})[1]", generate_integer(rng, &INTEGER_OPERATORS, depth - 1)),
            };
        }
        expression
    }
    let (mut rng, mut batch) = (fastrand::Rng::with_seed(7), ExportBatch::new());
    let mut body = "let v = vec2u(frag); var a = v.x; let pointer = &a; var hash = 0u;\n".to_owned();
    for _ in 0..60 {
        let mut condition = "a > 7u".to_owned();
        for _ in 0..rng.usize(1..4) {
            let [left, right] = [(); 2].map(|()| generate_integer(&mut rng, &INTEGER_OPERATORS[..5], 1));
            let connective = rng.choice(["&&", "||", "&", "|", "==", "!="]).unwrap();
            condition += &format!(" {connective} {left} {} {right}", rng.choice(["<=", ">=", ">"]).unwrap());
        }
        let integer = generate_integer(&mut rng, &INTEGER_OPERATORS, 2);
        body += &format!("hash *= 31u; hash += {integer}; if {condition} {{ hash ^= 0x9e3779b9u; }}\n");
    }
    batch.export_and_compare(&create_pixel_shader(&(body + "return unpack4x8unorm(hash ^ hash >> 16u);")));
    batch.assert_tint_accepts(1);
}

#[test]
fn constant_arguments_outside_a_domain_are_deferred() {
    let mut batch = ExportBatch::new();
    let slider = "const softness = 0.0; // @slider 0..1\nconst upper = vec2f(0.25, 2.0);\n";
    batch.export_and_compare(
        &(slider.to_owned()
            + &create_pixel_shader(
                "let edge = smoothstep(0.0, softness, frag.x - 8.0);
                let limited = clamp(frag / 16.0, vec2f(0.5), upper).y;
                let far = min(bitcast<f32>(0x7f800000u), ldexp(frag.x, 200)) + quantizeToF16(1e9);
                let bits = extractBits(u32(frag.x), 30u, 10u) + insertBits(1u, u32(frag.x), 30u, 10u);
                _ = unpack2x16float(0x7c00u).x + f32(pack2x16float(vec2f(1e9)) + bits) + far;
                return vec4f(edge, limited, 0.0, 1.0);",
            )),
    );
    batch.assert_tint_accepts(1);
}

#[test]
fn control_flow_that_only_naga_accepts_is_completed() {
    let mut batch = ExportBatch::new();
    batch.export_and_compare(
        "enable f16;
        diagnostic(error, derivative_uniformity);
        fn shade(x: f32) -> f32 { if x > 1.0 { return fwidth(x) / 2.0; } else { discard; } }
        fn pixel(frag: vec2f) -> vec4f {
            if frag.x < 0.0 { loop { switch 1 { default { break; } } } }
            if frag.y < 0.0 { for (var i = 0; ; i++) {} }
            return vec4f(shade(frag.x + 2.0));
        }",
    );
    let generate_branches =
        |count| (1..count).map(|i| format!(" else if x < {i} {{ return vec4f({i} / 255.0); }}")).collect::<String>();
    let create_chain = |count| {
        create_pixel_shader(&format!(
            "let x = i32(frag.x * 5.0);\nif x < 0 {{ discard; }}{} else {{ return vec4f(1.0); }}",
            generate_branches(count)
        ))
    };
    // Mesa's CPU drivers cannot compile the second chain, so it is only exported.
    batch.export_and_compare(&create_chain(70));
    batch.export_text(&create_chain(240));
    batch.assert_tint_accepts(3);
}

#[test]
fn constants_that_one_compiler_cannot_evaluate_are_folded() {
    let mut batch = ExportBatch::new();
    let exported = batch.export_and_compare(
        "const amount = 0.25; // @slider 0..1
        const base = -0.5; // @slider -1..1
        const parts = modf(2.5);
        const turn = transpose(mat2x2(0, 1, 1, 0));
        fn pixel(frag: vec2f) -> vec4f {
            @diagnostic(off, derivative_uniformity) if frag.x < 0 { return vec4f(dpdx(1)); }
            let copy = parts;
            return vec4f(mix(0.1, 0.5, amount), pow(base, 2.0)--0.1, (turn * frag).x * copy.fract / 100, parts.whole);
        }",
    );
    assert!(exported.contains("0.2f /* mix(0.1, 0.5, amount) */"), "{exported}");
    batch.assert_tint_accepts(1);
}

#[test]
fn long_sums_are_regrouped() {
    let mut batch = ExportBatch::new();
    let create_sum = |count: usize| {
        (0..count).map(|i| ["+ p.x", "- p.y", "- p.x * 2.0", "+ p.y", "+ p.x"][i % 5]).collect::<String>()
    };
    batch.export_and_compare(&create_pixel_shader(&format!(
        "let p = floor(frag);\nreturn vec4f((p.x {}) / 16.0);",
        create_sum(700)
    )));
    if cfg!(feature = "glsl") {
        let sum = create_sum(300);
        batch.export_text(&format!("void mainImage(out vec4 colour, vec2 p) {{ colour = vec4(p.x {sum}); }}"));
    }
    batch.assert_tint_accepts(1);
}

#[test]
fn pointers_into_one_variable_are_passed_as_copies() {
    let mut batch = ExportBatch::new();
    let swap = "fn swap(a: ptr<function, f32>, b: ptr<function, f32>) -> f32 { let old = *a; *a = *b; *b = old; return old; }\n";
    batch.export_and_compare(
        &(swap.to_owned()
            + &create_pixel_shader(
                "var list = array(0.1, 0.4, 0.7, 1.0);
                swap(&list[0], &list[i32(frag.x) % 4]);
                let old = swap(&list[1], &list[2]) + list[1];
                return vec4f(list[0], list[2], old / 2.0, 1.0);",
            )),
    );
    batch.assert_tint_accepts(1);

    batch
        .directory
        .write_file("same.wgsl", swap.to_owned() + &create_pixel_shader("var x = 1.0; return vec4f(swap(&x, &x));"));
    batch.directory.run_marchpad("export same.wgsl").assert_exit(1, &["`pixel` passes `swap` a pointer"]);
}
