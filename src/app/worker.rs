//! Worker tasks, and the event channel that carries their results to the UI thread.

use std::{
    pin::Pin,
    sync::{Arc, Mutex, PoisonError, mpsc},
    time::Duration,
};

use flume::{Receiver, Sender};

use super::event::Event;
use crate::{
    platform::{Instant, Runtime},
    storage::WakeCallback,
};

/// How long quitting waits for queued file operations, which block only on the disk.
const FILE_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long [`ShutdownGuard`] waits for the tasks to end.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);

/// A task's connection to the application: its events, and the runtime that it runs on.
#[derive(Clone)]
pub(super) struct EventSender {
    events: mpsc::Sender<Event>,
    pub wake: WakeCallback,
    pub runtime: Arc<dyn Runtime>,
    pending_writes: Arc<Mutex<Vec<PendingWrite>>>,
    /// Carries no messages: [`ShutdownGuard`] waits until every clone is dropped.
    _liveness_token: Sender<()>,
}

struct PendingWrite {
    /// Disconnects when the task's [`WriteGuard`] is dropped.
    finished: Receiver<()>,
    timeout: Duration,
}

/// Held by a GPU task that ends by writing files, so that quitting gives it a bounded time.
pub(super) struct WriteGuard {
    _sender: Sender<()>,
}

/// On drop, waits for the tasks that hold an [`EventSender`]. A driver that is still compiling when the exit handlers
/// run can abort the process.
pub(super) struct ShutdownGuard {
    runtime: Arc<dyn Runtime>,
    tasks_ended: Option<Receiver<()>>,
}

impl ShutdownGuard {
    /// Makes the drop return immediately.
    pub fn disarm(&mut self) {
        self.tasks_ended = None;
    }
}

impl Drop for ShutdownGuard {
    fn drop(&mut self) {
        if let Some(tasks_ended) = &self.tasks_ended {
            wait_for_disconnect(&*self.runtime, tasks_ended, SHUTDOWN_TIMEOUT);
        }
    }
}

/// Blocks until every sender of `receiver` is dropped, for at most `timeout` of real time.
fn wait_for_disconnect(runtime: &dyn Runtime, receiver: &Receiver<()>, timeout: Duration) {
    runtime.block_with_timeout(timeout, Box::pin(async { _ = receiver.recv_async().await }));
}

impl EventSender {
    pub fn new(runtime: Arc<dyn Runtime>, events: mpsc::Sender<Event>, wake: WakeCallback) -> (Self, ShutdownGuard) {
        let (_liveness_token, tasks_ended) = flume::bounded(0);
        let shutdown_guard = ShutdownGuard { runtime: runtime.clone(), tasks_ended: Some(tasks_ended) };
        (Self { events, wake, runtime, pending_writes: Arc::default(), _liveness_token }, shutdown_guard)
    }

    /// [`Self::wait_for_writes`] waits up to `timeout` for the returned guard to be dropped.
    pub fn begin_write(&self, timeout: Duration) -> WriteGuard {
        let (_sender, finished) = flume::bounded(0);
        let mut writes = self.pending_writes.lock().unwrap_or_else(PoisonError::into_inner);
        writes.retain(|write| !write.finished.is_disconnected());
        writes.push(PendingWrite { finished, timeout });
        WriteGuard { _sender }
    }

    /// Waits for each pending write once. All timeouts count from this call, in real time.
    pub fn wait_for_writes(&self) {
        let started_at = Instant::now();
        let writes = std::mem::take(&mut *self.pending_writes.lock().unwrap_or_else(PoisonError::into_inner));
        for write in writes {
            wait_for_disconnect(&*self.runtime, &write.finished, write.timeout.saturating_sub(started_at.elapsed()));
        }
    }

    pub fn send_event(&self, event: Event) {
        if self.events.send(event).is_ok() {
            (self.wake)();
        }
    }

    /// Spawns `task` with a clone of this sender.
    pub fn spawn_task(&self, name: &str, task: impl AsyncFnOnce(&Self) + Send + 'static) {
        let event_sender = self.clone();
        self.runtime.spawn(name, async move || task(&event_sender).await);
    }
}

/// One piece of work on a worker's `State`. Its event, if any, is sent to the UI thread.
pub(super) type Task<State> =
    Box<dyn for<'a> FnOnce(&'a mut State) -> Pin<Box<dyn Future<Output = Option<Event>> + 'a>> + Send>;

pub(super) fn box_task<State>(task: impl AsyncFnOnce(&mut State) -> Option<Event> + Send + 'static) -> Task<State> {
    Box::new(|state| Box::pin(async move { task(state).await }))
}

/// Owns a `State`, and runs tasks on it in FIFO order.
pub(super) struct Worker<State> {
    tasks: Sender<Task<State>>,
    runtime: Arc<dyn Runtime>,
}

impl<State> Clone for Worker<State> {
    fn clone(&self) -> Self {
        Self { tasks: self.tasks.clone(), runtime: self.runtime.clone() }
    }
}

impl<State: 'static> Worker<State> {
    pub fn start(name: &str, event_sender: EventSender, create_state: impl FnOnce() -> State + Send + 'static) -> Self {
        let (tasks, inbox) = flume::unbounded::<Task<State>>();
        event_sender.spawn_task(name, async move |event_sender| {
            let mut state = create_state();
            while let Ok(task) = inbox.recv_async().await {
                if let Some(event) = task(&mut state).await {
                    event_sender.send_event(event);
                }
            }
        });
        Self { tasks, runtime: event_sender.runtime }
    }

    pub fn submit_task(&self, task: impl FnOnce(&mut State) -> Option<Event> + Send + 'static) {
        self.submit_async_task(async |state| task(state));
    }

    pub fn submit_async_task(&self, task: impl AsyncFnOnce(&mut State) -> Option<Event> + Send + 'static) {
        _ = self.tasks.send(box_task(task));
    }

    /// Waits up to [`FILE_QUEUE_TIMEOUT`] for the tasks submitted so far.
    pub fn wait_until_idle(&self) {
        let (sender, finished) = flume::bounded::<()>(0);
        self.submit_task(move |_| {
            drop(sender);
            None
        });
        wait_for_disconnect(&*self.runtime, &finished, FILE_QUEUE_TIMEOUT);
    }
}
