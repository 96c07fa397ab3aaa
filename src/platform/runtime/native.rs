//! The desktop runtime: one thread for each task, and the system's clock.

use std::time::Duration;

use futures_timer::Delay;

use super::{Instant, LocalFuture, Runtime, STACK_SIZE, SystemTime, TaskFactory};

pub struct NativeRuntime;

impl Runtime for NativeRuntime {
    /// The thread is never joined, because a driver call may not return.
    fn spawn_boxed(&self, name: &str, create_future: TaskFactory) {
        let thread = std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE);
        thread.spawn(|| pollster::block_on(create_future())).expect("the system can start a thread");
    }

    fn get_time(&self) -> Instant {
        Instant::now()
    }

    fn get_wall_time(&self) -> SystemTime {
        SystemTime::now()
    }

    fn sleep_until(&self, deadline: Instant) -> LocalFuture<'static> {
        // A deadline that has passed must not wait for the timer thread.
        Box::pin(async move {
            while let Some(remaining) = deadline.checked_duration_since(Instant::now()) {
                Delay::new(remaining).await;
            }
        })
    }

    fn block_with_timeout(&self, timeout: Duration, future: LocalFuture<'_>) -> bool {
        pollster::block_on(<dyn Runtime>::run_with_timeout(self, timeout, future)).is_some()
    }
}
