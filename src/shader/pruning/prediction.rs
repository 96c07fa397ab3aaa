//! Predicts how many shapes a call to `scene` evaluates with a complete grid, without building one.

use glam::Vec3;

use super::{
    bounds::Interval,
    grid::{CELLS_PER_SIDE, GridBox, LEVEL_COUNT, LEVEL_WEIGHTS, LevelWeights, count_shapes},
    lanes::{LANE_COUNT, Lanes},
    octants::{BoundedNode, OctantPruner},
};

/// Martin Roberts's R3 sequence, which distributes any number of samples evenly.
const SAMPLE_STRIDE: Vec3 = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);
const RAY_BATCH_COUNT: usize = 3;
const MAX_RAY_STEPS: usize = 16;
/// The far limit of the library's `march`.
const MAX_DEPTH: f32 = 100.0;
/// The calls that a ray makes in the cell where it hits: to converge, and for its normal.
const CALLS_AT_HIT: f32 = 12.0;
/// The share of the calls of a ray that misses which remains after the pre-pass.
const MISS_SHARE_AFTER_PRE_PASS: f32 = 0.1;

/// Far from the shapes the grid is rarely complete, and the lists of adjacent pixels differ most.
const MISS_COST_FACTOR: f32 = 2.0;

/// The expected numbers of shapes that a call to `scene` evaluates.
#[derive(Clone, Copy, Debug)]
pub struct ShapeCountPrediction {
    /// If every ray is marched from its origin. Those that leave the scene meet long lists far from it.
    pub direct: f32,
    /// If the pre-pass gives the rays a head start.
    pub with_pre_pass: f32,
    /// The mean of the two views.
    pub(super) level_weights: LevelWeights,
}

struct Sampler<'a> {
    pruner: OctantPruner<'a>,
    list: Vec<u16>,
    live_nodes: Vec<(u16, u8)>,
    grid_box: GridBox,
    sample_count: usize,
    /// The calls of all rays so far, by level.
    level_call_counts: LevelWeights,
}

/// Takes the worse of two views: the default camera's, and any camera's near the shapes.
pub(super) fn predict_shape_counts(
    nodes: &[BoundedNode],
    parameters: &[Interval],
    grid_box: GridBox,
) -> ShapeCountPrediction {
    let (pruner, list) = (OctantPruner::new(nodes, parameters), (0..nodes.len() as u16).collect());
    let mut sampler = Sampler {
        pruner,
        list,
        live_nodes: Vec::new(),
        grid_box,
        sample_count: 0,
        level_call_counts: [0.0; LEVEL_COUNT],
    };
    let volume_mean = sampler.sample_levels();
    let [hits, misses] = sampler.march_rays();
    let compute_mean = |miss_share: f32| {
        let call_count = hits.call_count + miss_share * misses.call_count;
        volume_mean.max((hits.shape_count + miss_share * MISS_COST_FACTOR * misses.shape_count) / call_count)
    };
    let call_count: f32 = sampler.level_call_counts.iter().sum();
    let level_weights =
        std::array::from_fn(|level| 0.5 * (LEVEL_WEIGHTS[level] + sampler.level_call_counts[level] / call_count));
    ShapeCountPrediction {
        level_weights,
        direct: compute_mean(1.0),
        with_pre_pass: compute_mean(MISS_SHARE_AFTER_PRE_PASS),
    }
}

#[derive(Clone, Copy, Default)]
struct RayCost {
    call_count: f32,
    shape_count: f32,
}

