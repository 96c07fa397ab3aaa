//! Checks that a program has a `scene` that X-ray supports, and explains why when it has none.

use std::sync::Arc;

use crate::{
    gpu::{OffscreenRenderer, PipelineSet, RenderError, RenderJob, RenderMode},
    shader::{Diagnostic, Pass, Program},
};

impl OffscreenRenderer {
    /// Returns the pipelines of `pass`, or an error if the program has no `scene`.
    pub(super) async fn get_xray_pipelines(
        &mut self,
        job: &RenderJob,
        pass: Pass,
    ) -> Result<Arc<PipelineSet>, RenderError> {
        job.program.get_scene_dimension().ok_or_else(|| describe_unsupported_view(Some(&job.program)))?;
        self.get_or_build_pipelines(job, RenderMode::Data(pass)).await
    }
}

/// Explains why an X-ray view does not apply to `program`, which is `None` when there is no valid program.
pub fn describe_unsupported_view(program: Option<&Program>) -> Diagnostic {
    if program.and_then(Program::get_scene_dimension).is_some() {
        return Diagnostic::new_error(tr_static!(
            "a 2D `scene` has no rays, and so no steps or depth",
            "2D の `scene` にはレイがないので、ステップ数や奥行きもありません"
        ));
    }
    if program.is_some_and(Program::is_glsl) {
        return Diagnostic::new_error(tr_static!(
            "X-ray finds no distance function in this GLSL",
            "X線表示に使える距離関数が、この GLSL には見つかりません"
        ))
        .with_hint(tr_static!(
            "It looks for one that a loop calls, named `scene`, `map`, `GetDist`, `sdScene`, `sceneSDF`, `DE` or the like. It must take one `vec3`, and return a `float`, or a vector whose `x` is the distance.",
            "探しているのは、ループから呼ばれる `scene`、`map`、`GetDist`、`sdScene`、`sceneSDF`、`DE` などの名前の関数です。`vec3` を 1 つ受け取り、`float` か、`x` が距離のベクトルを返す必要があります。"
        ));
    }
    Diagnostic::new_error(tr_static!(
        "X-ray needs a `scene`, and the file has none",
        "X線表示には `scene` が必要ですが、このファイルにはありません"
    ))
    .with_hint(tr_static!(
        "Define `fn scene(p: vec3f) -> f32` or `fn scene(p: vec2f) -> f32`. A tutorial's `map` only needs that name.",
        "`fn scene(p: vec3f) -> f32` または `fn scene(p: vec2f) -> f32` を定義してください。チュートリアルの `map` なら、名前を変えるだけです。"
    ))
}
