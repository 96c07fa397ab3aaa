//! The channel from the workers to the UI thread, and the I/O worker that the state types share.

use std::sync::{
    Arc,
    mpsc::{Receiver, channel},
};

use super::{
    event::Event,
    worker::{EventSender, ShutdownGuard, Worker},
};
use crate::{
    platform::Runtime,
    storage::{History, WakeCallback},
};

pub(super) struct EventQueue {
    sender: EventSender,
    receiver: Receiver<Event>,
    /// Runs slow file operations.
    io_worker: Worker<History>,
    /// Declared last, so that every handle that keeps a thread alive is dropped first.
    shutdown_guard: ShutdownGuard,
}

impl EventQueue {
    /// `wake` is called from any thread after an event is sent.
    pub fn start(runtime: Arc<dyn Runtime>, store: History, wake: WakeCallback) -> Self {
        let (sender, receiver) = channel();
        let (sender, shutdown_guard) = EventSender::new(runtime, sender, wake);
        let io_worker = Worker::start("io", sender.clone(), move || store);
        Self { sender, receiver, io_worker, shutdown_guard }
    }

    pub fn get_sender(&self) -> &EventSender {
        &self.sender
    }

    pub fn get_io_worker(&self) -> &Worker<History> {
        &self.io_worker
    }

    pub fn poll_event(&self) -> Option<Event> {
        self.receiver.try_recv().ok()
    }

    /// Blocks until the workers' pending writes have finished or timed out.
    pub fn wait_for_writes(&self) {
        self.sender.wait_for_writes();
        self.io_worker.wait_until_idle();
    }

    /// Makes dropping the queue leave the worker threads running.
    pub fn detach_workers(&mut self) {
        self.shutdown_guard.disarm();
    }
}
