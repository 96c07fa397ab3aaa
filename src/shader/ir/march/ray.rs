//! The model of a sphere tracer: which numbers are its depth, distance, tolerance and limits, and how its
//! comparisons come out in each phase of a march.

use std::cmp::Ordering;

use super::{
    Marcher, arithmetic,
    symbol::{Dependence, Interval, Role, Symbol, create_id},
    value::Value,
};

/// With a larger hit tolerance, the hit's position depends visibly on the samples before it.
const MAX_TOLERANCE_OFFSET: f64 = 0.002_001;
const MAX_TOLERANCE_SLOPE: f64 = 0.001_001;
/// The smallest constant that is above any such tolerance at any depth that a march reaches.
const ABOVE_ANY_TOLERANCE: f64 = 100.0;

/// Where one iteration of the march loop lies on the ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Short of the surface and of the far limit, also after its step.
    Approach,
    /// Within the hit tolerance of the surface.
    Contact,
    /// Its step crosses the far limit.
    Escape,
    /// It starts beyond the far limit, where it can happen to touch a surface.
    Beyond { is_contact: bool },
}

/// The arguments of `head_start`.
#[derive(Debug, PartialEq)]
pub(super) struct Ray {
    pub origin: Value,
    pub direction: Value,
    /// The variables that `scene` reads, at the call.
    pub scene_inputs: Symbol,
}

impl Ray {
    /// `origin + depth * direction`.
    pub fn get_point(&self, depth: Symbol) -> [Symbol; 3] {
        [0, 1, 2].map(|axis| {
            arithmetic::add(self.origin.get_lane(axis), arithmetic::multiply(depth, self.direction.get_lane(axis)))
        })
    }
}

/// The iteration of the march loop that is being analysed.
#[derive(Clone, Copy)]
struct Iteration {
    phase: Phase,
    sample: u32,
    point: [Symbol; 3],
    scene_inputs: Symbol,
}

/// What has been learnt of the marcher so far.
#[derive(Default)]
pub(super) struct MarchModel {
    /// The depth at which the march starts.
    pub start: Option<Symbol>,
    iteration: Option<Iteration>,
    sample_count: u32,
    far_limit: Option<Symbol>,
    /// The offset and slope of the loop's hit test.
    hit_test: Option<[f64; 2]>,
    /// The largest of those that any comparison uses.
    hit_tolerance: [f64; 2],
    step_scale: Option<f64>,
    step_limit: Option<f64>,
}

impl MarchModel {
    /// `None` until the loop has shown a hit test, a far limit and a step.
    pub fn get_marcher(&self) -> Option<Marcher> {
        self.hit_test.and(self.far_limit)?;
        Some(Marcher {
            hit_tolerance: self.hit_tolerance.map(|term| term as f32),
            step_scale: self.step_scale? as f32,
            step_limit: self.step_limit.map_or(u16::MAX, |limit| limit as u16),
        })
    }

    fn create_depth(&self, sample: u32, phase: Phase, is_after_step: bool) -> Symbol {
        let is_beyond_far = matches!(phase, Phase::Beyond { .. }) || (phase == Phase::Escape && is_after_step);
        let dependence = if phase == Phase::Contact { Dependence::Hit } else { Dependence::Path };
        let min = self.far_limit.filter(|_| is_beyond_far).map_or(0.0, |far| far.range.min.max(0.0));
        Symbol::from_dependence(create_id(("depth", sample)), dependence)
            .with_range(Interval { min, max: f64::INFINITY })
            .with_role(Role::Depth { sample: Some(sample), is_beyond_far })
    }

    /// Starts an iteration, and returns the depth of its sample.
    pub fn begin_iteration(&mut self, ray: &Ray, phase: Phase) -> Symbol {
        // The index in between belongs to the depth after the step.
        self.sample_count += 2;
        let depth = self.create_depth(self.sample_count, phase, false);
        self.iteration = Some(Iteration {
            phase,
            sample: self.sample_count,
            point: ray.get_point(depth),
            scene_inputs: ray.scene_inputs,
        });
        depth
    }

    /// Ends an iteration, and returns the depth after its step.
    pub fn end_iteration(&mut self) -> Option<Symbol> {
        let Iteration { phase, sample, .. } = self.iteration.take()?;
        Some(self.create_depth(sample + 1, phase, true))
    }

    /// Gives `distance` the role of this iteration's sample, if that is where it was taken.
    pub fn sample_scene(&self, point: &Value, scene_inputs: Symbol, distance: Symbol) -> Option<Symbol> {
        let is_on_ray = |iteration: &Iteration| {
            iteration.scene_inputs.id == scene_inputs.id
                && point.get_scalars().iter().map(|axis| axis.id).eq(iteration.point.map(|axis| axis.id))
        };
        let Iteration { phase, sample, .. } = self.iteration.filter(is_on_ray)?;
        let is_contact = matches!(phase, Phase::Contact | Phase::Beyond { is_contact: true });
        let range = if is_contact { Interval::ALL } else { Interval::NON_NEGATIVE };
        Some(distance.with_range(range).with_role(Role::Distance { sample: Some(sample), scale: 1.0, is_contact }))
    }

