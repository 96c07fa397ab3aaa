//! One learner's code and verdicts, for the teacher's terminal.

use super::{Course, GradeStatus, Lesson, ReportRow, Verdict};
use crate::shader::syntax::Syntax;

impl ReportRow {
    /// Formats the gap's function for each failed lesson, or the full source of `selected_lesson` if it is set.
    pub fn format_review(&self, course: &Course, selected_lesson: Option<usize>) -> String {
        let mut output = format!("{} ({})  {}/{}\n", self.name, self.file, self.count_passed(), self.answers.len());
        for (index, ((lesson, answer), status)) in
            course.lessons.iter().zip(&self.answers).zip(self.iter_statuses()).enumerate()
        {
            if selected_lesson.map_or(status.is_failure(), |selected_lesson| selected_lesson == index) {
                output += &format!("\n{}. {} [{}]\n", index + 1, lesson.get_title(), status.get_symbol());
                output += &match answer {
                    Some((text, verdict)) => format_answer(lesson, text, verdict, selected_lesson.is_some()),
                    None => tr!("Not started.\n", "未着手です。\n"),
                };
            }
        }
        if selected_lesson.is_none() && !self.iter_statuses().any(GradeStatus::is_failure) {
            output += tr_static!("No lesson has a wrong answer.\n", "不合格のレッスンはありません。\n");
        }
        // Remove control characters, which a terminal would interpret as escape sequences.
        output.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
    }
}

fn format_answer(lesson: &Lesson, text: &str, verdict: &Verdict, show_full_text: bool) -> String {
    let get_line_number = |offset: usize| 1 + text[..offset].matches('\n').count();
    let error_line =
        verdict.error.as_ref().and_then(|error| error.get_location(&text.into())).map(|location| location.line);
    let function_lines = lesson
        .find_function_span(&Syntax::new(text))
        .map(|span| get_line_number(span.start)..=get_line_number(span.end));
    let visible_lines =
        function_lines.filter(|lines| !show_full_text && error_line.is_none_or(|line| lines.contains(&line)));
    let lines =
        (1..).zip(text.lines()).filter(|(number, _)| visible_lines.as_ref().is_none_or(|range| range.contains(number)));
    let code = lines
        .map(|(number, line)| format!("{}{number:>4} | {line}", if error_line == Some(number) { '>' } else { ' ' }));
    code.chain([verdict.message.clone()]).chain(verdict.feedback.clone()).map(|line| line + "\n").collect()
}
