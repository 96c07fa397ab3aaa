//! Colors, text layout, popups and panels of the editor.

use egui::{
    Align, Align2, Area, Color32, FontId, Frame, Galley, Id, Margin, Order, Pos2, Rect, Response, Sense, Stroke,
    TextFormat, TextStyle, Ui, WidgetInfo, text::LayoutJob, vec2,
};

use crate::{
    shader::{
        Severity,
        analysis::{Outline, Symbol, SymbolOrigin, TokenRole},
        glsl,
    },
    ui::theme::Palette,
};

/// The maximum displayed message length in bytes. A compiler may quote a line of any length.
const MAX_MESSAGE_LENGTH: usize = 1200;

pub(super) fn get_role_color(role: TokenRole, palette: &Palette) -> Color32 {
    match role {
        TokenRole::Name => palette.text,
        TokenRole::Keyword => palette.keyword,
        TokenRole::Type => palette.type_name,
        TokenRole::Function => palette.function,
        TokenRole::Number => palette.number,
        TokenRole::Symbol => palette.text_muted.lerp_to_gamma(palette.text, 0.45),
        TokenRole::Comment => palette.comment,
        TokenRole::Annotation => palette.annotation,
        TokenRole::Invalid => palette.error,
    }
}

pub(super) fn get_severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => tr_static!("Error", "エラー"),
        Severity::Warning => tr_static!("Warning", "警告"),
    }
}

pub(super) fn get_severity_color(severity: Severity, palette: &Palette) -> Color32 {
    match severity {
        Severity::Error => palette.error,
        Severity::Warning => palette.warning,
    }
}

/// A disc for an error and a triangle for a warning, so that color is not the only difference.
pub(super) fn create_severity_marker(severity: Severity, center: Pos2, radius: f32, palette: &Palette) -> egui::Shape {
    let color = get_severity_color(severity, palette);
    match severity {
        Severity::Error => egui::Shape::circle_filled(center, radius, color),
        Severity::Warning => {
            let corners = [vec2(0.0, -1.1), vec2(1.2, 1.0), vec2(-1.2, 1.0)].map(|corner| center + corner * radius);
            egui::Shape::convex_polygon(corners.to_vec(), color, Stroke::NONE)
        }
    }
}

/// The distance from the top of `galley` to the baseline of its first row.
pub(super) fn get_baseline(galley: &Galley) -> f32 {
    galley.rows.first().and_then(|row| Some(row.pos.y + row.glyphs.first()?.pos.y)).unwrap_or(0.0)
}

/// The monospace font, sized to match body text.
pub(super) fn get_code_font(ui: &Ui) -> FontId {
    FontId::monospace((TextStyle::Body.resolve(ui.style()).size * 0.94).round())
}

/// Lays out a short code snippet with syntax highlighting.
pub(in crate::ui) fn layout_code(ui: &Ui, text: &str) -> LayoutJob {
    // No WGSL snippet starts with one of these words.
    let first_word = text.trim_start_matches("const ").split(' ').next().unwrap_or_default();
    let is_glsl =
        text.contains(' ') && (glsl::is_type(first_word) || matches!(first_word, "void" | "uniform" | "#define"));
    let outline = if is_glsl { Outline::from_glsl(text) } else { Outline::new(text) };
    let (palette, font) = (Palette::from_ui(ui), get_code_font(ui));
    let mut job = LayoutJob::default();
    for (span, role) in outline.classify_tokens(0..text.len()) {
        job.append(&text[job.text.len()..span.start], 0.0, TextFormat::simple(font.clone(), palette.text));
        job.append(&text[span], 0.0, TextFormat::simple(font.clone(), get_role_color(role, palette)));
    }
    job.sections.retain(|section| !section.byte_range.is_empty());
    job
}

/// Lays out a message in which backticks delimit code.
pub(in crate::ui) fn layout_message(ui: &Ui, text: &str, color: Color32) -> LayoutJob {
    let palette = Palette::from_ui(ui);
    let plain = TextFormat { valign: Align::Center, ..TextFormat::simple(TextStyle::Body.resolve(ui.style()), color) };
    let code = TextFormat { font_id: get_code_font(ui), background: palette.text.gamma_multiply(0.1), ..plain.clone() };
    let truncated = &text[..text.floor_char_boundary(MAX_MESSAGE_LENGTH)];
    let mut job = LayoutJob::default();
    for (segment, format) in
        truncated.split('`').zip([&plain, &code].into_iter().cycle()).filter(|(segment, _)| !segment.is_empty())
    {
        job.append(segment, 0.0, format.clone());
    }
    if truncated.len() < text.len() {
        job.append("…", 0.0, plain);
    }
    job
}

/// Shows the signature of `symbol` with parameter `argument_index` underlined, then its documentation.
pub(super) fn show_symbol_description(ui: &mut Ui, symbol: &Symbol, argument_index: Option<usize>) {
    let palette = Palette::from_ui(ui);
    let mut signature = layout_code(ui, &symbol.signature);
    if let Some(parameter) =
        argument_index.and_then(|argument_index| symbol.list_parameter_spans().into_iter().nth(argument_index))
    {
        let plain = std::mem::take(&mut signature);
        for (offset, character) in plain.text.char_indices() {
            let mut format = plain.format_at_byte(egui::text::ByteIndex(offset)).clone();
            if parameter.contains(&offset) {
                (format.color, format.underline) = (palette.text_strong, Stroke::new(1.5, palette.accent));
            }
            signature.append(character.encode_utf8(&mut [0; 4]), 0.0, format);
        }
    }
    ui.label(signature);
    if !symbol.doc.is_empty() {
        ui.label(layout_message(ui, &symbol.doc, palette.text));
    }
}

