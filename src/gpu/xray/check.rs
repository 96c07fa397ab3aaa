//! The field check: finds defects in a `scene`'s distance field, and their positions (see `engine/field_check.wgsl`).

use glam::{UVec2, Vec3};

use crate::{
    gpu::{OffscreenRenderer, RenderError, RenderJob, camera_estimate::CameraEstimate, format::format_point},
    shader::{Diagnostic, Pass, SceneDimension},
};

/// The grid of rays that are checked, distributed over the image.
const RAY_GRID_SIZE: UVec2 = UVec2::new(48, 28);

/// The defect that one ray found. The discriminant is the ray's result code divided by 1000.
#[derive(Clone, Copy, PartialEq)]
enum FieldDefect {
    NoSurface = 1,
    Overshoot = 3,
    SteepGradient = 4,
    CellOverflow = 5,
    CameraInside = 6,
    NotANumber = 7,
}

impl OffscreenRenderer {
    /// Returns a warning for the most severe defect that is visible in the job's image. Skips a program without a
    /// `scene`, one with a warning that already names the cause, and GLSL, which is mostly finished third-party code
    /// and often steep on purpose.
    pub async fn check_field(&mut self, job: &RenderJob) -> Result<Vec<Diagnostic>, RenderError> {
        let is_exempt =
            job.program.is_glsl() || job.program.get_warnings().iter().any(|warning| warning.invalidates_sdf);
        let Some(dimension) = job.program.get_scene_dimension().filter(|_| !is_exempt) else { return Ok(Vec::new()) };
        let trace_pipelines = self.get_xray_pipelines(job, Pass::Trace).await?;
        let camera = CameraEstimate::from_trace_pass(&mut self.renderer.pass_runner, &trace_pipelines, job).await?;
        let pipelines = self.get_xray_pipelines(job, Pass::FieldCheck).await?;
        let mut rays = self
            .renderer
            .pass_runner
            .run_data_pass(&pipelines, job, camera.to_uniform(), job.get_region(), RAY_GRID_SIZE)
            .await?;
        rays.retain(|ray| ray[3] >= 1000.0);
        rays.sort_by(|a, b| a[3].total_cmp(&b[3]));

        // In order of severity. A few steep rays are usually fractal folds or distant points, so a defect needs a
        // minimum ray count, and the reported slope is the 90th percentile.
        let min_ray_counts = [
            (FieldDefect::NotANumber, 1),
            (FieldDefect::CameraInside, rays.len() / 2),
            (FieldDefect::CellOverflow, 3),
            (FieldDefect::SteepGradient, rays.len() / 50),
            (FieldDefect::Overshoot, 4),
            (FieldDefect::NoSurface, rays.len()),
        ];
        let create_warning = |(defect, min_ray_count): (FieldDefect, usize)| {
            let matching_rays: Vec<_> = rays.iter().filter(|ray| ray[3] as u32 / 1000 == defect as u32).collect();
            let [x, y, z, code] =
                **matching_rays.get(matching_rays.len() * 9 / 10).filter(|_| matching_rays.len() >= min_ray_count)?;
            let slopes = [matching_rays[matching_rays.len() / 10][3] % 1000.0, code % 1000.0];
            Some(
                defect
                    .to_diagnostic(&format_point(Vec3::new(x, y, z), dimension), slopes, dimension)
                    .with_span(job.program.get_scene_span()),
            )
        };
        // Only the first is reported, because a minor defect is often a consequence of a more severe one.
        Ok(min_ray_counts.into_iter().find_map(create_warning).into_iter().collect())
    }
}