    /// A sum, which is the marcher's step if it adds the distance of the current sample to its depth.
    pub fn add(&mut self, first: Symbol, second: Symbol) -> Symbol {
        if let (Role::Depth { sample: depth_sample, .. }, Role::Distance { sample, scale, .. })
        | (Role::Distance { sample, scale, .. }, Role::Depth { sample: depth_sample, .. }) = (first.role, second.role)
            && let Some(iteration) = self.iteration
            && [depth_sample, sample] == [Some(iteration.sample); 2]
            // A longer step can jump over a surface.
            && scale <= 1.0
            && *self.step_scale.get_or_insert(scale) == scale
        {
            return self.create_depth(iteration.sample + 1, iteration.phase, true);
        }
        arithmetic::add(first, second)
    }

    pub fn apply_extremum(&mut self, is_maximum: bool, first: Symbol, second: Symbol) -> Symbol {
        let order = if first.range.max <= second.range.min {
            Some(Ordering::Less)
        } else if first.range.min >= second.range.max {
            Some(Ordering::Greater)
        } else {
            self.compare_roles(first, second)
        };
        if let Some(order) = order {
            return if order.is_gt() == is_maximum { first } else { second };
        }
        let result = arithmetic::apply_extremum(is_maximum, first, second);
        // A near plane: `max(head_start(..), near)`.
        let is_near_plane =
            |start, near: Symbol| self.start == Some(start) && near.get_dependence() == Dependence::None;
        if is_maximum && (is_near_plane(first, second) || is_near_plane(second, first)) {
            return *self.start.insert(result.with_role(Role::Start));
        }
        result
    }

    /// A comparison, which is true for the orders that `holds` accepts.
    pub fn compare(&mut self, first: Symbol, second: Symbol, holds: fn(Ordering) -> bool) -> Symbol {
        let (left, right) = (first.range, second.range);
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        let is_possible = [left.min < right.max, left.min <= right.max && right.min <= left.max, left.max > right.min];
        let outcomes: Vec<_> = orders
            .into_iter()
            .zip(is_possible)
            .filter(|pair| pair.1)
            .map(|(order, _)| f64::from(holds(order)))
            .collect();
        let result =
            Symbol::from_operation(orders.map(holds), &[first, second]).with_range(Interval::enclose(&outcomes));
        if result.get_constant().is_some() {
            return result;
        }
        self.compare_roles(first, second).map_or(result, |order| Symbol::from_bool(holds(order)))
    }

    fn compare_roles(&mut self, first: Symbol, second: Symbol) -> Option<Ordering> {
        self.compare_by_first_role(first, second)
            .or_else(|| self.compare_by_first_role(second, first).map(Ordering::reverse))
    }

    fn compare_by_first_role(&mut self, first: Symbol, second: Symbol) -> Option<Ordering> {
        let order = |is_greater| if is_greater { Ordering::Greater } else { Ordering::Less };
        match (first.role, second.role) {
            (Role::Depth { is_beyond_far, .. }, _) if second.get_dependence() == Dependence::None => {
                let far_limit =
                    if self.iteration.is_some() { *self.far_limit.get_or_insert(second) } else { self.far_limit? };
                (far_limit.id == second.id).then_some(order(is_beyond_far))
            }
            // The distances in contact converge. Where they don't, the ray grazes a silhouette.
            (
                Role::Distance { sample: Some(sample), scale, is_contact: true },
                Role::Distance { sample: other_sample, scale: other_scale, .. },
            ) => (scale == other_scale && other_sample.is_none_or(|other| other < sample)).then_some(Ordering::Less),
            (Role::Distance { scale, is_contact, .. }, _) => {
                self.record_tolerance(get_tolerance(second)?.map(|term| term / scale)).then_some(order(!is_contact))
            }
            (Role::None, Role::Tolerance { .. }) => (first.get_constant()? >= ABOVE_ANY_TOLERANCE
                && is_small(get_tolerance(second)?))
            .then_some(Ordering::Greater),
            // A pixel that could reach the limit in either run is drawn again without a head start.
            (Role::Counter { base, rate }, _) => {
                let bound = second.get_constant()?;
                let remaining_steps = (bound - base) / rate;
                if remaining_steps >= 0.0 {
                    self.step_limit = Some(self.step_limit.map_or(remaining_steps, |limit| limit.min(remaining_steps)));
                }
                Some(order(base > bound))
            }
            _ => None,
        }
    }

    /// Whether a comparison of a distance with `tolerance` is a hit test.
    fn record_tolerance(&mut self, tolerance: [f64; 2]) -> bool {
        // The number of iterations between two thresholds depends on the path, so the loop can have only one.
        let is_hit_test =
            is_small(tolerance) && (self.iteration.is_none() || *self.hit_test.get_or_insert(tolerance) == tolerance);
        if is_hit_test {
            self.hit_tolerance = [0, 1].map(|term| self.hit_tolerance[term].max(tolerance[term]));
        }
        is_hit_test
    }
}

/// The offset and slope of a number that is constant or linear in the depth.
fn get_tolerance(symbol: Symbol) -> Option<[f64; 2]> {
    match symbol.role {
        Role::Tolerance { offset, slope } => Some([offset, slope]),
        _ => Some([symbol.get_constant()?, 0.0]),
    }
}

fn is_small([offset, slope]: [f64; 2]) -> bool {
    (0.0..=MAX_TOLERANCE_OFFSET).contains(&offset) && slope <= MAX_TOLERANCE_SLOPE && offset + slope > 0.0
}
