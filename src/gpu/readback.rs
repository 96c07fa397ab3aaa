//! Packs rectangles of textures into one buffer that the CPU reads.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat};

use super::memory::{create_buffer, to_extent};

/// DirectX 12's alignment of a texture copy's offset in a buffer.
const REGION_ALIGNMENT: u64 = 512;

/// Assigns each rectangle its own bytes of a readback buffer.
#[derive(Default)]
pub struct ReadbackLayout {
    byte_count: u64,
}

/// The bytes of one rectangle.
#[derive(Clone, Copy)]
pub struct ReadbackRegion {
    offset: u64,
    size: UVec2,
    bytes_per_row: u32,
}

impl ReadbackLayout {
    /// Returns the offset of `byte_count` new bytes.
    pub fn add_bytes(&mut self, byte_count: u64) -> u64 {
        let offset = self.byte_count.next_multiple_of(REGION_ALIGNMENT);
        self.byte_count = offset + byte_count;
        offset
    }

    pub fn add_region(&mut self, size: UVec2, format: TextureFormat) -> ReadbackRegion {
        let texel_bytes = format.block_copy_size(None).expect("a color format has a size");
        let bytes_per_row = (size.x * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        ReadbackRegion { offset: self.add_bytes(u64::from(bytes_per_row) * u64::from(size.y)), size, bytes_per_row }
    }

    /// Never 0, because an empty range can't be mapped.
    pub fn get_byte_count(&self) -> u64 {
        self.byte_count.max(wgpu::MAP_ALIGNMENT)
    }

    /// Returns `spare_buffer` if it is large enough.
    pub fn reuse_or_create_buffer(&self, device: &wgpu::Device, spare_buffer: Option<wgpu::Buffer>) -> wgpu::Buffer {
        let byte_count = self.get_byte_count();
        spare_buffer.filter(|buffer| buffer.size() >= byte_count).unwrap_or_else(|| {
            let size = byte_count.next_power_of_two().min(device.limits().max_buffer_size).max(byte_count);
            create_buffer(device, "readback", size, BufferUsages::MAP_READ)
        })
    }
}

impl ReadbackRegion {
    pub fn get_bytes_per_row(self) -> u32 {
        self.bytes_per_row
    }

    /// Copies the rectangle of `view` whose top left is `origin` into this region of `buffer`.
    pub fn encode_copy(
        self,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
        origin: UVec2,
        buffer: &wgpu::Buffer,
    ) {
        let origin = wgpu::Origin3d { x: origin.x, y: origin.y, z: 0 };
        let (offset, bytes_per_row) = (self.offset, Some(self.bytes_per_row));
        let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
        let source = wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() };
        encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, to_extent(self.size));
    }

    /// `bytes` is the mapped buffer, from its start.
    pub fn iter_rows<Texel: bytemuck::Pod>(self, bytes: &[u8]) -> impl Iterator<Item = &[Texel]> {
        let rows = bytes[self.offset as usize..].chunks(self.bytes_per_row as usize).take(self.size.y as usize);
        rows.map(move |row| bytemuck::cast_slice(&row[..self.size.x as usize * size_of::<Texel>()]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_are_aligned_and_share_no_bytes_with_their_padding() {
        let mut layout = ReadbackLayout::default();
        let sizes = [UVec2::new(3, 3), UVec2::new(65, 1), UVec2::ONE];
        let regions = sizes.map(|size| layout.add_region(size, TextureFormat::Rgba8Unorm));
        assert_eq!(regions.map(|region| (region.offset, region.bytes_per_row)), [(0, 256), (1024, 512), (1536, 256)]);
        assert_eq!(layout.get_byte_count(), 1792);
    }
}
