//! The WGSL library, run on the adapter and compared with f64 references; its manual; and the gallery.

mod case;
mod color;
mod doc_images;
mod gallery;
mod geometry;
mod manual;
mod operators;
mod shapes;

use case::{Property, Sample};
use glam::UVec2;
use marchpad::{
    gpu::{Gpu, OffscreenRenderer, RenderJob},
    shader::{FrameInputs, library},
};
use pollster::FutureExt;

use crate::shader::{compile_valid, run_with_large_stack};

/// A public function of the library.
struct LibraryFunction {
    family: &'static str,
    name: &'static str,
    /// From its name to its result's type.
    signature: &'static str,
    doc: String,
}

fn list_library_functions() -> Vec<LibraryFunction> {
    // Images and feedback have tests of their own, and are in `docs/shaders.md`.
    let public = library::list_public_items()
        .filter(|(file, item)| file.syntax.get_keyword(item) == "fn" && file.name != "frame");
    let describe_function = |(file, item): (&'static library::LibraryFile, _)| {
        let (syntax, name) = (&file.syntax, file.syntax.get_name(item));
        let from_name = &syntax.text[syntax.get_span(item.keyword + 1..item.tokens.end)];
        let signature = from_name.split('{').next().unwrap().trim();
        LibraryFunction { family: file.name, name, signature, doc: syntax.get_doc_comment(item.tokens.start) }
    };
    public.map(describe_function).collect()
}

fn create_job(text: &str, size: UVec2) -> RenderJob {
    RenderJob::new(compile_valid(text), FrameInputs::default(), size)
}

fn create_renderer() -> OffscreenRenderer {
    OffscreenRenderer::new(&Gpu::new_headless().block_on().unwrap())
}

/// Returns the result of `marchpad_measure` in `text` for each index below `count`.
fn run_measure_pass(text: &str, count: usize) -> Vec<[f32; 4]> {
    let job = create_job(text, UVec2::splat(100));
    run_with_large_stack(|| create_renderer().run_measure_pass(&job, count.try_into().unwrap()).block_on()).unwrap()
}

#[test]
fn every_function_has_a_case_for_its_documented_contract() {
    let cases: Vec<_> =
        [shapes::create_3d_cases(), shapes::create_2d_cases(), operators::create_cases(), color::create_cases()]
            .into_iter()
            .flatten()
            .collect();
    for LibraryFunction { family, name, doc, .. } in list_library_functions() {
        let documented: &[Property] = match doc.as_str() {
            doc if doc.contains("A bound, exact outside") => &[Property::ExactOutside],
            doc if doc.contains("A bound, exact inside") => &[Property::ExactInside],
            doc if doc.contains("A bound") => &[Property::Bound, Property::Lipschitz],
            doc if doc.contains("Exact") => &[Property::Exact],
            _ => &[],
        };
        let covers_contract = |case: &case::Case| {
            case.calls_function(name) && (documented.is_empty() || documented.contains(&case.property))
        };
        assert!(cases.iter().any(covers_contract), "`{name}` has no case for {documented:?}");
        let is_distance = matches!(family, "shapes" | "shapes_2d" | "modify" | "transform");
        let has_contract = if is_distance { !documented.is_empty() } else { !doc.is_empty() };
        assert!(has_contract, "`{name}` has no contract");
    }
}

#[test]
fn degenerate_sizes_give_no_nan_or_infinity() {
    let families = ["shapes", "shapes_2d", "blend", "modify", "transform", "repeat", "noise", "palette"];
    // `floor_mod` is GLSL's `mod`, which has no value for a period of 0.
    let is_tested =
        |function: &LibraryFunction| families.contains(&function.family) && !function.name.starts_with("floor_mod");
    let format_call = |function: LibraryFunction| {
        let (parameters, result) = function.signature.split_once('(').unwrap().1.split_once(") -> ").unwrap();
        let format_argument = |parameter: &str| match parameter.split_once(": ").unwrap() {
            ("p", "vec3f") => "p".to_owned(),
            ("p", _) => "p.xy".to_owned(),
            ("a" | "gap", "f32") => "p.x".to_owned(),
            (_, "vec2i") => "vec2i(i32(odd))".to_owned(),
            (_, "vec3i") => "vec3i(i32(odd))".to_owned(),
            (_, type_name) => format!("{type_name}(odd)"),
        };
        let call = format!(
            "{}({})",
            function.name,
            parameters.split(", ").map(format_argument).collect::<Vec<_>>().join(", ")
        );
        if result == "f32" { call } else { format!("dot({call}, {result}(1.0))") }
    };
    let calls: Vec<_> = list_library_functions().into_iter().filter(is_tested).map(format_call).collect();
    let sizes = ["0.0", "1e-30", "1e-7", "-1.0", "1e6"];
    let expressions = calls.iter().map(String::as_str).collect::<Vec<_>>();
    // One measure pass has a limited number of points.
    let sampled = expressions
        .chunks(40)
        .flat_map(|expressions| case::sample_expressions(case::SPHERE_ON_PLANE, expressions, &sizes));
    for (samples, call) in sampled.zip(&calls) {
        let non_finite = samples.iter().find(|Sample { value, .. }| !value.is_finite());
        assert!(non_finite.is_none(), "{call}: {non_finite:?}");
    }
}

#[test]
fn a_file_may_use_every_name_of_the_library_for_itself() {
    let hooks = ["camera", "march", "normal", "shade", "paint"];
    let names: Vec<_> = list_library_functions().into_iter().map(|function| function.name).collect();
    let locals: String = names.iter().map(|name| format!("let {name} = 1.0;\n")).collect();
    let globals: String =
        names.iter().filter(|name| !hooks.contains(name)).map(|name| format!("const {name} = 2;\n")).collect();
    let [plain, shadowed] = [("", ""), (&*globals, &*locals)].map(|(globals, locals)| {
        let text = format!("{globals}fn scene(p: vec3f) -> f32 {{ {locals}return length(p) - 1.0; }}");
        crate::program::render_source(&text, "--size 24x24")
    });
    assert_eq!(plain, shadowed);
}
