//! Runs a lesson's check on the GPU and compares an answer's values with the solution's. A failing answer gets the
//! feedback of the known wrong answer whose values match it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use glam::UVec2;

use super::{
    Course, Expectation, GradeStatus, Lesson, Verdict,
    check::{ReachableNames, SAMPLE_COUNT},
    runner::{CheckRunner, RunError},
    trials::{self, ReferenceResults, Sample, Trial, is_finite, is_within_tolerance},
    verdict::{self, Mismatch},
};
use crate::{
    gpu::{BuildGuard, Gpu, RenderJob, RenderMode},
    i18n::Language,
    platform::Runtime,
    revision::Versioned,
    shader::{self, Diagnostic, FrameInputs, Program, syntax::Syntax},
};

/// Large enough to locate an infinite loop.
const TEST_RENDER_SIZE: UVec2 = UVec2::new(32, 18);

/// A lesson can't be graded, because its own files are invalid or the GPU failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct GraderError(pub(super) String);

/// Compiles in the calling task, which needs a stack of [`crate::shader::STACK_SIZE`].
pub struct Grader {
    pub(super) course: Arc<Course>,
    runner: CheckRunner,
    reference_cache: HashMap<usize, Arc<ReferenceResults>>,
    /// Keyed by lesson index and answer index. `None` for an answer that fails to run, which `verify_lesson` reports.
    answer_cache: HashMap<(usize, usize), Option<Arc<[Sample]>>>,
}

impl Grader {
    pub fn new(course: Arc<Course>, gpu: &Gpu) -> Self {
        Self { course, runner: CheckRunner::new(gpu), reference_cache: HashMap::new(), answer_cache: HashMap::new() }
    }

