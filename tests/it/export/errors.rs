//! An export that does not finish changes nothing on the disk.

use super::{CLOCK_SHADER, create_directory_with_shader, read_directory_contents};
use crate::{
    program::{create_pixel_shader, run_process},
    test_directory::{TestDirectory, make_read_only},
};

const OUTPUTS: [&str; 4] = ["a.png", "a.gif", "a.mp4", "new/a.webm"];

fn create_directory_with_exports(text: &str) -> TestDirectory {
    let directory = create_directory_with_shader(text);
    for name in (0..20).map(|frame| format!("a-{frame:04}.png")).chain(["a.gif", "a.mp4"].map(String::from)) {
        directory.write_file(&name, &name);
    }
    directory
}

#[test]
fn a_shader_that_fails_midway_preserves_existing_exports() {
    let directory = create_directory_with_exports(&create_pixel_shader("while frame.time > 0.5 {}\nreturn vec4f();"));
    let before = read_directory_contents(&directory);
    for name in OUTPUTS {
        directory
            .run_marchpad(&format!("render a.wgsl --size 8x8 --duration 1 --fps 10 -o {name}"))
            .assert_exit(1, &["a.wgsl:2:1"]);
        assert_eq!(read_directory_contents(&directory), before);
    }
}

#[test]
fn one_unwritable_frame_fails_the_whole_sequence() {
    let directory = create_directory_with_exports(CLOCK_SHADER);
    make_read_only(&directory.get_path("a-0007.png"));
    directory.write_file("b-0001.png/inside", "");
    let before = read_directory_contents(&directory);
    directory.run_marchpad("render a.wgsl --duration 1 -o a.png").assert_exit(1, &["a-0007.png", "read-only"]);
    directory.run_marchpad("render a.wgsl --duration 1 -o b.png").assert_exit(1, &["b-0001.png", "directory"]);
    directory.run_marchpad("render a.wgsl -o a.gif/a.png").assert_exit(1, &["a.png"]);
    assert_eq!(read_directory_contents(&directory), before);
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "Homebrew's ffmpeg is found whatever the PATH")]
fn without_ffmpeg_the_message_says_what_to_install() {
    let directory = create_directory_with_exports(CLOCK_SHADER);
    let before = read_directory_contents(&directory);
    let mut command = directory.create_command("render a.wgsl --duration 1 -o a.mp4");
    run_process(command.env("PATH", directory.get_path("nothing"))).assert_exit(1, &["install ffmpeg", "GIF"]);
    assert_eq!(read_directory_contents(&directory), before);
}

#[cfg(unix)]
mod unix {
    use std::{
        fs,
        os::unix::fs::{PermissionsExt, symlink},
        process::{Child, Command, Stdio},
        time::Duration,
    };

    use super::*;
    use crate::{
        export::with_mock_ffmpeg,
        program::{ProcessOutput, read_png},
        test_directory::list_files_recursively,
    };

