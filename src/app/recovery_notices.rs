//! The notices that offer unsaved changes from an earlier run.

use std::path::Path;

use super::{
    command::Command,
    notification::{Notice, NoticeKind, Question},
    open_shader::OpenShader,
};
use crate::{platform::FileSystem, storage::recovery};

pub(super) fn create_recovered_draft_notice() -> Notice {
    Notice::new_info(tr_static!("Your unsaved text from last time is back.", "前回の未保存のテキストを復元しました。"))
}

/// Returns `None` if `path` is the `active` file, whose draft has been recovered.
pub(super) fn create_orphaned_draft_notice(path: &Path, active: &OpenShader) -> Option<Notice> {
    if active.has_path(path) {
        return None;
    }
    let name = path.display();
    let notice = Notice::new(
        NoticeKind::Question(Question::OrphanedDraft(path.into())),
        tr!("{name} has unsaved text from last time.", "{name} に、前回の未保存のテキストがあります。"),
    );
    // The directory may have been moved, in which case this is the same file.
    let notice = match path.file_name() == active.get_path().file_name() && !active.get_file_system().exists(path) {
        true => notice
            .with_action(tr_static!("Merge it into this file", "このファイルに統合"), Command::MergeDraft(path.into())),
        false => notice,
    };
    Some(
        notice
            .with_action(tr_static!("Open it", "開く"), Command::Open(path.into()))
            .with_action(tr_static!("Discard", "破棄"), Command::DiscardDraft(path.into())),
    )
}

/// Returns `None` unless an earlier run wrote a recovery copy of `path`.
pub(super) fn create_recovery_copy_notice(file_system: &dyn FileSystem, path: &Path) -> Option<Notice> {
    let copy = recovery::find_copy(file_system, path)?;
    let notice = Notice::new_warning(tr!(
        "Unsaved changes from an earlier run are in {}.",
        "以前の未保存の変更が {} にあります。",
        copy.display()
    ));
    Some(notice.with_action(tr_static!("Open it", "開く"), Command::Open(copy)))
}
