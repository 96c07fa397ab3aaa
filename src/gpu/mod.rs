//! Renders a program and its inputs to pixels. Has no access to storage or the UI, and runs no background work.
//!
//! A [`PipelineSet`] holds a program's pipelines for one render mode. A [`Renderer`] uses it to render a frame as a
//! sequence of passes, in submissions of bounded duration.

mod adapter;
mod builds;
mod camera_estimate;
mod color_pass;
mod data_pass;
mod device;
mod device_pool;
mod error;
mod feedback;
mod format;
mod frame;
mod frame_pass;
mod frame_resources;
mod job;
mod loop_report;
mod memory;
mod offscreen;
mod pass_runner;
mod pipeline;
mod pipeline_cache;
mod pre_pass;
mod priority;
mod pruning;
mod ray_trace;
mod readback;
mod recovery;
mod rendered_frame;
mod renderer;
mod resources;
mod scene_tables;
pub mod scheduler;
mod software;
mod steady_frame;
mod submission;
mod submission_report;
mod test_hooks;
mod tile;
mod uniforms;
pub mod xray;
mod xray_view;

pub use adapter::{Gpu, NoAdapterError, open_device, select_adapter, should_share_device};
pub use builds::{BuildGuard, BuildMonitor, SLOW_BUILD_THRESHOLD, get_build_debounce};
pub use device::run_with_submissions_paused;
pub use error::{RenderError, RenderInterruption};
pub use job::{RenderJob, RenderOptions};
pub use memory::{create_buffer, create_texture};
pub use offscreen::OffscreenRenderer;
pub use pipeline::{PipelineKey, PipelineSet, RenderMode};
pub use pipeline_cache::PipelineCache;
pub use pruning::ScenePruner;
pub use readback::ReadbackLayout;
pub use recovery::retry_on_device_loss;
pub use rendered_frame::{AccumulationBuffer, Image, MAX_IMAGE_DIMENSION, Pixels, RenderedFrame};
pub use renderer::{Renderer, WINDOW_TILE_TIME};
