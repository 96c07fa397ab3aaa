//! The real window on a private X server, driven by real input events and checked through its pixels and files.

mod display_conditions;
mod editing;
mod endurance;
#[cfg(feature = "glsl")]
mod glsl;
mod lessons;
mod quit;
mod recovery;
mod slow_builds;
mod xvfb;

use std::{fs, process::Command};

use xvfb::{ChildGuard, XvfbSession, wait_until};

use crate::test_directory::read_file;

/// Screen positions in the default layout.
const VIEWPORT_POSITION: (u32, u32) = (760, 250);
const FIRST_SLIDER_END: &str = "1270 98";
const EDITOR_BLANK_POSITION: &str = "300 450";

/// A marchpad process with `a.wgsl` open.
struct TestWindow {
    /// Declared before `process`, so that its `Drop` can capture the window of a failed test.
    session: XvfbSession,
    process: Option<ChildGuard>,
}

impl TestWindow {
    fn from_text(text: &str) -> Self {
        Self::with_options(text, "", &[])
    }

    fn with_options(text: &str, flags: &str, environment: &[(&str, &str)]) -> Self {
        let mut window = Self { process: None, session: XvfbSession::new() };
        window.write_file_externally(text);
        window.start_process(
            window.session.create_marchpad_command(&format!("a.wgsl {flags}")).envs(environment.iter().copied()),
        );
        window
    }

    /// Kills the previous process, spawns `command`, and waits until its window has drawn and has focus.
    fn start_process(&mut self, command: &mut Command) {
        self.process = None;
        let is_black = |session: &XvfbSession| session.read_pixels((0, 5), (1280, 1)).iter().all(|pixel| *pixel == 0);
        wait_until("the old window to close", || is_black(&self.session));
        self.process = Some(ChildGuard(command.spawn().unwrap()));
        wait_until("the window", || !is_black(&self.session));
        self.session.run_xdotool("search --sync --name marchpad windowfocus --sync");
    }

    fn restart_process(&mut self, arguments: &str) {
        self.start_process(&mut self.session.create_marchpad_command(arguments));
    }

    fn write_file_externally(&self, text: &str) {
        fs::write(self.session.get_path("a.wgsl"), text).unwrap();
    }

    fn read_viewport_color(&self) -> u32 {
        self.session.read_pixels(VIEWPORT_POSITION, (1, 1))[0]
    }

    #[track_caller]
    fn wait_for_color(&self, color: u32) {
        wait_until(&format!("{color:06x}, from {:06x}", self.read_viewport_color()), || {
            self.read_viewport_color() == color
        });
    }

    #[track_caller]
    fn wait_for_animation(&self) {
        for _ in 0..3 {
            let before = self.read_viewport_color();
            wait_until("the frame to change", || self.read_viewport_color() != before);
        }
    }

    /// Waits until the status line's red error indicator is shown or hidden, as `is_shown` specifies.
    #[track_caller]
    fn wait_for_error_indicator(&self, is_shown: bool) {
        wait_until("the status line", || (self.session.read_pixels((12, 708), (1, 1)) == [0xff_7b72]) == is_shown);
    }

    #[track_caller]
    fn wait_for_stderr(&self, phrase: &str) {
        wait_until(phrase, || read_file(self.session.get_path("errors.txt")).contains(phrase));
    }

    fn click_at(&self, position: &str) -> &Self {
        self.session.run_xdotool(&format!("mousemove {position} sleep 0.1 click 1 sleep 0.1"));
        self
    }

    fn drag_pointer(&self, from: &str, to: &str) -> &Self {
        self.session.run_xdotool(&format!(
            "mousemove {from} sleep 0.1 mousedown 1 sleep 0.2 mousemove {to} sleep 0.2 mouseup 1"
        ));
        self
    }

    fn press_keys(&self, keys: &str) -> &Self {
        self.session.run_xdotool(&format!("key {keys}"));
        self
    }

    fn type_text(&self, text: &str) -> &Self {
        assert!(self.session.create_command("xdotool").args(["type", "--", text]).status().unwrap().success());
        self
    }

    /// Saves, and waits until the file's text satisfies `condition`.
    #[track_caller]
    fn save_and_wait_until(&self, condition: impl Fn(&str) -> bool) {
        self.press_keys("ctrl+s");
        wait_until("the saved text", || condition(&read_file(self.session.get_path("a.wgsl"))));
    }
}

/// Returns a solid-color shader with `channels` as its third line.
fn create_solid_color_shader(channels: &str) -> String {
    format!("fn pixel(frag: vec2f) -> vec4f {{\nreturn vec4f(vec3f(\n{channels}\n), 1.0); }}\n")
}
