//! Finds the largest frame that fits in a time limit, from the times of recent frames.
//!
//! A fixed cost plus a cost per pixel proposes the next pixel count. Real times rise in steps, with a GPU's batches or a
//! timer's ticks, so the proposal is kept between the largest frame that fit and the smallest that did not. Once those
//! two are close, the answer stays constant.

use super::{estimate_pixel_cost, get_variable_seconds};

const MAX_SAMPLES: usize = 24;
/// Pixel counts within this ratio are not told apart. It is a render scale ratio of 1.07.
const RESOLUTION: f64 = 1.15;
const MAX_PLATEAU_STEP: f64 = 3.0;
/// The size in use is kept until its time exceeds the limit by this ratio.
const HYSTERESIS: f64 = 1.06;
/// Times within this ratio may differ by noise alone.
const NOISE_RATIO: f64 = 1.25;
/// After this many frames, a sample that was too slow no longer contradicts the cost model.
const SAMPLE_LIFETIME: u64 = 60;

#[derive(Clone, Copy, Debug)]
struct Sample {
    pixel_count: f64,
    seconds: f64,
    frame_index: u64,
    /// Whether this size was measured twice in a row. A single time may include a load spike or a warm-up.
    is_confirmed: bool,
}

impl Sample {
    /// Whether both can describe one scene: the larger frame is no faster, and no slower than the smaller one repeated.
    fn is_consistent_with(&self, other: &Self) -> bool {
        let (small, large) = if self.pixel_count < other.pixel_count { (self, other) } else { (other, self) };
        let repeat_count = (large.pixel_count / small.pixel_count).ceil();
        (small.seconds / NOISE_RATIO..=small.seconds * repeat_count * NOISE_RATIO).contains(&large.seconds)
    }
}

/// Recent frames of distinct sizes, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct FrameTimes(Vec<Sample>);

impl FrameTimes {
    fn find_index(&self, pixel_count: f64) -> Option<usize> {
        self.0.iter().position(|sample| (sample.pixel_count / pixel_count - 1.0).abs() < 0.01)
    }

    pub fn find_confirmed_seconds(&self, pixel_count: f64) -> Option<f64> {
        self.find_index(pixel_count)
            .map(|index| self.0[index])
            .filter(|sample| sample.is_confirmed)
            .map(|sample| sample.seconds)
    }

    pub fn add_sample(&mut self, pixel_count: f64, seconds: f64, fixed_seconds: f64) {
        let frame_index = self.0.last().map_or(0, |latest| latest.frame_index + 1);
        let old_sample = self.find_index(pixel_count).map(|index| self.0.remove(index));
        let is_confirmed = old_sample.is_some_and(|old| old.frame_index + 1 == frame_index);
        let mut sample = Sample { pixel_count, seconds, frame_index, is_confirmed };
        // A new time for the size in use means that the scene's cost has changed, at every size.
        if let Some(Sample { seconds: old_seconds, .. }) = old_sample.filter(|old| old.is_confirmed && is_confirmed) {
            let get_variable = |seconds| get_variable_seconds(seconds, fixed_seconds);
            let ratio = get_variable(seconds) / get_variable(old_seconds);
            let weight = if (NOISE_RATIO.recip()..NOISE_RATIO).contains(&ratio) { 0.125 } else { 0.5 };
            let rescale = |seconds| seconds + get_variable(seconds) * (ratio.powf(weight) - 1.0);
            self.0.iter_mut().for_each(|old| old.seconds = rescale(old.seconds));
            sample.seconds = rescale(old_seconds);
        }
        self.0.retain(|old| old.is_consistent_with(&sample));
        self.0.drain(..self.0.len().saturating_sub(MAX_SAMPLES - 1));
        self.0.push(sample);
    }

    /// Returns the pixel count to render next, in search of the largest that takes at most `limit_seconds`.
    /// Returns `None` before the first sample.
    pub fn find_max_pixel_count(&self, fixed_seconds: f64, limit_seconds: f64) -> Option<f64> {
        let latest = self.0.last()?;
        let fits = |sample: &Sample| {
            let is_current = sample.frame_index == latest.frame_index && sample.is_confirmed;
            sample.seconds <= limit_seconds * if is_current { HYSTERESIS } else { 1.0 }
        };
        let proposal =
            (limit_seconds - fixed_seconds) / estimate_pixel_cost(latest.pixel_count, latest.seconds, fixed_seconds);
        let is_expired = |sample: &Sample| {
            latest.frame_index - sample.frame_index > SAMPLE_LIFETIME && proposal > sample.pixel_count * RESOLUTION
        };
        let fitting = (self.0.iter().filter(|sample| fits(sample)))
            .fold(0.0, |largest: f64, sample| largest.max(sample.pixel_count));
        let too_slow = (self.0.iter().filter(|sample| sample.pixel_count > fitting && !is_expired(sample)))
            .fold(f64::INFINITY, |smallest, sample| smallest.min(sample.pixel_count));
        // Where a larger frame was no slower, the next step is as wide as all those so far.
        let plateau_start = (self.0.iter().filter(|sample| sample.seconds * 1.02 >= latest.seconds))
            .fold(fitting, |smallest, sample| smallest.min(sample.pixel_count));
        let min_step = if fitting > 0.0 { (fitting / plateau_start).clamp(RESOLUTION, MAX_PLATEAU_STEP) } else { 0.0 };
        let (lower_bound, upper_bound) = (fitting * min_step, too_slow / RESOLUTION);
        let is_contradicted = if fits(latest) { proposal > too_slow } else { proposal < fitting };
        Some(if too_slow <= fitting * RESOLUTION * 1.01 {
            fitting
        } else if is_contradicted || lower_bound > upper_bound {
            (fitting * too_slow).sqrt()
        } else {
            proposal.clamp(lower_bound, upper_bound)
        })
    }
}
