//! Replaces a job whose `scene` is large with one that reads the same field from tables, where that is faster.

use std::time::Duration;

use super::{Gpu, RenderJob, RenderMode, uniforms::FrameUniform};
use crate::{
    platform::Instant,
    revision::Revision,
    shader::{LiteralMode, PrunedScene, SceneAnalysis, SceneTables, TableBuilder, UniformWords},
};

/// The estimate of the speedup can be a third too high, so a scene is pruned only if that is at least this.
const MIN_ESTIMATED_SPEEDUP: f32 = 1.6;
/// The time that each shape of a call to `scene` is assumed to add to a program's first frame.
const INITIAL_SHAPE_TIME: Duration = Duration::from_millis(5);
/// The same for each pixel of a full frame on a CPU adapter.
const CPU_SHAPE_TIME_PER_PIXEL: Duration = Duration::from_nanos(130);
/// An animated scene is rendered as written after this many frames in a row in which its grid cost more than it saved.
const MAX_UNPROFITABLE_FRAMES: u32 = 4;
/// The window renders the previous program while the newest compiles.
const MAX_CACHED_PROGRAMS: usize = 2;

/// Caches the analysis and the tables of the last programs.
pub struct ScenePruner {
    /// The most recently used is last.
    programs: Vec<AnalyzedProgram>,
    /// The time per pixel and shape that is assumed before the first frame.
    initial_pixel_time: Duration,
    is_cpu: bool,
    texel_cost: usize,
    is_forced: bool,
}

struct AnalyzedProgram {
    program_revision: Revision,
    module_key: Option<u64>,
    /// The index and the value of each uniform word that the structure of the scene depends on.
    structural_words: Vec<(usize, u32)>,
    /// `None` if the scene is rendered as written.
    builder: Option<TableBuilder>,
    /// Whether the tables are faster only while the pre-pass spares most rays the space far from the shapes.
    needs_pre_pass: bool,
    /// The uniform words and the tables of the frame that has not been rendered yet.
    pending_frame: Option<(Vec<u32>, Option<SceneTables>)>,
    last_update_time: Duration,
    /// The argument of [`TableBuilder::update_tables`].
    shape_time: Duration,
    unprofitable_frame_count: u32,
}

impl ScenePruner {
    /// Gives the first frame of each program a quick grid.
    pub fn new(gpu: &Gpu) -> Self {
        let (is_cpu, texel_cost) = (gpu.is_cpu(), gpu.quirks.get_texel_cost());
        Self { programs: Vec::new(), initial_pixel_time: Duration::ZERO, is_cpu, texel_cost, is_forced: false }
    }

    /// For a renderer whose first frame is at full scale, and so pays for a finer grid.
    #[must_use]
    pub fn with_full_frames(self) -> Self {
        Self { initial_pixel_time: if self.is_cpu { CPU_SHAPE_TIME_PER_PIXEL } else { Duration::ZERO }, ..self }
    }

    /// Prunes every scene that is recognized, however slow the result, so that it can be tested and timed.
    #[must_use]
    pub fn into_forced(self) -> Self {
        Self { is_forced: true, ..self }
    }

