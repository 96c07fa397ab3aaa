//! `marchpad export`

use marchpad::storage::builtin;
use naga::{
    ShaderStage,
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::{CLOCK_SHADER, create_directory_with_shader};
use crate::{
    program::compute_match_fraction,
    test_directory::{TestDirectory, read_file},
};

/// Exports `file` and returns the text. Asserts that unmodified naga validates it, and that it renders the same image
/// at a nonzero time.
#[track_caller]
fn export_and_validate(directory: &TestDirectory, file: &str) -> String {
    directory.run_marchpad(&format!("export {file} -o out.wgsl")).assert_exit(0, &[]);
    let text = read_file(directory.get_path("out.wgsl"));
    let module = naga::front::wgsl::parse_str(&text).unwrap();
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    for stage in [ShaderStage::Vertex, ShaderStage::Fragment] {
        let entry = module.entry_points.iter().rfind(|entry| entry.stage == stage).unwrap();
        assert!(text.lines().take(4).any(|line| line.contains(&format!("`{}`", entry.name))), "{text}");
    }
    let render_file = |file| directory.render_image(&format!("{file} --size 96x54 --time 1.25 --mouse 0.3,0.6"));
    let match_fraction = compute_match_fraction(&render_file(file), &render_file("out.wgsl"), 1);
    assert!(match_fraction >= 0.999, "{file}: {match_fraction}\n{text}");
    text
}

#[test]
fn every_shipped_shader_validates_alone_and_draws_the_same() {
    let directory = TestDirectory::new();
    for (name, _) in builtin::list_shaders() {
        export_and_validate(&directory, name);
    }
}

#[test]
fn the_export_has_the_values_the_comments_and_only_the_used_library_functions() {
    let directory = TestDirectory::new();
    let text = export_and_validate(&directory, "classic --set smin_k=20.5");
    for part in ["const smin_k = 20.5;", "// Fold all of space", "fn smin_exp(", "/// The type of `frame`.", "80 bytes"]
    {
        assert!(text.contains(part), "no {part} in {text}");
    }
    assert!(!text.contains("fn torus") && !text.contains("marchpad_own") && !text.contains("marchpad_pass"), "{text}");
    assert_eq!(directory.run_marchpad("export classic --set smin_k=20.5").assert_exit(0, &[]).stdout, text);
}

#[test]
fn the_header_comment_gives_the_press_position_of_a_preset() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    directory.write_file("a.toml", "version = 1\nshader = 'a.wgsl'\npress = [-1.0, 1.0]");
    let text = directory.run_marchpad("export a.toml").assert_exit(0, &[]).stdout;
    assert!(text.contains(&format!("marchpad_press  {} (u32", 0x7fff_8001)), "{text}");
}

#[test]
fn names_that_the_library_also_uses_keep_their_meaning() {
    let directory = create_directory_with_shader(
        "const normalize = 0.7; const sky_light = 2.0; const cell = 0.1; const vs_main = 0.1;
        struct Frame { size: f32 }
        const frame = Frame(0.2);
        fn torus(p: vec3f) -> f32 { return length(p) - normalize - frame.size - vs_main; }
        fn scene(p: vec3f) -> f32 { return torus(p) - cell; }",
    );
    let text = export_and_validate(&directory, "a.wgsl");
    assert!(text.contains("const normalize_own") && text.contains("fn torus(") && text.contains("const cell ="));
}

#[test]
fn an_integral_and_its_dependents_continue_from_the_preset_value() {
    let directory = create_directory_with_shader(
        "const speed = 2; // @slider 0..9
        const turn = 0.125; // @integrate speed / 8 wrap 0.75
        const twice = vec2f(turn) * 2.0;
        struct Out { @location(0) colour: vec4f }
        @fragment fn main(@builtin(position) at: vec4f) -> Out {
            const half = twice.x / 4.0;
            return Out(vec4f(turn, half, at.y / frame.resolution.y, 1.0));
        }",
    );
    directory
        .write_file("a.toml", "version = 1\nshader = 'a.wgsl'\ntime = 9.0\nparams.speed = 3\nintegrated.turn = 0.3");
    let first_export = export_and_validate(&directory, "a.toml");
    directory.write_file("again.wgsl", &first_export);
    assert_eq!(export_and_validate(&directory, "again.wgsl").matches("var<uniform>").count(), 1);
}

#[test]
fn an_image_is_documented_and_copied_without_overwriting_a_file() {
    let directory = super::create_directory_with_image();
    let text = export_and_validate(&directory, "in/a.wgsl");
    assert!(text.contains("binding 3: wood.png") && text.contains("binding 16: a sampler"), "{text}");
    let other = directory.write_file("wood.png", "another");
    directory.run_marchpad("export in/a.wgsl -o out.wgsl").assert_exit(1, &["another directory"]);
    assert_eq!(read_file(other), "another");
}

#[test]
#[cfg(feature = "glsl")]
fn glsl_is_exported_as_wgsl() {
    let directory = super::create_directory_with_image();
    let feedback = "uniform sampler2D u_tex0; // @image wood.png
        uniform sampler2D backbuffer;
        // @loop_budget 123456
        void main() { gl_FragColor = 0.98 * texture2D(backbuffer, vec2(0.5)) + 0.02 * texture2D(u_tex0, vec2(0.2)); }";
    directory.write_file("in/a.frag", feedback);
    let text = export_and_validate(&directory, "in/a.frag");
    assert!(text.contains("@loop_budget 123456") && text.contains("second target"), "{text}");

    directory.write_file(
        "a.frag",
        "const float red = 0.2; // @slider 0..1
        const int count = 2; // @slider 1..4
        const float turn = 0.0; // @integrate red
        void mainImage(out vec4 colour, vec2 at) {
            float list[count];
            colour = vec4(red + turn, float(list.length()) / 4.0, at.y / iResolution.y, 1.0);
        }",
    );
    let text = export_and_validate(&directory, "a.frag --set red=0.3 --set count=3");
    assert!(text.contains("translated from GLSL") && !text.contains("glsl_date"), "{text}");
}

#[test]
fn export_never_overwrites_its_input_and_writes_nothing_on_an_error() {
    let directory = create_directory_with_shader(CLOCK_SHADER);
    directory.write_file("a.toml", "version = 1\nshader = 'a.wgsl'");
    for arguments in ["a.wgsl -o a.wgsl", "a.wgsl -o new/../a.wgsl", "a.toml -o a.wgsl"] {
        directory.run_marchpad(&format!("export {arguments}")).assert_exit(1, &["another name"]);
    }
    directory.run_marchpad("export a.wgsl -o a.toml").assert_exit(2, &[".wgsl"]);
    directory.write_file("bad.wgsl", "fn pixel(");
    directory.run_marchpad("export bad.wgsl -o a.wgsl").assert_exit(1, &["bad.wgsl:1:"]);
    assert_eq!(read_file(directory.get_path("a.wgsl")), CLOCK_SHADER);
}
