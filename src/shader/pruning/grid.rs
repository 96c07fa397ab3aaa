//! Assigns a pruned tree to each cell of the nested grids, by subdividing boxes while that pays.

use std::{
    collections::{BinaryHeap, HashMap, binary_heap::PeekMut},
    rc::Rc,
};

use glam::{UVec3, Vec3};

use super::{
    bounds::{Bounds, Interval},
    lanes::{LANE_COUNT, Lanes},
    octants::{BoundedNode, OctantPruner, get_octant_offset},
    tape::{INPUT_COUNT, Tape},
};

/// `engine/pruning.wgsl` has the same layout.
pub(super) const LEVEL_COUNT: usize = 8;
pub(super) const CELLS_PER_SIDE: u32 = 32;
const CELLS_PER_LEVEL: usize = (CELLS_PER_SIDE as usize).pow(3);
/// The share of the calls to `scene` that an image makes in each level.
pub(super) type LevelWeights = [f32; LEVEL_COUNT];
/// Those of a typical image.
pub(super) const LEVEL_WEIGHTS: LevelWeights = [0.56, 0.22, 0.1, 0.05, 0.03, 0.02, 0.015, 0.005];
/// Bounds the time of one build, to about a third of a second.
const MAX_STEPS: usize = 8_000_000;
/// The fixed cost of a subdivision, in steps of a tape.
const SUBDIVISION_STEPS: f32 = 40.0;
/// The most by which the sides of a cell differ.
const MAX_ASPECT_RATIO: f32 = 4.0;

/// The box of the finest grid.
#[derive(Clone, Copy, Debug)]
pub(super) struct GridBox {
    pub center: Vec3,
    pub half_size: Vec3,
}

impl GridBox {
    /// Returns the lowest corner and the size of a cube of `cell_count` cells a side.
    fn locate_block(self, level: usize, origin: UVec3, cell_count: u32) -> (Vec3, Vec3) {
        let half_size = self.half_size * (1 << level) as f32;
        let cell_size = 2.0 * half_size / CELLS_PER_SIDE as f32;
        (self.center - half_size + origin.as_vec3() * cell_size, cell_count as f32 * cell_size)
    }

    /// Encloses a point on the surface of most `shapes`. Any box gives the same image, and a good one gives it sooner.
    pub fn from_shapes<'a>(shapes: impl Iterator<Item = &'a Tape>, parameters: &[Interval]) -> Self {
        let points: Vec<_> = shapes.filter_map(|tape| find_surface_extent(tape, parameters)).flatten().collect();
        let outlier_count = points.len() / 64;
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let mut coordinates: Vec<_> = points.iter().map(|point| point[axis]).collect();
            coordinates.sort_by(f32::total_cmp);
            let inliers = &coordinates[outlier_count..coordinates.len() - outlier_count];
            (inliers.first().copied().unwrap_or(-1.0), inliers.last().copied().unwrap_or(1.0))
        });
        let (low, high) = (Vec3::new(x.0, y.0, z.0), Vec3::new(x.1, y.1, z.1));
        let half_size = 0.5 * (high - low);
        let longest = half_size.max_element().max(1e-3);
        Self {
            center: low + half_size,
            half_size: (half_size + 0.15 * longest).max(Vec3::splat(longest / MAX_ASPECT_RATIO)),
        }
    }
}

/// Projects eight points around the origin onto the surface by Newton's method, and returns the corners of their box.
fn find_surface_extent(tape: &Tape, parameters: &[Interval]) -> Option<[Vec3; 2]> {
    const PROBE_RADIUS: f32 = 1e-3;
    let mut points: [Vec3; LANE_COUNT] = std::array::from_fn(|lane| 2.0 * get_octant_offset(lane).as_vec3() - 1.0);
    let mut registers = vec![Bounds::UNBOUNDED; INPUT_COUNT];
    for iteration in 0..2 {
        for (axis, register) in registers.iter_mut().enumerate().take(3) {
            *register =
                Bounds::from_coordinate(axis, Lanes::from_fn(|lane| points[lane][axis]), Lanes::splat(PROBE_RADIUS));
        }
        let form = tape.evaluate_bounds(&mut registers, parameters).form;
        for (lane, point) in points.iter_mut().enumerate() {
            let gradient = Vec3::from(form.slopes.map(|slope| slope.get_lane(lane))) / PROBE_RADIUS;
            let step = form.center.get_lane(lane) * gradient / gradient.length_squared();
            // The first step can reach the surface, where the gradient of a box is undefined.
            if iteration == 0 || step.is_finite() {
                *point -= step;
            }
        }
    }
    let surface_points = || points.into_iter().filter(|point| point.abs().cmplt(Vec3::splat(1e5)).all());
    Some([surface_points().reduce(Vec3::min)?, surface_points().reduce(Vec3::max)?])
}

/// A cube of cells that share a pruned tree.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Block {
    /// The expected drop of the mean shape count for each step of a subdivision. These are its bits, which order as it does.
    priority: u32,
    level: usize,
    origin: [u32; 3],
    size: u32,
    list_index: u32,
}

