//! A worker for tasks that compile shaders, in which a slow compile does not block the tasks after it.
//!
//! One runner takes the tasks straight from the queue, in order. When a task is waiting and that runner is in a slow
//! build, a supervisor leaves it to finish, and starts another runner with a new state.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{
    event::Event,
    worker::{EventSender, Task, box_task},
};
use crate::{
    gpu::{self, BuildMonitor, Gpu, OffscreenRenderer},
    platform::Instant,
    revision::Revision,
};

struct WaitingTask<State> {
    task: Task<State>,
    /// A newer replaceable task makes this one obsolete.
    is_replaceable: bool,
    submitted_at: Instant,
}

struct RunningTask {
    runner_id: Revision,
    monitor: BuildMonitor,
    is_replaceable: bool,
    /// Whether the task has been in a slow build, and so no longer counts for [`BuildWorker::is_idle`].
    is_slow: bool,
}

struct TaskQueue<State> {
    waiting: VecDeque<WaitingTask<State>>,
    /// The unfinished tasks, of the current runner and of those that it replaced.
    running: Vec<RunningTask>,
    /// The runner that takes the next task. `None` before the first task.
    current_runner_id: Option<Revision>,
    is_closed: bool,
}

/// What a [`BuildWorker`] shares with its runners and its supervisor.
struct SharedState<State> {
    name: &'static str,
    create_state: Box<dyn Fn() -> State + Send + Sync>,
    queue: Mutex<TaskQueue<State>>,
    queue_changed: event_listener::Event,
    event_sender: EventSender,
}

/// When it is dropped, the tasks already submitted still run.
pub(super) struct BuildWorker<State> {
    shared: Arc<SharedState<State>>,
}

impl<State: 'static> BuildWorker<State> {
    /// `create_state` is called once for each runner, on its thread.
    pub fn start(
        name: &'static str,
        event_sender: EventSender,
        create_state: impl Fn() -> State + Send + Sync + 'static,
    ) -> Self {
        let queue =
            TaskQueue { waiting: VecDeque::new(), running: Vec::new(), current_runner_id: None, is_closed: false };
        let shared = SharedState {
            name,
            create_state: Box::new(create_state),
            queue: Mutex::new(queue),
            queue_changed: event_listener::Event::new(),
            event_sender,
        };
        Self { shared: Arc::new(shared) }
    }

    /// Queues a task that always runs.
    pub fn submit(&self, task: impl AsyncFnOnce(&mut State) -> Option<Event> + Send + 'static) {
        self.queue_task(box_task(task), false);
    }

    /// Queues a task in place of any earlier one from this method that has not started.
    /// Results may arrive out of order; see `LatestTask`.
    pub fn submit_latest(&self, task: impl AsyncFnOnce(&mut State) -> Option<Event> + Send + 'static) {
        self.queue_task(box_task(task), true);
    }

    fn queue_task(&self, task: Task<State>, is_replaceable: bool) {
        let runtime = &self.shared.event_sender.runtime;
        let task = WaitingTask { task, is_replaceable, submitted_at: runtime.get_time() };
        let mut queue = self.shared.lock_queue();
        match queue.waiting.iter_mut().find(|waiting| waiting.is_replaceable && is_replaceable) {
            Some(obsolete) => *obsolete = task,
            None => queue.waiting.push_back(task),
        }
        if queue.current_runner_id.is_none() {
            queue.current_runner_id = Some(self.shared.start_runner());
            let shared = self.shared.clone();
            runtime.spawn("supervisor", async move || shared.supervise_runners().await);
        }
        drop(queue);
        self.shared.queue_changed.notify(usize::MAX);
    }

    /// Whether no task is queued or running, apart from slow builds. An event is posted whenever this becomes true.
    pub fn is_idle(&self) -> bool {
        let queue = self.shared.lock_queue();
        queue.waiting.is_empty() && queue.running.iter().all(|running| running.is_slow)
    }
}

impl<State> Drop for BuildWorker<State> {
    fn drop(&mut self) {
        self.shared.lock_queue().is_closed = true;
        self.shared.queue_changed.notify(usize::MAX);
    }
}

