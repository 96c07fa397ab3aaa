//! Splits each shape into code and numbers. Shapes of equal structure share their code, and differ in a table's record.
//!
//! A shape is evaluated in three stages, each with kinds of its own: a transform of the point, a primitive, and a
//! modifier of the distance. So a sphere, a box and three ways to position them need five pieces of code and not six.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use naga::{MathFunction, ScalarKind};

use super::{
    arithmetic::Operation,
    graph::{CallSite, Graph, NodeId, POINT},
    linear::Linearizer,
    tape::{Parameters, Tape},
    tree::{SceneTree, Shape},
    writer::{Code, Writer},
};

/// A value of this cost is computed once before the loop over the shapes, if few shapes are like it.
const MIN_HOISTED_COST: usize = 120;
const MAX_HOISTED_INSTANCES: usize = 2;
const MAX_HOISTED_VALUES: usize = 24;

/// The prefixes of the parameters of the transform, the primitive and the modifier.
pub(super) const STAGE_PREFIXES: [&str; 3] = ["marchpad_t", "marchpad_p", "marchpad_m"];
pub(super) const PRELUDE_PREFIX: &str = "marchpad_g";

/// The kinds of one stage.
#[derive(Debug, Default)]
pub(super) struct Stage {
    /// The statements of each kind. They are sorted, so that they don't depend on the order of the shapes.
    pub kinds: Vec<String>,
    /// The most parameters of any kind.
    pub parameter_count: usize,
    /// The estimated number of instructions of all kinds together.
    pub cost: usize,
}

/// The kind and the parameters of each stage of a shape.
pub(super) type Record = [(usize, Vec<NodeId>); 3];

#[derive(Debug)]
pub(super) struct ShapeKinds {
    pub stages: [Stage; 3],
    /// In the order of [`SceneTree::iter_shapes`].
    pub records: Vec<Record>,
    /// The kinds that pass the result of a subtree through, to blend it with another.
    pub subtree_kinds: [usize; 3],
    /// Assigns `marchpad_hoisted0` and so on.
    pub prelude: Code,
    pub hoisted_kinds: Vec<ScalarKind>,
    pub prelude_cost: usize,
    /// The expressions of the coordinates of the grid.
    pub domain: [String; 3],
}

/// A shape whose point is transformed before a call or a `length`.
struct Split {
    primitive: NodeId,
    /// Each varying operand of the primitive, and its collapsed form.
    coordinates: Vec<(NodeId, NodeId)>,
}

impl ShapeKinds {
    /// `shape_costs` are in the order of the shapes.
    pub fn new(graph: &mut Graph, tree: &SceneTree, domain: [NodeId; 3], shape_costs: &[usize]) -> Self {
        let mut call_counts = HashMap::<String, usize>::new();
        graph.call_sites.iter().for_each(|site| *call_counts.entry(site.function_name.clone()).or_default() += 1);
        // A function that is called once often holds a position, which must become a parameter.
        let is_shared = |site: &CallSite| site.is_library || call_counts[&site.function_name] > 1;

        let mut hoisted: Vec<_> = domain.into_iter().filter(|id| !POINT.contains(id)).collect();
        hoisted.extend(find_costly_values(graph, tree, shape_costs));
        let (mut linearizer, mut use_counts) = (Linearizer::new(graph, &domain), BTreeMap::<NodeId, usize>::new());
        let mut split_shape = |shape: &Shape| {
            let is_whole = !shape.subtrees.is_empty() || hoisted.contains(&shape.result);
            let primitive = find_primitive(graph, shape.result, &is_shared).filter(|_| !is_whole)?;
            let (mut coordinates, mut variables) = (Vec::new(), BTreeSet::new());
            for operand in list_varying_operands(graph, primitive).into_iter().take(POINT.len()) {
                let (collapsed, operand_variables) = linearizer.collapse_node(graph, operand);
                coordinates.push((operand, collapsed));
                variables.extend(operand_variables);
            }
            variables.into_iter().for_each(|variable| *use_counts.entry(variable).or_default() += 1);
            Some(Split { primitive, coordinates })
        };
        let splits: Vec<_> = tree.iter_shapes().map(&mut split_shape).collect();
        let is_common = |&(id, count): &(NodeId, usize)| {
            !POINT.contains(&id) && !domain.contains(&id) && count >= (splits.len() / 8).max(4)
        };
        hoisted.extend(use_counts.into_iter().filter(is_common).map(|(id, _)| id));
        hoisted.truncate(MAX_HOISTED_VALUES);

        let writer = StageWriter { graph, hoisted: &hoisted, is_shared: &is_shared };
        let mut codes: Vec<_> =
            tree.iter_shapes().zip(&splits).map(|(shape, split)| writer.write_stages(shape, split)).collect();
        if tree.stack_depth > 1 {
            let pass_through = Code { text: "marchpad_value = marchpad_stack0;\n".into(), parameters: Vec::new() };
            codes.push([None, Some((pass_through, 0)), Some((Code::default(), 0))]);
        }
        let stages = [0, 1, 2].map(|index| Stage::new(codes.iter().filter_map(|stages| stages[index].as_ref())));
        let create_record = |codes: [Option<(Code, usize)>; 3]| {
            let mut stages = stages.iter();
            codes.map(|code| {
                let (kinds, (code, _)) =
                    (&stages.next().expect("both arrays have 3 elements").kinds, code.unwrap_or_default());
                (kinds.binary_search(&code.text).unwrap_or(0), code.parameters)
            })
        };
        let mut records: Vec<_> = codes.into_iter().map(create_record).collect();
        let subtree_record = records.pop_if(|_| tree.stack_depth > 1).unwrap_or_default();
        let prelude_writer = Writer {
            graph,
            inputs: &|_| None,
            keeps_call: &|_| true,
            parameter_prefix: PRELUDE_PREFIX,
            inlines_constants: true,
        };
        Self {
            stages,
            records,
            subtree_kinds: subtree_record.map(|(kind, _)| kind),
            prelude: prelude_writer.write_assignments((0..).map(get_hoisted_name).zip(hoisted.iter().copied())),
            hoisted_kinds: hoisted.iter().map(|&id| graph[id].kind).collect(),
            domain: domain.map(|id| match hoisted.iter().position(|&hoisted| hoisted == id) {
                Some(index) => get_hoisted_name(index),
                None => format!("marchpad_point[{id}]"),
            }),
            prelude_cost: hoisted.iter().map(|&id| estimate_cost(graph, id, &[])).sum(),
        }
    }
}

