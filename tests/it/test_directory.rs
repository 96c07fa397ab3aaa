//! A directory that contains a data directory, on disk or in memory.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use marchpad::{
    platform::{
        FileSystem, ManualRuntime, NativeRuntime, Platform, Runtime, WriteMode, memory::MemoryPlatform,
        native::NativePlatform,
    },
    storage::DataDirectory,
};

pub struct TestDirectory {
    pub root: PathBuf,
    pub data_directory: DataDirectory,
    backend: Backend,
    clock: Option<Arc<ManualRuntime>>,
}

enum Backend {
    Disk { _temporary_directory: tempfile::TempDir },
    Memory(Arc<MemoryPlatform>),
}

impl TestDirectory {
    /// A temporary directory on disk.
    pub fn new() -> Self {
        Self::on_disk_with_runtime(Arc::new(NativeRuntime))
    }

    /// On disk, with a clock that moves only when [`Self::get_clock`] is advanced.
    pub fn with_manual_clock() -> Self {
        let clock = Arc::new(ManualRuntime::default());
        Self { clock: Some(clock.clone()), ..Self::on_disk_with_runtime(clock) }
    }

    fn on_disk_with_runtime(runtime: Arc<dyn Runtime>) -> Self {
        let temporary_directory = tempfile::tempdir().unwrap();
        let path = temporary_directory.path().to_owned();
        Self::from_platform(
            NativePlatform::with_runtime(runtime),
            &path,
            Backend::Disk { _temporary_directory: temporary_directory },
        )
    }

    /// A directory on an in-memory platform of its own. `std::fs` and child processes cannot see its files, so use the
    /// methods of this type.
    pub fn in_memory() -> Self {
        Self::in_memory_with_runtime(Arc::new(NativeRuntime))
    }

    pub fn in_memory_with_manual_clock() -> Self {
        let clock = Arc::new(ManualRuntime::default());
        Self { clock: Some(clock.clone()), ..Self::in_memory_with_runtime(clock) }
    }

    fn in_memory_with_runtime(runtime: Arc<dyn Runtime>) -> Self {
        let platform = MemoryPlatform::new(runtime);
        Self::from_platform(platform.clone(), "in-memory".as_ref(), Backend::Memory(platform))
    }

    fn from_platform(platform: Arc<dyn Platform>, path: &Path, backend: Backend) -> Self {
        let root = platform.get_file_system().resolve_path(path);
        platform.get_file_system().create_directories(&root).unwrap();
        Self { data_directory: DataDirectory::from_root(platform, root.join("home")), root, backend, clock: None }
    }

    pub fn get_file_system(&self) -> &dyn FileSystem {
        self.data_directory.get_file_system()
    }

    pub fn get_clock(&self) -> &Arc<ManualRuntime> {
        self.clock.as_ref().expect("the directory should have a manual clock")
    }

    pub fn get_memory_platform(&self) -> &MemoryPlatform {
        match &self.backend {
            Backend::Memory(platform) => platform,
            Backend::Disk { .. } => panic!("{:?} is on disk", self.root),
        }
    }

    /// An absolute `name` is returned unchanged, here and in the methods below.
    pub fn get_path(&self, name: &(impl AsRef<Path> + ?Sized)) -> PathBuf {
        self.root.join(name)
    }

    /// On disk, this truncates the file and writes it in place, as many editors do.
    pub fn write_file(&self, name: &(impl AsRef<Path> + ?Sized), bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.get_path(name.as_ref());
        self.get_file_system().create_directories(path.parent().unwrap()).unwrap();
        match &self.backend {
            Backend::Disk { .. } => fs::write(&path, bytes),
            Backend::Memory(platform) => platform.file_system.write_file(&path, bytes.as_ref(), WriteMode::Replace),
        }
        .unwrap();
        path
    }

    #[track_caller]
    pub fn read_bytes(&self, name: impl AsRef<Path>) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.get_file_system().open_reader(&self.get_path(name.as_ref())).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    }

    #[track_caller]
    pub fn read_file(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8(self.read_bytes(name)).unwrap()
    }

    pub fn has_file(&self, name: impl AsRef<Path>) -> bool {
        self.get_file_system().is_file(&self.get_path(name.as_ref()))
    }

    pub fn remove_file(&self, name: impl AsRef<Path>) {
        self.get_file_system().remove_file(&self.get_path(name.as_ref())).unwrap();
    }

    /// Returns the files under the directory `name` at any depth, sorted by path.
    pub fn list_files(&self, name: impl AsRef<Path>) -> Vec<PathBuf> {
        let file_system = self.get_file_system();
        let paths = file_system.list_directory(&self.get_path(name.as_ref())).unwrap_or_default().into_iter();
        let mut files: Vec<_> = paths
            .flat_map(|path| if file_system.is_directory(&path) { self.list_files(path) } else { vec![path] })
            .collect();
        files.sort();
        files
    }

    pub fn make_read_only(&self, name: impl AsRef<Path>) {
        match &self.backend {
            Backend::Disk { .. } => make_read_only(&self.get_path(name.as_ref())),
            Backend::Memory(platform) => {
                platform.file_system.set_read_only(&self.get_path(name.as_ref()), true).unwrap()
            }
        }
    }

    /// Replaces the data directory with a regular file, so that every write below it fails, even for root.
    pub fn block_data_directory(&self) {
        block_directory(self.get_file_system(), self.data_directory.get_root());
    }

    /// The contents of each file in the trash.
    pub fn read_trash(&self) -> Vec<Vec<u8>> {
        self.list_files(self.data_directory.get_trash_directory()).iter().map(|path| self.read_bytes(path)).collect()
    }
}

/// Replaces `directory` with a regular file. It retries, because a worker thread may create the directory again.
pub fn block_directory(file_system: &dyn FileSystem, directory: &Path) {
    let try_block = |_| {
        _ = file_system.remove_directory(directory);
        file_system.write_file(directory, b"", WriteMode::Replace).is_ok()
    };
    assert!((0..1000).any(try_block), "{directory:?} could not be replaced");
}

pub fn read_file(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// Returns the files under `directory` at any depth, sorted by path.
pub fn list_files_recursively(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { list_files_recursively(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

pub fn make_read_only(path: &Path) {
    let mut permissions = fs::metadata(path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions).unwrap();
}
