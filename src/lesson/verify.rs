//! Verifies a lesson: the solution passes, the starter fails, and each known answer gets its expected verdict.

use std::collections::BTreeSet;

use super::{Expectation, GradeStatus, Grader, GraderError, Lesson, Verdict, verdict::MESSAGE_PLACEHOLDERS};
use crate::{i18n::Language, shader};

impl Grader {
    /// Returns all errors in the lesson at `lesson_index`.
    pub async fn verify_lesson(&mut self, lesson_index: usize) -> Vec<GraderError> {
        let mut errors = find_unknown_placeholders(&self.course.lessons[lesson_index]);
        if let Err(error) = self.verify_answers(lesson_index, &mut errors).await {
            errors.push(error);
        }
        errors
    }

    async fn verify_answers(&mut self, lesson_index: usize, errors: &mut Vec<GraderError>) -> Result<(), GraderError> {
        let course = self.course.clone();
        let (lesson, language) = (&course.lessons[lesson_index], Language::get_current());
        let solution = lesson.get_solution_source(language);
        let verdict = self.grade_answer(lesson_index, &solution).await?;
        if verdict.status != GradeStatus::Passed {
            errors.push(GraderError(format!(
                "{}: {}",
                lesson.directory.join("lesson.wgsl").display(),
                verdict.message
            )));
        }
        for (file, text) in [("lesson.wgsl", solution), ("check.wgsl", lesson.get_starter_source(language))] {
            // A starter that does not compile is reported below, with its line.
            if let Ok(program) = shader::compile(&text)
                && let Err(error) = self.run_test_render(program.into()).await
            {
                errors.push(lesson.create_grader_error(file, &error, &text));
            }
        }
        for answer in lesson.get_known_answers() {
            let verdict = self.grade_answer(lesson_index, &lesson.fill_gap(&answer.code, language)).await?;
            let expected_status = match answer.expectation {
                Expectation::Starter => GradeStatus::NotStarted,
                Expectation::Right | Expectation::Accept => GradeStatus::Passed,
                Expectation::Wrong => GradeStatus::Failed,
            };
            if (verdict.status, verdict.feedback.as_ref())
                != (expected_status, answer.feedback.as_ref().map(|feedback| feedback.get_current()))
            {
                let (file, directive_name) =
                    (lesson.directory.join("check.wgsl"), answer.expectation.get_directive_name());
                let (location, description) = (
                    format!("{}:{}:1", file.display(), answer.line),
                    describe_unexpected_verdict(&verdict, expected_status),
                );
                errors.push(GraderError(tr!(
                    "{location}: this `@{directive_name}` {description}",
                    "{location}: この `@{directive_name}` は{description}"
                )));
            }
        }
        Ok(())
    }
}

/// An unknown placeholder would be shown to the learner verbatim, including its braces.
fn find_unknown_placeholders(lesson: &Lesson) -> Vec<GraderError> {
    let known_names: Vec<_> =
        lesson.check.arguments.iter().map(|argument| argument.name.as_str()).chain(MESSAGE_PLACEHOLDERS).collect();
    let texts = lesson.check.message_template.iter().flat_map(|template| [&template.english, &template.japanese]);
    let names = texts.flat_map(|text| text.split('{').skip(1)).filter_map(|rest| Some(rest.split_once('}')?.0));
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let unknown: BTreeSet<_> = names.filter(|name| is_name(name.trim()) && !known_names.contains(name)).collect();
    let (file, choices) = (lesson.directory.join("check.wgsl").display().to_string(), known_names.join(", "));
    let create_error = |name| {
        let placeholder = format!("{{{name}}}");
        GraderError(tr!(
            "{file}: `{placeholder}` is not a placeholder; the message may name {choices}",
            "{file}: `{placeholder}` に入る値はありません。メッセージに使える名前は {choices} です",
        ))
    };
    unknown.into_iter().map(create_error).collect()
}

fn describe_unexpected_verdict(
    Verdict { status, message, feedback, .. }: &Verdict,
    expected_status: GradeStatus,
) -> String {
    match (status, feedback) {
        (GradeStatus::Error, _) => tr!("does not run: {message}", "実行できません: {message}"),
        (GradeStatus::NotStarted, _) => tr!("is the same as the starter", "`@starter` と同じです"),
        (GradeStatus::Passed, None) => {
            tr!("passes: the check can't tell it from the solution", "合格します。解答との違いを判定できません")
        }
        (GradeStatus::Passed, Some(note)) => {
            tr!("passes as another answer: {note}", "別の解答として合格します: {note}")
        }
        (GradeStatus::Failed, Some(feedback)) if expected_status == GradeStatus::Failed => {
            tr!("gets the advice of another answer: {feedback}", "別の解答のアドバイスを受け取ります: {feedback}")
        }
        (GradeStatus::Failed, _) => tr!("fails: {message}", "不合格になります: {message}"),
    }
}
