//! Serializes a [`Preset`] into the existing TOML document, which preserves its comments and unknown keys.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::{BUILTIN_PREFIX, Preset, ShaderReference, VERSION};
use crate::{
    platform::{FileSystem, StandardDirectory},
    shader::Value,
    storage::{
        DataDirectory, FileError, FileErrorKind, TextFile, TextFormat, builtin, create_new, disk, save_bytes, text,
        toml::{as_number, parse_toml},
    },
};

impl Preset {
    /// Creates or replaces `path`. An existing file that is not a valid preset is first copied to the trash; a preset
    /// of a newer version is an error.
    pub fn save(&self, path: &Path, data_directory: &DataDirectory) -> Result<(), FileError> {
        let file_system = data_directory.get_file_system();
        let old = match text::read_text_with_limit(file_system, path, Self::MAX_BYTES) {
            Err(error) if error.kind == FileErrorKind::NotFound => None,
            old => Some(old?),
        };
        let old_document =
            old.as_ref().and_then(|old| parse_toml(&old.text).ok()).filter(|old| old.contains_key("shader"));
        if old_document
            .as_ref()
            .and_then(|old_document| old_document.get("version")?.as_integer())
            .is_some_and(|version| version > VERSION)
        {
            return Err(FileError::new(path, FileErrorKind::NewerVersion));
        }
        let updated_text = old_document
            .and_then(|old_document| self.serialize_into(old_document.into_mut(), path, data_directory).ok());
        let would_lose_data = |old: &TextFile| {
            updated_text.is_none() || old.is_lossy || Self::parse(file_system, &old.text, path).is_err()
        };
        if old.as_ref().is_some_and(would_lose_data) {
            data_directory.copy_to_trash(path)?;
        }
        let text = updated_text.map_or_else(|| self.serialize_into(DocumentMut::new(), path, data_directory), Ok)?;
        save_bytes(file_system, path, &old.map_or_else(TextFormat::default, |old| old.format).encode_text(&text))
    }

    /// Fails with [`FileErrorKind::AlreadyExists`] if `path` exists.
    pub fn save_new(&self, path: &Path, data_directory: &DataDirectory) -> Result<(), FileError> {
        create_new(
            data_directory.get_file_system(),
            path,
            self.serialize_into(DocumentMut::new(), path, data_directory)?.as_bytes(),
        )
    }

    fn serialize_into(
        &self,
        document: DocumentMut,
        path: &Path,
        data_directory: &DataDirectory,
    ) -> Result<String, FileError> {
        self.serialize_with_reference(document, path, &self.format_shader_reference(path, data_directory))
    }

    /// `shader_reference` is the value of the `shader` key. `path` appears only in errors.
    pub(super) fn serialize_with_reference(
        &self,
        mut document: DocumentMut,
        path: &Path,
        shader_reference: &str,
    ) -> Result<String, FileError> {
        let root = document.as_table_mut();
        set_value(root, "version", VERSION.into());
        set_value(root, "shader", shader_reference.into());
        set_value(root, "time", self.time.into());
        set_value(root, "mouse", self.mouse.into_iter().collect());
        match self.press_position {
            [0.0, 0.0] => drop(root.remove("press")),
            press => set_value(root, "press", press.into_iter().collect()),
        }
        let view_values = [("yaw", self.view.yaw), ("pitch", self.view.pitch), ("zoom", self.view.zoom)];
        set_table_values(
            root,
            "view",
            InlineTable::new().into(),
            view_values.map(|(name, number)| (name, number.into())),
        );
        let params = self
            .params
            .iter()
            .map(|(name, value)| (name.as_str(), to_toml_value(value, self.integer_params.contains(name))));
        set_table_values(root, "params", Table::new().into(), params);
        let integrals = self.integrated.iter().map(|(name, &sum)| (name.as_str(), sum.into()));
        set_table_values(root, "integrated", Table::new().into(), integrals);
        root.remove("images");
        let images = self.images.0.iter().map(|(name, file)| (name.as_str(), BASE64_STANDARD.encode(file).into()));
        set_table_values(root, "images", Table::new().into(), images);
        match &self.source {
            Some(source) => set_value(root, "source", source.into()),
            None => drop(root.remove("source")),
        }
        // Verify that the output parses.
        let text = document.to_string();
        Self::parse_with_resolved_path(&text, path, path).map(|_| text)
    }

