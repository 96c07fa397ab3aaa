//! `marchpad bench`

use std::{
    error::Error,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use glam::UVec2;
use pollster::FutureExt;
use serde::Serialize;

use super::{CliResult, arguments, input::LoadedShader, options::AccelArgs, window_timing::measure_window_frames};
use crate::{
    gpu::{Gpu, OffscreenRenderer, RenderMode},
    platform::native::NativeFileSystem,
    storage::{self, builtin},
};

#[derive(clap::Args)]
pub(super) struct BenchArgs {
    #[arg(help = tr_static!("Shaders, presets or built-in names [default: `classic` and every built-in shader]", "シェーダー、プリセット、または内蔵のものの名前 [既定: `classic` とすべての内蔵シェーダー]"))]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(help = tr_static!("The image's size in pixels", "絵のサイズ（ピクセル）"))]
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = arguments::parse_size)]
    size: UVec2,
    #[arg(help = tr_static!("How many frames to time", "計測するフレーム数"))]
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
    #[command(flatten)]
    accel: AccelArgs,
    #[arg(help = tr_static!("Print JSON: an object for one FILE, or else an array of them", "JSON で出力します。FILE が 1 つならオブジェクト、複数ならその配列です"))]
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct BenchResult {
    file: String,
    adapter: String,
    size: [u32; 2],
    frames: u32,
    /// Time from source text to a validated program.
    check_ms: f64,
    /// Time to build the render pipeline.
    compile_ms: f64,
    /// The median frame time by the path of `render`, which reads the pixels back.
    frame_ms: f64,
    /// The median frame time by the window's path.
    window_frame_ms: f64,
    pre_pass: bool,
    /// Why the last frame had no pre-pass.
    #[serde(rename = "plain_reason")]
    disabled_reason: Option<&'static str>,
}

impl BenchArgs {
    pub fn run(self) -> CliResult {
        let built_in = ["classic"].into_iter().chain(builtin::list_shaders().map(|(name, _)| name));
        let files = if self.files.is_empty() {
            built_in.map(|name| format!("builtin:{name}").into()).collect()
        } else {
            self.files.clone()
        };
        let gpu = Gpu::new_headless().block_on()?;
        if self.json {
            let timings = files.iter().map(|file| self.benchmark_file(file, &gpu)).collect::<Result<Vec<_>, _>>()?;
            return super::print_line(if self.files.len() == 1 {
                serde_json::to_string(&timings[0])
            } else {
                serde_json::to_string(&timings)
            }?);
        }
        super::print_line(tr!(
            "{}, {}x{}, median of {} frames",
            "{}、{}x{}、{} フレームの中央値",
            gpu.describe_adapter(),
            self.size.x,
            self.size.y,
            self.frames
        ))?;
        let column_headers = tr_static!(
            "  check ms   compile ms   frame ms  window ms  pre-pass",
            "   検査 ms コンパイル ms   描画 ms    画面 ms  プリパス"
        );
        super::print_line(format_args!("{:24} {column_headers}", ""))?;
        for file in &files {
            let BenchResult { file, check_ms, compile_ms, frame_ms, window_frame_ms, disabled_reason, .. } =
                self.benchmark_file(file, &gpu)?;
            let pre_pass = disabled_reason
                .map_or(tr_static!("on", "オン").into(), |reason| tr!("off: {reason}", "オフ: {reason}"));
            super::print_line(format_args!(
                "{file:24} {check_ms:10.1} {compile_ms:12.1} {frame_ms:10.2} {window_frame_ms:10.2}  {pre_pass}"
            ))?;
        }
        Ok(())
    }

    fn benchmark_file(&self, file: &Path, gpu: &Gpu) -> Result<BenchResult, Box<dyn Error + Send + Sync>> {
        let opened = storage::open_shader(&NativeFileSystem, file)?;
        let (input, check_ms) = measure_millis(|| LoadedShader::compile_or_report(&opened));
        let input = input?;
        let mut renderer = OffscreenRenderer::new(gpu);
        renderer.get_gpu().ensure_device().block_on().map_err(|error| input.format_error(error))?;
        let (build_result, compile_ms) = measure_millis(|| {
            let job = input.create_job(None, self.size);
            let job = renderer.prune_job(&job, self.accel.get_render_mode()).unwrap_or(job);
            renderer.get_or_build_pipelines(&job, RenderMode::Direct).block_on()
        });
        build_result.map_err(|error| input.format_error(error))?;

        let create_job = |frame: u32| input.create_job(Some(f64::from(frame) / 60.0), self.size);
        let mut time_frame = |frame: u32| {
            let job = create_job(frame);
            let (render_result, millis) =
                measure_millis(|| renderer.render_image(&job, self.accel.get_render_mode()).block_on());
            render_result
                .map(|(_, disabled_reason)| (millis, disabled_reason))
                .map_err(|error| input.format_error(error))
        };
        // The first frame compiles the pre-pass.
        let (_, mut disabled_reason) = time_frame(0)?;
        let mut frame_times = Vec::new();
        for frame in 0..self.frames {
            let millis;
            (millis, disabled_reason) = time_frame(frame)?;
            frame_times.push(millis);
        }
        frame_times.sort_by(f64::total_cmp);

        // Only the window gives a hand-written marcher a head start.
        let job = create_job(0);
        let adds_head_start = self.accel.get_render_mode() == RenderMode::PrePass
            && job.program.has_automatic_head_start()
            && renderer.calibrate_head_start(&job).block_on().map_err(|error| input.format_error(error))?.is_none();
        let window_mode =
            if disabled_reason.is_none() || adds_head_start { RenderMode::PrePass } else { RenderMode::Direct };
        let create_window_job = |frame| {
            let mut job = create_job(frame);
            job.options.allows_automatic_head_start = adds_head_start;
            renderer.prune_job(&job, self.accel.get_render_mode()).unwrap_or(job)
        };
        let mut window_times = (measure_window_frames(gpu, window_mode, self.frames, create_window_job).block_on())
            .map_err(|error| input.format_error(error))?;
        window_times.sort();
        Ok(BenchResult {
            file: file.display().to_string(),
            adapter: gpu.describe_adapter(),
            size: self.size.into(),
            frames: self.frames,
            check_ms,
            compile_ms,
            frame_ms: frame_times[frame_times.len() / 2],
            window_frame_ms: to_millis(window_times[window_times.len() / 2]),
            pre_pass: disabled_reason.is_none(),
            disabled_reason: disabled_reason.map(|reason| reason.get_description()),
        })
    }
}

/// Returns the result of `task` and its duration in milliseconds.
fn measure_millis<T>(task: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (task(), to_millis(start.elapsed()))
}

/// Rounds down to three decimal places.
fn to_millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
