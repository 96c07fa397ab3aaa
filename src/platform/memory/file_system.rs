//! An in-memory file system with directories, modification times, locks and watch events. It is case-sensitive, and has
//! no links. A read-only path or a capacity makes writes fail as they do on disk.

use std::{
    io::{self, Cursor, ErrorKind, Write},
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
};

use jiff::Timestamp;

use super::tree::{ROOT, Tree, normalize_path};
use crate::platform::{
    FileLock, FileReader, FileSystem, FileWatch, FileWriter, LockMode, Metadata, RenameMode, Runtime,
    StandardDirectory, WatchCallback, WatchEvent, WriteMode, lock_ignoring_poison,
};

/// A clone shares the files.
#[derive(Clone)]
pub struct MemoryFileSystem(Arc<SharedState>);

struct SharedState {
    runtime: Arc<dyn Runtime>,
    tree: Mutex<Tree>,
    lock_released: Condvar,
    watches: Mutex<Vec<Weak<WatchTarget>>>,
}

struct WatchTarget {
    path: PathBuf,
    callback: WatchCallback,
}

impl MemoryFileSystem {
    /// Creates an empty root directory. `runtime` provides the modification times.
    pub fn new(runtime: Arc<dyn Runtime>) -> Self {
        let tree = Mutex::new(Tree::new(runtime.get_timestamp()));
        Self(Arc::new(SharedState { runtime, tree, lock_released: Condvar::new(), watches: Mutex::default() }))
    }

    /// A read-only directory rejects the creation, replacement and removal of its entries.
    pub fn set_read_only(&self, path: &Path, is_read_only: bool) -> io::Result<()> {
        self.lock_tree().get_node_mut(&normalize_path(path)).map(|node| node.is_read_only = is_read_only)
    }

    /// Limits the total size of all files. A write beyond it fails with [`ErrorKind::StorageFull`].
    pub fn set_capacity(&self, capacity_bytes: Option<u64>) {
        self.lock_tree().capacity_bytes = capacity_bytes;
    }

    fn lock_tree(&self) -> MutexGuard<'_, Tree> {
        lock_ignoring_poison(&self.0.tree)
    }

    /// Applies `change`, then sends the watch events with no lock held, so that a callback may read the files.
    fn modify_tree<T>(&self, change: impl FnOnce(&mut Tree) -> io::Result<T>) -> io::Result<T> {
        let mut tree = self.lock_tree();
        // Each change gets a later time than the last, even if the clock is coarse or has moved backward.
        let earliest_time = Timestamp::from_microsecond(tree.time.as_microsecond() + 1).unwrap_or(tree.time);
        tree.time = self.0.runtime.get_timestamp().max(earliest_time);
        let result = change(&mut tree);
        let changed_paths = std::mem::take(&mut tree.changed_paths);
        drop(tree);
        let targets: Vec<_> = lock_ignoring_poison(&self.0.watches).iter().filter_map(Weak::upgrade).collect();
        for target in targets {
            for path in changed_paths.iter().filter(|path| target.path.starts_with(path)) {
                (target.callback)(if *path == target.path {
                    WatchEvent::FileChanged
                } else {
                    WatchEvent::DirectoryChanged
                });
            }
        }
        result
    }
}

fn check_missing(tree: &Tree, path: &Path) -> io::Result<()> {
    if tree.get_node(path).is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { Ok(()) }
}

impl FileSystem for MemoryFileSystem {
    fn may_block(&self) -> bool {
        false
    }

    fn find_standard_directory(&self, directory: StandardDirectory) -> Option<PathBuf> {
        Some(Path::new(ROOT).join(match directory {
            StandardDirectory::Data => "marchpad",
            StandardDirectory::Home => "home",
            StandardDirectory::Temporary => "tmp",
        }))
    }

    fn make_absolute(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(normalize_path(path))
    }

    fn resolve_path(&self, path: &Path) -> PathBuf {
        normalize_path(path)
    }

    fn read_metadata(&self, path: &Path) -> io::Result<Metadata> {
        Ok(self.lock_tree().get_node(&normalize_path(path))?.get_metadata())
    }

    fn is_symlink(&self, _: &Path) -> bool {
        false
    }

    fn list_directory(&self, directory: &Path) -> io::Result<Vec<PathBuf>> {
        let (tree, normalized) = (self.lock_tree(), normalize_path(directory));
        tree.get_directory(&normalized)?;
        let children = tree.list_descendants(&normalized).filter(|path| path.parent() == Some(&normalized));
        Ok(children.filter_map(|path| Some(directory.join(path.file_name()?))).collect())
    }