impl<State> SharedState<State> {
    fn lock_queue(&self) -> MutexGuard<'_, TaskQueue<State>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<State: 'static> SharedState<State> {
    /// Returns the id of the new runner. The caller holds the queue's lock until it has made that id current.
    fn start_runner(self: &Arc<Self>) -> Revision {
        let (shared, runner_id) = (self.clone(), Revision::generate());
        self.event_sender.runtime.spawn(self.name, async move || shared.run_tasks(runner_id).await);
        runner_id
    }

    async fn run_tasks(&self, runner_id: Revision) {
        // Dropped before `self.event_sender`, so that `ShutdownGuard` waits until the state's device is closed.
        let mut state = (self.create_state)();
        let monitor = BuildMonitor::new(self.event_sender.runtime.clone());
        while let Some(task) = self.wait_for_task(runner_id, &monitor).await {
            let event = monitor.observe_builds(task(&mut state)).await;
            self.lock_queue().running.retain(|running| running.runner_id != runner_id);
            if let Some(event) = event {
                self.event_sender.send_event(event);
            }
        }
    }

    /// Returns `None` once the runner has been replaced, or the queue is closed and empty.
    async fn wait_for_task(&self, runner_id: Revision, monitor: &BuildMonitor) -> Option<Task<State>> {
        loop {
            let queue_changed = self.queue_changed.listen();
            {
                let mut queue = self.lock_queue();
                if queue.current_runner_id != Some(runner_id) || (queue.is_closed && queue.waiting.is_empty()) {
                    self.queue_changed.notify(usize::MAX);
                    return None;
                }
                if let Some(WaitingTask { task, is_replaceable, .. }) = queue.waiting.pop_front() {
                    for obsolete in queue.running.iter().filter(|older| older.is_replaceable && is_replaceable) {
                        obsolete.monitor.abandon_build();
                    }
                    queue.running.push(RunningTask {
                        runner_id,
                        monitor: monitor.clone(),
                        is_replaceable,
                        is_slow: false,
                    });
                    return Some(task);
                }
            }
            queue_changed.await;
        }
    }

    async fn supervise_runners(self: &Arc<Self>) {
        loop {
            let queue_changed = self.queue_changed.listen();
            if self.mark_slow_tasks() {
                self.event_sender.send_event(Event::SlowBuild);
            }
            let deadline = {
                let mut queue = self.lock_queue();
                if queue.is_closed && queue.waiting.is_empty() {
                    return;
                }
                let replacement_time = self.replace_blocked_runner(&mut queue);
                let fast_tasks = queue.running.iter().filter(|running| !running.is_slow);
                // A runner takes a waiting task without a notification.
                let next_task_time =
                    queue.waiting.front().map(|_| self.event_sender.runtime.get_time() + gpu::SLOW_BUILD_THRESHOLD);
                fast_tasks
                    .map(|running| running.monitor.get_slow_build_time())
                    .chain(replacement_time)
                    .chain(next_task_time)
                    .min()
            };
            self.event_sender.runtime.run_until(deadline, queue_changed).await;
        }
    }

    /// Returns whether a task has turned slow since the last call.
    fn mark_slow_tasks(&self) -> bool {
        let mut has_marked = false;
        for running in &mut self.lock_queue().running {
            if !running.is_slow && running.monitor.is_in_slow_build() {
                (running.is_slow, has_marked) = (true, true);
            }
        }
        has_marked
    }

    /// Starts another runner if a slow task delays the next one. Returns when to call again, if that is debounced.
    fn replace_blocked_runner(self: &Arc<Self>, queue: &mut TaskQueue<State>) -> Option<Instant> {
        let is_blocked =
            queue.running.iter().any(|running| running.is_slow && Some(running.runner_id) == queue.current_runner_id);
        let next_task = queue.waiting.front().filter(|_| is_blocked)?;
        let due_at = next_task.submitted_at + gpu::get_build_debounce(queue.running.len());
        if self.event_sender.runtime.get_time() < due_at {
            return Some(due_at);
        }
        queue.current_runner_id = Some(self.start_runner());
        None
    }
}

/// A [`BuildWorker`] with an [`OffscreenRenderer`]. A task is retried on a new device after a device loss.
pub(super) struct OffscreenWorker {
    worker: BuildWorker<OffscreenRenderer>,
    create_renderer: fn(&Gpu) -> OffscreenRenderer,
}

impl OffscreenWorker {
    pub fn start(
        name: &'static str,
        event_sender: EventSender,
        gpu: Arc<Gpu>,
        create_renderer: fn(&Gpu) -> OffscreenRenderer,
    ) -> Self {
        Self { worker: BuildWorker::start(name, event_sender, move || create_renderer(&gpu)), create_renderer }
    }

    /// See [`BuildWorker::submit_latest`].
    pub fn submit_latest(&self, task: impl AsyncFnMut(&mut OffscreenRenderer) -> Event + Send + 'static) {
        let create_renderer = self.create_renderer;
        self.worker.submit_latest(async move |renderer| {
            Some(gpu::retry_on_device_loss(renderer, create_renderer, task).await)
        });
    }

    pub fn is_idle(&self) -> bool {
        self.worker.is_idle()
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use super::*;
    use crate::{
        gpu::{BuildGuard, SLOW_BUILD_THRESHOLD},
        platform::ManualRuntime,
    };

    /// Only a failing test reaches it.
    const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

    #[test]
    fn the_latest_task_starts_on_a_new_state_once_the_running_build_is_slow() {
        let (clock, (sender, events)) = (Arc::new(ManualRuntime::default()), mpsc::channel());
        let (event_sender, _shutdown_guard) = EventSender::new(clock.clone(), sender, Arc::new(|| {}));
        let worker = BuildWorker::start("test", event_sender, Vec::new);
        let ((history_sender, histories), (_gate, gate_opened)) = (flume::unbounded(), flume::bounded::<()>(0));
        let submit_build = |name: &'static str| {
            let (history_sender, gate_opened) = (history_sender.clone(), gate_opened.clone());
            worker.submit_latest(async move |history| {
                let _build_guard = BuildGuard::without_device();
                history.push(name);
                history_sender.send(history.clone()).unwrap();
                gate_opened.recv_async().await.ok().and(None)
            });
        };
        submit_build("first");
        assert_eq!(histories.recv_timeout(WAIT_TIMEOUT).unwrap(), ["first"]);
        submit_build("obsolete");
        clock.advance_clock(SLOW_BUILD_THRESHOLD / 2);
        submit_build("latest");
        assert!(!worker.is_idle());

        clock.advance_clock(SLOW_BUILD_THRESHOLD / 2);
        assert!(matches!(events.recv_timeout(WAIT_TIMEOUT), Ok(Event::SlowBuild)));
        assert_eq!(histories.recv_timeout(WAIT_TIMEOUT).unwrap(), ["latest"]);
        assert!(!worker.is_idle());

        clock.advance_clock(SLOW_BUILD_THRESHOLD);
        assert!(matches!(events.recv_timeout(WAIT_TIMEOUT), Ok(Event::SlowBuild)));
        assert!(worker.is_idle());
    }
}
