//! The contract of `FileSystem`. Each test runs on disk and in memory.

use std::{
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::atomic::{AtomicU32, Ordering},
};

use marchpad::platform::{FileKind, LockMode, RenameMode, WatchEvent, WriteMode};

use crate::{app::WAIT_TIMEOUT, test_directory::TestDirectory};

macro_rules! test_both_file_systems {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn on_disk() {
                super::$name(&super::TestDirectory::new());
            }

            #[test]
            fn in_memory() {
                super::$name(&super::TestDirectory::in_memory());
            }
        }
    )*};
}

test_both_file_systems!(
    each_write_mode_creates_a_file_and_only_create_new_keeps_an_old_one,
    a_missing_path_is_not_found,
    a_file_and_a_directory_do_not_replace_each_other,
    metadata_gives_the_kind_size_time_and_permissions,
    a_listing_holds_only_the_direct_entries,
    an_open_reader_seeks_and_keeps_the_contents_of_a_replaced_file,
    a_writer_appends,
    a_rename_replaces_its_target_only_if_asked,
    removing_a_directory_removes_only_its_descendants,
    unique_directories_differ_and_start_with_the_prefix,
    paths_resolve_whether_or_not_they_exist,
    a_lock_excludes_others_until_it_is_dropped,
    blocking_locks_serialize_their_holders,
    a_watch_reports_creation_replacement_and_removal,
    a_watch_reports_the_removal_of_its_directory,
);

#[track_caller]
fn assert_fails_with<T>(result: io::Result<T>, expected: ErrorKind) {
    assert_eq!(result.err().map(|error| error.kind()), Some(expected));
}

fn each_write_mode_creates_a_file_and_only_create_new_keeps_an_old_one(directory: &TestDirectory) {
    let (file_system, path) = (directory.get_file_system(), directory.get_path("格子 1.txt"));
    for (mode, expected_error, expected_text) in [
        (WriteMode::Replace, None, "new"),
        (WriteMode::ReplacePreservingLinks, None, "new"),
        (WriteMode::CreateNew, Some(ErrorKind::AlreadyExists), "old and longer"),
    ] {
        file_system.write_file(&path, b"old and longer", mode).unwrap();
        assert_eq!(file_system.write_file(&path, b"new", mode).err().map(|error| error.kind()), expected_error);
        assert_eq!(directory.read_file(&path), expected_text);
        assert_eq!(directory.list_files(""), std::slice::from_ref(&path));
        file_system.remove_file(&path).unwrap();
    }
}

fn a_missing_path_is_not_found(directory: &TestDirectory) {
    let file_system = directory.get_file_system();
    let (path, existing) = (directory.get_path("missing/a"), directory.write_file("b", "kept"));
    let results = [
        file_system.read_metadata(&path).map(drop),
        file_system.list_directory(&path).map(drop),
        file_system.open_reader(&path).map(drop),
        file_system.open_writer(&path).map(drop),
        file_system.write_file(&path, b"", WriteMode::Replace),
        file_system.write_file(&path, b"", WriteMode::CreateNew),
        file_system.rename_file(&existing, &path, RenameMode::Replace),
        file_system.rename_file(&path, &existing, RenameMode::Replace),
        file_system.rename_file(&path, &directory.get_path("c"), RenameMode::NoReplace),
        file_system.remove_file(&path),
        file_system.remove_directory(&path),
        file_system.create_unique_directory(&path, "a").map(drop),
        file_system.copy_permissions(&path, &existing),
        file_system.lock_file(&path, LockMode::NonBlocking).map(drop),
    ];
    assert_eq!(results.map(|result| result.map_err(|error| error.kind())), [Err(ErrorKind::NotFound); 14]);
    assert!(!file_system.has_entry(&path) && file_system.watch_file(&path, Box::new(drop)).is_none());
    assert_eq!((directory.read_file("b"), directory.list_files("")), ("kept".into(), vec![existing]));
}

