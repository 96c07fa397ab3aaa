//! Exports images and animations to files, for both the window and the CLI. Independent of the UI.
//!
//! The calling task renders bands of rows while a second task encodes them. Output is written to a hidden staging
//! directory, and renamed to its target only when complete.

mod bands;
#[cfg(not(target_arch = "wasm32"))]
mod ffmpeg;
mod gif;
mod palette;
mod plan;
mod png;
mod progress;
mod sequence;
mod staging;
mod tiling;
#[cfg_attr(target_arch = "wasm32", path = "video_unsupported.rs")]
mod video;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bands::{Band, FrameAssembler};
pub use plan::MAX_PNG_DIMENSION;
pub use plan::{Animation, ExportFormat, ExportPlan};
pub use progress::ExportProgress;
use sequence::SequencePattern;
use staging::StagingDirectory;
pub use tiling::Tiling;

use crate::{
    gpu::{OffscreenRenderer, RenderError},
    platform::{FileSystem, Platform},
    shader::{self, FrameInputs, Program},
    storage::{self, FileError, image::EmbeddedImages},
};

/// A failed export. No output file was written.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("{}", tr_static!("cancelled; nothing was written", "中止しました。何も書き出していません"))]
    Cancelled,
    #[error("{}", .0.clone().into_diagnostic().message)]
    Render(RenderError),
    #[error(transparent)]
    File(#[from] FileError),
    /// The plan is invalid, or ffmpeg failed.
    #[error("{0}")]
    Other(String),
}

/// The result of a successful export.
#[derive(Clone, Debug, PartialEq)]
pub struct ExportOutput {
    pub files: Vec<PathBuf>,
    /// User-facing notes on deviations from the requested output.
    pub notes: Vec<String>,
}

/// Renders and writes `plan`. The calling task needs a stack of [`shader::STACK_SIZE`].
pub async fn run_export(
    platform: Arc<dyn Platform>,
    plan: &ExportPlan,
    renderer: &mut OffscreenRenderer,
    progress: &ExportProgress,
) -> Result<ExportOutput, ExportError> {
    let file_system = platform.get_file_system();
    plan.validate().map_err(ExportError::Other)?;
    let sequence =
        plan.animation.filter(|_| plan.format == ExportFormat::Png).map(|_| SequencePattern::new(&plan.output_path));
    let files = match &sequence {
        Some(sequence) => (0..plan.get_frame_count()).map(|frame| sequence.get_frame_path(frame)).collect(),
        None => vec![plan.output_path.clone()],
    };
    check_sources_not_overwritten(file_system, &plan.source_paths, &files)?;
    let staging = Arc::new(StagingDirectory::new(platform.clone(), &files, plan.format.get_extension(), progress)?);
    let (ffmpeg, ffmpeg_input) = match plan.format {
        ExportFormat::Png | ExportFormat::Gif => None,
        ExportFormat::Mp4 | ExportFormat::WebM => Some(video::VideoEncoder::start(plan, &staging, progress)?),
    }
    .unzip();
    let ((band_sender, bands), encoder_plan, encoder_staging) = (flume::bounded(1), plan.clone(), staging.clone());
    let encoder = platform.get_runtime().spawn("encoder", async move || {
        let (plan, staging) = (&encoder_plan, &encoder_staging);
        let assemble_frames = |bands| FrameAssembler::new(bands, plan.job.size);
        match (ffmpeg_input, plan.format) {
            (Some(input), _) => video::write_raw_frames(plan, assemble_frames(bands), input).await,
            (None, ExportFormat::Gif) => gif::write_gif(plan, assemble_frames(bands), staging).await,
            (None, _) => png::write_png_frames(plan, bands, staging).await,
        }
    });
    // Dropping `band_sender` signals the end of the stream to the encoder.
    let render_result = bands::render_bands(plan, renderer, progress, band_sender).await;
    let has_render_error = matches!(render_result, Err(ExportError::Render(_)));
    // Dropping `ffmpeg` kills it, which ends an encoder that is blocked on its input.
    let ffmpeg_result =
        ffmpeg.filter(|_| !has_render_error).map_or(Ok(()), |ffmpeg| ffmpeg.finish(plan, &staging, progress));
    let encode_result = encoder.join().await;
    if progress.is_cancelled() {
        return Err(ExportError::Cancelled);
    }
    // A failed encoder stops rendering as a cancellation does, so its own error takes precedence.
    if !has_render_error {
        ffmpeg_result?;
        encode_result.map_err(FileError::map_io(&plan.output_path))?;
    }
    render_result?;
    staging.commit()?;
    let stale_frames_note =
        sequence.and_then(|sequence| sequence.describe_stale_frames(file_system, plan.get_frame_count()));
    Ok(ExportOutput { files, notes: plan.list_notes().into_iter().chain(stale_frames_note).collect() })
}

/// The paths of `shader` and of its images.
pub(crate) fn list_source_files(file_system: &dyn FileSystem, program: &Program, shader: &Path) -> Vec<PathBuf> {
    [vec![shader.into()], storage::image::list_image_paths(file_system, program, shader)].concat()
}

/// Fails if any of `targets` is one of `sources`.
fn check_sources_not_overwritten(
    file_system: &dyn FileSystem,
    sources: &[PathBuf],
    targets: &[PathBuf],
) -> Result<(), ExportError> {
    let is_source = |target: &&PathBuf| {
        file_system.exists(&file_system.resolve_path(target))
            && sources.iter().any(|source| file_system.is_same_file(source, target))
    };
    targets.iter().find(is_source).map_or(Ok(()), |target| {
        Err(ExportError::Other(tr!(
            "{}: the export is made from this file, and would replace it; choose another name",
            "{}: 書き出しの元になるファイルが上書きされてしまいます。別の名前にしてください",
            target.display()
        )))
    })
}

/// Writes `program` as a standalone WGSL file. Never overwrites one of `sources`.
pub(crate) fn export_standalone_wgsl(
    file_system: &dyn FileSystem,
    program: &Program,
    inputs: &FrameInputs,
    sources: &[PathBuf],
    path: &Path,
) -> Result<ExportOutput, ExportError> {
    check_sources_not_overwritten(file_system, sources, &[path.into()])?;
    let text = shader::export_standalone(program, inputs).map_err(|error| ExportError::Render(error.into()))?;
    let notes = EmbeddedImages::from_program(program)
        .copy_with_shader(file_system, path, || storage::save_bytes(file_system, path, text.as_bytes()))?;
    Ok(ExportOutput { files: vec![path.into()], notes })
}
