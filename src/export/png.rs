//! Streams bands into one PNG for each frame.

use std::io;

use flume::Receiver;

use super::{Band, ExportPlan, StagingDirectory};
use crate::storage::{Preset, png::PngWriter};

pub(super) async fn write_png_frames(
    plan: &ExportPlan,
    bands: Receiver<Band>,
    staging: &StagingDirectory,
) -> io::Result<()> {
    let (size, mut open_writer) = (plan.job.size, None);
    while let Ok(band) = bands.recv_async().await {
        let mut writer = match open_writer.take().filter(|_| band.top_row > 0) {
            Some(writer) => writer,
            None => {
                let preset = plan.embedded_shader_name.as_ref().map(|name| {
                    let job = plan.create_frame_job(band.frame_index);
                    Preset::serialize_for_embedding(&job.program, &job.inputs, name)
                        .map_err(|error| io::Error::other(error.kind))
                });
                PngWriter::new(staging.open_writer(band.frame_index)?, size.x, size.y, preset.transpose()?)?
            }
        };
        writer.write_rows(&band.pixels.rgba)?;
        if band.is_last_in_frame(size) {
            writer.finish()?;
        } else {
            open_writer = Some(writer);
        }
    }
    Ok(())
}
