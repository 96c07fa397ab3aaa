//! A pass of a frame, and the targets that passes render to.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    software::DriverQuirks,
    tile::{BLOCK_SIZE, count_cells},
    uniforms::PassUniform,
};

/// The side of a cone's cell, in rendered pixels.
pub(super) const FINE_CELL_SIZE: u32 = 4;
pub(super) const COARSE_CELL_SIZE: u32 = 12;
/// The size of [`RenderTarget::Samples`].
pub(super) const SAMPLE_TARGET_SIZE: UVec2 = UVec2::new(32, 18);

/// The size of [`RenderTarget::Data`].
pub(super) const DATA_TARGET_SIZE: UVec2 = UVec2::new(512, 256);

/// A texture that a pass renders to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RenderTarget {
    Color,
    /// The second attachment of the color pass for a shader that calls `previous`: the bits of the returned floats.
    Feedback,
    /// The highest loop report of each block of the image.
    LoopReports,
    /// A small target for values to read back.
    Samples,
    /// A large target for values to read back.
    Data,
    CoarseCones,
    FineCones,
    /// Never rendered to: a pass without a coarser cone pass reads its zeros.
    NoCones,
}

impl RenderTarget {
    pub fn get_format(self) -> TextureFormat {
        if matches!(self, Self::Color | Self::LoopReports) {
            TextureFormat::Rgba8Unorm
        } else {
            TextureFormat::Rgba32Uint
        }
    }

    pub fn get_label(self) -> &'static str {
        match self {
            Self::Color => "color",
            Self::Feedback => "feedback",
            Self::LoopReports => "loop_reports",
            Self::Samples => "samples",
            Self::Data => "data",
            Self::CoarseCones => "coarse_cones",
            Self::FineCones => "fine_cones",
            Self::NoCones => "empty_cones",
        }
    }

    pub fn get_size(self, image_size: UVec2) -> UVec2 {
        let get_cone_size = |cell_size| DriverQuirks::avoid_power_of_two(count_cells(image_size, cell_size));
        match self {
            Self::Color | Self::Feedback => image_size,
            Self::LoopReports => count_cells(image_size, BLOCK_SIZE),
            Self::Samples => SAMPLE_TARGET_SIZE,
            Self::Data => DATA_TARGET_SIZE,
            Self::CoarseCones => get_cone_size(COARSE_CELL_SIZE),
            Self::FineCones => get_cone_size(FINE_CELL_SIZE),
            Self::NoCones => DriverQuirks::PLACEHOLDER_TEXTURE_SIZE,
        }
    }
}

/// A pass of a frame. No two passes of a frame have the same target.
#[derive(Clone, Copy)]
pub(super) struct FramePass<'a> {
    pub pipeline: &'a wgpu::RenderPipeline,
    pub target: RenderTarget,
    /// Whether the next coarser cone target is bound.
    pub reads_cones: bool,
    pub uniform: PassUniform,
    pub size: UVec2,
}
