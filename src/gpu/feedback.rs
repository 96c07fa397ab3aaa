//! The ping-pong textures of a shader that calls `previous`, and the schedule of its feedback steps.
//!
//! In the window, each frame advances one step from the last, across edits and resizes. Offscreen, step n is at n / 60
//! s and all steps up to the job's time are replayed first, so that the result is deterministic.

use std::sync::Arc;

use glam::UVec2;

use super::{
    RenderError, RenderJob, RenderOptions, device::Device, memory, readback::ReadbackLayout, resources::FEEDBACK_FORMAT,
};
use crate::shader::{Diagnostic, FrameInputs};

const STEP_RATE: f64 = FrameInputs::FRAME_RATE;
/// The minimum interval between steps, so that a high refresh rate does not speed up a simulation much.
const MIN_STEP_SECONDS: f64 = 0.75 / STEP_RATE;
/// Bounds memory use: feedback needs three textures of 16 bytes per pixel.
const MAX_PIXELS: u64 = 4096 * 4096;
/// The maximum time that is replayed from step 0.
const MAX_REPLAY_SECONDS: f64 = 3600.0;

#[derive(Default)]
pub(super) struct FeedbackBuffer {
    device: Option<Arc<Device>>,
    /// The index of the current step. `previous_texture` holds the result of the step before it.
    pub step_index: u32,
    pub previous_texture: Option<wgpu::TextureView>,
    /// The result of the current step, once a full frame of it has been rendered.
    current_texture: Option<wgpu::TextureView>,
    spare_texture: Option<wgpu::TextureView>,
    /// The shader time at which the current step was first rendered, in seconds.
    step_time: f64,
    /// Whether the current step was rendered with a click, which rendering it again would erase.
    has_click: bool,
    /// When replaying offscreen, the job that the steps so far were rendered for.
    job: Option<RenderJob>,
}

impl FeedbackBuffer {
    fn advance_step(&mut self) {
        if let Some(texture) = self.current_texture.take() {
            self.spare_texture = self.previous_texture.replace(texture);
            self.step_index = self.step_index.saturating_add(1);
        }
    }

    /// Starts the next step if it is due at the time of `inputs`. Restarts from step 0 if time went backwards.
    pub fn advance_interactively(&mut self, inputs: &FrameInputs) {
        if inputs.time < self.step_time {
            *self = Self::default();
        }
        let had_click = std::mem::replace(&mut self.has_click, inputs.is_click_frame());
        if self.current_texture.is_none() || had_click || inputs.time >= self.step_time + MIN_STEP_SECONDS {
            self.advance_step();
            self.step_time = inputs.time;
        }
    }

    /// Returns the index of the step at the time of `job`. Restarts from step 0 unless the steps so far lead to it.
    pub fn begin_replay(&mut self, job: &RenderJob) -> Result<u32, RenderError> {
        let time = job.inputs.time;
        if time > MAX_REPLAY_SECONDS {
            return Err(create_shader_error(tr!(
                "a shader that reads its last frame is drawn from its start, so its time can be at most {MAX_REPLAY_SECONDS} s",
                "前のフレームを読むシェーダーは最初から順に描くため、指定できる時刻は {MAX_REPLAY_SECONDS} 秒までです"
            )));
        }
        let target_step = (time * STEP_RATE + 1e-6) as u32;
        if target_step < self.step_index
            || !self.job.as_ref().is_some_and(|old_job| has_same_feedback_inputs(old_job, job))
        {
            *self = Self { job: Some(job.clone()), ..Self::default() };
        }
        Ok(target_step)
    }

    /// Advances past the current step if it is stored. Returns the job of the next step before `target_step`,
    /// which the caller must render and store, or `None` once `target_step` is reached.
    pub fn advance_replay(&mut self, job: &RenderJob, target_step: u32) -> Option<RenderJob> {
        if self.step_index < target_step {
            self.advance_step();
        }
        (self.step_index < target_step).then(|| {
            let mut step_job = RenderJob { options: RenderOptions::default(), ..job.clone() };
            step_job.inputs.seek_to(&job.program, get_step_time(self.step_index));
            step_job
        })
    }

