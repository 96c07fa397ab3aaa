//! The description of a frame to render.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::{
    RenderMode,
    tile::Tile,
    xray_view::{SlicePlane, XrayView},
};
use crate::{
    revision::Versioned,
    shader::{FrameInputs, Marcher, PrePassDisabledReason, Program, SceneTables},
};

#[derive(Clone, Debug)]
pub struct RenderJob {
    pub program: Versioned<Program>,
    pub inputs: FrameInputs,
    /// The size of the full image, in pixels.
    pub size: UVec2,
    pub options: RenderOptions,
    /// Set by [`super::ScenePruner`], whose programs read them.
    pub scene_tables: Option<Arc<SceneTables>>,
}

/// The view, sample and region to render. The default is the whole image, shaded, sampled at pixel centers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RenderOptions {
    pub view: XrayView,
    pub slice_plane: SlicePlane,
    /// The index of the subpixel sample position, for supersampling.
    pub sample_index: u32,
    /// The top left corner and size of the region to render. `None` is the whole image.
    pub tile: Option<(UVec2, UVec2)>,
    /// Whether a marcher that does not call `head_start` may get the pre-pass. That takes three more pipelines and can
    /// be slower, so it suits only a renderer that draws many frames and times them.
    pub allows_automatic_head_start: bool,
    /// Whether an [`super::OffscreenRenderer`] prunes a large scene in [`RenderMode::Direct`] too.
    pub allows_pruning: bool,
}

impl RenderOptions {
    /// Returns the subpixel offset from Martin Roberts's R2 sequence, which distributes any number of samples evenly.
    pub(super) fn compute_jitter(&self) -> Vec2 {
        (0.5 + self.sample_index as f32 * Vec2::new(0.754_877_7, 0.569_840_3)).fract() - 0.5
    }
}

impl RenderJob {
    pub fn new(program: impl Into<Versioned<Program>>, inputs: FrameInputs, size: UVec2) -> Self {
        Self { program: program.into(), inputs, size, options: RenderOptions::default(), scene_tables: None }
    }

    /// Returns `options.view`, or the shaded view if the program does not support it.
    pub fn get_effective_view(&self) -> XrayView {
        self.options.view.resolve_for_dimension(self.program.get_scene_dimension())
    }

    /// Returns the render mode to use without a pre-pass.
    pub fn get_direct_mode(&self) -> RenderMode {
        if self.get_effective_view() == XrayView::Shaded { RenderMode::Direct } else { RenderMode::Xray }
    }

    /// Returns why the pre-pass is disabled, if that is known before it runs.
    pub fn get_pre_pass_disabled_reason(&self) -> Option<PrePassDisabledReason> {
        let is_xray = self.get_direct_mode() == RenderMode::Xray;
        is_xray.then_some(PrePassDisabledReason::Xray).or_else(|| self.analyze_marcher().err())
    }

    pub(super) fn analyze_marcher(&self) -> Result<Marcher, PrePassDisabledReason> {
        match self.options.allows_automatic_head_start {
            true => self.program.analyze_marcher_with_automatic_head_start(&self.inputs.params),
            false => self.program.analyze_marcher(&self.inputs.params),
        }
    }

    pub(super) fn get_region(&self) -> Tile {
        self.options.tile.map_or(Tile::from_size(self.size), |(origin, size)| Tile { origin, size })
    }
}
