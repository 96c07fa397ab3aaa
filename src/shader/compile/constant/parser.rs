//! The state of the parser that finds const-expressions. Its methods are in `items` and `expressions`.

use std::collections::HashMap;

use super::{ConstantSite, DataType, Graph, NodeId};
use crate::shader::source::{linked::LinkedSource, scope::Scope, syntax::Syntax};

/// The result of evaluating an expression or a type name.
#[derive(Clone)]
pub(super) enum Term {
    Constant(NodeId),
    Type(DataType),
    /// A const-expression or a type that is left to naga, because it is invalid, needs an extension, or has a size that
    /// depends on an input.
    Unevaluated,
    Runtime,
}

impl Term {
    pub fn into_type(self) -> Option<DataType> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }
}

pub(super) struct Parser<'a> {
    pub syntax: &'a Syntax,
    pub scope: &'a Scope,
    pub graph: Graph,
    pub sites: Vec<ConstantSite>,
    /// The term of each `const`, `override`, `alias` and `struct` parsed so far, by the token of its name.
    pub declarations: HashMap<usize, Term>,
    /// The index of the next token.
    pub position: usize,
    /// Whether the current statement or item needs const-expressions.
    pub is_constant_required: bool,
    /// The recursion depth of the expression parser.
    pub depth: usize,
    /// The index of each input, by the token of its name.
    pub inputs: HashMap<usize, usize>,
    /// Provides the linked name of each struct.
    pub source: LinkedSource<'a>,
    pub visited_items: Vec<bool>,
}
