//! Requirements on every built-in lesson, and the comparison of the final lessons with the reference images.

use std::collections::HashSet;

use marchpad::{
    i18n::Language,
    lesson::{
        Course, Expectation, Lesson, LessonView,
        prose::{self, Block, SpanStyle},
    },
    shader::{self, STACK_SIZE},
};
use unicode_width::UnicodeWidthStr;

use super::get_solution_source;
use crate::{program::compute_match_fraction, render::reference, test_directory::TestDirectory};

const LANGUAGES: [Language; 2] = [Language::English, Language::Japanese];

fn is_japanese(text: &str) -> bool {
    text.chars().any(|c| ('ぁ'..='ヶ').contains(&c))
}

#[test]
fn every_starter_fails_and_every_known_answer_gets_its_own_verdict() {
    let output = TestDirectory::new().run_marchpad("lesson verify").assert_exit(0, &[]);
    assert_eq!(output.stdout.lines().filter(|line| line.contains(": ok")).count(), 15);
}

#[test]
fn every_lesson_has_an_alternative_solution_two_wrong_answers_and_a_constant_answer() {
    for lesson in &Course::get_built_in().lessons {
        let filter_answers =
            |expectation| lesson.get_known_answers().iter().filter(move |answer| answer.expectation == expectation);
        assert!(
            filter_answers(Expectation::Right).any(|answer| answer.code != lesson.get_solution_code(Language::English))
        );
        assert!(filter_answers(Expectation::Wrong).any(|answer| answer.label == "constant"), "{}", lesson.id);
        for language in LANGUAGES {
            let feedback: HashSet<_> = filter_answers(Expectation::Wrong)
                .map(|answer| answer.feedback.as_ref().unwrap().get(language))
                .collect();
            assert!(
                feedback.len() > 2 && feedback.len() == filter_answers(Expectation::Wrong).count(),
                "{}",
                lesson.id
            );
        }
    }
}

#[test]
fn each_constant_answer_matches_the_target_at_default_values_and_no_starter_does() {
    let directory = TestDirectory::new();
    let render_source = |text: String| {
        directory.write_file("a.wgsl", text);
        directory.render_image("a.wgsl --size 640x360 --time 2")
    };
    for lesson in &Course::get_built_in().lessons {
        let constant = lesson.get_known_answers().iter().find(|answer| answer.label == "constant").unwrap();
        let target = render_source(lesson.get_solution_source(Language::English));
        assert!(
            compute_match_fraction(&target, &render_source(lesson.fill_gap(&constant.code, Language::English)), 3)
                > 0.99,
            "{}",
            lesson.id
        );
        assert!(
            compute_match_fraction(&target, &render_source(lesson.get_starter_source(Language::English)), 3) < 0.97,
            "{}",
            lesson.id
        );
    }
}

#[test]
fn the_final_2d_and_3d_lessons_match_the_reference_images() {
    let directory = TestDirectory::new();
    for id in ["gradient", "fly"] {
        directory.write_file(&format!("{id}.wgsl"), get_solution_source(id));
    }
    reference::assert_matches_reference_in(&directory, "blobs_t2", "gradient.wgsl --time 2");
    reference::assert_matches_reference_in(&directory, "lattice_t0.3", "fly.wgsl --time 0.3");
    reference::assert_matches_reference_in(&directory, "lattice_t0.3", "fly.wgsl --time 36000.3");
}

#[test]
fn lesson_code_fits_58_columns_and_has_no_pre_pass_or_warnings_in_both_languages() {
    let check_lessons = || {
        for (lesson, language) in
            Course::get_built_in().lessons.iter().flat_map(|lesson| LANGUAGES.map(|language| (lesson, language)))
        {
            for text in [lesson.get_starter_source(language), lesson.get_solution_source(language)] {
                assert_eq!(text.lines().find(|line| line.width() > 58), None, "{}", lesson.id);
                assert_eq!(is_japanese(&text), language == Language::Japanese, "{}", lesson.id);
                let program = shader::compile(&text).unwrap();
                assert_eq!(program.get_warnings(), [], "{}", lesson.id);
                assert!(
                    program.analyze_marcher(&Default::default()).is_err() && !program.get_controls().is_empty(),
                    "{}",
                    lesson.id
                );
                assert!(lesson.view == LessonView::Shaded || program.get_scene_dimension().is_some(), "{}", lesson.id);
            }
            let text = lesson.get_solution_source(language);
            let strip_whitespace = |code: &str| code.split_whitespace().collect::<String>();
            assert_eq!(
                strip_whitespace(&text[Lesson::find_gap_span(&text).unwrap()]),
                strip_whitespace(lesson.get_solution_code(language))
            );
        }
    };
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(check_lessons).unwrap().join().unwrap();
}

#[test]
fn all_prose_is_in_both_languages_and_its_markup_is_parsed() {
    for lesson in &Course::get_built_in().lessons {
        let [english, japanese] = LANGUAGES.map(|language| lesson.prose.get(language));
        assert!(english.hints.len() >= 2 && english.hints.len() == japanese.hints.len(), "{}", lesson.id);
        assert!(
            (5..=15).contains(&lesson.minutes)
                && !english.solution_notes.is_empty()
                && !japanese.solution_notes.is_empty()
        );
        for language in LANGUAGES {
            let text = lesson.prose.get(language);
            let feedback = lesson.get_known_answers().iter().filter_map(|answer| answer.feedback.as_ref());
            let feedback: Vec<_> = feedback.flat_map(|feedback| prose::parse_blocks(feedback.get(language))).collect();
            for block in
                text.body.iter().chain(text.hints.iter().flatten()).chain(&text.solution_notes).chain(&feedback)
            {
                let (Block::Heading(spans) | Block::Paragraph(spans) | Block::ListItem(_, spans)) = block else {
                    continue;
                };
                let words: String =
                    spans.iter().filter(|(style, _)| *style != SpanStyle::Code).map(|(_, span)| &**span).collect();
                let is_in_language = words.is_empty() || is_japanese(&words) == (language == Language::Japanese);
                assert!(!words.contains(['*', '`']) && (is_in_language || words == "寸法"), "{}: {words}", lesson.id);
            }
        }
    }
}

#[test]
fn no_solution_gets_a_field_check_warning() {
    let (directory, course) = (TestDirectory::new(), Course::get_built_in());
    let names: Vec<_> = course.lessons.iter().map(|lesson| format!("{}.wgsl", lesson.id)).collect();
    for (lesson, name) in course.lessons.iter().zip(&names) {
        directory.write_file(name, lesson.get_solution_source(Language::English));
    }
    assert_eq!(directory.run_marchpad(&format!("check {}", names.join(" "))).assert_exit(0, &[]).stderr, "");
}

#[test]
fn the_fly_starter_renders_a_visible_lattice() {
    let directory = TestDirectory::new();
    directory.write_file("a.wgsl", super::with_lesson("fly", |lesson| lesson.get_starter_source(Language::English)));
    let pixels = directory.render_image("a.wgsl --size 256x256").rgba;
    assert!(pixels.iter().filter(|pixel| pixel[0] > 64).count() > pixels.len() / 20);
}
