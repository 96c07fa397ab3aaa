//! Renders frames on one thread, on whichever device each pipeline set belongs to.

use std::time::Duration;

use glam::{UVec2, Vec2};

use super::{
    Image, MAX_IMAGE_DIMENSION, PipelineSet, Pixels, RenderError, RenderInterruption, RenderJob, RenderMode,
    RenderedFrame,
    camera_estimate::CameraEstimate,
    feedback::{self, FeedbackBuffer},
    frame::FrameContext,
    memory,
    pass_runner::PassRunner,
    steady_frame::UncheckedFrame,
};
use crate::shader::Diagnostic;

/// The pixel counts of the calibration frames of a new pipeline set. The second is rendered only if the first took hardly
/// longer than its fixed time, as on a GPU.
const CALIBRATION_PIXEL_COUNTS: [f32; 2] = [4096.0, 65_536.0];

/// The target time of a tile in the window, which bounds how long an edit waits for the frame in progress.
pub const WINDOW_TILE_TIME: Duration = Duration::from_millis(5);

/// The reason that a frame is rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FramePurpose {
    Still,
    /// Another frame follows, so this one may be a single submission whose report is read later.
    Animation,
    /// The frame is also stored as the result of the current feedback step.
    FeedbackStep,
}

pub struct Renderer {
    pub(super) pass_runner: PassRunner,
    /// Whether feedback continues from the last rendered frame, instead of being replayed from time 0.
    is_interactive: bool,
    unchecked_frame: Option<UncheckedFrame>,
}

impl Renderer {
    /// Each submission is sized to take about `target_tile_time`, or longer where the fixed time of one is large.
    /// Zero gives one block per submission.
    pub fn new(target_tile_time: Duration) -> Self {
        Self { pass_runner: PassRunner::new(target_tile_time), is_interactive: false, unchecked_frame: None }
    }

    /// Returns a renderer with the window's tile time and output.
    pub fn for_window() -> Self {
        Self::new(WINDOW_TILE_TIME).with_window_output()
    }

    /// Outputs textures instead of pixels when rendering on the window's device, and makes feedback interactive.
    #[must_use]
    pub fn with_window_output(mut self) -> Self {
        self.pass_runner.outputs_textures = true;
        self.is_interactive = true;
        self
    }

