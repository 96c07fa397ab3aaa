//! The winit event loop. It updates the playground, runs the panels, and presents the result.

mod compose;
mod damage;
pub mod desktop;
mod egui_painter;
mod overlay;
mod pixel_screen;
mod quit;
mod renderer;
mod screen;
mod screen_selection;
#[cfg(feature = "test-hooks")]
mod test_hooks;
mod texture_screen;

use std::{
    error::Error,
    path::PathBuf,
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use glam::UVec2;
use pollster::FutureExt;
use renderer::WindowRenderer;
use winit::{
    application::ApplicationHandler,
    dpi::{LogicalSize, PhysicalSize, Size},
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::{Window, WindowId},
};

use crate::{
    app::{Command, DiagnosticSet, Options, Playground, QuitCommand},
    gpu::{self, NoAdapterError},
    platform::{Platform, native::NativePlatform},
    storage::DataDirectory,
    ui::{FileDialogKind, Panels, UiRequest},
};

type WindowError = Box<dyn Error + Send + Sync>;
type AdapterResult = Result<(wgpu::Instance, wgpu::Adapter), NoAdapterError>;

/// How long to retry after a device loss before exiting with an error.
const DEVICE_RECOVERY_TIMEOUT: Duration = Duration::from_secs(20);

/// The initial file and settings of the window.
pub struct LaunchOptions {
    pub file: PathBuf,
    pub is_viewport_only: bool,
    pub size: Option<UVec2>,
    pub options: Options,
}

/// Shows the window until it is closed. Call it on the main thread.
pub fn run_event_loop(launch: LaunchOptions) -> Result<(), WindowError> {
    // Initialize the driver in parallel with reading the file and creating the window.
    let adapter_thread = std::thread::spawn(|| gpu::select_adapter(wgpu::Backends::all()).block_on());
    let event_loop = EventLoop::with_user_event().build().map_err(|error| {
        tr!(
            "no window can be opened: {error}\nWith no display, `marchpad render FILE -o image.png` still works.",
            "ウィンドウを開けません: {error}\nディスプレイがなくても、`marchpad render FILE -o image.png` は使えます。"
        )
    })?;
    let proxy = event_loop.create_proxy();
    quit::forward_signals(proxy.clone())?;
    let waker = std::sync::Mutex::new(proxy.clone());
    let wake = Arc::new(move || drop(waker.lock().map(|waker| waker.send_event(None))));
    let platform = NativePlatform::new();
    let data_directory = DataDirectory::from_platform(platform.clone())?;
    let mut app = App {
        platform,
        playground: Playground::start(&launch.file, data_directory, launch.options, wake)?,
        panels: Panels::new(launch.is_viewport_only),
        size: launch.size,
        proxy,
        adapter_thread: Some(adapter_thread),
        window: None,
        renderer: None,
        device_lost_at: None,
        reported_diagnostics: launch.is_viewport_only.then(DiagnosticSet::default),
        exit_result: Ok(()),
    };
    app.playground.detach_workers();
    event_loop.run_app(&mut app)?;
    app.exit_result
}

struct App {
    platform: Arc<NativePlatform>,
    playground: Playground,
    panels: Panels,
    size: Option<UVec2>,
    /// Sends a command from a file dialog or a signal, or `None` to only wake the event loop.
    proxy: EventLoopProxy<Option<Command>>,
    adapter_thread: Option<JoinHandle<AdapterResult>>,
    window: Option<Arc<Window>>,
    /// `None` before the first device is created, and during recovery from a device loss.
    renderer: Option<WindowRenderer>,
    device_lost_at: Option<Instant>,
    /// The diagnostics last printed to standard error. `Some` only if launched in picture-only mode.
    reported_diagnostics: Option<DiagnosticSet>,
    exit_result: Result<(), WindowError>,
}

impl App {
    fn create_window(&mut self, event_loop: &ActiveEventLoop) -> Result<(), WindowError> {
        let size: Size = self.size.map_or_else(
            || compute_default_window_size(event_loop).into(),
            |size| PhysicalSize::new(size.x, size.y).into(),
        );
        let attributes = Window::default_attributes().with_title("marchpad").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes)?);
        self.platform.dialogs.set_parent(&window);
        let selection = self
            .adapter_thread
            .take()
            .map(JoinHandle::join)
            .ok_or(tr_static!("the window is open already", "ウィンドウはすでに開いています"))?;
        self.renderer = Some(WindowRenderer::new(
            &window,
            selection.map_err(|_| {
                tr_static!("the graphics driver failed to start", "グラフィックスドライバーを起動できませんでした")
            })??,
            &mut self.playground,
        )?);
        self.window = Some(window);
        Ok(())
    }

    /// Recreates all GPU resources after a device loss. Returns the time of the next update or retry.
    fn recover_from_device_loss(&mut self, window: &Arc<Window>) -> Result<Option<Instant>, WindowError> {
        let lost_at = *self.device_lost_at.get_or_insert_with(Instant::now);
        // A window can have only one surface at a time.
        self.renderer = None;
        self.playground.detach_gpu();
        self.panels.clear_textures();
        // A restarting driver may list its adapter but fail to create a device. That must not be attributed to the
        // shader.
        let selection = gpu::select_adapter(wgpu::Backends::all())
            .block_on()
            .and_then(|selection| gpu::open_device(&selection.1).block_on().map(|_| selection))
            .map_err(WindowError::from);
        match selection.and_then(|selection| WindowRenderer::new(window, selection, &mut self.playground)) {
            Ok(window_renderer) => (self.renderer, self.device_lost_at) = (Some(window_renderer), None),
            Err(error) if lost_at.elapsed() > DEVICE_RECOVERY_TIMEOUT => return Err(error),
            Err(_) => return Ok(Some(Instant::now() + DEVICE_RECOVERY_TIMEOUT / 40)),
        }
        Ok(Some(Instant::now()))
    }

    /// Updates the playground, and returns the next deadline of the playground or the panels.
    fn update(&mut self) -> Result<Option<Instant>, WindowError> {
        let changes = self.playground.update();
        self.report_diagnostics();
        let Some(window) = self.window.clone() else { return Ok(None) };
        let Some(window_renderer) = self
            .renderer
            .as_mut()
            .filter(|window_renderer| self.playground.is_gpu_attached() && !window_renderer.is_device_lost())
        else {
            return self.recover_from_device_loss(&window);
        };
        let repaint_deadline = window_renderer.schedule_redraw(changes, &mut self.playground);
        Ok([repaint_deadline, self.playground.get_next_deadline()].into_iter().flatten().min())
    }

    fn report_diagnostics(&mut self) {
        let (shader, Some(reported)) = (self.playground.get_shader(), &mut self.reported_diagnostics) else { return };
        if reported.list != shader.get_diagnostics().list {
            *reported = shader.get_diagnostics().clone();
            reported
                .list
                .iter()
                .for_each(|diagnostic| eprint!("{}", diagnostic.format_for_terminal(&reported.sources)));
        }
        if self.panels.is_viewport_only() {
            for notice in self.playground.take_errors_and_warnings() {
                eprintln!("{}", notice.text);
            }
        }
    }

    fn redraw_window(&mut self) {
        let Some(window_renderer) = &mut self.renderer else { return };
        for request in window_renderer.run_panels(&mut self.panels, &mut self.playground) {
            match request {
                UiRequest::Run(command) => self.playground.run_command(command),
                UiRequest::OpenFileDialog(kind) => {
                    show_file_dialog(kind, &*self.platform, &self.playground, self.proxy.clone())
                }
                UiRequest::Quit => self.playground.run_command(Command::Quit(QuitCommand::Request)),
            }
        }
        // Update first, so that the workers process an edit while the frame is presented.
        window_renderer.record_changes(self.playground.update());
        window_renderer.present(&self.playground);
    }

    fn stop_on_error<T>(&mut self, event_loop: &ActiveEventLoop, result: Result<T, WindowError>) -> Option<T> {
        result.map_err(|error| self.exit_result = Err(error)).inspect_err(|()| event_loop.exit()).ok()
    }
}

