//! The passes that a program can be built for, and the files of `shaders/engine/` that implement each.

/// The output that a compiled module renders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// The image, with every ray marched from its origin.
    Image,
    /// Whether `scene` exceeds the Lipschitz bound along each ray.
    LipschitzCheck,
    /// The cone-marching pre-pass, which computes the start distance of each ray.
    PrePass,
    /// The image, with ray start distances from the pre-pass.
    ImageWithPrePass,
    /// The image with the calls to `head_start` of [`Self::ImageWithPrePass`], for the analysis that allows them.
    MarchAnalysis,
    /// Which loop runs the most iterations.
    LoopProfile,
    /// The results of the shader's own `marchpad_measure` function.
    Measure,
    /// X-ray's debug image. This and the following passes require a `scene`.
    DebugView,
    /// The march steps of one pixel.
    Trace,
    /// The values of `scene` on a grid of points.
    FieldSamples,
    /// X-ray's validation of `scene` as a distance field.
    FieldCheck,
}

impl Pass {
    pub(in crate::shader) fn uses_head_start(self) -> bool {
        matches!(self, Self::LipschitzCheck | Self::PrePass | Self::ImageWithPrePass | Self::MarchAnalysis)
    }

    pub(in crate::shader) fn get_engine_files(
        self,
        has_feedback: bool,
        scene_has_state: bool,
    ) -> &'static [&'static str] {
        match self {
            Self::Image if has_feedback => &["feedback", "color_pass"],
            Self::Image | Self::MarchAnalysis => &["color_pass"],
            Self::LipschitzCheck => &["lipschitz_check", "slope", "ray_capture"],
            Self::PrePass => &["cone_march", "cone", "ray_capture"],
            Self::ImageWithPrePass => &["head_start", "color_pass", "cone"],
            Self::LoopProfile => &["loop_profile"],
            Self::Measure => &["data_output", "measure"],
            Self::DebugView => &["debug_views", "color_pass", "march_recorder"],
            Self::Trace => &["data_output", "trace", "march_recorder"],
            Self::FieldSamples if scene_has_state => &["data_output", "scene_state", "field_samples", "march_recorder"],
            Self::FieldSamples => &["data_output", "field_samples", "march_recorder"],
            Self::FieldCheck => &["data_output", "field_check", "slope", "march_recorder"],
        }
    }
}