    /// Spawns `command`, and waits until it has created a temporary file whose name has the stem `stem`.
    fn spawn_export(directory: &TestDirectory, command: &mut Command, stem: &str) -> Child {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        while !list_files_recursively(&directory.root).iter().any(|path| path.file_stem() == Some(stem.as_ref())) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(5));
        }
        child
    }

    fn interrupt_export(child: Child) {
        run_process(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).assert_exit(0, &[]);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(130), &b"cancelled; nothing was written\n"[..]));
    }

    #[test]
    fn ctrl_c_preserves_existing_exports() {
        let directory = create_directory_with_exports(CLOCK_SHADER);
        let before = read_directory_contents(&directory);
        for (name, stem) in OUTPUTS.into_iter().zip(["3", "0", "0", "0"]) {
            // A million samples in all, so that the export is still running when it is interrupted.
            let mut command =
                directory.create_command(&format!("render a.wgsl --size 64x64 --samples 64 --duration 600 -o {name}"));
            interrupt_export(spawn_export(&directory, &mut command, stem));
            assert_eq!(read_directory_contents(&directory), before);
        }
    }

    #[test]
    fn an_ffmpeg_that_fails_hangs_or_lacks_the_codec_preserves_the_existing_video() {
        let directory = create_directory_with_exports(CLOCK_SHADER);
        let create_export_command = |script: &str, name| {
            with_mock_ffmpeg(
                directory.create_command(&format!("render a.wgsl --size 256x256 --duration 1 -o {name}")),
                script,
            )
        };
        let mut without_encoder = create_export_command("", "a.webm");
        let before = read_directory_contents(&directory);
        run_process(&mut without_encoder).assert_exit(1, &["no encoder", "libvpx-vp9"]);
        let partial_write = "echo half > \"$last\"";
        run_process(&mut create_export_command(&format!("{partial_write}; echo 'No space left' >&2; exit 1"), "a.mp4"))
            .assert_exit(1, &["No space left"]);
        interrupt_export(spawn_export(
            &directory,
            &mut create_export_command(&format!("{partial_write}; exec sleep 600"), "a.mp4"),
            "0",
        ));
        assert_eq!(read_directory_contents(&directory), before);
    }

    #[test]
    fn an_ffmpeg_that_exits_with_zero_after_a_failure_preserves_the_existing_video() {
        let directory = create_directory_with_exports(CLOCK_SHADER);
        let arguments = "render a.wgsl --size 16x16 --duration 1 --fps 10 -o a.mp4";
        let before = read_directory_contents(&directory);
        for (script, expected) in [
            ("cat > \"$last\"", "ffmpeg could not make the video"),
            ("ffmpeg \"$@\"; echo '[error] Error closing file' >&2", "Error closing file"),
            ("head -c 3072 | ffmpeg \"$@\"; cat > /dev/null", "3 of 10 frames"),
        ] {
            run_process(&mut with_mock_ffmpeg(directory.create_command(arguments), script)).assert_exit(1, &[expected]);
            assert_eq!(read_directory_contents(&directory), before);
        }
        let warning = "echo 'libva: no version information available' >&2; exec ffmpeg \"$@\"";
        run_process(&mut with_mock_ffmpeg(directory.create_command(arguments), warning)).assert_exit(0, &[]);
    }

    /// A limit on file size makes a write fail part-way, as a full disk does.
    #[test]
    fn an_export_that_runs_out_of_space_keeps_the_earlier_file_in_every_format() {
        const BLOCK_BYTES: u64 = 512;
        let noise = create_pixel_shader(
            "return vec4f(fract(sin(frag.xyx * frag.yyx * vec3f(3, 5, 7) + frame.time) * 437.5), 1.0);",
        );
        let directory = create_directory_with_shader(&noise);
        let animation = "render a.wgsl --size 48x48 --duration 0.1 -o";
        for (arguments, name) in [
            (format!("{animation} out.mp4"), "out.mp4"),
            (format!("{animation} out.webm"), "out.webm"),
            (format!("{animation} out.gif"), "out.gif"),
            (format!("{animation} out.png"), "out-0000.png"),
            ("render a.wgsl --size 48x48 -o out.png".into(), "out.png"),
            ("export a.wgsl -o out.wgsl".into(), "out.wgsl"),
        ] {
            directory.run_marchpad(&arguments).assert_exit(0, &[]);
            let block_count = (fs::metadata(directory.get_path(name)).unwrap().len() - 1) / BLOCK_BYTES;
            directory.write_file(name, "earlier");
            let before = read_directory_contents(&directory);
            for limit in [block_count / 2, block_count] {
                run_with_file_size_limit(&directory, &arguments, limit).assert_exit(1, &["too large"]);
                assert!(read_directory_contents(&directory) == before, "{arguments} with {limit} blocks");
            }
        }
    }

    #[test]
    fn an_image_that_cannot_be_copied_keeps_the_earlier_wgsl_export() {
        let directory = crate::export::create_directory_with_image();
        directory.write_file(
            "in/wood.png",
            [fs::read(directory.get_path("in/wood.png")).unwrap(), vec![0; 100_000]].concat(),
        );
        directory.write_file("out.wgsl", "earlier");
        let before = read_directory_contents(&directory);
        run_with_file_size_limit(&directory, "export in/a.wgsl -o out.wgsl", 64).assert_exit(1, &["wood.png"]);
        assert_eq!(read_directory_contents(&directory), before);
    }

    /// `block_count` is in blocks of 512 bytes.
    fn run_with_file_size_limit(directory: &TestDirectory, arguments: &str, block_count: u64) -> ProcessOutput {
        let (marchpad, mut shell) = (directory.create_command(arguments), Command::new("sh"));
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f {block_count}; exec \"$0\" \"$@\"")]);
        shell.arg(marchpad.get_program()).args(marchpad.get_args()).current_dir(&directory.root);
        // Mesa's cache of compiled shaders is shared with other tests.
        run_process(
            shell.env("MARCHPAD_HOME", directory.data_directory.get_root()).env("MESA_SHADER_CACHE_DISABLE", "true"),
        )
    }

    #[test]
    fn a_failed_rename_of_the_last_frame_restores_the_existing_frames() {
        let directory = create_directory_with_exports(CLOCK_SHADER);
        // A dangling symlink looks like an unused name until the final rename.
        symlink("no/such/folder.png", directory.get_path("a-0029.png")).unwrap();
        let before = read_directory_contents(&directory);
        directory.run_marchpad("render a.wgsl --size 8x8 --duration 1 -o a.png").assert_exit(1, &["a-0029.png"]);
        assert_eq!(read_directory_contents(&directory), before);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_terminal_shows_a_progress_bar() {
        use std::io::{BufRead, BufReader, Read};

        let directory = create_directory_with_shader(CLOCK_SHADER);
        let arguments = "\"$MARCHPAD\" render a.wgsl --size 8x8 --duration 0.1 -o a.mp4";
        // The mock blocks the export until the test has read the progress bar.
        let script = "for _ in $(seq 3000); do [ -e seen ] || sleep 0.1; done; exec ffmpeg \"$@\"";
        let mut terminal = with_mock_ffmpeg(Command::new("script"), script);
        terminal.args(["--quiet", "--return", "--command", arguments, "typescript"]).current_dir(&directory.root);
        terminal
            .env("MARCHPAD", env!("CARGO_BIN_EXE_marchpad"))
            .env("MARCHPAD_HOME", directory.data_directory.get_root());
        let mut child = terminal.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut reader, mut terminal_output) = (BufReader::new(child.stdout.take().unwrap()), Vec::new());
        reader.read_until(b'%', &mut terminal_output).unwrap();
        directory.write_file("seen", "");
        reader.read_to_end(&mut terminal_output).unwrap();
        let terminal_output = String::from_utf8(terminal_output).unwrap();
        assert!(child.wait().unwrap().success(), "{terminal_output:?}");
        assert!(
            terminal_output.contains("\r[") && terminal_output.contains('%') && terminal_output.ends_with(" \r"),
            "{terminal_output:?}"
        );
    }

    #[test]
    fn an_image_export_follows_a_symlink_and_keeps_the_permissions() {
        let directory = create_directory_with_shader(CLOCK_SHADER);
        let target_path = directory.write_file("real/a.png", "");
        fs::set_permissions(&target_path, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target_path, directory.get_path("out.png")).unwrap();
        assert_eq!(directory.render_image("a.wgsl --size 4x4"), read_png(&target_path));
        assert_eq!(fs::metadata(target_path).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
