//! The loop guard's current iteration limit per pixel, and the submission size that it makes safe.
//!
//! The limit tracks the actual iteration count, so a loop that becomes infinite makes one submission only a few times
//! slower.

/// The initial and minimum limit.
const MIN_LIMIT: u32 = 256;
/// The most that one submission takes, at the measured speed, if every pixel exhausts the budget.
const WORST_CASE_SECONDS: f64 = 0.25;

#[derive(Clone, Debug)]
pub struct LoopBudget {
    limit: u32,
    iterations_per_second: f64,
}

impl Default for LoopBudget {
    fn default() -> Self {
        Self { limit: MIN_LIMIT, iterations_per_second: 0.0 }
    }
}

impl LoopBudget {
    /// `max_limit` is the program's own limit.
    pub fn get_limit(&self, max_limit: u32) -> u32 {
        self.limit.min(max_limit)
    }

    pub fn raise_limit(&mut self) {
        self.limit = self.limit.saturating_mul(4);
    }

    /// Records a frame in which every pixel ran fewer than `iteration_bound` iterations.
    pub fn record_iteration_bound(&mut self, iteration_bound: u32) {
        let target_limit = iteration_bound.saturating_mul(2).max(MIN_LIMIT);
        self.limit = if self.limit / 8 > target_limit { self.limit / 2 } else { self.limit.max(target_limit) };
    }

    pub fn record_speed(&mut self, iteration_count: u64, seconds: f64) {
        self.iterations_per_second = iteration_count as f64 / seconds;
    }

    /// Returns the pixel count that stays short even if every pixel exhausts the budget.
    pub fn get_max_pixel_count(&self, is_cpu: bool) -> u32 {
        let assumed_iterations = f64::from(if is_cpu { 1u32 << 28 } else { 1 << 31 });
        (assumed_iterations.max(self.iterations_per_second * WORST_CASE_SECONDS) / f64::from(self.limit)) as u32
    }
}