fn a_file_and_a_directory_do_not_replace_each_other(directory: &TestDirectory) {
    let file_system = directory.get_file_system();
    let (file, subdirectory) = (directory.write_file("sub/a", "kept"), directory.get_path("sub"));
    assert_fails_with(file_system.create_directories(&file), ErrorKind::NotADirectory);
    // Windows reports these with other error kinds.
    let results = [
        (file_system.create_directories(&file.join("b")), ErrorKind::NotADirectory),
        (file_system.write_file(&file.join("b"), b"", WriteMode::Replace), ErrorKind::NotADirectory),
        (file_system.read_metadata(&file.join("b")).map(drop), ErrorKind::NotADirectory),
        (file_system.list_directory(&file).map(drop), ErrorKind::NotADirectory),
        (file_system.remove_directory(&file), ErrorKind::NotADirectory),
        (file_system.write_file(&subdirectory, b"", WriteMode::Replace), ErrorKind::IsADirectory),
        (file_system.open_writer(&subdirectory).map(drop), ErrorKind::IsADirectory),
    ];
    for (index, (result, expected)) in results.into_iter().enumerate() {
        let actual = result.unwrap_err().kind();
        assert!(cfg!(windows) || actual == expected, "case {index}: {actual}");
    }
    assert!(file_system.remove_file(&subdirectory).is_err());
    assert_eq!((directory.read_file(&file), directory.list_files("")), ("kept".into(), vec![file]));
}

fn metadata_gives_the_kind_size_time_and_permissions(directory: &TestDirectory) {
    let file_system = directory.get_file_system();
    let [first, second] = ["a", "b"].map(|name| directory.write_file(name, "12345"));
    let metadata = file_system.read_metadata(&first).unwrap();
    assert_eq!((metadata.kind, metadata.byte_count, metadata.is_read_only), (FileKind::Regular, 5, false));
    assert!(metadata.modified_at.unwrap() <= file_system.read_modified_time(&second).unwrap());
    assert!(file_system.is_directory(&directory.root) && !file_system.is_file(&directory.root));
    assert!(!file_system.is_symlink(&first) && file_system.check_not_in_use(&first).is_ok());

    let renamed = directory.get_path("c");
    file_system.rename_file(&first, &renamed, RenameMode::Replace).unwrap();
    assert_eq!(file_system.read_metadata(&renamed).unwrap(), metadata);
    directory.make_read_only(&renamed);
    file_system.copy_permissions(&renamed, &second).unwrap();
    assert!(file_system.read_metadata(&second).unwrap().is_read_only);
}

fn a_listing_holds_only_the_direct_entries(directory: &TestDirectory) {
    for name in ["a/.hidden", "a/b/c", "a/b.txt", "a-b", "a.txt"] {
        directory.write_file(name, "");
    }
    let mut paths = directory.get_file_system().list_directory(&directory.get_path("a")).unwrap();
    paths.sort();
    assert_eq!(paths, ["a/.hidden", "a/b", "a/b.txt"].map(|name| directory.get_path(name)));
}

fn an_open_reader_seeks_and_keeps_the_contents_of_a_replaced_file(directory: &TestDirectory) {
    let (file_system, path) = (directory.get_file_system(), directory.write_file("a", "old text"));
    let mut reader = file_system.open_reader(&path).unwrap();
    file_system.write_file(&path, b"new contents", WriteMode::Replace).unwrap();
    reader.seek(SeekFrom::Start(4)).unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    assert_eq!([text, directory.read_file(&path)], ["text", "new contents"]);
}

fn a_writer_appends(directory: &TestDirectory) {
    for expected in ["ab", "abab"] {
        let mut writer = directory.get_file_system().open_writer(&directory.get_path("a")).unwrap();
        [b"a", b"b"].into_iter().try_for_each(|bytes| writer.write_all(bytes)).unwrap();
        writer.sync_file().unwrap();
        assert_eq!(directory.read_file("a"), expected);
    }
}

fn a_rename_replaces_its_target_only_if_asked(directory: &TestDirectory) {
    let file_system = directory.get_file_system();
    let [first, second] = ["a", "sub/b"].map(|name| directory.write_file(name, name));
    assert_fails_with(file_system.rename_file(&first, &second, RenameMode::NoReplace), ErrorKind::AlreadyExists);
    assert_eq!([directory.read_file(&first), directory.read_file(&second)], ["a", "sub/b"]);
    file_system.rename_file(&first, &second, RenameMode::Replace).unwrap();
    file_system.rename_file(&second, &first, RenameMode::NoReplace).unwrap();
    file_system.rename_file(&first, &first, RenameMode::Replace).unwrap();
    assert_eq!((directory.read_file(&first), directory.list_files("")), ("a".into(), vec![first]));
}

