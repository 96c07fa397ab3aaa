//! The lesson layout: the lesson text, the code with the verdict and sliders, and the learner's and target images.

mod markdown;
mod presenter;
mod submission;
mod target;
mod text;
mod verdict;

use egui::{CentralPanel, Frame, Margin, Panel, RichText, Ui};
use glam::{Vec2, vec2};

use super::{Action, Panels, menu, show_header, show_right_aligned, sliders, theme::Palette};
use crate::{
    app::{Command, CourseCommand, Playground, ViewportPoint, XrayCommand},
    gpu::xray::XrayView,
    lesson::{Lesson, LessonView},
    shader::TextDiagnostic,
};

/// The height of [`show_header`], in points.
const HEADER_HEIGHT: f32 = 32.0;
/// Fits 58 columns and the gutter.
const CODE_WIDTH: f32 = 524.0;

/// The lesson UI state that persists between frames.
#[derive(Default)]
pub(super) struct LessonPanelState {
    is_presenting: bool,
    /// True until the window's zoom is restored, which takes one or two frames.
    is_leaving_presenter_mode: bool,
    /// `Some` while the submission dialog is open.
    pub submission_form: Option<submission::SubmissionForm>,
    pub target_pane: target::TargetPane,
    shows_solution: bool,
    /// Whether presenter mode shows the target pane.
    shows_target: bool,
    /// The number of frames for which the text stays scrolled to the end, after a hint or the solution opens.
    scroll_to_end_frames: u8,
    excerpt: Option<presenter::Excerpt>,
}

impl Panels {
    pub(super) fn queue_course_command(&mut self, command: CourseCommand) {
        self.queue_command(Command::Course(command));
    }

    /// Resets the lesson UI after a file is opened.
    pub(super) fn reset_lesson_view(&mut self, playground: &Playground) {
        (self.lesson_panel.shows_solution, self.lesson_panel.excerpt) = (false, None);
        // In a lesson the history covers the sliders.
        self.shows_history &= playground.get_course_session().get_lesson_index().is_none();
        if self.is_presenting(playground) {
            // The excerpt sets its own cursor position.
            self.editor.request_focus();
        } else if let Some(gap) = Lesson::find_gap_span(playground.get_shader().get_text())
            && playground.get_course_session().get_lesson_index().is_some()
        {
            self.editor.go_to_offset(gap.end);
        }
    }

    /// Adds the lesson's panels. The remaining area is the viewport.
    pub(super) fn show_lesson_layout(&mut self, ui: &mut Ui, playground: &mut Playground) {
        if self.lesson_panel.is_leaving_presenter_mode {
            // Skip the layout, because egui persists a panel width that was clamped for even one frame.
            self.lesson_panel.is_leaving_presenter_mode = ui.ctx().zoom_factor() != playground.get_settings().zoom;
            self.reset_lesson_view(playground);
            return ui.ctx().request_repaint();
        }
        let (palette, width) = (Palette::from_ui(ui), ui.available_width());
        let text_panel =
            Panel::left(super::create_size_dependent_id("lesson", ui)).frame(Frame::new().fill(palette.panel));
        text_panel
            .default_size((0.28 * width).clamp(240.0, 480.0).round())
            .size_range(200.0..=(0.5 * width).max(200.0))
            .show(ui, |ui| self.show_lesson_panel(ui, playground));

        let width = ui.available_width();
        let code_panel = Panel::left(super::create_size_dependent_id("lesson_code", ui))
            .frame(Frame::new().fill(palette.editor_background));
        let code_panel = code_panel.default_size((0.45 * width).max(CODE_WIDTH).min(0.65 * width).round());
        code_panel.size_range(160.0..=(width - 160.0).max(160.0)).show(ui, |ui| {
            if Action::ShowSidePanel.get_toggle_state(self, playground) == Some(true) {
                self.show_lesson_sliders(ui, playground, 0.3);
            }
            // The verdict collapses to make space for the editor's diagnostic panel.
            let has_error = self.editor.get_visible_diagnostics().iter().any(TextDiagnostic::is_error)
                && playground.get_shader().get_diagnostics().has_error();
            let verdict_panel = Panel::bottom("verdict").frame(Frame::NONE).resizable(false).exact_size(if has_error {
                38.0
            } else {
                132.0
            });
            verdict_panel.show(ui, |ui| self.show_verdict(ui, playground));
            CentralPanel::no_frame().show(ui, |ui| match Action::ShowEditor.get_toggle_state(self, playground) {
                Some(true) => self.show_code_panel(ui, playground),
                _ => ui.take_available_space(),
            });
        });

        if playground.is_animated() {
            self.show_transport_bar(ui, playground);
        }
        let height_fraction = if self.is_tracing_ray(playground) { 0.64 } else { 0.5 };
        self.show_lower_pane(ui, playground, height_fraction * ui.available_height());
        Panel::top("learner_header")
            .frame(Frame::new().fill(palette.panel))
            .exact_size(HEADER_HEIGHT)
            .show_separator_line(false)
            .show(ui, |ui| {
                show_header(ui, palette.panel, |ui| {
                    ui.label(RichText::new(tr_static!("Yours", "あなたの絵")).color(palette.text_strong));
                    show_right_aligned(ui, |ui| self.show_lesson_xray_button(ui, playground));
                });
            });
    }

    fn is_tracing_ray(&self, playground: &Playground) -> bool {
        Action::TraceRay.get_toggle_state(self, playground) == Some(true)
    }

