//! The policy that trades resolution for frame rate.

use std::time::Duration;

use super::{Scheduler, count_scaled_pixels};

/// The render time that allows 60 frames per second.
pub const FRAME_BUDGET_60_FPS: Duration = Duration::from_millis(13);
/// The render time that allows 30 frames per second. Used below half scale, where resolution matters more than frame
/// rate.
pub const FRAME_BUDGET_30_FPS: Duration = Duration::from_millis(28);
/// The render time of the first frame after an edit, unless full scale reaches 60 frames per second.
const EDIT_FRAME_BUDGET: Duration = Duration::from_millis(5);
/// A frame may always take these multiples of its fixed time, and of the time at the minimum scale, because a smaller
/// one would be hardly faster.
const MIN_FRAME_PER_FIXED_COST: f64 = 1.55;
const MIN_FRAME_PER_SMALLEST_FRAME: f64 = 1.05;

impl Scheduler {
    /// Returns the largest render scale, from `min_scale` to 1, at which an image of `full_pixel_count` pixels takes at
    /// most `target_time`.
    pub fn estimate_max_scale(&self, full_pixel_count: u32, min_scale: f32, target_time: Duration) -> f32 {
        let fixed_seconds = self.fixed_cost.get_busy_seconds();
        let smallest_frame_seconds =
            self.frame_times.find_confirmed_seconds(count_scaled_pixels(full_pixel_count, min_scale));
        let limit_seconds = (target_time.as_secs_f64())
            .max(MIN_FRAME_PER_FIXED_COST * fixed_seconds)
            .max(MIN_FRAME_PER_SMALLEST_FRAME * smallest_frame_seconds.unwrap_or(0.0));
        let pixel_count = (self.frame_times.find_max_pixel_count(fixed_seconds, limit_seconds))
            .unwrap_or((limit_seconds - fixed_seconds) / self.submission_pixel_cost);
        let scale = (pixel_count / f64::from(full_pixel_count)).sqrt() as f32;
        // Rounding must not turn a measured full frame into a scaled one.
        if scale < 0.999 { scale.max(min_scale) } else { 1.0 }
    }

    /// Returns the scale of the next frame of an animation or a drag, at least `min_scale`.
    pub fn choose_animation_scale(&self, full_pixel_count: u32, min_scale: f32) -> f32 {
        let estimate_scale = |budget| self.estimate_max_scale(full_pixel_count, min_scale, budget);
        estimate_scale(FRAME_BUDGET_60_FPS).max(estimate_scale(FRAME_BUDGET_30_FPS).min(0.5))
    }

    /// Returns the scale of the first frame after an edit, at least `min_scale`.
    pub fn choose_edit_scale(&self, full_pixel_count: u32, min_scale: f32) -> f32 {
        match self.estimate_max_scale(full_pixel_count, min_scale, FRAME_BUDGET_60_FPS) {
            1.0 => 1.0,
            _ => self.estimate_max_scale(full_pixel_count, min_scale, EDIT_FRAME_BUDGET),
        }
    }
}
