//! Version history of each shader. A version is one plain file whose name holds its metadata, so there is no index for
//! concurrent windows or a crash to corrupt.

use std::{
    collections::{BinaryHeap, HashSet},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use jiff::{Timestamp, tz::TimeZone};

use super::{DataDirectory, FileError, disk, png, save_bytes};
use crate::platform::{FileSystem, Platform, RenameMode};

/// The version of the directory layout.
const LAYOUT_VERSION: &str = "v1";
/// How many of a shader's newest versions are evicted last.
const RECENT_VERSION_COUNT: usize = 10;
/// A backup may exceed the shader size limit.
const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VersionKind {
    Compiled,
    /// One side of a conflict, or unsaved text, whether or not it compiles.
    Backup,
}

impl VersionKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Compiled => "compiled",
            Self::Backup => "kept",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub time: Timestamp,
    pub kind: VersionKind,
    fingerprint: String,
    path: PathBuf,
}

impl Version {
    /// Parses a file name of the form `MICROSECONDS-FINGERPRINT-KIND.wgsl`.
    fn from_path(path: PathBuf) -> Option<Self> {
        let mut parts = path.file_name()?.to_str()?.strip_suffix(".wgsl")?.split('-');
        let time = Timestamp::from_microsecond(parts.next()?.parse().ok()?).ok()?;
        let (fingerprint, kind_name) = (parts.next()?.into(), parts.next()?);
        let kind = [VersionKind::Compiled, VersionKind::Backup].into_iter().find(|kind| kind.as_str() == kind_name)?;
        Some(Self { time, kind, fingerprint, path })
    }

    /// Such as `2027-01-31 14:05:09`, in the user's time zone.
    pub fn format_local_time(&self) -> String {
        self.time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
    }

    /// Compares fingerprints, without reading the file.
    pub fn matches_text(&self, text: &str) -> bool {
        self.fingerprint == disk::compute_fingerprint(text.as_bytes())
    }

    /// Finds this version's current file, which is renamed when any window records the same text again.
    fn resolve_current(&self, file_system: &dyn FileSystem) -> Self {
        let directory = self.path.parent().filter(|_| !file_system.exists(&self.path));
        let siblings = directory.map(|directory| list_versions_in(file_system, directory)).unwrap_or_default();
        siblings.into_iter().find(|other| other.fingerprint == self.fingerprint).unwrap_or_else(|| self.clone())
    }

    fn get_thumbnail_path(&self) -> PathBuf {
        self.path.with_extension("png")
    }

    fn get_disk_usage(&self, file_system: &dyn FileSystem) -> u64 {
        let files = [&self.path, &self.get_thumbnail_path()].map(|path| file_system.read_metadata(path));
        files.into_iter().flatten().map(|metadata| metadata.byte_count).sum()
    }

    /// Ignores errors, as another window may already have removed the files.
    fn remove_files(&self, file_system: &dyn FileSystem) {
        _ = file_system.remove_file(&self.get_thumbnail_path());
        _ = file_system.remove_file(&self.path);
    }
}

/// The version store. Writes block on disk I/O, so call them off the UI thread.
#[derive(Clone)]
pub struct History {
    platform: Arc<dyn Platform>,
    directory: PathBuf,
    max_total_bytes: u64,
    /// Bytes that may be written before the total size is recomputed.
    remaining_write_budget: Arc<AtomicU64>,
}

impl History {
    /// Size limit for all shaders together, thumbnails included.
    const MAX_TOTAL_BYTES: u64 = 64 << 20;
    /// Limit per shader.
    pub const MAX_VERSION_COUNT: usize = 200;

    pub fn new(data_directory: &DataDirectory) -> Self {
        Self::with_size_limit(data_directory, Self::MAX_TOTAL_BYTES)
    }

    pub fn with_size_limit(data_directory: &DataDirectory, max_total_bytes: u64) -> Self {
        Self {
            platform: data_directory.get_platform().clone(),
            directory: data_directory.get_history_directory().join(LAYOUT_VERSION),
            max_total_bytes,
            remaining_write_budget: Arc::default(),
        }
    }

