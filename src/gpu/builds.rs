//! Tracks the build that a task is running, so that its owner can tell when it is slow, and abandon it.
//!
//! No driver can cancel a compile. A build that is no longer needed is therefore abandoned: it runs to its end at
//! the lowest CPU priority, and nothing waits for it.

use std::{
    cell::RefCell,
    future::poll_fn,
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{device_pool::DeviceLease, priority::OsThreads};
use crate::{
    platform::{Instant, Runtime},
    shader::Program,
};

/// A build that has run this long no longer delays later work.
pub const SLOW_BUILD_THRESHOLD: Duration = Duration::from_secs(1);

thread_local! {
    /// The monitor of the future that is being polled. In a browser, all tasks share one thread.
    static CURRENT_MONITOR: RefCell<Option<BuildMonitor>> = const { RefCell::new(None) };
}

struct RunningBuild {
    started_at: Instant,
    /// `None` for a build that uses no device.
    lease: Option<Arc<DeviceLease>>,
    /// The building thread and the driver threads of its device. `None` once their priority has been lowered.
    os_threads: Option<OsThreads>,
}

/// Observes the builds of one task, which runs one at a time. Clones observe the same task.
#[derive(Clone)]
pub struct BuildMonitor {
    runtime: Arc<dyn Runtime>,
    build: Arc<Mutex<Option<RunningBuild>>>,
}

impl BuildMonitor {
    pub fn new(runtime: Arc<dyn Runtime>) -> Self {
        Self { runtime, build: Arc::default() }
    }

    fn lock_build(&self) -> MutexGuard<'_, Option<RunningBuild>> {
        self.build.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `future`, and observes the builds that it starts.
    pub async fn observe_builds<T>(&self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        poll_fn(|context| {
            let outer_monitor = CURRENT_MONITOR.replace(Some(self.clone()));
            let poll = future.as_mut().poll(context);
            CURRENT_MONITOR.set(outer_monitor);
            poll
        })
        .await
    }

    /// Returns when the running build turns slow or, if there is none, the earliest time at which the next one can.
    pub fn get_slow_build_time(&self) -> Instant {
        self.lock_build().as_ref().map_or_else(|| self.runtime.get_time(), |build| build.started_at)
            + SLOW_BUILD_THRESHOLD
    }

    /// Whether the task has been in one build for [`SLOW_BUILD_THRESHOLD`] or longer.
    pub fn is_in_slow_build(&self) -> bool {
        self.lock_build()
            .as_ref()
            .is_some_and(|build| self.runtime.get_time_since(build.started_at) >= SLOW_BUILD_THRESHOLD)
    }

    /// Gives the running build, if any, the lowest CPU priority. That cannot be undone, so the task must get no further
    /// work.
    pub fn abandon_build(&self) {
        if let Some(build) = &mut *self.lock_build()
            && let Some(os_threads) = build.os_threads.take()
        {
            log::info!("abandoned the build after {:.1?}", self.runtime.get_time_since(build.started_at));
            build.lease.iter().for_each(|lease| lease.retire_device());
            os_threads.lower_priority();
        }
    }
}

/// Until it is dropped, holds a build's device, and reports the build to the task's [`BuildMonitor`] if it has one.
pub struct BuildGuard {
    monitor: Option<BuildMonitor>,
    /// Dropping the last reference may close the device, which must not happen under the monitor's lock.
    _lease: Option<Arc<DeviceLease>>,
}

impl BuildGuard {
    /// Registers a run of the compiler's front end, whose duration also grows with the shader's size.
    #[must_use]
    pub fn without_device() -> Self {
        Self::register_build(None)
    }

    pub(super) fn new(lease: DeviceLease, program: &Program) -> Self {
        let lease = Arc::new(lease);
        let guard = Self::register_build(Some(lease.clone()));
        lease.entry.test_hooks.run_build_hook(program);
        guard
    }

    fn register_build(lease: Option<Arc<DeviceLease>>) -> Self {
        let monitor = CURRENT_MONITOR.with_borrow(Clone::clone);
        if let Some(monitor) = &monitor {
            let driver_thread_name = lease.as_ref().and_then(|lease| lease.entry.driver_thread_name.as_deref());
            *monitor.lock_build() = Some(RunningBuild {
                started_at: monitor.runtime.get_time(),
                lease: lease.clone(),
                os_threads: Some(OsThreads::from_current_and_named(driver_thread_name)),
            });
        }
        Self { monitor, _lease: lease }
    }
}

impl Drop for BuildGuard {
    fn drop(&mut self) {
        if let Some(monitor) = &self.monitor {
            *monitor.lock_build() = None;
        }
    }
}

/// How long a request must remain the newest before its build starts beside `slow_build_count` slow builds.
///
/// Each slow build holds a thread, a device and the compiler's memory. Doubling the delay bounds their number by the
/// logarithm of the longest pause between edits, and never delays a request by more than twice that pause.
pub fn get_build_debounce(slow_build_count: usize) -> Duration {
    match slow_build_count {
        0 | 1 => Duration::ZERO,
        count => Duration::from_millis(250) * (1 << (count - 2).min(16)),
    }
}
