//! Reading and saving text, built-ins, settings and PNG files.

use std::{fs, io, path::Path};

use marchpad::{
    platform::{FileSystem, native::NativeFileSystem},
    shader::{compile, limits::MAX_SOURCE_BYTES},
    storage::{
        FileErrorKind, Settings, ShaderOrigin, builtin, create_new, create_numbered, open_shader, png, read_text,
        sanitize_file_name, save_bytes,
    },
};

use crate::test_directory::{TestDirectory, list_files_recursively, make_read_only, read_file};

#[test]
fn non_utf8_comments_preserve_the_program_and_its_line_count() {
    let directory = TestDirectory::new();
    let code = "\nfn scene(p: vec3f) -> f32 { return length(p) - 1.0; }\n";
    // Shift_JIS with a backslash as a second byte; half-width kana whose bytes decode to U+0085 in UTF-8; Latin-1.
    for comment in [&b"// \x95\x5c\x8e\xa6"[..], b"// \x8b\x85\xc2\x85\x40 x", b"// caf\xe9"] {
        let file =
            read_text(&NativeFileSystem, &directory.write_file("a.wgsl", [comment, code.as_bytes()].concat())).unwrap();
        assert!(file.is_lossy && file.text.ends_with(code) && file.text.lines().count() == 2);
        compile(&file.text).unwrap();
    }
}

#[test]
fn opening_a_non_shader_reports_the_path_and_the_cause() {
    let directory = TestDirectory::new();
    let image = png::encode_png(1, 1, &[1, 2, 3, 4]).unwrap();
    let cases = [
        (directory.write_file("a.png", &image), "a PNG image"),
        (directory.write_file("big.png", [image, vec![7; 6 << 20]].concat()), "a PNG image"),
        (directory.write_file("a.bin", b"ab\0cd"), "binary data"),
        (directory.write_file("big.wgsl", vec![b' '; MAX_SOURCE_BYTES + 1]), "the limit is 1 MiB"),
        (directory.write_file("empty.toml", ""), "empty"),
        (directory.root.clone(), "a directory"),
        (directory.get_path("gone.wgsl"), "no such file"),
    ];
    for (path, cause) in cases {
        let message = open_shader(&NativeFileSystem, &path).unwrap_err().to_string();
        assert!(message.starts_with(path.to_str().unwrap()) && message.contains(cause), "{message}");
    }
    let empty = open_shader(&NativeFileSystem, &directory.write_file("empty.wgsl", "")).unwrap();
    assert!(compile(&empty.text).unwrap_err()[0].message.contains("empty"));
}

