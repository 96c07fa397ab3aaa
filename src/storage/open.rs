//! Resolves the command line's FILE to a shader's source and its preset, if any. The result depends only on that file,
//! never on the user's data directory.

use std::path::{Path, PathBuf};

use super::{
    DataDirectory, FileError, FileErrorKind, Preset, ShaderReference, builtin, disk,
    image::{EmbeddedImages, ImageCache},
    is_preset, normalize_line_endings, png, read_text,
};
use crate::{
    platform::FileSystem,
    shader::{Diagnostic, Program, glsl},
};

/// Where a shader's text came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ShaderOrigin {
    File(PathBuf),
    Builtin(String),
    /// A preset's `source`, with the name of the shader that it was taken from.
    Stored {
        name: String,
    },
}

/// The prefix of `:line:column` in a diagnostic.
impl std::fmt::Display for ShaderOrigin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Builtin(name) => write!(f, "builtin:{name}"),
            Self::Stored { name } => {
                f.write_str(&tr!("{name} (as saved in the preset)", "{name}（プリセットに保存されたもの）"))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenedFile {
    pub origin: ShaderOrigin,
    pub text: String,
    pub is_lossy: bool,
    pub preset: Option<Preset>,
}

/// Opens a shader, a preset, a PNG with an embedded preset, or a built-in by name. An existing file takes precedence.
pub fn open_shader(file_system: &dyn FileSystem, file: &Path) -> Result<OpenedFile, FileError> {
    if let Some(text) = png::read_embedded_preset(file_system, file) {
        return OpenedFile::from_png_preset(file_system, Preset::parse(file_system, &text, file)?)
            .map_err(|error| create_missing_shader_error(file, &error));
    }
    if png::is_png(file_system, file) {
        let message = tr!(
            "this is a PNG image with no embedded source; only one exported with `--embed` opens as a shader",
            "この PNG 画像にはソースが埋め込まれていません。シェーダーとして開けるのは、`--embed` を付けて書き出した PNG だけです"
        );
        return Err(FileError::new(file, FileErrorKind::Malformed(message)));
    }
    let file_result = if is_preset(file) {
        Preset::read_file(file_system, file).map(|preset| OpenedFile::from_preset(file_system, preset))
    } else {
        OpenedFile::from_file(file_system, file).map(Ok)
    };
    let error = match file_result {
        Ok(opened) => return opened.map_err(|error| create_missing_shader_error(file, &error)),
        Err(error) => error,
    };
    let name = file.to_string_lossy().to_lowercase();
    let name = name.strip_prefix("builtin:").unwrap_or(&name);
    // Windows reports a path that contains `builtin:` as invalid rather than missing.
    if file_system.is_file(file) || name.contains(['.', '/', '\\']) {
        return Err(error);
    }
    match (builtin::find_preset(name), OpenedFile::from_builtin(name)) {
        (_, Ok(opened)) => Ok(opened),
        (Some(text), _) => OpenedFile::from_preset(file_system, Preset::parse(file_system, &text, file)?),
        (None, Err(_)) if error.kind != FileErrorKind::NotFound => Err(error),
        (None, Err(builtin_error)) => Err(FileError::new(file, builtin_error.kind)),
    }
}

fn create_missing_shader_error(preset: &Path, error: &FileError) -> FileError {
    FileError::new(
        preset,
        FileErrorKind::Malformed(tr!(
            "this preset holds no `source`, and needs its shader: {error}",
            "このプリセットには `source` がないため、元のシェーダーが必要です: {error}"
        )),
    )
}

impl OpenedFile {
    fn from_file(file_system: &dyn FileSystem, path: &Path) -> Result<Self, FileError> {
        let file = read_text(file_system, path)?;
        Ok(Self { origin: ShaderOrigin::File(path.into()), text: file.text, is_lossy: file.is_lossy, preset: None })
    }

    fn from_builtin(name: &str) -> Result<Self, FileError> {
        let text = builtin::find_shader(name)
            .ok_or_else(|| FileError::new(name, FileErrorKind::UnknownBuiltin(builtin::format_names())))?;
        Ok(Self { origin: ShaderOrigin::Builtin(name.into()), text, is_lossy: false, preset: None })
    }

    fn from_stored_source(preset: &Preset, text: &str) -> Self {
        let name = match &preset.shader {
            ShaderReference::Builtin(name) => name.clone(),
            ShaderReference::File(path) => disk::get_file_stem(path),
        };
        Self {
            origin: ShaderOrigin::Stored { name },
            text: normalize_line_endings(text),
            is_lossy: false,
            preset: None,
        }
    }

    /// Opens the preset's current shader, or its stored source if the shader is unreadable or an image is missing.
    pub fn from_preset(file_system: &dyn FileSystem, preset: Preset) -> Result<Self, FileError> {
        let current = match &preset.shader {
            ShaderReference::Builtin(name) => Self::from_builtin(name),
            ShaderReference::File(path)
                if preset.source.is_some() && !preset.images.all_exist_beside(file_system, path) =>
            {
                Err(FileError::new(path, FileErrorKind::NotFound))
            }
            ShaderReference::File(path) => Self::from_file(file_system, path),
        };
        let shader = current
            .or_else(|error| preset.source.as_ref().map(|text| Self::from_stored_source(&preset, text)).ok_or(error));
        Ok(Self { preset: Some(preset), ..shader? })
    }

    /// A PNG must reproduce its own image, so its stored source takes precedence over a shader that may have changed.
    fn from_png_preset(file_system: &dyn FileSystem, preset: Preset) -> Result<Self, FileError> {
        let has_images = !preset.images.0.is_empty();
        let current = Self::from_preset(file_system, preset)?;
        Ok(current.with_saved_source().filter(|saved| has_images || saved.text != current.text).unwrap_or(current))
    }

    /// Loads the images of `program` from the shader's directory, or else from the preset.
    pub fn load_images(&self, file_system: &dyn FileSystem, program: &mut Program) -> Result<(), Vec<Diagnostic>> {
        match (&self.origin, &self.preset) {
            (ShaderOrigin::File(shader), _) => ImageCache::default().load_into(file_system, program, shader),
            (_, Some(preset)) => preset.images.load_into(program),
            (_, None) => EmbeddedImages::default().load_into(program),
        }
    }

    /// The shader's file name, or a derived one if it has no file.
    pub fn get_file_name(&self) -> String {
        match &self.origin {
            ShaderOrigin::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            ShaderOrigin::Builtin(name) | ShaderOrigin::Stored { name } => {
                format!("{name}.{}", glsl::get_file_extension(&self.text))
            }
        }
    }

    /// The shader's source file, or the file that its preset references.
    pub fn get_shader_path(&self) -> Option<&Path> {
        match (&self.origin, self.preset.as_ref().map(|preset| &preset.shader)) {
            (ShaderOrigin::File(path), _) | (_, Some(ShaderReference::File(path))) => Some(path),
            _ => None,
        }
    }

    /// The same preset with the source that it was saved with, if that is known.
    pub fn with_saved_source(&self) -> Option<Self> {
        let preset = self.preset.as_ref()?;
        Some(Self { preset: Some(preset.clone()), ..Self::from_stored_source(preset, &preset.get_saved_source()?) })
    }

    /// Returns the file for the window to edit and watch, creating it if necessary. The copy of a built-in may contain
    /// the user's edits, so read the file rather than use [`Self::text`].
    pub fn ensure_editable_file(&self, data_directory: &DataDirectory) -> Result<PathBuf, FileError> {
        match &self.origin {
            ShaderOrigin::File(path) => Ok(path.clone()),
            ShaderOrigin::Builtin(name) => data_directory.copy_builtin(name, &self.text),
            ShaderOrigin::Stored { name } => {
                let images = self.preset.as_ref().map(|preset| preset.images.clone());
                data_directory.copy_with_images(name, &self.text, &images.unwrap_or_default())
            }
        }
    }
}
