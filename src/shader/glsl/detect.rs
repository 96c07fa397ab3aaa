//! Distinguishes GLSL from WGSL by content, because presets, the history and the clipboard have no file name.

use std::path::Path;

use super::{items::is_type, tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
enum DetectedLanguage {
    /// The text declares an `fn`, even if it also contains GLSL syntax.
    Wgsl,
    /// The text has a `main` or a `mainImage`.
    Glsl,
    /// GLSL whose entry point is misspelled or missing.
    GlslWithNoEntry,
    Unknown,
}

fn detect_language(text: &str) -> DetectedLanguage {
    let (mut previous_words, mut has_entry, mut has_void, mut has_output) = ([""; 2], false, false, false);
    let (mut has_function, mut has_marchpad_entry) = (false, false);
    for token in tokens::tokenize_code(text) {
        let word = token.span.map_or("", |span| &text[span]);
        match (previous_words, word) {
            (["fn", name], "(") if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                return DetectedLanguage::Wgsl;
            }
            ([_, "main" | "mainImage"], "(") => has_entry = true,
            // `float scene(` indicates an attempt at a marchpad entry point, which is WGSL.
            ([_, "scene" | "pixel"], "(") => has_marchpad_entry = true,
            ([ty, name], "(") if (ty == "void" || is_type(ty)) && name.starts_with(char::is_alphabetic) => {
                has_function = true
            }
            (_, "void") => has_void = true,
            (_, "gl_FragColor" | "gl_FragCoord" | "fragColor" | "out_color") => has_output = true,
            _ => {}
        }
        previous_words = [previous_words[1], word];
    }
    match (has_entry, has_void && has_output || has_function && !has_marchpad_entry) {
        (true, _) => DetectedLanguage::Glsl,
        (false, true) => DetectedLanguage::GlslWithNoEntry,
        (false, false) => DetectedLanguage::Unknown,
    }
}

/// Whether `text` is a complete GLSL shader, even an invalid one.
pub fn is_glsl(text: &str) -> bool {
    matches!(detect_language(text), DetectedLanguage::Glsl | DetectedLanguage::GlslWithNoEntry)
}

/// Returns the extension for a new file that contains `text`.
pub fn get_file_extension(text: &str) -> &'static str {
    if is_glsl(text) { "frag" } else { "wgsl" }
}

/// Whether `path` has a GLSL file extension.
pub fn has_glsl_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["frag", "glsl"].iter().any(|glsl| extension.eq_ignore_ascii_case(glsl)))
}

/// Whether `pasted` is a complete GLSL shader and `text` is WGSL. If the language of `text` is unknown, as when it is
/// empty, `has_glsl_name` decides.
pub fn needs_separate_file(pasted: &str, text: &str, has_glsl_name: bool) -> bool {
    detect_language(pasted) == DetectedLanguage::Glsl
        && match detect_language(text) {
            DetectedLanguage::Wgsl => true,
            DetectedLanguage::Glsl | DetectedLanguage::GlslWithNoEntry => false,
            DetectedLanguage::Unknown => !has_glsl_name,
        }
}
