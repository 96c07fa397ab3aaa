//! Generates GLSL's texture functions for each sampler type. All read a 2D image, through the helpers of
//! `engine/glsl/prelude.glsl`: a cube map is a panorama, and a volume or an array has the image as its only layer.

use std::collections::{BTreeSet, HashSet};

use super::{
    identifiers::{RENAME_SUFFIX, SAMPLER_TYPE},
    items::format_glsl_type,
    samplers::{
        Dimension::{self, Array, Cube, Line, Plane, Rectangle, Volume},
        SamplerType,
    },
};
use crate::shader::{Scalar, Type};

impl SamplerType {
    /// Converts the `vec4` in `texel` to the result type. An integer sampler reads the image's bytes.
    fn format_result(self) -> (String, String) {
        let ty = format_type(self.scalar, if self.is_shadow { 1 } else { 4 });
        let value = match self.scalar {
            _ if self.is_shadow => format!("float(p[{}] <= texel.r)", self.dimension.count_components().0),
            Scalar::F32 => "texel".into(),
            _ => format!("{ty}(round(texel * 255.0))"),
        };
        (ty, value)
    }
}

fn format_type(scalar: Scalar, len: usize) -> String {
    format_glsl_type(Type { scalar, len })
}

/// A scalar parameter, with the comma before it.
fn format_parameter(scalar: Scalar, name: &str) -> String {
    format!(", const {} {name}", format_type(scalar, 1))
}

/// The options encoded in the name of a sampling function, as in `textureProjLodOffset` or `texture2DGradEXT`.
struct SamplingFunction {
    dimension: Option<Dimension>,
    is_shadow: bool,
    is_projective: bool,
    has_level: bool,
    has_gradients: bool,
    has_offset: bool,
}

impl SamplingFunction {
    fn parse(name: &str) -> Option<Self> {
        let is_shadow = name.starts_with("shadow2D") && name.ends_with("EXT");
        let rest = name.strip_prefix(if is_shadow { "shadow" } else { "texture" })?;
        let (dimension, mut rest) = Dimension::split_prefix(rest).map_or((None, rest), |(a, b)| (Some(a), b));
        let is_projective = rest.strip_prefix("Proj").map(|after| rest = after).is_some();
        let has_level = rest.strip_prefix("Lod").map(|after| rest = after).is_some();
        let has_gradients = rest.strip_prefix("Grad").map(|after| rest = after).is_some();
        let has_offset = rest.strip_prefix("Offset").map(|after| rest = after).is_some();
        let is_valid = match dimension {
            Some(_) => !has_offset && matches!(rest, "" | "EXT" | "ARB"),
            None => rest.is_empty(),
        };
        (is_valid && !(has_level && has_gradients)).then_some(Self {
            dimension,
            is_shadow,
            is_projective,
            has_level,
            has_gradients,
            has_offset,
        })
    }

    fn generate_overloads(&self, sampler: SamplerType) -> Vec<Overload> {
        let dimension = sampler.dimension;
        let is_defined =
            self.dimension.is_none_or(|required| (required, self.is_shadow) == (dimension, sampler.is_shadow))
                && !(self.is_projective && matches!(dimension, Array | Cube))
                && !(self.has_offset && dimension == Cube);
        if !is_defined {
            return Vec::new();
        }
        let (coordinate_len, gradient_len) = dimension.count_components();
        let len = coordinate_len + usize::from(sampler.is_shadow) + usize::from(self.is_projective);
        let lengths = BTreeSet::from([len, if self.is_projective { 4 } else { len }]);

        let format_uv = |point: &str| match dimension {
            Line => format!("vec2({point}.x, 0.5)"),
            Rectangle => format!("{point}.xy / marchpad_texture_size(image.id).xy"),
            Cube => format!("marchpad_project_direction({point}.xyz)"),
            Plane | Volume | Array => format!("{point}.xy"),
        };
        let format_gradient = |name: &str| match dimension {
            Line => format!("vec2({name}, 0.0)"),
            Cube => format!("marchpad_project_gradient(p.xyz, {name})"),
            _ => format_uv(name),
        };
        let format_level = |level: &str| format!("marchpad_get_level_gradients(image.id, {level})");
        // The parameters before and after the offset, and the gradients that they give.
        let variants = if self.has_level {
            vec![(format_parameter(Scalar::F32, "level"), String::new(), format_level("level"))]
        } else if self.has_gradients {
            let ty = format_type(Scalar::F32, gradient_len);
            let gradients = format!("vec4({}, {})", format_gradient("dx"), format_gradient("dy"));
            vec![(format!(", const {ty} dx, const {ty} dy"), String::new(), gradients)]
        } else {
            // The derivatives of a panorama's coordinate are wrong at its seam.
            let (unbiased, biased) = match dimension {
                Line | Cube => (format_level("0.0"), format_level("bias")),
                _ => ("vec4(dFdx(uv), dFdy(uv))".into(), "vec4(dFdx(uv), dFdy(uv)) * exp2(bias)".into()),
            };
            vec![
                (String::new(), String::new(), unbiased),
                (String::new(), format_parameter(Scalar::F32, "bias"), biased),
            ]
        };

        let (offset_parameter, offset) = match (self.has_offset, dimension) {
            (false, _) => (String::new(), "ivec2(0)"),
            (true, Line) => (format_parameter(Scalar::I32, "offset"), "ivec2(offset, 0)"),
            (true, _) => (format!(", const {} offset", format_type(Scalar::I32, gradient_len)), "offset.xy"),
        };
        let (result_type, result) = sampler.format_result();
        let mut overloads = Vec::new();
        for len in lengths {
            let ty = format_type(Scalar::F32, len);
            let division = if self.is_projective { format!("p /= p[{}];", len - 1) } else { String::new() };
            for (before, after, gradients) in &variants {
                let texel = match sampler.scalar {
                    Scalar::F32 if !self.has_offset => {
                        "marchpad_texture(image.id, uv, uv_gradients.xy, uv_gradients.zw)".into()
                    }
                    Scalar::F32 => format!("marchpad_sample_linear(image.id, uv, uv_gradients, {offset})"),
                    _ => format!("marchpad_sample_nearest(image.id, uv, uv_gradients, {offset})"),
                };
                let uv = format_uv("p");
                overloads.push(Overload {
                    result_type: result_type.clone(),
                    parameters: format!(", {ty} p{before}{offset_parameter}{after}"),
                    body: format!(
                        "{division} vec2 uv = {uv}; vec4 uv_gradients = {gradients}; vec4 texel = {texel}; return {result};"
                    ),
                });
            }
        }
        overloads
    }
}

