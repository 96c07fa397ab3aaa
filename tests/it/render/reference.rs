//! The lattice and blob scenes, compared with images computed in float64. A reference is gray with alpha, and a pixel
//! may differ by 255 - alpha: little on near shapes, and any amount on silhouettes.

use std::{fs::File, io::BufReader};

use marchpad::storage::builtin;

use crate::{
    program::{compute_match_fraction, get_repository_path},
    test_directory::TestDirectory,
};

#[track_caller]
fn assert_matches_reference(reference: &str, arguments: &str) {
    assert_matches_reference_in(&TestDirectory::new(), reference, arguments);
}

#[track_caller]
pub fn assert_matches_reference_in(directory: &TestDirectory, reference: &str, arguments: &str) {
    let file = File::open(get_repository_path(&format!("tests/reference/{reference}.png"))).unwrap();
    let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    assert_eq!(info.color_type, png::ColorType::GrayscaleAlpha);

    let image = directory.render_image(&format!("{arguments} --size {}x{}", info.width, info.height));
    let compared = bytes.as_chunks().0.iter().zip(&image.rgba).filter(|([_, alpha], _)| *alpha > 0);
    let matches: Vec<_> = compared
        .map(|(&[gray, alpha], actual)| actual[..3].iter().all(|actual| actual.abs_diff(gray) <= 255 - alpha))
        .collect();
    let match_fraction = matches.iter().filter(|is_match| **is_match).count() as f64 / matches.len() as f64;
    assert!(match_fraction >= 0.995, "{match_fraction} of {reference} matches with {arguments}");
}

#[test]
fn classic_matches_with_the_pre_pass_and_without() {
    assert_matches_reference("lattice_t0.3", "classic --time 0.3");
    assert_matches_reference("lattice_t0.3", "classic --time 0.3 --no-accel");
}

#[test]
fn classic_matches_after_ten_hours() {
    assert_matches_reference("lattice_t0.3", "classic --time 36000.3");
}

#[test]
fn classic_matches_in_a_tall_image() {
    assert_matches_reference("lattice_t1_tall", "classic --time 1");
}

#[test]
fn classic_matches_with_other_values_of_each_slider() {
    assert_matches_reference("lattice_t0.3_k40_cube1.3", "classic --time 0.3 --set smin_k=40 --set cube_size=1.3");
    assert_matches_reference("lattice_t0.3_k64", "classic --time 0.3 --set smin_k=64");
    let soft = "--set smin_k=1.5 --set sphere_radius=0.8 --set repeat_period=6 --set camera_speed=-3";
    assert_matches_reference("lattice_t2_soft", &format!("classic --time 2 {soft}"));
}

#[test]
fn blobs_matches_the_reference() {
    assert_matches_reference("blobs_t2", "blobs --time 2");
}

#[test]
fn every_built_in_shader_and_preset_renders_a_distinct_image_without_a_warning() {
    let directory = TestDirectory::new();
    let names: Vec<_> =
        builtin::list_shaders().map(|(name, _)| name).chain(builtin::list_presets().map(|(name, _)| name)).collect();
    assert_eq!(directory.run_marchpad(&format!("check {}", names.join(" "))).assert_exit(0, &[]).stderr, "");
    let images: Vec<_> =
        names.iter().map(|name| directory.render_image(&format!("{name} --size 96x54 --no-accel"))).collect();
    for (index, image) in images.iter().enumerate() {
        for (other, name) in images[..index].iter().zip(&names) {
            assert!(compute_match_fraction(image, other, 8) < 0.6, "{} looks like {name}", names[index]);
        }
    }
}
