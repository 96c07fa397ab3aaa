//! The const-expressions of a text as a graph of operations, which is evaluated again when a control changes.

use super::{Constant, DataType, Evaluator, Number, Operation};

/// The limit on the total component count of all values in a graph. Expressions beyond it are left to naga.
const MAX_COMPONENTS: usize = 1 << 22;

/// An index into a [`Graph`]. A node comes after its operands.
pub type NodeId = usize;

#[derive(Debug)]
pub struct Node {
    pub operation: Operation,
    pub operands: Vec<NodeId>,
    /// The value when every input has its default.
    pub value: Constant,
    /// The index into `Graph::dynamic_nodes`, if this node depends on an input.
    dynamic_index: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    dynamic_nodes: Vec<NodeId>,
    component_count: usize,
}

/// The value of each node for given input values.
pub struct Values<'a> {
    graph: &'a Graph,
    dynamic_values: Vec<Constant>,
}

impl Values<'_> {
    pub fn get(&self, id: NodeId) -> &Constant {
        let node = &self.graph.nodes[id];
        node.dynamic_index.map_or(&node.value, |index| &self.dynamic_values[index])
    }
}

impl Graph {
    pub fn get_nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn get_type(&self, id: NodeId) -> &DataType {
        &self.nodes[id].value.ty
    }

    /// Whether a node depends on an input.
    pub fn is_dynamic(&self, id: NodeId) -> bool {
        self.nodes[id].dynamic_index.is_some()
    }

    /// Returns the node from which `id` was converted automatically, or else `id`.
    pub fn skip_conversions(&self, mut id: NodeId) -> NodeId {
        while let Operation::Convert(_) = self.nodes[id].operation {
            id = self.nodes[id].operands[0];
        }
        id
    }

    pub fn add_literal(&mut self, value: Constant) -> NodeId {
        self.push_node(Operation::Literal, Vec::new(), value)
    }

    /// Adds input number `index`, with the type and the default value of the node `initializer`.
    pub fn add_input(&mut self, index: usize, initializer: NodeId) -> NodeId {
        self.push_node(Operation::Input(index), Vec::new(), self.nodes[initializer].value.clone())
    }

    /// Returns `None` unless `operation` is a valid const-expression when every input has its default.
    pub fn add_operation(&mut self, operation: Operation, operands: Vec<NodeId>) -> Option<NodeId> {
        let values: Vec<_> = operands.iter().map(|&id| &self.nodes[id].value).collect();
        let added_component_count = match &operation {
            Operation::Construct(ty) => ty.count_components(),
            Operation::Infer(_) | Operation::Convert(_) => values.iter().map(|value| value.components.len()).sum(),
            _ => 0,
        };
        if self.component_count.saturating_add(added_component_count) > MAX_COMPONENTS {
            return None;
        }
        let evaluator = Evaluator::default();
        let value = evaluator.evaluate(&operation, &values).filter(|_| !evaluator.has_range_error())?;
        Some(self.push_node(operation, operands, value))
    }

    /// Applies an automatic conversion.
    pub fn add_conversion(&mut self, id: NodeId, target: DataType) -> Option<NodeId> {
        if *self.get_type(id) == target { Some(id) } else { self.add_operation(Operation::Convert(target), vec![id]) }
    }

    fn push_node(&mut self, operation: Operation, operands: Vec<NodeId>, value: Constant) -> NodeId {
        let id = self.nodes.len();
        let is_dynamic = matches!(operation, Operation::Input(_)) || operands.iter().any(|&id| self.is_dynamic(id));
        let dynamic_index = is_dynamic.then_some(self.dynamic_nodes.len());
        self.dynamic_nodes.extend(is_dynamic.then_some(id));
        self.component_count += value.components.len();
        self.nodes.push(Node { operation, operands, value, dynamic_index });
        id
    }

    /// `get_input` returns the components of an input, or `None` for its default. An operation that is out of range for
    /// these values gives its run-time result, such as an infinity. This function is not recursive, so it needs no
    /// large stack.
    pub fn evaluate(&self, get_input: impl Fn(usize) -> Option<Vec<f64>>) -> Values<'_> {
        let evaluator = Evaluator::default();
        let mut values = Values { graph: self, dynamic_values: Vec::with_capacity(self.dynamic_nodes.len()) };
        for node in self.dynamic_nodes.iter().map(|&id| &self.nodes[id]) {
            let value = if let Operation::Input(index) = node.operation {
                let components = get_input(index).filter(|components| components.len() == node.value.components.len());
                components.zip(node.value.ty.get_element()).map(|(components, element)| {
                    let convert_float = |float| match element.is_float() {
                        true => Number::Float(evaluator.round_float(float, element)),
                        false => Number::Integer(float as i64),
                    };
                    Constant::new(node.value.ty.clone(), components.into_iter().map(convert_float))
                })
            } else {
                let operands: Vec<_> = node.operands.iter().map(|&id| values.get(id)).collect();
                evaluator.evaluate(&node.operation, &operands)
            };
            values.dynamic_values.push(value.unwrap_or_else(|| node.value.clone()));
        }
        values
    }

    /// For each node, whether it or one of its operands at any depth satisfies `predicate`.
    pub fn mark_dependents(&self, predicate: impl Fn(NodeId, &Node) -> bool) -> Vec<bool> {
        let mut is_marked = Vec::with_capacity(self.nodes.len());
        for (id, node) in self.nodes.iter().enumerate() {
            is_marked.push(predicate(id, node) || node.operands.iter().any(|&operand| is_marked[operand]));
        }
        is_marked
    }

    /// For each node, whether it depends on one of the first `integral_count` inputs.
    pub fn mark_integral_dependents(&self, integral_count: usize) -> Vec<bool> {
        self.mark_dependents(|_, node| matches!(node.operation, Operation::Input(input) if input < integral_count))
    }

    /// For each node, whether it is in `roots`, or an operand of one of them at any depth.
    pub fn mark_dependencies(&self, roots: impl Iterator<Item = NodeId>) -> Vec<bool> {
        let mut is_marked = vec![false; self.nodes.len()];
        roots.for_each(|id| is_marked[id] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_marked[id] {
                node.operands.iter().for_each(|&operand| is_marked[operand] = true);
            }
        }
        is_marked
    }
}
