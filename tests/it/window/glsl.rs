//! Shadertoy's `iMouse` under a real pointer.

use super::{TestWindow, VIEWPORT_POSITION};

fn press_on_viewport(window: &TestWindow) {
    window.session.run_xdotool(&format!(
        "mousemove {} {} mousedown 1",
        VIEWPORT_POSITION.0 + 40,
        VIEWPORT_POSITION.1 + 40
    ));
}

#[test]
fn imouse_w_is_negative_while_the_button_is_held() {
    let animated = include_str!("../../cases/mouse-w-held.frag");
    for shader in [animated.to_owned(), animated.replace("0.0 * iTime", "0.0")] {
        let window = TestWindow::from_text(&shader);
        press_on_viewport(&window);
        window.wait_for_color(0x00_ff00);
        window.session.run_xdotool("mouseup 1");
        window.wait_for_color(0x00_0000);
    }
}

#[test]
fn imouse_w_is_positive_in_exactly_one_feedback_step_per_press() {
    // Red counts the steps with a click. Green is set after 5 steps with the button down, and blue while it is up.
    let window = TestWindow::from_text(
        "uniform sampler2D backbuffer;
        void mainImage(out vec4 colour, in vec2 frag) {
            vec4 last = texelFetch(backbuffer, ivec2(0), 0);
            float held_steps = iMouse.z > 0.0 ? last.a + 1.0 : 0.0;
            colour = vec4(last.r + float(iMouse.w > 0.0) / 255.0, held_steps > 5.0, iMouse.z <= 0.0, held_steps);
        }",
    );
    window.wait_for_color(0x00_00ff);
    for click_count in [1, 3, 5] {
        press_on_viewport(&window);
        window.session.run_xdotool(&["mousemove_relative 2 1"; 20].join(" "));
        window.wait_for_color(click_count << 16 | 0xff00);
        window.session.run_xdotool("mouseup 1");
        window.wait_for_color(click_count << 16 | 0x00ff);
        // The press and the release arrive within one frame.
        window.session.run_xdotool("click 1");
        window.wait_for_color((click_count + 1) << 16 | 0x00ff);
    }
}
