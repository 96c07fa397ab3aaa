//! The resources of bind group 1: `@image` textures, samplers, and the previous frame.

use std::{borrow::Cow, ops::Range, sync::Arc};

use glam::UVec2;
use naga::{GlobalVariable, ImageClass, ImageDimension, Module, ScalarKind, TypeInner};

use crate::shader::{
    TextDiagnostic,
    source::linked::{LinkedSource, RENAME_SUFFIX},
};

/// The library texture that `previous` reads. A user's copy of it, as in an exported file, is bound in the same way.
pub(in crate::shader) const PREVIOUS_FRAME_VARIABLE: &str = "previous_frame";

/// An image that has been decoded successfully.
pub struct Bitmap {
    /// The encoded file, which presets embed.
    pub encoded_bytes: Arc<[u8]>,
    /// The size of mip level 0, in texels.
    pub size: UVec2,
    /// The decoded texels.
    pub mip_chain: MipChain,
}

/// The mip levels of a [`Bitmap`], down to one texel.
pub enum MipChain {
    /// Held in memory.
    Cached(Vec<MipLevel>),
    /// Too large to keep in memory in addition to the texture. The function decodes the levels from
    /// [`Bitmap::encoded_bytes`].
    Deferred(fn(&[u8]) -> Option<Vec<MipLevel>>),
}

/// One level of a [`MipChain`].
#[derive(Clone)]
pub struct MipLevel {
    /// In texels.
    pub size: UVec2,
    /// Bottom row first, four bytes per texel.
    pub rgba: Vec<u8>,
}

impl Bitmap {
    /// Returns the approximate texture size in bytes, including mipmaps.
    pub fn get_texture_bytes(&self) -> usize {
        self.size.element_product() as usize * 4 * 4 / 3
    }

    /// Returns the mip levels, decoding them if they are not cached.
    pub fn load_mip_levels(&self) -> Cow<'_, [MipLevel]> {
        match &self.mip_chain {
            MipChain::Cached(levels) => levels.into(),
            MipChain::Deferred(decode) => decode(&self.encoded_bytes)
                .expect("`Bitmap::encoded_bytes` was decoded successfully when it was loaded")
                .into(),
        }
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.size.fmt(f)
    }
}

/// A texture marked `@image`.
#[derive(Clone, Debug)]
pub struct ImageInput {
    /// The path relative to the shader's directory, with forward slashes.
    pub path: String,
    /// The byte range of the annotation in the WGSL that was validated. See [`crate::shader::Program::get_image_span`].
    pub(in crate::shader) annotation_range: Range<usize>,
    /// The binding index in group 1.
    pub binding: u32,
    /// `None` until [`crate::shader::Program::load_images`] has run. A uniform gray texture is bound until then.
    pub bitmap: Option<Arc<Bitmap>>,
}

/// The kind of resource at a binding of group 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// A float texture that an [`ImageInput`] fills.
    Image,
    /// The shared sampler, with linear filtering and repeat addressing.
    Sampler,
    /// The previous frame, as a `u32` texture of float bit patterns.
    PreviousFrame,
    /// A `u32` texture that a pruned `scene` reads.
    SceneTable(SceneTable),
}

/// A texture of `engine/pruning.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneTable {
    /// One word for each cell of the grids: the address of its instructions.
    Cells,
    /// The shapes of each distinct cell, with four words to a texel.
    Instructions,
}

impl SceneTable {
    /// Returns the width in texels.
    pub fn get_width(self) -> usize {
        if self == Self::Cells { 1024 } else { 2047 }
    }

    /// Returns the number of words in a row.
    pub fn count_row_words(self) -> usize {
        self.get_width() * if self == Self::Cells { 1 } else { 4 }
    }
}

impl Resource {
    /// Returns the binding index and resource kind of `global`, or `None` if marchpad can't bind it.
    pub(in crate::shader) fn from_global(module: &Module, global: &GlobalVariable) -> Option<(u32, Self)> {
        let binding = global.binding.as_ref().filter(|binding| binding.group == 1)?.binding;
        let name = global.name.as_deref().unwrap_or_default();
        let is_previous = name.trim_end_matches(RENAME_SUFFIX) == PREVIOUS_FRAME_VARIABLE;
        let resource = match module.types[global.ty].inner {
            _ if name == "marchpad_scene_cells" => Self::SceneTable(SceneTable::Cells),
            _ if name == "marchpad_scene_instructions" => Self::SceneTable(SceneTable::Instructions),
            TypeInner::Sampler { comparison: false } => Self::Sampler,
            TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class } => match class {
                ImageClass::Sampled { kind: ScalarKind::Float, multi: false } => Self::Image,
                ImageClass::Sampled { kind: ScalarKind::Uint, multi: false } if is_previous => Self::PreviousFrame,
                _ => return None,
            },
            _ => return None,
        };
        Some((binding, resource))
    }
}

/// A global variable that marchpad binds.
#[derive(Debug)]
pub(in crate::shader) struct BoundResource {
    pub binding: u32,
    pub resource: Resource,
    /// The byte range of its declaration, or `None` if the library declares it.
    pub span: Option<Range<usize>>,
}

/// Collects the group 1 resources of the user's source and of the linked library items.
pub(in crate::shader) fn collect_bindings(
    module: &Module,
    source: &LinkedSource,
) -> Result<Vec<BoundResource>, TextDiagnostic> {
    const MAX_BINDINGS: u32 = 32;
    let mut bindings: Vec<BoundResource> = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        let Some((binding, resource)) = Resource::from_global(module, global) else { continue };
        let span = module.global_variables.get_span(handle).to_range().and_then(|span| source.map_span_to_user(span));
        let conflict = bindings.iter().find(|other| other.binding == binding);
        if conflict.is_some() || binding >= MAX_BINDINGS {
            let error = TextDiagnostic::new_error(tr!(
                "`@binding({binding})` of group 1 is not free",
                "グループ 1 の `@binding({binding})` は使えません"
            ));
            let error = error.with_span(span.or(conflict.and_then(|conflict| conflict.span.clone())));
            return Err(error.with_hint(tr_static!(
                "Give each image and sampler its own number, from 0 to 15.",
                "画像とサンプラーには、0 から 15 までの別々の番号を付けてください。"
            )));
        }
        bindings.push(BoundResource { binding, resource, span });
    }
    Ok(bindings)
}

/// Normalizes the path `argument` of an `@image` annotation. The path must stay inside the shader's directory, so that
/// the shader and its images can be shared together.
pub fn parse_image_path(argument: &str) -> Result<String, String> {
    let name = argument.trim_matches('"').replace('\\', "/");
    let components: Vec<_> = name.split('/').filter(|component| *component != ".").collect();
    if components.is_empty()
        || components.iter().any(|component| matches!(*component, "" | "..") || component.contains(':'))
    {
        return Err(tr!(
            "`@image` needs the name of a file in the shader's directory, or in a directory inside that",
            "`@image` には、シェーダーと同じフォルダーか、その中のフォルダーにあるファイルの名前を書きます"
        ));
    }
    Ok(components.join("/"))
}
