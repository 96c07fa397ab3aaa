//! What each file dialog shows, and the command that its result becomes.

use marchpad::{
    app::{Command, CourseCommand, ExportKind},
    platform::{FileDialogMode, FileDialogResult},
    ui::FileDialogKind,
};

use super::{create_red_shader, open_playground};
use crate::test_directory::TestDirectory;

#[test]
fn each_dialog_opens_beside_the_shader_and_returns_its_command() {
    let directory = TestDirectory::in_memory();
    let (playground, dialogs) =
        (open_playground(&directory, &create_red_shader(10)), &directory.get_memory_platform().dialogs);
    let get_path = || directory.get_path("selected");
    let (open, save, select) = (FileDialogMode::OpenFile, FileDialogMode::SaveFile, FileDialogMode::SelectDirectory);
    let cases = [
        (FileDialogKind::Open, (open, None, Some("wgsl")), Command::Open(get_path())),
        (FileDialogKind::AddImage, (open, None, Some("png")), Command::AddImage(get_path())),
        (FileDialogKind::SaveAs, (save, Some("a.wgsl"), Some("wgsl")), Command::SaveAs(get_path())),
        (
            FileDialogKind::SavePreset("dusk".into()),
            (save, Some("dusk.toml"), Some("toml")),
            Command::SavePreset(get_path()),
        ),
        (
            FileDialogKind::Export(ExportKind::Standalone),
            (save, Some("a-standalone.wgsl"), Some("wgsl")),
            Command::Export(ExportKind::Standalone, Some(get_path())),
        ),
        (FileDialogKind::OpenCourse, (select, None, None), Command::Course(CourseCommand::Load(Some(get_path())))),
        (
            FileDialogKind::Submit("Ada".into()),
            (select, None, None),
            Command::Course(CourseCommand::Submit("Ada".into(), Some(get_path()))),
        ),
    ];
    for (kind, expected_request, expected_command) in cases {
        dialogs.queue_result(FileDialogResult::Selected(get_path()));
        assert_eq!(pollster::block_on(kind.show_dialog(dialogs, playground.get_shader())), Some(expected_command));
        let request = dialogs.get_last_request().unwrap();
        let first_extension = request.filter.map(|filter| filter.extensions[0]);
        assert_eq!((request.mode, request.suggested_name.as_deref(), first_extension), expected_request);
        assert_eq!(request.initial_directory.as_ref(), Some(&directory.root));
    }
}

#[test]
fn a_canceled_dialog_does_nothing_and_an_unavailable_one_is_reported() {
    let directory = TestDirectory::in_memory();
    let (playground, dialogs) =
        (open_playground(&directory, &create_red_shader(10)), &directory.get_memory_platform().dialogs);
    let commands = [FileDialogResult::Canceled, FileDialogResult::Unavailable].map(|result| {
        dialogs.queue_result(result);
        pollster::block_on(FileDialogKind::Open.show_dialog(dialogs, playground.get_shader()))
    });
    assert_eq!(commands, [None, Some(Command::ReportMissingFileDialog)]);
}
