//! Damage tracking: finds the regions in which the UI differs from the last frame, so that only those are redrawn.

use egui::{
    ClippedPrimitive, Mesh, Rect,
    epaint::{Primitive, Vertex},
};
use glam::UVec2;

/// The side length of a hashed tile, in pixels.
const TILE_SIZE: u32 = 32;
/// Above this count, the damaged rectangles are merged into their bounding box.
const MAX_DAMAGE_RECTS: usize = 6;

/// A rectangle of pixels. `end` is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PixelRect {
    pub start: UVec2,
    pub end: UVec2,
}

impl PixelRect {
    pub fn from_size(size: UVec2) -> Self {
        Self { start: UVec2::ZERO, end: size }
    }

    pub fn from_rect(rect: Rect, pixels_per_point: f32) -> Self {
        let to_pixel = |point: egui::Pos2| (glam::vec2(point.x, point.y) * pixels_per_point).round().as_uvec2();
        Self { start: to_pixel(rect.min), end: to_pixel(rect.max) }
    }

    pub fn to_rect(self, pixels_per_point: f32) -> Rect {
        let to_point = |pixel: UVec2| egui::pos2(pixel.x as f32, pixel.y as f32) / pixels_per_point;
        Rect { min: to_point(self.start), max: to_point(self.end) }
    }

    pub fn get_size(self) -> UVec2 {
        self.end.saturating_sub(self.start)
    }

