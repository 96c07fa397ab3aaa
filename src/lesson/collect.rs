//! Finds the submissions under a directory, even if a file dialog or mail client renamed them. Every skipped submission
//! is reported, since a missing row is easily overlooked.

use std::path::{Path, PathBuf};

use super::workspace::PROGRESS_FILE_NAME;
use crate::{
    platform::FileSystem,
    storage::{self, FileError, FileErrorKind},
};

/// A learning management system's download nests each learner's file one or two directories deep.
const MAX_GRADED_DEPTH: usize = 3;
/// Submissions below `MAX_GRADED_DEPTH` are reported as skipped, down to this depth.
const MAX_SEARCH_DEPTH: usize = 12;
/// How much of a file is searched for the keys of a submission.
const HEADER_BYTES: usize = 256;
const ARCHIVE_EXTENSIONS: [&str; 6] = [".zip", ".7z", ".rar", ".tar", ".tgz", ".gz"];

#[derive(Default)]
pub(super) struct SubmissionScan {
    pub files: Vec<PathBuf>,
    pub skipped: Vec<FileError>,
}

impl SubmissionScan {
    pub fn from_directory(file_system: &dyn FileSystem, directory: &Path) -> Self {
        let mut scan = Self::default();
        scan.scan_directory(file_system, directory, 0, false);
        scan
    }

    /// Hidden directories are not graded: they may hold deleted files, as a USB drive's trash does.
    fn scan_directory(&mut self, file_system: &dyn FileSystem, directory: &Path, depth: usize, is_hidden: bool) {
        let is_graded = depth <= MAX_GRADED_DEPTH && !is_hidden;
        let mut paths = match file_system.list_directory(directory) {
            Ok(paths) => paths,
            Err(error) => return self.skipped.extend(is_graded.then(|| FileError::map_io(directory)(error))),
        };
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            if file_system.is_directory(&path) {
                // Symlinks may form cycles.
                if depth < if file_system.is_symlink(&path) { MAX_GRADED_DEPTH } else { MAX_SEARCH_DEPTH } {
                    self.scan_directory(file_system, &path, depth + 1, is_hidden || name.starts_with('.'));
                }
                continue;
            }
            // macOS creates a `._` metadata file beside each file on a USB drive.
            let has_submission_name = name.contains(".handin") && !name.starts_with("._");
            let is_json = name.ends_with(".json") && !name.starts_with('.') && name != PROGRESS_FILE_NAME;
            let is_submission = has_submission_name || has_submission_header(file_system, &path);
            if is_graded
                && !name.starts_with('.')
                && ARCHIVE_EXTENSIONS.iter().any(|extension| name.ends_with(extension))
            {
                self.skip_file(
                    path,
                    tr!("not graded; unpack this archive first", "採点していません。先に展開してください"),
                );
            } else if is_graded && (is_submission || is_json) {
                self.files.push(path);
            } else if is_submission {
                let reason = tr!(
                    "not graded: this is in a hidden directory, or more than {MAX_GRADED_DEPTH} directories down; move it up",
                    "採点していません。隠しフォルダーの中か、{MAX_GRADED_DEPTH} 階層より深い場所にあります。上のフォルダーへ移してください",
                );
                self.skip_file(path, reason);
            }
        }
    }

    pub fn skip_file(&mut self, path: PathBuf, reason: String) {
        self.skipped.push(FileError::new(path, FileErrorKind::Malformed(reason)));
    }
}

fn has_submission_header(file_system: &dyn FileSystem, path: &Path) -> bool {
    let Ok(header) = storage::read_up_to(file_system, path, HEADER_BYTES) else { return false };
    // Removing NUL bytes makes ASCII text in UTF-16 searchable.
    let header = String::from_utf8_lossy(&header).replace('\0', "");
    header.contains("\"version\":") && header.contains("\"course\":")
}
