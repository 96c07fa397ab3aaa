//! The X-ray views that `engine/debug_views.wgsl` renders, and their color legends.

use crate::shader::SceneDimension;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum XrayView {
    #[default]
    Shaded = 0,
    Steps = 1,
    Normals = 2,
    Depth = 3,
    Slice = 4,
}

/// The plane of [`XrayView::Slice`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlicePlane {
    pub axis: Axis,
    /// Along the axis: from the camera if the plane faces it, or else from the origin.
    pub offset: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    CameraForward,
    X,
    Y,
    Z,
}

impl SlicePlane {
    /// Returns the plane that passes through the origin, assuming the library's default camera.
    pub fn from_axis(axis: Axis) -> Self {
        Self { axis, offset: if axis == Axis::CameraForward { 5.0 } else { 0.0 } }
    }
}

impl Default for SlicePlane {
    fn default() -> Self {
        Self::from_axis(Axis::CameraForward)
    }
}

/// The colors of a view, with their labels.
#[derive(Default)]
pub struct Legend {
    /// Evenly spaced along a smooth ramp.
    pub ramp: Vec<([f32; 3], &'static str)>,
    pub swatches: Vec<([f32; 3], &'static str)>,
}

impl XrayView {
    /// Whether the view supports a `scene` of `dimension`. A 2D scene has no rays, and so no steps or depth.
    pub fn applies_to(self, dimension: Option<SceneDimension>) -> bool {
        match self {
            Self::Shaded => true,
            Self::Normals | Self::Slice => dimension.is_some(),
            Self::Steps | Self::Depth => dimension == Some(SceneDimension::D3),
        }
    }

    /// Returns this view, or the shaded view if it does not support `dimension`.
    pub fn resolve_for_dimension(self, dimension: Option<SceneDimension>) -> Self {
        if self.applies_to(dimension) { self } else { Self::Shaded }
    }

    pub fn get_legend(self) -> Legend {
        let miss = ([0.03, 0.035, 0.05], tr_static!("no hit", "当たらない"));
        let create_log_ramp = |colors: [[f32; 3]; 5]| colors.into_iter().zip(["1", "4", "16", "64", "256"]).collect();
        match self {
            Self::Shaded => Legend::default(),
            Self::Steps => Legend {
                ramp: create_log_ramp([
                    [0.0, 0.0, 0.05],
                    [0.25, 0.05, 0.45],
                    [0.75, 0.2, 0.35],
                    [1.0, 0.6, 0.05],
                    [1.0, 1.0, 0.75],
                ]),
                swatches: vec![([0.0, 1.0, 0.9], tr_static!("out of steps", "ステップ切れ"))],
            },
            Self::Normals => Legend {
                ramp: Vec::new(),
                swatches: vec![
                    ([1.0, 0.5, 0.5], "+x"),
                    ([0.5, 1.0, 0.5], "+y"),
                    ([0.5, 0.5, 1.0], "+z"),
                    ([0.5, 0.5, 0.0], "-z"),
                    miss,
                ],
            },
            Self::Depth => Legend {
                ramp: create_log_ramp([0.0, 0.25, 0.5, 0.75, 1.0].map(|fraction| [1.0 - 0.85 * fraction; 3])),
                swatches: vec![miss],
            },
            Self::Slice => Legend {
                ramp: Vec::new(),
                swatches: vec![
                    ([0.95, 0.56, 0.2], tr_static!("inside", "内側")),
                    ([1.0; 3], tr_static!("surface", "表面")),
                    ([0.13, 0.25, 0.42], tr_static!("outside", "外側")),
                ],
            },
        }
    }
}
