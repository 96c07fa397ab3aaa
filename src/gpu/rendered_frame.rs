//! A finished frame.

use std::time::Duration;

use glam::UVec2;

use super::xray_view::XrayView;

/// The maximum width and height of an image, in pixels.
pub const MAX_IMAGE_DIMENSION: u32 = 8192;

/// Opaque RGBA pixels, in rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixels {
    pub size: UVec2,
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    pub fn get_pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.rgba[(y * self.size.x + x) as usize]
    }
}

impl std::fmt::Debug for Pixels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} pixels", self.size.x, self.size.y)
    }
}

/// A frame's color data, in CPU memory or on the device.
#[derive(Debug)]
pub enum Image {
    Pixels(Pixels),
    /// `Rgba8Unorm`, on the window's own device.
    Texture(wgpu::TextureView),
}

/// A completely rendered frame.
#[derive(Debug)]
pub struct RenderedFrame {
    pub image: Image,
    /// The rendered width divided by the full image's width.
    pub scale: f32,
    /// An estimate if the frame is unchecked.
    pub render_time: Duration,
    /// False if the device may still be rendering the frame. Its loop guard and its pre-pass are then checked with the
    /// next frame, so one that stays on screen must be rendered again.
    pub is_checked: bool,
    pub view: XrayView,
    /// The distance between two contour lines of the X-ray slice view.
    pub contour_interval: f32,
}

/// Averages several samples of one image, for anti-aliasing.
#[derive(Default)]
pub struct AccumulationBuffer {
    size: UVec2,
    sums: Vec<[u16; 4]>,
    sample_count: u16,
}

impl AccumulationBuffer {
    pub const MAX_SAMPLES: u32 = 256;

    pub fn get_sample_count(&self) -> u32 {
        self.sample_count.into()
    }

    /// Accepts up to [`Self::MAX_SAMPLES`] samples, all of the same size.
    pub fn add_sample(&mut self, pixels: &Pixels) {
        (self.size, self.sample_count) = (pixels.size, self.sample_count + 1);
        self.sums.resize(pixels.rgba.len(), [0; 4]);
        let sums = self.sums.as_flattened_mut().iter_mut();
        sums.zip(pixels.rgba.as_flattened()).for_each(|(sum, channel)| *sum += u16::from(*channel));
    }

    pub fn compute_mean(&self) -> Pixels {
        let weight = 1.0 / f32::from(self.sample_count);
        let rgba = self.sums.iter().map(|sums| sums.map(|sum| (f32::from(sum) * weight + 0.5) as u8)).collect();
        Pixels { size: self.size, rgba }
    }
}
