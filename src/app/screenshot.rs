//! Saves the viewport as a PNG file.

use std::time::Duration;

use super::{
    command::CommandResult, event::Event, notification::Notice, open_shader::OpenShader,
    render_controller::RenderController, render_thread::get_idle_sample_count, worker::EventSender,
};
use crate::{
    gpu::{self, OffscreenRenderer, RenderJob},
    storage::{self, DataDirectory, png},
};

/// How long quitting waits for a screenshot that is being drawn.
const SCREENSHOT_QUIT_TIMEOUT: Duration = Duration::from_secs(3);

fn get_no_frame_message() -> &'static str {
    tr_static!("there is no image to save yet", "保存できる絵がまだありません")
}

/// Saves the displayed frame into `data_directory` at full resolution, regardless of the render scale.
pub(super) fn save_screenshot(
    shader: &OpenShader,
    rendering: &RenderController,
    data_directory: DataDirectory,
    event_sender: EventSender,
) -> CommandResult {
    let viewport = rendering.get_viewport();
    let (Some(job), Some(workers), Some(program)) =
        (rendering.create_render_job(shader), rendering.get_workers(), viewport.get_displayed_program())
    else {
        return Err(get_no_frame_message().into());
    };
    let job = RenderJob { program: program.clone(), ..job };
    let render_mode = viewport.get_render_mode();
    let stem = shader.get_path().file_stem().unwrap_or_default().to_owned();
    let captured_frame = job.program.has_feedback().then(|| workers.render_thread.capture_frame());
    let gpu = workers.gpu.clone();
    let write_guard = event_sender.begin_write(SCREENSHOT_QUIT_TIMEOUT);
    event_sender.spawn_task("screenshot", async move |event_sender| {
        let _write_guard = write_guard;
        let render_screenshot = async |renderer: &mut OffscreenRenderer| {
            renderer.render_supersampled(&job, render_mode, get_idle_sample_count(&job)).await
        };
        let save_screenshot = async || -> Result<_, Box<dyn std::error::Error>> {
            let pixels = match captured_frame {
                Some(pixels) => pixels.recv_async().await.map_err(|_| get_no_frame_message())?,
                None => gpu::retry_on_device_loss(
                    &mut OffscreenRenderer::new(&gpu),
                    OffscreenRenderer::new,
                    render_screenshot,
                )
                .await
                .map_err(|error| error.into_diagnostic().message)?,
            };
            let bytes = png::encode_png(pixels.size.x, pixels.size.y, pixels.rgba.as_flattened())?;
            let directory = data_directory.get_screenshots_directory();
            Ok(storage::create_numbered(
                data_directory.get_file_system(),
                &directory,
                &stem.to_string_lossy(),
                "png",
                &bytes,
            )?)
        };
        event_sender.send_event(Event::Notice(save_screenshot().await.map_or_else(Notice::new_error, |path| {
            Notice::new_info(tr!("Saved {}", "{} に保存しました", path.display()))
        })));
    });
    Ok(())
}
