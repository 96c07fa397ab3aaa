//! Edits, typed or saved externally, update the rendered frame.

use std::time::Duration;

use marchpad::app::{Command, Playground};

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, create_red_shader, open_playground};
use crate::{program::create_pixel_shader, test_directory::TestDirectory};

#[test]
fn an_edit_updates_the_frame_and_save_writes_the_file() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    playground.get_buffer_mut().replace_all(&create_red_shader(20));
    playground.wait_for_red_channel(20);
    assert_eq!(directory.read_file("a.wgsl"), create_red_shader(10));
    playground.run_command(Command::Save);
    assert_eq!(directory.read_file("a.wgsl"), create_red_shader(20));
}

#[test]
fn an_external_save_is_one_undo_step() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    directory.write_file("a.wgsl", create_red_shader(20));
    playground.wait_for_red_channel(20);
    assert!(playground.get_shader().get_text() == create_red_shader(20) && !playground.get_shader().is_dirty());
    playground.get_buffer_mut().undo();
    playground.wait_for_red_channel(10);
}

#[test]
fn a_compile_error_keeps_the_last_valid_shader_running_and_marks_the_frame_stale() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_pixel_shader("return vec4f(fract(frame.time));"));
    playground.get_buffer_mut().replace_all(&create_pixel_shader("return vec4f(;"));
    playground.wait_until("the error", Playground::is_frame_stale);
    assert_eq!(playground.get_error_line(), Some(2));
    for _ in 0..3 {
        let before = playground.get_first_pixel();
        playground.wait_until("the frame to change", |playground| playground.get_first_pixel() != before);
    }
}

#[test]
fn an_edit_while_paused_renders_without_advancing_time() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, INTEGRATOR_SHADER);
    playground.run_command(Command::TogglePlay);
    let time = playground.get_inputs().time;
    playground.set_param_value("level", 0.4);
    playground.wait_for_red_channel(102);
    playground.get_buffer_mut().replace_all(&create_red_shader(7));
    playground.wait_for_red_channel(7);
    assert_eq!(playground.get_inputs().time, time);
}

#[test]
fn comments_numbers_sliders_and_undo_need_no_compile() {
    let directory = TestDirectory::in_memory();
    let create_text = |level: &str| INTEGRATOR_SHADER.replace("vec4f(level", &format!("vec4f({level}"));
    let mut playground = open_playground(&directory, &create_text("level * 1.0"));
    let mut apply_edit = |text: &str, red| {
        playground.get_buffer_mut().replace_all(text);
        playground.wait_until("the edit", |playground| !playground.is_compiling());
        assert_eq!(playground.get_first_pixel().unwrap()[0], red);
        playground.get_viewport().get_compile_time().is_some()
    };
    assert!(!apply_edit(&format!("// a comment\n\n{}", create_text("level  *  1.0")), 51));
    // This edit may still have to wait for the pipeline with lifted literals, so its result is not asserted.
    apply_edit(&create_text("level * 2.0"), 102);
    assert!(!apply_edit(&create_text("level * 3.0"), 153));
    assert!(!apply_edit(&create_text("level * -1.0"), 0));
    assert!(apply_edit(&create_text("level + level * sign(frag.x)"), 102));
    assert!(!apply_edit(&create_text("level * 4.0"), 204));
    playground.set_param_value("level", 0.05);
    playground.wait_for_red_channel(51);
    assert_eq!(playground.get_viewport().get_compile_time(), None);
}

#[test]
fn a_static_or_hidden_viewport_schedules_no_frames() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_pixel_shader("return vec4f(fract(frame.time));"));
    for command in [Command::SetVisible(false), Command::TogglePlay] {
        playground.run_command(Command::SetVisible(true));
        playground.run_command(command);
        playground.wait_until("no frame to be due", |playground| playground.get_viewport().get_frame_rate().is_none());
        assert_eq!(playground.get_next_deadline(), None);
    }
    let directory = TestDirectory::in_memory_with_manual_clock();
    let mut playground = open_playground(&directory, &create_red_shader(1));
    playground.wait_until("the last frame", |playground| !playground.get_viewport().is_frame_pending());
    directory.get_clock().advance_clock(Duration::from_millis(100));
    playground.update();
    assert!(!playground.get_viewport().is_frame_pending());
    assert!(playground.is_playing() && playground.get_next_deadline().is_none());
}

