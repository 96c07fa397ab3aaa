//! The render targets, uniform buffers and bind groups of one thread on one device, and the commands that use them.

use std::{
    cell::OnceCell,
    sync::{Arc, Mutex, PoisonError},
};

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat};

use super::{
    device::Device,
    frame_pass::{FramePass, RenderTarget},
    loop_report::ALPHA_NOT_RENDERED,
    memory::{create_buffer, create_texture},
    tile::Tile,
    uniforms::{FIRST_VALUE_BYTES, FrameUniform, PassUniform, VALUE_BYTES, XrayUniform},
};

/// The start and the end of a submission, and the buffer that they are resolved to.
pub(super) struct TimestampQueries {
    pub query_set: wgpu::QuerySet,
    pub buffer: wgpu::Buffer,
}

/// The readback buffers that no submission is using.
#[derive(Clone, Default)]
pub(super) struct ReadbackPool(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl ReadbackPool {
    pub fn take_buffer(&self) -> Option<wgpu::Buffer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    pub fn return_buffer(&self, buffer: wgpu::Buffer) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(buffer);
    }
}

pub(super) struct FrameResources {
    pub device: Arc<Device>,
    /// The maximum image size.
    pub size: UVec2,
    frame_buffer: wgpu::Buffer,
    values_buffer: wgpu::Buffer,
    xray_buffer: wgpu::Buffer,
    /// Created on first use, and indexed by [`RenderTarget`]. Each pass of a submission has a uniform of its own.
    textures: [OnceCell<wgpu::TextureView>; 8],
    pass_buffers: [OnceCell<wgpu::Buffer>; 8],
    /// Without and with the coarser cones.
    bind_groups: [[OnceCell<wgpu::BindGroup>; 2]; 8],
    timestamp_queries: OnceCell<TimestampQueries>,
    pub readback_pool: ReadbackPool,
    /// Bind group 1 for the current frame.
    pub resource_bind_group: Option<wgpu::BindGroup>,
    pub writes_feedback: bool,
}

impl FrameResources {
    pub fn new(device: Arc<Device>, size: UVec2) -> Self {
        let create_uniform_buffer =
            |label, byte_count| create_buffer(&device.raw, label, byte_count, BufferUsages::UNIFORM);
        Self {
            frame_buffer: create_uniform_buffer("frame_uniform", size_of::<FrameUniform>() as u64),
            values_buffer: create_uniform_buffer("values_uniform", VALUE_BYTES),
            xray_buffer: create_uniform_buffer("xray_uniform", size_of::<XrayUniform>() as u64),
            textures: Default::default(),
            bind_groups: Default::default(),
            pass_buffers: Default::default(),
            timestamp_queries: OnceCell::new(),
            readback_pool: ReadbackPool::default(),
            resource_bind_group: None,
            writes_feedback: false,
            device,
            size,
        }
    }

    /// Writes the uniforms that all passes of a frame share.
    pub fn write_frame_uniforms(&self, frame: FrameUniform, values: &[u32], xray_uniform: Option<XrayUniform>) {
        if let Some(xray_uniform) = xray_uniform {
            self.device.queue.write_buffer(&self.xray_buffer, 0, bytemuck::bytes_of(&xray_uniform));
        }
        self.device.queue.write_buffer(&self.frame_buffer, 0, bytemuck::bytes_of(&frame));
        if !values.is_empty() {
            self.device.queue.write_buffer(&self.values_buffer, 0, bytemuck::cast_slice(values));
        }
    }

