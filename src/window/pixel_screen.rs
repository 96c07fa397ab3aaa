//! The [`Screen`] for CPU adapters and OpenGL, which composites the rendered frame and the UI in CPU memory.

use std::{num::NonZeroU32, sync::Arc};

use winit::window::Window;

use super::{
    WindowError, compose,
    damage::PixelRect,
    overlay::Overlay,
    screen::{Screen, UiLayer},
};
use crate::gpu::{Image, RenderedFrame};

pub(super) struct PixelScreen {
    window: Arc<Window>,
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    overlay: Overlay,
    /// The window rectangle, the viewport rectangle and whether there was a frame, at the last present.
    layout: Option<(PixelRect, PixelRect, bool)>,
}

impl PixelScreen {
    pub fn new(window: &Arc<Window>, backend: wgpu::Backend) -> Result<Self, WindowError> {
        let surface = softbuffer::Context::new(window.clone())
            .and_then(|context| softbuffer::Surface::new(&context, window.clone()));
        Ok(Self {
            window: window.clone(),
            surface: surface.map_err(to_window_error)?,
            overlay: Overlay::new(backend),
            layout: None,
        })
    }
}

fn to_window_error(error: softbuffer::SoftBufferError) -> WindowError {
    tr!("the window can't be drawn to: {error}", "ウィンドウに描画できません: {error}").into()
}

impl Screen for PixelScreen {
    fn present(
        &mut self,
        layer: &mut UiLayer,
        frame: Option<&RenderedFrame>,
        is_new_frame: bool,
    ) -> Result<(), WindowError> {
        let [Some(width), Some(height)] = layer.size.to_array().map(NonZeroU32::new) else { return Ok(()) };
        let mut damage = if layer.is_new { self.overlay.redraw_damaged_rects(layer)? } else { Vec::new() };
        let pixels = frame.and_then(|frame| if let Image::Pixels(pixels) = &frame.image { Some(pixels) } else { None });
        let window_rect = PixelRect::from_size(layer.size);
        let viewport_rect = PixelRect::from_rect(layer.viewport_rect, layer.pixels_per_point).intersect(window_rect);

        self.surface.resize(width, height).map_err(to_window_error)?;
        let mut buffer = self.surface.buffer_mut().map_err(to_window_error)?;
        let layout = (window_rect, viewport_rect, pixels.is_some());
        if self.layout.replace(layout) != Some(layout) || buffer.age() != 1 {
            damage = vec![window_rect];
        }
        let mut framebuffer = compose::Framebuffer { pixels: &mut buffer, width: width.get() };
        for &area in &damage {
            framebuffer.copy_overlay(self.overlay.get_pixels(), area);
        }
        if let Some(pixels) =
            pixels.filter(|_| is_new_frame || damage.iter().any(|area| !area.intersect(viewport_rect).is_empty()))
        {
            framebuffer.blit_scaled(pixels, viewport_rect);
            framebuffer.blend_overlay(self.overlay.get_pixels(), viewport_rect);
        }
        self.window.pre_present_notify();
        // Present the whole buffer, since the window system may have exposed any region.
        buffer.present().map_err(to_window_error)
    }
}