    /// Returns the job that renders the same image from tables, or `None` to render `job` itself. It builds no grid
    /// unless shapes have moved or the grid can be refined, and it does not use the device.
    pub fn prune_job(&mut self, job: &RenderJob) -> Option<RenderJob> {
        if job.get_direct_mode() != RenderMode::Direct || !job.program.may_have_large_scene() {
            return None;
        }
        let frame = FrameUniform::new(&job.inputs, job.size, None);
        let frame_words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&frame));
        let words = [frame_words, &job.program.encode_uniform_values(&job.inputs.params, LiteralMode::Baked)].concat();
        self.select_program(job, UniformWords { words: &words, values_start: frame_words.len() });

        let analyzed = self.programs.last_mut()?;
        let builder = analyzed.builder.as_mut()?;
        if analyzed.pending_frame.as_ref().is_none_or(|(pending_words, _)| *pending_words != words) {
            let start_time = Instant::now();
            let tables = builder.update_tables(&words, analyzed.shape_time);
            (analyzed.pending_frame, analyzed.last_update_time) = (Some((words, tables)), start_time.elapsed());
        }
        let program = builder.get_scene().get_program().clone();
        let tables = analyzed.pending_frame.as_ref()?.1.clone()?;
        let mut inputs = job.inputs.clone();
        tables.write_params(&mut inputs.params);
        Some(RenderJob { program, inputs, scene_tables: Some(tables.into()), ..*job })
    }

    /// Returns the scene of the last job, if that was pruned.
    pub fn get_scene(&self) -> Option<&PrunedScene> {
        Some(self.programs.last()?.builder.as_ref()?.get_scene())
    }

    /// Records the time that `job`, the last result of [`Self::prune_job`], took to render.
    pub fn record_frame_time(&mut self, job: &RenderJob, frame_time: Duration) {
        let (Some(analyzed), Some(tables)) = (self.programs.last_mut(), &job.scene_tables) else { return };
        let Some(builder) = &analyzed.builder else { return };
        let written_time =
            frame_time.mul_f32(builder.get_scene().estimate_speedup(tables.mean_shape_count, self.texel_cost));
        let pruned_time = frame_time + std::mem::take(&mut analyzed.last_update_time);
        let is_unprofitable = pruned_time > written_time && builder.moves_with_time();
        // Finding a cell costs about as much as one shape.
        (analyzed.shape_time, analyzed.pending_frame) = (frame_time.div_f32(1.0 + tables.mean_shape_count), None);
        analyzed.unprofitable_frame_count = if is_unprofitable { analyzed.unprofitable_frame_count + 1 } else { 0 };
        if analyzed.unprofitable_frame_count == MAX_UNPROFITABLE_FRAMES && !self.is_forced {
            log::info!(
                "pruning is off: a frame with its grid takes {pruned_time:.1?}, and {written_time:.1?} as written"
            );
            analyzed.builder = None;
        }
    }

    /// Renders the last job's program as written from now on, as after an error that may be the generated code's.
    pub fn disable_for_program(&mut self) {
        if let Some(analyzed) = self.programs.last_mut() {
            log::info!("pruning is off: the pruned program failed");
            analyzed.builder = None;
        }
    }

    /// Records that the pre-pass rejected the last job, which may have been what made its tables faster.
    pub fn record_pre_pass_rejection(&mut self) {
        if let Some(analyzed) = self.programs.last_mut().filter(|analyzed| analyzed.needs_pre_pass)
            && analyzed.builder.take().is_some()
        {
            log::info!("pruning is off: it is no faster without the pre-pass");
        }
    }

    /// Returns the estimated speedups without and with the pre-pass.
    fn predict_speedups(&self, builder: &mut TableBuilder, words: &[u32]) -> [f32; 2] {
        let Some(prediction) = builder.predict_shape_counts(words) else { return [0.0; 2] };
        [prediction.direct, prediction.with_pre_pass]
            .map(|count| builder.get_scene().estimate_speedup(count, self.texel_cost))
    }

    /// Makes the analysis for `job` the last one.
    fn select_program(&mut self, job: &RenderJob, uniforms: UniformWords) {
        let module_key = job.program.compute_module_key(&job.inputs.params, LiteralMode::Baked);
        let cached_index = self.programs.iter().position(|analyzed| {
            analyzed.program_revision == job.program.get_revision()
                && analyzed.module_key == module_key
                && analyzed.structural_words.iter().all(|&(index, word)| uniforms.words[index] == word)
        });
        if let Some(index) = cached_index {
            return self.programs[index..].rotate_left(1);
        }
        let start_time = Instant::now();
        let analysis = SceneAnalysis::new(&job.program, &job.inputs.params, uniforms, self.get_scene());
        let mut builder = analysis.scene.map(TableBuilder::new);
        // The choice is made once, so that the pipelines stay the same while shapes move.
        let speedups = builder.as_mut().map(|builder| self.predict_speedups(builder, uniforms.words));
        let [is_faster_directly, is_faster_with_pre_pass] =
            speedups.unwrap_or_default().map(|speedup| speedup >= MIN_ESTIMATED_SPEEDUP || self.is_forced);
        builder.take_if(|builder| {
            let has_pre_pass = || {
                let table_job = RenderJob { program: builder.get_scene().get_program().clone(), ..job.clone() };
                table_job.get_pre_pass_disabled_reason().is_none()
            };
            let is_faster = is_faster_directly || (is_faster_with_pre_pass && has_pre_pass());
            let (state, [direct, with_pre_pass]) = (if is_faster { "on" } else { "off" }, speedups.unwrap_or_default());
            log::info!(
                "pruning is {state}: the estimated speedup is {direct:.1}, or {with_pre_pass:.1} after a pre-pass"
            );
            !is_faster
        });
        log::debug!("analyzed the scene in {:.1?}", start_time.elapsed());
        self.programs.drain(..self.programs.len().saturating_sub(MAX_CACHED_PROGRAMS - 1));
        self.programs.push(AnalyzedProgram {
            program_revision: job.program.get_revision(),
            module_key,
            structural_words: analysis.structural_words.iter().map(|&index| (index, uniforms.words[index])).collect(),
            builder,
            needs_pre_pass: !is_faster_directly,
            pending_frame: None,
            last_update_time: Duration::ZERO,
            shape_time: self.initial_pixel_time.mul_f32(job.size.as_vec2().element_product()).max(INITIAL_SHAPE_TIME),
            unprofitable_frame_count: 0,
        });
    }
}
