//! The verdict under the code.

use egui::{Color32, Frame, Margin, RichText, Sense, Ui, vec2};

use super::markdown;
use crate::{
    app::Playground,
    lesson::GradeStatus,
    ui::{Panels, theme::Palette},
};

/// The grade of the editor's text, or `None` until it has been graded.
pub(super) fn get_grade_status(playground: &Playground) -> Option<GradeStatus> {
    let last_verdict = playground.get_course_session().get_verdict().and_then(|verdict| verdict.as_ref().ok());
    if playground.get_shader().get_diagnostics().has_error() {
        Some(GradeStatus::Error)
    } else {
        last_verdict.map(|verdict| verdict.status)
    }
}

/// A single message for compact layouts: the feedback, or else the failure message that locates the mismatch.
pub(super) fn get_short_feedback(playground: &Playground) -> Option<&str> {
    let verdict = playground.get_course_session().get_verdict()?.as_ref().ok()?;
    match get_grade_status(playground)? {
        GradeStatus::Failed => verdict.feedback.as_deref().or(Some(&verdict.message)),
        GradeStatus::Passed => verdict.feedback.as_deref(),
        GradeStatus::NotStarted | GradeStatus::Error => None,
    }
}

impl Panels {
    /// Shows a status icon and label. A compile error is not reported while its diagnostic is deferred.
    pub(super) fn show_verdict_summary(&self, ui: &mut Ui, playground: &Playground) {
        let (color, label) = self.get_verdict_label(ui, playground);
        let (rect, _) = ui.allocate_exact_size(vec2(16.0, 16.0), Sense::hover());
        if get_grade_status(playground) == Some(GradeStatus::Passed) {
            ui.painter().circle_filled(rect.center(), 8.0, color);
            let checkmark = [(-3.8, 0.2), (-1.0, 3.0), (4.0, -2.8)].map(|offset| rect.center() + offset.into());
            ui.painter().line(checkmark.into(), (2.0, Palette::from_ui(ui).editor_background));
        } else {
            ui.painter().circle_stroke(rect.center(), 6.5, (2.0, color));
        }
        ui.label(RichText::new(label).size(15.0).color(color));
    }

    fn get_verdict_label(&self, ui: &Ui, playground: &Playground) -> (Color32, &'static str) {
        let palette = Palette::from_ui(ui);
        match get_grade_status(playground) {
            _ if matches!(playground.get_course_session().get_verdict(), Some(Err(_))) => {
                (palette.error, tr_static!("This lesson can't be checked", "このレッスンは判定できません"))
            }
            Some(GradeStatus::Error) if self.editor.has_deferred_diagnostics() => {
                (palette.text_muted, tr_static!("Go on…", "入力中…"))
            }
            Some(GradeStatus::Error) => (palette.error, tr_static!("Fix the error first", "先にエラーを直しましょう")),
            Some(GradeStatus::NotStarted) => (palette.text_muted, tr_static!("Not started", "まだ始めていません")),
            Some(GradeStatus::Failed) => (palette.warning, tr_static!("Not yet", "もう少し")),
            Some(GradeStatus::Passed) => (palette.success, tr_static!("Passed", "合格")),
            None => (palette.text_muted, tr_static!("Checking…", "判定中…")),
        }
    }

    pub(super) fn show_verdict(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, (color, _)) = (Palette::from_ui(ui), self.get_verdict_label(ui, playground));
        let rect = ui.max_rect();
        ui.painter().rect_filled(rect, 0, palette.panel.lerp_to_gamma(color, 0.08));
        ui.painter().rect_filled(rect.with_max_x(rect.min.x + 3.0), 0, color);
        ui.spacing_mut().scroll = egui::style::ScrollStyle::thin();
        egui::ScrollArea::vertical().id_salt("verdict").min_scrolled_height(0.0).auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin { left: 14, right: 12, top: 8, bottom: 4 }).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 3.0;
                ui.horizontal(|ui| self.show_verdict_summary(ui, playground));
                let solution_notes = playground
                    .get_course_session()
                    .get_current_lesson()
                    .map_or(&[][..], |lesson| &lesson.prose.get_current().solution_notes);
                match playground.get_course_session().get_verdict() {
                    Some(Err(error)) => drop(ui.label(error.to_string())),
                    // The editor's diagnostic panel shows the error.
                    Some(Ok(_)) if playground.get_shader().get_diagnostics().has_error() => {}
                    Some(Ok(verdict)) => match (verdict.status, &verdict.feedback) {
                        (GradeStatus::Passed, Some(note)) => markdown::show_markdown(ui, note, palette.text_strong),
                        (GradeStatus::Passed, None) if !solution_notes.is_empty() => {
                            markdown::show_blocks(ui, solution_notes, palette.text)
                        }
                        (_, None) => markdown::show_markdown(ui, &verdict.message, palette.text),
                        (_, Some(feedback)) => {
                            markdown::show_markdown(ui, feedback, palette.text_strong);
                            markdown::show_markdown(ui, &verdict.message, palette.text_muted);
                        }
                    },
                    None => {}
                }
            });
        });
    }
}
