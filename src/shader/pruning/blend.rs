//! Recognizes unions, intersections, subtractions and their smooth forms by what they compute, not by their names.
//!
//! Up to the signs of its operands and its result, each is a function `f(a, b)` with two properties. It commutes with
//! an offset: `f(a + c, b + c) = f(a, b) + c`. And it equals `min(a, b)` where `a` and `b` differ by some reach or more.

use std::collections::HashMap;

use naga::{BinaryOperator, MathFunction, ScalarKind};

use super::{
    arithmetic::Operation,
    bounds::{Bounds, Interval},
    graph::{Graph, NodeId, POINT},
    lanes::{LANE_COUNT, Lanes},
    tape::{INPUT_COUNT, Parameters, Tape},
    writer::Writer,
};

/// A function with more operations is not examined.
const MAX_OPERATOR_NODES: usize = 64;
/// A result within this distance of the minimum counts as equal to it. It is the rounding error of a distance of 2.
const IDENTITY_TOLERANCE: f32 = 2e-7;
/// The index of the plain minimum among the operators.
pub(super) const MINIMUM_OPERATOR: usize = 0;

/// A smooth or sharp minimum.
#[derive(Debug)]
pub(super) struct BlendOperator {
    /// Assigns `marchpad_blend` from `marchpad_left`, `marchpad_right` and `marchpad_width`.
    pub code: String,
    tape: Tape,
    constants: Vec<Interval>,
}

/// How an operator with a given width deviates from the minimum.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct BlendProfile {
    /// The difference of the operands from which the result is their minimum.
    pub reach: f32,
    /// How far the result can be below the quadratic smooth minimum whose width is `reach`.
    pub undershoot: f32,
    /// How far the result can be above the minimum.
    pub overshoot: f32,
}

/// A node whose value is `result_sign * operator(signs[0] * operands[0], signs[1] * operands[1], width)`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blend {
    pub operator: usize,
    pub operands: [NodeId; 2],
    pub width: Option<NodeId>,
    pub signs: [f64; 2],
    pub result_sign: f64,
}

/// Collects the distinct operators of a graph.
pub(super) struct BlendRecognizer {
    pub operators: Vec<BlendOperator>,
    /// The index of the operator with this code, or `None` if the code is no blend.
    indices: HashMap<String, Option<usize>>,
}

impl BlendRecognizer {
    pub fn new() -> Self {
        let mut graph = create_operator_graph();
        let result = graph.add_math(MathFunction::Min, vec![0, 1]);
        Self { operators: vec![BlendOperator::new(&graph, result)], indices: HashMap::new() }
    }

    /// Returns the blend that the varying node `id` computes: a `min`, a `max`, or the result of a call.
    pub fn recognize_blend(&mut self, graph: &Graph, id: NodeId) -> Option<Blend> {
        let node = Some(&graph[id]).filter(|node| node.kind == ScalarKind::Float)?;
        if let Operation::Math(function @ (MathFunction::Min | MathFunction::Max)) = node.operation {
            let sign = if function == MathFunction::Min { 1.0 } else { -1.0 };
            let operands = [node.operands[0], node.operands[1]];
            return Some(Blend {
                operator: MINIMUM_OPERATOR,
                operands,
                width: None,
                signs: [sign; 2],
                result_sign: sign,
            });
        }
        let result = graph.get_inlined_result(id)?;
        let mut inputs = find_inputs(graph, result, graph.get_call_site(id)?.body.start)?;
        // A distance can be a constant, as the initial value of an accumulator is. It then precedes the width.
        let find_position = |input: NodeId| node.operands.iter().position(|&operand| operand == input);
        inputs.sort_by_key(|&input| (!graph[input].is_varying(), find_position(input).unwrap_or(usize::MAX)));
        let (operands, width) = (*inputs.first_chunk()?, inputs.get(2).copied());
        if width.is_some_and(|width| graph[width].is_varying()) {
            return None;
        }
        [[1.0, 1.0], [-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0]].into_iter().find_map(|signs| {
            let mut operator_graph = create_operator_graph();
            let mut copies: HashMap<_, _> = inputs.iter().copied().zip(0..).collect();
            for index in (0..2).filter(|&index| signs[index] < 0.0) {
                copies.insert(operands[index], operator_graph.add_negation(index));
            }
            let result = copy_node(graph, result, &mut operator_graph, &mut copies)?;
            let result_sign = compute_offset_gain(&operator_graph, result).filter(|gain| gain.abs() == 1.0)?;
            let result = if result_sign < 0.0 { operator_graph.add_negation(result) } else { result };
            let operator = self.find_operator(&operator_graph, result, width.map(|width| graph[width].value as f32))?;
            Some(Blend { operator, operands, width, signs, result_sign })
        })
    }

