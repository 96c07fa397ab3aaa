//! Finds the tree of blends in the graph of `scene`.
//!
//! Scale factors and offsets are moved down to the shapes. A blend then equals one of its operands wherever the other
//! is out of reach, and can be left out with that operand.

use std::collections::{BTreeSet, HashMap};

use naga::{BinaryOperator, ScalarKind};

use super::{
    arithmetic::Operation,
    blend::{Blend, BlendOperator, BlendRecognizer},
    graph::{Graph, NodeId},
};

/// An operation that is no blend is split from an operand with at least this many shapes. With fewer, the whole is one
/// shape, as a box is with its `min` and `max`.
const MIN_SUBTREE_SHAPES: usize = 8;
const MAX_SUBTREES: usize = 2;
const MAX_TREE_NODES: usize = 16_384;
/// The shader holds the intermediate results in this many variables at most.
const MAX_STACK_DEPTH: usize = 12;

/// A function of the point, and of the results of up to two subtrees, as a shell or a displacement is.
#[derive(Debug)]
pub(super) struct Shape {
    pub result: NodeId,
    /// The graph nodes that its children compute.
    pub subtrees: Vec<NodeId>,
    /// The span of the innermost call that returns its value.
    pub span: Option<naga::Span>,
}

/// Computes `scale * operator(left / scale, right / scale, width)` from its two children.
#[derive(Debug)]
pub(super) struct BlendNode {
    pub operator: usize,
    pub width: Option<NodeId>,
    /// It is negative for an intersection.
    pub scale: NodeId,
    /// Whether the first child is the right operand.
    pub is_swapped: bool,
}

#[derive(Debug)]
pub(super) enum TreeNode {
    Shape(Shape),
    Blend(BlendNode),
}

#[derive(Debug)]
pub(super) struct SceneTree {
    /// In postfix order.
    pub nodes: Vec<TreeNode>,
    pub operators: Vec<BlendOperator>,
    /// The number of intermediate results that an evaluation holds at once.
    pub stack_depth: usize,
}

impl SceneTree {
    /// Adds nodes to `graph` for the scaled shapes. Returns `None` if the tree has fewer than `min_shape_count` shapes,
    /// or is too large.
    pub fn new(graph: &mut Graph, result: NodeId, min_shape_count: usize) -> Option<Self> {
        let mut builder = TreeBuilder {
            graph,
            recognizer: BlendRecognizer::new(),
            blends: HashMap::new(),
            shape_counts: Vec::new(),
            node_count: 0,
        };
        builder.count_shapes();
        if builder.shape_counts[result] < min_shape_count {
            return None;
        }
        let identity = builder.create_identity();
        let root = builder.build_subtree(result, identity, None).filter(|root| root.stack_depth <= MAX_STACK_DEPTH)?;
        Some(Self { nodes: root.nodes, operators: builder.recognizer.operators, stack_depth: root.stack_depth })
    }

    pub fn iter_shapes(&self) -> impl Iterator<Item = &Shape> {
        self.nodes.iter().filter_map(|node| if let TreeNode::Shape(shape) = node { Some(shape) } else { None })
    }

    pub fn iter_blends(&self) -> impl Iterator<Item = &BlendNode> {
        self.nodes.iter().filter_map(|node| if let TreeNode::Blend(blend) = node { Some(blend) } else { None })
    }
}

/// Maps a value to `scale * value + offset`.
#[derive(Clone, Copy)]
struct Transform {
    scale: NodeId,
    offset: NodeId,
}

struct Subtree {
    nodes: Vec<TreeNode>,
    stack_depth: usize,
}

impl Subtree {
    /// The stack depth if `self` is evaluated after `first` and blended with it. A single shape is blended at once.
    fn compute_depth_after(&self, first: &Subtree) -> usize {
        first.stack_depth.max(if self.nodes.len() == 1 { 1 } else { 1 + self.stack_depth })
    }
}

struct TreeBuilder<'a> {
    graph: &'a mut Graph,
    recognizer: BlendRecognizer,
    blends: HashMap<NodeId, Blend>,
    /// For each node, the number of shapes in its tree.
    shape_counts: Vec<usize>,
    node_count: usize,
}

