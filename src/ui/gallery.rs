//! The grid of built-in shaders.

use egui::{RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::{Panels, show_right_aligned, theme::Palette};
use crate::{
    app::{Command, Playground, ThumbnailKey},
    storage::builtin,
};

const TILE_SIZE: egui::Vec2 = vec2(224.0, 126.0);
const TILE_GAP: f32 = 12.0;

impl Panels {
    pub(super) fn show_gallery(&mut self, context: &egui::Context, playground: &Playground) {
        if !self.shows_gallery {
            return;
        }
        let available_size = context.content_rect().size() - vec2(64.0, 112.0);
        let column_count = ((available_size.x + TILE_GAP) / (TILE_SIZE.x + TILE_GAP)).clamp(1.0, 4.0).floor();
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
        let modal = egui::Modal::new(egui::Id::unique("gallery")).frame(frame).show(context, |ui| {
            ui.set_width(column_count * (TILE_SIZE.x + TILE_GAP) - TILE_GAP);
            ui.horizontal(|ui| {
                ui.heading(RichText::new(tr_static!("Gallery", "ギャラリー")).strong());
                ui.weak(tr_static!("Each opens as your own copy.", "自分用のコピーとして開きます。"));
                show_right_aligned(ui, |ui| {
                    if ui.button(tr_static!("Close", "閉じる")).clicked() {
                        ui.close();
                    }
                });
            });
            ui.spacing_mut().item_spacing = vec2(TILE_GAP, TILE_GAP);
            let shaders: Vec<_> = builtin::list_gallery_shaders().collect();
            egui::ScrollArea::vertical().max_height(available_size.y).min_scrolled_height(available_size.y).show(
                ui,
                |ui| {
                    for row in shaders.chunks(column_count as usize) {
                        ui.horizontal(|ui| {
                            row.iter().for_each(|(name, text)| self.show_gallery_tile(ui, name, text, playground))
                        });
                    }
                },
            );
        });
        self.shows_gallery = !modal.should_close();
    }

    fn show_gallery_tile(&mut self, ui: &mut Ui, name: &'static str, text: &str, playground: &Playground) {
        let palette = Palette::from_ui(ui);
        let (rect, response) = ui.allocate_exact_size(TILE_SIZE + vec2(0.0, 22.0), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
        let image_rect = egui::Rect::from_min_size(rect.min, TILE_SIZE);
        self.paint_thumbnail(ui, image_rect, &ThumbnailKey::Builtin(name), playground);
        if response.hovered() || response.has_focus() {
            ui.painter().rect_stroke(image_rect, 4, (2.0, palette.accent), egui::StrokeKind::Inside);
        }
        let font = egui::TextStyle::Body.resolve(ui.style());
        ui.painter().text(rect.left_bottom(), egui::Align2::LEFT_BOTTOM, name, font, palette.text);
        let description = text.lines().next().unwrap_or_default().trim_start_matches(['/', ' ']);
        if response.on_hover_text(description).clicked() {
            self.queue_command(Command::Open(format!("builtin:{name}").into()));
            ui.close();
        }
    }
}
