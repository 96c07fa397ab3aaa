//! Images from a real adapter. `scripts/test` runs these again on OpenGL.

mod compile_time;
mod division;
mod entry_points;
mod feedback;
mod head_start;
mod logging;
mod loop_guard;
mod marchers;
mod optimizer;
mod pipeline_cache;
mod pre_pass;
mod pruning;
pub mod reference;
mod scheduler;
mod simulated_device;
mod steady_frames;
mod tanh;
mod tiles;
