//! Conformance rewrites of directives and attributes.

use crate::shader::{Edit, source::syntax::Syntax};

const UNIFORMITY_RULE: &str = "derivative_uniformity";

/// Removes `enable` directives, because marchpad supports no extension, and the attributes that naga ignores.
pub(super) fn remove_unused_annotations(syntax: &Syntax) -> Vec<Edit> {
    let remove_tokens = |tokens| (syntax.get_span(tokens), String::new());
    let mut edits = Vec::new();
    for item in &syntax.items {
        match syntax.get_keyword(item) {
            "enable" => edits.push(remove_tokens(item.tokens.clone())),
            "const" | "alias" | "struct" if item.tokens.start < item.keyword => {
                edits.push(remove_tokens(item.tokens.start..item.keyword));
            }
            "fn" if !syntax.has_attribute(item, "compute") => {
                let name = (item.tokens.start..item.keyword).find(|&token| syntax.get_text(token) == "workgroup_size");
                edits.extend(name.map(|name| remove_tokens(name - 1..syntax.skip_token_tree(name + 1))));
            }
            _ => {}
        }
    }
    edits
}

/// Tint rejects a derivative in non-uniform control flow, such as after `if !hit.found { return`. naga does not analyze
/// uniformity, so the rule is disabled in any source that has a derivative.
pub(super) fn disable_uniformity_analysis(syntax: &Syntax) -> Vec<Edit> {
    if !syntax.iter_token_texts().any(computes_derivative) {
        return Vec::new();
    }
    let is_filter = |rule: &usize| syntax.get_text(rule.wrapping_sub(4)) == "diagnostic";
    let rules: Vec<_> = syntax.find_occurrences(UNIFORMITY_RULE).filter(is_filter).collect();
    let errors = rules.iter().map(|rule| rule - 2).filter(|&severity| syntax.get_text(severity) == "error");
    let mut edits: Vec<_> = errors.map(|severity| (syntax.get_token_span(severity), "off".into())).collect();
    if rules.iter().all(|rule| syntax.get_text(rule.wrapping_sub(5)) == "@") {
        // Inserted above the first declaration's comments, which may contain its annotation.
        edits.push((0..0, format!("diagnostic(off, {UNIFORMITY_RULE});\n\n")));
    }
    edits
}

fn computes_derivative(name: &str) -> bool {
    matches!(name, "textureSample" | "textureSampleBias" | "textureSampleCompare")
        || ["dpdx", "dpdy", "fwidth"].iter().any(|prefix| name.starts_with(prefix))
}
