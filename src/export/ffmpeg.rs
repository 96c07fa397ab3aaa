//! Finds and runs ffmpeg, and detects its failures.

use std::{
    io::{self, Read},
    process::{Child, ChildStdin, Command, Stdio},
    thread::JoinHandle,
    time::Duration,
};

use super::{ExportError, ExportProgress};

/// How often a blocking wait checks for cancellation.
const CANCEL_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Tried in order. An app that Finder starts lacks the directories of Homebrew and MacPorts in its `PATH`.
const EXECUTABLES: &[&str] = if cfg!(target_os = "macos") {
    &["ffmpeg", "/opt/homebrew/bin/ffmpeg", "/usr/local/bin/ffmpeg", "/opt/local/bin/ffmpeg"]
} else {
    &["ffmpeg"]
};
/// With `-loglevel level+error`, these mark ffmpeg's own errors, as opposed to the loader's or a library's warnings.
const ERROR_TAGS: [&str; 3] = ["[error]", "[fatal]", "[panic]"];
/// How many lines of ffmpeg's log an error message quotes.
const MAX_LOG_LINES: usize = 5;

/// A running ffmpeg. Dropping it kills the process.
pub(super) struct FfmpegProcess {
    child: Child,
    /// The threads that read standard output and standard error. These are pipes, as a log file would be lost on a full
    /// disk.
    readers: Option<[JoinHandle<String>; 2]>,
}

impl FfmpegProcess {
    /// Starts ffmpeg with the arguments that `add_arguments` adds, and returns it with its standard input.
    pub fn spawn(add_arguments: impl Fn(&mut Command) -> &mut Command) -> Result<(Self, ChildStdin), ExportError> {
        let mut child = spawn_first_found(EXECUTABLES, |command| {
            add_arguments(command.args(["-hide_banner", "-loglevel", "level+error"]))
        })
        .map_err(describe_spawn_error)?;
        let (Some(input), Some(output), Some(log)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three streams are piped")
        };
        Ok((Self { child, readers: Some([spawn_reader(output), spawn_reader(log)]) }, input))
    }

    /// Waits for the process to exit, and returns its standard output.
    ///
    /// A logged error is a failure whatever the exit status: ffmpeg 5.1 exits with 0 after it fails to write a trailer.
    pub fn wait_for_output(mut self, progress: &ExportProgress) -> Result<String, ExportError> {
        let readers = self.readers.take().expect("only this method takes the readers");
        let status = loop {
            match self.child.try_wait().map_err(describe_spawn_error)? {
                _ if progress.is_cancelled() => return Err(ExportError::Cancelled),
                Some(status) if readers.iter().all(JoinHandle::is_finished) => break status,
                _ => std::thread::sleep(CANCEL_POLL_INTERVAL),
            }
        };
        let [output, log] = readers.map(|reader| reader.join().unwrap_or_default());
        if status.success() && !ERROR_TAGS.iter().any(|tag| log.contains(tag)) {
            return Ok(output);
        }
        let status = if status.success() { String::new() } else { format!(" ({status})") };
        let log = log.lines().take(MAX_LOG_LINES).collect::<Vec<_>>().join("\n");
        Err(ExportError::Other(tr!(
            "ffmpeg could not make the video{status}\n{log}",
            "ffmpeg が動画を作れませんでした{status}\n{log}"
        )))
    }
}

impl Drop for FfmpegProcess {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Spawns the first of `executables` that exists, with all three streams piped.
fn spawn_first_found(executables: &[&str], add_arguments: impl Fn(&mut Command) -> &mut Command) -> io::Result<Child> {
    for executable in executables {
        let mut command = Command::new(executable);
        add_arguments(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Otherwise Windows opens a console for it whenever marchpad has none.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
        );
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            result => return result,
        }
    }
    Err(io::ErrorKind::NotFound.into())
}

fn spawn_reader(mut stream: impl Read + Send + 'static) -> JoinHandle<String> {
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = stream.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

fn describe_spawn_error(error: io::Error) -> ExportError {
    let installer = match std::env::consts::OS {
        "windows" => "winget",
        "macos" => "brew",
        _ => "apt",
    };
    ExportError::Other(match error.kind() {
        io::ErrorKind::NotFound => tr!(
            "MP4 and WebM need ffmpeg, and it is not on the PATH; install it (`{installer} install ffmpeg`), or export a GIF or a PNG sequence",
            "MP4 と WebM には ffmpeg が必要ですが、PATH に見つかりません。インストールする（`{installer} install ffmpeg`）か、GIF か連番 PNG で書き出してください"
        ),
        _ => tr!("ffmpeg could not be run: {error}", "ffmpeg を実行できませんでした: {error}"),
    })
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    #[test]
    fn an_executable_outside_the_path_is_found_by_its_absolute_name() {
        let child = super::spawn_first_found(&["marchpad-missing", "/bin/echo"], |command| command.arg("found"));
        assert_eq!(child.unwrap().wait_with_output().unwrap().stdout, b"found\n");
    }
}
