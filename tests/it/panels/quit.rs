//! The dialog that confirms quitting.

use egui::{Key, Modifiers};
use marchpad::{
    app::{Command, QuitCommand},
    ui::{FileDialogKind, UiRequest},
};

use super::PanelsHarness;
use crate::{app::create_red_shader, test_directory::TestDirectory};

impl PanelsHarness {
    fn request_quit(&mut self) -> &mut Self {
        self.harness.state_mut().playground.run_command(Command::Quit(QuitCommand::Request));
        self.run_frames()
    }
}

#[test]
fn the_quit_dialog_cancels_saves_elsewhere_and_saves() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_red_shader(10));
    directory.block_data_directory();
    panels
        .click_label("Shader source")
        .harness
        .state_mut()
        .playground
        .get_buffer_mut()
        .replace_all(&create_red_shader(20));
    assert!(panels.request_quit().has_label("The unsaved changes to a.wgsl would be lost"));
    assert!(!panels.press_key(Modifiers::NONE, Key::Escape).has_label("Save before quitting?"));

    panels.request_quit().click_label("Save elsewhere…");
    assert_eq!(panels.harness.state().window_requests, [UiRequest::OpenFileDialog(FileDialogKind::SaveAs)]);
    assert!(!panels.get_playground().is_quitting());

    assert!(panels.request_quit().click_label("Save and quit").get_playground().is_quitting());
    assert_eq!(directory.read_file("a.wgsl"), create_red_shader(20));
}
