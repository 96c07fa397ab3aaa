//! `render --view` and `--samples`.

use marchpad::gpu::xray::XrayView;

use super::{MARCH_FOR_LOOP, SPHERE_SCENE, create_custom_marcher};
use crate::program::{compute_match_fraction, create_pixel_shader, render_source};

#[track_caller]
fn assert_color_near(rgba: [u8; 4], color: [f32; 3]) {
    assert!(
        (0..3).all(|channel| (f32::from(rgba[channel]) - 255.0 * color[channel]).abs() < 2.5),
        "{rgba:?} {color:?}"
    );
}

#[test]
fn the_steps_view_uses_the_legend_colors_and_marks_rays_that_ran_out_of_steps() {
    let legend = XrayView::Steps.get_legend();
    for (color, steps) in &legend.ramp {
        let marcher = format!("for (var i = 1; scene(p) > 0.0 && i < {steps}; i++) {{ p += ray; }}");
        assert_color_near(
            render_source(&create_custom_marcher(SPHERE_SCENE, &marcher), "--size 9x9 --view steps").get_pixel(0, 0),
            *color,
        );
    }
    let ground = render_source(
        &create_custom_marcher("fn scene(p: vec3f) -> f32 { return p.y + 1.0; }", MARCH_FOR_LOOP),
        "--size 101x101 --view steps",
    );
    assert_color_near(ground.get_pixel(50, 51), legend.swatches[0].0);
    assert!(ground.get_pixel(50, 100)[0] > 60 && ground.get_pixel(50, 0)[0] > 60);
}

#[test]
fn normals_and_depth_are_those_of_the_sphere() {
    let [normals, depth] = ["normals", "depth"].map(|view| {
        render_source(&create_custom_marcher(SPHERE_SCENE, MARCH_FOR_LOOP), &format!("--size 101x101 --view {view}"))
    });
    assert_color_near(normals.get_pixel(50, 50), [0.5, 0.5, 0.0]);
    assert!(normals.get_pixel(65, 50)[0] > 200 && normals.get_pixel(50, 35)[1] > 200);
    let legend = XrayView::Depth.get_legend();
    assert_eq!(legend.ramp[1].1, "4");
    assert_color_near(depth.get_pixel(50, 50), legend.ramp[1].0);
    assert_color_near(depth.get_pixel(0, 0), legend.swatches[0].0);
}

#[test]
fn the_slice_shows_inside_and_outside_and_moves() {
    let count_inside_pixels = |plane: &str| {
        let image = render_source(
            &create_custom_marcher(SPHERE_SCENE, MARCH_FOR_LOOP),
            &format!("--size 200x200 --view slice {plane}"),
        );
        image.rgba.iter().filter(|rgba| rgba[0] > rgba[2]).count() as f32
    };
    // A disc of radius r at depth z is 200 r / z pixels in radius, less the outline.
    for (plane, radius) in [("", 40.0), ("--slice z=-0.6", 200.0 * 0.8 / 4.4), ("--slice depth=5.8", 200.0 * 0.6 / 5.8)]
    {
        assert!(((count_inside_pixels(plane) / std::f32::consts::PI).sqrt() - radius + 1.0).abs() < 1.0, "{plane}");
    }
    assert_eq!(count_inside_pixels("--slice depth=7"), 0.0);
}

#[test]
fn a_2d_scene_in_pixel_units_gets_a_slice_and_normals() {
    let text = "fn scene(p: vec2f) -> f32 { return length(p - 50.0) - 30.0; }\n".to_owned()
        + &create_pixel_shader("return vec4f(scene(frag));");
    let [slice, normals] =
        ["slice", "normals"].map(|view| render_source(&text, &format!("--size 100x100 --view {view}")));
    assert!(
        slice.get_pixel(50, 50)[0] > slice.get_pixel(50, 50)[2] && slice.get_pixel(3, 3)[0] < slice.get_pixel(3, 3)[2]
    );
    assert_color_near(slice.get_pixel(79, 50), [1.0; 3]);
    assert!(normals.get_pixel(90, 50)[0] > 250 && normals.get_pixel(50, 10)[1] > 250);
}

#[test]
fn samples_cover_a_pixel_evenly_with_the_pre_pass_or_without() {
    let edge = render_source(
        &create_pixel_shader("return vec4f(f32(frag.x < 1.25), f32(frag.y < 0.75), 1.0, 1.0);"),
        "--size 3x1 --samples 256",
    );
    assert_eq!((edge.get_pixel(0, 0)[0], edge.get_pixel(2, 0)[0]), (255, 0));
    assert_color_near(edge.get_pixel(1, 0), [0.25, 0.75, 1.0]);
    let [with_pre_pass, without_pre_pass] =
        ["", "--no-accel"].map(|flag| render_source(SPHERE_SCENE, &format!("--size 160x90 --samples 8 {flag}")));
    assert!(compute_match_fraction(&with_pre_pass, &without_pre_pass, 8) > 0.995);
}
