//! The Export dialog, and the progress overlay of a running export.

use std::time::Duration;

use egui::{Align2, Button, DragValue, Grid, Key, Modifiers, ProgressBar, RichText, Ui};
use glam::UVec2;

use super::{
    FileDialogKind, Panels, UiRequest, set_accessible_name, show_right_aligned, theme::Palette,
    viewport::show_overlay_card,
};
use crate::{
    app::{Command, ExportKind, ImageExportSettings, Playground},
    export::{Animation, ExportFormat},
    gpu::{AccumulationBuffer, xray::XrayView},
};

const SIZE_PRESETS: [(&str, UVec2); 3] =
    [("720p", UVec2::new(1280, 720)), ("1080p", UVec2::new(1920, 1080)), ("4K", UVec2::new(3840, 2160))];
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
/// Points above the progress overlay, reserved for the "Last valid image" overlay.
const PROGRESS_TOP_MARGIN: f32 = 40.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ExportTab {
    Still,
    Animation,
    Standalone,
}

/// The dialog's settings, which persist between exports.
pub(super) struct ExportForm {
    pub is_open: bool,
    tab: ExportTab,
    /// The format of an animation export. A still is always PNG.
    format: ExportFormat,
    animation: Animation,
    size: UVec2,
    sample_count: u32,
    time: f64,
    embeds_preset: bool,
}

impl Default for ExportForm {
    fn default() -> Self {
        Self {
            is_open: false,
            tab: ExportTab::Still,
            format: ExportFormat::Gif,
            animation: Animation { seconds: 4.0, fps: 25.0 },
            size: SIZE_PRESETS[0].1,
            sample_count: 4,
            time: 0.0,
            embeds_preset: false,
        }
    }
}

impl ExportForm {
    pub fn open(&mut self, playground: &Playground) {
        (self.is_open, self.time) = (true, playground.get_inputs().time);
    }

    fn to_image_settings(&self) -> ImageExportSettings {
        let Self { size, sample_count, time, .. } = *self;
        let animation = (self.tab == ExportTab::Animation).then_some(self.animation);
        let format = animation.map_or(ExportFormat::Png, |_| self.format);
        ImageExportSettings {
            format,
            size,
            sample_count,
            time,
            animation,
            embeds_preset: self.embeds_preset && format == ExportFormat::Png,
        }
    }

    fn to_export_kind(&self) -> Result<ExportKind, String> {
        if self.tab == ExportTab::Standalone {
            return Ok(ExportKind::Standalone);
        }
        let settings = self.to_image_settings();
        settings
            .format
            .validate_options(settings.size, settings.animation, settings.embeds_preset)
            .map(|()| ExportKind::Image(settings))
    }

    fn show_fields(&mut self, ui: &mut Ui, viewport_size: UVec2) {
        if self.tab == ExportTab::Animation {
            show_form_row(ui, tr_static!("Format", "形式"), |ui, _| {
                let sequence = tr_static!("PNG sequence", "連番 PNG");
                let names = [
                    (ExportFormat::Gif, "GIF"),
                    (ExportFormat::Mp4, "MP4"),
                    (ExportFormat::WebM, "WebM"),
                    (ExportFormat::Png, sequence),
                ];
                for (format, name) in names {
                    ui.selectable_value(&mut self.format, format, name);
                }
            });
        }
        show_form_row(ui, tr_static!("Size", "サイズ"), |ui, _| {
            let dimension_range = 1..=ExportFormat::Png.get_max_dimension();
            set_accessible_name(
                ui.add(DragValue::new(&mut self.size.x).range(dimension_range.clone())),
                tr_static!("Width", "幅"),
            );
            ui.weak("×");
            set_accessible_name(
                ui.add(DragValue::new(&mut self.size.y).range(dimension_range)),
                tr_static!("Height", "高さ"),
            );
            for (name, size) in
                SIZE_PRESETS.into_iter().chain([(tr_static!("Current", "表示中"), viewport_size.max(UVec2::ONE))])
            {
                ui.selectable_value(&mut self.size, size, name);
            }
        });
        show_form_row(ui, tr_static!("Samples", "サンプル数"), |ui, name| {
            set_accessible_name(
                ui.add(DragValue::new(&mut self.sample_count).range(1..=AccumulationBuffer::MAX_SAMPLES).speed(0.1)),
                name,
            );
            ui.weak(tr_static!(
                "Anti-aliasing: more are smoother, and slower.",
                "多いほどなめらかで、時間がかかります。"
            ));
        });
        let create_seconds_field =
            |value| DragValue::new(value).speed(0.05).max_decimals(3).suffix(tr_static!(" s", " 秒"));
        let time = if self.tab == ExportTab::Still {
            tr_static!("Time", "時刻")
        } else {
            tr_static!("Start", "開始時刻")
        };
        show_form_row(ui, time, |ui, name| {
            set_accessible_name(ui.add(create_seconds_field(&mut self.time).range(-1e9..=1e9)), name)
        });
        if self.tab == ExportTab::Animation {
            let frame_count = self.animation.get_frame_count();
            let Animation { seconds: duration, fps } = &mut self.animation;
            show_form_row(ui, tr_static!("Duration", "長さ"), |ui, name| {
                set_accessible_name(ui.add(create_seconds_field(duration).range(0.01..=1e6)), name)
            });
            show_form_row(ui, tr_static!("Frame rate", "フレームレート"), |ui, name| {
                let rate = DragValue::new(fps).range(Animation::FPS_RANGE).max_decimals(3).suffix(" fps");
                set_accessible_name(ui.add(rate), name);
                ui.weak(tr!("{frame_count} frames", "{frame_count} フレーム"));
            });
        }
    }

