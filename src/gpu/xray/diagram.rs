//! Samples the distance field at given points, and on a plane through a ray (see `engine/field_samples.wgsl`).

use glam::{UVec2, Vec2, Vec3};

use crate::{
    gpu::{
        OffscreenRenderer, Pixels, RenderError, RenderJob,
        camera_estimate::round_to_nice_number,
        frame_pass::DATA_TARGET_SIZE,
        ray_trace::{MarchStep, MarchTermination, RayTrace},
        tile::Tile,
        uniforms::XrayUniform,
    },
    shader::{Pass, SceneDimension},
};

/// Which part of a ray's plane to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiagramOptions {
    /// In pixels. A size above that of the data target is rendered at a lower resolution.
    pub size: UVec2,
    /// At 1 the whole march fits.
    pub zoom: f32,
    /// The step to zoom in on.
    pub focus_step: usize,
}

/// The distance field on a plane that contains a ray, which runs from left to right.
#[derive(Debug)]
pub struct RayDiagram {
    pub pixels: Pixels,
    /// The distance between two contour lines.
    pub contour_interval: f32,
    /// The diagram's width, in world units.
    pub world_width: f32,
    center: Vec3,
    right: Vec3,
    up: Vec3,
}

impl RayDiagram {
    /// Returns the offset of `point` from the diagram's center, with y down, in units of the diagram's width.
    pub fn project_point(&self, point: Vec3) -> Vec2 {
        Vec2::new((point - self.center).dot(self.right), -(point - self.center).dot(self.up)) / self.world_width
    }
}

impl OffscreenRenderer {
    /// Evaluates `scene` at `point`, with the variables that the center pixel sets. A 2D scene ignores z.
    pub async fn evaluate_distance(&mut self, job: &RenderJob, point: Vec3) -> Result<f32, RenderError> {
        let center_pixel = UVec2::new(job.size.x, job.size.y.saturating_sub(1)) / 2;
        self.evaluate_distance_for_pixel(job, center_pixel, point).await
    }

    /// Evaluates `scene` at `point`, with the variables that the code of `pixel` sets.
    pub(super) async fn evaluate_distance_for_pixel(
        &mut self,
        job: &RenderJob,
        pixel: UVec2,
        point: Vec3,
    ) -> Result<f32, RenderError> {
        Ok(self
            .sample_field(job, pixel, XrayUniform { origin: point.into(), ..Default::default() }, UVec2::ONE)
            .await?[0][3])
    }

    async fn sample_field(
        &mut self,
        job: &RenderJob,
        pixel: UVec2,
        plane: XrayUniform,
        output_size: UVec2,
    ) -> Result<Vec<[f32; 4]>, RenderError> {
        let pipelines = self.get_xray_pipelines(job, Pass::FieldSamples).await?;
        self.renderer
            .pass_runner
            .run_data_pass(&pipelines, job, plane, Tile { origin: pixel, size: UVec2::ONE }, output_size)
            .await
    }

    pub(super) async fn compute_gradient(
        &mut self,
        job: &RenderJob,
        pixel: UVec2,
        step: &MarchStep,
    ) -> Result<Vec3, RenderError> {
        let mut compute_difference = async |axis: Vec3| {
            self.evaluate_distance_for_pixel(job, pixel, step.position + (0.02 * step.distance.abs()).max(0.002) * axis)
                .await
                .map(|distance| distance - step.distance)
        };
        Ok(Vec3::new(
            compute_difference(Vec3::X).await?,
            compute_difference(Vec3::Y).await?,
            compute_difference(Vec3::Z).await?,
        )
        .normalize_or_zero())
    }

    /// Renders the plane spanned by the ray and the gradient at the key step, so that the distance circles there touch
    /// the surface.
    pub async fn render_diagram(
        &mut self,
        job: &RenderJob,
        trace: &RayTrace,
        options: DiagramOptions,
    ) -> Result<RayDiagram, RenderError> {
        let size = options.size.max(UVec2::ONE).as_vec2();
        let output_size =
            (size * (DATA_TARGET_SIZE.as_vec2() / size).min_element().min(1.0)).as_uvec2().max(UVec2::ONE);
        let key_step =
            trace.steps.get(trace.find_key_step_index()).filter(|_| trace.termination == MarchTermination::Escaped);
        let gradient = match key_step {
            Some(step) => self.compute_gradient(job, trace.pixel, step).await?,
            None => trace.normal,
        };
        let (right, up) = compute_plane_axes(trace, gradient);
        let (first_step, aspect) = (trace.first_step, size.x / size.y);
        let (ray_center, full_width) = match compute_visible_length(trace) {
            Some(length) => (first_step.position + 0.52 * length * right, 1.3 * length),
            None => (first_step.position, (3.0 * first_step.distance.abs() * aspect).clamp(1e-3, 1e9)),
        };
        let focus = trace.steps.get(options.focus_step).map_or(ray_center, |step| step.position);
        let (center, width) = (focus.lerp(ray_center, 1.0 / options.zoom), full_width / options.zoom);

        let (contour_interval, texel_size) = (round_to_nice_number(width / 30.0), width / output_size.x as f32);
        let corner_offset = (output_size.as_vec2() - 1.0) / 2.0 * texel_size;
        let origin = (center - corner_offset.x * right + corner_offset.y * up).into();
        let plane = XrayUniform {
            origin,
            plane_u: (texel_size * right).into(),
            plane_v: (-texel_size * up).into(),
            contour_interval,
            ..Default::default()
        };
        let to_rgba8 = |[r, g, b, _]: [f32; 4]| [r, g, b, 1.0].map(|channel| (channel * 255.0).round() as u8);
        let rgba = self.sample_field(job, trace.pixel, plane, output_size).await?.into_iter().map(to_rgba8).collect();
        Ok(RayDiagram {
            pixels: Pixels { size: output_size, rgba },
            contour_interval,
            world_width: width,
            center,
            right,
            up,
        })
    }
}

fn compute_plane_axes(trace: &RayTrace, gradient: Vec3) -> (Vec3, Vec3) {
    let Some(right) = trace.get_direction().filter(|_| trace.dimension == SceneDimension::D3) else {
        return (Vec3::X, Vec3::Y);
    };
    let orthonormalize = |vector: Vec3| {
        Some(vector.reject_from(right)).filter(|rejection| rejection.length() > 0.02).map(Vec3::normalize)
    };
    let up = orthonormalize(gradient).or(orthonormalize(Vec3::Y)).unwrap_or(right.any_orthonormal_vector());
    (right, if up.y < 0.0 { -up } else { up })
}

/// Returns the ray length to show. The steps of an escaped ray grow quickly, so it is clipped soon after its last near
/// miss.
fn compute_visible_length(trace: &RayTrace) -> Option<f32> {
    let full_length =
        trace.steps.iter().map(|step| trace.get_step_depth(step)).filter(|depth| depth.is_finite()).fold(0.0, f32::max);
    let key_step = trace.steps.get(trace.find_key_step_index())?;
    let clipped_length = if trace.termination == MarchTermination::Escaped {
        1.5 * trace.get_step_depth(key_step) + 4.0 * key_step.distance
    } else {
        full_length
    };
    Some(full_length.min(clipped_length)).filter(|length| length.is_normal())
}
