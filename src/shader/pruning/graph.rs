//! The value of `scene` as a graph of scalar operations, with its calls inlined and its loops unrolled.

use std::{
    collections::BTreeSet,
    ops::{Index, Range},
};

use naga::{BinaryOperator, MathFunction, ScalarKind};

use super::arithmetic::{self, Number, Operation};

/// The CPU computes a float only while a driver's result is within this tolerance, relative to `max(1, |value|)`.
const MAX_UNIFORM_ERROR: f64 = 1e-4;

/// An index into [`Graph::nodes`]. A node comes after its operands.
pub(super) type NodeId = usize;

/// The nodes of the coordinates of the point, which every graph starts with.
pub(super) const POINT: [NodeId; 3] = [0, 1, 2];

/// How often a value changes, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variability {
    Constant,
    Slider,
    Frame,
    /// Only the shader can compute it: it depends on the point, or amplifies rounding errors as a float hash does.
    Varying,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub operation: Operation,
    pub kind: ScalarKind,
    pub operands: Vec<NodeId>,
    pub variability: Variability,
    /// The value with the uniforms of the analysis, unless it is varying.
    pub value: f64,
    /// An estimate of how far a driver's result can be from `value`.
    error: f64,
}

impl Node {
    pub fn is_varying(&self) -> bool {
        self.variability == Variability::Varying
    }
}

/// The WGSL types of a function whose parameters and result are scalars, vectors or matrices.
#[derive(Clone, Debug)]
pub(super) struct Signature {
    /// The name and the component count of each parameter's type.
    pub parameters: Vec<(String, usize)>,
    pub returns_vector: bool,
}

/// One executed call in the user's code.
#[derive(Clone, Debug)]
pub(super) struct CallSite {
    pub function_name: String,
    pub is_library: bool,
    /// `None` if generated code can't call the function.
    pub signature: Option<Signature>,
    /// The nodes that the function's body added.
    pub body: Range<NodeId>,
    /// The components of the result, or nothing if the body could not be interpreted.
    pub results: Vec<NodeId>,
    pub span: naga::Span,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub call_sites: Vec<CallSite>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub fn add_source(&mut self, operation: Operation, number: Number, variability: Variability) -> NodeId {
        let Number { kind, value } = number;
        self.push_node(Node { operation, kind, operands: Vec::new(), variability, value, error: 0.0 })
    }

    pub fn add_coordinate(&mut self, axis: u8) -> NodeId {
        self.add_varying(Operation::Coordinate(axis), ScalarKind::Float, Vec::new())
    }

    pub fn add_fixed_literal(&mut self, kind: ScalarKind, value: f64) -> NodeId {
        self.add_source(Operation::FixedLiteral, Number { kind, value }, Variability::Constant)
    }

    pub fn add_varying(&mut self, operation: Operation, kind: ScalarKind, operands: Vec<NodeId>) -> NodeId {
        self.push_node(Node { operation, kind, operands, variability: Variability::Varying, value: 0.0, error: 0.0 })
    }

    /// Adds an operation that [`arithmetic::evaluate_operation`] supports.
    pub fn add_operation(&mut self, operation: Operation, kind: ScalarKind, operands: Vec<NodeId>) -> NodeId {
        let variability = operands.iter().map(|&id| self[id].variability).max().unwrap_or(Variability::Constant);
        if variability == Variability::Varying {
            return self.add_varying(operation, kind, operands);
        }
        let numbers: Vec<_> = operands.iter().map(|&id| self.get_number(id)).collect();
        let errors: Vec<_> = operands.iter().map(|&id| self.get_operand_error(operation, id)).collect();
        let value = arithmetic::evaluate_operation(operation, kind, &numbers).unwrap_or(f64::NAN);
        let error = arithmetic::estimate_error(operation, Number { kind, value }, &numbers, &errors);
        let tolerance = if kind == ScalarKind::Float { MAX_UNIFORM_ERROR * value.abs().max(1.0) } else { 0.0 };
        if error > tolerance {
            let operands = operands.into_iter().map(|id| self.copy_as_varying(id, 0)).collect();
            return self.add_varying(operation, kind, operands);
        }
        self.push_node(Node { operation, kind, operands, variability, value, error })
    }

    pub fn add_binary(&mut self, operator: BinaryOperator, left: NodeId, right: NodeId) -> NodeId {
        use BinaryOperator as B;
        let is_comparison =
            matches!(operator, B::Equal | B::NotEqual | B::Less | B::LessEqual | B::Greater | B::GreaterEqual);
        let kind = if is_comparison { ScalarKind::Bool } else { self[left].kind };
        self.add_operation(Operation::Binary(operator), kind, vec![left, right])
    }

    pub fn add_math(&mut self, function: MathFunction, operands: Vec<NodeId>) -> NodeId {
        self.add_operation(Operation::Math(function), self[operands[0]].kind, operands)
    }

    pub fn add_negation(&mut self, operand: NodeId) -> NodeId {
        match self[operand].operation {
            Operation::Negate => self[operand].operands[0],
            _ => self.add_operation(Operation::Negate, self[operand].kind, vec![operand]),
        }
    }

