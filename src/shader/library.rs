//! The embedded WGSL: the library that users call, and the engine that wraps their code.

use std::{collections::HashSet, sync::LazyLock};

use include_dir::{Dir, include_dir};

use super::source::syntax::{Item, Syntax};

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// One file of the library or the engine.
#[derive(Debug)]
pub struct LibraryFile {
    /// The file name without its directory or extension.
    pub name: &'static str,
    /// The parsed source.
    pub syntax: Syntax,
}

/// Lists the name and source of each shader in `shaders/<directory>/`, or in `shaders/` if `directory` is empty.
pub fn list_embedded_shaders(directory: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let directory = if directory.is_empty() { Some(&SHADERS) } else { SHADERS.get_dir(directory) };
    let files =
        directory.into_iter().flat_map(Dir::files).filter(|file| file.path().extension() == Some("wgsl".as_ref()));
    files.filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
}

fn parse_directory(directory: &str) -> Vec<LibraryFile> {
    list_embedded_shaders(directory).map(|(name, text)| LibraryFile { name, syntax: Syntax::new(text) }).collect()
}

static LIBRARY: LazyLock<Vec<LibraryFile>> = LazyLock::new(|| parse_directory("lib"));
static ENGINE: LazyLock<Vec<LibraryFile>> = LazyLock::new(|| parse_directory("engine"));

/// Returns the files of `shaders/lib/`.
pub fn get_files() -> &'static [LibraryFile] {
    &LIBRARY
}

/// Lists the library items that user code may reference. Names that start with `marchpad_` are internal.
pub fn list_public_items() -> impl Iterator<Item = (&'static LibraryFile, &'static Item)> {
    let items = get_files().iter().flat_map(|file| file.syntax.items.iter().map(move |item| (file, item)));
    items.filter(|(file, item)| !file.syntax.get_name(item).starts_with("marchpad_"))
}

/// Returns the parsed `shaders/engine/<name>.wgsl`.
///
/// # Panics
/// If there is no such file.
pub fn get_engine_file(name: &str) -> &'static Syntax {
    &ENGINE.iter().find(|file| file.name == name).expect("`name` is a file of shaders/engine/").syntax
}

/// Whether the library or the engine references `name`, so that a user item with that name would capture the reference.
pub(super) fn references_name(name: &str) -> bool {
    static REFERENCED_NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let files = LIBRARY.iter().chain(ENGINE.iter()).map(|file| &file.syntax);
        files
            .flat_map(|syntax| (0..syntax.tokens.len()).filter(|&i| syntax.is_reference(i)).map(|i| syntax.get_text(i)))
            .collect()
    });
    REFERENCED_NAMES.contains(name)
}