    fn find_operator(&mut self, graph: &Graph, result: NodeId, width: Option<f32>) -> Option<usize> {
        *self.indices.entry(write_operator(graph, result)).or_insert_with(|| {
            let operator = BlendOperator::new(graph, result);
            // The test uses a typical width, so that the operators do not depend on the value of a slider.
            let profile = operator.compute_profile(0.5).or_else(|| operator.compute_profile(width?))?;
            if width.is_none() && profile == BlendProfile::default() {
                return Some(MINIMUM_OPERATOR);
            }
            self.operators.push(operator);
            Some(self.operators.len() - 1)
        })
    }
}

/// Returns a graph whose nodes 0 to 2 are the operands and the width.
fn create_operator_graph() -> Graph {
    let mut graph = Graph::default();
    (0..3).for_each(|axis| _ = graph.add_coordinate(axis));
    graph
}

fn write_operator(graph: &Graph, result: NodeId) -> String {
    let inputs = |id: NodeId| ["left", "right", "width"].get(id).map(|name| format!("marchpad_{name}"));
    let writer =
        Writer { graph, inputs: &inputs, keeps_call: &|_| false, parameter_prefix: "", inlines_constants: true };
    writer.write_assignments([("marchpad_blend".to_owned(), result)]).text
}

/// Returns the floats from before `body_start` that `result` depends on, if there are at most three.
fn find_inputs(graph: &Graph, result: NodeId, body_start: NodeId) -> Option<Vec<NodeId>> {
    let (mut inputs, mut visited, mut pending) = (Vec::new(), Vec::new(), vec![result]);
    while let Some(id) = pending.pop() {
        if visited.contains(&id) {
            continue;
        }
        visited.push(id);
        if id < body_start {
            inputs.push(id);
        } else if graph.get_call_site(id).is_some() {
            pending.push(graph.get_inlined_result(id)?);
        } else {
            pending.extend(&graph[id].operands);
        }
        if inputs.len() > 3 || visited.len() > MAX_OPERATOR_NODES {
            return None;
        }
    }
    inputs.iter().all(|&id| graph[id].kind == ScalarKind::Float).then_some(inputs)
}

fn copy_node(source: &Graph, id: NodeId, target: &mut Graph, copies: &mut HashMap<NodeId, NodeId>) -> Option<NodeId> {
    if let Some(&copy) = copies.get(&id) {
        return Some(copy);
    }
    let node = &source[id];
    let copy = match node.operation {
        Operation::Literal | Operation::FixedLiteral => target.add_fixed_literal(node.kind, node.value),
        Operation::UniformWord(_) => return None,
        Operation::Call { .. } => copy_node(source, source.get_inlined_result(id)?, target, copies)?,
        Operation::Negate => {
            let operand = copy_node(source, node.operands[0], target, copies)?;
            target.add_negation(operand)
        }
        operation => {
            let operands = node.operands.iter().map(|&operand| copy_node(source, operand, target, copies));
            let operands = operands.collect::<Option<_>>()?;
            target.add_operation(operation, node.kind, operands)
        }
    };
    copies.insert(id, copy);
    Some(copy)
}

/// Returns the factor by which `result` follows an offset that is added to both operands, if there is one.
fn compute_offset_gain(graph: &Graph, result: NodeId) -> Option<f64> {
    use {BinaryOperator as B, MathFunction as M};
    let mut gains: Vec<f64> = vec![1.0, 1.0];
    for node in graph.nodes.iter().skip(2) {
        let operand_gains: Vec<_> = node.operands.iter().map(|&operand| gains[operand]).collect();
        let get_constant = |index: usize| Some(&graph[node.operands[index]]).filter(|operand| !operand.is_varying());
        gains.push(match (node.operation, &operand_gains[..]) {
            _ if operand_gains.iter().all(|&gain| gain == 0.0) => 0.0,
            (Operation::Negate, &[gain]) => -gain,
            (Operation::Binary(B::Add), &[left, right]) => left + right,
            (Operation::Binary(B::Subtract), &[left, right]) => left - right,
            (Operation::Binary(B::Multiply), &[gain, 0.0]) => gain * get_constant(1)?.value,
            (Operation::Binary(B::Multiply), &[0.0, gain]) => gain * get_constant(0)?.value,
            (Operation::Binary(B::Divide), &[gain, 0.0]) => gain / get_constant(1)?.value,
            (Operation::Binary(_), &[left, right]) if node.kind == ScalarKind::Bool && left == right => 0.0,
            (Operation::Math(M::Min | M::Max), &[left, right])
            | (Operation::Math(M::Mix) | Operation::Select, &[left, right, 0.0])
                if left == right =>
            {
                left
            }
            _ => return None,
        });
    }
    Some(gains[result])
}

