//! The notices of a course session.

use std::path::Path;

use super::{
    command::{Command, CourseCommand},
    course_session::CourseSession,
    notification::{Notice, NoticeKind, Question},
};
use crate::storage::{DataDirectory, FileError};

/// Returns `None` if `path` is not an existing lesson file, or if a lesson is already active.
pub(super) fn create_resume_lesson_notice(
    path: &Path,
    session: &CourseSession,
    data_directory: &DataDirectory,
) -> Option<Notice> {
    if !data_directory.get_file_system().exists(path) || session.get_lesson_index().is_some() {
        return None;
    }
    let (index, _) = session.find_lesson_for_path(path, data_directory)?;
    let (number, title) = (index + 1, session.get_course().lessons[index].get_title());
    let text = tr!(
        "Last time you were in lesson {number}: {title}.",
        "前回は、レッスン {number}「{title}」を開いていました。"
    );
    let notice = Notice::new(NoticeKind::Question(Question::ResumeLesson(path.into())), text);
    Some(notice.with_action(tr_static!("Continue the lesson", "レッスンを続ける"), Command::Open(path.into())))
}

pub(super) fn create_left_lesson_notice(lesson_index: usize) -> Notice {
    let number = lesson_index + 1;
    let notice = Notice::new_info(tr!(
        "You have left lesson {number}: this file is not part of the course.",
        "レッスン {number} を離れました。このファイルはコースのものではありません。"
    ));
    let command = Command::Course(CourseCommand::Continue);
    notice.with_action(tr_static!("Back to the lesson", "レッスンに戻る"), command)
}

/// Tells where in `session`'s workspace the learner's replaced text is.
pub(super) fn create_backup_notice(backup_path: &Path, session: &CourseSession) -> Notice {
    let name = backup_path.strip_prefix(session.get_workspace().get_directory()).unwrap_or(backup_path).display();
    Notice::new_info(tr!("What you had is kept in {name}.", "それまでのコードは {name} に残してあります。"))
}

pub(super) fn create_submission_error_notice(error: &FileError) -> Notice {
    Notice::new_error(tr!("Nothing was handed in: {error}", "提出できませんでした: {error}"))
}
