//! Prunes a tree for the eight octants of a box, after Lipschitz pruning (Wilhem Barbier and others, 2025).
//!
//! An operand is dropped only where it has no effect on the root, so the pruned tree has the value of the whole one.

use glam::{UVec3, Vec3};

use super::{
    blend::BlendProfile,
    bounds::{Bounds, Interval},
    lanes::{LANE_COUNT, Lanes, Mask},
    tape::{INPUT_COUNT, Tape},
};

/// An operand must be out of reach by this distance, which covers the rounding errors of the CPU and the driver.
const ROUNDING_MARGIN: f32 = 1e-4;
/// The time of both passes over a blend, in steps of a tape.
const BLEND_STEP_COUNT: usize = 6;

/// A node of the tree, with what its bounds need.
#[derive(Clone, Copy)]
pub(super) enum BoundedNode<'a> {
    Shape { tape: &'a Tape, subtree_count: usize },
    Blend { profile: BlendProfile, is_intersection: bool },
}

/// What the upward pass finds for one entry of a list.
struct Entry {
    bounds: Bounds,
    children: [usize; 2],
    /// Where each operand of a blend is out of the other's reach.
    is_out_of_reach: [Mask; 2],
}

/// An entry that the downward pass has yet to visit.
struct Visit {
    entry: usize,
    is_live: Mask,
    /// Whether the parent is an intersection, and the value beyond which the entry has no effect on the root.
    cutoff: Option<(bool, Bounds)>,
}

pub(super) struct OctantPruner<'a> {
    nodes: &'a [BoundedNode<'a>],
    parameters: &'a [Interval],
    registers: Vec<Bounds>,
    entries: Vec<Entry>,
    stack: Vec<usize>,
    visits: Vec<Visit>,
    /// The number of steps of tapes so far.
    pub step_count: usize,
}

/// Returns 0 or 1 for each axis.
pub(super) fn get_octant_offset(octant: usize) -> UVec3 {
    UVec3::new(octant as u32 & 1, octant as u32 >> 1 & 1, octant as u32 >> 2)
}

/// Makes an intersection a union.
#[inline(always)]
fn orient_bounds(bounds: &Bounds, is_intersection: bool) -> Bounds {
    if is_intersection { bounds.negate() } else { *bounds }
}

