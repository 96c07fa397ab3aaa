//! Formats names and quick fixes for the diagnostics of the sibling modules.

use crate::shader::{
    TextFix,
    glsl::{
        identifiers::{BUILTIN_PREFIX, COLOR_OUTPUT, RENAME_SUFFIX, SAMPLER_TYPE},
        locals::ZERO_PREFIX,
    },
};

pub(super) fn create_insertion_fix(offset: usize, code: &str) -> TextFix {
    let trimmed_code = code.trim();
    TextFix {
        label: tr!("Add `{trimmed_code}`", "`{trimmed_code}` を追加"),
        edits: vec![(offset..offset, code.into())],
    }
}

/// Replaces the names that the translation generated in `text` with those that the user wrote.
pub(super) fn restore_user_names(text: &str) -> String {
    let text = text
        .replace(SAMPLER_TYPE, "sampler2D")
        .replace(ZERO_PREFIX, "")
        .replace(BUILTIN_PREFIX, "")
        .replace(RENAME_SUFFIX, "");
    text.replace(COLOR_OUTPUT, "gl_FragColor").replace("marchpad_coord", "gl_FragCoord")
}