    fn show(&mut self, ui: &mut Ui, playground: &Playground) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tab, ExportTab::Still, tr_static!("Still", "静止画"));
            ui.selectable_value(&mut self.tab, ExportTab::Animation, tr_static!("Animation", "アニメーション"));
            ui.selectable_value(&mut self.tab, ExportTab::Standalone, tr_static!("Standalone WGSL", "単独の WGSL"));
        });
        ui.separator();
        if self.tab == ExportTab::Standalone {
            ui.label(tr_static!(
                "One file for your own wgpu, Bevy or WebGPU program, with the library functions that the shader uses and the sliders as they are now.",
                "wgpu、Bevy、WebGPU の自作プログラムで使える 1 つのファイルです。シェーダーが使うライブラリの関数と、今のスライダーの値が入ります。"
            ));
            return;
        }
        let grid = Grid::new("export").spacing([16.0, 8.0]).min_col_width(72.0);
        grid.show(ui, |ui| self.show_fields(ui, playground.get_viewport().get_size()));
        if playground.get_exportable_program().is_some_and(|program| program.has_feedback()) {
            ui.weak(tr_static!(
                "The simulation is run again from time 0, with the sliders as they are now.",
                "シミュレーションは、今のスライダーの値で時刻 0 からやり直します。"
            ));
        }
        if playground.get_effective_xray_view() != XrayView::Shaded {
            ui.weak(tr_static!("The X-ray view is exported as displayed.", "表示中の X線表示を書き出します。"));
        }
        match self.to_image_settings().format {
            ExportFormat::Png => {
                let label = tr_static!("Embed the source and sliders", "ソースとスライダーを埋め込む");
                ui.checkbox(&mut self.embeds_preset, label).on_hover_text(tr_static!(
                    "Whoever has the PNG can then open it as a preset.",
                    "この PNG を受け取った人は、プリセットとして開けるようになります。"
                ))
            }
            ExportFormat::Gif => ui.weak(tr_static!(
                "A GIF has 256 colours, and 50 frames per second at most.",
                "GIF は 256 色で、毎秒 50 フレームまでです。"
            )),
            ExportFormat::Mp4 | ExportFormat::WebM => {
                ui.weak(tr_static!("A video needs ffmpeg.", "動画には ffmpeg が必要です。"))
            }
        };
    }
}

/// The reason why no program can be exported, if any.
fn get_unavailable_reason(playground: &Playground) -> Option<&'static str> {
    playground.get_exportable_program().is_none().then(|| match playground.get_viewport().is_program_disabled() {
        true => tr_static!(
            "The graphics device was lost while this shader ran, so it can't be exported.",
            "このシェーダーの実行中にグラフィックスデバイスが失われたため、書き出せません。"
        ),
        false => tr_static!(
            "There is no image to export yet. Fix the shader's error first.",
            "書き出せる絵がまだありません。先にシェーダーのエラーを直してください。"
        ),
    })
}

