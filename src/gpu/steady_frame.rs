//! A frame of an animation that is shown before its report is read, so that the CPU never waits for the GPU to finish it.
//!
//! The loop budget and the frame's size bound its cost meanwhile. If the report is bad, the frame was visible for one
//! refresh, and the next is checked tile by tile.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    RenderError,
    loop_report::LoopReport,
    scheduler::{FrameCost, Scheduler, Timing},
    submission::PendingSubmission,
    submission_report::SubmissionReport,
};

pub(super) struct UncheckedFrame {
    pub submission: PendingSubmission,
    pub scheduler: Arc<Mutex<Scheduler>>,
    /// Over all passes.
    pub pixel_count: u32,
    /// Of the image at scale 1.
    pub full_pixel_count: u32,
    pub scale: f32,
}

impl UncheckedFrame {
    /// Passes the frame's report and time to its scheduler. Returns whether the frame was valid.
    pub async fn read_report(self) -> Result<bool, RenderError> {
        let mut report = SubmissionReport::default();
        let timing = self.submission.read_results(|tile| report.read_tile(&tile, None)).await?;
        let mut scheduler = self.scheduler.lock().unwrap_or_else(PoisonError::into_inner);
        let (LoopReport::IterationsBelow(iteration_bound), false) =
            (report.get_loop_report()?, report.has_lipschitz_violation)
        else {
            scheduler.record_invalid_frame();
            return Ok(false);
        };
        scheduler.loop_budget.record_iteration_bound(iteration_bound);
        // The time until now says nothing about the device, so only the timestamps count.
        if timing.latency.is_some() {
            let mut cost = FrameCost::default();
            scheduler.loop_budget.record_speed(report.iteration_count, timing.get_busy_seconds());
            scheduler.record_submission(&mut cost, self.pixel_count, Timing { latency: None, ..timing });
            scheduler.record_frame(cost, self.full_pixel_count, self.scale);
        }
        Ok(true)
    }
}
