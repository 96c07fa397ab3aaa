//! Infinite loops, save conflicts and the version history.

use marchpad::app::{Command, ThumbnailKey, document::ConflictResolution};

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground, start_playground};
use crate::{program::create_pixel_shader, test_directory::TestDirectory};

#[test]
fn an_infinite_loop_reports_its_line_keeps_the_last_frame_and_is_reported_after_a_restart() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all(&create_pixel_shader("\nloop {}\nreturn vec4f(1.0);"));
    playground.wait_until("the loop limit error", |playground| playground.get_error_line() == Some(3));
    assert!(playground.is_frame_stale() && playground.get_first_pixel().unwrap()[0] == 10);
    drop(playground);

    let mut playground = start_playground(&directory, directory.get_path("a.wgsl"));
    playground.wait_until("the loop limit error", |playground| playground.get_error_line() == Some(3));
    playground.get_buffer_mut().replace_all(&create_red_shader(30));
    playground.wait_for_red_channel(30);
}

#[test]
fn a_loop_limit_error_clears_when_the_slider_moves_back() {
    let directory = TestDirectory::in_memory();
    let mut playground =
        open_playground(&directory, &INTEGRATOR_SHADER.replace("{ return", "{ while level > 0.5 {} return"));
    playground.set_param_value("level", 0.8);
    playground.wait_until("the loop limit error", |playground| playground.get_error_line() == Some(4));
    assert_eq!(playground.get_first_pixel().unwrap()[0], 51);
    playground.set_param_value("level", 0.4);
    playground.wait_for_red_channel(102);
    assert_eq!(playground.get_error_line(), None);
}

#[test]
fn save_does_not_overwrite_an_external_change_and_the_conflict_keeps_both_texts() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    let path = directory.write_file("a.wgsl", create_red_shader(30));
    playground.run_command(Command::Save);
    assert_eq!(directory.read_file(&path), create_red_shader(30));
    playground.wait_until("the conflict", |playground| playground.get_shader().get_document().get_conflict().is_some());
    playground.run_command(Command::ResolveConflict(ConflictResolution::UseExternalText));
    playground.wait_for_red_channel(30);
    playground.wait_until("the local text in the history", |playground| {
        playground.get_history().get_versions().iter().any(|version| version.matches_text(&create_red_shader(20)))
    });
}

#[test]
fn a_version_has_a_thumbnail_after_a_restart_and_restores_as_one_undo_step() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.wait_until("a version", |playground| !playground.get_history().get_versions().is_empty());
    drop(playground);

    let mut playground = open_playground(&directory, &create_red_shader(20));
    playground.wait_until("the list", |playground| !playground.get_history().get_versions().is_empty());
    let version = playground.get_history().get_versions().last().unwrap().clone();
    let key = ThumbnailKey::Version(version.clone());
    playground.run_command(Command::RequestThumbnail(key.clone()));
    playground.wait_until("the thumbnail", |playground| playground.get_thumbnails().get(&key).is_some());
    assert_eq!(playground.get_thumbnails().get(&key).flatten().unwrap().get_pixel(0, 0)[0], 10);

    playground.run_command(Command::RestoreVersion(version));
    playground.wait_for_red_channel(10);
    playground.get_buffer_mut().undo();
    playground.wait_for_red_channel(20);
}

#[test]
fn a_screenshot_equals_the_full_resolution_frame() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.run_command(Command::Screenshot);
    playground.wait_until("the notice", |playground| !playground.get_notifications().is_empty());
    let saved = directory.read_png(directory.data_directory.get_screenshots_directory().join("a.png"));
    playground.wait_until("the refined frame", |playground| playground.get_pixels() == Some(&saved));
}

#[test]
fn unsaved_text_in_another_file_is_offered_at_the_next_start_even_if_that_file_is_gone() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    drop(playground);
    directory.remove_file("a.wgsl");

    let mut playground = start_playground(&directory, "starter");
    playground.wait_until("the recovery notice", |playground| !playground.get_notifications().is_empty());
    playground.run_command(playground.get_notifications().get_newest().cloned().unwrap().actions.remove(0).1);
    playground.wait_for_red_channel(20);
}

#[test]
fn discarded_text_is_not_offered_again_and_stays_in_the_history() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all("reverted");
    playground.run_command(Command::Revert);
    assert_eq!(playground.get_shader().get_text(), create_red_shader(10));
    playground.get_buffer_mut().replace_all("left behind");
    drop(playground);

    let mut playground = start_playground(&directory, "starter");
    playground.wait_until("the recovery notice", |playground| !playground.get_notifications().is_empty());
    playground.run_command(playground.get_notifications().get_newest().cloned().unwrap().actions.remove(1).1);
    assert_eq!(directory.read_trash(), [b"left behind"]);
    playground.run_command(Command::Open(directory.get_path("a.wgsl")));
    assert_eq!(playground.get_shader().get_text(), create_red_shader(10));
    playground.wait_until("both in the history", |playground| {
        ["reverted", "left behind"]
            .iter()
            .all(|text| playground.get_history().get_versions().iter().any(|version| version.matches_text(text)))
    });
}

#[test]
fn unsaved_text_is_recovered_after_its_directory_moves() {
    let directory = TestDirectory::in_memory();
    let mut playground = start_playground(&directory, directory.write_file("old/a.wgsl", create_red_shader(10)));
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    drop(playground);
    directory.remove_file("old/a.wgsl");

    let mut playground = start_playground(
        &directory,
        directory.write_file("new/a.wgsl", format!("// moved\n{}", create_red_shader(10))),
    );
    playground.wait_until("the recovery notice", |playground| !playground.get_notifications().is_empty());
    playground.run_command(playground.get_notifications().get_newest().cloned().unwrap().actions.remove(0).1);
    playground.run_command(Command::Save);
    assert_eq!(directory.read_file("new/a.wgsl"), format!("// moved\n{}", create_red_shader(20)));
    drop(playground);
    assert_eq!(marchpad::storage::DraftStore::find_orphaned_shader(&directory.data_directory), None);
}
