//! Scale factors, sizes, slow shaders and lost devices.

use std::{thread::sleep, time::Duration};

use super::{EDITOR_BLANK_POSITION, TestWindow, create_solid_color_shader, wait_until};
use crate::program::read_png;

#[test]
fn half_gray_is_127_or_128_on_screen() {
    for transfer_mode in ["pixels", "texture"] {
        let window =
            TestWindow::with_options(&create_solid_color_shader("0.5"), "", &[("MARCHPAD_HANDOVER", transfer_mode)]);
        wait_until("gray", || matches!(window.read_viewport_color(), 0x7f_7f7f | 0x80_8080));
    }
}

#[test]
fn the_idle_window_matches_the_render_command() {
    // A shader without `scene` gets one sample. With `scene`, the sample count depends on the machine's speed.
    let lattice = marchpad::storage::builtin::find_shader("lattice").unwrap().replace("scene", "field");
    let window = TestWindow::with_options(&lattice, "--picture-only --set camera_speed=0", &[]);
    assert!(
        window
            .session
            .create_marchpad_command("render a.wgsl -o a.png --set camera_speed=0")
            .status()
            .unwrap()
            .success()
    );
    let rendered = read_png(&window.session.get_path("a.png"));
    let rendered: Vec<_> = rendered.rgba.iter().map(|rgba| u32::from_be_bytes(*rgba) >> 8).collect();
    wait_until("the frame to match the render", || window.session.read_pixels((0, 0), (1280, 720)) == rendered);
}

#[test]
fn the_mouse_position_matches_the_viewport_at_a_scale_factor_of_2() {
    let dot_shader = create_solid_color_shader("1, f32(distance(frag, frame.mouse * frame.resolution) < 1.2), 0");
    let window = TestWindow::with_options(&dot_shader, "", &[("WINIT_X11_SCALE_FACTOR", "2")]);
    window.wait_for_color(0xff_0000);
    for (x, y) in [(600, 300), (701, 133)] {
        window.session.run_xdotool(&format!("mousemove {x} {y}"));
        wait_until("the dot", || {
            window.session.read_pixels((x - 2, y), (5, 1)) == [0xff_0000, 0xff_ff00, 0xff_ff00, 0xff_ff00, 0xff_0000]
        });
    }
}

#[test]
fn rendering_survives_a_one_pixel_window_and_minimizing() {
    for transfer_mode in ["pixels", "texture"] {
        let window = TestWindow::with_options(
            &create_solid_color_shader("fract(frame.time)"),
            "",
            &[("MARCHPAD_HANDOVER", transfer_mode)],
        );
        for step in ["windowsize 1 1", "windowsize 90 700", "windowminimize", "windowactivate", "windowsize 1280 720"] {
            window.session.run_xdotool(&format!("search --name marchpad {step} sleep 0.3"));
        }
        window.wait_for_animation();
    }
}

#[test]
fn the_process_stops_waking_when_paused_hidden_or_static() {
    let window = TestWindow::from_text(&create_solid_color_shader("fract(frame.time)"));
    let wait_until_idle = |description| {
        let read_wakeup_count = || window.process.as_ref().unwrap().read_status_field("voluntary_ctxt_switches");
        wait_until(description, || {
            let before = read_wakeup_count();
            sleep(Duration::from_millis(700));
            read_wakeup_count() == before
        });
    };
    window.wait_for_animation();
    window.press_keys("ctrl+p");
    wait_until_idle("a pause");
    window.press_keys("ctrl+p").session.run_xdotool("search --name marchpad windowminimize --sync");
    wait_until_idle("a hidden window");
    window.session.run_xdotool("search --name marchpad windowactivate --sync");
    window.wait_for_animation();
    window.write_file_externally(&create_solid_color_shader("1"));
    wait_until_idle("a static shader");
}

#[test]
fn typing_works_with_a_slow_shader_and_the_frame_refines_to_full_resolution() {
    let slow_loop = "var x = frag.x; for (var i = 0; i < 900; i++) { x = sin(x) + frame.time; } return";
    let window = TestWindow::from_text(
        &create_solid_color_shader("floor(frag.x % 2.0), f32(x > 1e9), 0").replace("return", slow_loop),
    );
    window.click_at(EDITOR_BLANK_POSITION).type_text("// typed").save_and_wait_until(|text| text.ends_with("// typed"));
    window.press_keys("ctrl+p");
    wait_until("single pixels", || {
        let row = window.session.read_pixels(super::VIEWPORT_POSITION, (64, 1));
        row.windows(2).all(|pair| pair[0] ^ pair[1] == 0xff_0000)
    });
}

#[test]
fn rendering_resumes_automatically_after_device_loss() {
    for (transfer_mode, flags) in [("pixels", ""), ("texture", ""), ("pixels", "--picture-only")] {
        // Blue is animated, so that the render thread detects the loss. Green turns on only after the loss.
        let text = format!(
            "const r = 0.0; // @slider 0..1\n{}",
            create_solid_color_shader("r, f32(frame.time > 4.0), fract(frame.time)")
        );
        let environment = [("MARCHPAD_HANDOVER", transfer_mode), ("MARCHPAD_LOSE_DEVICE_AFTER", "2")];
        let window = TestWindow::with_options(&text, &format!("{flags} --set r=1"), &environment);
        wait_until("the slider's red and the late green", || window.read_viewport_color() >> 8 == 0xffff);
        window.wait_for_animation();
        window.write_file_externally(&create_solid_color_shader("0, 1, 0"));
        window.wait_for_color(0x00_ff00);
    }
}
