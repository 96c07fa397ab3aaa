//! Recovery copies: unsaved text stored outside the data directory, because its draft could not be written.

use std::path::{Path, PathBuf};

use super::{FileError, create_numbered, disk, sanitize_file_name};
use crate::platform::{FileSystem, StandardDirectory};

/// In order of preference: the shader's directory, the user's home directory, the temporary directory.
fn list_directories(file_system: &dyn FileSystem, shader: &Path) -> impl Iterator<Item = PathBuf> {
    let fallbacks = [StandardDirectory::Home, StandardDirectory::Temporary];
    let fallbacks = fallbacks.map(|directory| file_system.find_standard_directory(directory));
    shader.parent().map(PathBuf::from).into_iter().chain(fallbacks.into_iter().flatten())
}

/// The stem and the extension of a recovery copy of `shader`.
fn get_name_parts(shader: &Path) -> (String, String) {
    let extension = shader.extension().map_or("wgsl".into(), |extension| extension.to_string_lossy().into_owned());
    (format!("{}.unsaved", sanitize_file_name(&disk::get_file_stem(shader))), extension)
}

/// Writes `text` to a new file such as `scene.unsaved.wgsl` in the first directory that accepts it.
/// Returns its path, or the error of each directory.
pub fn write_copy(file_system: &dyn FileSystem, shader: &Path, text: &str) -> Result<PathBuf, Vec<FileError>> {
    let (stem, extension) = get_name_parts(shader);
    let mut errors = Vec::new();
    for directory in list_directories(file_system, shader) {
        match create_numbered(file_system, &directory, &stem, &extension, text.as_bytes()) {
            Ok(path) => return Ok(path),
            Err(error) => errors.push(error),
        }
    }
    Err(errors)
}

/// The newest recovery copy of `shader`, unless `shader` was modified after it.
pub fn find_copy(file_system: &dyn FileSystem, shader: &Path) -> Option<PathBuf> {
    let (stem, extension) = &get_name_parts(shader);
    let copies = list_directories(file_system, shader).flat_map(|directory| {
        (1..)
            .map(move |number| disk::get_numbered_path(&directory, stem, number, extension))
            .take_while(|path| file_system.is_file(path))
    });
    copies
        .max_by_key(|path| file_system.read_modified_time(path))
        .filter(|path| file_system.read_modified_time(path) >= file_system.read_modified_time(shader))
}
