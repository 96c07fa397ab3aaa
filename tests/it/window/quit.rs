//! Signals and quitting, on the real process.

use std::process::Command;

use marchpad::{
    platform::native::{NativeFileSystem, NativePlatform},
    storage::{DataDirectory, DraftStore},
};

use super::{EDITOR_BLANK_POSITION, TestWindow, create_solid_color_shader, wait_until};
use crate::test_directory::{block_directory, list_files_recursively, read_file};

impl TestWindow {
    fn send_signal(&self, signal: &str) {
        let process_id = self.process.as_ref().unwrap().0.id();
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {process_id}")]).status().unwrap().success());
    }

    #[track_caller]
    fn wait_for_clean_exit(&mut self) {
        let child = &mut self.process.as_mut().unwrap().0;
        wait_until("the process to exit", || child.try_wait().unwrap().is_some());
        assert!(child.wait().unwrap().success());
    }

    /// Types in the editor and waits until the image shows it, which proves that the editor has the keyboard.
    fn edit_red_to_magenta(&self) {
        self.wait_for_color(0xff_0000);
        self.click_at(EDITOR_BLANK_POSITION).press_keys("Up Up End BackSpace").type_text("1").wait_for_color(0xff_00ff);
    }
}

#[test]
fn a_termination_signal_just_after_typing_writes_the_draft() {
    for signal in ["TERM", "HUP", "INT"] {
        let mut window = TestWindow::from_text(&create_solid_color_shader("1, 0, 0"));
        window.edit_red_to_magenta();
        window.type_text(" // last words").send_signal(signal);
        window.wait_for_clean_exit();
        let data_directory = DataDirectory::from_root(NativePlatform::new(), window.session.get_path("home"));
        let (_, draft) =
            DraftStore::open(&window.session.get_path("a.wgsl"), &data_directory, std::sync::Arc::new(|| ()));
        assert_eq!(draft.unsaved.unwrap().text, create_solid_color_shader("1, 0, 1 // last words"), "{signal}");
    }
}

#[test]
fn sighup_is_ignored_under_nohup() {
    let mut window = TestWindow::from_text(&create_solid_color_shader("1, 0, 0"));
    let mut command = window.session.create_command("nohup");
    command.args([env!("CARGO_BIN_EXE_marchpad"), "a.wgsl", "--size", "1280x720"]);
    window.start_process(command.stderr(std::fs::File::create(window.session.get_path("errors.txt")).unwrap()));
    window.send_signal("HUP");
    window.edit_red_to_magenta();
}

#[test]
fn with_an_unusable_data_directory_quit_asks_and_a_signal_writes_a_recovery_copy() {
    let mut window = TestWindow::from_text(&create_solid_color_shader("1, 0, 0"));
    window.edit_red_to_magenta();
    block_directory(&NativeFileSystem, &window.session.get_path("home"));
    window.type_text(" // last words").press_keys("ctrl+q");
    wait_until("the dialog to dim the image", || window.read_viewport_color() != 0xff_00ff);
    assert!(window.process.as_mut().unwrap().0.try_wait().unwrap().is_none());
    window.send_signal("TERM");
    window.wait_for_clean_exit();
    assert_eq!(
        read_file(window.session.get_path("a.unsaved.wgsl")),
        create_solid_color_shader("1, 0, 1 // last words")
    );
    window.wait_for_stderr("a.unsaved.wgsl");
}

#[test]
fn the_recovery_copy_of_a_shader_inside_the_data_directory_goes_to_the_home_directory() {
    let mut window = TestWindow::from_text(&create_solid_color_shader("1, 0, 0"));
    std::fs::create_dir_all(window.session.get_path("home/shaders")).unwrap();
    std::fs::write(window.session.get_path("home/shaders/b.wgsl"), create_solid_color_shader("1, 0, 0")).unwrap();
    window.start_process(
        window.session.create_marchpad_command("home/shaders/b.wgsl").env("HOME", window.session.get_path("user")),
    );
    window.edit_red_to_magenta();
    block_directory(&NativeFileSystem, &window.session.get_path("home"));
    window.send_signal("HUP");
    window.wait_for_clean_exit();
    let copy = window.session.get_path("user/b.unsaved.wgsl");
    assert!(list_files_recursively(&window.session.get_path("user")).contains(&copy));
    assert_eq!(read_file(copy), create_solid_color_shader("1, 0, 1"));
}
