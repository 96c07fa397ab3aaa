//! Saving, loading and undoing presets.

use std::fs;

use marchpad::{app::Command, shader::View};

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground, start_playground};
use crate::test_directory::TestDirectory;

#[test]
fn a_preset_saved_during_playback_renders_identically_in_the_window_and_the_cli() {
    let directory = TestDirectory::new();
    let shader = directory.write_file("mine.wgsl", marchpad::storage::builtin::find_shader("lattice").unwrap());
    let mut playground = start_playground(&directory, &shader);
    playground.wait_until("a frame", |playground| playground.get_pixels().is_some());
    playground.run_command(Command::SetPrePass(false));
    playground.run_command(Command::Seek(3.0));
    playground.set_param_value("camera_speed", -13.0);
    playground.run_command(Command::SetMousePosition([0.2, 0.9]));
    playground.run_command(Command::SetView(View { yaw: 0.3, pitch: -0.1, zoom: 1.4 }));
    playground.wait_until("the playback to advance", |playground| playground.get_inputs().time > 3.1);
    playground.run_command(Command::TogglePlay);
    playground.run_command(Command::SavePreset(directory.get_path("dusk.toml")));

    let rendered = directory.render_image("dusk.toml --size 64x36 --no-accel --samples 16");
    playground.wait_until("the frame to match the render", |playground| playground.get_pixels() == Some(&rendered));
    drop(playground);
    fs::remove_file(shader).unwrap();
    assert_eq!(directory.render_image("dusk.toml --size 64x36 --no-accel --samples 16"), rendered);

    let mut playground = start_playground(&directory, directory.get_path("dusk.toml"));
    playground.run_command(Command::SetPrePass(false));
    playground.run_command(Command::TogglePlay);
    playground.wait_until("the frame to match the render", |playground| playground.get_pixels() == Some(&rendered));
}

#[test]
fn loading_another_shaders_preset_keeps_unsaved_text_and_can_be_undone() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    let edited_text = format!("{INTEGRATOR_SHADER}// unsaved");
    playground.get_buffer_mut().replace_all(&edited_text);
    playground.set_param_value("level", 0.6);
    playground.run_command(Command::Open("classic".into()));
    playground.wait_until("the lattice", |playground| !playground.is_compiling());
    assert_eq!(
        (playground.get_shader().get_file_name(), playground.get_param_value("colour")),
        ("lattice.wgsl".into(), 0.0)
    );

    playground.run_command(Command::UndoPresetLoad);
    playground.wait_for_red_channel(153);
    assert!(playground.get_shader().get_text() == edited_text && directory.read_file("a.wgsl") == INTEGRATOR_SHADER);
}

#[test]
fn a_malformed_preset_reports_its_location_and_changes_nothing() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    playground.set_param_value("level", 0.6);
    for (text, location) in [
        ("version = 1\nshader = \"a.wgsl\"\n[params]\nspeed = 2\nlevel = \"high\"", "p.toml:5:"),
        ("version = 1\nshader = \"a.wgsl\"\ntime = nan", "p.toml:3:"),
        ("version = 2\nshader = \"a.wgsl\"", "p.toml:1:"),
        ("version = 1\n[", "p.toml:2:"),
    ] {
        playground.run_command(Command::Open(directory.write_file("p.toml", text)));
        assert!(
            playground
                .get_notifications()
                .get_newest()
                .is_some_and(|notice| notice.is_error() && notice.text.contains(location)),
            "{text}"
        );
        assert_eq!([playground.get_param_value("level"), playground.get_param_value("speed")], [0.6, 0.0]);
    }
}

#[test]
fn a_preset_applies_to_the_current_shader_and_can_open_as_saved() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    playground.set_param_value("level", 0.6);
    playground.run_command(Command::SavePreset(directory.get_path("p.toml")));
    directory.write_file("a.wgsl", create_red_shader(9));
    playground.wait_for_red_channel(9);
    playground.run_command(Command::Open(directory.get_path("p.toml")));
    let notice = playground.get_notifications().get_newest().cloned().unwrap();
    assert!(
        notice.text.contains("level") && notice.actions.iter().any(|(_, action)| *action == Command::OpenPresetSource)
    );
    playground.run_command(Command::OpenPresetSource);
    playground.wait_for_red_channel(153);
    assert_eq!(directory.read_file("a.wgsl"), create_red_shader(9));
}

#[test]
fn applying_preset_values_preserves_the_time() {
    let directory = TestDirectory::in_memory();
    let mut playground = start_playground(&directory, "lattice");
    playground.wait_until("the preset list", |playground| {
        !playground.get_presets().get_items().is_empty() && !playground.is_compiling()
    });
    playground.run_command(Command::TogglePlay);
    playground.run_command(Command::Seek(7.0));
    let ember_index = playground.get_presets().get_items().iter().position(|item| item.entry.name == "ember").unwrap();
    playground.run_command(Command::ApplyPresetValues(ember_index));
    assert_eq!(
        [playground.get_inputs().time, playground.get_param_value("travel"), playground.get_param_value("smin_k")],
        [7.0, 35.0, 1.6]
    );
}
