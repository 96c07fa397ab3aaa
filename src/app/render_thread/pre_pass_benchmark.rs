//! Times a few frames with and without the pre-pass, to determine whether it is faster on this adapter.

use std::time::Duration;

use crate::{
    gpu::{RenderMode, RenderedFrame},
    platform::Instant,
};

const ROUND_COUNT: usize = 2;
/// A load spike can skew the timings, so a negative result is measured again this many times, after [`RETRY_DELAY`].
const MAX_RETRIES: u32 = 2;
const RETRY_DELAY: Duration = Duration::from_secs(4);

/// The timings for one program structure.
#[derive(Default)]
pub(super) struct PrePassBenchmark {
    structure_hash: u64,
    /// Frame times normalized to full scale, alternating with and without the pre-pass.
    frame_seconds: Vec<f32>,
    timed_at: Option<Instant>,
    retry_count: u32,
}

impl PrePassBenchmark {
    /// Clears the timings if they belong to another `structure_hash`, or if a retry is due.
    pub fn reset_if_stale(&mut self, structure_hash: u64, now: Instant) {
        if self.structure_hash != structure_hash {
            *self = Self { structure_hash, ..Self::default() };
        } else if self.is_pre_pass_slower()
            && self.retry_count < MAX_RETRIES
            && self.timed_at.is_some_and(|timed_at| now > timed_at + RETRY_DELAY)
        {
            *self = Self { structure_hash, retry_count: self.retry_count + 1, ..Self::default() };
        }
    }

    /// The render mode to time next, or `None` once the benchmark is complete.
    pub fn get_next_mode(&self) -> Option<RenderMode> {
        (self.frame_seconds.len() < 2 * ROUND_COUNT)
            .then(|| [RenderMode::PrePass, RenderMode::Direct][self.frame_seconds.len() % 2])
    }

    pub fn record_frame(&mut self, frame: &RenderedFrame, now: Instant) {
        self.timed_at = Some(now);
        self.frame_seconds.push(frame.render_time.as_secs_f32() / frame.scale.powi(2));
    }

    pub fn is_pre_pass_slower(&self) -> bool {
        let get_min_seconds =
            |first_index| self.frame_seconds.iter().copied().skip(first_index).step_by(2).fold(f32::INFINITY, f32::min);
        self.get_next_mode().is_none() && get_min_seconds(0) > get_min_seconds(1)
    }
}
