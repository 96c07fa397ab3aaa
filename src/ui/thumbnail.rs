//! Thumbnails as egui textures.

use std::{num::NonZeroUsize, sync::Arc};

use egui::{Color32, ColorImage, Rect, TextureHandle, Ui};
use glam::UVec4;
use lru::LruCache;

use super::{Panels, theme::Palette};
use crate::{
    app::{Command, Playground, ThumbnailKey},
    gpu::Pixels,
};

const CACHE_CAPACITY: NonZeroUsize = NonZeroUsize::new(160).unwrap();

pub(super) struct ThumbnailTextures(LruCache<ThumbnailKey, TextureHandle>);

impl Default for ThumbnailTextures {
    fn default() -> Self {
        Self(LruCache::new(CACHE_CAPACITY))
    }
}

impl Panels {
    /// Paints a thumbnail, or a placeholder while it is being rendered.
    pub(super) fn paint_thumbnail(&mut self, ui: &Ui, rect: Rect, key: &ThumbnailKey, playground: &Playground) {
        match (self.thumbnail_textures.0.contains(key), playground.get_thumbnails().get(key)) {
            (false, Some(Some(pixels))) => {
                let image = downsample_pixels(pixels, rect.width() * ui.pixels_per_point());
                self.thumbnail_textures
                    .0
                    .put(key.clone(), ui.ctx().load_texture("thumbnail", Arc::new(image), Default::default()));
            }
            (false, None) => self.queue_command(Command::RequestThumbnail(key.clone())),
            _ => {}
        }
        match self.thumbnail_textures.0.get(key) {
            Some(texture) => egui::Image::new(texture).tint(Color32::WHITE).corner_radius(4).paint_at(ui, rect),
            None => drop(ui.painter().rect_filled(rect, 4, Palette::from_ui(ui).field)),
        }
    }
}

/// Box-filters `pixels` down to about `width`, since egui-wgpu has no mipmaps.
fn downsample_pixels(pixels: &Pixels, width: f32) -> ColorImage {
    let factor = ((pixels.size.x as f32 / width) as u32).clamp(1, pixels.size.min_element());
    let size = pixels.size / factor;
    let average_block = |cell: u32| {
        let block = (0..factor * factor)
            .map(|i| pixels.get_pixel(cell % size.x * factor + i % factor, cell / size.x * factor + i / factor));
        let mean = block.map(|rgba| UVec4::from(rgba.map(u32::from))).sum::<UVec4>() / (factor * factor);
        Color32::from_rgb(mean.x as u8, mean.y as u8, mean.z as u8)
    };
    ColorImage::new([size.x as usize, size.y as usize], (0..size.element_product()).map(average_block).collect())
}
