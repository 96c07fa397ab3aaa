//! Generates the trials of a check, each a set of frame inputs, and measures the check's values in them.

use glam::UVec2;

use super::check::{ReachableNames, SAMPLE_COUNT};
use crate::{
    gpu::{OffscreenRenderer, RenderError, RenderJob},
    revision::Versioned,
    shader::{Control, FrameInputs, Program, Scalar, Value, Widget},
};

pub(super) type Sample = [f32; 4];

/// Image size, time and mouse position. One size is portrait, and one time is late enough for an integral to wrap.
const TRIAL_INPUTS: [(UVec2, f64, [f64; 2]); 4] = [
    (UVec2::new(640, 360), 2.0, [0.5, 0.5]),
    (UVec2::new(400, 800), 5.0, [0.2, 0.7]),
    (UVec2::new(800, 600), 150.0, [0.9, 0.4]),
    (UVec2::new(500, 500), 0.5, [0.6, 0.1]),
];
/// Slider positions, as fractions of their ranges.
const SLIDER_FRACTIONS: [f64; 7] = [0.75, 0.25, 0.9, 0.4, 0.6, 0.15, 0.85];

/// One set of inputs for a check. The first trial uses the solution's default slider values.
#[derive(Clone)]
pub(super) struct Trial {
    pub size: UVec2,
    pub inputs: FrameInputs,
}

/// The results of running a lesson's check on its solution.
pub(super) struct ReferenceResults {
    pub solution: Versioned<Program>,
    pub trials: Vec<Trial>,
    pub values: Vec<Sample>,
    /// For each argument of the check, its value at every sample.
    pub arguments: Vec<Vec<Sample>>,
    /// The samples at which the solution is continuous and finite, so that all correct answers agree.
    pub compared_indices: Vec<usize>,
    pub reachable_names: ReachableNames,
}

pub(super) fn generate_trials(solution: &Program) -> Vec<Trial> {
    let create_trial = |(trial_index, (size, time, mouse))| {
        let controls = solution.get_controls().iter().enumerate();
        let params =
            controls.map(|(index, control)| (control.name.clone(), get_control_value(control, index, trial_index)));
        Trial { size, inputs: FrameInputs { time, mouse, params: params.collect(), ..FrameInputs::default() } }
    };
    TRIAL_INPUTS.into_iter().enumerate().map(create_trial).collect()
}

fn get_control_value(control: &Control, control_index: usize, trial_index: usize) -> Value {
    let (low, high, is_logarithmic) = match &control.widget {
        _ if trial_index == 0 => return control.get_default_value().clone(),
        Widget::Toggle => return Value::Bool((trial_index + control_index).is_multiple_of(2)),
        Widget::Color => (0.0, 1.0, false),
        Widget::Slider { range, logarithmic: is_logarithmic } => (*range.start(), *range.end(), *is_logarithmic),
    };
    let compute_component = |component: usize| {
        let fraction = SLIDER_FRACTIONS[(trial_index - 1 + 3 * control_index + 2 * component) % SLIDER_FRACTIONS.len()];
        let number = if is_logarithmic { low * (high / low).powf(fraction) } else { low + (high - low) * fraction };
        // Round to three significant digits, so that the learner can type the value to reproduce a mismatch.
        if control.get_type().scalar == Scalar::F32 {
            format!("{number:.2e}").parse().unwrap_or(number)
        } else {
            number.round()
        }
    };
    Value::from_components(&(0..control.get_type().len).map(compute_component).collect::<Vec<_>>())
}

impl Trial {
    pub fn create_job(&self, program: &Versioned<Program>) -> RenderJob {
        let mut inputs = FrameInputs { time: 0.0, ..self.inputs.clone() };
        inputs.seek_to(program, self.inputs.time);
        RenderJob::new(program.clone(), inputs, self.size)
    }
}

/// The first `part_count` parts of a check's results, each with the samples of all trials concatenated.
pub(super) async fn measure_trials(
    renderer: &mut OffscreenRenderer,
    program: &Versioned<Program>,
    trials: &[Trial],
    part_count: usize,
) -> Result<Vec<Vec<Sample>>, RenderError> {
    let mut parts = vec![Vec::new(); part_count];
    for trial in trials {
        let results = renderer.run_measure_pass(&trial.create_job(program), (part_count * SAMPLE_COUNT) as u32).await?;
        parts.iter_mut().zip(results.chunks(SAMPLE_COUNT)).for_each(|(part, samples)| part.extend(samples));
    }
    Ok(parts)
}

pub(super) fn is_finite(sample: &Sample) -> bool {
    sample.iter().all(|number| number.is_finite())
}

pub(super) fn is_within_tolerance(actual: &Sample, expected: &Sample, tolerance: f32) -> bool {
    let is_close = |(actual, expected): (&f32, &f32)| (actual - expected).abs() <= tolerance * expected.abs().max(1.0);
    if is_finite(expected) { actual.iter().zip(expected).all(is_close) } else { !is_finite(actual) }
}
