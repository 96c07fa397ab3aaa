//! Rewrites each `uniform`, `varying` and `out` of the four dialects as an ordinary global that marchpad initializes or
//! reads.

use std::collections::HashMap;

use super::{
    condition,
    identifiers::{RENAME_SUFFIX, SAMPLER_TYPE},
    images::{GRAY_SAMPLER_ID, ImageSamplers, PREVIOUS_FRAME_SAMPLER_ID, SILENT_SAMPLER_ID},
    items::{self, Item},
    tokens::{self, Token, TokenSliceExt},
};
use crate::shader::TextDiagnostic;

/// Each input function of `engine/glsl/inputs.wgsl`, without its `glsl_` prefix, and its names in the dialects.
pub(super) const INPUTS: [(&str, &[&str]); 12] = [
    ("time", &["time", "u_time", "iTime", "iGlobalTime", "fGlobalTime"]),
    ("resolution", &["resolution", "u_resolution", "iResolution", "v2Resolution"]),
    ("mouse", &["mouse"]),
    ("mouse_pixels", &["u_mouse"]),
    ("mouse_buttons", &["iMouse"]),
    ("frame", &["u_frame", "iFrame"]),
    ("frame_time", &["u_delta", "iTimeDelta", "fFrameTime"]),
    ("frame_rate", &["iFrameRate"]),
    ("date", &["u_date", "iDate"]),
    ("uv", &["v_texcoord", "out_texcoord", "vTexCoord", "vUv", "v_uv"]),
    ("surface_position", &["surfacePosition"]),
    ("surface_size", &["surfaceSize"]),
];

/// Whether `word` names an input in any dialect.
#[cfg(feature = "glsl")]
pub(super) fn is_input(word: &str) -> bool {
    INPUTS.iter().any(|(_, names)| names.contains(&word))
}

/// The inputs and the output that a shader declares.
#[derive(Default)]
pub(super) struct Interface {
    /// The `out` variable that holds the color.
    pub output: Option<Output>,
    pub reads_previous_frame: bool,
    pub reads_mouse_drag: bool,
    pub warnings: Vec<TextDiagnostic>,
}

/// An `out` variable.
pub(super) struct Output {
    pub name: String,
    pub is_array: bool,
    /// The output with the lowest rank is the image: location 0, then no location, then the other locations.
    rank: i64,
}

impl Output {
    fn new(qualifiers: &[Token], declaration: [&[Token]; 2]) -> Self {
        let read_layout = |key: &str| {
            let start = (0..qualifiers.len())
                .find(|&i| qualifiers.get_text(i) == key && qualifiers.get_text(i + 1) == "=")?
                + 2;
            let open = (0..start).rfind(|&i| qualifiers.get_text(i) == "layout")? + 1;
            condition::evaluate_condition(
                qualifiers.get(start..qualifiers.find_closing_bracket(open)?)?.split_top_level(",")[0],
            )
        };
        let rank = match (read_layout("location"), read_layout("index").unwrap_or(0)) {
            (Some(0), 0) => 0,
            (None, _) => 1,
            (Some(location), _) => location.saturating_add(2),
        };
        let [ty, declarator] = declaration;
        Self {
            name: declarator.get_text(0).into(),
            is_array: ty.get_text(1) == "[" || declarator.get_text(1) == "[",
            rank,
        }
    }
}

