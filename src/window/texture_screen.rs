//! The [`Screen`] for GPU adapters: a wgpu surface on the device that renders the shader.

use std::{sync::Arc, time::Duration};

use egui::TextureId;
use wgpu::CurrentSurfaceTexture as Current;
use winit::window::Window;

use super::{
    WindowError,
    egui_painter::EguiPainter,
    screen::{Screen, UiLayer},
};
use crate::{
    app::RenderResult,
    gpu::{self, Image, RenderedFrame},
};

pub(super) struct TextureScreen {
    instance: wgpu::Instance,
    window: Arc<Window>,
    surface: Option<wgpu::Surface<'static>>,
    /// A zero width marks the surface for reconfiguration.
    configuration: wgpu::SurfaceConfiguration,
    painter: EguiPainter,
    viewport_texture: Option<(TextureId, wgpu::TextureView)>,
}

impl TextureScreen {
    pub fn new(
        instance: wgpu::Instance,
        window: &Arc<Window>,
        surface: wgpu::Surface<'static>,
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self, WindowError> {
        let mut configuration = surface.get_default_config(adapter, 0, 0).ok_or(tr_static!(
            "the adapter can't draw to this window",
            "このアダプターでは、このウィンドウに描画できません"
        ))?;
        configuration.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(adapter).formats)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        configuration.desired_maximum_frame_latency = 1;
        let painter = EguiPainter::new(device.clone(), queue.clone(), configuration.format);
        Ok(Self {
            instance,
            window: window.clone(),
            surface: Some(surface),
            configuration,
            painter,
            viewport_texture: None,
        })
    }

    /// Binds the viewport's egui texture ID, which never changes, to the texture of `frame`.
    fn update_viewport_texture(&mut self, frame: Option<&RenderedFrame>) -> Option<TextureId> {
        let Image::Texture(view) = &frame?.image else { return None };
        let EguiPainter { device, renderer, .. } = &mut self.painter;
        let filter = wgpu::FilterMode::Linear;
        let (id, registered_view) = self
            .viewport_texture
            .get_or_insert_with(|| (renderer.register_native_texture(device, view, filter), view.clone()));
        if registered_view != view {
            renderer.update_egui_texture_from_wgpu_texture(device, view, filter, *id);
            *registered_view = view.clone();
        }
        Some(*id)
    }

    fn acquire_surface_texture(&mut self, size: glam::UVec2) -> Result<Option<wgpu::SurfaceTexture>, WindowError> {
        let surface = match &mut self.surface {
            Some(surface) => surface,
            slot => slot.insert(self.instance.create_surface(self.window.clone())?),
        };
        let configuration = &mut self.configuration;
        if (configuration.width, configuration.height) != size.into() {
            (configuration.width, configuration.height) = size.into();
            gpu::run_with_submissions_paused(|| surface.configure(&self.painter.device, configuration));
        }
        match surface.get_current_texture() {
            Current::Success(texture) | Current::Suboptimal(texture) => return Ok(Some(texture)),
            Current::Occluded => return Ok(None),
            Current::Validation => {
                return Err(tr_static!(
                    "the window's device was lost",
                    "ウィンドウのグラフィックスデバイスが失われました"
                )
                .into());
            }
            Current::Lost => (self.surface, configuration.width) = (None, 0),
            Current::Outdated | Current::Timeout => configuration.width = 0,
        }
        self.window.request_redraw();
        Ok(None)
    }
}

impl Screen for TextureScreen {
    fn get_viewport_texture(&mut self, result: Option<&RenderResult>) -> Option<TextureId> {
        self.update_viewport_texture(result.map(|result| &result.frame))
    }

    /// Presenting blocks on vsync, and a timer of the same period would drift in and out of phase with it.
    fn get_frame_interval(&self, refresh_interval: Duration) -> Duration {
        refresh_interval * 3 / 4
    }

    fn present(&mut self, layer: &mut UiLayer, frame: Option<&RenderedFrame>, _: bool) -> Result<(), WindowError> {
        self.update_viewport_texture(frame);
        if let Some(texture) = self.acquire_surface_texture(layer.size)? {
            let descriptor = wgpu::TextureViewDescriptor { label: Some("surface"), ..Default::default() };
            let view = texture.texture.create_view(&descriptor);
            self.painter.paint_layer(layer, None, &view, wgpu::LoadOp::Clear(wgpu::Color::BLACK));
            self.window.pre_present_notify();
            self.painter.queue.present(texture);
        }
        Ok(())
    }
}
