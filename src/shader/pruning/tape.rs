//! Evaluates the [`Bounds`] of a graph node over eight boxes at once.

use std::{collections::HashMap, f32::consts::FRAC_PI_2};

use naga::{BinaryOperator, MathFunction, ScalarKind};

use super::{
    arithmetic::Operation,
    bounds::{Bounds, Interval},
    functions,
    graph::{Graph, NodeId},
    lanes::Lanes,
};

/// Registers 0 to 2 hold the point, and the next two the results of subtrees.
pub(super) const INPUT_COUNT: usize = 5;

/// The assumed cost of a function that could not be interpreted, which usually has a loop.
const OPAQUE_CALL_COST: usize = 400;

#[derive(Clone, Copy, Debug)]
enum Operand {
    Register(u32),
    /// An index into [`Parameters::nodes`].
    Parameter(u32),
}

#[derive(Debug)]
struct Step {
    operation: Operation,
    kind: ScalarKind,
    operands: Vec<Operand>,
    /// Whether both operands are the same value.
    has_equal_operands: bool,
    /// Whether the tape returns the result, or a step that is not linear reads it.
    needs_tightening: bool,
}

/// The nodes that are not varying and that a set of tapes reads.
#[derive(Debug, Default)]
pub(super) struct Parameters {
    pub nodes: Vec<NodeId>,
    indices: HashMap<NodeId, u32>,
}

impl Parameters {
    fn get_or_insert(&mut self, id: NodeId) -> u32 {
        *self.indices.entry(id).or_insert_with(|| {
            self.nodes.push(id);
            self.nodes.len() as u32 - 1
        })
    }
}

/// The operations that compute one node. Each step writes a register of its own, after the inputs.
#[derive(Debug)]
pub(super) struct Tape {
    steps: Vec<Step>,
    result: Operand,
}

impl Tape {
    /// The caller puts the bounds of `domain` and then of `subtrees` in the registers. The rest of the point is unbounded.
    pub fn new(
        graph: &Graph,
        root: NodeId,
        domain: [NodeId; 3],
        subtrees: &[NodeId],
        parameters: &mut Parameters,
    ) -> Self {
        let registers = domain
            .iter()
            .chain(subtrees)
            .copied()
            .zip((0..INPUT_COUNT as u32).map(Operand::Register).cycle())
            .collect();
        let mut builder = TapeBuilder { graph, parameters, registers, steps: Vec::new() };
        let result = builder.add_node(root);
        builder.require_tightening(result);
        Self { result, steps: builder.steps }
    }

    pub fn get_step_count(&self) -> usize {
        self.steps.len()
    }

    /// Estimates the number of arithmetic instructions that a driver needs for the tape.
    pub fn estimate_cost(&self) -> usize {
        use MathFunction as M;
        let estimate_step_cost = |step: &Step| match step.operation {
            Operation::Call { .. } => OPAQUE_CALL_COST,
            Operation::Math(M::Length) => 8,
            Operation::Math(M::Abs | M::Min | M::Max | M::Floor | M::Round | M::Fract | M::Mix) => 1,
            Operation::Math(M::Sqrt) | Operation::Binary(BinaryOperator::Divide) => 3,
            Operation::Math(_) => 20,
            _ => 1,
        };
        self.steps.iter().map(estimate_step_cost).sum()
    }

    /// Lists the indices into [`Parameters::nodes`] that the tape reads.
    pub fn list_parameters(&self) -> impl Iterator<Item = usize> {
        let operands = self.steps.iter().flat_map(|step| &step.operands).chain([&self.result]);
        operands
            .filter_map(|operand| if let Operand::Parameter(index) = operand { Some(*index as usize) } else { None })
    }

    /// `registers` starts with the [`INPUT_COUNT`] inputs. `parameters` has the bounds of [`Parameters::nodes`].
    pub fn evaluate_bounds(&self, registers: &mut Vec<Bounds>, parameters: &[Interval]) -> Bounds {
        registers.resize(registers.len().max(INPUT_COUNT + self.steps.len()), Bounds::UNBOUNDED);
        for (index, step) in self.steps.iter().enumerate() {
            let bounds = step.evaluate_bounds(registers, parameters);
            registers[INPUT_COUNT + index] = if step.needs_tightening { bounds.tighten() } else { bounds };
        }
        self.result.read_bounds(registers, parameters)
    }
}

struct TapeBuilder<'a> {
    graph: &'a Graph,
    parameters: &'a mut Parameters,
    registers: HashMap<NodeId, Operand>,
    steps: Vec<Step>,
}

