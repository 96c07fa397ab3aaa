//! Sizes submissions and frames from their measured times. It reads no clock and no device, so the tests run it against
//! simulated devices.
//!
//! A submission takes a fixed time plus a time per pixel. The fixed time is the round trip to the device, and the time
//! of its slowest pixel: a GPU shades thousands of pixels at once, so fewer than those are no faster.

mod fixed_cost;
mod frame_times;
mod loop_budget;
mod plan;
mod scale;

use std::time::Duration;

use fixed_cost::FixedCost;
use frame_times::FrameTimes;
pub use loop_budget::LoopBudget;
pub use plan::{FrameCursor, PassTiles};
pub use scale::{FRAME_BUDGET_30_FPS, FRAME_BUDGET_60_FPS};

/// The pixel count of a probe.
pub const PROBE_PIXEL_COUNT: u32 = 64;
/// A submission's pixels take at least this multiple of the time that it adds, which bounds the cost of tiling.
const MIN_WORK_PER_FIXED_COST: f64 = 8.0;
/// A submission is never planned to exceed this, unless its fixed time is over half of it. Windows resets a GPU after 2 s.
const MAX_SUBMISSION_SECONDS: f64 = 1.2;
/// At least this fraction of a measured time is attributed to its pixels, which bounds growth from one to the next.
const MIN_VARIABLE_FRACTION: f64 = 0.125;
/// The most pixels that a GPU is assumed to shade at once.
const MAX_PARALLEL_PIXELS: f64 = 65_536.0;
/// Covers [`FRAME_BUDGET_30_FPS`], with a margin for the search for the largest scale.
const MAX_STEADY_FRAME_TIME: Duration = Duration::from_millis(36);

/// The measured time of one submission.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The device's own time by timestamp queries, or else the whole time from submission to result.
    pub busy: Duration,
    /// The rest of the time from submission to result, if both were measured.
    pub latency: Option<Duration>,
}

impl Timing {
    /// Never 0, which a coarse timestamp can be.
    pub(super) fn get_busy_seconds(self) -> f64 {
        self.busy.as_secs_f64().max(1e-6)
    }
}

/// The submissions of one frame so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameCost {
    submission_count: u32,
    pixel_count: f64,
    /// The busy time that they would have taken as one submission.
    seconds: f64,
    /// The lowest busy time per pixel among them.
    min_pixel_cost: Option<f64>,
}

impl FrameCost {
    pub fn is_empty(self) -> bool {
        self.submission_count == 0
    }

    pub fn get_duration(self) -> Duration {
        Duration::from_secs_f64(self.seconds)
    }
}

/// The measured costs of one pipeline set.
#[derive(Clone, Debug, Default)]
pub struct Scheduler {
    pub loop_budget: LoopBudget,
    fixed_cost: FixedCost,
    frame_times: FrameTimes,
    /// Seconds per pixel of the last submission.
    submission_pixel_cost: f64,
    /// The same with no fixed time deducted, which bounds the time of a larger submission.
    max_pixel_cost: f64,
    /// Seconds per pixel of the last frame, over all its passes.
    frame_pixel_cost: Option<f64>,
    was_last_frame_valid: bool,
}

impl Scheduler {
    /// Whether a probe must be rendered and passed to [`Self::record_probe`] before the next submission of `frame`.
    /// The fixed time changes with the scene and the system's load, but a frame of few submissions is not held up for it.
    pub fn needs_probe(&self, frame: FrameCost, is_animation: bool) -> bool {
        let can_wait = frame.submission_count >= 8 || (is_animation && frame.submission_count == 0);
        !self.fixed_cost.is_known() || (can_wait && self.fixed_cost.is_stale())
    }

    pub fn record_probe(&mut self, timing: Timing) {
        self.fixed_cost.record_probe(timing);
        if self.submission_pixel_cost == 0.0 {
            let seconds = timing.get_busy_seconds();
            self.submission_pixel_cost = estimate_pixel_cost(PROBE_PIXEL_COUNT.into(), seconds, seconds);
            self.max_pixel_cost = seconds / f64::from(PROBE_PIXEL_COUNT);
        }
    }

    pub fn has_measured_frame(&self) -> bool {
        self.frame_pixel_cost.is_some()
    }

    /// Returns the pixel count of a submission that takes about `target_time`, or longer if its fixed time is large.
    pub fn get_submission_pixel_count(&self, target_time: Duration, is_cpu: bool) -> u32 {
        let fixed_seconds = self.fixed_cost.get_busy_seconds();
        let efficient_seconds = MIN_WORK_PER_FIXED_COST * self.fixed_cost.get_split_seconds();
        // A cheap tile, such as one of sky, does not predict the next.
        let pixel_cost = self.submission_pixel_cost.max(self.frame_pixel_cost.unwrap_or(0.0) / 2.0);
        let pixel_count = (efficient_seconds.max(target_time.as_secs_f64()) / pixel_cost)
            .min(MAX_SUBMISSION_SECONDS.max(2.0 * fixed_seconds) / self.max_pixel_cost.max(pixel_cost));
        let parallel_pixel_count = (fixed_seconds / pixel_cost).min(MAX_PARALLEL_PIXELS) as u32;
        (pixel_count as u32).min(self.loop_budget.get_max_pixel_count(is_cpu).max(parallel_pixel_count))
    }

