//! What the tiles of an image's submission say about their own validity.

use super::{
    Pixels, RenderError,
    frame_pass::RenderTarget,
    loop_report::{self, LoopReport},
    submission::TileReadback,
    tile::BLOCK_SIZE,
};

#[derive(Default)]
pub(super) struct SubmissionReport {
    pub has_lipschitz_violation: bool,
    /// A lower bound on the loop iterations of all blocks, each counted at its slowest pixel. 0 for a pixel readback.
    pub iteration_count: u64,
    loop_report: LoopReport,
}

impl SubmissionReport {
    /// Copies a tile of the color target into `image` too.
    pub fn read_tile(&mut self, readback: &TileReadback, image: Option<&mut Pixels>) {
        let origin = readback.tile.origin;
        let loop_report = match (readback.target, image) {
            (RenderTarget::Samples, _) => {
                self.has_lipschitz_violation |= readback.iter_rows::<[u32; 4]>().flatten().any(|texel| texel[0] != 0);
                return;
            }
            (RenderTarget::LoopReports, _) => {
                let block_iterations = readback.iter_rows().flatten().map(loop_report::get_min_iteration_count);
                self.iteration_count += block_iterations.sum::<u64>() * u64::from(BLOCK_SIZE * BLOCK_SIZE);
                LoopReport::from_texels(readback.iter_rows(), |block| (origin + block) * BLOCK_SIZE)
            }
            (_, Some(image)) => {
                let image_rows = image.rgba.chunks_mut(image.size.x as usize).skip(origin.y as usize);
                let copied_rows = readback.iter_rows::<[u8; 4]>().zip(image_rows).map(|(row, image_row)| {
                    for (pixel, texel) in image_row[origin.x as usize..].iter_mut().zip(row) {
                        *pixel = (u32::from_le_bytes(*texel) | 0xff00_0000).to_le_bytes();
                    }
                    row
                });
                LoopReport::from_texels(copied_rows, |pixel| origin + pixel)
            }
            (_, None) => LoopReport::from_texels(readback.iter_rows(), |pixel| origin + pixel),
        };
        self.loop_report = self.loop_report.combine(loop_report);
    }

    /// Fails if the device skipped part of the submission.
    pub fn get_loop_report(&self) -> Result<LoopReport, RenderError> {
        match self.loop_report {
            LoopReport::NotRendered => Err(RenderError::new_unfinished_work()),
            loop_report => Ok(loop_report),
        }
    }
}