    fn format_shader_reference(&self, preset_path: &Path, data_directory: &DataDirectory) -> String {
        match &self.shader {
            ShaderReference::Builtin(name) => format!("{BUILTIN_PREFIX}{name}"),
            ShaderReference::File(shader) => {
                let is_unedited = |text: &String| self.source.as_ref() == Some(text);
                let is_copy = |name| self.is_for_shader(&data_directory.get_builtin_path(name), data_directory);
                match builtin::list_shaders().find(|(name, text)| is_unedited(text) && is_copy(name)) {
                    Some((name, _)) => format!("{BUILTIN_PREFIX}{name}"),
                    None => format_relative_path(data_directory.get_file_system(), shader, preset_path),
                }
            }
        }
    }
}

/// The path of `shader` relative to `preset`. If there is none (another drive), or it would reveal the user's home
/// directory, returns only the file name; readers then fall back to the stored source.
fn format_relative_path(file_system: &dyn FileSystem, shader: &Path, preset: &Path) -> String {
    let (shader, preset) = (&file_system.resolve_path(shader), &file_system.resolve_path(preset));
    let user_home = file_system
        .find_standard_directory(StandardDirectory::Home)
        .map(|directory| file_system.resolve_path(&directory));
    let reveals_home =
        user_home.is_some_and(|home_path| shader.starts_with(&home_path) && !preset.starts_with(&home_path));
    let is_same_drive = shader.components().next() == preset.components().next();
    let relative_path =
        preset.parent().filter(|_| is_same_drive && !reveals_home).and_then(|from| pathdiff::diff_paths(shader, from));
    match relative_path.or_else(|| Some(shader.file_name()?.into())) {
        Some(relative_path) => relative_path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
        None => disk::get_file_stem(preset),
    }
}

fn to_toml_value(value: &Value, is_integer: bool) -> toml_edit::Value {
    let convert_number = |&number: &f64| -> toml_edit::Value {
        if is_integer && number as i64 as f64 == number { (number as i64).into() } else { number.into() }
    };
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(scalar) => convert_number(scalar),
        Value::Vector(components) => components.iter().map(convert_number).collect(),
    }
}

/// Sets `values` in the table `name`. A missing table is created from `empty_table`, unless there are no values.
fn set_table_values<'a>(
    root: &mut Table,
    name: &str,
    empty_table: Item,
    values: impl IntoIterator<Item = (&'a str, toml_edit::Value)>,
) {
    if root.get(name).is_some_and(|item| !item.is_table_like()) {
        root.remove(name);
    }
    for (key, value) in values {
        if let Some(table) = root.entry(name).or_insert_with(|| empty_table.clone()).as_table_like_mut() {
            set_value(table, key, value);
        }
    }
}

fn set_value(table: &mut dyn TableLike, key: &str, value: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => update_value(old, value),
        None => drop(table.insert(key, value.into())),
    }
}

/// Preserves the comments around a value and inside an array, and the formatting of an unchanged number.
fn update_value(old: &mut toml_edit::Value, mut new: toml_edit::Value) {
    if let (Some(old), Some(new)) = (old.as_array_mut(), new.as_array())
        && old.len() == new.len()
    {
        old.iter_mut().zip(new).for_each(|(old, new)| update_value(old, new.clone()));
    } else if as_number(old).is_none_or(|old| Some(old.to_bits()) != as_number(&new).map(f64::to_bits))
        || old.is_float() && new.is_integer()
    {
        *new.decor_mut() = old.decor().clone();
        *old = new;
    }
}
