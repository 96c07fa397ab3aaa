//! The log records of the GPU layer, and the `RUST_LOG` variable that enables them.

use std::{
    cell::RefCell,
    process::Command,
    sync::{Arc, Once},
    thread,
};

use glam::UVec2;
use marchpad::{
    gpu::{BuildGuard, BuildMonitor, Gpu, OffscreenRenderer, RenderJob, RenderMode},
    platform::NativeRuntime,
    shader::{self, FrameInputs},
};
use pollster::FutureExt;

/// Its slope is 3, so the pre-pass is rejected at run time.
const STEEP_SCENE: &str = "fn scene(p: vec3f) -> f32 { return 3.0 * (length(p) - 1.0); }";

/// Renders [`STEEP_SCENE`] in a child process, and returns its standard error.
fn render_with_log_filter(filter: Option<&str>) -> String {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("steep.wgsl"), STEEP_SCENE).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_marchpad"))
        .args(["render", "steep.wgsl", "--size", "64x64", "-o", "steep.png"])
        .current_dir(directory.path())
        .env("MARCHPAD_HOME", directory.path())
        .env_remove("RUST_LOG")
        .envs(filter.map(|filter| ("RUST_LOG", filter)))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn rust_log_enables_records_of_the_adapter_builds_and_fallbacks() {
    let stderr = render_with_log_filter(Some("marchpad=info"));
    for expected in ["selected adapter", "built PrePass pipelines", "pre-pass rejected", "built Direct pipelines"] {
        assert!(stderr.contains(expected), "expected {expected:?} in:\n{stderr}");
    }
    assert!(!stderr.contains("device lost"), "{stderr}");
}

#[test]
fn nothing_is_logged_without_rust_log() {
    let stderr = render_with_log_filter(None);
    assert!(!stderr.lines().any(|line| line.starts_with('[')), "{stderr}");
}

thread_local! {
    static LOG_TEXT: RefCell<String> = RefCell::default();
}

/// Appends each record to the [`LOG_TEXT`] of its thread, which isolates tests that run in parallel.
struct ThreadLocalLogger;

impl log::Log for ThreadLocalLogger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("marchpad")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            _ = LOG_TEXT.try_with(|text| *text.borrow_mut() += &format!("{}\n", record.args()));
        }
    }

    fn flush(&self) {}
}

/// Runs `operation` on a new thread, and returns what that thread logged.
fn capture_log(operation: fn()) -> String {
    static INSTALL_LOGGER: Once = Once::new();
    INSTALL_LOGGER.call_once(|| {
        log::set_logger(&ThreadLocalLogger).unwrap();
        log::set_max_level(log::LevelFilter::Info);
    });
    let handle = thread::Builder::new().stack_size(shader::STACK_SIZE).spawn(move || {
        operation();
        LOG_TEXT.take()
    });
    handle.unwrap().join().unwrap()
}

#[test]
fn an_abandoned_build_is_logged_once() {
    let log_text = capture_log(|| {
        let monitor = BuildMonitor::new(Arc::new(NativeRuntime));
        let build = async {
            let _build_guard = BuildGuard::without_device();
            monitor.abandon_build();
            monitor.abandon_build();
        };
        monitor.observe_builds(build).block_on();
    });
    assert_eq!(log_text.matches("abandoned the build").count(), 1, "{log_text}");
}

#[test]
fn device_loss_is_logged_once() {
    let log_text = capture_log(|| {
        let gpu = Gpu::new_headless().block_on().unwrap();
        let mut renderer = OffscreenRenderer::new(&gpu);
        let job = RenderJob::new(shader::compile(STEEP_SCENE).unwrap(), FrameInputs::default(), UVec2::splat(8));
        renderer.render_image(&job, RenderMode::Direct).block_on().unwrap();
        gpu.destroy_devices();
        renderer.render_image(&job, RenderMode::Direct).block_on().unwrap_err();
    });
    assert_eq!(log_text.matches("device lost").count(), 1, "{log_text}");
}
