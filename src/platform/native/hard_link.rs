//! Saving a file that has several hard links. A rename would leave the other links with the old contents.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::Path,
};

use super::atomic::sync_file;

#[cfg(unix)]
pub(super) fn has_other_links(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(&metadata) > 1)
}

/// The standard library reports no link count on this platform.
#[cfg(not(unix))]
pub(super) fn has_other_links(_: &Path) -> bool {
    false
}

/// Extends the file first, so that a full disk fails before any old byte is overwritten.
pub(super) fn overwrite_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let old_length = file.seek(SeekFrom::End(0))?;
    let (head, tail) = bytes.split_at(bytes.len().min(old_length as usize));
    file.write_all(tail).inspect_err(|_| drop(file.set_len(old_length)))?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(bytes.len() as u64)?;
    sync_file(&file)
}
