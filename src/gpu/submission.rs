//! One command buffer: tiles of a frame's passes, the readback of their results, and its time.

use std::{sync::Arc, time::Duration};

use super::{
    RenderError,
    device::{Completion, Device},
    frame_pass::{FramePass, RenderTarget},
    frame_resources::{FrameResources, ReadbackPool},
    readback::{ReadbackLayout, ReadbackRegion},
    scheduler::Timing,
    tile::{BLOCK_SIZE, Tile},
};
use crate::platform::Instant;

/// What happens to the color target besides the draws.
#[derive(Clone, Copy, Default)]
pub(super) struct ColorOutput {
    /// Marks every pixel as not rendered first.
    pub clears_target: bool,
    /// Reads back the highest loop report of each block, instead of the pixels.
    pub gathers_reports: bool,
    /// Copies the finished image to a texture of its own.
    pub creates_texture: bool,
}

/// The texels of one tile, in mapped memory.
pub(super) struct TileReadback<'a> {
    pub target: RenderTarget,
    /// In texels of `target`.
    pub tile: Tile,
    region: ReadbackRegion,
    bytes: &'a [u8],
}

impl<'a> TileReadback<'a> {
    pub fn iter_rows<Texel: bytemuck::Pod>(&self) -> impl Iterator<Item = &'a [Texel]> + use<'a, Texel> {
        self.region.iter_rows(self.bytes)
    }
}

/// A submission whose results have not been read.
pub(super) struct PendingSubmission {
    /// The copy that [`ColorOutput::creates_texture`] requested. Later submissions may use it at once.
    pub texture: Option<wgpu::TextureView>,
    device: Arc<Device>,
    buffer: wgpu::Buffer,
    byte_count: u64,
    pool: ReadbackPool,
    tiles: Vec<(RenderTarget, Tile, ReadbackRegion)>,
    timestamps_offset: Option<u64>,
    completion: Completion,
    started_at: Instant,
}

impl FrameResources {
    /// Submits `draws` in order, and starts to read back every tile but those of cones.
    pub fn submit_draws(&self, draws: &[(FramePass, Vec<Tile>)], output: ColorOutput) -> PendingSubmission {
        let (device, started_at) = (&self.device, Instant::now());
        let mut encoder = device.create_encoder("frame");
        if output.clears_target {
            self.clear_color_target(&mut encoder);
        }
        let (mut layout, mut tiles, mut texture) = (ReadbackLayout::default(), Vec::new(), None);
        let query_set = self.get_timestamp_queries().map(|queries| &queries.query_set);
        for (index, (pass, pass_tiles)) in draws.iter().enumerate() {
            let timestamp_writes = query_set.map(|query_set| wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: (index == 0).then_some(0),
                end_of_pass_write_index: (index == draws.len() - 1).then_some(1),
            });
            let timestamp_writes = timestamp_writes.filter(|_| index == 0 || index == draws.len() - 1);
            let is_color = pass.target == RenderTarget::Color;
            let (read_target, read_tiles) = if is_color && output.gathers_reports {
                // Whole blocks are rendered, so that none contains a loop report from an earlier frame.
                let blocks: Vec<_> = pass_tiles.iter().map(|tile| tile.to_block_units()).collect();
                let to_pixels = |tile: &Tile| Tile { origin: tile.origin * BLOCK_SIZE, size: tile.size * BLOCK_SIZE };
                self.encode_pass(&mut encoder, pass, &Vec::from_iter(blocks.iter().map(to_pixels)), timestamp_writes);
                self.gather_reports(&mut encoder, &blocks);
                (RenderTarget::LoopReports, blocks)
            } else {
                self.encode_pass(&mut encoder, pass, pass_tiles, timestamp_writes);
                (pass.target, pass_tiles.clone())
            };
            if is_color && output.creates_texture {
                texture = Some(self.create_opaque_copy(&mut encoder, pass.size));
            }
            if !matches!(read_target, RenderTarget::CoarseCones | RenderTarget::FineCones) {
                let add_region =
                    |tile: Tile| (read_target, tile, layout.add_region(tile.size, read_target.get_format()));
                tiles.extend(read_tiles.into_iter().map(add_region));
            }
        }

        let timestamps = self.get_timestamp_queries().map(|queries| (queries, layout.add_bytes(queries.buffer.size())));
        let buffer = layout.reuse_or_create_buffer(&device.raw, self.readback_pool.take_buffer());
        for &(target, tile, region) in &tiles {
            region.encode_copy(&mut encoder, self.get_texture(target), tile.origin, &buffer);
        }
        if let Some((queries, offset)) = timestamps {
            encoder.resolve_query_set(&queries.query_set, 0..2, &queries.buffer, 0);
            encoder.copy_buffer_to_buffer(&queries.buffer, 0, &buffer, offset, None);
        }
        let byte_count = layout.get_byte_count();
        PendingSubmission {
            texture,
            device: device.clone(),
            completion: device.submit_with_readback(encoder, buffer.slice(..byte_count)),
            buffer,
            byte_count,
            pool: self.readback_pool.clone(),
            tiles,
            timestamps_offset: timestamps.map(|(_, offset)| offset),
            started_at,
        }
    }
}

impl PendingSubmission {
    /// Waits for the submission, and passes each tile that it read back to `read_tile`.
    pub async fn read_results(self, read_tile: impl FnMut(TileReadback)) -> Result<Timing, RenderError> {
        self.device.clone().run_guarded(self.read_results_unguarded(read_tile)).await
    }

    /// For a caller inside [`Device::run_guarded`], which is not reentrant.
    pub async fn read_results_unguarded(self, mut read_tile: impl FnMut(TileReadback)) -> Result<Timing, RenderError> {
        self.device.wait_for_completion(&self.completion).await?;
        let bytes = (self.buffer.get_mapped_range(..self.byte_count))
            .map_err(|error| RenderError::DeviceLost(error.to_string()))?;
        for &(target, tile, region) in &self.tiles {
            read_tile(TileReadback { target, tile, region, bytes: &bytes });
        }
        let timestamps: Option<[u64; 2]> =
            self.timestamps_offset.map(|offset| bytemuck::pod_read_unaligned(&bytes[offset as usize..][..16]));
        drop(bytes);
        self.buffer.unmap();
        let elapsed = self.started_at.elapsed();
        let timing = match timestamps.and_then(|timestamps| self.convert_timestamps(timestamps, elapsed)) {
            Some(busy) => Timing { busy, latency: Some(elapsed.saturating_sub(busy)) },
            None => Timing { busy: elapsed, latency: None },
        };
        self.pool.return_buffer(self.buffer);
        Ok(timing)
    }

    /// Returns the time between the timestamps. If that is impossible within `elapsed`, turns the device's queries off.
    fn convert_timestamps(&self, [start, end]: [u64; 2], elapsed: Duration) -> Option<Duration> {
        let seconds = end.wrapping_sub(start) as f64 * f64::from(self.device.queue.get_timestamp_period()) * 1e-9;
        // The margin is for clocks that are coarse, or that differ slightly in rate.
        let is_valid = start != 0 && seconds <= 1.1 * elapsed.as_secs_f64() + 0.001;
        if !is_valid {
            log::warn!("ignoring timestamp queries: got {start} and {end} for a submission of {elapsed:?}");
            self.device.disable_timestamps();
        }
        is_valid.then(|| Duration::from_secs_f64(seconds))
    }
}