    /// An answer that takes longer than `timeout` to compile and check gets [`GradeStatus::Error`].
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration, runtime: Arc<dyn Runtime>) -> Self {
        self.runner.timeout = Some((timeout, runtime));
        self
    }

    /// Caches the values of a lesson's known answers, so that later verdicts need no further compiles of them.
    pub async fn precompute_answers(&mut self, lesson_index: usize) -> Result<(), GraderError> {
        let reference = self.get_reference_results(lesson_index).await?;
        let course = self.course.clone();
        let answers = course.lessons[lesson_index].get_known_answers().iter().enumerate();
        for (answer, _) in answers.filter(|(_, answer)| answer.expectation != Expectation::Right) {
            self.get_answer_values(lesson_index, answer, &reference).await;
        }
        Ok(())
    }

    /// Grades `text` as an answer to the lesson at `lesson_index`.
    pub async fn grade_answer(&mut self, lesson_index: usize, text: &str) -> Result<Verdict, GraderError> {
        let (reference, course) = (self.get_reference_results(lesson_index).await?, self.course.clone());
        let lesson = &course.lessons[lesson_index];
        let program = match self.compile_text(text).await {
            Ok(program) => Versioned::new(program),
            Err(error) => return Ok(Verdict::from_error(error.into_diagnostic())),
        };
        let syntax = Syntax::new(text);
        if lesson.find_function_span(&syntax).is_none() {
            return Ok(verdict::create_missing_function_verdict(lesson));
        }
        let combined_source = lesson.check.append_to_source(&syntax);
        let reachable_names = ReachableNames::from_syntax(&combined_source);
        if let Some(violation) = find_rule_violation(lesson, &reference, &program, &reachable_names) {
            return Ok(Verdict::new(GradeStatus::Failed, violation));
        }
        let check_program = match self.compile_text(&combined_source.text).await {
            Ok(check_program) => check_program,
            Err(RunError::Shader(_)) => return Ok(verdict::create_call_error_verdict(lesson)),
            Err(error) => return Ok(Verdict::from_error(error.into_diagnostic())),
        };
        let (check_program, trials) = (Versioned::new(check_program), reference.trials.clone());
        let values = match self
            .runner
            .run_with_timeout(async move |renderer| trials::measure_trials(renderer, &check_program, &trials, 1).await)
            .await
        {
            Ok(mut parts) => parts.swap_remove(0),
            // Only a render identifies the failing loop. Spans in the combined source don't match the learner's text.
            Err(RunError::Shader(diagnostic)) => {
                return Ok(Verdict::from_error(
                    self.run_test_render(program).await.err().unwrap_or(diagnostic.with_span(None)),
                ));
            }
            Err(error) => return Ok(Verdict::from_error(error.into_diagnostic())),
        };

        let tolerance = lesson.rules.tolerance;
        let max_outlier_count = (lesson.rules.max_outlier_fraction * reference.compared_indices.len() as f32) as usize;
        let find_mismatches = |expected_values: &[Sample], sample_indices: &[usize]| -> Vec<usize> {
            sample_indices
                .iter()
                .copied()
                .filter(|&sample_index| {
                    !is_within_tolerance(&values[sample_index], &expected_values[sample_index], tolerance)
                })
                .collect()
        };
        let mismatch_indices = find_mismatches(&reference.values, &reference.compared_indices);
        if mismatch_indices.len() <= max_outlier_count {
            return Ok(Verdict::new_passed(None));
        }
        let filter_known_answers = |expectation| {
            lesson
                .get_known_answers()
                .iter()
                .enumerate()
                .filter(move |(_, known_answer)| known_answer.expectation == expectation)
        };
        for (answer_index, accepted) in filter_known_answers(Expectation::Accept) {
            let Some(accepted_values) = self.get_answer_values(lesson_index, answer_index, &reference).await else {
                continue;
            };
            // Skip samples where the accepted formula is not finite: equivalent forms of it differ there.
            if find_mismatches(&accepted_values, &mismatch_indices)
                .iter()
                .filter(|&&sample_index| is_finite(&accepted_values[sample_index]))
                .count()
                <= max_outlier_count
            {
                return Ok(Verdict::new_passed(Some(accepted)));
            }
        }
        if is_same_code(&syntax, &Syntax::new(lesson.get_starter_source(Language::English))) {
            return Ok(Verdict::new_not_started());
        }
        let mut mismatch_counts = Vec::new();
        for (answer_index, wrong_answer) in
            filter_known_answers(Expectation::Wrong).chain(filter_known_answers(Expectation::Starter))
        {
            if let Some(wrong_values) = self.get_answer_values(lesson_index, answer_index, &reference).await {
                mismatch_counts.push((find_mismatches(&wrong_values, &reference.compared_indices).len(), wrong_answer));
            }
        }
        let closest_answer = mismatch_counts
            .into_iter()
            .min_by_key(|(count, _)| *count)
            .filter(|(count, _)| 10 * count <= mismatch_indices.len());
        let passes_first_trial = mismatch_indices.iter().filter(|&&sample_index| sample_index < SAMPLE_COUNT).count()
            <= max_outlier_count / reference.trials.len();
        let mismatch = Mismatch {
            lesson,
            reference: &reference,
            values: &values,
            mismatch_indices: &mismatch_indices,
            passes_first_trial,
        };
        Ok(mismatch.to_verdict(closest_answer.map(|(_, wrong_answer)| wrong_answer)))
    }

    /// Fails with the first error of `text`.
    async fn compile_text(&mut self, text: &str) -> Result<Program, RunError> {
        let text = text.to_owned();
        self.runner
            .run_with_timeout(async move |_| {
                let _build_guard = BuildGuard::without_device();
                shader::compile(&text).map_err(|mut errors| errors.swap_remove(0).into())
            })
            .await
    }

    /// Renders a small image of `program` to detect runtime errors.
    pub(super) async fn run_test_render(&mut self, program: Versioned<Program>) -> Result<(), Diagnostic> {
        let job = RenderJob::new(program, FrameInputs::default(), TEST_RENDER_SIZE);
        self.runner
            .run_with_timeout(async move |renderer| renderer.render_image(&job, RenderMode::Direct).await.map(drop))
            .await
            .map_err(RunError::into_diagnostic)
    }

    /// For the course's own sources, which get no timeout: a learner's grade must not depend on their speed.
    async fn measure_without_timeout(
        &mut self,
        program: &Versioned<Program>,
        trials: &[Trial],
        part_count: usize,
    ) -> Result<Vec<Vec<Sample>>, RunError> {
        self.runner.run_task(async |renderer| trials::measure_trials(renderer, program, trials, part_count).await).await
    }

    pub(super) async fn get_reference_results(
        &mut self,
        lesson_index: usize,
    ) -> Result<Arc<ReferenceResults>, GraderError> {
        if !self.reference_cache.contains_key(&lesson_index) {
            let reference = self.compute_reference_results(&self.course.clone().lessons[lesson_index]).await?;
            self.reference_cache.insert(lesson_index, reference.into());
        }
        Ok(self.reference_cache[&lesson_index].clone())
    }

    async fn compute_reference_results(&mut self, lesson: &Lesson) -> Result<ReferenceResults, GraderError> {
        let text = lesson.get_solution_source(Language::English);
        let solution =
            shader::compile(&text).map_err(|errors| lesson.create_grader_error("lesson.wgsl", &errors[0], &text))?;
        let combined_source = lesson.check.append_to_source(&Syntax::new(text));
        let create_check_error =
            |error: &Diagnostic| lesson.create_grader_error("check.wgsl", error, &combined_source.text);
        let check_program = shader::compile(&combined_source.text).map_err(|errors| create_check_error(&errors[0]))?;
        let trials = trials::generate_trials(&solution);
        let mut parts = self
            .measure_without_timeout(&check_program.into(), &trials, 3 + lesson.check.arguments.len())
            .await
            .map_err(|error| create_check_error(&error.into_diagnostic()))?;
        let arguments = parts.split_off(3);
        let is_continuous = |&sample_index: &usize| {
            let [value, above, below] = [0, 1, 2].map(|part| parts[part][sample_index]);
            let midpoint = std::array::from_fn(|i| (above[i] + below[i]) / 2.0);
            is_finite(&value) && is_within_tolerance(&midpoint, &value, lesson.rules.tolerance.max(1e-4))
        };
        let compared_indices: Vec<_> = (0..parts[0].len()).filter(is_continuous).collect();
        if compared_indices.len() < parts[0].len() / 4 {
            let message = tr_static!(
                "the solution is discontinuous or not finite at most samples; change the ranges of `@check`",
                "ほとんどの点で、解答の値が不連続か、数になっていません。`@check` の範囲を変えてください",
            );
            return Err(create_check_error(&Diagnostic::new_error(message)));
        }
        Ok(ReferenceResults {
            solution: solution.into(),
            trials,
            values: parts.swap_remove(0),
            arguments,
            compared_indices,
            reachable_names: ReachableNames::from_syntax(&combined_source),
        })
    }

    async fn get_answer_values(
        &mut self,
        lesson_index: usize,
        answer_index: usize,
        reference: &ReferenceResults,
    ) -> Option<Arc<[Sample]>> {
        if let Some(values) = self.answer_cache.get(&(lesson_index, answer_index)) {
            return values.clone();
        }
        let lesson = &self.course.lessons[lesson_index];
        let combined_source = lesson.check.append_to_source(&Syntax::new(
            lesson.fill_gap(&lesson.get_known_answers()[answer_index].code, Language::English),
        ));
        let values = match shader::compile(&combined_source.text) {
            Ok(program) => match self.measure_without_timeout(&program.into(), &reference.trials, 1).await {
                Ok(mut parts) => Some(parts.swap_remove(0).into()),
                // Not cached: the next device may run it.
                Err(RunError::DeviceLost(_)) => return None,
                Err(_) => None,
            },
            Err(_) => None,
        };
        self.answer_cache.entry((lesson_index, answer_index)).or_insert(values).clone()
    }
}

