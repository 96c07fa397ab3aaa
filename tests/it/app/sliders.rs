//! Slider values across edits, restarts and write-back.

use std::time::Duration;

use marchpad::app::Command;

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground, start_playground};
use crate::test_directory::TestDirectory;

#[test]
fn a_slider_value_survives_temporary_removal_and_a_restart() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    playground.set_param_value("level", 0.6);
    playground.get_buffer_mut().replace_all(&create_red_shader(9));
    playground.wait_for_red_channel(9);
    playground.get_buffer_mut().undo();
    playground.wait_for_red_channel(153);
    drop(playground);
    start_playground(&directory, directory.get_path("a.wgsl")).wait_for_red_channel(153);
}

#[test]
fn editing_the_literal_sets_the_slider() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    playground.set_param_value("level", 0.6);
    playground.get_buffer_mut().replace_all(&INTEGRATOR_SHADER.replace("0.2", "0.8"));
    playground.wait_for_red_channel(204);
    assert!(playground.get_param_value("level") == 0.8 && !playground.get_shader().has_modified_values());
}

#[test]
fn write_back_is_one_undo_step_and_saves_only_if_nothing_else_was_unsaved() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    playground.set_param_value("level", 0.6);
    playground.run_command(Command::WriteValuesToSource);
    let written = INTEGRATOR_SHADER.replace("0.2", "0.6");
    assert_eq!(directory.read_file("a.wgsl"), written);

    playground.get_buffer_mut().replace_all(&format!("{written}// typed"));
    playground.wait_until("the edit", |playground| !playground.is_compiling());
    playground.set_param_value("level", 0.8);
    playground.run_command(Command::WriteValuesToSource);
    assert!(playground.get_shader().get_text().contains("0.8") && directory.read_file("a.wgsl") == written);
    playground.get_buffer_mut().undo();
    assert_eq!(playground.get_shader().get_text(), format!("{written}// typed"));
}

#[test]
fn a_rate_change_is_integrated_only_from_the_time_of_the_change() {
    let directory = TestDirectory::in_memory_with_manual_clock();
    let mut playground = open_playground(&directory, &INTEGRATOR_SHADER.replace(" wrap 1", ""));
    playground.run_command(Command::Seek(1000.0));
    playground.set_param_value("speed", 2.0);
    let changed_at = playground.get_inputs().time;
    directory.get_clock().advance_clock(Duration::from_millis(250));
    playground.update();
    assert_eq!(playground.get_inputs().time - changed_at, 0.25);
    assert!((playground.get_param_value("far") - 2.0 * (playground.get_inputs().time - changed_at)).abs() < 1e-6);
    playground.run_command(Command::TogglePlay);
    playground.run_command(Command::Seek(3.0));
    assert_eq!(playground.get_param_value("far"), 6.0);
}
