//! The render thread's pipelines: which set to render with, which to build next, and which builds to abandon.

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use flume::Sender;
use lru::LruCache;

use super::message::{BuildResult, Message};
use crate::{
    app::worker::{EventSender, Worker},
    gpu::{
        self, BuildMonitor, Gpu, PipelineCache, PipelineKey, PipelineSet, RenderError, RenderJob, RenderMode,
        SLOW_BUILD_THRESHOLD,
    },
    platform::Instant,
    revision::Revision,
    shader::{Diagnostic, LiteralMode},
};

/// The maximum holds all variants of six programs. The minimum, for large programs, holds those of one and a fallback.
const MAX_CACHED_PIPELINES: usize = 24;
const MIN_CACHED_PIPELINES: usize = 5;
const FAILED_BUILD_CAPACITY: NonZeroUsize = NonZeroUsize::new(48).unwrap();
/// The limit on concurrent builds, not counting slow ones.
const MAX_CONCURRENT_BUILDS: usize = 2;
/// Two texts whose lengths differ by more than this factor are taken to be different shaders.
const SIMILAR_LENGTH_RATIO: f64 = 1.25;

/// Identifies a pipeline set that may not have been built yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct BuildPlan {
    literal_mode: LiteralMode,
    render_mode: RenderMode,
    /// The module key if baked. If lifted, the structure hash, because the key is known only after the build.
    program_hash: u64,
}

impl BuildPlan {
    fn new(job: &RenderJob, literal_mode: LiteralMode, render_mode: RenderMode) -> Self {
        let baked = (literal_mode == LiteralMode::Baked)
            .then(|| job.program.compute_module_key(&job.inputs.params, literal_mode))
            .flatten();
        Self { literal_mode, render_mode, program_hash: baked.unwrap_or(job.program.get_structure_hash()) }
    }
}

struct ActiveBuild {
    plan: BuildPlan,
    started_at: Instant,
    text_length: usize,
    /// Whether the build is slow and for an earlier program. Nothing waits for it, and its thread exits afterward.
    is_abandoned: bool,
}

impl ActiveBuild {
    fn is_slow(&self, now: Instant) -> bool {
        now >= self.started_at + SLOW_BUILD_THRESHOLD
    }

    /// Whether `job` is probably an edit of the same shader, and so compiles as slowly.
    fn is_similar_to(&self, job: &RenderJob) -> bool {
        let ratio = self.text_length as f64 / job.program.get_text().len() as f64;
        ratio.max(ratio.recip()) <= SIMILAR_LENGTH_RATIO
    }
}

struct CompilerThread {
    id: Revision,
    worker: Worker<()>,
    monitor: BuildMonitor,
    build: Option<ActiveBuild>,
}

/// How a build ended.
pub(super) enum BuildStatus {
    Finished(Duration),
    Abandoned,
    DeviceLost(RenderError),
}

pub(super) struct PipelineManager {
    gpu: Arc<Gpu>,
    result_sender: Sender<Message>,
    event_sender: EventSender,
    cache: PipelineCache,
    failed_builds: LruCache<BuildPlan, Diagnostic>,
    /// Each build goes to the first idle thread. glibc has a heap per thread, and round-robin assignment would grow
    /// every heap to the size of the whole cache.
    compilers: Vec<CompilerThread>,
    /// The structure hash and render mode of the last initial build.
    last_structure: Option<(u64, RenderMode)>,
    /// The baked plan of the last job that had no pipelines, and when it was first requested.
    last_request: Option<(BuildPlan, Instant)>,
}

impl PipelineManager {
    pub fn new(gpu: Arc<Gpu>, result_sender: Sender<Message>, event_sender: EventSender) -> Self {
        Self {
            gpu,
            result_sender,
            event_sender,
            cache: PipelineCache::new(MIN_CACHED_PIPELINES, MAX_CACHED_PIPELINES),
            failed_builds: LruCache::new(FAILED_BUILD_CAPACITY),
            compilers: Vec::new(),
            last_structure: None,
            last_request: None,
        }
    }

