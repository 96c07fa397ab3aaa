//! Courses, GPU-based grading of answers, and the learner's workspace directory. Independent of the UI.

mod check;
mod collect;
mod course;
mod grade;
mod grader;
mod manifest;
pub mod prose;
mod report;
mod review;
mod runner;
mod submission;
mod template;
mod trials;
mod verdict;
mod verify;
mod workspace;

pub use check::{Expectation, KnownAnswer};
pub use course::{Course, Lesson};
pub use grader::{Grader, GraderError};
pub use manifest::LessonView;
pub use report::{GradeReport, ReportRow};
pub use submission::Submission;
pub use verdict::{GradeStatus, Verdict};
pub use workspace::{CourseProgress, LearnerWorkspace, LessonRecord};

use crate::i18n::Language;

/// One value per language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Localized<T> {
    english: T,
    japanese: T,
}

impl<T> Localized<T> {
    fn new(mut create_value: impl FnMut(Language) -> T) -> Self {
        Self { english: create_value(Language::English), japanese: create_value(Language::Japanese) }
    }

    /// If one value is missing, the other is used for both languages.
    fn from_either(english: Option<T>, japanese: Option<T>) -> Option<Self>
    where
        T: Clone,
    {
        let english = english.or_else(|| japanese.clone())?;
        Some(Self { japanese: japanese.unwrap_or_else(|| english.clone()), english })
    }

    pub fn get(&self, language: Language) -> &T {
        language.select_translation(&self.english, &self.japanese)
    }

    pub fn get_current(&self) -> &T {
        self.get(Language::get_current())
    }
}

/// The one-based line number and the message of an error in a course file.
type ParseError = (usize, String);
