//! Splits the passes of a frame into submissions.

use glam::UVec2;

use crate::gpu::tile::Tile;

/// The position of the next submission in a frame's passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameCursor {
    pass_index: usize,
    origin: UVec2,
}

/// The tiles that one submission renders of one pass.
#[derive(Debug)]
pub struct PassTiles {
    pub pass_index: usize,
    pub tiles: Vec<Tile>,
}

impl PassTiles {
    pub fn get_pixel_count(&self) -> u32 {
        self.tiles.iter().map(|tile| tile.get_pixel_count()).sum()
    }
}

impl FrameCursor {
    pub fn is_finished(self, pass_sizes: &[UVec2]) -> bool {
        self.pass_index == pass_sizes.len()
    }

    pub fn is_in_first_pass(self) -> bool {
        self.pass_index == 0
    }

    /// Returns the origin of the next tile of a pass that is not finished.
    pub fn get_origin_in_pass(self, pass_index: usize) -> UVec2 {
        if pass_index == self.pass_index { self.origin } else { UVec2::ZERO }
    }

    /// Returns the next tiles, of about `pixel_budget` pixels in all and at least one block, and the cursor after them.
    pub fn plan_submission(mut self, pass_sizes: &[UVec2], pixel_budget: u32) -> (Vec<PassTiles>, Self) {
        let (mut passes, mut remaining_budget) = (Vec::<PassTiles>::new(), pixel_budget);
        while let Some(&size) = pass_sizes.get(self.pass_index) {
            let tile = Tile::from_pixel_budget(self.origin, size, remaining_budget);
            let is_full = tile.get_pixel_count() > remaining_budget || remaining_budget <= pixel_budget / 16;
            if is_full && !passes.is_empty() && !self.fits_in(pass_sizes, remaining_budget) {
                break;
            }
            match passes.last_mut().filter(|pass| pass.pass_index == self.pass_index) {
                Some(pass) => pass.tiles.push(tile),
                None => passes.push(PassTiles { pass_index: self.pass_index, tiles: vec![tile] }),
            }
            remaining_budget = remaining_budget.saturating_sub(tile.get_pixel_count());
            self = match tile.get_next_origin(size) {
                Some(origin) => Self { origin, ..self },
                None => Self { pass_index: self.pass_index + 1, origin: UVec2::ZERO },
            };
        }
        (passes, self)
    }

    /// Whether the rest of the frame, from the start of the current row, has at most `pixel_count` pixels.
    fn fits_in(self, pass_sizes: &[UVec2], pixel_count: u32) -> bool {
        let total: u32 = pass_sizes[self.pass_index..].iter().map(|size| size.element_product()).sum();
        total - self.origin.y * pass_sizes[self.pass_index].x <= pixel_count
    }
}
