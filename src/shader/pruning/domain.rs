//! Chooses the space that the grid lies in.
//!
//! A scene often transforms its point once for nearly all shapes: it repeats or mirrors space, or turns it with time.
//! The grid then lies in the transformed space, where the shapes are few and stand still.

use std::collections::{BTreeMap, BTreeSet};

use naga::BinaryOperator;

use super::{
    arithmetic::Operation,
    graph::{Graph, NodeId, POINT, Variability},
    linear::Linearizer,
    tree::{SceneTree, Shape},
};

/// The share of the shapes that must depend on each coordinate of the domain.
const MIN_USE_FRACTION: f32 = 0.8;

/// Returns the nodes of the grid's three coordinates. Any three give the same image.
pub(super) fn find_domain(graph: &mut Graph, tree: &SceneTree) -> [NodeId; 3] {
    let min_use_count = (MIN_USE_FRACTION * tree.iter_shapes().count() as f32) as usize;
    let list_common_nodes = |is_boundary: &dyn Fn(NodeId) -> bool, only_boundary: bool| {
        let mut use_counts = BTreeMap::<NodeId, usize>::new();
        for id in tree.iter_shapes().flat_map(|shape| list_dependencies(graph, shape, is_boundary)) {
            *use_counts.entry(id).or_default() += usize::from(!only_boundary || is_boundary(id));
        }
        BTreeSet::from_iter(use_counts.into_iter().filter(|&(_, count)| count >= min_use_count).map(|(id, _)| id))
    };
    let common_nodes = list_common_nodes(&|_| false, false);
    if common_nodes.iter().all(|id| POINT.contains(id)) {
        return POINT;
    }
    let outermost = list_common_nodes(&|id| common_nodes.contains(&id), true);
    let coordinates: Vec<_> = outermost.into_iter().map(|id| skip_constant_operations(graph, id)).collect();
    let are_floats = coordinates.iter().all(|&id| graph[id].kind == naga::ScalarKind::Float);
    let (Ok(domain), true) = (<[NodeId; 3]>::try_from(coordinates), are_floats) else { return POINT };
    // A fixed linear map gains nothing, and would leave the shapes that read the point itself without bounds.
    let mut linearizer = Linearizer::new(graph, &[]);
    let is_fixed_map = domain.iter().all(|&id| {
        let (collapsed, variables) = linearizer.collapse_node(graph, id);
        let shape = Shape { result: collapsed, subtrees: Vec::new(), span: None };
        let has_frame_operand =
            |id: NodeId| graph[id].operands.iter().any(|&id| graph[id].variability == Variability::Frame);
        variables.iter().all(|id| POINT.contains(id))
            && !list_dependencies(graph, &shape, &|_| false).into_iter().any(has_frame_operand)
    });
    if is_fixed_map { POINT } else { domain }
}

/// Lists the varying nodes that `shape` depends on, without its subtrees and without the operands of a boundary node.
fn list_dependencies(graph: &Graph, shape: &Shape, is_boundary: &dyn Fn(NodeId) -> bool) -> Vec<NodeId> {
    let (mut pending, mut dependencies) = (BTreeSet::from([shape.result]), Vec::new());
    // Operands have lower indices, so each node is taken once.
    while let Some(id) = pending.pop_last() {
        if !graph[id].is_varying() || shape.subtrees.contains(&id) {
            continue;
        }
        dependencies.push(id);
        let result = graph.get_inlined_result(id);
        let operands = if result.is_some() { result.as_slice() } else { &graph[id].operands };
        pending.extend(operands.iter().filter(|_| !is_boundary(id)));
    }
    dependencies
}

/// Skips constant offsets and factors, so that a floor that reads `p.y` shares a coordinate with the shapes above it.
fn skip_constant_operations(graph: &Graph, id: NodeId) -> NodeId {
    use BinaryOperator as B;
    match (graph[id].operation, &graph[id].operands[..]) {
        (Operation::Binary(B::Add | B::Subtract | B::Multiply | B::Divide), &[operand, other])
            if graph[other].variability <= Variability::Slider =>
        {
            skip_constant_operations(graph, operand)
        }
        _ => id,
    }
}
