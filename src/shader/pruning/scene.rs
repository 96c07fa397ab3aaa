//! Analyzes a program's `scene`, and compiles the program that reads the same field from tables.

use std::ops::Range;

use super::{
    domain,
    encoding::InstructionLayout,
    evaluator,
    graph::{Graph, NodeId},
    interpreter::{self, SceneTrace, UniformWords},
    kinds::ShapeKinds,
    tape::{Parameters, Tape},
    tree::SceneTree,
};
use crate::revision::Versioned;
use crate::shader::{
    EntryPointKind, Params, Pass, Program, Span,
    compile::{compile_incrementally, validate},
    interface::entry_point,
    source::syntax::Syntax,
};

/// A smaller scene is faster as written, and compiles quickly.
const MIN_SHAPE_COUNT: usize = 16;
/// The cost of an iteration's control flow, in arithmetic instructions on a CPU driver.
const ITERATION_COST: usize = 60;
/// Adjacent pixels run in lockstep, so all take as long as the longest list among them.
const DIVERGENCE_FACTOR: f32 = 1.2;

/// A `scene` that was recognized as a tree of shapes.
#[derive(Debug)]
pub struct PrunedScene {
    pub(super) graph: Graph,
    pub(super) tree: SceneTree,
    pub(super) kinds: ShapeKinds,
    pub(super) layout: InstructionLayout,
    /// In the order of the shapes.
    pub(super) tapes: Vec<Tape>,
    pub(super) parameters: Parameters,
    shape_spans: Vec<Option<Span>>,
    program: Versioned<Program>,
}

/// The result of analyzing a `scene` with one set of slider values.
#[derive(Debug, Default)]
pub struct SceneAnalysis {
    /// `None` unless the program has a pure 3D `scene` of many shapes.
    pub scene: Option<PrunedScene>,
    /// The indices of the uniform words that decided a branch or a loop. The result holds while they stay the same.
    pub structural_words: Vec<usize>,
}

impl SceneAnalysis {
    /// `previous_scene` speeds up the compile.
    pub fn new(
        program: &Program,
        params: &Params,
        uniforms: UniformWords,
        previous_scene: Option<&PrunedScene>,
    ) -> Self {
        let analyze = || {
            let source = program.write_baked_source(params, Pass::Image);
            let module = validate::parse_source(&source).ok()?;
            let map_span = |span: naga::Span| source.map_span_to_user(span.to_range()?);
            let is_user_code = |span| map_span(span).is_some();
            let SceneTrace { graph, result, assumptions } =
                interpreter::trace_scene(&module, uniforms, program.get_integrals().len(), &is_user_code)?;
            let structural_words = graph.list_uniform_words(assumptions);
            Some(Self { scene: PrunedScene::new(program, graph, result, &map_span, previous_scene), structural_words })
        };
        let analysis = program.may_have_large_scene().then(|| validate::catch_panic::<_, Span>(analyze).ok()?);
        analysis.flatten().unwrap_or_default()
    }
}

impl PrunedScene {
    fn new(
        program: &Program,
        mut graph: Graph,
        result: NodeId,
        map_span: &dyn Fn(naga::Span) -> Option<Range<usize>>,
        previous: Option<&Self>,
    ) -> Option<Self> {
        let tree = SceneTree::new(&mut graph, result, MIN_SHAPE_COUNT)?;
        let domain = domain::find_domain(&mut graph, &tree);
        let mut parameters = Parameters::default();
        let tapes: Vec<_> = tree
            .iter_shapes()
            .map(|shape| Tape::new(&graph, shape.result, domain, &shape.subtrees, &mut parameters))
            .collect();
        (tapes.len() >= MIN_SHAPE_COUNT).then_some(())?;
        let kinds =
            ShapeKinds::new(&mut graph, &tree, domain, &tapes.iter().map(Tape::estimate_cost).collect::<Vec<_>>());
        let has_scales = tree.iter_blends().any(|blend| !graph.is_fixed_literal(blend.scale, 1.0));
        let layout = InstructionLayout::new(&tree, &kinds, has_scales)?;

        let evaluator = evaluator::write_evaluator(&tree, &kinds, &layout);
        log::trace!("generated scene:\n{evaluator}");
        let text = replace_scene(&program.syntax, &graph, &evaluator)?;
        let previous_programs: Vec<_> = previous.map(|previous| &*previous.program).into_iter().collect();
        let mut table_program = compile_incrementally(&(&text).into(), &previous_programs)
            .inspect_err(|errors| log::warn!("the generated scene does not compile: {errors:?}"))
            .ok()?;
        table_program.images.clone_from(&program.images);
        let shape_spans =
            tree.iter_shapes().map(|shape| Some(program.source.resolve_range(map_span(shape.span?)?))).collect();
        Some(Self { graph, tree, kinds, layout, tapes, parameters, shape_spans, program: table_program.into() })
    }

