//! The [`Screen`] trait, which presents the UI and the rendered frame.

use std::time::Duration;

use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use glam::UVec2;

use super::WindowError;
use crate::{app::RenderResult, gpu::RenderedFrame};

/// The output of the last UI pass.
pub(super) struct UiLayer {
    pub primitives: Vec<ClippedPrimitive>,
    /// Texture updates that the screen has not applied yet.
    pub textures: TexturesDelta,
    /// The window size in pixels.
    pub size: UVec2,
    pub pixels_per_point: f32,
    /// The viewport rectangle, in points.
    pub viewport_rect: egui::Rect,
    pub viewport_texture: Option<TextureId>,
    pub is_new: bool,
}

impl Default for UiLayer {
    fn default() -> Self {
        let (primitives, textures, size, viewport_texture, is_new) = Default::default();
        Self {
            primitives,
            textures,
            size,
            pixels_per_point: 1.0,
            viewport_rect: egui::Rect::ZERO,
            viewport_texture,
            is_new,
        }
    }
}

impl Drop for UiLayer {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

pub(super) trait Screen {
    /// The texture that the panels draw in the viewport. With `None`, they leave the viewport transparent.
    fn get_viewport_texture(&mut self, _result: Option<&RenderResult>) -> Option<TextureId> {
        None
    }

    /// The minimum interval between animation frames, given the display's `refresh_interval`.
    fn get_frame_interval(&self, refresh_interval: Duration) -> Duration {
        refresh_interval
    }

    /// Presents `layer` and `frame`. After an error, the screen must be recreated.
    ///
    /// It calls [`winit::window::Window::pre_present_notify`] only directly before it presents a buffer. On Wayland that requests a
    /// frame callback, winit sends no redraw until the callback comes, and it never comes without a commit.
    fn present(
        &mut self,
        layer: &mut UiLayer,
        frame: Option<&RenderedFrame>,
        is_new_frame: bool,
    ) -> Result<(), WindowError>;
}
