//! X-ray state, and the scheduling of ray traces, pixel readouts and SDF validation (the field check).

use std::time::Duration;

use glam::UVec2;

use super::{
    build_worker::OffscreenWorker,
    command::XrayCommand,
    event::{Event, InspectionResult, TracedRay},
    latest_task::LatestTask,
    render_state::RenderState,
    viewport_point::ViewportPoint,
};
use crate::{
    gpu::{
        OffscreenRenderer, RenderJob, RenderOptions,
        xray::{DiagramOptions, RayTrace, SlicePlane, XrayView},
    },
    platform::Instant,
    revision::{Revision, Versioned},
    shader::{Diagnostic, Program},
};

/// The interval between traces in an animated scene.
const TRACE_INTERVAL: Duration = Duration::from_millis(60);
/// The SDF is validated after this long without a change.
const FIELD_CHECK_DEBOUNCE: Duration = Duration::from_millis(700);
const MAX_TRACE_STEPS: u32 = 1000;

/// Everything that a trace depends on, except the time.
#[derive(Clone, Copy, PartialEq)]
struct TraceRequest {
    settings_revision: Revision,
    selected_ray: Option<(ViewportPoint, DiagramOptions)>,
    hovered_point: Option<ViewportPoint>,
}

#[derive(Default)]
pub struct Inspector {
    view: XrayView,
    slice_plane: SlicePlane,
    selected_point: Option<ViewportPoint>,
    ray: Option<Versioned<TracedRay>>,
    readout: Option<RayTrace>,
    hovered_point: Option<ViewportPoint>,
    diagram_options: Option<DiagramOptions>,
    /// False if the command line turned the field check off.
    is_field_check_enabled: bool,
    is_field_check_suspended: bool,
    /// The last checked program and its SDF warnings.
    field_warnings: Option<(Versioned<Program>, Vec<Diagnostic>)>,
    field_check_deadline: Option<Instant>,
    last_trace: Option<(TraceRequest, Instant)>,
    /// Traces and field checks share one worker. The request is the revision of the inspected program.
    task: LatestTask<Revision>,
}

impl Inspector {
    pub(super) fn new(is_field_check_enabled: bool) -> Self {
        Self { is_field_check_enabled, ..Self::default() }
    }

    pub fn get_view(&self) -> XrayView {
        self.view
    }

    pub fn get_slice_plane(&self) -> SlicePlane {
        self.slice_plane
    }

    pub fn get_selected_point(&self) -> Option<ViewportPoint> {
        self.selected_point
    }

    /// The trace of the ray through the selected point.
    pub fn get_ray(&self) -> Option<&Versioned<TracedRay>> {
        self.ray.as_ref()
    }

    /// The trace of the pixel under the pointer.
    pub fn get_readout(&self) -> Option<&RayTrace> {
        self.readout.as_ref()
    }

    pub fn get_hovered_point(&self) -> Option<ViewportPoint> {
        self.hovered_point
    }

    pub fn get_diagram_options(&self) -> Option<DiagramOptions> {
        self.diagram_options
    }

    pub fn is_active(&self) -> bool {
        self.view != XrayView::Shaded || self.selected_point.is_some()
    }

    /// Call after a change to the SDF or the camera.
    pub(super) fn schedule_field_check(&mut self, now: Instant) {
        let should_check = self.is_field_check_enabled && !self.is_field_check_suspended;
        self.field_check_deadline = should_check.then(|| now + FIELD_CHECK_DEBOUNCE);
    }

    /// Call when the worker is replaced, so that its result never arrives.
    pub(super) fn cancel_request(&mut self, now: Instant) {
        self.last_trace = None;
        if self.task.is_pending() {
            // The canceled request may have been the field check.
            self.schedule_field_check(now);
        }
        self.task.cancel_requests();
    }

    /// A request for an earlier program is not awaited, because its build may be slow.
    fn is_waiting_for(&self, program: &Versioned<Program>) -> bool {
        self.task.is_pending() && self.task.get_request() == Some(&program.get_revision())
    }

    pub(super) fn get_render_options(&self) -> RenderOptions {
        RenderOptions { view: self.view, slice_plane: self.slice_plane, ..RenderOptions::default() }
    }

    pub(super) fn get_field_warnings(&self, program: &Versioned<Program>) -> &[Diagnostic] {
        self.field_warnings.as_ref().filter(|(checked, _)| checked == program).map_or(&[], |(_, warnings)| warnings)
    }

    pub(super) fn set_field_check_suspended(&mut self, is_suspended: bool, now: Instant) {
        self.is_field_check_suspended = is_suspended;
        self.schedule_field_check(now);
    }

