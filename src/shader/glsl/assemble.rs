//! Combines naga's WGSL output with the engine code into an ordinary shader with a `pixel` function and controls, and
//! builds the source map back to the GLSL.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};

use super::{
    adapt::AdaptedShader,
    annotations::{Annotation, Constant},
    constants::{DEFERRED_OPERAND, FLOAT_FROM_BITS},
    identifiers::{ENGINE_PREFIX, USER_PREFIX},
    images::ImageSamplers,
    scene::SCENE,
};
use crate::shader::source::syntax::{LINE_BREAKS, Syntax};

/// The implementations of the stubs, except for the texture stubs.
static ENGINE: LazyLock<Syntax> =
    LazyLock::new(|| Syntax::new(include_str!("../../../shaders/engine/glsl/inputs.wgsl")));

/// Suffix for a control whose name is reserved in WGSL or by the engine.
pub(super) const CONTROL_SUFFIX: &str = "_glsl_control";

/// Generated WGSL, with a source map of `(WGSL span, GLSL span)` pairs.
#[derive(Debug, Default)]
pub(super) struct MappedWgsl {
    pub text: String,
    pub source_map: Vec<(Range<usize>, Range<usize>)>,
}

impl MappedWgsl {
    fn record_origin(&mut self, start: usize, origin: Option<&Range<usize>>) {
        self.source_map.extend(origin.map(|origin| (start..self.text.len(), origin.clone())));
    }

    /// Appends `constant` as WGSL, followed by its annotation if it has one.
    pub fn push_constant(&mut self, constant: &Constant, annotation: Option<&Annotation>) {
        for doc_line in annotation.iter().flat_map(|annotation| &annotation.doc) {
            self.text += &format!("///{}\n", replace_line_breaks(doc_line));
        }
        let (start, ty, numbers) = (self.text.len(), constant.ty, constant.format_components(&constant.value));
        let value = if ty.len == 1 { numbers } else { format!("{ty}({numbers})") };
        self.text += &format!("const {}: {ty} = {value}; ", escape_control_name(&constant.name));
        self.record_origin(start, Some(&constant.literal_span));
        match annotation {
            Some(annotation) => self.push_annotation(annotation),
            None => self.text.push('\n'),
        }
    }

    pub fn push_annotation(&mut self, annotation: &Annotation) {
        let start = self.text.len();
        self.text += &format!("// {}\n", replace_line_breaks(annotation.text));
        self.record_origin(start, Some(&annotation.span));
    }

