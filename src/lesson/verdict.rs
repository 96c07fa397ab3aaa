//! The result shown to the learner: pass or fail, a mismatched sample, and the likely cause.

use glam::Vec4;
use serde::Serialize;

use super::{
    Expectation, KnownAnswer, Lesson,
    check::SAMPLE_COUNT,
    trials::{ReferenceResults, Sample, is_within_tolerance},
};
use crate::{
    i18n::Language,
    shader::{Diagnostic, Value, syntax::Syntax},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GradeStatus {
    /// The unchanged starter, or no file.
    NotStarted,
    /// The answer fails to compile or to terminate.
    Error,
    Failed,
    Passed,
}

/// The result of grading one answer. Its texts are Markdown, in the language that was current at its creation.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub status: GradeStatus,
    /// For a failure, describes a sample at which the values differ.
    pub message: String,
    /// The likely cause of a failure, or the limits of an answer that passes.
    pub feedback: Option<String>,
    /// Set if `status` is [`GradeStatus::Error`].
    pub error: Option<Diagnostic>,
}

impl Verdict {
    pub(super) fn new(status: GradeStatus, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), feedback: None, error: None }
    }

    pub(super) fn new_passed(accepted: Option<&KnownAnswer>) -> Self {
        let message =
            tr_static!("It agrees with the goal at every setting tried.", "試したどの設定でも、お手本と一致しました。");
        Self { feedback: accepted.and_then(get_feedback), ..Self::new(GradeStatus::Passed, message) }
    }

    pub(super) fn new_not_started() -> Self {
        Self::new(
            GradeStatus::NotStarted,
            tr_static!("Write your code between ▼ and ▲.", "▼ と ▲ の間にコードを書きましょう。"),
        )
    }

    pub(super) fn from_error(error: Diagnostic) -> Self {
        Self {
            status: GradeStatus::Error,
            message: error.message.clone(),
            feedback: error.hint.clone(),
            error: Some(error),
        }
    }
}

fn get_feedback(answer: &KnownAnswer) -> Option<String> {
    answer.feedback.as_ref().map(|feedback| feedback.get_current().clone())
}

/// The signature of the function that contains the gap.
fn get_function_signature(lesson: &Lesson) -> String {
    let starter = Syntax::new(lesson.get_starter_source(Language::English));
    let function = &starter.text[lesson.find_function_span(&starter).unwrap_or_default()];
    function.split('{').next().unwrap_or_default().trim().into()
}

pub(super) fn create_missing_function_verdict(lesson: &Lesson) -> Verdict {
    let signature = get_function_signature(lesson);
    let message = tr!(
        "This lesson's function, `{signature}`, is missing. Is this another lesson's file, or has the name changed?",
        "このレッスンの関数 `{signature}` が見つかりません。別のレッスンのファイルではないか、名前を変えていないか確かめましょう。",
    );
    Verdict::new(GradeStatus::Failed, message)
}

pub(super) fn create_call_error_verdict(lesson: &Lesson) -> Verdict {
    let signature = get_function_signature(lesson);
    let message = tr!(
        "The check can't call your code. Keep `{signature}` and the names around it as they were.",
        "判定からコードを呼び出せません。`{signature}` と、そのまわりの名前は元のままにしてください。",
    );
    Verdict::new(GradeStatus::Failed, message)
}

/// The placeholders that a check's message may use, in addition to its arguments.
pub(super) const MESSAGE_PLACEHOLDERS: [&str; 5] = ["got", "want", "share", "time", "size"];

/// The samples at which an answer's values differ from the solution's.
pub(super) struct Mismatch<'a> {
    pub lesson: &'a Lesson,
    pub reference: &'a ReferenceResults,
    pub values: &'a [Sample],
    /// Never empty.
    pub mismatch_indices: &'a [usize],
    /// Whether the answer passes with the default slider values.
    pub passes_first_trial: bool,
}

