//! The file dialogs: what each one shows, and the command that its selection becomes.

use std::path::PathBuf;

use super::FileDialogKind;
use crate::{
    app::{Command, CourseCommand, OpenShader},
    platform::{Dialogs, FileDialogMode, FileDialogRequest, FileDialogResult, FileFilter},
    shader::glsl,
};

impl FileDialogKind {
    /// Opens the dialog in the directory of `shader`. The future yields the command to run, or `None` if the user
    /// canceled. Rendering continues meanwhile.
    pub fn show_dialog(
        self,
        dialogs: &dyn Dialogs,
        shader: &OpenShader,
    ) -> impl Future<Output = Option<Command>> + Send + use<> {
        let result = dialogs.show_file_dialog(self.create_request(shader));
        async move {
            match result.await {
                FileDialogResult::Selected(path) => Some(self.create_command(path)),
                FileDialogResult::Canceled => None,
                FileDialogResult::Unavailable => Some(Command::ReportMissingFileDialog),
            }
        }
    }

    fn create_request(&self, shader: &OpenShader) -> FileDialogRequest {
        let (mode, suggested_name) = match self {
            Self::Open | Self::AddImage => (FileDialogMode::OpenFile, None),
            Self::SaveAs => (FileDialogMode::SaveFile, Some(shader.get_file_name())),
            Self::SavePreset(name) => (FileDialogMode::SaveFile, Some(format!("{name}.toml"))),
            Self::Export(kind) => (FileDialogMode::SaveFile, Some(kind.suggest_file_name(shader.get_path()))),
            Self::OpenCourse | Self::Submit(_) => (FileDialogMode::SelectDirectory, None),
        };
        FileDialogRequest {
            mode,
            title: self.get_title(),
            initial_directory: shader.get_path().parent().map(PathBuf::from),
            suggested_name,
            filter: self.create_filter(shader),
        }
    }

    fn get_title(&self) -> &'static str {
        match self {
            Self::Open => tr_static!("Open a shader or a preset", "シェーダーまたはプリセットを開く"),
            Self::AddImage => tr_static!("Add an image to the shader", "シェーダーに画像を追加"),
            Self::SaveAs => tr_static!("Save the shader as", "シェーダーに名前を付けて保存"),
            Self::SavePreset(_) => tr_static!(
                "Save a preset, with the shader's source in it",
                "プリセットを保存（シェーダーのソースを含みます）"
            ),
            Self::Export(_) => tr_static!("Export", "書き出し"),
            Self::OpenCourse => tr_static!("Open a course's directory", "コースのフォルダーを開く"),
            Self::Submit(_) => tr_static!("Choose the directory to hand in to", "提出先のフォルダーを選ぶ"),
        }
    }

    fn create_filter(&self, shader: &OpenShader) -> Option<FileFilter> {
        let (name, extensions) = match self {
            Self::Open => {
                (tr!("Shaders and presets", "シェーダーとプリセット"), vec!["wgsl", "frag", "glsl", "toml", "png"])
            }
            // Filters are case-sensitive on Linux, and cameras write upper case.
            Self::AddImage => {
                (tr!("PNG and JPEG images", "PNG と JPEG の画像"), vec!["png", "jpg", "jpeg", "PNG", "JPG", "JPEG"])
            }
            Self::SaveAs => (tr!("Shaders", "シェーダー"), vec![glsl::get_file_extension(shader.get_text())]),
            Self::SavePreset(_) => (tr!("Presets", "プリセット"), vec!["toml"]),
            Self::Export(kind) => kind.get_extension().map(|extension| (extension.to_uppercase(), vec![extension]))?,
            Self::OpenCourse | Self::Submit(_) => return None,
        };
        Some(FileFilter { name, extensions })
    }

    fn create_command(self, path: PathBuf) -> Command {
        match self {
            Self::Open => Command::Open(path),
            Self::AddImage => Command::AddImage(path),
            Self::SaveAs => Command::SaveAs(path),
            Self::SavePreset(_) => Command::SavePreset(path),
            Self::Export(kind) => Command::Export(kind, Some(path)),
            Self::OpenCourse => Command::Course(CourseCommand::Load(Some(path))),
            Self::Submit(name) => Command::Course(CourseCommand::Submit(name, Some(path))),
        }
    }
}
