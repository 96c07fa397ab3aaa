//! Taking and presenting the course, at a laptop's screen size.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use marchpad::{
    app::{Command, CourseCommand},
    i18n::Language,
    lesson::{Course, Lesson, Submission},
    shader::Value,
    ui::theme,
};

use super::PanelsHarness;
use crate::{
    app::INTEGRATOR_SHADER,
    language::run_in_subprocess,
    lessons::{authoring::write_course_from_manual, get_solution_source},
    program::compute_match_fraction,
    test_directory::TestDirectory,
};

pub(super) const WORKSPACE_DIRECTORY: &str = "home/lessons/raymarching";

impl PanelsHarness {
    /// Starts the course in the client area of a 1366×768 screen with a window frame and a task bar.
    pub(super) fn with_course_started(directory: &TestDirectory) -> Self {
        let mut panels =
            Self::with_size(directory, directory.write_file("a.wgsl", INTEGRATOR_SHADER), vec2(1366.0, 690.0));
        panels.click_label("Lessons").click_label("Start or continue").wait_for_label(" of 15");
        panels
    }

    pub(super) fn run_command(&mut self, command: Command) -> &mut Self {
        self.harness.state_mut().playground.run_command(command);
        self.run_frames()
    }

    pub(super) fn fill_gap(&mut self, code: &str) -> &mut Self {
        let state = self.harness.state_mut();
        let buffer = state.playground.get_buffer_mut();
        buffer.set_selection(Lesson::find_gap_span(buffer.get_text()).unwrap());
        state.panels.editor.request_focus();
        self.harness.event(egui::Event::Paste(code.into()));
        self.run_frames()
    }
}

#[test]
fn the_verdict_updates_on_edits_and_progress_survives_a_restart() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.wait_for_label("Not started").click_label("2. A circle's distance").wait_for_label("Lesson 2 of 15");
    panels.fill_gap("return lenght(p);").wait_for_label("Fix the error first");
    panels.fill_gap("return length(p);").wait_for_label("Is the radius subtracted?").wait_for_label("at (2, 0)");
    panels.fill_gap("return length(p) - radius;").wait_for_label("2. A circle's distance (passed)");
    panels.click_label("Next").wait_for_label("Lesson 3 of 15").fill_gap("return a; // so far");
    assert!(
        !panels.has_label("Hint 1")
            && !panels.click_label("Show hint 1 of 2").has_label("Hint 2")
            && panels.has_label("Hint 1")
    );
    drop(panels);

    assert_eq!(directory.read_file(format!("{WORKSPACE_DIRECTORY}/circle.wgsl")), get_solution_source("circle"));
    assert!(directory.read_file(format!("{WORKSPACE_DIRECTORY}/combine.wgsl")).contains("// so far"));
    let mut panels = PanelsHarness::with_course_started(&directory);
    assert!(panels.has_label("Lesson 3 of 15") && panels.has_label("Hint 1") && panels.has_label("distance (passed)"));
    directory.write_file(&format!("{WORKSPACE_DIRECTORY}/combine.wgsl"), get_solution_source("combine"));
    panels.wait_for_label("combining (passed)").click_label("Lessons").click_label("Leave the course");
    assert!(panels.get_playground().get_shader().get_file_name() == "a.wgsl" && panels.has_label("Presets"));
}

#[test]
fn a_correct_answer_is_recorded_when_the_learner_leaves_or_quits_before_the_verdict() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    for id in ["pixels", "circle"] {
        let playground = &mut panels.harness.state_mut().playground;
        playground.get_buffer_mut().replace_all(&get_solution_source(id));
        playground.run_command(Command::Course(CourseCommand::OpenRelative(1)));
    }
    panels.wait_for_label("coordinates (passed)").wait_for_label("distance (passed)").wait_for_label("Not started");
    panels.harness.state_mut().playground.get_buffer_mut().replace_all(&get_solution_source("combine"));
    drop(panels);
    let get_passed_path = |id| directory.get_path(&format!("{WORKSPACE_DIRECTORY}/passed/{id}.wgsl"));
    // Under load, grading may finish after the quit timeout. This second instance has no lesson open.
    PanelsHarness::with_size(&directory, directory.get_path("a.wgsl"), vec2(800.0, 600.0))
        .wait_until_harness(|_| directory.has_file(get_passed_path("combine")));
    assert_eq!(
        [directory.read_file(get_passed_path("circle")), directory.read_file(get_passed_path("combine"))],
        ["circle", "combine"].map(get_solution_source)
    );
}

