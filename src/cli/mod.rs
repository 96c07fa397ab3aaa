//! The command-line interface, with one file per subcommand. Results go to standard output and messages to standard
//! error. The exit code is 0 for success, 1 for invalid input and 2 for a usage error.

mod arguments;
mod bench;
mod check;
mod completions;
mod distance;
mod doctor;
mod examples;
mod exit;
mod export;
mod frame_args;
mod input;
mod language;
mod lesson;
mod new;
mod open;
mod options;
mod probe;
mod progress;
mod render;
mod typo;
mod window_timing;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{shader::STACK_SIZE, window::desktop};

/// The error is a complete message for standard error.
type CliResult = Result<(), Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
#[command(bin_name = "marchpad", version, args_conflicts_with_subcommands = true)]
#[command(about = tr_static!(
    "A live-coding WGSL playground for raymarching and signed distance fields",
    "レイマーチングと符号付き距離関数のための、WGSL ライブコーディング環境です",
))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: open::WindowArgs,
}

#[derive(Subcommand)]
enum Command {
    #[command(about = tr_static!("Create a shader file", "シェーダーのファイルを作成します"))]
    New(new::NewArgs),
    #[command(about = tr_static!("Render an image or an animation to a file, with no window", "ウィンドウを開かずに、絵やアニメーションをファイルに書き出します"))]
    Render(render::RenderArgs),
    #[command(about = tr_static!("Write a shader as one WGSL file for your own program", "シェーダーを、自分のプログラムで使える 1 つの WGSL ファイルに書き出します"))]
    Export(export::ExportArgs),
    #[command(about = tr_static!("Report the errors and warnings of shaders and presets", "シェーダーやプリセットのエラーと警告を表示します"))]
    Check(check::CheckArgs),
    #[command(about = tr_static!("Follow one pixel's ray, step by step", "1 ピクセルのレイを 1 歩ずつたどります"))]
    Probe(probe::ProbeArgs),
    #[command(about = tr_static!("Print what `scene` returns at given points", "指定した点で `scene` が返す値を表示します"))]
    Distance(distance::DistanceArgs),
    #[command(about = tr_static!("Time compiling and drawing", "コンパイルと描画の時間を計ります"))]
    Bench(bench::BenchArgs),
    #[command(about = tr_static!("Take, write or grade a course", "コースを受講、作成、採点します"))]
    Lesson(lesson::LessonArgs),
    #[command(about = tr_static!("See whether this machine is ready for a class", "このマシンが授業に使えるかを調べます"))]
    Doctor,
    #[command(about = tr_static!("Print a script that completes commands in a shell", "シェルでコマンドを補完するスクリプトを出力します"))]
    Completions(completions::CompletionsArgs),
}

impl Command {
    fn run(self) -> CliResult {
        match self {
            Self::New(new) => new.run(),
            Self::Render(render) => render.run(),
            Self::Export(export) => export.run(),
            Self::Check(check) => check.run(),
            Self::Probe(probe) => probe.run(),
            Self::Distance(distance) => distance.run(),
            Self::Bench(bench) => bench.run(),
            Self::Lesson(lesson) => lesson.run(),
            Self::Doctor => doctor::run(),
            Self::Completions(completions) => completions.run(language::build_command::<Cli>()),
        }
    }
}

/// Parses the process arguments and runs the command.
pub fn main() -> ExitCode {
    let cli = language::parse_arguments::<Cli>();
    let abandons_builds = matches!(cli.command, None | Some(Command::Lesson(_)));
    let result = match cli.command {
        // Some systems allow windows only on the main thread.
        None => run_window(cli.window),
        Some(command) => run_with_compiler_stack(|| command.run()),
    };
    let status = u8::from(result.inspect_err(|error| eprintln!("{}", error.to_string().trim_end())).is_err());
    if abandons_builds {
        exit::exit_without_handlers(status);
    }
    status.into()
}

/// After a launch from the desktop, standard error is not visible, so an error is also shown in a message box.
fn run_window(arguments: open::WindowArgs) -> CliResult {
    if !desktop::is_desktop_launch() {
        return arguments.run();
    }
    #[cfg(windows)]
    desktop::detach_console();
    arguments.run().inspect_err(|error| desktop::show_error(error.to_string().trim_end()))
}

fn run_with_compiler_stack(task: impl FnOnce() -> CliResult + Send) -> CliResult {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, task)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Prints a line to standard output. A broken pipe, as with `head`, is not an error.
fn print_line(line: impl std::fmt::Display) -> CliResult {
    use std::io::Write;
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Converts to JSON numbers with the shortest `f32` representation: 0.1, not 0.10000000149.
fn to_json_numbers(numbers: &[f32]) -> Vec<Option<f64>> {
    numbers.iter().map(|number| number.to_string().parse().ok()).collect()
}
