//! The built-in course, custom courses, the learner's workspace, grading and `doctor`.

pub mod authoring;
mod classroom;
mod content;
mod timeouts;
mod verdicts;

use marchpad::{
    i18n::Language,
    lesson::{Course, Lesson},
};

pub fn with_lesson<T>(id: &str, read: impl FnOnce(&Lesson) -> T) -> T {
    let course = Course::get_built_in();
    read(&course.lessons[course.find_lesson_index(id).unwrap()])
}

/// Returns the source of the built-in lesson `id` with `code` in its gap.
pub fn create_answer_source(id: &str, code: &str) -> String {
    with_lesson(id, |lesson| lesson.fill_gap(code, Language::English))
}

pub fn get_solution_source(id: &str) -> String {
    with_lesson(id, |lesson| lesson.get_solution_source(Language::English))
}
