//! Connects egui and a [`Screen`] to one window, and schedules UI passes and presents. A new rendered frame alone does
//! not trigger a UI pass.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Key, ViewportCommand, ViewportId, ViewportInfo};
use egui_winit::ActionRequested;
use winit::{event::WindowEvent, window::Window};

use super::{
    WindowError,
    screen::{Screen, UiLayer},
    screen_selection::create_screen,
};
use crate::{
    app::{Command, Playground, StateChanges},
    ui::{Panels, UiRequest, theme},
};

/// Limits UI passes, since a mouse reports events faster than the display refreshes.
const MIN_PANEL_REPAINT_INTERVAL: Duration = Duration::from_millis(8);
/// X11 sends no event when a window is minimized, so visibility is polled at this interval during animation.
const VISIBILITY_POLL_INTERVAL: Duration = Duration::from_millis(300);

pub(super) struct WindowRenderer {
    window: Arc<Window>,
    screen: Box<dyn Screen>,
    egui: egui_winit::State,
    layer: UiLayer,
    panel_repaint_deadline: Option<Instant>,
    panels_ran_at: Instant,
    has_new_frame: bool,
    is_occluded: bool,
    /// Whether the window was visible, and the time of that poll.
    visibility: Option<(bool, Instant)>,
    is_device_lost: bool,
    title: String,
}