    /// Measures the cost of `pipelines` on low-resolution frames. Does nothing if the cost is already known.
    pub async fn calibrate_pipeline(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<(), RenderInterruption> {
        if pipelines.lock_scheduler().has_measured_frame() {
            return Ok(());
        }
        for pixel_count in CALIBRATION_PIXEL_COUNTS {
            let scale = (pixel_count / job.get_region().size.as_vec2().element_product()).sqrt();
            self.render_single_frame(pipelines, job, scale, FramePurpose::Still, should_continue).await?;
            if scale >= 1.0 || pipelines.lock_scheduler().is_pixel_cost_known() {
                break;
            }
        }
        Ok(())
    }

    /// Renders a frame at `scale`, or at scale 1 for a feedback step. Calls `should_continue` before each tile.
    pub async fn render_frame(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        scale: f32,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<RenderedFrame, RenderInterruption> {
        self.render_next_frame(pipelines, job, scale, FramePurpose::Still, should_continue).await
    }

    /// Like [`Self::render_frame`], for a frame that another will follow. The frame may be unchecked: see
    /// [`RenderedFrame::is_checked`].
    pub async fn render_animation_frame(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        scale: f32,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<RenderedFrame, RenderInterruption> {
        self.render_next_frame(pipelines, job, scale, FramePurpose::Animation, should_continue).await
    }

    async fn render_next_frame(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        scale: f32,
        purpose: FramePurpose,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<RenderedFrame, RenderInterruption> {
        match self.advance_to_frame(pipelines, job, should_continue).await? {
            true => self.render_single_frame(pipelines, job, 1.0, FramePurpose::FeedbackStep, should_continue).await,
            false => self.render_single_frame(pipelines, job, scale, purpose, should_continue).await,
        }
    }

    /// Renders to CPU memory from the current feedback state, without advancing it.
    pub async fn render_snapshot(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        scale: f32,
    ) -> Result<Pixels, RenderInterruption> {
        self.render_to_memory(async |renderer| {
            renderer.render_single_frame(pipelines, job, scale, FramePurpose::Still, &mut || true).await
        })
        .await
    }

    /// Renders at scale 1 to CPU memory, on any device.
    pub async fn render_pixels(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<Pixels, RenderInterruption> {
        self.render_to_memory(async |renderer| renderer.render_frame(pipelines, job, 1.0, should_continue).await).await
    }

    async fn render_to_memory(
        &mut self,
        render: impl AsyncFnOnce(&mut Self) -> Result<RenderedFrame, RenderInterruption>,
    ) -> Result<Pixels, RenderInterruption> {
        let outputs_textures = std::mem::take(&mut self.pass_runner.outputs_textures);
        let result = render(self).await;
        self.pass_runner.outputs_textures = outputs_textures;
        match result?.image {
            Image::Pixels(pixels) => Ok(pixels),
            Image::Texture(_) => unreachable!("outputs_textures was false, so the frame must hold pixels"),
        }
    }

    /// Converts `pixels` to the kind of [`Image`] that [`Self::render_frame`] returns for `pipelines`.
    pub async fn create_output_image(&self, pipelines: &PipelineSet, pixels: Pixels) -> Result<Image, RenderError> {
        let device = &pipelines.device;
        match self.pass_runner.outputs_textures && device.is_shared {
            true => {
                device
                    .run_guarded(async {
                        Ok(Image::Texture(memory::upload_pixels(&device.raw, &device.queue, &pixels)))
                    })
                    .await
            }
            false => Ok(Image::Pixels(pixels)),
        }
    }

    async fn render_single_frame(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        scale: f32,
        purpose: FramePurpose,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<RenderedFrame, RenderInterruption> {
        let size = job.get_region().size;
        let max_dimension = MAX_IMAGE_DIMENSION.min(pipelines.device.raw.limits().max_texture_dimension_2d);
        if size.min_element() == 0 || size.max_element() > max_dimension {
            let UVec2 { x, y } = size;
            let message = tr!(
                "an image's width and height must be from 1 to {max_dimension} pixels, not {x}x{y}",
                "絵の一辺は 1〜{max_dimension} ピクセルにしてください（指定は {x}x{y} です）"
            );
            return Err(RenderError::from(Diagnostic::new_error(message)).into());
        }
        let camera = match &pipelines.trace_pipelines {
            Some(trace_pipelines) => {
                Some(CameraEstimate::from_trace_pass(&mut self.pass_runner, trace_pipelines, job).await?)
            }
            None => None,
        };
        let xray_uniform = camera.map(|camera| camera.to_view_uniform(&job.options));
        let scale = scale.min(1.0);
        let render_size = (size.as_vec2() * scale).round().max(Vec2::ONE).as_uvec2();
        let (extent, full_pixel_count) = ((job.get_region(), render_size), size.element_product());
        let create_frame = |image, render_time, is_checked| RenderedFrame {
            image,
            scale,
            render_time,
            is_checked,
            view: job.get_effective_view(),
            contour_interval: xray_uniform.unwrap_or_default().contour_interval,
        };

        let mut steady_frame = None;
        if purpose == FramePurpose::Animation && pipelines.device.has_timestamps() {
            let submit = async |frame: &mut FrameContext<'_>| frame.submit_steady_frame().await;
            (steady_frame, _) = self
                .pass_runner
                .run_frame_passes(pipelines, job, xray_uniform, extent, should_continue, submit)
                .await?;
        }
        // The device has the next frame queued by now, so it does not idle while this waits.
        let was_last_frame_valid = match self.unchecked_frame.take() {
            Some(frame) => frame.read_report().await?,
            None => true,
        };
        if let Some((mut submission, pixel_count)) = steady_frame.filter(|_| was_last_frame_valid) {
            let texture = submission.texture.take().expect("a steady frame is output as a texture");
            let scheduler = pipelines.scheduler.clone();
            self.unchecked_frame = Some(UncheckedFrame { submission, scheduler, pixel_count, full_pixel_count, scale });
            let render_time = pipelines.lock_scheduler().estimate_frame_time(pixel_count);
            return Ok(create_frame(Image::Texture(texture), render_time, false));
        }

        let render = async |frame: &mut FrameContext<'_>| frame.render_image(purpose == FramePurpose::Animation).await;
        let result =
            self.pass_runner.run_frame_passes(pipelines, job, xray_uniform, extent, should_continue, render).await;
        if let Err(RenderInterruption::PrePassRejected(reason)) = result {
            log::info!("pre-pass rejected ({reason:?}); falling back to direct rendering");
        }
        let (image, cost) = result?;
        pipelines.lock_scheduler().record_frame(cost, full_pixel_count, scale);
        if purpose == FramePurpose::FeedbackStep {
            self.pass_runner.store_feedback_frame(pipelines, size).await?;
        }
        Ok(create_frame(image, cost.get_duration(), true))
    }

    /// Clears the feedback state, so that the next frame is step 0.
    pub fn reset_feedback(&mut self) {
        self.pass_runner.feedback = FeedbackBuffer::default();
    }

    /// Advances the feedback state to the step of `job`. Returns whether the job's frame is that step's result.
    async fn advance_to_frame(
        &mut self,
        pipelines: &PipelineSet,
        job: &RenderJob,
        should_continue: &mut dyn FnMut() -> bool,
    ) -> Result<bool, RenderInterruption> {
        if !job.program.has_feedback() || pipelines.get_render_mode() != RenderMode::Direct {
            return Ok(false);
        }
        feedback::validate_size(job.size)?;
        let is_full_frame = job.get_region().size == job.size && job.options.sample_index == 0;
        if self.is_interactive {
            self.pass_runner.feedback.advance_interactively(&job.inputs);
            return Ok(is_full_frame);
        }
        let target_step = self.pass_runner.feedback.begin_replay(job)?;
        while let Some(step_job) = self.pass_runner.feedback.advance_replay(job, target_step) {
            self.render_single_frame(pipelines, &step_job, 1.0, FramePurpose::FeedbackStep, should_continue).await?;
        }
        Ok(is_full_frame && job.inputs.time as f32 == feedback::get_step_time(target_step) as f32)
    }
}
