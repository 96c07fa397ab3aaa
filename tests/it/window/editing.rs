//! Keys, clicks and external saves change the pixels on screen.

use std::fs;

use super::{EDITOR_BLANK_POSITION, FIRST_SLIDER_END, TestWindow, create_solid_color_shader, wait_until};
use crate::{app::INTEGRATOR_SHADER, program::read_png, test_directory::read_file};

fn assert_edits_sliders_and_presets_render(transfer_mode: &str) {
    let window =
        TestWindow::with_options(&create_solid_color_shader("1, 0, 0"), "", &[("MARCHPAD_HANDOVER", transfer_mode)]);
    window.wait_for_color(0xff_0000);
    window.click_at(EDITOR_BLANK_POSITION).press_keys("Up Up End BackSpace").type_text("1");
    window.wait_for_color(0xff_00ff);
    window.save_and_wait_until(|text| text == create_solid_color_shader("1, 0, 1"));

    window.write_file_externally(&format!("const g = 0.0; // @slider 0..1\n{}", create_solid_color_shader("0, g, 1")));
    window.wait_for_color(0x00_00ff);
    window.drag_pointer("1100 98", FIRST_SLIDER_END).wait_for_color(0x00_ffff);
    window.click_at("1021 98").wait_for_color(0x00_00ff);

    fs::write(window.session.get_path("dim.toml"), "version = 1\nshader = \"a.wgsl\"\n[params]\ng = 0.2").unwrap();
    // The preset list is reloaded when the window regains focus.
    window.session.run_xdotool("search --name marchpad windowunmap --sync windowmap --sync windowfocus --sync");
    wait_until("the preset's thumbnail", || window.session.read_pixels((1055, 570), (1, 1)) == [0x00_33ff]);
    window.click_at("1055 570").wait_for_color(0x00_33ff);
}

#[test]
fn edits_sliders_and_presets_render_with_pixel_readback() {
    assert_edits_sliders_and_presets_render("pixels");
}

#[test]
fn edits_sliders_and_presets_render_with_a_shared_device() {
    assert_edits_sliders_and_presets_render("texture");
}

#[test]
fn errors_and_infinite_loops_keep_the_last_valid_shader_running() {
    for transfer_mode in ["pixels", "texture"] {
        let animated_shader = create_solid_color_shader("fract(frame.time)");
        let window = TestWindow::with_options(&animated_shader, "", &[("MARCHPAD_HANDOVER", transfer_mode)]);
        for invalid_shader in
            [create_solid_color_shader("1, 0 0"), create_solid_color_shader("1").replace("return", "loop {} return")]
        {
            window.write_file_externally(&animated_shader);
            window.wait_for_error_indicator(false);
            window.wait_for_animation();
            window.write_file_externally(&invalid_shader);
            window.wait_for_error_indicator(true);
            window.wait_for_animation();
        }
    }
}

#[test]
fn a_file_with_an_error_opens_at_the_error_and_a_shortcut_applies_the_fix() {
    let window =
        TestWindow::from_text(&create_solid_color_shader("1, 0, 0").replace("return", "float x = 1.0; return"));
    window.wait_for_error_indicator(true);
    window.click_at("300 300").press_keys("ctrl+period").wait_for_color(0xff_0000);
}

#[test]
fn completion_finishes_a_name() {
    let window = TestWindow::from_text(&create_solid_color_shader("0.2"));
    window.click_at(EDITOR_BLANK_POSITION).press_keys("Up Up End").type_text(" * frame.zo").press_keys("Return");
    window.save_and_wait_until(|text| text == create_solid_color_shader("0.2 * frame.zoom"));
}

#[test]
fn dragging_a_number_updates_the_frame_before_the_button_is_released() {
    let window = TestWindow::from_text(&create_solid_color_shader("0.20, 0, 0"));
    window.wait_for_color(0x33_0000);
    window.session.run_xdotool("mousemove 80 124 keydown ctrl sleep 0.2 mousedown 1 sleep 0.2");
    for x in [100, 120, 140] {
        let before = window.read_viewport_color();
        window.session.run_xdotool(&format!("mousemove {x} 124"));
        wait_until("more red", || window.read_viewport_color() > before);
    }
    window.session.run_xdotool("mouseup 1 keyup ctrl");
    window.press_keys("ctrl+z").wait_for_color(0x33_0000);
}

