//! Texture and buffer helpers for the renderer and the window.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

pub(super) fn to_extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

/// Creates a buffer with `usage` and `COPY_DST`.
pub fn create_buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// Creates a texture that can be rendered to, sampled and copied.
pub fn create_texture(device: &wgpu::Device, label: &str, size: UVec2, format: TextureFormat) -> wgpu::TextureView {
    create_view(&device.create_texture(&create_texture_descriptor(label, size, format)), label)
}

pub(super) fn create_view(texture: &wgpu::Texture, label: &str) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

pub(super) fn create_texture_descriptor(
    label: &str,
    size: UVec2,
    format: TextureFormat,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: to_extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC
            | TextureUsages::COPY_DST,
        view_formats: &[],
    }
}

pub(super) fn get_texture_size(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

/// Creates an `Rgba8Unorm` texture that contains `pixels`.
pub(super) fn upload_pixels(device: &wgpu::Device, queue: &wgpu::Queue, pixels: &super::Pixels) -> wgpu::TextureView {
    create_texture_with_data(
        device,
        queue,
        "output_image",
        pixels.size,
        TextureFormat::Rgba8Unorm,
        (pixels.rgba.as_flattened(), 4 * pixels.size.x),
    )
}

/// Creates a texture that contains `bytes`.
pub(super) fn create_texture_with_data(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    label: &str,
    size: UVec2,
    format: TextureFormat,
    (bytes, bytes_per_row): (&[u8], u32),
) -> wgpu::TextureView {
    let view = create_texture(device, label, size, format);
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes_per_row), rows_per_image: None };
    queue.write_texture(view.texture().as_image_copy(), bytes, layout, to_extent(size));
    view
}
