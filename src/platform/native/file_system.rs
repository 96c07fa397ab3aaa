//! The operating system's file system.

use std::{
    env,
    fs::{self, File},
    io::{self, BufReader, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::Duration,
};

use etcetera::BaseStrategy;

use super::{
    atomic::{StagedFile, sync_file},
    hard_link,
    path::resolve_path,
    watch::DirectoryWatch,
};
use crate::platform::{
    FileKind, FileLock, FileReader, FileSystem, FileWatch, FileWriter, LockMode, Metadata, RenameMode,
    StandardDirectory, WatchCallback, WriteMode,
};

pub struct NativeFileSystem;

impl FileSystem for NativeFileSystem {
    fn may_block(&self) -> bool {
        true
    }

    /// The data directory is `MARCHPAD_HOME`, or else `marchpad` in the user's data directory.
    fn find_standard_directory(&self, directory: StandardDirectory) -> Option<PathBuf> {
        match directory {
            StandardDirectory::Data => match env::var_os("MARCHPAD_HOME").filter(|root| !root.is_empty()) {
                Some(root) => Some(root.into()),
                None => Some(etcetera::choose_base_strategy().ok()?.data_dir().join("marchpad")),
            },
            StandardDirectory::Home => etcetera::home_dir().ok(),
            StandardDirectory::Temporary => Some(env::temp_dir()),
        }
    }

    fn make_absolute(&self, path: &Path) -> io::Result<PathBuf> {
        std::path::absolute(path)
    }

    fn resolve_path(&self, path: &Path) -> PathBuf {
        resolve_path(path)
    }

    fn read_metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = fs::metadata(path)?;
        let kind = match metadata.file_type() {
            file_type if file_type.is_file() => FileKind::Regular,
            file_type if file_type.is_dir() => FileKind::Directory,
            _ => FileKind::Special,
        };
        let modified_at = metadata.modified().ok().and_then(|time| time.try_into().ok());
        Ok(Metadata { kind, byte_count: metadata.len(), modified_at, is_read_only: metadata.permissions().readonly() })
    }

    fn is_symlink(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn list_directory(&self, directory: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(fs::read_dir(directory)?.flatten().map(|entry| entry.path()).collect())
    }

    fn open_reader(&self, path: &Path) -> io::Result<Box<dyn FileReader>> {
        Ok(Box::new(BufReader::new(File::open(path)?)))
    }

    fn open_writer(&self, path: &Path) -> io::Result<Box<dyn FileWriter>> {
        let mut file = open_or_create(path)?;
        file.seek(SeekFrom::End(0))?;
        Ok(Box::new(file))
    }

    fn write_file(&self, path: &Path, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        if mode == WriteMode::ReplacePreservingLinks && hard_link::has_other_links(path) {
            return hard_link::overwrite_file(path, bytes);
        }
        let resolved_path = resolve_path(path);
        retry_on_sharing_violation(|| {
            let staged = StagedFile::write(&resolved_path, bytes)?;
            if mode == WriteMode::CreateNew { reserve_path(path, || staged.commit()) } else { staged.commit() }
        })
    }

    fn rename_file(&self, from: &Path, to: &Path, mode: RenameMode) -> io::Result<()> {
        let rename_with_retry = || retry_on_sharing_violation(|| fs::rename(from, to));
        match mode {
            RenameMode::Replace => rename_with_retry(),
            RenameMode::NoReplace => reserve_path(to, rename_with_retry),
        }
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_directories(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => io::ErrorKind::NotADirectory.into(),
            _ => error,
        })
    }

    fn create_unique_directory(&self, parent: &Path, prefix: &str) -> io::Result<PathBuf> {
        // Only the kind is kept, because tempfile adds the generated name to the message.
        Ok(tempfile::Builder::new().prefix(prefix).tempdir_in(parent).map_err(|error| error.kind())?.keep())
    }

    fn remove_directory(&self, directory: &Path) -> io::Result<()> {
        fs::remove_dir_all(directory)
    }

    fn copy_permissions(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::set_permissions(to, fs::metadata(from)?.permissions())
    }

    /// Windows won't replace a video that a player has open.
    fn check_not_in_use(&self, path: &Path) -> io::Result<()> {
        if cfg!(windows) {
            retry_on_sharing_violation(|| File::options().write(true).open(path))?;
        }
        Ok(())
    }

    fn lock_file(&self, path: &Path, mode: LockMode) -> io::Result<Box<dyn FileLock>> {
        let file = open_or_create(path)?;
        match mode {
            LockMode::Blocking => file.lock()?,
            LockMode::NonBlocking => file.try_lock()?,
        }
        Ok(Box::new(LockedFile(file)))
    }

    fn watch_file(&self, path: &Path, callback: WatchCallback) -> Option<Box<dyn FileWatch>> {
        Some(Box::new(DirectoryWatch::start(path, callback)?))
    }
}

impl FileWriter for File {
    fn sync_file(&mut self) -> io::Result<()> {
        sync_file(self)
    }
}

struct LockedFile(File);

impl FileLock for LockedFile {}

/// Unlocks explicitly: closing does not release the lock while a child process, between fork and exec, shares the file.
impl Drop for LockedFile {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().write(true).create(true).truncate(false).open(path)
}

/// Creates `path` exclusively, then calls `write_file` to replace it. Unlike a hard link, this works on FAT drives.
fn reserve_path(path: &Path, write_file: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    File::create_new(path)?;
    write_file().inspect_err(|_| drop(fs::remove_file(path)))
}

/// Retries `operation` while Windows reports that a file is in use. Virus scanners, indexers and sync clients briefly
/// open each changed file, which blocks renaming or replacing it.
fn retry_on_sharing_violation<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use =
        |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    for delay_ms in [5, 20, 80, 300] {
        match operation() {
            Err(error) if is_in_use(&error) => std::thread::sleep(Duration::from_millis(delay_ms)),
            result => return result,
        }
    }
    operation()
}
