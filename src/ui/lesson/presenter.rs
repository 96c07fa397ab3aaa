//! Presenter mode: a zoomed layout with only the lesson's function, its sliders and the viewport.

use std::ops::Range;

use egui::{CentralPanel, Frame, Margin, Panel, RichText, Ui};

use super::{CODE_WIDTH, markdown, verdict};
use crate::{
    app::{
        Buffer, OpenShader, Playground,
        buffer::{UndoGroup, diff::compute_edits},
    },
    lesson::{GradeStatus, Lesson},
    revision::Revision,
    shader::{Diagnostic, Span, syntax::Syntax},
    ui::{Action, Panels, editor::DiagnosticsRef, show_right_aligned, theme::Palette},
};

/// The target window width in points, at any resolution. It fits the code and the viewport side by side.
const PRESENTER_WIDTH: f32 = 940.0;

/// The lesson's function in a separate buffer. Edits are written back to the file's buffer every frame.
pub(super) struct Excerpt {
    buffer: Buffer,
    /// The lengths in bytes of the file's text before and after the excerpt.
    surrounding_lengths: [usize; 2],
    /// The revision of the file's buffer at the last synchronization.
    revision: Revision,
    /// The undo step count of `buffer` at the last synchronization.
    step_count: u64,
}

impl Excerpt {
    fn from_shader(shader: &OpenShader, lesson: &Lesson) -> Self {
        let text = shader.get_text();
        // An undo outside the function shows the whole file.
        let reverted_ranges = shader.get_buffer().get_reverted_ranges();
        let contains_undo = |function: &Range<usize>| {
            reverted_ranges.iter().all(|range| function.start <= range.start && range.end <= function.end)
        };
        let range = lesson.find_function_span(&Syntax::new(text)).filter(contains_undo).unwrap_or(0..text.len());
        let mut buffer = Buffer::new(&text[range.clone()]);
        let gap = Lesson::find_gap_span(buffer.get_text()).unwrap_or_default();
        let file_cursor = shader.get_buffer().get_cursor().checked_sub(range.start);
        let cursor =
            file_cursor.filter(|cursor| gap.contains(cursor) || !reverted_ranges.is_empty()).unwrap_or(gap.end);
        buffer.set_selection(cursor..cursor);
        Self {
            buffer,
            surrounding_lengths: [range.start, text.len() - range.end],
            revision: shader.get_buffer().get_revision(),
            step_count: 0,
        }
    }

    /// The excerpt's byte range in `text`, a version of the file that differs only inside the excerpt.
    fn get_source_range(&self, text: &str) -> Range<usize> {
        self.surrounding_lengths[0]..text.len().saturating_sub(self.surrounding_lengths[1])
    }

    /// Maps the file's diagnostics to excerpt offsets. A diagnostic outside the excerpt loses its span.
    fn map_diagnostics<'a>(&self, shader: &'a OpenShader) -> (&'a str, Vec<Diagnostic>) {
        let sources = &shader.get_diagnostics().sources;
        let excerpt = self.get_source_range(sources.get_main_text());
        let Some(text) = sources.get_main_text().get(excerpt.clone()) else { return ("", Vec::new()) };
        let map_span = |Span { file, range }| {
            (file == sources.get_main_id() && excerpt.start <= range.start && range.end <= excerpt.end)
                .then(|| Span { file, range: range.start - excerpt.start..range.end - excerpt.start })
        };
        (text, shader.get_diagnostics().list.iter().map(|diagnostic| diagnostic.clone().map_spans(map_span)).collect())
    }

    fn write_to_source(&mut self, file_buffer: &mut Buffer) {
        let (range, mut text) = (self.get_source_range(file_buffer.get_text()), file_buffer.get_text().to_owned());
        if text[range.clone()] != *self.buffer.get_text() {
            text.replace_range(range, self.buffer.get_text());
            // Mirror the excerpt's undo step boundaries in the file's buffer, so that undo works word by word.
            if std::mem::replace(&mut self.step_count, self.buffer.get_step_count()) != self.step_count {
                file_buffer.end_undo_group();
            }
            if file_buffer.apply_edits(&compute_edits(file_buffer.get_text(), &text), UndoGroup::Typing).is_err() {
                file_buffer.replace_all(&text);
            }
            self.revision = file_buffer.get_revision();
        }
    }
}

impl Panels {
    /// The window's zoom factor, which presenter mode raises to fit `PRESENTER_WIDTH`.
    pub(in crate::ui) fn compute_window_zoom(&self, context: &egui::Context, playground: &Playground) -> f32 {
        let width = context.viewport_rect().width() * context.zoom_factor();
        // Quantized to steps of 0.05, so that rounding errors can't make the zoom oscillate.
        let fitted_zoom = ((width / PRESENTER_WIDTH * 20.0 + 0.1).floor() / 20.0).clamp(1.0, 4.0);
        if self.is_presenting(playground) {
            fitted_zoom.max(playground.get_settings().zoom)
        } else {
            playground.get_settings().zoom
        }
    }

