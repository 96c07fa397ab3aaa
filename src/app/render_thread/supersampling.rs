//! Progressive anti-aliasing: while idle, a raymarched frame is rendered again at subpixel offsets, and the samples are
//! averaged.

use std::time::Duration;

use crate::{
    gpu::{AccumulationBuffer, RenderJob, RenderMode},
    shader::SceneDimension,
};

pub(super) const MAX_SAMPLES: u32 = 16;

/// The samples per pixel that `job` gets while idle. Shaders that are not raymarched get one, because they may rely on
/// `frag` being the pixel center.
pub(in crate::app) fn get_idle_sample_count(job: &RenderJob) -> u32 {
    let program = &job.program;
    let is_raymarched =
        program.get_scene_dimension() == Some(SceneDimension::D3) && !program.has_feedback() && !program.is_glsl();
    if is_raymarched && job.get_direct_mode() == RenderMode::Direct { MAX_SAMPLES } else { 1 }
}

/// The accumulated samples of the displayed frame.
#[derive(Default)]
pub(super) struct SupersamplingState {
    pub accumulation: AccumulationBuffer,
    pub elapsed: Duration,
    pub is_done: bool,
}
