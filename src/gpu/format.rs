//! Formats distances and points for messages and labels.

use glam::Vec3;

use crate::shader::SceneDimension;

/// Formats `number` with about three significant digits.
pub fn format_number(number: f32) -> String {
    let decimals =
        if number == 0.0 || !number.is_finite() { 0 } else { (2 - number.abs().log10().floor() as i32).clamp(0, 6) };
    format!("{number:.0$}", decimals as usize)
}

/// Formats `point` for display, as `(1.50, 0.00, -2.25)`.
pub fn format_point(point: Vec3, dimension: SceneDimension) -> String {
    let coordinates = &point.to_array()[..if dimension == SceneDimension::D2 { 2 } else { 3 }];
    // Adding zero turns -0 into 0.
    let components: Vec<_> = coordinates.iter().map(|x| format!("{:.2}", (x * 100.0).round() / 100.0 + 0.0)).collect();
    format!("({})", components.join(", "))
}
