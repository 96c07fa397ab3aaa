//! Links and permissions, which only the operating system's file system has.
#![cfg(unix)]

use std::{
    fs,
    io::ErrorKind,
    os::unix::fs::{PermissionsExt, symlink},
};

use marchpad::platform::{FileSystem, WriteMode, native::NativeFileSystem};

use crate::test_directory::TestDirectory;

#[test]
fn only_a_link_preserving_write_updates_every_hard_link() {
    let directory = TestDirectory::new();
    let path = directory.write_file("a", "old");
    fs::hard_link(&path, directory.get_path("link")).unwrap();
    for (text, mode, expected_link_text) in [
        ("longer", WriteMode::ReplacePreservingLinks, "longer"),
        ("s", WriteMode::ReplacePreservingLinks, "s"),
        ("replaced", WriteMode::Replace, "s"),
    ] {
        NativeFileSystem.write_file(&path, text.as_bytes(), mode).unwrap();
        assert_eq!([directory.read_file("a"), directory.read_file("link")], [text, expected_link_text]);
    }
}

#[test]
fn a_write_follows_a_symlink_and_keeps_the_permissions() {
    let directory = TestDirectory::new();
    let (target, link) = (directory.write_file("a", "old"), directory.get_path("link"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a", &link).unwrap();
    NativeFileSystem.write_file(&link, b"new", WriteMode::Replace).unwrap();
    assert!(NativeFileSystem.is_symlink(&link) && NativeFileSystem.is_same_file(&link, &target));
    assert_eq!((&*directory.read_file("a"), target.metadata().unwrap().permissions().mode() & 0o777), ("new", 0o640));
}

#[test]
fn a_dangling_symlink_takes_its_name() {
    let directory = TestDirectory::new();
    let link = directory.get_path("link");
    symlink("missing", &link).unwrap();
    assert!(NativeFileSystem.has_entry(&link) && !NativeFileSystem.exists(&link));
    assert_eq!(
        NativeFileSystem.write_file(&link, b"", WriteMode::CreateNew).unwrap_err().kind(),
        ErrorKind::AlreadyExists
    );
    assert_eq!(directory.list_files(""), [link]);
}

#[test]
fn a_watch_is_stale_once_its_symlink_is_retargeted() {
    let directory = TestDirectory::new();
    let link = directory.get_path("link");
    symlink("first", &link).unwrap();
    let watch = NativeFileSystem.watch_file(&link, Box::new(drop)).unwrap();
    assert!(!watch.is_stale());
    fs::remove_file(&link).unwrap();
    symlink("second", &link).unwrap();
    assert!(watch.is_stale());
}
