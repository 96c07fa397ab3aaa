//! Positions in the viewport.

use glam::Vec2;

/// A viewport position that is independent of the viewport size: relative to the center, y down, in units of the
/// shorter side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewportPoint(Vec2);

impl ViewportPoint {
    pub const CENTER: Self = Self(Vec2::ZERO);

    /// `position` is relative to the top left, in the units of `size`.
    pub fn new(position: Vec2, size: Vec2) -> Self {
        Self((position - size / 2.0) / size.min_element().max(1.0))
    }

    /// The position relative to the top left of a viewport of `size`, clamped to it.
    pub fn to_position(self, size: Vec2) -> Vec2 {
        (size / 2.0 + self.0 * size.min_element()).min(size - 0.5).max(Vec2::ZERO)
    }
}
