//! The CPU-side layouts of the uniforms in `lib/frame.wgsl`, `engine/pass.wgsl` and `engine/march_recorder.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::shader::{FrameInputs, Marcher};

/// The size of `marchpad_values`. `VALUE_BYTES` also includes `marchpad_more_values`, which follows it.
pub(super) const FIRST_VALUE_BYTES: u64 = 256;
pub(super) const VALUE_BYTES: u64 = 16 * 1024;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct FrameUniform {
    resolution: [f32; 2],
    mouse: [f32; 2],
    view: [[f32; 4]; 3],
    time: f32,
    zoom: f32,
    count: u32,
    press: [i16; 2],
}

impl FrameUniform {
    /// `feedback_step` replaces the frame count that is otherwise derived from the time.
    pub fn new(inputs: &FrameInputs, size: UVec2, feedback_step: Option<u32>) -> Self {
        Self {
            resolution: size.as_vec2().into(),
            mouse: inputs.mouse.map(|coordinate| coordinate as f32),
            view: inputs.view.get_rotation().to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]),
            time: inputs.time as f32,
            zoom: inputs.view.zoom as f32,
            count: feedback_step.unwrap_or((inputs.time * FrameInputs::FRAME_RATE).round() as u32),
            press: inputs.press_position.map(|coordinate| (coordinate * f64::from(i16::MAX)).round() as i16),
        }
    }
}

/// `engine/pass.wgsl` explains each member.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct PassUniform {
    pub stride: [f32; 2],
    pub corner: [f32; 2],
    pub budget: u32,
    pub zero: u32,
    pub spread: f32,
    pub cone_scale: f32,
    pub hit_tolerance: [u16; 2],
    pub step_rule: [u16; 2],
    pub jitter: [f32; 2],
}

impl PassUniform {
    /// Each fraction is rounded in the direction that shortens the head start.
    pub fn with_marcher(self, marcher: Marcher) -> Self {
        let to_fraction = |value: f32| value * f32::from(u16::MAX);
        Self {
            hit_tolerance: marcher.hit_tolerance.map(|term| to_fraction(term).ceil() as u16),
            step_rule: [marcher.step_limit, to_fraction(marcher.step_scale) as u16],
            ..self
        }
    }
}

/// `engine/march_recorder.wgsl` explains each member.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct XrayUniform {
    pub origin: [f32; 3],
    pub view: u32,
    pub plane_u: [f32; 3],
    pub step_limit: u32,
    pub plane_v: [f32; 3],
    pub contour_interval: f32,
}
