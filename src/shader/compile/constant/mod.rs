//! Finds and evaluates the const-expressions of a WGSL text, by the rules of the specification.
//!
//! Each maximal const-expression is a [`ConstantSite`]. naga is given a site's value instead of its text, either as literals or
//! as a read of a uniform. naga's incomplete constant evaluator therefore rejects no valid expression, and a baked
//! value and a lifted one come from the same computation. An expression that can't be evaluated here stays as written,
//! for naga to report.

mod bits;
mod builtins;
mod expressions;
mod graph;
mod items;
mod operators;
mod parser;
mod types;
mod value;

use std::ops::Range;

pub(in crate::shader) use builtins::find_builtin;
pub(in crate::shader) use graph::{Graph, Node, NodeId, Values};
pub(in crate::shader) use operators::Operation;
pub(in crate::shader) use types::{DataType, Element};
pub(in crate::shader) use value::{Constant, Evaluator, Number};

use super::{
    link::{create_linked_source, is_generated_name},
    normalize,
};
use crate::shader::source::{
    linked::{LinkedSource, RENAME_SUFFIX, Replacements},
    scope::Scope,
    syntax::Syntax,
};

/// An abstract array of up to this many components is written out at each use, where naga's spans then give its
/// concrete type. Any other array or struct is referenced by name while it has its declared value.
const MAX_COPIED_COMPONENTS: usize = 64;

/// How the value of a [`ConstantSite`] is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::shader) enum Usage {
    /// By code that runs on the GPU, so a uniform can replace it.
    Runtime,
    /// Where WGSL needs a const-expression, as in an array's length.
    Required,
    /// As the initializer of a `const`. Each use of that name is part of another site.
    Declaration,
}

/// The syntactic form of a [`ConstantSite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::shader) enum Form {
    /// One literal, with any signs and brackets.
    Literal,
    /// The name of a `const`.
    Name,
    /// An abstract value to which naga would give the wrong concrete type.
    Converted,
    /// A call of `modf` or `frexp`, whose result type has no constructor. The site's node is the argument.
    Call(&'static str),
    Other,
}

/// A const-expression that is not part of a larger one.
#[derive(Clone, Debug)]
pub(in crate::shader) struct ConstantSite {
    pub tokens: Range<usize>,
    pub node: NodeId,
    pub usage: Usage,
    pub form: Form,
}

impl ConstantSite {
    /// Adds to `replacements` the replacement of this site by `expression`, which must have the value of its node.
    pub fn insert_replacement(&self, expression: &str, replacements: &mut Replacements) {
        // The space separates `expression` from a keyword that precedes a sign, as in `return-1.0`.
        let text = match self.form {
            Form::Call(function) => format!(" {function}({expression})"),
            _ => format!(" {expression}"),
        };
        replacements.insert(self.tokens.start, (self.tokens.end, text));
    }
}

/// The const-expressions of a text.
#[derive(Debug)]
pub(in crate::shader) struct Constants {
    pub graph: Graph,
    /// In source order, and disjoint.
    pub sites: Vec<ConstantSite>,
    /// The replacements of `normalize`, and new names for the locals that would shadow a name in a site's replacement.
    base_replacements: Replacements,
}

impl Constants {
    /// Accepts any text within the limits. `input_items` are the indices of the items whose values may change.
    pub fn new(syntax: &Syntax, input_items: &[usize]) -> Self {
        let scope = Scope::new(syntax);
        let (graph, mut sites) = items::find_sites(syntax, &scope, input_items);
        sites.sort_by_key(|site| site.tokens.start);

        let is_struct = |name| {
            syntax.find_item_index(name).is_some_and(|index| syntax.get_keyword(&syntax.items[index]) == "struct")
        };
        let locals = (0..syntax.tokens.len()).filter(|&token| scope.get_local_declaration(token).is_some());
        let shadowing_locals =
            locals.filter(|&token| is_generated_name(syntax.get_text(token)) || is_struct(syntax.get_text(token)));
        // The suffix is doubled, because a renamed top-level item may have it once.
        let renamed_locals = shadowing_locals
            .map(|token| (token, (token + 1, [syntax.get_text(token), RENAME_SUFFIX, RENAME_SUFFIX].concat())));
        Self { graph, sites, base_replacements: renamed_locals.chain(normalize::find_replacements(syntax)).collect() }
    }

    /// Returns the replacements that write each site as literals. A declaration keeps its value in the source.
    pub fn fold(&self, values: &Values) -> Replacements {
        let mut replacements = self.base_replacements.clone();
        for site in &self.sites {
            let value = match site.usage {
                Usage::Declaration => &self.graph.get_nodes()[site.node].value,
                Usage::Runtime | Usage::Required => values.get(site.node),
            };
            let keeps_name = value.ty.is_aggregate()
                && (!value.ty.is_abstract() || value.components.len() > MAX_COPIED_COMPONENTS)
                && (!self.graph.is_dynamic(site.node)
                    || value.components == self.graph.get_nodes()[site.node].value.components);
            match site.form {
                Form::Literal => {}
                Form::Name if keeps_name => {}
                // No site refers to this declaration by name, so its value is arbitrary.
                _ if value.ty.is_builtin_result() => site.insert_replacement("0", &mut replacements),
                _ => site.insert_replacement(&value.format_as_wgsl(), &mut replacements),
            }
        }
        replacements
    }

    /// Returns all of `syntax` with its sites folded, using the default value of every input.
    pub fn fold_text<'a>(&self, syntax: &'a Syntax) -> LinkedSource<'a> {
        let mut source = create_linked_source(syntax);
        source.push_user_tokens(0..syntax.tokens.len(), &self.fold(&self.graph.evaluate(|_| None)));
        source
    }

    /// Returns the index of the site that contains the range `bytes` of the user's source.
    pub fn find_site(&self, syntax: &Syntax, bytes: Range<usize>) -> Option<usize> {
        let index = self.sites.partition_point(|site| syntax.get_token_span(site.tokens.start).start <= bytes.start);
        index.checked_sub(1).filter(|&index| bytes.end <= syntax.get_span(self.sites[index].tokens.clone()).end)
    }
}
