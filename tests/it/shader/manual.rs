//! `docs/shaders.md` matches the implementation.

use marchpad::shader::limits;

use super::assert_builds;
use crate::manual::extract_code_blocks;

const MANUAL: &str = include_str!("../../../docs/shaders.md");

#[test]
fn every_snippet_builds_without_a_warning() {
    let snippets = extract_code_blocks(MANUAL, "wgsl");
    assert!(snippets.len() >= 5);
    for snippet in snippets {
        assert_eq!(assert_builds(&snippet).get_warnings(), [], "{snippet}");
    }
}

/// Returns the numbers in the table under the `Limits` heading of `page`.
fn parse_documented_limits(page: &str) -> Vec<usize> {
    let section = page.split("## Limits").nth(1).unwrap().split("## ").next().unwrap();
    let parse_limit = |row: &str| row.split('|').nth(2)?.trim().replace(',', "").parse().ok();
    section.lines().filter_map(parse_limit).collect()
}

#[test]
fn the_documented_limits_match_the_constants() {
    let expected = [
        limits::MAX_SOURCE_BYTES,
        limits::MAX_NESTING_DEPTH,
        limits::MAX_OPERATORS,
        limits::MAX_ELSE_BRANCHES,
        limits::MAX_MEMBERS,
        limits::MAX_ARRAY_LENGTH,
        limits::MAX_EXPANDED_ITEM_TOKENS,
        limits::MAX_EXPANDED_FILE_TOKENS,
        limits::MAX_ANNOTATIONS,
        limits::MAX_IMAGES,
        limits::MAX_CALL_DEPTH,
        limits::MAX_INLINED_OPERATIONS as usize,
        limits::MAX_VARIABLE_BYTES as usize,
        limits::MAX_LOOP_BUDGET as usize,
    ];
    assert_eq!(parse_documented_limits(MANUAL), expected);
    let expected = [
        limits::MAX_GLSL_TOKENS,
        limits::MAX_GLSL_MACRO_BYTES,
        limits::MAX_GLSL_CALLS,
        limits::MAX_GLSL_STRUCT_VALUES as usize,
    ];
    assert_eq!(parse_documented_limits(include_str!("../../../docs/glsl.md")), expected);
}

#[test]
fn the_model_has_its_black_hat_on_top_and_its_orange_nose_in_front() {
    let snippet = extract_code_blocks(MANUAL, "wgsl").into_iter().find(|snippet| snippet.contains("fn nose")).unwrap();
    let image = crate::program::render_source(&snippet, "--size 100x100");
    let [hat, nose, body] = [(52, 18), (48, 50), (36, 48)].map(|(x, y)| image.get_pixel(x, y));
    assert!(hat[..3].iter().all(|&channel| channel < 60), "{hat:?}");
    assert!(nose[0] > 200 && nose[2] < 100, "{nose:?}");
    assert!(body[..3].iter().all(|&channel| channel > 200), "{body:?}");
}
