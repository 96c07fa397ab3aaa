//! The read-only input from which the viewport, the inspector and the lesson target schedule their requests.

use glam::UVec2;

use crate::{
    gpu::{RenderJob, RenderOptions},
    platform::Instant,
    revision::{Revision, Versioned},
    shader::{FrameInputs, Program},
};

pub(super) struct RenderState {
    /// The latest valid program.
    pub program: Option<Versioned<Program>>,
    pub displayed_program: Option<Versioned<Program>>,
    /// The viewport's job for `program`, or `None` if nothing can be rendered.
    pub job: Option<RenderJob>,
    pub inputs: FrameInputs,
    /// The instant that `inputs.time` corresponds to.
    pub updated_at: Instant,
    pub viewport_size: UVec2,
    pub options: RenderOptions,
    pub settings_revision: Revision,
    pub is_playing: bool,
    /// Whether the viewport is producing consecutive animation frames.
    pub is_animating: bool,
}
