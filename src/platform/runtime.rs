//! Task spawning and the clock.
//!
//! Tasks exchange messages through `flume` channels, and wait only by `.await`, because a browser cannot block.

#[cfg(all(feature = "test-hooks", not(target_arch = "wasm32")))]
mod manual;
#[cfg(not(target_arch = "wasm32"))]
mod native;

use std::{panic::AssertUnwindSafe, pin::Pin, time::Duration};

use futures_lite::{FutureExt, future};
use jiff::Timestamp;
#[cfg(all(feature = "test-hooks", not(target_arch = "wasm32")))]
pub use manual::ManualRuntime;
#[cfg(not(target_arch = "wasm32"))]
pub use native::NativeRuntime;
pub use web_time::{Instant, SystemTime};

/// The stack size in bytes of a task. naga is recursive, and needs this much for a source at the compiler's size limits.
pub const STACK_SIZE: usize = 128 << 20;

/// A future that stays on the thread that created it.
pub type LocalFuture<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;
/// Creates a task's future on the thread that runs it, so that the future need not be `Send`.
pub type TaskFactory = Box<dyn FnOnce() -> LocalFuture<'static> + Send>;

pub trait Runtime: Send + Sync {
    /// Starts a detached task. Natively it has a thread of its own, so a driver call may block it. Callers use `spawn`.
    fn spawn_boxed(&self, name: &str, create_future: TaskFactory);

    /// The monotonic time, which every deadline and debounce is measured in.
    fn get_time(&self) -> Instant;

    fn get_wall_time(&self) -> SystemTime;

    /// Completes once [`Self::get_time`] has reached `deadline`.
    fn sleep_until(&self, deadline: Instant) -> LocalFuture<'static>;

    /// Blocks the calling thread until `future` completes, for at most `timeout` of real time. Returns whether it
    /// completed. For the UI thread when it quits; a runtime that cannot block polls `future` once.
    fn block_with_timeout(&self, timeout: Duration, future: LocalFuture<'_>) -> bool;
}

impl dyn Runtime + '_ {
    /// Starts `task`, which keeps running if the handle is dropped.
    pub fn spawn<T: Send + 'static>(
        &self,
        name: &str,
        task: impl AsyncFnOnce() -> T + Send + 'static,
    ) -> TaskHandle<T> {
        let (sender, result) = flume::bounded(1);
        let run_task = async move || _ = sender.send(AssertUnwindSafe(task()).catch_unwind().await);
        self.spawn_boxed(name, Box::new(|| Box::pin(run_task())));
        TaskHandle { result }
    }

    /// The time from `start` to [`Runtime::get_time`], or zero if `start` is later.
    pub fn get_time_since(&self, start: Instant) -> Duration {
        self.get_time().saturating_duration_since(start)
    }

    /// [`Runtime::get_wall_time`] as a timestamp, or the Unix epoch if it is out of range.
    pub fn get_timestamp(&self) -> Timestamp {
        let since_epoch = self.get_wall_time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Timestamp::from_microsecond(since_epoch.as_micros() as i64).unwrap_or_default()
    }

    pub fn sleep(&self, duration: Duration) -> LocalFuture<'static> {
        self.sleep_until(self.get_time() + duration)
    }

    /// Returns the output of `future`, or `None` if `deadline` comes first. A future that is ready wins over a deadline
    /// that has passed.
    pub async fn run_until<T>(&self, deadline: Option<Instant>, future: impl Future<Output = T>) -> Option<T> {
        let timer = async {
            match deadline {
                Some(deadline) => self.sleep_until(deadline).await,
                None => future::pending().await,
            }
            None
        };
        future::or(async { Some(future.await) }, timer).await
    }

    /// Returns the output of `future`, or `None` if it takes longer than `timeout`.
    pub async fn run_with_timeout<T>(&self, timeout: Duration, future: impl Future<Output = T>) -> Option<T> {
        self.run_until(self.get_time().checked_add(timeout), future).await
    }
}

/// Waits about `interval` of real time between two polls of a device.
///
/// Natively it blocks the task's thread: `thread::sleep` uses a high-resolution timer on Windows, where every wait with
/// a timeout lasts until the next 15.6 ms tick.
pub async fn pause_between_polls(interval: Duration) {
    #[cfg(not(target_arch = "wasm32"))]
    std::thread::sleep(interval);
    #[cfg(target_arch = "wasm32")]
    futures_timer::Delay::new(interval).await;
}

/// The result of a spawned task.
pub struct TaskHandle<T> {
    result: flume::Receiver<Result<T, Box<dyn std::any::Any + Send>>>,
}

impl<T> TaskHandle<T> {
    /// Waits for the task, and resumes its panic if it had one.
    pub async fn join(self) -> T {
        let result = self.result.recv_async().await.expect("a runtime must run every task to its end");
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

#[cfg(test)]
mod tests {
    use std::{pin::pin, rc::Rc};

    use pollster::block_on;

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn a_task_runs_on_a_thread_of_its_name_and_need_not_be_send() {
        let runtime: &dyn Runtime = &NativeRuntime;
        let task = runtime.spawn("named-task", async || {
            let name = Rc::new(std::thread::current().name().map(String::from));
            future::yield_now().await;
            Rc::unwrap_or_clone(name)
        });
        assert_eq!(block_on(task.join()).as_deref(), Some("named-task"));
    }

    #[test]
    #[should_panic(expected = "inside the task")]
    fn joining_a_task_resumes_its_panic() {
        let runtime: &dyn Runtime = &NativeRuntime;
        block_on(runtime.spawn("panicking-task", async || panic!("inside the task")).join())
    }

    #[test]
    fn a_timeout_ends_a_pending_future_and_yields_to_a_ready_one() {
        let runtime: &dyn Runtime = &NativeRuntime;
        assert_eq!(block_on(runtime.run_with_timeout(Duration::from_millis(1), future::pending::<u8>())), None);
        assert_eq!(block_on(runtime.run_with_timeout(Duration::ZERO, future::ready(7))), Some(7));
        assert_eq!(block_on(runtime.run_with_timeout(Duration::MAX, future::ready(7))), Some(7));
    }

    #[test]
    fn a_manual_clock_ends_a_sleep_only_when_it_reaches_the_deadline() {
        let runtime = ManualRuntime::default();
        let (start, wall_start) = (runtime.get_time(), runtime.get_wall_time());
        let mut sleep = pin!(runtime.sleep_until(start + 2 * HOUR));
        runtime.advance_clock(HOUR);
        assert_eq!(block_on(future::poll_once(&mut sleep)), None);
        std::thread::scope(|scope| {
            scope.spawn(|| runtime.advance_clock(HOUR));
            block_on(sleep);
        });
        assert_eq!((runtime.get_time(), runtime.get_wall_time()), (start + 2 * HOUR, wall_start + 2 * HOUR));
    }

    #[test]
    fn a_blocking_wait_times_out_while_the_manual_clock_is_stopped() {
        let runtime = ManualRuntime::default();
        assert!(!runtime.block_with_timeout(Duration::from_millis(1), Box::pin(future::pending())));
        assert!(runtime.block_with_timeout(HOUR, Box::pin(future::ready(()))));
    }
}