impl FieldDefect {
    fn to_diagnostic(self, position: &str, [low_slope, slope]: [f32; 2], dimension: SceneDimension) -> Diagnostic {
        // Sampling slightly overestimates the slope. Round up, because the suggested divisor must not be too small.
        let slope = ((slope - 0.02) * 10.0).ceil() / 10.0;
        let (message, hint) = match self {
            Self::NotANumber => (
                tr!(
                    "`scene` returns NaN or infinity at {position}",
                    "{position} で `scene` が NaN または無限大を返します"
                ),
                tr!(
                    "Look for a division by zero, `normalize` of a zero vector, or `sqrt`, `log` or `pow` of a negative number.",
                    "ゼロでの割り算、ゼロベクトルの `normalize`、負の数の `sqrt`・`log`・`pow` がないか探してください。"
                ),
            ),
            Self::CameraInside => (
                tr!("the camera is inside a shape, at {position}", "カメラが形の内側 {position} にあります"),
                tr!(
                    "Make the shape smaller, or move it or the camera. If the whole world is solid, look for a flipped sign.",
                    "形を小さくするか、形かカメラを動かしてください。空間全体が埋まっているなら、符号が逆になっていないか確かめてください。"
                ),
            ),
            Self::CellOverflow => (
                tr!(
                    "a shape overflows its repeat cell near {position}",
                    "{position} のあたりで、形が繰り返しのセルからはみ出しています"
                ),
                tr!(
                    "A cell evaluates only its own copy, so the shape is cut at the boundary. Centre it in the cell, make it smaller, or make the period longer.",
                    "各セルは自分の中の形しか知らないので、境目で形が切れます。形をセルの中央に置くか、小さくするか、周期を長くしてください。"
                ),
            ),
            Self::Overshoot => (
                tr!(
                    "a step lands inside a shape near {position}",
                    "{position} のあたりで、1 歩が形の内側まで入り込んでいます"
                ),
                tr!(
                    "The field overestimates the distance there. A repeat cell ignores a taller or nearer shape in the next cell: take the minimum over the neighbouring cells too, or return a fraction of the distance.",
                    "そこでは距離場が実際より遠い距離を返しています。繰り返しのセルは、隣のセルにある大きな形や近い形を知りません。隣のセルも含めた最小値を取るか、距離に 1 より小さい数を掛けてください。"
                ),
            ),
            Self::SteepGradient => (
                tr!(
                    "the field is steeper than 1: {slope:.1} times, near {position}",
                    "距離場の傾きが 1 を超えています。{position} のあたりで {slope:.1} 倍です"
                ),
                tr!(
                    "It overestimates the distance, so a step can jump through a surface. Divide the distance by {slope:.1}. A shape scaled as `f(p * s)` needs `f(p * s) / s`, and shapes are joined with `min`, not `+`.",
                    "実際より遠い距離を返すので、1 歩で表面を飛び越えることがあります。距離を {slope:.1} で割ってください。`f(p * s)` で拡大縮小した形は `f(p * s) / s` にします。形をつなげるには、`+` ではなく `min` を使います。"
                ),
            ),
            Self::NoSurface if dimension == SceneDimension::D2 => (
                tr!(
                    "nothing is in view: the field is far from zero all over the image, as at {position}",
                    "何も映っていません。{position} など、絵のどこでも距離が 0 から離れています"
                ),
                tr!(
                    "Is the shape off to one side, or is its size not subtracted?",
                    "形が画面の外にあるか、大きさを引き忘れていませんか。"
                ),
            ),
            Self::NoSurface => (
                tr!(
                    "nothing is in view: no ray from {position} comes near a surface",
                    "何も映っていません。{position} から出たどのレイも表面に近づきません"
                ),
                tr!(
                    "Is the shape behind the camera or off to one side, or is its size not subtracted?",
                    "形がカメラの後ろや画面の外にあるか、大きさを引き忘れていませんか。"
                ),
            ),
        };
        let varying_slope_note = tr_static!(
            "The slope varies with position. A squared distance, such as `dot(p, p)`, does that: use `length`.",
            "傾きは場所によって違います。`dot(p, p)` のような距離の 2 乗はそうなるので、`length` を使ってください。"
        );
        let notes = (self == Self::SteepGradient && slope > 1.5 * low_slope)
            .then(|| varying_slope_note.into())
            .into_iter()
            .collect();
        Diagnostic { notes, ..Diagnostic::new_warning(message).with_hint(hint) }
    }
}
