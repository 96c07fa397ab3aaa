//! [`Program`]: a validated shader, with the analysis results that are available before a module is built.

pub(in crate::shader) mod build;
mod pre_pass;

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use self::{build::TrialCache, pre_pass::MarcherCache};
use super::lift::Lifting;
use crate::shader::{
    Bitmap, Control, Diagnostic, EntryPointKind, FrameInputs, ImageInput, Integral, Params, PrePassDisabledReason,
    Resource, SceneDimension, SourceSet, Span, Value,
    glsl::Translation,
    interface::annotation::Annotations,
    source::{joined::JoinedSource, syntax::Syntax},
};

/// A valid shader.
#[derive(Debug)]
pub struct Program {
    pub(in crate::shader) source: JoinedSource,
    /// The parsed WGSL: the text of `source`, or its translation from GLSL.
    pub(in crate::shader) syntax: Syntax,
    pub(in crate::shader) glsl: Option<Arc<Translation>>,
    pub(in crate::shader) entry_point_kind: EntryPointKind,
    pub(in crate::shader) annotations: Annotations,
    pub(in crate::shader) warnings: Vec<Diagnostic>,
    /// Indices of the user's items that the image depends on.
    pub(in crate::shader) reachable_items: BTreeSet<usize>,
    pub(in crate::shader) lifting: Lifting,
    pub(in crate::shader) trial_cache: TrialCache,
    pub(in crate::shader) scene_dimension: Option<SceneDimension>,
    /// Whether `scene` may read a variable that the pixel's code sets.
    pub(in crate::shader) scene_has_state: bool,
    pub(in crate::shader) has_automatic_head_start: bool,
    pub(in crate::shader) images: Vec<ImageInput>,
    pub(in crate::shader) resources: Vec<(u32, Resource)>,
    pub(in crate::shader) has_feedback: bool,
    pub(in crate::shader) reads_time: bool,
    pub(in crate::shader) reads_mouse: bool,
    /// A reason to disable the pre-pass that is known before the marcher is analyzed.
    pub(in crate::shader) pre_pass_disabled_reason: Option<PrePassDisabledReason>,
    pub(in crate::shader) marcher_cache: MarcherCache,
}

impl Program {
    /// Returns the files that were compiled, which every span of this program refers to.
    pub fn get_sources(&self) -> &SourceSet {
        &self.source.sources
    }

    /// Returns the original source of the main file.
    pub fn get_text(&self) -> &Arc<str> {
        self.get_sources().get_main_text()
    }

    /// Maps a byte `range` of `syntax` to the user's files.
    fn resolve_range(&self, range: Range<usize>) -> Span {
        let glsl_range = self.glsl.as_ref().map(|glsl| glsl.map_span_to_glsl(&range).unwrap_or_default());
        self.source.resolve_range(glsl_range.unwrap_or(range))
    }

    /// Whether the source is GLSL that was translated to WGSL.
    pub fn is_glsl(&self) -> bool {
        self.glsl.is_some()
    }

    /// Returns `None` if there is no `scene`, which X-ray requires.
    pub fn get_scene_dimension(&self) -> Option<SceneDimension> {
        self.scene_dimension
    }

    /// Returns the span of the name in the definition of `scene`.
    pub fn get_scene_span(&self) -> Option<Span> {
        let name = self.syntax.items[self.syntax.find_item_index("scene")?].name?;
        let range = self.glsl.as_ref().map_or(Some(self.syntax.get_token_span(name)), |glsl| glsl.scene_span.clone());
        range.map(|range| self.source.resolve_range(range))
    }

    /// Returns the name of the scene function in the source, which may differ from `scene` in GLSL.
    pub fn get_scene_name(&self) -> &str {
        self.get_scene_span().map_or("scene", |span| self.get_sources().get_span_text(&span))
    }

    /// Returns the sliders, colors and toggles, in source order.
    pub fn get_controls(&self) -> &[Control] {
        &self.annotations.controls
    }

    /// Returns the control named `name`.
    pub fn find_control(&self, name: &str) -> Option<&Control> {
        self.get_controls().iter().find(|control| control.name == name)
    }

    /// Returns the span of the literal of `control`, which must be one of this program's.
    pub fn get_control_span(&self, control: &Control) -> Span {
        let literal = self.syntax.find_initializer(self.syntax.items[control.item_index].keyword);
        self.resolve_range(self.syntax.get_span(literal.unwrap_or_default()))
    }

    /// Returns the `@integrate` constants, in source order.
    pub fn get_integrals(&self) -> &[Integral] {
        &self.annotations.integrals
    }

    /// Returns the `@image` textures, in source order.
    pub fn get_images(&self) -> &[ImageInput] {
        &self.images
    }

    /// Returns the span of the annotation of `image`, which must be one of this program's.
    pub fn get_image_span(&self, image: &ImageInput) -> Span {
        self.resolve_range(image.annotation_range.clone())
    }

    /// Sets each image's bitmap by calling `load` with its path. An error is reported at the image's annotation.
    pub fn load_images(
        &mut self,
        mut load: impl FnMut(&str) -> Result<Arc<Bitmap>, String>,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for index in 0..self.images.len() {
            match load(&self.images[index].path) {
                Ok(bitmap) => self.images[index].bitmap = Some(bitmap),
                Err(message) => {
                    errors.push(Diagnostic::new_error(message).with_span(self.get_image_span(&self.images[index])))
                }
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Returns the binding index and kind of each resource in group 1.
    pub fn get_resources(&self) -> &[(u32, Resource)] {
        &self.resources
    }

    /// Whether the shader reads its previous frame.
    pub fn has_feedback(&self) -> bool {
        self.has_feedback
    }

    /// Returns the warnings, in source order.
    pub fn get_warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Returns the maximum number of loop iterations per pixel.
    pub fn get_loop_budget(&self) -> u32 {
        self.annotations.loop_budget
    }

    /// Whether the image depends on time, given `params`.
    pub fn is_animated(&self, params: &Params) -> bool {
        let is_changing = |integral: &Integral| {
            self.reachable_items.contains(&integral.item_index) && integral.evaluate_rate(params) != 0.0
        };
        self.reads_time || self.get_integrals().iter().any(is_changing)
    }

    /// Whether the image depends on the pointer position.
    pub fn reads_mouse(&self) -> bool {
        self.reads_mouse
    }

    /// Whether the shader reads Shadertoy's `iMouse`, which follows the pointer only while the button is down.
    pub fn reads_mouse_drag(&self) -> bool {
        self.glsl.as_ref().is_some_and(|glsl| glsl.reads_mouse_drag)
    }
}

impl FrameInputs {
    /// Sets the time to `time`, and advances each integral over the difference at its current rate.
    pub fn seek_to(&mut self, program: &Program, time: f64) {
        for integral in program.get_integrals() {
            let sum = integral.advance_sum(integral.get_sum(&self.params), time - self.time, &self.params);
            self.params.insert(integral.name.clone(), Value::Number(sum));
        }
        self.time = time;
    }
}
