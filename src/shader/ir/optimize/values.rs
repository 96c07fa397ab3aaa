//! Value numbering of the expressions that depend only on constants, uniforms and the entry point's arguments. Such a
//! value is the same throughout a pixel, so it can be computed once, before any loop.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use naga::{Arena, Block, Expression, Handle, Literal, Module, Span, Type, TypeInner};

use super::fold::fold_expression;
use crate::shader::ir::{emit_expression, list_operands};

/// An expression of the [`ValueGraph`].
pub(super) type Node = Handle<Expression>;
/// `None` for a value that can change within a pixel, or that is not tracked.
pub(super) type Value = Option<Node>;

#[derive(Clone, Copy)]
struct NodeFlags {
    /// It reads no input, so the driver folds it.
    is_constant: bool,
    is_computed_in_loop: bool,
}

/// Expressions that are valid in the entry point, each stored once.
#[derive(Default)]
pub(super) struct ValueGraph {
    nodes: Arena<Expression>,
    flags: Vec<NodeFlags>,
    nodes_by_hash: HashMap<u64, Vec<Node>>,
}

impl ValueGraph {
    pub fn get_literal(&self, value: Value) -> Option<Literal> {
        match self.nodes[value?] {
            Expression::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn get_bool(&self, value: Value) -> Option<bool> {
        match self.get_literal(value)? {
            Literal::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_constant(&self, node: Node) -> bool {
        self.flags[node.index()].is_constant
    }

    /// Whether computing `node` before the loops saves work.
    pub fn is_worth_hoisting(&self, node: Node) -> bool {
        self.flags[node.index()].is_computed_in_loop && !self.is_constant(node)
    }

    /// Returns the node of `expression`, whose operands are nodes.
    pub fn intern(&mut self, expression: Expression, is_in_loop: bool) -> Node {
        let folded = fold_expression(&expression, |operand| self.get_literal(Some(operand)));
        let mut expression = folded.map_or(expression, Expression::Literal);
        let mut hasher = DefaultHasher::new();
        std::mem::discriminant(&expression).hash(&mut hasher);
        match expression {
            // The bits tell 0 from -0, which compare equal.
            Expression::Literal(Literal::F32(value)) => value.to_bits().hash(&mut hasher),
            Expression::Literal(Literal::I32(value)) => value.hash(&mut hasher),
            Expression::Literal(Literal::U32(value)) => value.hash(&mut hasher),
            _ => {}
        }
        let is_input = matches!(expression, Expression::GlobalVariable(_) | Expression::FunctionArgument(_));
        let mut flags =
            NodeFlags { is_constant: !is_input, is_computed_in_loop: is_in_loop && is_operation(&expression) };
        for operand in list_operands(&mut expression).into_iter().flatten() {
            operand.hash(&mut hasher);
            flags.is_constant &= self.is_constant(*operand);
            flags.is_computed_in_loop |= is_in_loop && self.is_worth_hoisting(*operand);
        }
        let bucket = self.nodes_by_hash.entry(hasher.finish()).or_default();
        if let Some(&node) = bucket.iter().find(|&&node| self.nodes[node] == expression) {
            self.flags[node.index()].is_computed_in_loop |= flags.is_computed_in_loop;
            return node;
        }
        self.flags.push(flags);
        *bucket.push_mut(self.nodes.append(expression, Span::UNDEFINED))
    }

    pub fn intern_zero(&mut self, module: &Module, ty: Handle<Type>) -> Node {
        let literal = match module.types[ty].inner {
            TypeInner::Scalar(scalar) => Literal::zero(scalar),
            _ => None,
        };
        self.intern(literal.map_or(Expression::ZeroValue(ty), Expression::Literal), false)
    }

    /// Returns the value of the constant expression `handle` of `expressions`.
    pub fn intern_constant(
        &mut self,
        module: &Module,
        expressions: &Arena<Expression>,
        handle: Handle<Expression>,
    ) -> Value {
        let mut expression = expressions[handle].clone();
        match expression {
            Expression::ZeroValue(ty) => return Some(self.intern_zero(module, ty)),
            Expression::Constant(constant) => {
                let init = module.constants[constant].init;
                if matches!(module.types[module.constants[constant].ty].inner, TypeInner::Scalar(_)) {
                    return self.intern_constant(module, &module.global_expressions, init);
                }
            }
            Expression::Literal(_) | Expression::Splat { .. } | Expression::Compose { .. } => {}
            _ => return None,
        }
        for operand in list_operands(&mut expression)? {
            *operand = self.intern_constant(module, expressions, *operand)?;
        }
        Some(self.intern(expression, false))
    }

    /// Computes `roots` in `block` of the entry point, whose arena is `expressions`. Returns their handles in order.
    pub fn emit_nodes(
        &self,
        roots: &[Node],
        expressions: &mut Arena<Expression>,
        block: &mut Block,
    ) -> Vec<Handle<Expression>> {
        let mut is_needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|root| is_needed[root.index()] = true);
        for (node, expression) in self.nodes.iter().rev() {
            if is_needed[node.index()] {
                let mut expression = expression.clone();
                list_operands(&mut expression)
                    .into_iter()
                    .flatten()
                    .for_each(|operand| is_needed[operand.index()] = true);
            }
        }
        let mut handles = HashMap::new();
        for (node, expression) in self.nodes.iter().filter(|(node, _)| is_needed[node.index()]) {
            let mut expression = expression.clone();
            list_operands(&mut expression).into_iter().flatten().for_each(|operand| *operand = handles[operand]);
            handles.insert(node, emit_expression(expressions, block, expression));
        }
        roots.iter().map(|root| handles[root]).collect()
    }
}

/// Whether `expression` is arithmetic, as opposed to a move of values.
pub(super) fn is_operation(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Unary { .. }
            | Expression::Binary { .. }
            | Expression::Select { .. }
            | Expression::Relational { .. }
            | Expression::Math { .. }
            | Expression::As { .. }
    )
}
