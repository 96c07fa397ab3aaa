//! Everything that differs between a desktop and a browser, behind [`Platform`]. Depends on no layer but `i18n`.
//!
//! The layers from `ui` down reach files, threads and the clock only through these traits. `scripts/test` checks that.

mod dialogs;
mod file_system;
pub mod memory;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
mod runtime;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use dialogs::{Dialogs, FileDialogFuture, FileDialogMode, FileDialogRequest, FileDialogResult, FileFilter};
pub use file_system::{
    FileKind, FileLock, FileReader, FileSystem, FileWatch, FileWriter, LockMode, Metadata, RenameMode,
    StandardDirectory, WatchCallback, WatchEvent, WriteMode,
};
#[cfg(all(feature = "test-hooks", not(target_arch = "wasm32")))]
pub use runtime::ManualRuntime;
#[cfg(not(target_arch = "wasm32"))]
pub use runtime::NativeRuntime;
pub use runtime::{
    Instant, LocalFuture, Runtime, STACK_SIZE, SystemTime, TaskFactory, TaskHandle, pause_between_polls,
};

pub trait Platform: Send + Sync {
    fn get_file_system(&self) -> &dyn FileSystem;

    fn get_dialogs(&self) -> &dyn Dialogs;

    fn get_runtime(&self) -> &Arc<dyn Runtime>;
}

pub(crate) fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
