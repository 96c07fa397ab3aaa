//! The panels on a real playground, with widgets found by their labels.

mod export;
#[cfg(feature = "glsl")]
mod glsl;
mod japanese;
mod lessons;
mod menus;
mod notices;
mod preset_list;
mod quit;
mod sliders;
mod undo;
mod workshop;
mod xray;

use std::{path::Path, time::Instant};

use egui::{Key, Modifiers, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use marchpad::{
    app::Playground,
    ui::{Panels, UiRequest},
};

use crate::{
    app::{WAIT_TIMEOUT, start_playground},
    test_directory::TestDirectory,
};

struct State {
    panels: Panels,
    playground: Playground,
    /// Requests that only the window can handle, such as file dialogs.
    window_requests: Vec<UiRequest>,
}

struct PanelsHarness {
    harness: Harness<'static, State>,
}

impl PanelsHarness {
    fn from_text(directory: &TestDirectory, text: &str) -> Self {
        Self::from_file(directory, directory.write_file("a.wgsl", text))
    }

    fn from_file(directory: &TestDirectory, file: impl AsRef<Path>) -> Self {
        Self::with_size(directory, file, vec2(1000.0, 700.0))
    }

    fn with_size(directory: &TestDirectory, file: impl AsRef<Path>, size: egui::Vec2) -> Self {
        let show_panels = |ui: &mut egui::Ui, state: &mut State| {
            state.playground.update();
            for request in state.panels.show(ui, &mut state.playground, None) {
                match request {
                    UiRequest::Run(command) => state.playground.run_command(command),
                    other => state.window_requests.push(other),
                }
            }
        };
        let state = State {
            panels: Panels::new(false),
            playground: start_playground(directory, file),
            window_requests: Vec::new(),
        };
        let builder = Harness::builder().with_size(size).with_step_dt(1.0 / 60.0).allow_missing_glyphs();
        let mut panels = Self { harness: builder.build_ui_state(show_panels, state) };
        panels.wait_until(|playground| !playground.is_compiling());
        panels
    }

    fn get_playground(&self) -> &Playground {
        &self.harness.state().playground
    }

    #[track_caller]
    fn wait_until_harness(&mut self, condition: impl Fn(&Self) -> bool) -> &mut Self {
        let start_time = Instant::now();
        while !condition(self) {
            assert!(
                start_time.elapsed() < WAIT_TIMEOUT,
                "{:?}",
                self.get_playground().get_notifications().get_newest()
            );
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.harness.step();
        }
        self.run_frames()
    }

    #[track_caller]
    fn wait_until(&mut self, condition: impl Fn(&Playground) -> bool) -> &mut Self {
        self.wait_until_harness(|panels| condition(panels.get_playground()))
    }

    fn has_label(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    #[track_caller]
    fn wait_for_label(&mut self, label: &str) -> &mut Self {
        self.wait_until_harness(|panels| panels.has_label(label))
    }

    fn run_frames(&mut self) -> &mut Self {
        self.harness.run_steps(3);
        self
    }

    /// Clicks the last widget labeled `label`, or else the last whose label contains it (a menu entry's label ends in
    /// its shortcut).
    #[track_caller]
    fn click_label(&mut self, label: &str) -> &mut Self {
        self.wait_for_label(label);
        let exact = self.harness.query_all_by_label(label).last();
        exact.or_else(|| self.harness.query_all_by_label_contains(label).last()).unwrap().click();
        self.run_frames()
    }

    fn type_and_enter(&mut self, text: &str) -> &mut Self {
        self.harness.event(egui::Event::Text(text.into()));
        self.run_frames().press_key(Modifiers::NONE, Key::Enter)
    }

    fn press_key(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.run_frames()
    }
}