impl Mismatch<'_> {
    pub fn to_verdict(&self, matching_answer: Option<&KnownAnswer>) -> Verdict {
        let sample_index = self.find_simplest_sample();
        let feedback = match matching_answer {
            Some(answer) if answer.expectation == Expectation::Starter => Some(
                tr_static!(
                    "So far it returns what the starter did. Is one of the starter's lines still in the way?",
                    "今のところ、返す値は最初のコードと同じです。元の行が残っていませんか？"
                )
                .into(),
            ),
            Some(answer) => get_feedback(answer),
            None => self.infer_general_cause(sample_index),
        };
        Verdict { feedback, ..Verdict::new(GradeStatus::Failed, self.describe_sample(sample_index)) }
    }

    /// The mismatch that is easiest to verify by hand: default slider values, short numbers, and not all zeros.
    fn find_simplest_sample(&self) -> usize {
        let get_complexity = |&sample_index: &usize| {
            let arguments = self.format_arguments(sample_index);
            let is_zero = arguments[0].1.chars().all(|c| !matches!(c, '1'..='9'));
            let length = arguments.iter().map(|(_, value)| value.len()).sum::<usize>()
                + self.format_result(&self.reference.values[sample_index]).len();
            (!self.passes_first_trial && sample_index >= SAMPLE_COUNT, is_zero, length)
        };
        let round_samples =
            self.mismatch_indices.iter().copied().filter(|sample_index| sample_index % SAMPLE_COUNT < SAMPLE_COUNT / 4);
        round_samples.min_by_key(get_complexity).unwrap_or(self.mismatch_indices[0])
    }

    fn format_arguments(&self, sample_index: usize) -> Vec<(&str, String)> {
        let arguments = self.lesson.check.arguments.iter().zip(&self.reference.arguments);
        arguments
            .map(|(argument, values)| {
                (argument.name.as_str(), format_components(&values[sample_index][..argument.component_count]))
            })
            .collect()
    }

    fn format_result(&self, sample: &Sample) -> String {
        format_components(&sample[..self.lesson.check.result_component_count])
    }

    fn describe_sample(&self, sample_index: usize) -> String {
        let (trial, mut placeholder_values) =
            (&self.reference.trials[sample_index / SAMPLE_COUNT], self.format_arguments(sample_index));
        let (actual, expected) =
            (self.format_result(&self.values[sample_index]), self.format_result(&self.reference.values[sample_index]));
        let mut message = match &self.lesson.check.message_template {
            Some(template) => template.get_current().clone(),
            None => {
                let arguments = format_assignments(&placeholder_values);
                tr!(
                    "For {arguments} you return {actual}, but it should be {expected}.",
                    "{arguments} のときは {expected} になるはずですが、{actual} が返っています。",
                )
            }
        };
        let match_percent = 100 * (self.reference.compared_indices.len() - self.mismatch_indices.len())
            / self.reference.compared_indices.len();
        let (time, size) = (trial.inputs.time.to_string(), format_components(&trial.size.as_vec2().to_array()));
        placeholder_values.extend(MESSAGE_PLACEHOLDERS.into_iter().zip([
            actual,
            expected,
            match_percent.to_string(),
            time,
            size,
        ]));
        for (name, value) in placeholder_values {
            message = message.replace(&format!("{{{name}}}"), &value);
        }

        let is_overridden = |name: &&String| {
            let is_argument = self.lesson.check.arguments.iter().any(|argument| argument.name == **name);
            sample_index >= SAMPLE_COUNT && !is_argument && self.reference.reachable_names.user_items.contains(*name)
        };
        let format_value = |value: &Value| match value {
            Value::Bool(flag) => flag.to_string(),
            _ => format_components(&value.get_components().iter().map(|&number| number as f32).collect::<Vec<_>>()),
        };
        let overrides = trial.inputs.params.iter().filter(|(name, _)| is_overridden(name));
        let overrides = format_assignments(
            &overrides.map(|(name, value)| (name.as_str(), format_value(value))).collect::<Vec<_>>(),
        );
        if overrides.is_empty() {
            message
        } else {
            tr!("{message} (Sliders: {overrides}.)", "{message}（スライダー: {overrides}）")
        }
    }

    /// Detects lesson-independent errors: non-finite values, a wrong sign, factor or offset, or a hard-coded input.
    fn infer_general_cause(&self, sample_index: usize) -> Option<String> {
        let matches_after = |correction: &dyn Fn(Sample) -> Sample| {
            let is_corrected = |&sample_index: &usize| {
                is_within_tolerance(
                    &correction(self.values[sample_index]),
                    &self.reference.values[sample_index],
                    self.lesson.rules.tolerance,
                )
            };
            self.reference.compared_indices.iter().all(is_corrected)
        };
        let (actual, expected) =
            (Vec4::from(self.values[sample_index]), Vec4::from(self.reference.values[sample_index]));
        // Estimate the factor over all samples, since any single one may be 0.
        let dot_with_reference = |samples: &[Sample]| -> f64 {
            self.reference
                .compared_indices
                .iter()
                .map(|&sample_index| {
                    f64::from(Vec4::from(samples[sample_index]).dot(self.reference.values[sample_index].into()))
                })
                .sum()
        };
        let factor = (dot_with_reference(self.values) / dot_with_reference(&self.reference.values)) as f32;
        if !actual.is_finite() {
            Some(tr!(
                "That is not an ordinary number. Look for a division by 0, or `sqrt`, `log` or `pow` of a negative number.",
                "ふつうの数になっていません。0 での割り算や、負の数の `sqrt`、`log`、`pow` がないか確かめましょう。",
            ))
        } else if matches_after(&|sample| sample.map(|number| -number)) {
            Some(tr!(
                "Only the sign is wrong. Is a subtraction the wrong way round?",
                "符号だけが逆です。引き算の順番が逆になっていませんか？"
            ))
        } else if matches_after(&|sample| sample.map(|number| number / factor)) {
            let factor = format_components(&[factor]);
            Some(tr!(
                "Every value is {factor} times what it should be. Look at what you multiply or divide by.",
                "どの値も、正しい値の {factor} 倍になっています。掛ける数や割る数を確かめましょう。"
            ))
        } else if matches_after(&|sample| (Vec4::from(sample) - (actual - expected)).into()) {
            let offset = self.format_result(&(actual - expected).into());
            Some(tr!(
                "Every value is off by {offset}. Look at what you add or subtract.",
                "どの値も {offset} だけずれています。足す数や引く数を確かめましょう。"
            ))
        } else {
            self.passes_first_trial.then(|| {
                tr!(
                    "It is right only with the settings that the lesson starts with. Is there a number where a name should be?",
                    "最初の設定のときだけ合っています。名前を書くところに、数値を直接書いていませんか？",
                )
            })
        }
    }
}

fn format_assignments(values: &[(&str, String)]) -> String {
    values.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(tr_static!(", ", "、"))
}

/// Formats as `1.5` or `(2, 0, -0.333)`.
fn format_components(numbers: &[f32]) -> String {
    let format_number = |&number: &f32| match number.abs() < 1e6 {
        // Adding 0 turns -0 into 0.
        true => ((f64::from(number) * 1e3).round() / 1e3 + 0.0).to_string(),
        false => format!("{number:.1e}"),
    };
    let list = numbers.iter().map(format_number).collect::<Vec<_>>().join(", ");
    if numbers.len() == 1 { list } else { format!("({list})") }
}