    /// Adds the presenter's panels. The remaining area is the viewport.
    pub(in crate::ui) fn show_presenter_layout(&mut self, ui: &mut Ui, playground: &mut Playground) {
        let (palette, course) = (Palette::from_ui(ui), playground.get_course_session().get_course().clone());
        let Some(index) = playground.get_course_session().get_lesson_index() else { return };
        let lesson = &course.lessons[index];
        let bar_frame = Frame::new().fill(palette.panel).inner_margin(Margin::symmetric(12, 4));
        Panel::top("presenter_title").frame(bar_frame).resizable(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            self.show_progress_segments(ui, playground);
            ui.horizontal(|ui| {
                ui.label(RichText::new((index + 1).to_string()).size(26.0).color(palette.accent));
                ui.label(RichText::new(lesson.get_title()).size(26.0).color(palette.text_strong));
                show_right_aligned(ui, |ui| self.show_verdict_summary(ui, playground));
            });
        });
        Panel::bottom("presenter_bar").frame(bar_frame.inner_margin(Margin::symmetric(12, 0))).exact_size(30.0).show(
            ui,
            |ui| {
                ui.horizontal_centered(|ui| self.show_presenter_buttons(ui, playground));
            },
        );
        let code_panel =
            Panel::left("presenter_code").frame(Frame::new().fill(palette.editor_background)).resizable(false);
        code_panel.exact_size(CODE_WIDTH.min(0.6 * ui.available_width())).show(ui, |ui| {
            self.show_lesson_sliders(ui, playground, 0.45);
            if self.lesson_panel.shows_solution {
                Panel::bottom("presenter_solution")
                    .frame(bar_frame.inner_margin(8))
                    .resizable(false)
                    .min_size(0.0)
                    .show(ui, |ui| {
                        self.show_solution(ui, lesson, &[]);
                        if verdict::get_grade_status(playground) != Some(GradeStatus::Passed) {
                            ui.weak(tr_static!(
                                "Until then, the image and the X-ray show your own code.",
                                "入れるまでは、絵も X線表示も今のコードのままです。"
                            ));
                        }
                    });
            }
            if let Some(feedback) = verdict::get_short_feedback(playground) {
                let panel =
                    Panel::bottom("presenter_feedback").frame(bar_frame.inner_margin(8)).resizable(false).min_size(0.0);
                panel.show(ui, |ui| markdown::show_markdown(ui, feedback, palette.text_strong));
            }
            CentralPanel::no_frame().show(ui, |ui| match playground.get_history().get_comparison() {
                Some(_) => self.show_code_panel(ui, playground),
                None => self.show_excerpt(ui, lesson, playground),
            });
        });
        if self.is_tracing_ray(playground) {
            self.show_lower_pane(ui, playground, 0.72 * ui.available_height());
        } else if self.lesson_panel.shows_target {
            self.show_lower_pane(ui, playground, (ui.available_height() + super::HEADER_HEIGHT) / 2.0);
        }
    }

    fn show_presenter_buttons(&mut self, ui: &mut Ui, playground: &Playground) {
        self.show_action_button(ui, tr_static!("Previous", "前へ"), Action::PreviousLesson, playground);
        self.show_action_button(ui, tr_static!("Next", "次へ"), Action::NextLesson, playground);
        ui.add_space(8.0);
        let toggles = [
            (tr_static!("Goal", "お手本"), &mut self.lesson_panel.shows_target),
            (tr_static!("Solution", "解答"), &mut self.lesson_panel.shows_solution),
        ];
        for (label, is_on) in toggles {
            *is_on ^= ui.add(egui::Button::new(RichText::new(label).small()).selected(*is_on)).clicked();
        }
        self.show_lesson_xray_button(ui, playground);
        if playground.is_animated() || !playground.is_playing() {
            ui.add_space(8.0);
            self.show_play_button(ui, playground);
        }
        if !playground.is_playing() {
            ui.colored_label(Palette::from_ui(ui).warning, tr_static!("Paused", "一時停止中"));
        }
        show_right_aligned(ui, |ui| {
            self.show_action_button(
                ui,
                tr_static!("Stop presenting", "発表を終える"),
                Action::PresenterMode,
                playground,
            )
        });
    }

    fn show_excerpt(&mut self, ui: &mut Ui, lesson: &Lesson, playground: &mut Playground) {
        let shader = playground.get_shader();
        self.lesson_panel.excerpt.take_if(|excerpt| excerpt.revision != shader.get_buffer().get_revision());
        let excerpt = self.lesson_panel.excerpt.get_or_insert_with(|| Excerpt::from_shader(shader, lesson));
        let (text, list) = excerpt.map_diagnostics(shader);
        let line_offset = shader.get_buffer().get_line_index(excerpt.surrounding_lengths[0]);
        let file = shader.get_diagnostics().sources.get_main_id();
        self.editor.show_excerpt(ui, &mut excerpt.buffer, DiagnosticsRef { file, text, list: &list }, line_offset);
        excerpt.write_to_source(playground.get_buffer_mut());
    }
}
