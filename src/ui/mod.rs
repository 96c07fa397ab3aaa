//! The UI panels, one per file. They read the playground and emit requests, and have no access to files or threads.

mod action;
mod code_panel;
pub mod editor;
mod export;
mod file_dialog;
mod gallery;
mod history;
mod keys;
mod lesson;
mod menu;
mod preset_name;
mod presets;
mod quit;
mod ray;
mod sliders;
mod status;
pub mod theme;
mod thumbnail;
mod transport;
mod undo;
mod viewport;
mod xray;

pub use action::Action;
use editor::Editor;
use egui::{Align, CentralPanel, Color32, Frame, Layout, Margin, Panel, Rect, Response, RichText, TextureId, Ui};
use theme::Palette;

use crate::{
    app::{Command, ExportKind, Playground},
    i18n::Language,
    revision::Revision,
};

/// A request from the panels to the event loop.
#[derive(Clone, Debug, PartialEq)]
pub enum UiRequest {
    Run(Command),
    OpenFileDialog(FileDialogKind),
    Quit,
}

/// The purpose of a file dialog.
#[derive(Clone, Debug, PartialEq)]
pub enum FileDialogKind {
    Open,
    AddImage,
    SaveAs,
    /// Holds the suggested file name.
    SavePreset(String),
    Export(ExportKind),
    OpenCourse,
    /// Holds the learner's name.
    Submit(String),
}

impl UiRequest {
    /// Whether the panels must be repainted after this request is executed.
    pub fn needs_panel_repaint(&self) -> bool {
        !matches!(self, Self::Run(Command::SetMousePosition(_) | Command::RequestThumbnail(_)))
    }
}

/// The UI state that persists between frames and is not owned by [`Playground`].
pub struct Panels {
    pub editor: Editor,
    /// The ID of the shader that the editor last showed.
    shader_id: Option<Revision>,
    is_viewport_only: bool,
    is_full_screen: bool,
    shows_history: bool,
    shows_gallery: bool,
    ray_panel: ray::RayPanel,
    lesson_panel: lesson::LessonPanelState,
    export_form: export::ExportForm,
    preset_name_form: Option<preset_name::PresetNameForm>,
    /// The end of the time slider's range, frozen during a drag.
    time_slider_end: Option<f64>,
    control_highlight: undo::ControlHighlight,
    thumbnail_textures: thumbnail::ThumbnailTextures,
    viewport_rect: Rect,
    requests: Vec<UiRequest>,
}

impl Panels {
    pub fn new(is_viewport_only: bool) -> Self {
        Self {
            editor: Editor::default(),
            shader_id: None,
            is_viewport_only,
            is_full_screen: false,
            shows_history: false,
            shows_gallery: false,
            ray_panel: Default::default(),
            lesson_panel: Default::default(),
            export_form: Default::default(),
            preset_name_form: None,
            time_slider_end: None,
            control_highlight: Default::default(),
            thumbnail_textures: Default::default(),
            viewport_rect: Rect::ZERO,
            requests: Vec::new(),
        }
    }

    pub fn is_viewport_only(&self) -> bool {
        self.is_viewport_only
    }

    /// The viewport rectangle, in points.
    pub fn get_viewport_rect(&self) -> Rect {
        self.viewport_rect
    }

    /// Drops cached textures and text layouts, which are invalid in a new egui context.
    pub fn clear_textures(&mut self) {
        (self.thumbnail_textures, self.ray_panel, self.lesson_panel.target_pane, self.shader_id) = Default::default();
    }

