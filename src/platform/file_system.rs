//! The file operations that storage needs, each as one step with its guarantees. Errors are plain [`io::Error`]s, which
//! `storage` turns into messages.

use std::{
    io::{self, BufRead, Seek, Write},
    path::{Path, PathBuf},
};

use jiff::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    Directory,
    /// A pipe, a socket or a device.
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    pub kind: FileKind,
    pub byte_count: u64,
    /// `None` if the file system records no modification time.
    pub modified_at: Option<Timestamp>,
    pub is_read_only: bool,
}

/// What [`FileSystem::write_file`] does with an existing file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// Replaces it atomically, and keeps its owner and permissions.
    Replace,
    /// Like `Replace`, but overwrites a file with several hard links in place, which is not atomic.
    ReplacePreservingLinks,
    /// Fails with [`io::ErrorKind::AlreadyExists`].
    CreateNew,
}

/// What [`FileSystem::rename_file`] does with an existing target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RenameMode {
    Replace,
    /// Fails with [`io::ErrorKind::AlreadyExists`].
    NoReplace,
}

/// What [`FileSystem::lock_file`] does while another holder has the lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockMode {
    Blocking,
    /// Fails with [`io::ErrorKind::WouldBlock`].
    NonBlocking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandardDirectory {
    /// The directory of marchpad's own files.
    Data,
    Home,
    Temporary,
}

/// In ascending order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WatchEvent {
    /// The file may have changed.
    FileChanged,
    /// The file's directory changed or events were lost, so the watch may have ended and must be created again.
    DirectoryChanged,
}

/// Called from any thread.
pub type WatchCallback = Box<dyn Fn(WatchEvent) + Send + Sync>;

/// Dropping it ends the events.
pub trait FileWatch: Send {
    /// Whether the path now resolves through other symlinks than when the watch began.
    fn is_stale(&self) -> bool;
}

/// An exclusive lock. It is released on drop, and when the process exits.
pub trait FileLock: Send {}

pub trait FileReader: BufRead + Seek {}

impl<T: BufRead + Seek> FileReader for T {}

pub trait FileWriter: Write + Send {
    /// Makes the written bytes durable. A write error that was deferred, such as a full disk, appears here.
    fn sync_file(&mut self) -> io::Result<()>;
}

pub trait FileSystem: Send + Sync {
    /// Whether an operation may wait for a device, so that the UI thread must leave it to a task or bound its wait.
    fn may_block(&self) -> bool;

    fn find_standard_directory(&self, directory: StandardDirectory) -> Option<PathBuf>;

    /// Joins a relative path to the working directory. Follows no symlink.
    fn make_absolute(&self, path: &Path) -> io::Result<PathBuf>;

    /// The absolute path with every symlink followed, whether or not the file exists.
    fn resolve_path(&self, path: &Path) -> PathBuf;

    /// Follows symlinks.
    fn read_metadata(&self, path: &Path) -> io::Result<Metadata>;

    fn is_symlink(&self, path: &Path) -> bool;

    /// The paths of the entries in `directory`, in no particular order.
    fn list_directory(&self, directory: &Path) -> io::Result<Vec<PathBuf>>;

    /// Opening a [`FileKind::Special`] file may block forever.
    fn open_reader(&self, path: &Path) -> io::Result<Box<dyn FileReader>>;

    /// Opens `path` for appending, and creates it if it is missing.
    fn open_writer(&self, path: &Path) -> io::Result<Box<dyn FileWriter>>;

    /// Writes `bytes` durably. After an error or a crash, the file has its old contents or all of the new ones. Follows
    /// symlinks. The directory must exist. The caller checks [`Metadata::is_read_only`].
    fn write_file(&self, path: &Path, bytes: &[u8], mode: WriteMode) -> io::Result<()>;

    /// Renames a file atomically within one volume.
    fn rename_file(&self, from: &Path, to: &Path, mode: RenameMode) -> io::Result<()>;

    fn remove_file(&self, path: &Path) -> io::Result<()>;

    /// Creates `directory` and its missing ancestors.
    fn create_directories(&self, directory: &Path) -> io::Result<()>;

    /// Creates a directory in `parent` whose name is `prefix` and a unique suffix, and returns its path.
    fn create_unique_directory(&self, parent: &Path, prefix: &str) -> io::Result<PathBuf>;

    /// Removes `directory` and its contents.
    fn remove_directory(&self, directory: &Path) -> io::Result<()>;

    fn copy_permissions(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Fails if another program has the file open in a way that prevents replacing it.
    fn check_not_in_use(&self, path: &Path) -> io::Result<()>;

    /// Locks `path`, which is created empty if it is missing. The lock is advisory: it excludes only other locks.
    fn lock_file(&self, path: &Path, mode: LockMode) -> io::Result<Box<dyn FileLock>>;

    /// Reports changes to `path`, which must be absolute and need not exist. Events may be spurious, and moving an
    /// ancestor of its directory may send none. Returns `None` if its directory is missing or provides no events.
    fn watch_file(&self, path: &Path, callback: WatchCallback) -> Option<Box<dyn FileWatch>>;

    /// False for a dangling symlink.
    fn exists(&self, path: &Path) -> bool {
        self.read_metadata(path).is_ok()
    }

    /// Whether the name is taken, even by a dangling symlink.
    fn has_entry(&self, path: &Path) -> bool {
        self.exists(path) || self.is_symlink(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.read_metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::Regular)
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.read_metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::Directory)
    }

    /// Follows symlinks, and ignores letter case if the file system does.
    fn is_same_file(&self, first: &Path, second: &Path) -> bool {
        self.resolve_path(first) == self.resolve_path(second)
    }

    /// `None` if the file is missing or has no modification time.
    fn read_modified_time(&self, path: &Path) -> Option<Timestamp> {
        self.read_metadata(path).ok()?.modified_at
    }
}
