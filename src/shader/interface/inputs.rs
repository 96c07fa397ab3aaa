//! The per-frame inputs: everything except the source and the resolution that determines an image.

use glam::Mat3;
use serde::{Deserialize, Serialize};

use crate::shader::Params;

/// The camera rotation and zoom that the user sets by dragging and scrolling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// Radians to the right.
    pub yaw: f64,
    /// Radians downwards.
    pub pitch: f64,
    /// The magnification, 1 by default.
    pub zoom: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { yaw: 0.0, pitch: 0.0, zoom: 1.0 }
    }
}

impl View {
    /// Returns `frame.view`, for a camera that looks along +z with y up.
    pub fn get_rotation(self) -> Mat3 {
        Mat3::from_rotation_y(self.yaw as f32) * Mat3::from_rotation_x(self.pitch as f32)
    }
}

/// The time, pointer, view and parameter values of one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameInputs {
    /// Seconds.
    pub time: f64,
    /// The pointer position in 0..1, with y up.
    pub mouse: [f64; 2],
    /// The position of the last button press, in the units of `mouse`; initially zero. As in Shadertoy's `iMouse.zw`, x
    /// is positive while the button is held, and y only in the first frame after the press.
    pub press_position: [f64; 2],
    /// The camera rotation and zoom.
    pub view: View,
    /// The value of each control and the accumulated sum of each `@integrate` constant, by name.
    pub params: Params,
}

impl Default for FrameInputs {
    fn default() -> Self {
        Self { time: 0.0, mouse: [0.5; 2], press_position: [0.0; 2], view: View::default(), params: Params::new() }
    }
}

impl FrameInputs {
    /// The nominal frames per second, which converts a time to a frame number.
    pub const FRAME_RATE: f64 = 60.0;

    /// Records a button press at the current pointer position, or a release.
    pub fn set_button(&mut self, is_down: bool) {
        self.press_position = if is_down {
            self.mouse.map(|coordinate| coordinate.max(1e-4))
        } else {
            [-self.press_position[0].abs(), self.press_position[1]]
        };
    }

    /// Whether these are the inputs of the first frame after a press.
    pub fn is_click_frame(&self) -> bool {
        self.press_position[1] > 0.0
    }

    /// Sets what [`Self::is_click_frame`] returns, and keeps the position of the press.
    pub fn set_click_frame(&mut self, is_click_frame: bool) {
        if is_click_frame != self.is_click_frame() {
            self.press_position[1] = -self.press_position[1];
        }
    }
}