    /// Encodes `tiles` of `pass`. They must be submitted before the next call for the same target, which overwrites its
    /// uniform.
    pub fn encode_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pass: &FramePass,
        tiles: &[Tile],
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) {
        let FramePass { pipeline, target, reads_cones, uniform, .. } = *pass;
        let pass_buffer = self.pass_buffers[target as usize].get_or_init(|| {
            create_buffer(&self.device.raw, "pass_uniform", size_of::<PassUniform>() as u64, BufferUsages::UNIFORM)
        });
        let bind_group = self.bind_groups[target as usize][usize::from(reads_cones)].get_or_init(|| {
            let cone_target = match target {
                RenderTarget::Color if reads_cones => RenderTarget::FineCones,
                RenderTarget::FineCones if reads_cones => RenderTarget::CoarseCones,
                _ => RenderTarget::NoCones,
            };
            let buffers = [&self.frame_buffer, pass_buffer, &self.values_buffer].map(wgpu::Buffer::as_entire_binding);
            let overflow_values =
                wgpu::BufferBinding { buffer: &self.values_buffer, offset: FIRST_VALUE_BYTES, size: None };
            let cone_binding = wgpu::BindingResource::TextureView(self.get_texture(cone_target));
            let resources = buffers.into_iter().chain([
                cone_binding,
                wgpu::BindingResource::Buffer(overflow_values),
                self.xray_buffer.as_entire_binding(),
            ]);
            self.create_bind_group("engine_bindings", &self.device.bind_group_layout, resources)
        });
        self.device.queue.write_buffer(pass_buffer, 0, bytemuck::bytes_of(&uniform));
        let bind_groups: Vec<_> = [bind_group].into_iter().chain(&self.resource_bind_group).collect();
        let feedback_target = (self.writes_feedback && target == RenderTarget::Color).then_some(RenderTarget::Feedback);
        let views: Vec<_> =
            [target].into_iter().chain(feedback_target).map(|target| self.get_texture(target)).collect();
        let render_pass = begin_render_pass(encoder, target.get_label(), &views, wgpu::LoadOp::Load, timestamp_writes);
        draw_tiles(render_pass, pipeline, &bind_groups, tiles);
    }

    /// Encodes a pass that sets the loop report of every pixel to [`ALPHA_NOT_RENDERED`].
    pub fn clear_color_target(&self, encoder: &mut wgpu::CommandEncoder) {
        let color = wgpu::Color { a: f64::from(ALPHA_NOT_RENDERED) / 255.0, ..wgpu::Color::BLACK };
        begin_render_pass(encoder, "clear", &[self.get_texture(RenderTarget::Color)], wgpu::LoadOp::Clear(color), None);
    }

    /// Encodes a pass that writes the highest loop report of each of `blocks` to [`RenderTarget::LoopReports`].
    pub fn gather_reports(&self, encoder: &mut wgpu::CommandEncoder, blocks: &[Tile]) {
        let (pipeline, target) = (&self.device.get_present_pipelines().gather_reports, RenderTarget::LoopReports);
        let render_pass =
            begin_render_pass(encoder, target.get_label(), &[self.get_texture(target)], wgpu::LoadOp::Load, None);
        draw_tiles(render_pass, pipeline, &[&self.bind_color_target(pipeline)], blocks);
    }

    /// Copies the top left `size` pixels of the color target to a new texture, with alpha 1 instead of loop reports.
    pub fn create_opaque_copy(&self, encoder: &mut wgpu::CommandEncoder, size: UVec2) -> wgpu::TextureView {
        let pipeline = &self.device.get_present_pipelines().make_opaque;
        let copy = create_texture(&self.device.raw, "output_image", size, TextureFormat::Rgba8Unorm);
        let render_pass =
            begin_render_pass(encoder, "opaque_copy", &[&copy], wgpu::LoadOp::Clear(wgpu::Color::BLACK), None);
        draw_tiles(render_pass, pipeline, &[&self.bind_color_target(pipeline)], &[Tile::from_size(size)]);
        copy
    }

    /// Returns `None` if the device does not time its submissions.
    pub fn get_timestamp_queries(&self) -> Option<&TimestampQueries> {
        let create_queries = || {
            let (label, ty) = (Some("timestamps"), wgpu::QueryType::Timestamp);
            let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
            TimestampQueries {
                query_set: self.device.raw.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count: 2 }),
                buffer: create_buffer(&self.device.raw, "timestamps", 2 * u64::from(wgpu::QUERY_SIZE), usage),
            }
        };
        self.device.has_timestamps().then(|| self.timestamp_queries.get_or_init(create_queries))
    }

    pub fn get_texture(&self, target: RenderTarget) -> &wgpu::TextureView {
        self.textures[target as usize].get_or_init(|| {
            create_texture(&self.device.raw, target.get_label(), target.get_size(self.size), target.get_format())
        })
    }

    fn bind_color_target(&self, pipeline: &wgpu::RenderPipeline) -> wgpu::BindGroup {
        let color_binding = wgpu::BindingResource::TextureView(self.get_texture(RenderTarget::Color));
        self.create_bind_group("color_input", &pipeline.get_bind_group_layout(0), [color_binding].into_iter())
    }

    fn create_bind_group<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl Iterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries })
    }
}

fn begin_render_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    views: &[&wgpu::TextureView],
    load: wgpu::LoadOp<wgpu::Color>,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let create_attachment =
        |&view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops });
    let color_attachments = &views.iter().map(create_attachment).collect::<Vec<_>>();
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments,
        timestamp_writes,
        ..Default::default()
    })
}

fn draw_tiles(
    mut pass: wgpu::RenderPass,
    pipeline: &wgpu::RenderPipeline,
    bind_groups: &[&wgpu::BindGroup],
    tiles: &[Tile],
) {
    pass.set_pipeline(pipeline);
    (0..).zip(bind_groups).for_each(|(index, &group)| pass.set_bind_group(index, group, &[]));
    for tile in tiles {
        pass.set_scissor_rect(tile.origin.x, tile.origin.y, tile.size.x, tile.size.y);
        pass.draw(0..3, 0..1);
    }
}
