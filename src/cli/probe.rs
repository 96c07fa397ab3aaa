//! `marchpad probe`

use glam::UVec2;
use pollster::FutureExt;
use serde_json::json;

use super::{CliResult, arguments, frame_args::FrameArgs, to_json_numbers};
use crate::gpu::{
    Gpu, OffscreenRenderer, RenderMode,
    xray::{MarchStep, RayTrace, format_point},
};

/// Each listed step runs the whole pixel once more.
const MAX_LISTED_STEPS: u32 = 4096;

#[derive(clap::Args)]
pub(super) struct ProbeArgs {
    #[command(flatten)]
    frame: FrameArgs,
    #[arg(help = tr_static!("The pixel, from the image's top left, as in an image viewer", "ピクセル。画像ビューアーと同じく、絵の左上から数えます"))]
    #[arg(long, value_name = "X,Y", value_parser = arguments::parse_pixel)]
    pixel: UVec2,
    #[arg(help = tr_static!("Print one JSON object", "1 つの JSON オブジェクトで出力します"))]
    #[arg(long)]
    json: bool,
}

impl ProbeArgs {
    pub fn run(self) -> CliResult {
        let (input, mut job) = self.frame.load_job()?;
        if self.pixel.cmpge(job.size).any() {
            let ([x, y], [width, height]) = (self.pixel.to_array(), job.size.to_array());
            return Err(tr!(
                "error: pixel {x},{y} is outside an image of {width}x{height}",
                "error: ピクセル {x},{y} は {width}x{height} の絵の外にあります"
            )
            .into());
        }
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on()?);
        let trace = renderer.trace_ray(&job, self.pixel, MAX_LISTED_STEPS).block_on().map_err(|error| {
            // Rendering the pixel locates an infinite loop.
            job.options.tile = Some((self.pixel, UVec2::ONE));
            input.format_error(renderer.render_image(&job, RenderMode::Direct).block_on().err().unwrap_or(error))
        })?;
        if self.json {
            return super::print_line(to_json(&trace));
        }
        if !trace.steps.is_empty() {
            super::print_line(format_args!(
                "{:>4} {:>11} {:>11} {:>11} {:>11} {:>11}",
                "#",
                "x",
                "y",
                "z",
                tr_static!("depth", "奥行き"),
                tr_static!("distance", "距離")
            ))?;
        }
        for (step, number) in trace.steps.iter().zip(1..) {
            let ([x, y, z], depth, distance) = (step.position.to_array(), trace.get_step_depth(step), step.distance);
            super::print_line(format_args!("{number:4} {x:11.5} {y:11.5} {z:11.5} {depth:11.5} {distance:11.5}"))?;
        }
        super::print_line(trace.describe_termination())?;
        let ([red, green, blue], normal) = (trace.color, format_point(trace.normal, trace.dimension));
        super::print_line(tr!("Colour: {red}, {green}, {blue}", "色: {red}, {green}, {blue}"))?;
        if trace.has_visible_point() { super::print_line(tr!("Normal: {normal}", "法線: {normal}")) } else { Ok(()) }
    }
}

fn to_json(trace: &RayTrace) -> serde_json::Value {
    let serialize_step = |step: &MarchStep| {
        let numbers = to_json_numbers(&[trace.get_step_depth(step), step.distance]);
        json!({ "position": to_json_numbers(&step.position.to_array()), "depth": numbers[0], "distance": numbers[1] })
    };
    json!({
        "pixel": trace.pixel.to_array(),
        "colour": trace.color,
        "ending": trace.termination,
        "explanation": trace.describe_termination(),
        "step_count": trace.step_count,
        "steps": trace.steps.iter().map(serialize_step).collect::<Vec<_>>(),
        "last": (trace.call_count > 0).then(|| serialize_step(&trace.last_step)),
        "direction": trace.get_direction().map(|direction| to_json_numbers(&direction.to_array())),
        "normal": trace.has_visible_point().then(|| to_json_numbers(&trace.normal.to_array())),
    })
}
