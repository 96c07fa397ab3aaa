//! Renders a lesson's Markdown, with a line height that suits Japanese.

use egui::{Align, Color32, FontId, Frame, Label, Margin, TextFormat, TextStyle, Ui, text::LayoutJob, vec2};

use crate::{
    lesson::prose::{self, Block, Span, SpanStyle},
    ui::{editor, theme::Palette},
};

const LINE_HEIGHT_FACTOR: f32 = 1.5;

fn layout_spans(ui: &Ui, spans: &[Span], color: Color32) -> LayoutJob {
    let (palette, font) = (Palette::from_ui(ui), TextStyle::Body.resolve(ui.style()));
    let line_height = Some((LINE_HEIGHT_FACTOR * font.size).round());
    let plain = TextFormat { line_height, valign: Align::Center, ..TextFormat::simple(font.clone(), color) };
    let mut job = LayoutJob::default();
    for (style, text) in spans {
        let format = match style {
            SpanStyle::Plain => plain.clone(),
            // There is no bold font, so color is used instead.
            SpanStyle::Strong => TextFormat { color: palette.accent, ..plain.clone() },
            SpanStyle::Emphasis => TextFormat { color: palette.text_strong, italics: text.is_ascii(), ..plain.clone() },
            SpanStyle::Code => TextFormat {
                color: palette.function,
                font_id: FontId::monospace(font.size - 1.0),
                // The monospace font has a smaller ascent, so this aligns the baselines.
                line_height: line_height.map(|height| height - 2.0),
                ..plain.clone()
            },
        };
        job.append(text, 0.0, format);
    }
    job
}

pub(super) fn show_blocks(ui: &mut Ui, blocks: &[Block], color: Color32) {
    let palette = Palette::from_ui(ui);
    for block in blocks {
        match block {
            Block::Heading(spans) => {
                ui.add_space(4.0);
                ui.label(egui::RichText::new(prose::to_plain_text(spans)).size(16.0).color(palette.text_strong));
            }
            Block::Paragraph(spans) => drop(ui.add(Label::new(layout_spans(ui, spans, color)).wrap())),
            Block::Code(text) => show_code_block(ui, text),
            Block::ListItem(number, spans) => {
                let marker = number.map_or("•".into(), |number| format!("{number}."));
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    let marker = ui.label(layout_spans(ui, &[(SpanStyle::Plain, marker)], palette.text_muted));
                    ui.add_space((20.0 - marker.rect.width()).max(4.0));
                    ui.add(Label::new(layout_spans(ui, spans, color)).wrap());
                });
                ui.add_space(-ui.spacing().item_spacing.y / 2.0);
            }
        }
    }
}

pub(super) fn show_markdown(ui: &mut Ui, text: &str, color: Color32) {
    show_blocks(ui, &prose::parse_blocks(text), color);
}

/// Shows `text` as selectable, syntax-highlighted code.
pub(super) fn show_code_block(ui: &mut Ui, text: &str) {
    let palette = Palette::from_ui(ui);
    let frame = Frame::new().fill(palette.editor_background).stroke((1.0, palette.border)).corner_radius(4);
    frame.inner_margin(Margin::symmetric(8, 6)).show(ui, |ui| {
        ui.set_min_size(vec2(ui.available_width(), 0.0));
        ui.add(Label::new(editor::layout_code(ui, text)).wrap().selectable(true));
    });
}
