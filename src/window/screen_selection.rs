//! Selects the implementation of [`Screen`] for an adapter.

use std::sync::Arc;

use pollster::FutureExt;
use winit::window::Window;

use super::{WindowError, pixel_screen::PixelScreen, screen::Screen, texture_screen::TextureScreen};
use crate::gpu::{self, Gpu};

/// Creates the screen for an adapter. On a GPU, the UI shares the renderer's device. On a CPU driver or OpenGL, that
/// would block the UI during every compile, so frames are read back as pixels instead.
pub(super) fn create_screen(
    window: &Arc<Window>,
    selection: (wgpu::Instance, wgpu::Adapter),
) -> Result<(Box<dyn Screen>, Gpu), WindowError> {
    let (instance, adapter) = selection;
    let info = adapter.get_info();
    let shares_device = gpu::should_share_device(&adapter);
    #[cfg(feature = "test-hooks")]
    let shares_device = super::test_hooks::get_device_sharing_override().unwrap_or(shares_device);
    let surface = shares_device.then(|| instance.create_surface(window.clone()).ok()).flatten();
    Ok(match surface.filter(|surface| adapter.is_surface_supported(surface)) {
        Some(surface) => {
            let (device, queue) = gpu::open_device(&adapter).block_on()?;
            let screen = TextureScreen::new(instance, window, surface, &adapter, &device, &queue)?;
            (Box::new(screen), Gpu::from_shared_device(adapter, device, queue))
        }
        None => (Box::new(PixelScreen::new(window, info.backend)?), Gpu::new(adapter)),
    })
}
