//! A driver that is temporarily missing, as during a driver update.

use std::{fs, os::unix::fs::PermissionsExt};

use super::{TestWindow, XvfbSession, create_solid_color_shader, slow_builds::list_threads, wait_until};
use crate::test_directory::{list_files_recursively, read_file};

/// A fake file dialog, which returns once the test has written `answer.txt`.
const ZENITY_SCRIPT: &str = "#!/bin/sh
touch dialog-is-open
while [ ! -s answer.txt ] && [ -e dialog-is-open ]; do sleep 0.05; done
cat answer.txt
";

#[test]
fn save_as_completes_without_a_driver_and_rendering_resumes_when_it_returns() {
    let mut window = TestWindow { process: None, session: XvfbSession::new() };
    let (zenity, manifest) = (window.session.get_path("zenity"), window.session.get_path("driver.json"));
    fs::write(&zenity, ZENITY_SCRIPT).unwrap();
    fs::set_permissions(&zenity, fs::Permissions::from_mode(0o755)).unwrap();
    let manifests = list_files_recursively("/usr/share/vulkan/icd.d".as_ref());
    let lavapipe =
        manifests.iter().find(|path| path.to_string_lossy().contains("lvp_icd")).expect("lavapipe is installed");
    fs::copy(lavapipe, &manifest).unwrap();

    window.write_file_externally(&create_solid_color_shader("1, 0, 0"));
    let mut command = window.session.create_marchpad_command("a.wgsl");
    command.env("PATH", format!("{}:{}", window.session.get_path("").display(), std::env::var("PATH").unwrap()));
    command.env("VK_ICD_FILENAMES", &manifest).env("WGPU_BACKEND", "vulkan").env_remove("DBUS_SESSION_BUS_ADDRESS");
    window.start_process(&mut command);
    window.wait_for_color(0xff_0000);
    window.press_keys("ctrl+shift+s");
    wait_until("the dialog", || window.session.get_path("dialog-is-open").exists());

    // The build of this edit needs a new device, which can't be opened.
    fs::remove_file(&manifest).unwrap();
    let edited_text = create_solid_color_shader("0, 1, sin(0.0 * frag.x)");
    window.write_file_externally(&edited_text);
    let process_id = window.process.as_ref().unwrap().0.id();
    wait_until("the end of the render thread", || {
        list_threads(process_id).iter().all(|thread| thread.name != "render")
    });
    let saved_path = window.session.get_path("b.wgsl");
    fs::write(window.session.get_path("answer.txt"), format!("{}\n", saved_path.display())).unwrap();
    wait_until("the saved file", || saved_path.exists());
    assert_eq!(read_file(saved_path), edited_text);

    fs::copy(lavapipe, &manifest).unwrap();
    window.wait_for_color(0x00_ff00);
}