    /// Adds a product, unless a factor is the fixed literal 1 or its negation.
    pub fn add_product(&mut self, left: NodeId, right: NodeId) -> NodeId {
        for (factor, other) in [(left, right), (right, left)] {
            if self.is_fixed_literal(factor, 1.0) {
                return other;
            } else if self[factor].operation == Operation::Negate && !self[factor].is_varying() {
                let product = self.add_product(self[factor].operands[0], other);
                return self.add_negation(product);
            }
        }
        self.add_binary(BinaryOperator::Multiply, left, right)
    }

    /// Adds a sum, unless a term is the fixed literal 0.
    pub fn add_sum(&mut self, left: NodeId, right: NodeId) -> NodeId {
        match [left, right].map(|term| self.is_fixed_literal(term, 0.0)) {
            [true, _] => right,
            [_, true] => left,
            _ => self.add_binary(BinaryOperator::Add, left, right),
        }
    }

    /// Adds a selection, or the minimum or maximum if `condition` compares the two alternatives.
    pub fn add_selection(&mut self, rejected: NodeId, accepted: NodeId, condition: NodeId) -> NodeId {
        use BinaryOperator as B;
        if rejected == accepted {
            return accepted;
        }
        let ascending_operands = match (self[condition].operation, &self[condition].operands[..]) {
            (Operation::Binary(B::Less | B::LessEqual), &[left, right]) => Some([left, right]),
            (Operation::Binary(B::Greater | B::GreaterEqual), &[left, right]) => Some([right, left]),
            _ => None,
        };
        if ascending_operands == Some([accepted, rejected]) {
            self.add_math(MathFunction::Min, vec![rejected, accepted])
        } else if ascending_operands == Some([rejected, accepted]) {
            self.add_math(MathFunction::Max, vec![rejected, accepted])
        } else {
            self.add_operation(Operation::Select, self[accepted].kind, vec![rejected, accepted, condition])
        }
    }

    pub fn is_fixed_literal(&self, id: NodeId, value: f64) -> bool {
        self[id].operation == Operation::FixedLiteral && self[id].value == value
    }

    pub fn get_number(&self, id: NodeId) -> Number {
        Number { kind: self[id].kind, value: self[id].value }
    }

    pub fn get_call_site(&self, id: NodeId) -> Option<&CallSite> {
        let Operation::Call { site, .. } = self[id].operation else { return None };
        Some(&self.call_sites[site as usize])
    }

    /// Returns the node that computes the call result `id` inside the function, if that was interpreted.
    pub fn get_inlined_result(&self, id: NodeId) -> Option<NodeId> {
        let Operation::Call { site, component } = self[id].operation else { return None };
        self.call_sites[site as usize].results.get(component as usize).copied()
    }

    /// Returns the value of every node that is not varying, given the uniform `words`.
    pub fn evaluate_uniforms(&self, words: &[u32]) -> Vec<f64> {
        let (mut values, mut numbers) = (Vec::with_capacity(self.nodes.len()), Vec::new());
        for node in &self.nodes {
            let value = match (node.variability, node.operation) {
                (Variability::Constant | Variability::Varying, _) => node.value,
                (_, Operation::UniformWord(index)) => f64::from(words.get(index as usize).copied().unwrap_or(0)),
                (_, operation) => {
                    numbers.clear();
                    numbers.extend(node.operands.iter().map(|&id| Number { kind: self[id].kind, value: values[id] }));
                    arithmetic::evaluate_operation(operation, node.kind, &numbers).unwrap_or(f64::NAN)
                }
            };
            values.push(value);
        }
        values
    }

    /// Lists the indices of the uniform words that `roots` depend on.
    pub fn list_uniform_words(&self, roots: Vec<NodeId>) -> Vec<usize> {
        let (mut pending, mut indices) = (BTreeSet::from_iter(roots), Vec::new());
        // Operands have lower indices, so each node is taken once.
        while let Some(id) = pending.pop_last() {
            if let Operation::UniformWord(index) = self[id].operation {
                indices.push(index as usize);
            }
            pending.extend(self[id].operands.iter().filter(|&&id| self[id].variability > Variability::Constant));
        }
        indices
    }

    /// A driver may fuse a product with the sum that uses it, and then does not round the product.
    fn get_operand_error(&self, operation: Operation, id: NodeId) -> f64 {
        let node = &self[id];
        let may_be_fused = matches!(operation, Operation::Binary(BinaryOperator::Add | BinaryOperator::Subtract))
            && (node.operation, node.kind) == (Operation::Binary(BinaryOperator::Multiply), ScalarKind::Float)
            && self[node.operands[0]].value * self[node.operands[1]].value != node.value;
        node.error.max(if may_be_fused { f64::from(f32::EPSILON) * node.value.abs() } else { 0.0 })
    }

    /// Makes the shader compute the inexact operations that lead to `id`, so that it rounds as the source does.
    fn copy_as_varying(&mut self, id: NodeId, depth: usize) -> NodeId {
        const MAX_DEPTH: usize = 12;
        let Node { operation, kind, ref operands, error, .. } = self[id];
        let is_product = operation == Operation::Binary(BinaryOperator::Multiply) && kind == ScalarKind::Float;
        if (error == 0.0 && !is_product) || self[id].is_varying() || depth == MAX_DEPTH {
            return id;
        }
        let operands = operands.clone().into_iter().map(|operand| self.copy_as_varying(operand, depth + 1)).collect();
        self.add_varying(operation, kind, operands)
    }

    fn push_node(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}