impl TreeBuilder<'_> {
    fn count_shapes(&mut self) {
        for id in 0..self.graph.nodes.len() {
            let blend = self.graph[id].is_varying().then(|| self.recognizer.recognize_blend(self.graph, id)).flatten();
            let count = match blend {
                Some(blend) => {
                    self.shape_counts[blend.operands[0]].saturating_add(self.shape_counts[blend.operands[1]])
                }
                None => self.count_shapes_below(id),
            };
            self.shape_counts.push(count);
            self.blends.extend(blend.map(|blend| (id, blend)));
        }
    }

    fn count_shapes_below(&self, id: NodeId) -> usize {
        let operand_counts = self.graph[id].operands.iter().map(|&operand| self.shape_counts[operand]);
        let operand_count = operand_counts.max().filter(|_| self.graph[id].is_varying()).unwrap_or(1);
        if let (Some(site), Some(result)) = (self.graph.get_call_site(id), self.graph.get_inlined_result(id)) {
            // A body with more shapes than operations reuses its results, as the folds of a fractal do.
            let is_tree = self.shape_counts[result] <= operand_count.saturating_add(site.body.len());
            if is_tree && !site.is_library {
                return self.shape_counts[result];
            }
        }
        if operand_count >= MIN_SUBTREE_SHAPES || self.find_scaled_operand(id).is_some() { operand_count } else { 1 }
    }

    /// Returns the operand of `id` if that is all that varies, and `id` is an affine function of it.
    fn find_scaled_operand(&self, id: NodeId) -> Option<NodeId> {
        use BinaryOperator as B;
        let node = Some(&self.graph[id]).filter(|node| node.kind == ScalarKind::Float)?;
        let is_varying = |index: usize| self.graph[node.operands[index]].is_varying();
        match node.operation {
            Operation::Negate => Some(node.operands[0]),
            Operation::Binary(B::Add | B::Subtract | B::Multiply | B::Divide) if !is_varying(1) => {
                Some(node.operands[0])
            }
            Operation::Binary(B::Add | B::Subtract | B::Multiply) if !is_varying(0) => Some(node.operands[1]),
            _ => None,
        }
    }

    fn create_identity(&mut self) -> Transform {
        let [scale, offset] = [1.0, 0.0].map(|value| self.graph.add_fixed_literal(ScalarKind::Float, value));
        Transform { scale, offset }
    }

    /// Returns `outer` after the affine function that `id` computes from `operand`.
    fn compose_transform(&mut self, outer: Transform, id: NodeId, operand: NodeId) -> Transform {
        let (graph, Transform { scale, offset }) = (&mut *self.graph, outer);
        let (operation, is_first) = (graph[id].operation, graph[id].operands[0] == operand);
        let Some(&other) = graph[id].operands.get(usize::from(is_first)) else {
            return Transform { scale: graph.add_negation(scale), offset };
        };
        match operation {
            Operation::Binary(BinaryOperator::Multiply) => Transform { scale: graph.add_product(scale, other), offset },
            Operation::Binary(BinaryOperator::Divide) => {
                Transform { scale: graph.add_binary(BinaryOperator::Divide, scale, other), offset }
            }
            _ => {
                let is_difference = operation == Operation::Binary(BinaryOperator::Subtract);
                let term = graph.add_product(scale, other);
                let term = if is_difference && is_first { graph.add_negation(term) } else { term };
                let scale = if is_difference && !is_first { graph.add_negation(scale) } else { scale };
                Transform { scale, offset: graph.add_sum(offset, term) }
            }
        }
    }

    fn apply_sign(&mut self, scale: NodeId, sign: f64) -> NodeId {
        if sign < 0.0 { self.graph.add_negation(scale) } else { scale }
    }

    /// Builds the tree that computes `transform` of `id`. `span` is that of the enclosing call.
    fn build_subtree(&mut self, id: NodeId, transform: Transform, span: Option<naga::Span>) -> Option<Subtree> {
        self.node_count += 1;
        if self.node_count > 4 * MAX_TREE_NODES || self.graph[transform.scale].is_varying() {
            return None;
        }
        let site = self.graph.get_call_site(id);
        let subtree = if let Some(&blend) = self.blends.get(&id) {
            self.build_blend(blend, transform, span)?
        } else if self.shape_counts[id] == 1 {
            self.build_shape(id, Vec::new(), transform, span)?
        } else if let (Some(site), Some(result)) = (site, self.graph.get_inlined_result(id))
            && !site.is_library
            && self.shape_counts[result] == self.shape_counts[id]
        {
            self.build_subtree(result, transform, Some(site.span))?
        } else if let Some(operand) = self.find_scaled_operand(id) {
            let transform = self.compose_transform(transform, id, operand);
            self.build_subtree(operand, transform, span)?
        } else {
            self.build_shape(id, self.find_subtrees(id), transform, span)?
        };
        (subtree.nodes.len() <= MAX_TREE_NODES).then_some(subtree)
    }

    fn build_blend(&mut self, blend: Blend, transform: Transform, span: Option<naga::Span>) -> Option<Subtree> {
        let scale = self.apply_sign(transform.scale, blend.result_sign);
        let mut build_operand = |index: usize| {
            let scale = self.apply_sign(scale, blend.signs[index]);
            self.build_subtree(blend.operands[index], Transform { scale, ..transform }, span)
        };
        let (left, right) = (build_operand(0)?, build_operand(1)?);
        let is_swapped = left.compute_depth_after(&right) < right.compute_depth_after(&left);
        let (mut first, second) = if is_swapped { (right, left) } else { (left, right) };
        first.stack_depth = second.compute_depth_after(&first);
        first.nodes.extend(second.nodes);
        first.nodes.push(TreeNode::Blend(BlendNode {
            operator: blend.operator,
            width: blend.width,
            scale,
            is_swapped,
        }));
        Some(first)
    }

    fn build_shape(
        &mut self,
        id: NodeId,
        subtrees: Vec<NodeId>,
        transform: Transform,
        span: Option<naga::Span>,
    ) -> Option<Subtree> {
        let mut tree = Subtree { nodes: Vec::new(), stack_depth: 1 };
        for (index, &subtree) in subtrees.iter().enumerate() {
            let identity = self.create_identity();
            let child = self.build_subtree(subtree, identity, span)?;
            tree.stack_depth = tree.stack_depth.max(index + child.stack_depth);
            tree.nodes.extend(child.nodes);
        }
        let span = self.find_innermost_call_span(id).or(span);
        let scaled = self.graph.add_product(transform.scale, id);
        let result = self.graph.add_sum(scaled, transform.offset);
        tree.nodes.push(TreeNode::Shape(Shape { result, subtrees, span }));
        Some(tree)
    }

    fn find_innermost_call_span(&self, id: NodeId) -> Option<naga::Span> {
        let inner = self.graph.get_inlined_result(id).or_else(|| self.find_scaled_operand(id));
        let inner_span =
            inner.filter(|&inner| self.graph[inner].is_varying()).and_then(|id| self.find_innermost_call_span(id));
        inner_span.or(self.graph.get_call_site(id).map(|site| site.span))
    }

    /// Returns the outermost large blends that `root` depends on, or nothing if there are more than [`MAX_SUBTREES`].
    fn find_subtrees(&self, root: NodeId) -> Vec<NodeId> {
        let (mut subtrees, mut pending) = (Vec::new(), BTreeSet::from([root]));
        // Operands have lower indices, so each node is taken once.
        while let Some(id) = pending.pop_last() {
            if self.blends.contains_key(&id) {
                subtrees.push(id);
                continue;
            }
            let is_user_call = self.graph.get_call_site(id).is_some_and(|site| !site.is_library);
            let result = self.graph.get_inlined_result(id).filter(|_| is_user_call);
            let operands = if result.is_some() { result.as_slice() } else { &self.graph[id].operands };
            pending.extend(operands.iter().filter(|&&operand| self.shape_counts[operand] >= MIN_SUBTREE_SHAPES));
        }
        if subtrees.len() > MAX_SUBTREES { Vec::new() } else { subtrees }
    }
}