    /// Returns the fastest cached pipelines for `job` in `render_mode` whose device is not blocked by a build.
    pub fn find_pipelines(&mut self, job: &RenderJob, render_mode: RenderMode) -> Option<Arc<PipelineSet>> {
        [LiteralMode::Baked, LiteralMode::Lifted].into_iter().find_map(|literal_mode| {
            self.get_cached_pipelines(job, literal_mode, render_mode)
                .filter(|pipelines| self.gpu.reserve_device(pipelines))
        })
    }

    fn get_cached_pipelines(
        &mut self,
        job: &RenderJob,
        literal_mode: LiteralMode,
        render_mode: RenderMode,
    ) -> Option<Arc<PipelineSet>> {
        let pipelines =
            self.cache.get(PipelineKey::from_program(&job.program, &job.inputs.params, literal_mode, render_mode)?);
        pipelines.filter(|pipelines| !pipelines.is_retired())
    }

    /// Whether nothing is being built, apart from abandoned builds.
    pub fn is_idle(&self) -> bool {
        self.iter_builds().all(|build| build.is_abandoned)
    }

    pub fn has_abandoned_builds(&self) -> bool {
        self.iter_builds().any(|build| build.is_abandoned)
    }

    fn iter_builds(&self) -> impl Iterator<Item = &ActiveBuild> {
        self.compilers.iter().filter_map(|compiler| compiler.build.as_ref())
    }

    /// Abandons the slow builds that can't serve `job`. Returns when the next such build turns slow.
    pub fn abandon_obsolete_builds(&mut self, job: &RenderJob) -> Option<Instant> {
        let (now, mut deadlines) = (self.event_sender.runtime.get_time(), Vec::new());
        for CompilerThread { monitor, build, .. } in &mut self.compilers {
            let Some(build) = build else { continue };
            let BuildPlan { literal_mode, render_mode, .. } = build.plan;
            let is_obsolete = build.plan != BuildPlan::new(job, literal_mode, render_mode)
                || ![job.get_direct_mode(), RenderMode::PrePass].contains(&render_mode);
            build.is_abandoned |= is_obsolete && build.is_slow(now);
            if build.is_abandoned {
                monitor.abandon_build();
            } else if is_obsolete {
                deadlines.push(build.started_at + SLOW_BUILD_THRESHOLD);
            }
        }
        deadlines.into_iter().min()
    }

    /// Starts the first build for `job` unless one is running. Fails if the driver has rejected the program.
    pub fn ensure_initial_build(&mut self, job: &RenderJob) -> Result<(), Diagnostic> {
        let [baked, lifted] = [LiteralMode::Baked, LiteralMode::Lifted]
            .map(|literal_mode| BuildPlan::new(job, literal_mode, job.get_direct_mode()));
        if let Some(diagnostic) = self.failed_builds.get(&baked) {
            return Err(diagnostic.clone());
        }
        self.last_request.take_if(|(plan, _)| *plan != baked);
        let now = self.event_sender.runtime.get_time();
        let requested_at = self.last_request.get_or_insert((baked, now)).1;
        // A slow lifted build is not awaited: with this job's literals baked in, the shader may compile quickly.
        let is_building = self
            .iter_builds()
            .any(|build| (build.plan == baked && !build.is_abandoned) || (build.plan == lifted && !build.is_slow(now)));
        let fast_count = self.iter_builds().filter(|build| !build.is_slow(now)).count();
        let slow_count = self.iter_builds().filter(|build| build.is_slow(now) && build.is_similar_to(job)).count();
        if !is_building
            && fast_count < MAX_CONCURRENT_BUILDS
            && now >= requested_at + gpu::get_build_debounce(slow_count)
        {
            // Baked pipelines compile fastest. But one edit of a literal is usually followed by more, which lifted
            // pipelines render without another build.
            let structure = Some((job.program.get_structure_hash(), job.get_direct_mode()));
            let is_tuning = std::mem::replace(&mut self.last_structure, structure) == structure
                && job.program.compute_module_key(&job.inputs.params, LiteralMode::Lifted).is_none()
                && !self.failed_builds.contains(&lifted)
                && self.iter_builds().all(|build| build.plan != lifted);
            self.start_build(job, if is_tuning { lifted } else { baked });
        }
        Ok(())
    }