impl Sampler<'_> {
    /// Returns a point with coordinates in -1..1.
    fn generate_sample(&mut self) -> Vec3 {
        self.sample_count += 1;
        2.0 * (0.5 + self.sample_count as f32 * SAMPLE_STRIDE).fract() - 1.0
    }

    /// The level is [`LEVEL_COUNT`] or more outside the grids.
    fn find_level(&self, point: Vec3) -> f32 {
        ((point - self.grid_box.center) / self.grid_box.half_size).abs().max_element().max(0.5).log2().floor() + 1.0
    }

    /// Returns the distance at each point, and the shape count and the size of a cell around it.
    fn sample_cells(&mut self, points: [Vec3; LANE_COUNT]) -> (Lanes, [f32; LANE_COUNT], [Vec3; LANE_COUNT]) {
        let levels = points.map(|point| self.find_level(point));
        let radii = levels.map(|level| self.grid_box.half_size * level.exp2() / CELLS_PER_SIDE as f32);
        let distances = self.pruner.prune_for_boxes(&self.list, points, radii, &mut self.live_nodes);
        let shape_counts = std::array::from_fn(|lane| {
            let live_count = self.live_nodes.iter().filter(|(_, lanes)| lanes >> lane & 1 == 1).count();
            count_shapes(if levels[lane] < LEVEL_COUNT as f32 { live_count } else { self.list.len() })
        });
        (distances, shape_counts, radii)
    }

    fn sample_levels(&mut self) -> f32 {
        const BATCHES_PER_WEIGHT: f32 = 12.0;
        let mut mean = 0.0;
        for (level, weight) in LEVEL_WEIGHTS.into_iter().enumerate() {
            let batch_count = (weight * BATCHES_PER_WEIGHT).ceil();
            for _ in 0..batch_count as usize {
                let points = [(); LANE_COUNT].map(|()| {
                    let mut sample = self.generate_sample();
                    while level > 0 && sample.abs().max_element() < 0.5 {
                        sample = self.generate_sample();
                    }
                    self.grid_box.center + sample * self.grid_box.half_size * (1 << level) as f32
                });
                mean += weight / batch_count * self.sample_cells(points).1.iter().sum::<f32>() / LANE_COUNT as f32;
            }
        }
        mean
    }

    /// Marches rays of the library's `camera` through a 16:9 image. Returns the total cost of the hits and the misses.
    fn march_rays(&mut self) -> [RayCost; 2] {
        let origin = Vec3::new(0.0, 1.4, -4.8);
        let mut totals = [RayCost::default(); 2];
        for _ in 0..RAY_BATCH_COUNT {
            let directions = [(); LANE_COUNT].map(|()| {
                let Vec3 { x, y, .. } = self.generate_sample();
                Vec3::new(16.0 / 9.0 * x, 0.96 * y - 0.28 * 2.4, 0.28 * y + 0.96 * 2.4).normalize()
            });
            let (mut depths, mut costs) = ([0.0; LANE_COUNT], [RayCost::default(); LANE_COUNT]);
            let mut is_hit = [false; LANE_COUNT];
            for _ in 0..MAX_RAY_STEPS {
                let points = std::array::from_fn(|lane| origin + f32::min(depths[lane], MAX_DEPTH) * directions[lane]);
                let (distances, shape_counts, radii) = self.sample_cells(points);
                for lane in 0..LANE_COUNT {
                    if is_hit[lane] || depths[lane] >= MAX_DEPTH {
                        continue;
                    }
                    // An unbounded distance is NaN, and ends the ray too.
                    let distance = distances.get_lane(lane).max(0.0);
                    is_hit[lane] = distance < 0.5 * radii[lane].min_element();
                    let call_count = if is_hit[lane] { CALLS_AT_HIT } else { 1.0 };
                    let level = (self.find_level(points[lane]) as usize).min(LEVEL_COUNT - 1);
                    self.level_call_counts[level] += call_count;
                    costs[lane].call_count += call_count;
                    costs[lane].shape_count += call_count * shape_counts[lane];
                    depths[lane] += distance;
                }
            }
            for (cost, depth) in costs.into_iter().zip(depths) {
                let total = &mut totals[usize::from(depth >= MAX_DEPTH)];
                total.call_count += cost.call_count;
                total.shape_count += cost.shape_count;
            }
        }
        totals
    }
}
