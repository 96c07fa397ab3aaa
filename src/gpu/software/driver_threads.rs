//! Names the threads that a driver starts for a device.
//!
//! Lavapipe compiles on an unnamed thread that it starts with the device. That thread inherits the name of the thread
//! that opens the device, by which it is found when its build is abandoned.

use std::{
    io,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
};

/// Runs `operation` on a new thread, and returns its result and the thread's name. The name is unique in the process,
/// and fits the 15 bytes that Linux stores.
pub(super) fn run_on_named_thread<T: Send>(operation: impl FnOnce() -> T + Send) -> io::Result<(T, String)> {
    static THREAD_COUNT: AtomicU32 = AtomicU32::new(0);
    let name = format!("device-{:x}", THREAD_COUNT.fetch_add(1, Relaxed));
    thread::scope(|scope| {
        let handle = thread::Builder::new().name(name.clone()).spawn_scoped(scope, operation)?;
        Ok((handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), name))
    })
}
