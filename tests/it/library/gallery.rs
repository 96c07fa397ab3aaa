//! The gallery's shaders are short, documented, and have valid distance fields.

use marchpad::storage::builtin;

use super::case::{Sample, sample_expressions};

fn list_model_shaders() -> Vec<(&'static str, String)> {
    builtin::list_gallery_shaders().filter(|(name, _)| !matches!(*name, "lattice" | "blobs")).collect()
}

#[test]
fn each_shader_fits_on_a_screen_and_has_a_description_and_sliders() {
    assert!(list_model_shaders().len() >= 8);
    for (name, text) in list_model_shaders() {
        let lines: Vec<_> = text.lines().collect();
        assert!(lines.len() < 45 && lines.iter().all(|line| line.len() < 72), "{name} is too large");
        assert!(lines[0].starts_with("// ") && lines[1].is_empty() && text.contains("@slider"), "{name}");
        assert_eq!(builtin::find_shader(name), Some(text));
    }
}

#[test]
fn no_field_is_steeper_than_one() {
    for (name, text) in list_model_shaders().into_iter().filter(|(_, text)| text.contains("fn scene")) {
        // Close to the origin, and out to 32 away.
        for Sample { point: p, value, slope } in
            sample_expressions(&text, &["scene(odd * p) / odd"], &["1.0", "4.0", "16.0"]).remove(0)
        {
            assert!(value.is_finite() && slope < 1.01, "{name} is {value} with slope {slope} along {p}");
        }
    }
}