#[test]
fn japanese_cyrillic_and_altgr_brackets_are_typed_as_they_are() {
    let window = TestWindow::from_text(&create_solid_color_shader("1"));
    assert!(window.session.create_command("setxkbmap").arg("de").status().unwrap().success());
    // On a German keyboard AltGr is key 108, and with it 7, 8 and Q are `{`, `[` and `@`.
    window.click_at(EDITOR_BLANK_POSITION).type_text("// ").session.run_xdotool("keydown 108 key 16 17 24 keyup 108");
    window.press_keys("Home shift+End ctrl+c End");
    for keysym in ["U8DDD", "U96E2", "Cyrillic_zhe", "Cyrillic_ya", "BackSpace"] {
        // xdotool temporarily remaps a key for each of these. The delay lets the window see the mapping before it is
        // restored.
        window.session.run_xdotool(&format!("key --delay 400 {keysym}"));
    }
    window.save_and_wait_until(|text| {
        text.lines().last().is_some_and(|line| line.starts_with("// {[@") && line.ends_with("距離ж"))
    });
}

#[test]
fn a_preset_saved_during_playback_is_identical_after_a_restart_in_render_and_without_its_shader() {
    let mut window = TestWindow::from_text(INTEGRATOR_SHADER);
    window.wait_for_color(0x33_0000);
    let capture_slider_buttons = || window.session.read_pixels((1090, 44), (180, 1));
    let without_buttons = capture_slider_buttons();
    window.drag_pointer("1100 144", "1270 144").wait_for_animation();
    window.click_at("1019 144");
    wait_until("the speed to return to its literal", || capture_slider_buttons() == without_buttons);
    let preset = window.session.get_path("home/presets/a 1.toml");
    window.press_keys("ctrl+shift+p");
    wait_until("the preset", || {
        window.press_keys("Return sleep 0.2").session.get_path("home/presets/a 1.toml").exists()
    });
    fs::rename(preset, window.session.get_path("home/presets/p.toml")).unwrap();
    assert!(read_file(window.session.get_path("home/presets/p.toml")).contains("\nspeed = 0.0\n"));
    let render_preset = |window: &TestWindow| {
        assert!(
            window.session.create_marchpad_command("render home/presets/p.toml -o p.png").status().unwrap().success()
        );
        let [red, green, blue, _] = read_png(&window.session.get_path("p.png")).get_pixel(0, 0);
        u32::from_be_bytes([0, red, green, blue])
    };
    let color = render_preset(&window);
    window.wait_for_color(color);

    for _ in ["with its shader", "without"] {
        window.restart_process("home/presets/p.toml");
        window.wait_for_color(color);
        assert_eq!(render_preset(&window), color);
        _ = fs::remove_file(window.session.get_path("a.wgsl"));
    }
}

#[test]
fn saves_by_rename_are_detected_by_events_and_by_polling() {
    for flags in ["--picture-only", "--picture-only --poll"] {
        let window = TestWindow::with_options(&create_solid_color_shader("1"), flags, &[]);
        for red in 1..=10 {
            fs::write(window.session.get_path("a.tmp"), create_solid_color_shader(&format!("{red}.0 / 255.0, 0, 0")))
                .unwrap();
            fs::rename(window.session.get_path("a.tmp"), window.session.get_path("a.wgsl")).unwrap();
            window.wait_for_color(red << 16);
        }
        window.write_file_externally(&create_solid_color_shader("nothing"));
        window.wait_for_stderr("a.wgsl:3:1: error");
        assert!(window.session.read_pixels((0, 0), (1280, 720)).iter().all(|pixel| *pixel == 0x0a_0000));
    }
}

#[test]
fn a_key_burst_goes_to_the_input_bar_until_enter_and_then_to_the_editor() {
    let window = TestWindow::from_text(&create_solid_color_shader("1"));
    window.wait_for_color(0xff_ffff);
    let capture_bar = || window.session.read_pixels((10, 678), (80, 1));
    let before = capture_bar();
    window.click_at(EDITOR_BLANK_POSITION).press_keys("ctrl+g");
    wait_until("the bar", || capture_bar() != before);
    window
        .press_keys("--delay 0 3 Return End slash slash x")
        .save_and_wait_until(|text| text == create_solid_color_shader("1//x"));
}

#[test]
fn undo_after_an_external_edit_and_a_drag_reverts_and_highlights_the_slider() {
    let with_slider = |channels| format!("const g = 0.0; // @slider 0..1\n{}", create_solid_color_shader(channels));
    let window = TestWindow::from_text(&with_slider("1, g, 0"));
    window.wait_for_color(0xff_0000);
    window.write_file_externally(&with_slider("0, g, 1"));
    window.wait_for_color(0x00_00ff);
    let get_row_background = || window.session.read_pixels((1100, 76), (1, 1));
    let plain_background = get_row_background();
    window.drag_pointer("1100 98", FIRST_SLIDER_END).wait_for_color(0x00_ffff);
    window.press_keys("ctrl+z").wait_for_color(0x00_00ff);
    wait_until("the highlight", || get_row_background() != plain_background);
    window.press_keys("ctrl+y").wait_for_color(0x00_ffff);
}
