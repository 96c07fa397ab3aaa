//! The lesson panel: course progress, lesson text, hints, solution and navigation buttons.

use egui::{Button, CentralPanel, Frame, Margin, Panel, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::{markdown, verdict};
use crate::{
    app::{CourseCommand, Playground},
    i18n::Language,
    lesson::{GradeStatus, Lesson, prose::Block},
    ui::{Action, Panels, show_right_aligned, theme::Palette},
};

impl Panels {
    pub(super) fn show_lesson_panel(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, session) = (Palette::from_ui(ui), playground.get_course_session());
        let (Some(index), Some(lesson)) = (session.get_lesson_index(), session.get_current_lesson()) else { return };
        let margin = Frame::new().inner_margin(Margin::symmetric(16, 8));
        Panel::bottom("lesson_navigation").frame(margin).resizable(false).exact_size(44.0).show(ui, |ui| {
            ui.horizontal_centered(|ui| {
                self.show_navigation_button(
                    ui,
                    tr_static!("Previous", "前へ"),
                    Action::PreviousLesson,
                    false,
                    playground,
                );
                self.show_navigation_button(
                    ui,
                    Action::SubmitLessons.get_label(),
                    Action::SubmitLessons,
                    false,
                    playground,
                );
                let has_passed = verdict::get_grade_status(playground) == Some(GradeStatus::Passed);
                show_right_aligned(ui, |ui| {
                    self.show_navigation_button(
                        ui,
                        tr_static!("Next", "次へ"),
                        Action::NextLesson,
                        has_passed,
                        playground,
                    )
                });
            });
        });
        Panel::top("lesson_title").frame(margin).resizable(false).show_separator_line(false).show(ui, |ui| {
            self.show_progress_segments(ui, playground);
            let (number, count, minutes) = (index + 1, session.get_course().lessons.len(), lesson.minutes);
            let subtitle =
                tr!("Lesson {number} of {count} · {minutes} min", "レッスン {number} / {count}・約 {minutes} 分");
            ui.label(RichText::new(subtitle).small().weak()).on_hover_text(session.get_course().title.get_current());
            ui.add(
                egui::Label::new(RichText::new(lesson.get_title()).size(22.0).color(palette.text_strong)).truncate(),
            );
        });
        let help_panel = Panel::bottom("help").frame(margin.inner_margin(Margin { top: 4, ..margin.inner_margin }));
        let help_panel = help_panel.resizable(false).min_size(0.0).show_separator_line(false);
        help_panel.show(ui, |ui| ui.horizontal_wrapped(|ui| self.show_help_buttons(ui, lesson, playground)));
        CentralPanel::no_frame().show(ui, |ui| self.show_lesson_body(ui, lesson, playground));
    }

    /// Shows the lesson text, the revealed hints and, if revealed, the solution.
    fn show_lesson_body(&mut self, ui: &mut Ui, lesson: &Lesson, playground: &Playground) {
        let (palette, text) = (Palette::from_ui(ui), lesson.prose.get_current());
        ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
        let area = egui::ScrollArea::vertical().id_salt(&lesson.id).auto_shrink(false).animated(false);
        let output = area.show(ui, |ui| {
            Frame::new().inner_margin(Margin { left: 16, right: 14, top: 0, bottom: 2 }).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 8.0;
                markdown::show_blocks(ui, &text.body, palette.text);
                for (number, hint) in
                    (1..).zip(&text.hints).take(playground.get_course_session().get_progress().get_hint_count(lesson))
                {
                    show_card(ui, &tr!("Hint {number}", "ヒント {number}"), |ui| {
                        markdown::show_blocks(ui, hint, palette.text)
                    });
                }
                if self.lesson_panel.shows_solution {
                    show_card(ui, tr_static!("Solution", "解答"), |ui| {
                        self.show_solution(ui, lesson, &text.solution_notes)
                    });
                }
            });
            if let Some(remaining_frames) = self.lesson_panel.scroll_to_end_frames.checked_sub(1) {
                self.lesson_panel.scroll_to_end_frames = remaining_frames;
                ui.scroll_to_cursor(Some(egui::Align::BOTTOM));
                ui.ctx().request_repaint();
            }
        });
        let hidden_height = output.content_size.y - output.state.clamped_offset().y - output.inner_rect.height();
        if hidden_height > 6.0 && self.lesson_panel.scroll_to_end_frames == 0 {
            let button_rect = output.inner_rect.with_min_y(output.inner_rect.bottom() - 20.0);
            let more_button =
                Button::new(RichText::new(tr_static!("More below", "下に続きます")).small().color(palette.accent));
            ui.painter().rect_filled(button_rect, 0, palette.panel);
            ui.place(button_rect, more_button.frame(false))
                .clicked()
                .then(|| self.lesson_panel.scroll_to_end_frames = 3);
        }
    }

    /// `is_primary` highlights the button as the recommended next action.
    pub(super) fn show_navigation_button(
        &mut self,
        ui: &mut Ui,
        label: &str,
        action: Action,
        is_primary: bool,
        playground: &Playground,
    ) {
        let (palette, is_enabled) = (Palette::from_ui(ui), action.is_enabled(playground));
        let button = match is_primary && is_enabled {
            true => Button::new(RichText::new(label).color(palette.editor_background)).fill(palette.success),
            false => Button::new(label),
        };
        let response = ui.add_enabled(is_enabled, button.min_size(vec2(64.0, 26.0)));
        if action.get_shortcut().is_some() {
            response.clone().on_hover_text(action.format_tooltip(ui.ctx()));
        }
        if response.clicked() {
            self.perform_action(action, ui.ctx(), playground);
        }
    }

    /// Shows one progress segment per lesson. A click opens that lesson.
    pub(super) fn show_progress_segments(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, session) = (Palette::from_ui(ui), playground.get_course_session());
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
        let width = row.width() / session.get_course().lessons.len() as f32;
        for (index, lesson) in session.get_course().lessons.iter().enumerate() {
            let rect = Rect::from_min_size(row.min + vec2(index as f32 * width, 0.0), vec2(width, row.height()));
            let response = ui.interact(rect, ui.scope_id().with(index), Sense::CLICK);
            let (is_open, has_passed) =
                (session.get_lesson_index() == Some(index), session.get_progress().has_passed(lesson));
            let state = if has_passed { tr_static!(" (passed)", "（合格）") } else { "" };
            let label = format!("{}. {}{state}", index + 1, lesson.get_title());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
            let color = match (has_passed, is_open) {
                (true, _) => palette.success,
                (false, true) => palette.accent,
                (false, false) => palette.hover,
            };
            let inset = vec2((0.1 * width).min(1.5), if is_open || response.hovered() { 3.0 } else { 6.0 });
            ui.painter().rect_filled(rect.shrink2(inset), 2, color);
            if response.on_hover_text(&label).clicked() {
                self.queue_course_command(CourseCommand::Open(index));
            }
        }
    }

    pub(super) fn show_solution(&mut self, ui: &mut Ui, lesson: &Lesson, notes: &[Block]) {
        markdown::show_code_block(ui, lesson.get_solution_code(Language::get_current()));
        markdown::show_blocks(ui, notes, Palette::from_ui(ui).text);
        if ui.button(tr_static!("Put it in my file", "自分のファイルに入れる")).clicked() {
            self.queue_course_command(CourseCommand::ApplySolution);
            // Presenter mode closes the solution to make space for the code.
            self.lesson_panel.shows_solution = !self.lesson_panel.is_presenting;
        }
    }

    /// Shows the hint and solution buttons, which are outside the scroll area and so always visible.
    fn show_help_buttons(&mut self, ui: &mut Ui, lesson: &Lesson, playground: &Playground) {
        let (next, count) = (
            playground.get_course_session().get_progress().get_hint_count(lesson) + 1,
            lesson.prose.get_current().hints.len(),
        );
        if next <= count && ui.button(tr!("Show hint {next} of {count}", "ヒントを見る（{next} / {count}）")).clicked()
        {
            self.queue_course_command(CourseCommand::RevealHint);
            self.lesson_panel.scroll_to_end_frames = 3;
        }
        let label = match self.lesson_panel.shows_solution {
            true => tr_static!("Hide the solution", "解答を隠す"),
            false => tr_static!("Show the solution", "解答を見る"),
        };
        if ui.add(Button::new(RichText::new(label).weak()).frame_when_inactive(next > count)).clicked() {
            self.lesson_panel.shows_solution ^= true;
            self.lesson_panel.scroll_to_end_frames = 3;
        }
    }
}

fn show_card(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let palette = Palette::from_ui(ui);
    Frame::new().fill(palette.panel.lerp_to_gamma(palette.field, 0.6)).corner_radius(6).inner_margin(10).show(
        ui,
        |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.label(RichText::new(title).small().weak());
            contents(ui);
        },
    );
}
