//! The target image: alone, as a wipe comparison with the learner's image, or as their difference.

use egui::{
    Align2, Color32, ColorImage, CursorIcon, Rect, RichText, Role, Sense, TextureHandle, Ui, WidgetInfo, pos2, vec2,
};

use crate::{
    app::{ComparisonImages, ComparisonMode, CourseCommand, Playground},
    revision::{Revision, Versioned},
    ui::{Panels, ray::paint_caption, show_header, show_right_aligned, theme::Palette},
};

/// The maximum 8-bit channel difference that counts as equal, to allow for differences between drivers.
const DIFFERENCE_TOLERANCE: u8 = 6;
/// Distinct from the colors that the lessons use.
const DIFFERENCE_COLOR: Color32 = Color32::from_rgb(0xff, 0x3d, 0xa6);

#[derive(Default)]
pub(in crate::ui) struct TargetPane {
    /// The wipe line's offset from the center, as a fraction of the width.
    wipe_offset: f32,
    cached_texture: Option<ComparisonTexture>,
}

/// The target and learner images composed into one texture.
struct ComparisonTexture {
    /// The revision of the images, the mode and the wipe offset.
    cache_key: (Revision, ComparisonMode, f32),
    texture: TextureHandle,
    /// The fraction of pixels that differ.
    difference_ratio: Option<f32>,
}

impl Panels {
    pub(super) fn show_target_pane(&mut self, ui: &mut Ui, playground: &Playground) {
        let (palette, target) = (Palette::from_ui(ui), playground.get_course_session().get_target());
        ui.spacing_mut().item_spacing.y = 0.0;
        show_header(ui, palette.panel, |ui| {
            let tabs = [
                (ComparisonMode::Target, tr_static!("Goal", "お手本")),
                (ComparisonMode::Wipe, tr_static!("Wipe", "ワイプ")),
                (ComparisonMode::Difference, tr_static!("Difference", "差分")),
            ];
            ui.spacing_mut().item_spacing.x = 14.0;
            for (mode, title) in tabs {
                let text = RichText::new(title).color(if mode == target.get_comparison_mode() {
                    palette.text_strong
                } else {
                    palette.text_muted
                });
                let tab = ui.add(egui::Button::new(text).frame(false));
                if mode == target.get_comparison_mode() {
                    ui.painter().hline(tab.rect.x_range(), tab.rect.bottom() + 2.0, (2.0, palette.accent));
                }
                tab.clicked().then(|| self.queue_course_command(CourseCommand::SetComparisonMode(mode)));
            }
            let difference_ratio =
                self.lesson_panel.target_pane.cached_texture.as_ref().and_then(|cached| cached.difference_ratio);
            if let Some(percent) = difference_ratio
                .filter(|_| target.get_comparison_mode() == ComparisonMode::Difference)
                .map(|ratio| 100.0 * ratio)
            {
                let text = tr!("{percent:.1}% differs", "{percent:.1}% が違います");
                show_right_aligned(ui, |ui| drop(ui.label(RichText::new(text).small().weak())));
            }
        });
        let (pane_rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, tr_static!("The goal image", "お手本の絵")));
        ui.painter().rect_filled(pane_rect, 0, Color32::BLACK);
        let Some(images) = target.get_images() else { return };
        let size = vec2(images.target.size.x as f32, images.target.size.y as f32);
        let fitted = Rect::from_center_size(pane_rect.center(), size * (pane_rect.size() / size).min_elem());
        // Stretch by a few points, so that rounding does not leave a black border.
        let rect = if (pane_rect.size() - fitted.size()).max_elem() < 8.0 { pane_rect } else { fitted };

