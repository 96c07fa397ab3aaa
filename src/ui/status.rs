//! The status line: compile status, file path, frame rate, render scale and adapter.

use egui::{Label, RichText, Sense, Ui};

use super::{Panels, show_right_aligned, theme::Palette};
use crate::app::Playground;

impl Panels {
    pub(super) fn show_status_line(&mut self, ui: &mut Ui, playground: &Playground) {
        ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
        ui.spacing_mut().item_spacing.x = 16.0;
        let viewport = playground.get_viewport();
        show_right_aligned(ui, |ui| {
            ui.weak(shorten_adapter_name(viewport.get_adapter_description()))
                .on_hover_text(viewport.get_adapter_description());
            if let Some(result) = viewport.get_last_result() {
                match result.pre_pass_disabled_reason {
                    None => ui.weak(tr_static!("pre-pass on", "プリパス オン")).on_hover_text(tr_static!(
                        "Rays get a head start through empty space.",
                        "何もない空間では、レイをあらかじめ先へ進めておきます。"
                    )),
                    Some(reason) => ui.weak(tr_static!("pre-pass off", "プリパス オフ")).on_hover_text(tr!(
                        "Rays get no head start: {}.",
                        "レイを先へ進めていません: {}。",
                        reason.get_description()
                    )),
                };
                let size = tr!(
                    "{}×{} at {:.0}%",
                    "{}×{}（{:.0}%）",
                    viewport.get_size().x,
                    viewport.get_size().y,
                    100.0 * result.frame.scale
                );
                ui.weak(size).on_hover_text(tr_static!(
                    "The render scale drops while a slow shader animates, and is 100% at rest.",
                    "重い絵が動いている間は描画倍率を下げ、止まると 100% に戻します。"
                ));
            }
            ui.weak(match viewport.get_frame_rate() {
                Some(rate) => format!("{rate:.0} fps"),
                None if playground.is_playing() => tr_static!("still", "静止中").into(),
                None => tr_static!("paused", "一時停止中").into(),
            });
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                self.show_compile_status(ui, playground);
                let path = playground.get_shader().get_path().display().to_string();
                let label = ui.add(Label::new(RichText::new(&path).weak()).truncate().sense(Sense::CLICK));
                if label
                    .on_hover_text(tr_static!(
                        "The file that is saved and watched. Click to copy its path.",
                        "保存と監視の対象のファイルです。クリックするとパスをコピーします。"
                    ))
                    .clicked()
                {
                    ui.ctx().copy_text(path);
                }
            });
        });
    }

    fn show_compile_status(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, diagnostics) = (Palette::from_ui(ui), playground.get_shader().get_diagnostics());
        let first = diagnostics.list.first();
        let location = first
            .and_then(|diagnostic| diagnostic.get_location(&diagnostics.sources))
            .map(|location| tr!(" at {location}", "（{location}）"))
            .unwrap_or_default();
        let (color, text) = match (first, playground.get_viewport().get_compile_time()) {
            (Some(_), _) if self.editor.has_deferred_diagnostics() => {
                (palette.text_muted, tr_static!("Typing", "入力中").into())
            }
            (Some(diagnostic), _) if diagnostic.is_error() => {
                (palette.error, tr!("Error{location}", "エラー{location}"))
            }
            _ if playground.is_compiling() => (palette.text_muted, tr_static!("Compiling", "コンパイル中").into()),
            (Some(_), _) => (palette.warning, tr!("Warning{location}", "警告{location}")),
            (None, Some(duration)) => {
                (palette.success, tr!("Compiled in {} ms", "コンパイル {} ms", duration.as_millis()))
            }
            (None, None) => (palette.success, tr_static!("Live, no compile", "即時に反映").into()),
        };
        let (indicator_rect, _) = ui.allocate_exact_size(egui::vec2(0.0, 8.0), Sense::hover());
        ui.painter().circle_filled(indicator_rect.center() + egui::vec2(4.0, 0.0), 3.5, color);
        // A fixed width keeps the path from moving as the state changes.
        ui.allocate_ui_with_layout(egui::vec2(104.0, ui.available_height()), *ui.layout(), |ui| {
            ui.set_min_width(104.0);
            let label = ui.add(Label::new(text).sense(Sense::CLICK));
            if let Some(diagnostic) = first
                && label.on_hover_text(&diagnostic.message).clicked()
            {
                self.editor.go_to_offset(diagnostic.span.as_ref().map_or(0, |span| span.range.start));
            }
        });
    }
}

/// Removes the parenthesized driver details from `adapter`.
fn shorten_adapter_name(adapter: &str) -> String {
    match (adapter.find(" ("), adapter.rfind(')')) {
        (Some(open), Some(close)) if open < close => format!("{}{}", &adapter[..open], &adapter[close + 1..]),
        _ => adapter.into(),
    }
}