    /// Stores the top left `size` texels of `frame_texture` as the result of the current step.
    pub fn store_frame(&mut self, device: &Device, frame_texture: &wgpu::TextureView, size: UVec2) {
        let reusable_texture = self
            .current_texture
            .take()
            .or(self.spare_texture.take())
            .filter(|texture| memory::get_texture_size(texture) == size);
        let texture = reusable_texture
            .unwrap_or_else(|| memory::create_texture(&device.raw, "feedback_step", size, FEEDBACK_FORMAT));
        let mut encoder = device.create_encoder("store_feedback_step");
        let [source, destination] = [frame_texture, &texture].map(|view| view.texture().as_image_copy());
        encoder.copy_texture_to_texture(source, destination, texture.texture().size());
        device.submit(encoder);
        self.current_texture = Some(texture);
    }

    /// Copies the textures to `device` if they are on another. On a CPU adapter, an edit often changes the device.
    pub async fn move_to_device(&mut self, device: &Arc<Device>) -> Result<(), RenderError> {
        let Some(old_device) =
            self.device.replace(device.clone()).filter(|old_device| !Arc::ptr_eq(old_device, device))
        else {
            return Ok(());
        };
        self.spare_texture = None;
        for texture in [&mut self.previous_texture, &mut self.current_texture] {
            let Some(view) = texture.take() else { continue };
            let (bytes, bytes_per_row) = old_device.run_guarded(download_texture(&old_device, &view)).await?;
            let size = memory::get_texture_size(&view);
            *texture = Some(
                device
                    .run_guarded(async {
                        Ok(memory::create_texture_with_data(
                            &device.raw,
                            &device.queue,
                            "feedback_step",
                            size,
                            FEEDBACK_FORMAT,
                            (&bytes, bytes_per_row),
                        ))
                    })
                    .await?,
            );
        }
        Ok(())
    }
}

/// Returns the bytes of a feedback texture, and the bytes per row.
async fn download_texture(device: &Device, view: &wgpu::TextureView) -> Result<(Vec<u8>, u32), RenderError> {
    let mut layout = ReadbackLayout::default();
    let region = layout.add_region(memory::get_texture_size(view), FEEDBACK_FORMAT);
    let buffer = layout.reuse_or_create_buffer(&device.raw, None);
    let mut encoder = device.create_encoder("feedback_readback");
    region.encode_copy(&mut encoder, view, UVec2::ZERO, &buffer);
    let buffer_slice = buffer.slice(..layout.get_byte_count());
    device.wait_for_completion(&device.submit_with_readback(encoder, buffer_slice)).await?;
    let bytes = buffer_slice.get_mapped_range().map_err(|error| RenderError::DeviceLost(error.to_string()))?;
    Ok((bytes.to_vec(), region.get_bytes_per_row()))
}

/// Returns the shader time of a replayed step, in seconds.
pub(super) fn get_step_time(step_index: u32) -> f64 {
    f64::from(step_index) / STEP_RATE
}

/// Rejects an image `size` of more than [`MAX_PIXELS`].
pub(super) fn validate_size(size: UVec2) -> Result<(), RenderError> {
    if size.as_u64vec2().element_product() > MAX_PIXELS {
        return Err(create_shader_error(tr!(
            "a shader that reads its last frame can have at most {MAX_PIXELS} pixels, which is 4096x4096",
            "前のフレームを読むシェーダーで描けるのは {MAX_PIXELS} ピクセル（4096x4096）までです"
        )));
    }
    Ok(())
}

fn create_shader_error(message: String) -> RenderError {
    Diagnostic::new_error(message).into()
}

/// Whether two jobs differ only in their time and render options.
fn has_same_feedback_inputs(old_job: &RenderJob, new_job: &RenderJob) -> bool {
    let (old_inputs, new_inputs) = (&old_job.inputs, &new_job.inputs);
    old_job.program.get_revision() == new_job.program.get_revision()
        && (old_job.size, old_inputs.mouse, old_inputs.press_position, old_inputs.view)
            == (new_job.size, new_inputs.mouse, new_inputs.press_position, new_inputs.view)
        && new_job
            .program
            .get_controls()
            .iter()
            .all(|control| control.get_value(&old_inputs.params) == control.get_value(&new_inputs.params))
}
