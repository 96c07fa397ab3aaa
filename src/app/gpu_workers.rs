//! The threads that use the attached adapter.

use std::{sync::Arc, time::Duration};

use super::{build_worker::OffscreenWorker, render_thread::RenderThread, worker::EventSender};
use crate::{
    gpu::{Gpu, OffscreenRenderer},
    platform::Instant,
};

/// The GPU worker threads. Each has its own devices, and none waits for another.
pub(super) struct GpuWorkers {
    pub gpu: Arc<Gpu>,
    pub attached_at: Instant,
    pub render_thread: RenderThread,
    pub thumbnail_worker: OffscreenWorker,
    pub target_worker: OffscreenWorker,
    /// Runs ray traces and SDF validation.
    pub inspection_worker: OffscreenWorker,
    pub frame_interval: Duration,
}

impl GpuWorkers {
    pub fn start(gpu: Arc<Gpu>, frame_interval: Duration, event_sender: &EventSender) -> Self {
        let start_worker =
            |name, create_renderer| OffscreenWorker::start(name, event_sender.clone(), gpu.clone(), create_renderer);
        Self {
            attached_at: event_sender.runtime.get_time(),
            render_thread: RenderThread::start(gpu.clone(), event_sender.clone()),
            thumbnail_worker: start_worker("thumbnails", OffscreenRenderer::new),
            target_worker: start_worker("lesson-target", OffscreenRenderer::new),
            inspection_worker: start_worker("inspection", |gpu| OffscreenRenderer::new(gpu).into_interactive()),
            gpu,
            frame_interval,
        }
    }

    /// Returns when to call [`Self::replace_blocked_render_thread`] again.
    pub fn get_next_deadline(&self) -> Option<Instant> {
        self.render_thread.get_blocked_time()
    }

    /// Starts another render thread if a slow build blocks the current one. Returns whether it did.
    pub fn replace_blocked_render_thread(&mut self, event_sender: &EventSender) -> bool {
        let is_blocked = self.render_thread.abandon_if_blocked();
        if is_blocked {
            self.render_thread = RenderThread::start(self.gpu.clone(), event_sender.clone());
        }
        is_blocked
    }
}