impl Stage {
    fn new<'a>(codes: impl Iterator<Item = &'a (Code, usize)>) -> Self {
        let kinds: BTreeMap<_, _> = codes.map(|(code, cost)| (&code.text, (code.parameters.len(), *cost))).collect();
        Self {
            parameter_count: kinds.values().map(|&(count, _)| count).max().unwrap_or(0),
            cost: kinds.values().map(|&(_, cost)| cost).sum(),
            kinds: kinds.into_keys().cloned().collect(),
        }
    }
}

pub(super) fn get_hoisted_name(index: usize) -> String {
    format!("marchpad_hoisted{index}")
}

/// The cost of computing `id` from `inputs`.
fn estimate_cost(graph: &Graph, id: NodeId, inputs: &[NodeId]) -> usize {
    Tape::new(graph, id, POINT, inputs, &mut Parameters::default()).estimate_cost()
}

/// Finds the rare shapes that would slow each iteration on a driver that runs all kinds, and the rare displacements.
fn find_costly_values(graph: &Graph, tree: &SceneTree, shape_costs: &[usize]) -> Vec<NodeId> {
    let mut values = Vec::new();
    for (shape, &cost) in tree.iter_shapes().zip(shape_costs).filter(|(_, cost)| **cost >= MIN_HOISTED_COST) {
        // Shapes of equal structure have equal costs.
        if shape_costs.iter().filter(|&&other| other == cost).count() <= MAX_HOISTED_INSTANCES {
            collect_independent_values(graph, shape.result, &shape.subtrees, &mut HashMap::new(), &mut values)
                .then(|| values.push(shape.result));
        }
    }
    values
}

/// Returns whether `id` is independent of `subtrees`. If it is not, adds its outermost costly operands that are.
fn collect_independent_values(
    graph: &Graph,
    id: NodeId,
    subtrees: &[NodeId],
    results: &mut HashMap<NodeId, bool>,
    values: &mut Vec<NodeId>,
) -> bool {
    if subtrees.iter().all(|&subtree| subtree > id) || subtrees.contains(&id) {
        return !subtrees.contains(&id);
    } else if let Some(&is_independent) = results.get(&id) {
        return is_independent;
    }
    let result =
        graph.get_inlined_result(id).filter(|_| graph.get_call_site(id).is_some_and(|site| holds_any(site, subtrees)));
    let operands = if result.is_some() { result.as_slice() } else { &graph[id].operands };
    let independent_operands: Vec<_> = operands
        .iter()
        .filter(|&&operand| collect_independent_values(graph, operand, subtrees, results, values))
        .collect();
    let is_independent = independent_operands.len() == operands.len();
    for &operand in independent_operands.into_iter().filter(|_| !is_independent) {
        if !values.contains(&operand) && estimate_cost(graph, operand, &[]) >= MIN_HOISTED_COST / 2 {
            values.push(operand);
        }
    }
    results.insert(id, is_independent);
    is_independent
}