impl Interface {
    /// Returns the unqualified declarations that replace `item`, or `None` if it has no storage qualifier. `references`
    /// maps each identifier that the code uses to one of its tokens.
    pub fn rewrite_declaration<'a>(
        &mut self,
        item: &Item<'a>,
        references: &HashMap<&str, &Token>,
        images: &ImageSamplers,
    ) -> Result<Option<Vec<Item<'a>>>, TextDiagnostic> {
        let Some((storage, start)) = find_storage_qualifier(item) else { return Ok(None) };
        let Some([ty, declarators @ .., _]) =
            item.tokens.get(start..).filter(|_| item.tokens.get_text(item.tokens.len() - 1) == ";")
        else {
            return Ok(None);
        };
        // Bonzomatic's template declares these whether or not a shader uses them.
        if declarators.iter().any(|token| token.text.starts_with("uimage")) || ty.text.starts_with("uimage") {
            let reference = declarators.last().filter(|name| references.contains_key(&*name.text));
            let message = tr_static!(
                "marchpad has no images that a shader can write to",
                "シェーダーから書き込める画像には対応していません"
            );
            return reference.map_or(Ok(Some(Vec::new())), |name| Err(name.create_error(message)));
        }
        if declarators.get_text(0) == "{" {
            return Err(ty
                .create_error(tr_static!("marchpad can't fill a block of inputs", "入力のブロックには対応していません"))
                .with_hint(tr_static!(
                    "Declare each by itself, as in `uniform float time;`.",
                    "`uniform float time;` のように 1 つずつ宣言してください。"
                )));
        }
        // An array's length may follow the type, as in `vec4[2] colors`.
        let length_token_count =
            declarators.find_closing_bracket(0).filter(|_| declarators.get_text(0) == "[").map_or(0, |close| close + 1);
        let (full_type, declarators) =
            (&item.tokens[start..=start + length_token_count], &declarators[length_token_count..]);
        let mut declarations = Vec::new();
        for declarator in declarators.split_top_level(",").into_iter().filter(|declarator| !declarator.is_empty()) {
            let name = &declarator[0];
            let value = match references.get(&*name.text) {
                _ if declarator.iter().any(|token| token.text == "=") => None,
                _ if storage == "out" => {
                    let output = Output::new(&item.tokens[..start], [full_type, declarator]);
                    self.output = self.output.take().into_iter().chain([output]).min_by_key(|output| output.rank);
                    None
                }
                Some(reference) => {
                    let declarator = [declarator, &full_type[1..]].concat();
                    self.create_initializer(
                        &ty.text,
                        &declarator,
                        name.span.as_ref().map_or(reference, |_| name),
                        images,
                    )
                }
                None => None,
            };
            let end = value.map_or(";".into(), |value| format!("= {value};"));
            let tokens = [full_type, declarator, &tokens::synthesize_tokens(&end, name.span.as_ref())].concat();
            declarations.push(Item { tokens });
        }
        Ok(Some(declarations))
    }

    /// Returns the initializer of an input, or `None` to leave it zero. Warnings are reported at `warning_token`.
    fn create_initializer(
        &mut self,
        ty: &str,
        declarator: &[Token],
        warning_token: &Token,
        images: &ImageSamplers,
    ) -> Option<String> {
        let name = declarator.get_text(0);
        let format_size = |sampler: &str| format!("marchpad_texture_size({})", images.get_sampler_id(sampler));
        let input = INPUTS.iter().find(|(_, names)| names.contains(&name));
        let is_scalar_or_vector = declarator.len() == 1 && items::parse_type(ty).is_some();
        let message = if name == "iChannelResolution" {
            return Some(format!(
                "{ty}[]({})",
                [0, 1, 2, 3].map(|n| format!("{ty}({})", format_size(&format!("iChannel{n}")))).join(",")
            ));
        } else if let Some((function, _)) = input.filter(|_| is_scalar_or_vector) {
            self.reads_mouse_drag |= name == "iMouse";
            return Some(format!("{ty}(marchpad_{function}())"));
        } else if let Some((sampler, "")) =
            name.split_once("Resolution").filter(|_| is_scalar_or_vector && name.starts_with("u_tex"))
        {
            return Some(format!("{ty}({})", format_size(sampler)));
        } else if (ty == SAMPLER_TYPE || items::is_sampler(ty.trim_end_matches(RENAME_SUFFIX))) && declarator.len() == 1
        {
            let name = name.trim_end_matches(RENAME_SUFFIX);
            let id = images.get_sampler_id(name);
            self.reads_previous_frame |= id == PREVIOUS_FRAME_SAMPLER_ID;
            self.warn_about_sampler(id, name, warning_token);
            return Some(format!("{ty}({id})"));
        } else {
            tr!("marchpad has no input named `{name}`, so it is 0", "`{name}` という入力はないため、0 になります")
        };
        let hint = tr_static!(
            "To set it yourself, put `// @slider 0..1` after its declaration.",
            "自分で値を決めるには、宣言の後ろに `// @slider 0..1` と書いてください。"
        );
        let hint = (is_scalar_or_vector && declarator[0].span.is_some()).then(|| hint.into());
        self.warnings.push(TextDiagnostic {
            hint,
            ..TextDiagnostic::new_warning(message).with_span(warning_token.span.clone())
        });
        None
    }

    fn warn_about_sampler(&mut self, id: i32, name: &str, warning_token: &Token) {
        let warning = match id {
            SILENT_SAMPLER_ID => TextDiagnostic::new_warning(tr!(
                "marchpad has no audio, so `{name}` is silent",
                "marchpad は音声を扱わないため、`{name}` は無音になります"
            )),
            GRAY_SAMPLER_ID => TextDiagnostic::new_warning(tr!(
                "`{name}` has no image, so it is plain grey",
                "`{name}` には画像がないため、一様な灰色になります"
            ))
            .with_hint(tr!(
                "Choose File > Add image…, or declare it as `uniform sampler2D {name}; // @image wood.png`.",
                "「ファイル > 画像を追加…」を選ぶか、`uniform sampler2D {name}; // @image wood.png` と宣言してください。"
            )),
            _ => return,
        };
        self.warnings.push(warning.with_span(warning_token.span.clone()));
    }
}

/// Returns the storage qualifier that makes `item` an input or an output, and the token index of its type.
pub(super) fn find_storage_qualifier<'a>(item: &'a Item) -> Option<(&'a str, usize)> {
    let (mut qualifier, mut i) = (None, 0);
    loop {
        match item.tokens.get_text(i) {
            "layout" if item.tokens.get_text(i + 1) == "(" => i = item.tokens.find_closing_bracket(i + 1)?,
            word @ ("uniform" | "varying" | "attribute" | "in" | "out") => qualifier = Some(word),
            "flat" | "smooth" | "noperspective" | "centroid" | "invariant" => {}
            _ => return Some((qualifier?, i)),
        }
        i += 1;
    }
}
