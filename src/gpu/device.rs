//! A wgpu device with the state that its pipelines share. Converts driver errors and panics to `RenderError`.

use std::{
    future::poll_fn,
    panic::AssertUnwindSafe,
    pin::pin,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_lite::FutureExt;
use wgpu::{BindingType, ErrorFilter, TextureFormat};

use super::{RenderError, software::DriverQuirks};
use crate::{
    platform,
    shader::{Diagnostic, library},
};

/// The pause between two non-blocking polls of a device.
const POLL_INTERVAL: Duration = Duration::from_micros(100);

/// Incremented on every use of any device, to order devices by last use.
static USE_COUNTER: AtomicU64 = AtomicU64::new(0);
/// wgpu panics on a timeout while it waits for the single OpenGL context, so threads wait on this lock instead.
static GL_CONTEXT_LOCK: Mutex<()> = Mutex::new(());
static SUBMISSION_LOCK: Mutex<()> = Mutex::new(());

/// Runs `operation` while submissions to the window's device are blocked, as configuring a surface requires.
pub fn run_with_submissions_paused(operation: impl FnOnce()) {
    let _submission_guard = SUBMISSION_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    operation();
}

pub(super) struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Whether the window also renders on this device, and so can display its textures.
    pub is_shared: bool,
    pub is_cpu: bool,
    pub quirks: DriverQuirks,
    pub bind_group_layout: wgpu::BindGroupLayout,
    fullscreen_module: wgpu::ShaderModule,
    present_pipelines: OnceLock<PresentPipelines>,
    loss_reason: Arc<OnceLock<String>>,
    is_gl: bool,
    has_timestamps: AtomicBool,
    user_count: AtomicUsize,
    last_use: AtomicU64,
}

/// A submission, and the result that its callback sends.
pub(super) struct Completion {
    submission: wgpu::SubmissionIndex,
    has_succeeded: flume::Receiver<bool>,
}

/// The pipelines of `engine/fullscreen.wgsl`, which only a shared device uses.
pub(super) struct PresentPipelines {
    pub gather_reports: wgpu::RenderPipeline,
    pub make_opaque: wgpu::RenderPipeline,
}

