//! A hidden directory beside an export's targets, in which they are written. The commit replaces all targets or none.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::ExportProgress;
use crate::{
    platform::{FileSystem, FileWriter, Platform, RenameMode},
    storage::{self, FileError},
};

/// Dropping it removes the directory and its contents.
pub(super) struct StagingDirectory {
    platform: Arc<dyn Platform>,
    directory: PathBuf,
    targets: Vec<PathBuf>,
    extension: &'static str,
}

impl StagingDirectory {
    /// Fails early if a target can't be replaced.
    pub fn new(
        platform: Arc<dyn Platform>,
        targets: &[PathBuf],
        extension: &'static str,
        progress: &ExportProgress,
    ) -> Result<Self, FileError> {
        let file_system = platform.get_file_system();
        targets.iter().try_for_each(|target| check_replaceable(file_system, target).map(drop))?;
        // Missing directories are created at commit, so that a failed export leaves none behind.
        let resolved_path = file_system.resolve_path(&targets[0]);
        let parent_directory =
            resolved_path.ancestors().skip(1).find(|directory| file_system.exists(directory)).unwrap_or(&resolved_path);
        let directory =
            create_hidden_directory(file_system, parent_directory).map_err(FileError::map_io(&targets[0]))?;
        _ = progress.staging_directory.set(directory.clone());
        Ok(Self { platform, directory, targets: targets.into(), extension })
    }

    /// The absolute path at which to write the target at `index`. Its file name is generated, not user-supplied.
    pub fn get_staged_path(&self, index: u32) -> PathBuf {
        self.get_directory().join(format!("{index}.{}", self.extension))
    }

    /// Opens the staged file of the target at `index` for appending.
    pub fn open_writer(&self, index: u32) -> io::Result<Box<dyn FileWriter>> {
        self.platform.get_file_system().open_writer(&self.get_staged_path(index))
    }

    pub fn get_directory(&self) -> &Path {
        &self.directory
    }

    pub fn commit(&self) -> Result<(), FileError> {
        let (file_system, first_target) = (self.platform.get_file_system(), &self.targets[0]);
        file_system
            .resolve_path(first_target)
            .parent()
            .map_or(Ok(()), |directory| file_system.create_directories(directory))
            .map_err(FileError::map_io(first_target))?;
        // Separate from the staging directory, which `ExportProgress::cancel_and_clean_up` may remove at any time.
        let backup_directory =
            create_hidden_directory(file_system, self.get_directory().parent().unwrap_or(first_target))
                .map_err(FileError::map_io(first_target))?;
        let mut renames = Vec::new();
        let mut rename_and_record = |from: PathBuf, to: PathBuf| {
            file_system.rename_file(&from, &to, RenameMode::Replace).map(|()| renames.push((from, to)))
        };
        let result = (0..).zip(&self.targets).try_for_each(|(index, target)| {
            let (staged_path, resolved_path) = (self.get_staged_path(index), file_system.resolve_path(target));
            if check_replaceable(file_system, target)? {
                // Not every file system has permissions.
                _ = file_system.copy_permissions(target, &staged_path);
                // A rename is atomic, so the last target needs no backup for rollback.
                if index as usize + 1 < self.targets.len() {
                    rename_and_record(resolved_path.clone(), backup_directory.join(index.to_string()))
                        .map_err(FileError::map_io(target))?;
                }
            }
            rename_and_record(staged_path, resolved_path).map_err(FileError::map_io(target))
        });
        let mut is_backup_needed = false;
        if result.is_err() {
            for (from, to) in renames.iter().rev() {
                is_backup_needed |= file_system.rename_file(to, from, RenameMode::Replace).is_err();
            }
        }
        if !is_backup_needed {
            _ = file_system.remove_directory(&backup_directory);
        }
        result
    }
}

impl Drop for StagingDirectory {
    fn drop(&mut self) {
        _ = self.platform.get_file_system().remove_directory(&self.directory);
    }
}

fn create_hidden_directory(file_system: &dyn FileSystem, parent_directory: &Path) -> io::Result<PathBuf> {
    file_system.create_unique_directory(parent_directory, ".marchpad-")
}

/// Fails if `path` can't be replaced. Returns whether it exists.
fn check_replaceable(file_system: &dyn FileSystem, path: &Path) -> Result<bool, FileError> {
    let exists = storage::check_replaceable(file_system, path)?;
    if exists {
        file_system.check_not_in_use(path).map_err(FileError::map_io(path))?;
    }
    Ok(exists)
}
