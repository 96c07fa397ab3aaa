//! Parses `check.wgsl`: a function that calls the learner's code, its argument ranges, and the known answers. The check
//! is appended to the learner's source, which preserves its line numbers.

use std::collections::BTreeSet;

use super::{
    Localized, ParseError,
    template::{parse_directive, parse_localized_comment},
};
use crate::{
    i18n::Language,
    shader::{apply_edits, library, syntax::Syntax},
};

/// Must match `engine/lesson_check.wgsl`.
pub(super) const SAMPLE_COUNT: usize = 1024;
const MAX_ARGUMENTS: usize = 8;
const MAX_ANSWERS: usize = 64;
const CHECK_FUNCTION_NAME: &str = "marchpad_check";

/// The expected grading result of a known answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    /// The learner's initial code. Must not pass.
    Starter,
    /// Must pass.
    Right,
    /// Must pass, with a note on its limitations.
    Accept,
    /// Must fail, with its own feedback.
    Wrong,
}

impl Expectation {
    const ALL: [Self; 4] = [Self::Starter, Self::Right, Self::Accept, Self::Wrong];

    pub(super) fn get_directive_name(self) -> &'static str {
        match self {
            Self::Starter => "starter",
            Self::Right => "right",
            Self::Accept => "accept",
            Self::Wrong => "wrong",
        }
    }
}

/// Code for the lesson's gap, with its expected result.
#[derive(Debug)]
pub struct KnownAnswer {
    pub expectation: Expectation,
    pub label: String,
    pub code: String,
    /// Shown to a learner whose values match this answer's.
    pub feedback: Option<Localized<String>>,
    /// The one-based line in `check.wgsl`.
    pub line: usize,
}

#[derive(Debug)]
pub(super) struct Argument {
    pub name: String,
    pub component_count: usize,
    range: [f32; 2],
}

#[derive(Debug)]
pub(super) struct Check {
    pub arguments: Vec<Argument>,
    pub result_component_count: usize,
    /// The message for a mismatched sample, with `{placeholders}`.
    pub message_template: Option<Localized<String>>,
    pub answers: Vec<KnownAnswer>,
    /// The check function, its call wrapper and the engine's entry point.
    appended_source: Syntax,
}

impl Check {
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let lines: Vec<_> = (1..).zip(text.lines()).collect();
        let parse_answer_header = |line| {
            Expectation::ALL
                .into_iter()
                .find_map(|kind| Some((kind, parse_directive(line, kind.get_directive_name())?)))
        };
        let (header_lines, answer_lines) = lines
            .split_at(lines.iter().position(|(_, line)| parse_answer_header(line).is_some()).unwrap_or(lines.len()));
        let mut answers = Vec::new();
        for section in answer_lines.chunk_by(|_, (_, line)| parse_answer_header(line).is_none()) {
            let (line, first_line) = section[0];
            let Some((expectation, label)) = parse_answer_header(first_line) else { continue };
            let requires_feedback = matches!(expectation, Expectation::Accept | Expectation::Wrong);
            let feedback = parse_localized_text(&section[1..]).filter(|_| requires_feedback);
            if requires_feedback && feedback.is_none() {
                let message = tr_static!(
                    "write the advice for this answer below it, on lines that start `//en` or `//ja`",
                    "この解答へのアドバイスを、すぐ下の `//en` か `//ja` で始まる行に書いてください",
                );
                return Err((line, message.into()));
            }
            let code = join_lines(&section[1..], |line| !requires_feedback || parse_localized_comment(line).is_none());
            answers.push(KnownAnswer { expectation, label: label.into(), code, feedback, line });
        }
        let starter_count = answers.iter().filter(|answer| answer.expectation == Expectation::Starter).count();
        if starter_count != 1 || answers.len() > MAX_ANSWERS {
            let message = tr!(
                "a check needs exactly one `// @starter`, and may have up to {MAX_ANSWERS} answers",
                "`// @starter` がちょうど 1 つ必要です。解答は {MAX_ANSWERS} 個まで書けます",
            );
            return Err((answers.last().map_or(1, |answer| answer.line), message));
        }

