//! The dialog that exports the learner's lessons as one submission file.

use egui::{Button, RichText, Ui};

use crate::{
    app::{CourseCommand, Playground},
    ui::{FileDialogKind, Panels, UiRequest, preset_name::show_name_field, show_right_aligned, theme::Palette},
};

pub(in crate::ui) struct SubmissionForm {
    name: String,
    is_first_frame: bool,
}

impl SubmissionForm {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), is_first_frame: true }
    }
}

impl Panels {
    pub(in crate::ui) fn show_submission_dialog(&mut self, context: &egui::Context, playground: &Playground) {
        let Some(mut form) = self.lesson_panel.submission_form.take() else { return };
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
        let modal = egui::Modal::new(egui::Id::unique("submission")).frame(frame);
        if !modal.show(context, |ui| self.show_submission_form(ui, &mut form, playground)).should_close() {
            self.lesson_panel.submission_form = Some(form);
        }
    }

    fn show_submission_form(&mut self, ui: &mut Ui, form: &mut SubmissionForm, playground: &Playground) {
        let (palette, session) = (Palette::from_ui(ui), playground.get_course_session());
        ui.set_width(440.0);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(RichText::new(tr_static!("Hand in your lessons", "レッスンを提出")).strong());
        let lesson_count = session.get_course().lessons.len();
        let passed_count =
            session.get_course().lessons.iter().filter(|lesson| session.get_progress().has_passed(lesson)).count();
        ui.label(tr!(
            "You have passed {passed_count} of {lesson_count}. Each lesson, as it last passed or else as it is now, goes into one file under your name.",
            "{lesson_count} レッスン中 {passed_count} 個に合格しています。合格したときのコード（まだのものは今のコード）を、名前を付けた 1 つのファイルにまとめます。",
        ));
        ui.weak(tr_static!("Your name", "あなたの名前"));
        // In the dialog's first frame, `submission_result` is still that of the previous submission.
        let result = session.get_submission_result().filter(|_| !form.is_first_frame);
        let is_enter_pressed = show_name_field(ui, &mut form.name, &mut form.is_first_frame);
        match result {
            Some(Ok(path)) => {
                let message = match path.parent() == Some(session.get_workspace().get_directory()) {
                    true => tr_static!(
                        "Saved. Give this file to your teacher:",
                        "保存しました。このファイルを先生に渡してください。"
                    ),
                    false => tr_static!("Saved in the directory that you chose:", "選んだフォルダーに保存しました。"),
                };
                ui.colored_label(palette.success, message);
                ui.add(
                    egui::Label::new(RichText::new(path.display().to_string()).monospace().strong()).selectable(true),
                );
                if ui.button(tr_static!("Copy the path", "パスをコピー")).clicked() {
                    ui.ctx().copy_text(path.display().to_string());
                }
            }
            Some(Err(error)) => drop(ui.colored_label(palette.error, error.to_string())),
            None => {}
        }
        let (name, has_name) = (form.name.trim().to_owned(), !form.name.trim().is_empty());
        ui.horizontal(|ui| {
            if ui.add_enabled(has_name, Button::new(tr_static!("Choose a directory…", "フォルダーを選ぶ…"))).clicked()
            {
                self.requests.push(UiRequest::OpenFileDialog(FileDialogKind::Submit(name.clone())));
            }
            show_right_aligned(ui, |ui| {
                if ui.add_enabled(has_name, Button::new(tr_static!("Save the file", "ファイルを保存"))).clicked()
                    || is_enter_pressed && has_name
                {
                    self.queue_course_command(CourseCommand::Submit(name, None));
                }
                ui.button(tr_static!("Close", "閉じる")).clicked().then(|| ui.close());
            });
        });
    }
}