    /// Returns the program whose `scene` reads the tables. Its pipelines don't depend on the number of shapes.
    pub fn get_program(&self) -> &Versioned<Program> {
        &self.program
    }

    /// Returns the span of the call that makes each shape, or `None` for a shape that is written inline.
    pub fn get_shape_spans(&self) -> &[Option<Span>] {
        &self.shape_spans
    }

    /// Estimates the ratio of the cost of `scene` as written to that of evaluating `mean_shape_count` instructions.
    /// `texel_cost` is that of a table lookup, in arithmetic instructions. It assumes a driver that runs every kind in each iteration, which is the least favorable.
    pub fn estimate_speedup(&self, mean_shape_count: f32, texel_cost: usize) -> f32 {
        let Self { tree, kinds, layout, tapes, .. } = self;
        let blend_costs = tree.iter_blends().map(|blend| tree.operators[blend.operator].estimate_cost());
        let written_cost: usize = tapes.iter().map(Tape::estimate_cost).chain(blend_costs).sum();
        let operator_costs = tree.operators.iter().map(|operator| operator.estimate_cost());
        let code_cost: usize = kinds.stages.iter().map(|stage| stage.cost).chain(operator_costs).sum();
        let iteration_cost = code_cost + 3 * tree.stack_depth + layout.texel_count * texel_cost + ITERATION_COST;
        let fixed_cost = kinds.prelude_cost + (2 + kinds.prelude.parameters.len().div_ceil(4)) * texel_cost;
        written_cost as f32 / (fixed_cost as f32 + DIVERGENCE_FACTOR * mean_shape_count * iteration_cost as f32)
    }
}

impl Program {
    /// Whether `scene` is of a form that can be pruned, and makes enough calls. This spares most shaders the analysis.
    pub fn may_have_large_scene(&self) -> bool {
        let (syntax, is_supported) = (&self.syntax, !self.is_glsl() && !self.scene_has_state && !self.has_feedback());
        let has_many_calls = |scene| count_calls(syntax, scene, &mut vec![None; syntax.items.len()]) == MIN_SHAPE_COUNT;
        is_supported
            && syntax.find_item_index("scene").is_some_and(has_many_calls)
            && entry_point::check_hook(syntax, "scene", EntryPointKind::Sdf3d).is_ok()
    }
}

/// Counts the direct and indirect calls of an item, up to [`MIN_SHAPE_COUNT`]. A loop counts as that many.
fn count_calls(syntax: &Syntax, item_index: usize, counts: &mut [Option<usize>]) -> usize {
    if let Some(count) = counts[item_index] {
        return count;
    }
    counts[item_index] = Some(0);
    let item = &syntax.items[item_index];
    let mut count = 0;
    for token in syntax.find_body_start(item).unwrap_or(item.tokens.end)..item.tokens.end {
        count += match syntax.get_text(token) {
            _ if count >= MIN_SHAPE_COUNT => break,
            "for" | "while" | "loop" => MIN_SHAPE_COUNT,
            name if syntax.get_text(token + 1) != "(" || !syntax.is_word(token) || name.starts_with("vec") => 0,
            _ => 1 + syntax.get_referenced_item(token).map_or(0, |callee| count_calls(syntax, callee, counts)),
        };
    }
    *counts[item_index].insert(count.min(MIN_SHAPE_COUNT))
}

/// Blanks the tokens of `scene`, which keeps every other span and annotation, and appends `evaluator`. Returns `None` if
/// an item of the user's would hide a built-in name from that.
fn replace_scene(syntax: &Syntax, graph: &Graph, evaluator: &str) -> Option<String> {
    let generated = Syntax::new(evaluator);
    let is_hidden = |token| {
        let name = generated.get_text(token);
        let is_intended = || name == "scene" || graph.call_sites.iter().any(|site| site.function_name == name);
        generated.is_reference(token) && syntax.find_item_index(name).is_some() && !is_intended()
    };
    if (0..generated.tokens.len()).any(is_hidden) {
        return None;
    }
    let mut bytes = syntax.text.as_bytes().to_vec();
    let scene_tokens = syntax.items[syntax.find_item_index("scene")?].tokens.clone();
    syntax.tokens[scene_tokens].iter().for_each(|token| bytes[token.span.clone()].fill(b' '));
    Some(format!("{}\n{evaluator}", String::from_utf8(bytes).ok()?))
}
