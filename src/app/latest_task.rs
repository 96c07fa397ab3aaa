//! Tracks the latest request to a worker, so that a late result never replaces a newer one.

use std::sync::{Arc, Weak};

use crate::{platform::Instant, revision::Revision};

pub(super) struct LatestTask<Request> {
    latest: Option<(Request, Instant)>,
    latest_revision: Revision,
    /// Results of earlier revisions are stale.
    accepted_revision: Revision,
    cancellation_source: Arc<()>,
}

/// Lets a queued task check whether its [`LatestTask`] has been canceled or dropped.
#[derive(Clone)]
pub(super) struct CancellationToken(Weak<()>);

impl CancellationToken {
    pub fn is_canceled(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl<Request> Default for LatestTask<Request> {
    fn default() -> Self {
        let revision = Revision::generate();
        Self {
            latest: None,
            latest_revision: revision,
            accepted_revision: revision,
            cancellation_source: Arc::default(),
        }
    }
}

impl<Request> LatestTask<Request> {
    /// Makes `request` the latest. Returns the revision that its results must carry.
    pub fn begin_request(&mut self, request: Request, submitted_at: Instant) -> Revision {
        self.latest = Some((request, submitted_at));
        self.latest_revision = Revision::generate();
        self.latest_revision
    }

    /// Returns false if the request of `revision` was canceled, or a later request already has a result.
    pub fn accept_result(&mut self, revision: Revision) -> bool {
        self.accepted_revision = self.accepted_revision.max(revision);
        self.accepted_revision == revision
    }

    /// Forgets the latest request, and makes the results of all requests so far stale.
    pub fn cancel_requests(&mut self) {
        *self = Self::default();
    }

    /// Whether the latest request has no result yet.
    pub fn is_pending(&self) -> bool {
        self.accepted_revision < self.latest_revision
    }

    /// The latest request, whether or not it has a result.
    pub fn get_request(&self) -> Option<&Request> {
        self.latest.as_ref().map(|(request, _)| request)
    }

    pub fn get_submission_time(&self) -> Option<Instant> {
        self.latest.as_ref().map(|(_, submitted_at)| *submitted_at)
    }

    pub fn create_cancellation_token(&self) -> CancellationToken {
        CancellationToken(Arc::downgrade(&self.cancellation_source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_result_does_not_replace_a_newer_one() {
        let mut task = LatestTask::default();
        let [first, second, third] = [1, 2, 3].map(|request| task.begin_request(request, Instant::now()));
        assert!(task.accept_result(second) && task.is_pending());
        assert!(!task.accept_result(first));
        assert!(task.accept_result(third) && !task.is_pending());
        assert_eq!(task.get_request(), Some(&3));
    }

    #[test]
    fn canceling_rejects_earlier_results_and_notifies_queued_tasks() {
        let mut task = LatestTask::default();
        let (revision, token) = (task.begin_request((), Instant::now()), task.create_cancellation_token());
        assert!(!token.is_canceled());
        task.cancel_requests();
        assert!(token.is_canceled() && !task.is_pending() && !task.accept_result(revision));
    }
}
