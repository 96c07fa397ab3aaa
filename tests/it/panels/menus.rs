//! The menus, their shortcuts and the status line.

use egui::{Key, Modifiers, os::OperatingSystem};
use egui_kittest::kittest::Queryable;
use marchpad::ui::{Action, FileDialogKind, UiRequest, editor};

use super::PanelsHarness;
use crate::{
    app::{INTEGRATOR_SHADER, create_red_shader},
    program::get_repository_path,
    test_directory::{TestDirectory, read_file},
};

#[test]
fn every_action_is_in_its_menu_with_its_shortcut() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    for (title, groups) in Action::get_menus() {
        panels.harness.get_by_role_and_label(egui::Role::Button, title).click();
        panels.run_frames();
        for action in groups.concat() {
            let shortcut =
                action.get_shortcut().map(|shortcut| panels.harness.ctx.format_shortcut(&shortcut)).unwrap_or_default();
            assert!(panels.has_label(format!("{} {shortcut}", action.get_label()).trim()), "{action:?}");
        }
        panels.press_key(Modifiers::NONE, Key::Escape);
    }
}

#[test]
fn no_two_actions_share_a_shortcut() {
    for os in [OperatingSystem::Windows, OperatingSystem::Mac] {
        let editor_shortcuts = editor::Action::ALL.concat().into_iter().filter_map(|action| action.get_shortcut(os));
        let shortcuts: Vec<_> = Action::iter_all().filter_map(Action::get_shortcut).chain(editor_shortcuts).collect();
        assert!(shortcuts.iter().enumerate().all(|(index, shortcut)| !shortcuts[..index].contains(shortcut)), "{os:?}");
    }
}

#[test]
fn the_manual_lists_every_action_with_its_shortcut() {
    let manual = read_file(get_repository_path("docs/window.md"));
    for action in Action::iter_all() {
        let shortcut = action
            .get_shortcut()
            .map(|shortcut| shortcut.format(&egui::ModifierNames::NAMES, false))
            .unwrap_or_default();
        assert!(
            manual.contains(&format!("| {} | {shortcut} |", action.get_label())),
            "| {} | {shortcut} |",
            action.get_label()
        );
    }
}

#[test]
fn each_panel_hides_with_a_key_and_stays_hidden_after_a_restart() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    assert!(panels.has_label("Shader source") && panels.has_label("Sliders"));
    assert!(!panels.press_key(Modifiers::COMMAND, Key::E).has_label("Shader source"));
    assert!(!panels.press_key(Modifiers::COMMAND, Key::B).has_label("Sliders"));
    drop(panels);
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    assert!(!panels.has_label("Shader source") && panels.has_label("File"));
    assert!(!panels.press_key(Modifiers::COMMAND, Key::Enter).has_label("File"));
    assert!(panels.press_key(Modifiers::NONE, Key::Escape).has_label("File"));
}

#[test]
fn new_shader_creates_a_file_and_lists_the_previous_one_as_recent() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    panels.click_label("File").click_label("New shader");
    let path = panels.get_playground().get_shader().get_path().to_owned();
    assert_eq!(directory.list_files(directory.data_directory.get_shaders_directory()), std::slice::from_ref(&path));
    assert!(directory.has_file(&path) && panels.has_label(&path.display().to_string()));
    panels.click_label("File").click_label("Open recent").click_label("a.wgsl");
    assert_eq!(panels.get_playground().get_shader().get_text(), INTEGRATOR_SHADER);
}

#[test]
fn file_dialogs_are_requested_from_the_window_and_altgr_triggers_no_shortcut() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    panels.press_key(Modifiers::COMMAND | Modifiers::ALT, Key::Q).press_key(Modifiers::COMMAND, Key::O);
    panels.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    assert_eq!(
        panels.harness.state().window_requests,
        [FileDialogKind::Open, FileDialogKind::SaveAs].map(UiRequest::OpenFileDialog)
    );
}

#[test]
fn an_error_shows_in_the_status_line_and_marks_the_frame_stale() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_red_shader(10));
    assert!(panels.has_label("Compiled in") && panels.has_label("pre-pass off"));
    directory.write_file("a.wgsl", create_red_shader(10).replace("vec4f(10", "vek4f(10"));
    assert!(panels.wait_for_label("Error at 2:8").has_label("Last valid image"));
}

#[test]
fn an_edited_built_in_can_be_restored() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_file(&directory, "starter");
    let original = panels.get_playground().get_shader().get_text().to_owned();
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&create_red_shader(1));
    panels.press_key(Modifiers::COMMAND, Key::S).click_label("File").click_label("Restore original");
    assert_eq!(directory.read_file(directory.data_directory.get_builtin_path("starter")), original);
}

#[test]
fn without_editor_focus_undo_reverts_the_text_and_a_digit_does_not_edit_it() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&create_red_shader(1));
    panels
        .wait_for_label("Preset classic")
        .click_label("Pause")
        .press_key(Modifiers::NONE, Key::Num1)
        .press_key(Modifiers::COMMAND, Key::Z);
    assert_eq!(panels.get_playground().get_shader().get_text(), INTEGRATOR_SHADER);
}

#[test]
fn panel_sizes_are_restored_after_the_window_shrinks_and_grows() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    let before = panels.harness.state().panels.get_viewport_rect();
    for size in [egui::vec2(300.0, 200.0), egui::vec2(1000.0, 700.0)] {
        panels.harness.set_size(size);
        panels.run_frames();
    }
    assert_eq!(panels.harness.state().panels.get_viewport_rect(), before);
}

#[test]
fn add_image_asks_for_a_file_and_declares_it() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    panels.click_label("File").click_label("Add image…");
    assert_eq!(panels.harness.state().window_requests, [UiRequest::OpenFileDialog(FileDialogKind::AddImage)]);
    // This PNG embeds a preset, which `Command::Open` would load instead.
    let bytes = std::fs::read(get_repository_path("tests/samples/v1/embedded.png")).unwrap();
    let command = marchpad::app::Command::AddImage(directory.write_file("../elsewhere/embedded.png", bytes));
    panels.harness.state_mut().playground.run_command(command);
    assert!(panels.get_playground().get_shader().get_text().contains("// @image embedded.png"));
    assert!(directory.has_file("embedded.png"));
}

#[test]
fn the_lowest_resolution_is_chosen_in_the_menu_and_kept_after_a_restart() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    assert_eq!(panels.get_playground().get_settings().get_min_scale(), 0.25);
    panels.harness.get_by_role_and_label(egui::Role::Button, "Image").click();
    panels.run_frames();
    panels.click_label("Lowest resolution in motion").click_label("75%");
    drop(panels);
    let panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    assert_eq!(panels.get_playground().get_settings().get_min_scale(), 0.75);
}
