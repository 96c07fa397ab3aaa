//! Collapses nested translations, rotations and scalings of a point into one linear combination for each coordinate.

use std::collections::{BTreeMap, HashMap};

use naga::{BinaryOperator, ScalarKind};

use super::{
    arithmetic::Operation,
    graph::{Graph, NodeId},
};

/// A sum of varying nodes, each with a coefficient, and a constant term. Only the former vary.
#[derive(Clone)]
struct LinearForm {
    coefficients: BTreeMap<NodeId, NodeId>,
    constant: NodeId,
}

pub(super) struct Linearizer {
    forms: HashMap<NodeId, LinearForm>,
    zero: NodeId,
    one: NodeId,
}

impl Linearizer {
    /// `variables` are not expanded.
    pub fn new(graph: &mut Graph, variables: &[NodeId]) -> Self {
        let [zero, one] = [0.0, 1.0].map(|value| graph.add_fixed_literal(ScalarKind::Float, value));
        let create_form = |&id: &NodeId| (id, LinearForm { coefficients: BTreeMap::from([(id, one)]), constant: zero });
        Self { forms: variables.iter().map(create_form).collect(), zero, one }
    }

    /// Returns a node with the value of `id`, and the varying nodes of which it is a linear combination.
    pub fn collapse_node(&mut self, graph: &mut Graph, id: NodeId) -> (NodeId, Vec<NodeId>) {
        let LinearForm { coefficients, constant } = self.get_form(graph, id);
        let sum = coefficients.iter().fold(self.zero, |sum, (&variable, &coefficient)| {
            let term = graph.add_product(coefficient, variable);
            graph.add_sum(sum, term)
        });
        // As a node of its own, the constant is a parameter whatever its sign, so that all translations share a kind.
        let constant = graph.add_operation(Operation::Convert, ScalarKind::Float, vec![constant]);
        (graph.add_sum(sum, constant), coefficients.into_keys().collect())
    }

    fn get_form(&mut self, graph: &mut Graph, id: NodeId) -> LinearForm {
        if !graph[id].is_varying() {
            return LinearForm { coefficients: BTreeMap::new(), constant: id };
        }
        if !self.forms.contains_key(&id) {
            let form = self.expand_operation(graph, id).filter(|form| {
                // A coefficient that amplifies rounding errors is varying.
                form.coefficients.values().chain([&form.constant]).all(|&factor| !graph[factor].is_varying())
            });
            let variable = LinearForm { coefficients: BTreeMap::from([(id, self.one)]), constant: self.zero };
            self.forms.insert(id, form.unwrap_or(variable));
        }
        self.forms[&id].clone()
    }

    fn expand_operation(&mut self, graph: &mut Graph, id: NodeId) -> Option<LinearForm> {
        use BinaryOperator as B;
        if let Some(result) = graph.get_inlined_result(id) {
            // A call that is not linear stays a call.
            let body = graph.get_call_site(id)?.body.clone();
            return Some(self.get_form(graph, result))
                .filter(|form| !form.coefficients.keys().any(|id| body.contains(id)));
        }
        let node = Some(graph[id].clone()).filter(|node| node.kind == ScalarKind::Float)?;
        let minus_one = graph.add_negation(self.one);
        match (node.operation, &node.operands[..]) {
            (Operation::Negate, &[operand]) => Some(self.scale_form(graph, operand, minus_one)),
            (Operation::Binary(operator @ (B::Add | B::Subtract)), &[left, right]) => {
                let mut sum = self.get_form(graph, left);
                let addend = self.scale_form(graph, right, if operator == B::Add { self.one } else { minus_one });
                for (variable, coefficient) in addend.coefficients {
                    let total = sum.coefficients.entry(variable).or_insert(self.zero);
                    *total = graph.add_sum(*total, coefficient);
                }
                sum.constant = graph.add_sum(sum.constant, addend.constant);
                Some(sum)
            }
            (Operation::Binary(B::Multiply), &[operand, factor] | &[factor, operand])
                if !graph[factor].is_varying() =>
            {
                Some(self.scale_form(graph, operand, factor))
            }
            (Operation::Binary(B::Divide), &[operand, divisor]) if !graph[divisor].is_varying() => {
                let factor = graph.add_binary(B::Divide, self.one, divisor);
                Some(self.scale_form(graph, operand, factor))
            }
            _ => None,
        }
    }

    fn scale_form(&mut self, graph: &mut Graph, id: NodeId, factor: NodeId) -> LinearForm {
        let mut form = self.get_form(graph, id);
        let has_constant = !graph.is_fixed_literal(form.constant, 0.0);
        for coefficient in form.coefficients.values_mut().chain(has_constant.then_some(&mut form.constant)) {
            *coefficient = graph.add_product(factor, *coefficient);
        }
        form
    }
}