impl Lesson {
    /// Quotes the source line, as includes and localized comments shift the line numbers of a course file.
    pub(super) fn create_grader_error(&self, file: &str, error: &Diagnostic, text: &str) -> GraderError {
        let line = error.get_location(&text.into()).and_then(|location| text.lines().nth(location.line - 1));
        let details = line.map(str::trim).into_iter().chain(error.hint.as_deref());
        let details: String = details.map(|detail| format!("\n    {detail}")).collect();
        GraderError(format!("{}: {}{details}", self.directory.join(file).display(), error.message))
    }
}

/// Describes a violation of the lesson's rules that fails an answer without running it.
fn find_rule_violation(
    lesson: &Lesson,
    reference: &ReferenceResults,
    program: &Program,
    reachable_names: &ReachableNames,
) -> Option<String> {
    let mut sliders = reference
        .solution
        .get_controls()
        .iter()
        .filter(|slider| reference.reachable_names.user_items.contains(&slider.name));
    let missing_slider = sliders.find(|slider| {
        program.find_control(&slider.name).is_none_or(|control| control.get_type() != slider.get_type())
    });
    if let Some(name) = reachable_names
        .library_items
        .difference(&reference.reachable_names.library_items)
        .next()
        .filter(|_| !lesson.rules.allows_library)
    {
        Some(tr!(
            "`{name}` comes ready-made from the library. In this lesson, write the formula yourself.",
            "`{name}` はライブラリにある出来合いの関数です。このレッスンでは、式を自分で書いてみましょう。",
        ))
    } else if let Some(name) = missing_slider.map(|slider| &slider.name) {
        Some(tr!(
            "The check moves the slider `{name}`, which is gone. Put its line back as it was, comment and all.",
            "判定に使うスライダー `{name}` が見つかりません。その行を、コメントも含めて元に戻してください。",
        ))
    } else {
        (program.get_loop_budget() > reference.solution.get_loop_budget()).then(|| {
            tr!(
                "This lesson needs no `@loop_budget`. Take it out.",
                "このレッスンに `@loop_budget` は要りません。消してください。"
            )
        })
    }
}

fn is_same_code(a: &Syntax, b: &Syntax) -> bool {
    a.tokens.len() == b.tokens.len() && (0..a.tokens.len()).all(|token| a.get_text(token) == b.get_text(token))
}