    /// Starts building the most useful variant that `job` lacks, if no other build is running.
    pub fn start_next_optimized_build(&mut self, job: &RenderJob, pre_pass: bool) {
        let variants = [
            (LiteralMode::Lifted, job.get_direct_mode()),
            (LiteralMode::Baked, RenderMode::PrePass),
            (LiteralMode::Baked, job.get_direct_mode()),
            (LiteralMode::Lifted, RenderMode::PrePass),
        ];
        for (literal_mode, render_mode) in variants {
            let is_useful = (pre_pass || render_mode != RenderMode::PrePass)
                && (literal_mode == LiteralMode::Baked || job.program.has_liftable_literals());
            if self.is_idle() && is_useful && self.get_cached_pipelines(job, literal_mode, render_mode).is_none() {
                let plan = BuildPlan::new(job, literal_mode, render_mode);
                // If the same variant of a similar shader is compiling slowly, this build would be abandoned too.
                let is_probably_slow = self.iter_builds().any(|build| {
                    (build.plan.literal_mode, build.plan.render_mode) == (literal_mode, render_mode)
                        && build.is_similar_to(job)
                });
                if !self.failed_builds.contains(&plan) && !is_probably_slow {
                    self.start_build(job, plan);
                }
            }
        }
    }

    fn start_build(&mut self, job: &RenderJob, plan: BuildPlan) {
        let index = self.compilers.iter().position(|compiler| compiler.build.is_none()).unwrap_or_else(|| {
            self.compilers.push(CompilerThread {
                id: Revision::generate(),
                monitor: BuildMonitor::new(self.event_sender.runtime.clone()),
                worker: Worker::start("compiler", self.event_sender.clone(), || ()),
                build: None,
            });
            self.compilers.len() - 1
        });
        let (gpu, job, result_sender) = (self.gpu.clone(), job.clone(), self.result_sender.clone());
        let (compiler, text_length) = (&mut self.compilers[index], job.program.get_text().len());
        let started_at = self.event_sender.runtime.get_time();
        compiler.build = Some(ActiveBuild { plan, started_at, text_length, is_abandoned: false });
        let (compiler_id, monitor) = (compiler.id, compiler.monitor.clone());
        compiler.worker.submit_async_task(async move |()| {
            let build = PipelineSet::build(&gpu, &job.program, &job.inputs.params, plan.literal_mode, plan.render_mode);
            let pipelines = monitor.observe_builds(build).await.map(Arc::new);
            result_sender.send(Message::BuildFinished(BuildResult { compiler_id, pipelines })).ok().and(None)
        });
    }

    /// Caches the pipelines or the error of a finished build.
    pub fn handle_build_result(&mut self, result: BuildResult) -> BuildStatus {
        let index = self.compilers.iter().position(|compiler| compiler.id == result.compiler_id);
        let index = index.expect("a compiler is removed only after its result has been received");
        let build = self.compilers[index].build.take().expect("each build has one result");
        if build.is_abandoned {
            self.compilers.remove(index);
        }
        match result.pipelines {
            Ok(pipelines) => self.cache.insert(pipelines),
            Err(RenderError::Shader(diagnostic)) => drop(self.failed_builds.put(build.plan, *diagnostic)),
            Err(loss_error) => return BuildStatus::DeviceLost(loss_error),
        }
        let duration = self.event_sender.runtime.get_time_since(build.started_at);
        if build.is_abandoned { BuildStatus::Abandoned } else { BuildStatus::Finished(duration) }
    }
}
