//! Proves that a head start leaves a pixel's colour unchanged, by abstract interpretation of the whole pixel.
//!
//! Two runs are followed at once, with and without a head start: first for a ray that hits, then for one that misses.
//! The first loop that calls `scene` after `head_start` must be a sphere tracer along that ray. Whatever it leaves behind
//! differs between the runs, apart from the hit, and must not reach the colour. Anything that is not understood counts
//! as differing.

mod arithmetic;
mod interpreter;
mod ray;
mod state;
mod symbol;
mod value;

use interpreter::{Interpreter, MarchOutcome};
use naga::{Module, valid::ModuleInfo};

use super::find_function;

/// The most by which a colour channel may differ, as under haze that all but hides the end of a miss.
const MAX_COLOR_DEVIATION: f64 = 2.0 / 255.0;
/// A marcher with fewer steps runs out of them too often to gain from a head start.
const MIN_STEP_LIMIT: u16 = 30;

/// What the pre-pass must know of a marcher to stay behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marcher {
    /// A distance below `hit_tolerance[0] + hit_tolerance[1] * depth` is a hit.
    pub hit_tolerance: [f32; 2],
    /// The length of a step as a fraction of the distance, at most 1.
    pub step_scale: f32,
    /// The number of steps after which it can behave differently, as by giving up.
    pub step_limit: u16,
}

/// The marcher of a module whose colour depends on the hit alone.
pub(in crate::shader) fn analyze_marcher(module: &Module, info: &ModuleInfo) -> Option<Marcher> {
    let scene = find_function(module, "scene").filter(|&scene| !info[scene].may_kill)?;
    let analyze = |outcome| {
        let mut interpreter = Interpreter::new(module, info, scene, outcome);
        let channels = interpreter.run_entry_point().ok()?.map(|color| color.get_scalars()).unwrap_or_default();
        let is_unchanged = channels.iter().take(3).all(|channel| channel.deviation <= MAX_COLOR_DEVIATION);
        interpreter.model.get_marcher().filter(|marcher| is_unchanged && marcher.step_limit >= MIN_STEP_LIMIT)
    };
    let (on_hit, on_miss) = (analyze(MarchOutcome::Hit)?, analyze(MarchOutcome::Miss)?);
    Some(Marcher {
        hit_tolerance: [0, 1].map(|term| on_hit.hit_tolerance[term].max(on_miss.hit_tolerance[term])),
        step_limit: on_hit.step_limit.min(on_miss.step_limit),
        ..on_hit
    })
}
