//! The colors and sizes of the UI: a dark theme, and a light theme for low-contrast projectors.

use egui::{Color32, Context, FontId, Margin, Stroke, Style, TextStyle, Theme, vec2};

/// The colors of one theme.
pub struct Palette {
    pub panel: Color32,
    pub editor_background: Color32,
    /// The background of buttons, slider rails and text fields.
    pub field: Color32,
    pub hover: Color32,
    pub border: Color32,
    /// The three text colors, in order of increasing contrast.
    pub text_muted: Color32,
    pub text: Color32,
    pub text_strong: Color32,
    pub accent: Color32,
    pub selection: Color32,
    pub error: Color32,
    pub warning: Color32,
    pub success: Color32,
    pub keyword: Color32,
    pub type_name: Color32,
    pub function: Color32,
    pub number: Color32,
    pub comment: Color32,
    pub annotation: Color32,
}

const fn hex_to_color(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const DARK: Palette = Palette {
    panel: hex_to_color(0x101216),
    editor_background: hex_to_color(0x0b0c0f),
    field: hex_to_color(0x22252c),
    hover: hex_to_color(0x30343d),
    border: hex_to_color(0x262930),
    text_muted: hex_to_color(0x8d929c),
    text: hex_to_color(0xcfd2d8),
    text_strong: hex_to_color(0xffffff),
    accent: hex_to_color(0xffa14d),
    selection: hex_to_color(0x34415c),
    error: hex_to_color(0xff7b72),
    warning: hex_to_color(0xe8c35a),
    success: hex_to_color(0x7fd08c),
    keyword: hex_to_color(0xc9a0f5),
    type_name: hex_to_color(0x6fd0c8),
    function: hex_to_color(0x86b7ff),
    number: hex_to_color(0xffb470),
    comment: hex_to_color(0x858c99),
    annotation: hex_to_color(0x9ccc84),
};

const LIGHT: Palette = Palette {
    panel: hex_to_color(0xf2f3f5),
    editor_background: hex_to_color(0xffffff),
    field: hex_to_color(0xdfe1e6),
    hover: hex_to_color(0xcdd0d7),
    border: hex_to_color(0xd3d6dc),
    text_muted: hex_to_color(0x5c616b),
    text: hex_to_color(0x24272d),
    text_strong: hex_to_color(0x000000),
    accent: hex_to_color(0xb85400),
    selection: hex_to_color(0xc3d7fa),
    error: hex_to_color(0xc1221a),
    warning: hex_to_color(0x866000),
    success: hex_to_color(0x1c7431),
    keyword: hex_to_color(0x7a2fc0),
    type_name: hex_to_color(0x00706b),
    function: hex_to_color(0x1852b8),
    number: hex_to_color(0xa84b00),
    comment: hex_to_color(0x626975),
    annotation: hex_to_color(0x33741a),
};

impl Palette {
    /// The palette that a `Ui` is drawn in.
    pub fn from_ui(ui: &egui::Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }
}

/// Sets the fonts, and the style of both themes.
pub fn install_theme(context: &Context) {
    // With an English locale, kanji would fall back to a Chinese font, whose glyph forms are wrong for Japanese.
    #[cfg(not(target_arch = "wasm32"))]
    context.add_font_provider(std::sync::Arc::new(
        egui_system_font_provider::SystemFontProvider::new().with_locale(Some("ja")),
    ));
    // The zoom is a stored preference, so `Action` handles its shortcuts.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.style_mut_of(Theme::Dark, |style| DARK.apply_to_style(style));
    context.style_mut_of(Theme::Light, |style| LIGHT.apply_to_style(style));
}

/// Whether kana and kanji can be drawn. Call it inside a pass.
pub fn has_japanese_font(context: &Context) -> bool {
    context.fonts_mut(|fonts| fonts.has_glyphs(&FontId::default(), "あア語"))
}

impl Palette {
    fn apply_to_style(&self, style: &mut Style) {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(13.0)),
        ]
        .into();
        // Animations cause continuous repaints, which are expensive with software rendering.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        style.spacing.item_spacing = vec2(8.0, 4.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size = vec2(24.0, 20.0);
        style.spacing.slider_rail_height = 4.0;
        style.spacing.menu_margin = Margin::same(6);

        let visuals = &mut style.visuals;
        visuals.text_cursor.blink = false;
        visuals.text_cursor.stroke = Stroke::new(2.0, self.accent);
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (self.panel, self.panel, self.editor_background);
        visuals.window_stroke = Stroke::new(1.0, self.hover);
        visuals.weak_text_color = Some(self.text_muted);
        (visuals.error_fg_color, visuals.warn_fg_color, visuals.hyperlink_color) =
            (self.error, self.warning, self.accent);
        visuals.selection.bg_fill = self.selection;
        visuals.selection.stroke = Stroke::new(1.0, self.text_strong);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;

        let widgets = &mut visuals.widgets;
        for (widget, fill, text) in [
            (&mut widgets.noninteractive, self.panel, self.text),
            (&mut widgets.inactive, self.field, self.text),
            (&mut widgets.hovered, self.hover, self.text_strong),
            (&mut widgets.active, self.hover, self.text_strong),
            (&mut widgets.open, self.field, self.text_strong),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.bg_stroke, widget.corner_radius, widget.expansion) = (Stroke::NONE, 4.into(), 0.0);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, self.border);
        widgets.active.bg_stroke = Stroke::new(1.0, self.accent);
    }
}
