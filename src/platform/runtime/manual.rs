//! The runtime of tests: native threads, and a clock that moves only when it is advanced.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{Instant, LocalFuture, NativeRuntime, Runtime, SystemTime, TaskFactory};

pub struct ManualRuntime {
    clock: Mutex<Clock>,
}

struct Clock {
    time: Instant,
    wall_time: SystemTime,
    /// A sleep ends when its sender is dropped.
    timers: Vec<(Instant, flume::Sender<()>)>,
}

impl Default for ManualRuntime {
    /// The clock starts at the system's current time.
    fn default() -> Self {
        Self { clock: Mutex::new(Clock { time: Instant::now(), wall_time: SystemTime::now(), timers: Vec::new() }) }
    }
}

impl ManualRuntime {
    fn lock_clock(&self) -> MutexGuard<'_, Clock> {
        self.clock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds `duration` to the monotonic and the wall time, and wakes the tasks whose deadline that reaches.
    pub fn advance_clock(&self, duration: Duration) {
        let mut clock = self.lock_clock();
        clock.time += duration;
        clock.wall_time += duration;
        let time = clock.time;
        clock.timers.retain(|(deadline, sender)| *deadline > time && !sender.is_disconnected());
    }
}

impl Runtime for ManualRuntime {
    fn spawn_boxed(&self, name: &str, create_future: TaskFactory) {
        NativeRuntime.spawn_boxed(name, create_future);
    }

    fn get_time(&self) -> Instant {
        self.lock_clock().time
    }

    fn get_wall_time(&self) -> SystemTime {
        self.lock_clock().wall_time
    }

    fn sleep_until(&self, deadline: Instant) -> LocalFuture<'static> {
        let (sender, receiver) = flume::bounded(0);
        let mut clock = self.lock_clock();
        if deadline > clock.time {
            clock.timers.push((deadline, sender));
        }
        Box::pin(async move { _ = receiver.recv_async().await })
    }

    fn block_with_timeout(&self, timeout: Duration, future: LocalFuture<'_>) -> bool {
        NativeRuntime.block_with_timeout(timeout, future)
    }
}
