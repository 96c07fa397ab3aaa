//! The learner's directory for one course: a `.wgsl` file for each started lesson, and `progress.json`. Never
//! overwrites a learner's work.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Course, Lesson};
use crate::{
    i18n::Language,
    platform::{FileSystem, Platform},
    storage::{self, DataDirectory, FileError, FileErrorKind, JsonFile},
};

pub(super) const PROGRESS_FILE_NAME: &str = "progress.json";

/// Unknown keys, preserved for newer releases.
type UnknownFields = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonRecord {
    /// Whether the lesson has ever passed, regardless of later edits.
    pub passed: bool,
    /// The number of revealed hints.
    pub hints: usize,
    #[serde(flatten)]
    unknown: UnknownFields,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CourseProgress {
    version: u32,
    /// The learner's name in the last submission.
    pub name: String,
    /// The id of the lesson to resume.
    pub current: Option<String>,
    /// Keyed by lesson id.
    pub lessons: BTreeMap<String, LessonRecord>,
    /// Fingerprints of the submitted files, which distinguish them from same-named learners' files in a shared
    /// directory.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) handed_in: BTreeSet<String>,
    #[serde(flatten)]
    unknown: UnknownFields,
}

impl JsonFile for CourseProgress {
    const VERSION: u32 = 1;
}

impl CourseProgress {
    pub fn has_passed(&self, lesson: &Lesson) -> bool {
        self.lessons.get(&lesson.id).is_some_and(|record| record.passed)
    }

    pub fn get_hint_count(&self, lesson: &Lesson) -> usize {
        self.lessons.get(&lesson.id).map_or(0, |record| record.hints)
    }

    /// The index of the lesson to resume.
    pub fn get_current_index(&self, course: &Course) -> usize {
        self.current.as_ref().and_then(|id| course.find_lesson_index(id).ok()).unwrap_or(0)
    }

    pub fn get_record_mut(&mut self, id: &str) -> &mut LessonRecord {
        self.lessons.entry(id.into()).or_default()
    }
}

#[derive(Clone)]
pub struct LearnerWorkspace {
    platform: Arc<dyn Platform>,
    directory: PathBuf,
}

impl LearnerWorkspace {
    pub fn from_directory(platform: Arc<dyn Platform>, directory: impl Into<PathBuf>) -> Self {
        Self { platform, directory: directory.into() }
    }

    /// The default workspace, which the window uses.
    pub fn in_data_directory(data_directory: &DataDirectory, course: &Course) -> Self {
        Self::from_directory(
            data_directory.get_platform().clone(),
            data_directory.get_root().join("lessons").join(&course.id),
        )
    }

    pub fn get_file_system(&self) -> &dyn FileSystem {
        self.platform.get_file_system()
    }

    pub fn get_directory(&self) -> &Path {
        &self.directory
    }

    pub fn get_lesson_path(&self, lesson: &Lesson) -> PathBuf {
        self.directory.join(format!("{}.wgsl", lesson.id))
    }

    /// Returns the lesson's file, creating it from the starter if missing. An unedited starter is switched to
    /// `language`.
    pub fn start_lesson(&self, lesson: &Lesson, language: Language) -> Result<PathBuf, FileError> {
        let file_system = self.get_file_system();
        let (path, starter) = (self.get_lesson_path(lesson), lesson.get_starter_source(language));
        match storage::create_new(file_system, &path, starter.as_bytes()) {
            Err(error) if error.kind == FileErrorKind::AlreadyExists => {
                let other_language_starter =
                    lesson.get_starter_source(language.select_translation(Language::Japanese, Language::English));
                if other_language_starter != starter
                    && storage::read_text(file_system, &path)?.text == other_language_starter
                {
                    storage::save_bytes(file_system, &path, starter.as_bytes())?;
                }
            }
            result => result?,
        }
        Ok(path)
    }

    /// Saves `text` to a new file under `earlier`, before the lesson is reset.
    pub fn back_up_attempt(&self, lesson: &Lesson, text: &str) -> Result<PathBuf, FileError> {
        storage::create_numbered(
            self.get_file_system(),
            &self.directory.join("earlier"),
            &lesson.id,
            "wgsl",
            text.as_bytes(),
        )
    }

    /// The path of the last passing source. That source is submitted, so later edits never lose a pass.
    pub(super) fn get_passing_source_path(&self, lesson: &Lesson) -> PathBuf {
        self.directory.join("passed").join(format!("{}.wgsl", lesson.id))
    }

    pub fn record_pass(&self, lesson: &Lesson, text: &str) -> Result<(), FileError> {
        storage::save_bytes(self.get_file_system(), &self.get_passing_source_path(lesson), text.as_bytes())?;
        self.update_progress(|progress| progress.get_record_mut(&lesson.id).passed = true)
    }

    /// Returns empty progress if the file is missing, corrupt or of a newer version.
    pub fn read_progress(&self) -> CourseProgress {
        CourseProgress::read_json(self.get_file_system(), &self.directory.join(PROGRESS_FILE_NAME)).unwrap_or_default()
    }

    /// Reads the file, applies `change` and saves it, so that the window and the CLI keep each other's changes.
    pub fn update_progress(&self, change: impl FnOnce(&mut CourseProgress)) -> Result<(), FileError> {
        // As in the data directory, a corrupt file is copied to `trash`.
        let result =
            CourseProgress::update_json(self.get_file_system(), &self.directory.join(PROGRESS_FILE_NAME), |progress| {
                progress.version = CourseProgress::VERSION;
                change(progress);
            });
        result.map(drop)
    }
}
