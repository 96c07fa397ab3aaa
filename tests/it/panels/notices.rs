//! The notice queue.

use marchpad::app::Command;

use super::PanelsHarness;
use crate::{app::create_red_shader, test_directory::TestDirectory};

#[test]
fn a_question_stays_beside_later_notices_until_it_is_answered() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_red_shader(10));
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&create_red_shader(20));
    drop(panels);

    let mut panels = PanelsHarness::from_file(&directory, "starter");
    panels.wait_for_label("has unsaved text from last time");
    let playground = &mut panels.harness.state_mut().playground;
    playground.run_command(Command::New);
    playground.run_command(Command::Open(directory.get_path("missing.wgsl")));
    assert_eq!(playground.get_notifications().get_visible().len(), 2);

    assert!(panels.click_label("Dismiss").has_label("has unsaved text from last time"));
    let playground = panels.click_label("Open it").get_playground();
    assert_eq!(playground.get_shader().get_text(), create_red_shader(20));
    assert!(!panels.has_label("has unsaved text from last time"));
}
