//! Renders egui primitives into a texture view with egui-wgpu. Both `Screen` implementations use it.

use egui::ClippedPrimitive;

use super::screen::UiLayer;

pub(super) struct EguiPainter {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: egui_wgpu::Renderer,
}

impl EguiPainter {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        // Dithering would alter the colors of the viewport image.
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self { renderer: egui_wgpu::Renderer::new(&device, format, options), device, queue }
    }

    /// Applies the texture updates of `layer`, then draws `primitives`, or `layer.primitives` if that is `None`.
    pub fn paint_layer(
        &mut self,
        layer: &mut UiLayer,
        primitives: Option<&[ClippedPrimitive]>,
        view: &wgpu::TextureView,
        load: wgpu::LoadOp<wgpu::Color>,
    ) {
        let Self { device, queue, renderer } = self;
        for (id, deltas) in layer.textures.set.drain() {
            deltas.iter().for_each(|delta| renderer.update_texture(device, queue, id, delta));
        }
        let primitives = primitives.unwrap_or(&layer.primitives);
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: layer.size.into(), pixels_per_point: layer.pixels_per_point };
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("ui") });
        renderer.update_buffers(device, queue, &mut encoder, primitives, &screen);
        let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("ui_pass"),
            color_attachments,
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), primitives, &screen);
        queue.submit([encoder.finish()]);
        layer.textures.free.drain().for_each(|id| renderer.free_texture(&id));
    }
}