impl TapeBuilder<'_> {
    fn require_tightening(&mut self, operand: Operand) {
        if let Operand::Register(register) = operand
            && let Some(index) = (register as usize).checked_sub(INPUT_COUNT)
        {
            self.steps[index].needs_tightening = true;
        }
    }

    fn add_node(&mut self, id: NodeId) -> Operand {
        let node = &self.graph[id];
        if let Some(&operand) = self.registers.get(&id) {
            return operand;
        } else if let Some(result) = self.graph.get_inlined_result(id) {
            return self.add_node(result);
        }
        let operands = match node.operation {
            _ if !node.is_varying() => return Operand::Parameter(self.parameters.get_or_insert(id)),
            Operation::Call { .. } => Vec::new(),
            _ => node.operands.iter().map(|&operand| self.add_node(operand)).collect(),
        };
        let is_linear = node.kind == ScalarKind::Float
            && match node.operation {
                Operation::Negate | Operation::Binary(BinaryOperator::Add | BinaryOperator::Subtract) => true,
                Operation::Binary(BinaryOperator::Multiply) => {
                    node.operands.iter().any(|&id| !self.graph[id].is_varying())
                }
                _ => false,
            };
        operands.iter().filter(|_| !is_linear).for_each(|&operand| self.require_tightening(operand));
        let has_equal_operands = matches!(node.operands[..], [left, right] if left == right);
        let register = Operand::Register((INPUT_COUNT + self.steps.len()) as u32);
        self.steps.push(Step {
            operation: node.operation,
            kind: node.kind,
            operands,
            has_equal_operands,
            needs_tightening: false,
        });
        self.registers.insert(id, register);
        register
    }
}

impl Operand {
    #[inline(always)]
    fn read_bounds(self, registers: &[Bounds], parameters: &[Interval]) -> Bounds {
        match self {
            Self::Register(index) => registers[index as usize],
            Self::Parameter(index) => Bounds::from_interval(parameters[index as usize]),
        }
    }

    fn get_exact_value(self, parameters: &[Interval]) -> Option<f32> {
        let Self::Parameter(index) = self else { return None };
        Some(parameters[index as usize]).filter(|range| range.low == range.high).map(|range| range.low)
    }
}

impl Step {
    #[inline(always)]
    fn evaluate_bounds(&self, registers: &[Bounds], parameters: &[Interval]) -> Bounds {
        use BinaryOperator as B;
        use MathFunction as M;
        // A closure would not be inlined, and its result would be copied through memory.
        macro_rules! read {
            ($index:expr) => {
                &self.operands[$index].read_bounds(registers, parameters)
            };
        }
        let get_exact_value = |index: usize| self.operands[index].get_exact_value(parameters);
        match (self.kind, self.operation) {
            (_, Operation::Call { .. } | Operation::Coordinate(_)) => Bounds::UNBOUNDED,
            (_, Operation::Select) => functions::bound_selection(read!(0), read!(1), read!(2)),
            (ScalarKind::Bool, Operation::Not) => Bounds::from_value(1.0).subtract(read!(0)),
            (ScalarKind::Bool, Operation::Binary(operator)) => functions::bound_predicate(operator, read!(0), read!(1)),
            (ScalarKind::Bool, _) => Bounds::from_range(Lanes::ZERO, Lanes::ONE),
            (ScalarKind::Sint | ScalarKind::Uint, _) => {
                functions::bound_integer(self.operation, self.kind, read!(0), read!(self.operands.len() - 1))
            }
            (_, Operation::Convert) => *read!(0),
            (_, Operation::Negate) => read!(0).negate(),
            (_, Operation::Binary(B::Add)) => read!(0).add(read!(1)),
            (_, Operation::Binary(B::Subtract)) => read!(0).subtract(read!(1)),
            (_, Operation::Binary(B::Multiply)) => match (get_exact_value(0), get_exact_value(1)) {
                (Some(0.0), _) | (_, Some(0.0)) => Bounds::from_value(0.0),
                (Some(factor), _) => read!(1).scale(factor),
                (_, Some(factor)) => read!(0).scale(factor),
                _ if self.has_equal_operands => read!(0).square(),
                _ => read!(0).tighten().multiply(&read!(1).tighten()),
            },
            (_, Operation::Binary(B::Divide)) => match get_exact_value(1).filter(|divisor| divisor.is_normal()) {
                Some(divisor) => read!(0).scale(divisor.recip()),
                None => read!(0).multiply(&read!(1).invert()),
            },
            (_, Operation::Binary(B::Modulo)) => functions::bound_remainder(read!(0), read!(1)),
            (_, Operation::Math(M::Abs)) => read!(0).abs(),
            (_, Operation::Math(M::Min)) => read!(0).min(read!(1)),
            (_, Operation::Math(M::Max)) => read!(0).max(read!(1)),
            (_, Operation::Math(M::Sqrt)) => read!(0).sqrt(),
            (_, Operation::Math(M::Length)) => {
                Bounds::compute_length(self.operands.iter().map(|operand| operand.read_bounds(registers, parameters)))
            }
            (_, Operation::Math(M::Mix)) => functions::bound_mix(read!(0), read!(1), read!(2)),
            (_, Operation::Math(M::Sin)) => read!(0).compute_sine(0.0),
            (_, Operation::Math(M::Cos)) => read!(0).compute_sine(FRAC_PI_2),
            (_, Operation::Math(M::Fract)) => functions::bound_fraction(read!(0)),
            (_, Operation::Math(M::Pow)) => functions::bound_power(read!(0), read!(1)),
            (_, Operation::Math(M::Atan2)) => functions::bound_angle(read!(0), read!(1)),
            (_, Operation::Math(function)) => functions::bound_monotonic(function, read!(0)),
            _ => Bounds::UNBOUNDED,
        }
    }
}
