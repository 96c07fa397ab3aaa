//! Bind group 1 of a shader: its images, samplers and previous frame.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use glam::UVec2;
use wgpu::{BindingResource, BindingType, TextureFormat, TextureSampleType};

use super::{device::Device, memory, scene_tables, software::DriverQuirks};
use crate::shader::{Bitmap, MipLevel, Program, Resource};

/// The format of feedback textures, which store the bits of a frame's floats.
pub(super) const FEEDBACK_FORMAT: TextureFormat = TextureFormat::Rgba32Uint;
/// Bytes of one copy to a texture. wgpu holds a staging buffer for each copy until its submission is complete.
const UPLOAD_CHUNK_BYTES: usize = 16 << 20;
/// Bytes of a program's textures above which they are kept on only one device at a time.
const MAX_REPLICATED_BYTES: usize = 1 << 30;

/// The layout and default resources of a pipeline set's bind group 1.
pub(super) struct ResourceBindings {
    pub layout: wgpu::BindGroupLayout,
    entries: Vec<(u32, Resource)>,
    sampler: wgpu::Sampler,
    gray_texture: wgpu::TextureView,
    zero_texture: wgpu::TextureView,
    /// Indexed by [`crate::shader::SceneTable`].
    empty_tables: [OnceLock<wgpu::TextureView>; 2],
}

impl ResourceBindings {
    /// Returns `None` if `program` has no resources.
    pub async fn new(device: &Device, program: &Program) -> Option<Self> {
        let resources = Some(program.get_resources().to_vec()).filter(|resources| !resources.is_empty())?;
        let create_texture_type = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let create_entry = |&(binding, resource): &(u32, Resource)| {
            let ty = match resource {
                Resource::Image => create_texture_type(TextureSampleType::Float { filterable: true }),
                Resource::PreviousFrame => create_texture_type(TextureSampleType::Uint),
                Resource::SceneTable(table) => scene_tables::get_binding_type(device, table),
                Resource::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }
        };
        let entries = &resources.iter().map(create_entry).collect::<Vec<_>>();
        let sampler = device.raw.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("image_sampler"),
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Some(Self {
            layout: device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("shader_resources"),
                entries,
            }),
            entries: resources,
            sampler,
            empty_tables: Default::default(),
            gray_texture: upload_mip_levels(device, &[MipLevel { size: UVec2::ONE, rgba: vec![128, 128, 128, 255] }])
                .await,
            zero_texture: memory::create_texture(
                &device.raw,
                "empty_previous_frame",
                DriverQuirks::PLACEHOLDER_TEXTURE_SIZE,
                FEEDBACK_FORMAT,
            ),
        })
    }

    /// Binds a gray texture for a binding that is missing from `images`, and zeros if `previous_texture` is `None`.
    pub fn create_bind_group(
        &self,
        device: &Device,
        images: &[(u32, wgpu::TextureView)],
        previous_texture: Option<&wgpu::TextureView>,
    ) -> wgpu::BindGroup {
        let create_entry = |&(binding, resource): &(u32, Resource)| {
            let image = images.iter().find(|(image_binding, _)| *image_binding == binding).map(|(_, view)| view);
            let resource = match resource {
                Resource::Image => BindingResource::TextureView(image.unwrap_or(&self.gray_texture)),
                Resource::PreviousFrame => BindingResource::TextureView(previous_texture.unwrap_or(&self.zero_texture)),
                Resource::SceneTable(table) => BindingResource::TextureView(image.unwrap_or_else(|| {
                    self.empty_tables[table as usize].get_or_init(|| scene_tables::create_empty_table(device, table))
                })),
                Resource::Sampler => BindingResource::Sampler(&self.sampler),
            };
            wgpu::BindGroupEntry { binding, resource }
        };
        let entries = &self.entries.iter().map(create_entry).collect::<Vec<_>>();
        device.raw.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("shader_resources"),
            layout: &self.layout,
            entries,
        })
    }
}

/// The uploaded textures, by device and bitmap.
#[derive(Default)]
pub(super) struct TextureCache(Vec<(Arc<Device>, Arc<Bitmap>, wgpu::TextureView)>);

impl TextureCache {
    /// Returns the texture for each binding of `program` that has a bitmap, and evicts textures that it does not use.
    pub async fn get_or_upload_textures(
        &mut self,
        device: &Arc<Device>,
        program: &Program,
    ) -> Vec<(u32, wgpu::TextureView)> {
        let list_bitmaps =
            || program.get_images().iter().filter_map(|image| Some((image.binding, image.bitmap.as_ref()?)));
        self.0.retain(|(_, cached_bitmap, _)| list_bitmaps().any(|(_, bitmap)| Arc::ptr_eq(cached_bitmap, bitmap)));
        let distinct_bitmaps: HashMap<_, _> = list_bitmaps().map(|(_, bitmap)| (Arc::as_ptr(bitmap), bitmap)).collect();
        if distinct_bitmaps.values().map(|bitmap| bitmap.get_texture_bytes()).sum::<usize>() > MAX_REPLICATED_BYTES {
            self.0.retain(|(owner, ..)| Arc::ptr_eq(owner, device));
        }
        let mut textures = Vec::new();
        for (binding, bitmap) in list_bitmaps() {
            let cached_index = self
                .0
                .iter()
                .position(|(owner, cached_bitmap, _)| Arc::ptr_eq(owner, device) && Arc::ptr_eq(cached_bitmap, bitmap));
            let index = cached_index.unwrap_or(self.0.len());
            if cached_index.is_none() {
                self.0.push((
                    device.clone(),
                    bitmap.clone(),
                    upload_mip_levels(device, &bitmap.load_mip_levels()).await,
                ));
            }
            textures.push((binding, self.0[index].2.clone()));
        }
        textures
    }
}

/// Uploads a mipmapped texture, skipping levels that exceed the device's maximum texture size.
async fn upload_mip_levels(device: &Device, levels: &[MipLevel]) -> wgpu::TextureView {
    let max_dimension = device.raw.limits().max_texture_dimension_2d;
    let levels = &levels[levels.partition_point(|level| level.size.max_element() > max_dimension)..];
    let texture = device.raw.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        ..memory::create_texture_descriptor("shader_image", levels[0].size, TextureFormat::Rgba8Unorm)
    });
    let mut staged_bytes = 0;
    for (mip_level, level) in (0..).zip(levels) {
        let row_bytes = 4 * level.size.x as usize;
        let rows_per_chunk = UPLOAD_CHUNK_BYTES / row_bytes;
        for (y, chunk) in (0..).step_by(rows_per_chunk).zip(level.rgba.chunks(rows_per_chunk * row_bytes)) {
            let origin = wgpu::Origin3d { x: 0, y, z: 0 };
            let height = (chunk.len() / row_bytes) as u32;
            device.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
                chunk,
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() },
                wgpu::Extent3d { width: level.size.x, height, depth_or_array_layers: 1 },
            );
            staged_bytes += chunk.len();
            if staged_bytes >= UPLOAD_CHUNK_BYTES {
                // A lost device is reported by the frame that follows.
                _ = device.flush_uploads().await;
                staged_bytes = 0;
            }
        }
    }
    memory::create_view(&texture, "shader_image")
}
