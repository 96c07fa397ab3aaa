//! Device loss: rendering resumes automatically, and every worker gets a new device.

use std::{sync::Arc, time::Duration};

use marchpad::{
    app::{Command, CourseCommand, Playground, ThumbnailKey, ViewportPoint, XrayCommand},
    gpu::{Gpu, xray::XrayView},
    lesson::GradeStatus,
};
use pollster::FutureExt;

use super::{INTEGRATOR_SHADER, PlaygroundTestExt, attach_and_start, create_export_command, create_red_shader};
use crate::{lessons::get_solution_source, test_directory::TestDirectory};

fn start_with_gpu(directory: &TestDirectory, text: &str) -> (Playground, Arc<Gpu>) {
    let gpu = Arc::new(Gpu::new_headless().block_on().unwrap());
    let mut playground = attach_and_start(directory, directory.write_file("a.wgsl", text), gpu.clone());
    playground.wait_until("the first frame", |playground| !playground.is_compiling());
    (playground, gpu)
}

fn attach_new_gpu(playground: &mut Playground) -> Arc<Gpu> {
    let gpu = Arc::new(Gpu::new_headless().block_on().unwrap());
    playground.attach_gpu(gpu.clone(), Duration::from_millis(16));
    gpu
}

/// Destroys the devices, and requests a frame so that the render thread notices.
fn lose_device(playground: &mut Playground, gpu: &Gpu) {
    gpu.destroy_devices();
    playground.run_command(Command::Seek(playground.get_inputs().time + 1.0));
    playground.wait_until("the device loss", |playground| !playground.is_gpu_attached());
}

#[test]
fn rendering_resumes_with_the_same_state_after_device_loss() {
    let directory = TestDirectory::in_memory();
    let (mut playground, gpu) = start_with_gpu(&directory, INTEGRATOR_SHADER);
    playground.run_command(Command::Seek(50.0));
    playground.set_param_value("level", 0.4);
    playground.wait_for_red_channel(102);
    lose_device(&mut playground, &gpu);
    playground.set_param_value("level", 0.6);
    attach_new_gpu(&mut playground);
    playground.wait_for_red_channel(153);
    assert!(playground.get_inputs().time > 50.0 && !playground.get_shader().get_diagnostics().has_error());
}

#[test]
fn three_consecutive_device_losses_disable_the_shader_until_an_edit() {
    let directory = TestDirectory::in_memory();
    let (mut playground, _) = start_with_gpu(&directory, INTEGRATOR_SHADER);
    for loss_count in 1..=3 {
        attach_new_gpu(&mut playground);
        playground.detach_gpu();
        assert_eq!(playground.get_viewport().is_program_disabled(), loss_count == 3);
    }
    attach_new_gpu(&mut playground);
    playground.set_param_value("level", 0.6);
    playground.update();
    assert!(!playground.get_viewport().is_frame_pending() && playground.get_next_deadline().is_none());
    assert!(playground.get_shader().get_diagnostics().has_error());
    assert_eq!(playground.get_first_pixel(), Some([51, 0, 0, 255]));
    playground.get_buffer_mut().replace_all(&INTEGRATOR_SHADER.replace("0.0, 1.0", "1.0, 1.0"));
    playground.wait_for_red_channel(153);
}

#[test]
fn a_device_loss_detected_by_two_threads_is_counted_once() {
    let directory = TestDirectory::in_memory();
    let (mut playground, gpu) = start_with_gpu(&directory, INTEGRATOR_SHADER);
    gpu.destroy_devices();
    playground.set_param_value("level", 0.4);
    playground.update();
    playground.detach_gpu();
    attach_new_gpu(&mut playground);
    playground.wait_for_red_channel(102);
    playground.detach_gpu();
    assert!(!playground.get_viewport().is_program_disabled());
}

#[test]
fn grading_resumes_after_device_loss_and_lost_devices_are_released() {
    let directory = TestDirectory::in_memory();
    let (mut playground, gpu) = start_with_gpu(&directory, &create_red_shader(10));
    playground.run_command(Command::Course(CourseCommand::Open(1)));
    playground.wait_until("the starter", |playground| {
        !playground.is_compiling()
            && playground.get_course_session().get_verdict().is_some()
            && playground.get_course_session().get_target().get_images().is_some()
    });
    lose_device(&mut playground, &gpu);
    attach_new_gpu(&mut playground);
    playground.get_buffer_mut().replace_all(&get_solution_source("circle"));
    playground.wait_until(
        "the passing verdict",
        |playground| matches!(playground.get_course_session().get_verdict(), Some(Ok(verdict)) if verdict.status == GradeStatus::Passed),
    );
    // A sibling `Gpu` shares the device count without keeping any device alive.
    let observer = gpu.create_sibling();
    drop(gpu);
    playground.wait_until("the release of the lost devices", |_| observer.count_devices() == 0);
}

#[test]
fn workers_replace_a_lost_device_before_the_render_thread_notices() {
    let directory = TestDirectory::in_memory();
    let (mut playground, gpu) = start_with_gpu(&directory, "fn scene(p: vec2f) -> f32 { return 0.5 + 0.0 * p.x; }");
    let hover_point = |playground: &mut Playground, point| {
        playground.run_command(Command::Xray(XrayCommand::SetHoveredPoint(None)));
        playground.run_command(Command::Xray(XrayCommand::SetHoveredPoint(Some(point))));
        playground.wait_until("the readout", |playground| playground.get_inspector().get_readout().is_some());
    };
    playground.run_command(Command::Xray(XrayCommand::SetView(XrayView::Normals)));
    hover_point(&mut playground, ViewportPoint::CENTER);
    let history = marchpad::storage::History::new(&directory.data_directory);
    let [first, second] = [20, 30]
        .map(|red| ThumbnailKey::Version(history.record_compiled("b.wgsl".as_ref(), &create_red_shader(red)).unwrap()));
    assert_eq!(playground.wait_for_thumbnail(&first), [20, 0, 0, 255]);

    gpu.destroy_devices();
    playground.run_command(Command::RequestThumbnail(second.clone()));
    playground.wait_until("the thumbnail", |playground| playground.get_thumbnails().get(&second).is_some());
    assert_eq!(playground.wait_for_thumbnail(&second), [30, 0, 0, 255]);

    playground.detach_gpu();
    attach_new_gpu(&mut playground);
    hover_point(&mut playground, ViewportPoint::CENTER);
    assert_eq!(playground.get_inspector().get_readout().unwrap().last_step.distance, 0.5);
}

#[test]
fn save_as_and_export_requested_during_device_recovery_complete() {
    let directory = TestDirectory::in_memory();
    let (mut playground, gpu) = start_with_gpu(&directory, &create_red_shader(10));
    lose_device(&mut playground, &gpu);
    playground.run_command(Command::SaveAs(directory.get_path("b.wgsl")));
    assert_eq!(directory.read_file("b.wgsl"), create_red_shader(10));
    playground.run_command(create_export_command(directory.get_path("out.png")));
    attach_new_gpu(&mut playground);
    playground.wait_until("the export", |playground| playground.get_export_progress().is_none());
    assert_eq!(directory.read_png("out.png").get_pixel(0, 0), [10, 0, 0, 255]);
}
