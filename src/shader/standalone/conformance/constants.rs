//! Const-expressions that only one of naga and Tint can evaluate. Each becomes its value, with its text in a comment.

use crate::shader::{
    Edit,
    compile::{
        constant::{ConstantSite, Constants, DataType, Form, Graph, Node, Operation},
        normalize,
    },
    source::{
        linked::{RENAME_SUFFIX, Replacements},
        syntax::Syntax,
    },
};

/// Tint rejects a constant `pow` of a negative base, and of zero unless the exponent is positive.
pub(super) fn fold_undefined_powers(syntax: &Syntax) -> Vec<Edit> {
    fold_sites(syntax, Replacements::new(), |graph, node| {
        let (Operation::Builtin("pow"), &[base, exponent]) = (&node.operation, &node.operands[..]) else {
            return false;
        };
        let [bases, exponents] = [base, exponent].map(|id| graph.get_nodes()[id].value.components.iter());
        bases
            .zip(exponents)
            .any(|(base, exponent)| base.to_f64() < 0.0 || base.to_f64() == 0.0 && exponent.to_f64() <= 0.0)
    })
}

/// The fallback for a source that naga rejects: naga can't evaluate many built-in functions, or parse all of Tint's
/// syntax.
pub(super) fn fold_for_naga(syntax: &Syntax) -> Vec<Edit> {
    fold_sites(syntax, normalize::find_replacements(syntax), |graph, node| match node.operation {
        Operation::Builtin(_) | Operation::Bitcast(_) => true,
        Operation::Binary(_) => node.operands.iter().any(|&id| matches!(graph.get_type(id), DataType::Matrix(..))),
        _ => false,
    })
}

/// Returns edits for `replacements`, and for the sites that depend on a node that satisfies `needs_folding`.
fn fold_sites(syntax: &Syntax, mut replacements: Replacements, needs_folding: fn(&Graph, &Node) -> bool) -> Vec<Edit> {
    let Constants { graph, sites, .. } = Constants::new(syntax, &[]);
    let is_folded = graph.mark_dependents(|_, node| needs_folding(&graph, node));
    let is_selected = |site: &&ConstantSite| match site.form {
        Form::Converted | Form::Call(_) => true,
        Form::Literal | Form::Name => false,
        Form::Other => is_folded[site.node],
    };
    for site in sites.iter().filter(is_selected) {
        let value = &graph.get_nodes()[site.node].value;
        // Every use of such a constant is folded, and its type has no constructor.
        let literal =
            if value.ty.is_builtin_result() { "0".into() } else { value.format_as_wgsl().replace(RENAME_SUFFIX, "") };
        let words: Vec<_> = syntax.get_source_text(site.tokens.clone()).split_whitespace().collect();
        let comment = words.join(" ").replace("/*", "/ *").replace("*/", "* /");
        site.insert_replacement(&format!("{literal} /* {comment} */"), &mut replacements);
    }
    let (mut edits, mut next_token) = (Vec::new(), 0);
    for (first, (end, text)) in replacements {
        if first >= next_token {
            edits.push((syntax.get_span(first..end), text));
            next_token = end;
        }
    }
    edits
}
