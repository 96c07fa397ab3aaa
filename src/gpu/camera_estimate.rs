//! Estimates what the X-ray passes need as input: the program's camera, its step limit and its world scale.

use glam::{UVec2, Vec3};

use super::{
    PipelineSet, RenderError, RenderJob, RenderOptions, pass_runner::PassRunner, ray_trace::run_trace_pass,
    uniforms::XrayUniform, xray_view::Axis,
};
use crate::shader::SceneDimension;

/// The distance between two contour lines of a 3D field.
const DEFAULT_CONTOUR_INTERVAL: f32 = 0.25;
/// A raymarcher that stops in fewer steps treats the probe's constant small distance as a hit, so its step limit is
/// unknown.
const MIN_STEP_COUNT: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct CameraEstimate {
    eye: Vec3,
    forward: Vec3,
    step_limit: u32,
    contour_interval: f32,
}

impl CameraEstimate {
    /// `pipelines` must be those of [`crate::shader::Pass::Trace`].
    pub async fn from_trace_pass(
        pass_runner: &mut PassRunner,
        pipelines: &PipelineSet,
        job: &RenderJob,
    ) -> Result<Self, RenderError> {
        let fallback = Self {
            eye: Vec3::ZERO,
            forward: Vec3::Z,
            step_limit: u32::MAX,
            contour_interval: DEFAULT_CONTOUR_INTERVAL,
        };
        let mut trace_pixel = async |estimate: Self, pixel| {
            run_trace_pass(pass_runner, pipelines, job, estimate.to_uniform(), pixel, 0).await
        };
        let estimate = async {
            if job.program.get_scene_dimension() == Some(SceneDimension::D2) {
                let left_trace = trace_pixel(fallback, job.size * UVec2::new(1, 2) / 4).await?;
                let right_trace = trace_pixel(fallback, job.size * UVec2::new(3, 2) / 4).await?;
                let half_width = left_trace.first_step.position.distance(right_trace.first_step.position);
                let half_min_extent = half_width * job.size.min_element() as f32 / job.size.x as f32;
                return Ok(Self { contour_interval: round_to_nice_number(half_min_extent / 10.0), ..fallback });
            }
            trace_pixel(Self { step_limit: 0, ..fallback }, job.size / 2).await.map(|trace| Self {
                eye: trace.first_step.position,
                forward: trace.get_direction().unwrap_or(Vec3::Z),
                step_limit: if trace.step_count < MIN_STEP_COUNT { u32::MAX } else { trace.step_count },
                contour_interval: DEFAULT_CONTOUR_INTERVAL,
            })
        };
        // A shader error, such as an infinite loop, is reported by the pass that follows.
        estimate.await.or_else(|error| if let RenderError::Shader(_) = error { Ok(fallback) } else { Err(error) })
    }

    pub fn to_uniform(self) -> XrayUniform {
        XrayUniform { step_limit: self.step_limit, contour_interval: self.contour_interval, ..Default::default() }
    }

    pub fn to_view_uniform(self, options: &RenderOptions) -> XrayUniform {
        let (reference_point, normal) = match options.slice_plane.axis {
            Axis::CameraForward => (self.eye, self.forward),
            Axis::X => (Vec3::ZERO, Vec3::X),
            Axis::Y => (Vec3::ZERO, Vec3::Y),
            Axis::Z => (Vec3::ZERO, Vec3::Z),
        };
        let origin = (reference_point + options.slice_plane.offset * normal).into();
        XrayUniform { view: options.view as u32, origin, plane_u: normal.into(), ..self.to_uniform() }
    }
}

/// Rounds to the nearest of 1, 2 and 5 times a power of ten.
pub(super) fn round_to_nice_number(number: f32) -> f32 {
    if !number.is_normal() {
        return DEFAULT_CONTOUR_INTERVAL;
    }
    let third_decades = (3.0 * number.log10()).round() as i32;
    ([1.0, 2.0, 5.0][third_decades.rem_euclid(3) as usize] * 10f64.powi(third_decades.div_euclid(3))) as f32
}
