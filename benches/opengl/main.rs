//! marchpad's speed against bare OpenGL on Shadertoy shaders, for a frame and for a cold check and compile:
//! `cargo bench --bench opengl -- DIRECTORY`.
//!
//! Each measurement is a new process with the driver's shader cache off, and starts once its device is open. The
//! executable also runs on another machine, with a `marchpad` beside it.

mod bare;

use std::{
    env,
    error::Error,
    fmt, fs,
    path::{Path, PathBuf},
    process::Command,
    str::FromStr,
};

use clap::{CommandFactory, Parser};
use serde::{Deserialize, Serialize};

/// Pixels match if no channel differs by more than this.
const MAX_CHANNEL_DIFFERENCE: u8 = 8;
/// Below this, the shader probably has undefined behavior, and the two renderers may do different amounts of work.
const MIN_MATCHING_FRACTION: f64 = 0.95;

#[derive(Parser)]
struct Arguments {
    /// A directory of `.frag` files that define `mainImage` and read no channel
    path: Option<PathBuf>,
    #[arg(long, default_value = "480x270")]
    size: Size,
    /// The number of frames that each process times
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// The number of processes for each shader and renderer, of which the median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The executable to measure [default: the one beside this benchmark, or else the one that cargo built]
    #[arg(long)]
    marchpad: Option<PathBuf>,
    /// Measure only the shader at `path` on OpenGL, print JSON, and save the first frame here
    #[arg(long, hide = true)]
    bare_output: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy)]
struct Size(u32, u32);

impl FromStr for Size {
    type Err = Box<dyn Error + Send + Sync>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (width, height) = text.split_once('x').ok_or("expected WIDTHxHEIGHT")?;
        Ok(Self(width.parse()?, height.parse()?))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}x{}", self.0, self.1)
    }
}

/// The fields of `marchpad bench --json` that are compared.
#[derive(Clone, Deserialize, Serialize)]
struct Timings {
    adapter: String,
    check_ms: f64,
    compile_ms: f64,
    frame_ms: f64,
    pre_pass: bool,
}

impl Timings {
    fn from_rounds(rounds: &[Self]) -> Self {
        Self {
            check_ms: compute_median(rounds.iter().map(|round| round.check_ms)),
            compile_ms: compute_median(rounds.iter().map(|round| round.compile_ms)),
            frame_ms: compute_median(rounds.iter().map(|round| round.frame_ms)),
            ..rounds[0].clone()
        }
    }
}

struct Comparison {
    opengl: Timings,
    marchpad: Timings,
    /// With `--no-accel`, if the default used the pre-pass.
    unaccelerated: Option<Timings>,
    /// The fraction of the first frame's pixels that match.
    matching_fraction: f64,
}

impl Comparison {
    fn get_frame_ratio(&self) -> f64 {
        self.opengl.frame_ms / self.marchpad.frame_ms
    }

    fn get_compile_ratio(&self) -> f64 {
        self.opengl.compile_ms / (self.marchpad.check_ms + self.marchpad.compile_ms)
    }

    fn get_pre_pass_ratio(&self) -> Option<f64> {
        Some(self.unaccelerated.as_ref()?.frame_ms / self.marchpad.frame_ms)
    }
}

fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Returns the standard output of `command`, which runs with no shader cache.
fn run_cold(command: &mut Command) -> Result<Vec<u8>, Box<dyn Error>> {
    let output = command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0").output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

fn compare_shader(path: &Path, marchpad: &Path, arguments: &Arguments) -> Result<Comparison, Box<dyn Error>> {
    let directory = tempfile::tempdir()?;
    let [opengl_image, marchpad_image] = ["opengl.png", "marchpad.png"].map(|name| directory.path().join(name));
    let (size, frames) = (arguments.size.to_string(), arguments.frames.to_string());
    let measure = |command: &mut Command| -> Result<Timings, Box<dyn Error>> {
        Ok(serde_json::from_slice(&run_cold(command.arg(path).args(["--size", &size, "--frames", &frames]))?)?)
    };
    let (mut opengl_rounds, mut marchpad_rounds, mut unaccelerated_rounds) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..arguments.rounds {
        let mut opengl = Command::new(env::current_exe()?);
        // WebGL initializes variables to zero, and shaders rely on that. Mesa would otherwise delete their code.
        opengl_rounds.push(measure(opengl.env("glsl_zero_init", "true").arg("--bare-output").arg(&opengl_image))?);
        marchpad_rounds.push(measure(Command::new(marchpad).args(["bench", "--json"]))?);
        if marchpad_rounds[0].pre_pass {
            unaccelerated_rounds.push(measure(Command::new(marchpad).args(["bench", "--json", "--no-accel"]))?);
        }
    }
    run_cold(Command::new(marchpad).arg("render").arg(path).args(["--size", &size, "-o"]).arg(&marchpad_image))?;
    let (expected, actual) = (image::open(opengl_image)?.into_rgb8(), image::open(marchpad_image)?.into_rgb8());
    let matching_pixels = expected.pixels().zip(actual.pixels()).filter(|(expected, actual)| {
        expected.0.iter().zip(actual.0).all(|(expected, actual)| expected.abs_diff(actual) <= MAX_CHANNEL_DIFFERENCE)
    });
    Ok(Comparison {
        opengl: Timings::from_rounds(&opengl_rounds),
        marchpad: Timings::from_rounds(&marchpad_rounds),
        unaccelerated: (!unaccelerated_rounds.is_empty()).then(|| Timings::from_rounds(&unaccelerated_rounds)),
        matching_fraction: matching_pixels.count() as f64 / expected.pixels().len() as f64,
    })
}

fn print_row(name: &str, comparison: &Comparison) {
    let Comparison { opengl, marchpad, matching_fraction, .. } = comparison;
    println!(
        "{name:16} {:9.2} {:9.2} {:6.2}x {:9.0} {:6.0} {:8.0} {:6.2}x {:>9} {:6.1}%",
        opengl.frame_ms,
        marchpad.frame_ms,
        comparison.get_frame_ratio(),
        opengl.compile_ms,
        marchpad.check_ms,
        marchpad.compile_ms,
        comparison.get_compile_ratio(),
        comparison.get_pre_pass_ratio().map_or("off".into(), |ratio| format!("{ratio:.2}x")),
        100.0 * matching_fraction,
    );
}

fn print_summary(label: &str, ratios: impl Iterator<Item = f64>) {
    let ratios: Vec<_> = ratios.collect();
    let Some(worst) = ratios.iter().copied().reduce(f64::min) else { return };
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("{label}: geometric mean {mean:.2}x, worst {worst:.2}x, of {} shaders", ratios.len());
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    // A plain `cargo bench` names no directory, and goes on to the next benchmark.
    let Some(path) = &arguments.path else { return Ok(Arguments::command().print_help()?) };
    if let Some(output_path) = &arguments.bare_output {
        let (timings, first_frame) =
            bare::measure_shader(&fs::read_to_string(path)?, arguments.size, arguments.frames)?;
        first_frame.save(output_path)?;
        println!("{}", serde_json::to_string(&timings)?);
        return Ok(());
    }
    let sibling = env::current_exe()?.with_file_name(format!("marchpad{}", env::consts::EXE_SUFFIX));
    let marchpad = arguments.marchpad.clone().or(sibling.is_file().then_some(sibling));
    let marchpad = marchpad.unwrap_or_else(|| env!("CARGO_BIN_EXE_marchpad").into());
    let mut shader_paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    shader_paths.retain(|path| path.extension().is_some_and(|extension| extension == "frag"));
    shader_paths.sort();

    println!("{:16} {:^27} {:^33}", "", "frame, ms", "cold check and compile, ms");
    println!("{:16}    OpenGL  marchpad   speed    OpenGL  check  compile   speed  pre-pass   match", "");
    let mut comparisons = Vec::new();
    for path in &shader_paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        match compare_shader(path, &marchpad, &arguments) {
            Ok(comparison) => print_row(&name, comparisons.push_mut(comparison)),
            Err(error) => println!("{name:16} failed: {error}"),
        }
    }
    let first = comparisons.first().ok_or_else(|| format!("no shader in {} was measured", path.display()))?;
    println!("\n{}; OpenGL on {}; marchpad on {}", arguments.size, first.opengl.adapter, first.marchpad.adapter);
    print_summary("Frame", comparisons.iter().map(Comparison::get_frame_ratio));
    let same_images = comparisons.iter().filter(|comparison| comparison.matching_fraction >= MIN_MATCHING_FRACTION);
    print_summary("Frame, where the images match", same_images.map(Comparison::get_frame_ratio));
    print_summary("Cold check and compile", comparisons.iter().map(Comparison::get_compile_ratio));
    print_summary("Pre-pass against --no-accel", comparisons.iter().filter_map(Comparison::get_pre_pass_ratio));
    match shader_paths.len() - comparisons.len() {
        0 => Ok(()),
        failure_count => Err(format!("{failure_count} shaders failed").into()),
    }
}
