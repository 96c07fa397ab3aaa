//! The panels in Japanese. They need a Japanese font, as `scripts/test` installs.

use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use marchpad::{
    i18n::Language,
    storage::Settings,
    ui::{Action, editor, theme},
};

use super::PanelsHarness;
use crate::{
    language::{has_japanese, run_in_subprocess},
    test_directory::TestDirectory,
};

const MISSPELLED_SHADER: &str = "fn scene(p: vec3f) -> f32 {\n    return lenght(p) - 1.0;\n}\n";

impl PanelsHarness {
    /// Returns the button labels without Japanese. Other widgets also show identifiers, paths and numbers.
    fn list_untranslated_labels(&self) -> Vec<String> {
        let labels =
            self.harness.query_all_by_role(egui::Role::Button).filter_map(|node| node.accesskit_node().label());
        labels.filter(|label| !has_japanese(label)).collect()
    }
}

#[test]
fn the_language_menu_translates_panels_and_diagnostics_immediately() {
    run_in_subprocess("panels::japanese::the_language_menu_translates_panels_and_diagnostics_immediately", || {
        let directory = TestDirectory::in_memory();
        let mut panels = PanelsHarness::from_text(&directory, MISSPELLED_SHADER);
        theme::install_theme(&panels.harness.ctx);
        panels.wait_for_label("Did you mean").click_label("View").click_label("Language").click_label("日本語");
        panels.wait_for_label("の間違いではありませんか").wait_for_label("2 行目のエラー").wait_for_label("スライダー");
        panels.wait_until(|playground| {
            Settings::load(playground.get_data_directory()).language == Some(Language::Japanese)
        });

        assert!(Action::iter_all().map(Action::get_label).all(has_japanese));
        assert!(editor::Action::ALL.concat().into_iter().map(editor::Action::get_label).all(has_japanese));
        for title in Action::get_menus().map(|(title, _)| title).into_iter().chain(["編集"]) {
            panels.harness.get_by_role_and_label(egui::Role::Button, title).click();
            assert_eq!(panels.run_frames().list_untranslated_labels(), [""; 0], "{title}");
            panels.press_key(Modifiers::NONE, Key::Escape);
        }
        panels.click_label("表示").click_label("Language").click_label("English").wait_for_label("Did you mean");
    });
}

#[test]
fn without_a_japanese_font_the_ui_stays_in_english_and_shows_the_reason() {
    run_in_subprocess("panels::japanese::without_a_japanese_font_the_ui_stays_in_english_and_shows_the_reason", || {
        Language::Japanese.set_current();
        let directory = TestDirectory::in_memory();
        // Without the theme, egui has only its own Latin fonts.
        let mut panels = PanelsHarness::from_text(&directory, MISSPELLED_SHADER);
        panels.wait_for_label("No Japanese font is installed").wait_for_label("Did you mean").click_label("Dismiss");
        assert!(!panels.has_label("No Japanese font"));
        panels.click_label("View").click_label("Language").click_label("Japanese").wait_for_label("fonts-noto-cjk");
        assert!(panels.has_label("Sliders"));
    });
}
