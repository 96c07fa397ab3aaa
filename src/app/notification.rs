//! Notices for the user, and the queue that holds them. Each notice has its own actions and lifetime.

use std::{path::PathBuf, time::Duration};

use super::command::Command;
use crate::{platform::Instant, revision::Revision};

/// Older notices are hidden until there is room for them.
const MAX_VISIBLE_NOTICES: usize = 3;

/// What a notice asks the user to decide.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// Whether to reopen the lesson file in which the last run ended.
    ResumeLesson(PathBuf),
    /// What to do with the draft that an earlier run left for this file.
    OrphanedDraft(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoticeKind {
    /// Expires by itself. The other kinds stay until they are dismissed or answered.
    Info,
    Warning,
    Error,
    Question(Question),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    /// The argument of [`Command::DismissNotice`].
    pub id: Revision,
    pub kind: NoticeKind,
    pub text: String,
    /// The label and the command of each button.
    pub actions: Vec<(&'static str, Command)>,
    /// Set when the notice is queued.
    expires_at: Option<Instant>,
}

impl Notice {
    pub(super) fn new(kind: NoticeKind, text: impl ToString) -> Self {
        Self { id: Revision::generate(), kind, text: text.to_string(), actions: Vec::new(), expires_at: None }
    }

    pub(super) fn new_info(text: impl ToString) -> Self {
        Self::new(NoticeKind::Info, text)
    }

    pub(super) fn new_warning(text: impl ToString) -> Self {
        Self::new(NoticeKind::Warning, text)
    }

    pub(super) fn new_error(text: impl ToString) -> Self {
        Self::new(NoticeKind::Error, text)
    }

    pub(super) fn with_action(mut self, label: &'static str, command: Command) -> Self {
        self.actions.push((label, command));
        self
    }

    pub(super) fn with_appended_text(mut self, text: &str) -> Self {
        self.text += text;
        self
    }

    pub fn is_error(&self) -> bool {
        self.kind == NoticeKind::Error
    }

    pub fn is_error_or_warning(&self) -> bool {
        matches!(self.kind, NoticeKind::Error | NoticeKind::Warning)
    }

    pub fn has_action(&self, command: &Command) -> bool {
        self.actions.iter().any(|(_, action)| action == command)
    }

    /// `None` unless the notice expires. Longer text and more actions extend the lifetime.
    fn get_lifetime(&self) -> Option<Duration> {
        let lifetime_millis = 2000 + 40 * self.text.chars().count() + 3000 * self.actions.len();
        (self.kind == NoticeKind::Info).then(|| Duration::from_millis(lifetime_millis as u64))
    }
}

#[derive(Debug)]
pub struct NotificationQueue {
    /// Oldest first.
    notices: Vec<Notice>,
    /// The time from which the lifetime of a new notice counts.
    now: Instant,
}

impl NotificationQueue {
    pub(super) fn new(now: Instant) -> Self {
        Self { notices: Vec::new(), now }
    }

    pub(super) fn advance_clock(&mut self, now: Instant) {
        self.now = now;
    }

    /// The notices to display, oldest first.
    pub fn get_visible(&self) -> &[Notice] {
        &self.notices[self.notices.len().saturating_sub(MAX_VISIBLE_NOTICES)..]
    }

    pub fn get_newest(&self) -> Option<&Notice> {
        self.notices.last()
    }

    pub fn is_empty(&self) -> bool {
        self.notices.is_empty()
    }

    /// Removes and returns the errors and warnings, for a caller that reports them outside the window.
    pub(super) fn take_errors_and_warnings(&mut self) -> Vec<Notice> {
        self.notices.extract_if(.., |notice| notice.is_error_or_warning()).collect()
    }

    /// Appends `notice`. It replaces an earlier one with the same text.
    pub(super) fn push(&mut self, mut notice: Notice) {
        notice.expires_at = notice.get_lifetime().map(|lifetime| self.now + lifetime);
        self.remove_matching(|earlier| earlier.text == notice.text);
        self.notices.push(notice);
    }

    /// Returns whether any notice was removed.
    pub(super) fn remove_matching(&mut self, predicate: impl Fn(&Notice) -> bool) -> bool {
        self.notices.extract_if(.., |notice| predicate(notice)).count() > 0
    }

    /// Removes every notice except the questions.
    pub(super) fn clear_messages(&mut self) {
        self.remove_matching(|notice| !matches!(notice.kind, NoticeKind::Question(_)));
    }

    pub(super) fn take_questions(&mut self) -> Vec<Question> {
        let mut questions = Vec::new();
        self.notices.retain(|notice| {
            let NoticeKind::Question(question) = &notice.kind else { return true };
            questions.push(question.clone());
            false
        });
        questions
    }

    /// The ids of the notices that running `command` answers.
    pub(super) fn find_answered_by(&self, command: &Command) -> Vec<Revision> {
        self.notices.iter().filter(|notice| notice.has_action(command)).map(|notice| notice.id).collect()
    }

    /// Returns whether any notice was removed.
    pub(super) fn remove_expired(&mut self, now: Instant) -> bool {
        self.remove_matching(|notice| notice.expires_at.is_some_and(|expiry| expiry <= now))
    }

    pub(super) fn get_next_expiry(&self) -> Option<Instant> {
        self.notices.iter().filter_map(|notice| notice.expires_at).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_visible_texts(queue: &NotificationQueue) -> Vec<&str> {
        queue.get_visible().iter().map(|notice| notice.text.as_str()).collect()
    }

    #[test]
    fn a_question_outlasts_newer_messages() {
        let mut queue = NotificationQueue::new(Instant::now());
        queue.push(Notice::new(NoticeKind::Question(Question::OrphanedDraft("a.wgsl".into())), "question"));
        ["a", "b", "c", "b"].into_iter().for_each(|text| queue.push(Notice::new_info(text)));
        queue.push(Notice::new_error("error"));
        assert_eq!(get_visible_texts(&queue), ["c", "b", "error"]);
        assert!(queue.remove_expired(Instant::now() + Duration::from_secs(3600)));
        assert_eq!(get_visible_texts(&queue), ["question", "error"]);
        queue.clear_messages();
        assert_eq!((get_visible_texts(&queue), queue.get_next_expiry()), (vec!["question"], None));
    }
}