    pub fn get_file_system(&self) -> &dyn FileSystem {
        self.platform.get_file_system()
    }

    fn get_shader_directory(&self, shader: &Path) -> PathBuf {
        self.directory.join(disk::compute_path_key(self.get_file_system(), shader))
    }

    /// Records a text that compiled. Each distinct text is listed once, with its latest timestamp.
    pub fn record_compiled(&self, shader: &Path, text: &str) -> Result<Version, FileError> {
        self.add_version(shader, text, VersionKind::Compiled, self.platform.get_runtime().get_timestamp())
    }

    /// Records a text that would otherwise be lost.
    pub fn record_backup(&self, shader: &Path, text: &str) -> Result<Version, FileError> {
        self.add_version(shader, text, VersionKind::Backup, self.platform.get_runtime().get_timestamp())
    }

    /// Whether a version of `shader` holds exactly `text`.
    pub fn contains(&self, shader: &Path, text: &str) -> bool {
        let fingerprint = disk::compute_fingerprint(text.as_bytes());
        list_versions_in(self.get_file_system(), &self.get_shader_directory(shader))
            .iter()
            .any(|version| version.fingerprint == fingerprint)
    }

    /// Adds a version at `time`, or just after the newest version if the clock has moved backward.
    pub fn add_version(
        &self,
        shader: &Path,
        text: &str,
        kind: VersionKind,
        time: Timestamp,
    ) -> Result<Version, FileError> {
        let file_system = self.get_file_system();
        let directory = self.get_shader_directory(shader);
        let (mut versions, fingerprint) =
            (list_versions_in(file_system, &directory), disk::compute_fingerprint(text.as_bytes()));
        if let Some(newest) = versions.first().filter(|newest| newest.fingerprint == fingerprint && newest.kind >= kind)
        {
            return Ok(newest.clone());
        }
        let microseconds =
            time.as_microsecond().max(versions.first().map_or(0, |newest| newest.time.as_microsecond() + 1));
        let duplicates: Vec<_> = versions.extract_if(.., |version| version.fingerprint == fingerprint).collect();
        let kind = duplicates.iter().map(|duplicate| duplicate.kind).fold(kind, Ord::max);
        let path = directory.join(format!("{microseconds}-{fingerprint}-{}.wgsl", kind.as_str()));
        let version =
            Version { time: Timestamp::from_microsecond(microseconds).unwrap_or(time), kind, fingerprint, path };
        save_bytes(file_system, &version.path, text.as_bytes())?;
        for duplicate in duplicates.iter().rev() {
            _ = file_system.rename_file(
                &duplicate.get_thumbnail_path(),
                &version.get_thumbnail_path(),
                RenameMode::Replace,
            );
            duplicate.remove_files(file_system);
        }
        versions.insert(0, version.clone());
        while versions.len() > Self::MAX_VERSION_COUNT {
            versions.remove(select_eviction_index(&versions)).remove_files(file_system);
        }
        self.consume_write_budget(text.len() as u64);
        Ok(version)
    }

    /// Newest first. No text is read.
    pub fn list_versions(&self, shader: &Path) -> Vec<Version> {
        let (mut versions, mut seen_fingerprints) =
            (list_versions_in(self.get_file_system(), &self.get_shader_directory(shader)), HashSet::new());
        // Two windows may add the same text concurrently.
        versions.retain(|version| seen_fingerprints.insert(version.fingerprint.clone()));
        versions
    }

    pub fn read_text(&self, version: &Version) -> Result<String, FileError> {
        let file_system = self.get_file_system();
        Ok(String::from_utf8_lossy(&disk::read_bounded(
            file_system,
            &version.resolve_current(file_system).path,
            MAX_FILE_BYTES,
        )?)
        .into_owned())
    }

    /// Does nothing if `version` has been evicted.
    pub fn set_thumbnail(&self, version: &Version, width: u32, height: u32, rgba: &[u8]) -> Result<(), FileError> {
        let file_system = self.get_file_system();
        if file_system.exists(&version.path) {
            png::save_png(file_system, &version.get_thumbnail_path(), width, height, rgba)?;
            self.consume_write_budget(version.get_disk_usage(file_system));
        }
        Ok(())
    }

