//! Reversible deletion, and backups of files that are about to be overwritten. The trash is never emptied.

use std::path::{Path, PathBuf};

use super::{DataDirectory, FileError, create_new, create_numbered, disk, sanitize_file_name};
use crate::platform::FileSystem;

const TRASH_DIRECTORY_NAME: &str = "trash";
/// At least the size limit of every file type that is moved to the trash.
const MAX_FILE_BYTES: usize = 32 << 20;

/// A deleted file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrashedFile {
    pub original_path: PathBuf,
    pub trash_path: PathBuf,
}

/// Copies `path` into the trash of the directory `root`.
pub(super) fn copy_to_trash(file_system: &dyn FileSystem, root: &Path, path: &Path) -> Result<PathBuf, FileError> {
    write_to_trash(file_system, root, path, &disk::read_bounded(file_system, path, MAX_FILE_BYTES)?)
}

fn write_to_trash(file_system: &dyn FileSystem, root: &Path, path: &Path, bytes: &[u8]) -> Result<PathBuf, FileError> {
    let extension = path.extension().map_or("txt".into(), |extension| extension.to_string_lossy());
    let stem = sanitize_file_name(&disk::get_file_stem(path));
    create_numbered(file_system, &root.join(TRASH_DIRECTORY_NAME), &stem, &extension, bytes)
}

impl DataDirectory {
    pub fn get_trash_directory(&self) -> PathBuf {
        self.get_root().join(TRASH_DIRECTORY_NAME)
    }

    /// Copies a file into the trash, byte for byte.
    pub fn copy_to_trash(&self, path: &Path) -> Result<PathBuf, FileError> {
        copy_to_trash(self.get_file_system(), self.get_root(), path)
    }

    /// Writes `bytes` to the trash, under the file name of `path`.
    pub fn write_to_trash(&self, path: &Path, bytes: &[u8]) -> Result<PathBuf, FileError> {
        write_to_trash(self.get_file_system(), self.get_root(), path, bytes)
    }

    /// Moves a file into the trash, which may be on another file system.
    pub fn move_to_trash(&self, path: &Path) -> Result<TrashedFile, FileError> {
        let (file_system, copy) = (self.get_file_system(), self.copy_to_trash(path)?);
        file_system
            .remove_file(path)
            .inspect_err(|_| drop(file_system.remove_file(&copy)))
            .map_err(FileError::map_io(path))?;
        Ok(TrashedFile { original_path: path.into(), trash_path: copy })
    }
}

impl TrashedFile {
    /// Moves the file back to `original_path`. Fails if that path exists.
    pub fn restore_file(&self, file_system: &dyn FileSystem) -> Result<(), FileError> {
        let bytes = disk::read_bounded(file_system, &self.trash_path, MAX_FILE_BYTES)?;
        create_new(file_system, &self.original_path, &bytes)?;
        file_system.remove_file(&self.trash_path).map_err(FileError::map_io(&self.trash_path))
    }
}
