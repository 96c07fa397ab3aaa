//! Retries offscreen work after device loss.

use super::{Gpu, OffscreenRenderer};

/// Runs `task`. If the device of `renderer` is lost, before or during it, `create_renderer` replaces `renderer`. After
/// a loss during `task`, it runs once more. A second loss is attributed to the shader, and appears in the result.
pub async fn retry_on_device_loss<T>(
    renderer: &mut OffscreenRenderer,
    create_renderer: fn(&Gpu) -> OffscreenRenderer,
    mut task: impl AsyncFnMut(&mut OffscreenRenderer) -> T,
) -> T {
    let replace_if_lost = |renderer: &mut OffscreenRenderer| {
        let is_lost = renderer.get_gpu().has_lost_device();
        if is_lost {
            log::warn!("replacing the offscreen renderer after device loss");
            *renderer = create_renderer(renderer.get_gpu());
        }
        is_lost
    };
    replace_if_lost(renderer);
    let first_result = task(renderer).await;
    if replace_if_lost(renderer) { task(renderer).await } else { first_result }
}
