//! Quitting while the data directory is unusable, and text that only the history can preserve.

use marchpad::{
    app::{Command, Playground, QuitCommand},
    storage::History,
};

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground, start_playground};
use crate::test_directory::TestDirectory;

fn open_with_blocked_drafts(directory: &TestDirectory, text: &str) -> Playground {
    let playground = open_playground(directory, text);
    directory.block_data_directory();
    playground
}

#[test]
fn quit_does_not_prompt_when_the_draft_is_written_or_nothing_is_unsaved() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    playground.run_command(Command::Quit(QuitCommand::Request));
    assert!(playground.is_quitting());
    drop(playground);
    assert_eq!(
        start_playground(&directory, directory.get_path("a.wgsl")).get_shader().get_text(),
        create_red_shader(20)
    );
    assert!(!directory.has_file("a.unsaved.wgsl"));

    let directory = TestDirectory::in_memory();
    let mut playground = open_with_blocked_drafts(&directory, &create_red_shader(10));
    playground.run_command(Command::Quit(QuitCommand::Request));
    assert!(playground.is_quitting());
}

#[test]
fn quit_prompts_for_every_file_without_a_draft_and_saves_text_and_sliders() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_with_blocked_drafts(&directory, INTEGRATOR_SHADER);
    playground.set_param_value("level", 0.6);
    playground.run_command(Command::Open(directory.write_file("b.wgsl", create_red_shader(10))));
    playground.get_buffer_mut().replace_all("does not compile");
    playground.run_command(Command::Quit(QuitCommand::Request));
    assert_eq!(playground.get_quit_prompt().unwrap().files.len(), 2);
    playground.run_command(Command::Quit(QuitCommand::Save));
    assert!(playground.is_quitting());
    drop(playground);
    assert_eq!(directory.read_file("a.wgsl"), INTEGRATOR_SHADER.replace("0.2", "0.6"));
    assert_eq!(directory.read_file("b.wgsl"), "does not compile");
    assert!(!directory.has_file("a.unsaved.wgsl"));
}

#[test]
fn a_failed_save_keeps_the_prompt_open_and_discard_writes_no_copy() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_with_blocked_drafts(&directory, &create_red_shader(10));
    directory.make_read_only("a.wgsl");
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    playground.run_command(Command::Quit(QuitCommand::Request));
    playground.run_command(Command::Quit(QuitCommand::Save));
    assert!(playground.get_quit_prompt().unwrap().save_error.as_ref().unwrap().contains("read-only"));
    playground.run_command(Command::Quit(QuitCommand::Discard));
    assert!(playground.is_quitting());
    drop(playground);
    assert!(!directory.has_file("a.unsaved.wgsl"));
}

#[test]
fn a_forced_quit_writes_one_recovery_copy_that_the_next_start_offers() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    playground.update();
    // This draft is lost with the directory, after it was written successfully.
    playground.get_shader().get_document().flush_draft().unwrap();
    directory.block_data_directory();
    playground.run_command(Command::Quit(QuitCommand::Force));
    playground.flush_pending_writes();
    drop(playground);
    assert_eq!(directory.read_file("a.unsaved.wgsl"), create_red_shader(20));
    assert!(!directory.has_file("a.unsaved-2.wgsl"));

    directory.remove_file(directory.data_directory.get_root());
    let mut playground = start_playground(&directory, directory.get_path("a.wgsl"));
    playground.run_command(playground.get_notifications().get_newest().cloned().unwrap().actions.remove(0).1);
    playground.wait_for_red_channel(20);
}

#[test]
fn saved_text_that_does_not_compile_is_in_the_history_after_an_external_overwrite() {
    for (is_saved_externally, is_reloaded) in [(false, false), (false, true), (true, false), (true, true)] {
        let directory = TestDirectory::in_memory();
        let mut playground = open_playground(&directory, &create_red_shader(10));
        if is_saved_externally {
            directory.write_file("a.wgsl", "fn broken(");
            playground.wait_until("the reload", |playground| playground.get_shader().get_text() == "fn broken(");
        } else {
            playground.get_buffer_mut().replace_all("fn broken(");
            playground.run_command(Command::Save);
        }
        let path = directory.write_file("a.wgsl", create_red_shader(30));
        if is_reloaded {
            playground.wait_for_red_channel(30);
        }
        drop(playground);
        assert!(
            History::new(&directory.data_directory).contains(&path, "fn broken("),
            "{is_saved_externally} {is_reloaded}"
        );
    }
}

#[test]
fn restoring_a_version_preserves_unsaved_text_that_does_not_compile() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.wait_until("a version", |playground| !playground.get_history().get_versions().is_empty());
    playground.get_buffer_mut().replace_all("fn broken(");
    playground.run_command(Command::RestoreVersion(playground.get_history().get_versions()[0].clone()));
    drop(playground);
    assert!(History::new(&directory.data_directory).contains(&directory.get_path("a.wgsl"), "fn broken("));
}
