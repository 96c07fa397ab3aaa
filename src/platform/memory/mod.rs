//! A platform whose files are in memory and whose dialogs are scripted. It compiles for every target, and takes any
//! runtime.

mod dialogs;
mod file_system;
mod tree;

use std::sync::Arc;

pub use dialogs::ScriptedDialogs;
pub use file_system::MemoryFileSystem;

use super::{Dialogs, FileSystem, Platform, Runtime};

pub struct MemoryPlatform {
    pub file_system: MemoryFileSystem,
    pub dialogs: ScriptedDialogs,
    runtime: Arc<dyn Runtime>,
}

impl MemoryPlatform {
    pub fn new(runtime: Arc<dyn Runtime>) -> Arc<Self> {
        let file_system = MemoryFileSystem::new(runtime.clone());
        Arc::new(Self { file_system, dialogs: ScriptedDialogs::default(), runtime })
    }
}

impl Platform for MemoryPlatform {
    fn get_file_system(&self) -> &dyn FileSystem {
        &self.file_system
    }

    fn get_dialogs(&self) -> &dyn Dialogs {
        &self.dialogs
    }

    fn get_runtime(&self) -> &Arc<dyn Runtime> {
        &self.runtime
    }
}