    pub fn is_empty(self) -> bool {
        self.get_size().min_element() == 0
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    fn expand_by(self, margin: u32) -> Self {
        Self {
            start: self.start.saturating_sub(UVec2::splat(margin)),
            end: self.end.saturating_add(UVec2::splat(margin)),
        }
    }
}

/// Stores an order-dependent hash of the triangles drawn in each tile.
#[derive(Default)]
pub(super) struct DamageTracker {
    tile_hashes: Vec<u64>,
}

impl DamageTracker {
    /// Returns disjoint rectangles that cover every change since the last call, which must have had the same `size`.
    pub fn find_damaged_rects(
        &mut self,
        primitives: &[ClippedPrimitive],
        size: UVec2,
        pixels_per_point: f32,
    ) -> Vec<PixelRect> {
        let (window, tile_counts) = (PixelRect::from_size(size), size.map(|length| length.div_ceil(TILE_SIZE)));
        let mut hashes = vec![0; tile_counts.element_product() as usize];
        for (clip, mesh) in iter_meshes(primitives) {
            let clip = PixelRect::from_rect(clip, pixels_per_point).intersect(window);
            let texture = egui::Id::unique(mesh.texture_id).value();
            for triangle in mesh.indices.as_chunks().0 {
                let (corners, bounds) = get_vertices_and_bounds(mesh, triangle, pixels_per_point);
                let area = bounds.intersect(clip);
                if area.is_empty() {
                    continue;
                }
                let words = bytemuck::cast_slice::<Vertex, u32>(&corners).iter().copied();
                let words = words.chain([area.start.x, area.start.y, area.end.x, area.end.y]);
                let hash = words.fold(texture, |hash, word| combine_hash(hash, word.into()));
                for y in area.start.y / TILE_SIZE..area.end.y.div_ceil(TILE_SIZE) {
                    let row = &mut hashes[(y * tile_counts.x) as usize..];
                    let covered_tiles =
                        &mut row[(area.start.x / TILE_SIZE) as usize..area.end.x.div_ceil(TILE_SIZE) as usize];
                    covered_tiles.iter_mut().for_each(|tile| *tile = combine_hash(*tile, hash));
                }
            }
        }
        let old = std::mem::replace(&mut self.tile_hashes, hashes);
        let mut areas: Vec<PixelRect> = Vec::new();
        for (index, _) in
            (0..).zip(&self.tile_hashes).filter(|(index, new)| old.get(*index as usize).unwrap_or(&0) != *new)
        {
            let start = UVec2::new(index % tile_counts.x, index / tile_counts.x) * TILE_SIZE;
            let mut area = PixelRect { start, end: start + TILE_SIZE }.intersect(window);
            while let Some(adjacent_index) =
                areas.iter().position(|other| !other.intersect(area.expand_by(1)).is_empty())
            {
                area = area.union(areas.swap_remove(adjacent_index));
            }
            areas.push(area);
        }
        if areas.len() > MAX_DAMAGE_RECTS {
            areas.into_iter().reduce(PixelRect::union).into_iter().collect()
        } else {
            areas
        }
    }
}

/// Returns primitives that clear and redraw `area`, clipped to it.
pub(super) fn create_redraw_primitives(
    primitives: &[ClippedPrimitive],
    area: PixelRect,
    pixels_per_point: f32,
) -> impl Iterator<Item = ClippedPrimitive> {
    let rect = area.to_rect(pixels_per_point);
    let clipped_meshes =
        iter_meshes(primitives).filter(move |(clip, _)| clip.intersects(rect)).filter_map(move |(clip, mesh)| {
            let overlaps_area = |triangle: &&[u32; 3]| {
                !get_vertices_and_bounds(mesh, triangle, pixels_per_point).1.intersect(area).is_empty()
            };
            let indices: Vec<_> = mesh.indices.as_chunks().0.iter().filter(overlaps_area).flatten().copied().collect();
            let mesh = (!indices.is_empty()).then(|| Mesh {
                indices,
                vertices: mesh.vertices.clone(),
                texture_id: mesh.texture_id,
            })?;
            Some(ClippedPrimitive { clip_rect: clip.intersect(rect), primitive: Primitive::Mesh(mesh) })
        });
    [ClippedPrimitive { clip_rect: rect, primitive: Primitive::Clear(rect) }].into_iter().chain(clipped_meshes)
}

fn iter_meshes(primitives: &[ClippedPrimitive]) -> impl Iterator<Item = (Rect, &Mesh)> {
    primitives.iter().filter_map(|clipped| match &clipped.primitive {
        Primitive::Mesh(mesh) => Some((clipped.clip_rect, mesh)),
        _ => None,
    })
}

/// Returns the vertices of `triangle` and its conservative pixel bounds.
fn get_vertices_and_bounds(mesh: &Mesh, triangle: &[u32; 3], pixels_per_point: f32) -> ([Vertex; 3], PixelRect) {
    let corners = triangle.map(|index| mesh.vertices[index as usize]);
    (corners, PixelRect::from_rect(Rect::from_points(&corners.map(|corner| corner.pos)), pixels_per_point).expand_by(1))
}

fn combine_hash(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[cfg(test)]
mod tests {
    use egui::{Color32, pos2, vec2};

    use super::*;

    fn create_squares(positions: &[(f32, f32)]) -> Vec<ClippedPrimitive> {
        let mut mesh = Mesh::default();
        positions
            .iter()
            .for_each(|&(x, y)| mesh.add_colored_rect(Rect::from_min_size(pos2(x, y), vec2(4.0, 4.0)), Color32::RED));
        vec![ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(mesh) }]
    }

    #[test]
    fn moving_a_shape_damages_only_its_old_and_new_tiles() {
        let (mut damage, size) = (DamageTracker::default(), UVec2::new(640, 480));
        assert_eq!(damage.find_damaged_rects(&create_squares(&[(10.0, 10.0), (300.0, 40.0)]), size, 1.0).len(), 2);
        assert_eq!(damage.find_damaged_rects(&create_squares(&[(10.0, 10.0), (300.0, 40.0)]), size, 1.0), []);
        let areas = damage.find_damaged_rects(&create_squares(&[(10.0, 10.0), (300.0, 400.0)]), size, 1.0);
        let corners: Vec<_> = areas.iter().map(|area| (area.start.to_array(), area.end.to_array())).collect();
        assert_eq!(corners, [([288, 32], [320, 64]), ([288, 384], [320, 416])]);
    }
}