impl Device {
    pub fn new(adapter: &wgpu::Adapter, raw: wgpu::Device, queue: wgpu::Queue, is_shared: bool) -> Self {
        let loss_reason = Arc::new(OnceLock::new());
        let (callback_reason, error_reason) = (loss_reason.clone(), loss_reason.clone());
        raw.set_device_lost_callback(move |reason, message| {
            record_loss(&callback_reason, format!("{reason:?} {message}").trim())
        });
        raw.on_uncaptured_error(Arc::new(move |error| record_loss(&error_reason, &error.to_string())));

        let uniform_type = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let cone_texture_type = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = [
            (0, uniform_type),
            (1, uniform_type),
            (2, uniform_type),
            (3, cone_texture_type),
            (4, uniform_type),
            (5, uniform_type),
        ]
        .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        });
        let bind_group_layout = raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("engine_bindings"),
            entries: &entries,
        });
        let info = adapter.get_info();
        let quirks = DriverQuirks::detect(&info, &raw.limits());
        log::debug!("opened a device: is_shared={is_shared}, {quirks:?}");
        let fullscreen_module = create_fullscreen_module(&raw, "");
        Self {
            // Any other device reads its pixels back, so the whole round trip limits its frame rate.
            has_timestamps: (is_shared && raw.features().contains(wgpu::Features::TIMESTAMP_QUERY)).into(),
            raw,
            queue,
            is_shared,
            is_cpu: info.device_type == wgpu::DeviceType::Cpu,
            bind_group_layout,
            fullscreen_module,
            present_pipelines: OnceLock::new(),
            loss_reason,
            is_gl: info.backend == wgpu::Backend::Gl,
            quirks,
            user_count: AtomicUsize::new(0),
            last_use: AtomicU64::new(USE_COUNTER.fetch_add(1, Relaxed)),
        }
    }

    /// Returns a sort key that is lowest for the least recently used idle device.
    pub fn get_usage_key(&self) -> (usize, u64) {
        (self.user_count.load(Relaxed), self.last_use.load(Relaxed))
    }

    #[cfg(feature = "test-hooks")]
    pub fn destroy(&self) {
        record_loss(&self.loss_reason, tr_static!("the device was destroyed", "デバイスが破棄されました"));
        self.raw.destroy();
    }

    /// Runs `operation`, and converts any error or panic in wgpu, naga or the driver to a [`RenderError`].
    pub async fn run_guarded<T>(
        &self,
        operation: impl Future<Output = Result<T, RenderError>>,
    ) -> Result<T, RenderError> {
        let checked_operation = async {
            self.check_not_lost()?;
            operation.await
        };
        let mut operation = pin!(AssertUnwindSafe(checked_operation).catch_unwind());
        let mut popped_scopes = Vec::new();
        // In a browser, other tasks use the device while this one waits. So each poll has its own lock and scopes.
        let result = poll_fn(|context| {
            let _context_guard = self.is_gl.then(|| GL_CONTEXT_LOCK.lock().unwrap_or_else(PoisonError::into_inner));
            self.user_count.fetch_add(1, Relaxed);
            let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
            let scopes = filters.map(|filter| self.raw.push_error_scope(filter));
            let poll = operation.as_mut().poll(context);
            popped_scopes.extend(scopes.into_iter().rev().map(wgpu::ErrorScopeGuard::pop));
            self.last_use.store(USE_COUNTER.fetch_add(1, Relaxed), Relaxed);
            self.user_count.fetch_sub(1, Relaxed);
            poll
        })
        .await;
        let mut errors = Vec::new();
        for scope in popped_scopes {
            errors.extend(scope.await);
        }

        self.check_not_lost()?;
        let cause = match (result, errors.first()) {
            (_, Some(error)) => error.to_string(),
            (Ok(result), None) => return result,
            (Err(panic), None) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                text.unwrap_or(tr_static!("the compiler panicked", "コンパイラーが異常終了しました")).to_owned()
            }
        };
        log::warn!("driver error: {cause}");
        let error = Diagnostic::new_error(tr_static!(
            "the graphics driver could not compile this shader",
            "グラフィックスドライバーがこのシェーダーを受け付けませんでした"
        ));
        Err(Diagnostic {
            notes: vec![cause],
            ..error.with_hint(tr_static!(
                "Undo your last change, or write it another way.",
                "最後の変更を元に戻すか、別の書き方にしてください。"
            ))
        }
        .into())
    }

    /// Whether submissions are timed by timestamp queries.
    pub fn has_timestamps(&self) -> bool {
        self.has_timestamps.load(Relaxed)
    }

    pub fn disable_timestamps(&self) {
        self.has_timestamps.store(false, Relaxed);
    }

    pub fn is_lost(&self) -> bool {
        self.loss_reason.get().is_some()
    }

    fn check_not_lost(&self) -> Result<(), RenderError> {
        self.loss_reason.get().map_or(Ok(()), |reason| Err(RenderError::DeviceLost(reason.clone())))
    }

    /// Creates a fullscreen pipeline for the module's `marchpad_main`. `resource_layout` is the layout of bind group 1.
    pub fn create_pipeline(
        &self,
        label: &str,
        mut module: naga::Module,
        formats: &[TextureFormat],
        resource_layout: Option<&wgpu::BindGroupLayout>,
        minimizes_compile_time: bool,
    ) -> wgpu::RenderPipeline {
        let vertex_module =
            self.quirks.transform_module(&mut module).map(|stage| create_fullscreen_module(&self.raw, &stage));
        let module = self.create_shader_module(label, module);
        let blend = self.quirks.get_fast_compile_blend().filter(|_| minimizes_compile_time && formats.len() == 1);
        let targets: Vec<_> =
            formats.iter().map(|&format| Some(wgpu::ColorTargetState { blend, ..format.into() })).collect();
        let bind_group_layouts: Vec<_> =
            [&self.bind_group_layout].into_iter().chain(resource_layout).map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &bind_group_layouts,
            ..Default::default()
        };
        self.create_fullscreen_pipeline(
            label,
            vertex_module.as_ref().map(|module| (module, "vertex_with_uniforms")),
            &module,
            "marchpad_main",
            Some(&self.raw.create_pipeline_layout(&layout)),
            &targets,
        )
    }

    /// Creates a shader module without wgpu's own loop counters, which keep a driver from unrolling any loop.
    fn create_shader_module(&self, label: &str, module: naga::Module) -> wgpu::ShaderModule {
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module));
        // SAFETY: Only loop bounding is turned off, which requires that no loop is infinite. Every loop of a function is
        // guarded or has a proven bound, a shader cannot name the guard's count, and the loops of the engine's entry
        // points have a fixed number of iterations.
        unsafe {
            self.raw.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label: Some(label), source }, checks)
        }
    }

    pub fn get_present_pipelines(&self) -> &PresentPipelines {
        let create_pipeline = |entry_point| {
            self.create_fullscreen_pipeline(
                entry_point,
                None,
                &self.fullscreen_module,
                entry_point,
                None,
                &[Some(TextureFormat::Rgba8Unorm.into())],
            )
        };
        self.present_pipelines.get_or_init(|| PresentPipelines {
            gather_reports: create_pipeline("gather_reports"),
            make_opaque: create_pipeline("make_opaque"),
        })
    }

    fn create_fullscreen_pipeline(
        &self,
        label: &str,
        vertex_stage: Option<(&wgpu::ShaderModule, &str)>,
        module: &wgpu::ShaderModule,
        entry_point: &str,
        layout: Option<&wgpu::PipelineLayout>,
        targets: &[Option<wgpu::ColorTargetState>],
    ) -> wgpu::RenderPipeline {
        let (vertex_module, vertex_entry_point) = vertex_stage.unwrap_or((&self.fullscreen_module, "vertex_main"));
        self.raw.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout,
            vertex: wgpu::VertexState {
                module: vertex_module,
                entry_point: Some(vertex_entry_point),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn create_encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> wgpu::SubmissionIndex {
        let _submission_guard = self.is_shared.then(|| SUBMISSION_LOCK.lock().unwrap_or_else(PoisonError::into_inner));
        self.queue.submit([encoder.finish()])
    }

    /// Submits `encoder`, and maps `readback_slice` once its commands have completed.
    pub fn submit_with_readback(&self, encoder: wgpu::CommandEncoder, readback_slice: wgpu::BufferSlice) -> Completion {
        let submission = self.submit(encoder);
        let (sender, has_succeeded) = flume::bounded(1);
        readback_slice.map_async(wgpu::MapMode::Read, move |map_result| _ = sender.send(map_result.is_ok()));
        Completion { submission, has_succeeded }
    }

    /// Waits until the queue's pending writes have completed, which frees their staging memory.
    pub async fn flush_uploads(&self) -> Result<(), RenderError> {
        let submission = self.submit(self.create_encoder("flush_uploads"));
        let (sender, has_succeeded) = flume::bounded(1);
        self.queue.on_submitted_work_done(move || _ = sender.send(true));
        self.wait_for_completion(&Completion { submission, has_succeeded }).await
    }

    /// Polls the device until the callback of `completion` has run.
    pub async fn wait_for_completion(&self, completion: &Completion) -> Result<(), RenderError> {
        let (submission, receiver) = (completion.submission.clone(), &completion.has_succeeded);
        // A blocking poll holds a lock that presenting needs (wgpu's snatch lock), and a browser cannot block.
        let poll_type = match self.is_shared || cfg!(target_arch = "wasm32") {
            true => wgpu::PollType::Poll,
            false => wgpu::PollType::Wait { submission_index: Some(submission), timeout: None },
        };
        loop {
            self.raw.poll(poll_type.clone()).map_err(|error| RenderError::DeviceLost(error.to_string()))?;
            self.check_not_lost()?;
            // WebGPU runs the callback from the event loop. Every other backend runs it in a poll.
            let callback = async { Some(receiver.recv_async().await) };
            let pause = async {
                platform::pause_between_polls(POLL_INTERVAL).await;
                None
            };
            match callback.or(pause).await {
                Some(Ok(true)) => return Ok(()),
                None => {}
                Some(_) => return Err(RenderError::new_unfinished_work()),
            }
        }
    }
}

/// Compiles `engine/fullscreen.wgsl`, followed by `extra_source`.
fn create_fullscreen_module(device: &wgpu::Device, extra_source: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl([&library::get_engine_file("fullscreen").text, extra_source].concat().into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("fullscreen"), source })
}

/// Stores and logs `reason`, unless the device is already lost.
fn record_loss(loss_reason: &OnceLock<String>, reason: &str) {
    if loss_reason.set(reason.into()).is_ok() {
        log::error!("device lost: {reason}");
    }
}
