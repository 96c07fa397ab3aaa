//! Detects whether a file has a `scene` function that X-ray can inspect, and its dimension.

use super::entry_point::{check_hook, find_function, has_signature};
use crate::shader::{EntryPointKind, source::syntax::Syntax};

/// The dimension of the point that `scene` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneDimension {
    /// `fn scene(p: vec2f) -> f32`
    D2,
    /// `fn scene(p: vec3f) -> f32`. With a user-defined marcher, it may return a vector whose `x` is the distance.
    D3,
}

impl SceneDimension {
    pub(in crate::shader) fn from_syntax(syntax: &Syntax) -> Option<Self> {
        let has_scene_of_kind = |kind| check_hook(syntax, "scene", kind).is_ok();
        (has_scene_of_kind(EntryPointKind::Sdf3d) || scene_returns_vector(syntax))
            .then_some(Self::D3)
            .or(has_scene_of_kind(EntryPointKind::Sdf2d).then_some(Self::D2))
    }
}

fn scene_returns_vector(syntax: &Syntax) -> bool {
    let returns_vector = |scene, length| has_signature(syntax, scene, &format!("fn scene(p: vec3f) -> vec{length}f"));
    find_function(syntax, "scene").is_some_and(|scene| (2..=4).any(|length| returns_vector(scene, length)))
}

/// Returns the engine files that adapt to the signature of this file's `scene`.
pub(in crate::shader) fn get_engine_files(syntax: &Syntax) -> &'static [&'static str] {
    match SceneDimension::from_syntax(syntax) {
        Some(SceneDimension::D2) => &["scene_2d"],
        _ if scene_returns_vector(syntax) => &["scene_vector", "scene_3d"],
        _ => &["scene_3d"],
    }
}
