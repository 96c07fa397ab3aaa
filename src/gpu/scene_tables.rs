//! The textures that hold the tables of a pruned scene.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindingType, TextureFormat, TextureUsages, util::DeviceExt};

use super::{device::Device, memory, software::DriverQuirks};
use crate::shader::{Program, Resource, SceneTable, SceneTables};

struct UploadedTable {
    device: Arc<Device>,
    words: Arc<Vec<u32>>,
    texture: wgpu::TextureView,
}

/// The tables of the last job, on each device that has rendered with them.
#[derive(Default)]
pub(super) struct SceneTableCache(Vec<UploadedTable>);

impl SceneTableCache {
    /// Returns the binding index and the texture of each of `tables` that `program` reads, and evicts all other tables.
    pub fn get_or_upload_tables(
        &mut self,
        device: &Arc<Device>,
        program: &Program,
        tables: Option<&SceneTables>,
    ) -> Vec<(u32, wgpu::TextureView)> {
        let find_words = |&(binding, resource): &(u32, Resource)| {
            let Resource::SceneTable(table) = resource else { return None };
            Some((binding, table, tables?.get_words(table)))
        };
        let tables: Vec<_> = program.get_resources().iter().filter_map(find_words).collect();
        self.0.retain(|uploaded| tables.iter().any(|(_, _, words)| Arc::ptr_eq(&uploaded.words, words)));
        let get_or_upload = |(binding, table, words): (u32, SceneTable, &Arc<Vec<u32>>)| {
            let is_match =
                |uploaded: &UploadedTable| Arc::ptr_eq(&uploaded.device, device) && Arc::ptr_eq(&uploaded.words, words);
            let index = self.0.iter().position(is_match).unwrap_or_else(|| {
                let texture = upload_scene_table(device, table, words);
                self.0.push(UploadedTable { device: device.clone(), words: words.clone(), texture });
                self.0.len() - 1
            });
            (binding, self.0[index].texture.clone())
        };
        tables.into_iter().map(get_or_upload).collect()
    }
}

fn get_format(table: SceneTable) -> TextureFormat {
    if table == SceneTable::Cells { TextureFormat::R32Uint } else { TextureFormat::Rgba32Uint }
}

pub(super) fn get_binding_type(device: &Device, table: SceneTable) -> BindingType {
    let (format, view_dimension) = (get_format(table), wgpu::TextureViewDimension::D2);
    match device.quirks.uses_storage_tables {
        true => BindingType::StorageTexture { access: wgpu::StorageTextureAccess::ReadOnly, format, view_dimension },
        false => {
            BindingType::Texture { sample_type: wgpu::TextureSampleType::Uint, view_dimension, multisampled: false }
        }
    }
}

fn upload_scene_table(device: &Device, table: SceneTable, words: &[u32]) -> wgpu::TextureView {
    let size = UVec2::new(table.get_width() as u32, (words.len() / table.count_row_words()) as u32);
    let usage =
        if device.quirks.uses_storage_tables { TextureUsages::STORAGE_BINDING } else { TextureUsages::TEXTURE_BINDING };
    let descriptor =
        wgpu::TextureDescriptor { usage, ..memory::create_texture_descriptor("scene_table", size, get_format(table)) };
    let texture = device.raw.create_texture_with_data(
        &device.queue,
        &descriptor,
        Default::default(),
        bytemuck::cast_slice(words),
    );
    memory::create_view(&texture, "scene_table")
}

/// Creates the table that a pipeline reads in its first draw. Zeros are an instruction that ends its list.
pub(super) fn create_empty_table(device: &Device, table: SceneTable) -> wgpu::TextureView {
    let row_count = DriverQuirks::PLACEHOLDER_TEXTURE_SIZE.y as usize;
    upload_scene_table(device, table, &vec![0; row_count * table.count_row_words()])
}
