//! The sliders, colors and toggles that the shader declares.

use std::ops::RangeInclusive;

use egui::{DragValue, Response, RichText, Slider, SliderClamping, Ui};

use super::{Action, Panels, set_accessible_name, show_right_aligned, theme::Palette, to_half_width};
use crate::{
    app::{Command, Playground},
    shader::{Control, Scalar, Value, Widget},
};

impl Panels {
    pub(super) fn show_slider_panel(&mut self, ui: &mut Ui, playground: &Playground) {
        let palette = Palette::from_ui(ui);
        super::show_header(ui, palette.panel, |ui| {
            ui.label(RichText::new(tr_static!("Sliders", "スライダー")).color(palette.text_strong));
            if playground.get_shader().has_modified_values() {
                show_right_aligned(ui, |ui| {
                    self.show_action_button(
                        ui,
                        Action::WriteValuesToSource.get_label(),
                        Action::WriteValuesToSource,
                        playground,
                    );
                    self.show_action_button(ui, tr_static!("Reset all", "リセット"), Action::ResetValues, playground);
                });
            }
        });
        let controls = get_controls(playground);
        let columns = split_into_columns(controls, ui.available_width());
        egui::ScrollArea::vertical().id_salt("sliders").min_scrolled_height(0.0).auto_shrink(false).show(ui, |ui| {
            egui::Frame::new().inner_margin(egui::Margin::symmetric(12, 0)).show(ui, |ui| {
                if playground.get_shader().get_program().is_none()
                    && playground.get_shader().get_diagnostics().has_error()
                {
                    ui.weak(tr_static!(
                        "Sliders appear once the error is fixed.",
                        "エラーを直すと、スライダーが表示されます。"
                    ));
                } else if let Some(program) = playground.get_shader().get_program().filter(|_| controls.is_empty()) {
                    ui.weak(tr_static!(
                        "A comment makes a constant a slider:",
                        "コメントで定数をスライダーにできます:"
                    ));
                    let example = if program.is_glsl() {
                        "const float r = 1.0; // @slider 0..2"
                    } else {
                        "const r = 1.0; // @slider 0..2"
                    };
                    ui.label(RichText::new(example).monospace().size(11.5));
                }
                ui.spacing_mut().item_spacing.x = 20.0;
                ui.columns(columns.len(), |uis| {
                    for (ui, controls) in uis.iter_mut().zip(columns) {
                        ui.spacing_mut().item_spacing.x = 8.0;
                        controls.iter().for_each(|control| self.show_control_row(ui, control, playground));
                    }
                });
            });
        });
    }

    fn show_control_row(&mut self, ui: &mut Ui, control: &Control, playground: &Playground) {
        let old = playground.get_shader().get_value(control);
        let background = ui.painter().add(egui::Shape::Noop);
        let show_row =
            |ui: &mut Ui| self.show_control(ui, control, old, playground.get_shader().is_value_modified(&control.name));
        let egui::InnerResponse { inner: new, response } = ui.push_id(&control.name, show_row);
        self.control_highlight.paint(ui, &control.name, response.rect, background);
        if new != *old {
            self.queue_command(Command::SetValue(control.name.clone(), new));
        }
    }

    /// Shows one control and returns its new value.
    fn show_control(&mut self, ui: &mut Ui, control: &Control, value: &Value, is_modified: bool) -> Value {
        let (palette, name) = (Palette::from_ui(ui), control.name.as_str());
        let mut components = value.get_components().to_vec();
        let (is_integer, is_scalar) = (control.get_type().scalar != Scalar::F32, components.len() == 1);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            show_right_aligned(ui, |ui| {
                match &control.widget {
                    Widget::Slider { range, .. } if is_scalar => {
                        show_number_field(ui, name, &mut components[0], range, is_integer)
                    }
                    Widget::Slider { .. } => {}
                    Widget::Color => show_color_button(ui, name, &mut components),
                    Widget::Toggle => {
                        let mut is_on = components[0] != 0.0;
                        set_accessible_name(ui.checkbox(&mut is_on, ""), name);
                        components[0] = is_on.into();
                    }
                }
                if is_modified {
                    let reset = ui
                        .add(egui::Button::new(RichText::new(tr_static!("reset", "戻す")).small().weak()).frame(false));
                    if set_accessible_name(reset, &tr!("Reset {name}", "{name} をリセット"))
                        .on_hover_text(tr_static!("Back to the value in the source", "ソースに書かれた値に戻します"))
                        .clicked()
                    {
                        self.queue_command(Command::ResetValue(name.into()));
                    }
                }
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    let text = RichText::new(name).color(if is_modified { palette.accent } else { palette.text });
                    let label = ui.add(egui::Label::new(text).truncate());
                    if !control.tooltip.is_empty() {
                        label.on_hover_text(&control.tooltip);
                    }
                });
            });
        });
        if let Widget::Slider { range, logarithmic } = &control.widget {
            for (value, axis) in components.iter_mut().zip(["x", "y", "z", "w"]) {
                let name = if is_scalar { name.into() } else { format!("{name}.{axis}") };
                ui.horizontal(|ui| {
                    ui.spacing_mut().slider_width =
                        ui.available_width() - if is_scalar { 0.0 } else { NUMBER_WIDTH + 8.0 };
                    let slider = Slider::new(value, range.clone()).logarithmic(*logarithmic);
                    let response = show_slider(ui, &name, if is_integer { slider.integer() } else { slider });
                    if !control.tooltip.is_empty() && !response.dragged() {
                        response.on_hover_text(&control.tooltip);
                    }
                    if !is_scalar {
                        show_number_field(ui, &name, value, range, is_integer);
                    }
                });
            }
        }
        ui.add_space(2.0);
        if control.widget == Widget::Toggle {
            Value::Bool(components[0] != 0.0)
        } else {
            Value::from_components(&components)
        }
    }
}

