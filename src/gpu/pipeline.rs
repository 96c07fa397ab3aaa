//! Builds a program's pipelines for one render mode.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::UVec2;

use super::{
    Gpu, RenderError,
    builds::BuildGuard,
    device::Device,
    device_pool::{DeviceLease, PooledDevice},
    frame_pass::{FramePass, RenderTarget},
    frame_resources::FrameResources,
    resources::ResourceBindings,
    scheduler::Scheduler,
    submission::ColorOutput,
    tile::Tile,
    uniforms::PassUniform,
};
use crate::{
    platform::Instant,
    shader::{self, LiteralMode, Params, Pass, Program},
};

/// Which passes a [`PipelineSet`] contains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RenderMode {
    Direct,
    /// Cone marching computes a start depth for each ray before the color pass.
    PrePass,
    /// The X-ray debug views.
    Xray,
    /// A single pass that outputs floats instead of colors.
    Data(Pass),
}

/// The cache key of a [`PipelineSet`]: equal for all programs and parameter values that can share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey(u64, RenderMode);

impl PipelineKey {
    /// Returns `None` for lifted literals until a source with the same structure hash has been built in that mode.
    pub fn from_program(
        program: &Program,
        params: &Params,
        literal_mode: LiteralMode,
        render_mode: RenderMode,
    ) -> Option<Self> {
        Some(Self(program.compute_module_key(params, literal_mode)?, render_mode))
    }
}

pub(super) struct PrePassPipelines {
    pub lipschitz_check: wgpu::RenderPipeline,
    pub cones: wgpu::RenderPipeline,
}

/// The compiled pipelines of one render mode, with their measured cost.
pub struct PipelineSet {
    pub(super) device: Arc<Device>,
    pub(super) pooled_device: Arc<PooledDevice>,
    pub(super) main_pipeline: wgpu::RenderPipeline,
    pub(super) pre_pass: Option<PrePassPipelines>,
    /// In [`RenderMode::Xray`], the pipelines that estimate the camera and the raymarcher's step limit.
    pub(super) trace_pipelines: Option<Box<PipelineSet>>,
    pub(super) resource_bindings: Option<Box<ResourceBindings>>,
    /// Whether the color pass also writes [`RenderTarget::Feedback`].
    pub(super) writes_feedback: bool,
    /// The total over all modules, with every call inlined.
    pub(super) operation_count: u64,
    key: PipelineKey,
    literal_mode: LiteralMode,
    pub(super) scheduler: Arc<Mutex<Scheduler>>,
}

impl PipelineSet {
    /// Blocks while the driver compiles. Requires a stack of [`crate::shader::STACK_SIZE`].
    pub async fn build(
        gpu: &Gpu,
        program: &Program,
        params: &Params,
        literal_mode: LiteralMode,
        render_mode: RenderMode,
    ) -> Result<Self, RenderError> {
        let lease = gpu.lease_device().await?;
        let pooled_device = lease.entry.clone();
        let _build_guard = BuildGuard::new(lease, program);
        log::debug!("building {render_mode:?} pipelines with {literal_mode:?} literals");
        let start_time = Instant::now();
        let result = Self::build_on_device(&pooled_device, program, params, literal_mode, render_mode).await;
        let elapsed = start_time.elapsed();
        match &result {
            Ok(pipelines) => {
                log::info!("built {render_mode:?} pipelines in {elapsed:.1?}: {} operations", pipelines.operation_count)
            }
            Err(error) => log::info!("building {render_mode:?} pipelines failed after {elapsed:.1?}: {error:?}"),
        }
        result
    }