#[test]
fn presenter_mode_focuses_the_editor_and_shows_the_advice() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Enter).wait_for_label("Stop presenting");
    for (code, expected_label) in [
        ("return frag - size / 2.0;", "the unit is still a pixel"),
        ("return (2.0 * frag - size) / min(size.x, size.y);", "Passed"),
    ] {
        panels.run_frames().press_key(Modifiers::SHIFT, Key::Home).harness.event(egui::Event::Paste(code.into()));
        panels.wait_for_label(expected_label);
    }
    assert_eq!(panels.get_playground().get_shader().get_text(), get_solution_source("pixels"));
}

#[test]
fn inserting_the_solution_and_restarting_back_up_the_replaced_text() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.fill_gap("return frag; // mine").click_label("Show the solution").click_label("Put it in my file");
    panels.wait_for_label("coordinates (passed)").click_label("Lessons").click_label("Start this lesson again");
    panels.wait_for_label("Not started");
    let backups: Vec<_> = directory
        .list_files(format!("{WORKSPACE_DIRECTORY}/earlier"))
        .iter()
        .map(|path| directory.read_file(path))
        .collect();
    assert!(
        backups.contains(&get_solution_source("pixels")) && backups.iter().any(|text| text.contains("// mine")),
        "{backups:?}"
    );

    let playground = &mut panels.harness.state_mut().playground;
    playground.get_buffer_mut().replace_all("// more");
    playground.run_command(Command::Course(CourseCommand::RestartLesson));
    assert!(playground.get_notifications().get_newest().unwrap().text.contains("pixels-3.wgsl"));

    panels.click_label("Hand in…").type_and_enter("Ada").wait_for_label("Ada.handin.json");
    let submission = Submission::read_file(
        directory.get_file_system(),
        &directory.get_path(&format!("{WORKSPACE_DIRECTORY}/Ada.handin.json")),
    )
    .unwrap();
    assert_eq!((&*submission.name, &submission.lessons["pixels"]), ("Ada", &get_solution_source("pixels")));
}

#[test]
fn the_target_image_uses_slider_values_and_differs_until_the_answer_is_correct() {
    let directory = TestDirectory::new();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.click_label("2. A circle").run_command(Command::SetValue("radius".into(), Value::Number(0.5)));
    panels
        .wait_until(|playground| playground.get_shader().get_program().is_some())
        .click_label("Difference")
        .wait_for_label("% differs");
    assert!(!panels.has_label(" 0.0% differs"));
    panels.run_command(Command::SetValue("radius".into(), Value::Number(0.9)));
    directory.write_file("goal.wgsl", get_solution_source("circle"));
    let size = panels.get_playground().get_viewport().get_size();
    let expected = directory.render_image(&format!("goal.wgsl --set radius=0.9 --size {}x{}", size.x, size.y));
    panels.wait_until(|playground| {
        playground.get_course_session().get_target().get_images().is_some_and(|images| {
            images.target.size == size && compute_match_fraction(&images.target, &expected, 1) == 1.0
        })
    });
    panels.fill_gap("return length(p) - radius;");
    panels.wait_until_harness(|panels| panels.harness.query_by_label("0.0% differs").is_some());
}

