//! The shader's inputs apart from the slider values: time, mouse, view, and the sums of the integrals.

use super::open_shader::OpenShader;
use crate::{
    platform::Instant,
    shader::{FrameInputs, Value, View},
};

/// The zoom is limited to this factor and its reciprocal.
const MAX_ZOOM_FACTOR: f64 = 1000.0;

pub(super) struct Playback {
    is_playing: bool,
    /// `params` holds only the sums of the integrals. The [`OpenShader`] owns the slider values.
    inputs: FrameInputs,
    /// The instant that `inputs.time` corresponds to.
    updated_at: Instant,
    /// The state from which a seek computes the integrals: the last preset's, or the default.
    seek_origin: FrameInputs,
}

impl Playback {
    pub fn new(now: Instant) -> Self {
        Self { is_playing: true, inputs: FrameInputs::default(), updated_at: now, seek_origin: FrameInputs::default() }
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        self.is_playing = is_playing;
    }

    pub fn get_update_time(&self) -> Instant {
        self.updated_at
    }

    pub fn get_seek_origin(&self) -> &FrameInputs {
        &self.seek_origin
    }

    pub fn set_seek_origin(&mut self, origin: FrameInputs) {
        self.seek_origin = origin;
    }

    /// Returns the complete inputs, with the slider values of `shader`.
    pub fn get_inputs(&self, shader: &OpenShader) -> FrameInputs {
        let mut params = shader.get_modified_values();
        params.extend(self.inputs.params.clone());
        FrameInputs { params, ..self.inputs.clone() }
    }

    /// Ignores the slider values in `inputs`.
    pub fn set_inputs(&mut self, inputs: FrameInputs, shader: &OpenShader) {
        self.inputs = inputs;
        self.retain_integrals(shader);
    }

    /// Keeps one sum for each integral of the program of `shader`, and no other parameter.
    pub fn retain_integrals(&mut self, shader: &OpenShader) {
        let integrals = shader.get_program().into_iter().flat_map(|program| program.get_integrals());
        let sums =
            integrals.map(|integral| (integral.name.clone(), Value::Number(integral.get_sum(&self.inputs.params))));
        self.inputs.params = sums.collect();
    }

    /// Restores the default inputs, at time 0.
    pub fn reset_inputs(&mut self) {
        self.inputs = FrameInputs::default();
        self.seek_origin = FrameInputs::default();
    }

    /// Sets the time without changing the integrals.
    pub fn set_time(&mut self, time: f64) {
        self.inputs.time = time;
    }

    pub fn advance_clock(&mut self, now: Instant, shader: &OpenShader) {
        let elapsed_seconds = now.saturating_duration_since(self.updated_at).as_secs_f64();
        self.updated_at = self.updated_at.max(now);
        if self.is_playing {
            self.integrate_until(self.inputs.time + elapsed_seconds, shader);
        }
    }

    /// Does nothing if `time` is not finite or `shader` has no program.
    pub fn seek_to_time(&mut self, time: f64, shader: &OpenShader) {
        if shader.get_program().is_some() && time.is_finite() {
            let FrameInputs { time: origin_time, params, .. } = self.seek_origin.clone();
            self.set_inputs(FrameInputs { time: origin_time, params, ..self.inputs.clone() }, shader);
            self.integrate_until(time, shader);
        }
    }

    fn integrate_until(&mut self, time: f64, shader: &OpenShader) {
        let Some(program) = shader.get_program() else { return };
        let mut inputs = self.get_inputs(shader);
        inputs.seek_to(program, time);
        self.set_inputs(inputs, shader);
    }

    /// Returns whether the position changed.
    pub fn set_mouse_position(&mut self, position: [f64; 2]) -> bool {
        std::mem::replace(&mut self.inputs.mouse, position) != position
    }

    pub fn set_mouse_button(&mut self, is_down: bool) {
        self.inputs.set_button(is_down);
    }

    /// Call once the frame of a button press has been requested.
    pub fn end_click_frame(&mut self) {
        self.inputs.set_click_frame(false);
    }

    pub fn set_view(&mut self, view: View) {
        let max_pitch = std::f64::consts::FRAC_PI_2;
        self.inputs.view = View {
            yaw: view.yaw % std::f64::consts::TAU,
            pitch: view.pitch.clamp(-max_pitch, max_pitch),
            zoom: view.zoom.clamp(1.0 / MAX_ZOOM_FACTOR, MAX_ZOOM_FACTOR),
        };
    }
}