        let (line, ranges) = header_lines
            .iter()
            .find_map(|(number, line)| Some((*number, parse_directive(line, "check")?)))
            .unwrap_or((1, ""));
        let code = Syntax::new(join_lines(header_lines, |line| parse_directive(line, "check").is_none()));
        let (arguments, result_component_count, name_token) =
            parse_signature(&code, ranges).map_err(|message| (line, message))?;
        let code = apply_edits(&code.text, &[(code.get_span(name_token..name_token + 1), CHECK_FUNCTION_NAME.into())]);
        let appended_source = Syntax::new(
            [
                &code,
                &generate_call_wrapper(&arguments, result_component_count),
                &*library::get_engine_file("lesson_check").text,
            ]
            .join("\n"),
        );
        Ok(Self {
            arguments,
            result_component_count,
            message_template: parse_localized_text(header_lines),
            answers,
            appended_source,
        })
    }

    /// Appends the check to `text`. If both define a name, such as `scene`, the check's definition takes precedence.
    pub fn append_to_source(&self, text: &Syntax) -> Syntax {
        let replaced =
            text.items.iter().filter(|item| self.appended_source.find_item_index(text.get_name(item)).is_some());
        let edits = replaced.filter_map(|item| item.name).enumerate();
        let edits = edits.map(|(index, name)| (text.get_span(name..name + 1), format!("marchpad_replaced_{index}")));
        Syntax::new(apply_edits(&text.text, &edits.collect::<Vec<_>>()) + "\n" + &self.appended_source.text)
    }
}

/// The items reachable from the check function in a source with the check appended.
#[derive(Debug, Default)]
pub(super) struct ReachableNames {
    pub user_items: BTreeSet<String>,
    /// Library functions only.
    pub library_items: BTreeSet<String>,
}

impl ReachableNames {
    pub fn from_syntax(combined_source: &Syntax) -> Self {
        let (mut reachable_names, mut queue) =
            (Self::default(), Vec::from_iter(combined_source.find_item_index(CHECK_FUNCTION_NAME)));
        let is_library_function = |name| {
            let is_function = |file: &Syntax| {
                file.find_item_index(name).is_some_and(|item| file.get_keyword(&file.items[item]) == "fn")
            };
            library::get_files().iter().any(|file| is_function(&file.syntax))
        };
        while let Some(index) = queue.pop() {
            let item = &combined_source.items[index];
            if !reachable_names.user_items.insert(combined_source.get_name(item).into()) {
                continue;
            }
            let arguments = item.name.map(|name| combined_source.split_arguments(name + 1)).unwrap_or_default();
            for token in item.tokens.clone().filter(|&token| combined_source.is_reference(token)) {
                let name = combined_source.get_text(token);
                match combined_source.get_referenced_item(token) {
                    // A parameter may shadow a slider of the same name.
                    Some(_) if arguments.iter().any(|argument| combined_source.get_text(argument.start) == name) => {}
                    Some(index) => queue.push(index),
                    None if combined_source.get_text(token + 1) == "(" && is_library_function(name) => {
                        reachable_names.library_items.extend([name.into()])
                    }
                    None => {}
                }
            }
        }
        reachable_names
    }
}

fn join_lines(lines: &[(usize, &str)], predicate: impl Fn(&str) -> bool) -> String {
    lines.iter().map(|(_, line)| *line).filter(|line| predicate(line)).collect::<Vec<_>>().join("\n").trim().into()
}

fn parse_localized_text(lines: &[(usize, &str)]) -> Option<Localized<String>> {
    let collect_text = |language: Language| {
        let comments = lines
            .iter()
            .filter_map(|(_, line)| parse_localized_comment(line))
            .filter(|(comment_language, _)| *comment_language == language);
        let text =
            comments.map(|(_, comment)| comment.trim()).collect::<Vec<_>>().join(language.select_translation(" ", ""));
        (!text.is_empty()).then_some(text)
    };
    Localized::from_either(collect_text(Language::English), collect_text(Language::Japanese))
}

