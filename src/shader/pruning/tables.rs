//! Fills the tables of a pruned scene for each frame, and rebuilds its grid when the shapes have moved out of it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use super::{
    arithmetic::Number,
    blend::BlendProfile,
    bounds::Interval,
    encoding::{BlendValues, Instruction},
    evaluator::GRID_CONTROLS,
    graph::Variability,
    grid::{Grid, GridBox, LEVEL_WEIGHTS, LevelWeights},
    octants::BoundedNode,
    prediction::{self, ShapeCountPrediction},
    scene::PrunedScene,
    tree::{BlendNode, TreeNode},
};
use crate::shader::{Params, SceneTable, Value};

/// While at most one shape in this many moves, the grid is built for the range that they cover in the next frames.
const MIN_SHAPES_PER_MOVING_SHAPE: usize = 24;
const LOOKAHEAD_FRAMES: usize = 30;
/// The typical time of one step of a tape, over eight cells.
const STEP_TIME: Duration = Duration::from_nanos(35);
const MAX_CACHED_PROFILES: usize = 16_384;

/// The contents of the textures that a pruned `scene` reads.
#[derive(Clone)]
pub struct SceneTables {
    cells: Arc<Vec<u32>>,
    instructions: Arc<Vec<u32>>,
    grid_box: GridBox,
    /// The expected number of shapes that a call to `scene` evaluates.
    pub mean_shape_count: f32,
}

impl std::fmt::Debug for SceneTables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.grid_box.fmt(f)
    }
}

impl SceneTables {
    /// Returns the words of `table`. The allocation is shared between frames while they stay the same.
    pub fn get_words(&self, table: SceneTable) -> &Arc<Vec<u32>> {
        match table {
            SceneTable::Cells => &self.cells,
            SceneTable::Instructions => &self.instructions,
        }
    }

    /// Sets the sliders of [`PrunedScene::get_program`] that position the grid.
    pub fn write_params(&self, params: &mut Params) {
        for (name, vector) in GRID_CONTROLS.into_iter().zip([self.grid_box.center, self.grid_box.half_size.recip()]) {
            params.insert(name.to_owned(), Value::from_components(&vector.as_dvec3().to_array()));
        }
    }
}

/// By operator and the bits of the width.
type ProfileCache = HashMap<(usize, u32), Option<BlendProfile>>;

/// The numbers of a scene in one frame.
struct FrameValues {
    parameters: Vec<f32>,
    blends: Vec<BlendValues>,
    node_words: Vec<u32>,
}

/// A grid, and what it was built for.
struct LinkedGrid {
    parameter_ranges: Vec<Interval>,
    blends: Vec<BlendValues>,
    /// The argument of [`Grid::build`], or `None` if no other would refine the grid further.
    shape_steps: Option<f32>,
    instructions: Vec<Instruction>,
    /// The numbers that `tables` holds.
    node_words: Vec<u32>,
    tables: SceneTables,
}

/// Keeps the tables of one scene from frame to frame.
pub struct TableBuilder {
    scene: PrunedScene,
    grid: Option<LinkedGrid>,
    /// The parameters of the last frame, and the number of frames in a row that repeated them.
    last_parameters: Vec<f32>,
    repeat_count: usize,
    /// The number of frames in a row that needed no new grid.
    reuse_count: usize,
    profiles: ProfileCache,
    level_weights: LevelWeights,
}

impl TableBuilder {
    /// Builds no tables yet.
    pub fn new(scene: PrunedScene) -> Self {
        Self {
            scene,
            grid: None,
            last_parameters: Vec::new(),
            repeat_count: 0,
            reuse_count: 0,
            level_weights: LEVEL_WEIGHTS,
            profiles: HashMap::new(),
        }
    }

    /// Returns the scene that the tables are for.
    pub fn get_scene(&self) -> &PrunedScene {
        &self.scene
    }

    /// Whether a shape depends on the time or another input of the frame.
    pub fn moves_with_time(&self) -> bool {
        self.scene.parameters.nodes.iter().any(|&id| self.scene.graph[id].variability == Variability::Frame)
    }

    /// Returns the tables of the next frame, given its uniform `words`, or `None` if a number is degenerate with them.
    /// `shape_time` is how much longer a frame takes for each further shape that a call to `scene` evaluates. It decides
    /// how fine a grid pays, and a grid is refined as it serves more frames.
    pub fn update_tables(&mut self, words: &[u32], shape_time: Duration) -> Option<SceneTables> {
        let FrameValues { parameters, blends, node_words } = self.evaluate_frame(words)?;
        let is_covered = self.grid.as_ref().is_some_and(|grid| {
            let mut pairs = grid.parameter_ranges.iter().zip(&parameters);
            pairs.all(|(range, value)| (range.low..=range.high).contains(value)) && grid.blends == blends
        });
        self.repeat_count = if parameters == self.last_parameters { self.repeat_count + 1 } else { 0 };
        self.reuse_count = if is_covered { self.reuse_count + 1 } else { 0 };
        let shape_steps = shape_time.div_duration_f32(STEP_TIME) * (1 + self.reuse_count) as f32;
        let can_improve = |grid: &LinkedGrid| {
            let has_ranges = || grid.parameter_ranges.iter().any(|range| range.low < range.high);
            grid.shape_steps.is_some_and(|built_steps| 3.0 * built_steps < shape_steps)
                || (self.repeat_count == LOOKAHEAD_FRAMES && has_ranges())
        };
        if !is_covered || self.grid.as_ref().is_some_and(can_improve) {
            self.grid = self.build_grid(&parameters, blends, shape_steps);
        }
        self.last_parameters = parameters;

        let (grid, PrunedScene { tree, layout, .. }) = (self.grid.as_mut()?, &self.scene);
        if grid.node_words != node_words {
            grid.tables.instructions =
                layout.encode_instructions(&grid.instructions, &node_words, tree.nodes.len()).into();
            grid.node_words = node_words;
        }
        Some(grid.tables.clone())
    }

