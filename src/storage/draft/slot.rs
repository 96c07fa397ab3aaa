//! The draft files of one shader. Each window locks its own numbered slot; an unlocked slot is orphaned.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Draft;
use crate::{
    platform::{FileLock, FileSystem, LockMode},
    storage::{DataDirectory, FileError, FileErrorKind, JsonFile, disk},
};

#[derive(Serialize, Deserialize)]
pub(super) struct DraftFile {
    pub version: u32,
    pub shader: String,
    pub microseconds: i64,
    #[serde(flatten)]
    pub draft: Draft,
}

impl JsonFile for DraftFile {
    const VERSION: u32 = 1;
    /// Pasted text may far exceed the shader size limit.
    const MAX_BYTES: usize = 256 << 20;
}

pub(super) struct DraftSlot {
    pub path: PathBuf,
    _lock: Box<dyn FileLock>,
}

impl DraftSlot {
    /// Returns `None` while another window holds the slot's lock.
    fn try_acquire(file_system: &dyn FileSystem, path: PathBuf) -> Result<Option<Self>, FileError> {
        let lock_path = path.with_extension("lock");
        disk::create_parent_directory(file_system, &lock_path)?;
        match file_system.lock_file(&lock_path, LockMode::NonBlocking) {
            Ok(lock) => Ok(Some(Self { path, _lock: lock })),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(FileError::map_io(&lock_path)(error)),
        }
    }

    pub fn acquire_first_empty(file_system: &dyn FileSystem, directory: &Path) -> Result<Self, FileError> {
        let mut number = 1;
        loop {
            match Self::try_acquire(file_system, disk::get_numbered_path(directory, "draft", number, "json"))? {
                Some(slot) if !file_system.exists(&slot.path) => return Ok(slot),
                _ => number += 1,
            }
        }
    }

    /// Moves a corrupt draft to the trash. A draft from a newer release is skipped and left unchanged.
    fn read_draft(&self, data_directory: &DataDirectory) -> Option<DraftFile> {
        let draft_file = DraftFile::read_json(data_directory.get_file_system(), &self.path);
        if let Err(FileError { kind: FileErrorKind::Malformed(_), .. }) = draft_file {
            _ = data_directory.move_to_trash(&self.path);
        }
        draft_file.ok()
    }

    pub fn remove_draft(&self, file_system: &dyn FileSystem) -> Result<(), FileError> {
        match file_system.remove_file(&self.path).map_err(FileError::map_io(&self.path)) {
            Err(error) if error.kind != FileErrorKind::NotFound => Err(error),
            _ => Ok(()),
        }
    }
}

/// The drafts in `directory` that no window has locked.
pub(super) fn list_orphaned_drafts(
    directory: PathBuf,
    data_directory: &DataDirectory,
) -> impl Iterator<Item = (DraftFile, DraftSlot)> {
    let file_system = data_directory.get_file_system();
    disk::list_directory(file_system, &directory)
        .filter(|path| path.extension() == Some("json".as_ref()))
        .filter_map(move |path| DraftSlot::try_acquire(file_system, path).ok()?)
        .filter_map(|slot| Some((slot.read_draft(data_directory)?, slot)))
}

/// Acquires the newest orphaned draft, preferring one with unsaved text to one with only slider values. Other drafts
/// with text remain for later windows.
pub(super) fn recover_draft(directory: &Path, data_directory: &DataDirectory) -> Option<(DraftSlot, Draft)> {
    let mut orphans: Vec<_> = list_orphaned_drafts(directory.into(), data_directory).collect();
    orphans.sort_by_key(|(draft_file, _)| (draft_file.draft.unsaved.is_some(), draft_file.microseconds));
    let (newest, slot) = orphans.pop()?;
    for (_, outdated) in orphans.iter().filter(|(draft_file, _)| draft_file.draft.unsaved.is_none()) {
        _ = outdated.remove_draft(data_directory.get_file_system());
    }
    Some((slot, newest.draft))
}
