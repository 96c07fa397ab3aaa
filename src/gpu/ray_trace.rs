//! Records the raymarching steps of one pixel (see `engine/trace.wgsl`).

use glam::{UVec2, Vec3};
use serde::Serialize;

use super::{
    PipelineSet, RenderError, RenderJob, data_pass,
    format::{format_number, format_point},
    pass_runner::PassRunner,
    tile::Tile,
    uniforms::XrayUniform,
};
use crate::shader::SceneDimension;

/// The number of texels that precede the list of steps.
const HEADER_TEXELS: u32 = 5;

/// One call to `scene`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarchStep {
    pub position: Vec3,
    pub distance: f32,
}

/// Why a march stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MarchTermination {
    /// No loop called `scene`.
    NoMarch,
    Hit,
    Escaped,
    OutOfSteps,
    StartedInside,
    NotANumber,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RayTrace {
    /// Relative to the top left of the image.
    pub pixel: UVec2,
    pub dimension: SceneDimension,
    /// The name of the distance function in the source.
    pub scene_name: String,
    pub color: [u8; 3],
    /// How often the pixel called `scene`, for any purpose.
    pub call_count: u32,
    pub step_count: u32,
    /// The first steps, up to the requested maximum.
    pub steps: Vec<MarchStep>,
    /// Without steps, `first_step` and `last_step` are both the first call to `scene`.
    pub first_step: MarchStep,
    pub last_step: MarchStep,
    /// The normalized gradient of the field at `last_step`.
    pub normal: Vec3,
    pub termination: MarchTermination,
}

/// Runs the trace pass for `pixel`, and reads back its first `listed_step_count` steps.
pub(super) async fn run_trace_pass(
    pass_runner: &mut PassRunner,
    pipelines: &PipelineSet,
    job: &RenderJob,
    xray_uniform: XrayUniform,
    pixel: UVec2,
    listed_step_count: u32,
) -> Result<RayTrace, RenderError> {
    let region = Tile { origin: pixel, size: UVec2::ONE };
    let texels = pass_runner
        .run_data_pass(
            pipelines,
            job,
            xray_uniform,
            region,
            data_pass::get_list_extent(HEADER_TEXELS + listed_step_count),
        )
        .await?;
    let decode_step = |&[x, y, z, distance]: &[f32; 4]| MarchStep { position: Vec3::new(x, y, z), distance };
    let [call_count, step_count, termination_code, _] = texels[0].map(|count| count as u32);
    let terminations = [
        MarchTermination::NoMarch,
        MarchTermination::Hit,
        MarchTermination::Escaped,
        MarchTermination::OutOfSteps,
        MarchTermination::StartedInside,
    ];
    Ok(RayTrace {
        pixel,
        dimension: job.program.get_scene_dimension().unwrap_or(SceneDimension::D3),
        scene_name: job.program.get_scene_name().into(),
        color: [0, 1, 2].map(|channel| (texels[4][channel] * 255.0).round() as u8),
        call_count,
        step_count,
        steps: texels[HEADER_TEXELS as usize..]
            .iter()
            .take(listed_step_count.min(step_count) as usize)
            .map(decode_step)
            .collect(),
        first_step: decode_step(&texels[1]),
        last_step: decode_step(&texels[2]),
        normal: decode_step(&texels[3]).position,
        termination: terminations.get(termination_code as usize).copied().unwrap_or(MarchTermination::NotANumber),
    })
}

impl RayTrace {
    /// Returns `None` unless at least two steps have distinct positions.
    pub fn get_direction(&self) -> Option<Vec3> {
        (self.last_step.position - self.first_step.position).try_normalize()
    }

    /// Returns the distance from the first step to `step`.
    pub fn get_step_depth(&self, step: &MarchStep) -> f32 {
        step.position.distance(self.first_step.position)
    }

    /// Returns the index of the last listed step or, for an escaped ray, of its last near miss.
    pub fn find_key_step_index(&self) -> usize {
        let find_last_near_miss =
            || self.steps.windows(2).rposition(|pair| pair[1].distance < pair[0].distance).map_or(0, |index| index + 1);
        if self.termination == MarchTermination::Escaped {
            find_last_near_miss()
        } else {
            self.steps.len().saturating_sub(1)
        }
    }

    /// Whether `last_step` and `normal` describe a point that is visible in the pixel.
    pub fn has_visible_point(&self) -> bool {
        self.call_count > 0 && !matches!(self.termination, MarchTermination::Escaped)
    }

    /// Why the march stopped, in a sentence or two.
    pub fn describe_termination(&self) -> String {
        let (step_count, position) = (self.step_count, format_point(self.last_step.position, self.dimension));
        let (distance, depth) =
            (format_number(self.last_step.distance), format_number(self.get_step_depth(&self.last_step)));
        let scene_name = &self.scene_name;
        let plural = if step_count == 1 { "" } else { "s" };
        let step_count_text = tr!("{step_count} step{plural}", "{step_count} ステップ");
        match self.termination {
            MarchTermination::NoMarch if self.call_count == 0 => {
                tr!("This pixel never calls `{scene_name}`.", "このピクセルは `{scene_name}` を呼びません。")
            }
            MarchTermination::NoMarch if self.last_step.distance < 0.0 => {
                tr!(
                    "Inside: at {position}, `{scene_name}` returns {distance}.",
                    "内側です。{position} で `{scene_name}` は {distance} を返します。"
                )
            }
            MarchTermination::NoMarch => {
                tr!(
                    "Outside: at {position}, `{scene_name}` returns {distance}.",
                    "外側です。{position} で `{scene_name}` は {distance} を返します。"
                )
            }
            MarchTermination::OutOfSteps | MarchTermination::Escaped
                if step_count > 1 && self.get_direction().is_none() =>
            {
                tr!(
                    "The ray never moves: all {step_count_text} measure at {position}. Add each distance to the depth, and measure at the new point.",
                    "レイが動いていません。{step_count_text}すべて {position} で測っています。距離を奥行きに足し、進んだ先で測ってください。"
                )
            }
            MarchTermination::Hit => tr!(
                "Hit: after {step_count_text} the ray is {depth} along, at {position}, and the surface is only {distance} away.",
                "当たりました。{step_count_text}で {depth} 進み、{position} で表面までの距離が {distance} になりました。"
            ),
            MarchTermination::Escaped => tr!(
                "Escaped: after {step_count_text} the ray is {depth} along, and the nearest surface is still {distance} away.",
                "何にも当たりませんでした。{step_count_text}で {depth} 進んでも、最も近い表面まで {distance} あります。"
            ),
            MarchTermination::OutOfSteps => tr!(
                "Out of steps: all {step_count_text} took the ray only {depth} along, with a surface {distance} away. Steps are short beside a surface, so allow more.",
                "ステップ切れです。{step_count_text}を使い切っても {depth} しか進まず、表面まで {distance} 残っています。表面のそばでは歩幅が小さくなるので、ステップ数を増やしてください。"
            ),
            MarchTermination::StartedInside => {
                let (position, distance) =
                    (format_point(self.first_step.position, self.dimension), format_number(self.first_step.distance));
                tr!(
                    "Started inside: at the camera, {position}, `{scene_name}` is already {distance}.",
                    "形の内側から始まっています。カメラの位置 {position} で、`{scene_name}` がすでに {distance} です。"
                )
            }
            MarchTermination::NotANumber => tr!(
                "Lost: `{scene_name}` returned {distance}, which is not finite.",
                "進めなくなりました。`{scene_name}` が距離ではない値 {distance} を返しました。"
            ),
        }
    }
}
