//! Renders each frame in tiles and emits it as bands of whole rows, so that memory use depends on the tile size.

use flume::{Receiver, Sender};
use futures_lite::FutureExt;
use glam::UVec2;

use super::{ExportError, ExportPlan, ExportProgress, Tiling};
use crate::gpu::{OffscreenRenderer, Pixels, RenderInterruption, RenderJob, RenderMode, RenderOptions};

/// Consecutive rows of a frame. Bands arrive in order, but a frame may restart from its top row.
pub(super) struct Band {
    pub frame_index: u32,
    pub top_row: u32,
    pub pixels: Pixels,
}

impl Band {
    pub fn is_last_in_frame(&self, image_size: UVec2) -> bool {
        self.top_row + self.pixels.size.y == image_size.y
    }
}

/// Renders every frame, until `progress` is cancelled or `band_sender` is disconnected.
pub(super) async fn render_bands(
    plan: &ExportPlan,
    renderer: &mut OffscreenRenderer,
    progress: &ExportProgress,
    band_sender: Sender<Band>,
) -> Result<(), ExportError> {
    let render_result = BandRenderer { plan, renderer, progress, band_sender }.render_frames().await;
    render_result.map_err(|interruption| match interruption {
        RenderInterruption::Cancelled => ExportError::Cancelled,
        RenderInterruption::Failed(error) => ExportError::Render(error),
        RenderInterruption::PrePassRejected(_) => unreachable!("`RenderMode::Direct` has no pre-pass to reject"),
    })
}

struct BandRenderer<'a> {
    plan: &'a ExportPlan,
    renderer: &'a mut OffscreenRenderer,
    progress: &'a ExportProgress,
    band_sender: Sender<Band>,
}

impl BandRenderer<'_> {
    async fn render_frames(mut self) -> Result<(), RenderInterruption> {
        for frame_index in 0..self.plan.get_frame_count() {
            match self.render_frame(frame_index, self.plan.render_mode).await {
                // Restart the frame: tiles rendered in different modes could show seams.
                Err(RenderInterruption::PrePassRejected(_)) => {
                    self.render_frame(frame_index, RenderMode::Direct).await?
                }
                render_result => render_result?,
            }
        }
        Ok(())
    }

    async fn render_frame(&mut self, frame_index: u32, render_mode: RenderMode) -> Result<(), RenderInterruption> {
        let (job, Tiling(tile)) = (self.plan.create_frame_job(frame_index), self.plan.tiling);
        for top in (0..job.size.y).step_by(tile.y as usize) {
            let mut tiles = Vec::new();
            for left in (0..job.size.x).step_by(tile.x as usize) {
                let origin = UVec2::new(left, top);
                tiles.push(
                    self.render_tile(&job, frame_index, render_mode, (origin, tile.min(job.size - origin))).await?,
                );
            }
            self.send_band(Band { frame_index, top_row: top, pixels: join_tiles(tiles) }).await?;
        }
        Ok(())
    }

    async fn send_band(&self, band: Band) -> Result<(), RenderInterruption> {
        let cancellation = async {
            self.progress.wait_until_cancelled().await;
            false
        };
        let is_sent = cancellation.or(async { self.band_sender.send_async(band).await.is_ok() }).await;
        is_sent.then_some(()).ok_or(RenderInterruption::Cancelled)
    }

    async fn render_tile(
        &mut self,
        job: &RenderJob,
        frame_index: u32,
        render_mode: RenderMode,
        (origin, size): (UVec2, UVec2),
    ) -> Result<Pixels, RenderInterruption> {
        let (plan, progress) = (self.plan, self.progress);
        let completed_pixels = f64::from(origin.y * job.size.x + origin.x * size.y);
        let mut should_continue = |sample_index: u32| {
            let pixels = completed_pixels
                + f64::from(size.element_product()) * f64::from(sample_index) / f64::from(plan.sample_count);
            let frames = f64::from(frame_index) + pixels / f64::from(job.size.element_product());
            progress.set_fraction(frames / f64::from(plan.get_frame_count()));
            !progress.is_cancelled()
        };
        let job = RenderJob { options: RenderOptions { tile: Some((origin, size)), ..job.options }, ..job.clone() };
        self.renderer.render_supersampled_while(&job, render_mode, plan.sample_count, &mut should_continue).await
    }
}

fn join_tiles(tiles: Vec<Pixels>) -> Pixels {
    let tiles = match <[_; 1]>::try_from(tiles) {
        Ok([tile]) => return tile,
        Err(tiles) => tiles,
    };
    let size = UVec2::new(tiles.iter().map(|tile| tile.size.x).sum(), tiles[0].size.y);
    let mut rgba = Vec::with_capacity(size.element_product() as usize);
    for y in 0..size.y as usize {
        for tile in &tiles {
            rgba.extend_from_slice(&tile.rgba[y * tile.size.x as usize..][..tile.size.x as usize]);
        }
    }
    Pixels { size, rgba }
}

/// Joins bands into whole frames.
pub(super) struct FrameAssembler {
    bands: Receiver<Band>,
    size: UVec2,
}

impl FrameAssembler {
    pub fn new(bands: Receiver<Band>, size: UVec2) -> Self {
        Self { bands, size }
    }

    /// Returns `None` after the last frame.
    pub async fn receive_frame(&self) -> Option<Pixels> {
        let mut rgba = Vec::new();
        while let Ok(band) = self.bands.recv_async().await {
            let is_last_band = band.is_last_in_frame(self.size);
            match band.top_row {
                0 => rgba = band.pixels.rgba,
                _ => rgba.extend(band.pixels.rgba),
            }
            if is_last_band {
                return Some(Pixels { size: self.size, rgba });
            }
        }
        None
    }
}
