//! Connects the close button and termination signals to the playground's quit sequence.

use std::time::Duration;

use winit::event_loop::{ActiveEventLoop, EventLoopProxy};

use super::App;
use crate::{
    app::{Command, QuitCommand},
    ui::UiRequest,
};

/// Time from a signal until the process exits even though the event loop is blocked.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(20);
/// Longer than the minimum interval between two runs of the panels.
const FLUSH_INTERVAL: Duration = Duration::from_millis(10);
/// A run of the panels defers the events that follow a click, so one run may not empty the queue.
const FLUSH_RUN_COUNT: usize = 3;

/// Turns SIGINT, SIGTERM and SIGHUP (Ctrl+C on Windows) into [`QuitCommand::Force`].
pub(super) fn forward_signals(proxy: EventLoopProxy<Option<Command>>) -> Result<(), ctrlc::Error> {
    // SAFETY: `SIG_IGN` is a valid disposition, and no handler code is involved.
    #[cfg(unix)]
    let ignore_hangup = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    #[cfg(unix)]
    let is_under_nohup = ignore_hangup() == libc::SIG_IGN;
    ctrlc::set_handler(move || {
        _ = proxy.send_event(Some(Command::Quit(QuitCommand::Force)));
        std::thread::sleep(SHUTDOWN_TIMEOUT);
        std::process::exit(1);
    })?;
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hangup();
    }
    Ok(())
}

impl App {
    /// Quits, or opens the confirmation dialog if work would be lost.
    pub(super) fn request_quit(&mut self) {
        self.flush_input();
        let (Some(renderer), Some(window)) = (&mut self.renderer, &self.window) else {
            return self.playground.run_command(Command::Quit(QuitCommand::Force));
        };
        self.playground.run_command(Command::Quit(QuitCommand::Request));
        if self.playground.get_quit_prompt().is_some() {
            window.set_minimized(false);
            renderer.repaint_panels();
        }
    }

    pub(super) fn exit_if_quitting(&mut self, event_loop: &ActiveEventLoop) {
        if self.playground.is_quitting() && !event_loop.exiting() {
            self.flush_input();
            event_loop.exit();
        }
    }

    /// Applies key events that winit has delivered but the editor has not read yet.
    fn flush_input(&mut self) {
        let Some(renderer) = self.renderer.as_mut().filter(|renderer| !renderer.is_device_lost()) else { return };
        for _ in 0..FLUSH_RUN_COUNT {
            renderer.repaint_panels();
            std::thread::sleep(FLUSH_INTERVAL);
            for request in renderer.run_panels(&mut self.panels, &mut self.playground) {
                if let UiRequest::Run(command) = request {
                    self.playground.run_command(command);
                }
            }
        }
    }
}