/// A short label for the origin of `symbol`.
pub(super) fn get_origin_label(symbol: &Symbol) -> &'static str {
    match symbol.origin {
        SymbolOrigin::Builtin if symbol.kind == crate::shader::analysis::SymbolKind::Annotation => "marchpad",
        SymbolOrigin::Builtin => tr_static!("built in", "組み込み"),
        SymbolOrigin::Library(..) => tr_static!("library", "ライブラリ"),
        SymbolOrigin::File(_) => tr_static!("this file", "このファイル"),
    }
}

/// The side of a line on which a popup opens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PopupSide {
    Above,
    Below,
}

impl PopupSide {
    /// Returns the opposite side if a popup of `height` does not fit on this one and that side has more space.
    pub fn flip_to_fit(self, ui: &Ui, anchor: Rect, height: f32) -> Self {
        let screen = ui.ctx().content_rect();
        let (above, below) = (anchor.top() - screen.top(), screen.bottom() - anchor.bottom());
        match self {
            Self::Above if above < height && below > above => Self::Below,
            Self::Below if below < height && above > below => Self::Above,
            _ => self,
        }
    }
}

/// Shows a popup next to `anchor`. Unless `is_interactive`, clicks pass through to the code.
pub(super) fn show_popup(
    ui: &Ui,
    id: Id,
    anchor: Rect,
    side: PopupSide,
    is_interactive: bool,
    add_contents: impl FnOnce(&mut Ui),
) -> Response {
    let palette = Palette::from_ui(ui);
    let (pivot, corner) = match side {
        PopupSide::Above => (Align2::LEFT_BOTTOM, anchor.left_top() + vec2(-9.0, -2.0)),
        PopupSide::Below => (Align2::LEFT_TOP, anchor.left_bottom() + vec2(-9.0, 2.0)),
    };
    let frame = Frame::new()
        .fill(palette.panel.lerp_to_gamma(palette.field, 0.4))
        .stroke(Stroke::new(1.0, palette.hover))
        .corner_radius(6)
        .inner_margin(8);
    let order = if is_interactive { Order::Foreground } else { Order::Tooltip };
    let area = Area::new(id).order(order).interactable(is_interactive).pivot(pivot).fixed_pos(corner).fade_in(false);
    let output = area.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.style_mut().interaction.selectable_labels = false;
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.set_max_width(get_popup_width(ui));
            add_contents(ui);
        });
    });
    output.response
}

pub(super) fn get_popup_width(ui: &Ui) -> f32 {
    (get_code_font(ui).size * 36.0).min(ui.ctx().content_rect().width() - 24.0).max(1.0)
}

/// Shows a panel at the bottom of the editor. It shortens the text area without moving the text.
pub(super) fn show_bottom_panel(ui: &mut Ui, name: &str, add_contents: impl FnOnce(&mut Ui)) -> Rect {
    let frame = Frame::new().fill(Palette::from_ui(ui).panel).inner_margin(Margin::symmetric(12, 8));
    let panel = egui::Panel::bottom(ui.scope_id().with(name)).resizable(false).min_size(0.0).frame(frame);
    let height_id = ui.scope_id().with((name, "height"));
    let rect = panel.show(ui, add_contents).response.rect;
    // egui positions a panel by its previous height, so the pass is repeated when the height changes.
    let old_height =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<f32>(height_id), rect.height()));
    if (old_height - rect.height()).abs() > 0.5 {
        ui.ctx().request_discard("a panel of the editor changed its height");
        ui.ctx().request_repaint();
    }
    rect
}

/// Vector icons, which do not depend on the font.
#[derive(Clone, Copy)]
pub(super) enum Icon {
    Up,
    Down,
    Close,
}

pub(super) fn show_close_button(ui: &mut Ui) -> bool {
    show_icon_button(ui, Icon::Close, tr_static!("Close", "閉じる")).clicked()
}

pub(super) fn show_icon_button(ui: &mut Ui, icon: Icon, label: &str) -> Response {
    let palette = Palette::from_ui(ui);
    let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(ui.spacing().interact_size.y), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, label));
    let is_highlighted = response.hovered() || response.has_focus();
    if is_highlighted {
        ui.painter().rect_filled(rect, 4.0, palette.hover);
    }
    let strokes: &[&[(f32, f32)]] = match icon {
        Icon::Up => &[&[(-4.5, 2.5), (0.0, -2.5), (4.5, 2.5)]],
        Icon::Down => &[&[(-4.5, -2.5), (0.0, 2.5), (4.5, -2.5)]],
        Icon::Close => &[&[(-4.0, -4.0), (4.0, 4.0)], &[(-4.0, 4.0), (4.0, -4.0)]],
    };
    for points in strokes {
        let points = points.iter().map(|&(x, y)| rect.center() + vec2(x, y)).collect();
        ui.painter()
            .line(points, Stroke::new(1.5, if is_highlighted { palette.text_strong } else { palette.text_muted }));
    }
    response.on_hover_text(label)
}
