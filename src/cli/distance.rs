//! `marchpad distance`

use glam::Vec3;
use pollster::FutureExt;
use serde_json::json;

use super::{CliResult, arguments, frame_args::FrameArgs};
use crate::{
    gpu::{Gpu, OffscreenRenderer},
    shader::SceneDimension,
};

#[derive(clap::Args)]
pub(super) struct DistanceArgs {
    #[command(flatten)]
    frame: FrameArgs,
    #[arg(help = tr_static!("A point; give it once for each", "点。調べる点の数だけ指定します"))]
    #[arg(long, required = true, value_name = "X,Y[,Z]", allow_hyphen_values = true, value_parser = arguments::parse_position)]
    at: Vec<std::vec::Vec<f32>>,
    #[arg(help = tr_static!("Print a JSON array of `at` and `distance`", "`at` と `distance` を JSON の配列で出力します"))]
    #[arg(long)]
    json: bool,
}

impl DistanceArgs {
    pub fn run(self) -> CliResult {
        let (input, job) = self.frame.load_job()?;
        let dimension_count =
            job.program.get_scene_dimension().map(|dimension| if dimension == SceneDimension::D2 { 2 } else { 3 });
        if let Some(dimension_count) =
            dimension_count.filter(|dimension_count| self.at.iter().any(|at| at.len() != *dimension_count))
        {
            let scene = job.program.get_scene_name();
            return Err(tr!(
                "error: this `{scene}` is {dimension_count}D, so each `--at` needs {dimension_count} numbers",
                "error: この `{scene}` は {dimension_count}D なので、`--at` には数を {dimension_count} つ指定してください"
            )
            .into());
        }
        let mut renderer = OffscreenRenderer::new(&Gpu::new_headless().block_on()?);
        let to_point = |at: &[f32]| Vec3::new(at[0], at[1], at.get(2).copied().unwrap_or_default());
        let distances: Result<Vec<_>, _> =
            self.at.iter().map(|at| renderer.evaluate_distance(&job, to_point(at)).block_on()).collect();
        let distances = distances.map_err(|error| input.format_error(error))?;
        if !self.json {
            return distances.into_iter().try_for_each(super::print_line);
        }
        let create_entry = |(at, distance): (&Vec<f32>, f32)| json!({ "at": super::to_json_numbers(at), "distance": super::to_json_numbers(&[distance])[0] });
        super::print_line(json!(self.at.iter().zip(distances).map(create_entry).collect::<Vec<_>>()))
    }
}