fn get_controls(playground: &Playground) -> &[Control] {
    playground.get_shader().get_program().map_or(&[], |program| program.get_controls())
}

/// Estimates the height in points of the controls in a panel of `width`.
pub(super) fn estimate_panel_height(playground: &Playground, width: f32) -> f32 {
    split_into_columns(get_controls(playground), width).into_iter().map(estimate_column_height).fold(0.0, f32::max)
}

/// Splits `controls` into two columns of similar height if `width` allows, or else returns one column.
fn split_into_columns(controls: &[Control], width: f32) -> Vec<&[Control]> {
    let splits = (1..controls.len()).filter(|_| width >= 480.0).map(|count| controls.split_at(count));
    let best_split = splits
        .min_by_key(|(left, right)| (estimate_column_height(left).max(estimate_column_height(right) + 1.0)) as u32);
    best_split.map_or(vec![controls], |(left, right)| vec![left, right])
}

/// Estimates the height in points of `controls` in one column.
fn estimate_column_height(controls: &[Control]) -> f32 {
    let count_sliders =
        |control: &Control| if let Widget::Slider { .. } = control.widget { control.get_type().len } else { 0 };
    controls.iter().map(|control| 24.0 + 20.0 * count_sliders(control) as f32).sum()
}

const NUMBER_WIDTH: f32 = 56.0;

/// Shows a slider without a value label. An out-of-range value is clamped only when the slider is moved.
pub(super) fn show_slider(ui: &mut Ui, name: &str, slider: Slider) -> Response {
    let palette = Palette::from_ui(ui);
    let scope = ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 14.0;
        ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
        let visuals = ui.visuals_mut();
        visuals.selection.bg_fill = palette.accent;
        ui.add(slider.show_value(false).clamping(SliderClamping::Edits))
    });
    set_accessible_name(scope.inner, name)
}

/// Shows an unbounded numeric field. `range` only sets the drag speed.
fn show_number_field(ui: &mut Ui, name: &str, value: &mut f64, range: &RangeInclusive<f64>, is_integer: bool) {
    ui.style_mut().drag_value_text_style = egui::TextStyle::Monospace;
    ui.spacing_mut().button_padding = egui::vec2(4.0, 1.0);
    let speed = (range.end() - range.start()) / 300.0;
    let field = DragValue::new(value)
        .speed(speed)
        .update_while_editing(false)
        .custom_formatter(|number, _| format_number(number))
        .custom_parser(parse_number);
    let response = ui.add_sized([NUMBER_WIDTH, 18.0], if is_integer { field.max_decimals(0) } else { field });
    if set_accessible_name(response, &tr!("{name} value", "{name} の値")).changed() && is_integer {
        *value = value.round();
    }
}

/// Parses a finite number. Accepts a decimal comma and the full-width characters of a Japanese IME.
fn parse_number(text: &str) -> Option<f64> {
    let normalize_char = |c| match c {
        ',' | '，' | '。' => '.',
        '−' | 'ー' => '-',
        _ => to_half_width(c),
    };
    text.trim().chars().map(normalize_char).collect::<String>().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Formats `number` with at most five significant digits and no trailing zeros.
fn format_number(number: f64) -> String {
    format!("{number:.4e}").parse::<f64>().unwrap_or(number).to_string()
}

/// `components` are display values in 0..1, so no gamma conversion is applied.
fn show_color_button(ui: &mut Ui, name: &str, components: &mut [f64]) {
    let get_channel_byte = |index: usize| components.get(index).map_or(255, |number| (number * 255.0).round() as u8);
    let old = [0, 1, 2, 3].map(get_channel_byte);
    let mut new = old;
    ui.spacing_mut().interact_size = egui::vec2(NUMBER_WIDTH, 18.0);
    let response = match new.first_chunk_mut() {
        Some(rgb) if components.len() == 3 => ui.color_edit_button_srgb(rgb),
        _ => ui.color_edit_button_srgba_unmultiplied(&mut new),
    };
    if set_accessible_name(response, name).changed() {
        let changed = components.iter_mut().zip(new.into_iter().zip(old)).filter(|(_, (new, old))| new != old);
        changed.for_each(|(number, (new, _))| *number = (f64::from(new) / 0.255).round() / 1000.0);
    }
}
