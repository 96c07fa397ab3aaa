//! The undo history that text edits, sliders and presets share.

use marchpad::{
    app::{Command, Playground},
    storage::History,
};

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground};
use crate::test_directory::TestDirectory;

fn drag_slider(playground: &mut Playground, name: &str, values: &[f64]) {
    playground.get_buffer_mut().end_slider_gesture();
    values.iter().for_each(|value| playground.set_param_value(name, *value));
}

fn wait_for_check(playground: &mut Playground) {
    playground.wait_until("the check", |playground| {
        playground
            .get_shader()
            .get_program()
            .is_some_and(|program| **program.get_text() == *playground.get_shader().get_text())
    });
}

fn edit_externally(directory: &TestDirectory, playground: &mut Playground, text: &str) {
    directory.write_file("a.wgsl", text);
    playground.wait_until("the reload", |playground| playground.get_shader().get_text() == text);
    wait_for_check(playground);
}

#[test]
fn undo_after_an_external_edit_and_a_drag_reverts_the_slider_and_a_preset_save_keeps_the_edit() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    let edited = format!("{INTEGRATOR_SHADER}// external\n");
    edit_externally(&directory, &mut playground, &edited);
    drag_slider(&mut playground, "level", &[0.3, 0.5, 0.6]);
    playground.run_command(Command::Undo);
    assert_eq!(playground.take_undo_highlight().unwrap().control_names, ["level"]);
    playground.run_command(Command::SavePreset(directory.get_path("p.toml")));
    assert_eq!(directory.read_file("a.wgsl"), edited);
    assert!(directory.read_file("p.toml").contains("\nlevel = 0.2\n"));
    playground.run_command(Command::Redo);
    playground.wait_for_red_channel(153);
}

#[test]
fn undoing_an_external_edit_moves_the_cursor_there_and_the_history_keeps_it() {
    let directory = TestDirectory::in_memory();
    let text = format!("{INTEGRATOR_SHADER}{}", "//\n".repeat(200));
    let mut playground = open_playground(&directory, &text);
    let edited = format!("{text}fn broken(");
    directory.write_file("a.wgsl", &edited);
    playground.wait_until("the reload", |playground| playground.get_shader().get_text() == edited);
    playground.run_command(Command::Undo);
    assert_eq!(playground.get_shader().get_buffer().get_cursor(), text.len());
    assert!(playground.get_notifications().get_newest().unwrap().text.contains("another program"));
    playground.run_command(Command::Save);
    drop(playground);
    assert!(History::new(&directory.data_directory).contains(&directory.get_path("a.wgsl"), &edited));
}

#[test]
fn a_drag_that_returns_to_its_initial_value_adds_no_undo_step() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    drag_slider(&mut playground, "level", &[0.3, 0.2]);
    assert!(!playground.get_shader().get_buffer().can_undo());
}

#[test]
fn undoing_a_load_returns_to_the_previous_file_with_its_undo_history_and_redo_loads_again() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    drag_slider(&mut playground, "level", &[0.6]);
    directory.write_file("b.wgsl", INTEGRATOR_SHADER);
    playground.run_command(Command::Open(
        directory.write_file("p.toml", "version = 1\nshader = 'b.wgsl'\n[params]\nlevel = 0.8"),
    ));
    playground.wait_for_red_channel(204);
    for (command, name, red) in [
        (Command::Undo, "a.wgsl", 153),
        (Command::Undo, "a.wgsl", 51),
        (Command::Redo, "a.wgsl", 153),
        (Command::Redo, "b.wgsl", 204),
        (Command::Undo, "a.wgsl", 153),
        (Command::Open(directory.get_path("b.wgsl")), "b.wgsl", 51),
    ] {
        playground.run_command(command);
        assert_eq!(playground.get_shader().get_file_name(), name);
        playground.wait_for_red_channel(red);
    }
}

#[test]
fn renaming_and_deleting_a_preset_are_undo_steps() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    let [old_path, new_path] = ["p.toml", "q.toml"].map(|name| directory.get_path(name));
    playground.run_command(Command::SavePreset(old_path.clone()));
    for (command, expected) in [
        (Command::RenamePreset(old_path.clone(), "q".into()), [false, true]),
        (Command::DeletePreset(new_path.clone()), [false, false]),
        (Command::Undo, [false, true]),
        (Command::Undo, [true, false]),
        (Command::Redo, [false, true]),
        (Command::Redo, [false, false]),
    ] {
        playground.run_command(command.clone());
        assert_eq!([directory.has_file(&old_path), directory.has_file(&new_path)], expected, "{command:?}");
    }
}

#[test]
fn random_actions_are_undone_and_redone_one_at_a_time_in_order() {
    let get_state = |playground: &mut Playground| {
        wait_for_check(playground);
        (
            playground.get_shader().get_text().to_owned(),
            playground.get_param_value("level"),
            playground.get_param_value("speed"),
        )
    };
    for seed in 0..4 {
        let directory = TestDirectory::in_memory();
        let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
        playground.run_command(Command::SetVisible(false));
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut states = vec![get_state(&mut playground)];
        for index in 1..=25 {
            let (value, text) = (f64::from(index) / 32.0, playground.get_shader().get_text().to_owned());
            let has_moved_values = playground.get_shader().has_modified_values();
            match rng.u8(..7) {
                0 => playground.get_buffer_mut().replace_all(&format!("{text}// {index}\n")),
                1 => {
                    let literal_end = text.find(';').unwrap();
                    playground
                        .get_buffer_mut()
                        .replace_all(&format!("const level = {value:?}{}", &text[literal_end..]));
                }
                2 if has_moved_values => playground.run_command(Command::WriteValuesToSource),
                3 if has_moved_values => playground.run_command(Command::ResetValues),
                4 => {
                    let preset = format!("version = 1\nshader = 'a.wgsl'\n[params]\nspeed = {value:?}");
                    playground.run_command(Command::Open(directory.write_file("p.toml", preset)));
                }
                _ => drag_slider(&mut playground, ["level", "speed"][rng.usize(..2)], &[0.99, value]),
            }
            states.push(get_state(&mut playground));
        }
        for expected in states.iter().rev().skip(1) {
            playground.run_command(Command::Undo);
            assert_eq!(get_state(&mut playground), *expected, "seed {seed}");
        }
        assert!(!playground.get_shader().get_buffer().can_undo());
        // Without waiting for the checker between steps.
        (1..states.len()).for_each(|_| playground.run_command(Command::Redo));
        assert_eq!(get_state(&mut playground), states[states.len() - 1], "seed {seed}");
    }
}