impl Block {
    /// Whether the next finer level covers the block.
    fn is_hidden(&self) -> bool {
        let (start, end) = (CELLS_PER_SIDE / 4, 3 * CELLS_PER_SIDE / 4);
        self.level > 0 && self.origin.iter().all(|&origin| origin >= start && origin + self.size <= end)
    }

    fn compute_weight(&self, level_weights: &LevelWeights) -> f32 {
        level_weights[self.level] * self.size.pow(3) as f32 / CELLS_PER_LEVEL as f32
    }
}

pub(super) struct Grid {
    /// The distinct pruned trees, as node indices in postfix order. The first is the whole tree.
    pub lists: Vec<Rc<[u16]>>,
    /// An index into `lists` for each cell, and then one row of them for the space outside.
    pub cells: Vec<u32>,
    /// The expected number of shapes that a call to `scene` evaluates.
    pub mean_shape_count: f32,
    /// Whether no block is left to subdivide.
    pub is_complete: bool,
    level_weights: LevelWeights,
}

impl Grid {
    /// Subdivides a block while that is expected to save more time than it takes. `shape_steps` is what one more shape in
    /// every call to `scene` costs over the life of the grid, in steps of a tape.
    pub fn build(
        nodes: &[BoundedNode],
        parameters: &[Interval],
        grid_box: GridBox,
        level_weights: LevelWeights,
        shape_steps: f32,
    ) -> Self {
        let mut grid = Self {
            lists: vec![(0..nodes.len() as u16).collect()],
            cells: vec![0; LEVEL_COUNT * CELLS_PER_LEVEL + CELLS_PER_SIDE.pow(2) as usize],
            mean_shape_count: 0.0,
            is_complete: false,
            level_weights,
        };
        let mut list_indices = HashMap::from([(grid.lists[0].clone(), 0)]);
        let create_root =
            |level| Block { priority: u32::MAX, level, origin: [0; 3], size: CELLS_PER_SIDE, list_index: 0 };
        let mut blocks: BinaryHeap<_> = (0..LEVEL_COUNT).map(create_root).collect();
        let (mut pruner, mut live_nodes, mut pruned_list) =
            (OctantPruner::new(nodes, parameters), Vec::new(), Vec::new());
        let is_profitable =
            |block: &PeekMut<Block>| block.size == CELLS_PER_SIDE || f32::from_bits(block.priority) * shape_steps > 1.0;
        while pruner.step_count < MAX_STEPS
            && let Some(parent) = blocks.peek_mut().filter(is_profitable).map(PeekMut::pop)
        {
            let (list, initial_step_count) = (grid.lists[parent.list_index as usize].clone(), pruner.step_count);
            let (corner, size) = grid_box.locate_block(parent.level, parent.origin.into(), parent.size);
            pruner.prune_list(&list, corner, size, &mut live_nodes);
            let steps_per_shape = (pruner.step_count - initial_step_count) as f32 / count_shapes(list.len());
            for octant in 0..LANE_COUNT {
                pruned_list.clear();
                pruned_list.extend(
                    live_nodes.iter().rev().filter(|(_, octants)| octants >> octant & 1 == 1).map(|&(node, _)| node),
                );
                let list_index = list_indices.get(&pruned_list[..]).copied().unwrap_or_else(|| {
                    let (list, index) = (Rc::<[u16]>::from(&pruned_list[..]), grid.lists.len() as u32);
                    grid.lists.push(list.clone());
                    list_indices.insert(list, index);
                    index
                });
                let size = parent.size / 2;
                let origin = (UVec3::from(parent.origin) + size * get_octant_offset(octant)).into();
                let block = Block { origin, size, list_index, ..parent };
                if size == 1 || pruned_list.len() == 1 || block.is_hidden() {
                    grid.fill_block(&block);
                } else {
                    // A subdivision is expected to drop half of the shapes beyond the first.
                    let shape_count = count_shapes(pruned_list.len());
                    let gain = block.compute_weight(&level_weights) * 0.5 * (shape_count - 1.0);
                    let priority = gain / (steps_per_shape * shape_count + SUBDIVISION_STEPS);
                    blocks.push(Block { priority: priority.to_bits(), ..block });
                }
            }
        }
        grid.is_complete = blocks.is_empty();
        blocks.iter().for_each(|block| grid.fill_block(block));
        grid
    }

    fn fill_block(&mut self, block: &Block) {
        let ([x, y, z], size) = (block.origin, block.size);
        for (y, z) in (z..z + size).flat_map(|z| (y..y + size).map(move |y| (y, z))) {
            let start = block.level * CELLS_PER_LEVEL + (x + CELLS_PER_SIDE * (y + CELLS_PER_SIDE * z)) as usize;
            self.cells[start..start + size as usize].fill(block.list_index);
        }
        if !block.is_hidden() {
            self.mean_shape_count +=
                block.compute_weight(&self.level_weights) * count_shapes(self.lists[block.list_index as usize].len());
        }
    }
}

/// The number of instructions for a list of `node_count` nodes, most of which are shapes with a blend each.
pub(super) fn count_shapes(node_count: usize) -> f32 {
    node_count.div_ceil(2) as f32
}
