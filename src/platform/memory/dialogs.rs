//! Dialogs that show nothing, and return results that were queued in advance.

use std::{collections::VecDeque, sync::Mutex};

use crate::platform::{Dialogs, FileDialogFuture, FileDialogRequest, FileDialogResult, lock_ignoring_poison};

/// With no queued result, a dialog is [`FileDialogResult::Unavailable`].
#[derive(Default)]
pub struct ScriptedDialogs {
    results: Mutex<VecDeque<FileDialogResult>>,
    last_request: Mutex<Option<FileDialogRequest>>,
}

impl ScriptedDialogs {
    pub fn queue_result(&self, result: FileDialogResult) {
        lock_ignoring_poison(&self.results).push_back(result);
    }

    pub fn get_last_request(&self) -> Option<FileDialogRequest> {
        lock_ignoring_poison(&self.last_request).clone()
    }
}

impl Dialogs for ScriptedDialogs {
    fn show_file_dialog(&self, request: FileDialogRequest) -> FileDialogFuture {
        *lock_ignoring_poison(&self.last_request) = Some(request);
        let result = lock_ignoring_poison(&self.results).pop_front();
        Box::pin(std::future::ready(result.unwrap_or(FileDialogResult::Unavailable)))
    }
}
