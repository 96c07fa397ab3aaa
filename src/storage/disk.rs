//! Low-level file access: size-limited reads, atomic saves and portable file names.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use super::{FileError, FileErrorKind};
use crate::platform::{FileKind, FileSystem, Metadata, WriteMode};

/// Leaves room in 255 bytes for a number, an extension and a temporary file's suffix.
const MAX_NAME_BYTES: usize = 180;

/// Rejects anything but a regular file: opening a pipe would block forever, and saving over a device would replace it.
fn get_regular_file_metadata(file_system: &dyn FileSystem, path: &Path) -> Result<Metadata, FileError> {
    let metadata = file_system.read_metadata(path).map_err(FileError::map_io(path))?;
    match metadata.kind {
        FileKind::Regular => Ok(metadata),
        FileKind::Directory => Err(FileError::new(path, FileErrorKind::IsDirectory)),
        FileKind::Special => Err(FileError::new(path, FileErrorKind::NotRegularFile)),
    }
}

/// Reads at most `limit + 1` bytes, so that the caller can detect an oversized file.
pub(crate) fn read_up_to(file_system: &dyn FileSystem, path: &Path, limit: usize) -> Result<Vec<u8>, FileError> {
    let max_read_bytes = limit as u64 + 1;
    let byte_count = get_regular_file_metadata(file_system, path)?.byte_count;
    let mut bytes = Vec::with_capacity(byte_count.min(max_read_bytes) as usize);
    file_system
        .open_reader(path)
        .and_then(|reader| reader.take(max_read_bytes).read_to_end(&mut bytes))
        .map_err(FileError::map_io(path))?;
    Ok(bytes)
}

/// Reads a whole file, and fails if it exceeds `limit` bytes.
pub(super) fn read_bounded(file_system: &dyn FileSystem, path: &Path, limit: usize) -> Result<Vec<u8>, FileError> {
    let bytes = read_up_to(file_system, path, limit)?;
    if bytes.len() > limit { Err(FileError::new(path, FileErrorKind::TooLarge { limit })) } else { Ok(bytes) }
}

/// The paths in `directory`; empty if it can't be read.
pub(crate) fn list_directory(file_system: &dyn FileSystem, directory: &Path) -> std::vec::IntoIter<PathBuf> {
    file_system.list_directory(directory).unwrap_or_default().into_iter()
}

/// Fails unless `path` is missing or a writable regular file. Returns whether it exists.
pub(crate) fn check_replaceable(file_system: &dyn FileSystem, path: &Path) -> Result<bool, FileError> {
    match get_regular_file_metadata(file_system, path) {
        // A rename ignores the target's permissions, so check them explicitly.
        Ok(metadata) if metadata.is_read_only => Err(FileError::new(path, FileErrorKind::ReadOnly)),
        Err(error) if error.kind != FileErrorKind::NotFound => Err(error),
        result => Ok(result.is_ok()),
    }
}

/// Replaces or creates a file atomically. Follows symlinks, preserves permissions and creates missing directories.
pub fn save_bytes(file_system: &dyn FileSystem, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    check_replaceable(file_system, path)?;
    write_with_directories(file_system, path, bytes, WriteMode::Replace)
}

/// Like [`save_bytes`], but overwrites a hard-linked file in place, which is not atomic.
pub fn save_preserving_links(file_system: &dyn FileSystem, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    check_replaceable(file_system, path)?;
    write_with_directories(file_system, path, bytes, WriteMode::ReplacePreservingLinks)
}

/// Like [`save_bytes`], but fails with [`FileErrorKind::AlreadyExists`] if `path` exists.
pub fn create_new(file_system: &dyn FileSystem, path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    if file_system.has_entry(path) {
        return Err(FileError::new(path, FileErrorKind::AlreadyExists));
    }
    write_with_directories(file_system, path, bytes, WriteMode::CreateNew)
}

fn write_with_directories(
    file_system: &dyn FileSystem,
    path: &Path,
    bytes: &[u8],
    mode: WriteMode,
) -> Result<(), FileError> {
    create_parent_directory(file_system, &file_system.resolve_path(path))?;
    file_system.write_file(path, bytes, mode).map_err(FileError::map_io(path))
}

/// Creates `stem.extension` in `directory`, or else `stem-2.extension` and so on.
pub fn create_numbered(
    file_system: &dyn FileSystem,
    directory: &Path,
    stem: &str,
    extension: &str,
    bytes: &[u8],
) -> Result<PathBuf, FileError> {
    let mut number = 1;
    loop {
        let path = get_numbered_path(directory, stem, number, extension);
        match create_new(file_system, &path, bytes) {
            Err(error) if error.kind == FileErrorKind::AlreadyExists => number += 1,
            result => return result.map(|()| path),
        }
    }
}

pub(super) fn get_numbered_path(directory: &Path, stem: &str, number: usize, extension: &str) -> PathBuf {
    directory.join(if number == 1 { format!("{stem}.{extension}") } else { format!("{stem}-{number}.{extension}") })
}

pub(super) fn create_parent_directory(file_system: &dyn FileSystem, path: &Path) -> Result<(), FileError> {
    let Some(directory) = path.parent() else { return Ok(()) };
    file_system.create_directories(directory).map_err(FileError::map_io(directory))
}

/// A hash that is stable across machines and releases.
pub(super) fn compute_fingerprint(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// The name of the subdirectory that stores the drafts or history of `path`.
pub(super) fn compute_path_key(file_system: &dyn FileSystem, path: &Path) -> String {
    compute_fingerprint(file_system.resolve_path(path).to_string_lossy().as_bytes())
}

pub(super) fn get_file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Converts `name` to a file stem that is valid on Windows, macOS and Linux.
pub fn sanitize_file_name(name: &str) -> String {
    let name = name.trim().replace(|c: char| c.is_control() || r#"<>:"/\|?*"#.contains(c), "-");
    let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim_matches(|c: char| c == '.' || c.is_whitespace());
    let device = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = device.strip_suffix(char::is_numeric);
    if name.is_empty() {
        "untitled".into()
    } else if matches!(&*device, "CON" | "PRN" | "AUX" | "NUL") || matches!(port, Some("COM" | "LPT")) {
        format!("_{name}")
    } else {
        name.into()
    }
}

/// Checks the extension, case-insensitively.
pub fn is_preset(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
