//! The grid of presets.

use egui::{Align2, Rect, RichText, Role, Sense, TextStyle, Ui, WidgetInfo, vec2};

use super::{Panels, keys::PRESET_KEYS, preset_name::PresetNameForm, theme::Palette};
use crate::app::{Command, Playground, PresetId, PresetListItem};

const TILE_WIDTH: f32 = 76.0;
const CAPTION_HEIGHT: f32 = 20.0;

impl Panels {
    pub(super) fn show_preset_grid(&mut self, ui: &mut Ui, playground: &Playground) {
        let (items, gap) = (playground.get_presets().get_items(), ui.spacing().item_spacing.x);
        let column_count = ((ui.available_width() + gap) / (TILE_WIDTH + gap)).floor().max(1.0);
        let width = ((ui.available_width() + gap) / column_count - gap).floor();
        let size = vec2(width, (width * 9.0 / 16.0).round() + CAPTION_HEIGHT);
        let column_count = column_count as usize;
        if items.first().is_some_and(|first| !first.is_applicable) {
            let message = tr_static!(
                "None saved yet. These open other shaders:",
                "まだありません。以下はほかのシェーダー用です:"
            );
            ui.add(egui::Label::new(RichText::new(message).small().weak()).truncate());
        }
        let scroll_area = egui::ScrollArea::vertical().id_salt("presets").auto_shrink(false);
        scroll_area.show_rows(ui, size.y, items.len().div_ceil(column_count), |ui, rows| {
            for row in rows {
                ui.horizontal(|ui| {
                    for (index, item) in items.iter().enumerate().skip(row * column_count).take(column_count) {
                        self.show_preset_tile(ui, size, index, item, playground);
                    }
                });
            }
        });
    }

    fn show_preset_tile(
        &mut self,
        ui: &mut Ui,
        size: egui::Vec2,
        index: usize,
        item: &PresetListItem,
        playground: &Playground,
    ) {
        let (palette, entry) = (Palette::from_ui(ui), &item.entry);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, tr!("Preset {}", "プリセット {}", entry.name)));
        let image_rect = rect.with_max_y(rect.max.y - CAPTION_HEIGHT);
        self.paint_thumbnail(ui, image_rect, &item.thumbnail_key, playground);

        if !item.is_applicable && !response.hovered() {
            ui.painter().rect_filled(image_rect, 4, palette.panel.gamma_multiply(0.55));
        }
        let is_loaded = playground
            .get_presets()
            .get_loaded_preset()
            .is_some_and(|(label, _)| *label == PresetId::from_entry(entry));
        if is_loaded || response.hovered() || response.has_focus() {
            let color = if is_loaded { palette.accent } else { palette.text };
            ui.painter().rect_stroke(image_rect, 4, (1.5, color), egui::StrokeKind::Inside);
        }
        let small_font = TextStyle::Small.resolve(ui.style());
        if entry.preset.is_err() {
            ui.painter().text(
                image_rect.center(),
                Align2::CENTER_CENTER,
                tr_static!("error", "エラー"),
                small_font.clone(),
                palette.error,
            );
        }
        let mut caption = Rect::from_min_max(image_rect.left_bottom() + vec2(1.0, 2.0), rect.max);
        if index < PRESET_KEYS.len() && item.is_applicable {
            caption.min.x =
                ui.painter().text(caption.min, Align2::LEFT_TOP, index + 1, small_font, palette.text_muted).max.x + 4.0;
        }
        let name = egui::WidgetText::from(RichText::new(&entry.name).small());
        let name = name.into_galley(ui, Some(egui::TextWrapMode::Truncate), caption.width(), TextStyle::Small);
        ui.painter().galley(caption.min, name, if is_loaded { palette.text_strong } else { palette.text });

        let response = response.on_hover_ui(|ui| match (&entry.preset, &entry.path) {
            (Ok(preset), _) if let Some(warning) = preset.warnings.first() => {
                drop(ui.colored_label(palette.warning, warning.to_string()))
            }
            (Err(error), _) => drop(ui.colored_label(palette.error, error.to_string())),
            (_, Some(path)) => drop(ui.label(tr!(
                "{}\nRight-click to rename or delete",
                "{}\n右クリックで名前の変更や削除ができます",
                path.display()
            ))),
            (_, None) => drop(ui.label(tr!("{} (built in)", "{}（内蔵）", entry.name))),
        });
        if response.clicked() {
            self.queue_command(Command::LoadPreset(index));
        }
        response.context_menu(|ui| {
            ui.button(tr_static!("Load", "読み込む")).clicked().then(|| self.queue_command(Command::LoadPreset(index)));
            ui.add_enabled(
                item.is_applicable,
                egui::Button::new(tr_static!("Apply values, keep the time", "時刻はそのままで値を適用")),
            )
            .clicked()
            .then(|| self.queue_command(Command::ApplyPresetValues(index)));
            if let Some(path) = &entry.path {
                ui.separator();
                ui.button(tr_static!("Rename…", "名前を変更…"))
                    .clicked()
                    .then(|| self.preset_name_form = Some(PresetNameForm::for_rename(path, &entry.name)));
                ui.button(tr_static!("Delete", "削除"))
                    .clicked()
                    .then(|| self.queue_command(Command::DeletePreset(path.clone())));
            }
        });
    }
}
