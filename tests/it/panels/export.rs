//! The Export dialog and background exports.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use glam::UVec2;
use marchpad::{
    app::Command,
    shader::Value,
    ui::{FileDialogKind, UiRequest},
};

use super::PanelsHarness;
use crate::test_directory::TestDirectory;

const SHADER: &str = "const green = 0.2; // @slider 0..1
fn pixel(frag: vec2f) -> vec4f { return vec4f(fract(frame.time), green, 0.0, 1.0); }";

impl PanelsHarness {
    fn open_export_dialog(&mut self) -> &mut Self {
        self.click_label("File").click_label("Export…")
    }

    fn fill_fields(&mut self, fields: &[(&str, &str)]) -> &mut Self {
        for (name, value) in fields {
            self.harness.get_by_role_and_label(Role::SpinButton, name).click();
            self.run_frames().press_key(Modifiers::COMMAND, Key::A).type_and_enter(value);
        }
        self
    }

    /// Answers the save dialog with the path `name` in `directory`, and waits for the export.
    fn choose_output_path(&mut self, directory: &TestDirectory, name: &str) -> &mut Self {
        let state = self.click_label("Choose a location…").harness.state_mut();
        let Some(UiRequest::OpenFileDialog(FileDialogKind::Export(kind))) = state.window_requests.pop() else {
            panic!("expected a request for the export file dialog")
        };
        state.playground.run_command(Command::Export(kind, Some(directory.get_path(name))));
        self.wait_until(|playground| playground.get_export_progress().is_none())
    }
}

#[test]
fn an_image_export_uses_current_values_overwrites_nothing_and_embeds_a_preset() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SHADER);
    panels.harness.state_mut().playground.run_command(Command::SetValue("green".into(), Value::Number(0.8)));
    panels.open_export_dialog().fill_fields(&[("Width", "9"), ("Height", "5"), ("Time", "0.4")]);
    panels.click_label("Embed the source").click_label("Export").wait_for_label("a.png");
    panels.open_export_dialog().click_label("Export").wait_for_label("a-2.png");
    let path = directory.data_directory.get_root().join("exports/a.png");
    let image = directory.read_png(&path);
    assert_eq!((image.size, image.get_pixel(8, 4)), (UVec2::new(9, 5), [102, 204, 0, 255]));

    let other_directory = TestDirectory::in_memory();
    let copy = other_directory.write_file("a.png", directory.read_bytes(&path));
    let reopened_params = PanelsHarness::from_file(&other_directory, copy)
        .wait_for_label("green")
        .get_playground()
        .get_inputs()
        .params
        .clone();
    assert_eq!(reopened_params["green"], Value::Number(0.8));
}

#[test]
fn a_sequence_exports_to_a_new_directory_and_a_missing_extension_is_added() {
    let directory = TestDirectory::in_memory();
    let existing_files = [directory.write_file("out/0000.png", "earlier"), directory.write_file("out.gif", "earlier")];
    let mut panels = PanelsHarness::from_text(&directory, SHADER);
    panels.open_export_dialog().click_label("Animation").fill_fields(&[
        ("Width", "4"),
        ("Duration", "0.4"),
        ("Frame rate", "5"),
    ]);
    panels.choose_output_path(&directory, "out").wait_for_label("out-2.gif");
    panels
        .open_export_dialog()
        .click_label("PNG sequence")
        .fill_fields(&[("Start", "0.2")])
        .choose_output_path(&directory, "out");
    let reds: Vec<_> =
        directory.list_files("out-2").iter().map(|path| directory.read_png(path).get_pixel(0, 0)[0]).collect();
    assert_eq!(reds, [51, 102]);
    assert_eq!(existing_files.map(|path| directory.read_file(path)), ["earlier"; 2]);
}

#[test]
fn cancelling_or_quitting_an_export_leaves_no_files() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SHADER);
    panels.open_export_dialog().click_label("Animation").fill_fields(&[("Width", "64"), ("Duration", "9000")]);
    assert!(panels.has_label("100000 frames at most"));
    panels.fill_fields(&[("Duration", "3000")]).click_label("Export").wait_for_label("Exporting");
    let has_started = |_: &PanelsHarness| directory.list_files("").iter().any(|path| path.ends_with("0.gif"));
    let has_no_gif = || directory.list_files("").iter().all(|path| path.extension() != Some("gif".as_ref()));
    panels.wait_until_harness(has_started).click_label("Stop").wait_for_label("cancelled");
    assert!(has_no_gif() && !panels.has_label("Exporting"));
    panels.open_export_dialog().click_label("Export").wait_until_harness(has_started);
    drop(panels);
    assert!(has_no_gif());
}

#[test]
fn standalone_wgsl_never_replaces_the_open_shader() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SHADER);
    panels
        .open_export_dialog()
        .click_label("Standalone WGSL")
        .choose_output_path(&directory, "a.wgsl")
        .wait_for_label("another name");
    panels.open_export_dialog().choose_output_path(&directory, "b.wgsl");
    assert_eq!(directory.read_file("a.wgsl"), SHADER);
    assert!(directory.read_file("b.wgsl").contains("fn vs_main"));
}

#[test]
fn export_after_a_compile_error_uses_the_last_valid_shader_and_stop_is_not_covered() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SHADER);
    panels.wait_for_label("green");
    directory.write_file("a.wgsl", "fn pixel(");
    panels.wait_for_label("Last valid image").open_export_dialog().wait_for_label("exports the last valid image");
    panels
        .fill_fields(&[("Width", "4"), ("Height", "4")])
        .press_key(Modifiers::NONE, Key::Enter)
        .wait_for_label("a.png");
    assert_eq!(directory.read_png(directory.data_directory.get_root().join("exports/a.png")).get_pixel(0, 0)[1], 51);

    panels
        .open_export_dialog()
        .click_label("Animation")
        .fill_fields(&[("Duration", "3000")])
        .click_label("Export")
        .wait_for_label("Exporting");
    let [stale, stop] = ["Last valid image", "Stop"].map(|label| panels.harness.get_by_label(label).rect());
    assert!(stale.bottom() + 6.0 < stop.top());
}

#[test]
fn an_export_never_overwrites_an_input_image() {
    let directory = TestDirectory::in_memory();
    let image_path = directory.write_file("wood.png", marchpad::storage::png::encode_png(1, 1, &[9; 4]).unwrap());
    let text = "uniform sampler2D wood; // @image wood.png\nvoid main() { gl_FragColor = texture(wood, vec2(0)); }";
    let mut panels = PanelsHarness::from_text(&directory, text);
    panels.open_export_dialog().choose_output_path(&directory, "wood.png").wait_for_label("another name");
    assert_eq!(directory.read_png(&image_path).size, UVec2::ONE);
}