    pub fn read_thumbnail(&self, version: &Version) -> Option<png::Image> {
        let file_system = self.get_file_system();
        png::decode_png(
            &disk::read_bounded(
                file_system,
                &version.resolve_current(file_system).get_thumbnail_path(),
                MAX_FILE_BYTES,
            )
            .ok()?,
        )
    }

    /// Computing the total size is slow, so it runs once per sixteenth of `max_total_bytes` written.
    fn consume_write_budget(&self, bytes: u64) {
        let budget_update = self
            .remaining_write_budget
            .try_update(Ordering::Relaxed, Ordering::Relaxed, |remaining| remaining.checked_sub(bytes));
        if budget_update.is_err() {
            let write_budget = self.max_total_bytes / 16;
            self.remaining_write_budget.store(write_budget, Ordering::Relaxed);
            // Reserves a second window's write budget too.
            self.shrink_to(self.max_total_bytes - 2 * write_budget);
        }
    }

    /// Evicts versions until the total is at most `target_bytes`, from the largest and least recently used shaders
    /// first.
    fn shrink_to(&self, target_bytes: u64) {
        let file_system = self.get_file_system();
        let now = self.platform.get_runtime().get_timestamp().as_second();
        let create_heap_entry = |bytes: u64, versions: Vec<Version>| {
            let idle_hours = (now - versions.first()?.time.as_second()).max(0).unsigned_abs() / 3600;
            Some((versions.len() > 1, bytes.saturating_mul(idle_hours + 1), bytes, versions))
        };
        let shaders = disk::list_directory(file_system, &self.directory)
            .map(|directory| list_versions_in(file_system, &directory));
        let mut shaders: BinaryHeap<_> = shaders
            .filter_map(|versions| {
                create_heap_entry(versions.iter().map(|version| version.get_disk_usage(file_system)).sum(), versions)
            })
            .collect();
        let mut total_bytes: u64 = shaders.iter().map(|(_, _, bytes, _)| bytes).sum();
        while total_bytes > target_bytes
            && let Some((_, _, bytes, mut versions)) = shaders.pop()
        {
            let version = versions.remove(select_eviction_index(&versions));
            let freed_bytes = version.get_disk_usage(file_system);
            version.remove_files(file_system);
            total_bytes = total_bytes.saturating_sub(freed_bytes);
            shaders.extend(create_heap_entry(bytes.saturating_sub(freed_bytes), versions));
        }
    }
}

fn list_versions_in(file_system: &dyn FileSystem, directory: &Path) -> Vec<Version> {
    let mut versions: Vec<_> = disk::list_directory(file_system, directory).filter_map(Version::from_path).collect();
    versions.sort_by(|a, b| b.cmp(a));
    versions
}

/// Selects the version whose removal leaves the smallest time gap relative to its age, so that old history becomes
/// sparse but never empty. The newest version is evicted last.
fn select_eviction_index(versions: &[Version]) -> usize {
    let get_microseconds = |index: usize| versions.get(index).map(|version| version.time.as_microsecond() as f64);
    // Backups have priority only while they are a minority, so that they never displace all compiled versions.
    let backup_count = versions.iter().filter(|version| version.kind == VersionKind::Backup).count();
    let has_priority = |index: usize| versions[index].kind == VersionKind::Backup && 2 * backup_count <= versions.len();
    let get_retention_priority = |index: usize| {
        let compute_relative_gap = || {
            Some(
                (get_microseconds(index - 1)? - get_microseconds(index + 1)?)
                    / (get_microseconds(0)? - get_microseconds(index)? + 1.0),
            )
        };
        // Positive floats have the same order as their bit patterns.
        let gap = compute_relative_gap().unwrap_or(f64::INFINITY).to_bits();
        (index < RECENT_VERSION_COUNT.min(versions.len() / 2), has_priority(index), gap)
    };
    (1..versions.len()).min_by_key(|&index| get_retention_priority(index)).unwrap_or(0)
}