impl<'a> OctantPruner<'a> {
    pub fn new(nodes: &'a [BoundedNode<'a>], parameters: &'a [Interval]) -> Self {
        let (registers, entries) = (vec![Bounds::UNBOUNDED; INPUT_COUNT], Vec::new());
        Self { nodes, parameters, registers, entries, stack: Vec::new(), visits: Vec::new(), step_count: 0 }
    }

    /// Prunes `list`, a tree in postfix order, for the box from `corner` with `size`. Writes the nodes that remain in any
    /// octant to `live_nodes`, in reverse order, each with a bit for every such octant.
    pub fn prune_list(&mut self, list: &[u16], corner: Vec3, size: Vec3, live_nodes: &mut Vec<(u16, u8)>) {
        // The margin covers the rounding of the shader's cell index.
        let radius = 0.2505 * size + 1e-6 * corner.abs();
        for axis in 0..3 {
            let fraction = Lanes::from_fn(|octant| 0.25 + 0.5 * get_octant_offset(octant)[axis] as f32);
            let center = Lanes::splat(corner[axis]) + fraction * size[axis];
            self.registers[axis] = Bounds::from_coordinate(axis, center, Lanes::splat(radius[axis]));
        }
        self.prune_for_registers(list, live_nodes);
    }

    /// Like [`Self::prune_list`], for any eight boxes. Returns the approximate value of the tree at their centers.
    pub fn prune_for_boxes(
        &mut self,
        list: &[u16],
        centers: [Vec3; LANE_COUNT],
        radii: [Vec3; LANE_COUNT],
        live_nodes: &mut Vec<(u16, u8)>,
    ) -> Lanes {
        for axis in 0..3 {
            let [center, radius] = [centers, radii].map(|vectors| Lanes::from_fn(|lane| vectors[lane][axis]));
            self.registers[axis] = Bounds::from_coordinate(axis, center, radius);
        }
        self.prune_for_registers(list, live_nodes);
        self.entries[list.len() - 1].bounds.form.center
    }

    fn prune_for_registers(&mut self, list: &[u16], live_nodes: &mut Vec<(u16, u8)>) {
        self.entries.clear();
        self.stack.clear();
        list.iter().for_each(|&node| self.push_entry(self.nodes[usize::from(node)]));

        live_nodes.clear();
        self.visits.push(Visit { entry: list.len() - 1, is_live: Mask::ALL, cutoff: None });
        // A preorder walk that takes the second child first gives the reverse of the postfix order.
        while let Some(visit) = self.visits.pop() {
            let octants = self.visit_entry(list, &visit).to_bits();
            live_nodes.extend((octants != 0).then_some((list[visit.entry], octants)));
        }
    }

    fn push_entry(&mut self, node: BoundedNode) {
        let (mut children, mut is_out_of_reach) = ([0; 2], [Mask::NONE; 2]);
        let child_count = if let BoundedNode::Shape { subtree_count, .. } = node { subtree_count } else { 2 };
        children[..child_count].iter_mut().rev().for_each(|child| *child = self.stack.pop().unwrap_or_default());
        let bounds = match node {
            BoundedNode::Shape { tape, .. } => {
                (0..child_count).for_each(|index| self.registers[3 + index] = self.entries[children[index]].bounds);
                self.step_count += tape.get_step_count();
                tape.evaluate_bounds(&mut self.registers, self.parameters)
            }
            BoundedNode::Blend { profile, is_intersection } => {
                self.step_count += BLEND_STEP_COUNT;
                let (first, second) = (&self.entries[children[0]].bounds, &self.entries[children[1]].bounds);
                let (left, right) = (orient_bounds(first, is_intersection), orient_bounds(second, is_intersection));
                let (excesses, reach) =
                    (left.compute_min_excesses(&right), Lanes::splat(profile.reach + ROUNDING_MARGIN));
                is_out_of_reach = [excesses[0].is_greater(reach), excesses[1].is_greater(reach)];
                if is_out_of_reach[1].is_all() {
                    *first
                } else {
                    let blend =
                        orient_bounds(&profile.bound_result(&left, &right, excesses).tighten(), is_intersection);
                    Bounds::select(is_out_of_reach[1], first, &Bounds::select(is_out_of_reach[0], second, &blend))
                }
            }
        };
        self.stack.push(self.entries.len());
        self.entries.push(Entry { bounds, children, is_out_of_reach });
    }

    /// Schedules the live children of an entry, and returns where the entry itself remains.
    fn visit_entry(&mut self, list: &[u16], visit: &Visit) -> Mask {
        let Entry { ref bounds, children, is_out_of_reach } = self.entries[visit.entry];
        let get_node = |entry: usize| self.nodes[usize::from(list[entry])];
        let (profile, is_intersection) = match get_node(visit.entry) {
            BoundedNode::Blend { profile, is_intersection } => (profile, is_intersection),
            BoundedNode::Shape { subtree_count, .. } => {
                let create_visit = |&entry: &usize| Visit { entry, is_live: visit.is_live, cutoff: None };
                self.visits.extend(children[..subtree_count].iter().map(create_visit));
                return visit.is_live;
            }
        };
        let add_margin = |bounds: &Bounds, margin: Lanes| bounds.widen(-margin, margin);
        let cutoff = match visit.cutoff {
            Some((is_parent_intersection, cutoff)) if is_parent_intersection == is_intersection => cutoff,
            _ => add_margin(&orient_bounds(bounds, is_intersection), Lanes::splat(ROUNDING_MARGIN)),
        };
        if (visit.is_live & !is_out_of_reach[1]).to_bits() == 0 {
            self.visits.push(Visit {
                entry: children[0],
                is_live: visit.is_live,
                cutoff: Some((is_intersection, cutoff)),
            });
            return Mask::NONE;
        }
        let operands = [0, 1].map(|index| orient_bounds(&self.entries[children[index]].bounds, is_intersection));
        let (reach, undershoot) = (Lanes::splat(profile.reach), Lanes::splat(profile.undershoot));
        let excesses = [0, 1].map(|index| operands[index].compute_min_excesses(&cutoff)[0] - undershoot);
        let drops_second = is_out_of_reach[1] | (!is_out_of_reach[0] & excesses[1].is_greater(reach));
        let drops_first = !drops_second & (is_out_of_reach[0] | excesses[0].is_greater(reach));
        let is_blended = !(drops_first | drops_second);
        let is_leaf = |index: usize| matches!(get_node(children[index]), BoundedNode::Shape { subtree_count: 0, .. });
        for (index, is_dropped) in [drops_first, drops_second].into_iter().enumerate() {
            let (is_live, sibling) = (visit.is_live & !is_dropped, 1 - index);
            if is_live.to_bits() == 0 {
                continue;
            }
            let child_cutoff = (!is_leaf(index)).then(|| {
                // A sibling that is never approximated, and exceeds the cutoff, can pull the result down by less.
                let sibling_excess = if is_leaf(sibling) { excesses[sibling].max(Lanes::ZERO) } else { Lanes::ZERO };
                let growth = reach + sibling_excess - (reach * sibling_excess).sqrt() * 2.0 + undershoot;
                let inherited = add_margin(&cutoff, is_blended.select(growth, Lanes::ZERO));
                let near_sibling = add_margin(&operands[sibling], reach + Lanes::splat(ROUNDING_MARGIN));
                let prefers_sibling = is_blended & inherited.high.is_greater(near_sibling.high);
                (is_intersection, Bounds::select(prefers_sibling, &near_sibling, &inherited))
            });
            self.visits.push(Visit { entry: children[index], is_live, cutoff: child_cutoff });
        }
        visit.is_live & is_blended
    }
}
