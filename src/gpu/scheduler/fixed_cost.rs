//! The part of a submission's time that does not depend on its pixel count.
//!
//! It is measured directly, by a probe: one block of pixels spread over the whole image. A GPU takes as long for those
//! as for all that it shades at once.

use super::Timing;

/// Between probes, this multiple of a probe's time is spent on rendering, and at least [`MIN_PROBE_INTERVAL_SECONDS`].
const PROBE_INTERVAL_FACTOR: f64 = 40.0;
const MIN_PROBE_INTERVAL_SECONDS: f64 = 0.5;
/// A probe that takes longer than this, and over twice as long as the one before, may have met a load spike.
const SUSPECT_PROBE_SECONDS: f64 = 0.002;

#[derive(Clone, Debug, Default)]
pub(super) struct FixedCost {
    /// The busy times of the last two probes, newest first.
    probe_seconds: [Option<f64>; 2],
    /// The smoothed wait beyond the busy time. `None` without timestamp queries, where the busy time includes it.
    latency_seconds: Option<f64>,
    seconds_since_probe: f64,
}

impl FixedCost {
    /// The busy time of the smallest submission.
    pub fn get_busy_seconds(&self) -> f64 {
        self.probe_seconds.into_iter().flatten().reduce(f64::min).unwrap_or(0.0)
    }

    /// The mean time that one more submission adds to a frame. Its last batch of pixels is half empty on average.
    pub fn get_split_seconds(&self) -> f64 {
        self.latency_seconds.map_or(self.get_busy_seconds(), |latency| latency + self.get_busy_seconds() / 2.0)
    }

    /// False before the first probe, and after one that a second must confirm.
    pub fn is_known(&self) -> bool {
        let [latest, previous] = self.probe_seconds;
        latest.is_some_and(|latest| latest <= SUSPECT_PROBE_SECONDS.max(2.0 * previous.unwrap_or(0.0)))
    }

    pub fn is_stale(&self) -> bool {
        let probe_seconds = self.get_busy_seconds() + self.latency_seconds.unwrap_or(0.0);
        self.seconds_since_probe > MIN_PROBE_INTERVAL_SECONDS.max(PROBE_INTERVAL_FACTOR * probe_seconds)
    }

    pub fn record_probe(&mut self, timing: Timing) {
        self.record_submission(timing);
        self.probe_seconds = [Some(timing.get_busy_seconds()), self.probe_seconds[0]];
        self.postpone_probe();
    }

    pub fn record_submission(&mut self, timing: Timing) {
        self.seconds_since_probe += timing.get_busy_seconds() + self.latency_seconds.unwrap_or(0.0);
        if let Some(latency) = timing.latency.map(|latency| latency.as_secs_f64()) {
            self.latency_seconds = Some(self.latency_seconds.map_or(latency, |old| old + (latency - old) / 4.0));
        }
    }

    pub fn postpone_probe(&mut self) {
        self.seconds_since_probe = 0.0;
    }
}
