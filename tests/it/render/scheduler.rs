//! The scheduler against simulated devices.

use glam::UVec2;
use marchpad::gpu::scheduler::FrameCursor;

use super::simulated_device::{Delay, DeviceModel, MIN_SCALE, Simulation, list_device_models};

fn create_settled_simulation(model: DeviceModel) -> Simulation {
    let mut simulation = Simulation::new(model);
    simulation.count_frames_to_settle();
    simulation
}

fn list_undelayed_models() -> impl Iterator<Item = DeviceModel> {
    list_device_models().into_iter().filter(|model| model.delay == Delay::None)
}

#[test]
fn the_scale_settles_within_ten_frames_on_every_device() {
    for model in list_device_models() {
        let frame_count = Simulation::new(model).count_frames_to_settle();
        assert!(frame_count <= 10, "{frame_count} frames on {model:?}");
    }
}

#[test]
fn a_full_frame_takes_at_most_a_quarter_longer_than_one_draw() {
    for model in list_device_models() {
        let ratio = create_settled_simulation(model).measure_tiling_overhead();
        assert!(ratio <= 1.25 + 1e-9, "{ratio} on {model:?}");
    }
}

#[test]
fn a_cheap_shader_keeps_full_scale_under_a_long_round_trip() {
    for model in list_undelayed_models().filter(|model| model.frame_seconds <= 0.001) {
        assert_eq!(create_settled_simulation(model).render_animation_frame().scale, 1.0, "{model:?}");
    }
}

#[test]
fn a_steady_frame_is_one_submission() {
    for model in list_device_models().into_iter().filter(|model| model.frame_seconds <= 0.25) {
        let mut simulation = create_settled_simulation(model);
        let submission_count: u32 = (0..30).map(|_| simulation.render_animation_frame().submission_count).sum();
        // The others are probes of the fixed cost.
        assert!(submission_count <= 32, "{submission_count} submissions for 30 frames on {model:?}");
    }
}

#[test]
fn tiles_fill_the_lanes_and_stay_under_the_watchdog_timeout() {
    for model in list_device_models() {
        let frame = create_settled_simulation(model).render_full_frame();
        assert!(frame.min_tile_pixel_count.is_none_or(|count| count >= model.lane_count), "{frame:?} on {model:?}");
        assert!(frame.max_draw_seconds < 1.5, "{frame:?} on {model:?}");
    }
}

#[test]
fn the_first_frame_of_a_slow_shader_stays_under_the_watchdog_timeout() {
    for model in list_device_models() {
        let frame = Simulation::new(model).render_full_frame();
        assert!(frame.max_draw_seconds < 2.0, "{frame:?} on {model:?}");
    }
}

#[test]
fn tiles_of_a_slow_shader_stay_short_on_a_device_with_few_lanes() {
    let is_responsive = |model: &DeviceModel| model.round_trip_seconds == 0.0002 && model.lane_count == 8;
    for model in list_undelayed_models().filter(is_responsive) {
        let frame = create_settled_simulation(model).render_full_frame();
        assert!(frame.max_draw_seconds < 0.008, "{frame:?} on {model:?}");
    }
}

#[test]
fn the_scale_never_falls_below_the_minimum() {
    for model in list_undelayed_models().filter(|model| model.frame_seconds == 5.0 && model.lane_count == 8) {
        assert_eq!(create_settled_simulation(model).render_animation_frame().scale, MIN_SCALE, "{model:?}");
    }
}

#[test]
fn the_scale_follows_a_change_of_the_scene() {
    let is_scaled = |model: &DeviceModel| model.frame_seconds == 0.045 && model.lane_count <= 3_000;
    for model in list_undelayed_models().filter(is_scaled) {
        for factor in [0.1, 0.6, 1.6, 8.0] {
            let mut simulation = create_settled_simulation(model);
            simulation.model.frame_seconds *= factor;
            let frame_count = simulation.count_frames_to_settle();
            assert!(frame_count <= 15, "{frame_count} frames after {factor}x on {model:?}");
        }
    }
}

#[test]
fn noise_seldom_changes_the_scale() {
    let is_scaled = |model: &DeviceModel| model.frame_seconds == 0.045 && model.round_trip_seconds == 0.0002;
    for model in list_undelayed_models().filter(is_scaled) {
        let mut simulation = Simulation::new(model);
        simulation.noise = 0.1;
        let scales: Vec<_> = (0..330).map(|_| simulation.render_animation_frame().scale).skip(30).collect();
        let change_count = scales.windows(2).filter(|pair| pair[0] != pair[1]).count();
        assert!(change_count <= 15, "{change_count} changes in 300 frames on {model:?}");
    }
}

#[test]
fn submissions_cover_each_pixel_of_each_pass_once_and_in_order() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let sizes: Vec<_> = (0..rng.u32(1..4)).map(|_| UVec2::new(rng.u32(1..200), rng.u32(1..150))).collect();
        let mut coverage: Vec<_> = sizes.iter().map(|size| vec![0; size.element_product() as usize]).collect();
        let (mut cursor, mut last_pass_index) = (FrameCursor::default(), 0);
        while !cursor.is_finished(&sizes) {
            let (pixel_budget, passes) = (1 << rng.u32(0..17), &mut Vec::new());
            (*passes, cursor) = cursor.plan_submission(&sizes, pixel_budget);
            assert!(passes.iter().map(|pass| pass.get_pixel_count()).sum::<u32>() <= pixel_budget.max(64));
            for (pass, tile) in passes.iter().flat_map(|pass| pass.tiles.iter().map(move |tile| (pass, tile))) {
                assert!(std::mem::replace(&mut last_pass_index, pass.pass_index) <= pass.pass_index);
                for index in 0..tile.get_pixel_count() {
                    let pixel = tile.origin + UVec2::new(index % tile.size.x, index / tile.size.x);
                    coverage[pass.pass_index][(pixel.y * sizes[pass.pass_index].x + pixel.x) as usize] += 1;
                }
            }
        }
        assert!(coverage.concat().iter().all(|&count| count == 1), "{sizes:?}");
    }
}
