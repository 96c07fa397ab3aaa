//! Launches without a terminal, and the providers of file dialogs.

use std::{
    fs::{self, File},
    process::Stdio,
    time::{Duration, Instant},
};

use crate::{
    program::{get_repository_path, run_process},
    test_directory::{TestDirectory, read_file},
};

const MOCK_DIRECTORY: &str = "tests/it/desktop/mocks";
const TIMEOUT: Duration = Duration::from_secs(120);

#[test]
fn a_startup_error_opens_a_message_box_if_standard_error_is_a_log() {
    let directory = TestDirectory::new();
    // The course fails to load before the display is opened.
    let mut command = directory.create_command("--course missing-course");
    command.env("PATH", get_repository_path(MOCK_DIRECTORY)).env("WAYLAND_DISPLAY", directory.get_path("display"));
    command.stdin(Stdio::null()).stderr(File::create(directory.get_path("log.txt")).unwrap());
    assert_eq!(command.status().unwrap().code(), Some(1));

    let (start_time, record) = (Instant::now(), directory.get_path("zenity.txt"));
    while !fs::read_to_string(&record).is_ok_and(|arguments| arguments.ends_with("\nend\n")) {
        assert!(start_time.elapsed() < TIMEOUT, "zenity was not started");
        std::thread::sleep(Duration::from_millis(5));
    }
    let (arguments, message) = (read_file(record), read_file(directory.get_path("log.txt")));
    assert!(message.contains("missing-course"), "{message}");
    assert!(arguments.starts_with("--error\n") && arguments.contains(&message), "{arguments}");
}

#[test]
fn doctor_reports_the_provider_of_file_dialogs() {
    let directory = TestDirectory::new();
    directory
        .write_file("share/xdg-desktop-portal/portals/a.portal", "Interfaces=org.freedesktop.impl.portal.FileChooser;");
    directory.write_file("session/bus", "");
    let (empty, mocks) = (directory.get_path("empty"), get_repository_path(MOCK_DIRECTORY));
    for (search_path, runtime_directory, expected) in [
        (&empty, "empty", "warn  file dialogs: there is no desktop portal and no zenity\n      Open, Save As"),
        (&mocks, "empty", "ok    file dialogs: zenity"),
        (&empty, "session", "ok    file dialogs: xdg-desktop-portal"),
    ] {
        let mut command = directory.create_command("doctor");
        command.env("WGPU_BACKEND", "noop").env("PATH", search_path).env_remove("DBUS_SESSION_BUS_ADDRESS");
        command
            .env("XDG_DATA_DIRS", directory.get_path("share"))
            .env("XDG_RUNTIME_DIR", directory.get_path(runtime_directory));
        // The `noop` backend has no adapter, so `doctor` always fails.
        let output = run_process(&mut command).assert_exit(1, &[]).stdout;
        assert!(output.contains(expected), "{output}");
    }
}
