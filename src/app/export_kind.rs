//! The settings of an export from the window, and its output path.

use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::{
    export::{Animation, ExportFormat},
    platform::FileSystem,
};

/// What to export. All other settings are taken from the viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExportKind {
    Image(ImageExportSettings),
    Standalone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageExportSettings {
    pub format: ExportFormat,
    pub size: UVec2,
    pub sample_count: u32,
    /// The time of the first frame, in seconds.
    pub time: f64,
    pub animation: Option<Animation>,
    pub embeds_preset: bool,
}

impl ExportKind {
    /// `None` for an image sequence, which is written to a directory.
    pub fn get_extension(self) -> Option<&'static str> {
        match self {
            Self::Image(ImageExportSettings { format: ExportFormat::Png, animation: Some(_), .. }) => None,
            Self::Image(settings) => Some(settings.format.get_extension()),
            Self::Standalone => Some("wgsl"),
        }
    }

    /// A default file name that differs from the shader's.
    pub fn suggest_file_name(self, shader: &Path) -> String {
        let stem = shader.file_stem().unwrap_or_default().to_string_lossy();
        match self.get_extension() {
            None => format!("{stem}-frames"),
            Some("wgsl") => format!("{stem}-standalone.wgsl"),
            Some(extension) => format!("{stem}.{extension}"),
        }
    }

    /// A save dialog confirms overwriting only the exact name that was typed, so any other path must not exist yet.
    pub(super) fn resolve_output_path(
        self,
        file_system: &dyn FileSystem,
        path: PathBuf,
        is_user_path: bool,
    ) -> PathBuf {
        let has_extension = |expected| path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(expected));
        let stem = match self.get_extension().map_or(has_extension("png"), has_extension) {
            true if is_user_path && self.get_extension().is_some() => return path,
            true => path.with_extension(""),
            false => path,
        };
        let create_numbered_path = |number| {
            let mut name = stem.clone().into_os_string();
            name.push(if number > 1 { format!("-{number}") } else { String::new() });
            PathBuf::from(name).with_added_extension(self.get_extension().unwrap_or_default())
        };
        (1..).map(create_numbered_path).find(|path| !file_system.has_entry(path)).unwrap_or(stem)
    }
}
