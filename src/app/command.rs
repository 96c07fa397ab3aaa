//! The commands of the application.

use std::path::PathBuf;

use glam::UVec2;

use super::{
    document::ConflictResolution, export_kind::ExportKind, preset_id::LoadSnapshot, render_scale::RenderScale,
    viewport_point::ViewportPoint,
};
use crate::{
    gpu::xray::{DiagramOptions, SlicePlane, XrayView},
    i18n::Language,
    platform::FileSystem,
    revision::Revision,
    shader::{Value, View},
    storage::{Settings, TrashedFile, Version},
};

/// The result of a command. The error message is shown to the user.
pub(super) type CommandResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// A shader, a preset, the name of a built-in one, or an image for the open shader.
    Open(PathBuf),
    /// A PNG or JPEG for the open shader, even if it embeds a preset.
    AddImage(PathBuf),
    New,
    /// A new file with this text, such as a pasted GLSL shader.
    NewFromText(String),
    Save,
    /// Overwrites the file after [`Self::Save`] refused to.
    ForceSave,
    SaveAs(PathBuf),
    /// Restores the saved text.
    Revert,
    /// Drops the unsaved text of a file that is not open.
    DiscardDraft(PathBuf),
    /// Merges the draft of another file into the active file.
    MergeDraft(PathBuf),
    /// Restores the text of the built-in or stored shader that the file is a copy of.
    RestoreOriginal,
    ResolveConflict(ConflictResolution),
    /// Shows the diff between a version and the editor's text. `None` closes it.
    CompareVersion(Option<Version>),
    RestoreVersion(Version),

    Undo,
    Redo,

    SetValue(String, Value),
    ResetValue(String),
    ResetValues,
    WriteValuesToSource,

    TogglePlay,
    Seek(f64),
    /// The pointer position in the viewport, 0..1 with y up.
    SetMousePosition([f64; 2]),
    /// Whether a mouse button is pressed in the viewport.
    SetMouseButton(bool),
    SetView(View),
    Xray(XrayCommand),
    Course(CourseCommand),

    /// Loads the preset at this index of the preset list.
    LoadPreset(usize),
    /// Like [`Self::LoadPreset`], but the time stays as it is.
    ApplyPresetValues(usize),
    /// Opens a copy of the source that the loaded preset stores.
    OpenPresetSource,
    /// Applies a preset that was opened as saved to the current version of its shader.
    ApplyToLinkedShader,
    UndoPresetLoad,
    /// The undo or redo step of a preset load.
    RestorePresetSnapshot(Box<LoadSnapshot>),
    /// Creates a preset of this name in the user's preset directory.
    SaveNewPreset(String),
    /// Creates or replaces a preset.
    SavePreset(PathBuf),
    RenamePreset(PathBuf, String),
    DeletePreset(PathBuf),
    RestoreDeletedPreset(TrashedFile),
    /// Rescans for presets that other programs have added.
    RefreshPresetList,
    RequestThumbnail(ThumbnailKey),
    Screenshot,
    /// Exports to the given path, or else into the data directory.
    Export(ExportKind, Option<PathBuf>),
    CancelExport,

    /// Sets the viewport size, in pixels.
    Resize(UVec2),
    SetVisible(bool),
    SetScale(RenderScale),
    SetPrePass(bool),
    /// Enables a program that was disabled after repeated device losses.
    ReenableProgram,
    SetPreference(Preference),
    /// Switches to English for this run, because no font has Japanese glyphs.
    ReportMissingJapaneseFont,
    ReportMissingFileDialog,
    /// Removes the notice with this id.
    DismissNotice(Revision),
    Quit(QuitCommand),
}

/// A setting that persists across runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Preference {
    LightTheme(bool),
    Zoom(f32),
    MinScale(f32),
    Language(Language),
    Panel(&'static str, bool),
    RecentFile(PathBuf),
}

impl Preference {
    pub(super) fn apply_to_settings(&self, file_system: &dyn FileSystem, settings: &mut Settings) {
        match self {
            Self::LightTheme(is_light) => settings.light = *is_light,
            Self::Zoom(zoom) => settings.zoom = zoom.clamp(*Settings::ZOOM_RANGE.start(), *Settings::ZOOM_RANGE.end()),
            Self::MinScale(scale) => settings.min_scale = Some(*scale),
            Self::Language(language) => settings.language = Some(*language),
            Self::Panel(name, is_visible) => drop(settings.panels.insert((*name).into(), *is_visible)),
            Self::RecentFile(path) => settings.add_recent_file(file_system, path),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum XrayCommand {
    SetView(XrayView),
    SetSlicePlane(SlicePlane),
    /// Selects the ray through a point. `None` clears the selection.
    SelectRay(Option<ViewportPoint>),
    SetDiagramOptions(DiagramOptions),
    SetHoveredPoint(Option<ViewportPoint>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum CourseCommand {
    /// Loads and continues the course in a directory, or the built-in course.
    Load(Option<PathBuf>),
    /// Opens the lesson that was last open, or the first.
    Continue,
    Open(usize),
    /// Opens the lesson at this offset from the active one, if it exists.
    OpenRelative(isize),
    Leave,
    RestartLesson,
    RevealHint,
    ApplySolution,
    SetComparisonMode(ComparisonMode),
    /// Writes a submission under the learner's name, into the given directory or else into the workspace.
    Submit(String, Option<PathBuf>),
    /// Clears the result of the last submission.
    BeginSubmission,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuitCommand {
    /// Quits, or opens a [`QuitPrompt`] if work would be lost.
    Request,
    /// Quits without a prompt, as on a signal.
    Force,
    /// Saves the files of the prompt, slider values included, and quits if that succeeds.
    Save,
    /// Quits and drops what the prompt lists.
    Discard,
    Cancel,
}

/// How the target is compared with the learner's image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ComparisonMode {
    #[default]
    Target,
    Wipe,
    Difference,
}

/// Identifies a thumbnail.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ThumbnailKey {
    /// A hash of the preset's contents.
    Preset(u64),
    Version(Version),
    Builtin(&'static str),
}