impl WindowRenderer {
    /// Creates the screen and the egui state, and attaches `playground` to the screen's adapter.
    pub fn new(
        window: &Arc<Window>,
        selection: (wgpu::Instance, wgpu::Adapter),
        playground: &mut Playground,
    ) -> Result<Self, WindowError> {
        let max_texture_size = selection.1.limits().max_texture_dimension_2d as usize;
        let (screen, gpu) = create_screen(window, selection)?;
        let gpu = Arc::new(gpu);
        #[cfg(feature = "test-hooks")]
        super::test_hooks::schedule_device_loss(&gpu);
        let millihertz = window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .filter(|rate| *rate > 20_000);
        playground.attach_gpu(gpu, screen.get_frame_interval(Duration::from_secs(1000) / millihertz.unwrap_or(60_000)));

        let context = egui::Context::default();
        theme::install_theme(&context);
        let pixels_per_point = Some(window.scale_factor() as f32);
        Ok(Self {
            window: window.clone(),
            screen,
            egui: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                window,
                pixels_per_point,
                None,
                Some(max_texture_size),
            ),
            layer: UiLayer::default(),
            panel_repaint_deadline: Some(Instant::now()),
            panels_ran_at: Instant::now() - MIN_PANEL_REPAINT_INTERVAL,
            has_new_frame: true,
            is_occluded: false,
            visibility: None,
            is_device_lost: false,
            title: String::new(),
        })
    }

    pub fn is_device_lost(&self) -> bool {
        self.is_device_lost
    }

    pub fn handle_event(&mut self, event: &WindowEvent) {
        let needs_repaint = self.egui.on_window_event(&self.window, event).repaint;
        match event {
            WindowEvent::Occluded(is_occluded) => (self.is_occluded, self.visibility) = (*is_occluded, None),
            WindowEvent::Focused(_) | WindowEvent::Resized(_) => self.visibility = None,
            WindowEvent::RedrawRequested => {
                return self.visibility = self.visibility.filter(|(is_visible, _)| *is_visible);
            }
            _ => {}
        }
        if needs_repaint {
            self.repaint_panels();
        }
    }

    pub fn repaint_panels(&mut self) {
        self.repaint_panels_at(Instant::now());
    }

    fn repaint_panels_at(&mut self, requested_time: Instant) {
        let requested_time = requested_time.max(self.panels_ran_at + MIN_PANEL_REPAINT_INTERVAL);
        self.panel_repaint_deadline =
            Some(self.panel_repaint_deadline.map_or(requested_time, |deadline| deadline.min(requested_time)));
    }

    pub fn record_changes(&mut self, changes: StateChanges) {
        self.has_new_frame |= changes.has_new_frame;
        if changes.have_panels_changed {
            self.repaint_panels();
        }
    }

    /// Requests a redraw if one is due. Returns the next repaint deadline if that is in the future.
    pub fn schedule_redraw(&mut self, changes: StateChanges, playground: &mut Playground) -> Option<Instant> {
        self.record_changes(changes);
        if self.visibility.is_none_or(|(_, polled_at)| polled_at.elapsed() > VISIBILITY_POLL_INTERVAL) {
            let size = self.window.inner_size();
            let is_visible =
                !self.is_occluded && self.window.is_minimized() != Some(true) && size.width.min(size.height) > 0;
            self.visibility = Some((is_visible, Instant::now()));
            playground.run_command(Command::SetVisible(is_visible));
            self.record_changes(playground.update());
        }
        if matches!(self.visibility, Some((false, _))) {
            return None;
        }
        let is_due = self.panel_repaint_deadline.is_some_and(|deadline| deadline <= Instant::now());
        if is_due || self.has_new_frame {
            self.window.request_redraw();
        }
        self.panel_repaint_deadline.filter(|_| !is_due)
    }

    /// Runs the panels if they are due, or if the window's size has changed.
    pub fn run_panels(&mut self, panels: &mut Panels, playground: &mut Playground) -> Vec<UiRequest> {
        let size = <[u32; 2]>::from(self.window.inner_size()).into();
        let viewport_texture = self.screen.get_viewport_texture(playground.get_viewport().get_last_result());
        let is_current = self.layer.size == size && self.layer.viewport_texture == viewport_texture;
        if is_current && self.panel_repaint_deadline.is_none_or(|deadline| deadline > Instant::now()) {
            return Vec::new();
        }
        (self.panel_repaint_deadline, self.panels_ran_at) = (None, Instant::now());
        let context = self.egui.egui_ctx().clone();
        let mut requests = Vec::new();
        let mut input = self.egui.take_egui_input(&self.window);
        // A slider misses a tap whose press and release come in one frame.
        let is_button_event = |event: &egui::Event, is_down| matches!(*event, egui::Event::PointerButton { pressed, .. } if pressed == is_down);
        let press_index = input.events.iter().position(|event| is_button_event(event, true)).unwrap_or(usize::MAX);
        let release_index =
            (press_index..input.events.len()).find(|&index| is_button_event(&input.events[index], false));
        // A text field would consume the keys after the Enter or Escape that ends its editing.
        let ends_text_edit = |event: &egui::Event| {
            matches!(event, egui::Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. })
        };
        let edit_end_index = input.events.iter().position(ends_text_edit).filter(|_| context.text_edit_focused());
        if let Some(split_index) = release_index.into_iter().chain(edit_end_index.map(|index| index + 1)).min() {
            self.egui.egui_input_mut().events = input.events.split_off(split_index);
            self.repaint_panels();
        }
        let output = context.run_ui(input, |ui| requests.extend(panels.show(ui, playground, viewport_texture)));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        for viewport in output.viewport_output.into_values() {
            self.apply_viewport_commands(viewport.commands);
            Instant::now()
                .checked_add(viewport.repaint_delay)
                .into_iter()
                .for_each(|time| self.repaint_panels_at(time));
        }
        if requests.iter().any(UiRequest::needs_panel_repaint) {
            self.repaint_panels();
        }

        let title = format!(
            "{}{} - marchpad",
            playground.get_shader().get_file_name(),
            if playground.get_shader().is_dirty() { " *" } else { "" }
        );
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
        self.layer.textures.append(output.textures_delta);
        self.layer.primitives = context.tessellate(output.shapes, output.pixels_per_point);
        self.layer.viewport_rect = panels.get_viewport_rect();
        (self.layer.size, self.layer.pixels_per_point) = (size, output.pixels_per_point);
        (self.layer.viewport_texture, self.layer.is_new) = (viewport_texture, true);
        requests
    }

    fn apply_viewport_commands(&mut self, commands: Vec<ViewportCommand>) {
        let mut actions = Vec::new();
        let context = self.egui.egui_ctx();
        egui_winit::process_viewport_commands(
            context,
            &mut ViewportInfo::default(),
            commands,
            &self.window,
            &mut actions,
        );
        for action in actions {
            let event = match action {
                ActionRequested::Cut => Some(egui::Event::Cut),
                ActionRequested::Copy => Some(egui::Event::Copy),
                ActionRequested::Paste => self.egui.clipboard_text().map(egui::Event::Paste),
                _ => None,
            };
            self.egui.egui_input_mut().events.extend(event);
            self.repaint_panels();
        }
    }

    pub fn present(&mut self, playground: &Playground) {
        if self.layer.size.min_element() == 0 {
            return;
        }
        let frame = playground.get_viewport().get_last_result().map(|result| &result.frame);
        // wgpu panics on a lost device.
        let present_result =
            catch_unwind(AssertUnwindSafe(|| self.screen.present(&mut self.layer, frame, self.has_new_frame)));
        self.is_device_lost = !matches!(present_result, Ok(Ok(())));
        (self.has_new_frame, self.layer.is_new) = (false, false);
    }
}
