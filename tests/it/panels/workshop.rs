//! Lessons combined with presenter mode, the history, small screens, and leaving and resuming the course.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use marchpad::{
    app::{Command, CourseCommand, DEFAULT_FILE},
    shader::Value,
};

use super::{PanelsHarness, lessons::WORKSPACE_DIRECTORY};
use crate::{
    app::PlaygroundTestExt,
    lessons::{create_answer_source, get_solution_source},
    test_directory::TestDirectory,
};

impl PanelsHarness {
    fn open_lesson(&mut self, number: usize) -> &mut Self {
        self.run_command(Command::Course(CourseCommand::Open(number - 1)))
            .wait_until(|playground| !playground.is_compiling())
    }

    fn start_presenting(&mut self) -> &mut Self {
        self.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Enter).wait_for_label("Stop presenting")
    }

    fn get_label_rect(&self, label: &str) -> egui::Rect {
        self.harness.get_by_label_contains(label).rect()
    }
}

#[test]
fn presenter_x_ray_traces_the_starter_until_the_solution_is_inserted() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels
        .open_lesson(7)
        .start_presenting()
        .click_label("Solution")
        .click_label("X-ray: ")
        .wait_for_label("The ray never moves");
    assert!(panels.has_label("X-ray show your own code") && panels.get_label_rect("Ray diagram").height() > 140.0);
    assert!(!panels.click_label("Put it in my file").wait_for_label("Hit: after").has_label("your own code"));
}

#[test]
fn the_step_table_updates_while_paused() {
    let directory = TestDirectory::in_memory();
    directory.write_file(&format!("{WORKSPACE_DIRECTORY}/march.wgsl"), get_solution_source("march"));
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.open_lesson(7).run_command(Command::TogglePlay).click_label("X-ray: ");
    for step_count in [3, 9] {
        panels.run_command(Command::SetValue("steps".into(), Value::Number(step_count.into())));
        panels.wait_for_label(&format!("Step {step_count} of {step_count}"));
        assert!(
            panels.has_label(&format!("{step_count} ("))
                && panels.get_label_rect(&format!("{step_count} (")).bottom() < 690.0 - 24.0
        );
    }
}

#[test]
fn presenter_mode_uses_the_line_numbers_of_the_whole_file() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.fill_gap("return frog;").wait_until(|playground| playground.get_error_line().is_some());
    let line = panels.get_playground().get_error_line().unwrap();
    let title = format!("Error on line {line}");
    panels.wait_for_label(&title).start_presenting().wait_for_label(&title);
    panels.press_key(Modifiers::COMMAND, Key::G).type_and_enter(&line.to_string());
    panels.harness.event(egui::Event::Paste("/**/".into()));
    assert!(panels.run_frames().get_playground().get_shader().get_text().contains("/**/return frog;"));
}

#[test]
fn opening_a_lesson_starts_playback_and_presenter_mode_shows_the_paused_state() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, &get_solution_source("circle"));
    assert!(panels.run_command(Command::TogglePlay).open_lesson(5).get_playground().is_playing());
    assert!(
        panels.start_presenting().click_label("Pause").has_label("Paused") && !panels.get_playground().is_playing()
    );
    assert!(!panels.click_label("Play").has_label("Paused"));
}

#[test]
fn a_lesson_that_opens_on_an_error_keeps_its_verdict_and_help_in_view() {
    let directory = TestDirectory::in_memory();
    directory.write_file(&format!("{WORKSPACE_DIRECTORY}/march.wgsl"), create_answer_source("march", "depth += gapp"));
    let mut panels = PanelsHarness::with_size(
        &directory,
        directory.get_path(&format!("{WORKSPACE_DIRECTORY}/march.wgsl")),
        vec2(1280.0, 520.0),
    );
    panels.wait_for_label("Fix the error first").wait_for_label("Sliders appear once");
    assert!(panels.get_label_rect("Shader source").bottom() < panels.get_label_rect("Fix the error first").top());
    assert!(panels.get_label_rect("Go to the problem").bottom() < panels.get_label_rect("Fix the error first").top());
    assert!(panels.get_label_rect("Show hint 1").bottom() < panels.get_label_rect("Next").top());
    assert!(!panels.click_label("More below").run_frames().has_label("More below"));
}

#[test]
fn a_lessons_history_restores_an_earlier_answer() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    let starter = panels
        .wait_until(|playground| !playground.get_history().get_versions().is_empty())
        .get_playground()
        .get_shader()
        .get_text()
        .to_owned();
    panels.fill_gap("return frag;").wait_until(|playground| playground.get_history().get_versions().len() == 2);
    panels.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::H).click_label("Version 2").click_label("Restore");
    assert_eq!(panels.get_playground().get_shader().get_text(), starter);
    assert!(panels.click_label("Back to the sliders").has_label("ring value"));
}

#[test]
fn leaving_a_lesson_for_another_file_offers_to_resume_it() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    let commands = [
        Command::SaveAs(directory.get_path("backup.wgsl")),
        Command::NewFromText(get_solution_source("box")),
        Command::New,
    ];
    for (index, command) in commands.into_iter().enumerate() {
        let text = create_answer_source("circle", &format!("return {index}.0;"));
        let playground = &mut panels.open_lesson(2).harness.state_mut().playground;
        playground.get_buffer_mut().replace_all(&text);
        playground.run_command(command);
        // A notice expires, so read it before running another frame.
        let notice = playground.get_notifications().get_newest().cloned().unwrap();
        assert!(notice.text.contains("left lesson 2") && playground.get_course_session().get_lesson_index().is_none());
        let playground = panels.run_command(notice.actions[0].1.clone()).get_playground();
        assert_eq!(
            (playground.get_course_session().get_lesson_index(), playground.get_shader().get_text()),
            (Some(1), &*text)
        );
    }
    assert!(directory.read_file("backup.wgsl").contains("return 0.0;"));
}

#[test]
fn a_start_with_no_file_offers_the_lesson_that_was_open() {
    let directory = TestDirectory::in_memory();
    PanelsHarness::with_course_started(&directory).open_lesson(2);
    let mut playground = crate::app::start_playground(&directory, DEFAULT_FILE);
    let notice = playground.get_notifications().get_newest().cloned().unwrap();
    assert!(notice.text.contains("lesson 2: A circle's distance"), "{}", notice.text);
    playground.run_command(notice.actions[0].1.clone());
    assert_eq!(playground.get_course_session().get_lesson_index(), Some(1));
    drop(playground);
    for file in [directory.get_path("a.wgsl"), DEFAULT_FILE.into()] {
        assert_eq!(crate::app::start_playground(&directory, file).get_notifications().get_newest(), None);
    }
}

#[test]
fn a_failed_submission_does_not_show_an_earlier_success() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::with_course_started(&directory);
    panels.click_label("Hand in…").type_and_enter("Ada").wait_for_label("Saved.").click_label("Close");
    assert!(!panels.click_label("Hand in…").click_label("Choose a directory…").has_label("Saved"));
    let create_submit_command = |output_directory| {
        Command::Course(CourseCommand::Submit("Ada".into(), Some(directory.get_path(output_directory))))
    };
    panels.click_label("Close").run_command(create_submit_command("a.wgsl/in")).wait_for_label("Nothing was handed in");
    panels
        .run_command(create_submit_command("class"))
        .wait_until(|playground| playground.get_notifications().is_empty());
    assert!(directory.has_file("class/Ada.handin.json"));
}
