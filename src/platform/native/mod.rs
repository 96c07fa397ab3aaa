//! The desktop platform: the operating system's files, watches, dialogs and threads.

mod atomic;
mod dialogs;
mod file_system;
mod hard_link;
mod path;
mod watch;

use std::sync::Arc;

pub use dialogs::{NativeDialogs, find_file_dialog_provider};
pub use file_system::NativeFileSystem;

use super::{Dialogs, FileSystem, NativeRuntime, Platform, Runtime};

pub struct NativePlatform {
    pub dialogs: NativeDialogs,
    runtime: Arc<dyn Runtime>,
}

impl NativePlatform {
    pub fn new() -> Arc<Self> {
        Self::with_runtime(Arc::new(NativeRuntime))
    }

    pub fn with_runtime(runtime: Arc<dyn Runtime>) -> Arc<Self> {
        Arc::new(Self { dialogs: NativeDialogs::default(), runtime })
    }
}

impl Platform for NativePlatform {
    fn get_file_system(&self) -> &dyn FileSystem {
        &NativeFileSystem
    }

    fn get_dialogs(&self) -> &dyn Dialogs {
        &self.dialogs
    }

    fn get_runtime(&self) -> &Arc<dyn Runtime> {
        &self.runtime
    }
}
