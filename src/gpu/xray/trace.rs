//! Traces the ray of one pixel, building the pipelines on demand.

use std::sync::Arc;

use glam::{UVec2, Vec3};

use crate::{
    gpu::{
        OffscreenRenderer, PipelineSet, RenderError, RenderJob,
        camera_estimate::CameraEstimate,
        ray_trace::{MarchStep, MarchTermination, RayTrace, run_trace_pass},
        xray_view::XrayView,
    },
    shader::Pass,
};

impl OffscreenRenderer {
    /// Traces `pixel` in the job's view. In the slice view, `last_step` and `normal` describe the ray's intersection
    /// with the plane.
    pub async fn inspect_pixel(&mut self, job: &RenderJob, pixel: UVec2) -> Result<RayTrace, RenderError> {
        let (trace, _, camera) = self.trace_ray_summary(job, pixel).await?;
        let Some(direction) = trace.get_direction().filter(|_| job.get_effective_view() == XrayView::Slice) else {
            return Ok(trace);
        };
        let (plane, eye) = (camera.to_view_uniform(&job.options), trace.first_step.position);
        let plane_depth =
            (Vec3::from(plane.origin) - eye).dot(plane.plane_u.into()) / direction.dot(plane.plane_u.into());
        if !(plane_depth > 0.0 && plane_depth.is_finite()) {
            return Ok(trace);
        }
        let position = eye + plane_depth * direction;
        let last_step = MarchStep { position, distance: self.evaluate_distance_for_pixel(job, pixel, position).await? };
        Ok(RayTrace {
            last_step,
            normal: self.compute_gradient(job, pixel, &last_step).await?,
            termination: MarchTermination::NoMarch,
            ..trace
        })
    }

    /// Traces `pixel`, relative to the top left, and lists up to `max_step_count` of its steps.
    pub async fn trace_ray(
        &mut self,
        job: &RenderJob,
        pixel: UVec2,
        max_step_count: u32,
    ) -> Result<RayTrace, RenderError> {
        let (summary, pipelines, camera) = self.trace_ray_summary(job, pixel).await?;
        match summary.step_count.min(max_step_count) {
            0 => Ok(summary),
            listed_step_count => {
                run_trace_pass(
                    &mut self.renderer.pass_runner,
                    &pipelines,
                    job,
                    camera.to_uniform(),
                    pixel,
                    listed_step_count,
                )
                .await
            }
        }
    }

    /// Returns a trace without its list of steps, and the pipelines and camera estimate that produced it.
    async fn trace_ray_summary(
        &mut self,
        job: &RenderJob,
        pixel: UVec2,
    ) -> Result<(RayTrace, Arc<PipelineSet>, CameraEstimate), RenderError> {
        let pipelines = self.get_xray_pipelines(job, Pass::Trace).await?;
        let camera = CameraEstimate::from_trace_pass(&mut self.renderer.pass_runner, &pipelines, job).await?;
        Ok((
            run_trace_pass(&mut self.renderer.pass_runner, &pipelines, job, camera.to_uniform(), pixel, 0).await?,
            pipelines,
            camera,
        ))
    }
}