    /// Appends naga's output `wgsl` without its stubs and loop markers, and then the engine code.
    pub fn push_code(
        &mut self,
        wgsl: &str,
        adapted: &AdaptedShader,
        sliders: &[Constant],
        scene_span: Option<&Range<usize>>,
    ) {
        let code = Syntax::new(wgsl);
        let find_slider = |word: &str| {
            let index = word.strip_prefix(ENGINE_PREFIX)?.strip_prefix("slider")?.strip_suffix("_value")?;
            sliders.get(index.parse::<usize>().ok()?)
        };
        let loop_marker = [ENGINE_PREFIX, "loop"].concat();
        for item in &code.items {
            let name = code.get_name(item);
            let is_stub = ENGINE.find_item_index(name).is_some()
                || name.starts_with("glsl_texture")
                || find_slider(name).is_some();
            if is_stub || name == loop_marker || name.starts_with(FLOAT_FROM_BITS) {
                continue;
            }
            let start = self.text.len();
            // For each enclosing loop: the index of its closing brace, and the output offset of its keyword.
            let mut loops: Vec<(usize, usize)> = Vec::new();
            let mut i = item.tokens.start;
            while i < item.tokens.end {
                loops.pop_if(|(end, _)| *end == i);
                if code.get_text(i) == loop_marker {
                    let index = code.get_text(i + 2).trim_end_matches('i').parse::<usize>().ok();
                    let origin = index.and_then(|index| adapted.loop_spans.get(index)?.clone());
                    self.source_map.extend(
                        loops.last().zip(origin).map(|((_, offset), origin)| (*offset..offset + "loop".len(), origin)),
                    );
                    i += "glsl_loop = 0 ;".split(' ').count();
                    continue;
                }
                if code.get_text(i) == "loop" {
                    loops.extend(code.get_matching_bracket(i + 1).map(|end| (end, self.text.len())));
                }
                match find_slider(code.get_text(i)) {
                    Some(constant) => {
                        self.text += &escape_control_name(&constant.name);
                        i += "()".len();
                    }
                    None if let Some(bits) = code.get_text(i).strip_prefix(FLOAT_FROM_BITS) => {
                        self.text +=
                            &format!("{FLOAT_FROM_BITS}({})", bits.split_inclusive('u').next().unwrap_or(bits));
                    }
                    None if code.get_text(i) == "let" && code.get_text(i + 1).starts_with(DEFERRED_OPERAND) => {
                        self.text += "var"
                    }
                    None => self.text += code.get_text(i),
                }
                self.text += &wgsl[code.tokens[i].span.end..code.get_span(i + 1..i + 2).start];
                i += 1;
            }
            let scene_span = scene_span.filter(|_| name == SCENE);
            // naga appends a number to each overload, and `_` to a name that ends with a digit.
            let name = name.strip_prefix(USER_PREFIX).unwrap_or(name);
            let names = [name, name.rsplit_once('_').map_or(name, |(stem, _)| stem)];
            let struct_name = name.rsplit_once("_type").map(|(stem, _)| stem);
            self.record_origin(
                start,
                scene_span.or(names.into_iter().chain(struct_name).find_map(|name| adapted.declarations.get(name))),
            );
        }
        self.text += &ENGINE.text;
    }

    /// WGSL cannot select a texture at run time, so each texture gets functions that sample it or delegate to the next.
    /// With `is_clamped`, the previous frame is clamped as a fixed-point render target would be.
    pub fn push_textures(&mut self, images: &ImageSamplers, reads_previous: bool, is_clamped: bool) {
        let image = include_str!("../../../shaders/engine/glsl/texture_image.wgsl");
        let previous = reads_previous.then_some(include_str!("../../../shaders/engine/glsl/texture_previous.wgsl"));
        let fallback = include_str!("../../../shaders/engine/glsl/texture_fallback.wgsl");
        let others = previous.into_iter().chain([fallback]).map(|template| (template, None));
        let format_suffix = |index: usize| if index == 0 { String::new() } else { format!("_after{index}") };
        for (index, (template, annotation)) in
            images.0.iter().map(|(_, annotation)| (image, Some(annotation))).chain(others).enumerate()
        {
            let text = template.replace("THIS", &format_suffix(index)).replace("NEXT", &format_suffix(index + 1));
            let text = text.replace("INDEX", &index.to_string());
            let text = text.replace("READ", if is_clamped { "glsl_read_clamped" } else { "previous" });
            let (declaration, functions) = text.split_once("NOTE").unwrap_or((&text, ""));
            self.text += declaration;
            annotation.into_iter().for_each(|annotation| self.push_annotation(annotation));
            self.text += functions;
        }
    }
}

/// WGSL has more line terminators than GLSL, and each would end a comment.
fn replace_line_breaks(text: &str) -> String {
    text.replace(LINE_BREAKS, " ")
}

fn escape_control_name(name: &str) -> String {
    static RESERVED_NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let engine =
            ["frame", "pixel", SCENE, "previous", "image_sampler", "param", "local", "part", "private", "function"];
        RESERVED.iter().chain(BUILTIN_IDENTIFIERS).copied().chain(engine).collect()
    });
    let is_reserved = RESERVED_NAMES.contains(name)
        || [USER_PREFIX, ENGINE_PREFIX, "_"].iter().any(|prefix| name.starts_with(prefix));
    if is_reserved { format!("x{name}{CONTROL_SUFFIX}") } else { name.into() }
}

/// The inverse of [`escape_control_name`].
pub(super) fn unescape_control_name(name: &str) -> &str {
    name.strip_suffix(CONTROL_SUFFIX).map_or(name, |name| &name[1..])
}
