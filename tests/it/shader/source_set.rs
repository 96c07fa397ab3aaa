//! Shaders of several files: every span names its file, and is relative to it.

use marchpad::shader::{self, Diagnostic, Fix, LiteralMode, Params, Pass, Program, SourceSet, Span, limits};

use super::run_with_large_stack;

const MAIN: &str = "fn scene(p: vec3f) -> f32 {\n    return sphere(p);\n}\n";
const SPHERE: &str = "// 球\nfn sphere(p: vec3f) -> f32 {\n    return length(p) - 1.0;\n}\n";

/// The set `first`, `main`, `last`, whose main file is the second.
fn create_sources([first, main, last]: [&str; 3]) -> SourceSet {
    let mut sources = SourceSet::new("first", first);
    let main_id = sources.add_file("main", main);
    sources.add_file("last", last);
    sources.set_main_id(main_id);
    sources
}

fn compile_files(texts: [&str; 3]) -> Result<Program, Vec<Diagnostic>> {
    run_with_large_stack(|| shader::compile(create_sources(texts)))
}

/// Returns the first error as the terminal shows it.
#[track_caller]
fn report_error(texts: [&str; 3]) -> String {
    compile_files(texts).unwrap_err()[0].format_for_terminal(&create_sources(texts))
}

#[track_caller]
fn assert_error_at(texts: [&str; 3], expected_location: &str) {
    let report = report_error(texts);
    assert!(report.starts_with(&format!("{expected_location}: error: ")), "{report}");
}

/// Returns the file name, start offset and text of `span`.
fn describe_span<'a>(program: &'a Program, span: &Span) -> (&'a str, usize, &'a str) {
    let sources = program.get_sources();
    (&sources.get_file(span.file).name, span.range.start, sources.get_span_text(span))
}

fn list_loop_spans(program: &Program) -> Vec<Span> {
    run_with_large_stack(|| program.build_module(&Params::new(), LiteralMode::Baked, Pass::Image)).unwrap().loop_spans
}

#[test]
fn an_error_names_its_file_line_and_column() {
    assert_error_at([SPHERE, &MAIN.replace("(p);", "(q);"), ""], "main:2:19");
    assert_error_at([&SPHERE.replace("(p) -", "(q) -"), MAIN, ""], "first:3:19");
    assert_error_at([SPHERE, MAIN, "\nconst a: i32 = b;"], "last:2:16");
    let report = report_error([&SPHERE.replace("(p) -", "(q) -"), MAIN, ""]);
    assert!(report.contains("3 |     return length(q) - 1.0;\n"), "{report}");
}

#[test]
fn an_error_without_a_span_names_the_main_file() {
    assert_error_at(["const a = 1;", "const b = 2;", ""], "main");
}

#[test]
fn a_file_that_ends_early_is_reported_instead_of_the_next_one() {
    for (ending, expected_location) in [("const a =", "first:5:9"), ("/* a", "first:5:1"), ("fn a() {", "first:5:8")] {
        assert_error_at([&format!("{SPHERE}{ending}"), MAIN, "const b = 1; /* */"], expected_location);
    }
}

#[test]
fn a_byte_order_mark_is_accepted_in_every_file() {
    let texts = [SPHERE, MAIN, "const a = 1; // @slider 0..2"].map(|text| format!("\u{FEFF}{text}"));
    let program = compile_files(texts.each_ref().map(String::as_str)).unwrap();
    assert_eq!(describe_span(&program, &program.get_control_span(&program.get_controls()[0])), ("last", 13, "1"));
}

#[test]
fn a_hint_counts_lines_from_the_start_of_its_file() {
    let report = report_error([SPHERE, MAIN, "fn a() {\n    var sum = 0;\n    sum += 0.5;\n}"]);
    assert!(report.contains("Write `0.0` on line 2."), "{report}");
}