    /// Shows the traced ray below the viewport, or else the target image.
    fn show_lower_pane(&mut self, ui: &mut Ui, playground: &Playground, height: f32) {
        let lower_panel = Panel::bottom("target").frame(Frame::new().fill(Palette::from_ui(ui).panel)).resizable(false);
        lower_panel.exact_size(height.round()).show(ui, |ui| match self.is_tracing_ray(playground) {
            true => self.show_ray_panel(ui, playground),
            false => self.show_target_pane(ui, playground),
        });
    }

    /// Shows the sliders, or the history while it is open, in at most `max_fraction` of the available height.
    fn show_lesson_sliders(&mut self, ui: &mut Ui, playground: &Playground, max_fraction: f32) {
        let (palette, max_height) = (Palette::from_ui(ui), (max_fraction * ui.available_height()).round());
        let panel = Panel::bottom("lesson_sliders").frame(Frame::new().fill(palette.panel)).resizable(false);
        if Action::ShowHistory.get_toggle_state(self, playground) != Some(true) {
            let height = HEADER_HEIGHT + 10.0 + sliders::estimate_panel_height(playground, ui.available_width());
            panel.exact_size(height.max(76.0).min(max_height)).show(ui, |ui| self.show_slider_panel(ui, playground));
            return;
        }
        panel.exact_size(max_height).show(ui, |ui| {
            show_header(ui, palette.panel, |ui| {
                ui.label(RichText::new(Action::ShowHistory.get_label()).color(palette.text_strong));
                let back_label = tr_static!("Back to the sliders", "スライダーに戻る");
                show_right_aligned(ui, |ui| self.show_action_button(ui, back_label, Action::ShowHistory, playground));
            });
            Frame::new().inner_margin(Margin::symmetric(12, 0)).show(ui, |ui| self.show_version_list(ui, playground));
        });
    }

    /// Shows the button that toggles the lesson's recommended X-ray view.
    fn show_lesson_xray_button(&mut self, ui: &mut Ui, playground: &Playground) {
        let action = match playground.get_course_session().get_current_lesson().map(|lesson| lesson.view) {
            None | Some(LessonView::Shaded) => return,
            Some(LessonView::Steps) => Action::ShowXrayView(XrayView::Steps),
            Some(LessonView::Normals) => Action::ShowXrayView(XrayView::Normals),
            Some(LessonView::Depth) => Action::ShowXrayView(XrayView::Depth),
            Some(LessonView::Slice) => Action::ShowXrayView(XrayView::Slice),
            Some(LessonView::Ray) => Action::TraceRay,
        };
        let (label, is_on) = (
            tr!("X-ray: {}", "X線表示: {}", action.get_label()),
            action.get_toggle_state(self, playground) == Some(true),
        );
        let button = egui::Button::new(RichText::new(label).small()).selected(is_on);
        if ui.add_enabled(action.is_enabled(playground), button).clicked() {
            match action {
                // An off-center ray hits the surface at a grazing angle, so it has more steps to show.
                Action::TraceRay if !is_on => self
                    .queue_xray_command(XrayCommand::SelectRay(Some(ViewportPoint::new(vec2(0.78, 0.4), Vec2::ONE)))),
                _ => self.perform_action(action, ui.ctx(), playground),
            }
        }
    }

    /// Shows the submenu of all lessons, with a checkmark on those passed.
    pub(super) fn show_lesson_menu(&mut self, ui: &mut Ui, playground: &Playground) {
        let session = playground.get_course_session();
        menu::show_submenu(ui, tr_static!("Go to lesson", "レッスンを選ぶ"), |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                for (index, lesson) in session.get_course().lessons.iter().enumerate() {
                    let label = format!("{}. {}", index + 1, lesson.get_title());
                    if menu::show_menu_item(ui, &label, None, true, session.get_progress().has_passed(lesson)) {
                        self.queue_course_command(CourseCommand::Open(index));
                    }
                }
            });
        });
    }

    pub(super) fn perform_course_action(&mut self, action: Action, context: &egui::Context, playground: &Playground) {
        let session = playground.get_course_session();
        let command = match action {
            Action::PreviousLesson => Some(CourseCommand::OpenRelative(-1)),
            Action::NextLesson => Some(CourseCommand::OpenRelative(1)),
            Action::RestartLesson => Some(CourseCommand::RestartLesson),
            Action::LeaveCourse => Some(CourseCommand::Leave),
            Action::BuiltInCourse => Some(CourseCommand::Load(None)),
            Action::OpenCourse => {
                return self.requests.push(super::UiRequest::OpenFileDialog(super::FileDialogKind::OpenCourse));
            }
            Action::SubmitLessons => {
                self.lesson_panel.submission_form = Some(submission::SubmissionForm::new(&session.get_progress().name));
                Some(CourseCommand::BeginSubmission)
            }
            Action::PresenterMode => {
                self.lesson_panel.is_presenting = !self.is_presenting(playground);
                (self.is_full_screen, self.lesson_panel.is_leaving_presenter_mode) =
                    (self.lesson_panel.is_presenting, !self.lesson_panel.is_presenting);
                context.send_viewport_cmd(egui::ViewportCommand::Fullscreen(self.is_full_screen));
                // In presenter mode the editor has a different widget ID, so it does not inherit the focus.
                self.editor.request_focus();
                session.get_lesson_index().is_none().then_some(CourseCommand::Continue)
            }
            _ => Some(CourseCommand::Continue),
        };
        command.into_iter().for_each(|command| self.queue_course_command(command));
    }

    pub(super) fn is_presenting(&self, playground: &Playground) -> bool {
        self.lesson_panel.is_presenting
            && playground.get_course_session().get_lesson_index().is_some()
            && !self.is_viewport_only
    }
}
