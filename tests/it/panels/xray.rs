//! X-ray views, the traced ray, the readout, the field check and the gallery.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use marchpad::gpu::xray::{Axis, XrayView};

use super::PanelsHarness;
use crate::{
    app::{INTEGRATOR_SHADER, PlaygroundTestExt},
    test_directory::TestDirectory,
};

const SPHERE_SHADER: &str =
    "const radius = 1.0; // @slider 0..9\nfn scene(p: vec3f) -> f32 { return length(p) - radius; }\n";

impl PanelsHarness {
    fn get_center_color(&self) -> Option<[u8; 4]> {
        self.get_playground().get_pixels().map(|pixels| pixels.get_pixel(pixels.size.x / 2, pixels.size.y / 2))
    }
}

#[test]
fn each_view_has_a_key_and_a_legend_and_the_slice_moves() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SPHERE_SHADER);
    for (key, view, legend) in [
        (Key::T, XrayView::Steps, "out of steps"),
        (Key::N, XrayView::Normals, "+x"),
        (Key::E, XrayView::Depth, "from the camera"),
        (Key::Y, XrayView::Slice, "outside"),
    ] {
        assert_eq!(
            panels.press_key(Modifiers::NONE, key).wait_for_label(legend).get_playground().get_inspector().get_view(),
            view
        );
    }
    panels.wait_until_harness(|panels| {
        panels.get_center_color().is_some_and(|[red, green, blue, _]| red > green && red / 2 > blue)
    });
    panels.click_label("y").click_label("Slice offset").type_and_enter("-3");
    assert_eq!(
        (
            panels.get_playground().get_inspector().get_slice_plane().axis,
            panels.get_playground().get_inspector().get_slice_plane().offset
        ),
        (Axis::Y, -3.0)
    );
    panels.wait_until_harness(|panels| panels.get_center_color().is_some_and(|[red, _, blue, _]| blue > red));
    panels.click_label("Shaded").wait_until_harness(|panels| !panels.has_label("outside"));
}

#[test]
fn no_legend_is_shown_over_a_stale_shaded_frame() {
    let directory = TestDirectory::in_memory();
    let mut panels =
        PanelsHarness::from_text(&directory, &SPHERE_SHADER.replace("{ return", "{ while radius > 2.0 {} return"));
    panels
        .click_label("radius value")
        .type_and_enter("3")
        .wait_until(|playground| playground.get_error_line() == Some(2));
    assert!(!panels.press_key(Modifiers::NONE, Key::T).has_label("out of steps"));
    panels.click_label("Reset radius").wait_for_label("out of steps");
}

#[test]
fn a_clicked_ray_is_listed_and_explained_and_follows_sliders_and_edits() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SPHERE_SHADER);
    panels.harness.get_by_role_and_label(egui::Role::Image, "Image").click();
    panels.wait_for_label("Hit: after 2 steps the ray is 4.00 along");
    assert!(panels.click_label("1 (0.00, 1.40, -4.80) 0 4.00").has_label("Step 1 of 2"));
    let ray = panels.get_playground().get_inspector().get_ray().cloned().unwrap();
    let (pixels, projected_hit) = (&ray.diagram.pixels, ray.diagram.project_point(ray.trace.last_step.position));
    let get_pixel_near_hit = |offset: f32| {
        pixels.get_pixel(((projected_hit.x + offset + 0.5) * pixels.size.x as f32) as u32, pixels.size.y / 2)
    };
    assert!(
        get_pixel_near_hit(-0.03)[0] < get_pixel_near_hit(-0.03)[2]
            && get_pixel_near_hit(0.03)[0] > get_pixel_near_hit(0.03)[2]
    );

    panels.click_label("radius value").type_and_enter("8").wait_for_label("Started inside");
    panels
        .harness
        .state_mut()
        .playground
        .get_buffer_mut()
        .replace_all(&SPHERE_SHADER.replace("length(p)", "length(p + 90.0)"));
    assert!(!panels.wait_for_label("Escaped").click_label("Close").has_label("Ray diagram"));
}

#[test]
fn the_pointer_reads_a_pixel_only_while_xray_is_on() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SPHERE_SHADER);
    panels.harness.event(Event::PointerMoved(panels.harness.state().panels.get_viewport_rect().center()));
    assert_eq!(panels.run_frames().get_playground().get_inspector().get_hovered_point(), None);
    panels.press_key(Modifiers::NONE, Key::N).wait_for_label("(0.00, 0.28, -0.96)");
    assert!(panels.has_label("4.00") && panels.has_label("normal"));
    panels.press_key(Modifiers::NONE, Key::Y);
    panels.wait_until(|playground| {
        playground.get_inspector().get_readout().is_some_and(|trace| trace.last_step.distance < -0.98)
    });
}

#[test]
fn the_field_check_reruns_when_a_slider_changes() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, SPHERE_SHADER);
    panels.click_label("radius value").type_and_enter("8").wait_for_label("the camera is inside a shape");
    panels
        .click_label("Reset radius")
        .wait_until(|playground| playground.get_shader().get_diagnostics().list.is_empty());
}

#[test]
fn xray_is_unavailable_without_a_scene_and_the_gallery_opens_a_shader() {
    let directory = TestDirectory::in_memory();
    let mut panels = PanelsHarness::from_text(&directory, INTEGRATOR_SHADER);
    assert_eq!(panels.press_key(Modifiers::NONE, Key::T).get_playground().get_inspector().get_view(), XrayView::Shaded);
    panels.press_key(Modifiers::COMMAND | Modifiers::SHIFT, Key::O).click_label("doughnut");
    assert_eq!(panels.get_playground().get_shader().get_path(), directory.data_directory.get_builtin_path("doughnut"));
}