#[test]
fn the_size_limit_applies_to_the_decoded_text() {
    let directory = TestDirectory::new();
    let text = format!("\u{feff}{}", "\r\n".repeat(MAX_SOURCE_BYTES));
    let path = directory.write_file("a.wgsl", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(read_text(&NativeFileSystem, &path).unwrap().text.len(), MAX_SOURCE_BYTES);
}

#[cfg(unix)]
#[test]
fn a_fifo_is_rejected_without_blocking() {
    let directory = TestDirectory::new();
    let path = directory.get_path("pipe.wgsl");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert_eq!(read_text(&NativeFileSystem, &path).unwrap_err().kind, FileErrorKind::NotRegularFile);
    assert_eq!(save_bytes(&NativeFileSystem, &path, b"x").unwrap_err().kind, FileErrorKind::NotRegularFile);
}

#[cfg(unix)]
#[test]
fn saving_creates_the_target_of_a_dangling_symlink_and_rejects_a_symlink_loop() {
    use std::os::unix::fs::symlink;
    let directory = TestDirectory::new();
    symlink("later/real.wgsl", directory.get_path("link.wgsl")).unwrap();
    save_bytes(&NativeFileSystem, &directory.get_path("link.wgsl"), b"x").unwrap();
    assert_eq!(read_file(directory.get_path("later/real.wgsl")), "x");

    symlink("loop.wgsl", directory.get_path("loop.wgsl")).unwrap();
    assert!(save_bytes(&NativeFileSystem, &directory.get_path("loop.wgsl"), b"x").is_err());
    assert!(NativeFileSystem.resolve_path(&directory.get_path("loop.wgsl")).is_symlink());
}

#[test]
fn a_failed_save_leaves_the_directory_unchanged() {
    let directory = TestDirectory::new();
    let path = directory.write_file("a.wgsl", "old");
    assert_eq!(create_new(&NativeFileSystem, &path, b"new").unwrap_err().kind, FileErrorKind::AlreadyExists);
    make_read_only(&path);
    assert_eq!(save_bytes(&NativeFileSystem, &path, b"new").unwrap_err().kind, FileErrorKind::ReadOnly);
    assert_eq!(save_bytes(&NativeFileSystem, &directory.root, b"new").unwrap_err().kind, FileErrorKind::IsDirectory);
    assert!(create_numbered(&NativeFileSystem, &path, "b", "wgsl", b"new").is_err());
    assert_eq!((read_file(&path), list_files_recursively(&directory.root)), ("old".into(), vec![path]));
    assert!(FileErrorKind::from(io::Error::from(io::ErrorKind::StorageFull)).to_string().contains("disk is full"));
}

#[test]
fn file_names_are_sanitized_for_every_platform() {
    let cases = [
        ("夕焼け 2", "夕焼け 2"),
        ("a/b\\c: d?", "a-b-c- d-"),
        (" .hidden. ", "hidden"),
        ("..", "untitled"),
        ("con", "_con"),
        ("Lpt1.old", "_Lpt1.old"),
        ("console", "console"),
    ];
    for (name, expected) in cases {
        assert_eq!(sanitize_file_name(name), expected);
    }
    let directory = TestDirectory::new();
    create_numbered(&NativeFileSystem, &directory.root, &sanitize_file_name(&"格".repeat(500)), "toml", b"").unwrap();
}

#[test]
fn bare_names_open_built_ins() {
    let lattice = open_shader(&NativeFileSystem, Path::new("lattice")).unwrap();
    assert_eq!((&lattice.origin, &lattice.preset), (&ShaderOrigin::Builtin("lattice".into()), &None));
    let classic = open_shader(&NativeFileSystem, Path::new("Classic")).unwrap();
    assert!(classic.text == lattice.text && classic.preset.is_some());
    let message = open_shader(&NativeFileSystem, Path::new("latice")).unwrap_err().to_string();
    assert!(["latice", "lattice", "blobs", "classic"].iter().all(|name| message.contains(name)), "{message}");
}

#[test]
fn a_built_in_has_one_copy_which_keeps_edits() {
    let TestDirectory { data_directory, .. } = &TestDirectory::new();
    let opened = open_shader(&NativeFileSystem, Path::new("blobs")).unwrap();
    assert!(!data_directory.get_root().exists());
    let path = opened.ensure_editable_file(data_directory).unwrap();
    assert_eq!(Some(read_file(&path)), builtin::find_shader("blobs"));
    fs::write(&path, "edited").unwrap();
    assert_eq!(opened.ensure_editable_file(data_directory).unwrap(), path);
    assert_eq!((read_file(&path), data_directory.read_original(&path)), ("edited".into(), Some(opened.text)));
    assert_eq!(data_directory.read_original(&data_directory.get_root().join("blobs.wgsl")), None);
}

#[test]
fn an_unedited_built_in_copy_is_updated_by_a_new_release() {
    let TestDirectory { data_directory, .. } = &TestDirectory::new();
    data_directory.copy_builtin("blobs", "first release").unwrap();
    assert_eq!(read_file(data_directory.copy_builtin("blobs", "second release").unwrap()), "second release");
}

#[test]
fn a_stored_source_never_overwrites_another_file() {
    let TestDirectory { data_directory, .. } = &TestDirectory::new();
    let first = data_directory.copy_stored("lattice", "stored").unwrap();
    assert_ne!(first, data_directory.get_builtin_path("lattice"));
    assert_eq!(data_directory.copy_stored("lattice", "stored").unwrap(), first);
    fs::write(&first, "edited").unwrap();
    let second = data_directory.copy_stored("lattice", "stored").unwrap();
    assert_eq!(
        [read_file(&first), read_file(second), data_directory.read_original(&first).unwrap()],
        ["edited", "stored", "stored"]
    );
}

#[test]
fn concurrent_settings_updates_lose_nothing() {
    let directory = &TestDirectory::new();
    std::thread::scope(|scope| {
        for window in 0..2 {
            scope.spawn(move || {
                for file in 0..5 {
                    let path = directory.get_path(&format!("{window}-{file}.wgsl"));
                    Settings::update(&directory.data_directory, |settings| {
                        settings.add_recent_file(&NativeFileSystem, &path)
                    })
                    .unwrap();
                }
            });
        }
    });
    assert_eq!(Settings::load(&directory.data_directory).recent.len(), 10);
}

#[test]
fn corrupt_settings_load_as_defaults_and_are_backed_up() {
    let directory = TestDirectory::new();
    directory.write_file("home/settings.json", "{\"zoom\": ");
    assert_eq!(Settings::load(&directory.data_directory), Settings::default());
    Settings::update(&directory.data_directory, |settings| settings.light = true).unwrap();
    assert!(Settings::load(&directory.data_directory).light);
    assert_eq!(directory.read_trash(), [b"{\"zoom\": "]);

    let path = directory.write_file("home/settings.json", r#"{"version": 1, "zoom": 0, "font": "Mono"}"#);
    assert_eq!(Settings::update(&directory.data_directory, |settings| settings.light = true).unwrap().zoom, 0.5);
    assert!(read_file(path).contains("\"font\": \"Mono\""));
}

#[test]
fn a_saved_png_keeps_its_colors_and_is_opaque() {
    let directory = TestDirectory::new();
    let path = directory.get_path("shots/a.png");
    png::save_png(&NativeFileSystem, &path, 2, 1, &[1, 2, 3, 0, 250, 128, 127, 9]).unwrap();
    let bytes = fs::read(&path).unwrap();
    assert_eq!(
        png::decode_png(&bytes),
        Some(png::Image { width: 2, height: 1, rgba: vec![1, 2, 3, 255, 250, 128, 127, 255] })
    );
    assert_eq!(png::decode_png(&bytes[..40]), None);
    assert!(png::save_png(&NativeFileSystem, &path, 3, 3, &[0; 4]).is_err());
    assert_eq!(fs::read(&path).unwrap(), bytes);
}
