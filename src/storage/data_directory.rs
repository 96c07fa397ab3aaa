//! The paths in the user's data directory. Directories are created on the first write.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{FileError, FileErrorKind};
use crate::platform::{FileSystem, Platform, StandardDirectory};

/// A directory and the platform that it is on.
#[derive(Clone)]
pub struct DataDirectory {
    platform: Arc<dyn Platform>,
    root: PathBuf,
}

impl DataDirectory {
    /// Uses the platform's [`StandardDirectory::Data`].
    pub fn from_platform(platform: Arc<dyn Platform>) -> Result<Self, FileError> {
        let root = platform.get_file_system().find_standard_directory(StandardDirectory::Data);
        Ok(Self::from_root(platform, root.ok_or_else(|| FileError::new("~", FileErrorKind::NoHomeDirectory))?))
    }

    pub fn from_root(platform: Arc<dyn Platform>, root: impl AsRef<Path>) -> Self {
        Self { root: platform.get_file_system().resolve_path(root.as_ref()), platform }
    }

    pub fn get_platform(&self) -> &Arc<dyn Platform> {
        &self.platform
    }

    pub fn get_file_system(&self) -> &dyn FileSystem {
        self.platform.get_file_system()
    }

    pub fn get_root(&self) -> &Path {
        &self.root
    }

    pub fn get_shaders_directory(&self) -> PathBuf {
        self.root.join("shaders")
    }

    pub fn get_presets_directory(&self) -> PathBuf {
        self.root.join("presets")
    }

    pub fn get_drafts_directory(&self) -> PathBuf {
        self.root.join("drafts")
    }

    pub fn get_history_directory(&self) -> PathBuf {
        self.root.join("history")
    }

    pub fn get_screenshots_directory(&self) -> PathBuf {
        self.root.join("screenshots")
    }

    /// The path of the user's copy of a built-in shader, whether or not it exists.
    pub fn get_builtin_path(&self, name: &str) -> PathBuf {
        self.get_shaders_directory().join(format!("{name}.wgsl"))
    }
}