    fn open_reader(&self, path: &Path) -> io::Result<Box<dyn FileReader>> {
        let bytes = self.lock_tree().get_node(&normalize_path(path))?.get_contents()?.clone();
        Ok(Box::new(Cursor::new(SharedBytes(bytes))))
    }

    fn open_writer(&self, path: &Path) -> io::Result<Box<dyn FileWriter>> {
        let path = normalize_path(path);
        self.modify_tree(|tree| tree.open_or_create(&path).map(drop))?;
        Ok(Box::new(MemoryWriter { file_system: self.clone(), path }))
    }

    fn write_file(&self, path: &Path, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
        let path = normalize_path(path);
        self.modify_tree(|tree| {
            if mode == WriteMode::CreateNew {
                check_missing(tree, &path)?;
            }
            tree.write_file(&path, bytes)
        })
    }

    fn rename_file(&self, from: &Path, to: &Path, mode: RenameMode) -> io::Result<()> {
        let (from, to) = (normalize_path(from), normalize_path(to));
        self.modify_tree(|tree| {
            if mode == RenameMode::NoReplace {
                check_missing(tree, &to)?;
            }
            tree.rename_file(&from, &to)
        })
    }

    fn remove_file(&self, path: &Path) -> io::Result<()> {
        self.modify_tree(|tree| tree.remove_file(&normalize_path(path)))
    }

    fn create_directories(&self, directory: &Path) -> io::Result<()> {
        self.modify_tree(|tree| tree.create_directories(&normalize_path(directory)))
    }

    fn create_unique_directory(&self, parent: &Path, prefix: &str) -> io::Result<PathBuf> {
        let parent = normalize_path(parent);
        self.modify_tree(|tree| {
            tree.get_directory(&parent)?;
            // No two changes have the same time, so a removed directory's name is never reused.
            let path = parent.join(format!("{prefix}{:x}", tree.time.as_microsecond()));
            check_missing(tree, &path)?;
            tree.create_directories(&path).map(|()| path)
        })
    }

    fn remove_directory(&self, directory: &Path) -> io::Result<()> {
        self.modify_tree(|tree| tree.remove_directory(&normalize_path(directory)))
    }

    fn copy_permissions(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.set_read_only(to, self.read_metadata(from)?.is_read_only)
    }

    fn check_not_in_use(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn lock_file(&self, path: &Path, mode: LockMode) -> io::Result<Box<dyn FileLock>> {
        let path = normalize_path(path);
        self.modify_tree(|tree| tree.open_or_create(&path).map(drop))?;
        let mut tree = self.lock_tree();
        while tree.get_node(&path)?.lock_token.strong_count() > 0 {
            if mode == LockMode::NonBlocking {
                return Err(ErrorKind::WouldBlock.into());
            }
            tree = self.0.lock_released.wait(tree).unwrap_or_else(PoisonError::into_inner);
        }
        let token = Arc::new(());
        tree.get_node_mut(&path)?.lock_token = Arc::downgrade(&token);
        Ok(Box::new(MemoryLock { file_system: self.clone(), token: Some(token) }))
    }

    fn watch_file(&self, path: &Path, callback: WatchCallback) -> Option<Box<dyn FileWatch>> {
        let target = Arc::new(WatchTarget { path: normalize_path(path), callback });
        self.lock_tree().get_directory(target.path.parent()?).ok()?;
        let mut watches = lock_ignoring_poison(&self.0.watches);
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(&target));
        Some(Box::new(MemoryWatch { _target: target }))
    }
}

struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Appends by path, so a write fails once the file has been renamed or removed.
struct MemoryWriter {
    file_system: MemoryFileSystem,
    path: PathBuf,
}

impl Write for MemoryWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file_system.modify_tree(|tree| tree.append_to_file(&self.path, bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FileWriter for MemoryWriter {
    fn sync_file(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct MemoryLock {
    file_system: MemoryFileSystem,
    token: Option<Arc<()>>,
}

impl FileLock for MemoryLock {}

impl Drop for MemoryLock {
    fn drop(&mut self) {
        // Holding the tree prevents a release between a waiter's check and its wait.
        let _tree = self.file_system.lock_tree();
        self.token = None;
        self.file_system.0.lock_released.notify_all();
    }
}

struct MemoryWatch {
    _target: Arc<WatchTarget>,
}

impl FileWatch for MemoryWatch {
    fn is_stale(&self) -> bool {
        false
    }
}
