//! The shaders and presets embedded in the binary, by name.

use include_dir::{Dir, include_dir};

use super::normalize_line_endings;
use crate::shader::library;

static PRESETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

/// The name and source of each shader. Line endings are normalized, as a Windows checkout may embed CRLF.
pub fn list_shaders() -> impl Iterator<Item = (&'static str, String)> {
    ["", "gallery"]
        .into_iter()
        .flat_map(library::list_embedded_shaders)
        .map(|(name, text)| (name, normalize_line_endings(text)))
}

/// The entries of [`list_shaders`] that the gallery shows. Each source starts with a comment that describes it.
pub fn list_gallery_shaders() -> impl Iterator<Item = (&'static str, String)> {
    let mut shaders: Vec<_> = list_shaders().filter(|(name, _)| *name != "starter").collect();
    shaders.sort_by_key(|(name, _)| (*name != "lattice", *name == "blobs"));
    shaders.into_iter()
}

/// The name and TOML text of each preset.
pub fn list_presets() -> impl Iterator<Item = (&'static str, String)> {
    let files = PRESETS.files().filter(|file| super::is_preset(file.path()));
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, normalize_line_endings(file.contents_utf8()?))))
}

pub fn find_shader(name: &str) -> Option<String> {
    list_shaders().find(|(builtin_name, _)| *builtin_name == name).map(|(_, text)| text)
}

pub fn find_preset(name: &str) -> Option<String> {
    list_presets().find(|(builtin_name, _)| *builtin_name == name).map(|(_, text)| text)
}

/// Lists all built-in names for an error message.
pub(super) fn format_names() -> String {
    let shaders: Vec<_> = list_shaders().map(|(name, _)| name).collect();
    let presets: Vec<_> = list_presets().map(|(name, _)| name).collect();
    tr!("{} (shaders) and {} (presets)", "{}（シェーダー）と {}（プリセット）", shaders.join(", "), presets.join(", "))
}
