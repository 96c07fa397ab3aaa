//! The parameters of an export, and their validation.

use std::path::{Path, PathBuf};

use glam::UVec2;

use super::Tiling;
use crate::gpu::{self, RenderJob, RenderMode};

/// Maximum PNG width or height, in pixels.
pub const MAX_PNG_DIMENSION: u32 = 32_768;
/// Viewers replace a GIF frame delay below 20 ms with 100 ms.
const MAX_GIF_FPS: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    /// One file, or one for each frame of an animation.
    Png,
    Gif,
    Mp4,
    WebM,
}

impl ExportFormat {
    pub const ALL: [Self; 4] = [Self::Png, Self::Gif, Self::Mp4, Self::WebM];

    /// Checks the extension, case-insensitively.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.get_extension()))
    }

    pub fn get_extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Gif => "gif",
            Self::Mp4 => "mp4",
            Self::WebM => "webm",
        }
    }

    /// Maximum width or height, in pixels. Only PNG is streamed without holding a whole frame in memory.
    pub fn get_max_dimension(self) -> u32 {
        if self == Self::Png { MAX_PNG_DIMENSION } else { gpu::MAX_IMAGE_DIMENSION }
    }

    /// Returns a user-facing message if this format does not support the options.
    pub fn validate_options(
        self,
        size: UVec2,
        animation: Option<Animation>,
        embeds_source: bool,
    ) -> Result<(), String> {
        let (name, limit) = (self.get_extension(), self.get_max_dimension());
        if size.min_element() == 0 || size.max_element() > limit {
            Err(tr!(
                "each side of a .{name} must be from 1 to {limit} pixels",
                ".{name} の一辺は 1〜{limit} ピクセルにしてください"
            ))
        } else if self != Self::Png && animation.is_none() {
            Err(tr!(
                "a .{name} is an animation, so it needs `--duration`",
                ".{name} はアニメーションなので、`--duration` が必要です"
            ))
        } else if self != Self::Png && embeds_source {
            Err(tr!("only a PNG can embed its source", "ソースを埋め込めるのは PNG だけです"))
        } else {
            animation.map_or(Ok(()), Animation::validate)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Animation {
    pub seconds: f64,
    pub fps: f64,
}

impl Animation {
    const MAX_FRAME_COUNT: u32 = 100_000;
    pub const FPS_RANGE: std::ops::RangeInclusive<f64> = 0.01..=1000.0;

    /// The end time is exclusive, so that a loop shows no frame twice.
    pub fn get_frame_count(self) -> u32 {
        ((self.seconds * self.fps).round() as u32).max(1)
    }

    fn validate(self) -> Result<(), String> {
        let (min_fps, max_fps, max_frame_count) =
            (Self::FPS_RANGE.start(), Self::FPS_RANGE.end(), Self::MAX_FRAME_COUNT);
        if self.seconds.is_nan() || self.seconds <= 0.0 {
            Err(tr!("the duration must be more than 0 seconds", "長さは 0 秒より大きくしてください"))
        } else if !Self::FPS_RANGE.contains(&self.fps) {
            Err(tr!(
                "the frame rate must be from {min_fps} to {max_fps}",
                "フレームレートは {min_fps}〜{max_fps} にしてください"
            ))
        } else if self.get_frame_count() > max_frame_count {
            Err(tr!(
                "an animation has {max_frame_count} frames at most",
                "アニメーションは {max_frame_count} フレームまでです"
            ))
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Debug)]
pub struct ExportPlan {
    /// Each frame's inputs are computed by one seek from this job's, so that rounding errors don't accumulate.
    pub job: RenderJob,
    /// The time of the first frame.
    pub start_time: f64,
    pub animation: Option<Animation>,
    pub sample_count: u32,
    pub render_mode: RenderMode,
    pub tiling: Tiling,
    pub format: ExportFormat,
    pub output_path: PathBuf,
    /// The shader's file name, if each PNG embeds a preset.
    pub embedded_shader_name: Option<String>,
    /// The input files, which the export must not overwrite.
    pub source_paths: Vec<PathBuf>,
}

impl ExportPlan {
    /// Exports `job` unchanged, with one sample per pixel. A `path` with no known extension defaults to PNG.
    pub fn for_still_image(job: RenderJob, path: impl Into<PathBuf>) -> Self {
        let output_path = path.into();
        Self {
            start_time: job.inputs.time,
            tiling: Tiling::for_image_size(job.size),
            job,
            animation: None,
            sample_count: 1,
            render_mode: RenderMode::PrePass,
            format: ExportFormat::from_path(&output_path).unwrap_or(ExportFormat::Png),
            output_path,
            embedded_shader_name: None,
            source_paths: Vec::new(),
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        self.format.validate_options(self.job.size, self.animation, self.embedded_shader_name.is_some())
    }

    /// The requested animation, with its frame rate clamped to the format's limit.
    fn get_effective_animation(&self) -> Option<Animation> {
        let max_fps = if self.format == ExportFormat::Gif { MAX_GIF_FPS } else { f64::INFINITY };
        self.animation.map(|animation| Animation { fps: animation.fps.min(max_fps), ..animation })
    }

    pub(super) fn get_frame_count(&self) -> u32 {
        self.get_effective_animation().map_or(1, Animation::get_frame_count)
    }

    pub(super) fn get_fps(&self) -> f64 {
        self.get_effective_animation().map_or(1.0, |animation| animation.fps)
    }

    pub(super) fn create_frame_job(&self, index: u32) -> RenderJob {
        let mut job = self.job.clone();
        job.options.allows_pruning = self.render_mode == RenderMode::PrePass;
        job.inputs.seek_to(&job.program, self.start_time + f64::from(index) / self.get_fps());
        job
    }

    /// H.264 subsamples chroma in 2×2 blocks, so players require even dimensions.
    pub(super) fn get_output_size(&self) -> UVec2 {
        self.job.size.map(|side| side.next_multiple_of(if self.format == ExportFormat::Mp4 { 2 } else { 1 }))
    }

    pub(super) fn list_notes(&self) -> Vec<String> {
        let UVec2 { x, y } = self.get_output_size();
        let frame_rate_note = (self.get_effective_animation() != self.animation).then(|| {
            tr!(
                "A GIF can show {MAX_GIF_FPS} frames per second at most, so it was drawn at that rate.",
                "GIF は毎秒 {MAX_GIF_FPS} フレームまでなので、そのフレームレートで描きました。"
            )
        });
        let padding_note = (self.get_output_size() != self.job.size).then(|| {
            tr!(
                "An MP4 needs even sides, so the edge was repeated to make it {x}x{y}.",
                "MP4 の幅と高さは偶数に限られるため、端のピクセルを繰り返して {x}x{y} にしました。"
            )
        });
        frame_rate_note.into_iter().chain(padding_note).collect()
    }
}
