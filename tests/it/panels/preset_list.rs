//! The preset list, the version history and the file banners.

use std::sync::Arc;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::PanelsHarness;
use crate::{
    app::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader},
    test_directory::TestDirectory,
};

#[test]
fn a_preset_is_loaded_by_click_or_key_and_undone() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_file(&directory, "lattice");
    assert_eq!(panels.click_label("Preset ember").get_playground().get_param_value("smin_k"), 1.6);
    assert_eq!(panels.click_label("Undo").get_playground().get_param_value("smin_k"), 5.0);
    panels.press_key(Modifiers::COMMAND, Key::Num1);
    assert_eq!(
        panels.get_playground().get_presets().get_loaded_preset().unwrap().0.name,
        panels.get_playground().get_presets().get_items()[0].entry.name
    );
    panels.wait_until(|playground| {
        playground.get_thumbnails().get(&playground.get_presets().get_items()[0].thumbnail_key).flatten().is_some()
    });
}

#[test]
fn a_preset_is_saved_updated_renamed_deleted_and_restored() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    let [dusk, dawn] =
        ["夕暮れ.toml", "dawn.toml"].map(|name| directory.data_directory.get_presets_directory().join(name));
    panels.click_label("Save as…").type_and_enter("夕暮れ");
    panels.click_label("level value").type_and_enter("0.75").click_label("Update");
    assert!(directory.read_file(&dusk).contains("level = 0.75"));

    panels.wait_for_label("Preset 夕暮れ").harness.get_by_label("Preset 夕暮れ").click_secondary();
    panels.click_label("Rename…").type_and_enter("dawn").wait_for_label("Preset dawn");
    assert_eq!(directory.list_files(directory.data_directory.get_presets_directory()), std::slice::from_ref(&dawn));
    panels.harness.get_by_label("Preset dawn").click_secondary();
    panels.click_label("Delete");
    assert!(!directory.has_file(&dawn));
    panels.click_label("Undo");
    assert!(directory.read_file(&dawn).contains("level = 0.75"));
}

#[test]
fn a_dropped_preset_opens() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    let path = directory.write_file("p.TOML", "version = 1\nshader = \"a.wgsl\"\n[params]\nlevel = 0.9");
    panels.harness.input_mut().dropped_files.push(Arc::new(DroppedPath(path)));
    assert_eq!(panels.run_frames().get_playground().get_param_value("level"), 0.9);
}

#[derive(Debug)]
struct DroppedPath(std::path::PathBuf);

impl egui::DroppedFile for DroppedPath {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn the_history_shows_a_diff_and_restores_a_version() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_red_shader(10));
    directory.write_file("a.wgsl", create_red_shader(20));
    panels
        .wait_until(|playground| playground.get_history().get_versions().len() == 2)
        .click_label("History")
        .click_label("Version 2");
    assert!(panels.has_label("- return vec4f(20.0") && panels.has_label("+ return vec4f(10.0"));
    assert_eq!(panels.click_label("Restore").get_playground().get_shader().get_text(), create_red_shader(10));
}

#[test]
fn a_conflict_shows_a_diff_and_can_keep_both_texts() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &create_red_shader(10));
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&create_red_shader(20));
    directory.write_file("a.wgsl", create_red_shader(30));
    assert!(
        panels.wait_for_label("from line 2.").click_label("Compare").has_label("to theirs")
            && !panels.has_label("Restore")
    );
    assert!(!panels.press_key(Modifiers::NONE, Key::Escape).has_label("to theirs"));
    let text = panels.click_label("Compare").click_label("Keep both").get_playground().get_shader().get_text();
    assert!(text.contains("20.0") && text.contains("30.0") && !panels.has_label("Keep mine"));
}

#[test]
fn a_non_utf8_file_is_saved_only_after_confirmation() {
    let directory = TestDirectory::in_memory();
    let bytes = [b"// \x8b\x97\x97\xa3\n", create_red_shader(10).as_bytes()].concat();
    let path = directory.write_file("a.wgsl", &bytes);
    let mut panels = PanelsHarness::from_file(&directory, &path);
    assert!(panels.has_label("isn't UTF-8"));
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&create_red_shader(20));
    panels.press_key(Modifiers::COMMAND, Key::S);
    assert_eq!(directory.read_bytes(&path), bytes);
    panels.click_label("Save as UTF-8");
    assert_eq!(directory.read_file(&path), create_red_shader(20));
}
