//! Generates `docs/library.md` from the library's comments, and checks that the file is up to date.

use std::{fmt::Write, fs};

use marchpad::{shader::library, storage::builtin};

use super::{LibraryFunction, doc_images::SHAPE_IMAGE_SIZE, list_library_functions, shapes};
use crate::{manual::extract_code_blocks, program::get_repository_path, shader::compile_valid};

pub const REWRITE_DOCS_VARIABLE: &str = "MARCHPAD_REWRITE_DOCS";
const INTRODUCTION: &str = include_str!("opening.md");
const FAMILIES: [(&str, &str); 10] = [
    ("shapes", "Solid shapes"),
    ("shapes_2d", "Flat shapes"),
    ("blend", "Combining"),
    ("modify", "Modifying"),
    ("transform", "Moving and warping"),
    ("repeat", "Repeating"),
    ("noise", "Hashes and noise"),
    ("palette", "Palettes"),
    ("march", "Camera and marcher"),
    ("light", "Light"),
];

pub fn is_rewriting() -> bool {
    std::env::var_os(REWRITE_DOCS_VARIABLE).is_some()
}

/// The name of each shape in a family, and the call of its first test case.
pub fn list_examples(family: &str) -> Vec<(&'static str, String)> {
    let cases: Vec<_> = shapes::create_3d_cases().into_iter().chain(shapes::create_2d_cases()).collect();
    let find_example = |LibraryFunction { name, .. }| {
        Some((name, cases.iter().find(|case| case.calls_function(name))?.code.replace("p.xy", "p")))
    };
    list_library_functions().into_iter().filter(|function| function.family == family).filter_map(find_example).collect()
}

/// Returns the header comment of the WGSL file `text`.
fn extract_summary(text: &str) -> String {
    text.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join("\n")
}

fn generate_manual() -> String {
    let mut page = INTRODUCTION.replace('\r', "");
    for (family, title) in FAMILIES {
        let (_, text) = library::list_embedded_shaders("lib").find(|(name, _)| *name == family).unwrap();
        let examples = list_examples(family);
        let table_header = if examples.is_empty() { "Function | What it gives" } else { "Image | Function" };
        let source = format!("[`{family}.wgsl`](../shaders/lib/{family}.wgsl)");
        writeln!(page, "\n## {title}\n\n{}\nSource: {source}.\n\n| {table_header} |\n|---|---|", extract_summary(text))
            .unwrap();
        for LibraryFunction { name, signature, doc, .. } in
            list_library_functions().into_iter().filter(|function| function.family == family)
        {
            let row = match examples.iter().find(|(shape, _)| *shape == name) {
                Some((_, call)) => format!(
                    "<img src=\"images/library/{name}.png\" width=\"{SHAPE_IMAGE_SIZE}\" alt=\"{name}\"> | `{signature}`<br>{doc}<br>Shown: `{call}`"
                ),
                None => format!("`{signature}` | {doc}"),
            };
            writeln!(page, "| {row} |").unwrap();
        }
    }
    page += "\n## The gallery\n\nOpen one with `marchpad NAME`.\n\n![The gallery, in the order of the table](images/gallery.png)\n";
    page += "\n| Name | What it shows |\n|---|---|\n";
    for (name, text) in builtin::list_gallery_shaders() {
        writeln!(page, "| `{name}` | {} |", extract_summary(&text).lines().next().unwrap()).unwrap();
    }
    page
}

#[test]
fn the_manual_matches_the_library_comments() {
    let (path, page) = (get_repository_path("docs/library.md"), generate_manual());
    if is_rewriting() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace('\r', "") == page;
    assert!(is_current, "docs/library.md is stale: run this test with {REWRITE_DOCS_VARIABLE}=1");
    for LibraryFunction { signature, .. } in list_library_functions() {
        assert!(page.contains(signature), "the manual lacks the family of `{signature}`");
    }
}

#[test]
fn the_manuals_example_builds_without_a_warning() {
    assert_eq!(compile_valid(&extract_code_blocks(INTRODUCTION, "wgsl")[0]).get_warnings(), []);
}
