//! Splits a pass into rectangular tiles of a target pixel count.

use glam::UVec2;

use super::software::DriverQuirks;

/// Tiles start at multiples of this, so that no 2x2 quad is split, which would invalidate derivatives.
pub const BLOCK_SIZE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub origin: UVec2,
    pub size: UVec2,
}

impl Tile {
    pub fn from_size(size: UVec2) -> Self {
        Self { origin: UVec2::ZERO, size }
    }

    /// Returns the tile at `origin`: whole rows if `pixel_budget` allows, or else part of one row of blocks.
    pub fn from_pixel_budget(origin: UVec2, area: UVec2, pixel_budget: u32) -> Self {
        let align_down = |length: u32| {
            let alignment =
                if length >= DriverQuirks::RASTER_TILE_SIZE { DriverQuirks::RASTER_TILE_SIZE } else { BLOCK_SIZE };
            length - length % alignment
        };
        let (remaining_size, row_count) = (area - origin, pixel_budget / area.x);
        let target_size = match origin.x {
            0 if row_count >= remaining_size.y => remaining_size,
            0 if row_count >= BLOCK_SIZE => UVec2::new(area.x, align_down(row_count)),
            _ => UVec2::new(align_down(pixel_budget / BLOCK_SIZE).max(BLOCK_SIZE), BLOCK_SIZE),
        };
        Self { origin, size: target_size.min(remaining_size) }
    }

    /// Returns the origin of the next tile, or `None` after the last.
    pub fn get_next_origin(self, area: UVec2) -> Option<UVec2> {
        let end = self.origin + self.size;
        if end.x < area.x {
            Some(UVec2::new(end.x, self.origin.y))
        } else {
            (end.y < area.y).then_some(UVec2::new(0, end.y))
        }
    }

    /// Returns the block that contains `pixel`, clipped to `area`.
    pub fn from_block_at(pixel: UVec2, area: UVec2) -> Self {
        let origin = pixel / BLOCK_SIZE * BLOCK_SIZE;
        Self { origin, size: (area - origin).min(UVec2::splat(BLOCK_SIZE)) }
    }

    /// Returns the corresponding tile of a target with one texel per block.
    pub fn to_block_units(self) -> Self {
        Self { origin: self.origin / BLOCK_SIZE, size: count_cells(self.size, BLOCK_SIZE) }
    }

    pub fn get_pixel_count(self) -> u32 {
        self.size.element_product()
    }
}

/// Returns how many square cells of `cell_size` cover `size`, along each axis.
pub fn count_cells(size: UVec2, cell_size: u32) -> UVec2 {
    size.map(|length| length.div_ceil(cell_size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_of_any_size_cover_each_pixel_once_and_are_block_aligned() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let area = UVec2::new(rng.u32(1..300), rng.u32(1..200));
            let mut coverage_counts = vec![0; area.element_product() as usize];
            let mut next_origin = Some(UVec2::ZERO);
            while let Some(origin) = next_origin {
                let pixel_budget = 1 << rng.u32(0..17);
                let tile = Tile::from_pixel_budget(origin, area, pixel_budget);
                assert_eq!(origin % BLOCK_SIZE, UVec2::ZERO);
                assert!(tile.get_pixel_count() <= pixel_budget.max(BLOCK_SIZE * BLOCK_SIZE));
                for i in 0..tile.get_pixel_count() {
                    coverage_counts[((origin.y + i / tile.size.x) * area.x + origin.x + i % tile.size.x) as usize] += 1;
                }
                next_origin = tile.get_next_origin(area);
            }
            assert!(coverage_counts.iter().all(|&count| count == 1), "{area}");
        }
    }
}
