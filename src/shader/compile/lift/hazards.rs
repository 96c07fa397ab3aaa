//! The operations whose result depends on whether a driver knows their operands at compile time.
//!
//! A driver rewrites `pow(x, 2.0)` as `x * x` and `x * 0.0` as `0.0`, whereas at run time both may give NaN. It also
//! folds constants at a higher precision than it computes at run time. The sites that such an operation depends on stay
//! baked while their values make a difference, so that any driver gives the same result as for a literal. `propagation`
//! finds the operations.

use std::collections::BTreeSet;

use crate::shader::compile::constant::{Graph, NodeId, Operation, Values};

/// A rounding depends on precision when its operand is this close to the threshold, relative to its magnitude.
const ROUNDING_TOLERANCE: f64 = 1e-5;

/// An index into [`Hazards::folds`]. A fold comes after its operands.
pub(super) type FoldId = usize;

/// The class of error between a value that is computed at run time and the folded one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precision {
    #[default]
    Exact,
    /// Sums and products, which may be fused, or folded in 64 bits.
    Rounded,
    /// A division, which a GPU computes through an approximate reciprocal.
    Divided,
    /// A transcendental function, whose error a hash function amplifies.
    Approximate,
}

/// A value that a driver can compute at compile time once every site is baked.
#[derive(Debug, Default)]
pub(super) struct Fold {
    /// The index of its site, if it is a liftable site itself.
    pub site: Option<usize>,
    /// The node of its value, once that has been added to the graph.
    pub node: Option<NodeId>,
    /// The operation that computes it from `operands`, if that is known and `node` is not set yet.
    pub operation: Option<Operation>,
    pub operands: Vec<FoldId>,
    pub precision: Precision,
    pub is_float: bool,
    /// Whether it depends on a `site`.
    pub is_liftable: bool,
}

/// The condition under which a hazard is active. It is met if any component of the nodes meets it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Condition {
    Always,
    Zero(NodeId),
    ZeroOrOne(NodeId),
    /// Close to an integer, or to the midpoint between two integers.
    NearMultipleOfHalf(NodeId),
    NearlyEqual(NodeId, NodeId),
}

impl Condition {
    fn is_met(self, values: &Values) -> bool {
        let has_component =
            |node, predicate: fn(f64) -> bool| values.get(node).components.iter().any(|n| predicate(n.to_f64()));
        match self {
            Self::Always => true,
            Self::Zero(node) => has_component(node, |x| x == 0.0),
            Self::ZeroOrOne(node) => has_component(node, |x| x == 0.0 || x == 1.0),
            Self::NearMultipleOfHalf(node) => has_component(node, |x| is_near(2.0 * x, (2.0 * x).round())),
            Self::NearlyEqual(left, right) => {
                let (left, right) = (values.get(left), values.get(right));
                let size = left.components.len().max(right.components.len());
                (0..size).any(|index| is_near(left.get_splatted(index).to_f64(), right.get_splatted(index).to_f64()))
            }
        }
    }
}

fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= ROUNDING_TOLERANCE * a.abs().max(1.0)
}

#[derive(Debug)]
pub(super) struct Hazard {
    /// The sites that this fold depends on are baked while the hazard is active.
    pub fold: FoldId,
    pub condition: Condition,
    /// Whether the operation is a rounding or a comparison.
    pub is_rounding: bool,
}

#[derive(Debug, Default)]
pub(super) struct Hazards {
    pub folds: Vec<Fold>,
    pub hazards: Vec<Hazard>,
}

impl Hazards {
    /// Adds the value of fold `id` to `graph`. Returns `None` if it is unknown, as for a loop counter.
    pub fn evaluate_fold(&mut self, id: FoldId, graph: &mut Graph) -> Option<NodeId> {
        if let Some(operation) = self.folds[id].operation.take() {
            let operands =
                self.folds[id].operands.clone().into_iter().map(|operand| self.evaluate_fold(operand, graph));
            let operands = operands.collect::<Option<_>>()?;
            self.folds[id].node = graph.add_operation(operation, operands);
        }
        self.folds[id].node
    }

    /// Returns the sites that must be baked for `values`.
    pub fn find_active_sites(&self, values: &Values, only_roundings: bool) -> BTreeSet<usize> {
        let hazards = self.hazards.iter().filter(|hazard| hazard.is_rounding || !only_roundings);
        let mut pending: Vec<_> =
            hazards.filter(|hazard| hazard.condition.is_met(values)).map(|hazard| hazard.fold).collect();
        let (mut sites, mut is_visited) = (BTreeSet::new(), vec![false; self.folds.len()]);
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_visited[id], true) {
                sites.extend(self.folds[id].site);
                pending.extend(&self.folds[id].operands);
            }
        }
        sites
    }
}
