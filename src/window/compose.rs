//! Composites the viewport image and the UI on the CPU. Pixels are `0xAARRGGBB`; window pixels have zero alpha.

use super::damage::PixelRect;
use crate::gpu::Pixels;

const RGB_MASK: u32 = 0x00ff_ffff;
/// Selects two channels 16 bits apart, so that one multiplication scales both.
const RED_BLUE_MASK: u32 = 0x00ff_00ff;

pub(super) fn pack_argb(rgba: [u8; 4]) -> u32 {
    let abgr = u32::from_le_bytes(rgba);
    (abgr & !RED_BLUE_MASK) | (abgr & RED_BLUE_MASK).rotate_left(16)
}

/// Interpolates from `a` to `b` by `weight`, in 0..=256. The result's alpha is 0.
fn lerp_rgb(a: u32, b: u32, weight: u32) -> u32 {
    let lerp_channels =
        |mask: u32| (a & mask).wrapping_mul(256 - weight).wrapping_add((b & mask).wrapping_mul(weight)) >> 8 & mask;
    lerp_channels(RED_BLUE_MASK) | lerp_channels(0xff00)
}

/// For each target pixel, the index of the first of its two source pixels and the weight (0..256) of the second.
fn compute_sample_positions(source_size: u32, target_size: u32) -> impl Iterator<Item = (usize, u32)> {
    (0..target_size).map(move |pixel| {
        let position =
            ((pixel as f32 + 0.5) * source_size as f32 / target_size as f32 - 0.5).clamp(0.0, (source_size - 1) as f32);
        (position as usize, (position.fract() * 256.0) as u32)
    })
}

/// The window's pixels.
pub(super) struct Framebuffer<'a> {
    pub pixels: &'a mut [u32],
    pub width: u32,
}

impl Framebuffer<'_> {
    /// Yields each row of `area` with the index of its first pixel.
    fn iter_rows_mut(&mut self, area: PixelRect) -> impl Iterator<Item = (&mut [u32], usize)> {
        let (width, left) = (self.width as usize, area.start.x as usize);
        let rows = self.pixels.chunks_mut(width).enumerate().skip(area.start.y as usize);
        let rows = rows.take(if area.is_empty() { 0 } else { area.get_size().y as usize });
        rows.map(move |(y, row)| (&mut row[left..area.end.x as usize], y * width + left))
    }

    /// Copies `area` of `overlay`, composited over black. An empty `overlay` is transparent.
    pub fn copy_overlay(&mut self, overlay: &[u32], area: PixelRect) {
        for (row, start) in self.iter_rows_mut(area) {
            match overlay.get(start..start + row.len()) {
                Some(source) => {
                    row.iter_mut().zip(source).for_each(|(pixel, overlay_pixel)| *pixel = overlay_pixel & RGB_MASK)
                }
                None => row.fill(0),
            }
        }
    }

    /// Alpha-blends `area` of the premultiplied `overlay` over the existing pixels.
    pub fn blend_overlay(&mut self, overlay: &[u32], area: PixelRect) {
        for (row, start) in self.iter_rows_mut(area) {
            let source = overlay
                .get(start..start + row.len())
                .filter(|row| row.iter().fold(0, |bits, overlay_pixel| bits | overlay_pixel) != 0);
            for (pixel, overlay_pixel) in row.iter_mut().zip(source.unwrap_or_default()) {
                let background = lerp_rgb(*pixel, 0, (overlay_pixel >> 24) + (overlay_pixel >> 31)).to_le_bytes();
                *pixel = u32::from_le_bytes(
                    [0, 1, 2, 3].map(|i| background[i].saturating_add(overlay_pixel.to_le_bytes()[i])),
                ) & RGB_MASK;
            }
        }
    }

    /// Scales `image` to fill `area`, with bilinear filtering.
    pub fn blit_scaled(&mut self, image: &Pixels, area: PixelRect) {
        let (source_size, target_size) = (image.size, area.get_size());
        let get_source_row = |y: usize| {
            &image.rgba[y.min(source_size.y as usize - 1) * source_size.x as usize..][..source_size.x as usize]
        };
        if source_size == target_size {
            for (y, (row, _)) in self.iter_rows_mut(area).enumerate() {
                row.iter_mut().zip(get_source_row(y)).for_each(|(pixel, rgba)| *pixel = pack_argb(*rgba) & RGB_MASK);
            }
            return;
        }
        let columns: Vec<_> = compute_sample_positions(source_size.x, target_size.x).collect();
        let scale_row = |y: usize| -> Vec<u32> {
            let row: Vec<_> =
                get_source_row(y).iter().chain(get_source_row(y).last()).map(|rgba| pack_argb(*rgba)).collect();
            columns.iter().map(|&(x, weight)| lerp_rgb(row[x], row[x + 1], weight)).collect()
        };
        let (mut upper_y, mut upper, mut lower) = (0, scale_row(0), scale_row(1));
        for ((row, _), (y, weight)) in
            self.iter_rows_mut(area).zip(compute_sample_positions(source_size.y, target_size.y))
        {
            if y != upper_y {
                let next = std::mem::replace(&mut lower, scale_row(y + 1));
                (upper, upper_y) = (if y == upper_y + 1 { next } else { scale_row(y) }, y);
            }
            row.iter_mut().zip(upper.iter().zip(&lower)).for_each(|(pixel, (a, b))| *pixel = lerp_rgb(*a, *b, weight));
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;

    fn scale_pixels(rgba: &[[u8; 4]], source_size: UVec2, target_size: UVec2) -> Vec<u32> {
        let mut pixels = vec![1; target_size.element_product() as usize];
        Framebuffer { pixels: &mut pixels, width: target_size.x }
            .blit_scaled(&Pixels { size: source_size, rgba: rgba.into() }, PixelRect::from_size(target_size));
        pixels
    }

    #[test]
    fn scaling_preserves_a_uniform_color() {
        for target_size in [UVec2::new(3, 2), UVec2::new(17, 9), UVec2::new(2, 1)] {
            assert!(
                scale_pixels(&[[255, 128, 3, 255]; 6], UVec2::new(3, 2), target_size)
                    .iter()
                    .all(|pixel| *pixel == 0xff_8003)
            );
        }
    }

    #[test]
    fn upscaling_interpolates_edges_on_both_axes() {
        let edge = [[0, 0, 0, 255], [0, 0, 200, 255]];
        assert_eq!(scale_pixels(&edge, UVec2::new(2, 1), UVec2::new(4, 1)), [0, 50, 150, 200]);
        assert_eq!(scale_pixels(&edge, UVec2::new(1, 2), UVec2::new(1, 4)), [0, 50, 150, 200]);
    }

    #[test]
    fn overlay_is_alpha_blended_over_the_image() {
        let mut pixels = [0xc8_c8c8; 3];
        Framebuffer { pixels: &mut pixels, width: 3 }
            .blend_overlay(&[0, 0x8010_1010, 0xff01_0203], PixelRect::from_size(UVec2::new(3, 1)));
        assert_eq!(pixels, [0xc8_c8c8, 0x73_7373, 0x01_0203]);
    }
}
