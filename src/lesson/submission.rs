//! The file that a learner submits: a name, and the source of each started lesson. It stores no grades, because `lesson
//! grade` grades the sources again.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Course, LearnerWorkspace};
use crate::{
    platform::FileSystem,
    storage::{self, FileError, FileErrorKind, JsonFile},
};

const EXTENSION: &str = "handin.json";
const MAX_NAME_CHARACTERS: usize = 60;
/// Far more than a lesson needs. Prevents one huge paste from making the whole file exceed its size limit.
const MAX_LESSON_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug, Hash, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    version: u32,
    pub course: String,
    pub name: String,
    /// Sources, keyed by lesson id.
    pub lessons: BTreeMap<String, String>,
}

/// Reduces `name` to one line of bounded length with no control characters.
pub(super) fn sanitize_name(name: &str) -> String {
    let words = name.split(|c: char| c.is_control() || c == ' ').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").trim().chars().take(MAX_NAME_CHARACTERS).collect()
}

impl JsonFile for Submission {
    const VERSION: u32 = 1;
}

impl Submission {
    pub fn new(course: &Course, name: &str, lessons: BTreeMap<String, String>) -> Self {
        Self { version: Self::VERSION, course: course.id.clone(), name: sanitize_name(name), lessons }
    }

    pub fn read_file(file_system: &dyn FileSystem, path: &Path) -> Result<Self, FileError> {
        let submission = Self::read_json(file_system, path).map_err(|error| match &error.kind {
            FileErrorKind::Malformed(reason) => {
                let message = tr!("this is not a hand-in file: {reason}", "提出ファイルではありません: {reason}");
                FileError::new(path, FileErrorKind::Malformed(message))
            }
            _ => error,
        })?;
        Ok(Self { name: sanitize_name(&submission.name), ..submission })
    }

    /// The hash may differ between releases, which only causes a second file to be written.
    fn compute_fingerprint(&self, path: &Path) -> String {
        let mut hasher = DefaultHasher::new();
        (path.file_name(), self).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// Overwrites `path` only if it is a submission.
    pub fn save(&self, file_system: &dyn FileSystem, path: &Path) -> Result<(), FileError> {
        if file_system.exists(path) && Self::read_file(file_system, path).is_err() {
            return Err(FileError::new(path, FileErrorKind::AlreadyExists));
        }
        self.save_json(file_system, path)
    }
}

impl LearnerWorkspace {
    /// Writes a submission to `output_directory`, or else to the workspace. `get_unsaved_text` returns the text of a
    /// lesson file that has unsaved edits.
    pub fn write_submission(
        &self,
        course: &Course,
        name: &str,
        output_directory: Option<&Path>,
        get_unsaved_text: impl Fn(&Path) -> Option<String>,
    ) -> Result<PathBuf, FileError> {
        let file_system = self.get_file_system();
        let fail_with = |path: &Path, message| Err(FileError::new(path, FileErrorKind::Malformed(message)));
        let mut lessons = BTreeMap::new();
        for lesson in &course.lessons {
            let path = Some(self.get_passing_source_path(lesson))
                .filter(|path| file_system.exists(path))
                .unwrap_or_else(|| self.get_lesson_path(lesson));
            let text = match get_unsaved_text(&path)
                .map_or_else(|| storage::read_text(file_system, &path).map(|file| file.text), Ok)
            {
                Err(error) if error.kind == FileErrorKind::NotFound => continue,
                text => text?,
            };
            if text.len() > MAX_LESSON_BYTES {
                let limit_kib = MAX_LESSON_BYTES / 1024;
                return fail_with(
                    &path,
                    tr!(
                        "this is too long to hand in; the limit is {limit_kib} KiB",
                        "長すぎて提出できません。上限は {limit_kib} KiB です"
                    ),
                );
            }
            lessons.insert(lesson.id.clone(), text);
        }
        let submission = Submission::new(course, name, lessons);
        if submission.name.is_empty() {
            return fail_with(
                self.get_directory(),
                tr!(
                    "give your name, so that the teacher knows whose work it is",
                    "だれの提出かわかるよう、名前を入力してください"
                ),
            );
        } else if submission.lessons.is_empty() {
            return fail_with(
                self.get_directory(),
                tr!("there are no lessons here to hand in", "ここには提出するレッスンがありません"),
            );
        }
        let stem = storage::sanitize_file_name(&submission.name);
        let path = match output_directory {
            Some(directory) => self.write_to_shared_directory(&submission, directory, &stem)?,
            None => {
                let path = self.get_directory().join(format!("{stem}.{EXTENSION}"));
                submission.save(file_system, &path).map(|()| path)?
            }
        };
        // The submission is written, so a failure to record it is ignored.
        _ = self.update_progress(|progress| {
            progress.name.clone_from(&submission.name);
            progress.handed_in.insert(submission.compute_fingerprint(&path));
        });
        Ok(path)
    }

    /// Other learners may share `directory`, so this overwrites only a submission from this workspace.
    fn write_to_shared_directory(
        &self,
        submission: &Submission,
        directory: &Path,
        stem: &str,
    ) -> Result<PathBuf, FileError> {
        let file_system = self.get_file_system();
        let submitted_fingerprints = self.read_progress().handed_in;
        let is_own_submission = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(stem))
                && Submission::read_file(file_system, path).is_ok_and(|old| {
                    old.name == submission.name && submitted_fingerprints.contains(&old.compute_fingerprint(path))
                })
        };
        // A drop box directory is writable but not listable.
        if let Some(path) = storage::list_directory(file_system, directory).find(is_own_submission) {
            return submission.save(file_system, &path).map(|()| path);
        }
        let json = serde_json::to_vec_pretty(submission).map_err(|error| FileError::map_io(directory)(error.into()))?;
        storage::create_numbered(file_system, directory, stem, EXTENSION, &json)
    }
}