/// A function whose first parameter is the sampler `image`.
struct Overload {
    result_type: String,
    /// The parameters after the first, each preceded by a comma.
    parameters: String,
    body: String,
}

/// Returns no overloads if `name` is not a texture function, or is not defined for `sampler`.
fn generate_overloads(name: &str, sampler: SamplerType) -> Vec<Overload> {
    let dimension = sampler.dimension;
    let (coordinate_len, offset_len) = dimension.count_components();
    let (level_parameter, level) =
        if dimension == Rectangle { (String::new(), "0") } else { (format_parameter(Scalar::I32, "level"), "level") };
    match name {
        "textureSize" => {
            let result_type = format_type(Scalar::I32, if dimension == Cube { 2 } else { coordinate_len });
            let body = format!("return {result_type}(ivec3(marchpad_get_level_size(image.id, {level}), 1));");
            vec![Overload { result_type, parameters: level_parameter, body }]
        }
        "texelFetch" | "texelFetchOffset" if dimension != Cube && !sampler.is_shadow => {
            let format_xy =
                |name: &str| if dimension == Line { format!("ivec2({name}, 0)") } else { format!("{name}.xy") };
            let mut parameters = format!(", const {} p{level_parameter}", format_type(Scalar::I32, coordinate_len));
            let mut position = format_xy("p");
            if name == "texelFetchOffset" {
                parameters += &format!(", const {} offset", format_type(Scalar::I32, offset_len));
                position += &format!("+ {}", format_xy("offset"));
            }
            let (result_type, result) = sampler.format_result();
            let body = format!("vec4 texel = marchpad_fetch_texel(image.id, {position}, {level}); return {result};");
            vec![Overload { result_type, parameters, body }]
        }
        _ => SamplingFunction::parse(name).map_or_default(|function| function.generate_overloads(sampler)),
    }
}

/// The GLSL of the sampler structs and the texture functions that `words` name.
pub(super) fn generate_definitions(words: &HashSet<&str>) -> String {
    let is_relevant = |word: &&str| word.starts_with("tex") || word.starts_with("shadow") || word.contains("sampler");
    let words: BTreeSet<_> = words.iter().copied().filter(is_relevant).collect();
    let user_types =
        words.iter().filter_map(|&word| Some((word, SamplerType::parse(word.strip_suffix(RENAME_SUFFIX)?)?)));
    let user_types: Vec<_> = user_types.collect();
    let mut text: String = user_types.iter().map(|(name, _)| format!("struct {name} {{ int id; }};")).collect();

    // Where two of the shared struct's dimensions give one signature, the earlier one defines it.
    let channel_types = [Plane, Cube, Line, Volume]
        .map(|dimension| (SAMPLER_TYPE, SamplerType { scalar: Scalar::F32, dimension, is_shadow: false }));
    for name in words {
        let mut signatures = HashSet::new();
        for &(struct_name, sampler) in channel_types.iter().chain(&user_types) {
            for Overload { result_type, parameters, body } in
                generate_overloads(name.trim_end_matches(RENAME_SUFFIX), sampler)
            {
                let signature = format!("{name}(const {struct_name} image{parameters})");
                if signatures.insert(signature.clone()) {
                    text += &format!("{result_type} {signature} {{ {body} }}");
                }
            }
        }
    }
    text
}
