//! Parses `lesson.wgsl`: a solution with a marked gap, from which the starter and all other answers are generated.

use super::{Localized, ParseError};
use crate::{
    i18n::Language,
    shader::{library, syntax::Syntax},
};

/// The text after `// @directive_name`, if `line` contains only that directive.
pub(super) fn parse_directive<'a>(line: &'a str, directive_name: &str) -> Option<&'a str> {
    let rest = line.trim().strip_prefix("//")?.trim_start().strip_prefix('@')?.strip_prefix(directive_name)?;
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim())
}

/// The language and text of a comment that starts with `//en`, `//ja`, `///en` or `///ja`.
pub(super) fn parse_localized_comment(line: &str) -> Option<(Language, &str)> {
    let comment = line.trim().strip_prefix("//")?.trim_start_matches('/');
    let (language_code, text) = comment.split_once(' ').unwrap_or((comment, ""));
    match language_code {
        "en" => Some((Language::English, text)),
        "ja" => Some((Language::Japanese, text)),
        _ => None,
    }
}

/// Joins `lines`, keeping the comments in `language`. A comment block that exists in only one language is always kept.
fn localize_comments(lines: &[&str], language: Language) -> String {
    let mut text = String::new();
    for run in lines.chunk_by(|a, b| parse_localized_comment(a).is_some() && parse_localized_comment(b).is_some()) {
        let has_language = run.iter().any(|line| {
            parse_localized_comment(line).is_some_and(|(comment_language, _)| comment_language == language)
        });
        for line in run {
            match parse_localized_comment(line) {
                None => text += line,
                Some((comment_language, _)) if has_language && comment_language != language => continue,
                Some((comment_language, _)) => {
                    text += &line.replacen(comment_language.select_translation("en", "ja"), "", 1)
                }
            }
            text.push('\n');
        }
    }
    text
}

#[derive(Debug)]
pub(super) struct LessonTemplate {
    prefix: Localized<String>,
    suffix: Localized<String>,
    indent: String,
    /// The solution's code for the gap, unindented.
    pub solution: Localized<String>,
}

impl LessonTemplate {
    /// Each line is paired with its line number in `lesson.wgsl`.
    pub fn parse(numbered_lines: &[(usize, &str)]) -> Result<Self, ParseError> {
        let lines: Vec<_> = numbered_lines.iter().map(|(_, line)| *line).collect();
        let find_directives = |directive_name| {
            (0..lines.len())
                .filter(|&index| parse_directive(lines[index], directive_name).is_some())
                .collect::<Vec<_>>()
        };
        let (start, end) = match (&find_directives("gap")[..], &find_directives("end")[..]) {
            (&[start], &[end]) if start < end => (start, end),
            (starts, ends) => {
                let message = tr_static!(
                    "mark the lines that the learner writes with one `// @gap` above them and one `// @end` below",
                    "学習者が書く行の上に `// @gap` を、下に `// @end` を 1 つずつ書いてください",
                );
                return Err((
                    starts.last().or(ends.last()).map_or(1, |&index| numbered_lines[index].0),
                    message.into(),
                ));
            }
        };
        let indent = &lines[start][..lines[start].len() - lines[start].trim_start().len()];
        let gap: Vec<_> = lines[start + 1..end].iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        Ok(Self {
            prefix: Localized::new(|language| localize_comments(&lines[..start], language)),
            suffix: Localized::new(|language| localize_comments(&lines[end + 1..], language)),
            solution: Localized::new(|language| localize_comments(&gap, language)),
            indent: indent.into(),
        })
    }

    /// The whole shader, with `code` in the gap.
    pub fn fill_gap(&self, code: &str, language: Language) -> String {
        let mut lines: Vec<_> = library::get_engine_file("lesson_gap").text.lines().collect();
        let last = lines.len() - 1;
        lines.splice(last..last, code.lines());
        let gap: String = localize_comments(&lines, language)
            .lines()
            .map(|line| format!("{}{line}", self.indent).trim_end().to_owned() + "\n")
            .collect();
        [self.prefix.get(language), &gap, self.suffix.get(language)].map(String::as_str).concat()
    }

    /// The name of the function that holds the gap.
    pub fn find_gap_function_name(&self) -> Option<String> {
        let syntax = Syntax::new(self.fill_gap(&self.solution.english, Language::English));
        let enclosing_item =
            syntax.items.iter().find(|item| syntax.get_span(item.tokens.clone()).end > self.prefix.english.len())?;
        Some(syntax.get_name(enclosing_item).into())
    }
}