    /// Shows all panels. If `viewport_texture` is `None`, the viewport is left transparent.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        playground: &mut Playground,
        viewport_texture: Option<TextureId>,
    ) -> Vec<UiRequest> {
        let context = ui.ctx().clone();
        let theme = if playground.get_settings().light { egui::Theme::Light } else { egui::Theme::Dark };
        let zoom = self.compute_window_zoom(&context, playground);
        if context.theme() != theme || context.zoom_factor() != zoom {
            context.set_theme(theme);
            context.set_zoom_factor(zoom);
            context.request_repaint();
        }
        if Language::get_current() == Language::Japanese
            && !self.is_viewport_only
            && !theme::has_japanese_font(&context)
        {
            // Run immediately, so that no frame shows missing glyphs.
            playground.run_command(Command::ReportMissingJapaneseFont);
        }
        if self.shader_id.replace(playground.get_shader().get_id()) != Some(playground.get_shader().get_id()) {
            let zoom = std::mem::take(&mut self.editor).get_zoom();
            self.editor.set_zoom(zoom);
            self.reset_lesson_view(playground);
        }
        self.detect_new_gesture(&context, playground);
        self.reveal_undo(playground);
        if !self.export_form.is_open && playground.get_quit_prompt().is_none() {
            self.handle_global_input(&context, playground);
        }
        if self.is_presenting(playground) {
            self.show_presenter_layout(ui, playground);
        } else if !self.is_viewport_only {
            self.show_main_layout(ui, playground);
        }
        CentralPanel::no_frame().show(ui, |ui| self.show_viewport(ui, playground, viewport_texture));
        self.show_export_progress(ui, playground);
        self.show_export_dialog(&context, playground);
        self.show_preset_name_dialog(&context, playground);
        self.show_submission_dialog(&context, playground);
        self.show_gallery(&context, playground);
        self.show_quit_dialog(&context, playground);
        self.order_undo_after_drag(&context);
        std::mem::take(&mut self.requests)
    }

    fn show_main_layout(&mut self, ui: &mut Ui, playground: &mut Playground) {
        let (palette, width) = (Palette::from_ui(ui), ui.available_width());
        let create_frame = |fill| Frame::new().fill(fill);
        let bar_frame = create_frame(palette.panel).inner_margin(Margin::symmetric(8, 0));
        let row_layout = Layout::left_to_right(Align::Center);
        Panel::top("menu").frame(bar_frame.inner_margin(4)).show(ui, |ui| self.show_menu_bar(ui, playground));
        Panel::bottom("status")
            .frame(bar_frame)
            .exact_size(24.0)
            .show(ui, |ui| ui.with_layout(row_layout, |ui| self.show_status_line(ui, playground)));
        if playground.get_course_session().get_lesson_index().is_some() {
            return self.show_lesson_layout(ui, playground);
        }

        if Action::ShowSidePanel.get_toggle_state(self, playground) == Some(true) {
            let side_panel = Panel::right(create_size_dependent_id("side", ui))
                .frame(create_frame(palette.panel))
                .default_size(272.0);
            side_panel.size_range(224.0..=(width / 3.0).max(224.0)).show(ui, |ui| {
                let preset_panel = Panel::bottom(create_size_dependent_id("presets", ui))
                    .frame(create_frame(palette.panel))
                    .resizable(true)
                    .default_size(184.0);
                preset_panel
                    .size_range(96.0..=(ui.available_height() - 64.0).max(96.0))
                    .show(ui, |ui| self.show_presets_and_history(ui, playground));
                CentralPanel::no_frame().show(ui, |ui| self.show_slider_panel(ui, playground));
            });
        }
        let [shows_editor, shows_ray] = [Action::ShowEditor, Action::TraceRay]
            .map(|action| action.get_toggle_state(self, playground) == Some(true));
        if shows_editor || shows_ray {
            let code_panel = Panel::left(create_size_dependent_id("code", ui))
                .frame(create_frame(palette.editor_background))
                .default_size((0.41 * width).min(680.0).round());
            code_panel.size_range(160.0..=(ui.available_width() - 160.0).max(160.0)).show(ui, |ui| {
                let height = ui.available_height();
                if shows_ray && shows_editor {
                    let ray = Panel::bottom(create_size_dependent_id("ray", ui))
                        .frame(create_frame(palette.panel))
                        .resizable(true)
                        .default_size(0.5 * height);
                    ray.size_range(0.3 * height..=0.9 * height).show(ui, |ui| self.show_ray_panel(ui, playground));
                }
                CentralPanel::no_frame().show(ui, |ui| match shows_editor {
                    true => self.show_code_panel(ui, playground),
                    false => self.show_ray_panel(ui, playground),
                });
            });
        }
        self.show_transport_bar(ui, playground);
    }

    /// Presets or history, under two tabs.
    fn show_presets_and_history(&mut self, ui: &mut Ui, playground: &Playground) {
        let palette = Palette::from_ui(ui);
        show_header(ui, palette.panel, |ui| {
            for (title, is_history) in
                [(tr_static!("Presets", "プリセット"), false), (tr_static!("History", "履歴"), true)]
            {
                let is_selected = self.shows_history == is_history;
                let text =
                    RichText::new(title).color(if is_selected { palette.text_strong } else { palette.text_muted });
                if ui.add(egui::Button::new(text).frame(false)).clicked() && !is_selected {
                    self.perform_action(Action::ShowHistory, ui.ctx(), playground);
                }
            }
            if !self.shows_history {
                show_right_aligned(ui, |ui| {
                    self.show_action_button(ui, tr_static!("Save as…", "保存…"), Action::SavePresetAs, playground);
                    if playground.get_presets().get_loaded_preset().is_some_and(|(label, _)| label.path.is_some()) {
                        self.show_action_button(ui, tr_static!("Update", "上書き"), Action::SavePreset, playground);
                    }
                });
            }
        });
        Frame::new().inner_margin(Margin::symmetric(12, 0)).show(ui, |ui| match self.shows_history {
            true => self.show_version_list(ui, playground),
            false => self.show_preset_grid(ui, playground),
        });
    }

    fn queue_command(&mut self, command: Command) {
        self.requests.push(UiRequest::Run(command));
    }
}

/// Creates a panel ID that depends on the window size. egui persists a panel's size by ID, so a panel clamped by a
/// small window would otherwise stay small.
fn create_size_dependent_id(name: &str, ui: &Ui) -> egui::Id {
    let size = ui.ctx().content_rect().size();
    egui::Id::unique((name, size.x as u32 / 64, size.y as u32 / 64))
}

/// The title row of a panel.
fn show_header(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui)) {
    Frame::new().fill(fill).inner_margin(Margin::symmetric(12, 0)).show(ui, |ui| {
        let size = egui::vec2(ui.available_width(), 32.0);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            contents(ui);
        });
    });
}

fn show_right_aligned(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Center), contents);
}

/// Sets the accessible name of a widget with no visible label, for screen readers and tests.
fn set_accessible_name(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Converts a full-width character, as typed by a Japanese IME, to ASCII.
fn to_half_width(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from_u32(c as u32 - 0xfee0).unwrap_or(c) } else { c }
}