/// Opens a dialog and sends the resulting command through `proxy`.
fn show_file_dialog(
    kind: FileDialogKind,
    platform: &dyn Platform,
    playground: &Playground,
    proxy: EventLoopProxy<Option<Command>>,
) {
    let command = kind.show_dialog(platform.get_dialogs(), playground.get_shader());
    platform.get_runtime().spawn("file-dialog", async move || _ = proxy.send_event(command.await));
}

/// Large enough for all three panels, and no larger than the screen.
fn compute_default_window_size(event_loop: &ActiveEventLoop) -> LogicalSize<f64> {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let screen = monitor
        .map_or(LogicalSize::new(1366.0, 768.0), |monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    LogicalSize::new((screen.width * 0.97).clamp(640.0, 1560.0), (screen.height - 80.0).clamp(400.0, 900.0))
}

impl ApplicationHandler<Option<Command>> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let result = self.create_window(event_loop);
            self.stop_on_error(event_loop, result);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, command: Option<Command>) {
        let Some(command) = command else { return };
        self.playground.run_command(command);
        if let Some(window_renderer) = &mut self.renderer {
            window_renderer.repaint_panels();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(window_renderer) = &mut self.renderer {
            window_renderer.handle_event(&event);
        }
        match event {
            WindowEvent::CloseRequested => self.request_quit(),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.redraw_window(),
            WindowEvent::Focused(true) => self.playground.run_command(Command::RefreshPresetList),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.exit_if_quitting(event_loop);
        let result = self.update();
        let deadline = self.stop_on_error(event_loop, result).flatten();
        event_loop.set_control_flow(deadline.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The clipboard and the surface must be dropped before the display connection.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.playground.flush_pending_writes();
        (self.renderer, self.window) = (None, None);
    }
}
