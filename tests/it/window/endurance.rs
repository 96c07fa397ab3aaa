//! Repeated kills and reloads. `MARCHPAD_KILLS` and `MARCHPAD_RELOADS` override the iteration counts.

use std::{thread::sleep, time::Duration};

use super::{ChildGuard, EDITOR_BLANK_POSITION, FIRST_SLIDER_END, TestWindow, create_solid_color_shader, wait_until};
use crate::test_directory::read_file;

fn get_iteration_count(variable: &str, default_count: u32) -> u32 {
    std::env::var(variable).map_or(default_count, |count| count.parse().unwrap())
}

#[test]
fn a_kill_during_typing_and_saving_loses_only_the_latest_input() {
    let initial_text = format!("const g = 0.0; // @slider 0..1\n{}// ", create_solid_color_shader("1, g, 0"));
    let mut window = TestWindow::from_text(&initial_text);
    window.wait_for_color(0xff_0000);
    window.drag_pointer("1100 98", FIRST_SLIDER_END);
    let mut rng = fastrand::Rng::with_seed(4);
    for iteration in 0..get_iteration_count("MARCHPAD_KILLS", 3) {
        window.click_at(EDITOR_BLANK_POSITION).press_keys("ctrl+End").type_text(&format!("r{iteration}r"));
        // Odd iterations save while typing; even ones rely on the draft alone.
        let keys = if iteration % 2 == 0 { &["x"][..] } else { &["x", "ctrl+s"] };
        let typing_process = ChildGuard(
            window
                .session
                .create_command("xdotool")
                .args(["key", "--repeat", "999", "--delay", "30"])
                .args(keys)
                .spawn()
                .unwrap(),
        );
        sleep(Duration::from_millis(rng.u64(1000..1300)));
        window.process = None;
        drop(typing_process);
        window.session.run_xdotool("keyup x s ctrl");
        assert!(read_file(window.session.get_path("a.wgsl")).starts_with(&initial_text));

        window.restart_process("a.wgsl");
        window.wait_for_color(0xff_ff00);
        window.save_and_wait_until(|text| (0..=iteration).all(|iteration| text.contains(&format!("r{iteration}r"))));
    }
}

#[test]
fn reloads_do_not_leak_memory() {
    let window = TestWindow::from_text(&create_solid_color_shader("1"));
    let reload_shader = |number: u32| {
        // The base-4 digits of `number` select a chain of calls, so that no two texts share a pipeline.
        let wrap_in_call =
            |inner, digit: u8| format!("{}({inner})", ["sin", "cos", "abs", "fract"][usize::from(digit % 4)]);
        let chain =
            (0..8).map(|digit_index| (number >> (2 * digit_index)) as u8).fold("frag.x".to_owned(), wrap_in_call);
        window.write_file_externally(&create_solid_color_shader(&format!(
            "{}.0 / 255.0, f32({chain} > 9999.0), 0",
            number % 200
        )));
        wait_until("the reload", || window.read_viewport_color() == (number % 200) << 16);
    };
    let read_rss_kib = || window.process.as_ref().unwrap().read_status_field("VmRSS");
    // Warm up the caches.
    (1..=100).for_each(reload_shader);
    let before = read_rss_kib();
    for number in 101..=100 + get_iteration_count("MARCHPAD_RELOADS", 150) {
        reload_shader(number);
        if number % 250 == 0 {
            println!("{} KiB after {number}", read_rss_kib());
        }
    }
    println!("from {before} to {} KiB", read_rss_kib());
    assert!(read_rss_kib() < before + before / 8, "from {before} to {} KiB", read_rss_kib());
}

#[test]
fn branches_on_sliders_and_xray_do_not_leak_memory() {
    let sliders: String = (0..70).map(|n| format!("const s{n} = 0.0; // @slider 0..1\n")).collect();
    let sum: String = (0..69).map(|n| format!(" + s{n}")).collect();
    let branch = "if s69 > 0.5 { gap = sin(gap) * s69; }".repeat(40);
    let scene = format!(
        "fn scene(p: vec3f) -> f32 {{ var gap = length(p) - 1.5 - 0.5 * sin(9.0 * frame.time){sum}; {branch} return gap; }}"
    );
    let window = TestWindow::from_text(&(sliders + &scene));
    let read_rss_after_frames = |frame_count| {
        (0..frame_count).for_each(|_| window.wait_for_animation());
        window.process.as_ref().unwrap().read_status_field("VmRSS")
    };
    window.press_keys("ctrl+shift+y sleep 4");
    let (before, after) = (read_rss_after_frames(10), read_rss_after_frames(40));
    assert!(after < before + before / 3, "from {before} to {after} KiB");
}
