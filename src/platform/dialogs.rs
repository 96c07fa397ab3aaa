//! Dialogs in which the user selects a path.

use std::{path::PathBuf, pin::Pin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileDialogMode {
    OpenFile,
    SaveFile,
    SelectDirectory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileFilter {
    pub name: String,
    /// Without the dot.
    pub extensions: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDialogRequest {
    pub mode: FileDialogMode,
    pub title: &'static str,
    pub initial_directory: Option<PathBuf>,
    pub suggested_name: Option<String>,
    /// With [`FileDialogMode::OpenFile`], the user can still select any file.
    pub filter: Option<FileFilter>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileDialogResult {
    Selected(PathBuf),
    Canceled,
    /// The system provides no file dialogs.
    Unavailable,
}

pub type FileDialogFuture = Pin<Box<dyn Future<Output = FileDialogResult> + Send>>;

pub trait Dialogs: Send + Sync {
    /// Opens the dialog without blocking. Call it on the main thread, as macOS requires; any task may await the result.
    fn show_file_dialog(&self, request: FileDialogRequest) -> FileDialogFuture;
}