fn removing_a_directory_removes_only_its_descendants(directory: &TestDirectory) {
    let [_, _, sibling] = ["a/b/c", "a/d", "a-b/c"].map(|name| directory.write_file(name, ""));
    directory.get_file_system().remove_directory(&directory.get_path("a")).unwrap();
    assert!(!directory.get_file_system().exists(&directory.get_path("a")));
    assert_eq!(directory.list_files(""), [sibling]);
}

fn unique_directories_differ_and_start_with_the_prefix(directory: &TestDirectory) {
    let file_system = directory.get_file_system();
    let paths = [(); 2].map(|()| file_system.create_unique_directory(&directory.root, ".staged-").unwrap());
    assert_ne!(paths[0], paths[1]);
    for path in paths {
        assert!(file_system.is_directory(&path) && path.parent() == Some(&directory.root));
        assert!(path.file_name().unwrap().to_str().unwrap().starts_with(".staged-"));
    }
}

fn paths_resolve_whether_or_not_they_exist(directory: &TestDirectory) {
    let (file_system, path) = (directory.get_file_system(), directory.write_file("a/b", ""));
    assert!(file_system.is_same_file(&directory.get_path("a/../a/./b"), &path));
    assert_eq!(file_system.resolve_path(&directory.get_path("missing/../c/d")), directory.get_path("c/d"));
    let absolute_path = file_system.make_absolute(Path::new("relative")).unwrap();
    assert!(absolute_path.has_root() && file_system.is_same_file(&absolute_path, Path::new("relative")));
}

fn a_lock_excludes_others_until_it_is_dropped(directory: &TestDirectory) {
    let try_lock = |name| directory.get_file_system().lock_file(&directory.get_path(name), LockMode::NonBlocking);
    let lock = try_lock("a.lock").unwrap();
    assert_fails_with(try_lock("a.lock"), ErrorKind::WouldBlock);
    assert!(try_lock("b.lock").is_ok());
    drop(lock);
    assert!(try_lock("a.lock").is_ok() && directory.read_bytes("a.lock").is_empty());
}

fn blocking_locks_serialize_their_holders(directory: &TestDirectory) {
    let (file_system, path, counter) = (directory.get_file_system(), directory.get_path("a.lock"), AtomicU32::new(0));
    let increment_under_lock = || {
        let _lock = file_system.lock_file(&path, LockMode::Blocking).unwrap();
        let count = counter.load(Ordering::SeqCst);
        std::thread::yield_now();
        counter.store(count + 1, Ordering::SeqCst);
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..25).for_each(|_| increment_under_lock()));
        }
    });
    assert_eq!(counter.into_inner(), 100);
}

/// Watches `path`, applies `change`, and waits for `expected`.
#[track_caller]
fn assert_change_sends_event(directory: &TestDirectory, path: &Path, expected: WatchEvent, change: impl FnOnce()) {
    let (sender, events) = std::sync::mpsc::channel();
    let watch = directory.get_file_system().watch_file(path, Box::new(move |event| _ = sender.send(event))).unwrap();
    assert!(!watch.is_stale());
    change();
    assert!(std::iter::from_fn(|| events.recv_timeout(WAIT_TIMEOUT).ok()).any(|event| event == expected));
}

fn a_watch_reports_creation_replacement_and_removal(directory: &TestDirectory) {
    let (file_system, path, other) = (directory.get_file_system(), directory.get_path("a"), directory.get_path("b"));
    let changes: [&dyn Fn() -> io::Result<()>; 6] = [
        &|| file_system.write_file(&path, b"one", WriteMode::CreateNew),
        &|| file_system.write_file(&path, b"two", WriteMode::Replace),
        &|| file_system.open_writer(&path)?.write_all(b"three"),
        &|| file_system.rename_file(&path, &other, RenameMode::Replace),
        &|| file_system.rename_file(&other, &path, RenameMode::Replace),
        &|| file_system.remove_file(&path),
    ];
    for change in changes {
        assert_change_sends_event(directory, &path, WatchEvent::FileChanged, || change().unwrap());
    }
}

fn a_watch_reports_the_removal_of_its_directory(directory: &TestDirectory) {
    let path = directory.write_file("sub/a", "");
    assert_change_sends_event(directory, &path, WatchEvent::DirectoryChanged, || {
        directory.get_file_system().remove_directory(path.parent().unwrap()).unwrap()
    });
}