fn show_form_row<R>(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui, &str) -> R) {
    ui.weak(name);
    ui.horizontal(|ui| contents(ui, name));
    ui.end_row();
}

impl Panels {
    pub(super) fn show_export_dialog(&mut self, context: &egui::Context, playground: &Playground) {
        if !self.export_form.is_open {
            return;
        }
        // A focused field or button handles Enter itself.
        let is_confirmed = context.memory(|memory| memory.focused().is_none())
            && context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
        let modal = egui::Modal::new(egui::Id::unique("export")).frame(frame).show(context, |ui| {
            ui.set_width(440.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading(RichText::new(tr_static!("Export", "書き出し")).strong());
            self.export_form.show(ui, playground);
            let export_kind = get_unavailable_reason(playground)
                .map_or_else(|| self.export_form.to_export_kind(), |reason| Err(reason.into()));
            if let Err(error) = &export_kind {
                ui.colored_label(Palette::from_ui(ui).warning, error);
            } else if playground.get_shader().get_diagnostics().has_error() {
                let note = tr_static!(
                    "The text has an error, so this exports the last valid image.",
                    "テキストにエラーがあるため、最後に正しく描けた絵を書き出します。"
                );
                ui.colored_label(Palette::from_ui(ui).warning, note);
            }
            if is_confirmed && let Ok(export_kind) = export_kind {
                self.queue_command(Command::Export(export_kind, None));
                ui.close();
            }
            ui.horizontal(|ui| self.show_export_buttons(ui, export_kind.ok()));
        });
        self.export_form.is_open = !modal.should_close();
    }

    fn show_export_buttons(&mut self, ui: &mut Ui, export_kind: Option<ExportKind>) {
        let mut show_button = |ui: &mut Ui, label: &str, request: fn(ExportKind) -> UiRequest| {
            let button = ui.add_enabled(export_kind.is_some(), Button::new(label));
            if button.clicked() {
                self.requests.extend(export_kind.map(request));
                ui.close();
            }
            button
        };
        show_button(ui, tr_static!("Choose a location…", "保存先を選ぶ…"), |export_kind| {
            UiRequest::OpenFileDialog(FileDialogKind::Export(export_kind))
        });
        show_right_aligned(ui, |ui| {
            show_button(ui, tr_static!("Export", "書き出す"), |export_kind| {
                UiRequest::Run(Command::Export(export_kind, None))
            })
            .on_hover_text(tr_static!(
                "Under a new name, in the data directory's `exports`.",
                "データフォルダーの `exports` に、新しい名前で保存します。"
            ));
            ui.button(tr_static!("Cancel", "キャンセル")).clicked().then(|| ui.close());
        });
    }

    /// Hidden in picture-only mode.
    pub(super) fn show_export_progress(&mut self, ui: &Ui, playground: &Playground) {
        let Some(progress) = playground.get_export_progress().filter(|_| !self.is_viewport_only) else { return };
        ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        let area = self.viewport_rect.with_min_y(self.viewport_rect.top() + PROGRESS_TOP_MARGIN);
        show_overlay_card(ui, "export", area, Align2::CENTER_TOP, |ui| {
            if ui.add_enabled(!progress.is_cancelled(), Button::new(tr_static!("Stop", "中止"))).clicked() {
                self.queue_command(Command::CancelExport);
            }
            ui.visuals_mut().extreme_bg_color = Palette::from_ui(ui).hover;
            let bar = ProgressBar::new(progress.get_fraction() as f32).fill(Palette::from_ui(ui).accent);
            ui.add(bar.desired_width(96.0).desired_height(6.0));
            // A fixed width keeps the button still as the text changes.
            ui.allocate_ui_with_layout(
                egui::vec2(192.0, 20.0),
                egui::Layout::left_to_right(egui::Align::Center),
                |ui| {
                    ui.set_min_width(192.0);
                    ui.label(tr!("Exporting: {}", "書き出し中: {}", progress.format_status()));
                },
            );
        });
    }
}
