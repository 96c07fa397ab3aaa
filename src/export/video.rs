//! Encodes MP4 and WebM by piping frames to the system's ffmpeg, which never receives a user-supplied file name.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ChildStdin,
};

use super::{
    ExportError, ExportFormat, ExportPlan, ExportProgress, FrameAssembler, StagingDirectory, ffmpeg::FfmpegProcess,
};
use crate::storage::FileError;

struct EncoderConfig {
    format: ExportFormat,
    name: &'static str,
    /// The RGB to YUV matrix, by its name in the `scale` filter and by its name as a tag.
    matrix: [&'static str; 2],
    options: &'static [&'static str],
}

const BT709: [&str; 2] = ["bt709", "bt709"];
const BT601: [&str; 2] = ["bt470", "bt470bg"];

/// In order of preference for each format.
const ENCODERS: [EncoderConfig; 4] = [
    EncoderConfig {
        format: ExportFormat::Mp4,
        name: "libx264",
        matrix: BT709,
        options: &["-crf", "17", "-preset", "veryfast", "-movflags", "+faststart"],
    },
    EncoderConfig {
        format: ExportFormat::Mp4,
        name: "libopenh264",
        matrix: BT709,
        options: &["-b:v", "16M", "-movflags", "+faststart"],
    },
    EncoderConfig {
        format: ExportFormat::WebM,
        name: "libvpx-vp9",
        matrix: BT709,
        options: &["-crf", "22", "-b:v", "0", "-deadline", "realtime", "-cpu-used", "6", "-row-mt", "1"],
    },
    // VP8's bitstream can only declare BT.601, and decoders prefer that to the container's tag.
    EncoderConfig { format: ExportFormat::WebM, name: "libvpx", matrix: BT601, options: &["-crf", "6", "-b:v", "16M"] },
];

/// A video that ffmpeg is writing. Dropping it kills the process.
pub(super) struct VideoEncoder {
    process: FfmpegProcess,
    path: PathBuf,
}

impl VideoEncoder {
    /// Returns the encoder and its standard input, for [`write_raw_frames`].
    pub fn start(
        plan: &ExportPlan,
        staging: &StagingDirectory,
        progress: &ExportProgress,
    ) -> Result<(Self, ChildStdin), ExportError> {
        let (path, size, encoder) =
            (staging.get_staged_path(0), plan.get_output_size(), select_encoder(plan.format, progress)?);
        let [matrix, matrix_tag] = encoder.matrix;
        // Without tags, a player guesses the color space from the frame size. Recent versions of ffmpeg take the tags
        // from the frames and ignore `-color_trc` and `-color_primaries`, hence `setparams`. Without `full_chroma_inp`,
        // the last column of an odd width takes its color from beyond the row.
        let filters = format!(
            "scale=out_color_matrix={matrix}:out_range=tv:flags=accurate_rnd+full_chroma_inp,format=yuv420p,\
             setparams=colorspace={matrix_tag}:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
        );
        let (process, input) = FfmpegProcess::spawn(|command| {
            command
                .args(["-f", "rawvideo", "-pix_fmt", "rgba", "-s", &format!("{}x{}", size.x, size.y)])
                .args(["-framerate", &plan.get_fps().to_string(), "-i", "pipe:0", "-vf", &filters])
                .args(["-colorspace", matrix_tag, "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"])
                .args(["-color_range", "tv", "-c:v", encoder.name])
                .args(encoder.options)
                // Without this, a WebM gets a random identifier.
                .args(["-fflags", "+bitexact"])
                .arg(&path)
        })?;
        Ok((Self { process, path }, input))
    }

    /// Waits for ffmpeg, which exits once its input is closed. Then verifies that the file holds every frame.
    pub fn finish(
        self,
        plan: &ExportPlan,
        staging: &StagingDirectory,
        progress: &ExportProgress,
    ) -> Result<(), ExportError> {
        let Self { process, path } = self;
        process.wait_for_output(progress)?;
        let synced = staging.open_writer(0).and_then(|mut file| file.sync_file());
        synced.map_err(FileError::map_io(&plan.output_path))?;

        // This demuxes without decoding, and prints one line for each packet after a header of comments.
        let (demuxer, _) = FfmpegProcess::spawn(|command| {
            command.arg("-i").arg(&path).args(["-c", "copy", "-f", "framecrc", "pipe:1"])
        })?;
        let frame_count = demuxer.wait_for_output(progress)?.lines().filter(|line| !line.starts_with('#')).count();
        let expected_count = plan.get_frame_count() as usize;
        if frame_count < expected_count {
            return Err(ExportError::Other(tr!(
                "ffmpeg wrote only {frame_count} of {expected_count} frames; the disk may be full",
                "ffmpeg が書き込んだのは {expected_count} フレーム中 {frame_count} フレームだけです。ディスクがいっぱいかもしれません"
            )));
        }
        Ok(())
    }
}

/// The preferred encoder for `format` among those that this ffmpeg has.
fn select_encoder(format: ExportFormat, progress: &ExportProgress) -> Result<&'static EncoderConfig, ExportError> {
    let (process, _) = FfmpegProcess::spawn(|command| command.arg("-encoders"))?;
    let listing = process.wait_for_output(progress)?;
    let is_listed = |name| listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name));
    let candidates = ENCODERS.iter().filter(|encoder| encoder.format == format);
    candidates.clone().find(|encoder| is_listed(encoder.name)).ok_or_else(|| {
        let extension = format.get_extension();
        let names = candidates.map(|encoder| encoder.name).collect::<Vec<_>>().join(", ");
        ExportError::Other(tr!(
            "this ffmpeg has no encoder for .{extension} ({names}); install a full build of it, or choose another format",
            "この ffmpeg には .{extension} のエンコーダー（{names}）がありません。全機能版の ffmpeg をインストールするか、別の形式を選んでください"
        ))
    })
}

/// Pads each frame to the video's size with copies of its last column and row.
pub(super) async fn write_raw_frames(plan: &ExportPlan, frames: FrameAssembler, input: ChildStdin) -> io::Result<()> {
    let (padding, mut input) = (plan.get_output_size() - plan.job.size, BufWriter::with_capacity(1 << 16, input));
    while let Some(pixels) = frames.receive_frame().await {
        let rows = pixels.rgba.chunks(pixels.size.x as usize);
        for row in rows.clone().chain(rows.rev().take(padding.y as usize)) {
            input.write_all(row.as_flattened())?;
            input.write_all(row[row.len() - padding.x as usize..].as_flattened())?;
        }
    }
    input.flush()
}
