//! A private X server with a window manager, whose pixels can be read. The window benchmark uses it too.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

/// Windows are undecorated and at the origin, so window coordinates equal screen coordinates.
const OPENBOX_CONFIG: &str = r#"<openbox_config xmlns="http://openbox.org/3.4/rc">
<theme><keepBorder>no</keepBorder></theme><applications><application class="*">
<decor>no</decor><position force="yes"><x>0</x><y>0</y></position></application></applications></openbox_config>"#;
pub const WIDTH: u32 = 1280;
pub const HEIGHT: u32 = 720;

/// A child process that receives SIGKILL on drop.
pub struct ChildGuard(pub Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl ChildGuard {
    /// Reads the numeric field `name` from `/proc/PID/status`, such as `VmRSS` in KiB.
    pub fn read_status_field(&self, name: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }
}

pub struct XvfbSession {
    _servers: [ChildGuard; 2],
    display: String,
    framebuffer: File,
    /// Byte offset of the first pixel in `framebuffer`.
    pixel_offset: u64,
    directory: tempfile::TempDir,
}

impl XvfbSession {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-screen",
            "0",
            &format!("{WIDTH}x{HEIGHT}x24"),
        ]);
        let xvfb = xvfb.arg("-fbdir").arg(directory.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut xvfb = ChildGuard(xvfb.spawn().expect("Xvfb is installed, as by scripts/test"));
        let display = format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());

        fs::write(directory.path().join("rc.xml"), OPENBOX_CONFIG).unwrap();
        let mut openbox = Command::new("openbox");
        let startup_command = format!("touch '{}'", directory.path().join("ready").display());
        openbox.args(["--startup", &startup_command, "--config-file"]).arg(directory.path().join("rc.xml"));
        let openbox = ChildGuard(openbox.env("DISPLAY", &display).stderr(Stdio::null()).spawn().unwrap());
        wait_until("the window manager", || directory.path().join("ready").exists());

        // The file is in XWD format: a header that starts with its size, a color map, then the pixels.
        let framebuffer = File::open(directory.path().join("Xvfb_screen0")).unwrap();
        let mut header = [[0; 4]; 25];
        framebuffer.read_exact_at(header.as_flattened_mut(), 0).unwrap();
        let pixel_offset = u64::from(u32::from_be_bytes(header[0]) + 12 * u32::from_be_bytes(header[19]));
        Self { _servers: [openbox, xvfb], display, framebuffer, pixel_offset, directory }
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Returns a command that runs `program` on this display, in this session's directory.
    pub fn create_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.directory).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
            .env("XDG_RUNTIME_DIR", self.directory.path())
            .env("MARCHPAD_HOME", self.get_path("home"))
            .env("LC_ALL", "C.UTF-8")
            .env("LANGUAGE", "en");
        command
    }

    /// Returns a marchpad command whose window fills the screen and whose stderr goes to `errors.txt`. `arguments` is
    /// split at whitespace.
    pub fn create_marchpad_command(&self, arguments: &str) -> Command {
        let mut command = self.create_command(env!("CARGO_BIN_EXE_marchpad"));
        command.args(arguments.split_whitespace()).args(["--size", &format!("{WIDTH}x{HEIGHT}")]);
        command.stderr(File::create(self.get_path("errors.txt")).unwrap());
        command
    }

    /// `arguments` is split at spaces.
    pub fn run_xdotool(&self, arguments: &str) {
        assert!(self.create_command("xdotool").args(arguments.split(' ')).status().unwrap().success(), "{arguments}");
    }

    /// Reads a rectangle with its top left corner at (`x`, `y`), row by row, as `0xRRGGBB`.
    pub fn read_pixels(&self, (x, y): (u32, u32), (width, height): (usize, u32)) -> Vec<u32> {
        let mut pixels = vec![[0; 4]; width * height as usize];
        for (row, y) in pixels.chunks_mut(width).zip(y..) {
            self.framebuffer
                .read_exact_at(row.as_flattened_mut(), self.pixel_offset + 4 * u64::from(y * WIDTH + x))
                .unwrap();
        }
        pixels.into_iter().map(|bytes| u32::from_le_bytes(bytes) & 0xff_ffff).collect()
    }
}

impl Drop for XvfbSession {
    fn drop(&mut self) {
        let name = std::thread::current().name().unwrap_or_default().replace("::", "-");
        let screenshot_path = format!("{}/{name}.xwd", env!("CARGO_TARGET_TMPDIR"));
        if std::thread::panicking() && fs::copy(self.get_path("Xvfb_screen0"), &screenshot_path).is_ok() {
            eprintln!(
                "Screenshot saved to {screenshot_path}\n{}",
                fs::read_to_string(self.get_path("errors.txt")).unwrap_or_default()
            );
        }
    }
}

/// Polls until `condition` is true, and returns the elapsed time. Panics after 60 s.
#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) -> Duration {
    let start_time = Instant::now();
    while !condition() {
        assert!(start_time.elapsed() < Duration::from_secs(60), "timed out waiting for {description}");
        std::thread::sleep(Duration::from_millis(1));
    }
    start_time.elapsed()
}
