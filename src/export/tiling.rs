//! The size of the tiles in which an export is rendered.

use glam::UVec2;

/// Tile origins are multiples of this, so that pre-pass cells and renderer blocks align with those of the whole image.
const TILE_ALIGNMENT: u32 = 48;
/// Within the texture size limit of every adapter.
const MAX_TILE_DIMENSION: u32 = 42 * TILE_ALIGNMENT;
const MAX_BAND_PIXELS: u32 = 1 << 22;

/// The tile size of an export. It does not affect the output pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling(pub(super) UVec2);

impl Tiling {
    pub fn for_image_size(image_size: UVec2) -> Self {
        Self::from_max_tile_size(UVec2::new(MAX_TILE_DIMENSION, MAX_BAND_PIXELS / image_size.x.max(1)))
    }

    pub fn from_max_tile_size(tile: UVec2) -> Self {
        Self(tile.map(|side| (side - side % TILE_ALIGNMENT).clamp(TILE_ALIGNMENT, MAX_TILE_DIMENSION)))
    }
}
