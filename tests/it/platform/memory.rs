//! The in-memory file system's clock and injected failures, and how storage reports them.

use std::{
    io::{ErrorKind, Write},
    sync::{Arc, mpsc},
    time::Duration,
};

use marchpad::{
    platform::WatchEvent,
    storage::{Draft, DraftStore, FileErrorKind, UnsavedText, save_bytes},
};

use crate::{app::WAIT_TIMEOUT, test_directory::TestDirectory};

#[test]
fn modification_times_follow_the_clock_and_never_repeat() {
    let directory = TestDirectory::in_memory_with_manual_clock();
    let write_and_get_time =
        || directory.get_file_system().read_modified_time(&directory.write_file("a", "")).unwrap().as_microsecond();
    directory.get_clock().advance_clock(Duration::from_secs(1));
    let (first, second) = (write_and_get_time(), write_and_get_time());
    directory.get_clock().advance_clock(Duration::from_secs(3));
    assert_eq!([second - first, write_and_get_time() - first], [2, 3_000_000]);
}

#[test]
fn a_full_file_system_keeps_the_old_file() {
    let directory = TestDirectory::in_memory();
    let (file_system, path) = (directory.get_file_system(), directory.write_file("a", "old"));
    directory.get_memory_platform().file_system.set_capacity(Some(8));
    assert_eq!(save_bytes(file_system, &path, b"123456").unwrap_err().kind, FileErrorKind::DiskFull);
    assert_eq!(file_system.open_writer(&path).unwrap().write(b"123456").unwrap_err().kind(), ErrorKind::StorageFull);
    assert_eq!(directory.read_file(&path), "old");
    save_bytes(file_system, &path, b"12345").unwrap();
    assert_eq!(directory.read_file(&path), "12345");
}

#[test]
fn a_read_only_directory_rejects_changes_to_its_entries() {
    let directory = TestDirectory::in_memory();
    let (file_system, path) = (directory.get_file_system(), directory.write_file("sub/a", "old"));
    directory.make_read_only("sub");
    for name in ["sub/a", "sub/b", "sub/deeper/c"] {
        let error = save_bytes(file_system, &directory.get_path(name), b"new").unwrap_err();
        assert_eq!(error.kind, FileErrorKind::PermissionDenied, "{name}");
    }
    assert_eq!(file_system.remove_file(&path).unwrap_err().kind(), ErrorKind::PermissionDenied);
    assert_eq!(file_system.remove_directory(&directory.root).unwrap_err().kind(), ErrorKind::PermissionDenied);
    assert_eq!((directory.read_file(&path), directory.list_files("")), ("old".into(), vec![path]));
}

#[test]
fn a_watch_reports_only_its_own_file_and_ends_when_dropped() {
    let (directory, (sender, events)) = (TestDirectory::in_memory(), mpsc::channel());
    let send_event = Box::new(move |event| sender.send(event).unwrap());
    let watch = directory.get_file_system().watch_file(&directory.get_path("a"), send_event);
    directory.write_file("ab", "");
    directory.write_file("a", "");
    drop(watch);
    directory.write_file("a", "");
    assert_eq!(Vec::from_iter(events), [WatchEvent::FileChanged]);
}

#[test]
fn a_draft_that_does_not_fit_is_reported_and_written_once_there_is_space() {
    let (directory, (sender, wake_receiver)) = (TestDirectory::in_memory_with_manual_clock(), mpsc::channel());
    let (file_system, shader) = (&directory.get_memory_platform().file_system, directory.get_path("a.wgsl"));
    let (store, _) = DraftStore::open(&shader, &directory.data_directory, Arc::new(move || _ = sender.send(())));
    let draft = Draft { unsaved: Some(UnsavedText { base: "old".into(), text: "new".into() }), ..Draft::default() };
    file_system.set_capacity(Some(0));
    assert_eq!(store.flush(draft.clone()).unwrap_err().kind, FileErrorKind::DiskFull);

    file_system.set_capacity(None);
    directory.get_clock().advance_clock(Duration::from_secs(1));
    while store.get_last_error().is_some() {
        wake_receiver.recv_timeout(WAIT_TIMEOUT).unwrap();
    }
    drop(store);
    assert_eq!(DraftStore::open(&shader, &directory.data_directory, Arc::new(|| ())).1, draft);
}