#[test]
fn a_quick_fix_edits_the_file_of_the_mistake() {
    let texts = [SPHERE, MAIN, "const a = 1.0; // @slidr 0..2"];
    let program = compile_files(texts).unwrap();
    let [warning] = program.get_warnings() else { panic!("{:?}", program.get_warnings()) };
    let file = warning.span.as_ref().unwrap().file;
    let fix = warning.restrict_to_file(file).unwrap().fix.unwrap();
    assert_eq!(fix.apply_to(&program.get_sources().get_file(file).text), "const a = 1.0; // @slider 0..2");
    assert_eq!(warning.restrict_to_file(program.get_sources().get_main_id()), None);
}

#[test]
fn an_editor_gets_no_quick_fix_that_edits_another_file() {
    let mut sources = SourceSet::new("main", "a");
    let [main_span, other_span] =
        [sources.get_main_id(), sources.add_file("other", "a")].map(|file| Span { file, range: 0..1 });
    let fix = Fix { label: "Rename it".into(), edits: vec![(main_span.clone(), "b".into()), (other_span, "b".into())] };
    let error = Diagnostic { fix: Some(fix), ..Diagnostic::new_error("bad name").with_span(main_span) };
    let restricted = error.restrict_to_file(sources.get_main_id()).unwrap();
    assert_eq!((restricted.span, restricted.fix), (Some(0..1), None));
}

#[test]
fn the_scene_controls_images_and_loops_name_their_files() {
    let first = "const size = 0.5; // @slider 0..1\n\
        fn scene(p: vec3f) -> f32 { var d = p.x; while d > size { d -= 1.0; } return d; }";
    let main = "fn paint(p: vec3f) -> vec3f { return sample_image(wood, p.xy).rgb; }";
    let last = "@group(1) @binding(0) var wood: texture_2d<f32>; // @image wood.png";
    let mut program = compile_files([first, main, last]).unwrap();
    assert_eq!(&**program.get_text(), main);
    assert_eq!(describe_span(&program, &program.get_scene_span().unwrap()), ("first", 37, "scene"));
    assert_eq!(describe_span(&program, &program.get_control_span(&program.get_controls()[0])), ("first", 13, "0.5"));
    let loop_spans = list_loop_spans(&program);
    let loops: Vec<_> = loop_spans.iter().map(|span| describe_span(&program, span)).collect();
    assert_eq!(loops, [("first", first.find("while").unwrap(), "while")]);
    let error = program.load_images(|path| Err(format!("no {path}"))).unwrap_err().remove(0);
    assert!(error.format_for_terminal(program.get_sources()).starts_with("last:1:53: error: no wood.png"));
}

#[test]
fn the_structure_hash_ignores_numbers_and_the_division_into_files() {
    let joined = compile_files(["", &format!("{MAIN}{SPHERE}"), ""]).unwrap();
    let divided = compile_files([&SPHERE.replace("1.0", "2.0"), MAIN, ""]).unwrap();
    assert_eq!(divided.get_structure_hash(), joined.get_structure_hash());
}

#[test]
fn the_size_limit_applies_to_all_files_together() {
    let padding = " ".repeat(limits::MAX_SOURCE_BYTES / 2);
    assert!(compile_files([SPHERE, MAIN, &padding]).is_ok());
    let report = report_error([&format!("{SPHERE}{padding}"), MAIN, &padding]);
    assert!(report.starts_with("main: error: the shader has"), "{report}");
}

#[cfg(feature = "glsl")]
#[test]
fn glsl_spans_name_their_files() {
    let first = "const float gain = 0.5; // @slider 0..1\n";
    let main = "void mainImage(out vec4 color, in vec2 frag) {\n    color = vec4(halve(frag.x));\n}";
    let last = "float halve(float x) {\n    while (x > 1.0) x *= gain;\n    return x;\n}";
    let program = compile_files([first, main, last]).unwrap();
    assert_eq!(describe_span(&program, &program.get_control_span(&program.get_controls()[0])), ("first", 19, "0.5"));
    assert_eq!(describe_span(&program, &list_loop_spans(&program)[0]), ("last", 27, "while"));
    assert_error_at([first, &main.replace("frag.x", "missing"), last], "main:2:24");
    assert_error_at([first, main, &last.replace("return x", "return missing")], "last:3:12");
}
