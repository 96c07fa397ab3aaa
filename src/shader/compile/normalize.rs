//! Rewrites the syntax that Tint accepts and naga's parser does not. None of it changes what a shader computes.

use crate::shader::source::{linked::Replacements, syntax::Syntax};

/// Language extensions that naga rejects in a `requires` directive, although marchpad compiles their code.
const UNDECLARED_EXTENSIONS: [&str; 3] =
    ["unrestricted_pointer_parameters", "texture_and_sampler_let", "uniform_buffer_standard_layout"];
/// An extension that naga accepts, which replaces them in the directive.
const DECLARED_EXTENSION: &str = "pointer_composite_access";

pub(in crate::shader) fn find_replacements(syntax: &Syntax) -> Replacements {
    let mut replacements = Replacements::new();
    for item in &syntax.items {
        let keyword = syntax.get_keyword(item);
        for token in item.keyword..item.tokens.end {
            let (end, text) = match syntax.get_text(token) {
                word if keyword == "requires" && UNDECLARED_EXTENSIONS.contains(&word) => {
                    (token + 1, DECLARED_EXTENSION)
                }
                // naga has diagnostic filters only on functions, and does not enforce uniformity.
                "@" if keyword == "fn"
                    && syntax.get_text(token + 1) == "diagnostic"
                    && syntax.get_text(token + 2) == "(" =>
                {
                    (syntax.skip_token_tree(token + 2), " ")
                }
                "-" if syntax.is_subtraction_of_negation(token) => (token + 1, "- "),
                _ => continue,
            };
            replacements.insert(token, (end.min(item.tokens.end), text.into()));
        }
    }
    replacements
}