#[test]
fn random_edits_always_end_with_the_latest_text_rendered() {
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, &create_red_shader(0));
    let mut rng = fastrand::Rng::with_seed(5);
    let is_validated = |playground: &Playground| {
        **playground.get_shader().get_diagnostics().sources.get_main_text() == *playground.get_shader().get_text()
    };
    for round in 1..=25 {
        for _ in 0..rng.usize(1..8) {
            let text = match rng.u8(..5) {
                0 => "fn pixel(".into(),
                1 => create_pixel_shader("loop {}\nreturn vec4f();"),
                2 => create_red_shader(rng.u8(100..))
                    .replace("0.0, 1.0", &format!("0.0, {}1.0", "1.0 * ".repeat(rng.usize(..4)))),
                _ => create_red_shader(rng.u8(100..)),
            };
            match rng.u8(..4) {
                0 => playground.get_buffer_mut().undo(),
                _ => playground.get_buffer_mut().replace_all(&text),
            }
            // The next edit interrupts the validation, the build, or nothing.
            match rng.u8(..3) {
                0 => _ = playground.update(),
                1 => playground.wait_until("the validation", is_validated),
                _ => playground
                    .wait_until("the frame", |playground| is_validated(playground) && !playground.is_compiling()),
            }
        }
        if rng.bool() {
            playground.run_command(Command::Save);
            (0..rng.u8(..4)).for_each(|_| _ = directory.write_file("a.wgsl", create_red_shader(rng.u8(100..))));
            directory.write_file("a.wgsl", create_red_shader(round));
        } else {
            playground.get_buffer_mut().replace_all(&create_red_shader(round));
        }
        playground.wait_for_red_channel(round);
        playground.wait_until("the last frame", |playground| {
            is_validated(playground) && !playground.get_viewport().is_frame_pending()
        });
        assert_eq!(
            (playground.get_first_pixel().unwrap()[0], playground.get_shader().get_text()),
            (round, &*create_red_shader(round))
        );
        assert!(playground.get_shader().get_diagnostics().list.is_empty());
    }
}

#[test]
fn a_partially_written_file_reports_no_transient_error() {
    let directory = TestDirectory::in_memory_with_manual_clock();
    let mut playground = open_playground(&directory, &create_red_shader(10));
    let full_text = create_red_shader(20);
    for part in ["", &full_text[..30]] {
        let get_debounce_deadline =
            |playground: &Playground| playground.get_shader().get_document().get_next_deadline();
        let previous_deadline = get_debounce_deadline(&playground);
        directory.write_file("a.wgsl", part);
        playground.wait_until("the watcher", |playground| get_debounce_deadline(playground) != previous_deadline);
        directory.get_clock().advance_clock(Duration::from_millis(10));
        playground.update();
    }
    directory.write_file("a.wgsl", &full_text);
    playground.wait_until("the complete file", |playground| {
        assert!(
            playground.get_shader().get_diagnostics().list.is_empty()
                && playground.get_shader().get_text().ends_with("}\n")
        );
        playground.get_first_pixel().unwrap()[0] == 20
    });
}

#[test]
fn a_hand_written_marcher_gets_the_pre_pass_once_editing_has_paused() {
    let text = "fn scene(p: vec3f) -> f32 { return length(p) - 1.0; }
        fn pixel(frag: vec2f) -> vec4f {
            let ray = camera(frag);
            var depth = 0.0;
            for (var i = 0; i < 99 && depth < 20.0; i++) {
                let gap = scene(ray.origin + depth * ray.direction);
                if gap < 0.001 { return vec4f(1.0); }
                depth += gap;
            }
            return vec4f(0.0);
        }";
    let directory = TestDirectory::in_memory();
    let mut playground = open_playground(&directory, text);
    playground.wait_until("a frame with the pre-pass", |playground| {
        playground.get_viewport().get_last_result().is_some_and(|result| result.pre_pass_disabled_reason.is_none())
    });
    let pixels = playground.get_pixels().unwrap();
    assert_eq!([pixels.get_pixel(0, 0)[0], pixels.get_pixel(pixels.size.x / 2, pixels.size.y / 2)[0]], [0, 255]);
}
