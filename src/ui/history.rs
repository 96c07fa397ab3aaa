//! The version history list, and the diff between the current text and a version.

use egui::{Align2, Color32, Rect, RichText, Role, Sense, TextStyle, Ui, WidgetInfo, vec2};

use super::{Panels, show_right_aligned, theme::Palette};
use crate::{
    app::{Command, Playground, ThumbnailKey, VersionComparison},
    storage::{LineKind, VersionKind},
};

const THUMBNAIL_SIZE: egui::Vec2 = vec2(64.0, 36.0);
/// The maximum number of characters laid out per diff line.
const MAX_LINE_LENGTH: usize = 400;

impl Panels {
    pub(super) fn show_version_list(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, history) = (Palette::from_ui(ui), playground.get_history());
        if history.get_versions().is_empty() {
            ui.weak(tr_static!(
                "Each version that runs for a second is kept here.",
                "1 秒以上動いたバージョンがここに残ります。"
            ));
        }
        let scroll_area = egui::ScrollArea::vertical().id_salt("history").auto_shrink(false);
        scroll_area.show_rows(ui, THUMBNAIL_SIZE.y, history.get_versions().len(), |ui, rows| {
            for index in rows {
                let version = &history.get_versions()[index];
                let (rect, response) =
                    ui.allocate_exact_size(vec2(ui.available_width(), THUMBNAIL_SIZE.y), Sense::click());
                response.widget_info(|| {
                    WidgetInfo::labeled(Role::Button, true, tr!("Version {}", "バージョン {}", index + 1))
                });
                let is_compared = history.get_comparison().is_some_and(|comparison| comparison.version == *version);
                if is_compared || response.hovered() {
                    ui.painter().rect_filled(rect, 4, if is_compared { palette.selection } else { palette.field });
                }
                self.paint_thumbnail(
                    ui,
                    Rect::from_min_size(rect.min, THUMBNAIL_SIZE),
                    &ThumbnailKey::Version(version.clone()),
                    playground,
                );
                let detail = match version.kind {
                    _ if version.matches_text(playground.get_shader().get_text()) => {
                        tr_static!("the text now", "現在のテキスト")
                    }
                    VersionKind::Compiled => tr_static!("ran", "実行済み"),
                    VersionKind::Backup => tr_static!("backup", "失われないように保管"),
                };
                let position = rect.left_center() + vec2(THUMBNAIL_SIZE.x + 8.0, 1.0);
                let resolve_font = |style: TextStyle| style.resolve(ui.style());
                ui.painter().text(
                    position,
                    Align2::LEFT_BOTTOM,
                    version.format_local_time(),
                    resolve_font(TextStyle::Body),
                    palette.text,
                );
                ui.painter().text(
                    position,
                    Align2::LEFT_TOP,
                    detail,
                    resolve_font(TextStyle::Small),
                    palette.text_muted,
                );
                if response.clicked() {
                    self.queue_command(Command::CompareVersion((!is_compared).then(|| version.clone())));
                }
            }
        });
    }

    /// Replaces the editor. `is_external_version` is true if the version is the external side of a merge conflict.
    pub(super) fn show_version_diff(&mut self, ui: &mut Ui, comparison: &VersionComparison, is_external_version: bool) {
        let palette = Palette::from_ui(ui);
        super::show_header(ui, palette.editor_background, |ui| {
            let title = match is_external_version {
                true => tr!("From your text (-) to theirs (+)", "自分の変更（-）と相手の変更（+）の違い"),
                false => {
                    tr!("From your text to {}", "現在のテキストと {} の違い", comparison.version.format_local_time())
                }
            };
            ui.label(RichText::new(title).color(palette.text_strong));
            show_right_aligned(ui, |ui| {
                let is_escape_pressed = ui.input(|input| input.key_pressed(egui::Key::Escape));
                if ui.button(tr_static!("Close", "閉じる")).clicked() || is_escape_pressed {
                    self.queue_command(Command::CompareVersion(None));
                }
                if is_external_version {
                    return;
                }
                let restore =
                    ui.add_enabled(!comparison.lines.is_empty(), egui::Button::new(tr_static!("Restore", "復元")));
                if restore.on_hover_text(tr_static!("Undo takes it back", "「元に戻す」で取り消せます")).clicked()
                {
                    self.queue_command(Command::RestoreVersion(comparison.version.clone()));
                }
            });
        });
        if comparison.lines.is_empty() {
            ui.centered_and_justified(|ui| {
                ui.weak(tr_static!(
                    "This version is the same as your text.",
                    "このバージョンは現在のテキストと同じです。"
                ))
            });
            return;
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.text_style_height(&TextStyle::Monospace);
        egui::ScrollArea::both().id_salt("difference").auto_shrink(false).show_rows(
            ui,
            height,
            comparison.lines.len(),
            |ui, rows| {
                for line in &comparison.lines[rows] {
                    let truncated: String = line.text.trim_end().chars().take(MAX_LINE_LENGTH).collect();
                    let (text, color, tint) = match line.kind {
                        LineKind::Unchanged => {
                            (format!("{:5}   {truncated}", line.line_number), palette.text_muted, Color32::TRANSPARENT)
                        }
                        LineKind::Removed => {
                            (format!("{:5} - {truncated}", line.line_number), palette.error, palette.error)
                        }
                        LineKind::Added => {
                            (format!("{:5} + {truncated}", line.line_number), palette.success, palette.success)
                        }
                        LineKind::Omitted => ("    …".into(), palette.text_muted, Color32::TRANSPARENT),
                    };
                    let row =
                        Rect::from_x_y_ranges(ui.clip_rect().x_range(), ui.cursor().top()..=ui.cursor().top() + height);
                    ui.painter().rect_filled(row, 0, tint.gamma_multiply(0.1));
                    ui.add(egui::Label::new(RichText::new(text).monospace().color(color)).extend());
                }
            },
        );
    }
}
