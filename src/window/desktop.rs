//! Integration with the desktop environment: launches without a terminal, and the providers of dialogs.

use std::{
    io::{self, IsTerminal},
    process::{Command, Stdio},
};

const TITLE: &str = "marchpad";
/// Programs that show an error on X11 or Wayland, in order of preference, with the arguments that precede the text.
const MESSAGE_PROGRAMS: [(&str, &[&str]); 4] = [
    ("zenity", &["--error", "--no-markup", "--title", TITLE, "--text"]),
    ("kdialog", &["--title", TITLE, "--error"]),
    ("notify-send", &["--urgency=critical", "--", TITLE]),
    ("xmessage", &["-center", "-title", TITLE]),
];
const HAS_NATIVE_DIALOGS: bool = cfg!(any(windows, target_os = "macos"));

/// Whether a file manager or a launcher started the process, so that the user does not see standard error.
///
/// Explorer creates a console for the process alone, whereas a terminal's console is shared with its shell.
#[cfg(windows)]
pub fn is_desktop_launch() -> bool {
    let mut process_ids = [0; 2];
    // SAFETY: the buffer has the length that is passed.
    let process_count =
        unsafe { windows_sys::Win32::System::Console::GetConsoleProcessList(process_ids.as_mut_ptr(), 2) };
    process_count == 1 && io::stderr().is_terminal()
}

/// Whether a file manager or a launcher started the process, so that the user does not see standard error.
#[cfg(unix)]
pub fn is_desktop_launch() -> bool {
    use std::{
        env, fs,
        os::unix::{fs::FileTypeExt, process::parent_id},
    };

    const LAUNCHD_ID: u32 = 1;
    if io::stdin().is_terminal() || io::stderr().is_terminal() {
        return false;
    }
    if cfg!(target_os = "macos") {
        return parent_id() == LAUNCHD_ID;
    }
    // A desktop session sends standard error to a log. A pipe has a reader.
    let is_piped = fs::metadata("/dev/stderr").is_ok_and(|metadata| metadata.file_type().is_fifo());
    !is_piped && ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(|name| env::var_os(name).is_some())
}

/// Closes the console that Explorer created. If it stayed open, closing it would terminate the process.
///
/// The executable remains a console program, because shells do not wait for a GUI program or report its exit code.
#[cfg(windows)]
pub fn detach_console() {
    use windows_sys::Win32::System::Console::{
        FreeConsole, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
    };

    // SAFETY: no pointer is dereferenced. The standard library discards output to a null handle, whereas a stale
    // handle's value could be reused for a file.
    unsafe {
        FreeConsole();
        for stream in [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE] {
            SetStdHandle(stream, std::ptr::null_mut());
        }
    }
}

/// Shows `message` in a message box. Call it on the main thread.
pub fn show_error(message: &str) {
    if HAS_NATIVE_DIALOGS {
        rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title(TITLE).set_description(message).show();
        return;
    }
    // Unlike rfd, this does not wait: a script that logs to a file looks like a desktop launch, and must not block.
    _ = MESSAGE_PROGRAMS.into_iter().any(|(program, arguments)| {
        let mut command = Command::new(program);
        command.args(arguments).arg(message).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().is_ok()
    });
}