    /// Returns whether the command affects the viewport's image.
    pub(super) fn apply_command(&mut self, command: XrayCommand) -> bool {
        let affects_image = matches!(command, XrayCommand::SetView(_) | XrayCommand::SetSlicePlane(_));
        match command {
            XrayCommand::SetView(view) => self.view = view,
            XrayCommand::SetSlicePlane(plane) => self.slice_plane = plane,
            XrayCommand::SelectRay(point) => (self.selected_point, self.ray) = (point, point.and(self.ray.take())),
            XrayCommand::SetDiagramOptions(options) => self.diagram_options = Some(options),
            XrayCommand::SetHoveredPoint(point) => {
                (self.hovered_point, self.readout) = (point, point.and(self.readout.take()))
            }
        }
        affects_image
    }

    /// Whether the latest program has a `scene`, is displayed, and has no pending request.
    fn can_inspect(&self, state: &RenderState) -> bool {
        state.job.is_some()
            && state.displayed_program == state.program
            && state
                .program
                .as_ref()
                .is_some_and(|program| program.get_scene_dimension().is_some() && !self.is_waiting_for(program))
    }

    /// Returns the next trace request and its deadline.
    fn get_next_trace_request(&self, state: &RenderState) -> Option<(TraceRequest, Instant)> {
        let (selected_ray, hovered_point) =
            (self.selected_point.zip(self.diagram_options), self.hovered_point.filter(|_| self.is_active()));
        let request = TraceRequest { settings_revision: state.settings_revision, selected_ray, hovered_point };
        match self.last_trace {
            _ if selected_ray.is_none() && hovered_point.is_none() => None,
            Some((previous, time)) if previous != request => Some((request, time + TRACE_INTERVAL / 4)),
            Some((_, time)) => state.is_animating.then_some((request, time + TRACE_INTERVAL)),
            None => Some((request, state.updated_at)),
        }
    }

    pub(super) fn get_next_deadline(&self, state: &RenderState) -> Option<Instant> {
        let deadline = [self.get_next_trace_request(state).map(|(_, time)| time), self.field_check_deadline]
            .into_iter()
            .flatten()
            .min();
        deadline.filter(|_| self.can_inspect(state))
    }

    pub(super) fn request_inspection(&mut self, state: &RenderState, worker: &OffscreenWorker, now: Instant) {
        if self.get_next_deadline(state).is_none_or(|time| time > now) {
            return;
        }
        let (Some(job), Some(program)) = (state.job.clone(), state.program.clone()) else {
            return;
        };
        if self.field_check_deadline.take_if(|time| *time <= now).is_some() {
            let revision = self.task.begin_request(program.get_revision(), now);
            // An error is ignored: the same shader fails in the viewport, which reports it.
            worker.submit_latest(async move |renderer| {
                let warnings = renderer.check_field(&job).await.unwrap_or_default();
                Event::Xray(revision, InspectionResult::FieldChecked(program.clone(), warnings))
            });
        } else if let Some((request, _)) = self.get_next_trace_request(state) {
            let revision = self.task.begin_request(program.get_revision(), now);
            self.last_trace = Some((request, now));
            worker.submit_latest(async move |renderer| {
                Event::Xray(revision, run_trace_request(renderer, &job, request).await)
            });
        }
    }

    /// Returns false if the result is stale.
    pub(super) fn handle_result(&mut self, revision: Revision, result: InspectionResult) -> bool {
        if !self.task.accept_result(revision) {
            return false;
        }
        match result {
            InspectionResult::Traced { ray, readout } => {
                (self.ray, self.readout) = (self.selected_point.and(ray), self.hovered_point.and(readout));
            }
            InspectionResult::FieldChecked(program, warnings) => self.field_warnings = Some((program, warnings)),
        }
        true
    }
}

async fn run_trace_request(
    renderer: &mut OffscreenRenderer,
    job: &RenderJob,
    request: TraceRequest,
) -> InspectionResult {
    let to_pixel = |point: ViewportPoint| point.to_position(job.size.as_vec2()).as_uvec2().min(job.size - UVec2::ONE);
    let ray = async {
        let (point, options) = request.selected_ray?;
        let trace = renderer.trace_ray(job, to_pixel(point), MAX_TRACE_STEPS).await.ok()?;
        Some(Versioned::new(TracedRay { diagram: renderer.render_diagram(job, &trace, options).await.ok()?, trace }))
    }
    .await;
    let readout = async { renderer.inspect_pixel(job, to_pixel(request.hovered_point?)).await.ok() }.await;
    InspectionResult::Traced { ray, readout }
}
