//! Shows a progress bar on a terminal during an export, and cancels cleanly on Ctrl+C.

use std::{
    io::{IsTerminal, Write},
    sync::{Arc, mpsc},
    time::Duration,
};

use unicode_width::UnicodeWidthStr;

use crate::{
    export::{ExportError, ExportProgress},
    platform::native::NativeFileSystem,
};

const BAR_WIDTH: usize = 30;
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
/// How long a cancelled export may take to stop. A driver that is compiling can't be interrupted.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);
/// The conventional exit code after SIGINT.
const INTERRUPTED_EXIT_CODE: i32 = 130;

pub(super) fn run_with_progress<T>(task: impl FnOnce(&ExportProgress) -> T) -> T {
    let progress = Arc::new(ExportProgress::default());
    let handler_progress = progress.clone();
    // If this fails, Ctrl+C still ends the process, and leaves only the hidden staging directory.
    _ = ctrlc::set_handler(move || {
        handler_progress.cancel();
        std::thread::sleep(CANCEL_TIMEOUT);
        handler_progress.cancel_and_clean_up(&NativeFileSystem);
        exit_interrupted(&ExportError::Cancelled);
    });
    std::thread::scope(|scope| {
        let (_completion_sender, completion_receiver) = mpsc::channel::<()>();
        if std::io::stderr().is_terminal() {
            scope.spawn(|| show_progress_bar(&progress, completion_receiver));
        }
        task(&progress)
    })
}

pub(super) fn exit_interrupted(message: &ExportError) -> ! {
    // The lock is held until exit, as the export and signal threads may both get here. The terminal may be closed.
    let mut stderr = std::io::stderr().lock();
    _ = writeln!(stderr, "{message}");
    std::process::exit(INTERRUPTED_EXIT_CODE)
}

/// Uses no escape codes, which an old Windows console would print.
fn show_progress_bar(progress: &ExportProgress, completion_receiver: mpsc::Receiver<()>) {
    let mut max_width = 0;
    while completion_receiver.recv_timeout(REDRAW_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
        let filled = "#".repeat((progress.get_fraction() * BAR_WIDTH as f64) as usize);
        let line = format!("[{filled:BAR_WIDTH$}] {}", progress.format_status());
        max_width = max_width.max(line.width());
        _ = write!(std::io::stderr(), "\r{line}{}", " ".repeat(max_width - line.width()));
    }
    if max_width > 0 {
        // The terminal may have echoed `^C`.
        _ = write!(std::io::stderr(), "\r{}\r", " ".repeat(max_width + "^C".len()));
    }
}
