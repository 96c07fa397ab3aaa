//! Writes a looping GIF with one palette per frame.

use std::io::{self, BufWriter, Write};

use gif::{Encoder, EncodingError, Frame, Repeat};

use super::{ExportPlan, FrameAssembler, StagingDirectory, palette::Palette};

pub(super) async fn write_gif(plan: &ExportPlan, frames: FrameAssembler, staging: &StagingDirectory) -> io::Result<()> {
    let mut file = staging.open_writer(0)?;
    encode_frames(plan, frames, &mut file).await.map_err(|error| match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    })?;
    file.sync_file()
}

async fn encode_frames(plan: &ExportPlan, frames: FrameAssembler, file: impl Write) -> Result<(), EncodingError> {
    let [width, height] = plan.job.size.as_u16vec2().to_array();
    // Delays are whole centiseconds. Rounding start times instead of delays prevents accumulated error.
    let get_start_centiseconds = |frame: u32| (100.0 * f64::from(frame) / plan.get_fps()).round();
    let mut encoder = Encoder::new(BufWriter::new(file), width, height, &[])?;
    encoder.set_repeat(Repeat::Infinite)?;
    for index in 0.. {
        let Some(pixels) = frames.receive_frame().await else { break };
        let palette = Palette::from_pixels(&pixels);
        let frame = Frame::from_palette_pixels(width, height, palette.dither_pixels(&pixels), palette.to_bytes(), None);
        encoder.write_frame(&Frame {
            delay: (get_start_centiseconds(index + 1) - get_start_centiseconds(index)) as u16,
            ..frame
        })?;
    }
    Ok(encoder.into_inner()?.flush()?)
}