/// Returns the arguments of `fn check`, the component count of its result, and the token index of its name.
fn parse_signature(code: &Syntax, ranges: &str) -> Result<(Vec<Argument>, usize, usize), String> {
    let create_signature_error = || {
        tr!(
            "define a function such as `fn check(p: vec2f) -> f32`, with 1 to {MAX_ARGUMENTS} arguments; \
             its types may be f32, vec2f, vec3f and vec4f",
            "`fn check(p: vec2f) -> f32` のような関数を定義してください。引数は 1〜{MAX_ARGUMENTS} 個で、\
             使える型は f32、vec2f、vec3f、vec4f です",
        )
    };
    let parse_component_count = |tokens: &mut dyn Iterator<Item = usize>| {
        let ty = tokens.map(|token| code.get_text(token)).collect::<String>().replace("<f32>", "f");
        ["f32", "vec2f", "vec3f", "vec4f"]
            .iter()
            .position(|type_name| *type_name == ty)
            .map(|index| index + 1)
            .ok_or_else(create_signature_error)
    };
    let item = code.find_item_index("check").map(|index| &code.items[index]).ok_or_else(create_signature_error)?;
    let name = item.name.ok_or_else(create_signature_error)?;
    let closing_bracket = code.get_matching_bracket(name + 1).ok_or_else(create_signature_error)?;
    let result_component_count = parse_component_count(
        &mut (closing_bracket + 3..item.tokens.end).take_while(|&token| code.get_text(token) != "{"),
    )?;
    let mut arguments = Vec::new();
    for tokens in code.split_arguments(name + 1).into_iter().filter(|tokens| !tokens.is_empty()) {
        let name = code.get_text(tokens.start);
        let range = ranges.split(',').find_map(|part| {
            let (_, range) =
                part.trim().split_once(char::is_whitespace).filter(|(argument_name, _)| *argument_name == name)?;
            let (low, high) = range.split_once("..")?;
            let [low, high] = [low, high].map(|end| end.trim().parse::<f32>().ok().filter(|end| end.abs() < 1e9));
            Some([low?, high?]).filter(|[low, high]| low <= high)
        });
        let range = range.ok_or_else(|| {
            tr!(
                "give `{name}` a range, as in `// @check {name} -2..2`; separate several with commas",
                "`// @check {name} -2..2` のように `{name}` の範囲を書いてください。複数あるときはカンマで区切ります",
            )
        })?;
        arguments.push(Argument {
            name: name.into(),
            component_count: parse_component_count(&mut tokens.skip(2))?,
            range,
        });
    }
    if (1..=MAX_ARGUMENTS).contains(&arguments.len()) {
        Ok((arguments, result_component_count, name))
    } else {
        Err(create_signature_error())
    }
}

/// Generates `marchpad_call`, the only function that depends on the check's signature.
fn generate_call_wrapper(arguments: &[Argument], component_count: usize) -> String {
    let (mut body, mut call_arguments) = (String::new(), Vec::new());
    for (index, Argument { component_count, range: [low, high], .. }) in arguments.iter().enumerate() {
        body += &format!(
            "let a{index} = marchpad_generate_argument(sample, part, {index}u, {low:?}, {high:?});\n\
             if part == 3u + {index}u {{ return a{index}; }}\n"
        );
        call_arguments.push(format!("a{index}.{}", &"xyzw"[..*component_count]));
    }
    let (call_arguments, padding) = (call_arguments.join(", "), ", 0.0".repeat(4 - component_count));
    format!(
        "fn marchpad_call(sample: u32, part: u32) -> vec4f {{\n{body}return vec4f({CHECK_FUNCTION_NAME}({call_arguments}){padding});\n}}"
    )
}
