//! Persistent user settings. Each change is a read-modify-write of the file, so that concurrent windows keep each
//! other's changes.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{DataDirectory, FileError, FileErrorKind, JsonFile, disk, read_text, unknown_key::describe_unknown_key};
use crate::{
    i18n::Language,
    platform::{FileSystem, LockMode},
};

const MAX_RECENT_FILES: usize = 12;
const DEFAULT_MIN_SCALE: f32 = 0.25;
const KNOWN_KEYS: [&str; 7] = ["version", "recent", "light", "zoom", "min_scale", "language", "panels"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub light: bool,
    #[serde(deserialize_with = "deserialize_zoom")]
    pub zoom: f32,
    /// Read through [`Self::get_min_scale`]. Written only once the user has chosen one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_scale: Option<f32>,
    /// `None` selects the system language. An unknown language, as from a newer release, is read as `None`.
    #[serde(deserialize_with = "deserialize_language", skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    /// The visibility of each panel, by name. A missing entry means the panel's default.
    pub panels: BTreeMap<String, bool>,
    /// Unknown keys, preserved for newer releases.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

impl JsonFile for Settings {
    const VERSION: u32 = 1;
}

impl Default for Settings {
    fn default() -> Self {
        let (recent, panels, unknown) = Default::default();
        Self {
            version: Self::VERSION,
            recent,
            light: false,
            zoom: 1.0,
            min_scale: None,
            language: None,
            panels,
            unknown,
        }
    }
}

fn deserialize_zoom<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    Ok(f32::deserialize(deserializer)?.clamp(*Settings::ZOOM_RANGE.start(), *Settings::ZOOM_RANGE.end()))
}

fn deserialize_language<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Language>, D::Error> {
    Ok(serde_json::from_value(serde_json::Value::deserialize(deserializer)?).ok())
}

fn get_settings_path(data_directory: &DataDirectory) -> PathBuf {
    data_directory.get_root().join("settings.json")
}

impl Settings {
    pub const ZOOM_RANGE: RangeInclusive<f32> = 0.5..=4.0;

    /// The keys of [`Self::panels`].
    pub const EDITOR_PANEL: &str = "editor";
    pub const SIDE_PANEL: &str = "side";

    /// The lowest render scale that an animation or a drag may fall to.
    pub fn get_min_scale(&self) -> f32 {
        self.min_scale.map_or(DEFAULT_MIN_SCALE, |scale| scale.clamp(0.03, 1.0))
    }

    /// Returns the defaults if the file is missing, corrupt or of a newer version.
    pub fn load(data_directory: &DataDirectory) -> Self {
        Self::read_json(data_directory.get_file_system(), &get_settings_path(data_directory)).unwrap_or_default()
    }

    /// Warnings about each part of the file that [`Self::load`] ignores.
    pub fn collect_warnings(data_directory: &DataDirectory) -> Vec<FileError> {
        let path = get_settings_path(data_directory);
        let messages = match Self::read_json(data_directory.get_file_system(), &path) {
            Ok(settings) => settings.describe_ignored_keys(data_directory.get_file_system(), &path),
            Err(FileError { kind: FileErrorKind::Malformed(reason), .. }) => vec![tr!(
                "{reason}; the default settings are in use, and a copy of this file goes to the trash",
                "{reason}。既定の設定を使い、このファイルのコピーはゴミ箱に入れます"
            )],
            Err(error) => return Vec::from_iter((error.kind == FileErrorKind::NewerVersion).then_some(error)),
        };
        messages.into_iter().map(|message| FileError::new(&path, FileErrorKind::Malformed(message))).collect()
    }

    fn describe_ignored_keys(&self, file_system: &dyn FileSystem, path: &Path) -> Vec<String> {
        let panel_keys = [Self::EDITOR_PANEL, Self::SIDE_PANEL];
        let unknown_panels = self.panels.keys().filter(|key| !panel_keys.contains(&key.as_str()));
        let json = read_text(file_system, path)
            .ok()
            .and_then(|file| serde_json::from_str::<serde_json::Value>(&file.text).ok());
        let language = json.as_ref().and_then(|json| json.get("language"));
        let unknown_language = language.filter(|value| self.language.is_none() && !value.is_null()).map(|value| {
            tr!(
                "`language` is {value}, which is ignored; it takes \"en\" or \"ja\"",
                "`language` の {value} は無視します。使えるのは \"en\" か \"ja\" です"
            )
        });
        (self.unknown.keys().map(|key| describe_unknown_key(key, &KNOWN_KEYS)))
            .chain(unknown_panels.map(|key| describe_unknown_key(key, &panel_keys)))
            .chain(unknown_language)
            .collect()
    }

    /// Reads the file, applies `change` and saves it, under a file lock. A corrupt file is copied to the trash.
    pub fn update(data_directory: &DataDirectory, change: impl FnOnce(&mut Self)) -> Result<Self, FileError> {
        let path = get_settings_path(data_directory);
        let (file_system, lock_path) = (data_directory.get_file_system(), path.with_extension("lock"));
        disk::create_parent_directory(file_system, &lock_path)?;
        let _lock = file_system.lock_file(&lock_path, LockMode::Blocking).map_err(FileError::map_io(&lock_path))?;
        Self::update_json(file_system, &path, change)
    }

    /// Moves `file` to the front of the recent files, unless its path is not UTF-8, which JSON requires.
    pub fn add_recent_file(&mut self, file_system: &dyn FileSystem, file: &Path) {
        let file = file_system.resolve_path(file);
        if file.to_str().is_some() {
            self.recent.retain(|old| *old != file);
            self.recent.insert(0, file);
            self.recent.truncate(MAX_RECENT_FILES);
        }
    }
}