        let is_wiping = target.get_comparison_mode() == ComparisonMode::Wipe && images.learner.is_some();
        match response.interact_pointer_pos().filter(|_| is_wiping) {
            Some(position) => {
                self.lesson_panel.target_pane.wipe_offset =
                    ((position.x - rect.center().x) / rect.width().max(1.0)).clamp(-0.5, 0.5)
            }
            None => self.handle_camera_input(ui, &response, playground.get_inputs().view),
        }
        let texture = self.lesson_panel.target_pane.get_or_create_texture(ui, images, target.get_comparison_mode());
        ui.painter().image(texture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        if is_wiping {
            paint_wipe_handle(ui, rect, rect.center().x + self.lesson_panel.target_pane.wipe_offset * rect.width());
            response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        }
    }
}

impl TargetPane {
    fn get_or_create_texture(
        &mut self,
        ui: &Ui,
        images: &Versioned<ComparisonImages>,
        mode: ComparisonMode,
    ) -> egui::TextureId {
        let cache_key = (images.get_revision(), mode, self.wipe_offset);
        if let Some(cached) = self.cached_texture.as_ref().filter(|cached| cached.cache_key == cache_key) {
            return cached.texture.id();
        }
        let (image, difference_ratio) = compose_comparison(images, mode, self.wipe_offset + 0.5);
        // A new texture each time, since the window redraws only where the meshes differ.
        let texture = ui.ctx().load_texture("target", image, Default::default());
        self.cached_texture.insert(ComparisonTexture { cache_key, texture, difference_ratio }).texture.id()
    }
}

/// Returns the composed image and, if there is a learner image, the fraction of pixels that differ.
fn compose_comparison(
    ComparisonImages { target, learner }: &ComparisonImages,
    mode: ComparisonMode,
    wipe_fraction: f32,
) -> (ColorImage, Option<f32>) {
    let (width, mut differing_count) = (target.size.x as usize, 0);
    let to_color32 = |[red, green, blue, _]: [u8; 4]| Color32::from_rgb(red, green, blue);
    let compose_pixel = |(index, (&target, &learner)): (usize, (&[u8; 4], &[u8; 4]))| {
        let distance = (0..3).map(|channel| target[channel].abs_diff(learner[channel])).max().unwrap_or(0);
        differing_count += usize::from(distance > DIFFERENCE_TOLERANCE);
        match mode {
            ComparisonMode::Wipe if ((index % width) as f32) < wipe_fraction * width as f32 => to_color32(learner),
            ComparisonMode::Target | ComparisonMode::Wipe => to_color32(target),
            ComparisonMode::Difference => {
                let dimmed = Color32::from_gray((to_color32(target).intensity() * 110.0) as u8);
                dimmed.lerp_to_gamma(
                    DIFFERENCE_COLOR,
                    if distance > DIFFERENCE_TOLERANCE { (0.3 + f32::from(distance) / 160.0).min(1.0) } else { 0.0 },
                )
            }
        }
    };
    let pixels =
        target.rgba.iter().zip(&learner.as_ref().unwrap_or(target).rgba).enumerate().map(compose_pixel).collect();
    let ratio = learner.as_ref().map(|_| differing_count as f32 / target.rgba.len() as f32);
    (ColorImage::new([width, target.size.y as usize], pixels), ratio)
}

fn paint_wipe_handle(ui: &Ui, rect: Rect, x: f32) {
    let painter = ui.painter().with_clip_rect(rect);
    for stroke in [(4.0, Color32::from_black_alpha(140)), (2.0, Color32::WHITE)] {
        painter.vline(x, rect.y_range(), stroke);
    }
    painter.circle(pos2(x, rect.center().y), 7.0, Color32::WHITE, (1.5, Color32::from_black_alpha(140)));
    for (label, x_offset, anchor) in [
        (tr_static!("yours", "あなた"), -12.0, Align2::RIGHT_TOP),
        (tr_static!("goal", "お手本"), 12.0, Align2::LEFT_TOP),
    ] {
        paint_caption(ui, rect, anchor, pos2(x + x_offset, rect.top() + 8.0), label.into());
    }
}