#[test]
fn every_lesson_fits_the_screen_and_has_its_x_ray() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    theme::install_theme(&panels.harness.ctx);
    for (index, lesson) in Course::get_built_in().lessons.iter().enumerate() {
        panels.run_command(Command::Course(CourseCommand::Open(index))).wait_for_label("Not started");
        let get_rect = |label| panels.harness.get_by_label(label).rect();
        let (code, text) = (get_rect("Shader source"), panels.get_playground().get_shader().get_text());
        let gap = Lesson::find_gap_span(text).unwrap();
        let get_position = |offset| {
            panels
                .harness
                .state()
                .panels
                .editor
                .get_screen_position(panels.get_playground().get_shader().get_buffer(), offset)
        };
        assert!(code.contains(get_position(gap.start)) && code.contains(get_position(gap.end)), "{}", lesson.id);
        assert!(
            panels.get_playground().get_viewport().get_size().min_element() > 240
                && get_rect("The goal image").size().min_elem() > 240.0
        );
        assert!(!panels.has_label("More below"), "{} must be scrolled", lesson.id);
        if panels.has_label("X-ray: ") {
            assert!(
                !panels.get_playground().get_inspector().is_active()
                    && panels.click_label("X-ray: ").get_playground().get_inspector().is_active(),
                "{}",
                lesson.id
            );
        }
    }
}

#[test]
fn presenter_mode_shows_only_the_lesson_function_and_page_keys_change_lessons() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    let width = panels.harness.get_by_label("Shader source").rect().width();
    panels.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Enter).press_key(Modifiers::NONE, Key::PageDown);
    panels.wait_for_label("Not started");
    assert!(panels.harness.ctx.zoom_factor() > 1.4 && !panels.has_label("Your turn") && panels.has_label("radius"));
    let visible_text = panels.harness.get_by_label("Shader source").value().unwrap();
    assert!(visible_text.starts_with("fn circle") && !visible_text.contains("scene"), "{visible_text}");

    panels
        .run_frames()
        .press_key(Modifiers::SHIFT, Key::Home)
        .harness
        .event(egui::Event::Paste("return length(p) - radius;".into()));
    panels.wait_for_label("Passed");
    assert_eq!(panels.get_playground().get_shader().get_text(), get_solution_source("circle"));
    assert_eq!(
        panels.press_key(Modifiers::NONE, Key::PageUp).get_playground().get_course_session().get_lesson_index(),
        Some(0)
    );
    panels.click_label("Stop presenting").wait_for_label("Your turn");
    assert_eq!(panels.harness.get_by_label("Shader source").rect().width(), width);
}

#[test]
fn a_custom_course_loads_and_its_errors_are_reported_as_course_errors() {
    let directory = TestDirectory::in_memory();
    write_course_from_manual(&directory);
    let create_load_command = || Command::Course(CourseCommand::Load(Some(directory.get_path("shapes"))));
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels
        .run_command(Command::Course(CourseCommand::Load(Some(directory.get_path("none")))))
        .wait_for_label("course.toml");
    panels
        .run_command(create_load_command())
        .wait_for_label("Lesson 1 of 1 ")
        .fill_gap("return abs(length(p) - radius);");
    panels.wait_for_label("a line with no thickness");
    let check = directory.get_path("shapes/ring/check.wgsl");
    directory.write_file(&check, directory.read_file(&check).replace("return ring(", "return rink("));
    panels
        .run_command(create_load_command())
        .wait_for_label("This lesson can't be checked")
        .wait_for_label("check.wgsl");
    panels.click_label("Lessons").click_label("Back to the built-in course").wait_for_label("Lesson 1 of 15");
}

#[test]
fn changing_the_language_translates_the_lesson_its_comments_and_its_verdict() {
    run_in_subprocess(
        "panels::lessons::changing_the_language_translates_the_lesson_its_comments_and_its_verdict",
        || {
            let directory = TestDirectory::in_memory();
            let mut panels = PanelsHarness::with_course_started(&directory);
            theme::install_theme(&panels.harness.ctx);
            panels
                .click_label("View")
                .click_label("Language")
                .click_label("日本語")
                .wait_for_label("やってみよう")
                .wait_for_label("の間にコードを");
            let starter = Course::get_built_in().lessons[0].get_starter_source(Language::Japanese);
            panels.wait_until(|playground| playground.get_shader().get_text() == starter);
            panels.fill_gap("return frag - size / 2.0;").wait_for_label("単位がまだピクセルです");
            panels
                .click_label("表示")
                .click_label("Language")
                .click_label("English")
                .wait_for_label("the unit is still a pixel");
        },
    );
}