    /// Whether the last frame took at least twice the fixed time, and so says what a pixel costs.
    pub fn is_pixel_cost_known(&self) -> bool {
        self.frame_pixel_cost.is_some_and(|pixel_cost| 2.0 * pixel_cost >= self.max_pixel_cost)
    }

    pub fn was_last_frame_valid(&self) -> bool {
        self.was_last_frame_valid
    }

    /// Call after a frame that exceeded the loop budget, or whose pre-pass was rejected.
    pub fn record_invalid_frame(&mut self) {
        self.was_last_frame_valid = false;
    }

    /// Returns the busy time of a frame with `pixel_count` pixels in all its passes, at the cost of the last frame.
    pub fn estimate_frame_time(&self, pixel_count: u32) -> Duration {
        let pixel_seconds = f64::from(pixel_count) * self.frame_pixel_cost.unwrap_or(self.submission_pixel_cost);
        Duration::from_secs_f64(self.fixed_cost.get_busy_seconds() + pixel_seconds)
    }

    /// Whether a frame of an animation, with `pixel_count` pixels in all its passes, is short enough for one submission.
    pub fn is_steady_frame(&self, pixel_count: u32, is_cpu: bool) -> bool {
        self.was_last_frame_valid
            && self.estimate_frame_time(pixel_count) <= MAX_STEADY_FRAME_TIME
            && pixel_count <= self.get_submission_pixel_count(MAX_STEADY_FRAME_TIME, is_cpu)
    }

    /// Increases of the cost per pixel apply at once.
    pub fn record_submission(&mut self, frame: &mut FrameCost, pixel_count: u32, timing: Timing) {
        let (pixel_count, seconds) = (f64::from(pixel_count), timing.get_busy_seconds());
        let fixed_seconds = self.fixed_cost.get_busy_seconds().min(seconds);
        self.fixed_cost.record_submission(timing);
        self.submission_pixel_cost = estimate_pixel_cost(pixel_count, seconds, fixed_seconds);
        self.max_pixel_cost = seconds / pixel_count;
        frame.min_pixel_cost =
            Some(frame.min_pixel_cost.map_or(self.max_pixel_cost, |cost| cost.min(self.max_pixel_cost)));
        frame.seconds += if frame.submission_count == 0 { seconds } else { seconds - fixed_seconds };
        frame.pixel_count += pixel_count;
        frame.submission_count += 1;
    }

    /// Records a complete frame, of an image of `full_pixel_count` pixels rendered at `scale`.
    pub fn record_frame(&mut self, frame: FrameCost, full_pixel_count: u32, scale: f32) {
        let fixed_seconds = self.fixed_cost.get_busy_seconds();
        self.frame_times.add_sample(count_scaled_pixels(full_pixel_count, scale), frame.seconds, fixed_seconds);
        let pixel_cost = estimate_pixel_cost(frame.pixel_count, frame.seconds, fixed_seconds);
        // The last tile may be a small remainder, and is far from the first.
        (self.frame_pixel_cost, self.submission_pixel_cost) = (Some(pixel_cost), pixel_cost);
        self.max_pixel_cost = frame.min_pixel_cost.unwrap_or(pixel_cost);
        self.was_last_frame_valid = true;
        if scale == 1.0 && frame.get_duration() <= FRAME_BUDGET_60_FPS {
            self.fixed_cost.postpone_probe();
        }
    }

    /// Call when a pixel has exhausted the loop budget. The slowest pixel then takes longer, so the probe is repeated.
    pub fn raise_loop_budget(&mut self) {
        self.loop_budget.raise_limit();
        self.submission_pixel_cost *= 2.0;
        self.fixed_cost = FixedCost::default();
    }
}

fn count_scaled_pixels(full_pixel_count: u32, scale: f32) -> f64 {
    f64::from(full_pixel_count) * f64::from(scale).powi(2)
}

/// Returns the seconds per pixel of work that took `seconds` in all.
fn estimate_pixel_cost(pixel_count: f64, seconds: f64, fixed_seconds: f64) -> f64 {
    get_variable_seconds(seconds, fixed_seconds) / pixel_count
}

/// Returns the part of `seconds` that grows with the pixel count.
fn get_variable_seconds(seconds: f64, fixed_seconds: f64) -> f64 {
    (seconds - fixed_seconds).max(seconds * MIN_VARIABLE_FRACTION)
}
