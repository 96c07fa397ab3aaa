//! Quantizes an image to a 256-color palette with ordered dithering. An image with at most 256 colors stays exact.

use glam::{I64Vec3, IVec3};

use crate::gpu::Pixels;

const MAX_COLORS: usize = 256;
/// The approximate number of pixels sampled to estimate color frequencies.
const SAMPLE_COUNT: usize = 1 << 15;
/// Log2 of the size of the hash table that caches each color's `DitherMix`.
const CACHE_INDEX_BITS: u32 = 17;
/// A fixed Bayer pattern keeps the static parts of an animation from flickering.
const BAYER_THRESHOLDS: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub(super) struct Palette(Vec<IVec3>);

/// Approximates a color by mixing two palette entries, with the second one's weight in sixteenths.
#[derive(Clone, Copy, Default)]
struct DitherMix {
    nearest_index: u8,
    other_index: u8,
    other_sixteenths: u8,
}

/// The colors that one palette entry represents.
struct Cluster {
    colors: Vec<IVec3>,
    sum: I64Vec3,
    /// The summed squares of the distances from the mean, along each axis.
    squared_deviations: [f64; 3],
}

impl Cluster {
    fn new(colors: Vec<IVec3>) -> Self {
        let sum: I64Vec3 = colors.iter().map(|color| color.as_i64vec3()).sum();
        let squares: I64Vec3 = colors.iter().map(|color| (color * color).as_i64vec3()).sum();
        let count = colors.len() as i64;
        Self { squared_deviations: ((squares * count - sum * sum).as_dvec3() / count as f64).into(), sum, colors }
    }

    fn get_squared_error(&self) -> f64 {
        self.squared_deviations.iter().sum()
    }

    /// Splits at the mean of the axis with the largest variance.
    fn split_at_mean(self) -> [Self; 2] {
        let (axis, count) = (glam::DVec3::from(self.squared_deviations).max_position(), self.colors.len() as i64);
        let (low, high) = self.colors.iter().partition(|color| i64::from(color[axis]) * count <= self.sum[axis]);
        [low, high].map(Self::new)
    }

    fn compute_mean(&self) -> IVec3 {
        (self.sum.as_dvec3() / self.colors.len() as f64).round().as_ivec3()
    }
}

fn to_rgb([red, green, blue, _]: [u8; 4]) -> IVec3 {
    IVec3::new(red.into(), green.into(), blue.into())
}

/// A uniform sample of the pixels, plus one of each rare color, such as a star's, that the sample might miss.
fn sample_colors(pixels: &Pixels) -> Vec<IVec3> {
    let stride = (pixels.rgba.len() / SAMPLE_COUNT) | 1;
    let mut samples: Vec<_> = pixels.rgba.iter().copied().step_by(stride).map(to_rgb).collect();
    let (mut seen_bitset, mut seen_coarse, mut distinct_count) = (vec![0u64; 1 << 18], vec![false; 1 << 15], 0);
    for &pixel in &pixels.rgba {
        let [red, green, blue, _] = pixel.map(usize::from);
        let (word, bit) = (&mut seen_bitset[red << 10 | green << 2 | blue >> 6], 1 << (blue & 63));
        if *word & bit == 0 {
            *word |= bit;
            distinct_count += 1;
            let is_coarse_seen = &mut seen_coarse[red >> 3 << 10 | green >> 3 << 5 | blue >> 3];
            if !std::mem::replace(is_coarse_seen, true) || distinct_count <= MAX_COLORS {
                samples.push(to_rgb(pixel));
            }
        }
    }
    samples
}

impl Palette {
    /// Repeatedly splits the cluster with the largest squared error, up to `MAX_COLORS` clusters.
    pub fn from_pixels(pixels: &Pixels) -> Self {
        let mut clusters = vec![Cluster::new(sample_colors(pixels))];
        while clusters.len() < MAX_COLORS {
            let errors = clusters.iter().map(Cluster::get_squared_error).enumerate().filter(|(_, error)| *error > 0.0);
            let Some((worst_index, _)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let halves = clusters.swap_remove(worst_index).split_at_mean();
            clusters.extend(halves);
        }
        let mut colors: Vec<_> = clusters.iter().map(Cluster::compute_mean).collect();
        colors.sort_by_key(|color| color.y);
        Self(colors)
    }

    /// The RGB bytes of each color.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|color| color.as_u8vec3().to_array()).collect()
    }

    /// Returns a palette index for each pixel.
    pub fn dither_pixels(&self, pixels: &Pixels) -> Vec<u8> {
        let mut cache = vec![None; 1 << CACHE_INDEX_BITS];
        let mut indices = Vec::with_capacity(pixels.rgba.len());
        for (row, thresholds) in pixels.rgba.chunks(pixels.size.x as usize).zip(BAYER_THRESHOLDS.iter().cycle()) {
            indices.extend(row.iter().zip(thresholds.iter().cycle()).map(|(&pixel, &threshold)| {
                let hash = u32::from_le_bytes(pixel).wrapping_mul(0x9E37_79B1) >> (32 - CACHE_INDEX_BITS);
                let slot = &mut cache[hash as usize];
                slot.take_if(|(cached_pixel, _)| *cached_pixel != pixel);
                let (_, mix) = slot.get_or_insert_with(|| (pixel, self.compute_dither_mix(to_rgb(pixel))));
                if threshold < mix.other_sixteenths { mix.other_index } else { mix.nearest_index }
            }));
        }
        indices
    }

    fn compute_dither_mix(&self, target: IVec3) -> DitherMix {
        let nearest = self.find_nearest_index(target, None);
        let residual = target - self.0[nearest];
        let other = self.find_nearest_index(target + residual, Some(nearest));
        let step = self.0[other] - self.0[nearest];
        let sixteenths = (16.0 * residual.dot(step) as f32 / step.length_squared().max(1) as f32).round();
        DitherMix { nearest_index: nearest as u8, other_index: other as u8, other_sixteenths: sixteenths as u8 }
    }

    /// Colors are sorted by green, so the search goes outward until the green difference alone exceeds the best
    /// distance.
    fn find_nearest_index(&self, target: IVec3, excluded_index: Option<usize>) -> usize {
        let mut best = (i32::MAX, 0);
        let mut visit_candidate = |index: usize| {
            let difference = self.0[index] - target;
            if Some(index) != excluded_index {
                best = best.min((difference.length_squared(), index));
            }
            (difference.y * difference.y <= best.0).then_some(())
        };
        let middle = self.0.partition_point(|color| color.y < target.y);
        (middle..self.0.len()).try_for_each(&mut visit_candidate);
        (0..middle).rev().try_for_each(&mut visit_candidate);
        best.1
    }
}
