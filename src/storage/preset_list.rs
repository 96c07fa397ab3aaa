//! Lists the presets that the panel shows, and derives their file names.

use std::path::{Path, PathBuf};

use super::{DataDirectory, FileError, Preset, builtin, disk, is_preset, sanitize_file_name, text};
use crate::platform::{FileSystem, RenameMode};

#[derive(Clone, Debug, PartialEq)]
pub struct PresetEntry {
    pub name: String,
    /// `None` for a built-in.
    pub path: Option<PathBuf>,
    pub preset: Result<Preset, FileError>,
}

/// Lists the built-ins, `classic` first, then the preset files sorted by name. Searches the data directory, the
/// directory of `shader`, and `presets` in that directory and in its parent. `loaded` is listed wherever it is.
pub fn list_presets(data_directory: &DataDirectory, shader: Option<&Path>, loaded: Option<&Path>) -> Vec<PresetEntry> {
    let file_system = data_directory.get_file_system();
    let mut builtins: Vec<_> = builtin::list_presets().collect();
    builtins.sort_by_key(|(name, _)| (*name != "classic", *name));

    let mut directories = vec![data_directory.get_presets_directory()];
    if let Some(shader_directory) = shader.map(|path| file_system.resolve_path(path)).as_deref().and_then(Path::parent)
    {
        directories.push(shader_directory.into());
        directories.extend(shader_directory.ancestors().take(2).map(|directory| directory.join("presets")));
    }
    let mut directories: Vec<_> = directories.iter().map(|directory| file_system.resolve_path(directory)).collect();
    directories.sort();
    directories.dedup();

    // macOS creates a hidden `._name.toml` beside each file on a USB drive.
    let is_listed = |path: &PathBuf| is_preset(path) && !disk::get_file_stem(path).starts_with('.');
    let external_path = loaded
        .map(|path| file_system.resolve_path(path))
        .filter(|path| !directories.iter().any(|directory| path.parent() == Some(directory)));
    let paths = directories
        .iter()
        .flat_map(|directory| disk::list_directory(file_system, directory))
        .chain(external_path)
        .filter(is_listed);
    let mut files: Vec<_> = paths.filter_map(|path| read_file_entry(file_system, path, &builtins)).collect();
    files.sort_by_cached_key(|entry| (entry.name.to_lowercase(), entry.path.clone()));

    let create_builtin_entry = |(name, text): &(&str, String)| PresetEntry {
        name: (*name).into(),
        path: None,
        preset: Preset::parse(file_system, text, Path::new(name)),
    };
    builtins.iter().map(create_builtin_entry).chain(files).collect()
}

fn read_file_entry(file_system: &dyn FileSystem, path: PathBuf, builtins: &[(&str, String)]) -> Option<PresetEntry> {
    let name = disk::get_file_stem(&path);
    let text = text::read_text_with_limit(file_system, &path, Preset::MAX_BYTES).map(|file| file.text);
    if builtins.iter().any(|(builtin_name, builtin_text)| *builtin_name == name && text.as_ref() == Ok(builtin_text)) {
        return None;
    }
    let is_in_presets_directory = path.parent().is_some_and(|directory| directory.ends_with("presets"));
    let is_intended_as_preset = is_in_presets_directory || text.as_deref().is_ok_and(has_shader_key);
    let preset = text.and_then(|text| Preset::parse(file_system, &text, &path));
    (is_intended_as_preset || preset.is_ok()).then_some(PresetEntry { name, path: Some(path), preset })
}

/// Distinguishes an invalid preset from another program's TOML.
fn has_shader_key(text: &str) -> bool {
    let mut root_lines = text.lines().take_while(|line| !line.trim_start().starts_with('['));
    root_lines.any(|line| line.split('=').next().is_some_and(|key| key.trim() == "shader"))
}

/// The preset path in `directory` for a user-entered `name`.
pub fn get_preset_path(directory: &Path, name: &str) -> PathBuf {
    let name = name.trim();
    let stem = name.rsplit_once('.').filter(|_| is_preset(name.as_ref())).map_or(name, |(stem, _)| stem);
    directory.join(format!("{}.toml", sanitize_file_name(stem)))
}

/// Renames a preset within its directory. Never overwrites another file.
pub fn rename_preset(file_system: &dyn FileSystem, path: &Path, name: &str) -> Result<PathBuf, FileError> {
    let new_path = get_preset_path(path.parent().unwrap_or(Path::new("")), name);
    // On a case-insensitive file system, renaming `dusk` to `Dusk` collides with the file itself.
    let differs_only_in_case =
        disk::get_file_stem(&new_path).to_lowercase() == disk::get_file_stem(path).to_lowercase();
    if differs_only_in_case && file_system.is_same_file(&new_path, path) {
        file_system.rename_file(path, &new_path, RenameMode::Replace).map_err(FileError::map_io(path))?;
    } else {
        if !file_system.is_symlink(path) {
            file_system.read_metadata(path).map_err(FileError::map_io(path))?;
        }
        file_system.rename_file(path, &new_path, RenameMode::NoReplace).map_err(FileError::map_io(&new_path))?;
    }
    Ok(new_path)
}
