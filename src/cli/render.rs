//! `marchpad render`

use std::path::PathBuf;

use pollster::FutureExt;

use super::{
    CliResult, arguments, export::report_export_result, frame_args::FrameArgs, options::AccelArgs,
    progress::run_with_progress,
};
use crate::{
    export::{self, Animation, ExportFormat, ExportPlan},
    gpu::{
        AccumulationBuffer, Gpu, OffscreenRenderer, RenderJob,
        xray::{self, SlicePlane, XrayView},
    },
    platform::{
        FileSystem,
        native::{NativeFileSystem, NativePlatform},
    },
};

#[derive(clap::Args)]
pub(super) struct RenderArgs {
    #[command(flatten)]
    frame: FrameArgs,
    #[arg(help = tr_static!("The file to write: .png, or with `--duration` also .gif, .mp4, .webm or a directory", "書き出すファイル。.png のほか、`--duration` があれば .gif、.mp4、.webm、フォルダーも使えます"))]
    #[arg(short, long, value_name = "OUT", value_parser = arguments::parse_output_path)]
    output: PathBuf,
    #[arg(help = tr_static!("The shaded image, or an X-ray view of its `scene` [default: shaded, or slice with `--slice`]", "ふつうの絵か、`scene` のX線表示 [既定: shaded。`--slice` があれば slice]"))]
    #[arg(long, value_enum)]
    view: Option<XrayView>,
    #[arg(help = tr_static!("The plane of `--view slice`: x=N, y=N, z=N, or depth=N to face the camera [default: depth=5]", "`--view slice` の平面。x=N、y=N、z=N、またはカメラに正対する depth=N [既定: depth=5]"))]
    #[arg(long, value_name = "AXIS=N", value_parser = arguments::parse_slice_plane)]
    slice: Option<SlicePlane>,
    #[arg(help = tr_static!("Samples per pixel, for anti-aliasing", "1 ピクセルあたりのサンプル数。多いほど輪郭がなめらかになります"))]
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(AccumulationBuffer::MAX_SAMPLES)))]
    samples: u32,
    #[arg(help = tr_static!("Draw an animation of this many seconds, from `--time` on", "`--time` から、この秒数のアニメーションを描きます"))]
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = arguments::parse_seconds)]
    duration: Option<f64>,
    #[arg(help = tr_static!("The animation's frames per second", "アニメーションの 1 秒あたりのフレーム数"))]
    #[arg(long, value_name = "N", default_value = "30", requires = "duration", value_parser = arguments::parse_frame_rate)]
    fps: f64,
    #[arg(help = tr_static!("Put the source and the sliders into the PNG, so that it opens as a preset", "ソースとスライダーを PNG に埋め込み、プリセットとして開けるようにします"))]
    #[arg(long)]
    embed: bool,
    #[command(flatten)]
    accel: AccelArgs,
}

impl RenderArgs {
    pub fn run(self) -> CliResult {
        let animation = self.duration.map(|seconds| Animation { seconds, fps: self.fps });
        let format = ExportFormat::from_path(&self.output)
            .or(animation.and(Some(ExportFormat::Png)))
            .ok_or_else(arguments::describe_invalid_extension);
        if let Err(message) = format.and_then(|format| format.validate_options(self.frame.size, animation, self.embed))
        {
            clap::Error::raw(clap::error::ErrorKind::ValueValidation, message + "\n").exit();
        }
        let opened = self.frame.open_shader()?;
        if !self.embed && animation.is_none() && NativeFileSystem.is_same_file(&self.frame.file, &self.output) {
            return Err(tr!(
                "{}: this would replace the source that the image is drawn from; add `--embed`, or choose another name",
                "{}: 絵の元になったソースが上書きされてしまいます。`--embed` を付けるか、別の名前にしてください",
                self.output.display()
            )
            .into());
        }
        let (input, mut job) = self.frame.load_job_from(&opened)?;
        let view = self.view.or(self.slice.map(|_| XrayView::Slice)).unwrap_or_default();
        (job.options.view, job.options.slice_plane) = (view, self.slice.unwrap_or(job.options.slice_plane));
        if job.get_effective_view() != view {
            return Err(input.format_error(xray::describe_unsupported_view(Some(&job.program))).into());
        }
        let mut sources = opened
            .get_shader_path()
            .map_or(Vec::new(), |shader| export::list_source_files(&NativeFileSystem, &job.program, shader));
        // A still image that embeds its source may overwrite the PNG that it was loaded from.
        sources.extend(animation.map(|_| self.frame.file.clone()));
        let plan = ExportPlan {
            source_paths: sources,
            start_time: job.inputs.time,
            animation,
            sample_count: self.samples,
            render_mode: self.accel.get_render_mode(),
            embedded_shader_name: self.embed.then(|| opened.get_file_name()),
            ..ExportPlan::for_still_image(RenderJob { inputs: input.inputs.clone(), ..job }, &self.output)
        };
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on()?);
        report_export_result(
            run_with_progress(|progress| {
                export::run_export(NativePlatform::new(), &plan, &mut renderer, progress).block_on()
            }),
            &input,
        )
    }
}