impl BlendOperator {
    fn new(graph: &Graph, result: NodeId) -> Self {
        let mut parameters = Parameters::default();
        let tape = Tape::new(graph, result, POINT, &[], &mut parameters);
        let constants = parameters.nodes.iter().map(|&id| Interval::from_value(graph[id].value as f32)).collect();
        Self { code: write_operator(graph, result), tape, constants }
    }

    pub fn estimate_cost(&self) -> usize {
        self.tape.estimate_cost()
    }

    /// Returns `None` if the operator has no finite reach with this `width`.
    pub fn compute_profile(&self, width: f32) -> Option<BlendProfile> {
        const PIECE_COUNT: usize = 2 * LANE_COUNT;
        // Returns the first of eight ascending `reaches` beyond which the result is the minimum.
        let find_reach = |reaches: Lanes| {
            let results = self.bound_results(Bounds::from_range(reaches, Lanes::INFINITY).tighten(), width);
            let [first, second] =
                results.map(|result| Lanes::splat(IDENTITY_TOLERANCE).is_at_least(result.get_magnitude()));
            let lane = (first & second).to_bits().trailing_zeros() as usize;
            (lane < LANE_COUNT).then(|| reaches.get_lane(lane))
        };
        let mut reach = find_reach(Lanes::from_fn(|lane| if lane == 0 { 0.0 } else { 8f32.powi(lane as i32 - 4) }))?;
        if reach == 0.0 {
            return Some(BlendProfile::default());
        }
        for step in [8.0, 64.0, 512.0, 4096.0].map(|divisor| reach / divisor) {
            reach = find_reach(Lanes::from_fn(|lane| reach - step * (LANE_COUNT - 1 - lane) as f32))?;
        }
        let mut profile = BlendProfile { reach, ..BlendProfile::default() };
        let radius = 0.5 * reach / PIECE_COUNT as f32;
        for first_piece in (0..PIECE_COUNT).step_by(LANE_COUNT) {
            let centers = Lanes::from_fn(|lane| (2 * (first_piece + lane) + 1) as f32 * radius);
            let difference = Bounds::from_coordinate(0, centers, Lanes::splat(radius));
            let quadratic = Bounds::from_value(reach).subtract(&difference).square().scale(-0.25 / reach);
            for (result, lane) in self
                .bound_results(difference, width)
                .iter()
                .flat_map(|result| std::iter::repeat(result).zip(0..LANE_COUNT))
            {
                profile.undershoot = profile.undershoot.max(-result.compute_min_excesses(&quadratic)[0].get_lane(lane));
                profile.overshoot = profile.overshoot.max(result.high.get_lane(lane));
            }
        }
        (profile.undershoot + profile.overshoot).is_finite().then_some(profile)
    }

    /// Bounds `f(0, difference)` and `f(difference, 0)`.
    fn bound_results(&self, difference: Bounds, width: f32) -> [Bounds; 2] {
        [0, 1].map(|index| {
            let mut registers = vec![Bounds::from_value(0.0); INPUT_COUNT];
            (registers[index], registers[2]) = (difference, Bounds::from_value(width));
            self.tape.evaluate_bounds(&mut registers, &self.constants)
        })
    }
}

impl BlendProfile {
    /// The profile of the operator after its operands and its result are multiplied by `factor`.
    pub fn scale(self, factor: f32) -> Self {
        Self { reach: self.reach * factor, undershoot: self.undershoot * factor, overshoot: self.overshoot * factor }
    }

    /// Bounds the operator's result, given the result of [`Bounds::compute_min_excesses`] for its operands.
    #[inline(always)]
    pub fn bound_result(self, left: &Bounds, right: &Bounds, excesses: [Lanes; 2]) -> Bounds {
        let minimum = left.blend(right, excesses);
        if self.reach == 0.0 {
            return minimum;
        }
        let compute_depth = |difference: Lanes| {
            let overlap = (Lanes::splat(self.reach) - difference.max(Lanes::ZERO)).max(Lanes::ZERO);
            overlap * overlap * (0.25 / self.reach) + Lanes::splat(self.undershoot)
        };
        // The quadratic smooth minimum rises with both operands, so it is least where both are.
        let low = minimum.low - compute_depth((left.low - right.low).abs());
        let result = minimum.widen(compute_depth(excesses[0].max(excesses[1])), Lanes::splat(self.overshoot));
        result.restrict(low, Lanes::INFINITY)
    }
}
