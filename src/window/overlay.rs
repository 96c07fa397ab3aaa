//! Renders the UI to CPU memory, on a separate wgpu instance that a user shader can't block.

use std::sync::mpsc::channel;

use glam::UVec2;
use pollster::FutureExt;

use super::{
    WindowError,
    compose::pack_argb,
    damage::{self, DamageTracker, PixelRect},
    egui_painter::EguiPainter,
    screen::UiLayer,
};
use crate::gpu;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub(super) struct Overlay {
    backend: wgpu::Backend,
    /// Created on first use, which never happens in picture-only mode.
    painter: Option<EguiPainter>,
    target: Option<wgpu::TextureView>,
    readback_buffer: Option<wgpu::Buffer>,
    damage_tracker: DamageTracker,
    size: UVec2,
    pixels: Vec<u32>,
}

impl Overlay {
    pub fn new(backend: wgpu::Backend) -> Self {
        Self {
            backend,
            painter: None,
            target: None,
            readback_buffer: None,
            damage_tracker: DamageTracker::default(),
            size: UVec2::ZERO,
            pixels: Vec::new(),
        }
    }

    /// Premultiplied `0xAARRGGBB`, the size of the window; or empty if the panels have drawn nothing.
    pub fn get_pixels(&self) -> &[u32] {
        &self.pixels
    }

    /// Redraws the changed regions and returns them.
    pub fn redraw_damaged_rects(&mut self, layer: &mut UiLayer) -> Result<Vec<PixelRect>, WindowError> {
        if self.size != layer.size {
            (self.size, self.target, self.damage_tracker, self.pixels) =
                (layer.size, None, DamageTracker::default(), Vec::new());
        }
        let mut areas = self.damage_tracker.find_damaged_rects(&layer.primitives, layer.size, layer.pixels_per_point);
        if areas.is_empty() {
            return Ok(areas);
        }
        // A rebuilt font atlas may have different glyphs at the same texture coordinates.
        if layer.textures.set.get(&Default::default()).is_some_and(|deltas| deltas.iter().any(|delta| delta.is_whole()))
        {
            areas = vec![PixelRect::from_size(layer.size)];
        }
        let painter = match &mut self.painter {
            Some(painter) => painter,
            slot => {
                let (device, queue) =
                    gpu::open_device(&gpu::select_adapter(self.backend.into()).block_on()?.1).block_on()?;
                slot.insert(EguiPainter::new(device, queue, FORMAT))
            }
        };
        let view =
            self.target.get_or_insert_with(|| gpu::create_texture(&painter.device, "overlay", layer.size, FORMAT));
        let redraws = areas
            .iter()
            .flat_map(|&area| damage::create_redraw_primitives(&layer.primitives, area, layer.pixels_per_point));
        let primitives: Vec<_> = redraws.collect();
        painter.paint_layer(layer, Some(&primitives), view, wgpu::LoadOp::Load);

        let mut encoder =
            painter.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("overlay_readback") });
        // DirectX 12 may write a row's padding too, so the areas share no bytes of the buffer.
        let mut layout = gpu::ReadbackLayout::default();
        let regions: Vec<_> = areas.iter().map(|area| layout.add_region(area.get_size(), FORMAT)).collect();
        let buffer = &layout.reuse_or_create_buffer(&painter.device, self.readback_buffer.take());
        for (area, region) in areas.iter().zip(&regions) {
            region.encode_copy(&mut encoder, view, area.start, buffer);
        }
        painter.queue.submit([encoder.finish()]);
        let (sender, receiver) = channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        painter.device.poll(wgpu::PollType::wait_indefinitely())?;
        receiver.try_recv()??;

        self.pixels.resize(layer.size.element_product() as usize, 0);
        let bytes = buffer.get_mapped_range(..)?;
        for (area, region) in areas.iter().zip(&regions) {
            for (y, row) in (area.start.y..).zip(region.iter_rows::<[u8; 4]>(&bytes)) {
                let target = &mut self.pixels[(y * layer.size.x + area.start.x) as usize..];
                target.iter_mut().zip(row).for_each(|(pixel, rgba)| *pixel = pack_argb(*rgba));
            }
        }
        drop(bytes);
        buffer.unmap();
        self.readback_buffer = Some(buffer.clone());
        Ok(areas)
    }
}