fn holds_any(site: &CallSite, nodes: &[NodeId]) -> bool {
    nodes.iter().any(|id| site.body.contains(id))
}

fn list_varying_operands(graph: &Graph, id: NodeId) -> Vec<NodeId> {
    let mut operands = Vec::new();
    for &operand in graph[id].operands.iter().filter(|&&operand| graph[operand].is_varying()) {
        operands.extend((!operands.contains(&operand)).then_some(operand));
    }
    operands
}

/// Follows the chain of functions of one distance from `id` down to a call or a `length` of several floats.
fn find_primitive(graph: &Graph, id: NodeId, is_shared: &dyn Fn(&CallSite) -> bool) -> Option<NodeId> {
    let site = graph.get_call_site(id);
    if let (Some(site), Some(result)) = (site, graph.get_inlined_result(id))
        && (site.signature.is_none() || !is_shared(site))
    {
        return find_primitive(graph, result, is_shared);
    }
    let operands = list_varying_operands(graph, id);
    operands.iter().all(|&operand| graph[operand].kind == ScalarKind::Float).then_some(())?;
    match operands[..] {
        [] => None,
        [operand] => find_primitive(graph, operand, is_shared),
        _ => (site.is_some() || graph[id].operation == Operation::Math(MathFunction::Length)).then_some(id),
    }
}

struct StageWriter<'a> {
    graph: &'a Graph,
    hoisted: &'a [NodeId],
    is_shared: &'a dyn Fn(&CallSite) -> bool,
}

impl StageWriter<'_> {
    /// Returns the code and the cost of each stage. The transform is `None` if the primitive reads the point itself.
    fn write_stages(&self, shape: &Shape, split: &Option<Split>) -> [Option<(Code, usize)>; 3] {
        let assign_value = |id| vec![("marchpad_value".to_owned(), id)];
        let Some(Split { primitive, coordinates }) = split else {
            let stack_names = (0..).map(|depth| format!("marchpad_stack{depth}"));
            let inputs = shape.subtrees.iter().rev().copied().zip(stack_names).collect();
            let primitive = self.write_stage(1, inputs, assign_value(shape.result), &shape.subtrees);
            return [None, Some(primitive), Some((Code::default(), 0))];
        };
        let list_names = || (0..).map(|axis| format!("marchpad_local{axis}"));
        let transform_outputs = list_names().zip(coordinates.iter().map(|&(_, collapsed)| collapsed)).collect();
        let primitive_inputs = coordinates.iter().map(|&(operand, _)| operand).zip(list_names()).collect();
        let modifier_inputs = vec![(*primitive, "marchpad_value".to_owned())];
        let mut modifier = self.write_stage(2, modifier_inputs, assign_value(shape.result), &[]);
        if modifier.0.text == "marchpad_value = marchpad_value;\n" {
            modifier.0.text.clear();
        }
        [
            Some(self.write_stage(0, Vec::new(), transform_outputs, &[])),
            Some(self.write_stage(1, primitive_inputs, assign_value(*primitive), &[])),
            Some(modifier),
        ]
    }

    fn write_stage(
        &self,
        stage_index: usize,
        inputs: Vec<(NodeId, String)>,
        outputs: Vec<(String, NodeId)>,
        subtrees: &[NodeId],
    ) -> (Code, usize) {
        let find_name = |id| {
            let input = inputs.iter().find(|(input, _)| *input == id).map(|(_, name)| name.clone());
            input.or_else(|| self.hoisted.iter().position(|&hoisted| hoisted == id).map(get_hoisted_name))
        };
        let known_nodes: Vec<_> = inputs.iter().map(|&(id, _)| id).chain(self.hoisted.iter().copied()).collect();
        // Each output also costs the selection between the kinds.
        let cost = outputs.iter().map(|&(_, id)| 1 + estimate_cost(self.graph, id, &known_nodes)).sum();
        let writer = Writer {
            graph: self.graph,
            inputs: &find_name,
            keeps_call: &|site| (self.is_shared)(site) && !holds_any(site, subtrees),
            parameter_prefix: STAGE_PREFIXES[stage_index],
            inlines_constants: false,
        };
        (writer.write_assignments(outputs), cost)
    }
}
