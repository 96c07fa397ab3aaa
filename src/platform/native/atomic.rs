//! Durable writes: flushing a file to its disk, and replacing a file in one step.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use tempfile::TempPath;

/// Flushes `file` as far as its file system allows. A write error that was deferred, such as a full disk, appears here.
pub(super) fn sync_file(file: &File) -> io::Result<()> {
    #[expect(clippy::disallowed_methods, reason = "this is the one wrapper")]
    let result = file.sync_all();
    // On macOS that is `F_FULLFSYNC`, which SMB, WebDAV and FUSE volumes refuse, each with another error code.
    #[cfg(target_os = "macos")]
    let result = result.or_else(|error| {
        if !is_unsupported(&error) {
            return Err(error);
        }
        // SAFETY: the descriptor is open for as long as `file` is borrowed.
        let status = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    });
    result.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

/// Whether a file system lacks the operation, as opposed to having failed to store data.
fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(target_os = "macos")]
    if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY)) {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput)
}

/// A complete, flushed temporary file beside its target. Dropping it removes it.
pub(super) struct StagedFile<'a> {
    temporary_path: TempPath,
    target: &'a Path,
}

impl<'a> StagedFile<'a> {
    /// `target` must be absolute and not a symlink. If it exists, the new file inherits its permissions and owner.
    pub fn write(target: &'a Path, bytes: &[u8]) -> io::Result<Self> {
        let (directory, name) = target.parent().zip(target.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let prefix: OsString = [".".as_ref(), name, ".".as_ref()].into_iter().collect();
        // Unlike `tempfile_in`, `make_in` keeps the default permissions of a new file and returns the OS error
        // unwrapped.
        let temporary_file =
            tempfile::Builder::new().prefix(&prefix).make_in(directory, |path| File::create_new(path))?;
        let (mut file, temporary_path) = temporary_file.into_parts();
        if let Ok(metadata) = fs::metadata(target) {
            copy_access_rights(&metadata, &file);
        }
        file.write_all(bytes)?;
        sync_file(&file)?;
        Ok(Self { temporary_path, target })
    }

    /// Renames the file to its target.
    pub fn commit(mut self) -> io::Result<()> {
        fs::rename(&self.temporary_path, self.target)?;
        self.temporary_path.disable_cleanup(true);
        // The target is already replaced, so a failure to sync the directory is ignored.
        if cfg!(unix) {
            _ = self.target.parent().map(|directory| sync_file(&File::open(directory)?));
        }
        Ok(())
    }
}

/// Best effort: not every file system has owners or permissions, and only root may change a file's user.
fn copy_access_rights(metadata: &fs::Metadata, file: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let group = Some(metadata.gid());
        _ = fchown(file, Some(metadata.uid()), group).or_else(|_| fchown(file, None, group));
    }
    if cfg!(unix) {
        _ = file.set_permissions(metadata.permissions());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_file_that_cannot_be_flushed_is_no_error() {
        let (_reader, writer) = io::pipe().unwrap();
        sync_file(&File::from(std::os::fd::OwnedFd::from(writer))).unwrap();
    }

    #[test]
    fn a_failure_to_store_data_is_an_error() {
        for kind in [io::ErrorKind::StorageFull, io::ErrorKind::QuotaExceeded, io::ErrorKind::Other] {
            assert!(!is_unsupported(&kind.into()), "{kind}");
        }
    }
}
