//! The render thread. It renders the latest request with the fastest available pipelines, falls back to the last
//! program that rendered, refines the image while idle, and then sleeps.

mod message;
mod pipeline_manager;
mod pre_pass_benchmark;
mod render_worker;
mod supersampling;

use std::sync::Arc;

use flume::{Receiver, Sender};

use super::worker::EventSender;
use crate::{
    gpu::{BuildMonitor, Gpu, Pixels},
    platform::Instant,
    revision::Revision,
};
use message::Message;
pub(super) use message::RenderRequest;
use render_worker::RenderWorker;
pub(super) use supersampling::get_idle_sample_count;

/// The handle of the render thread. Dropping it stops the thread.
pub(super) struct RenderThread {
    messages: Sender<Message>,
    monitor: BuildMonitor,
    revision: Revision,
    last_program_revision: Revision,
    unread_edit_token: Arc<()>,
}

impl RenderThread {
    pub fn start(gpu: Arc<Gpu>, event_sender: EventSender) -> Self {
        let revision = Revision::generate();
        let (messages, inbox) = flume::unbounded();
        let monitor = BuildMonitor::new(event_sender.runtime.clone());
        let (task_monitor, result_sender) = (monitor.clone(), messages.clone());
        event_sender.spawn_task("render", async move |event_sender| {
            let mut worker = RenderWorker::new(gpu, event_sender.clone(), revision, result_sender, inbox);
            task_monitor.observe_builds(worker.run()).await;
        });
        Self {
            messages,
            monitor,
            revision,
            last_program_revision: Revision::default(),
            unread_edit_token: Arc::default(),
        }
    }

    /// Identifies this thread in a [`DeviceLoss`].
    pub fn get_revision(&self) -> Revision {
        self.revision
    }

    pub fn request_frame(&mut self, request: RenderRequest) {
        let is_edit = request.program.get_revision() != self.last_program_revision;
        self.last_program_revision = request.program.get_revision();
        let token = is_edit.then(|| self.unread_edit_token.clone());
        _ = self.messages.send(Message::Render(request.into(), token));
    }

    /// Whether the thread has yet to receive a request with a new program.
    fn has_unread_edit(&self) -> bool {
        Arc::strong_count(&self.unread_edit_token) > 1
    }

    /// Returns the earliest time at which [`Self::abandon_if_blocked`] can return true without another request.
    pub fn get_blocked_time(&self) -> Option<Instant> {
        self.has_unread_edit().then(|| self.monitor.get_slow_build_time())
    }

    /// The thread itself compiles the pass that finds an endless loop. If that build is slow and delays an edit, this
    /// abandons it and returns true, and the caller must start another thread.
    pub fn abandon_if_blocked(&self) -> bool {
        let is_blocked = self.has_unread_edit() && self.monitor.is_in_slow_build();
        if is_blocked {
            self.monitor.abandon_build();
        }
        is_blocked
    }

    /// Reads the displayed frame back at full scale. Only this thread has the feedback textures of a running
    /// simulation.
    pub fn capture_frame(&self) -> Receiver<Pixels> {
        let (pixels, receiver) = flume::bounded(1);
        _ = self.messages.send(Message::CaptureFrame(pixels));
        receiver
    }
}

impl Drop for RenderThread {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Quit);
    }
}