    async fn build_on_device(
        pooled_device: &Arc<PooledDevice>,
        program: &Program,
        params: &Params,
        literal_mode: LiteralMode,
        render_mode: RenderMode,
    ) -> Result<Self, RenderError> {
        let device = pooled_device.device.clone();
        let resource_bindings =
            device.run_guarded(async { Ok(ResourceBindings::new(&device, program).await.map(Box::new)) }).await?;
        let writes_feedback = program.has_feedback() && render_mode == RenderMode::Direct;
        let mut operation_count = 0;
        let mut compile_pass = async |pass| {
            let mut module = program.build_module(params, literal_mode, pass)?.module;
            pooled_device.test_hooks.transform_module(&mut module);
            operation_count += shader::count_inlined_operations(&module);
            device
                .run_guarded(compile_pipeline(&device, module, pass, resource_bindings.as_deref(), writes_feedback))
                .await
        };
        let (main_pipeline, pre_pass) = match render_mode {
            RenderMode::Direct => (compile_pass(Pass::Image).await?, None),
            RenderMode::Xray => (compile_pass(Pass::DebugView).await?, None),
            RenderMode::Data(pass) => (compile_pass(pass).await?, None),
            RenderMode::PrePass => {
                let pre_pass = PrePassPipelines {
                    lipschitz_check: compile_pass(Pass::LipschitzCheck).await?,
                    cones: compile_pass(Pass::PrePass).await?,
                };
                (compile_pass(Pass::ImageWithPrePass).await?, Some(pre_pass))
            }
        };
        let mut trace_pipelines = None;
        if render_mode == RenderMode::Xray {
            let trace_mode = RenderMode::Data(Pass::Trace);
            let build = Self::build_on_device(pooled_device, program, params, literal_mode, trace_mode);
            trace_pipelines = Some(Box::new(Box::pin(build).await?));
        }
        operation_count += trace_pipelines.as_ref().map_or(0, |trace_pipelines| trace_pipelines.operation_count);
        let key =
            PipelineKey::from_program(program, params, literal_mode, render_mode).expect("a built program has a key");
        Ok(Self {
            device,
            pooled_device: pooled_device.clone(),
            main_pipeline,
            pre_pass,
            trace_pipelines,
            resource_bindings,
            writes_feedback,
            operation_count,
            key,
            literal_mode,
            scheduler: Arc::default(),
        })
    }

    /// Registers an additional build of `program` on this set's device, by the thread that renders with it.
    pub(super) fn begin_build(&self, program: &Program) -> BuildGuard {
        BuildGuard::new(DeviceLease::new(&self.pooled_device), program)
    }

    /// Whether the device was retired because a build on it was abandoned.
    pub fn is_retired(&self) -> bool {
        self.pooled_device.is_retired()
    }

    pub fn get_key(&self) -> PipelineKey {
        self.key
    }

    pub fn get_render_mode(&self) -> RenderMode {
        self.key.1
    }

    pub fn get_literal_mode(&self) -> LiteralMode {
        self.literal_mode
    }

    pub fn lock_scheduler(&self) -> MutexGuard<'_, Scheduler> {
        self.scheduler.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Gpu {
    /// Excludes the device of `pipelines`, which is about to render, from the next builds. Returns false if a build has
    /// leased or retired it.
    pub fn reserve_device(&self, pipelines: &PipelineSet) -> bool {
        self.pool.reserve_device(&pipelines.pooled_device)
    }
}

/// Creates the pipeline and renders one pixel with a loop budget of 0, because many drivers defer compilation until the
/// first draw.
pub(super) async fn compile_pipeline(
    device: &Arc<Device>,
    module: naga::Module,
    pass: Pass,
    resource_bindings: Option<&ResourceBindings>,
    writes_feedback: bool,
) -> Result<wgpu::RenderPipeline, RenderError> {
    device.quirks.validate_module(&module)?;
    let module = device.quirks.optimize_module(module, pass);
    let target = if matches!(pass, Pass::Image | Pass::ImageWithPrePass | Pass::DebugView) {
        RenderTarget::Color
    } else {
        RenderTarget::Samples
    };
    let formats = &[target.get_format(), RenderTarget::Feedback.get_format()][..1 + usize::from(writes_feedback)];
    let pipeline = device.create_pipeline(
        &format!("{pass:?}"),
        module,
        formats,
        resource_bindings.map(|resource_bindings| &resource_bindings.layout),
        matches!(pass, Pass::Image | Pass::DebugView),
    );
    let mut frame_resources = FrameResources::new(device.clone(), UVec2::ONE);
    (frame_resources.resource_bind_group, frame_resources.writes_feedback) = (
        resource_bindings.map(|resource_bindings| resource_bindings.create_bind_group(device, &[], None)),
        writes_feedback,
    );
    let (uniform, size) = (PassUniform::default(), UVec2::ONE);
    let pass = FramePass { pipeline: &pipeline, target, reads_cones: false, uniform, size };
    let submission = frame_resources.submit_draws(&[(pass, vec![Tile::from_size(size)])], ColorOutput::default());
    submission.read_results_unguarded(|_| {}).await?;
    Ok(pipeline)
}
