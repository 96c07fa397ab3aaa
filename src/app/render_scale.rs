//! Chooses the render scale of each frame.

use glam::UVec2;

use crate::gpu::scheduler::Scheduler;

/// The ratio of rendered to displayed pixels, per axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RenderScale {
    /// The largest scale that sustains the frame rate, and full scale while idle.
    #[default]
    Auto,
    Fixed(f32),
}

/// Parses `auto`, or a number from 0.03 to 1.
impl std::str::FromStr for RenderScale {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(scale @ 0.03..=1.0) => Ok(Self::Fixed(scale)),
            _ if text == "auto" => Ok(Self::Auto),
            _ => Err(tr_static!(
                "expected `auto`, or a number from 0.03 to 1",
                "`auto` か、0.03 から 1 までの数を指定してください"
            )
            .into()),
        }
    }
}

/// Why a frame is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RenderReason {
    Edit,
    Animation,
    Idle,
}

impl RenderScale {
    pub(super) fn choose_factor(self, reason: RenderReason, scheduler: &Scheduler, size: UVec2, min_scale: f32) -> f32 {
        match (self, reason) {
            (Self::Fixed(scale), _) => scale,
            (Self::Auto, RenderReason::Idle) => 1.0,
            (Self::Auto, RenderReason::Edit) => scheduler.choose_edit_scale(size.element_product(), min_scale),
            (Self::Auto, RenderReason::Animation) => {
                scheduler.choose_animation_scale(size.element_product(), min_scale)
            }
        }
    }
}
