//! The results that workers send to the UI thread.

use std::{path::PathBuf, time::Duration};

use super::{command::ThumbnailKey, notification::Notice};
use crate::{
    gpu::{
        Pixels, RenderedFrame,
        xray::{RayDiagram, RayTrace},
    },
    lesson::{GraderError, Verdict},
    revision::{Revision, Versioned},
    shader::{Diagnostic, PrePassDisabledReason, Program, SourceSet},
    storage::{FileError, Version, preset_list},
};

/// A result sent from a worker to the UI thread.
pub(super) enum Event {
    Validated(ValidationResult),
    Rendered(RenderResult),
    /// The driver compiled the first pipeline for an edit.
    Compiled(Duration),
    /// The build of the first pipeline for an edit is slow.
    CompilingSlowly,
    /// A program has been displayed long enough to enter the version history. Includes its thumbnail.
    ProgramStable(Versioned<Program>, Pixels),
    /// A valid program failed to render.
    RenderFailed(Versioned<Program>, Diagnostic),
    DeviceLost(DeviceLoss),
    /// A `BuildWorker`'s task is in a slow build, so the worker accepts another task.
    SlowBuild,
    /// The revision of the request, and its result.
    Xray(Revision, InspectionResult),
    Course(CourseEvent),
    PresetList(Vec<PresetListItem>),
    Versions(PathBuf, Vec<Version>),
    Thumbnail(ThumbnailKey, Option<Pixels>),
    /// An export has succeeded, failed or been canceled.
    Exported(Notice),
    Notice(Notice),
    /// An earlier run left unsaved text in this file.
    OrphanedDraft(PathBuf),
}

pub(super) struct ValidationResult {
    pub shader_id: Revision,
    pub sources: SourceSet,
    /// Set if the main file has an external change that the editor does not show yet.
    pub candidate_revision: Option<Revision>,
    pub result: Result<Versioned<Program>, Vec<Diagnostic>>,
}

/// A completed frame and its program.
pub struct RenderResult {
    pub frame: RenderedFrame,
    pub program: Versioned<Program>,
    pub(super) request_revision: Revision,
    /// `None` when the pre-pass was on.
    pub pre_pass_disabled_reason: Option<PrePassDisabledReason>,
}

/// Reported by the render thread as it ends.
pub(super) struct DeviceLoss {
    /// The revision of the render thread. The window may have detected the loss first and started another thread.
    pub thread_revision: Revision,
    /// The program that was being built or drawn.
    pub program: Versioned<Program>,
    pub message: Diagnostic,
}

pub(super) enum InspectionResult {
    /// `ray` is the trace of the selected pixel, and `readout` that of the pixel under the pointer.
    Traced {
        ray: Option<Versioned<TracedRay>>,
        readout: Option<RayTrace>,
    },
    FieldChecked(Versioned<Program>, Vec<Diagnostic>),
}

/// The latest trace of the selected ray.
pub struct TracedRay {
    pub trace: RayTrace,
    pub diagram: RayDiagram,
}

/// A result from the grader, the target worker or the I/O worker.
pub(super) enum CourseEvent {
    Graded {
        revision: Revision,
        program: Versioned<Program>,
        lesson_index: usize,
        verdict: Result<Verdict, GraderError>,
    },
    /// A saved text has passed. Holds the workspace directory and the lesson id.
    Passed(PathBuf, String),
    TargetRendered(TargetRenderResult),
    Submitted(Result<PathBuf, FileError>),
}

pub(super) struct TargetRenderResult {
    pub revision: Revision,
    pub output: Option<(Versioned<Program>, ComparisonImages)>,
    /// The render time of one sample per pixel at full size.
    pub render_time: Duration,
}

pub struct ComparisonImages {
    pub target: Pixels,
    /// The learner's image at the same time and size. `None` in [`ComparisonMode::Target`].
    pub learner: Option<Pixels>,
}

/// An entry of the preset panel.
#[derive(Clone, Debug)]
pub struct PresetListItem {
    pub entry: preset_list::PresetEntry,
    pub thumbnail_key: ThumbnailKey,
    /// Whether it is a preset of the open shader.
    pub is_applicable: bool,
}
