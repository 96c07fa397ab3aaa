//! The messages that the render thread receives.

use std::sync::Arc;

use flume::Sender;

use crate::{
    app::render_scale::RenderScale,
    gpu::{PipelineSet, Pixels, RenderError, RenderJob},
    revision::{Revision, Versioned},
    shader::Program,
};

/// A request for a viewport frame.
#[derive(Clone)]
pub(in crate::app) struct RenderRequest {
    pub revision: Revision,
    pub job: RenderJob,
    /// The program of `job`, with its revision.
    pub program: Versioned<Program>,
    /// The program that the viewport displays. It is rendered while `program` compiles, or if that fails.
    pub fallback_program: Option<Versioned<Program>>,
    /// The id of the open shader. Feedback does not carry over to another file.
    pub shader_id: Revision,
    /// Changes with every input except the advancing time.
    pub settings_revision: Revision,
    /// Whether another request will follow each frame.
    pub is_animating: bool,
    pub scale: RenderScale,
    /// The lower limit of [`RenderScale::Auto`].
    pub min_scale: f32,
    pub pre_pass: bool,
}

pub(super) enum Message {
    /// Includes a clone of `RenderThread::unread_edit_token` if the request has a new program.
    Render(Box<RenderRequest>, Option<Arc<()>>),
    BuildFinished(BuildResult),
    /// Requests a readback of the displayed frame.
    CaptureFrame(Sender<Pixels>),
    Quit,
}

pub(super) struct BuildResult {
    pub compiler_id: Revision,
    pub pipelines: Result<Arc<PipelineSet>, RenderError>,
}