    /// Returns the ranges of `parameters` that a new grid is to hold for.
    fn predict_ranges(&self, parameters: &[f32]) -> Vec<Interval> {
        let mut changes = vec![0.0; parameters.len()];
        for (index, last_value) in self.last_parameters.iter().enumerate() {
            changes[index] = (parameters[index] - last_value).abs();
        }
        let moving_shapes =
            self.scene.tapes.iter().filter(|tape| tape.list_parameters().any(|index| changes[index] > 0.0));
        let has_few_moving_shapes = moving_shapes.count() <= self.scene.tapes.len() / MIN_SHAPES_PER_MOVING_SHAPE + 1;
        let predict_range = |(index, &value): (usize, &f32)| {
            // A parameter that oscillates is slow at its extremes, so its range never shrinks while it moves.
            let last_range = self.grid.as_ref().map(|grid| grid.parameter_ranges[index]);
            let last_radius = last_range.map_or(0.0, |range| 0.5 * (range.high - range.low));
            let is_moving = has_few_moving_shapes && changes[index] > 0.0;
            let radius = if is_moving { last_radius.max(LOOKAHEAD_FRAMES as f32 * changes[index]) } else { 0.0 };
            Interval { low: value - radius, high: value + radius }
        };
        parameters.iter().enumerate().map(predict_range).collect()
    }

    /// Estimates the work of a call to `scene` with a complete grid for the uniform `words`, without building one.
    /// Later grids are finest where it finds most calls.
    pub fn predict_shape_counts(&mut self, words: &[u32]) -> Option<ShapeCountPrediction> {
        let FrameValues { parameters, blends, .. } = self.evaluate_frame(words)?;
        let nodes = create_bounded_nodes(&self.scene, &blends, &mut self.profiles)?;
        let parameters: Vec<_> = parameters.into_iter().map(Interval::from_value).collect();
        let grid_box = GridBox::from_shapes(self.scene.tapes.iter(), &parameters);
        let prediction = prediction::predict_shape_counts(&nodes, &parameters, grid_box);
        self.level_weights = prediction.level_weights;
        Some(prediction)
    }

    fn evaluate_frame(&self, words: &[u32]) -> Option<FrameValues> {
        let PrunedScene { graph, tree, kinds, layout, parameters, .. } = &self.scene;
        let values = graph.evaluate_uniforms(words);
        let evaluate_blend = |blend: &BlendNode| BlendValues {
            width: blend.width.map_or(0.0, |id| values[id] as f32),
            scale: values[blend.scale] as f32,
        };
        let blends: Vec<_> = tree.iter_blends().map(evaluate_blend).collect();
        Some(FrameValues {
            parameters: parameters.nodes.iter().map(|&id| values[id] as f32).collect(),
            node_words: layout.encode_nodes(tree, kinds, &blends, |id| {
                Number { kind: graph[id].kind, value: values[id] }.to_bits()
            })?,
            blends,
        })
    }

    fn build_grid(&mut self, parameters: &[f32], blends: Vec<BlendValues>, shape_steps: f32) -> Option<LinkedGrid> {
        let (parameter_ranges, PrunedScene { tree, layout, tapes, .. }) =
            (self.predict_ranges(parameters), &self.scene);
        let nodes = create_bounded_nodes(&self.scene, &blends, &mut self.profiles)?;
        let exact_parameters: Vec<_> = parameters.iter().copied().map(Interval::from_value).collect();
        let grid_box = GridBox::from_shapes(tapes.iter(), &exact_parameters);
        let grid = Grid::build(&nodes, &parameter_ranges, grid_box, self.level_weights, shape_steps);
        let (cells, instructions) = layout.link_grid(tree, &grid);
        log::debug!("built a grid with {:.1} of {} shapes per call", grid.mean_shape_count, tapes.len());
        let tables = SceneTables {
            cells: Arc::new(cells),
            instructions: Arc::default(),
            grid_box,
            mean_shape_count: grid.mean_shape_count,
        };
        let shape_steps = (!grid.is_complete).then_some(shape_steps);
        Some(LinkedGrid { parameter_ranges, blends, shape_steps, instructions, node_words: Vec::new(), tables })
    }
}

/// Returns `None` if a blend has no finite reach, or a scale of 0.
fn create_bounded_nodes<'a>(
    scene: &'a PrunedScene,
    blends: &[BlendValues],
    profiles: &mut ProfileCache,
) -> Option<Vec<BoundedNode<'a>>> {
    if profiles.len() > MAX_CACHED_PROFILES {
        profiles.clear();
    }
    let (mut tapes, mut blends) = (scene.tapes.iter(), blends.iter());
    let create_node = |node: &TreeNode| match node {
        TreeNode::Shape(shape) => Some(BoundedNode::Shape { tape: tapes.next()?, subtree_count: shape.subtrees.len() }),
        TreeNode::Blend(blend) => {
            let &BlendValues { width, scale } = blends.next().filter(|values| values.scale.is_normal())?;
            let entry = profiles.entry((blend.operator, width.to_bits()));
            let profile = (*entry.or_insert_with(|| scene.tree.operators[blend.operator].compute_profile(width)))?;
            Some(BoundedNode::Blend { profile: profile.scale(scale.abs()), is_intersection: scale < 0.0 })
        }
    };
    scene.tree.nodes.iter().map(create_node).collect()
}
