//! Grades every submission under a directory on this machine.

use std::{
    collections::{HashMap, hash_map::Entry},
    path::Path,
};

use super::{
    Course, GradeReport, Grader, GraderError, ReportRow, Submission, Verdict, collect::SubmissionScan,
    submission::sanitize_name,
};
use crate::platform::FileSystem;

impl Grader {
    /// Grades the submissions whose learner name contains `name_filter` or whose file name equals it, ignoring case.
    pub async fn grade_directory(
        &mut self,
        file_system: &dyn FileSystem,
        directory: &Path,
        name_filter: &str,
    ) -> Result<GradeReport, GraderError> {
        let (course, name_filter) = (self.course.clone(), name_filter.to_lowercase());
        let (mut scan, mut rows) = (SubmissionScan::from_directory(file_system, directory), Vec::new());
        let mut verdict_cache = HashMap::<_, Verdict>::new();
        for path in std::mem::take(&mut scan.files) {
            let mut submission = match Submission::read_file(file_system, &path) {
                Ok(submission) if submission.course == course.id => submission,
                Ok(other) => {
                    scan.skip_file(path, describe_course_mismatch(&other.course));
                    continue;
                }
                Err(error) => {
                    scan.skipped.push(error);
                    continue;
                }
            };
            let file = path.strip_prefix(directory).unwrap_or(&path).to_string_lossy().replace(char::is_control, " ");
            if !(submission.name.to_lowercase().contains(&name_filter) || file.to_lowercase() == name_filter) {
                continue;
            }
            let mut answers = Vec::new();
            for (index, lesson) in course.lessons.iter().enumerate() {
                let Some(text) = submission.lessons.remove(&lesson.id) else {
                    answers.push(None);
                    continue;
                };
                let verdict = match verdict_cache.entry((index, text.clone())) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(self.grade_answer(index, &text).await?),
                };
                answers.push(Some((text, verdict.clone())));
            }
            rows.push(ReportRow { name: submission.name, file, answers });
        }
        rows.sort_by_cached_key(|row| row.name.to_lowercase());
        let lessons = course.lessons.iter().map(|lesson| lesson.id.clone()).collect();
        Ok(GradeReport { lesson_ids: lessons, rows, skipped: scan.skipped })
    }
}

fn describe_course_mismatch(id: &str) -> String {
    if id == Course::get_built_in().id {
        return tr!(
            "this is for the built-in course; leave out --course",
            "内蔵のコースの提出ファイルです。--course を付けずに実行してください"
        );
    }
    let id = sanitize_name(id);
    tr!(
        "this is for the course `{id}`; name that course's directory with --course",
        "コース `{id}` の提出ファイルです。--course でそのコースのフォルダーを指定してください",
    )
}
